//! The menus, through which every command can be found.

use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{
    Align, Button, Layout, PopupCloseBehavior, Response, ScrollArea, Stroke, StrokeKind, Ui,
};
use emberlife_base::IN_BROWSER;
use emberlife_engine::EngineChoice;
use emberlife_life::Turn;

use super::panel::PanelContext;
use super::scrolling;
use crate::control::{
    Command, Dialog, LESSON, Numbers, PasteMode, PathUse, Tool, TourChoice, keys,
};

pub type Contents = fn(&mut Ui, &mut PanelContext);

pub const MENUS: [(&str, Contents); 5] =
    [("File", file), ("Edit", edit), ("Selection", selection), ("View", view), ("World", world)];

const ENGINES: [(&str, EngineChoice); 5] = [
    ("Automatic", EngineChoice::Auto),
    ("GPU", EngineChoice::Gpu),
    ("CPU", EngineChoice::Cpu),
    ("HashLife", EngineChoice::Hash),
    ("StreamLife", EngineChoice::Stream),
];

/// A flat button that opens a menu, which scrolls if the window is too low for it.
pub fn popup(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) -> Response {
    let window = ui.ctx().content_rect();
    let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    let menu = MenuButton::from_button(Button::new(title).frame_when_inactive(false));
    let (button, _) = menu.config(config).ui(ui, |ui| {
        ui.set_max_width(ui.max_rect().width().min(window.width() - 24.0));
        let height = window.height() - 80.0;
        let area = ScrollArea::vertical().max_height(height).min_scrolled_height(height);
        scrolling::show(ui, area, |ui| {
            ui.set_min_width(220.0);
            ui.spacing_mut().item_spacing.y = 2.0;
            ui.spacing_mut().button_padding.x = 8.0;
            contents(ui);
        });
    });
    button
}

/// A row that unfolds in place. It and its items can be pressed anywhere along their width.
pub fn folded(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    ui.visuals_mut().collapsing_header_frame = true;
    ui.collapsing(title, |ui| ui.with_layout(Layout::top_down_justified(Align::Min), contents));
}

/// An item that opens a menu at its side, or unfolds in place where there is no room for that.
fn submenu(
    ui: &mut Ui,
    panel: &mut PanelContext,
    title: &str,
    contents: impl FnOnce(&mut Ui, &mut PanelContext),
) {
    if panel.theme.is_compact(ui.ctx().content_rect().width()) {
        folded(ui, title, |ui| contents(ui, panel));
    } else {
        ui.menu_button(title, |ui| {
            scrolling::show(ui, ScrollArea::vertical().max_height(320.0), |ui| contents(ui, panel));
        });
    }
}

/// Adds `button` as an item that shows its command's key. A click sends the command and closes the
/// menus.
fn add(ui: &mut Ui, panel: &mut PanelContext, button: Button, enabled: bool, command: Command) {
    let shortcut = if panel.theme.is_touch { None } else { keys::shortcut(&command) };
    let button = match shortcut {
        Some(shortcut) => button.shortcut_text(shortcut),
        None => button.wrap_mode(egui::TextWrapMode::Truncate),
    };
    let response = ui.add_enabled(enabled, button);
    // The ring shows which item has the keyboard, even one that is already lit as switched on.
    if response.has_focus() {
        let ring = Stroke::new(1.0, panel.theme.text);
        ui.painter().rect_stroke(response.rect, 5, ring, StrokeKind::Inside);
    }
    if response.clicked() {
        panel.send(command);
        egui::Popup::close_all(ui.ctx());
    }
}

pub fn item(ui: &mut Ui, panel: &mut PanelContext, label: &str, enabled: bool, command: Command) {
    add(ui, panel, Button::new(label), enabled, command);
}

pub fn choice(ui: &mut Ui, panel: &mut PanelContext, label: &str, chosen: bool, command: Command) {
    add(ui, panel, Button::new(label).selected(chosen), true, command);
}

