//! The outcome, sweeps, rewinding, the edits that repaint, views and trying rules.

use emberlife_engine::Samples;
use emberlife_life::Rect;

use super::*;

pub fn with_cells(text: &str) -> Rig {
    let mut rig = Rig::empty();
    rig.send(Command::OpenText(text.into()));
    rig
}

pub fn select(rig: &mut Rig, from: (i64, i64), to: (i64, i64)) {
    rig.keys("F4");
    rig.stroke(&[from, to]);
}

impl Rig {
    pub fn finish_side_work(&mut self) {
        let deadline = Deadline::new();
        self.tick();
        while self.forecast.is_working() {
            deadline.check();
            std::thread::sleep(Duration::from_millis(1));
            self.tick();
        }
    }

    pub fn outcome(&mut self) -> String {
        self.runner.workspace.shared.wants_outcome = true;
        self.finish_side_work();
        self.forecast
            .outcome
            .as_ref()
            .unwrap()
            .as_ref()
            .map_or_else(Clone::clone, |it| it.headline())
    }
}

#[test]
fn the_outcome_follows_a_floating_paste_and_a_sweeps_trials_can_be_set_up() {
    let mut rig = with_cells("2o$2o!");
    assert_eq!(rig.outcome(), "Leaves block. Settles at generation 0.");
    rig.send(Command::PasteText("bo$2bo$3o!".into()));
    rig.send(Command::Move(-12, -12));
    assert_ne!(rig.outcome(), "Leaves block. Settles at generation 0.");
    rig.keys("Enter");
    rig.outcome();
    rig.send(Command::Sweep(SweepOptions::default()));
    rig.outcome();
    let trials = &rig.forecast.gallery(rig.status().head).unwrap().as_ref().unwrap().trials;
    let headlines = Vec::from_iter(trials.iter().map(|trial| trial.outcome.headline()));
    // A glider can destroy a block, move it, miss it, or make a honey farm or a pi-heptomino of it.
    assert!(headlines.len() == 5 && headlines[0].starts_with("Leaves nothing"), "{headlines:?}");
    for (index, headline) in headlines.iter().enumerate() {
        rig.send(Command::TakeTrial(index));
        assert_eq!(&rig.outcome(), headline);
        // Neither running nor undoing loses the gallery.
        rig.send(if index % 2 == 0 { Command::GoTo(200) } else { Command::Undo });
    }
    rig.send(Command::RandomFill);
    assert!(rig.forecast.gallery(rig.status().head).is_none());
    rig.keys("Ctrl+Z");
    assert!(rig.forecast.gallery(rig.status().head).is_some());
}

#[test]
fn the_outcome_is_that_of_what_will_play() {
    let mut rig = Rig::empty();
    rig.send(Command::OpenText(super::answers::LATE_BLOCK.into()));
    assert_eq!(rig.outcome(), "Leaves 2 × block. Settles at generation 50.");
    rig.send(Command::GoTo(70));
    rig.stroke(&[(0, 20), (2, 20)]);
    rig.send(Command::GoTo(0));
    assert_eq!(rig.outcome(), "Leaves 2 × block and blinker. Settles at generation 70.");
}

#[test]
fn the_outcome_under_one_rule_is_never_shown_under_the_next() {
    let mut rig = Rig::new(Some("r-pentomino"));
    let under_life = rig.outcome();
    rig.send(Command::SetRule { spec: "B2/S".parse().unwrap(), confirmed: false });
    rig.tick();
    let shown = rig.forecast.outcome.iter().flatten().next().map(|outcome| outcome.headline());
    assert_ne!(shown, Some(under_life));
    assert!(rig.outcome().ends_with("generation 4."));
}

#[test]
fn rewinding_undoes_advancing_and_refuses_what_does_not_repeat() {
    let mut rig = Rig::new(Some("lwss"));
    let start = rig.cells();
    rig.keys("Ctrl+A , , , , ,");
    rig.send(Command::GoTo(5));
    assert_eq!(rig.cells(), start);
    let mut rig = Rig::new(Some("r-pentomino"));
    rig.keys("Ctrl+A ,");
    assert!(rig.said().contains("not seen to repeat") && !rig.status().can_undo);
}

