//! What the window needs of a desktop.

mod app;
mod picker;

use std::sync::Arc;

pub use app::run;
use egui_system_font_provider::SystemFontProvider;
pub use picker::Picker;
use winit::window::Window;

use super::viewer::{Arrival, Mailbox};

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

/// What `wrap` makes of the clipboard's text.
pub fn paste(
    egui: &mut egui_winit::State,
    wrap: fn(String) -> Arrival,
    _: &Mailbox,
) -> Option<Arrival> {
    Some(
        egui.clipboard_text()
            .map_or(Arrival::Complaint("the clipboard holds no text".into()), wrap),
    )
}

pub fn open_link(address: &str) -> std::io::Result<()> {
    open::that_detached(address)
}

/// A desktop brings up its own keyboard for a finger.
pub fn ask_for_text() -> Option<String> {
    None
}
