//! Moving parts, paste modes, tabs, notes and scripts.

use emberlife_life::{Notes, Rect};

use super::*;

fn points(rig: &Rig) -> Vec<(i64, i64)> {
    let mut points: Vec<_> = rig.cells().iter().map(|(cell, _)| (cell.x, cell.y)).collect();
    points.sort();
    points
}

fn select(rig: &mut Rig, from: (i64, i64), to: (i64, i64)) {
    rig.keys("F4");
    rig.stroke(&[from, to]);
}

fn paste_at(rig: &mut Rig, text: &str, x: i64, y: i64) {
    rig.send(Command::PasteText(text.into()));
    rig.stroke(&[(x, y)]);
}

#[test]
fn a_part_that_is_nudged_across_other_cells_leaves_them_whole() {
    let mut rig = Rig::empty();
    rig.stroke(&[(0, 0), (1, 0)]);
    rig.stroke(&[(3, 0), (3, 1)]);
    select(&mut rig, (0, 0), (1, 1));
    rig.keys("Alt+Right Alt+Right Alt+Right Alt+Right Alt+Right");
    assert_eq!(points(&rig), [(3, 0), (3, 1), (5, 0), (6, 0)]);
    rig.keys("Alt+Shift+Down Ctrl+Z Ctrl+Z");
    assert_eq!(points(&rig), [(3, 0), (3, 1), (4, 0), (5, 0)]);
}

#[test]
fn a_part_advances_alone_and_its_selection_grows_to_hold_it() {
    let mut rig = Rig::empty();
    rig.stroke(&[(0, 0), (2, 0)]);
    rig.stroke(&[(3, 0)]);
    select(&mut rig, (0, 0), (2, 0));
    rig.keys(".");
    assert_eq!((points(&rig), rig.at().1), (vec![(1, -1), (1, 0), (1, 1), (3, 0)], 0));
    assert_eq!(rig.editor.selection, Some(Rect::spanning(Point::new(0, -1), Point::new(2, 1))));
    rig.keys("S");
    assert_eq!(
        rig.samples.survey.selected,
        Some((Rect::spanning(Point::new(1, -1), Point::new(1, 1)), 3))
    );
}

#[test]
fn a_part_is_not_pushed_off_the_grid() {
    let mut rig = Rig::new(Some("block"));
    rig.send(Command::SetRule { spec: "B3/S23:P8,8".parse().unwrap(), confirmed: true });
    let before = points(&rig);
    rig.keys("Ctrl+A Alt+Shift+Left");
    assert_eq!((points(&rig), rig.said()), (before, "the selection would not fit in the grid"));
}

#[test]
fn each_paste_mode_does_what_it_says() {
    // The columns that are left when `O.O` is pasted on `OO.`.
    let results: [&[i64]; 4] = [&[-1, 0, 1], &[-1, 1], &[0, 1], &[-1]];
    let mut rig = Rig::empty();
    rig.stroke(&[(-1, 0), (0, 0)]);
    for expected in results {
        paste_at(&mut rig, "x = 3, y = 1\nobo!", 0, 0);
        assert_eq!(
            points(&rig).iter().map(|cell| cell.0).collect::<Vec<_>>(),
            expected,
            "{:?}",
            rig.shared().paste_mode
        );
        rig.keys("Ctrl+Z Shift+M");
    }
}

#[test]
fn a_preview_shows_exactly_the_cells_that_land() {
    let mut rig = Rig::empty();
    rig.send(Command::Stamp("acorn".into()));
    rig.keys("> . Right");
    let floating = rig.editor.floating.as_ref().unwrap();
    let preview = floating.preview(rig.view.camera.visible(), 8.0).unwrap();
    let mut shown: Vec<_> = preview
        .blocks
        .iter()
        .map(|cell| (cell.x + floating.at.x, cell.y + floating.at.y))
        .collect();
    shown.sort();
    assert!(!floating.preview(Rect::centred(1 << 30, 1 << 30), 1e-6).unwrap().blocks.is_empty());
    rig.keys("Enter");
    assert_eq!((shown.len(), points(&rig)), (8, shown));
}

#[test]
fn a_cut_goes_back_in_place_in_another_tab() {
    let mut rig = Rig::empty();
    rig.stroke(&[(5, -7), (6, -7)]);
    rig.keys("Ctrl+A Ctrl+X Ctrl+T");
    let Some(Effect::Copy(text)) = rig.shared().effects.last().cloned() else {
        panic!("nothing was copied")
    };
    assert_eq!(text.trim(), "x = 2, y = 1, rule = B3/S23\n2o!");
    rig.send(Command::PasteTextInPlace(text));
    assert_eq!(points(&rig), [(5, -7), (6, -7)]);
    rig.keys("Ctrl+Tab");
    assert_eq!(points(&rig), []);
}

