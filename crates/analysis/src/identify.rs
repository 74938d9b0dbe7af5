//! Says what kind of pattern something is, and gives its figures.
//!
//! An *ending* is how a world's run was judged. A *group* in it is cells that repeat when they are
//! alone, at some place and time. A *layout* is one way to lay the groups of a torus on the plane.
//!
//! *Heat* is the mean number of cells that change in a generation. *Volatility* is the share of an
//! oscillator's cells that change, and *strict* volatility the share that have its full period.

use std::fmt;

use emberlife_base::error::Result;
use emberlife_base::progress::Progress;
use emberlife_engine::Runtime;
use emberlife_engine::small_world::SmallWorld;
use emberlife_formats::library::{census_name, speed};
use emberlife_life::{Grid, Pattern, Point, Shape};
use serde::Serialize;

use super::apgcode::{MOST_CELLS_SPELT, order};
use super::budgets::most_cells;
use super::judgement::{Ending, GivenUp, Growth, Judgement, Repeat};
use super::measures::Measures;
use super::objects::Group;
use super::orbit::Analyser;
use super::phases::Phases;
use super::settling::{LeaveGrowth, check_fitness, check_length, judge};
use super::torus::RingGrid;
use super::whole::{Whole, judge_whole};
use super::worlds::{Evolving, LargeWorld};

/// A pattern of more cells than this is often one great ship, which is quicker to follow whole than
/// to take apart.
const LARGE_PATTERN: u128 = 100_000;
/// The most cells, over all the phases of a period, for which figures such as the heat are given.
const MOST_MEASURED: u64 = 1 << 25;

/// What a pattern does in the long run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(target_family = "wasm", derive(serde::Deserialize))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// It comes to stay as it is.
    StillLife,
    /// It comes back in the same place.
    Oscillator,
    /// It comes back in another place.
    Spaceship,
    /// It stays in place and sends out ships.
    Gun,
    /// It travels and leaves things behind.
    Puffer,
    /// It turns into periodic objects, of which some fly away from the others.
    Settles,
    /// Every cell dies.
    Dies,
    /// None of these was seen before it reached the limit or exploded.
    #[default]
    Unknown,
}

/// What kind of pattern something is. A figure that does not apply is `None`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(target_family = "wasm", derive(serde::Deserialize))]
#[non_exhaustive]
pub struct Identity {
    /// What it does in the long run.
    pub kind: Kind,
    /// The generations after which it repeats.
    pub period: Option<u64>,
    /// The cells that it moves to the right in a period.
    pub dx: Option<i64>,
    /// The cells that it moves down in a period.
    pub dy: Option<i64>,
    /// The generation from which it repeats, or at which it settles or dies.
    pub generation: Option<u64>,
    /// Catagolue's name for it, such as `xq4_153`.
    pub apgcode: Option<String>,
    /// Its common name, such as `glider`.
    #[serde(skip_deserializing)]
    pub name: Option<&'static str>,
    /// Such as `c/4 diagonal`.
    pub speed: Option<String>,
    /// The mean number of cells that change in a generation.
    pub heat: Option<f64>,
    /// Of the cells that are ever live, the share that change.
    pub volatility: Option<f64>,
    /// The fewest cells in any phase.
    pub min_population: Option<u64>,
    /// The most cells in any phase.
    pub max_population: Option<u64>,
    /// The generations after which it first comes back, perhaps rotated or reflected.
    #[serde(rename = "mod")]
    pub modulus: Option<u64>,
    /// The width and height of the box that an oscillator stays in, or of a spaceship's widest and
    /// highest phases.
    #[serde(rename = "box")]
    pub box_size: Option<[i64; 2]>,
    /// Of the cells that an oscillator uses, the share that have its full period.
    pub strict_volatility: Option<f64>,
    /// The isotropic rule with the fewest conditions under which it does the same.
    pub min_rule: Option<String>,
    /// The one with the most. It does the same under every rule between the two.
    pub max_rule: Option<String>,
    /// Each cell that an oscillator uses, with that cell's own period.
    #[serde(skip)]
    #[doc(hidden)]
    pub period_map: Vec<(Point, u64)>,
    /// Whether the kind and the period are certain to hold for ever.
    pub proved: bool,
    /// Why they are not, if they are not.
    pub reason: Option<String>,
}

