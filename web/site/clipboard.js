// The clipboard, as declared in src/page.rs. Safari allows it only during the user's own click or
// key, so each call here reaches for it before it waits for anything.

/** Milliseconds for which a paste answers the program's call for the clipboard. */
const PASTE_LIFE = 2000;
/** Milliseconds for which a copy that has been promised is waited for. */
const COPY_PATIENCE = 20_000;

let pasteKeyAt = -Infinity;
/** @type {{ text: string | undefined } | null} */
let pasted = null;
/** @type {{ deliver: (text: string) => void, written: Promise<void> } | null} */
let promised = null;

/** Ctrl+V brings the clipboard with it, just after its key. */
export function notePasteKey() {
  pasteKeyAt = performance.now();
  pasted = null;
}

/** @param {string | undefined} text What that key brought, or nothing if it was a file. */
export function notePaste(text) {
  pasted = { text };
}

/** Reading the clipboard in any other way than by that key needs the user's leave. */
export async function readClipboard() {
  if (performance.now() - pasteKeyAt < PASTE_LIFE) {
    pasteKeyAt = -Infinity;
    await new Promise((resume) => setTimeout(resume));
    if (pasted) return pasted.text;
  }
  return navigator.clipboard.readText();
}

/** Cells come back from the GPU after the click is over, so the clipboard gets a promise of them. */
export function expectCopy() {
  if (promised || !globalThis.ClipboardItem || !navigator.clipboard) return;
  /** @type {(text: string) => void} */
  let deliver = () => {};
  const blob = new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      promised = null;
      reject(new Error("nothing was copied"));
    }, COPY_PATIENCE);
    deliver = (text) => {
      clearTimeout(timer);
      resolve(new Blob([text], { type: "text/plain" }));
    };
  });
  const written = navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
  // The program has already said why, if it had nothing to copy.
  for (const promise of [blob, written]) promise.catch(() => {});
  promised = { deliver, written };
}

/** @param {string} text */
export async function writeClipboard(text) {
  if (!promised) return navigator.clipboard.writeText(text);
  const { deliver, written } = promised;
  promised = null;
  deliver(text);
  return written.catch(() => navigator.clipboard.writeText(text));
}
