// Marking by keyboard.

import { drawFigures } from "./figures.js";
import { $, $$, fetchPage, onControlClicked, post, showLocalTimes, showProblem } from "./page.js";
import { Turns } from "./turns.js";

const TYPING_PAUSE_MS = 1000;
const page = () => $("main").dataset;
const pressed = (item) => item.getAttribute("aria-pressed") === "true";
let unsaved = false;
let typingTimer;
// What was typed after C while the comment box was still on its way.
let typedAhead = null;

const turns = new Turns((error) => {
  typedAhead = null;
  if (unsaved) $("#status").textContent = "Not saved";
  showProblem(`${unsaved ? "Your last change is not saved. " : ""}${error.message}`);
});
const enqueue = (action) => turns.take(action);

function draft() {
  return {
    items: $$(".item").filter(pressed).map((item) => Number(item.dataset.item)),
    adjustment: $("#adjustment").valueAsNumber || 0,
    comment: $("#comment").value,
  };
}

function choose(wanted) {
  for (const item of $$(".item")) item.setAttribute("aria-pressed", wanted(item));
  unsaved = true;
  return save();
}

async function save() {
  clearTimeout(typingTimer);
  if (!unsaved) return;
  unsaved = false;
  $("#status").textContent = "Saving…";
  try {
    showSaved(await post(page().save, { ...draft(), digest: page().digest, seen: JSON.parse(page().seen) }));
  } catch (error) {
    unsaved = true;
    if (error.status !== 409) throw error;
    await showConflict(error.message);
  }
}

function showSaved({ seen, points, who }) {
  page().seen = JSON.stringify(seen);
  showProblem("");
  $("#points").textContent = points;
  $("#status").textContent = `Saved by ${who}`;
  $("#stale")?.remove();
  const tone = Number(points) >= page().possible ? "good" : Number(points) ? "part" : "bad";
  const row = $(".queue [aria-current]");
  Object.assign(row.querySelector(".score"), { textContent: points, className: `score ${tone}` });
  if (row.classList.contains("waiting")) {
    row.classList.remove("waiting");
    const left = --page().waiting;
    $("#left").textContent = left ? `${left} of ${page().groups} left` : "All marked";
    $(".queue progress").value += 1;
  }
}

async function showConflict(why) {
  const fresh = await fetchPage(page().here);
  const mine = draft();
  const chosen = $$(".item").filter(pressed).map((item) => item.querySelector("span").textContent);
  show(fresh, "replaceState");
  turns.round += 1;
  typedAhead = null;
  $("#why").textContent = why;
  $("#mine").textContent = `Yours: ${chosen.join("; ") || "no rubric items"}. ${mine.comment}`;
  const dialog = $("#conflict");
  dialog.showModal();
  dialog.addEventListener("close", () => {
    if (dialog.returnValue !== "mine") return;
    $("#comment").value = mine.comment;
    $("#adjustment").value = mine.adjustment || "";
    enqueue(() => choose((item) => mine.items.includes(Number(item.dataset.item))));
  });
}

function show(main, remember) {
  const closed = $$("details[id]:not([open])").map((details) => details.id);
  const scrolled = $$(".reference .prose").map((pane) => pane.scrollTop);
  $("main").replaceWith(main);
  $$(".reference .prose").forEach((pane, index) => (pane.scrollTop = scrolled[index]));
  for (const id of closed) document.getElementById(id)?.removeAttribute("open");
  unsaved = false;
  showProblem("");
  arrive(remember);
}

function arrive(remember) {
  history[remember](null, "", page().here);
  $(".queue [aria-current]").scrollIntoView({ block: "center" });
  showLocalTimes();
  drawFigures();
}

async function go(url, remember = "pushState") {
  const before = turns.round;
  await save();
  const main = await fetchPage(url);
  // More may have been typed in the meantime.
  while (unsaved) await save();
  if (before === turns.round) show(main, remember);
}

function focusComment(typed) {
  const box = $("#comment");
  if (typed.length) {
    box.value += typed.join("");
    noteTyping();
  }
  if (typedAhead === typed) typedAhead = null;
  box.focus();
  box.setSelectionRange(box.value.length, box.value.length);
}

function noteTyping() {
  unsaved = true;
  $("#status").textContent = "Typing…";
  clearTimeout(typingTimer);
  typingTimer = setTimeout(() => enqueue(save), TYPING_PAUSE_MS);
}

