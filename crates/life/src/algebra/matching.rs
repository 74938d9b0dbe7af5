//! Finding a part in a pattern, and replacing it.
//!
//! A *form* is the part in one orientation, with its first cell at the origin. A form's *places* are
//! the cells of the pattern on which that first cell falls in a match.

use emberlife_base::error::{Error, Result};
use rustc_hash::FxHashSet;

use super::MOST_LISTED;
use crate::orientation::Orientation;
use crate::torus::Torus;
use crate::tree::{Forest, Keep, Root, Tree};
use crate::{Blend, Cells, Pattern, Point, Rect};

/// The cells that must be dead in a match, unless the part has them.
#[derive(Clone, Copy)]
enum Clearance {
    /// Those within so many cells of the part's, along each axis.
    Halo(u32),
    /// Those of the box round the part.
    Box,
}

impl Clearance {
    /// The box that holds every cell which is looked at, for a part in `bounds`.
    fn frame(self, bounds: Rect) -> Rect {
        match self {
            Self::Halo(halo) => bounds.grown(halo.into()),
            Self::Box => bounds,
        }
    }
}

struct Form {
    cells: Cells,
    bounds: Rect,
    orientation: Orientation,
    /// Where the first cell was once the part had been turned.
    first: Point,
}

/// The distinct forms of some parts. Of equal ones, the first is kept.
fn forms_of(parts: &[Pattern], orientations: &[Orientation]) -> Result<Vec<Form>> {
    let mut seen = FxHashSet::default();
    let mut forms = Vec::new();
    for part in parts {
        let whole = part.in_one_piece()?;
        for &orientation in orientations {
            let cells = whole.oriented(orientation);
            let (Some(first), Some(bounds)) = (cells.first(), cells.bounds()) else {
                return Err(Error::invalid("the part to find has no cells"));
            };
            let bounds = bounds.offset(-first.x, -first.y);
            if !Rect::PLANE.encloses(bounds) {
                return Err(Error::invalid("the part to find is more than 2^60 cells across"));
            }
            let cells = cells.moved(-first.x, -first.y);
            if seen.insert(cells.digest()) {
                forms.push(Form { cells, bounds, orientation, first });
            }
        }
    }
    Ok(forms)
}

/// A pattern that has been made ready for any number of forms to be looked for.
struct Finder {
    forest: Forest,
    world: Root,
    /// The box round the pattern's own cells. On a torus, `world` has copies of them round that.
    bounds: Rect,
    torus: Option<Torus>,
    clearance: Clearance,
}

impl Finder {
    /// `bounds` is the box round the pattern, and `reach` one round all the forms.
    fn new(pattern: &Pattern, bounds: Rect, reach: Rect, clearance: Clearance) -> Result<Self> {
        let torus = pattern.spec.grid.torus();
        let (forest, world) = match torus {
            Some(torus) => {
                let seen = bounds.plus(clearance.frame(reach));
                torus.unrolled(&pattern.cells, seen)?.to_forest(pattern.cells.highest_state())?
            }
            None => pattern.cells.to_forest(1)?,
        };
        Ok(Self { forest, world, bounds, torus, clearance })
    }

    fn places_of(&mut self, form: &Form) -> Result<Tree> {
        let frame = self.clearance.frame(form.bounds);
        let mut wanted = form.cells.add_to(&mut self.forest)?;
        let clear = match self.clearance {
            Clearance::Halo(0) => Root::EMPTY,
            Clearance::Halo(_) => {
                let round_a_cell = self.clearance.frame(Rect::sized(Point::default(), 1, 1));
                let square = self.forest.filled(round_a_cell);
                self.forest.convolved(wanted, square, round_a_cell, 1)?
            }
            Clearance::Box => self.forest.filled(frame),
        };
        if let Some(torus) = self.torus
            && !torus.can_hold(frame)
        {
            // The halo reaches round the torus to the part's other side, whose cells are no flaw.
            let on_grid = torus.wrapped(&form.cells, Point::default())?;
            wanted = torus.unrolled(&on_grid, frame)?.add_to(&mut self.forest)?;
        }
        let mut places = self.forest.shifts(self.world, wanted, clear, frame)?;
        if self.torus.is_some() {
            places = self.forest.cut(places, self.bounds, Keep::Inside);
        }
        Ok(Tree::copy_of(&self.forest, places))
    }
}

/// A form that has been found.
struct Found {
    form: Form,
    places: Tree,
}

fn count_of(found: &[Found]) -> u128 {
    found.iter().map(|found| found.places.population()).sum()
}

/// Each place in reading order, with the index of its form.
fn listed(found: &[Found]) -> Result<Vec<(Point, usize)>> {
    let count = count_of(found);
    if count > MOST_LISTED as u128 {
        return Err(Error::invalid(format!(
            "there are {count} matches, and only {MOST_LISTED} can be listed; count or replace \
             them, or crop the pattern first"
        )));
    }
    let mut list = Vec::with_capacity(count as usize);
    for (index, found) in found.iter().enumerate() {
        found.places.for_each_place(|at| list.push((at, index)));
    }
    list.sort_by_key(|(at, _)| (at.y, at.x));
    Ok(list)
}

