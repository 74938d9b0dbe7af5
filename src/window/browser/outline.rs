//! Describes the canvas to a screen reader. AccessKit has no adapter for the web, so
//! `web/site/outline.js` lays invisible elements over the controls and labels that egui has drawn.
//!
//! Everything comes from egui's accessibility tree, so a new widget needs no code here. To have a
//! label read out whenever it changes, give its node, or that of a `Ui` round it, a `Live` setting.

use egui::accesskit::{
    Action, ActionData, ActionRequest, Live, Node, NodeId, Role, Toggled, TreeId, TreeUpdate,
};
use emberlife_base::wording::grouped;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::control::{Phase, Workspace};
use crate::system::page;
use crate::window::ui::explanation;

/// Which element stands for a node.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Label,
    Button,
    /// A button that opens a list of choices.
    Choice,
    /// A box for one line of text.
    Line,
    /// A box for many lines of text.
    Lines,
    Number,
    Slider,
}

/// A label or a control. Its twin is `Item` in `web/site/elements.js`.
#[derive(Serialize)]
struct Item<'a> {
    /// As text, since JavaScript's numbers have too few bits.
    id: String,
    kind: Kind,
    name: &'a str,
    /// What its tooltip says.
    description: Option<&'a str>,
    /// The text in a box, the present choice, or a number with its unit.
    value: Option<&'a str>,
    number: Option<f64>,
    min: Option<f64>,
    max: Option<f64>,
    pressed: Option<bool>,
    disabled: bool,
    /// Whether a label is read out whenever it changes.
    live: bool,
    /// The id of the panel that holds it. A panel's labels are read out when it opens.
    panel: Option<String>,
    /// The id of the [`Kind::Choice`] whose list holds it.
    choice: Option<String>,
    /// Left, top, width and height, in the page's pixels.
    place: [f32; 4],
}

#[derive(Serialize)]
struct Outline<'a> {
    status: String,
    notice: String,
    /// The id of what has the keyboard within the canvas, which may be no control.
    focus: String,
    /// The title of the dialog that is open. The items are then only those of that dialog.
    dialog: Option<&'a str>,
    /// In the order of reading.
    items: Vec<Item<'a>>,
}

/// What a node takes over from the nodes that hold it.
#[derive(Clone, Copy, Default)]
struct Inherited {
    is_live: bool,
    panel: Option<NodeId>,
    is_in_list: bool,
}

/// Returns `None` for a node that is neither read nor used, such as a container.
fn kind(node: &Node) -> Option<Kind> {
    match node.role() {
        Role::Label | Role::Heading => Some(Kind::Label),
        Role::ComboBox => Some(Kind::Choice),
        Role::TextInput => Some(Kind::Line),
        Role::MultilineTextInput => Some(Kind::Lines),
        Role::SpinButton => Some(Kind::Number),
        Role::Slider => Some(Kind::Slider),
        Role::TextRun => None,
        _ if node.supports_action(Action::Click) || node.is_disabled() => Some(Kind::Button),
        _ => None,
    }
}

/// A walk through egui's tree, which collects the items.
struct Walk<'a> {
    nodes: FxHashMap<NodeId, &'a Node>,
    /// The page's pixels for each of egui's points.
    scale: f32,
    items: Vec<Item<'a>>,
}

impl<'a> Walk<'a> {
    /// Collects a node and all that it holds, depth first, which is the order of reading.
    fn visit(&mut self, id: NodeId, mut inherited: Inherited) {
        let Some(&node) = self.nodes.get(&id) else { return };
        // A tooltip's text is already the description of its control.
        if node.role() == Role::Tooltip {
            return;
        }
        if let Some(live) = node.live() {
            inherited.is_live = live != Live::Off;
        }
        match node.role() {
            Role::Pane => inherited.panel = Some(id),
            Role::ListBox => inherited.is_in_list = true,
            _ => {}
        }
        if let Some(item) = self.item(id, node, inherited) {
            self.items.push(item);
        }
        for &child in node.children() {
            self.visit(child, inherited);
        }
    }

