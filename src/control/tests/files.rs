//! Opening, saving, settings, and the ways in which work must not be lost.

use std::fs;

use super::*;

fn edited() -> Rig {
    let mut rig = Rig::new(Some("glider"));
    rig.stroke(&[(10, 0), (12, 0)]);
    rig
}

/// Waits for the autosave's thread.
fn autosaved(mut rig: Rig, saves: usize) -> Rig {
    let count = |rig: &Rig| {
        let files = fs::read_dir(rig.path("autosave")).into_iter().flatten().flatten();
        files
            .filter(|file| file.path().extension().is_some_and(|extension| extension == "ember"))
            .count()
    };
    let deadline = Instant::now() + Duration::from_secs(30);
    while count(&rig) < saves {
        assert!(Instant::now() < deadline, "nothing was autosaved");
        rig.wait(1.0);
    }
    rig
}

#[test]
fn a_new_world_asked_for_while_running_takes_effect() {
    let mut rig = Rig::new(Some("gosper-gun"));
    rig.send(Command::SetSpeed(Speed::MAX));
    rig.keys("Enter");
    rig.now += Duration::from_millis(20);
    rig.runner.tick(rig.now);
    rig.send(Command::New(Recipe { size: Some([10, 10]), ..Recipe::default() }));
    rig.wait(0.5);
    assert_eq!(
        (rig.at(), rig.universe().spec().to_string().as_str()),
        ((Phase::Enter, 0), "B3/S23:P10,10")
    );
    assert!(rig.cells().is_empty());
}

#[test]
fn a_failed_load_shows_its_cause_and_leaves_the_world() {
    let mut rig = Rig::new(Some("glider"));
    fs::write(rig.path("bad.rle"), "x = 1, y = 1, rule = B3/S29\no!").unwrap();
    rig.send(Command::Open(rig.path("bad.rle")));
    assert!(rig.said().contains("bad.rle:1: rule \"B3/S29\""), "{}", rig.said());
    assert_eq!(rig.cells(), Cells::picture(GLIDER));
}

#[test]
fn leaving_asks_about_edits_but_never_about_watching() {
    for leave in [
        Command::Quit,
        Command::Tour(TourChoice::Usual),
        Command::OpenLibrary("acorn".into()),
        Command::New(Recipe::default()),
    ] {
        let mut rig = edited();
        rig.send(leave.clone());
        assert_eq!((rig.question(), rig.universe().population()), (Some("Save your edits?"), 8));
        rig.keys("Esc Ctrl+Z Space Space");
        rig.send(leave);
        assert_eq!(rig.question(), None);
    }
}

#[test]
fn saving_on_the_way_out_quits_only_once_the_file_is_written() {
    let mut rig = edited();
    rig.keys("Ctrl+Q");
    rig.choose("Save");
    rig.type_path("missing/work.rle");
    assert!(rig.clock.phase != Phase::Exit && rig.said().starts_with("cannot write"));
    rig.keys("Ctrl+Q");
    rig.choose("Save");
    rig.type_path("work.rle");
    assert_eq!(
        (rig.clock.phase, crate::Pattern::open(rig.path("work.rle")).unwrap().population()),
        (Phase::Exit, 8)
    );
}

#[test]
fn saving_never_silently_replaces_a_pattern_with_a_later_generation() {
    let mut rig = Rig::empty();
    fs::write(rig.path("mine.rle"), "3o!").unwrap();
    rig.send(Command::Open(rig.path("mine.rle")));
    rig.keys("Space Ctrl+S");
    rig.type_path("mine.rle");
    assert_eq!(rig.question(), Some("Replace the file?"));
    assert_eq!(fs::read_to_string(rig.path("mine.rle")).unwrap(), "3o!");
    rig.keys("Esc R");
    rig.stroke(&[(9, 9)]);
    rig.keys("Ctrl+S");
    assert_eq!(
        (rig.question(), crate::Pattern::open(rig.path("mine.rle")).unwrap().population()),
        (None, 4)
    );
}

