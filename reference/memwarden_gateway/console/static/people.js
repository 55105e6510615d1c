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

// A browser cannot go back to the answer to a form, and a receipt must not be lost to a click.
if (!location.pathname.endsWith("/people")) {
  for (const link of document.querySelectorAll(".card a")) link.target = "_blank";
}

// On a narrow screen the tabs scroll sideways.
document.querySelector(".tabs [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });

// A download leaves the page as it is.
document.querySelector("#export")?.addEventListener("submit", ({ currentTarget }) => currentTarget.close());
