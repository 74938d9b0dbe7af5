//! `emberlife explore`.

use emberlife_analysis::explore::{Behaviour, ExploreRequest, ExploredRule, explore};
use emberlife_base::count::parse_count;
use emberlife_base::error::{Error, Result};
use emberlife_base::wording::grouped;
use emberlife_engine::EngineChoice;
use emberlife_life::Soup;

use super::console::{self, ProgressLine};
use super::interrupt;
use super::world::parse_threads;

const EXAMPLES: &str = "\
Examples:
  emberlife explore --count 1000
  emberlife explore --count 5000 --min-rule B3ai/S2a3 --max-rule B2-a34/S2345 --json";

/// The rules that are listed for a reader. JSON has them all.
const MOST_LISTED: usize = 20;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// How many rules to try
    #[arg(long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    count: u64,
    /// Try only rules that have all the transitions of this one [default: rules near Life]
    #[arg(long, value_name = "RULE")]
    min_rule: Option<String>,
    /// Try only rules that have no transition beyond those of this one
    #[arg(long, value_name = "RULE")]
    max_rule: Option<String>,
    /// How many soups to search under each rule that settles
    #[arg(long, value_name = "N", default_value_t = ExploreRequest::DEFAULT_SOUPS)]
    #[arg(value_parser = parse_count, allow_negative_numbers = true)]
    soups: u64,
    /// The seed of the rules and the soups [default: a new one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Print a line of JSON for each rule
    #[arg(long)]
    json: bool,
    /// Use this many threads; results are the same [default: one for each core]
    #[arg(long, value_name = "N", value_parser = parse_threads, allow_negative_numbers = true)]
    threads: Option<usize>,
}

/// Prints how many rules behave in each way, and then the best with their ships.
fn list(rules: &[ExploredRule]) -> Result<()> {
    use Behaviour::{Dies, Explodes, Freezes, Settles};
    let [settle, explode, freeze, die] = [Settles, Explodes, Freezes, Dies].map(|behaviour| {
        grouped(rules.iter().filter(|it| it.behaviour == behaviour).count() as u64)
    });
    let tried = grouped(rules.len() as u64);
    console::say(format_args!(
        "Tried {tried}: {settle} settle, {explode} explode, {freeze} freeze and {die} die"
    ))?;
    let best = Vec::from_iter(rules.iter().filter(|it| it.behaviour == Settles));
    for found in best.iter().take(MOST_LISTED) {
        console::say(format_args!("\n{}", found.rule))?;
        for ship in &found.ships {
            console::say(format_args!("  {:<22} {}", ship.speed, ship.apgcode))?;
        }
        if !found.periods.is_empty() {
            let periods = Vec::from_iter(found.periods.iter().map(u64::to_string)).join(", ");
            console::say(format_args!("  {:<22} {periods}", "oscillators of period"))?;
        }
    }
    if best.len() > MOST_LISTED {
        console::say(format_args!("\nThese are the best {MOST_LISTED}; --json lists every rule."))?;
    }
    Ok(())
}

pub fn execute(args: &Args) -> Result<()> {
    let mut request = ExploreRequest::new(args.count);
    request.min_rule.clone_from(&args.min_rule);
    request.max_rule.clone_from(&args.max_rule);
    request.soups = Some(args.soups);
    let seed = *request.seed.insert(args.seed.unwrap_or_else(Soup::fresh_seed));
    let mut runtime = crate::Runtime::new(EngineChoice::Auto).0;
    if let Some(count) = args.threads {
        runtime = runtime.with_threads(count);
    }

    // Ctrl+C ends the work, and the rules so far are still printed.
    interrupt::defer_briefly();
    let mut rules = Vec::new();
    let keep = |rule| {
        rules.push(rule);
        Ok(())
    };
    let ended =
        explore(&runtime, &request, &ProgressLine::of(args.count, "rules").progress(), keep);
    if !matches!(ended, Ok(()) | Err(Error::Interrupted)) {
        return ended;
    }
    if args.seed.is_none() {
        console::note(format_args!("seed {seed}; --seed {seed} repeats this"));
    }
    ExploredRule::rank(&mut rules);
    if args.json {
        for rule in &rules {
            console::say(serde_json::to_string(rule).expect("a rule has no maps"))?;
        }
    } else {
        list(&rules)?;
    }
    ended
}
