use std::collections::BTreeMap;

use emberlife_engine::small_world::SmallWorld;
use emberlife_engine::{Ages, EngineChoice, Vectors};
use emberlife_formats::parse;
use emberlife_life::{Pattern, Rect, RuleSpec, Symmetry};

use super::*;
use crate::apgcode::{ObjectKind, period_in};
use crate::budgets::GREAT_EFFORT;
use crate::census::Census;
use crate::orbit::Analyser;
use crate::settling::{LeaveGrowth, judge};

fn runtime() -> Runtime {
    Runtime::without_gpu(EngineChoice::Auto, Ages::Off)
}

fn series(spec: &str, symmetry: &str, count: u64, max: u64) -> Soups {
    let RuleSpec { rule, grid } = spec.parse().unwrap();
    let mix = match symmetry {
        "" => Mix::Fill { rect: Rect::centred(16, 16), density: 0.5 },
        name => Mix::catagolue(name.parse().unwrap(), Some("k_test")).unwrap(),
    };
    Soups { overlay: Pattern::new(rule, grid), mix, first_seed: 70, count, max }
}

fn haul(runtime: &Runtime, soups: &Soups) -> Haul {
    search(runtime, soups, &Progress::idle(), None, |_| Ok(())).unwrap().haul
}

fn census(soups: &Soups, seed: u64) -> Census {
    crate::census::census(&runtime(), &soups.soup(seed).unwrap(), soups.max, &Progress::idle())
        .unwrap()
}

/// Compares a search with a census of each of its soups, and returns its haul.
fn compare(runtime: &Runtime, soups: &Soups) -> Haul {
    let name = format!("{} {:?}", soups.overlay.spec, soups.mix);
    let mut counts = BTreeMap::new();
    let mut fates = Vec::new();
    for seed in soups.first_seed..soups.first_seed + soups.count {
        let Census { settled, population, objects, .. } = census(soups, seed);
        fates.push((seed, settled, population));
        let grows =
            objects.iter().any(|it| ObjectKind::of(&it.apgcode) == Some(ObjectKind::Growth));
        for object in objects.into_iter().filter(|_| settled.is_some() || grows) {
            counts.entry(object.apgcode).or_insert((0, seed)).0 += object.count;
        }
    }

    let quick = haul(runtime, soups);
    let found = quick.objects.iter().map(|find| (find.apgcode.clone(), (find.count, find.seed)));
    assert_eq!(BTreeMap::from_iter(found), counts, "{name}");
    let unsettled = fates.iter().filter(|(_, settled, _)| settled.is_none()).map(|fate| fate.0);
    assert!(quick.unsettled_seeds.iter().map(|it| it.seed).eq(unsettled.take(100)), "{name}");
    let longest = fates.iter().filter_map(|&(_, settled, _)| settled).max();
    assert_eq!(quick.longest.first().map(|soup| soup.lifespan), longest, "{name}");

    let mut seen = Vec::new();
    let mut note = |fate: &SoupResult| {
        seen.push((fate.seed, fate.lifespan, fate.population));
        Ok(())
    };
    let exact = search(runtime, soups, &Progress::idle(), Some(&mut note), |_| Ok(())).unwrap();
    assert_eq!((&exact.haul, seen), (&quick, fates), "{name}");
    quick
}

#[test]
fn each_soup_of_a_search_equals_its_census() {
    for (spec, symmetry, count, max) in [
        ("B3/S23", "C1", 1500, 100_000),
        ("B3/S23", "", 100, 500),
        ("B3/S23", "D8_1", 200, 100_000),
        ("B3/S23", "1x256", 50, 100_000),
        ("B36/S23", "C2_4", 200, 20_000),
        ("B38/S238", "C1", 100, 20_000),
        ("B3678/S34678", "iC1", 40, 20_000),
        ("B3-k/S23", "D4_x1", 60, 20_000),
        ("B2/S34H", "C2_1", 40, 20_000),
        ("B2/S", "", 2, 1500),
        ("23/3/3", "", 6, 1500),
    ] {
        compare(&runtime(), &series(spec, symmetry, count, max));
    }
}

fn periods(haul: &Haul) -> Vec<u64> {
    haul.objects.iter().filter_map(|find| period_in(&find.apgcode)).collect()
}

#[test]
fn a_search_equals_its_censuses_under_rules_that_are_rich_in_long_periods() {
    let rules = ["B345/S5", "B36/S125", "B3/S2-i34q", "B35678/S5678", "B3457/S4568", "B34/S456"];
    let symmetries = ["D4_+4", "D8_1", "D8_4", "C4_4", "D4_x1", "D2_+2"];
    let mut random = fastrand::Rng::with_seed(34);
    let mut long_periods = 0;
    for rule in rules {
        for _ in 0..2 {
            let soups =
                series(rule, random.choice(symmetries).unwrap(), 12, random.u64(5000..20_000));
            let soups = Soups { first_seed: random.u64(..1_000_000), ..soups };
            let found = periods(&compare(&runtime(), &soups));
            long_periods += found.into_iter().filter(|&period| period > 128).count();
        }
    }
    assert!(long_periods >= 3, "{long_periods}");
}

