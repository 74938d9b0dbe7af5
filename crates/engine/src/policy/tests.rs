//! The policy against engines whose true speeds differ from their forecasts.

use super::EngineKind::{Cpu, Gpu, HashLife};
use super::*;
use crate::ages::Ages;

const LONG_JUMP: Jump = Jump { length: 1 << 40, left: 1 << 40, planned: None, ages: Ages::Off };
const WORKLOAD: Workload =
    Workload { tiles: 1000, busy_tiles: 1000, unfinished: 0, rule_cost: 1.0, planes: 1 };

fn rival(kind: EngineKind, on_gpu: Forecast) -> Rival {
    let forecast = match kind {
        Gpu => Some(on_gpu),
        Cpu => Some(Forecast::of_cpu(1.0, 2)),
        _ => None,
    };
    Rival { kind, forecast }
}

/// Simulates a minute that starts on the first engine, and returns the share of it that
/// `winner` had. Each engine comes with its true time as a share of a software adapter's
/// forecast.
fn share_of_a_minute(engines: &[(EngineKind, f64)], on_gpu: Forecast, winner: EngineKind) -> f64 {
    let slice = Duration::from_millis(10);
    let rivals = Vec::from_iter(engines.iter().map(|&(kind, _)| rival(kind, on_gpu)));
    let mut policy = Policy::default();
    let mut working = engines[0].0;
    let mut slices_won = 0;
    for _ in 0..6000 {
        let is_due = policy.is_due(working == HashLife, false);
        let next = is_due.then(|| policy.judge(working, &rivals, WORKLOAD, LONG_JUMP)).flatten();
        match next {
            Some(HashLife) => policy.begin_trial(),
            Some(_) => policy.begin_turn(),
            None => {}
        }
        working = next.unwrap_or(working);
        let share = engines.iter().find(|engine| engine.0 == working).unwrap().1;
        let pace = share * Forecast::SOFTWARE_ADAPTER.pace(WORKLOAD, LONG_JUMP).work;
        policy.record(slice, (slice.as_secs_f64() / pace) as u64);
        slices_won += u32::from(working == winner);
    }
    f64::from(slices_won) / 6000.0
}

#[test]
fn the_fastest_of_any_number_of_engines_gets_most_of_the_time() {
    let software = Forecast::SOFTWARE_ADAPTER;
    let cases: [(&[_], _, _); 9] = [
        (&[(HashLife, 0.1), (Gpu, 1.0)], software, HashLife),
        (&[(HashLife, 10.0), (Gpu, 1.0)], software, Gpu),
        (&[(HashLife, 0.1), (Gpu, 1.0), (Cpu, 0.3)], software, HashLife),
        (&[(HashLife, 10.0), (Gpu, 1.0), (Cpu, 0.3)], software, Cpu),
        // The CPU turns out slower than its forecast.
        (&[(HashLife, 10.0), (Gpu, 1.0), (Cpu, 3.0)], software, Gpu),
        // A bounded grid has no HashLife.
        (&[(Gpu, 1.0), (Cpu, 0.2)], software, Cpu),
        (&[(Cpu, 0.2), (Gpu, 0.001)], Forecast::CARD, Gpu),
        (&[(HashLife, 10.0), (Cpu, 0.2), (Gpu, 0.001)], Forecast::CARD, Gpu),
        // The card turns out slower than the CPU.
        (&[(Cpu, 0.2), (Gpu, 0.6)], Forecast::CARD, Cpu),
    ];
    for (engines, on_gpu, winner) in cases {
        let share = share_of_a_minute(engines, on_gpu, winner);
        assert!(share > 0.8, "{engines:?}: {winner:?} had {share}");
    }
}

#[test]
fn a_card_that_lost_on_a_small_world_by_its_latency_wins_once_the_world_is_large() {
    let rivals = [Cpu, Gpu].map(|kind| rival(kind, Forecast::CARD));
    let software = Forecast::SOFTWARE_ADAPTER;
    let card = Forecast { tile_generation: software.tile_generation / 1000.0, ..software };
    let slice = Duration::from_millis(10);
    let mut policy = Policy::default();
    let mut working = Gpu;
    for (busy_tiles, winner) in [(8, Cpu), (400, Gpu), (8, Cpu), (100_000, Gpu)] {
        let workload = Workload { tiles: busy_tiles, busy_tiles, ..WORKLOAD };
        let mut slices_won = 0;
        for _ in 0..6000 {
            let is_due = policy.is_due(false, false);
            let next = is_due.then(|| policy.judge(working, &rivals, workload, LONG_JUMP));
            if let Some(Some(next)) = next {
                policy.begin_turn();
                working = next;
            }
            let truth = if working == Gpu { card } else { Forecast::of_cpu(1.0, 2) };
            let Pace { work, waiting } = truth.pace(workload, LONG_JUMP);
            let generations = (slice.as_secs_f64() / (work + waiting)).ceil();
            let time = Duration::from_secs_f64(generations * (work + waiting));
            policy.record(time, generations as u64);
            slices_won += u32::from(working == winner);
        }
        assert!(slices_won > 3000, "{busy_tiles} tiles: {winner:?} had {slices_won}");
    }
}

#[test]
fn a_card_that_was_slow_for_a_while_gets_its_world_back() {
    let rivals = [Cpu, Gpu].map(|kind| rival(kind, Forecast::CARD));
    let slice = Duration::from_millis(10);
    let mut policy = Policy::default();
    let mut working = Gpu;
    let mut engines = Vec::new();
    for count in 0..12_000 {
        if policy.is_due(false, false)
            && let Some(next) = policy.judge(working, &rivals, WORKLOAD, LONG_JUMP)
        {
            policy.begin_turn();
            working = next;
        }
        let truth = if working == Gpu { Forecast::CARD } else { Forecast::of_cpu(1.0, 2) };
        let slowdown = if working == Gpu && count < 100 { 300.0 } else { 1.0 };
        let pace = slowdown * truth.pace(WORKLOAD, LONG_JUMP).total();
        policy.record(slice, (slice.as_secs_f64() / pace) as u64);
        engines.push(working);
    }
    assert_eq!((engines[50], engines[11_999]), (Cpu, Gpu));
}

#[test]
fn a_watched_world_goes_to_an_open_adapter_at_once_if_that_can_keep_up() {
    let frame = Jump { length: 1, left: 1, planned: None, ages: Ages::On };
    let judge = |kinds: &[EngineKind], busy_tiles| {
        let rivals = kinds.iter().map(|&kind| rival(kind, Forecast::SOFTWARE_ADAPTER));
        let workload = Workload { busy_tiles, ..WORKLOAD };
        Policy::default().judge(kinds[0], &Vec::from_iter(rivals), workload, frame)
    };
    assert_eq!(judge(&[HashLife, Cpu, Gpu], 1000), Some(Gpu));
    assert_eq!(judge(&[Cpu, Gpu], 1000), Some(Gpu));
    assert_eq!(judge(&[Cpu, Gpu], 100_000), None);
    assert_eq!(judge(&[HashLife, Cpu], 1000), None);
}
