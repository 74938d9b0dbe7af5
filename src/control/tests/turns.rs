//! Commands that arrive while the GPU is still busy, and more than one document.

use emberlife_base::executor::Blocking;

use super::*;
use crate::history::Start;

impl Rig {
    /// Gives commands with no poll in between, so that none has been answered when the next
    /// arrives.
    fn burst(&mut self, commands: impl IntoIterator<Item = Command>) {
        for command in commands {
            self.runner.workspace.command(command);
        }
    }
}

#[test]
fn a_burst_of_keys_keeps_its_order_and_esc_waits_its_turn() {
    let mut rig = Rig::new(Some("glider"));
    rig.burst("Ctrl+A Del Esc E Space Right Space Right Space Esc".split(' ').map(key));
    rig.wait(0.0);
    assert_eq!(rig.cells(), Cells::picture("OOO").moved(1, 1));
    assert_eq!((rig.editor.selection, rig.editor.cursor), (None, None));
}

#[test]
fn esc_ends_a_jump_that_had_not_yet_set_out() {
    let mut rig = Rig::new(Some("gosper-gun"));
    rig.burst([Command::GoTo(1 << 40), Command::Fit, Command::Cancel]);
    rig.wait(0.0);
    assert!(rig.at().1 < 1 << 20);
}

#[test]
fn drags_that_pile_up_are_all_drawn_in_one_edit() {
    let mut rig = Rig::empty();
    rig.send(Command::Press(Point::new(0, 0)));
    let edits = rig.status().edits.len();
    rig.burst([(2, 0), (2, 2), (0, 2)].map(|(x, y)| Command::Drag(Point::new(x, y))));
    rig.send(Command::Release);
    assert_eq!((rig.cells(), rig.status().edits.len()), (Cells::picture("OOO ..O OOO"), edits + 1));
}

#[test]
fn a_request_holds_up_the_world_but_not_the_view() {
    let mut rig = Rig::new(Some("glider"));
    rig.burst([
        PathUse::Save.command(rig.path("a.rle"), false),
        Command::StepOnce,
        Command::GridLines,
    ]);
    let workspace = &mut rig.runner.workspace;
    workspace.tick(Duration::ZERO);
    workspace.poll();
    assert!(workspace.is_busy() && !rig.view.grid_lines && !rig.path("a.rle").exists());
    assert_eq!(rig.status().population, 5);
    rig.wait(0.0);
    assert_eq!((crate::Pattern::open(rig.path("a.rle")).unwrap().generation(), rig.at().1), (0, 1));
}

#[test]
fn only_the_tab_in_front_runs_and_quitting_asks_about_all() {
    let mut rig = Rig::new(Some("glider"));
    rig.stroke(&[(10, 0), (12, 0)]);
    rig.keys("Enter");
    let second = Timeline::new(&rig.status().runtime, Start::default(), 0).block().unwrap();
    rig.runner.workspace.add(second, view());
    rig.stroke(&[(0, 0)]);
    rig.wait(1.0);
    let behind = rig.runner.workspace.documents()[0].status();
    assert_eq!((behind.population, rig.status().population, rig.at().1), (8, 1, 0));
    assert!(behind.generation <= 1);
    rig.keys("Ctrl+Q");
    let Some(Dialog::Question(asked)) = &rig.shared().dialog else { panic!("nothing is asked") };
    assert_eq!(Vec::from_iter(asked.list.iter().map(|tab| &tab.name)), ["Glider", "Untitled"]);
    rig.choose("Discard");
    assert!(rig.runner.workspace.is_over());
}

#[test]
fn a_long_fill_shows_its_progress_and_esc_takes_it_back() {
    let mut rig = Rig::new(Some("glider"));
    rig.send(Command::SetRule { spec: "B3/S23:T8192".parse().unwrap(), confirmed: true });
    let before = rig.cells();
    rig.burst([Command::RandomFill]);
    let deadline = Deadline::new();
    while rig.runner.workspace.progress().is_none_or(|(_, share)| share == 0.0) {
        deadline.check();
        rig.now += Duration::from_secs(1);
        rig.runner.tick(rig.now);
    }
    assert_eq!(rig.runner.workspace.progress().unwrap().0, "Filling");
    rig.keys("Esc");
    assert_eq!((rig.said(), rig.cells()), ("Cancelled", before));
}
