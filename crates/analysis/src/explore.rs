//! Tries many isotropic rules, and ranks them by the ships that their soups make.
//!
//! Most rules die, freeze or explode, and a few soups on small tori show that in a moment. Only the
//! other rules get a search of their soups, which is the [quick way](super::search) alone. It is given
//! up if too many of them fail to settle.
//!
//! A *condition* is a birth or a survival with the neighbours in one shape, such as B2a.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use emberlife_base::error::{Error, Result};
use emberlife_base::progress::Progress;
use emberlife_engine::boards::{Boards, Wanted};
use emberlife_engine::{EngineChoice, Runtime};
use emberlife_formats::library::speed;
use emberlife_life::{Condition, Edges, Grid, Pattern, Rule, RuleSpec, Soup, Symmetry, Table};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::orbit::{Analyser, Orbit};
use super::search::quick::Quick;

/// The first test runs so many soups, each in the middle of a torus, for so many generations.
const TEST_SOUPS: usize = 8;
const SOUP_SIDE: usize = 16;
const TORUS_SIDE: usize = 64;
const TEST_GENERATIONS: u64 = 400;
/// A soup has exploded if it has filled so many cells of its torus. Life's have about 100 then.
const EXPLODED: usize = 600;

/// The generations that a soup of the search is given, and the cells that it may grow to.
const LONGEST_LIFE: u64 = 8000;
const MOST_CELLS: u64 = 2500;
/// A rule explodes if more soups than this do not settle, and one more for each so many that do.
const UNSETTLED_ALLOWED: u64 = 1;
const SOUPS_FOR_EACH_UNSETTLED: u64 = 10;

/// A rule near another differs from it in up to so many conditions.
const MOST_CHANGES: usize = 12;
/// The results are all kept until they are ranked.
const MOST_RULES: u64 = 10_000_000;

/// Which rules to try, and how hard.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ExploreRequest {
    /// How many rules to try. Fewer are tried if there are no more between the two limits.
    pub count: u64,
    /// Every rule has the conditions of this one. With only a maximum, it is B/S.
    pub min_rule: Option<String>,
    /// No rule has a condition that this one lacks. With only a minimum, it has all but those that make
    /// everything explode: B0, B1 and B2a.
    pub max_rule: Option<String>,
    /// With neither limit, the rules are near this one, or else near Life.
    pub near: Option<String>,
    /// The soups that are searched under each rule that settles. The default is 50.
    pub soups: Option<u64>,
    /// The same seed gives the same rules and soups. The default is a new one.
    pub seed: Option<u64>,
}

/// What becomes of a rule's soups.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Behaviour {
    /// They end as separate objects.
    Settles,
    /// Many grow or stay chaotic for thousands of generations.
    Explodes,
    /// They end as still lifes alone.
    Freezes,
    /// They leave nothing.
    Dies,
}

/// A spaceship that a soup has made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Ship {
    /// Catagolue's name for it, such as `xq4_153`.
    pub apgcode: String,
    /// Its speed, such as `c/4 diagonal`.
    pub speed: String,
}

/// What was found under one rule.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ExploredRule {
    /// The rule, in Hensel's notation.
    pub rule: String,
    /// What becomes of its soups.
    pub behaviour: Behaviour,
    /// Its ships, the rarest first.
    pub ships: Vec<Ship>,
    /// The periods of its oscillators, in rising order.
    pub periods: Vec<u64>,
}

impl ExploredRule {
    /// The speeds of its ships, each once.
    #[doc(hidden)]
    pub fn speeds(&self) -> Vec<&str> {
        let mut seen = FxHashSet::default();
        self.ships
            .iter()
            .map(|ship| ship.speed.as_str())
            .filter(|speed| seen.insert(*speed))
            .collect()
    }

    /// Puts the best first: rules that settle, then those with ships of most speeds, with most ships,
    /// and with most periods.
    #[doc(hidden)]
    pub fn rank(rules: &mut [Self]) {
        rules.sort_by_cached_key(|it| {
            (
                it.behaviour,
                Reverse((it.speeds().len(), it.ships.len(), it.periods.len())),
                it.rule.clone(),
            )
        });
    }
}

