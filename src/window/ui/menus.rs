//! The menus, through which every command can be found with the mouse.

use egui::{Button, Ui};

use super::stage::Stage;
use crate::IN_BROWSER;
use crate::control::{Command, Dialog, PasteMode, PathUse, keys};
use crate::life::Turn;

fn item(ui: &mut Ui, stage: &mut Stage, label: &str, enabled: bool, command: Command) {
    let button = Button::new(label).shortcut_text(keys::shortcut(&command).unwrap_or_default());
    if ui.add_enabled(enabled, button).clicked() {
        stage.send(command);
    }
}

fn choice(ui: &mut Ui, stage: &mut Stage, label: &str, chosen: bool, command: Command) {
    let button =
        Button::new(label).selected(chosen).shortcut_text(keys::shortcut(&command).unwrap_or_default());
    if ui.add(button).clicked() {
        stage.send(command);
    }
}

fn file(ui: &mut Ui, stage: &mut Stage) {
    let path = |what| Command::Show(Dialog::Path(what));
    let recent = &stage.desk.preferences.settings.recent;
    item(ui, stage, "New world…", true, Command::Show(Dialog::NewWorld));
    item(ui, stage, "Open…", true, path(PathUse::Open));
    if !IN_BROWSER {
        ui.add_enabled_ui(!recent.is_empty(), |ui| {
            ui.menu_button("Open recent", |ui| {
                for file in recent {
                    let name = file.file_name().unwrap_or_default().to_string_lossy();
                    stage.wire(ui.button(name), &file.to_string_lossy(), Command::Open(file.clone()));
                }
            })
        });
    }
    item(ui, stage, "Open the clipboard", true, Command::OpenClipboard);
    ui.separator();
    item(ui, stage, "New tab", true, Command::NewTab);
    item(ui, stage, "Next tab", stage.workspace.documents().len() > 1, Command::NextTab(1));
    item(ui, stage, "Close tab", true, Command::CloseTab);
    ui.separator();
    item(ui, stage, "Save", true, Command::Save);
    item(ui, stage, "Save as…", true, path(PathUse::Save));
    item(ui, stage, "Export picture…", true, path(PathUse::Picture));
    item(ui, stage, "Export film…", true, path(PathUse::Film));
    ui.separator();
    if IN_BROWSER {
        item(ui, stage, "Copy link", true, Command::CopyLink);
    } else {
        item(ui, stage, "Quit", true, Command::Quit);
    }
}

fn edit(ui: &mut Ui, stage: &mut Stage) {
    let (editor, status) = (&stage.doc.editor, stage.doc.status());
    let selected = editor.selection.is_some();
    item(ui, stage, "Undo", status.can_undo, Command::Undo);
    item(ui, stage, "Redo", status.can_redo, Command::Redo);
    ui.separator();
    item(ui, stage, "Cut", selected, Command::Cut);
    item(ui, stage, "Copy", selected, Command::Copy);
    item(ui, stage, "Paste", true, Command::Paste);
    item(ui, stage, "Paste in place", true, Command::PasteInPlace);
    ui.menu_button("Paste mode", |ui| {
        for mode in PasteMode::ALL {
            let (name, meaning) = mode.words();
            choice(
                ui,
                stage,
                &format!("{name}: {meaning}"),
                mode == stage.desk.paste_mode,
                Command::SetPasteMode(mode),
            );
        }
    });
    ui.separator();
    ui.menu_button("State to draw", |ui| {
        egui::ScrollArea::vertical().max_height(320.0).show(ui, |ui| {
            for state in 0..=(status.spec.rule.states() - 1) as u8 {
                choice(
                    ui,
                    stage,
                    &format!("State {}", status.spec.rule.describe_state(state)),
                    state == editor.state,
                    Command::SetState(state),
                );
            }
        });
    });
    item(ui, stage, "Random fill", true, Command::RandomFill);
    choice(ui, stage, "Edit with the keyboard", editor.cursor.is_some(), Command::KeyboardEditing);
}

