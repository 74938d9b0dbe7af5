//! States, speeds, going back, the tour and the budget.

use emberlife_base::executor::Blocking;
use emberlife_life::Rect;

use super::*;
use crate::control::clauses::clauses;
use crate::control::explain::{Fate, verdicts};

#[test]
fn a_world_goes_from_enter_through_run_and_pause_to_exit() {
    let mut rig = Rig::new(Some("glider"));
    rig.wait(1.0);
    assert_eq!((rig.at(), rig.until_next_tick()), ((Phase::Enter, 0), None));
    for (key, then) in [
        ("Enter", (Phase::Run, 1)),
        ("Space", (Phase::Pause, 1)),
        ("Space", (Phase::Pause, 2)),
        ("Tab", (Phase::Pause, 3)),
        ("B", (Phase::Pause, 2)),
        ("Esc", (Phase::Pause, 2)),
        ("Enter", (Phase::Run, 3)),
        ("Esc", (Phase::Pause, 3)),
        ("Enter", (Phase::Run, 4)),
        ("E", (Phase::Pause, 4)),
        ("R", (Phase::Enter, 0)),
        ("B", (Phase::Enter, 0)),
        ("Ctrl+Q", (Phase::Exit, 0)),
        ("Enter", (Phase::Exit, 0)),
    ] {
        rig.command(super::key(key));
        if rig.clock.phase != Phase::Exit {
            rig.wait(0.0);
        }
        assert_eq!(rig.at(), then, "after {key}");
    }
}

#[test]
fn it_runs_at_the_speed_chosen_however_long_it_rested() {
    let mut rig = Rig::new(Some("glider"));
    rig.now += Duration::from_secs(60);
    rig.keys("- - - Enter");
    rig.wait(2.1);
    assert_eq!(rig.at(), (Phase::Run, 11));
    (0..Speed::MAX.notch()).for_each(|_| rig.command(Command::Faster));
    assert_eq!(rig.clock.playback.speed, Speed::MAX);
    rig.wait(0.2);
    assert!(rig.at().1 >= 11 + 16 * 10);
}

#[test]
fn a_notice_is_seen_even_after_a_long_rest() {
    let mut rig = Rig::new(Some("glider"));
    rig.now += Duration::from_secs(60);
    rig.keys("B");
    assert_eq!(rig.said(), "This is the first generation");
    rig.wait(6.1);
    assert_eq!((rig.said(), rig.until_next_tick()), ("", None));
}

#[test]
fn only_esc_cuts_a_long_jump_short() {
    let mut rig = Rig::new(Some("gosper-gun"));
    rig.command(Command::GoTo(3000));
    rig.keys("F");
    assert_eq!((rig.at(), rig.universe().population()), ((Phase::Pause, 3000), 536));
    rig.command(Command::GoTo(1 << 40));
    rig.tick();
    rig.now += Duration::from_secs(1);
    rig.tick();
    assert!(rig.runner.workspace.progress().is_some());
    rig.keys("Esc");
    assert!(rig.at().1 < 1 << 20 && rig.universe().has_exact_ages());
}

#[test]
fn stepping_back_shows_each_generation_and_nothing_of_the_replay() {
    let mut rig = Rig::new(Some("r-pentomino"));
    rig.send(Command::GoTo(1103));
    (0..3).for_each(|_| rig.command(Command::Back));
    assert!(rig.keeps_last_picture());
    let mut shown = Vec::new();
    let deadline = Deadline::new();
    while !rig.timeline().is_settled() || rig.is_behind() {
        deadline.check();
        rig.tick();
        shown.extend((!rig.keeps_last_picture()).then(|| rig.at().1));
    }
    assert_eq!(shown, [1102, 1101, 1100]);
}

