//! Describes the canvas to a screen reader. AccessKit has no adapter for the web, so
//! `web/site/outline.js` lays invisible elements over the controls that egui has drawn.

use egui::accesskit::{Action, ActionRequest, Node, NodeId, Role, Toggled, TreeId, TreeUpdate};
use emberlife_base::wording::grouped;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::control::{Phase, Workspace};
use crate::system::page;
use crate::window::ui::explanation;

#[derive(Serialize)]
struct Control<'a> {
    /// As text, since JavaScript's numbers have too few bits.
    id: String,
    name: &'a str,
    /// The text in a box.
    value: Option<&'a str>,
    pressed: Option<bool>,
    disabled: bool,
    /// Left, top, width and height, in the page's pixels.
    place: [f32; 4],
}

#[derive(Default, Serialize)]
struct Outline<'a> {
    status: String,
    notice: String,
    /// The id of what has the keyboard within the canvas, which may be no control.
    focus: String,
    /// The title of the dialog that is open. The rest is then only what that dialog has.
    dialog: Option<&'a str>,
    text: Vec<&'a str>,
    controls: Vec<Control<'a>>,
}

/// Describes a node that can be pressed or typed in. Labels, sliders and nodes without a name or a
/// place give `None`. `scale` is the page's pixels for each of egui's points.
fn control(id: NodeId, node: &Node, scale: f32) -> Option<Control<'_>> {
    let is_text_box = matches!(node.role(), Role::TextInput | Role::MultilineTextInput);
    let can_be_used = is_text_box || node.supports_action(Action::Click) || node.is_disabled();
    if !can_be_used || matches!(node.role(), Role::Label | Role::Slider) {
        return None;
    }
    let bounds = node.bounds()?;
    let place = [bounds.x0, bounds.y0, bounds.width(), bounds.height()];
    Some(Control {
        id: id.0.to_string(),
        name: node.label().or(node.placeholder()).or(node.value())?,
        value: is_text_box.then(|| node.value().unwrap_or_default()),
        pressed: node.toggled().map(|toggled| toggled == Toggled::True),
        disabled: node.is_disabled(),
        place: place.map(|points| points as f32 * scale),
    })
}

/// A running world's figures are left out, or they would be read out without end.
fn status(workspace: &Workspace) -> String {
    let doc = workspace.front();
    let name = doc.file.name();
    if doc.clock.phase == Phase::Run || !doc.status().is_settled {
        return format!("{name} is running.");
    }
    let generation = grouped(doc.status().generation);
    format!("{name}, generation {generation}, population {}.", grouped(doc.status().population))
}

/// The notice, or else what Explain says of a world at rest.
fn notice(workspace: &Workspace) -> String {
    let doc = workspace.front();
    match &workspace.shared.notice {
        Some(notice) => notice.sentence(),
        None if doc.view.explain && doc.clock.phase != Phase::Run => explanation::words(doc),
        None => String::new(),
    }
}

/// Sends the page an outline of egui's accessibility `tree`: the status, the notice and every
/// control. While a dialog is open, only its controls are listed, together with its text.
pub fn describe(tree: &TreeUpdate, workspace: &Workspace) -> std::io::Result<()> {
    let nodes = FxHashMap::from_iter(tree.nodes.iter().map(|(id, node)| (*id, node)));
    let shared = &workspace.shared;
    let mut outline = Outline {
        status: status(workspace),
        notice: notice(workspace),
        focus: tree.focus.0.to_string(),
        ..Outline::default()
    };
    let dialog = tree.nodes.iter().find(|(_, node)| node.role() == Role::Dialog);
    outline.dialog = dialog.and(shared.dialog.as_ref()).map(|dialog| dialog.title());
    let root = dialog.map(|(id, _)| *id).or(tree.tree.as_ref().map(|tree| tree.root));

    // The walk is depth first, which is the order of reading.
    let mut unvisited = Vec::from_iter(root);
    while let Some(id) = unvisited.pop() {
        let Some(&node) = nodes.get(&id) else { continue };
        unvisited.extend(node.children().iter().rev());
        outline.controls.extend(control(id, node, shared.preferences.settings.scale));
        if node.role() == Role::Label && dialog.is_some() {
            outline.text.extend(node.value());
        }
    }
    page::describe(&serde_json::to_string(&outline)?);
    Ok(())
}

/// What it means to press the element that stands for a control.
pub fn action(id: &str, is_text_box: bool) -> Option<ActionRequest> {
    Some(ActionRequest {
        action: if is_text_box { Action::Focus } else { Action::Click },
        target_tree: TreeId::ROOT,
        target_node: NodeId(id.parse().ok()?),
        data: None,
    })
}