    /// Returns `None` for a node that has no kind, no name or no place.
    fn item(&self, id: NodeId, node: &'a Node, inherited: Inherited) -> Option<Item<'a>> {
        let kind = kind(node)?;
        let name = self.name(node, kind)?;
        let bounds = node.bounds()?;
        let place = [bounds.x0, bounds.y0, bounds.width(), bounds.height()];
        let has_value = !matches!(kind, Kind::Label | Kind::Button);
        let choice = if inherited.is_in_list { self.last(Kind::Choice) } else { None };
        Some(Item {
            id: id.0.to_string(),
            kind,
            name,
            description: node.description().filter(|description| *description != name),
            value: if has_value { node.value() } else { None },
            number: node.numeric_value(),
            min: node.min_numeric_value(),
            max: node.max_numeric_value(),
            pressed: node.toggled().map(|toggled| toggled == Toggled::True),
            disabled: node.is_disabled(),
            live: inherited.is_live,
            panel: inherited.panel.map(|panel| panel.0.to_string()),
            choice: choice.map(|choice| choice.id.clone()),
            place: place.map(|points| points as f32 * self.scale),
        })
    }

    /// A field that has been given no name takes that of the last label, as it does for the eye.
    fn name(&self, node: &'a Node, kind: Kind) -> Option<&'a str> {
        let labeller = node.labelled_by().first().and_then(|id| self.nodes.get(id));
        let borrowed = labeller.and_then(|&labeller| labeller.label().or(labeller.value()));
        let last_resort = match kind {
            Kind::Label | Kind::Button => node.value(),
            _ => Some(self.last(Kind::Label).map_or("Value", |label| label.name)),
        };
        let candidates = [node.label(), borrowed, node.placeholder(), last_resort];
        candidates.into_iter().flatten().find(|name| !name.trim().is_empty())
    }

    fn last(&self, kind: Kind) -> Option<&Item<'a>> {
        self.items.iter().rfind(|item| item.kind == kind)
    }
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
        None if doc.view.explain && doc.clock.phase != Phase::Run => {
            explanation::words(doc, "Press E and the arrows")
        }
        None => String::new(),
    }
}

/// Sends the page an outline of egui's accessibility `tree`: the status, the notice, and every
/// label and control. While a dialog is open, only its own are listed.
pub fn describe(tree: &TreeUpdate, workspace: &Workspace) -> std::io::Result<()> {
    let mut walk = Walk {
        nodes: tree.nodes.iter().map(|(id, node)| (*id, node)).collect(),
        scale: workspace.shared.preferences.settings.scale,
        items: Vec::new(),
    };
    let mut dialog = None;
    if let Some((id, _)) = tree.nodes.iter().find(|(_, node)| node.is_modal()) {
        dialog = workspace.shared.dialog.as_ref().map(|dialog| dialog.title());
        walk.visit(*id, Inherited::default());
    } else if let Some(info) = &tree.tree {
        walk.visit(info.root, Inherited::default());
    }
    let outline = Outline {
        status: status(workspace),
        notice: notice(workspace),
        focus: tree.focus.0.to_string(),
        dialog,
        items: walk.items,
    };
    page::describe(&serde_json::to_string(&outline)?);
    Ok(())
}

/// Translates what has been done to the element that stands for a control. The verbs are those of
/// `Verb` in `web/site/elements.js`, and only the last two have a `value`.
pub fn action(id: &str, verb: &str, value: String) -> Option<ActionRequest> {
    let (action, data) = match verb {
        "click" => (Action::Click, None),
        "focus" => (Action::Focus, None),
        "blur" => (Action::Blur, None),
        "reveal" => (Action::ScrollIntoView, None),
        "setText" => (Action::SetValue, Some(ActionData::Value(value.into()))),
        "setNumber" => (Action::SetValue, Some(ActionData::NumericValue(value.parse().ok()?))),
        _ => return None,
    };
    let target_node = NodeId(id.parse().ok()?);
    Some(ActionRequest { action, target_tree: TreeId::ROOT, target_node, data })
}
