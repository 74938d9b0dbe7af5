//! Known objects, lifespans and censuses.

use emberlife_base::executor::Blocking;
use emberlife_base::progress::Progress;
use emberlife_engine::{Ages, EngineChoice, Runtime, Universe};
use emberlife_formats::library::{self, Library};
use emberlife_formats::parse;
use emberlife_life::{Grid, Pattern, Point};

use super::budgets::DEFAULT_MAX;
use super::census::{Census, census};
use super::identify::{Identity, Kind, identify};

fn runtime() -> Runtime {
    Runtime::without_gpu(EngineChoice::Auto, Ages::Off)
}

fn known(id: &str) -> Pattern {
    Library::new(None).find(id).unwrap().pattern(&Default::default()).unwrap().pattern
}

fn identity(pattern: &Pattern) -> Identity {
    identify(&runtime(), pattern, DEFAULT_MAX, &Progress::idle()).unwrap()
}

fn counted(pattern: &Pattern, max: u64) -> Census {
    census(&runtime(), pattern, max, &Progress::idle()).unwrap()
}

fn objects(census: &Census) -> String {
    let counts = census
        .objects
        .iter()
        .map(|object| format!("{} {}", object.count, object.name.unwrap_or(&object.apgcode)));
    Vec::from_iter(counts).join(", ")
}

#[test]
fn the_r_pentomino_settles_at_1103_into_25_objects() {
    let census = counted(&known("r-pentomino"), 1103);
    assert_eq!((census.settled, census.population), (Some(1103), 116));
    assert_eq!(objects(&census), "8 block, 6 glider, 4 blinker, 4 beehive, 1 boat, 1 ship, 1 loaf");
    assert_eq!(counted(&known("r-pentomino"), 1102).settled, None);
}

#[test]
fn the_librarys_facts_are_found() {
    for entry in Library::new(None).entries() {
        let identified = || identity(&known(&entry.id));
        let facts = &entry.facts;
        if let Some(lifespan) = facts.lifespan {
            assert_eq!(identified().generation, Some(lifespan), "{}", entry.id);
        } else if facts.period.is_some() {
            let found = identified();
            let grows = matches!(entry.kind, library::Kind::Gun | library::Kind::Puffer);
            let kind = match (grows, (facts.dx, facts.dy) != (0, 0), facts.period) {
                (true, true, _) => Kind::Puffer,
                (true, false, _) => Kind::Gun,
                (false, true, _) => Kind::Spaceship,
                (false, false, Some(1)) => Kind::StillLife,
                (false, false, _) => Kind::Oscillator,
            };
            assert_eq!(
                (found.kind, found.period, found.dx, found.dy),
                (kind, facts.period, Some(facts.dx), Some(facts.dy)),
                "{}",
                entry.id
            );
        }
    }
}

#[test]
fn every_named_code_is_one_object_that_spells_itself() {
    for (code, name) in library::census_names().filter(|(code, _)| code.starts_with('x')) {
        let pattern = parse(code).unwrap();
        assert_eq!(identity(&pattern).apgcode.as_deref(), Some(code));
        assert_eq!(objects(&counted(&pattern, 1000)), format!("1 {name}"));
    }
}

#[test]
fn objects_are_one_only_if_they_need_each_other() {
    for (rle, expected) in [
        ("2ob2o$2ob2o!", "2 block"),
        ("o2bo$4o2$4o$o2bo!", "1 table on table"),
        ("2b3o2$o5bo$o5bo$o5bo2$2b3o!", "4 blinker"),
        ("bo5bo$2bo5bo$3o3b3o!", "2 glider"),
    ] {
        let census = counted(&parse(rle).unwrap(), 1000);
        assert_eq!((census.settled, objects(&census)), (Some(0), expected.into()));
    }
}

#[test]
fn a_glider_on_course_for_a_distant_block_has_not_settled() {
    let mut pattern = known("glider");
    for (x, y) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
        pattern.set_cell(2000 + x, 2000 + y, 1).unwrap();
    }
    assert_eq!(counted(&pattern, 5000).settled, None);
    assert!(counted(&pattern, 20_000).settled.is_some_and(|generation| generation > 7980));
}

#[test]
fn figures_are_those_that_are_published() {
    let figures = |id| {
        let Identity { heat, volatility, min_population, max_population, speed, .. } =
            identity(&known(id));
        format!(
            "{:.2} {:.2} {}-{} {}",
            heat.unwrap(),
            volatility.unwrap(),
            min_population.unwrap(),
            max_population.unwrap(),
            speed.unwrap_or_default()
        )
    };
    assert_eq!(
        ["blinker", "pulsar", "glider", "lwss"].map(figures),
        [
            "4.00 0.80 3-3 ",
            "42.67 0.73 48-72 ",
            "4.00 1.00 5-5 c/4 diagonal",
            "11.00 1.00 9-12 c/2 orthogonal"
        ]
    );
}

#[test]
fn an_object_across_the_edges_of_a_torus_is_whole() {
    let corners = [(-8, -8, 1), (7, -8, 1), (-8, 7, 1), (7, 7, 1)];
    let block = Pattern::from_cells(Default::default(), "T16".parse().unwrap(), corners).unwrap();
    assert_eq!(
        (objects(&counted(&block, 0)), identity(&block).name),
        ("1 block".into(), Some("block"))
    );
}

