//! One number from all of a set's cells, which is the same whether tiles or a tree hold them.
//!
//! The number is the sum of `state * X^x * Y^y` over the cells, modulo a prime. Moving cells only
//! multiplies their sum, so a square that a tree repeats is added up once. Turning them only changes
//! what a step right or down multiplies by, so they need not be turned to get that digest.
//!
//! Users keep digests as keys, so the formula and its constants must never change. `sum`, `product`
//! and `power` all work modulo the prime.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::cells::Cells;
use super::coords::{Point, TILE};
use super::orientation::Orientation;
use super::tile::Tile;
use super::tree::{Forest, NodeId};

const PRIME: u64 = (1 << 61) - 1;
/// These two are arbitrary.
const X: u64 = 0x0B7E_1516_28AE_D2A6;
const Y: u64 = 0x1243_F6A8_885A_308D;

/// The remainder of a division by the prime. 2^61 leaves 1, so the number's digits in that base can
/// be added up in place of dividing.
fn reduced(number: u128) -> u64 {
    let digits = (number as u64 & PRIME) + ((number >> 61) as u64 & PRIME) + (number >> 122) as u64;
    digits % PRIME
}

fn product(a: u64, b: u64) -> u64 {
    reduced(u128::from(a) * u128::from(b))
}

fn sum(a: u64, b: u64) -> u64 {
    (a + b) % PRIME
}

fn power(mut base: u64, mut exponent: u64) -> u64 {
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

/// The powers of the number that a step along one axis multiplies by.
struct Powers {
    /// For steps of 2^n cells, forwards and backwards. No tree is wider than the last.
    forwards: [u64; 128],
    backwards: [u64; 128],
    /// For each number of steps within a tile.
    near: [u64; TILE as usize],
}

impl Powers {
    /// The powers for an axis along which one step is `step` on the plane.
    fn along(step: Point) -> Self {
        // Powers repeat after `PRIME - 1` steps, which gives a negative exponent its meaning.
        let signed =
            |base, exponent: i64| power(base, exponent.rem_euclid(PRIME as i64 - 1) as u64);
        let base = product(signed(X, step.x), signed(Y, step.y));
        let doublings = |mut factor: u64| {
            std::array::from_fn(|_| {
                let this = factor;
                factor = product(factor, factor);
                this
            })
        };
        Self {
            forwards: doublings(base),
            backwards: doublings(signed(base, -1)),
            near: std::array::from_fn(|steps| power(base, steps as u64)),
        }
    }

    /// What any number of steps multiplies by.
    fn of(&self, steps: i128) -> u64 {
        let doublings = if steps < 0 { &self.backwards } else { &self.forwards };
        let mut left = steps.unsigned_abs();
        let mut factor = 1;
        while left != 0 {
            factor = product(factor, doublings[left.trailing_zeros() as usize]);
            // This clears the lowest bit that is set.
            left &= left - 1;
        }
        factor
    }
}

/// What each cell adds to the digest of one orientation.
struct Weights {
    across: Powers,
    down: Powers,
    /// The sum for each set of cells in the first eight columns of the first row.
    bytes: [u64; 256],
}

impl Weights {
    fn of(orientation: Orientation) -> &'static Self {
        static ALL: [OnceLock<Weights>; 8] = [const { OnceLock::new() }; 8];
        let index = Orientation::ALL.iter().position(|other| other.matrix == orientation.matrix);
        ALL[index.expect("there are no others")].get_or_init(|| {
            let across = Powers::along(orientation.of_point(Point::new(1, 0)));
            let down = Powers::along(orientation.of_point(Point::new(0, 1)));
            let bytes = std::array::from_fn(|byte| {
                (0..8).filter(|x| byte >> x & 1 == 1).map(|x| across.near[x]).fold(0, sum)
            });
            Self { across, down, bytes }
        })
    }

    /// The digest of the same cells, moved right and down.
    fn moved(&self, digest: u64, dx: i128, dy: i128) -> u64 {
        product(digest, product(self.across.of(dx), self.down.of(dy)))
    }

    /// The digest of one binary digit of the states in row `y` of the first tile. `bytes` has eight
    /// columns each.
    fn of_row(&self, bytes: &[u8], y: usize, plane: usize) -> u64 {
        let mut total = 0;
        for (index, &byte) in bytes.iter().enumerate() {
            let weight = self.across.near[8 * index];
            total += u128::from(self.bytes[usize::from(byte)]) * u128::from(weight);
        }
        reduced(u128::from(product(reduced(total), self.down.near[y])) << plane)
    }

    /// The digest that a tile would have with its corner at the origin.
    fn of_tile(&self, tile: &Tile) -> u64 {
        let mut total = 0;
        for (plane, rows) in tile.planes().iter().enumerate() {
            for (y, row) in rows.iter().enumerate().filter(|(_, row)| **row != 0) {
                total += u128::from(self.of_row(&row.to_le_bytes(), y, plane));
            }
        }
        reduced(total)
    }

    /// The digest that a square would have with its corner at the origin.
    fn of_square(
        &self,
        forest: &Forest,
        id: NodeId,
        level: u32,
        known: &mut FxHashMap<NodeId, u64>,
    ) -> u64 {
        if id.is_empty() {
            return 0;
        }
        if let Some(&digest) = known.get(&id) {
            return digest;
        }
        let mut total = 0;
        if id.is_leaf() {
            for (plane, rows) in forest.rows(id).enumerate() {
                for (y, row) in rows.iter().enumerate().filter(|(_, row)| **row != 0) {
                    total += u128::from(self.of_row(&row.to_le_bytes(), y, plane));
                }
            }
        } else {
            let east = self.across.forwards[level as usize - 1];
            let south = self.down.forwards[level as usize - 1];
            let factors = [1, east, south, product(east, south)];
            for (quarter, factor) in forest.quarters(id).into_iter().zip(factors) {
                let digest = self.of_square(forest, quarter, level - 1, known);
                total += u128::from(digest) * u128::from(factor);
            }
        }
        *known.entry(id).or_insert(reduced(total))
    }
}

impl Cells {
    /// A number that depends on every cell's place and state.
    pub fn digest(&self) -> u64 {
        self.weighed(Weights::of(Orientation::UNTURNED))
    }

    /// The digest that the cells would have if they were turned, and then moved so that `origin`
    /// came to (0, 0).
    pub(crate) fn digest_as_seen(&self, orientation: Orientation, origin: Point) -> u64 {
        let turned = self.weighed(Weights::of(orientation));
        Weights::of(Orientation::UNTURNED).moved(turned, (-origin.x).into(), (-origin.y).into())
    }

    fn weighed(&self, weights: &Weights) -> u64 {
        if let Some(tree) = self.as_tree() {
            let square = tree.root().square();
            let known = &mut FxHashMap::default();
            let digest = weights.of_square(tree.forest(), square.id, square.level, known);
            return weights.moved(digest, square.x, square.y);
        }
        let mut digest = 0;
        for (pos, tile) in self.tiles() {
            let Point { x, y } = pos.origin();
            digest = sum(digest, weights.moved(weights.of_tile(&tile), x.into(), y.into()));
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

    #[test]
    fn a_digest_is_the_same_in_every_release() {
        let cells = Cells::picture(".O.3 ..O. OOO2").moved(-130, 1 << 40);
        assert_eq!(cells.digest(), 2_031_424_075_439_368_282);
    }
}