impl Identity {
    fn proved(kind: Kind, generation: u64) -> Self {
        Self { kind, generation: Some(generation), proved: true, ..Self::default() }
    }

    fn with_repeat(self, Repeat { period, shift }: Repeat) -> Self {
        Self {
            period: Some(period),
            dx: Some(shift.x),
            dy: Some(shift.y),
            speed: speed(shift, period),
            ..self
        }
    }

    fn of_growth(growth: Growth) -> Self {
        let kind = if growth.is_gun() { Kind::Gun } else { Kind::Puffer };
        let identity =
            Self { kind, proved: growth.is_proved, reason: growth.doubt(), ..Self::default() };
        identity.with_repeat(growth.engine)
    }

    /// A world that repeats from `generation` on.
    fn of_repeat(repeat: Repeat, generation: u64, population: u128) -> Self {
        let kind = match repeat.period {
            _ if population == 0 => return Self::proved(Kind::Dies, generation),
            _ if repeat.shift != Point::default() => Kind::Spaceship,
            1 => Kind::StillLife,
            _ => Kind::Oscillator,
        };
        Self::proved(kind, generation).with_repeat(repeat)
    }

    fn unknown(given_up: GivenUp) -> Self {
        Self { reason: Some(given_up.to_string()), ..Self::default() }
    }

    fn set_code(&mut self, code: String) {
        self.name = census_name(&code);
        self.apgcode = Some(code);
    }

    /// Adds the code and the figures of groups that repeat together every `period` generations.
    fn measure(
        &mut self,
        analyser: &mut Analyser,
        groups: &[Group],
        world: &SmallWorld,
        period: u64,
        progress: &Progress,
    ) -> Result<()> {
        // A lone object has its code already. Several are coded together as one pattern.
        let mut parts = groups.iter().flat_map(|group| &group.orbit.parts);
        let lone_code = match (parts.next(), parts.next()) {
            (Some(only), None) => Some(only.code.to_string()),
            _ => None,
        };
        if let Some(code) = &lone_code {
            self.set_code(code.clone());
        }
        if period.saturating_mul(world.population()) > MOST_MEASURED {
            return Ok(());
        }
        // On a torus the groups can be laid flat in several ways. The one with the least code wins.
        let mut best: Option<(String, Phases)> = None;
        for cells in layouts(groups, world, period) {
            let Some(phases) = analyser.phases(&cells, world.generation, period)? else { continue };
            let code = match &lone_code {
                Some(code) => code.clone(),
                None => analyser.coder.code(&phases, progress)?,
            };
            if best.as_ref().is_none_or(|(best, _)| order(&code, best).is_lt()) {
                best = Some((code, phases));
            }
            // No other layout of so many cells would have a spelling either.
            if cells.len() > MOST_CELLS_SPELT {
                break;
            }
        }
        let Some((code, phases)) = best else { return Ok(()) };
        self.set_code(code);
        let most_cells = most_cells(&analyser.stepper.runtime);
        if let Some(measures) = Measures::of(&phases, &analyser.coder, most_cells, progress)? {
            self.set_measures(measures, &phases, world.spec.grid);
        }
        Ok(())
    }

