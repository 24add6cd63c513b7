// The staff's forms on the course site. A refusal leaves what was typed in place.

import { $, $$, fetchPage, post, showLocalTimes, showProblem } from "./page.js";

const POLL_MS = 1500;
// For each field that is typed into while a score is changed, which reloads the page.
const draftKey = (field) => `${field.form.dataset.post} ${field.name}`;

function contentOf(form) {
  const data = new FormData(form);
  if (form.enctype === "multipart/form-data") return data;
  return Object.fromEntries([...data].filter(([name, value]) => value || form.elements[name].type !== "number"));
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.dataset.post) return;
  event.preventDefault();
  if (form.ariaBusy === "true") return;
  form.ariaBusy = "true";
  try {
    await post(form.dataset.post, contentOf(form));
    for (const field of form.querySelectorAll("[data-kept]")) sessionStorage.removeItem(draftKey(field));
    form.reset();
    location.reload();
  } catch (error) {
    showProblem(error.message);
    form.ariaBusy = "false";
  }
});

for (const field of $$("[data-kept]")) {
  field.value = sessionStorage.getItem(draftKey(field)) ?? "";
  field.addEventListener("input", () => sessionStorage.setItem(draftKey(field), field.value));
}

const dropBox = $("[data-drop]");
if (dropBox) {
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    if (event.target.matches("input[type=file]")) return;
    event.preventDefault();
    const files = [...event.dataTransfer.files];
    const sheets = files.filter(({ name }) => /\.(csv|tsv|xlsx?|txt)$/i.test(name));
    const downloads = files.filter((file) => !sheets.includes(file));
    if (sheets[1] || downloads[1]) return showProblem("Drop one download at a time, with at most one sheet. Zip several notebooks together.");
    showProblem("");
    for (const [box, [file]] of [[dropBox, downloads], [dropBox.form.elements.roster, sheets]]) {
      if (!file) continue;
      const chosen = new DataTransfer();
      chosen.items.add(file);
      box.files = chosen.files;
    }
    dropBox.form.querySelector("button").focus();
  });
}

// A part is replaced only when it has changed, so that selected text and the focus stay.
const shown = new Map();
let lost = "";

async function follow() {
  try {
    const fresh = document.hidden ? null : await fetchPage(location.href);
    for (const part of fresh?.querySelectorAll("[data-live]") ?? []) {
      if (shown.get(part.id) === part.innerHTML) continue;
      shown.set(part.id, part.innerHTML);
      document.getElementById(part.id).replaceChildren(...part.childNodes);
    }
    showLocalTimes();
    if (lost && $("#problem").textContent === lost) showProblem("");
  } catch (error) {
    showProblem((lost = error.message));
  }
  setTimeout(follow, POLL_MS);
}

if ($("[data-live]")) setTimeout(follow, POLL_MS);
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
