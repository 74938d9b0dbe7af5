//! Drawing, selecting, pasting and undoing.

use super::*;
use crate::render::Pixel;

#[test]
fn a_fast_drag_and_back_leaves_40_cells_and_is_one_undo() {
    let mut rig = Rig::empty();
    rig.stroke(&[(-20, 3), (19, 3), (-20, 3)]);
    assert_eq!(rig.cells(), Cells::picture(&"O".repeat(40)).moved(-20, 3));
    rig.keys("Ctrl+Z");
    assert!(rig.cells().is_empty() && !rig.has_unsaved_edits());
    rig.keys("Ctrl+Y");
    rig.stroke(&[(-20, 3), (9, 3)]);
    assert_eq!(rig.cells(), Cells::picture(&"O".repeat(10)).moved(10, 3));
}

#[test]
fn a_slanting_stroke_has_no_gaps_and_stops_at_the_grid() {
    let mut rig = Rig::empty();
    rig.send(Command::New(Recipe { size: Some([10, 10]), ..Recipe::default() }));
    rig.stroke(&[(0, 0), (-8, 4)]);
    assert_eq!(rig.cells(), Cells::picture(".....O ...OO. .OO... O.....").moved(-5, 0));
}

#[test]
fn drawing_while_running_holds_time_until_the_pen_lifts() {
    let mut rig = Rig::empty();
    rig.keys("Enter");
    rig.send(Command::Press(Point::new(0, 0)));
    let generation = rig.at().1;
    rig.wait(0.5);
    rig.send(Command::Drag(Point::new(2, 0)));
    assert_eq!(rig.at(), (Phase::Run, generation));
    rig.send(Command::Release);
    rig.wait(0.5);
    assert!(rig.at().1 > generation && rig.universe().population() == 3);
}

#[test]
fn the_keyboard_alone_draws_selects_and_turns() {
    let mut rig = Rig::empty();
    rig.keys("E Space Right Space Right Space Down Space Space Left Left Space");
    assert_eq!(rig.cells(), Cells::picture("OOO O.."));
    rig.keys("Shift+Up Shift+Right Shift+Right X");
    assert_eq!(rig.cells(), Cells::picture("OOO ..O"));
    rig.keys("Y");
    assert_eq!(rig.cells(), Cells::picture("..O OOO"));
    rig.keys("> > > > < < Del");
    assert!(rig.cells().is_empty());
}

#[test]
fn repeated_cuts_and_pastes_do_not_drift() {
    let mut rig = Rig::new(Some("lwss"));
    let start = rig.cells();
    let pixel = rig.view.camera.pixel_of(start.bounds().unwrap().centre());
    rig.send(Command::Hover(Some(Pixel::new(pixel.x + 1.0, pixel.y + 1.0))));
    for _ in 0..5 {
        rig.keys("Ctrl+A Ctrl+X");
        let Some(Effect::Copy(rle)) = rig.runner.workspace.shared.effects.pop() else {
            panic!("nothing was copied")
        };
        assert!(rig.cells().is_empty());
        rig.send(Command::PasteText(rle));
        rig.keys("> > > > X X Enter");
        assert_eq!((rig.cells(), rig.clock.phase), (start.clone(), Phase::Enter));
    }
}

#[test]
fn a_stamp_floats_until_it_is_placed_and_never_hangs_over_the_edge() {
    let mut rig = Rig::empty();
    rig.send(Command::New(Recipe { size: Some([10, 10]), ..Recipe::default() }));
    rig.send(Command::Stamp("glider".into()));
    rig.stroke(&[(4, 4)]);
    assert!(rig.cells().is_empty() && rig.said().contains("do not fit"));
    rig.keys("Y Left Up Enter");
    assert_eq!(rig.cells(), Cells::picture("OOO ..O .O.").moved(2, 2));
}

#[test]
fn pasting_ordinary_words_shows_an_error_and_changes_nothing() {
    let mut rig = Rig::new(Some("glider"));
    for words in ["see you tomorrow", "bob", "", "https://example.org/a.rle"] {
        for command in [Command::PasteText, Command::OpenText] {
            rig.send(command(words.into()));
            assert!(rig.shared().notice.as_ref().is_some_and(|notice| notice.is_error), "{words}");
            assert!(rig.editor.floating.is_none() && rig.cells() == Cells::picture(GLIDER));
            rig.keys("Esc");
        }
    }
}

