// What the program asks of the page, as declared in src/system/browser/page.rs. A worker loads this too, and has no document.

import { notePaste, notePasteKey } from "./clipboard.js";
import { shareInputWithArticle } from "./embed.js";
import { isKeyboardTaken } from "./outline.js";

/** Bytes. A larger file would not fit in wasm's memory beside its world. */
const LARGEST_FILE = 512 * 2 ** 20;

const find = (selector) => document.querySelector(selector);
let deliver = () => {};
let isAtRisk = false;

export const pause = () => new Promise((resume) => setTimeout(resume));
export const canvas = () => find("canvas");
export const setTitle = (title) => (document.title = title);
export const setAtRisk = (value) => (isAtRisk = value);
export const openLink = (address) => open(address, "_blank", "noopener,noreferrer");
export const chooseFile = () => find("input[type=file]").click();
export const isTouchScreen = () => matchMedia("(pointer: coarse)").matches;
export const reducesMotion = () => matchMedia("(prefers-reduced-motion: reduce)").matches;
export const post = (news) => postMessage(news);

export function ready(onFile) {
  deliver = onFile;
  find("main").hidden = true;
  if (top === self) canvas().focus();
}

export function announce(heading, text) {
  Object.assign(find("main"), { hidden: false, className: "" });
  find("h1").textContent = heading;
  find("p").textContent = text;
  setTitle(`${heading} - emberlife`);
}

export function setFragment(fragment) {
  history.replaceState(null, "", `#${fragment}`);
  return location.href;
}

export function drawGlyph(text, size) {
  const font = `${size}px sans-serif`;
  const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  pen.font = font;
  const measures = pen.measureText(text);
  const left = Math.ceil(measures.actualBoundingBoxLeft) + 1;
  const ascent = Math.ceil(measures.actualBoundingBoxAscent) + 1;
  const width = left + Math.ceil(measures.actualBoundingBoxRight) + 1;
  const height = ascent + Math.ceil(measures.actualBoundingBoxDescent) + 1;
  if (width < 1 || height < 1) return undefined;
  // Resizing a canvas resets its font.
  Object.assign(pen.canvas, { width, height });
  Object.assign(pen, { font, fillStyle: "white" });
  pen.fillText(text, left, ascent);
  const pixels = new Uint8Array(pen.getImageData(0, 0, width, height).data.buffer);
  return { pixels, width, height, left, ascent, advance: measures.width };
}

export function download(name, bytes) {
  const href = URL.createObjectURL(new Blob([bytes]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function openEditor() {
  const parts = location.hash.slice(1).split("&").filter((part) => part !== "embed");
  openLink(new URL(`#${parts.join("&")}`, location.href));
}

export function startWorker(order, onNews, onFailure) {
  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  worker.onmessage = ({ data }) => onNews(data);
  worker.onerror = (event) => onFailure(event.message ?? "its script could not be loaded");
  worker.postMessage(order);
  return worker;
}

async function bring(file) {
  try {
    if (file.size > LARGEST_FILE) throw new Error("it is over 512 MiB, which only the installed emberlife can take");
    deliver(file.name, new Uint8Array(await file.arrayBuffer()));
  } catch (error) {
    alert(`${file.name} cannot be read: ${error.message}`);
  }
}

/** Reloading, the address bar, full screen and the developer's tools. */
function isBrowsers({ key, ctrlKey, metaKey, shiftKey }) {
  const letters = shiftKey ? /^[RIJC]$/i : /^[RL]$/i;
  return ["F5", "F11", "F12"].includes(key) || ((ctrlKey || metaKey) && letters.test(key));
}

/** Shares the input out between the viewer and the browser. An embedded viewer does not trap the reader. */
export function listen(isEmbedded) {
  // An embedded viewer's address can also be opened by itself, with no article to scroll.
  if (isEmbedded && top !== self) shareInputWithArticle();
  const on = (type, listener) => addEventListener(type, listener, { capture: true, passive: false });
  const onWorld = (type, listener) => on(type, (event) => event.target === canvas() && listener(event));
  onWorld("keydown", (event) => {
    const isPaste = (event.ctrlKey || event.metaKey) && (event.key.toUpperCase() === "V" || event.code === "KeyV");
    if (isPaste) notePasteKey();
    // Tab steps the world, so Shift+Tab is the keyboard's way out of the canvas.
    const isLeaving = event.key === "Tab" && event.shiftKey && !isKeyboardTaken;
    if (isLeaving || isBrowsers(event)) event.stopPropagation();
    else if (!isPaste) event.preventDefault();
  });
  onWorld("wheel", (event) => event.preventDefault());
  // A finger that only scrolls past an embedded viewer is cancelled, and never comes up.
  const focus = () => canvas().focus({ preventScroll: true });
  onWorld("pointerdown", (event) => (isEmbedded && event.pointerType === "touch") || focus());
  onWorld("pointerup", focus);
  onWorld("contextmenu", (event) => event.preventDefault());
  if (isEmbedded) return;

  // The click that ends a tap would take the keyboard back from a text box that the tap has opened.
  onWorld("touchend", (event) => event.cancelable && event.preventDefault());
  on("paste", ({ clipboardData }) => {
    // A spreadsheet copies a picture of its cells along with their text.
    const text = clipboardData.getData("text/plain");
    const file = [...clipboardData.files].find((file) => !(text && file.type.startsWith("image/")));
    notePaste(file ? undefined : text);
    if (file) bring(file);
  });
  on("dragover", (event) => event.preventDefault());
  on("drop", (event) => {
    event.preventDefault();
    const [file] = event.dataTransfer.files;
    bring(file ?? new File([event.dataTransfer.getData("text/plain")], "dropped text"));
    canvas().focus();
  });
  find("input[type=file]").addEventListener("change", ({ target }) => {
    bring(target.files[0]);
    target.value = "";
  });
  on("beforeunload", (event) => isAtRisk && event.preventDefault());
}
