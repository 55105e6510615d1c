// Follows the log. The gateway holds each request until there is news, since every read of the log is an event too.
const PAUSE_MS = 2000;
const MOST_ROWS = 300;
const button = document.querySelector("[data-follow]");
const status = document.querySelector("[data-follow-status]");
const events = document.querySelector("[data-events]");
let following = null;

function tell(message) {
  status.textContent = message;
  status.hidden = !message;
}

function stop(message = "") {
  following?.abort();
  following = null;
  button.setAttribute("aria-pressed", "false");
  tell(message);
}

function show(news) {
  const body = events.querySelector("tbody");
  const rows = [...news.rows];
  button.dataset.cursor = news.dataset.cursor;
  if (!rows.length) return;
  if ("hasSkipped" in news.dataset) {
    body.replaceChildren();
    tell("Following live. Events arrive faster than they can be shown, so these are the newest.");
  }
  for (const row of rows) row.classList.add("fresh");
  body.prepend(...rows);
  while (body.rows.length > MOST_ROWS) body.lastElementChild.remove();
  events.hidden = false;
  document.querySelector("[data-nothing]")?.remove();
  const older = document.querySelector("a[rel=next]");
  if (older) older.href = withQuery(older.href, "before", body.lastElementChild.dataset.sequence);
}

function withQuery(address, name, value) {
  const url = new URL(address, location);
  url.searchParams.set(name, value);
  return url;
}

async function follow() {
  const { signal } = (following = new AbortController());
  button.setAttribute("aria-pressed", "true");
  tell("Following live. New events appear at the top.");
  try {
    while (!signal.aborted) {
      const reply = await fetch(withQuery(button.dataset.follow, "after", button.dataset.cursor), { signal });
      if (reply.status === 401) return stop("Your session has ended. Load the page again to sign in.");
      if (reply.status === 204) return stop("The gateway is stopping. Follow again once it is back.");
      const page = new DOMParser().parseFromString(await reply.text(), "text/html");
      if (!reply.ok) return stop(`Stopped. ${page.querySelector("[role=alert]")?.textContent ?? reply.statusText}`);
      show(page.querySelector("tbody"));
      await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    }
  } catch {
    if (!signal.aborted) stop("The gateway does not answer. Follow again to catch up.");
  }
}

button?.addEventListener("click", () => (following ? stop() : follow()));
