// Offers only the fields that go with the question. A disabled field is not sent.
const form = document.querySelector(".trial form");

function offer(selector, isOffered) {
  const fields = form.querySelector(selector);
  fields.hidden = fields.disabled = !isOffered;
}

function update() {
  const { question, memory_id: stored } = form.elements;
  offer("[data-about-memory]", !question.selectedOptions[0].closest("[data-tenant]"));
  offer("[data-about-content]", ["write", "update"].includes(question.value));
  for (const label of form.querySelectorAll("[data-label]")) label.disabled = Boolean(stored.value.trim());
}

form?.addEventListener("input", update);
if (form) update();