#[test]
fn each_repainting_is_one_step_for_undo() {
    let mut rig = with_cells("x = 0, y = 0, rule = LifeHistory\n2A5.A$A!");
    let start = rig.cells();
    let edits = [
        (Command::ClearOutside, "OO O"),
        (Command::Invert, "..OOO..O .OOOO"),
        (Command::Tile(Point::new(1, 0)), "OO.OO..O O..O"),
        (Command::ChangeState { from: 1, to: 3 }, "33.....O 3"),
    ];
    for (command, expected) in edits {
        select(&mut rig, (0, 0), (4, 1));
        rig.send(command);
        assert_eq!(rig.cells(), Cells::picture(expected));
        rig.keys("Ctrl+Z Esc");
        assert!(rig.cells() == start && !rig.status().can_undo);
    }
    select(&mut rig, (0, 0), (4, 1));
    rig.keys("5 F6");
    rig.stroke(&[(3, 1)]);
    assert_eq!(rig.cells(), Cells::picture("OO555..O O5555"));
    rig.keys("F3");
    rig.stroke(&[(7, 0)]);
    assert_eq!((rig.editor.state, rig.editor.tool), (1, Tool::Draw));

    rig.send(Command::Write {
        path: rig.path("part.rle"),
        what: PathUse::Selection,
        replace: false,
    });
    assert_eq!(crate::Pattern::open(rig.path("part.rle")).unwrap().population(), 10);
    rig.send(Command::MakeTorus { confirmed: false });
    rig.choose("Remove");
    assert_eq!(rig.status().spec.to_string(), "LifeHistory:T5,2");
    rig.keys("Ctrl+Z");
    assert!(rig.status().spec.grid.is_plane() && rig.cells().population() == 11);
}

#[test]
fn a_huge_selection_is_cleared_round_but_not_inverted() {
    let mut rig = Rig::empty();
    rig.send(Command::OpenText("x = 0, y = 0\n2o99999998bo99999999$o!".into()));
    rig.keys("Ctrl+A Ctrl+I");
    assert!(rig.said().contains("too large") && !rig.status().can_undo);
    rig.keys("Esc Esc");
    select(&mut rig, (-5, -5), (5, 5));
    rig.keys("Shift+Del");
    assert_eq!(rig.cells(), Cells::picture("OO"));
}

#[test]
fn views_come_back_by_key_and_with_snapshots_and_a_lost_user_gets_a_map() {
    let mut rig = Rig::new(Some("gosper-gun"));
    rig.wait(1.0);
    let home = rig.view.camera.at;
    assert!(rig.samples.survey.minimap.is_none());
    rig.send(Command::LookAt(Point::new(5000, 0)));
    let minimap = rig.samples.survey.minimap.clone().unwrap();
    assert_eq!(minimap.bounds, Rect::sized(Point::default(), 36, 9));
    let Samples::Cpu(samples) = &minimap.picture.as_ref().unwrap().samples else { panic!() };
    assert_eq!(samples.iter().filter(|sample| sample.state() > 0).count(), 36);

    let away = rig.view.camera.at;
    rig.send(Command::MarkWithView("far".into()));
    rig.keys("V");
    assert_eq!(rig.view.camera.at, home);
    let path = rig.path("views.ember");
    rig.send(Command::Write { path: path.clone(), what: PathUse::Save, replace: false });
    rig.send(Command::Open(path));
    rig.send(Command::ReturnTo("far".into()));
    assert_eq!(rig.view.camera.at, away);
}

#[test]
fn trying_a_rule_runs_the_same_soup_again() {
    let mut rig = Rig::empty();
    let soups = ["B36/S23", "B3/S23-a"].map(|rule| {
        rig.try_rule(rule);
        rig.wait(0.3);
        assert!(rig.at().0 == Phase::Run && (5..20).contains(&rig.at().1), "{:?}", rig.at());
        rig.send(Command::GoTo(0));
        assert_eq!(rig.status().spec.to_string(), rule);
        rig.cells()
    });
    assert!(soups[0] == soups[1] && soups[0].population() > 1000);
    assert_eq!(rig.shared().preferences.settings.recent_rules, ["B3/S23-a", "B36/S23", "B3/S23"]);
}

#[test]
fn undo_and_redo_take_the_selection_with_its_cells() {
    let mut rig = Rig::new(Some("glider"));
    select(&mut rig, (0, 0), (2, 2));
    let before = rig.editor.selection;
    rig.send(Command::Move(8, 0));
    let after = rig.editor.selection;
    assert_ne!(before, after);
    rig.send(Command::Undo);
    assert_eq!(rig.editor.selection, before);
    rig.send(Command::Redo);
    assert_eq!(rig.editor.selection, after);
}

#[test]
fn a_sweep_finds_the_many_ways_in_which_gliders_meet_at_right_angles() {
    let mut rig = with_cells("bo19bo$2bo17bo$3o17b3o!");
    select(&mut rig, (20, 0), (22, 2));
    rig.outcome();
    rig.send(Command::Sweep(SweepOptions::default()));
    rig.outcome();
    let trials = &rig.forecast.gallery(rig.status().head).unwrap().as_ref().unwrap().trials;
    assert!(trials.len() > 15, "{}", trials.len());
}
