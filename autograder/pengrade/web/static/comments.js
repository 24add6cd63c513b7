// Where typing goes while its comment box is not on the page, so that it never acts as shortcuts.

import { $ } from "./page.js";

const catcher = $("#ahead");
const spare = $("#spare textarea");
// Comments typed ahead of their answers, oldest first. The last may still be being typed.
let ahead = [];

export function focusAtEnd(box) {
  box.focus();
  box.setSelectionRange(box.value.length, box.value.length);
}

// Catch what is typed from now on. The function that is returned adds it to a box.
export function typeAhead() {
  const comment = { text: "" };
  ahead.push(comment);
  catcher.value = "";
  catcher.focus();
  return (box) => {
    ahead.shift();
    box.value += comment.text;
    if (!ahead.length && document.activeElement === catcher) focusAtEnd(box);
    return comment.text;
  };
}

// Show this text, and any that was typed ahead, as belonging to no answer. It can still be copied.
export function setAside(text = "", typing = false) {
  const texts = [text, ...ahead.map((each) => each.text)].filter(Boolean);
  typing ||= document.activeElement === catcher;
  ahead = [];
  if (!texts.length && !typing) return;
  spare.value = [spare.value, texts.join("\n")].filter((part, index) => part || index).join("\n");
  $("#spare").hidden = false;
  if (typing) focusAtEnd(spare);
}

function reuse(list) {
  $("#comment").value = `${$("#comment").value} ${list.value}`.trim();
  list.blur();
  $("#comment").dispatchEvent(new Event("input", { bubbles: true }));
}

// A closed list takes an arrow or a letter as a choice. Here only Enter or a click chooses.
document.addEventListener("keydown", (event) => {
  const list = event.target;
  if (!list.matches("#reuse") || event.altKey || event.ctrlKey || event.metaKey) return;
  if (["Tab", "Escape", " "].includes(event.key) || (event.key === "Enter" && !list.value)) return;
  const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key] ?? 0;
  list.selectedIndex = Math.min(Math.max(list.selectedIndex + step, 0), list.length - 1);
  if (event.key === "Enter") reuse(list);
  event.preventDefault();
  event.stopImmediatePropagation();
});
document.addEventListener("input", ({ target }) => {
  if (target.matches("#reuse") && target.value) {
    reuse(target);
    target.value = "";
  }
});
document.addEventListener("focusout", ({ target }) => target.matches("#reuse") && (target.value = ""));
catcher.addEventListener("input", () => ahead.length && (ahead.at(-1).text = catcher.value));
$("#spare button").addEventListener("click", () => {
  spare.value = "";
  $("#spare").hidden = true;
});
