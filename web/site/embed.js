// How a viewer behaves in somebody else's article. It rests while it is out of sight. It leaves
// swipes, the wheel and the scrolling keys to the article until the reader engages it, by a tap or
// a click on the world itself. The program's side is in src/system/browser/page.rs.

import { hasControlAt } from "./outline.js";

const SCROLLING_KEYS = /^(Arrow| $)/;
const ARTICLE_KEYS = ["Tab", "PageUp", "PageDown", "Home", "End"];

/** @param {string} selector */
const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

let isEngaged = false;
let isOnScreen = false;
/** Where the world is drawn, in the screen's pixels. */
let world = { left: 0, top: 0, right: 0, bottom: 0 };

/** Whether any of the canvas can be seen. Until the browser has said so, it cannot. */
export const isInSight = () => isOnScreen && !document.hidden;

/** @param {() => void} onChange */
export function listenForSight(onChange) {
  const observer = new IntersectionObserver((entries) => {
    isOnScreen = entries[entries.length - 1].isIntersecting;
    if (!isOnScreen) engage(false);
    onChange();
  });
  observer.observe(find("canvas"));
  document.addEventListener("visibilitychange", onChange);
}

/**
 * @param {number} left
 * @param {number} top
 * @param {number} width
 * @param {number} height
 */
export function placeWorld(left, top, width, height) {
  world = { left, top, right: left + width, bottom: top + height };
}

/** @param {MouseEvent} event */
function isOnWorld({ target, clientX, clientY }) {
  const x = clientX * devicePixelRatio;
  const y = clientY * devicePixelRatio;
  const isInside = x >= world.left && x < world.right && y >= world.top && y < world.bottom;
  return target === find("canvas") && isInside && !hasControlAt(clientX, clientY);
}

/** @param {boolean} value */
function engage(value) {
  isEngaged = value;
  document.documentElement.classList.toggle("engaged", value);
}

/**
 * Whether a key is for finding, printing or moving about in the article.
 * @param {KeyboardEvent} event
 */
function isForArticle({ key, ctrlKey, metaKey, altKey }) {
  const scrolls = !isEngaged && SCROLLING_KEYS.test(key);
  return scrolls || ctrlKey || metaKey || altKey || ARTICLE_KEYS.includes(key);
}

/**
 * Listens ahead of the viewer, which hears nothing of an event that the listener stops.
 * @template {keyof WindowEventMap} Type
 * @param {Type} type
 * @param {(event: WindowEventMap[Type]) => void} listener
 */
function intercept(type, listener) {
  addEventListener(type, listener, { capture: true });
}

/** Keeps from the viewer each finger that lands on the world before it has been engaged. */
function letFingersPass() {
  const passing = new Set();
  intercept("pointerdown", (event) => {
    if (event.pointerType === "mouse" || isEngaged || !isOnWorld(event)) return;
    passing.add(event.pointerId);
    event.stopImmediatePropagation();
  });
  intercept("pointermove", (event) => {
    if (passing.has(event.pointerId)) event.stopImmediatePropagation();
  });
  for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
    intercept(type, (event) => {
      if (passing.delete(event.pointerId)) event.stopImmediatePropagation();
    });
  }
}

/** Call this before any other listeners are added, since it keeps events from them. */
export function shareInputWithArticle() {
  document.documentElement.classList.add("embedded");
  letFingersPass();
  intercept("wheel", (event) => {
    if (!isEngaged) event.stopImmediatePropagation();
  });
  intercept("keydown", (event) => {
    if (event.key === "Escape") engage(false);
    if (event.target === find("canvas") && isForArticle(event)) event.stopImmediatePropagation();
  });

  // A browser sends no click after a swipe, so it is the one to judge what is a tap.
  intercept("click", (event) => {
    if (!isOnWorld(event)) return;
    engage(true);
    find("canvas").focus({ preventScroll: true });
  });
  // Tabbing to the world is the keyboard's way to click it.
  intercept("keyup", (event) => {
    const hasTabbedToWorld = event.key === "Tab" && document.activeElement === find("canvas");
    if (hasTabbedToWorld) engage(true);
  });
  find("#release").addEventListener("click", () => engage(false));
  addEventListener("blur", () => engage(false));
}