impl fmt::Display for Behaviour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Settles => "settles",
            Self::Explodes => "explodes",
            Self::Freezes => "freezes",
            Self::Dies => "dies",
        })
    }
}

/// The table of a rule that may serve as a limit, or be explored near.
fn table_of(text: &str) -> Result<Table> {
    if text.contains(':') {
        return Err(Error::invalid(format!(
            "rules are explored on the plane, so {text} can have no grid"
        )));
    }
    let rule: Rule = text.parse()?;
    match rule.isotropic_table() {
        Some(table) if rule.states() == 2 && !table.get(0) => Ok(table),
        _ => Err(Error::invalid(format!(
            "only isotropic rules of two states without B0 can be explored, not {rule}"
        ))),
    }
}

/// Some conditions, with a bit for each of [`Condition::all`].
type Conditions = u128;

fn conditions_where(has: impl Fn(Condition) -> bool) -> Conditions {
    Condition::all().iter().enumerate().map(|(bit, &it)| Conditions::from(has(it)) << bit).sum()
}

fn conditions_of(text: &str) -> Result<Conditions> {
    let table = table_of(text)?;
    Ok(conditions_where(|it| table.get(it.example)))
}

fn rule_with(conditions: Conditions) -> Result<Rule> {
    let mut examples = [false; Table::ALL + 1];
    for (bit, condition) in Condition::all().iter().enumerate() {
        examples[condition.example] = conditions >> bit & 1 == 1;
    }
    Rule::default().with_conditions(|it| examples[it.example])
}

fn each_bit(conditions: Conditions) -> Vec<Conditions> {
    (0..Conditions::BITS).map(|bit| 1 << bit).filter(|bit| conditions & bit != 0).collect()
}

impl ExploreRequest {
    /// The soups that are searched unless another number is given.
    pub const DEFAULT_SOUPS: u64 = 50;

    /// A request for so many rules near Life.
    pub fn new(count: u64) -> Self {
        Self { count, ..Self::default() }
    }

    /// Whether the rules near `rule` can be explored.
    #[doc(hidden)]
    pub fn can_start_from(rule: &Rule) -> bool {
        table_of(&rule.to_string()).is_ok()
    }

    /// The different rules to try.
    fn rules(&self, seed: u64) -> Result<Vec<Conditions>> {
        if self.count > MOST_RULES {
            return Err(Error::invalid(format!(
                "at most {MOST_RULES} rules can be explored at once"
            )));
        }
        let mut rng = fastrand::Rng::with_seed(seed);
        let tame = conditions_where(|it| !it.explodes());
        let has_limits = self.min_rule.is_some() || self.max_rule.is_some();
        let centre = conditions_of(self.near.as_deref().unwrap_or("B3/S23"))?;
        let least = self.min_rule.as_deref().map_or(Ok(0), conditions_of)?;
        let most = self.max_rule.as_deref().map_or(Ok(tame | least), conditions_of)?;
        if let Some(lacking) = Condition::all().get((least & !most).trailing_zeros() as usize) {
            return Err(Error::invalid(format!(
                "the minimum rule has {lacking}, which the maximum rule lacks"
            )));
        }
        let free = each_bit(most & !least);
        let count = u128::from(self.count).min(1 << free.len()) as usize;
        // A draw at random would be slow to find the last few rules of a small space.
        if has_limits && 1u128 << free.len() <= 4 * count as u128 {
            let chosen = |index: usize| (0..free.len()).filter(move |bit| index >> bit & 1 == 1);
            let rule = |index| chosen(index).fold(least, |rule, bit| rule | free[bit]);
            let mut all = Vec::from_iter((0..1 << free.len()).map(rule));
            rng.shuffle(&mut all);
            all.truncate(count);
            return Ok(all);
        }
        let mut draw = || {
            if has_limits {
                // Each rule has its own share of the free conditions, so that both ends are tried.
                let share = rng.f64();
                return free
                    .iter()
                    .filter(|_| rng.f64() < share)
                    .fold(least, |rule, bit| rule | bit);
            }
            (0..rng.usize(1..=MOST_CHANGES))
                .fold(centre, |rule, _| rule ^ free[rng.usize(..free.len())])
        };
        let mut seen = FxHashSet::default();
        Ok(std::iter::repeat_with(&mut draw)
            .filter(|&rule| seen.insert(rule))
            .take(count)
            .collect())
    }
}