#[test]
fn random_fill_takes_the_selection_else_the_grid() {
    let mut rig = Rig::empty();
    rig.send(Command::New(Recipe { size: Some([61, 37]), ..Recipe::default() }));
    rig.keys("Ctrl+5");
    assert_eq!(rig.cells().bounds().unwrap().corners(), [-30, -18, 30, 18]);
    rig.keys("Ctrl+Z F4");
    rig.stroke(&[(0, 0), (99, 99)]);
    rig.keys("Ctrl+5");
    assert!(
        rig.universe().population() > 200
            && rig.editor.selection.unwrap().encloses(rig.cells().bounds().unwrap())
    );
}

#[test]
fn a_smaller_grid_asks_before_cutting_cells_off() {
    let mut rig = Rig::new(Some("glider"));
    let shrink = |spec: &str| Command::SetRule { spec: spec.parse().unwrap(), confirmed: false };
    rig.send(shrink("B36/S23:T6,6"));
    assert_eq!(
        (rig.question(), rig.universe().spec().to_string().as_str()),
        (None, "B36/S23:T6,6")
    );
    rig.send(shrink("B3/S23:P4,4"));
    assert_eq!((rig.question(), rig.universe().population()), (Some("Centre the pattern?"), 5));
    rig.choose("Remove");
    assert_eq!(rig.cells(), Cells::picture(".O"));
    rig.keys("Ctrl+Z");
    assert_eq!(rig.cells(), Cells::picture(GLIDER));
    rig.send(shrink("B3/S23:P3,3"));
    rig.choose("Centre");
    assert_eq!((rig.question(), rig.cells()), (None, Cells::picture(GLIDER).moved(-1, -1)));
    rig.send(shrink("B3/S23:P2,2"));
    assert_eq!(rig.question(), Some("Remove cells?"));
}

#[test]
fn dying_states_are_cut_pasted_and_saved() {
    let mut rig = Rig::new(Some("star-wars-ship"));
    let start = rig.cells();
    rig.keys("Ctrl+A Ctrl+X");
    let Some(Effect::Copy(rle)) = rig.runner.workspace.shared.effects.pop() else {
        panic!("nothing was copied")
    };
    rig.send(Command::PasteText(rle));
    rig.stroke(&[start.bounds().map(|rect| (rect.centre().x, rect.centre().y)).unwrap()]);
    rig.keys("Space Space B B Ctrl+S");
    rig.type_path("ship.ember");
    assert!(
        start.highest_state() == 3 && rig.sibling(rig.path("ship.ember").to_str()).cells() == start
    );
}

#[test]
fn a_click_places_a_paste_where_it_is_shown() {
    let mut rig = Rig::empty();
    let pixel = rig.view.camera.pixel_of(Point::new(3, 3));
    let hover =
        |tremble: f64| Command::Hover(Some(Pixel::new(pixel.x + 1.0 + tremble, pixel.y + 1.0)));
    rig.send(hover(0.0));
    rig.send(Command::PasteText("3o!".into()));
    rig.keys("Right Right Up");
    rig.send(hover(1.0));
    rig.stroke(&[(3, 3)]);
    assert_eq!(rig.cells(), Cells::picture("OOO").moved(4, 2));
}

#[test]
fn whatever_sets_edits_aside_says_how_to_get_them_back() {
    for leave in ["R", "B B Ctrl+5", "snapshot"] {
        let mut rig = Rig::new(Some("block"));
        rig.keys("Ctrl+5 M Ctrl+Z Esc Space R");
        assert_eq!(rig.said(), "");
        rig.keys("Space");
        rig.stroke(&[(10, 0), (12, 0)]);
        rig.keys("Space");
        match leave {
            "snapshot" => rig.send(Command::ReturnTo("Generation 0".into())),
            keys => rig.keys(keys),
        }
        assert!(
            rig.said().contains("set aside") && rig.said().contains("Ctrl+Z"),
            "{leave}: {}",
            rig.said()
        );
        rig.keys("Ctrl+Z Space");
        assert_eq!(rig.universe().population(), 7, "{leave}");
    }
}
