//! One number from all of a set's cells, which is the same whether tiles or a tree hold them.
//!
//! The number is the sum of `state * X^x * Y^y` over the cells, modulo a prime. Moving cells only
//! multiplies their sum, so a square that a tree repeats is added up once.
//!
//! `sum`, `product` and `power` all work modulo that prime.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::cells::Cells;
use super::coords::{Point, TILE};
use super::tree::{Forest, NodeId, Square};

const PRIME: u64 = (1 << 61) - 1;
/// These two are arbitrary.
const X: u64 = 0x0B7E_1516_28AE_D2A6;
const Y: u64 = 0x1243_F6A8_885A_308D;

fn product(a: u64, b: u64) -> u64 {
    (u128::from(a) * u128::from(b) % u128::from(PRIME)) as u64
}

fn sum(a: u64, b: u64) -> u64 {
    (a + b) % PRIME
}

fn power(mut base: u64, exponent: i128) -> u64 {
    // Powers repeat after `PRIME - 1` steps, which also gives a negative exponent its meaning.
    let mut exponent = exponent.rem_euclid(i128::from(PRIME - 1));
    let mut result = 1;
    while exponent > 0 {
        if exponent % 2 == 1 {
            result = product(result, base);
        }
        base = product(base, base);
        exponent /= 2;
    }
    result
}

/// The digest of the same cells, moved right and down.
fn moved(digest: u64, dx: i128, dy: i128) -> u64 {
    product(digest, product(power(X, dx), power(Y, dy)))
}

/// The digest of cells that lie in the tile at the origin.
fn of_first_tile(cells: impl Iterator<Item = (Point, u8)>) -> u64 {
    static POWERS: LazyLock<[Vec<u64>; 2]> = LazyLock::new(|| {
        [X, Y].map(|base| (0..TILE).map(|exponent| power(base, exponent.into())).collect())
    });
    let [across, down] = &*POWERS;
    let term = |(at, state): (Point, u8)| {
        product(across[at.x as usize], product(down[at.y as usize], state.into()))
    };
    cells.map(term).fold(0, sum)
}

/// The digest that a square would have with its corner at the origin.
fn of_square(forest: &Forest, square: Square, known: &mut FxHashMap<NodeId, u64>) -> u64 {
    if square.id.is_empty() {
        return 0;
    }
    if let Some(&digest) = known.get(&square.id) {
        return digest;
    }
    let square = Square { x: 0, y: 0, ..square };
    let mut digest = 0;
    if square.id.is_leaf() {
        digest = of_first_tile(forest.cells_of(square));
    } else {
        for (index, id) in forest.quarters(square.id).into_iter().enumerate() {
            let quarter = square.quarter(index, id);
            digest = sum(digest, moved(of_square(forest, quarter, known), quarter.x, quarter.y));
        }
    }
    known.insert(square.id, digest);
    digest
}

impl Cells {
    /// A number that depends on every cell's place and state.
    pub fn digest(&self) -> u64 {
        if let Some(tree) = self.as_tree() {
            let square = tree.root().square();
            let digest = of_square(tree.forest(), square, &mut FxHashMap::default());
            return moved(digest, square.x, square.y);
        }
        let mut digest = 0;
        for (pos, tile) in self.tiles() {
            let corner = pos.origin();
            // Each tile is added up as if it lay at the origin, and then its sum is moved.
            let at_origin = Point::default().tile();
            let own = of_first_tile(tile.iter(at_origin));
            digest = sum(digest, moved(own, corner.x.into(), corner.y.into()));
        }
        digest
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_and_trees_of_the_same_cells_have_one_digest() {
        let cells = Cells::picture(".O.3 ..O. OOO2");
        let tree = Cells::from(cells.to_tree().unwrap());
        for (dx, dy) in [(0, 0), (126, -1), (-5, 7), (1 << 59, -(1 << 59))] {
            assert_eq!(cells.moved(dx, dy).digest(), tree.moved(dx, dy).digest());
            assert_ne!(cells.moved(dx, dy).digest(), tree.moved(dx + 1, dy).digest());
        }
        assert_ne!(cells.digest(), Cells::picture(".O.2 ..O. OOO3").digest());
    }
}