#[test]
fn edits_that_a_file_leaves_out_still_count_as_unsaved() {
    for back in ["B", "R"] {
        let mut rig = Rig::new(Some("glider"));
        rig.keys("Space");
        rig.stroke(&[(10, 0), (12, 0)]);
        rig.keys(back);
        rig.keys("Ctrl+S");
        rig.type_path("start.rle");
        assert!(rig.has_unsaved_edits() && rig.said().contains("only in .ember"), "{back}");
    }
}

#[test]
fn a_drawing_that_has_since_evolved_still_counts_as_unsaved() {
    for (mut rig, unsaved) in [(edited(), true), (Rig::new(Some("glider")), false)] {
        rig.keys("Space Ctrl+S");
        rig.type_path("later.rle");
        assert_eq!(
            (rig.has_unsaved_edits(), rig.said().contains("only in .ember")),
            (unsaved, unsaved)
        );
    }
}

#[test]
fn saving_asks_before_replacing_a_file_that_says_more_than_would_be_written() {
    let files = [
        ("a.lif", "#Life 1.05\n#D Found in 1970\n***\n", true),
        ("b.lif", "#Life 1.06\n0 0\n", false),
        ("c.lif", "#C Found in 1970\nx = 3, y = 1\n3o!\n", true),
        ("d.rle", "x = 3, y = 1\n3o!\nFound in 1970\n", false),
        ("e.rle", "x = 3, y = 1\n3o! Found in 1970\n", false),
        ("two.rle", "x = 3, y = 1\n3o!\n#N 1970\nx = 1, y = 1\no!\n", true),
        ("f.rle", "#C Found in 1970\nx = 3, y = 1\n3o!\n\n", false),
        ("g.cells", "!Found in 1970\nOOO\n", false),
        ("h.mc", "[M2]\n#C Found in 1970\n***$\n4 1 0 0 0\n", false),
    ];
    let mut rig = Rig::empty();
    for (name, text, asks) in files {
        fs::write(rig.path(name), text).unwrap();
        rig.send(Command::Open(rig.path(name)));
        rig.keys("Ctrl+S");
        let now = fs::read_to_string(rig.path(name)).unwrap();
        assert_eq!(
            (rig.question().is_some(), now.contains("1970")),
            (asks, text.contains("1970")),
            "{name}"
        );
        rig.keys("Esc");
    }
}

#[test]
fn quitting_asks_before_it_discards_an_animation() {
    let mut rig = Rig::new(Some("glider"));
    rig.command(PathUse::Animation.command(rig.path("a.gif"), false));
    rig.command(Command::Quit);
    assert_eq!(rig.question(), Some("Stop the export?"));
    rig.choose("Quit");
    assert_eq!(rig.clock.phase, Phase::Exit);
}

#[test]
fn recovered_work_keeps_its_name_and_can_be_undone() {
    let mut rig = Rig::empty();
    rig.stroke(&[(0, 0), (2, 0)]);
    rig.keys("Ctrl+S");
    rig.type_path("mine.rle");
    rig.keys("Ctrl+A Del");
    let home = autosaved(rig, 1).home;

    let mut rig = Rig::in_home(home, None, Gpu::for_tests(), emberlife_life::DEFAULT_BUDGET);
    assert!(
        matches!(&rig.shared().dialog, Some(Dialog::Question(asked)) if asked.text.contains("on mine.rle"))
    );
    rig.choose("Restore");
    assert_eq!((rig.file.name().as_str(), rig.universe().population()), ("mine.rle", 0));
    rig.keys("Ctrl+Z Ctrl+S");
    assert_eq!((rig.cells(), rig.question()), (Cells::picture("OOO"), Some("Save as")));
}

