// Settling held work by keyboard.

import { drawFigures } from "./figures.js";
import { $, fetchPage, onControlClicked, post, showLocalTimes, showProblem } from "./page.js";
import { Turns } from "./turns.js";

const page = () => $("main").dataset;
const turns = new Turns((error) => showProblem(error.message));
const enqueue = (action) => turns.take(action);

async function go(url, remember = "pushState") {
  const main = await fetchPage(url);
  // Grading again may have left nothing held.
  if (!main.dataset.here) return location.reload();
  showProblem("");
  if (main.dataset.here === page().here) {
    // The notebook stays as it was scrolled.
    Object.assign(page(), main.dataset);
    for (const side of [".queue", ".tools"]) $(side).replaceWith(main.querySelector(side));
  } else {
    $("main").replaceWith(main);
    arrive(remember);
  }
  showSides();
}

function arrive(remember) {
  history[remember](null, "", page().here);
  (document.getElementById($("#hold").dataset.show) ?? $(".cell.failed"))?.scrollIntoView({ block: "center" });
  drawFigures();
}

function showSides() {
  $(".queue [aria-current]").scrollIntoView({ block: "center" });
  showLocalTimes();
}

async function decide(decision, listed) {
  const holds = JSON.parse(listed);
  if (!holds.length) return;
  try {
    await post(page().save, { decision, holds });
  } catch (error) {
    if (error.status === 409) await go(page().here);
    throw new Error(`Your decision was not saved. ${error.message}`);
  }
  await go(page().here);
}

const decideThis = (decision) => (page().decision || null) !== decision && decide(decision, page().this);
const actions = {
  a: () => decideThis("accept"),
  f: () => decideThis("award"),
  u: () => decideThis(null),
  "shift+a": () => decide("accept", page().waiting),
  "shift+f": () => decide("award", page().waiting),
  "shift+u": () => decide(null, page().decided),
  j: () => go(page().next),
  k: () => go(page().previous),
  enter: () => go(page().onward),
};
Object.assign(actions, { arrowright: actions.j, arrowleft: actions.k });

document.addEventListener("keydown", (event) => {
  // By the Shift key itself, so that Caps Lock never settles a whole cause.
  const key = `${event.shiftKey ? "shift+" : ""}${event.key.toLowerCase()}`;
  if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(actions, key)) return;
  if (event.target.matches("input")) return;
  // Whoever tabbed to a control expects Enter to work it.
  if (key === "enter" && event.target.matches(":is(a, button, summary):focus-visible")) return;
  if (!event.repeat || !turns.waiting) enqueue(actions[key]);
  event.preventDefault();
});

onControlClicked((control, event) => {
  if (control.dataset.key) enqueue(actions[control.dataset.key]);
  else if (control.matches("a")) {
    event.preventDefault();
    enqueue(() => go(control.href));
  }
});

addEventListener("popstate", () => enqueue(() => go(location.href, "replaceState")));
arrive("replaceState");
showSides();
