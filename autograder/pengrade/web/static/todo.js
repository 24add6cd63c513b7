// Emptying "Needs a person" by keyboard. A key decides only on what was on the screen when it was pressed.

import { openBox, refreshBox, seenBy, workBoxes } from "./deciding.js";
import { drawFigures } from "./figures.js";
import { $, $$, addresses, fetchPage, onControlClicked, post, showLocalTimes, showProblem } from "./page.js";
import { Turns } from "./turns.js";

const FIELDS = "input, select, textarea, .box form *";
const TOO_SOON = "A key came before this item was on the screen, so it did nothing.";

const page = () => $("main").dataset;
const isTyping = () => document.activeElement.matches(FIELDS);
const onScreen = (forGroup) => [page().here, page().work, forGroup && page().groupWork].join();
// After a failure, whatever is still being typed was meant for something else.
let halted = false;
// The round of each move to another item that has yet to arrive. A failure ends a round, and drops its moves.
const moves = [];

class Refusal extends Error {}

const turns = new Turns((error) => (error instanceof Refusal ? showProblem(error.message) : halt(error.message)));

function halt(message) {
  halted = true;
  showProblem(`${message} Press Esc to go on.`);
}

function resume() {
  halted = false;
  showProblem("");
}

async function go(url, remember = "pushState") {
  const main = await fetchPage(url);
  // Grading again may have left nothing to do.
  if (!main.dataset.here) return location.assign(url);
  const [focused, wasTyping] = [document.activeElement, isTyping()];
  const isSameItem = main.dataset.here === page().here;
  const isSameWork = isSameItem && main.dataset.work === page().work;
  const typed = isSameItem ? $$(".box[open], #reason").filter((each) => each.open || each === focused || ownReason()) : [];
  if (isSameWork) {
    // The notebook stays as it was scrolled.
    Object.assign(page(), main.dataset);
    for (const side of [".queue", ".tools"]) $(side).replaceWith(main.querySelector(side));
  } else $("main").replaceWith(main);
  for (const each of typed) document.getElementById(each.id).replaceWith(each);
  if (!halted) showProblem("");
  if (!isSameWork) arrive(isSameItem ? "replaceState" : remember);
  if (wasTyping && focused.isConnected) focused.focus();
  else if (wasTyping) halt("The item changed while you were typing.");
  for (const box of $$(".box[open]")) refreshBox(box, { listAgain: true });
  showSides();
}

function arrive(remember) {
  history[remember](null, "", page().here);
  leaveField();
  const { show } = $("#evidence").dataset;
  (document.getElementById(show) ?? $(".cell.failed"))?.scrollIntoView({ block: show === "files" ? "start" : "center" });
  drawFigures();
}

function showSides() {
  $(".queue a[aria-current]").scrollIntoView({ block: "center" });
  showLocalTimes();
  if (!$(".box[open]")) $("#evidence .candidate [aria-pressed=true]")?.scrollIntoView({ block: "nearest" });
}

// From there, the arrow and page keys scroll the notebook.
const leaveField = () => $("main > article").focus({ preventScroll: true });
const ownReason = () => ($("#reason").value === $("#reason").defaultValue ? "" : $("#reason").value.trim());

function move(action) {
  const round = turns.round;
  moves.push(round);
  turns.take(() => Promise.resolve(action()).finally(() => moves.splice(moves.indexOf(round), 1)));
}

// `wanted` is worked out when its turn comes, so that it follows this TA's own earlier decisions.
function decide(wanted, { forGroup = false, box } = {}) {
  const meant = onScreen(forGroup);
  turns.take(async () => {
    if (onScreen(forGroup) !== meant) throw new Refusal(TOO_SOON);
    const content = wanted();
    if (!content) return;
    let saved;
    try {
      saved = await post(forGroup ? `${addresses.todo}/group` : addresses.decisions, content);
    } catch (error) {
      halted = true;
      if (error.status === 409) await go(page().here);
      throw new Error(`Your decision was not saved. ${error.message}`);
    }
    if ($("#reason").value.trim() === (content.ruling ?? content).reason) $("#reason").defaultValue = $("#reason").value;
    if (box) closeBox(box);
    await go(saved.owner === undefined ? page().here : `${addresses.todo}?student=${saved.owner}`);
  });
}

