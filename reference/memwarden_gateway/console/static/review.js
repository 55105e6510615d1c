// The review pages' keys. A control names its own in data-key.
const rows = [...document.querySelectorAll("[data-row]")];
const steps = { j: 1, k: -1 };
let isDeciding = false;

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.closest("dialog form")?.requestSubmit();
  const isTyping = event.target.closest("input, textarea, select") || document.querySelector("dialog[open]");
  if (isTyping || isDeciding || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  if (rows.length && key in steps) {
    rows[Math.max(rows.indexOf(document.activeElement) + steps[key], 0)]?.focus();
    return;
  }
  const control = [...document.querySelectorAll("[data-key]")].find(({ dataset }) => dataset.key === key);
  // A key that is held down must not approve one request after another.
  if (!control || event.repeat) return;
  event.preventDefault();
  control.click();
});

document.addEventListener("submit", () => (isDeciding = true));
addEventListener("pageshow", () => (isDeciding = false));
document.querySelector("dialog[data-reopen]")?.showModal();
