//! Whatever is done to a tree gives what it gives on tiles.

use super::*;
use crate::{Cells, Point, Rect, Turn};

fn scattered(rng: &mut fastrand::Rng, states: u16) -> Cells {
    let reach = rng.i64(1..300);
    let far = rng.i64(-3..3) << rng.u8(..58);
    let mut cell = |_| {
        (
            Point::new(far + rng.i64(-reach..reach), rng.i64(-reach..reach) - far),
            rng.u16(1..states) as u8,
        )
    };
    (0..400).map(&mut cell).collect()
}

fn tree(cells: &Cells, rng: &mut fastrand::Rng) -> Cells {
    let (dx, dy) = (rng.i64(-999..999), rng.i64(-999..999));
    Cells::from(cells.moved(dx, dy).to_tree().unwrap()).moved(-dx, -dy)
}

fn listed(cells: &Cells) -> Vec<(i64, i64, u8)> {
    let mut list: Vec<_> = cells.iter().map(|(p, state)| (p.x, p.y, state)).collect();
    list.sort_unstable();
    list
}

#[test]
fn a_tree_reads_crops_and_turns_as_its_tiles_do() {
    let mut rng = fastrand::Rng::with_seed(1);
    for states in [2, 2, 3, 21, 256].repeat(6) {
        let flat = scattered(&mut rng, states);
        let tree = tree(&flat, &mut rng);
        let bounds = flat.bounds().unwrap();
        assert_eq!(listed(&tree), listed(&flat));
        assert_eq!(
            (tree.population(), tree.bounds(), tree.highest_state()),
            (flat.population(), Some(bounds), flat.highest_state())
        );
        assert!(tree == flat && tree != flat.moved(1, 0));
        assert_eq!(
            listed(&tree.tiles().map(|(pos, tile)| (pos, tile.into_owned())).collect()),
            listed(&flat)
        );
        let part =
            Rect::spanning(bounds.centre(), bounds.min.offset(rng.i64(..0).rem_euclid(99), 3));
        assert_eq!(listed(&tree.cropped(part)), listed(&flat.cropped(part)));
        for turn in [Turn::Clockwise, Turn::Anticlockwise, Turn::FlipX, Turn::FlipY] {
            assert_eq!(
                listed(&tree.turned(turn, bounds)),
                listed(&flat.turned(turn, bounds)),
                "{turn:?}"
            );
        }
        if states == 2 {
            let mut runs = 0;
            let count = |_| {
                runs += 1;
                Ok::<_, ()>(())
            };
            tree.for_each_run(count).unwrap();
            let tree = tree.as_tree().unwrap();
            assert_eq!(tree.forest().run_count(tree.root()), runs);
        }
    }
}

#[test]
fn trees_with_different_centres_are_laid_one_over_the_other_and_survive_a_collection() {
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..20 {
        let under = scattered(&mut rng, 5);
        let over = under.turned(Turn::FlipX, under.bounds().unwrap());
        let mut forest: Forest = Forest::new(3, u64::MAX);
        let roots = [&under, &over].map(|cells| tree(cells, &mut rng).add_to(&mut forest).unwrap());
        let root = forest.overlaid(roots[0], roots[1], Blend::Or).unwrap();
        let root = forest
            .restated(root, &std::array::from_fn(|state| if state < 4 { state as u8 } else { 0 }));
        let expected: Cells =
            under.iter().chain(over.iter()).map(|(p, state)| (p, state % 4)).collect();
        let before = forest.bytes();
        let tree = Cells::from(Tree::new(forest, root));
        assert!(listed(&tree) == listed(&expected) && tree.bytes() < before);
    }
}