fn file(ui: &mut Ui, panel: &mut PanelContext) {
    let path = |what| Command::Show(Dialog::Path(what));
    let recent = &panel.shared.preferences.settings.recent;
    item(ui, panel, "New world…", true, Command::Show(Dialog::NewWorld));
    item(ui, panel, "Open…", true, path(PathUse::Open));
    if !IN_BROWSER {
        ui.add_enabled_ui(!recent.is_empty(), |ui| {
            submenu(ui, panel, "Open recent", |ui, panel| {
                for file in recent {
                    let name = file.file_name().unwrap_or_default().to_string_lossy();
                    item(ui, panel, &name, true, Command::Open(file.clone()));
                }
            })
        });
    }
    item(ui, panel, "Open the clipboard", true, Command::OpenClipboard);
    if !IN_BROWSER {
        item(ui, panel, "Run a Golly script…", true, path(PathUse::Script));
    }
    ui.separator();
    item(ui, panel, "New tab", true, Command::NewTab);
    item(ui, panel, "Next tab", panel.workspace.documents().len() > 1, Command::NextTab(1));
    item(ui, panel, "Close tab", true, Command::CloseTab);
    ui.separator();
    item(ui, panel, "Save", true, Command::Save);
    item(ui, panel, "Save as…", true, path(PathUse::Save));
    item(ui, panel, "Save the tabs as a tour…", true, path(PathUse::Tour));
    item(ui, panel, "Export picture…", true, path(PathUse::Picture));
    item(ui, panel, "Export animation…", true, path(PathUse::Animation));
    ui.separator();
    if IN_BROWSER {
        item(ui, panel, "Copy link", true, Command::CopyLink);
    } else {
        item(ui, panel, "Quit", true, Command::Quit);
    }
}

