// Download what `pengrade export` writes, and show what it said.

import { $, post, showProblem } from "./page.js";

const form = $("#download");

function linkTo({ name, content }) {
  const text = atob(content);
  const bytes = new Uint8Array(text.length);
  for (let place = 0; place < text.length; place += 1) bytes[place] = text.charCodeAt(place);
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  return Object.assign(document.createElement("a"), { href, download: name, textContent: `Save ${name}` });
}

function encoded(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, content: reader.result.split(",")[1] ?? "" });
    reader.onerror = () => reject(new Error(`${file.name} could not be read. Choose it again.`));
    reader.readAsDataURL(file);
  });
}

async function download(asItStands) {
  if (document.body.ariaBusy === "true") return;
  document.body.ariaBusy = "true";
  $("#outcome").hidden = true;
  try {
    const { sheet, ...fields } = Object.fromEntries(new FormData(form));
    const asked = { ...fields, allow_unmarked: asItStands, sheet: sheet?.name ? await encoded(sheet) : null };
    const { words, files, can_go_on: canGoOn } = await post(location.pathname, asked);
    const links = files.map(linkTo);
    showProblem("");
    for (const old of $("#saved").children) URL.revokeObjectURL(old.href);
    $("#saved").replaceChildren(...links);
    $("#outcome h2").textContent = links.length ? "Ready" : "Nothing was downloaded";
    $("#outcome pre").textContent = words;
    $("#go-on").hidden = !canGoOn;
    $("#outcome").hidden = false;
    for (const link of links) link.click();
  } catch (error) {
    showProblem(error.message);
  }
  document.body.ariaBusy = "false";
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  download(false);
});
$("#go-on button").addEventListener("click", () => download(true));
