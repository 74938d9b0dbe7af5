//! The label tool.

use emberlife_life::{Notes, Rect};

use super::workbench::select;
use super::*;
use crate::control::caption;

fn label(rig: &mut Rig, x: i64, y: i64, text: &str) {
    rig.keys("F7");
    rig.stroke(&[(x, y)]);
    let Some(Dialog::Label(target)) = rig.shared().dialog else { panic!("no text is asked for") };
    rig.send(Command::Answer(Command::SetLabel(target, text.into()).into()));
}

/// What is on a cell: a label's text, or "arrow" for the end of one.
fn on(rig: &Rig, x: i64, y: i64) -> Vec<String> {
    let cell = Point::new(x, y);
    let grips = rig.labels().grips_in(Rect::spanning(cell, cell));
    grips.iter().map(|grip| rig.labels().text(grip.number).unwrap_or("arrow".into())).collect()
}

#[test]
fn labels_and_arrows_are_placed_moved_reworded_and_deleted_a_step_at_a_time() {
    let mut rig = Rig::new(Some("block"));
    label(&mut rig, 0, -4, "first");
    rig.stroke(&[(-6, 3), (-4, 3), (-1, 2)]);
    rig.stroke(&[(0, -4), (2, -4), (5, -3)]);
    rig.stroke(&[(-1, 2), (-1, 5)]);
    assert_eq!(
        [on(&rig, 5, -3), on(&rig, -6, 3), on(&rig, -1, 5)],
        [["first"], ["arrow"], ["arrow"]]
    );
    label(&mut rig, 5, -3, "second");
    rig.stroke(&[(-6, 3)]);
    rig.choose("Delete");
    assert!(on(&rig, 5, -3) == ["second"] && on(&rig, -6, 3).is_empty());
    rig.keys("Ctrl+Z Ctrl+Z Ctrl+Z Ctrl+Z");
    assert_eq!([on(&rig, 0, -4), on(&rig, -1, 2)], [["first"], ["arrow"]]);
    rig.keys("Ctrl+Y");
    assert_eq!((on(&rig, 5, -3), rig.cells().population()), (vec!["first".into()], 4));
}

#[test]
fn labels_go_with_a_selection_which_picks_up_no_others_on_its_way() {
    let mut rig = Rig::new(Some("block"));
    label(&mut rig, 0, -2, "own");
    label(&mut rig, 8, 1, "other");
    select(&mut rig, (-2, -2), (2, 2));
    rig.keys("Alt+Shift+Right Alt+Shift+Right Y");
    assert_eq!([on(&rig, 16, 2), on(&rig, 8, 1)], [["own"], ["other"]]);
    rig.keys("Ctrl+Z Ctrl+Z");
    assert_eq!(on(&rig, 8, -2), ["own"]);
}

#[test]
fn any_text_stays_text_and_on_its_cell_in_a_save_and_in_a_copy() {
    let mut rig = Rig::empty();
    let text = "#Gun \"A\" ]] [[ STOP 1";
    rig.stroke(&[(3, 3), (5, 3)]);
    label(&mut rig, 4, 1, text);
    rig.send(Command::PasteText("2o$2o!".into()));
    rig.send(Command::PutPaste(Point::new(-20, -9)));
    rig.keys("Enter");
    for name in ["labelled.ember", "labelled.rle"] {
        rig.send(Command::Write { path: rig.path(name), what: PathUse::Save, replace: false });
        let again = rig.sibling(rig.path(name).to_str());
        assert_eq!((on(&again, 4, 1), again.cells()), (vec![text.into()], rig.cells()), "{name}");
        assert_eq!(again.script_state.show.script.stop, None);
    }
}

#[test]
fn undo_takes_back_typed_comments_and_labels_each_in_its_turn() {
    let mut rig = Rig::new(Some("block"));
    label(&mut rig, 0, -4, "first");
    for caption in ["A", "A block"] {
        rig.send(Command::SetCaption(caption.into()));
    }
    rig.keys("Ctrl+Z");
    assert_eq!((on(&rig, 0, -4), caption::of(&rig.file.notes)), (vec!["first".into()], "".into()));
    rig.keys("Ctrl+Z Ctrl+Y Ctrl+Y");
    assert_eq!(caption::of(&rig.file.notes), "A block");

    let mut rig = Rig::new(Some("block"));
    let comments = vec!["[[ PASTET 5 PASTE 2o$2o! 20 20 ]]".into()];
    rig.send(Command::SetNotes(Notes { comments, ..Notes::default() }));
    rig.send(Command::GoTo(10));
    assert_eq!(rig.cells().population(), 8);
    rig.keys("Ctrl+Z");
    rig.send(Command::GoTo(10));
    assert_eq!(rig.cells().population(), 4);
}
