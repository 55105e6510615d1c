// Checks the audit chain after the page has loaded, and says how far it got.
const STRETCHES_UNASKED = 10;

const card = document.getElementById("chain");
const more = card?.querySelector("button");
let after = "";

function say(tone, verdict, detail) {
  card.classList.remove("neutral", "good", "warn", "bad");
  card.classList.add(tone);
  card.querySelector("strong").textContent = verdict;
  card.querySelector("small").textContent = detail;
}

async function checkStretch() {
  const body = new URLSearchParams({ csrf: document.querySelector("meta[name=csrf]").content, after });
  const response = await fetch(card.dataset.source, { method: "POST", body });
  if (!response.ok) throw new Error(`The gateway answered ${response.status}`);
  return response.json();
}

async function check(stretches) {
  more.hidden = true;
  try {
    for (let done = 1; ; done++) {
      const { checked, events, problem, next_token: next } = await checkStretch();
      const [some, all] = [checked, events].map((count) => count.toLocaleString("en"));
      if (problem) return say("bad", "Broken", problem[0].toUpperCase() + problem.slice(1));
      if (!next) return say("good", "Verified", `All ${some} events, just now`);
      after = next;
      more.hidden = done < stretches;
      say("neutral", more.hidden ? "Checking…" : "Part checked", `The first ${some} of ${all} events hold`);
      if (!more.hidden) return;
    }
  } catch (error) {
    say("warn", "Not checked", `${error.message}. Load the page again.`);
  }
}

if (card) {
  say("neutral", "Checking…", "From the first event");
  more.addEventListener("click", () => check(Infinity));
  check(STRETCHES_UNASKED);
}
