//! The menus, through which every command can be found with the mouse.

use egui::{Button, Ui};

use super::panel::PanelContext;
use crate::IN_BROWSER;
use crate::control::{Command, Dialog, PasteMode, PathUse, keys};
use crate::life::Turn;

fn item(ui: &mut Ui, panel: &mut PanelContext, label: &str, enabled: bool, command: Command) {
    let button = Button::new(label).shortcut_text(keys::shortcut(&command).unwrap_or_default());
    if ui.add_enabled(enabled, button).clicked() {
        panel.send(command);
    }
}

fn choice(ui: &mut Ui, panel: &mut PanelContext, label: &str, chosen: bool, command: Command) {
    let button = Button::new(label)
        .selected(chosen)
        .shortcut_text(keys::shortcut(&command).unwrap_or_default());
    if ui.add(button).clicked() {
        panel.send(command);
    }
}

fn file(ui: &mut Ui, panel: &mut PanelContext) {
    let path = |what| Command::Show(Dialog::Path(what));
    let recent = &panel.shared.preferences.settings.recent;
    item(ui, panel, "New world…", true, Command::Show(Dialog::NewWorld));
    item(ui, panel, "Open…", true, path(PathUse::Open));
    if !IN_BROWSER {
        ui.add_enabled_ui(!recent.is_empty(), |ui| {
            ui.menu_button("Open recent", |ui| {
                for file in recent {
                    let name = file.file_name().unwrap_or_default().to_string_lossy();
                    panel.wire(
                        ui.button(name),
                        &file.to_string_lossy(),
                        Command::Open(file.clone()),
                    );
                }
            })
        });
    }
    item(ui, panel, "Open the clipboard", true, Command::OpenClipboard);
    ui.separator();
    item(ui, panel, "New tab", true, Command::NewTab);
    item(ui, panel, "Next tab", panel.workspace.documents().len() > 1, Command::NextTab(1));
    item(ui, panel, "Close tab", true, Command::CloseTab);
    ui.separator();
    item(ui, panel, "Save", true, Command::Save);
    item(ui, panel, "Save as…", true, path(PathUse::Save));
    item(ui, panel, "Export picture…", true, path(PathUse::Picture));
    item(ui, panel, "Export animation…", true, path(PathUse::Animation));
    ui.separator();
    if IN_BROWSER {
        item(ui, panel, "Copy link", true, Command::CopyLink);
    } else {
        item(ui, panel, "Quit", true, Command::Quit);
    }
}

fn edit(ui: &mut Ui, panel: &mut PanelContext) {
    let editor = &panel.doc.editor;
    let status = panel.doc.status();
    let selected = editor.selection.is_some();
    item(ui, panel, "Undo", status.can_undo, Command::Undo);
    item(ui, panel, "Redo", status.can_redo, Command::Redo);
    ui.separator();
    item(ui, panel, "Cut", selected, Command::Cut);
    item(ui, panel, "Copy", selected, Command::Copy);
    item(ui, panel, "Paste", true, Command::Paste);
    item(ui, panel, "Paste in place", true, Command::PasteInPlace);
    ui.menu_button("Paste mode", |ui| {
        for mode in PasteMode::ALL {
            let (name, meaning) = mode.words();
            choice(
                ui,
                panel,
                &format!("{name}: {meaning}"),
                mode == panel.shared.paste_mode,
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
                    panel,
                    &format!("State {}", status.spec.rule.describe_state(state)),
                    state == editor.state,
                    Command::SetState(state),
                );
            }
        });
    });
    item(ui, panel, "Random fill", true, Command::RandomFill);
    choice(ui, panel, "Edit with the keyboard", editor.cursor.is_some(), Command::KeyboardEditing);
}

