//! The text box that dialogs use.

use egui::{TextEdit, Ui, vec2};

/// The margin that makes a line of text as tall as a button.
pub fn margin(ui: &Ui) -> egui::Vec2 {
    vec2(8.0, ((ui.spacing().interact_size.y - 16.0) / 2.0).max(4.0))
}

/// A one-line text box. With `focus` it takes the keyboard, with its text selected.
pub fn field(
    ui: &mut Ui,
    text: &mut String,
    hint: &str,
    width: f32,
    focus: bool,
) -> egui::Response {
    let length = text.chars().count();
    let edit = TextEdit::singleline(text).hint_text(hint.to_owned()).desired_width(width);
    show(ui, edit, length, focus)
}

/// The same for a text that wraps over several lines. Enter does not start a line.
pub fn paragraph(ui: &mut Ui, text: &mut String, hint: &str, focus: bool) -> egui::Response {
    let length = text.chars().count();
    let edit = TextEdit::multiline(text).hint_text(hint.to_owned()).desired_width(f32::INFINITY);
    show(ui, edit, length, focus)
}

/// `length` is the number of characters in the box.
fn show(ui: &mut Ui, edit: TextEdit, length: usize, focus: bool) -> egui::Response {
    let mut output = edit.margin(margin(ui)).return_key(None).show(ui);
    if focus {
        let all = egui::text::CCursorRange::two(
            egui::text::CCursor::new(0),
            egui::text::CCursor::new(length),
        );
        output.state.cursor.set_char_range(Some(all));
        output.state.store(ui.ctx(), output.response.id);
        output.response.request_focus();
    }
    output.response.response
}