function chooseAfresh(wanted) {
  $("#adjustment").value = "";
  return choose(wanted);
}

async function unmark() {
  const before = turns.round;
  await save();
  if (before !== turns.round || Object.values(JSON.parse(page().seen)).includes(null)) return;
  await post(page().save, { items: null, digest: page().digest, seen: JSON.parse(page().seen) });
  await go(page().here, "replaceState");
}

function editRubric() {
  $("#rubric form").reset();
  $("#rubric").showModal();
}

const toggle = (item) => item && choose((each) => pressed(each) !== (each === item));
const actions = {
  0: () => chooseAfresh(() => false),
  f: () => chooseAfresh((item) => item.dataset.points > 0),
  s: () => $("#stale") && choose(pressed),
  j: () => go(page().next),
  k: () => go(page().previous),
  enter: () => go(page().onward),
  w: () => go(page().whole, "replaceState"),
  n: () => document.body.classList.toggle("named"),
  u: unmark,
  e: editRubric,
};
Object.assign(actions, { arrowright: actions.j, arrowleft: actions.k });
for (const digit of "123456789") actions[digit] = () => toggle($(`.item[data-key="${digit}"]`));

document.addEventListener("keydown", (event) => {
  const { target } = event;
  const key = event.key.toLowerCase();
  const command = event.ctrlKey || event.metaKey;
  if ($("dialog[open]")) return;
  if (typedAhead !== null) {
    if (key === "escape" || (key === "enter" && command)) {
      typedAhead = null;
      enqueue(key === "enter" ? actions.enter : () => $("#comment").blur());
    } else if (key === "backspace") typedAhead.pop();
    else if (key === "enter") typedAhead.push("\n");
    else if (key.length === 1 && !command) typedAhead.push(event.key);
  } else if (target.matches("input, textarea, select")) {
    if (key !== "escape" && !(key === "enter" && (command || target.matches("input")))) return;
    target.blur();
    if (key === "enter" && command) enqueue(actions.enter);
  } else if (key === "c" && !command) {
    const typed = (typedAhead = []);
    enqueue(() => focusComment(typed));
  } else {
    if (command || event.altKey || !Object.hasOwn(actions, key)) return;
    // Whoever tabbed to a control expects Enter to work it.
    if (key === "enter" && target.matches(":is(a, button, summary):focus-visible")) return;
    if (!event.repeat || !turns.waiting) enqueue(actions[key]);
  }
  event.preventDefault();
});

onControlClicked((control, event) => {
  if (control.matches(".item")) enqueue(() => toggle($(`[data-item="${control.dataset.item}"]`)));
  else if (control.dataset.key) enqueue(actions[control.dataset.key]);
  else if (control.matches("a")) {
    event.preventDefault();
    enqueue(() => go(control.href));
  }
});

document.addEventListener("input", ({ target }) => {
  if (target.matches("#reuse")) {
    $("#comment").value = `${$("#comment").value} ${target.value}`.trim();
    target.value = "";
    target.blur();
  }
  if (target.matches("#comment, #adjustment, #reuse")) noteTyping();
});
document.addEventListener("focusout", () => unsaved && enqueue(save));

document.addEventListener("submit", (event) => {
  if (!event.target.closest("#rubric") || event.submitter?.formMethod === "dialog") return;
  event.preventDefault();
  // Only what was changed is sent, so that another TA's edit to the rest stays.
  const edits = $$("#rubric [data-id]").flatMap((row) => {
    const changed = [...row.children].filter((input) => input.value !== input.defaultValue);
    const values = changed.map((input) => [input.name, input.type === "number" ? input.valueAsNumber : input.value]);
    return changed.length ? [{ id: Number(row.dataset.id) || null, ...Object.fromEntries(values) }] : [];
  });
  enqueue(async () => {
    if (!event.target.isConnected) return;
    try {
      await post(`${page().save}/rubric`, edits);
    } catch (error) {
      return showProblem(error.message, $("#rubric .note"));
    }
    await go(page().here, "replaceState");
  });
});

addEventListener("popstate", () => enqueue(() => go(location.href, "replaceState")));
addEventListener("beforeunload", (event) => {
  if (unsaved || $("#status").textContent === "Saving…") event.preventDefault();
});
arrive("replaceState");
