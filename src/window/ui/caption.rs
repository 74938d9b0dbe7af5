//! The caption under the world, with a lesson's buttons. In a presentation it is all that is shown
//! beside the world.

use egui::accesskit::Live;
use egui::{Align, Button, Frame, Label, Layout, Margin, Panel, RichText, ScrollArea, Ui};
use emberlife_base::wording::printable;

use super::icons::Icon;
use super::panel::PanelContext;
use super::scrolling;
use super::theme::PHONE;
use crate::control::{Command, Dialog, Touring};
use crate::files::recipe::Recipe;

/// The height of a presentation's letters, as a share of the window's shorter side. It does not
/// depend on the interface's scale. On a projector of 720 lines it is 33 pixels.
const PRESENTED_TEXT: f32 = 0.046;

/// A caption that would take more than this share of the window's height scrolls.
const MOST_HEIGHT: f32 = 0.36;

/// Shows the caption's text, which a screen reader reads out whenever it changes.
fn words(ui: &mut Ui, panel: &PanelContext, text: &str, size: f32) {
    let text = Vec::from_iter(text.lines().map(printable)).join("\n");
    let height = MOST_HEIGHT * ui.ctx().content_rect().height();
    let world = (panel.doc.id, panel.doc.file.earlier_worlds);
    let area = ScrollArea::vertical().id_salt(world).max_height(height).min_scrolled_height(height);
    scrolling::show(ui, area, |ui| {
        ui.set_width(ui.available_width());
        let label = ui.add(Label::new(RichText::new(text).size(size)).wrap());
        ui.ctx().accesskit_node_builder(label.id, |node| node.set_live(Live::Polite));
    });
}

/// The stop's name, after its number if a tour is playing.
fn title(panel: &PanelContext) -> String {
    let name = printable(&panel.doc.file.name());
    match panel.doc.clock.tour.as_ref().map(Touring::position) {
        Some((stop, stops)) => format!("{stop}/{stops}  {name}"),
        None => name,
    }
}

/// Back and Next, from the right. At the end of a lesson, Next gives way to a world of one's own.
fn buttons(ui: &mut Ui, panel: &mut PanelContext, touring: &Touring) {
    if touring.moved(1).is_some() {
        panel.wire(ui.add(panel.theme.primary("Next")), "The next stop", Command::NextStop(1));
    } else if panel.shared.is_presenting || panel.is_embedded {
        ui.add_enabled(false, panel.theme.primary("Next"));
    } else {
        let done = ui.add(panel.theme.primary("Done"));
        panel.wire(done, "An empty world to draw in", Command::New(Recipe::default()));
    }
    let back = ui.add_enabled(touring.moved(-1).is_some(), Button::new("Back"));
    panel.wire(back.accessible_name("Back a stop"), "The stop before", Command::NextStop(-1));
}

/// Shows a bar along the bottom of the room that is left. egui places it by its height in the frame
/// before, so a change of height asks for another frame.
fn bar(ui: &mut Ui, name: &str, frame: Frame, contents: impl FnOnce(&mut Ui)) {
    let shown = Panel::bottom(name.to_owned()).frame(frame).show(ui, |ui| {
        contents(ui);
        ui.min_rect().height()
    });
    let memory = egui::Id::unique(("height", name));
    if ui.data(|data| data.get_temp(memory)) != Some(shown.inner) {
        ui.data_mut(|data| data.insert_temp(memory, shown.inner));
        ui.ctx().request_repaint();
    }
}

/// Shows the caption of a lesson's stop or of a tab, if there is one. The buttons come last, so that
/// they keep their places from stop to stop.
pub fn under_world(ui: &mut Ui, panel: &mut PanelContext) {
    let text = panel.doc.narration();
    let lesson = panel.doc.clock.lesson();
    if text.is_empty() && lesson.is_none() {
        return;
    }
    let theme = panel.theme;
    let window = ui.ctx().content_rect().size();
    let size = if window.min_elem() < PHONE { 15.0 } else { 19.0 };
    bar(ui, "caption", theme.bar().inner_margin(Margin::symmetric(12, 6)), |ui| {
        ui.spacing_mut().item_spacing.y = 3.0;
        words(ui, panel, &text, size);
        let row = egui::vec2(ui.available_width(), theme.control().y);
        ui.allocate_ui_with_layout(row, Layout::right_to_left(Align::Center), |ui| {
            if let Some(touring) = lesson {
                buttons(ui, panel, touring);
            } else if !panel.is_embedded {
                panel.wire(ui.button("Edit"), "Change the caption", Command::Show(Dialog::Caption));
            }
            if !panel.is_embedded && ui.available_width() > 0.6 * PHONE {
                panel.wire(
                    ui.button("Present"),
                    "Only the world and this caption",
                    Command::Present,
                );
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(theme.caption(&title(panel))).truncate());
            });
        });
    });
}

/// Shows the title and the caption in large letters. `has_buttons` is for a screen with no keyboard.
pub fn presented(ui: &mut Ui, panel: &mut PanelContext, has_buttons: bool) {
    let theme = panel.theme;
    let size = (PRESENTED_TEXT * ui.ctx().content_rect().size().min_elem()).round().max(8.0);
    let margin = Margin::symmetric(size.min(100.0) as i8, (size / 2.5).min(100.0) as i8);
    bar(ui, "presented", theme.bar().inner_margin(margin), |ui| {
        ui.spacing_mut().item_spacing.y = size / 6.0;
        let heading = RichText::new(title(panel)).size(0.8 * size).color(theme.accent);
        ui.add(Label::new(heading).truncate());
        let text = panel.doc.narration();
        if !text.is_empty() {
            words(ui, panel, &text, size);
        }
        if has_buttons {
            let row = egui::vec2(ui.available_width(), theme.control().y);
            ui.allocate_ui_with_layout(row, Layout::right_to_left(Align::Center), |ui| {
                if let Some(touring) = &panel.doc.clock.tour {
                    buttons(ui, panel, touring);
                }
                panel.action(ui, Icon::CLOSE, "End the presentation", Command::Present);
            });
        }
    });
}
