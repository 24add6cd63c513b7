// What every page needs: the marker's name, local times, and saving.

import "./maths.js";

export const $ = (selector) => document.querySelector(selector);
export const $$ = (selector) => [...document.querySelectorAll(selector)];

const RESTARTED = "`pengrade review` has been restarted. Keep this page, open the new address in another tab, and try again here.";
const keyOf = (html) => html.querySelector("meta[name=page-key]");

export async function request(url, options) {
  let response;
  try {
    response = await fetch(url, options);
  } catch {
    throw new Error("The page cannot reach `pengrade review`. Is it still running?");
  }
  if (response.ok) return response;
  const message = response.status === 403 ? RESTARTED : await response.text();
  throw Object.assign(new Error(message), { status: response.status });
}

export async function post(url, content) {
  const send = () => {
    const headers = { "X-Page-Key": keyOf(document).content, "Content-Type": "application/json" };
    return request(url, { method: "POST", headers, body: JSON.stringify(content) });
  };
  const response = await send().catch(async (error) => {
    if (error.status !== 403) throw error;
    // Each run has its own key, which this browser can read once it has opened that run's address.
    const key = keyOf(await fetchHtml("/"));
    if (key.dataset.grades !== keyOf(document).dataset.grades) throw new Error("`pengrade review` now serves other grades than this page's.");
    keyOf(document).content = key.content;
    return send();
  });
  return response.json();
}

const fetchHtml = async (url) => new DOMParser().parseFromString(await (await request(url)).text(), "text/html");

export const fetchPage = async (url) => (await fetchHtml(url)).querySelector("main");

export function onControlClicked(handle) {
  document.addEventListener("click", (event) => {
    const control = event.target.closest("button, summary, .queue a");
    if (!control || event.ctrlKey || event.metaKey) return;
    // After a mouse click, Enter must move on instead of clicking again.
    if (event.detail) control.blur();
    handle(control, event);
  });
}

export function showProblem(message, where = $("#problem")) {
  where.textContent = message;
  where.hidden = !message;
}

export function showLocalTimes() {
  const format = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
  for (const time of $$("time")) {
    const moment = new Date(time.dateTime);
    if (!isNaN(moment)) time.textContent = format.format(moment);
  }
}

$("#marker").addEventListener("input", ({ target }) => {
  document.cookie = `pengrade-marker=${encodeURIComponent(target.value)}; path=/; max-age=31536000; samesite=lax`;
});
$("#marker").addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  event.stopPropagation();
  event.target.blur();
});
$("#filters select")?.addEventListener("change", ({ target }) => target.form.submit());
showLocalTimes();
