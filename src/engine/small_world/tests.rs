//! Small worlds against the reference engine.

use super::*;
use crate::device::Gpu;
use crate::engine::{Ages, EngineConfig, Universe};
use crate::life::{Pattern, RuleSpec, Shape};

fn soup(spec: &str, seed: u64) -> Pattern {
    let RuleSpec { rule, grid } = spec.parse().unwrap();
    let mut pattern = Pattern::new(rule, grid);
    pattern.fill([-10, -9, 9, 9], 0.4, seed).unwrap();
    pattern
}

fn by_reference(pattern: &Pattern, generations: u64) -> Shape {
    let mut reference = Universe::reference(pattern).unwrap();
    reference.advance(generations).unwrap();
    Shape::of(&reference.pattern().unwrap().cells)
}

#[test]
fn every_rule_family_on_every_kind_of_grid_matches_the_reference() {
    let mut rng = fastrand::Rng::with_seed(3);
    for rule in ["B3/S23", "B2-a/S12", "B2/S34H", "345/2/5", "B03/S23", "B0123478/S01234678"] {
        for grid in ["", ":P21,20", ":T62,20", ":T70+3,23", ":K20*,21", ":C22,20", ":S20", ":T0,20"]
        {
            let pattern = soup(&format!("{rule}{grid}"), rng.u64(..));
            let mut stepper = Stepper::new(&EngineConfig::new(None, Ages::Off), &pattern.rule());
            let mut small_world = SmallWorld::of(&pattern);
            for stride in [1, 1, 1, rng.u64(2..30), 24, 3, 3, 3] {
                small_world.advance(&mut stepper, stride).unwrap();
            }
            let expected = by_reference(&pattern, small_world.generation);
            assert_eq!(
                (small_world.population(), small_world.shape()),
                (expected.len() as u64, expected),
                "{rule}{grid}"
            );
        }
    }
}

#[test]
fn a_batch_keeps_its_worlds_apart() {
    let patterns = [1, 2, 3].map(|seed| soup("B3/S23", seed));
    let mut small_worlds = patterns.each_ref().map(SmallWorld::of);
    advance_together(
        &EngineConfig::new(Some(Gpu::for_tests()), Ages::Off),
        &mut small_worlds.each_mut(),
        300,
    )
    .unwrap();
    assert_eq!(
        small_worlds.map(|small_world| small_world.shape()),
        patterns.map(|pattern| by_reference(&pattern, 300))
    );
}
