//! Says what kind of pattern something is, and gives its figures.

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::apgcode::common_name;
use super::judgement::{Ending, GivenUp, Growth, Judgement, Repeat};
use super::measures::{box_size, period_map, rule_range};
use super::objects::Group;
use super::orbit::Lab;
use super::repeats::{Fate, fate};
use super::settling::{Aim, DEFAULT_MAX, Settling, check_fitness};
use crate::divisors::greatest_common_divisor;
use crate::engine::Runtime;
use crate::engine::small_world::SmallWorld;
use crate::error::Result;
use crate::life::{Pattern, Point, Shape};
use crate::progress::Progress;

/// A pattern of more cells than this is often one great ship, which is quicker to follow whole than
/// to take apart. It is first followed whole for so many generations.
const LARGE_PATTERN: u128 = 100_000;
const LARGE_PATTERN_TRIAL: u64 = 256;
/// The default limit for a pattern that cannot be taken apart, so that each generation is looked
/// at.
const STEPWISE_MAX: u64 = 10_000;
/// The most cells, over all the phases of a period, for which figures such as the heat are given.
const MOST_MEASURED: u64 = 1 << 23;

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
    pub(crate) period_map: Vec<(Point, u64)>,
    /// Whether the kind and the period are certain to hold for ever.
    pub proved: bool,
    /// Why they are not, if they are not.
    pub reason: Option<String>,
}

