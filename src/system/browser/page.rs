//! What the web page does for the program. Each block names its file in `web/site/`.

use emberlife_base::error::Error;
use js_sys::Function;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "./page.js")]
extern "C" {
    pub fn canvas() -> web_sys::HtmlCanvasElement;
    /// Takes the loading screen away. `on_file` gets the name and bytes of each file that the user
    /// brings.
    pub fn ready(on_file: &Function);
    /// Covers the world with a heading and some text.
    pub fn announce(heading: &str, text: &str);
    #[wasm_bindgen(js_name = setTitle)]
    pub fn set_title(title: &str);
    /// Whether leaving the page now would lose edits.
    #[wasm_bindgen(js_name = setAtRisk)]
    pub fn set_at_risk(is_at_risk: bool);
    /// Puts this after the `#` of the address, and returns the whole address.
    #[wasm_bindgen(js_name = setFragment)]
    pub fn set_fragment(fragment: &str) -> String;
    /// Whether the main pointer is a finger.
    #[wasm_bindgen(js_name = isTouchScreen)]
    pub fn is_touch_screen() -> bool;
    #[wasm_bindgen(js_name = reducesMotion)]
    pub fn reduces_motion() -> bool;
    /// Opens this address without `embed`, in a new tab.
    #[wasm_bindgen(js_name = openEditor)]
    pub fn open_editor();
    #[wasm_bindgen(js_name = openLink)]
    pub fn open_link(address: &str);
    #[wasm_bindgen(js_name = chooseFile)]
    pub fn choose_file();

    /// Draws one character in white, in the system's fonts, at so many pixels.
    #[wasm_bindgen(js_name = drawGlyph)]
    pub fn draw_glyph(text: &str, size: f32) -> Option<Glyph>;
    pub type Glyph;
    /// Red, green, blue and alpha, row by row.
    #[wasm_bindgen(method, getter)]
    pub fn pixels(glyph: &Glyph) -> Vec<u8>;
    #[wasm_bindgen(method, getter)]
    pub fn width(glyph: &Glyph) -> usize;
    #[wasm_bindgen(method, getter)]
    pub fn height(glyph: &Glyph) -> usize;
    /// How far the picture reaches to the left of the pen and above the baseline, and how far the
    /// pen moves on.
    #[wasm_bindgen(method, getter)]
    pub fn left(glyph: &Glyph) -> f32;
    #[wasm_bindgen(method, getter)]
    pub fn ascent(glyph: &Glyph) -> f32;
    #[wasm_bindgen(method, getter)]
    pub fn advance(glyph: &Glyph) -> f32;

    /// Gives a worker an order. Each of its messages goes to `on_news`, and its failure to
    /// `on_failure`.
    #[wasm_bindgen(js_name = startWorker)]
    pub fn start_worker(order: &str, on_news: &Function, on_failure: &Function) -> Worker;
    pub type Worker;
    #[wasm_bindgen(method)]
    pub fn terminate(worker: &Worker);
    /// Sends a message from a worker.
    pub fn post(news: &str);
}

#[wasm_bindgen(raw_module = "./clipboard.js")]
extern "C" {
    /// Asks now for leave to write the text that [`write_clipboard`] will bring.
    #[wasm_bindgen(js_name = expectCopy)]
    pub fn expect_copy();
    #[wasm_bindgen(catch, js_name = writeClipboard)]
    pub async fn write_clipboard(text: &str) -> Result<(), JsValue>;
    /// A string, or nothing if what was pasted is a file.
    #[wasm_bindgen(catch, js_name = readClipboard)]
    pub async fn read_clipboard() -> Result<JsValue, JsValue>;
}

#[wasm_bindgen(raw_module = "./outline.js")]
extern "C" {
    /// Takes the JSON of `window/browser/outline.rs`.
    pub fn describe(outline: &str);
    /// `on_action` gets a control's id, a verb for what was done to it, and any new value.
    #[wasm_bindgen(js_name = listenToOutline)]
    pub fn listen_to_outline(on_action: &Function);
    /// `on_text` gets the edited text, unless the user cancels.
    #[wasm_bindgen(js_name = askForText)]
    pub fn ask_for_text(name: &str, text: &str, has_many_lines: bool, on_text: &Function);
}

#[wasm_bindgen(raw_module = "./embed.js")]
extern "C" {
    /// Whether any of the canvas can be seen.
    #[wasm_bindgen(js_name = isInSight)]
    pub fn is_in_sight() -> bool;
    /// `on_change` is called whenever [`is_in_sight`] may have changed.
    #[wasm_bindgen(js_name = listenForSight)]
    pub fn listen_for_sight(on_change: &Function);
    /// Says which of the canvas's pixels show the world.
    #[wasm_bindgen(js_name = placeWorld)]
    pub fn place_world(left: f64, top: f64, width: u32, height: u32);
}

#[wasm_bindgen(raw_module = "./graphics.js")]
extern "C" {
    #[wasm_bindgen(js_name = listenForLostContext)]
    pub fn listen_for_lost_context(on_loss: &Function);
}

#[wasm_bindgen(raw_module = "./storage.js")]
extern "C" {
    #[wasm_bindgen(catch, js_name = readSettings)]
    pub fn read_settings() -> Result<Option<String>, JsValue>;
    #[wasm_bindgen(catch, js_name = writeSettings)]
    pub fn write_settings(text: &str) -> Result<(), JsValue>;

    /// A place for one document's autosave, from `storage.js`.
    #[derive(Clone)]
    pub type Slot;
    #[wasm_bindgen(constructor)]
    pub fn new() -> Slot;
    /// Those that closed pages have left behind.
    #[wasm_bindgen(js_name = listOrphans)]
    pub fn orphans() -> Vec<Slot>;
    #[wasm_bindgen(method, getter)]
    pub fn label(slot: &Slot) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn bytes(slot: &Slot) -> Vec<u8>;
    /// Milliseconds since it was written.
    #[wasm_bindgen(method, getter)]
    pub fn age(slot: &Slot) -> f64;
    /// Makes an orphan this page's own.
    #[wasm_bindgen(method)]
    pub fn adopt(slot: &Slot);
    #[wasm_bindgen(method, catch)]
    pub async fn write(slot: &Slot, label: &str, bytes: &[u8]) -> Result<(), JsValue>;
    #[wasm_bindgen(method)]
    pub fn discard(slot: &Slot);
}

/// What the page threw when it was asked to write `target`.
pub fn refusal(target: &str, thrown: JsValue) -> Error {
    Error::write(target, std::io::Error::other(String::from(js_sys::Error::from(thrown).message())))
}
