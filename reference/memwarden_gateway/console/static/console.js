// What every page has: the theme's toggle, dialogs, and "/" to search.
const root = document.documentElement;

function toggleTheme() {
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const theme = (root.dataset.theme ?? preferred) === "dark" ? "light" : "dark";
  root.dataset.theme = theme;
  // A canvas has to be drawn again.
  dispatchEvent(new Event("themechange"));
  // Choosing what the system prefers goes back to following the system.
  const body = new URLSearchParams({
    csrf: document.querySelector("meta[name=csrf]").content,
    theme: theme === preferred ? "" : theme,
  });
  fetch("/console/theme", { method: "POST", body, keepalive: true });
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-theme-toggle]")) toggleTheme();
  const opener = target.closest("[data-opens]");
  if (opener) document.getElementById(opener.dataset.opens).showModal();
  target.closest("[data-closes]")?.closest("dialog").close();
});

document.addEventListener("keydown", (event) => {
  const search = document.querySelector("input[type=search]");
  if (event.key !== "/" || !search || event.target.closest("input, textarea, select")) return;
  event.preventDefault();
  search.focus();
});

// On a narrow screen a table has no row of headings, so each cell names its own. A row's first cell and its buttons need no name.
for (const cell of document.querySelectorAll("td:not(:first-child, :has(> button, > form))")) {
  cell.dataset.heading = cell.closest("table").tHead.rows[0].cells[cell.cellIndex].textContent;
}

// On a narrow screen the navigation scrolls sideways.
const current = document.querySelector(".sidebar [aria-current]");
if (current) current.parentElement.scrollLeft = current.offsetLeft - innerWidth / 3;
