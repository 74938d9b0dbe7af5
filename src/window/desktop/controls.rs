//! Lists the controls on screen, so that a test can find one by its name.

use std::path::PathBuf;
use std::sync::LazyLock;

use egui::accesskit::{Node, Role, TreeUpdate};

/// The file that `EMBERLIFE_CONTROLS` names. Each of its lines is `x y name`, in points.
pub static CONTROL_LIST: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| std::env::var_os("EMBERLIFE_CONTROLS").map(PathBuf::from));

pub fn write(tree: &TreeUpdate) -> std::io::Result<()> {
    let Some(file) = &*CONTROL_LIST else { return Ok(()) };
    std::fs::write(file, String::from_iter(tree.nodes.iter().filter_map(|(_, node)| line(node))))
}

fn line(node: &Node) -> Option<String> {
    let unnamed = if node.role() == Role::Button { Some("A button with no name") } else { None };
    let name = node.placeholder().or(node.label()).or(node.value()).or(unnamed)?.lines().next()?;
    let bounds = node.bounds()?;
    let x = (bounds.x0 + bounds.x1) / 2.0;
    let y = (bounds.y0 + bounds.y1) / 2.0;
    Some(format!("{x:.0} {y:.0} {name}\n"))
}
