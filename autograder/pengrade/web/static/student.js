// One student's page: decisions, and the notebook's figures.

import { seenBy, workBoxes } from "./deciding.js";
import { drawFigures } from "./figures.js";
import { addresses, post, showProblem } from "./page.js";

async function save(wanted) {
  if (document.body.ariaBusy === "true") return;
  document.body.ariaBusy = "true";
  try {
    const { owner } = await post(addresses.decisions, wanted);
    if (owner === undefined) location.reload();
    else location.assign(owner ? `${addresses.students}/${owner}` : addresses.students);
  } catch (error) {
    const advice = error.status === 409 ? " Reload the page to see the change." : "";
    showProblem(`Your decision was not saved. ${error.message}${advice}`);
    document.body.ariaBusy = "false";
  }
}

workBoxes(save);
document.addEventListener("click", ({ target }) => {
  const button = target.closest("button[data-ruling]");
  if (button) save({ seen: seenBy(button), ruling: JSON.parse(button.dataset.ruling) });
});
// A page that Back restores is out of date, and may still be waiting for its save.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
drawFigures();