#[test]
fn a_save_keeps_the_camera_the_start_and_the_snapshots() {
    let mut rig = edited();
    rig.keys("Space Space M Space Left ]");
    rig.wait(1.0);
    rig.keys("Ctrl+S");
    rig.type_path("work");
    let mut reopened = rig.sibling(rig.path("work.ember").to_str());
    assert_eq!(
        (reopened.view.camera, reopened.cells(), reopened.at().1),
        (rig.view.camera, rig.cells(), 3)
    );
    assert_eq!(reopened.timeline().snapshots()[0].name, "Generation 2");
    reopened.keys("R");
    assert_eq!((reopened.cells(), reopened.has_unsaved_edits()), (edited().cells(), false));
}

#[test]
fn pictures_and_animations_are_exported() {
    let mut rig = Rig::empty();
    rig.send(Command::New(Recipe { size: Some([4, 3]), ..Recipe::default() }));
    for (key, name, signature) in
        [("Ctrl+E", "a.png", &b"\x89PNG"[..]), ("Ctrl+G", "a.gif", b"GIF8")]
    {
        rig.keys(key);
        rig.type_path(name);
        assert!(
            fs::read(rig.path(name)).is_ok_and(|bytes| bytes.starts_with(signature)),
            "{}",
            rig.said()
        );
    }
}

#[test]
fn the_tabs_of_crashed_viewers_are_offered_together_and_restored_in_order() {
    let mut first = Rig::empty();
    first.keys("Ctrl+T");
    first.stroke(&[(0, 0), (1, 0)]);
    first.keys(";");
    first.stroke(&[(0, 0)]);
    let first = autosaved(first, 2);
    let mut second = first.sibling(Some("block"));
    assert_eq!(second.question(), None);
    second.stroke(&[(9, 9)]);
    let home = autosaved(second, 3).home;
    drop(first);

    let mut rig =
        Rig::in_home(home.clone(), None, Gpu::for_tests(), emberlife_life::DEFAULT_BUDGET);
    let Some(Dialog::Question(asked)) = &rig.shared().dialog else { panic!("nothing is asked") };
    let squares = Vec::from_iter(asked.list.iter().map(|listed| listed.thumbnail.squares.len()));
    assert_eq!(squares, [1, 2, 5]);
    rig.choose("Restore");
    let documents = rig.runner.workspace.documents();
    assert_eq!(Vec::from_iter(documents.iter().map(|doc| doc.status().population)), [1, 2, 5]);
    assert!(documents.iter().all(Document::has_unsaved_edits));
    rig.keys("Ctrl+Q");
    rig.choose("Discard");
    assert_eq!(fs::read_dir(home.path().join("autosave")).unwrap().count(), 0);
}

#[test]
fn the_label_of_an_earlier_releases_autosave_is_read() {
    let label: effect::Label = serde_json::from_str(r#"{"name":"Gun","path":"/a.rle"}"#).unwrap();
    assert_eq!((label.name.as_str(), label.path), ("Gun", Some("/a.rle".into())));
}

#[test]
fn a_lost_device_is_replaced_and_the_edit_that_met_it_is_made() {
    let gpu = Gpu::headless(None).unwrap();
    let mut rig = Rig::in_home(
        tempfile::tempdir().unwrap().into(),
        Some("glider"),
        gpu.clone(),
        emberlife_life::DEFAULT_BUDGET,
    );
    rig.send(Command::GoTo(40));
    gpu.device.destroy();
    rig.stroke(&[(0, 0)]);
    rig.runner.workspace.recover(|| Ok(Some(Gpu::for_tests()))).unwrap();
    rig.wait(0.0);
    assert!(rig.said().contains("restored"));
    assert_eq!(
        (rig.at().1, rig.cells().get(Point::new(0, 0)), rig.universe().population()),
        (40, 1, 6)
    );
}

#[test]
fn settings_are_remembered_and_a_broken_file_is_left_alone() {
    let mut rig = Rig::new(Some("glider"));
    let keeper = rig.sibling(Some("glider"));
    let path = rig.path("settings.toml");
    rig.keys("C C Ctrl+=");
    rig.runner.close(Ending::Ordinary).unwrap();
    let next = keeper.sibling(None);
    assert_eq!(
        (
            next.shared().preferences.palette().name.as_str(),
            next.shared().preferences.settings.scale
        ),
        ("paper", 1.25)
    );

    fs::write(&path, "palette = [").unwrap();
    let mut broken = keeper.sibling(None);
    assert!(
        broken.said().contains("settings.toml: line 1")
            && broken.shared().preferences.palette().name == "ember"
    );
    broken.keys("C");
    broken.runner.close(Ending::Ordinary).unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "palette = [");
}

