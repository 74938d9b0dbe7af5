//! The `@TREE` section, which is a diagram written out row by row.
//!
//! A *diagram* looks at a cell and its neighbours in a fixed order. Each node is a *row* with an
//! entry for every state, and the rows lie end to end in `entries`.

use emberlife_base::error::{Error, Result};

use super::lines::{Lines, number, state_count};
use crate::rule::diagram::{Diagram, MOST_ENTRIES, Neighbour, Neighbour::*, too_large};

/// The order in which Golly's trees look at the cells. A tree of four neighbours skips the corners.
const ORDER: [Neighbour; 9] =
    [NorthWest, NorthEast, SouthWest, SouthEast, North, West, East, South, Middle];

/// Reads the section, and returns the number of states and the diagram. The settings come first,
/// and then a node on each line, with the root last.
pub fn read(lines: &mut Lines) -> Result<(usize, Diagram)> {
    let mut states = None;
    let mut neighbours = None;
    let mut nodes = None;
    let mut depths = Vec::new();
    let mut entries = Vec::new();
    for line in lines {
        let line = line.split('#').next().unwrap_or_default();
        match line.split_once('=').map(|(key, value)| (key.trim(), value)) {
            Some(_) if !depths.is_empty() => {
                return Err(Error::invalid("settings come before the nodes"));
            }
            Some(("num_states", value)) => states = Some(state_count(value)?),
            Some(("num_neighbors", value)) => match number::<usize>(value)? {
                count @ (4 | 8) => neighbours = Some(count),
                _ => return Err(Error::invalid("num_neighbors must be 4 or 8")),
            },
            Some(("num_nodes", value)) => nodes = Some(number::<usize>(value)?),
            Some((key, _)) => {
                return Err(Error::invalid(format!(
                    "{key:?} is not num_states, num_neighbors or num_nodes"
                )));
            }
            None => {
                let (Some(states), Some(neighbours), Some(_)) = (states, neighbours, nodes) else {
                    return Err(Error::invalid(
                        "num_states, num_neighbors and num_nodes must come before the nodes",
                    ));
                };
                let depth = read_node(line, states, neighbours, &depths, &mut entries)?;
                depths.push(depth);
            }
        }
    }
    let (Some(states), Some(neighbours), Some(nodes), Some(&depth)) =
        (states, neighbours, nodes, depths.last())
    else {
        return Err(Error::invalid("the tree has no nodes"));
    };
    if depths.len() != nodes {
        return Err(Error::invalid(format!(
            "num_nodes is {nodes}, but there are {}",
            depths.len()
        )));
    }
    if depth != neighbours + 1 {
        return Err(Error::invalid(format!(
            "the last node is the root, so its depth must be {}",
            neighbours + 1
        )));
    }
    // A look-up starts at the root, whose row was added last.
    let first_row = (entries.len() - states) as u32;
    // The corners come first in `ORDER`, and a tree of four neighbours leaves them out.
    let order = ORDER[8 - neighbours..].to_vec();
    Ok((states, Diagram { order, entries, first_row }))
}

/// Appends a node's row to `entries`, and returns its depth. A node of depth 1 lists next states.
/// Any other lists earlier nodes, whose numbers are stored as where their rows start. `depths` has
/// the depth of each earlier node.
///
/// With two states, the line `1 0 1` is a node of depth 1 that gives the states 0 and 1. The line
/// `2 0 3` is one of depth 2, which leads to node 0 for state 0 and to node 3 for state 1.
fn read_node(
    line: &str,
    states: usize,
    neighbours: usize,
    depths: &[usize],
    entries: &mut Vec<u32>,
) -> Result<usize> {
    let numbers: Vec<usize> = line.split_whitespace().map(number).collect::<Result<_>>()?;
    if numbers.len() != states + 1 {
        return Err(Error::invalid(format!(
            "a node is its depth and then {states} numbers, one for each state"
        )));
    }
    let (depth, children) = (numbers[0], &numbers[1..]);
    if !(1..=neighbours + 1).contains(&depth) {
        return Err(Error::invalid(format!("a node's depth is 1 to {}", neighbours + 1)));
    }
    if entries.len() + states > MOST_ENTRIES {
        return Err(too_large());
    }
    for &child in children {
        entries.push(match depth {
            1 if child < states => child as u32,
            1 => return Err(Error::invalid(format!("there is no state {child}"))),
            _ if depths.get(child) == Some(&(depth - 1)) => (child * states) as u32,
            _ => {
                return Err(Error::invalid(format!(
                    "{child} is not an earlier node of depth {}",
                    depth - 1
                )));
            }
        });
    }
    Ok(depth)
}
