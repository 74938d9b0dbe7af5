//! The coordinate, text and memory limits, each refused by name.

use std::io::{self, Read};

use emberlife_base::error::Error;
use emberlife_life::PLANE_BYTES;

use super::*;

#[test]
fn cells_at_the_corners_of_the_plane_survive_the_sparse_formats_and_are_refused_by_the_dense() {
    let cells = [(Rect::PLANE.min, 1), (Rect::PLANE.max, 1)].into_iter().collect();
    let pattern = Pattern { cells, ..Pattern::default() };
    for format in FORMATS {
        match (format, written(&pattern, format)) {
            (Format::Cells | Format::Matrix, result) => {
                assert!(result.unwrap_err().to_string().contains("EiB, over the limit of 1 GiB"));
            }
            (_, result) => assert_eq!(load(result.unwrap().0).pattern, pattern),
        }
    }
}

#[test]
fn a_cell_beyond_the_coordinate_limit_is_refused_in_every_format() {
    let limit = 1i64 << 60;
    let far_corner: String =
        (4..=100).map(|level| format!("{level} {} 0 0 0\n", level - 3)).collect();
    for text in [
        format!("{limit}b2o!"),
        format!("o{}o!", format!("{limit}$").repeat(40)),
        format!("{}o!", format!("{limit}b").repeat(40)),
        format!("#CXRLE Pos={},0\no!", limit + 1),
        format!("#Life 1.06\n0 -{limit}0000"),
        format!("#Life 1.05\n#P {limit} 0\n**"),
        format!("!\n{limit}.OO"),
        format!("[M2]\n*$\n{far_corner}"),
    ] {
        assert_refused(text, "in:", "±2^60");
    }
}

#[test]
fn the_budget_is_exact_in_every_flat_format() {
    let cells = glider().moved(-1, -1);
    let pattern = Pattern { cells, spec: "Life:P600,3".parse().unwrap(), ..Pattern::default() };
    for format in FORMATS.into_iter().filter(|&format| format != Format::Macrocell) {
        let (text, _) = written(&pattern, format).unwrap();
        let needed = load(&text).pattern.cells.bytes();
        let within =
            |budget| read(text.as_bytes(), "in", &ReadOptions { budget, ..ReadOptions::default() });
        assert!(within(needed).is_ok());
        assert!(matches!(within(needed - 1), Err(Error::MemoryBudget { .. })), "{format:?}");
    }
}

#[test]
fn a_short_text_that_spells_too_many_cells_is_refused_before_they_are_made() {
    let result = try_load(format!("{}o!", 1u64 << 33));
    assert!(
        matches!(result, Err(Error::MemoryBudget { needed, .. }) if needed == (1 << 26) * PLANE_BYTES)
    );
    assert_refused("1000000000000000000o!", "in:1: ", "the limit is 16 TiB");
}

#[test]
fn endless_text_is_refused_at_the_limit() {
    let endless = b"#C ".chain(io::repeat(b'a'));
    let message = read(endless, "in", &ReadOptions::default()).unwrap_err().to_string();
    assert_eq!(message, "in:1: the text is over the limit of 1 GiB");
}

#[test]
fn a_tree_is_read_and_written_without_flattening_and_refused_by_the_flat_formats() {
    let nodes: String =
        (4..=40).map(|level| format!("{level}{}\n", format!(" {}", level - 3).repeat(4))).collect();
    let text = format!("[M2] (emberlife)\n#R B3/S23\n{}\n{nodes}", "********$".repeat(8));
    let square = load(&text).pattern;
    assert_eq!(square.population(), 1 << 80);
    assert_eq!(written(&square, Format::Macrocell).unwrap().0, text);
    for format in FORMATS.into_iter().filter(|&format| format != Format::Macrocell) {
        assert!(
            written(&square, format)
                .unwrap_err()
                .to_string()
                .contains("at least 2 TiB, over the limit")
        );
    }
}

#[test]
fn a_tree_is_held_to_the_budget_while_it_is_read() {
    let rect = Rect::centred(1024, 1024);
    let soup = emberlife_life::Soup::new(0.5, 1).unwrap();
    let pattern = Pattern {
        cells: rect.tiles().map(|pos| (pos, soup.tile(pos, rect))).collect(),
        ..Pattern::default()
    };
    let (text, _) = written(&pattern, Format::Macrocell).unwrap();
    let within =
        |budget| read(text.as_bytes(), "in", &ReadOptions { budget, ..ReadOptions::default() });
    assert_eq!(within(5 * pattern.cells.bytes()).unwrap().pattern, pattern);
    assert!(matches!(within(2 * pattern.cells.bytes()), Err(Error::MemoryBudget { .. })));
}
