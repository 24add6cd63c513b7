// Keeps or dismisses a pair.

import { $, onControlClicked, post, showProblem } from "./page.js";

onControlClicked(async ({ dataset: { kind } }) => {
  if (!kind) return;
  const { here, version } = $("main").dataset;
  try {
    await post(here, { kind, version, note: $("#note").value });
    location.assign(here);
  } catch (error) {
    showProblem(error.message);
  }
});