#[test]
fn two_viewers_keep_each_others_settings() {
    let keeper = Rig::new(Some("glider"));
    let viewers = [("C C", "B36/S23"), ("Ctrl+=", "B38/S23")].map(|(keys, rule)| {
        let mut viewer = keeper.sibling(Some("block"));
        viewer.keys(keys);
        viewer.send(Command::SetRule { spec: rule.parse().unwrap(), confirmed: false });
        viewer
    });
    for viewer in viewers {
        viewer.runner.close(Ending::Ordinary).unwrap();
    }
    let next = keeper.sibling(None);
    let settings = &next.shared().preferences.settings;
    assert_eq!((settings.palette.as_str(), settings.scale), ("paper", 1.25));
    assert_eq!(settings.recent_rules, ["B38/S23", "B36/S23"]);
}

#[test]
fn saving_asks_when_the_file_has_changed_on_disk() {
    for name in ["shared.rle", "shared.ember"] {
        let mut first = edited();
        first.keys("Ctrl+S");
        first.type_path(name);
        let mut second = first.sibling(first.path(name).to_str());
        second.stroke(&[(20, 0)]);
        second.keys("Ctrl+S");
        assert_eq!((second.question(), second.has_unsaved_edits()), (None, false));
        let theirs = fs::read(first.path(name)).unwrap();

        first.stroke(&[(30, 0), (31, 0)]);
        first.keys("Ctrl+S");
        assert_eq!(first.question(), Some("Replace the changed file?"));
        assert_eq!(fs::read(first.path(name)).unwrap(), theirs);
        first.choose("Replace");
        first.keys("Ctrl+S");
        assert_eq!(
            (first.question(), first.sibling(first.path(name).to_str()).cells()),
            (None, first.cells())
        );
        second.keys("Ctrl+S");
        second.choose("Save as");
        assert_eq!(second.question(), Some("Save as"));
    }
}

#[test]
fn a_path_that_fails_is_asked_for_again_and_the_quit_goes_on() {
    let mut rig = edited();
    rig.keys("Ctrl+Q");
    rig.choose("Save");
    for (name, cause) in [("work.rel", "must end in"), ("missing/work.rle", "annot write")] {
        rig.type_path(name);
        assert!(
            rig.shared().refusal().is_some_and(|refusal| refusal.contains(cause)),
            "{}",
            rig.said()
        );
        assert_eq!(rig.runner.workspace.suggested_path(PathUse::Save), rig.path(name));
    }
    rig.type_path("work.rle");
    assert_eq!(rig.clock.phase, Phase::Exit);
}

#[test]
fn a_matrix_is_saved_with_a_warning_if_it_loses_the_grid() {
    for (size, name, rows) in [(Some([3, 2]), "a.csv", "0,0,0\n1,1,0\n"), (None, "a.txt", "1 1\n")]
    {
        let mut rig = Rig::empty();
        rig.send(Command::New(Recipe { size, ..Recipe::default() }));
        rig.stroke(&[(-1, 0), (0, 0)]);
        rig.keys("Ctrl+S");
        rig.type_path(name);
        assert_eq!(fs::read_to_string(rig.path(name)).unwrap(), rows);
        assert_eq!(
            (rig.has_unsaved_edits(), rig.said().contains("cannot hold")),
            (false, size.is_none())
        );
    }
}
