//! Editing under rules with marks or files.

use emberlife_base::executor::Blocking;
use emberlife_life::Rect;

use super::*;
use crate::control::explain::{Fate, verdicts};

#[test]
fn history_is_turned_on_and_off_with_one_key_and_undone() {
    let mut rig = Rig::new(Some("blinker"));
    let start = rig.cells();
    rig.keys("Alt+H Space Space");
    assert_eq!(
        (rig.status().spec.to_string(), rig.cells().population()),
        ("LifeHistory".into(), 5)
    );
    rig.keys("Alt+H");
    assert_eq!((rig.status().spec.to_string(), rig.cells()), ("B3/S23".into(), start));
    rig.keys("Ctrl+Z");
    assert_eq!(rig.cells().population(), 5);

    let mut rig = Rig::new(Some("wire-xor"));
    rig.keys("Alt+H");
    assert!(rig.said().contains("History needs"), "{}", rig.said());
}

#[test]
fn every_state_can_be_drawn_and_pasted_marks_leave_their_live_cells() {
    let mut rig = Rig::new(Some("jvn-staircase"));
    rig.keys("{ {");
    assert!(rig.editor.state == 28 && rig.said().contains("28 ("), "{}", rig.said());

    let mut rig = Rig::empty();
    rig.send(Command::PasteText("x = 3, y = 1, rule = LifeHistory\nABC!".into()));
    assert_eq!(rig.editor.floating.as_ref().unwrap().population(), 2);
    assert_eq!(rig.said(), "Left out the marks that B3/S23 lacks.");
}

#[test]
fn the_explain_view_foretells_the_next_generation_in_every_family() {
    for pattern in ["wire-xor", "bosco-bug"] {
        let mut rig = Rig::new(Some(pattern));
        let foretold = verdicts(rig.universe(), Rect::centred(60, 60)).block().unwrap();
        rig.keys("Space");
        let next = |fate| match fate {
            Fate::Turns { to, .. } => to,
            _ => u8::from(matches!(fate, Fate::Born | Fate::Survives)),
        };
        assert_eq!(
            foretold.iter().map(|verdict| (verdict.cell, next(verdict.fate))).collect::<Cells>(),
            rig.cells()
        );
    }
}
