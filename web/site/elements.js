// The invisible element that stands for each label or control on the canvas. outline.js lists them.

/**
 * Its twin is `Item` in src/window/browser/outline.rs, which explains the fields.
 * @typedef {object} Item
 * @property {string} id
 * @property {"label" | "button" | "choice" | "line" | "lines" | "number" | "slider"} kind
 * @property {string} name
 * @property {string | null} description
 * @property {string | null} value
 * @property {number | null} number
 * @property {number | null} min
 * @property {number | null} max
 * @property {boolean | null} pressed
 * @property {boolean} disabled
 * @property {boolean} live
 * @property {string | null} panel
 * @property {string | null} choice
 * @property {number[]} place
 */

/** @typedef {"click" | "focus" | "blur" | "reveal" | "setText" | "setNumber"} Verb */
/** @typedef {(id: string, verb: Verb, value: string) => void} OnAction */

const SLIDER_KEYS = /^(Arrow|Page|Home$|End$)/;

/**
 * Text that is set again is read out again, so it is set only if it has changed.
 * @param {HTMLElement} element
 * @param {string} text
 */
export function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Stands for a label, and is the base of those that stand for controls. */
export class StandIn {
  /**
   * @param {Item} item
   * @param {HTMLElement} element
   */
  constructor(item, element) {
    this.item = item;
    this.element = element;
  }

  /** Brings the element up to date with `this.item`. */
  show() {
    const [left, top, width, height] = this.item.place.map((pixels) => `${pixels}px`);
    Object.assign(this.element.style, { left, top, width, height });
    this.element.ariaDescription = this.item.description;
    this.showContents();
  }

  showContents() {
    say(this.element, this.item.name);
  }

  /**
   * Whether the element has its own use for a key. Any other key is for the viewer.
   * @type {(key: string) => boolean}
   */
  usesKey = () => false;
}

class Button extends StandIn {
  /**
   * @param {Item} item
   * @param {OnAction} onAction
   */
  constructor(item, onAction) {
    const button = document.createElement("button");
    super(item, button);
    this.button = button;
    button.ariaHasPopup = item.kind === "choice" ? "listbox" : null;
    button.onclick = () => {
      onAction(item.id, "click", "");
      // egui closes a list only for a pointer's click, so the button that opened it is pressed again.
      if (this.item.choice !== null) onAction(this.item.choice, "click", "");
    };
    button.onfocus = () => onAction(item.id, "reveal", "");
  }

  showContents() {
    const { name, value, pressed, disabled } = this.item;
    say(this.button, value ? `${name}: ${value}` : name);
    this.button.ariaPressed = pressed === null ? null : String(pressed);
    this.button.disabled = disabled;
  }

  /** @param {string} key */
  usesKey = (key) => key === "Enter" || key === " ";
}

class Slider extends StandIn {
  /**
   * @param {Item} item
   * @param {OnAction} onAction
   */
  constructor(item, onAction) {
    const input = document.createElement("input");
    super(item, input);
    this.input = input;
    input.type = "range";
    input.oninput = () => onAction(item.id, "setNumber", input.value);
    input.onfocus = () => onAction(item.id, "reveal", "");
  }

  showContents() {
    const { name, value, number, min, max, disabled } = this.item;
    const span = (max ?? 0) - (min ?? 0);
    // With "any", a browser moves a slider by a hundredth of its span.
    const step = span > 1 ? 1 : "any";
    Object.assign(this.input, { ariaLabel: name, ariaValueText: value, disabled });
    Object.assign(this.input, { min, max, step, value: number });
  }

  /** @param {string} key */
  usesKey = (key) => SLIDER_KEYS.test(key);
}

/** A box for text or for a number. Each change goes to the viewer at once. */
class Field extends StandIn {
  /**
   * Whether the user is in the middle of typing. The viewer's answers come late, and it may round
   * or limit half a number, so they are not shown until the typing is over.
   */
  isBeingEdited = false;

  /**
   * @param {Item} item
   * @param {OnAction} onAction
   */
  constructor(item, onAction) {
    const box = document.createElement(item.kind === "lines" ? "textarea" : "input");
    super(item, box);
    this.box = box;
    Object.assign(box, { autocapitalize: "off", autocomplete: "off", spellcheck: false });
    const isNumber = item.kind === "number";
    if (isNumber) Object.assign(box, { type: "number", step: "any" });

    // The viewer's own text box gets the keyboard too, so that Enter does there what it always does.
    const shareFocus = () => isNumber || onAction(item.id, "focus", "");
    box.onfocus = () => {
      onAction(item.id, "reveal", "");
      shareFocus();
    };
    box.oninput = () => {
      this.isBeingEdited = true;
      shareFocus();
      onAction(item.id, isNumber ? "setNumber" : "setText", box.value);
    };
    box.onkeydown = ({ key }) => {
      if (!this.usesKey(key)) this.isBeingEdited = false;
    };
    box.onblur = () => {
      this.isBeingEdited = false;
      this.showContents();
      onAction(item.id, "blur", "");
    };
  }

  showContents() {
    const { kind, name, value, number, min, max, disabled } = this.item;
    Object.assign(this.box, { ariaLabel: name, disabled });
    if (kind === "number") {
      Object.assign(this.box, { min: min ?? "", max: max ?? "", ariaValueText: value });
    }
    const text = String((kind === "number" ? number : value) ?? "");
    if (!this.isBeingEdited && this.box.value !== text) this.box.value = text;
  }

  /** @param {string} key */
  usesKey = (key) => {
    if (key === "Escape") return false;
    if (key === "Enter") return this.item.kind === "lines";
    // Up and down move through the list under a search box.
    if (key === "ArrowUp" || key === "ArrowDown") return this.item.kind !== "line";
    return true;
  };
}

/**
 * @param {Item} item
 * @param {OnAction} onAction
 * @returns {StandIn}
 */
export function standInFor(item, onAction) {
  switch (item.kind) {
    case "label":
      return new StandIn(item, document.createElement("div"));
    case "button":
    case "choice":
      return new Button(item, onAction);
    case "slider":
      return new Slider(item, onAction);
    default:
      return new Field(item, onAction);
  }
}
