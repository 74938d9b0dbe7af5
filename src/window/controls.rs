//! Lists the controls on screen, so that a test can find one by its name.

use std::sync::LazyLock;

use egui::accesskit::{Node, TreeUpdate};

/// Where the list goes: to the file that `EMBERLIFE_CONTROLS` names, or to a web page that has a
/// `controlList` of its own. Each line is `x y name`, in points.
pub struct ControlList {
    #[cfg(not(target_family = "wasm"))]
    file: std::path::PathBuf,
}

impl ControlList {
    pub fn wanted() -> Option<&'static Self> {
        static WANTED: LazyLock<Option<ControlList>> = LazyLock::new(ControlList::find);
        WANTED.as_ref()
    }

    pub fn write(&self, tree: &TreeUpdate) -> std::io::Result<()> {
        self.publish(String::from_iter(tree.nodes.iter().filter_map(|(_, node)| line(node))))
    }
}

#[cfg(not(target_family = "wasm"))]
impl ControlList {
    fn find() -> Option<Self> {
        std::env::var_os("EMBERLIFE_CONTROLS").map(|path| Self { file: path.into() })
    }

    fn publish(&self, lines: String) -> std::io::Result<()> {
        std::fs::write(&self.file, lines)
    }
}

#[cfg(target_family = "wasm")]
impl ControlList {
    fn find() -> Option<Self> {
        crate::page::wants_control_list().then_some(Self {})
    }

    fn publish(&self, lines: String) -> std::io::Result<()> {
        crate::page::set_control_list(&lines);
        Ok(())
    }
}

fn line(node: &Node) -> Option<String> {
    let name = node.placeholder().or(node.label()).or(node.value())?.lines().next()?;
    let bounds = node.bounds()?;
    let x = (bounds.x0 + bounds.x1) / 2.0;
    let y = (bounds.y0 + bounds.y1) / 2.0;
    Some(format!("{x:.0} {y:.0} {name}\n"))
}