#[test]
fn a_search_keeps_its_finds_of_long_period() {
    let mix = Mix::catagolue("D4_+4".parse().unwrap(), Some("p")).unwrap();
    let rich = Soups { mix, ..series("B345/S5", "C1", 1, 100_000) };
    let bar = parse("x = 44, y = 2, rule = B36/S125\n44o$44o!").unwrap();
    let bar = Soups::random(&bar, [16, 16], 0.0).unwrap();
    for (soups, seed, period) in
        [(&rich, 32, 1042), (&rich, 38, 190), (&rich, 331, 3824), (&bar, 0, 4094)]
    {
        let haul = compare(&runtime(), &soups.clone().with_seeds(seed, 1));
        assert!(haul.unsettled == 0 && periods(&haul).contains(&period), "{haul}");
    }
}

#[test]
fn a_search_on_one_engine_finds_the_same() {
    for spec in ["B3/S23", "B3/S23:T16", "23/3/3"] {
        compare(&Runtime::without_gpu(EngineChoice::Cpu, Ages::Off), &series(spec, "", 6, 1500));
    }
}

/// Ships that were taken out of the arena, and put back, are where they would have been.
#[test]
fn the_arena_equals_exact_evolution_at_each_width_of_vector() {
    let mut compared = 0;
    for spec in ["B3/S23", "B36/S23", "B368/S245", "B3/S2-i34q"] {
        let soups = series(spec, "D2_+1", 0, 100_000);
        let mut analyser = Analyser::new(&runtime(), &soups.overlay.spec.rule);
        let at_width = |vectors| quick::Quick::new(&soups.overlay.spec, vectors).unwrap();
        let mut arenas = Vec::from_iter(Vectors::available().into_iter().map(at_width));
        let widths = arenas.len();
        for seed in 0..40 {
            let quick = &mut arenas[seed as usize % widths];
            let start = soups.cells(seed).unwrap();
            let history = quick.history(&mut analyser, &start, 4000).unwrap();
            let Some(world) = history.last() else { continue };
            let exact = runtime().advance(&soups.soup(seed).unwrap(), world.generation).unwrap();
            assert_eq!(world.shape().to_cells(), exact.cells, "{spec}, seed {seed}");
            compared += 1;
        }
    }
    assert!(compared > 120, "{compared}");
}

#[test]
fn hauls_of_two_ranges_add_up_to_the_haul_of_both() {
    let all = series("B3/S23", "C1", 900, 100_000);
    let part = |first_seed, count| haul(&runtime(), &Soups { first_seed, count, ..all.clone() });
    let mut sum = Haul::from_json(&part(470, 500).to_json()).unwrap();
    assert_eq!(sum.still_to_run(&Soups { first_seed: 900, ..all.clone() }).unwrap().count, 830);
    let overlap = sum.add(part(70, 401)).unwrap_err().to_string();
    assert!(overlap.contains("k_test470"), "{overlap}");
    sum.add(part(70, 400)).unwrap();
    assert_eq!(sum, haul(&runtime().with_threads(1), &all));
    let other = sum.add(haul(&runtime(), &series("B3/S23", "C2_1", 1, 100_000))).unwrap_err();
    assert!(other.to_string().contains("symmetries"), "{other}");
}

#[test]
fn a_symmetry_needs_a_rule_that_keeps_it() {
    let is_kept = |rule: &str, symmetry: &str| series(rule, symmetry, 1, 1).check().is_ok();
    assert!(Symmetry::all().all(|symmetry| is_kept("B3/S23-c", &symmetry.to_string())));
    assert!(is_kept("B2/S34H", "C2_4") && is_kept("B2/S34H", "D2_x"));
    assert!(!is_kept("B2/S34H", "C4_1") && !is_kept("B2/S34H", "D2_+1"));
}

#[test]
fn growth_has_catagolues_codes_and_what_lies_beside_it_is_counted() {
    let codes = |text: &str| {
        let census =
            crate::census::census(&runtime(), &parse(text).unwrap(), 100_000, &Progress::idle())
                .unwrap();
        Vec::from_iter(census.objects.into_iter().map(|it| (it.apgcode, it.count)))
    };
    let switch_engine = codes("6bo$4bob2o$4bobo$4bo$2bo$obo!");
    assert!(switch_engine.contains(&("yl144_1_16_afb5f3db909e60548f086e22ee3353ac".into(), 1)));
    assert!(switch_engine.iter().map(|(_, count)| count).sum::<u64>() < 60, "{switch_engine:?}");
    let replicator = codes("x = 5, y = 5, rule = B36/S23\n2b3o$bo2bo$o3bo$o2bo$3o!");
    assert_eq!(replicator, [("zz_REPLICATOR".into(), 1)]);

    let puffers =
        haul(&runtime(), &Soups { first_seed: 0, ..series("B3/S23-c", "C1", 100, 100_000) });
    assert!(puffers.objects.iter().any(|find| find.apgcode.starts_with("yl60_")), "{puffers}");
}