fn speed(shift: Point, period: u64) -> Option<String> {
    let (dx, dy) = (shift.x.unsigned_abs(), shift.y.unsigned_abs());
    let common = greatest_common_divisor(greatest_common_divisor(dx, dy), period);
    let long = dx.max(dy) / common;
    let short = dx.min(dy) / common;
    let period = period / common;
    let cells = if long == 1 { String::new() } else { long.to_string() };
    let time = if period == 1 { String::new() } else { format!("/{period}") };
    match short {
        _ if long == 0 => None,
        0 => Some(format!("{cells}c{time} orthogonal")),
        _ if short == long => Some(format!("{cells}c{time} diagonal")),
        _ => Some(format!("({long},{short})c{time} oblique")),
    }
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

    fn of_fate(fate: Fate) -> Self {
        match fate {
            Fate::Dies { generation } => Self::proved(Kind::Dies, generation),
            Fate::Repeats { generation, repeat } => {
                let kind = match repeat.period {
                    _ if repeat.shift != Point::default() => Kind::Spaceship,
                    1 => Kind::StillLife,
                    _ => Kind::Oscillator,
                };
                Self::proved(kind, generation).with_repeat(repeat)
            }
            Fate::Unknown(given_up) => {
                Self { reason: Some(given_up.to_string()), ..Self::default() }
            }
        }
    }

    /// Adds the figures of groups that repeat together on the plane.
    fn measure(
        &mut self,
        lab: &mut Lab,
        groups: &[Group],
        generation: u64,
        repeat: Repeat,
    ) -> Result<()> {
        let cells: Shape = groups.iter().flat_map(|group| group.cells(generation)).collect();
        let is_too_long = repeat.period.saturating_mul(cells.len() as u64) > 2 * MOST_MEASURED;
        if is_too_long {
            return Ok(());
        }
        let Some(phases) = lab.phases(&cells, generation, repeat.period, MOST_MEASURED)? else {
            return Ok(());
        };
        let mut changes = 0;
        let mut rotor = FxHashMap::default();
        let again = phases[0].moved(repeat.shift);
        for (phase, (before, after)) in
            phases.iter().zip(phases[1..].iter().chain([&again])).enumerate()
        {
            let gone = before.iter().filter(|cell| after.binary_search(cell).is_err());
            for cell in gone.chain(after.iter().filter(|cell| before.binary_search(cell).is_err()))
            {
                // A cell that goes from one state to another is in both lists.
                changes += u64::from(rotor.insert(cell.at(), phase) != Some(phase));
            }
        }
        let moves = repeat.shift != Point::default();
        let envelope = FxHashSet::from_iter(
            phases.iter().flat_map(|phase| phase.iter().map(|cell| cell.at())),
        );
        // A lone object has its code already. Several are coded together as one pattern.
        let parts = Vec::from_iter(groups.iter().flat_map(|group| &group.orbit.parts));
        let code = match parts[..] {
            [only] => only.code.to_string(),
            _ => lab.coder.code(&phases, generation, moves),
        };
        let populations = phases.iter().map(|phase| phase.len() as u64);
        self.min_population = populations.clone().min();
        self.max_population = populations.max();
        self.heat = Some(changes as f64 / repeat.period as f64);
        self.volatility =
            Some(if moves { 1.0 } else { rotor.len() as f64 / envelope.len() as f64 });
        self.name = common_name(&code);
        self.apgcode = Some(code);
        self.measure_shape(lab, &phases, generation, moves);
        Ok(())
    }

    fn measure_shape(&mut self, lab: &Lab, phases: &[Shape], generation: u64, moves: bool) {
        let period = phases.len() as u64;
        let comes_back_after = |&passed: &u64| {
            period.is_multiple_of(passed)
                && lab.may_repeat_after(passed)
                && lab.coder.are_congruent(&phases[0], &phases[passed as usize])
        };
        self.modulus = Some((1..period).find(comes_back_after).unwrap_or(period));
        self.box_size = box_size(phases, moves);
        if let Some([least, most]) = rule_range(&lab.stepper.rule, phases, generation) {
            self.min_rule = Some(least.to_string());
            self.max_rule = Some(most.to_string());
        }
        if !moves {
            self.period_map = period_map(phases);
            let strict = self.period_map.iter().filter(|&&(_, own)| own == period && own > 1);
            self.strict_volatility = Some(strict.count() as f64 / self.period_map.len() as f64);
        }
    }

    fn of_ending(
        lab: &mut Lab,
        Ending { judgement, world, groups, others, .. }: Ending,
    ) -> Result<Self> {
        let generation = world.generation;
        let of_groups = Group::common_repeat(&groups).filter(|_| others.is_empty());
        let repeat = match (judgement, of_groups) {
            (Judgement::Grows(growth), _) => return Ok(Self::of_growth(growth)),
            (Judgement::Unknown(given_up), _) => return Ok(Self::of_fate(Fate::Unknown(given_up))),
            _ if world.population() == 0 => return Ok(Self::of_fate(Fate::Dies { generation })),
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
        let mut identity = Self::of_fate(Fate::Repeats { generation, repeat });
        if let Some(on_plane) = of_groups.filter(|on_plane| on_plane.period == repeat.period) {
            identity.measure(lab, &groups, generation, on_plane)?;
        }
        Ok(identity)
    }

    /// A few words on what it does.
    pub(crate) fn finding(&self) -> String {
        let period = self.period.map_or("above 2^64".into(), |period| period.to_string());
        let generation = self.generation.unwrap_or(0);
        let moving = format!("moving ({}, {})", self.dx.unwrap_or(0), self.dy.unwrap_or(0));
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
    pub(crate) fn headline(&self) -> String {
        match &self.reason {
            Some(reason) => format!("{}: {reason}", self.finding()),
            None => self.finding(),
        }
    }

    /// The figures that apply, with their labels.
    pub(crate) fn facts(&self) -> Vec<(&'static str, String)> {
        let range = |(least, most): (u64, u64)| {
            if least == most { least.to_string() } else { format!("{least} to {most}") }
        };
        let changing = |figure: Option<f64>| {
            figure.filter(|_| self.kind != Kind::StillLife).map(|figure| format!("{figure:.2}"))
        };
        let modulus = self.modulus.filter(|_| self.kind != Kind::StillLife);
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

/// The generations that [`identify`] looks at, unless the user says otherwise.
pub fn default_max(runtime: &Runtime, pattern: &Pattern) -> u64 {
    if check_fitness(runtime, &pattern.bare(), 0).is_ok() { DEFAULT_MAX } else { STEPWISE_MAX }
}

/// Runs for up to `max` generations.
pub fn identify(
    runtime: &Runtime,
    pattern: &Pattern,
    max: u64,
    progress: &Progress,
) -> Result<Identity> {
    let pattern = &*pattern.bare();
    Lab::lend(runtime, &pattern.spec.rule, |lab| identify_in(lab, pattern, max, progress))
}

fn identify_in(
    lab: &mut Lab,
    pattern: &Pattern,
    max: u64,
    progress: &Progress,
) -> Result<Identity> {
    let runtime = &lab.stepper.runtime.clone();
    if check_fitness(runtime, pattern, max).is_err() {
        return fate(runtime, pattern, max, progress).map(Identity::of_fate);
    }
    if pattern.population() > LARGE_PATTERN && pattern.spec.grid.is_plane() {
        let trial = fate(runtime, pattern, max.min(LARGE_PATTERN_TRIAL), progress)?;
        if !matches!(trial, Fate::Unknown(_)) {
            return Ok(Identity::of_fate(trial));
        }
    }
    let ending = Settling::new(SmallWorld::of(pattern), max, Aim::Kind).finish(lab, progress)?;
    if let Judgement::Unknown(GivenUp::TooLarge { period }) = ending.judgement {
        // The object may be the whole pattern, whose phases need not be kept.
        let limit = ending.world.generation - pattern.generation + period;
        if let whole @ Fate::Repeats { .. } = fate(runtime, pattern, limit, progress)? {
            return Ok(Identity::of_fate(whole));
        }
    }
    Identity::of_ending(lab, ending)
}
