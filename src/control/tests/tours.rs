//! Lessons, captions, saving the tabs as a tour, and quitting with many tabs.

use emberlife_life::Rect;

use super::*;

fn lesson() -> Rig {
    let mut rig = Rig::new(Some("block"));
    rig.send(Command::Tour(TourChoice::Named(LESSON.into())));
    rig
}

fn fixture(name: &str) -> Rig {
    let mut rig = Rig::new(Some("block"));
    rig.send(Command::Open(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/saves").join(name)));
    rig
}

fn go_to_stop(rig: &mut Rig, title: &str) {
    for _ in 0..rig.tour_stop().unwrap().1 {
        if rig.file.name() == title {
            return;
        }
        rig.keys("PageDown");
    }
    panic!("the lesson has no stop called {title}");
}

#[test]
fn a_tour_of_each_version_opens() {
    let mut first = fixture("tour-1.toml");
    assert_eq!((first.file.name().as_str(), first.tour_stop()), ("R-pentomino", Some((1, 2))));
    first.wait(2.2);
    assert_eq!((first.tour_stop(), first.cells().population()), (Some((2, 2)), 5));

    let second = fixture("tour-2.toml");
    assert_eq!((second.file.name().as_str(), second.at()), ("Three in a row", (Phase::Enter, 3)));
    assert_eq!((second.narration().as_str(), second.view.explain), ("It turns.", true));
    assert_eq!(second.status().spec.to_string(), "B36/S23");
}

#[test]
fn a_broken_tour_names_its_fault_and_leaves_the_world() {
    for (text, cause) in [
        ("", "at least one [[stop]]"),
        ("[[stop]]\ncaption = \"x\"", "stop 1 needs either pattern or cells"),
        ("[[stop]]\npattern = \"glider\"\n[[stop]]\npattern = \"glidr\"", "stop 2: glidr"),
        ("[[stop]]\npattern = \"glider\"\nwiat = true", "line 3"),
        ("version = 3\nnovelty = 1", "a later emberlife"),
    ] {
        let mut rig = Rig::new(Some("block"));
        std::fs::write(rig.path("bad.toml"), text).unwrap();
        rig.send(Command::Open(rig.path("bad.toml")));
        assert!(rig.said().contains(cause), "{}", rig.said());
        assert_eq!(rig.file.name(), "Block");
    }
}

#[test]
fn a_stop_that_waits_pauses_at_its_end_and_may_be_run_on_and_drawn_in() {
    let mut rig = lesson();
    rig.keys("PageUp");
    assert_eq!(rig.tour_stop().unwrap().0, 1);
    go_to_stop(&mut rig, "The glider");
    let stop = rig.tour_stop();
    rig.wait(9.0);
    assert_eq!((rig.at(), rig.cells().population(), rig.tour_stop()), ((Phase::Pause, 8), 5, stop));
    rig.keys("Enter");
    rig.wait(3.0);
    assert!(rig.at().1 > 9);
    rig.stroke(&[(0, 0), (2, 0)]);
    rig.keys("PageUp");
    rig.choose("Discard");
    assert_eq!(rig.file.name(), "Rule 4: reproduction");
}

#[test]
fn the_lessons_collision_plays_again_and_again() {
    let mut rig = lesson();
    go_to_stop(&mut rig, "A collision");
    rig.wait(11.0);
    assert!(rig.at().0 == Phase::Run && rig.cells().population() == 10, "{:?}", rig.at());
}

#[test]
fn a_tour_with_an_edit_asks_before_it_becomes_tabs_and_then_keeps_its_order() {
    let mut rig = lesson();
    let stops = rig.clock.tour.as_ref().unwrap().tour.stops.clone();
    rig.keys("PageDown");
    rig.stroke(&[(2, 2)]);
    rig.send(Command::TourToTabs);
    rig.keys("Esc");
    assert_eq!((rig.runner.workspace.documents().len(), rig.cells().population()), (1, 4));
    rig.send(Command::TourToTabs);
    rig.choose("Discard");
    let tabs = rig.runner.workspace.documents().iter().map(|doc| Some(doc.file.name()));
    assert_eq!(Vec::from_iter(tabs), Vec::from_iter(stops.into_iter().map(|stop| stop.title)));
}

#[test]
fn a_tab_that_is_stepped_and_taken_back_waits_at_its_start_and_its_tour_is_saved_by_its_name() {
    let mut rig = Rig::new(Some("glider"));
    rig.keys("Space B");
    rig.send(Command::Show(Dialog::Path(PathUse::Tour)));
    rig.type_path("class");
    rig.send(Command::Open(rig.path("class.toml")));
    assert_eq!(rig.at(), (Phase::Enter, 0));
    assert_eq!(rig.runner.workspace.suggested_path(PathUse::Tour), rig.path("class.toml"));
}

#[test]
fn the_lessons_gates_give_the_outputs_that_their_labels_say() {
    let mut rig = lesson();
    for (title, is_on) in [
        ("NOT: input off", true),
        ("NOT: input on", false),
        ("AND: only A", false),
        ("AND: only B", false),
        ("AND: both", true),
    ] {
        go_to_stop(&mut rig, title);
        let start = rig.cells().bounds().unwrap();
        let label = if is_on { "Output: on" } else { "Output: off" };
        assert!(rig.file.notes.comments.iter().any(|line| line.contains(label)), "{title}");
        rig.send(Command::GoTo(900));
        // The output of NOT flies to the left, and that of AND to the right.
        let left = if title.starts_with("NOT") { -500 } else { start.centre().x };
        let output = Rect::sized(Point::new(left, 80), 500, 500);
        assert_eq!(rig.cells().cropped(output).population() >= 25, is_on, "{title}");
    }
    rig.keys("PageDown");
    assert_eq!(rig.file.name(), "AND: both");
}

#[test]
fn tabs_come_back_from_a_tour_with_their_cells_views_and_captions() {
    let mut rig = Rig::new(Some("r-pentomino"));
    let start = rig.cells();
    rig.send(Command::SetCaption("Watch \"this\" [[ ZOOM 1 ]]".into()));
    rig.keys("Enter");
    rig.wait(0.5);
    rig.keys("Ctrl+T");
    rig.send(Command::OpenLibrary("wire-xor".into()));
    rig.send(Command::GoTo(7));
    rig.send(Command::LookAt(Point::new(300, -20)));
    let (paused, view) = (rig.cells(), rig.view.camera.at);
    rig.send(Command::Show(Dialog::Path(PathUse::Tour)));
    rig.type_path("class");
    assert!(rig.runner.workspace.documents().iter().all(|doc| !doc.has_unsaved_edits()));

    let mut class = rig.sibling(Some("block"));
    class.send(Command::Open(rig.path("class.toml")));
    assert_eq!(
        (class.at().0, class.narration().as_str()),
        (Phase::Run, "Watch \"this\" [ [ ZOOM 1 ]]")
    );
    class.send(Command::GoTo(0));
    assert_eq!(class.cells(), start);
    class.keys("PageDown");
    assert_eq!((class.at(), class.cells()), ((Phase::Enter, 7), paused));
    assert_eq!((class.view.camera.at.centre, class.view.camera.at.zoom), (view.centre, view.zoom));

    class.send(Command::TourToTabs);
    let tabs = class.runner.workspace.documents();
    assert!(
        tabs.len() == 2 && tabs[0].narration().starts_with("Watch") && tabs[0].clock.tour.is_none()
    );
}

#[test]
fn quit_asks_once_for_all_the_tabs_and_never_about_a_soup_that_the_viewer_made() {
    let mut rig = Rig::empty();
    rig.try_rule("B36/S23");
    rig.try_rule("B38/S23");
    rig.send(Command::NewSoup);
    assert!(!rig.has_unsaved_edits());
    for _ in 0..2 {
        rig.keys("Ctrl+T");
        rig.stroke(&[(0, 0), (2, 0)]);
    }
    rig.keys("Ctrl+T Ctrl+Q");
    assert_eq!(
        (rig.question(), rig.runner.workspace.documents().len()),
        (Some("Save your edits?"), 4)
    );
    rig.choose("Save");
    rig.type_path("one");
    rig.type_path("two");
    assert!(rig.runner.workspace.is_over() && rig.path("two.ember").exists());
}

#[test]
fn explain_goes_in_to_the_busiest_cells_or_to_the_one_that_is_tapped() {
    let mut rig = Rig::new(Some("r-pentomino"));
    rig.send(Command::GoTo(87));
    rig.keys("F [ [ [ W");
    rig.wait(1.0);
    let far = rig.view.camera.at;
    rig.send(Command::LookClosely);
    let middle = Rect::spanning(rig.view.camera.at.centre, rig.view.camera.at.centre).grown(3);
    assert!(
        rig.view.camera.at.zoom >= EXPLAIN_ZOOM && rig.cells().cropped(middle).population() > 7
    );
    rig.send(Command::Look(far));
    rig.send(Command::PointAt(Point::new(-9, 4)));
    rig.wait(0.1);
    assert!(rig.samples.verdicts.iter().any(|verdict| verdict.cell == Point::new(-9, 4)));
}

#[test]
fn a_notice_goes_once_the_user_has_moved_on() {
    let mut rig = Rig::new(Some("block"));
    for (refused, remedy) in [("B", "Space"), ("Del", "Ctrl+A")] {
        rig.keys(refused);
        rig.wait(2.0);
        assert_ne!(rig.said(), "");
        rig.keys(remedy);
        assert_eq!(rig.said(), "");
    }
}
