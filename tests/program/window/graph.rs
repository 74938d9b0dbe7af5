//! The population graph.

use super::desktop::Desktop;
use crate::rig::wait_for;

#[test]
fn skipped_generations_are_a_gap() {
    let desktop = Desktop::open("gosper-gun");
    desktop.xdo("mousemove 1900 1000 key shift+n");
    desktop.answer("180");
    desktop.titled("generation 180 ");
    desktop.keys(&"space ".repeat(20));
    desktop.titled("generation 200 ");
    desktop.keys("g");
    wait_for("the graph", || desktop.shows("at generation 200").then_some(()));
    let screen = desktop.still();
    // The graph is at the top of the right-hand panel, and only its line is orange there.
    let is_orange = |[red, _, blue]: [u8; 3]| red.saturating_sub(blue) > 60;
    let has_line = |x: &usize| (110..260).any(|y| is_orange(screen[y * 1920 + x]));
    let columns = Vec::from_iter((1020..1280).filter(has_line));
    let span = columns[columns.len() - 1] - columns[0];
    assert!(span > 150 && columns.len() < span / 5, "{columns:?}");
}
