// The typed confirmation of an erasure, and its progress. The gateway checks the confirmation too.
const form = document.querySelector("[data-erasure]");

if (form) {
  const button = form.querySelector("[data-erase]");
  const words = (name) => form.elements[name].value.trim().split(/\s+/).join(" ");
  const check = () => (button.disabled = words("confirmation") !== words("id"));
  form.addEventListener("input", check);
  check();
  form.addEventListener("submit", () => {
    button.disabled = true;
    form.querySelector(".working").hidden = false;
  });
}

// A download leaves the page as it is.
document.querySelector("#export")?.addEventListener("submit", ({ currentTarget }) => currentTarget.close());