/// Runs a few soups on tori, and gives the rule's behaviour if that is plain already.
fn first_test(runtime: &Runtime, rule: &Rule, seed: u64) -> Result<Option<Behaviour>> {
    const AREA: usize = TORUS_SIDE * TORUS_SIDE;
    let grid = Grid::new(TORUS_SIDE as u64, TORUS_SIDE as u64, Edges::WRAP)?;
    let like = Pattern { spec: RuleSpec { rule: rule.clone(), grid }, ..Pattern::default() };
    let boards = Boards::new(&like, grid.rect().corners())?;
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut states = vec![0; TEST_SOUPS * AREA];
    for board in states.chunks_mut(AREA) {
        for row in board.chunks_mut(TORUS_SIDE).take(SOUP_SIDE) {
            row[..SOUP_SIDE].fill_with(|| rng.bool().into());
        }
    }
    runtime.evolve(&boards, &[TEST_GENERATIONS], Wanted::InPlace(&mut states))?;
    let mut next = states.clone();
    runtime.evolve(&boards, &[1], Wanted::InPlace(&mut next))?;
    let has_exploded =
        |board: &&[u8]| board.iter().map(|&state| usize::from(state)).sum::<usize>() > EXPLODED;
    Ok(if !states.contains(&1) {
        Some(Behaviour::Dies)
    } else if 2 * states.chunks(AREA).filter(has_exploded).count() >= TEST_SOUPS {
        Some(Behaviour::Explodes)
    } else if next == states {
        Some(Behaviour::Freezes)
    } else {
        None
    })
}

/// The ships and oscillators that a rule's soups have made.
#[derive(Default)]
struct Finds {
    /// Each ship's speed and how often it has come, by its apgcode.
    ships: BTreeMap<String, (String, u64)>,
    periods: BTreeSet<u64>,
}

impl Finds {
    fn add(&mut self, orbit: &Orbit) {
        for part in &orbit.parts {
            let repeat = part.phases.repeat;
            if let Some(speed) = speed(repeat.shift, repeat.period) {
                self.ships.entry(part.code.to_string()).or_insert((speed, 0)).1 += 1;
            } else if repeat.period > 1 {
                self.periods.insert(repeat.period);
            }
        }
    }
}

/// Searches a rule's soups, and returns whether enough of them settle.
fn search(
    runtime: &Runtime,
    rule: &Rule,
    soups: u64,
    seed: u64,
    finds: &mut Finds,
) -> Result<bool> {
    let spec = RuleSpec { rule: rule.clone(), ..RuleSpec::default() };
    let mut quick =
        Quick::new(&spec, runtime.vectors).expect("the arena runs every rule that is explored");
    quick.most_cells = MOST_CELLS;
    let mut analyser = Analyser::new(runtime, rule);
    let symmetry: Symmetry = "C1".parse()?;
    let mut unsettled = 0;
    for soup in 0..soups {
        runtime.progress.check()?;
        let cells = symmetry.soup(&format!("k_{seed}_{soup}"));
        if quick.settle(&mut analyser, &cells, LONGEST_LIFE, &runtime.progress)? {
            quick.orbits.iter().for_each(|orbit| finds.add(orbit));
            continue;
        }
        unsettled += 1;
        if unsettled > UNSETTLED_ALLOWED + soup / SOUPS_FOR_EACH_UNSETTLED {
            return Ok(false);
        }
    }
    Ok(true)
}

fn try_rule(runtime: &Runtime, rule: &Rule, soups: u64, seed: u64) -> Result<ExploredRule> {
    let mut finds = Finds::default();
    let behaviour = match first_test(runtime, rule, seed)? {
        Some(behaviour) => behaviour,
        None if search(runtime, rule, soups, seed, &mut finds)? => Behaviour::Settles,
        None => Behaviour::Explodes,
    };
    let mut ships = Vec::from_iter(finds.ships);
    ships.sort_by_key(|(_, (_, count))| *count);
    let ships = ships.into_iter().map(|(apgcode, (speed, _))| Ship { apgcode, speed }).collect();
    Ok(ExploredRule {
        rule: rule.to_string(),
        behaviour,
        ships,
        periods: finds.periods.into_iter().collect(),
    })
}