#[test]
fn at_full_speed_every_frame_shown_has_its_ages() {
    let mut rig = Rig::new(Some("gosper-gun"));
    rig.send(Command::SetSpeed(Speed::MAX));
    rig.keys("Enter");
    let mut held = 0;
    let deadline = Deadline::new();
    while held < 5 {
        deadline.check();
        rig.now += Duration::from_millis(30);
        rig.tick();
        assert!(rig.keeps_last_picture() || rig.universe().has_exact_ages());
        held += u32::from(rig.keeps_last_picture());
    }
    let shown = rig.figures().generation;
    rig.command(Command::StepOnce);
    assert_eq!(rig.clock.phase, Phase::Pause, "pausing does not wait for the jump");
    rig.wait(0.0);
    assert!(rig.universe().has_exact_ages());
    assert_eq!(rig.at().1, shown, "it stops at the generation on screen");
}

#[test]
fn the_graph_keeps_the_past_that_a_jump_shares_and_no_more() {
    let mut rig = Rig::new(Some("r-pentomino"));
    rig.wait(0.0);
    rig.keys("Space Space Space Space M B");
    assert_eq!(rig.graph.points(), [(0, 5), (1, 6), (2, 7), (3, 9)]);
    rig.keys("B Ctrl+A Del Space");
    assert_eq!(rig.graph.points(), [(0, 5), (1, 6), (2, 0), (3, 0)]);
    rig.send(Command::ReturnTo("Generation 4".into()));
    assert_eq!(rig.graph.points(), [(0, 5), (1, 6), (4, 8)]);
}

#[test]
fn snapshots_are_taken_revisited_and_deleted() {
    let mut rig = Rig::new(Some("r-pentomino"));
    rig.send(Command::GoTo(821));
    rig.send(Command::Mark("peak".into()));
    rig.keys("M R Ctrl+5");
    let listed: Vec<_> = rig
        .timeline()
        .snapshots()
        .iter()
        .map(|mark| (mark.name.as_str(), mark.population))
        .collect();
    assert_eq!(listed, [("peak", 319), ("Generation 821", 319)]);
    rig.send(Command::ReturnTo("peak".into()));
    assert_eq!(
        (rig.at().1, rig.universe().population(), rig.graph.points().last()),
        (821, 319, Some(&(821, 319)))
    );
    rig.send(Command::Unmark("peak".into()));
    assert_eq!(rig.timeline().snapshots().len(), 1);
}

#[test]
fn the_tour_loops_through_its_budgets_until_an_edit() {
    let mut rig = Rig::new(None);
    let mut seen: Vec<(String, u64)> = Vec::new();
    let deadline = Deadline::new();
    while seen.len() < 5 {
        deadline.check();
        rig.send(Command::SetSpeed(Speed::MAX));
        rig.wait(0.3);
        seen.pop_if(|last| last.0 == rig.file.name());
        seen.push((rig.file.name(), rig.at().1));
    }
    let seen: Vec<_> = seen.iter().map(|(name, generation)| (name.as_str(), *generation)).collect();
    assert_eq!(
        seen[..4],
        [("R-pentomino", 1103), ("Acorn", 5206), ("Gosper glider gun", 300), ("Pulsar", 45)]
    );
    assert_eq!(
        (seen[4].0, rig.tour_stop(), rig.has_unsaved_edits()),
        ("R-pentomino", Some((1, 4)), false)
    );
    rig.keys("Enter");
    rig.stroke(&[(50, 50)]);
    assert_eq!((rig.tour_stop(), rig.has_unsaved_edits()), (None, true));
}

#[test]
fn users_have_their_own_tour_and_patterns() {
    let rig = Rig::empty();
    std::fs::create_dir(rig.path("patterns")).unwrap();
    std::fs::write(rig.path("patterns/mine.rle"), "#N Mine\n3o!").unwrap();
    std::fs::write(rig.path("tour.toml"), "[[stop]]\npattern = \"mine\"\ngenerations = 7").unwrap();
    let mut own = rig.sibling(None);
    own.wait(1.0);
    assert_eq!((own.file.name().as_str(), own.at().1, own.tour_stop()), ("Mine", 7, Some((1, 1))));
    std::fs::write(rig.path("tour.toml"), "[[stop]]\npattern = \"mine\"\ngenerations = -7")
        .unwrap();
    assert!(rig.sibling(None).said().contains("tour.toml: line 3"));
}