pub fn paste_modes(ui: &mut Ui, panel: &mut PanelContext) {
    for mode in PasteMode::ALL {
        let (name, meaning) = mode.words();
        let is_chosen = mode == panel.shared.paste_mode;
        choice(ui, panel, &format!("{name}: {meaning}"), is_chosen, Command::SetPasteMode(mode));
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
    item(ui, panel, "Copy for posting", true, Command::CopyForPosting { with_view: false });
    let with_view = Command::CopyForPosting { with_view: true };
    item(ui, panel, "Copy for posting, with this view", true, with_view);
    item(ui, panel, "Paste", true, Command::Paste);
    item(ui, panel, "Paste in place", true, Command::PasteInPlace);
    submenu(ui, panel, "Paste mode", paste_modes);
    ui.separator();
    submenu(ui, panel, "State to draw", |ui, panel| {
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
    let tools = [
        ("Pick a state from a cell", Tool::Pick),
        ("Flood fill", Tool::Fill),
        ("Labels and arrows", Tool::Label),
    ];
    for (label, tool) in tools {
        choice(ui, panel, label, editor.tool == tool, Command::SetTool(tool));
    }
    item(ui, panel, "Random fill", true, Command::RandomFill);
    choice(ui, panel, "Edit with the keyboard", editor.cursor.is_some(), Command::KeyboardEditing);
}

fn selection(ui: &mut Ui, panel: &mut PanelContext) {
    let selected = panel.doc.editor.selection.is_some();
    let movable = selected || panel.doc.editor.floating.is_some();
    item(ui, panel, "Select all", true, Command::SelectAll);
    item(ui, panel, "Shrink to its cells", selected, Command::Shrink);
    item(ui, panel, "Find its next copy", selected, Command::FindNext);
    ui.separator();
    submenu(ui, panel, "Move", |ui, panel| {
        for (label, dx, dy) in [("Left", -1, 0), ("Right", 1, 0), ("Up", 0, -1), ("Down", 0, 1)] {
            item(ui, panel, label, movable, Command::Move(dx, dy));
        }
    });
    let ask = |numbers| Command::Show(Dialog::Numbers(numbers));
    item(ui, panel, "Shift by x and y…", movable, ask(Numbers::Shift));
    item(ui, panel, "Rotate left", movable, Command::Turn(Turn::Anticlockwise));
    item(ui, panel, "Rotate right", movable, Command::Turn(Turn::Clockwise));
    item(ui, panel, "Flip across", movable, Command::Turn(Turn::FlipX));
    item(ui, panel, "Flip down", movable, Command::Turn(Turn::FlipY));
    item(ui, panel, "Advance alone", movable, Command::Advance);
    item(ui, panel, "Rewind", movable, Command::Rewind);
    item(ui, panel, "Carry back to the start", movable, Command::CarryBack);
    ui.separator();
    item(ui, panel, "Duplicate", selected, Command::Duplicate);
    item(ui, panel, "Erase", selected, Command::Delete);
    item(ui, panel, "Clear outside", selected, Command::ClearOutside);
    item(ui, panel, "Invert", selected, Command::Invert);
    item(ui, panel, "Tile…", selected, ask(Numbers::Tile));
    item(ui, panel, "Change a state…", selected, ask(Numbers::ChangeState));
    ui.separator();
    item(ui, panel, "Make it a torus", selected, Command::MakeTorus { confirmed: false });
    let save = Command::Show(Dialog::Path(PathUse::Selection));
    item(ui, panel, "Save the selection…", selected, save);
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
    item(ui, panel, "Previous view", true, Command::PreviousView);
    ui.separator();
    choice(ui, panel, "Follow the pattern", panel.doc.view.follow, Command::Follow);
    choice(ui, panel, "Explain", panel.doc.view.explain, Command::Explain);
    choice(ui, panel, "Ghosts", panel.shared.preferences.settings.ghosts, Command::Ghosts);
    choice(ui, panel, "Heat map", panel.doc.view.heat, Command::Heat);
    choice(ui, panel, "Grid lines", panel.doc.shows_grid_lines(), Command::GridLines);
    choice(ui, panel, "Obey viewer scripts", !panel.shared.ignores_scripts, Command::ToggleScripts);
    submenu(ui, panel, "Palette", |ui, panel| {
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
    choice(ui, panel, "Reduce motion", panel.shared.reduces_motion(), Command::ReduceMotion);
    item(ui, panel, "Full screen", true, Command::FullScreen);
    item(ui, panel, "Present", true, Command::Present);
}

fn world(ui: &mut Ui, panel: &mut PanelContext) {
    item(ui, panel, "Rule and grid…", true, Command::Show(Dialog::Rule));
    item(ui, panel, "Explore rules", true, Command::RuleEditor);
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
    submenu(ui, panel, "Engine", |ui, panel| {
        for (name, engine) in ENGINES {
            let is_chosen = engine == panel.doc.status().runtime.choice;
            choice(ui, panel, name, is_chosen, Command::SetEngine(engine));
        }
    });
    item(ui, panel, "Go to generation…", true, Command::Show(Dialog::GoTo));
    item(ui, panel, "Make this generation the start", true, Command::MakeStart);
    item(ui, panel, "Take a snapshot", true, Command::Mark(String::new()));
    ui.separator();
    item(ui, panel, "Library", true, Command::Library);
    item(ui, panel, "Graph and snapshots", true, Command::Snapshots);
    item(ui, panel, "Pattern information", true, Command::Information);
    choice(ui, panel, "Outcome", panel.shared.wants_outcome, Command::Outcome);
    item(ui, panel, "Identify", true, Command::Identify);
    item(ui, panel, "Census", true, Command::Census);
    item(ui, panel, "Search soups…", true, Command::Show(Dialog::Search));
    item(ui, panel, "Show the last search", panel.shared.finds.is_some(), Command::Finds);
    ui.separator();
    item(ui, panel, "Play the tour", true, Command::Tour(TourChoice::Usual));
    item(ui, panel, "Take the lesson", true, Command::Tour(TourChoice::Named(LESSON.into())));
    item(ui, panel, "Write a caption…", true, Command::Show(Dialog::Caption));
    let is_touring = panel.doc.clock.tour.is_some();
    item(ui, panel, "Open the tour's stops as tabs", is_touring, Command::TourToTabs);
}
