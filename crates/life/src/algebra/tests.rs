//! Checks the algebra against plain versions that go cell by cell.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use crate::orientation::Orientation;
use crate::{COORDINATE_LIMIT, Cell, Cells, Grid, Pattern, Point, Rect, Shape};

const GRIDS: [&str; 7] = ["", "", "T24,24", "T37,21", "T30+7,22", "T20,26-3", "T0,19"];
const GLIDER: &str = ".O. ..O OOO";

fn on_plane(cells: Cells) -> Pattern {
    Pattern { cells, ..Pattern::new("B2/S/C6".parse().unwrap(), Grid::default()) }
}

fn picture(rows: &str) -> Pattern {
    on_plane(Cells::picture(rows))
}

fn shape(pattern: &Pattern) -> Shape {
    Shape::of(&pattern.cells)
}

/// The same cells as tiles, or as a tree with its centre anywhere.
fn in_any_storage(rng: &mut Rng, pattern: Pattern) -> Pattern {
    if rng.bool() {
        return pattern;
    }
    let (dx, dy) = (rng.i64(-99..99), rng.i64(-99..99));
    let tree = pattern.cells.moved(dx, dy).to_tree().unwrap().moved(-dx, -dy);
    Pattern { cells: tree.into(), ..pattern }
}

/// A few cells in a box of `side`, near the origin.
fn random_part(rng: &mut Rng, side: i64, highest: u8) -> Pattern {
    let corner = Point::new(rng.i64(-9..9), rng.i64(-9..9));
    let count = rng.usize(1..6);
    let cell = |_| (corner.offset(rng.i64(0..side), rng.i64(0..side)), rng.u8(1..=highest));
    let part = on_plane((0..count).map(cell).collect());
    in_any_storage(rng, part)
}

/// The part turned, then moved, and then wrapped.
fn placed(part: &Pattern, orientation: Orientation, by: Point, grid: Grid) -> Shape {
    let place = |(at, state)| {
        let at = orientation.of_point(at).offset(by.x, by.y);
        Cell::new(grid.source(at).unwrap(), state)
    };
    part.cells.iter().map(place).collect()
}

/// One trial: a world with copies of a part in it, some of which are spoilt by others or by noise.
struct Case {
    rng: Rng,
    world: Pattern,
    part: Pattern,
    highest: u8,
    halo: u32,
    turned: bool,
}

fn cases() -> impl Iterator<Item = Case> {
    (0..280).map(|seed| {
        let mut rng = Rng::with_seed(seed);
        let name = GRIDS[seed as usize % GRIDS.len()];
        let grid: Grid = if name.is_empty() { Grid::default() } else { name.parse().unwrap() };
        let highest = if rng.bool() { 1 } else { 5 };
        let side = rng.choice([2, 3, 5, if grid.is_plane() { 70 } else { 19 }]).unwrap();
        let part = random_part(&mut rng, side, highest);
        let reach = rng.choice([12, 40, 150]).unwrap();
        let mut world = on_plane(Cells::default());
        world.spec.grid = grid;
        for _ in 0..rng.usize(0..16) {
            let copy = if rng.u8(..4) == 0 { &random_part(&mut rng, 4, highest) } else { &part };
            let orientation = Orientation::ALL[rng.usize(..16).saturating_sub(8)];
            let by = Point::new(rng.i64(-reach..reach), rng.i64(-reach..reach));
            for cell in placed(copy, orientation, by, grid).iter() {
                world.cells.set(cell.at(), cell.state);
            }
        }
        let world = in_any_storage(&mut rng, world);
        let halo = rng.choice([0, 1, 1, 2, 3, 17]).unwrap();
        Case { turned: rng.bool(), rng, world, part, highest, halo }
    })
}