#[test]
fn a_gun_left_running_pauses_at_the_budget_and_can_be_saved() {
    let mut rig = Rig::in_home(
        tempfile::tempdir().unwrap().into(),
        Some("gosper-gun"),
        Gpu::for_tests(),
        400_000,
    );
    rig.send(Command::SetSpeed(Speed::MAX));
    rig.keys("Enter");
    let deadline = Deadline::new();
    while rig.clock.phase == Phase::Run {
        deadline.check();
        rig.wait(0.1);
    }
    assert!(rig.said().contains("memory budget"), "{}", rig.said());
    rig.keys("Ctrl+S");
    rig.type_path("gun");
    let reopened = rig.sibling(rig.path("gun.ember").to_str());
    assert_eq!((reopened.at().1, reopened.cells()), (rig.at().1, rig.cells()));
}

#[test]
fn each_cell_is_told_its_count_and_fate_across_a_wrapped_edge() {
    let mut rig = Rig::empty();
    rig.send(Command::New(Recipe {
        rule: Some(emberlife_formats::Rulebook::default().choose("B3/S23:T6,6").unwrap()),
        ..Recipe::default()
    }));
    rig.stroke(&[(-3, -1), (-3, 1)]);
    let all = verdicts(rig.universe(), Rect::centred(99, 99)).block().unwrap();
    let of = |x, y| {
        all.iter()
            .find(|verdict| verdict.cell == Point::new(x, y))
            .map(|verdict| (verdict.neighbours, verdict.fate))
    };
    assert_eq!(
        [of(-3, -1), of(-3, 0), of(2, 0), of(2, 1)].map(Option::unwrap),
        [(1, Fate::Lonely), (2, Fate::Survives), (3, Fate::Born), (2, Fate::StaysDead)]
    );
}

#[test]
fn every_picture_of_a_rule_shows_what_the_rule_does() {
    let titles: Vec<_> = clauses(&Default::default()).iter().map(|clause| clause.title).collect();
    assert_eq!(titles, ["Underpopulation", "Survival", "Overpopulation", "Reproduction"]);
    for (name, rule) in emberlife_life::Rule::named() {
        for (cells, lives) in clauses(&rule).iter().filter_map(|clause| clause.example) {
            assert_eq!(rule.table().unwrap().get(cells), lives, "{name}");
        }
    }
}

#[test]
fn the_world_or_the_selection_is_identified() {
    let mut rig = Rig::new(Some("glider"));
    rig.keys("I");
    assert_eq!(rig.said(), "The world: spaceship, period 4, moving (1, 1)");
    rig.stroke(&[(20, 0), (22, 0)]);
    rig.keys("F4");
    rig.stroke(&[(15, -5), (25, 5)]);
    rig.keys("I");
    assert_eq!(rig.said(), "The selection: oscillator, period 2");
}

#[test]
fn in_a_small_terminal_the_tour_starts_close_and_ends_with_its_whole_stage() {
    let mut rig = Rig::new(None);
    *rig.runner.workspace.view_mut() = View::new(Size { width: 80, height: 66 }, Pixels::Coarse);
    rig.send(Command::Tour(TourChoice::Usual));
    let deadline = Deadline::new();
    for _ in 0..4 {
        assert!(
            rig.view.camera.at.zoom >= 1.0
                && rig.view.camera.visible().encloses(rig.cells().bounds().unwrap())
        );
        let touring = rig.clock.tour.as_ref().unwrap();
        let stage = touring.stop().view().unwrap();
        let last = touring.last;
        rig.send(Command::SetSpeed(Speed::MAX));
        while rig.at().1 < last {
            deadline.check();
            rig.wait(0.0);
        }
        let seen = rig.view.camera.visible();
        assert!(
            rig.cells().iter().all(|(cell, _)| seen.contains(cell) || !stage.contains(cell)),
            "{}",
            rig.file.name()
        );
        rig.runner.workspace.next_stop();
        rig.poll_until_idle();
    }
}

