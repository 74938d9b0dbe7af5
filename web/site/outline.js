// Real elements that stand for what is drawn on the canvas: invisible ones for a screen reader, and
// a text box for a phone's keyboard. The exports are declared in src/system/browser/page.rs.

import { say, standInFor } from "./elements.js";

/** @typedef {import("./elements.js").Item} Item */
/** @typedef {import("./elements.js").StandIn} StandIn */

/**
 * Its twin is `Outline` in src/window/browser/outline.rs.
 * @typedef {object} Outline
 * @property {string} status
 * @property {string} notice
 * @property {string} focus
 * @property {string | null} dialog
 * @property {Item[]} items
 */

/** @param {string} selector */
const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** @type {import("./elements.js").OnAction} */
let act = () => {};
let lastJson = "";
/** @type {Outline | undefined} */
let lastOutline;
/** Whether a menu, a text box or a dialog on the canvas has the keyboard. */
export let isKeyboardTaken = false;
/** Each item keeps its element, so that a screen reader keeps its place. */
let standIns = /** @type {Map<string, StandIn>} */ (new Map());

/** @param {Item} item */
const keyOf = (item) => `${item.kind} ${item.id}`;

/** @param {EventTarget | null} target */
const standInOf = (target) => [...standIns.values()].find(({ element }) => element === target);

/** @param {typeof act} onAction */
export function listenToOutline(onAction) {
  act = onAction;
  const group = find("#group");
  group.addEventListener("keydown", passKeyOn);
  group.addEventListener("keyup", passKeyOn);
  // The viewer hears only of the canvas's focus, and must count the outline's as its own.
  group.addEventListener("focusin", () => find("canvas").dispatchEvent(new FocusEvent("focus")));
  group.addEventListener("focusout", () => find("canvas").dispatchEvent(new FocusEvent("blur")));
}

/**
 * Gives the canvas any key that the focused element has no use for. Tab always moves the focus.
 * @param {KeyboardEvent} event
 */
function passKeyOn(event) {
  const standIn = standInOf(event.target);
  const isUsed = event.key === "Tab" || event.isComposing || standIn?.usesKey(event.key);
  // Every release is passed on, since its press may have been made on the canvas.
  if (isUsed && event.type === "keydown") return;
  const copy = new KeyboardEvent(event.type, event);
  find("canvas").dispatchEvent(copy);
  if (copy.defaultPrevented) event.preventDefault();
}

/**
 * Whether a control lies at this point of the page.
 * @param {number} x
 * @param {number} y
 */
export function hasControlAt(x, y) {
  const controls = lastOutline?.items.filter((item) => item.kind !== "label") ?? [];
  return controls.some(({ place: [left, top, width, height] }) => {
    return x >= left && x < left + width && y >= top && y < top + height;
  });
}

/**
 * Makes the elements match the items, and touches only those that have changed.
 * @param {Item[]} items
 */
function listItems(items) {
  const earlier = standIns;
  standIns = new Map();
  for (const item of items) {
    const kept = earlier.get(keyOf(item));
    const standIn = kept ?? standInFor(item, act);
    const hasChanged = JSON.stringify(kept?.item) !== JSON.stringify(item);
    standIn.item = item;
    if (hasChanged) standIn.show();
    standIns.set(keyOf(item), standIn);
  }
  for (const [key, { element }] of earlier) {
    if (!standIns.has(key)) element.remove();
  }
  const list = find("#controls");
  let next = list.firstElementChild;
  for (const { element } of standIns.values()) {
    if (element === next) next = element.nextElementSibling;
    else list.insertBefore(element, next);
  }
}

/**
 * The labels that are to be read out now: those of a panel that has just opened, and live ones that
 * have changed. The notice is left out, since it has its own region.
 * @param {Outline} outline
 */
function news({ items, notice }) {
  const earlier = lastOutline?.items ?? [];
  const panels = new Set(earlier.map((item) => item.panel));
  const alreadyRead = new Set(earlier.filter((item) => item.live).map((item) => item.name));
  // The panels that are there at the start, or that were behind a dialog, have not just opened.
  const werePanelsListed = lastOutline?.dialog === null;
  return items.filter(({ kind, name, live, panel }) => {
    if (kind !== "label" || name === notice) return false;
    const hasJustOpened = werePanelsListed && panel !== null && !panels.has(panel);
    return hasJustOpened || (live && !alreadyRead.has(name));
  });
}

/**
 * Keeps the keyboard in the right place for someone who is using the outline. It goes wherever the
 * viewer moves its own focus, and is not lost with a control that goes.
 * @param {Outline} outline
 * @param {HTMLElement} held The element that had the keyboard before the outline changed.
 * @param {HTMLElement | undefined} opener The button whose list held that element, if any.
 */
function keepFocus({ items, focus, dialog }, held, opener) {
  const focused = items.find((item) => item.id === focus);
  const target = focused && standIns.get(keyOf(focused))?.element;
  if (target && target !== held && focus !== lastOutline?.focus) {
    target.focus();
    if (target instanceof HTMLInputElement) target.select();
    return;
  }
  const group = find("#group");
  const canKeepIt = held === group ? dialog !== null : held.matches("#controls :enabled");
  if (canKeepIt) held.focus();
  else if (opener?.isConnected) opener.focus();
  else if (dialog !== null) group.focus();
  else find("canvas").focus();
}

/** @param {Item[]} labels */
const textOf = (labels) => labels.map((label) => label.name).join("\n");

/** @param {string} json */
export function describe(json) {
  if (json === lastJson) return;
  lastJson = json;
  /** @type {Outline} */
  const outline = JSON.parse(json);
  const { status, notice, focus, dialog, items } = outline;
  say(find("#status"), status);
  say(find("#notice"), notice);
  const labels = items.filter((item) => item.kind === "label");
  say(find("#question"), dialog ? textOf(labels).replaceAll("\n", " ") : "");
  const fresh = dialog ? [] : news(outline);
  // A new node is read out even if its text is the same as the last one's.
  if (fresh.length > 0) find("#news").replaceChildren(textOf(fresh));

  const group = find("#group");
  group.role = dialog ? "alertdialog" : "group";
  group.ariaLabel = dialog ?? "Controls";
  const held = /** @type {HTMLElement} */ (document.activeElement);
  const isUsingOutline = document.hasFocus() && group.contains(held);
  const opener = standIns.get(`choice ${standInOf(held)?.item.choice}`)?.element;
  listItems(items);
  if (isUsingOutline) keepFocus(outline, held, opener);

  // While the page's own focus stays on the canvas, a move within the canvas has to be said.
  const focused = items.find((item) => item.id === focus);
  const state = focused?.pressed ? ", on" : "";
  say(find("#focus"), focused && !isUsingOutline ? `${focused.name}${state}` : "");
  isKeyboardTaken = focused !== undefined || dialog !== null;
  lastOutline = outline;
}

/**
 * @param {string} name
 * @param {string} text
 * @param {boolean} hasManyLines
 * @param {(text: string) => void} onText
 */
export function askForText(name, text, hasManyLines, onText) {
  const dialog = /** @type {HTMLDialogElement} */ (find("dialog"));
  const box = document.createElement(hasManyLines ? "textarea" : "input");
  Object.assign(box, { value: text, autocapitalize: "off", spellcheck: false });
  find("dialog label").replaceChildren(name, box);
  dialog.returnValue = "";
  dialog.onclose = () => {
    find("canvas").focus();
    if (dialog.returnValue === "done") onText(box.value);
  };
  dialog.showModal();
  box.focus();
}