impl Case {
    /// The orientation and the shift of each match. Of orientations that are alike, only the first is
    /// tried.
    fn plain_matches(&self) -> Vec<(Orientation, Point)> {
        let grid = self.world.grid();
        let world = shape(&self.world);
        let mut tried = Vec::new();
        let mut found = Vec::new();
        for &orientation in &Orientation::ALL[..if self.turned { 8 } else { 1 }] {
            let form = placed(&self.part, orientation, Point::default(), Grid::default());
            if tried.contains(&form.anchored().0) {
                continue;
            }
            tried.push(form.anchored().0);
            for cell in world.iter() {
                let by = Point::new(cell.x - form[0].x, cell.y - form[0].y);
                let copy = placed(&self.part, orientation, by, grid);
                let is_there = copy.iter().all(|cell| world.binary_search(cell).is_ok());
                let is_stranger = |other: &&Cell| !copy.contains(other);
                let is_near = |other: &Cell| copy.iter().any(|own| self.are_near(own, other));
                if is_there && !world.iter().filter(is_stranger).any(is_near) {
                    found.push((orientation, by));
                }
            }
        }
        found
    }

    fn are_near(&self, one: &Cell, other: &Cell) -> bool {
        let reach = Rect::spanning(one.at(), one.at()).grown(self.halo.into());
        let Some(torus) = self.world.grid().torus() else { return reach.contains(other.at()) };
        let [across, down] = torus.laps().map(Option::unwrap_or_default);
        Rect::centred(5, 5).points().any(|Point { x, y }| {
            reach.contains(other.at().offset(x * across.x + y * down.x, x * across.y + y * down.y))
        })
    }
}

#[test]
fn matches_are_those_of_a_search_cell_by_cell() {
    let mut total = 0;
    for case in cases() {
        let Case { world, part, halo, turned, .. } = &case;
        let copy = |(orientation, by)| placed(part, orientation, by, world.grid()).to_vec();
        let expected = BTreeSet::from_iter(case.plain_matches().into_iter().map(copy));
        let matches = world.matches(part, *halo, *turned).unwrap();
        let mut found = Vec::from_iter(matches.iter().map(|copy| shape(copy).to_vec()));
        if world.grid().is_plane() {
            assert!(found.is_sorted_by_key(|cells| (cells[0].y, cells[0].x)));
        }
        found.sort();
        assert_eq!(found, Vec::from_iter(expected));
        let count = world.count_matches(std::slice::from_ref(part), *halo, *turned).unwrap();
        assert_eq!(count, found.len() as u128);
        total += count;
    }
    assert!(total > 500, "only {total} matches were tried");
}

#[test]
fn find_wants_the_whole_box_of_the_part() {
    for Case { world, part, .. } in cases() {
        let first = shape(&part)[0];
        let is_match = |&(dx, dy): &(i64, i64)| {
            part.cells.bounds().unwrap().points().all(|at| {
                let seen = world.grid().source(at.offset(dx, dy)).unwrap();
                world.cells.get(seen) == part.cells.get(at)
            })
        };
        let cells = shape(&world);
        let likely = cells.iter().filter(|cell| cell.state == first.state);
        let shifts = likely.map(|cell| (cell.x - first.x, cell.y - first.y));
        assert_eq!(world.find(&part).unwrap(), Vec::from_iter(shifts.filter(is_match)));
    }
}

#[test]
fn replacing_takes_out_every_match_and_then_puts_in_the_new_part() {
    for mut case in cases() {
        let new = random_part(&mut case.rng, 6, 1);
        let Case { world, part, halo, turned, .. } = &case;
        let mut expected = shape(world).to_cells();
        let matches = case.plain_matches();
        for (cells, state) in [(part, 0), (&new, 1)] {
            for &(orientation, by) in &matches {
                for cell in placed(cells, orientation, by, world.grid()).iter() {
                    expected.set(cell.at(), state);
                }
            }
        }
        assert_eq!(world.replace(part, &new, *halo, *turned).unwrap().cells, expected);
    }
}

