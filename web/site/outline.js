// Real elements that stand for what is drawn on the canvas: invisible ones for a screen reader, and
// a text box for a phone's keyboard. They are declared in src/page.rs.

/**
 * @typedef {object} Control
 * @property {string} id
 * @property {string} name
 * @property {string | null} value
 * @property {boolean | null} pressed
 * @property {boolean} disabled
 * @property {number[]} place
 */

/** @param {string} selector */
const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** @type {(id: string, isTextBox: boolean) => void} */
let press = () => {};
let lastOutline = "";
/** Whether a menu, a text box or a dialog on the canvas has the keyboard. */
export let isKeyboardTaken = false;
/** Each control keeps its element, so that a screen reader keeps its place. */
const buttons = /** @type {Map<string, HTMLButtonElement>} */ (new Map());

/** @param {typeof press} onPress */
export function listenToOutline(onPress) {
  press = onPress;
}

/**
 * Text that is set again is read out again, so it is set only if it has changed.
 * @param {HTMLElement} element
 * @param {string} text
 */
function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @param {Control} control */
function buttonFor({ id, name, value, pressed, disabled, place }) {
  const button = buttons.get(id) ?? document.createElement("button");
  buttons.set(id, button);
  say(button, value ? `${name}: ${value}` : name);
  button.ariaPressed = pressed === null ? null : String(pressed);
  button.disabled = disabled;
  button.onclick = () => {
    if (value !== null) find("canvas").focus();
    press(id, value !== null);
  };
  const [left, top, width, height] = place.map((pixels) => `${pixels}px`);
  Object.assign(button.style, { left, top, width, height });
  return button;
}

/** @param {string} json */
export function describe(json) {
  if (json === lastOutline) return;
  lastOutline = json;
  /** @type {{ status: string, notice: string, focus: string, dialog: string | null, text: string[], controls: Control[] }} */
  const { status, notice, focus, dialog, text, controls } = JSON.parse(json);
  say(find("#status"), status);
  say(find("#notice"), notice);
  say(find("#question"), text.join(" "));
  // The page's own focus stays on the canvas, so a move within it has to be said.
  const focused = controls.find((control) => control.id === focus);
  say(find("#focus"), focused ? `${focused.name}${focused.pressed ? ", on" : ""}` : "");
  isKeyboardTaken = focused !== undefined || dialog !== null;
  const group = find("#group");
  group.role = dialog ? "alertdialog" : "group";
  group.ariaLabel = dialog ?? "Controls";

  const wanted = controls.map(buttonFor);
  for (const [id, button] of buttons) {
    if (wanted.includes(button)) continue;
    // The keyboard must not be lost with the control that had it.
    if (document.activeElement === button) find("canvas").focus();
    button.remove();
    buttons.delete(id);
  }
  const list = find("#controls");
  wanted.forEach((button, index) => {
    if (list.children[index] !== button) list.insertBefore(button, list.children[index] ?? null);
  });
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
