//! Small worlds against the reference engine.

use emberlife_life::{Pattern, RuleSpec, Shape};

use super::*;
use crate::{Ages, EngineChoice, Runtime, Universe};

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
            let mut stepper =
                Stepper::new(&Runtime::without_gpu(EngineChoice::Auto, Ages::Off), &pattern.rule());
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
