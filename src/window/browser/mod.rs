//! What the window needs of a web page.

mod app;
mod glyphs;
mod outline;
mod verify;

use std::path::Path;

use egui::accesskit::{Node, Role};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use winit::window::Window;

pub use self::glyphs::use_system_fonts;
pub use self::outline::describe;
use super::viewer::{Arrival, Mailbox, Picked};
use crate::control::PathUse;
use crate::system::page;
pub use crate::system::page::{expect_copy, is_touch_screen, open_editor};

/// A chosen file arrives as a dropped one does, and a download needs only a name.
pub struct Picker {
    pub what: PathUse,
}

impl Picker {
    pub fn open(what: PathUse, _: &Path, _: &Window, _: Mailbox) -> Self {
        if what == PathUse::Open {
            page::choose_file();
        }
        Self { what }
    }

    /// Answers at once. The dialog for opening is closed, and any other asks for a name as text.
    pub fn answer(&self) -> Option<Picked> {
        Some(if self.what == PathUse::Open { Picked::Cancelled } else { Picked::NoDialog })
    }
}

pub fn set_title(_: &Window, title: &str) {
    page::set_title(title);
}

pub fn copy(_: &mut egui_winit::State, text: String, mailbox: &Mailbox) {
    let mailbox = mailbox.clone();
    spawn_local(async move {
        if page::write_clipboard(&text).await.is_err() {
            mailbox.post(Arrival::Complaint("the browser does not let this page copy".into()));
        }
    });
}

pub fn copy_link(fragment: &str, mailbox: &Mailbox) {
    let address = page::set_fragment(fragment);
    let mailbox = mailbox.clone();
    spawn_local(async move {
        mailbox.post(Arrival::Notice(match page::write_clipboard(&address).await {
            Ok(()) => "Copied the link. Add &run to start it, or &embed for a page of your own.",
            Err(_) => "The link is in the address bar",
        }));
    });
}

/// Starts to read the clipboard. A browser answers later, so this always returns `None`, and what
/// `wrap` makes of the text is posted to the `mailbox`.
pub fn paste(
    _: &mut egui_winit::State,
    wrap: fn(String) -> Arrival,
    mailbox: &Mailbox,
) -> Option<Arrival> {
    let mailbox = mailbox.clone();
    spawn_local(async move {
        mailbox.post(match page::read_clipboard().await.map(|text| text.as_string()) {
            Ok(Some(text)) if text.is_empty() => {
                Arrival::Complaint("the clipboard holds no text".into())
            }
            Ok(text) => text.map_or(Arrival::Wake, wrap),
            Err(_) => Arrival::Complaint(
                "the browser does not let this page read the clipboard; press Ctrl+V".into(),
            ),
        });
    });
    None
}

pub fn open_link(address: &str) -> std::io::Result<()> {
    page::open_link(address);
    Ok(())
}

/// Lets the text of a box be edited in a way that brings up a phone's keyboard.
pub fn ask_for_text(text_box: &Node, mailbox: &Mailbox) {
    let mailbox = mailbox.clone();
    let on_text =
        Closure::once_into_js(move |text: String| mailbox.post(Arrival::Replacement(text)));
    page::ask_for_text(
        text_box.label().or(text_box.placeholder()).unwrap_or("Text"),
        text_box.value().unwrap_or_default(),
        text_box.role() == Role::MultilineTextInput,
        on_text.unchecked_ref(),
    );
}

/// A page cannot know whether a screen reader is listening.
pub fn wants_description() -> bool {
    true
}

pub fn carry_over(_: &mut egui_winit::State, _: &mut egui_winit::State) {}
