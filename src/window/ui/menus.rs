//! The menus, through which every command can be found with the mouse.

use egui::{Button, Ui};

use super::stage::Stage;
use crate::control::{Command, Dialog, PathUse, keys};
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
    ui.add_enabled_ui(!recent.is_empty(), |ui| {
        ui.menu_button("Open recent", |ui| {
            for file in recent {
                let name = file.file_name().unwrap_or_default().to_string_lossy();
                stage.wire(ui.button(name), &file.to_string_lossy(), Command::Open(file.clone()));
            }
        })
    });
    item(ui, stage, "Open the clipboard", true, Command::OpenClipboard);
    ui.separator();
    item(ui, stage, "Save", true, Command::Save);
    item(ui, stage, "Save as…", true, path(PathUse::Save));
    item(ui, stage, "Export picture…", true, path(PathUse::Picture));
    item(ui, stage, "Export film…", true, path(PathUse::Film));
    ui.separator();
    item(ui, stage, "Quit", true, Command::Quit);
}

fn edit(ui: &mut Ui, stage: &mut Stage) {
    let (editor, status) = (&stage.doc.editor, stage.doc.status());
    let (selected, turnable) =
        (editor.selection.is_some(), editor.selection.is_some() || editor.floating.is_some());
    item(ui, stage, "Undo", status.can_undo, Command::Undo);
    item(ui, stage, "Redo", status.can_redo, Command::Redo);
    ui.separator();
    item(ui, stage, "Cut", selected, Command::Cut);
    item(ui, stage, "Copy", selected, Command::Copy);
    item(ui, stage, "Paste", true, Command::Paste);
    item(ui, stage, "Clear", selected, Command::Delete);
    item(ui, stage, "Select all", true, Command::SelectAll);
    ui.separator();
    ui.menu_button("Turn", |ui| {
        item(ui, stage, "Rotate left", turnable, Command::Turn(Turn::Anticlockwise));
        item(ui, stage, "Rotate right", turnable, Command::Turn(Turn::Clockwise));
        item(ui, stage, "Flip across", turnable, Command::Turn(Turn::FlipX));
        item(ui, stage, "Flip down", turnable, Command::Turn(Turn::FlipY));
    });
    item(ui, stage, "Random fill", true, Command::RandomFill);
    choice(ui, stage, "Edit with the keyboard", editor.cursor.is_some(), Command::KeyboardEditing);
}

fn view(ui: &mut Ui, stage: &mut Stage) {
    item(ui, stage, "Zoom in", true, Command::Zoom(2.0));
    item(ui, stage, "Zoom out", true, Command::Zoom(0.5));
    choice(ui, stage, "Grid lines", stage.doc.view.grid_lines, Command::GridLines);
    ui.menu_button("Palette", |ui| {
        for (index, palette) in stage.desk.preferences.palettes.iter().enumerate() {
            choice(
                ui,
                stage,
                &palette.name,
                palette == stage.desk.preferences.palette(),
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
    item(ui, stage, "Go to generation…", true, Command::Show(Dialog::GoTo));
    item(ui, stage, "Take a snapshot", true, Command::Mark(String::new()));
    item(ui, stage, "Identify", true, Command::Identify);
    ui.separator();
    item(ui, stage, "Play the tour", true, Command::Tour);
}

pub fn show(ui: &mut Ui, stage: &mut Stage) {
    let flat = |label| Button::new(label).frame_when_inactive(false);
    for (title, contents) in
        [("File", file as fn(&mut Ui, &mut Stage)), ("Edit", edit), ("View", view), ("World", world)]
    {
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