    /// Copies in the figures of one cycle, and works out the volatilities.
    fn set_measures(&mut self, measures: Measures, phases: &Phases, grid: Grid) {
        self.min_population = Some(measures.min_population);
        self.max_population = Some(measures.max_population);
        self.heat = Some(measures.heat);
        self.modulus = Some(measures.modulus);
        // Objects that reach right round a torus overlap themselves when it is laid flat.
        let room = grid.rect();
        let within_grid =
            |[width, height]: [i64; 2]| [width.min(room.width()), height.min(room.height())];
        self.box_size = measures.box_size.map(within_grid);
        if let Some([least, most]) = &measures.rules {
            self.min_rule = Some(least.to_string());
            self.max_rule = Some(most.to_string());
        }
        if phases.moves() {
            // A ship leaves every cell that it uses, so all of them change.
            self.volatility = Some(1.0);
            return;
        }
        // `own` is the period of one cell by itself.
        self.volatility = Some(measures.share_of_cells(|own| own > 1));
        let strict = measures.share_of_cells(|own| own > 1 && own == phases.period());
        self.strict_volatility = Some(strict);
        self.period_map = measures.period_map;
    }

    /// What kind of pattern an ending shows, with the figures of one that repeats as a whole.
    fn of_ending(analyser: &mut Analyser, ending: Ending, progress: &Progress) -> Result<Self> {
        let Ending { judgement, world, groups, others, .. } = ending;
        let generation = world.generation;
        // This is how the objects would repeat together on the plane, if they would.
        let groups_repeat = if others.is_empty() { Group::common_repeat(&groups) } else { None };
        let repeat = match (judgement, groups_repeat) {
            (Judgement::Grows(growth), _) => return Ok(Self::of_growth(growth)),
            (Judgement::Unknown(given_up), _) => return Ok(Self::unknown(given_up)),
            _ if world.population() == 0 => return Ok(Self::proved(Kind::Dies, generation)),
            // Oscillators that swap phases across a torus only look as if they had moved.
            (Judgement::Repeats(whole), Some(resting))
                if whole.shift != Point::default() && resting.shift == Point::default() =>
            {
                resting
            }
            (Judgement::Repeats(whole), _) => whole,
            (Judgement::Objects, Some(repeat)) => repeat,
            (Judgement::Objects, None) if Group::have_one_velocity(&groups) => {
                // The objects repeat together, but only after more generations than can be counted.
                let kind = if groups[0].orbit.moves() { Kind::Spaceship } else { Kind::Oscillator };
                return Ok(Self::proved(kind, generation));
            }
            (Judgement::Objects, None) => return Ok(Self::proved(Kind::Settles, generation)),
        };
        let mut identity = Self::of_repeat(repeat, generation, world.population().into());
        // The figures are worked out on the plane, so they hold only if the period is the same
        // there.
        if groups_repeat.is_some_and(|on_plane| on_plane.period == repeat.period) {
            identity.measure(analyser, &groups, &world, repeat.period, progress)?;
        }
        Ok(identity)
    }

    /// A few words on what it does.
    #[doc(hidden)]
    pub fn finding(&self) -> String {
        let period = self.period.map_or("above 2^64".into(), |period| period.to_string());
        let generation = self.generation.unwrap_or(0);
        // A ship whose period is too long to count has no displacement to go with it.
        let moving = match (self.dx, self.dy) {
            (Some(dx), Some(dy)) => format!("moving ({dx}, {dy})"),
            _ => "moving".into(),
        };
        let since =
            if generation > 0 { format!(", from generation {generation}") } else { String::new() };
        let doubt = if self.proved { "" } else { ", not proved" };
        match self.kind {
            Kind::StillLife => format!("still life{since}"),
            Kind::Oscillator => format!("oscillator, period {period}{since}"),
            Kind::Spaceship => format!("spaceship, period {period}, {moving}{since}"),
            Kind::Gun => format!("gun, period {period}{doubt}"),
            Kind::Puffer => format!("puffer, period {period}, {moving}{doubt}"),
            Kind::Settles => format!("settles at generation {generation}, with ships escaping"),
            Kind::Dies => format!("dies at generation {generation}"),
            Kind::Unknown => "unknown".into(),
        }
    }

    /// The finding, and why it is not certain if it is not.
    #[doc(hidden)]
    pub fn headline(&self) -> String {
        match &self.reason {
            Some(reason) => format!("{}: {reason}", self.finding()),
            None => self.finding(),
        }
    }