/// Tries the rules on every thread, and gives each to `take` as soon as it is done, in no order.
pub fn explore(
    runtime: &Runtime,
    request: &ExploreRequest,
    progress: &Progress,
    take: impl FnMut(ExploredRule) -> Result<()>,
) -> Result<()> {
    let seed = request.seed.unwrap_or_else(Soup::fresh_seed);
    let soups = request.soups.unwrap_or(ExploreRequest::DEFAULT_SOUPS);
    if soups == 0 {
        return Err(Error::invalid("each rule needs at least one soup"));
    }
    let alone = Runtime { choice: EngineChoice::Auto, ..runtime.for_quick_study().with_threads(1) };
    let work = |conditions, progress: &Progress| {
        try_rule(
            &alone.clone().with_progress(progress.clone()),
            &rule_with(conditions)?,
            soups,
            seed,
        )
    };
    runtime.threads.share_out(request.rules(seed)?, progress, work, take)
}

#[cfg(test)]
mod tests {
    use emberlife_engine::Ages;

    use super::*;
    use crate::identify::identify;

    fn runtime() -> Runtime {
        Runtime::without_gpu(EngineChoice::Auto, Ages::Off)
    }

    fn explored(request: ExploreRequest, threads: usize) -> Result<Vec<ExploredRule>> {
        let mut rules = Vec::new();
        let request = ExploreRequest { seed: Some(39), ..request };
        explore(&runtime().with_threads(threads), &request, &Progress::idle(), |rule| {
            rules.push(rule);
            Ok(())
        })?;
        ExploredRule::rank(&mut rules);
        Ok(rules)
    }

    fn between(least: &str, most: &str, count: u64) -> ExploreRequest {
        ExploreRequest {
            min_rule: Some(least.into()),
            max_rule: Some(most.into()),
            ..ExploreRequest::new(count)
        }
    }

    #[test]
    fn well_known_rules_behave_as_they_are_known_to() {
        use Behaviour::*;
        for (rule, behaviour) in [
            ("B3/S23", Settles),
            ("B3/S", Dies),
            ("B34/S34", Explodes),
            ("B/S012345678", Freezes),
            ("B2/S", Explodes),
        ] {
            let [found] = &explored(between(rule, rule, 5), 1).unwrap()[..] else {
                panic!("{rule}")
            };
            assert_eq!((found.rule.as_str(), found.behaviour), (rule, behaviour));
            assert_eq!(found.ships.iter().any(|ship| ship.apgcode == "xq4_153"), rule == "B3/S23");
        }
    }

    #[test]
    fn every_ship_flies_at_its_speed_and_threads_change_nothing() {
        let rules = explored(ExploreRequest::new(60), 1).unwrap();
        assert_eq!(rules, explored(ExploreRequest::new(60), 3).unwrap());
        assert!(rules.len() == 60 && rules[0].speeds().len() >= 2);
        for found in &rules {
            for ship in &found.ships {
                let text = format!("{}\n", ship.apgcode);
                let mut pattern = emberlife_formats::parse(&text).unwrap();
                pattern.spec = found.rule.parse().unwrap();
                let identity = identify(&runtime(), &pattern, 10_000, &Progress::idle()).unwrap();
                assert_eq!(identity.speed.as_ref(), Some(&ship.speed), "{}", found.rule);
            }
        }
    }

    #[test]
    fn a_small_space_is_tried_whole_and_wrong_limits_are_refused() {
        let rules = explored(between("B3/S23", "B38/S0238", 100), 2).unwrap();
        assert_eq!(BTreeSet::from_iter(rules.iter().map(|it| &it.rule)).len(), 8);
        let refusal = |least, most| explored(between(least, most, 1), 1).unwrap_err().to_string();
        assert_eq!(
            refusal("B38/S23", "B3/S23"),
            "the minimum rule has B8, which the maximum rule lacks"
        );
        assert!(refusal("B3/S23", "345/2/4").contains("two states"));
    }
}