#[test]
fn a_convolution_has_a_copy_at_each_cell_and_the_higher_state_wins() {
    for Case { world, part, .. } in cases() {
        let mut expected = Cells::default();
        for (by, _) in world.cells.iter() {
            for cell in placed(&part, Orientation::UNTURNED, by, world.grid()).iter() {
                expected.set(cell.at(), cell.state.max(expected.get(cell.at())));
            }
        }
        assert_eq!(world.convolve(&part).unwrap().cells, expected);
    }
}

#[test]
fn components_are_those_of_a_flood_fill() {
    for case in cases() {
        let mut unvisited = shape(&case.world).to_vec();
        let mut expected = Vec::new();
        while !unvisited.is_empty() {
            let mut component = vec![unvisited.remove(0)];
            let mut next = 0;
            while let Some(&cell) = component.get(next) {
                component.extend(unvisited.extract_if(.., |other| case.are_near(&cell, other)));
                next += 1;
            }
            expected.push(Shape::from_iter(component));
        }
        let components = case.world.components(case.halo).unwrap();
        assert_eq!(Vec::from_iter(components.iter().map(shape)), expected);
    }
}

#[test]
fn a_union_has_the_last_state_that_any_part_gives_a_cell() {
    for Case { mut rng, world, highest, .. } in cases().take(60) {
        let mut parts = vec![on_plane(world.cells)];
        for _ in 0..rng.usize(..9) {
            let mut part = random_part(&mut rng, 5, highest);
            if rng.u8(..4) == 0 {
                part.fill([-20, -20, 20, 20], 0.5, rng.u64(..)).unwrap();
            }
            parts.push(part);
        }
        let expected: Cells = parts.iter().flat_map(|part| part.cells.iter()).collect();
        assert_eq!(Pattern::union_of(&parts).unwrap().cells, expected);
    }
    assert_eq!(Pattern::union_of([]).unwrap(), Pattern::default());
}

#[test]
fn layers_and_coords_list_the_cells_that_they_should() {
    for Case { world, .. } in cases() {
        let cells = shape(&world);
        assert_eq!(world.coords().unwrap(), Vec::from_iter(cells.iter().map(|it| [it.x, it.y])));
        let odd = cells.iter().filter(|cell| cell.state % 2 == 1);
        let layer = world.layer(&[1, 3, 5]).unwrap();
        assert_eq!(layer.cells, odd.map(|cell| (cell.at(), 1)).collect());
        assert_eq!((layer.rule().states(), layer.grid()), (2, world.grid()));
    }
}

#[test]
fn every_position_and_orientation_has_one_canonical_form() {
    let mut forms = BTreeMap::new();
    for Case { mut rng, world, .. } in cases() {
        let canonical = world.canonical().unwrap();
        let is_square = world.grid().width() == world.grid().height();
        let orientation = Orientation::ALL[if is_square { rng.usize(..8) } else { 2 }];
        let by = Point::new(rng.i64(-999..999), rng.i64(-999..999));
        let cells = placed(&world, orientation, by, world.grid()).to_cells();
        let other = in_any_storage(&mut rng, Pattern { cells, ..world.cleared() });
        assert_eq!(other.canonical().unwrap(), canonical);
        assert_eq!(canonical.population(), world.population());
        assert!(canonical.bounds().is_none_or(|bounds| bounds[..2] == [0, 0]));
        let earlier = forms.entry(canonical.digest()).or_insert(canonical.cells.clone());
        assert_eq!(*earlier, canonical.cells);
    }
}

#[test]
fn a_canonical_form_is_the_same_in_every_release() {
    assert_eq!(picture(GLIDER).canonical().unwrap().cells, Cells::picture("OO. O.O O.."));
}

#[test]
fn on_a_hexagonal_lattice_no_turn_parts_two_neighbours() {
    let hexagonal = |cells| Pattern {
        cells: Cells::picture(cells),
        ..Pattern::new("B2/S34H".parse().unwrap(), Grid::default())
    };
    let (touching, apart) = (hexagonal("O. .O"), hexagonal(".O O."));
    assert_eq!(touching.canonical().unwrap(), touching);
    assert_eq!(apart.canonical().unwrap(), apart);
    assert_eq!(touching.matches(&apart, 1, true).unwrap(), []);
    assert_eq!(hexagonal("OO").matches(&hexagonal("O O"), 1, true).unwrap().len(), 1);
}

