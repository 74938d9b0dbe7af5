//! The line under the world: a notice or else a hint, and the progress of long work.

use egui::accesskit::Live;
use egui::{Align, Label, Layout, ProgressBar, RichText, Ui, vec2};

use super::panel::PanelContext;
use super::{explanation, lanes};
use crate::control::{Command, Tool};

/// Whether a part of the window shows the message, and whom its hints are worded for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MessageLine {
    Hidden,
    ForMouse,
    ForFingers,
}

/// Says what can be done next with the mouse and the keys. The first case that applies wins.
fn mouse_hint(panel: &PanelContext) -> String {
    let doc = panel.doc;
    let editor = &panel.doc.editor;
    let hint = match editor.tool {
        _ if editor.is_moving() => "Let go to put it down. Esc leaves it where it was.",
        _ if lanes::fit(doc).is_some() => {
            "Click or press Enter to place it. Arrows slide it along the lane, and X mirrors it."
        }
        _ if editor.floating.as_ref().is_some_and(|floating| floating.follows_pointer) => {
            "Click or press Enter to place it. Arrows move it, < and > turn it, and Esc drops it."
        }
        _ if editor.floating.is_some() => {
            "Click or press Enter to place it where it is. A drag or the arrows move it."
        }
        _ if doc.view.explain => return explanation::words(doc, "Point"),
        _ if editor.cursor.is_some() => {
            "Arrows move the cursor, Space draws or erases, Shift+arrows select, and E puts it \
             away."
        }
        Tool::Label => {
            "Click for a label, and drag for an arrow. Drag one to move it, or click to change it."
        }
        Tool::Pick => "Click a cell to draw in its state.",
        Tool::Fill => "Click to flood a closed area, or a part of the selection. F2 draws again.",
        _ if editor.selection.is_some() => {
            "Drag the selection to move it, or nudge it with Alt+arrows. Ctrl+Space advances it \
             alone."
        }
        _ if doc.view.heat => {
            "The brighter a place, the more it has changed since the heat map was turned on. A \
             turns it off."
        }
        _ if doc.clock.tour.is_some() && !doc.clock.is_touring_unattended() => {
            "PageDown goes on and PageUp goes back. R and then Enter play this stop again."
        }
        _ if doc.clock.tour.is_some() => {
            "Scroll to zoom, drag to look around, and press H for help."
        }
        _ if doc.figures().population == 0 => {
            "This world is empty. Draw on it, paste a pattern with Ctrl+V, or press P for the \
             library."
        }
        _ if doc.samples.survey.elsewhere.is_some() => {
            "The pattern is out of view. F brings it back."
        }
        Tool::Draw if doc.view.camera.at.zoom < 1.0 => "Drag to look around. Zoom in to draw.",
        Tool::Draw => "Drag to draw, with Shift for a straight line. A right drag moves the view.",
        Tool::Select => "Drag to select. A right drag moves the view.",
        Tool::Pan => "Drag to move the view, and scroll to zoom.",
    };
    hint.into()
}

/// Says what can be done next with fingers alone. The first case that applies wins.
fn touch_hint(panel: &PanelContext) -> String {
    let doc = panel.doc;
    let hint = match doc.editor.tool {
        _ if doc.editor.floating.is_some() && !doc.editor.is_moving() => {
            "Tap or drag to move it, then press Place."
        }
        _ if doc.view.explain => return explanation::words(doc, "Tap"),
        _ if doc.pans_from(doc.view.camera.at.centre) => "Drag to look around, and pinch to zoom.",
        Tool::Label => "Tap for a label, and drag for an arrow.",
        Tool::Pick => "Tap a cell to draw in its state.",
        Tool::Fill => "Tap to flood a closed area.",
        Tool::Select => "Drag to select. Two fingers zoom and move.",
        _ => "Drag to draw. Two fingers zoom and move.",
    };
    hint.into()
}

/// Whether there is more to say than a hint.
pub fn is_urgent(panel: &PanelContext) -> bool {
    let has_notice = panel.shared.notice.is_some() && panel.shared.refused.is_none();
    // Under a caption, Explain speaks only of a cell that is pointed at.
    let explains = explanation::pointed(panel.doc).is_some() || panel.doc.narration().is_empty();
    has_notice || panel.workspace.progress().is_some() || (panel.doc.view.explain && explains)
}

pub fn show(ui: &mut Ui, panel: &mut PanelContext, line: MessageLine) {
    let hint = match line {
        MessageLine::Hidden => return,
        MessageLine::ForMouse => mouse_hint,
        MessageLine::ForFingers => touch_hint,
    };
    let theme = panel.theme;
    ui.allocate_ui_with_layout(
        vec2(ui.available_width(), 18.0),
        Layout::right_to_left(Align::Min),
        |ui| {
            // An explanation that wraps has its room from the start, so it never covers its own cell.
            let explains_to_finger = line == MessageLine::ForFingers && panel.doc.view.explain;
            // A lesson keeps that room at every stop, so that its buttons stay under the finger.
            let is_lesson = panel.doc.clock.lesson().is_some();
            let has_two_lines =
                explains_to_finger || (line == MessageLine::ForFingers && is_lesson);
            ui.set_min_height(if has_two_lines { 36.0 } else { 18.0 });
            if let Some((label, share)) = panel.workspace.progress() {
                panel.wire(ui.button("Cancel"), "Stop here", Command::Cancel);
                ui.allocate_ui_with_layout(
                    vec2(140.0, 18.0),
                    Layout::right_to_left(Align::Center),
                    |ui| {
                        ui.add(
                            ProgressBar::new(share)
                                .desired_width(140.0)
                                .desired_height(6.0)
                                .fill(theme.accent),
                        );
                    },
                );
                ui.label(label);
            }
            // A dialog that asks for a path again shows the reason itself.
            let label = match &panel.shared.notice {
                Some(notice) if panel.shared.refused.is_none() => {
                    let ink = if notice.is_error { theme.bad } else { theme.mark };
                    Label::new(RichText::new(notice.sentence()).color(ink)).wrap()
                }
                // Neither a finger nor a card has a tooltip with the rest of an explanation.
                _ if explains_to_finger || ui.layer_id().order != egui::Order::Background => {
                    Label::new(RichText::new(hint(panel)).weak()).wrap()
                }
                _ => Label::new(RichText::new(hint(panel)).weak()).truncate(),
            };
            let shown = ui.with_layout(Layout::top_down(Align::Min), |ui| ui.add(label)).inner;
            // This has a screen reader read the notice out.
            if panel.shared.notice.is_some() {
                ui.ctx().accesskit_node_builder(shown.id, |node| node.set_live(Live::Polite));
            }
        },
    );
}
