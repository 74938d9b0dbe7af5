//! Lanes, snapping, carrying parts back, finding copies, and the sweep's options.

use emberlife_analysis::lanes::Fit;
use emberlife_analysis::sweep::Gallery;
use emberlife_life::Turn;

use super::workbench::{select, with_cells};
use super::*;

const SOUTH_EAST: &str = "bo$2bo$3o!";

impl Rig {
    fn finish_side_work(&mut self) {
        let deadline = Deadline::new();
        self.tick();
        while self.forecast.is_working() {
            deadline.check();
            std::thread::sleep(Duration::from_millis(1));
            self.tick();
        }
    }

    /// Floats a part, points it at a cell, and returns where it has snapped to.
    fn offer(&mut self, id: &str, x: i64, y: i64) -> Option<Fit> {
        self.send(Command::Stamp(id.into()));
        self.finish_side_work();
        self.send(Command::PutPaste(Point::new(x, y)));
        self.fit()
    }

    fn fit(&self) -> Option<Fit> {
        self.editor.floating.as_ref()?.snapping.as_ref()?.fit.clone()
    }

    fn swept(&mut self, options: SweepOptions) -> &Gallery {
        self.send(Command::Sweep(options));
        self.finish_side_work();
        self.forecast.gallery(self.status().head).unwrap().as_ref().unwrap()
    }
}

#[test]
fn a_selected_or_floating_ship_has_a_lane_and_a_still_life_has_none() {
    let mut rig = with_cells("bo8b2o$2bo7b2o$3o!");
    for (from, to, heading) in [((0, 0), (3, 3), Some(Point::new(1, 1))), ((9, 0), (12, 2), None)] {
        select(&mut rig, from, to);
        rig.finish_side_work();
        assert_eq!(rig.forecast.ship_lane.as_ref().map(|lane| lane.1), heading);
    }
    rig.send(Command::PasteText(SOUTH_EAST.into()));
    rig.keys("X");
    rig.finish_side_work();
    assert_eq!(rig.forecast.ship_lane.as_ref().unwrap().1, Point::new(-1, 1));
}

#[test]
fn a_part_that_has_snapped_takes_a_glider_of_any_heading_and_phase_either_way_round() {
    let mut random = fastrand::Rng::with_seed(5);
    for (index, id) in ["snark", "buckaroo", "eater"].repeat(4).into_iter().enumerate() {
        let mut rig = with_cells(SOUTH_EAST);
        rig.keys("Ctrl+A");
        let mut heading = Point::new(1, 1);
        for _ in 0..index % 4 {
            rig.send(Command::Turn(Turn::Clockwise));
            heading = Point::new(-heading.y, heading.x);
        }
        rig.send(Command::GoTo(random.u64(0..8)));
        assert!(rig.offer(id, -40 * heading.x, 40 * heading.y).is_none());
        let distance = random.i64(30..60);
        rig.send(Command::PutPaste(Point::new(distance * heading.x + 3, distance * heading.y)));
        if random.bool() {
            rig.keys("X");
        }
        let before = rig.fit().expect(id);
        rig.send(Command::Move(heading.x, 0));
        let fit = rig.fit().unwrap();
        assert_eq!((fit.distance, fit.arrival), (before.distance + 1, before.arrival + 4));
        rig.keys("Enter");
        rig.send(Command::GoTo(rig.at().1 + 900));
        let left = rig.cells().population() - fit.cells.population();
        assert_eq!(rig.cells().cropped(fit.cells.bounds().unwrap().grown(9)), fit.cells, "{id}");
        assert_eq!(left, if id == "eater" { 0 } else { 5 }, "{id}");
    }
}

#[test]
fn a_part_that_is_carried_back_survives_reset_and_undo_takes_it_out_again() {
    for part in ["2o$2o!", "3o!", "b2o$2o$2bo!"] {
        let mut rig = with_cells(SOUTH_EAST);
        let start = rig.cells();
        rig.send(Command::GoTo(37));
        rig.send(Command::PasteText(part.into()));
        rig.send(Command::PutPaste(Point::new(60, -40)));
        rig.keys("K");
        let built = rig.cells();
        assert_eq!((rig.at().1, built.population() > 5), (37, true));
        rig.keys("R");
        rig.send(Command::GoTo(37));
        assert_eq!(rig.cells(), built, "{part}");
        rig.keys("Ctrl+Z R");
        assert_eq!(rig.cells(), start);
    }
}

#[test]
fn carrying_back_keeps_other_edits_and_refuses_a_part_that_would_be_in_the_way() {
    let mut rig = with_cells(SOUTH_EAST);
    rig.send(Command::GoTo(80));
    rig.stroke(&[(50, 0), (52, 0)]);
    for (at, is_refused) in [(Point::new(8, 8), true), (Point::new(-20, 0), false)] {
        rig.send(Command::PasteText("2o$2o!".into()));
        rig.send(Command::PutPaste(at));
        rig.keys("Enter");
        let built = rig.cells();
        rig.keys("K");
        assert_eq!((rig.cells(), rig.at().1), (built, 80));
        assert_eq!(rig.said().contains("meet something"), is_refused, "{}", rig.said());
    }
}

#[test]
fn find_selects_each_copy_in_turn() {
    let mut rig = with_cells("2o8b2o$obo7b2o$bo6$11bo$10bobo$11b2o!");
    select(&mut rig, (0, 0), (3, 3));
    for (corner, said) in [(Point::new(10, 8), "Copy 2 of 2"), (Point::new(0, 0), "Copy 1 of 2")] {
        rig.keys("Ctrl+F");
        assert_eq!((rig.editor.selection.unwrap().min, rig.said()), (corner, said));
    }
}

#[test]
fn a_sweep_keeps_to_its_delays_moves_a_still_part_and_looks_for_an_object() {
    let mut rig = with_cells("bo$2bo$3o10$25b2o$25b2o!");
    select(&mut rig, (0, 0), (2, 2));
    let gallery = rig.swept(SweepOptions { delays: Some(5..=6), wanted: String::new() });
    assert!(gallery.tried == 66 && gallery.trials.iter().all(|it| (5..=6).contains(&it.delay)));

    rig.keys("Esc");
    select(&mut rig, (25, 12), (26, 13));
    let gallery = rig.swept(SweepOptions { delays: None, wanted: "Beehive".into() });
    assert_eq!(
        Vec::from_iter(gallery.trials.iter().map(|it| it.outcome.objects())),
        ["4 × beehive"]
    );
    rig.send(Command::TakeTrial(0));
    assert!(rig.outcome().starts_with("Leaves 4 × beehive."));

    rig.send(Command::Sweep(SweepOptions { delays: None, wanted: "behive".into() }));
    assert!(rig.said().contains("did you mean beehive?"), "{}", rig.said());
}
