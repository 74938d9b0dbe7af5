//! The letters for the shapes that neighbours make.
//!
//! A *shape* has a bit for each live cell of the 3 x 3, and a cell's *weight* is the value of its
//! bit. `near` is the neighbourhood: Moore, hexagonal or von Neumann.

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
///
/// Only shapes of up to half the neighbours are listed. The others are their opposites: 7c, for
/// example, is 1c with live and dead neighbours swapped.
pub(super) fn letters(count: u32, near: Neighbourhood) -> impl Iterator<Item = (char, usize)> {
    // Where most neighbours are live, a shape has the letter of the one that the dead make.
    let is_mostly_live = 2 * count > near.size();
    let fewer = if is_mostly_live { near.size() - count } else { count };
    let complement = if is_mostly_live { near.mask() } else { 0 };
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
    // Each symmetry moves the hexagon's six sides among themselves, and leaves the middle cell.
    let moved = |new_side: &dyn Fn(usize) -> usize| {
        let live_sides = (0..6).filter(|&side| shape & HEXAGON[side] != 0);
        live_sides.map(|side| HEXAGON[new_side(side)]).sum::<usize>() | (shape & Table::SELF)
    };
    let rotations = (0..6).map(|turn| moved(&|side| (turn + side) % 6));
    let reflections = (0..6).map(|turn| moved(&|side| (turn + 6 - side) % 6));
    rotations.chain(reflections).collect()
}

/// A shape in each of the square's eight rotations and reflections.
fn square_symmetries(shape: usize) -> impl Iterator<Item = usize> {
    // The three bits of a symmetry's number say which of these it does.
    const MIRROR_X: u8 = 1;
    const MIRROR_Y: u8 = 2;
    const SWAP_AXES: u8 = 4;
    (0..8).map(move |symmetry| {
        let moved_weight = |(dx, dy): (i64, i64)| {
            let (dx, dy) = if symmetry & SWAP_AXES != 0 { (dy, dx) } else { (dx, dy) };
            let dx = if symmetry & MIRROR_X != 0 { -dx } else { dx };
            let dy = if symmetry & MIRROR_Y != 0 { -dy } else { dy };
            Table::weight(dx, dy)
        };
        let cells = (-1..=1).flat_map(|dy| (-1..=1).map(move |dx| (dx, dy)));
        cells.filter(|&(dx, dy)| shape & Table::weight(dx, dy) != 0).map(moved_weight).sum()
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
