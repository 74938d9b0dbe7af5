//! The bar along the top.

use egui::{Frame, Ui, vec2};

use super::icons::{self, Icon, Role};
use super::menu_bar::MenuBar;
use super::panel::PanelContext;
use super::speed;
use crate::control::{Command, Phase, Tool};

/// The points of width from which the panels' buttons have room for labels.
const PANEL_LABELS_FROM: f32 = 1150.0;
/// The points of width from which all the buttons have room for labels.
const ALL_LABELS_FROM: f32 = 1520.0;

/// A button's icon, name, tooltip, look and command.
type ToolbarButton = (Icon, &'static str, &'static str, Role, Command);

/// Which panels are showing.
#[derive(Clone, Copy)]
pub struct OpenPanels {
    pub library: bool,
    pub information: bool,
    pub history: bool,
}

/// Shows the play controls: reset, back, run or pause, and step.
pub fn transport(ui: &mut Ui, panel: &mut PanelContext) {
    let (icon, label) = if panel.doc.clock.phase == Phase::Run {
        (Icon::PAUSE, "Pause")
    } else {
        (Icon::RUN, "Run")
    };
    panel.action(ui, Icon::RESET, "Return to the start", Command::Reset);
    panel.action(ui, Icon::BACK, "Back one generation", Command::Back);
    panel.wire(
        icons::button(ui, panel.theme, icon, label, Role::Primary),
        "Run or pause",
        Command::Play,
    );
    panel.action(ui, Icon::STEP, "One step at this speed", Command::Step);
}

pub fn show(ui: &mut Ui, panel: &mut PanelContext, open: OpenPanels, menu_bar: &mut MenuBar) {
    let theme = panel.theme;
    let view = &panel.doc.view;
    let width = ui.available_width();
    // While Explain is on, a finger's taps go to it and not to a tool.
    let takes_taps = theme.is_touch && view.explain;
    let tool = |icon, label, tip, tool| {
        (
            icon,
            label,
            tip,
            Role::Switch { is_on: panel.doc.editor.tool == tool && !takes_taps },
            Command::SetTool(tool),
        )
    };
    let tools = [
        tool(Icon::DRAW, "Draw", "draw cells, or erase from a live one", Tool::Draw),
        tool(Icon::SELECT, "Select", "drag out a rectangle", Tool::Select),
        tool(Icon::PAN, "Pan", "drag the view", Tool::Pan),
        tool(Icon::LABEL, "Annotate", "add labels and arrows", Tool::Label),
    ];
    // A narrow bar leaves the last tool to the menu.
    let tools = if width >= PANEL_LABELS_FROM { &tools[..] } else { &tools[..3] };
    let views = [
        (Icon::FIT, "Fit", "frame the pattern; again, all of it", Role::Action, Command::Fit),
        (
            Icon::FOLLOW,
            "Follow",
            "keep the pattern in view",
            Role::Switch { is_on: view.follow },
            Command::Follow,
        ),
        (
            Icon::EXPLAIN,
            "Explain",
            "show what each cell will do, and why",
            Role::Switch { is_on: view.explain },
            Command::Explain,
        ),
    ];
    let panels = [
        (
            Icon::LIBRARY,
            "Library",
            "patterns to open or stamp",
            Role::Panel { is_open: open.library },
            if open.library { Command::CloseLibrary } else { Command::Library },
        ),
        (
            Icon::INFORMATION,
            "Info",
            "name, author and comments",
            Role::Panel { is_open: open.information },
            Command::Information,
        ),
        (
            Icon::HISTORY,
            "Graph",
            "population graph and snapshots",
            Role::Panel { is_open: open.history },
            Command::Snapshots,
        ),
    ];
    // This adds a row of buttons, which have labels if the bar is at least `labels_from` wide.
    let group =
        |ui: &mut Ui, panel: &mut PanelContext, buttons: &[ToolbarButton], labels_from: f32| {
            for (icon, name, tip, role, command) in buttons {
                let label = if width >= labels_from { name } else { "" };
                let button = icons::button(ui, theme, *icon, label, *role).accessible_name(*name);
                if takes_taps && button.clicked() && matches!(command, Command::SetTool(_)) {
                    panel.send(Command::Explain);
                }
                panel.wire(button, &format!("{name}: {tip}"), command.clone());
            }
        };
    let framed_tools = |ui: &mut Ui, panel: &mut PanelContext| {
        // A frame cannot wrap, so its room is asked for first.
        let icons_alone = tools.len() as f32 * (theme.control().x + 2.0) - 2.0;
        let room = if width >= ALL_LABELS_FROM { 300.0 } else { icons_alone };
        ui.allocate_ui(vec2(room, theme.control().y), |ui| {
            let well = Frame::new().fill(theme.well).corner_radius(5);
            well.show(ui, |ui| ui.horizontal(|ui| group(ui, panel, tools, ALL_LABELS_FROM)));
        });
    };
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.spacing_mut().button_padding.x = if theme.is_touch { 11.0 } else { 6.0 };
        ui.spacing_mut().interact_size.y = theme.control().y;
        menu_bar.show(ui, panel);
        if theme.is_compact(width) {
            framed_tools(ui, panel);
            // The menu has whatever finds no room here.
            let [_, follow, explain] = views;
            let [library, information, history] = panels;
            let by_importance = [explain, library, information, history, follow];
            let gap = ui.spacing().item_spacing.x;
            let fitting = (ui.available_size_before_wrap().x + gap) / (theme.control().x + gap);
            let count = (fitting as usize).min(by_importance.len());
            let never_labelled = f32::INFINITY;
            return group(ui, panel, &by_importance[..count], never_labelled);
        }
        icons::divider(ui, theme);
        transport(ui, panel);
        speed::show(ui, panel);
        framed_tools(ui, panel);
        icons::divider(ui, theme);
        group(ui, panel, &views, ALL_LABELS_FROM);
        icons::divider(ui, theme);
        group(ui, panel, &panels, PANEL_LABELS_FROM);
    });
}
