//! The graph joins the generations that were watched, and has a gap where some were skipped.

use super::*;

/// The first and the last generation of each line that the graph draws.
fn lines(rig: &Rig) -> Vec<(u64, u64)> {
    rig.graph.stretches().map(|points| (points[0].0, points[points.len() - 1].0)).collect()
}

/// Runs for a moment, and returns the generation at which it paused.
fn run(rig: &mut Rig) -> u64 {
    rig.keys("Enter");
    rig.wait(0.2);
    rig.keys("Enter");
    rig.at().1
}

#[test]
fn a_jump_leaves_a_gap_which_a_save_keeps() {
    let mut rig = Rig::new(Some("gosper-gun"));
    rig.wait(0.0);
    rig.send(Command::GoTo(180));
    let end = run(&mut rig);
    assert!(end > 180);
    assert_eq!(lines(&rig), [(0, 0), (180, end)]);

    let path = rig.path("gun.ember");
    rig.send(Command::Write { path: path.clone(), what: PathUse::Save, replace: false });
    rig.send(Command::Open(path));
    assert_eq!(lines(&rig), [(0, 0), (180, end)]);
    rig.send(Command::GoTo(100));
    assert_eq!(lines(&rig), [(0, 0), (100, 100)]);
    rig.keys("R Space Space");
    assert_eq!(lines(&rig), [(0, 2)]);
}

#[test]
fn running_in_long_steps_going_back_and_undoing_leave_no_gap() {
    let mut rig = Rig::new(Some("gosper-gun"));
    rig.send(Command::SetSpeed(Speed::near(960)));
    let end = run(&mut rig);
    assert!(rig.graph.points().len() < end as usize / 4);
    rig.keys("B B B");
    rig.stroke(&[(-10, -10)]);
    rig.keys("Ctrl+Z");
    assert_eq!(lines(&rig), [(0, end - 3)]);
}
