//! Answers that belong to their world, pastes that open, and a view that holds.

use emberlife_analysis::search::{Mix, Soups};
use emberlife_life::{Rect, Turn};

use super::*;
use crate::control::report::Report;

const POSTED: &str =
    "#C A replicator\nx = 5, y = 5, rule = B36/S23\n2b3o$bo2bo$o3bo$o2bo$3o!\nFound in 1994.";
const SCRIPTED: &str = "x = 3, y = 3\nbo$2bo$3o!\n[[ AUTOSTART GPS 60 STOP 8 ]]";

impl Rig {
    fn copied_link(&mut self) -> String {
        self.send(Command::CopyLink);
        let Some(Effect::CopyLink(fragment)) = self.runner.workspace.shared.effects.pop() else {
            panic!("no link")
        };
        format!("https://example.org/life/#{fragment}")
    }
}

#[test]
fn an_answer_goes_with_its_world_and_waits_for_an_edit_to_be_undone() {
    let mut rig = Rig::new(Some("glider"));
    rig.send(Command::Identify);
    rig.keys("Space");
    assert!(matches!(rig.answer(), Some(Report::Identity(..))));
    rig.stroke(&[(9, 9)]);
    assert!(rig.answer().is_none());
    rig.send(Command::Undo);
    assert!(rig.answer().is_some());
    rig.send(Command::NewTab);
    assert!(rig.answer().is_none());
    rig.send(Command::NextTab(1));
    rig.send(Command::OpenLibrary("acorn".into()));
    assert!(rig.answer().is_none());

    // Nor does an answer that was still being worked out land on the next world.
    rig.command(Command::Census);
    rig.send(Command::OpenLibrary("block".into()));
    assert!(rig.answer().is_none());
}

/// A block, and a second that the script pastes at generation 50.
pub const LATE_BLOCK: &str = "x = 2, y = 2\n2o$2o!\n[[ PASTET 50 PASTE 2o$2o! 20 0 ]]";

fn census_summary(rig: &mut Rig) -> String {
    rig.send(Command::Census);
    rig.answer().unwrap().summary()
}

#[test]
fn an_answer_takes_in_the_pastes_that_are_to_come() {
    let mut rig = Rig::empty();
    rig.send(Command::OpenText(LATE_BLOCK.into()));
    assert_eq!(census_summary(&mut rig), "Settles at generation 50, population 8; 2 x block");
    rig.send(Command::Identify);
    assert_eq!(rig.answer().unwrap().summary(), "The world: still life, from generation 50");
    assert_eq!(rig.cells().population(), 4);

    rig.send(Command::OpenText(LATE_BLOCK.replace("PASTET 50", "PASTET EVERY 50")));
    rig.send(Command::Census);
    assert!(rig.answer().is_none() && rig.said().contains("for ever"), "{}", rig.said());
}

#[test]
fn an_answer_takes_in_the_edits_that_are_to_come_and_outlasts_them() {
    let mut rig = Rig::new(Some("block"));
    rig.send(Command::GoTo(30));
    rig.stroke(&[(20, 0), (22, 0)]);
    rig.send(Command::GoTo(10));
    let summary = "Settles at generation 30, population 7; 1 x blinker; 1 x block";
    assert_eq!(census_summary(&mut rig), summary);
    rig.send(Command::GoTo(40));
    assert_eq!(rig.answer().unwrap().summary(), summary);
}

#[test]
fn a_census_is_of_the_selection_only_if_that_has_cells_and_then_says_so() {
    let mut rig = Rig::new(Some("block"));
    rig.send(Command::Find(Rect::sized(Point::new(900, 900), 5, 5)));
    assert_eq!(census_summary(&mut rig), "Settles at generation 0, population 4; 1 x block");
    rig.keys("Ctrl+A");
    assert!(census_summary(&mut rig).starts_with("The selection: Settles"));
}