fn selection(ui: &mut Ui, panel: &mut PanelContext) {
    let selected = panel.doc.editor.selection.is_some();
    let movable = selected || panel.doc.editor.floating.is_some();
    item(ui, panel, "Select all", true, Command::SelectAll);
    item(ui, panel, "Shrink to its cells", selected, Command::Shrink);
    ui.separator();
    ui.menu_button("Move", |ui| {
        for (label, dx, dy) in [("Left", -1, 0), ("Right", 1, 0), ("Up", 0, -1), ("Down", 0, 1)] {
            item(ui, panel, label, movable, Command::Move(dx, dy));
        }
    });
    item(ui, panel, "Rotate left", movable, Command::Turn(Turn::Anticlockwise));
    item(ui, panel, "Rotate right", movable, Command::Turn(Turn::Clockwise));
    item(ui, panel, "Flip across", movable, Command::Turn(Turn::FlipX));
    item(ui, panel, "Flip down", movable, Command::Turn(Turn::FlipY));
    item(ui, panel, "Advance alone", movable, Command::Advance);
    ui.separator();
    item(ui, panel, "Duplicate", selected, Command::Duplicate);
    item(ui, panel, "Erase", selected, Command::Delete);
}

fn view(ui: &mut Ui, panel: &mut PanelContext) {
    item(ui, panel, "Zoom in", true, Command::Zoom(2.0));
    item(ui, panel, "Zoom out", true, Command::Zoom(0.5));
    item(ui, panel, "Fit the pattern", true, Command::Fit);
    item(
        ui,
        panel,
        "Fit the selection",
        panel.doc.editor.selection.is_some(),
        Command::FitSelection,
    );
    item(ui, panel, "Go to a cell…", true, Command::Show(Dialog::Locate));
    ui.separator();
    choice(ui, panel, "Ghosts", panel.shared.preferences.settings.ghosts, Command::Ghosts);
    choice(ui, panel, "Heat map", panel.doc.view.heat, Command::Heat);
    choice(ui, panel, "Grid lines", panel.doc.view.grid_lines, Command::GridLines);
    ui.menu_button("Palette", |ui| {
        for (index, palette) in panel.shared.preferences.palettes.iter().enumerate() {
            choice(
                ui,
                panel,
                &palette.name,
                palette.name == panel.shared.preferences.palette().name,
                Command::SetPalette(index),
            );
        }
    });
    ui.separator();
    item(ui, panel, "Larger interface", true, Command::Scale(1));
    item(ui, panel, "Smaller interface", true, Command::Scale(-1));
    item(ui, panel, "Full screen", true, Command::FullScreen);
}

fn world(ui: &mut Ui, panel: &mut PanelContext) {
    item(ui, panel, "Rule and grid…", true, Command::Show(Dialog::Rule));
    let rule = &panel.doc.status().spec.rule;
    match rule.marks() {
        Some(_) => item(ui, panel, "Remove the marks", true, Command::ToggleHistory),
        None => item(
            ui,
            panel,
            "Convert to LifeHistory",
            rule.table().is_some() && rule.states() == 2,
            Command::ToggleHistory,
        ),
    }
    item(ui, panel, "Go to generation…", true, Command::Show(Dialog::GoTo));
    item(ui, panel, "Make this generation the start", true, Command::MakeStart);
    item(ui, panel, "Take a snapshot", true, Command::Mark(String::new()));
    ui.separator();
    item(ui, panel, "Pattern information", true, Command::Information);
    item(ui, panel, "Identify", true, Command::Identify);
    item(ui, panel, "Census", true, Command::Census);
    item(ui, panel, "Search soups…", true, Command::Show(Dialog::Search));
    item(ui, panel, "Show the last search", panel.shared.finds.is_some(), Command::Finds);
    ui.separator();
    item(ui, panel, "Play the tour", true, Command::Tour);
}

pub fn show(ui: &mut Ui, panel: &mut PanelContext) {
    let flat = |label| Button::new(label).frame_when_inactive(false);
    for (title, contents) in [
        ("File", file as fn(&mut Ui, &mut PanelContext)),
        ("Edit", edit),
        ("Selection", selection),
        ("View", view),
        ("World", world),
    ] {
        egui::containers::menu::MenuButton::from_button(flat(title)).ui(ui, |ui| {
            egui::ScrollArea::vertical().max_height(ui.ctx().content_rect().height() - 60.0).show(
                ui,
                |ui| {
                    ui.set_min_width(220.0);
                    ui.spacing_mut().item_spacing.y = 2.0;
                    ui.spacing_mut().button_padding.x = 8.0;
                    contents(ui, panel);
                },
            );
        });
    }
    panel.wire(
        ui.add(flat("Help")),
        "The rules, the colours and the keys",
        Command::Show(Dialog::Help),
    );
}
