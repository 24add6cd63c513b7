// Marking by keyboard. A key changes the answer on screen at once, unless a move to another answer
// is on its way: then it waits for that answer, and is dropped if the move fails.

import { focusAtEnd, setAside, typeAhead } from "./comments.js";
import * as draft from "./draft.js";
import { drawFigures } from "./figures.js";
import { $, $$, fetchPage, onControlClicked, post, showLocalTimes, showProblem } from "./page.js";
import { Turns } from "./turns.js";

const TYPING_PAUSE_MS = 1000;
const LINE_PX = 48;
const FIELDS = "input, textarea, select";
const page = () => $("main").dataset;
const clashing = () => !$("#conflict").hidden;
let unsaved = false;
let typingTimer;
let movesOnTheirWay = 0;
// Set while the marker may think that another answer is on screen. Marking keys then do nothing.
let halted = "";

const turns = new Turns((error) => {
  if (unsaved) showUnsaved();
  dropWaitingKeys();
  const stuck = halted ? " You are still on the same answer: Enter tries again, and Esc goes back to marking it." : "";
  showProblem(`${unsaved ? "Your last change is not saved. " : ""}${error.message}${stuck}`);
});

// The score that was saved is not that of the items in the panel.
function showUnsaved() {
  $("#points").textContent = "–";
  $("#status").textContent = "Not saved";
}

function dropWaitingKeys() {
  if (movesOnTheirWay) halted = "stuck";
  movesOnTheirWay = 0;
  turns.round += 1;
  setAside();
}

const onAnswer = (action) => (movesOnTheirWay ? turns.take(() => $("dialog[open]") || action()) : action());

function changed(pause = 0) {
  unsaved = true;
  if (clashing()) return;
  $("#status").textContent = pause ? "Typing…" : "Saving…";
  clearTimeout(typingTimer);
  if (pause) typingTimer = setTimeout(() => turns.take(save), pause);
  else turns.take(save);
}

async function save() {
  clearTimeout(typingTimer);
  if (!unsaved || clashing()) return;
  unsaved = false;
  $("#status").textContent = "Saving…";
  try {
    showSaved(await post(page().save, { ...draft.toSend(), digest: page().digest, seen: JSON.parse(page().seen) }));
  } catch (error) {
    unsaved = true;
    if (error.status !== 409) throw error;
    showClash(error.message, await fetchPage(page().here));
  }
}

function showSaved({ seen, points, waiting, who }) {
  page().seen = JSON.stringify(seen);
  if (!halted) showProblem("");
  $("#points").textContent = points ?? "–";
  $("#status").textContent = unsaved ? "Saving…" : who ? `Saved by ${who}` : "Not marked";
  $("#stale")?.remove();
  const tone = points === null ? "" : Number(points) >= page().possible ? "good" : Number(points) ? "part" : "bad";
  const row = $(".queue [aria-current]");
  Object.assign(row.querySelector(".score"), { textContent: points ?? "–", className: `score ${tone}` });
  const left = (page().waiting = Number(page().waiting) + waiting - row.classList.contains("waiting"));
  row.classList.toggle("waiting", waiting);
  $("#left").textContent = left ? `${left} of ${page().groups} left` : "All marked";
  $(".queue progress").value = page().groups - left;
}

// `fresh` is the page as it now is. The marker's own mark is offered only for the words that they read.
function showClash(why, fresh) {
  const mine = draft.read();
  const field = document.activeElement.closest(`main :is(${FIELDS})`);
  const sameAnswer = fresh.dataset.digest === page().digest;
  field?.blur();
  if (!sameAnswer) setAside(mine.comment, Boolean(field));
  dropWaitingKeys();
  const stuck = halted;
  if (!show(fresh, "replaceState")) return;
  if (!sameAnswer) {
    halted = "replaced";
    return showProblem(`${why} Your mark was not saved. Read the answer below, and press Enter to start marking it.`);
  }
  draft.write(mine);
  unsaved = true;
  halted = stuck;
  $("#why").textContent = why;
  showUnsaved();
  $("#conflict").hidden = false;
  $("#dropped").hidden = !halted;
  if (field?.id) document.getElementById(field.id).focus();
  if (field?.id === "comment") $("#comment").setSelectionRange(field.selectionStart, field.selectionEnd);
}

function settleClash(keepMine) {
  if (!clashing()) return;
  halted = "";
  $("#conflict").hidden = true;
  if (keepMine) return changed();
  if ($("#comment").value !== $("#comment").defaultValue) setAside($("#comment").value);
  unsaved = false;
  move(() => page().here, "replaceState");
}

function show(main, remember) {
  // Grading again may have left no answers.
  if (!main.dataset.here) return (unsaved = false), location.reload();
  const closed = $$("details[id]:not([open])").map((details) => details.id);
  const scrolled = $$(".reference .prose").map((pane) => pane.scrollTop);
  if (document.activeElement.matches("main textarea, #adjustment")) setAside("", true);
  $("main").replaceWith(main);
  $$(".reference .prose").forEach((pane, index) => (pane.scrollTop = scrolled[index]));
  for (const id of closed) document.getElementById(id)?.removeAttribute("open");
  unsaved = false;
  halted = "";
  showProblem("");
  arrive(remember);
  return true;
}

function arrive(remember) {
  history[remember](null, "", page().here);
  $(".queue [aria-current]").scrollIntoView({ block: "center" });
  showLocalTimes();
  drawFigures();
}