#[test]
fn no_tab_with_unsaved_edits_closes_unasked() {
    let mut rig = Rig::empty();
    rig.stroke(&[(0, 0)]);
    rig.keys("Ctrl+W");
    assert!(rig.question().is_some());
    rig.keys("Esc Ctrl+T Ctrl+Q");
    assert!(rig.question().is_some() && !rig.runner.workspace.is_over());
    rig.keys("Esc Ctrl+Tab");
    assert_eq!(points(&rig), [(0, 0)]);
}

#[test]
fn the_start_the_notes_and_the_graph_survive_a_save() {
    let mut rig = Rig::new(Some("acorn"));
    let notes =
        Notes { name: Some("Oak".into()), comments: vec!["Grown.".into()], ..Notes::default() };
    rig.send(Command::GoTo(10));
    rig.keys("Shift+R Space Space Space");
    rig.send(Command::SetNotes(notes.clone()));
    assert!(rig.has_unsaved_edits());
    let graph = rig.graph.points().to_vec();
    rig.keys("Ctrl+S");
    rig.type_path("oak.ember");
    let mut again = rig.sibling(rig.path("oak.ember").to_str());
    again.wait(0.0);
    assert_eq!((&again.file.notes, again.graph.points()), (&notes, &graph[..]));
    again.keys("R");
    assert_eq!(again.at().1, 10);
}

#[test]
fn any_state_of_the_rule_can_be_drawn_and_no_other() {
    let mut rig = Rig::empty();
    rig.send(Command::SetRule { spec: "/2/3".parse().unwrap(), confirmed: true });
    rig.keys("2 3");
    assert_eq!(rig.said(), "this rule has only the states 0 to 2");
    rig.stroke(&[(0, 0)]);
    assert_eq!(rig.cells().get(Point::default()), 2);
}

#[test]
fn fit_frames_the_body_and_then_the_escaped_gliders() {
    let mut rig = Rig::new(Some("r-pentomino"));
    rig.send(Command::GoTo(5000));
    let all = rig.cells().bounds().unwrap();
    rig.keys("F");
    assert!(rig.view.camera.at.zoom >= 4.0 && !rig.view.camera.visible().encloses(all));
    rig.keys("F");
    assert!(rig.view.camera.visible().encloses(all) && rig.samples.survey.elsewhere.is_none());
    rig.send(Command::LookAt(parse_position("(100000, -5)").unwrap()));
    assert_eq!(rig.samples.survey.elsewhere, Some(all));
}

#[test]
fn a_patterns_own_commands_set_the_view_and_stop_the_run() {
    let mut rig = Rig::empty();
    let script = "#C [[ ZOOM 4 GPS 30 STEP 2 AUTOSTART STOP 21 STARS LABEL 1 1 8 \"A glider\" ]]";
    rig.send(Command::OpenText(format!("{script}\nx = 3, y = 3\nbo$2bo$3o!")));
    rig.wait(1.0);
    assert_eq!((rig.at(), rig.view.camera.at.zoom), ((Phase::Pause, 21), 4.0));
    assert_eq!(rig.script_state.show.script.ignored, ["STARS"]);
    assert!(format!("{:?}", rig.script_figures(rig.shared())).contains("A glider"));
    rig.send(Command::OpenText(
        "#C [[ AUTOSTART LOOP 8 TRACK 1/4 1/4 ]]\nx = 3, y = 3\nbo$2bo$3o!".into(),
    ));
    rig.wait(3.0);
    assert!(rig.at().0 == Phase::Run && rig.at().1 <= 8, "{:?}", rig.at());
}

#[test]
fn only_web_links_are_found_and_opened() {
    let line = "See (https://a.example/x_(y)), www.b.example. Not file:///etc or javascript:go().";
    assert_eq!(
        links::find(line).into_iter().map(|link| &line[link]).collect::<Vec<_>>(),
        ["https://a.example/x_(y)", "www.b.example"]
    );
    let mut rig = Rig::empty();
    rig.send(Command::OpenLink("file:///etc".into()));
    rig.send(Command::OpenLink("www.b.example".into()));
    assert_eq!(rig.shared().effects, [Effect::OpenLink("https://www.b.example".into())]);
}

#[test]
fn the_tour_takes_no_stray_click_and_keeps_its_speed_to_itself() {
    let mut rig = Rig::new(None);
    let ordinary = Rig::empty().clock.playback.speed;
    rig.wait(0.1);
    rig.stroke(&[(20, 20)]);
    rig.send(Command::NextStop(1));
    assert_eq!(rig.tour_stop().map(|stop| stop.0), Some(2));
    rig.send(Command::New(Recipe::default()));
    assert_eq!((rig.question(), rig.tour_stop(), rig.clock.playback.speed), (None, None, ordinary));
}