/// The gliders make each look dearer than the last, and the period is long.
#[test]
fn a_search_names_the_glider_producing_switch_engine_as_a_census_does() {
    let mix = Mix::catagolue("C1".parse().unwrap(), Some("k_a")).unwrap();
    let soups = Soups { mix, first_seed: 106_374, ..series("B3/S23", "C1", 1, 100_000) };
    let finds = haul(&runtime(), &soups).objects;
    let code = "yl384_1_59_7aeb1999980c43b4945fb7fcdb023326";
    assert!(finds.iter().any(|find| find.apgcode == code), "{finds:?}");
    compare(&runtime(), &soups);
}

#[test]
fn a_census_does_not_follow_a_soups_replicators_in_the_hope_of_a_period() {
    let mix = Mix::catagolue("C1".parse().unwrap(), Some("k_a")).unwrap();
    let soup = Soups { mix, ..series("B36/S23", "C1", 1, 100_000) }.soup(382).unwrap();
    let mut analyser = Analyser::new(&runtime(), &soup.spec.rule);
    let world = SmallWorld::of(&soup);
    let ending = judge(&mut analyser, world, 100_000, LeaveGrowth::AtItsLimit, &Progress::idle());
    assert!(ending.unwrap().rise.is_some());
    assert!(analyser.stepper.effort < 5 * GREAT_EFFORT, "{}", analyser.stepper.effort);
}

#[test]
fn hauls_are_refused_exactly_when_they_spell_a_seed_alike() {
    let mut random = fastrand::Rng::with_seed(8);
    let empty = Haul::empty(&series("B3/S23", "C1", 1, 100));
    let mut refusals = 0;
    for _ in 0..1000 {
        let [(mut ours, our_seeds), (theirs, their_seeds)] = [(); 2].map(|()| {
            let root = random.choice(["k", "k1", "k0", "k11", "k2", "k+1", "j"]).unwrap();
            let (first, count) = (random.u64(0..200) >> random.u8(0..8), random.u64(1..60));
            let seeds = vec![Seeds { root: Some(root.into()), first, count }];
            let names = Vec::from_iter((first..first + count).map(|it| format!("{root}{it}")));
            (Haul { seeds, ..empty.clone() }, names)
        });
        let is_shared = our_seeds.iter().any(|seed| their_seeds.contains(seed));
        assert_eq!(ours.add(theirs).is_err(), is_shared, "{our_seeds:?} {their_seeds:?}");
        refusals += usize::from(is_shared);
    }
    assert!(refusals > 100, "{refusals}");
}

#[test]
fn very_many_hauls_of_different_roots_add_up() {
    let one = haul(&runtime(), &series("B3/S23", "C1", 1, 100_000));
    let with_root = |number: u64| {
        let seeds = vec![Seeds { root: Some(format!("k{number}_")), first: 0, count: 1 }];
        Haul { seeds, ..one.clone() }
    };
    // Comparing every pair of so many would take most of an hour.
    let mut hauls = Vec::from_iter((0..100_000).map(with_root));
    let sum = Haul::sum(hauls.clone()).ok().unwrap();
    assert_eq!((sum.soups, sum.objects[0].count), (100_000, 100_000 * one.objects[0].count));
    hauls.insert(70_000, with_root(5));
    assert_eq!(Haul::sum(hauls).err().unwrap().culprit, 70_000);
}

/// Soup 0 has no period, and soup 14 has several engines, so that no proof holds.
#[test]
fn a_soup_that_sprawls_takes_a_bounded_effort() {
    let mix = Mix::catagolue("C1".parse().unwrap(), Some("k_u29")).unwrap();
    let soups = Soups { mix, ..series("/2/3", "C1", 1, 100_000) };
    for seed in [0, 14] {
        let soup = soups.soup(seed).unwrap();
        let mut analyser = Analyser::new(&runtime(), &soup.spec.rule);
        let world = SmallWorld::of(&soup);
        let ending =
            judge(&mut analyser, world, 100_000, LeaveGrowth::AtItsLimit, &Progress::idle());
        assert!(ending.unwrap().rise.is_some());
        assert!(analyser.stepper.effort < 8 * GREAT_EFFORT, "{seed}: {}", analyser.stepper.effort);
    }
}
