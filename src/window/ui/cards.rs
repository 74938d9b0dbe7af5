//! The cards that float over the world: the buttons for a selection, the states to draw, the
//! minimap, and in a low window the message.

use egui::{Align2, Area, Button, ScrollArea, Stroke, Ui, Vec2, vec2};
use emberlife_base::wording::abridged;
use emberlife_engine::FRESH;
use emberlife_life::{Rect, Turn};

use super::icons::{self, Icon};
use super::message::MessageLine;
use super::panel::PanelContext;
use super::theme::{PHONE, colour};
use super::{lanes, menus, message, minimap, scrolling};
use crate::control::{Command, Document, Tool};

/// The points of width that the buttons for a selection, and for a floating paste, take in one row.
const SELECTION_ROW: f32 = 630.0;
const PASTE_ROW: f32 = 750.0;
/// A view lower than this many points has no room for a row with the selection's size.
const LOW_VIEW: f32 = 300.0;

/// Shows each card that applies just now, over the world's view in `area`.
pub fn show(ui: &Ui, area: egui::Rect, panel: &mut PanelContext, message_line: MessageLine) {
    let doc = panel.doc;
    let theme = panel.theme;
    let is_presenting = panel.shared.is_presenting;
    // This shows one card, at the corner or the edge of the view that `pivot` names.
    let mut card =
        |name: &str, pivot: Align2, margin: i8, contents: &dyn Fn(&mut Ui, &mut PanelContext)| {
            let place = Area::new(egui::Id::unique(name))
                .pivot(pivot)
                .fixed_pos(pivot.pos_in_rect(&area.shrink(12.0)));
            place.constrain_to(area).fade_in(false).show(ui.ctx(), |ui| {
                theme.card().inner_margin(margin).show(ui, |ui| contents(ui, panel));
            });
        };
    // The minimap is for finding what is out of view. A tour or a script that shows only a part of
    // the pattern does so on purpose, and gets none.
    let is_framed_on_purpose = doc.clock.tour.is_some() || doc.script_state.steers;
    let has_room = area.size().min_elem() > 220.0;
    if !is_framed_on_purpose
        && !is_presenting
        && has_room
        && let Some(map) = &doc.samples.survey.minimap
    {
        card("minimap", Align2::RIGHT_TOP, 3, &|ui, panel| minimap::show(ui, panel, map));
    }
    if message_line != MessageLine::Hidden {
        // A tapped cell's explanation stands on the other side of the view, where it leaves the cell clear.
        let (pivot, width) = if doc.view.explain
            && area.width() > PHONE
            && let Some(tapped) = doc.view.pointed_at
        {
            let is_on_the_left = doc.view.camera.pixel_of(tapped).x < doc.view.camera.middle().x;
            let pivot = if is_on_the_left { Align2::RIGHT_TOP } else { Align2::LEFT_TOP };
            (pivot, 0.36 * area.width())
        } else {
            (Align2::CENTER_TOP, area.width() - 48.0)
        };
        card("message", pivot, 5, &|ui, panel| {
            ui.set_width(width.clamp(80.0, 520.0));
            message::show(ui, panel, message_line);
        });
    }
    if is_presenting {
        return;
    }
    if doc.editor.gesture.is_none()
        && let Some((rect, population)) = paste_or_selection(doc)
    {
        if let Some(fit) = lanes::fit(doc)
            && message_line == MessageLine::Hidden
        {
            card("fit", Align2::CENTER_TOP, 7, &|ui, panel| {
                ui.set_max_width(area.width() - 48.0);
                let ink = match (fit.loop_period, fit.out_of_step_with) {
                    (None, _) => theme.text,
                    (Some(_), None) => theme.good,
                    (Some(_), Some(_)) => theme.bad,
                };
                ui.horizontal_wrapped(|ui| {
                    ui.label(egui::RichText::new(lanes::words(doc, fit)).color(ink));
                    panel.wire(ui.button("Free it"), "Stop snapping to lanes", Command::Unsnap);
                });
            });
        }
        card("part", Align2::CENTER_BOTTOM, 5, &|ui, panel| {
            edit_buttons(ui, panel, area.size(), rect, population)
        });
    }
    if doc.status().spec.rule.states() > 2
        && matches!(doc.editor.tool, Tool::Draw | Tool::Fill)
        && doc.clock.tour.is_none()
    {
        card("states", Align2::LEFT_TOP, 5, &|ui, panel| states(ui, panel, area.height() - 40.0));
    }
}

/// The box of the floating paste, or else of the selection, with its population if that has been
/// counted yet.
fn paste_or_selection(doc: &Document) -> Option<(Rect, Option<u128>)> {
    if let Some(floating) = &doc.editor.floating {
        return Some((floating.rect(), Some(floating.population())));
    }
    let selection = doc.editor.selection?;
    let population = match doc.samples.survey.selected {
        Some((counted, population)) if counted == selection => Some(population),
        _ => None,
    };
    Some((selection, population))
}

