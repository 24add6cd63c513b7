// The mark as it stands in the panel, saved or not.

import { $, $$ } from "./page.js";

const pressed = (button) => button.getAttribute("aria-pressed") === "true";
const press = (button, on) => button.setAttribute("aria-pressed", on);
const itemId = (button) => Number(button.dataset.item);

export function read() {
  return {
    items: $$(".item").filter(pressed).map(itemId),
    full: pressed($("#full")),
    zero: pressed($("#zero")),
    adjustment: $("#adjustment").valueAsNumber || 0,
    comment: $("#comment").value,
  };
}

export function write({ items = [], full = false, zero = false, adjustment = 0, comment = $("#comment").value }) {
  for (const item of $$(".item")) press(item, items.includes(itemId(item)));
  press($("#full"), full);
  press($("#zero"), zero);
  $("#adjustment").value = adjustment || "";
  $("#comment").value = comment;
}

// What the server is sent. With nothing chosen or typed, the answer is unmarked: only 0 gives 0.
export function toSend() {
  const { items, full, zero, adjustment, comment } = read();
  const empty = !(items.length || full || zero || adjustment || comment.trim());
  return { items: empty ? null : items, full, adjustment, comment };
}

export function toggle(item) {
  const credits = item.dataset.points > 0;
  if (credits) press($(pressed(item) ? "#full" : "#zero"), false);
  press(item, !pressed(item));
}

export function fullMarks() {
  write({ items: $$(".item").filter((item) => item.dataset.points > 0).map(itemId), full: true });
}