function closeBox(box) {
  box.open = false;
  leaveField();
}

function decideByButton(find) {
  const forGroup = Boolean(find()?.dataset.forGroup);
  const typed = ownReason();
  const wanted = () => {
    const button = find();
    if (button?.dataset.refusal) throw new Refusal(button.dataset.refusal);
    if (!button || button.disabled) return null;
    if (forGroup) return { ...JSON.parse(page().group), kind: button.dataset.forGroup, reason: typed };
    const ruling = JSON.parse(button.dataset.ruling);
    // The same key again would put the stock reason in the place of a typed one.
    if (button.ariaPressed === "true" && ruling.kind !== "pick" && !typed) return null;
    return { seen: seenBy(button), ruling: typed && ruling.kind !== "undo" ? { ...ruling, reason: typed } : ruling };
  };
  decide(wanted, { forGroup });
}

// A reason typed after a decision replaces that decision's. Before one, it waits in its box.
function reword() {
  const { value, defaultValue } = $("#reason");
  leaveField();
  if (value === defaultValue) return;
  decide(() => {
    const undo = $("[data-key=u]");
    const ruling = { ...JSON.parse(undo.dataset.ruling), kind: "reword", reason: value.trim() };
    return undo.hasAttribute("data-settles") && { seen: seenBy(undo), ruling };
  });
}

const places = { j: "next", arrowright: "next", k: "previous", arrowleft: "previous", enter: "onward" };

// Returns whether the key means anything here.
function act(key, isHeldDown = false) {
  const box = $$(".box").find((each) => each.dataset.opens === key);
  const button = () => $$("[data-key]").find((each) => each.dataset.key === key);
  if (Object.hasOwn(places, key)) {
    if (!isHeldDown || (key !== "enter" && !turns.waiting)) move(() => go(page()[places[key]]));
  } else if (isHeldDown) return Boolean(box || button());
  // The letters that follow were meant for a box, and must not act as keys.
  else if (moves.includes(turns.round) && ["r", "o", "m", "l"].includes(key)) halt(TOO_SOON);
  else if (box) openBox(box);
  else if (key === "r") {
    $("#reason").focus();
    $("#reason").select();
  } else if (key === "s") move(() => location.assign(page().student));
  else if (button()) decideByButton(button);
  else return false;
  return true;
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.key === "Escape") {
    resume();
    const box = event.target.closest(".box");
    return box ? closeBox(box) : leaveField();
  }
  if (event.target.id === "reason" && event.key === "Enter") return reword();
  if (halted || event.target.matches(FIELDS)) return;
  // By the Shift key itself, so that Caps Lock never settles a whole group. Some keyboards need it for digits.
  const key = `${event.shiftKey && !/^\d$/.test(event.key) ? "shift+" : ""}${event.key.toLowerCase()}`;
  // Whoever tabbed to a control expects Enter to work it.
  if (key === "enter" && event.target.matches(":is(a, button, summary):focus-visible")) {
    if (event.repeat) event.preventDefault();
  } else if (act(key, event.repeat)) event.preventDefault();
});

onControlClicked((control, event) => {
  if (control.closest(".box, #evidence summary")) return;
  resume();
  if (control.dataset.key) act(control.dataset.key);
  else if (control.dataset.ruling) decideByButton(() => control);
  else if (control.matches("a")) {
    event.preventDefault();
    move(() => go(control.href));
  }
});

workBoxes((wanted, box) => {
  if (turns.waiting) return;
  resume();
  decide(() => ({ ...wanted, ruling: { ...wanted.ruling, reason: wanted.ruling.reason || ownReason() } }), { box });
});

addEventListener("popstate", () => move(() => go(location.href, "replaceState")));
arrive("replaceState");
showSides();