#[test]
fn a_watched_world_runs_and_is_drawn_while_no_readback_arrives() {
    use std::sync::atomic::Ordering::Relaxed;
    let torus = Recipe {
        size: Some([512; 2]),
        edges: Some(crate::files::recipe::EdgeKind::Wrap),
        soup: Some(emberlife_life::Soup::new(0.4, 1).unwrap()),
        ..Recipe::default()
    };
    for opening in [Command::OpenLibrary("gosper-gun".into()), Command::New(torus)] {
        let gpu = Gpu::headless(None).unwrap();
        let home = tempfile::tempdir().unwrap().into();
        let mut rig =
            Rig::in_home(home, Some("block"), gpu.clone(), emberlife_life::DEFAULT_BUDGET);
        rig.send(opening);
        let mut expected = Universe::reference(&rig.universe().pattern().unwrap()).unwrap();
        // One step leaves the shaders compiled. Following and a selection both want readbacks.
        rig.keys("Space T Ctrl+A Enter");

        gpu.lateness.store(u64::MAX, Relaxed);
        let mut pictures = std::collections::BTreeSet::new();
        for _ in 0..50 {
            rig.wait(0.02);
            pictures.insert(rig.samples.figures.unwrap().generation);
        }
        assert!(pictures.len() >= 27 && rig.status().lag >= 27, "{pictures:?}");

        gpu.lateness.store(0, Relaxed);
        rig.keys("Enter");
        expected.advance(rig.status().generation).unwrap();
        assert_eq!(rig.figures().population, expected.population());
        assert_eq!(rig.cells(), expected.pattern().unwrap().cells);
    }
}

#[test]
fn ships_that_run_ahead_of_their_reports_never_leave_the_margin() {
    let gpu = Gpu::headless(None).unwrap();
    let home = tempfile::tempdir().unwrap().into();
    let mut rig = Rig::in_home(home, Some("block"), gpu.clone(), emberlife_life::DEFAULT_BUDGET);
    rig.send(Command::OpenText("x = 2, y = 9, rule = /2/3\n2A$2B6$2B$2A!".into()));
    let mut expected = Universe::reference(&rig.universe().pattern().unwrap()).unwrap();
    gpu.lateness.store(20, std::sync::atomic::Ordering::Relaxed);
    rig.send(Command::SetSpeed(Speed::near(480)));
    rig.keys("Enter");
    rig.wait(3.0);
    rig.keys("Enter");
    expected.advance(rig.status().generation).unwrap();
    assert!(expected.generation() > 1000);
    assert_eq!(rig.cells(), expected.pattern().unwrap().cells);
}

#[test]
fn with_reduced_motion_the_tour_waits_to_be_started_and_moved_on() {
    let mut rig = Rig::new(Some("block"));
    rig.send(Command::ReduceMotion);
    rig.send(Command::Tour(TourChoice::Usual));
    rig.wait(0.2);
    assert_eq!((rig.at(), rig.tour_stop().unwrap().0), ((Phase::Enter, 0), 1));
    rig.send(Command::SetSpeed(Speed::MAX));
    rig.keys("Enter");
    rig.wait(4.0);
    assert!(rig.at().0 == Phase::Pause && rig.at().1 > 0 && rig.tour_stop().unwrap().0 == 1);
}

#[test]
fn a_zoom_over_a_running_giant_waits_for_no_step_and_leaves_no_gap() {
    let mut rig = Rig::new(None);
    let soup = Some(emberlife_life::Soup::new(0.5, 1).unwrap());
    rig.send(Command::New(Recipe { size: Some([4096, 4096]), soup, ..Recipe::default() }));
    let grid = rig.status().spec.grid.rect();
    rig.send(Command::Zoom(64.0));
    rig.wait(1.0);

    rig.command(Command::Zoom(1.0 / 64.0));
    rig.command(Command::Play);
    let mut zooms = Vec::new();
    while rig.view.is_gliding() {
        assert_eq!(rig.status().generation, 0);
        rig.now += Duration::from_millis(16);
        rig.tick();
        assert!(rig.samples.cover(rig.view.camera.visible().intersection(grid).unwrap()));
        zooms.push(rig.view.camera.at.zoom);
    }
    assert!(zooms.len() > 5 && zooms.is_sorted_by(|earlier, later| earlier > later), "{zooms:?}");

    rig.wait(1.0);
    assert!(rig.status().generation > 0);
    assert_eq!(rig.samples.sampled.as_ref().unwrap().raster, rig.view.camera.raster(grid));
}