/// The part repeated 2^`doublings` times each way, every `step` cells.
fn lattice(part: &Pattern, step: i64, doublings: u32) -> Pattern {
    let mut cells = Pattern { cells: part.cells.to_tree().unwrap().into(), ..part.cleared() };
    for apart in (0..doublings).map(|doubling| step << doubling) {
        cells = cells.union(&cells.shifted(apart, 0).unwrap()).unwrap();
        cells = cells.union(&cells.shifted(0, apart).unwrap()).unwrap();
    }
    cells
}

#[test]
fn a_huge_regular_pattern_is_worked_on_without_being_listed() {
    let glider = picture(GLIDER);
    let block = picture("OO OO");
    let gliders = lattice(&glider, 8, 40);
    let blocks = lattice(&block, 8, 40);
    assert_eq!(gliders.count_matches(std::slice::from_ref(&glider), 1, true).unwrap(), 1 << 80);
    assert_eq!(gliders.replace(&glider, &block, 1, true).unwrap(), blocks);
    assert_eq!(lattice(&picture("O"), 8, 40).convolve(&glider).unwrap(), gliders);
    let half = lattice(&glider, 8, 39);
    assert_eq!(gliders.count_matches(&[half], 2, false).unwrap(), ((1 << 39) + 1u128).pow(2));
    assert_eq!(gliders.matches(&gliders, 1, false).unwrap(), std::slice::from_ref(&gliders));
    let both = gliders.union(&block.shifted(-50, -50).unwrap()).unwrap();
    assert_eq!(both.components(7).unwrap(), [block.shifted(-50, -50).unwrap(), gliders.clone()]);
    let turned = gliders.transformed([0, 1, 1, 0]).unwrap().shifted(5, -9).unwrap();
    assert_eq!(turned.canonical().unwrap(), gliders.canonical().unwrap());

    let advice = |error: emberlife_base::error::Error| error.to_string().contains("crop");
    assert!(gliders.matches(&glider, 1, false).is_err_and(advice));
    assert!(gliders.components(1).is_err_and(advice));
    assert!(gliders.coords().is_err_and(advice));
}

#[test]
fn cells_at_the_coordinate_limit_and_the_widest_halo_do_not_overflow() {
    let block = picture("OO OO");
    let [near, far] = [-COORDINATE_LIMIT, COORDINATE_LIMIT - 1];
    let corners = [(near, near), (far, near), (near, far), (far, far)];
    let corners = corners.map(|(x, y)| block.shifted(x, y).unwrap());
    let world = Pattern::union_of(&corners).unwrap();
    assert_eq!(world.matches(&corners[3], u32::MAX, true).unwrap(), corners);
    assert_eq!(world.components(u32::MAX).unwrap(), corners);
    assert_eq!(world.replace(&corners[0], &corners[0], 1, true).unwrap(), world);
    assert!(world.replace(&corners[0], &corners[3], 1, false).is_err());
    assert!(world.convolve(&world).is_err());
    assert!(world.canonical().is_err());
    assert!(world.matches(&world, 1, false).is_err());
}

#[test]
fn bad_arguments_are_refused() {
    let mut torus = picture(GLIDER);
    torus.set_grid("T8,8".parse().unwrap()).unwrap();
    let message = |result: emberlife_base::error::Result<()>| result.unwrap_err().to_string();
    assert!(message(torus.matches(&torus.cleared(), 1, false).map(drop)).contains("no cells"));
    assert!(message(torus.components(9).map(drop)).contains("wider than the 8 x 8 torus"));
    assert!(message(torus.convolve(&picture("O.......O")).map(drop)).contains("does not fit"));
    assert!(message(torus.layer(&[0]).map(drop)).contains("state 0"));
    assert!(message(torus.layer(&[6]).map(drop)).contains("no state 6"));
}
