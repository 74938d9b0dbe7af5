//! What the window needs of a desktop.

mod app;
mod controls;
mod picker;

use std::sync::Arc;

pub use app::run;
use egui::accesskit::{Node, TreeUpdate};
use egui_system_font_provider::SystemFontProvider;
use emberlife_base::error::{Error, Result};
use emberlife_base::wording::sentence;
use emberlife_formats::Image;
use emberlife_life::Pattern;
pub use picker::Picker;
use winit::window::Window;

use super::viewer::{Arrival, Mailbox};
use crate::control::Workspace;

pub fn set_title(window: &Window, title: &str) {
    window.set_title(title);
}

/// Characters that the built-in font lacks, such as Chinese, are looked for in the system's fonts.
pub fn use_system_fonts(context: &egui::Context) {
    context.add_font_provider(Arc::new(SystemFontProvider::new()));
}

pub fn copy(egui: &mut egui_winit::State, text: String, _: &Mailbox) {
    egui.set_clipboard_text(text);
}

/// Only a web page has an address, and only there is this offered.
pub fn copy_link(_: &str, _: &Mailbox) {}

/// The pattern in the picture that is on the clipboard, as RLE.
fn pictured_pattern() -> Result<String> {
    let picture = arboard::Clipboard::new().and_then(|mut clipboard| clipboard.get_image());
    let picture = picture.map_err(|_| Error::invalid("the clipboard holds no text or picture"))?;
    let image = Image { width: picture.width, pixels: picture.bytes.as_chunks().0.into() };
    let (cells, _) = image.cells().map_err(|error| error.at("the clipboard's picture"))?;
    emberlife_formats::clipboard_text(&Pattern { cells, ..Pattern::default() })
}

/// What `wrap` makes of the clipboard's text, or else of its picture.
pub fn paste(
    egui: &mut egui_winit::State,
    wrap: fn(String) -> Arrival,
    _: &Mailbox,
) -> Option<Arrival> {
    let text = egui.clipboard_text().map_or_else(pictured_pattern, Ok);
    Some(text.map_or_else(|error| Arrival::Complaint(error.to_string()), wrap))
}

pub fn open_link(address: &str) -> std::io::Result<()> {
    open::that_detached(address)
}

/// A desktop brings up its own keyboard for a finger.
pub fn ask_for_text(_: &Node, _: &Mailbox) {}

/// A desktop's clipboard can be written at any time.
pub fn expect_copy() {}

/// Only a web page is embedded.
pub fn open_editor() {}

/// Whether the layout is for fingers. A desktop has a mouse, even if its screen can be touched.
pub fn is_touch_screen() -> bool {
    false
}

/// Whether egui must describe its controls, even if no screen reader has asked it to.
pub fn wants_description() -> bool {
    controls::CONTROL_LIST.is_some()
}

/// AccessKit takes the description to a screen reader by itself, so this is only for tests.
pub fn describe(tree: &TreeUpdate, _: &Workspace) -> std::io::Result<()> {
    controls::write(tree)
}

/// Keeps the link to the screen reader when egui starts afresh.
pub fn carry_over(old: &mut egui_winit::State, new: &mut egui_winit::State) {
    new.accesskit = old.accesskit.take();
}

pub fn show_error(message: &str) {
    rfd::MessageDialog::new()
        .set_level(rfd::MessageLevel::Error)
        .set_title("emberlife")
        .set_description(sentence(message))
        .show();
}
