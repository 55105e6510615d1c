// Copies a new key's secret.
const secret = document.querySelector("[data-secret]");

if (secret) {
  // Loading the page again then lists the keys, and does not create another.
  history.replaceState(null, "", location.href);
  document.querySelector("[data-copy]").addEventListener("click", async ({ currentTarget: button }) => {
    getSelection().selectAllChildren(secret);
    try {
      await navigator.clipboard.writeText(secret.textContent);
      button.textContent = "Copied";
    } catch {
      // A page that is served without TLS has no clipboard.
      button.textContent = "Now press Ctrl+C";
    }
  });
}
document.querySelector("dialog[data-reopen]")?.showModal();
