// One student's page: overrides, and the notebook's figures.

import { drawFigures } from "./figures.js";
import { $, $$, post, showProblem } from "./page.js";

const form = $("#override");

async function override(question, points, reason) {
  try {
    await post(form.dataset.save, { question, points, reason, seen: Number(form.dataset.seen) });
    form.reset();
    location.reload();
  } catch (error) {
    showProblem(error.message);
  }
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const { question, points, reason } = form.elements;
  override(question.value, points.valueAsNumber, reason.value);
});
for (const button of $$("[data-remove]")) {
  button.addEventListener("click", () => override(button.dataset.remove, null, ""));
}
drawFigures();