impl Pattern {
    /// The forms of `parts` that this pattern has.
    fn search(&self, parts: &[Pattern], clearance: Clearance, turned: bool) -> Result<Vec<Found>> {
        let orientations =
            if turned { Orientation::under(&self.spec.rule) } else { vec![Orientation::UNTURNED] };
        let mut forms = forms_of(parts, &orientations)?;
        if let Clearance::Halo(halo) = clearance {
            self.check_halo(halo)?;
        }
        let room = self.spec.grid.rect();
        let highest = self.cells.highest_state();
        forms.retain(|form| room.has_room_for(form.bounds));
        forms.retain(|form| form.cells.highest_state() <= highest);
        let reach = forms.iter().map(|form| form.bounds).reduce(Rect::union);
        let (Some(bounds), Some(reach)) = (self.cells.bounds(), reach) else {
            return Ok(Vec::new());
        };
        let mut finder = Finder::new(self, bounds, reach, clearance)?;
        let mut found = Vec::new();
        for form in forms {
            let places = finder.places_of(&form)?;
            if places.population() > 0 {
                found.push(Found { form, places });
            }
        }
        Ok(found)
    }

    /// Each copy of `part` in this pattern, once and in its place. They come in the reading order of
    /// their first cells.
    ///
    /// A copy has the part's cells in their states, and every other cell within `halo` of those is
    /// dead. With `turned`, it may be turned or mirrored. On a torus it may cross the seams.
    pub fn matches(&self, part: &Pattern, halo: u32, turned: bool) -> Result<Vec<Pattern>> {
        self.matches_of_any(std::slice::from_ref(part), halo, turned)
    }

    /// As [`Self::matches`], for the copies of any of several parts.
    pub fn matches_of_any(
        &self,
        parts: &[Pattern],
        halo: u32,
        turned: bool,
    ) -> Result<Vec<Pattern>> {
        self.copies(&self.search(parts, Clearance::Halo(halo), turned)?)
    }

    /// How many matches [`Self::matches_of_any`] has, even if they are too many to list.
    pub fn count_matches(&self, parts: &[Pattern], halo: u32, turned: bool) -> Result<u128> {
        let found = self.search(parts, Clearance::Halo(halo), turned)?;
        let count = count_of(&found);
        // Only on a torus can two places give the same cells.
        if self.spec.grid.torus().is_some() && count <= MOST_LISTED as u128 {
            return Ok(self.copies(&found)?.len() as u128);
        }
        Ok(count)
    }

    /// The cells of each match.
    fn copies(&self, found: &[Found]) -> Result<Vec<Pattern>> {
        let places = listed(found)?;
        // A tree is moved without being copied, so all the matches of a form share one.
        let mut trees = Vec::new();
        for found in found {
            trees.push(Cells::from(found.form.cells.to_tree()?));
        }
        let mut copies = Vec::with_capacity(places.len());
        for (at, index) in places {
            copies.push(self.holding_moved(&trees[index], at)?);
        }
        if self.spec.grid.torus().is_some() {
            // A part that repeats round the torus has the same cells from several places.
            let mut seen = FxHashSet::default();
            copies.retain(|copy| seen.insert(copy.digest()));
        }
        Ok(copies)
    }

    /// Each `(dx, dy)` by which `part` can be shifted so that every cell in its box, dead or not,
    /// is as in this pattern. On a torus the box may cross the seams.
    pub fn find(&self, part: &Pattern) -> Result<Vec<(i64, i64)>> {
        let found = self.search(std::slice::from_ref(part), Clearance::Box, false)?;
        let shift = |(at, index): (Point, usize)| {
            let first = found[index].form.first;
            (at.x - first.x, at.y - first.y)
        };
        Ok(listed(&found)?.into_iter().map(shift).collect())
    }

    /// This pattern with each of the [matches](Self::matches) of `old` taken out, and `new` put in.
    /// That is moved and turned as `old` was, so the two keep their places relative to each other.
    ///
    /// Every match is found before any is changed. If several orientations of `old` are alike, only
    /// the first is used, and the unturned one comes first.
    pub fn replace(
        &self,
        old: &Pattern,
        new: &Pattern,
        halo: u32,
        turned: bool,
    ) -> Result<Pattern> {
        self.spec.check_fit(None, new.cells.highest_state())?;
        let found = self.search(std::slice::from_ref(old), Clearance::Halo(halo), turned)?;
        let new = new.in_one_piece_near(old)?;
        let mut taken = Vec::new();
        let mut given = Vec::new();
        for Found { form, places } in found {
            let places = Cells::from(places);
            taken.push(self.stamped(&places, &form.cells, Point::default())?);
            let by = Point::new(-form.first.x, -form.first.y);
            given.push(self.stamped(&places, &new.oriented(form.orientation), by)?);
        }
        // The pattern has every cell that is taken, so those cancel.
        let rest = self.cells.blended(&Cells::union_of(&taken)?, Blend::Xor)?;
        self.holding(rest.blended(&Cells::union_of(&given)?, Blend::Or)?)
    }

    /// The cells in one piece. On a torus, they are moved by whole laps to be nearest to `other`.
    fn in_one_piece_near(&self, other: &Pattern) -> Result<Cells> {
        let cells = self.in_one_piece()?;
        let Some(torus) = self.spec.grid.torus() else { return Ok(cells) };
        let (Some(own), Some(other)) = (cells.bounds(), other.in_one_piece()?.bounds()) else {
            return Ok(cells);
        };
        let apart = own.centre().offset(-other.centre().x, -other.centre().y);
        let least = torus.wrap(torus.shortened(apart));
        Ok(cells.moved(least.x - apart.x, least.y - apart.y))
    }
}