// `where` gives the address when the move's turn comes.
function move(where, remember = "pushState") {
  if (clashing()) {
    halted = "stuck";
    $("#dropped").hidden = false;
    return;
  }
  const round = turns.round;
  halted = "";
  movesOnTheirWay += 1;
  turns.take(async () => {
    await save();
    const main = round === turns.round && (await fetchPage(where()));
    // More may have been typed in the meantime.
    while (unsaved && round === turns.round) await save();
    if (round !== turns.round) return;
    movesOnTheirWay -= 1;
    show(main, remember);
  });
}

function writeComment() {
  if (halted) return setAside("", true);
  if (!movesOnTheirWay) return focusAtEnd($("#comment"));
  const deliver = typeAhead();
  turns.take(() => deliver($("#comment")) && changed(TYPING_PAUSE_MS));
}

function editRubric() {
  if (clashing()) return;
  $("#rubric form").reset();
  $("#rubric").showModal();
  // Marks made since this answer was opened count too.
  turns.take(async () => {
    for (const count of (await fetchPage(page().here)).querySelectorAll("[id^=given-]")) document.getElementById(count.id)?.replaceWith(count);
  });
}

function scrollAnswer(key, backwards) {
  const pane = $("main > article");
  const screenful = pane.clientHeight - LINE_PX;
  const by = { arrowdown: LINE_PX, arrowup: -LINE_PX, pagedown: screenful, pageup: -screenful, " ": backwards ? -screenful : screenful, end: pane.scrollHeight, home: -pane.scrollHeight };
  if (Object.hasOwn(by, key)) pane.scrollBy(0, by[key]);
  return Object.hasOwn(by, key);
}

const toggle = (item) => item && (draft.toggle(item), changed());
// Keys that act on the answer which they were pressed for.
const marks = {
  0: () => (draft.write({ zero: true }), changed()),
  f: () => (draft.fullMarks(), changed()),
  u: () => (draft.write({ comment: "" }), changed()),
  s: () => $("#stale") && changed(),
  e: editRubric,
};
for (const digit of "123456789") marks[digit] = () => toggle($(`.item[data-key="${digit}"]`));
const others = {
  j: () => move(() => page().next),
  k: () => move(() => page().previous),
  enter: () => (halted === "replaced" ? others.escape() : move(() => page().onward)),
  escape: () => halted && !clashing() && ((halted = ""), showProblem(unsaved ? "Your last change is not saved." : "")),
  w: () => move(() => page().whole, "replaceState"),
  a: () => move(() => page().code, "replaceState"),
  n: () => document.body.classList.toggle("named"),
  t: () => document.body.classList.toggle("as-typed"),
  c: writeComment,
  m: () => settleClash(true),
  l: () => settleClash(false),
};
Object.assign(others, { arrowright: others.j, arrowleft: others.k });

document.addEventListener("keydown", (event) => {
  const { target } = event;
  const key = event.key.toLowerCase();
  const command = event.ctrlKey || event.metaKey;
  if ($("dialog[open]") || event.isComposing) return;
  if (target.matches(FIELDS)) {
    const onward = key === "enter" && (command || !target.matches("textarea"));
    if (!onward && key !== "escape") return;
    target.blur();
    if (onward && !target.closest("#spare")) others.enter();
  } else if (command || event.altKey) return;
  // Enter moves on from anywhere in the answer or the rubric. Space works the control that has the focus.
  else if (key === "enter" && target.matches(":is(a[href], #conflict button, #spare button):focus-visible")) return;
  else if (key === " " && target.matches("button, summary")) return;
  else if (Object.hasOwn(marks, key)) {
    if (!event.repeat && !halted) onAnswer(marks[key]);
  } else if (Object.hasOwn(others, key)) {
    if (!event.repeat || (/^(j|k|arrow.*)$/.test(key) && !turns.waiting)) others[key]();
  } else if (target.closest(".reference .prose, .tools .scroll") === target || !scrollAnswer(key, event.shiftKey)) return;
  event.preventDefault();
});

// A click is meant for what is on screen, so it waits for nothing.
onControlClicked((control, event) => {
  const { key } = control.dataset;
  if (control.matches(".item") || key in marks) {
    others.escape();
    if (control.matches(".item")) toggle(control);
    else marks[key]();
  } else if (key) others[key]();
  else if (control.matches("a")) {
    event.preventDefault();
    move(() => control.href);
  }
});

document.addEventListener("input", ({ target }) => target.matches("#comment, #adjustment") && changed(TYPING_PAUSE_MS));
document.addEventListener("focusout", ({ target }) => unsaved && target.matches("#comment, #adjustment") && turns.take(save));

document.addEventListener("submit", (event) => {
  if (!event.target.closest("#rubric") || event.submitter?.formMethod === "dialog") return;
  event.preventDefault();
  const valueOf = (input) => ({ number: input.valueAsNumber, checkbox: input.checked })[input.type] ?? input.value;
  // Only what was changed is sent, so that another TA's edit to the rest stays.
  const edits = $$("#rubric [data-id]").flatMap((row) => {
    const edited = [...row.querySelectorAll("input")].filter((input) => (input.type === "checkbox" ? input.checked !== input.defaultChecked : input.value !== input.defaultValue));
    const values = edited.map((input) => [input.name, valueOf(input)]);
    return edited.length ? [{ id: Number(row.dataset.id) || null, ...Object.fromEntries(values) }] : [];
  });
  turns.take(async () => {
    if (!event.target.closest("dialog").open) return;
    try {
      await post(`${page().save}/rubric`, edits);
    } catch (error) {
      return showProblem(error.message, $("#rubric .note"));
    }
    $("#rubric").close();
    move(() => page().here, "replaceState");
  });
});

addEventListener("popstate", () => {
  const address = location.href;
  move(() => address, "replaceState");
});
addEventListener("beforeunload", (event) => {
  if (unsaved || $("#status").textContent === "Saving…") event.preventDefault();
});
arrive("replaceState");
