//! Lanes, snapping, carrying parts back, finding copies, and the sweep's options.

use emberlife_analysis::lanes::Fit;
use emberlife_analysis::sweep::Gallery;
use emberlife_life::Turn;

use super::workbench::{select, with_cells};
use super::*;

const SOUTH_EAST: &str = "bo$2bo$3o!";

impl Rig {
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
fn a_part_on_a_stream_is_timed_by_the_leading_ship() {
    let mut rig = Rig::new(Some("gosper-gun"));
    rig.send(Command::GoTo(301));
    let front = rig.cells().bounds().unwrap().max;
    let fit = rig.offer("eater", front.x + 35, front.y + 35).unwrap();
    assert!((110..150).contains(&fit.arrival), "{}", fit.arrival);
}

#[test]
fn a_lane_that_is_not_followed_to_its_end_stops_at_what_is_in_its_way() {
    // The glider reaches the block long after the last look.
    let mut rig = with_cells("bo$2bo$3o19998$20000b2o$20000b2o!");
    assert!(rig.offer("eater", 19_000, 19_000).is_some());
    assert!(rig.offer("eater", 21_000, 21_000).is_none());
}

#[test]
fn a_loop_that_is_out_of_step_with_its_oscillators_is_not_called_closed() {
    let mut rig = with_cells(SOUTH_EAST);
    let mut aim = Point::new(40, 40);
    for _ in 0..3 {
        let lane = rig.offer("snark", aim.x, aim.y).unwrap().outputs[0];
        aim = lane.from.offset(70 * lane.heading.x, 70 * lane.heading.y);
        rig.keys("Enter");
    }
    for (id, period) in [("snark", 1), ("p7-bumper", 7), ("p8-bouncer", 8)] {
        let first = rig.offer(id, aim.x, aim.y).unwrap();
        let fitter =
            rig.editor.floating.as_ref().unwrap().snapping.clone().unwrap().fitter.unwrap();
        let fits = (-60..60).map(|by| fitter.nudged(&first, Point::new(by, 0)));
        // A bouncer changes the glider's colour, and so never leads back to its lane.
        let Some(fit) = fits.into_iter().find(|fit| fit.loop_period.is_some()) else {
            assert_eq!(id, "p8-bouncer");
            continue;
        };
        let length = fit.loop_period.unwrap();
        assert_eq!(fit.out_of_step_with, (length % period != 0).then_some(period), "{id}");
        assert_eq!(fit.out_of_step_with.is_some(), id == "p7-bumper", "{length}");
    }
}

#[test]
fn a_floating_conduit_shows_where_its_herschel_goes_in_and_comes_out() {
    let mut rig = Rig::empty();
    rig.offer("fx77", 20, -9);
    rig.keys("> X");
    let (input, outputs) = rig.editor.floating.as_ref().unwrap().signals().unwrap();
    rig.keys("Enter F2");
    for (cell, _) in input.iter() {
        rig.stroke(&[(cell.x, cell.y)]);
    }
    rig.send(Command::GoTo(77));
    assert_eq!(rig.cells().cropped(outputs[0].bounds().unwrap()), outputs[0]);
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
fn carrying_back_keeps_a_later_rule_or_grid_and_later_marks() {
    for (rule, state) in [("B36/S23", 0), ("B3/S23:T200,200", 0), ("LifeHistory", 4)] {
        let mut rig =
            with_cells(if state > 0 { "x=0,y=0,rule=LifeHistory\n2A$2A!" } else { "2o$2o!" });
        rig.send(Command::GoTo(10));
        if state > 0 {
            rig.keys("4");
            rig.stroke(&[(9, 9)]);
        } else {
            rig.send(Command::SetRule { spec: rule.parse().unwrap(), confirmed: true });
        }
        rig.send(Command::PasteText("2o$2o!".into()));
        rig.send(Command::PutPaste(Point::new(30, 0)));
        rig.keys("K");
        assert_eq!(rig.status().spec.to_string(), rule);
        assert_eq!(rig.cells().get(Point::new(9, 9)), state);
        rig.keys("R");
        assert_eq!(rig.cells().population(), 8);
    }
}

#[test]
fn find_looks_past_the_trails_of_history() {
    let mut rig = with_cells("x=0,y=0,rule=LifeHistory\n.A19.A$2.A19.A$3A17.3A!");
    rig.send(Command::GoTo(8));
    select(&mut rig, (0, 0), (6, 6));
    rig.keys("Ctrl+F");
    assert_eq!((rig.editor.selection.unwrap().min, rig.said()), (Point::new(22, 2), "Copy 2 of 2"));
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
    // A block can leave six blocks, but no two of them stand as a bi-block's do.
    assert!(rig.swept(SweepOptions { delays: None, wanted: "bi-block".into() }).trials.is_empty());
    assert_eq!(
        rig.swept(SweepOptions { delays: None, wanted: "honey farm".into() }).trials.len(),
        1
    );
    rig.send(Command::TakeTrial(0));
    assert!(rig.outcome().starts_with("Leaves 4 × beehive."));

    rig.send(Command::Sweep(SweepOptions { delays: None, wanted: "behive".into() }));
    assert!(rig.said().contains("did you mean beehive?"), "{}", rig.said());
}
