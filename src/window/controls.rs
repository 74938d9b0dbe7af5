//! Lists the controls on screen in a file, so that a test can find one by its name.

use std::path::PathBuf;

use egui::accesskit::{Node, TreeUpdate};

/// The file that `EMBERLIFE_CONTROLS` names. Each line is `x y name`, in points.
pub struct ControlList(PathBuf);

impl ControlList {
    pub fn from_environment() -> Option<Self> {
        std::env::var_os("EMBERLIFE_CONTROLS").map(|path| Self(path.into()))
    }

    pub fn write(&self, tree: &TreeUpdate) -> std::io::Result<()> {
        let lines = tree.nodes.iter().filter_map(|(_, node)| line(node));
        std::fs::write(&self.0, String::from_iter(lines))
    }
}

fn line(node: &Node) -> Option<String> {
    let name = node.placeholder().or(node.label()).or(node.value())?.lines().next()?;
    let bounds = node.bounds()?;
    let x = (bounds.x0 + bounds.x1) / 2.0;
    let y = (bounds.y0 + bounds.y1) / 2.0;
    Some(format!("{x:.0} {y:.0} {name}\n"))
}
