// What every page needs: the marker's name, local times, and saving.

import "./maths.js";

export const $ = (selector) => document.querySelector(selector);
export const $$ = (selector) => [...document.querySelectorAll(selector)];

export async function request(url, options) {
  let response;
  try {
    response = await fetch(url, options);
  } catch {
    throw new Error("The page cannot reach `pengrade review`. Is it still running?");
  }
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return response;
}

export async function post(url, content) {
  const headers = { "X-Page-Key": $("meta[name=page-key]").content, "Content-Type": "application/json" };
  return (await request(url, { method: "POST", headers, body: JSON.stringify(content) })).json();
}

export async function fetchPage(url) {
  const html = await (await request(url)).text();
  return new DOMParser().parseFromString(html, "text/html").querySelector("main");
}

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