fn selection(ui: &mut Ui, stage: &mut Stage) {
    let selected = stage.doc.editor.selection.is_some();
    let movable = selected || stage.doc.editor.floating.is_some();
    item(ui, stage, "Select all", true, Command::SelectAll);
    item(ui, stage, "Shrink to its cells", selected, Command::Shrink);
    ui.separator();
    ui.menu_button("Move", |ui| {
        for (label, dx, dy) in [("Left", -1, 0), ("Right", 1, 0), ("Up", 0, -1), ("Down", 0, 1)] {
            item(ui, stage, label, movable, Command::Move(dx, dy));
        }
    });
    item(ui, stage, "Rotate left", movable, Command::Turn(Turn::Anticlockwise));
    item(ui, stage, "Rotate right", movable, Command::Turn(Turn::Clockwise));
    item(ui, stage, "Flip across", movable, Command::Turn(Turn::FlipX));
    item(ui, stage, "Flip down", movable, Command::Turn(Turn::FlipY));
    item(ui, stage, "Advance alone", movable, Command::Advance);
    ui.separator();
    item(ui, stage, "Duplicate", selected, Command::Duplicate);
    item(ui, stage, "Erase", selected, Command::Delete);
}

fn view(ui: &mut Ui, stage: &mut Stage) {
    item(ui, stage, "Zoom in", true, Command::Zoom(2.0));
    item(ui, stage, "Zoom out", true, Command::Zoom(0.5));
    item(ui, stage, "Fit the pattern", true, Command::Fit);
    item(ui, stage, "Fit the selection", stage.doc.editor.selection.is_some(), Command::FitSelection);
    item(ui, stage, "Go to a cell…", true, Command::Show(Dialog::Locate));
    ui.separator();
    choice(ui, stage, "Ghosts", stage.desk.preferences.settings.ghosts, Command::Ghosts);
    choice(ui, stage, "Heat map", stage.doc.view.heat, Command::Heat);
    choice(ui, stage, "Grid lines", stage.doc.view.grid_lines, Command::GridLines);
    ui.menu_button("Palette", |ui| {
        for (index, palette) in stage.desk.preferences.palettes.iter().enumerate() {
            choice(
                ui,
                stage,
                &palette.name,
                palette.name == stage.desk.preferences.palette().name,
                Command::SetPalette(index),
            );
        }
    });
    ui.separator();
    item(ui, stage, "Larger interface", true, Command::Scale(1));
    item(ui, stage, "Smaller interface", true, Command::Scale(-1));
    item(ui, stage, "Full screen", true, Command::FullScreen);
}

fn world(ui: &mut Ui, stage: &mut Stage) {
    item(ui, stage, "Rule and grid…", true, Command::Show(Dialog::Rule));
    let rule = stage.doc.status().spec.rule;
    match rule.marks() {
        Some(_) => item(ui, stage, "Remove the marks", true, Command::ToggleHistory),
        None => item(
            ui,
            stage,
            "Leave History trails",
            rule.table().is_some() && rule.states() == 2,
            Command::ToggleHistory,
        ),
    }
    item(ui, stage, "Go to generation…", true, Command::Show(Dialog::GoTo));
    item(ui, stage, "Make this generation the start", true, Command::MakeStart);
    item(ui, stage, "Take a snapshot", true, Command::Mark(String::new()));
    ui.separator();
    item(ui, stage, "Pattern information", true, Command::Information);
    item(ui, stage, "Identify", true, Command::Identify);
    item(ui, stage, "Census", true, Command::Census);
    item(ui, stage, "Search soups…", true, Command::Show(Dialog::Search));
    item(ui, stage, "Show the last search", stage.desk.finds.is_some(), Command::Finds);
    ui.separator();
    item(ui, stage, "Play the tour", true, Command::Tour);
}

pub fn show(ui: &mut Ui, stage: &mut Stage) {
    let flat = |label| Button::new(label).frame_when_inactive(false);
    for (title, contents) in [
        ("File", file as fn(&mut Ui, &mut Stage)),
        ("Edit", edit),
        ("Selection", selection),
        ("View", view),
        ("World", world),
    ] {
        egui::containers::menu::MenuButton::from_button(flat(title)).ui(ui, |ui| {
            egui::ScrollArea::vertical().max_height(ui.ctx().content_rect().height() - 60.0).show(ui, |ui| {
                ui.set_min_width(220.0);
                ui.spacing_mut().item_spacing.y = 2.0;
                ui.spacing_mut().button_padding.x = 8.0;
                contents(ui, stage);
            });
        });
    }
    stage.wire(ui.add(flat("Help")), "The rules, the colours and the keys", Command::Show(Dialog::Help));
}