/// The buttons for the floating paste, or else the selection, whose box is `rect`. `population` is
/// `None` until it has been counted. The buttons wrap if the view, of size `room`, is too narrow
/// for one row.
fn edit_buttons(
    ui: &mut Ui,
    panel: &mut PanelContext,
    room: Vec2,
    rect: Rect,
    population: Option<u128>,
) {
    let theme = panel.theme;
    let is_floating = panel.doc.editor.floating.is_some();
    let is_compact = theme.is_compact(ui.ctx().content_rect().width());
    let row_width = if is_floating { PASTE_ROW } else { SELECTION_ROW };
    let wraps = is_compact || room.x < row_width;
    if wraps {
        ui.set_width((room.x - 36.0).clamp(80.0, PHONE));
    }
    let row = egui::Layout::left_to_right(egui::Align::Center).with_main_wrap(wraps);
    ui.allocate_ui_with_layout(vec2(ui.available_width(), theme.control().y), row, |ui| {
        ui.spacing_mut().item_spacing = vec2(1.0, 1.0);
        if is_floating {
            panel.wire(ui.add(theme.primary("Place")), "Put it down here", Command::Play);
            ui.add_space(4.0);
            panel.wire(ui.button("Cancel"), "Drop it", Command::Cancel);
        }
        // Among buttons that wrap, the size takes a row of its own. Only a selection gets that, and
        // only in a view that is tall enough.
        if !wraps || (!is_floating && room.y >= LOW_VIEW) {
            size_label(ui, rect, population, wraps);
        }
        let moves = [
            (Icon::LEFT, "Move left", Command::Move(-1, 0)),
            (Icon::UP, "Move up", Command::Move(0, -1)),
            (Icon::DOWN, "Move down", Command::Move(0, 1)),
            (Icon::RIGHT, "Move right", Command::Move(1, 0)),
        ];
        let turns = [
            (Icon::TURN_LEFT, "Rotate left", Command::Turn(Turn::Anticlockwise)),
            (Icon::TURN_RIGHT, "Rotate right", Command::Turn(Turn::Clockwise)),
            (Icon::FLIP_ACROSS, "Flip across", Command::Turn(Turn::FlipX)),
            (Icon::FLIP_DOWN, "Flip down", Command::Turn(Turn::FlipY)),
        ];
        for group in [moves, turns] {
            if !wraps {
                icons::divider(ui, theme);
            }
            for (icon, tip, command) in group {
                panel.action(ui, icon, tip, command);
            }
        }
        // On a phone these two would take another row, so they are left to the menu.
        if !(is_compact && theme.is_touch) {
            panel.action(ui, Icon::BACK, "Rewind it by a generation", Command::Rewind);
            panel.action(ui, Icon::STEP, "Advance it alone by a generation", Command::Advance);
        }
        if panel.doc.status().goal > panel.doc.status().start && !(is_compact && theme.is_touch) {
            panel.action(ui, Icon::RESET, "Carry it back to the start", Command::CarryBack);
        }
        if !is_floating {
            panel.action(ui, Icon::DUPLICATE, "Duplicate", Command::Duplicate);
            panel.action(ui, Icon::ERASE, "Erase", Command::Delete);
            panel.action(ui, Icon::CLOSE, "Deselect", Command::Cancel);
        } else if !wraps {
            let (mode, _) = panel.shared.paste_mode.words();
            menus::popup(ui, &format!("Mode: {mode}"), |ui| menus::paste_modes(ui, panel));
        }
    });
}

fn size_label(ui: &mut Ui, rect: Rect, population: Option<u128>, has_own_row: bool) {
    let side = |cells: i64| abridged(cells as u128);
    let cells = match population {
        Some(1) => "1 cell".into(),
        Some(count) => format!("{} cells", abridged(count)),
        None => "… cells".to_owned(),
    };
    let text = format!("{} × {}, {cells}", side(rect.width()), side(rect.height()));
    // A steady width keeps the buttons under the pointer while they are clicked again and again.
    let width = if has_own_row { ui.available_size_before_wrap().x } else { 150.0 };
    ui.add_sized(vec2(width, 20.0), egui::Label::new(text).extend());
}

/// A column of buttons that choose the state to draw, each in the colour of its state.
fn states(ui: &mut Ui, panel: &mut PanelContext, height: f32) {
    let rule = &panel.doc.status().spec.rule;
    let palette = panel.doc.palette(panel.shared);
    ui.spacing_mut().item_spacing.y = 3.0;
    ui.spacing_mut().button_padding.x = 2.0;
    let height = height.min(330.0);
    let area = ScrollArea::vertical().max_height(height).min_scrolled_height(height);
    scrolling::show(ui, area, |ui| {
        for state in 0..=(rule.states() - 1) as u8 {
            // With a countdown, state 0 would have the colour of a ghost.
            let countdown = if state == 0 { 0 } else { FRESH };
            let fill = palette.of_cell(state, countdown, rule);
            let ink = if fill.is_light() { egui::Color32::BLACK } else { egui::Color32::WHITE };
            let edge =
                if state == panel.doc.editor.state { panel.theme.mark } else { panel.theme.line };
            let text = egui::RichText::new(state.to_string()).small().color(ink);
            let button = Button::new(text).fill(colour(fill)).stroke(Stroke::new(2.0, edge));
            panel.wire(
                ui.add_sized(panel.theme.control(), button),
                &format!("Draw state {}", rule.describe_state(state)),
                Command::SetState(state),
            );
        }
    });
}