#[test]
fn a_searchs_finds_outlast_a_census_and_can_be_saved() {
    let mut rig = Rig::new(Some("glider"));
    let mix = Mix::catagolue("D2_+1".parse().unwrap(), Some("k_test")).unwrap();
    let soups = Soups { overlay: Default::default(), mix, first_seed: 0, count: 5, max: 50_000 };
    rig.send(Command::Search(soups.clone().into()));
    let Some(Report::Haul(_, haul)) = &rig.runner.workspace.shared.finds else { panic!() };
    let block = haul.objects.iter().find(|find| find.apgcode == "xs4_33").unwrap().clone();
    rig.send(report::open_find(&soups, &block));
    assert_eq!(rig.cells().population(), 4);
    rig.send(report::open_soup(&soups, 2));
    assert_eq!(rig.cells(), soups.cells(2).unwrap().to_cells());
    rig.send(Command::Census);
    assert!(matches!(rig.answer(), Some(Report::Census(..))));
    rig.send(Command::Show(Dialog::Path(PathUse::Finds)));
    rig.type_path("finds");
    let saved: serde_json::Value =
        serde_json::from_slice(&std::fs::read(rig.path("finds.json")).unwrap()).unwrap();
    assert_eq!((&saved["soups"], &saved["rule"]), (&5.into(), &"B3/S23".into()));
}

#[test]
fn a_whole_pattern_pasted_into_an_empty_world_or_the_tour_opens() {
    for mut rig in [Rig::empty(), Rig::new(None)] {
        rig.send(Command::PasteText(POSTED.into()));
        assert_eq!(
            (rig.status().spec.to_string(), rig.cells().population()),
            ("B36/S23".into(), 12)
        );
        assert_eq!(rig.file.notes.comments, ["A replicator", "Found in 1994."]);
    }
    let mut rig = Rig::new(Some("block"));
    rig.send(Command::PasteText(POSTED.into()));
    assert!(rig.editor.floating.is_some() && rig.said().contains("its comments"), "{}", rig.said());
}

#[test]
fn a_script_after_the_cells_is_obeyed_and_a_pasted_link_shows_what_was_copied() {
    let mut rig = Rig::empty();
    rig.send(Command::OpenText(SCRIPTED.into()));
    rig.wait(1.0);
    assert_eq!(rig.at(), (Phase::Pause, 8));
    for (generation, script) in
        [(8, "[[ AUTOSTART GPS 60 ]]"), (3, "[[ AUTOSTART GPS 60 STOP 5 ]]")]
    {
        rig.send(Command::GoTo(generation));
        let link = rig.copied_link();
        let mut other = Rig::new(Some("block"));
        other.send(Command::PasteText(link));
        other.wait(0.5);
        assert_eq!((other.at().1, other.cells()), (generation, rig.cells()));
        assert_eq!(other.file.notes.comments, [script]);
    }
}

#[test]
fn a_fitted_view_keeps_its_zoom_when_a_panel_takes_some_of_it() {
    let mut rig = Rig::new(Some("gosper-gun"));
    rig.keys("F");
    let zoom = rig.view.camera.at.zoom;
    rig.runner.workspace.view_mut().resize(Size { width: 600, height: 720 });
    assert_eq!(rig.view.camera.at.zoom, zoom);
}

#[test]
fn a_stroke_that_turns_into_a_pinch_is_taken_back() {
    let mut rig = Rig::new(Some("block"));
    let before = rig.cells();
    for command in
        [Command::Press(Point::new(5, 5)), Command::Drag(Point::new(8, 5)), Command::Retract]
    {
        rig.send(command);
    }
    assert_eq!((rig.cells(), rig.has_unsaved_edits()), (before, false));
}

#[test]
fn turns_and_mirrors_keep_a_hexagonal_oscillator() {
    let mut rig = Rig::empty();
    rig.send(Command::OpenText("#r B2/S34H\nxp4_116".into()));
    rig.keys("Ctrl+A");
    let first = rig.cells();
    for _ in 0..6 {
        rig.send(Command::Turn(Turn::Clockwise));
    }
    assert_eq!(rig.cells(), first);
    for turn in [Turn::Clockwise, Turn::FlipX, Turn::Anticlockwise, Turn::FlipY] {
        rig.send(Command::Turn(turn));
        let turned = rig.cells();
        rig.keys("Space Space Space Space");
        assert_eq!(rig.cells(), turned, "{turn:?}");
    }
}

#[test]
fn esc_does_not_cut_short_the_replay_after_a_lost_device() {
    let mut rig = Rig::new(Some("acorn"));
    rig.send(Command::GoTo(5000));
    let before = rig.cells();
    rig.runner.workspace.shared.health.lost_device = Some("a drill".into());
    rig.runner.workspace.recover(|| Ok(Some(Gpu::for_tests()))).unwrap();
    rig.poll_until_idle();
    assert!(rig.is_seeking());
    rig.keys("Esc");
    assert_eq!((rig.at().1, rig.cells()), (5000, before));
}
