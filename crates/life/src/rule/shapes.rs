//! The letters for the shapes that neighbours make.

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

/// Callahan's letters for two and three of six neighbours: ortho, meta and para. Those of four are
/// complements.
const HEXAGONAL_SHAPES: [&[(char, usize)]; 4] = [
    &[],
    &[],
    &[('o', N | E), ('m', N | SE), ('p', N | S)],
    &[('o', N | E | SE), ('m', N | E | S), ('p', N | SE | W)],
];
const HEXAGON: [usize; 6] = [N, E, SE, S, W, NW];

/// Each letter for `count` neighbours, in the order that they are written, with an example of its
/// shape.
pub(super) fn letters(count: u32, near: Neighbourhood) -> impl Iterator<Item = (char, usize)> {
    let (complement, fewer) =
        if 2 * count > near.size() { (near.mask(), near.size() - count) } else { (0, count) };
    let shapes = match near {
        Neighbourhood::Moore => SHAPES[fewer as usize],
        Neighbourhood::Hexagonal => HEXAGONAL_SHAPES[fewer as usize],
        Neighbourhood::VonNeumann => &[],
    };
    shapes.iter().map(move |&(letter, shape)| (letter, shape ^ complement))
}

/// A shape in all the rotations and reflections of its lattice.
pub(super) fn symmetries(shape: usize, near: Neighbourhood) -> Vec<usize> {
    if near != Neighbourhood::Hexagonal {
        return square_symmetries(shape).collect();
    }
    // Ways 0 to 5 turn the hexagon, and ways 6 to 11 mirror it.
    let moved = |way: usize| {
        let sides = (0..6).filter(|&side| shape & HEXAGON[side] != 0);
        sides.map(|side| HEXAGON[if way < 6 { way + side } else { way - side } % 6]).sum::<usize>()
    };
    (0..12).map(|way| moved(way) | shape & Table::SELF).collect()
}

fn square_symmetries(shape: usize) -> impl Iterator<Item = usize> {
    (0..8).map(move |symmetry| {
        let cells = (-1..=1).flat_map(|dy| (-1..=1).map(move |dx| (dx, dy)));
        // Bit 2 of `symmetry` swaps the axes, and then bits 0 and 1 negate x and y.
        let sign = |bit: u8| if symmetry & bit == 0 { 1 } else { -1 };
        cells
            .filter(|&(dx, dy)| shape & Table::weight(dx, dy) != 0)
            .map(|(dx, dy)| if symmetry & 4 == 0 { (dx, dy) } else { (dy, dx) })
            .map(|(dx, dy)| Table::weight(dx * sign(1), dy * sign(2)))
            .sum()
    })
}

/// The letter for the shape of the neighbours in a [`Table`] index. None and all eight have no
/// letter.
pub fn hensel_letter(index: usize) -> Option<char> {
    let shape = index & Neighbourhood::Moore.mask();
    letters(shape.count_ones(), Neighbourhood::Moore)
        .find(|known| square_symmetries(known.1).any(|turned| turned == shape))
        .map(|known| known.0)
}
