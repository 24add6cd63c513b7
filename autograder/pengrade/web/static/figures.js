// Students' figures never enter this page as anything but a picture. One sandboxed frame, which
// loads plotly.js once, draws them all; "Explore" gives a figure a live sandbox of its own.

import { $$, addresses, request } from "./page.js";

const PATIENCE_MS = 30000;
let painter;
let turn = Promise.resolve();

function sandbox(place, className) {
  const frame = Object.assign(document.createElement("iframe"), { className, title: "Figure" });
  frame.sandbox = "allow-scripts";
  frame.src = addresses.frame;
  place(frame);
  return new Promise((resolve) => frame.addEventListener("load", () => resolve(frame)));
}

function ask(frame, message) {
  const { port1, port2 } = new MessageChannel();
  frame.contentWindow.postMessage(message, "*", [port2]);
  return new Promise((resolve, reject) => {
    port1.onmessage = ({ data }) => (data.failure ? reject(new Error(data.failure)) : resolve(data.picture));
    setTimeout(() => reject(new Error("It took too long.")), PATIENCE_MS);
  });
}

async function draw(holder) {
  if (!holder.isConnected) return;
  try {
    painter ??= sandbox((frame) => document.body.append(Object.assign(frame, { inert: true })), "painter");
    const figure = await (await request(holder.dataset.figure)).json();
    const width = Math.max(holder.clientWidth, 300);
    const height = Math.min(Math.max(Number(figure.layout?.height) || 360, 200), 1200);
    const src = await ask(await painter, { figure, width, height });
    const picture = Object.assign(new Image(width, height), { src, alt: "The student's figure" });
    const explore = Object.assign(document.createElement("button"), { textContent: "Explore" });
    explore.addEventListener("click", async () => {
      const live = await sandbox((frame) => holder.replaceChildren(Object.assign(frame, { width, height })), "");
      ask(live, { figure, width, height, live: true });
    });
    holder.replaceChildren(picture, explore);
  } catch (error) {
    holder.textContent = `This figure could not be drawn. ${error.message}`;
    // One figure must not spoil the next student's.
    (await painter).remove();
    painter = undefined;
  }
}

const nearby = new IntersectionObserver((sightings) => {
  for (const { target, isIntersecting } of sightings) {
    if (!isIntersecting) continue;
    nearby.unobserve(target);
    turn = turn.then(() => draw(target));
  }
});

export function drawFigures() {
  nearby.disconnect();
  for (const holder of $$("[data-figure]")) nearby.observe(holder);
}
