// Opening a homework on the student's own server, and handing it in from there.

const LONGEST_PAUSE_SECONDS = 2;
const UNREACHED = "The site could not be reached. Reload this page to see where things stand.";

const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

async function ask(address, options) {
  const headers = { "X-Page-Key": document.querySelector("meta[name=page-key]").content };
  const response = await fetch(address, { ...options, headers }).catch(() => null);
  if (!response) throw new Error(UNREACHED);
  if (response.status === 401) throw new Error("You are no longer signed in. Reload this page.");
  const kind = response.headers.get("Content-Type") ?? "";
  if (!kind.includes("json")) throw new Error(kind.includes("plain") ? await response.text() : UNREACHED);
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

// The site answers at once, and says where to ask what came of it.
async function errand(address, fields) {
  let answer = await ask(address, fields && { method: "POST", body: new URLSearchParams(fields) });
  for (let seconds = 0.2; answer.ask; seconds = Math.min(1.4 * seconds, LONGEST_PAUSE_SECONDS)) {
    await pause(seconds);
    answer = await ask(answer.ask);
  }
  return answer;
}

function savedText({ saved, saved_text: time }) {
  const moment = new Date(saved);
  const minutes = Math.floor((Date.now() - moment) / 60_000);
  const ago = minutes < 1 ? "less than a minute" : minutes < 2 ? "a minute" : `${minutes} minutes`;
  return minutes < 120 ? `last saved ${ago} ago, on ${time}` : `last saved on ${time}`;
}

function filesText({ files, too_large: tooLarge, problem = "" }) {
  if (!files) return problem;
  const sent = files.length ? `These files go to the staff with it: ${files.join(", ")}.` : "No other file goes with it.";
  const left = tooLarge.length ? ` These are over the limit, and stay behind: ${tooLarge.join(", ")}.` : "";
  return `${sent}${left} Nothing outside the notebook's folder is sent, so move in any file of yours that it needs.`;
}

class Panel extends HTMLElement {
  say(words, tone = "") {
    Object.assign(this.querySelector("[role=status]"), { textContent: words, className: `notice typed ${tone}` });
  }

  offer(words, href) {
    Object.assign(this.querySelector(".onward"), { textContent: words, href, hidden: !href });
  }

  // Straight on, unless there is something to read first.
  goOn({ go, notes }, words) {
    if (!notes.length) return location.replace(go);
    this.say(notes.join("\n"), "part");
    this.offer(words, go);
  }
}

customElements.define("hub-opening", class extends Panel {
  async connectedCallback() {
    try {
      const answer = await errand(this.dataset.open, {});
      if (answer.start) location.replace(answer.start);
      else this.goOn(answer, "Open the notebook");
    } catch (error) {
      this.say(error.message, "bad");
      this.offer("Try again", location.pathname);
    }
  }
});

customElements.define("hub-hand-in", class extends Panel {
  copies = [];
  // The one that the student picked. Otherwise the site says which they must mean, if it can tell.
  picked = "";

  connectedCallback() {
    this.button = this.querySelector("button");
    this.button.onclick = () => this.handIn();
    this.onchange = ({ target }) => {
      this.picked = target.value;
      this.button.disabled = true;
      this.querySelector(".files").textContent = "Looking for the files that go with it…";
      this.look();
    };
    // They come back to this tab after saving in the other.
    this.listening = new AbortController();
    const { signal } = this.listening;
    window.addEventListener("focus", () => this.look(), { signal });
    document.addEventListener("visibilitychange", () => document.hidden || this.look(), { signal });
    this.look();
  }

  disconnectedCallback() {
    this.listening.abort();
  }

  async look() {
    if (this.isLooking || this.isSending) return;
    this.isLooking = true;
    try {
      let asked, answer;
      while (asked !== this.picked) {
        asked = this.picked;
        answer = await errand(`${this.dataset.look}?${new URLSearchParams({ path: asked })}`);
      }
      if (!this.isSending) this.show(answer);
    } catch (error) {
      if (!this.isSending) this.say(error.message, "bad");
    }
    this.isLooking = false;
  }

  show({ copies = [], chosen, start, ...sending }) {
    const hadFocus = document.activeElement?.name === "hub-copy";
    this.copies = copies;
    this.chosen = copies.find((each) => each.path === chosen);
    this.querySelector("[role=radiogroup]").replaceChildren(...copies.map((each) => this.row(each)));
    if (hadFocus) this.querySelector(":checked")?.focus();
    this.querySelector(".files").textContent = filesText(sending);
    Object.assign(this.button, { hidden: !copies.length, disabled: !this.chosen });
    if (start) this.offer("Start my server", start);
    else this.offer("Open in JupyterLab", copies.length ? "" : this.dataset.open);
    if (start) this.say("Your server on the hub is not running. Start it, and you will come back here.");
    else if (this.chosen) this.advise();
    else if (copies.length) this.say("More than one copy has work in it. Choose the one to hand in.", "part");
    else this.say("To begin this homework, press Open in JupyterLab. If you have begun already, open your notebook there and come back.");
  }

  row(copy) {
    const [label, row] = [make("label"), make("p")];
    const radio = make("input", { type: "radio", name: "hub-copy", value: copy.path, checked: copy === this.chosen });
    if (this.copies.length > 1) label.append(radio, " ");
    label.append(make("b", { textContent: copy.path }), `, ${savedText(copy)}`);
    row.append(label);
    return row;
  }

  advise() {
    const { is_untouched: isUntouched, used_since: usedSince } = this.chosen;
    const advice = "Only what you have saved is handed in. To save, press Ctrl+S in the notebook, or Cmd+S on a Mac.";
    if (isUntouched) this.say(`None of your work is saved in it yet. ${advice}`, "part");
    else if (usedSince) this.say(`Its kernel has been active since the last save, so you may have unsaved changes. ${advice}`, "part");
    else this.say(advice);
  }

  async handIn() {
    const agree = document.querySelector("#agree");
    if (this.isSending || agree?.reportValidity() === false) return;
    this.isSending = this.button.disabled = true;
    this.say("Fetching it from your server…");
    try {
      const answer = await errand(this.dataset.handIn, { path: this.chosen.path, agreed_days: agree?.value ?? 0 });
      if (!answer.start) return this.goOn(answer, "See the receipt");
      this.show(answer);
      this.say("Nothing was handed in, since your server has stopped. Start it, and try again.", "bad");
    } catch (error) {
      this.say(error.message, "bad");
    }
    this.isSending = this.button.disabled = false;
    this.button.focus();
  }
});
