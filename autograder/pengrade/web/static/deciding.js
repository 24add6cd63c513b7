// The boxes in which a decision is typed: an override or an extension with its preview, and the
// search for a match. The queue and a student's page share them.

import { addresses, fetchPage, post } from "./page.js";

const NUMBERS = ["points", "days", "attempt"];

export const seenBy = (element) => JSON.parse(element.closest("[data-seen]").dataset.seen);

function rulingOf(form) {
  const filled = [...new FormData(form)].filter(([, value]) => value.trim());
  const ruling = Object.fromEntries(filled.map(([name, value]) => [name, NUMBERS.includes(name) ? Number(value) : value]));
  return { reason: form.elements.reason?.dataset.default ?? "", ...ruling, alone: Boolean(ruling.alone) };
}

// All that a preview depends on.
const asked = (form) => JSON.stringify([seenBy(form), { ...rulingOf(form), reason: "" }]);

async function preview(form) {
  const output = form.querySelector("output");
  const ruling = rulingOf(form);
  const question = asked(form);
  if (output.dataset.for === question) return;
  delete output.dataset.for;
  output.hidden = ["points", "days", "until"].every((name) => ruling[name] === undefined) && !form.matches(".submitted");
  if (output.hidden) return;
  const answer = await post(`${addresses.decisions}/preview`, { seen: seenBy(form), ruling }).catch((error) => error);
  if (!form.isConnected || question !== asked(form)) return;
  output.textContent = answer.lines?.join("\n") ?? answer.message;
  output.classList.toggle("bad", !answer.lines);
  // Saving is what makes a page show a clash with another TA, or a resubmission. It changes nothing then.
  if (answer.lines || answer.status === 409) output.dataset.for = question;
}

const searchBox = (form) => form.querySelector("[data-search]");
const teamOf = (form) => [...form.querySelectorAll(".team [data-ids]")].flatMap((chip) => JSON.parse(chip.dataset.ids));
const optionsOf = (form) => [...form.querySelectorAll(".candidates .item")];
const chosenIn = (form) => form.querySelector(".candidates [aria-current]");
const isListed = (form) => form.querySelector(".candidates").dataset.for === searchBox(form).value;

function choose(form, option) {
  chosenIn(form)?.removeAttribute("aria-current");
  option?.setAttribute("aria-current", "true");
  option?.scrollIntoView({ block: "nearest" });
}

async function search(form) {
  const [box, list] = [searchBox(form), form.querySelector(".candidates")];
  if (list.ariaBusy === "true") return;
  list.ariaBusy = "true";
  try {
    while (!isListed(form)) {
      const words = box.value;
      const found = await fetchPage(`${box.dataset.search}?${new URLSearchParams({ search: words })}`);
      list.replaceChildren(...found.children);
      list.dataset.for = words;
    }
    // "Somebody new" is never a default, and nor is one more of a team that may be complete.
    const first = optionsOf(form).find((option) => option.dataset.students !== "[]");
    choose(form, box.value || !teamOf(form).length ? first : null);
  } catch (error) {
    list.textContent = error.message;
    delete list.dataset.for;
  }
  list.ariaBusy = "false";
}

function addTeammate(form, option) {
  const ids = JSON.parse(option?.dataset.students ?? "[]");
  if (!form.elements.attempt || ids.every((id) => teamOf(form).includes(id))) return;
  const name = option.querySelector("b").textContent;
  const chip = Object.assign(document.createElement("button"), { type: "button", textContent: `${name} ×` });
  chip.dataset.ids = JSON.stringify(ids);
  const team = form.querySelector(".team");
  team.lastElementChild.before(chip);
  team.hidden = false;
  searchBox(form).value = "";
  searchBox(form).focus();
  search(form);
}

function matchOf(form, option) {
  const students = [...teamOf(form), ...JSON.parse(option?.dataset.students ?? "[]")];
  if (!option && !students.length) return null;
  return { seen: seenBy(option ?? form), ruling: { ...rulingOf(form), students } };
}

// Bring an open box up to date with the page around it.
export function refreshBox(box, { listAgain = false } = {}) {
  const form = box.querySelector("form");
  if (form.querySelector("output")) preview(form);
  if (!searchBox(form)) return;
  if (listAgain) delete form.querySelector(".candidates").dataset.for;
  search(form);
}

export function openBox(box) {
  box.open = true;
  box.querySelector("[data-first], [name=reason]").focus();
  box.scrollIntoView({ block: "nearest" });
  refreshBox(box);
}

// `save` is given {seen, ruling}, and the box.
export function workBoxes(save) {
  const on = (type, handle) =>
    document.addEventListener(type, (event) => {
      const form = event.target.closest(".box")?.querySelector("form");
      if (form) handle(event, form, form.parentElement);
    });
  const match = (form, option) => {
    const wanted = matchOf(form, option);
    if (wanted) save(wanted, form.parentElement);
  };

  on("input", ({ target }, form, box) => {
    // An extension is so many days or until a date, and never both.
    const other = form.elements[{ days: "until", until: "days" }[target.name]];
    if (other) other.value = "";
    refreshBox(box);
  });

  on("submit", (event, form, box) => {
    event.preventDefault();
    if (searchBox(form)) return match(form, null);
    form.classList.add("submitted");
    const output = form.querySelector("output");
    // Nothing is saved until the change has been on the screen.
    if (output && output.dataset.for !== asked(form)) return preview(form);
    save({ seen: seenBy(form), ruling: rulingOf(form) }, box);
  });

  on("keydown", (event, form) => {
    if (event.key === "Enter" && event.repeat) return event.preventDefault();
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.target !== searchBox(form) || event.isComposing || !(step || event.key === "Enter")) return;
    event.preventDefault();
    if (!isListed(form)) return search(form);
    const options = optionsOf(form);
    if (step) choose(form, options[Math.max(0, Math.min(options.indexOf(chosenIn(form)) + step, options.length - 1))]);
    else if (event.shiftKey) addTeammate(form, chosenIn(form));
    else match(form, chosenIn(form));
  });

  on("click", (event, form, box) => {
    const control = event.target.closest("button, summary");
    if (control?.matches("summary") && !box.open) {
      event.preventDefault();
      openBox(box);
    } else if (control?.dataset.students) match(form, control);
    else if (control?.matches(".teammate")) addTeammate(form, control.previousElementSibling);
    else if (control?.dataset.ids) {
      control.remove();
      form.querySelector(".team").hidden = !teamOf(form).length;
    }
  });
}
