//! Hensel's letters for the shapes that neighbours make.

use super::table::S;
use super::table::{E, N, NE, NW, Neighbourhood, SE, SW, Table, W};

/// One example of each shape of 1 to 4 neighbours. The shapes of 5 to 7 are their complements.
#[rustfmt::skip]
const SHAPES: [&[(char, usize)]; 5] = [
    &[],
    &[('c', NW), ('e', N)],
    &[('a', NW | N), ('c', NW | NE), ('e', N | W), ('i', W | E), ('k', NW | E), ('n', NE | SW)],
    &[
        ('a', NW | N | W), ('c', NW | NE | SW), ('e', N | W | E), ('i', NW | N | NE), ('j', N | NE | W),
        ('k', N | E | SW), ('n', NW | NE | W), ('q', N | NE | SW), ('r', NW | W | E), ('y', NW | E | SW),
    ],
    &[
        ('a', NW | N | NE | W), ('c', NW | NE | SW | SE), ('e', N | W | E | S), ('i', NW | NE | W | E),
        ('j', N | W | E | SW), ('k', NW | N | E | SW), ('n', NW | N | NE | SW), ('q', N | NE | E | SW),
        ('r', NW | N | W | E), ('t', NW | W | E | SW), ('w', N | NE | W | SW), ('y', NW | NE | E | SW),
        ('z', NE | W | E | SW),
    ],
];

/// Each letter for `count` neighbours, in alphabetical order, with an example of its shape.
pub(super) fn letters(count: u32) -> impl Iterator<Item = (char, usize)> {
    let complement = if count > 4 { Neighbourhood::Moore.mask() } else { 0 };
    SHAPES[count.min(8 - count) as usize].iter().map(move |&(letter, shape)| (letter, shape ^ complement))
}

/// A shape in all eight rotations and reflections.
pub(super) fn symmetries(shape: usize) -> impl Iterator<Item = usize> {
    (0..8).map(move |symmetry| {
        let cells = (-1..=1).flat_map(|dy| (-1..=1).map(move |dx| (dx, dy)));
        let sign = |bit: u8| if symmetry & bit == 0 { 1 } else { -1 };
        cells
            .filter(|&(dx, dy)| shape & Table::weight(dx, dy) != 0)
            .map(|(dx, dy)| if symmetry & 4 == 0 { (dx, dy) } else { (dy, dx) })
            .map(|(dx, dy)| Table::weight(dx * sign(1), dy * sign(2)))
            .sum()
    })
}

/// The letter for the shape of the neighbours in a [`Table`] index. None and all eight have no letter.
pub fn hensel_letter(index: usize) -> Option<char> {
    let shape = index & Neighbourhood::Moore.mask();
    letters(shape.count_ones())
        .find(|known| symmetries(known.1).any(|turned| turned == shape))
        .map(|known| known.0)
}