    /// The figures that apply, with their labels.
    #[doc(hidden)]
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let range = |(least, most): (u64, u64)| {
            if least == most { least.to_string() } else { format!("{least} to {most}") }
        };
        let is_still = self.kind == Kind::StillLife;
        let changing = |figure: Option<f64>| {
            if is_still { None } else { figure.map(|figure| format!("{figure:.2}")) }
        };
        let modulus = if is_still { None } else { self.modulus };
        let facts = [
            ("name", self.name.map(String::from)),
            ("apgcode", self.apgcode.clone()),
            ("speed", self.speed.clone()),
            ("population", self.min_population.zip(self.max_population).map(range)),
            ("heat", changing(self.heat)),
            ("volatility", changing(self.volatility)),
            ("strict vol.", changing(self.strict_volatility)),
            ("mod", modulus.map(|modulus| modulus.to_string())),
            ("box", self.box_size.map(|[width, height]| format!("{width} x {height}"))),
            ("min rule", self.min_rule.clone()),
            ("max rule", self.max_rule.clone()),
        ];
        facts.into_iter().filter_map(|(label, value)| Some((label, value?))).collect()
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.headline())?;
        self.facts().iter().try_for_each(|(label, value)| write!(f, "\n{label:<12}{value}"))
    }
}

/// The ways in which the groups of a world can be seen as one pattern on the plane. A torus has no
/// corner to measure from, so there they are the ways that give the smallest box.
fn layouts<'a>(
    groups: &'a [Group],
    world: &SmallWorld,
    period: u64,
) -> impl Iterator<Item = Shape> + use<'a> {
    let generation = world.generation;
    // A layout is a move for each group.
    let layouts = match RingGrid::of(world.spec.grid) {
        Some(torus) => {
            let boxes = Vec::from_iter(groups.iter().map(|group| group.course().rect));
            // Each layout is run for a whole period to find its code.
            let most_layouts = MOST_MEASURED / (period * world.population());
            torus.tightest_layouts(&boxes, most_layouts as usize)
        }
        None => vec![vec![Point::default(); groups.len()]],
    };
    layouts.into_iter().map(move |moves| {
        let placed = groups.iter().zip(moves);
        placed.flat_map(|(group, by)| group.cells(generation).map(move |it| it.moved(by))).collect()
    })
}

/// Runs a pattern for up to `max` generations, and says what kind it is.
pub fn identify(
    runtime: &Runtime,
    pattern: &Pattern,
    max: u64,
    progress: &Progress,
) -> Result<Identity> {
    let pattern = &*pattern.bare();
    check_length(pattern, max)?;
    Analyser::lend(runtime, &pattern.spec.rule, |analyser| {
        let can_be_taken_apart = check_fitness(runtime, pattern).is_ok();
        if !can_be_taken_apart {
            return identify_whole(analyser, pattern, max, progress);
        }
        if pattern.population() > LARGE_PATTERN && pattern.spec.grid.is_plane() {
            // With a limit of 0, this finds only a pattern that repeats already, within a round.
            let as_it_is = identify_whole(analyser, pattern, 0, progress)?;
            if as_it_is.proved {
                return Ok(as_it_is);
            }
        }
        let ending =
            judge(analyser, SmallWorld::of(pattern), max, LeaveGrowth::AtItsProof, progress)?;
        Identity::of_ending(analyser, ending, progress)
    })
}

/// Looks only for a repeat of the whole pattern, which is not taken apart.
fn identify_whole(
    analyser: &mut Analyser,
    pattern: &Pattern,
    max: u64,
    progress: &Progress,
) -> Result<Identity> {
    // The world's own engine keeps it within the memory budget.
    let most_cells = u128::MAX;
    let Whole { ending, world, .. } =
        judge_whole(&mut analyser.stepper, LargeWorld::of(pattern), max, most_cells, progress)?;
    Ok(match ending {
        Ok(repeat) => Identity::of_repeat(repeat, world.generation(), world.population()),
        Err(given_up) => Identity::unknown(given_up),
    })
}
