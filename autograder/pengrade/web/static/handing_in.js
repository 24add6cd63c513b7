// Handing in without leaving the page. The server writes every page, and this only swaps it in.

const $ = (selector) => document.querySelector(selector);
const parse = (html) => new DOMParser().parseFromString(html, "text/html");
const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

const UNREACHED = "The site could not be reached, and you have no receipt for this file. Try again.";
const LONGEST_RETRY_SECONDS = 10;

// Grows whenever the page changes, so that an answer to an older page is dropped.
let version = 0;
let isSending = false;

function complain(words) {
  $("#news").textContent = "";
  Object.assign($("#problem"), { textContent: words, hidden: false }).focus();
}

function announce() {
  const parts = ["#attempt .row h2", "#attempt .tag", "#lacking", "#outcome", ".feedback .headline"];
  $("#news").textContent = parts.map((part) => $(part)?.textContent.trim().replace(/\.$/, "")).filter(Boolean).join(". ");
}

// What the student has chosen, typed or focused stays as it was.
function swapIn(work) {
  const [focused, file, agreed] = [document.activeElement?.id, $("#file"), $("#agree:checked")?.value];
  const typed = ["#question", "#reason"].map((field) => [field, $(field)?.value]);
  $("#work").replaceWith(work);
  if (file) $("#file")?.replaceWith(file);
  if (agreed && $("#agree")?.value === agreed) $("#agree").checked = true;
  for (const [field, value] of typed) if (value && $(field)) $(field).value = value;
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  start();
}

function start() {
  version += 1;
  if ($("#may-drop")) $("#may-drop").hidden = false;
  if ($("#work").dataset.poll) awaitFeedback(version);
}

async function wordsOf(response) {
  const body = await response.text();
  const kind = response.headers.get("Content-Type") ?? "";
  if (kind.includes("json")) return JSON.parse(body).error;
  if (!kind.includes("html")) return body;
  const page = parse(body);
  return (page.querySelector("main p") ?? page.body).textContent;
}

async function awaitFeedback(mine) {
  const { poll, address } = $("#work").dataset;
  const tell = (words) => $("#wait") && ($("#wait").textContent = words);
  for (let retry = 0.5; mine === version; ) {
    try {
      const response = await fetch(poll);
      if ([401, 403, 404].includes(response.status)) return complain(await wordsOf(response));
      if (!response.ok) throw new Error(response.statusText);
      const answer = await response.json();
      if (answer.status === "queued") {
        if (mine === version) tell(answer.ahead ? `Files ahead of yours: ${answer.ahead}.` : "");
        retry = 0.5;
        await pause(answer.ask_again_in);
        continue;
      }
      const work = parse(await (await fetch(address)).text()).querySelector("#work");
      if (!work) throw new Error("No page came.");
      if (mine !== version) return;
      // A refusal must not vanish because an earlier file has been graded.
      work.querySelector("#problem").replaceWith($("#problem").cloneNode(true));
      swapIn(work);
      return announce();
    } catch {
      if (mine === version) tell("The site is not answering. This page keeps trying.");
      // At random, so that a class does not come back all at once.
      await pause(retry * (1 + Math.random()));
      retry = Math.min(2 * retry, LONGEST_RETRY_SECONDS);
    }
  }
}

async function send(form) {
  const response = await fetch(form.action, { method: "POST", body: new FormData(form) });
  const work = parse(await response.clone().text()).querySelector("#work");
  if (!work) return complain(await wordsOf(response));
  if (response.ok) $("#hand-in")?.reset();
  swapIn(work);
  if (!response.ok) return $("#problem").focus();
  history.replaceState(null, "", work.dataset.address);
  $("#attempt").focus();
  announce();
}

document.addEventListener("submit", async (event) => {
  if (event.target.id !== "hand-in") return;
  event.preventDefault();
  if (isSending) return;
  isSending = true;
  $("#problem").hidden = true;
  $("#news").textContent = $("#send").textContent = "Sending…";
  await send(event.target).catch(() => complain(UNREACHED));
  if ($("#send")) $("#send").textContent = "Hand in";
  isSending = false;
});

const hasFiles = (event) => event.dataTransfer?.types.includes("Files");

document.addEventListener("dragover", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  document.body.classList.toggle("dropping", Boolean($("#hand-in")));
});
document.addEventListener("dragleave", (event) => {
  if (!event.relatedTarget) document.body.classList.remove("dropping");
});
document.addEventListener("drop", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  document.body.classList.remove("dropping");
  const { files, items } = event.dataTransfer;
  if (!$("#hand-in")) return complain("That file was not handed in, since this homework takes none from you now.");
  if (isSending) return complain("Your last file is still being sent. Wait for its receipt, and drop this one again.");
  if ([...items].some((item) => item.webkitGetAsEntry()?.isDirectory)) {
    return complain("A folder cannot be handed in. Drop its files, or a zip of it.");
  }
  $("#file").files = files;
  // It stops at the box that a late hand-in needs ticked.
  $("#hand-in").requestSubmit();
});

start();
