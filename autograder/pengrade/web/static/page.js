// What every page needs: the marker's name, local times, and saving.

import "./maths.js";

export const $ = (selector) => document.querySelector(selector);
export const $$ = (selector) => [...document.querySelectorAll(selector)];

// Addresses come from the page, since the course site serves it under a prefix.
export const addresses = document.body.dataset;

const keyOf = (html) => html.querySelector("meta[name=page-key]");
const onSite = "site" in keyOf(document).dataset;
const SAID = onSite
  ? {
      unreachable: "The page cannot reach the site. Keep this page, and try again in a moment.",
      shutOut: "You are no longer signed in. Keep this page, sign in again in another tab, and try again here.",
      another: "Somebody else is now signed in to this browser. Keep this page, sign in again in another tab, and try again here.",
    }
  : {
      unreachable: "The page cannot reach `pengrade review`. Is it still running?",
      shutOut: "`pengrade review` has been restarted. Keep this page, open the new address in another tab, and try again here.",
      another: "`pengrade review` now serves other grades than this page's.",
    };

export async function request(url, options) {
  // On a hub's shared domain, even reading takes the key.
  const headers = { "X-Page-Key": keyOf(document).content, ...options?.headers };
  let response;
  try {
    // Only signing in redirects what a script asks for.
    response = await fetch(url, { ...options, headers, redirect: "manual" });
  } catch {
    throw new Error(SAID.unreachable);
  }
  if (response.ok) return response;
  const isShutOut = response.type === "opaqueredirect" || response.status === (onSite ? 401 : 403);
  // A proxy answers so, with a page of its own, while the site restarts.
  const isDown = response.status >= 500 && response.headers.get("Content-Type")?.includes("html");
  const message = isShutOut ? SAID.shutOut : isDown ? SAID.unreachable : await response.text();
  throw Object.assign(new Error(message), { status: response.status });
}

export async function post(url, content) {
  const send = () => {
    if (content instanceof FormData) return request(url, { method: "POST", body: content });
    return request(url, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(content) });
  };
  const response = await send().catch(async (error) => {
    if (error.status !== 403) throw error;
    // Each run, or each sign-in, has its own key, which this browser can read once it has been let in again.
    const key = keyOf(await fetchHtml(keyOf(document).dataset.home));
    if (key.dataset.grades !== keyOf(document).dataset.grades) throw new Error(SAID.another);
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
  const parts = { year: "numeric", month: "short", day: "numeric", hour: "numeric", minute: "2-digit" };
  const plain = new Intl.DateTimeFormat(undefined, parts);
  // The course's zone where there is one, since that is the deadline's.
  const zoned = new Intl.DateTimeFormat(undefined, { ...parts, timeZone: document.body.dataset.zone || undefined, timeZoneName: "short" });
  for (const time of $$("time")) {
    const [moment, format] = [new Date(time.dateTime), /[+-]\d\d:\d\d$|Z$/.test(time.dateTime) ? zoned : plain];
    if (!isNaN(moment)) time.textContent = format.format(moment);
  }
}

$("#marker")?.addEventListener("input", ({ target }) => {
  document.cookie = `pengrade-marker=${encodeURIComponent(target.value)}; path=/; max-age=31536000; samesite=lax`;
});
$("#marker")?.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  event.stopPropagation();
  event.target.blur();
});
$("#filters select")?.addEventListener("change", ({ target }) => target.form.submit());
showLocalTimes();