#[test]
fn an_object_across_a_twisted_edge_is_whole() {
    for grid in ["K16*,16", "K16,16*", "C16,16", "S16"] {
        let grid: Grid = grid.parse().unwrap();
        let block = [(3, -8), (4, -8), (3, -9), (4, -9)].map(|(x, y)| {
            let Point { x, y } = grid.source(Point::new(x, y)).unwrap();
            (x, y, 1)
        });
        let block = Pattern::from_cells(Default::default(), grid, block).unwrap();
        assert_eq!(objects(&counted(&block, 0)), "1 block", "{grid}");
    }
}

#[test]
fn where_the_seam_of_a_torus_falls_changes_nothing() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut coded = 0;
    for seed in 0..150 {
        let grid = random.choice(["T20,20", "T12,30", "T24+7,16", "T16,24-5", "T0,20"]).unwrap();
        let grid: Grid = grid.parse().unwrap();
        let mut soup = Pattern::new(Default::default(), grid);
        soup.fill([-6, -6, 5, 5], 0.4, seed).unwrap();
        let moved = |by: Point| {
            let wrapped =
                |(at, state): (Point, u8)| (grid.source(at.offset(by.x, by.y)).unwrap(), state);
            Pattern { cells: soup.cells.iter().map(wrapped).collect(), ..soup.clone() }
        };
        let answers = |pattern: &Pattern| {
            let identity = identify(&runtime(), pattern, 3000, &Progress::idle()).unwrap();
            (Identity { period_map: Vec::new(), ..identity }, counted(pattern, 3000).to_string())
        };
        let expected = answers(&soup);
        for _ in 0..3 {
            let by = Point::new(random.i64(0..30), random.i64(0..30));
            assert_eq!(answers(&moved(by)), expected, "{grid}, seed {seed}, moved by {by:?}");
        }
        if let Some([width, height]) = expected.0.box_size {
            assert!(width <= grid.rect().width() && height <= grid.rect().height(), "seed {seed}");
            coded += 1;
        }
    }
    assert!(coded > 75, "{coded}");
}

#[test]
fn objects_on_a_torus_are_coded_as_close_together_as_they_lie() {
    for body in ["2o3b2o$2o3b2o!", "2b2o13b2o$2b2o13b2o!"] {
        let text = format!("#CXRLE Pos=-10,0\nx = 0, y = 0, rule = B3/S23:T20,20\n{body}");
        let Identity { apgcode, box_size, .. } = identity(&parse(&text).unwrap());
        assert_eq!((apgcode.as_deref(), box_size), (Some("xs8_33x33"), Some([7, 2])));
    }
}

#[test]
fn a_generations_object_has_catagolues_code_and_opens_by_it() {
    let oscillator = "4.B$2.2AEC$.2A3ED$ABCHJHE$.2AB.2HF$2.AJ2.G$7.J!";
    for (rule, body, code) in [
        ("345/2/4", "CBA$CBA!", "xq1_11_66_22"),
        ("/2/3", "2A$2B!", "xq1_03_3"),
        ("23/3/11", oscillator, "xp32_ss2gzw11_wsfm76cg_x86668_wke2024_ws6i1_x1"),
        ("23/3/4", "2A$2A!", "xs4_33"),
    ] {
        let pattern = parse(&format!("x = 0, y = 0, rule = {rule}\n{body}")).unwrap();
        assert_eq!(identity(&pattern).apgcode.as_deref(), Some(code));
        let opened = identity(&parse(&format!("#r {rule}\n{code}")).unwrap());
        assert_eq!((opened.apgcode.as_deref(), opened.generation), (Some(code), Some(0)));
    }
    for (text, cause) in [("xq1_11_66_22", "--rule"), ("#r /2/3\nxq1_11_66_22", "does not have")] {
        let refusal = parse(text).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn an_object_is_not_spelt_where_catagolue_gives_up() {
    let code_of_barge = |side: i64| {
        let diagonals = (0..side - 1).flat_map(|at| [(at + 1, at, 1), (at, at + 1, 1)]);
        let barge = Pattern::from_cells(Default::default(), Grid::default(), diagonals).unwrap();
        identity(&barge).apgcode.unwrap()
    };
    assert!(code_of_barge(198).starts_with("xs394_"));
    assert_eq!([199, 211].map(code_of_barge), ["ov_s396", "ov_s420"]);
}

/// The objects' cells must be all of the world's, and the generation before must hold something
/// else.
#[test]
fn a_soup_is_its_objects_from_the_generation_given_and_no_sooner() {
    for seed in 0..40 {
        let mut pattern = Pattern::default();
        pattern.fill([-8, -8, 7, 7], 0.5, seed).unwrap();
        let Census { settled: Some(settled @ 1..), population, objects, .. } =
            counted(&pattern, 20_000)
        else {
            panic!("seed {seed}")
        };
        let mut universe = Universe::of(&runtime(), &pattern).block().unwrap();
        universe.advance(settled - 1).unwrap();
        assert_eq!(counted(&universe.pattern().unwrap(), 0).settled, None, "seed {seed}");
        universe.advance(1).unwrap();
        let places = Vec::from_iter(objects.iter().flat_map(|object| &object.places));
        let world = universe.pattern().unwrap().cells;
        assert!(
            world.population() == population.into()
                && world.iter().all(|(cell, _)| places.iter().any(|place| place.contains(cell))),
            "seed {seed}"
        );
    }
}
