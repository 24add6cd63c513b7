// Asks the server to grade one attempt again, and shows what it tells.

import { $, post } from "./page.js";

const RETRY_MS = 1000;

async function explain() {
  try {
    $("#explanation").textContent = (await post(location.href, {})).text;
  } catch (error) {
    if (error.status === 429) return setTimeout(explain, RETRY_MS);
    Object.assign($("#explanation"), { textContent: error.message, className: "note bad" });
  }
}

explain();
