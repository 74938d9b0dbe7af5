//! Matrices as people type them and as spreadsheets save them.

use super::*;

fn grid_and_cells(text: &str) -> (String, Cells) {
    let Loaded { pattern, is_matrix, .. } = load(text);
    assert!(is_matrix, "{text:?}");
    let corner = pattern.spec.grid.rect().min;
    (pattern.spec.grid.to_string(), pattern.cells.moved(-corner.x, -corner.y))
}

#[test]
fn every_spelling_of_a_matrix_gives_the_same_grid() {
    for text in [
        "0100\n0010\n1110",
        "0 1 0 0\n0 0 1 0\n1 1 1 0\n",
        "3 4\n0100\n0010\n1110",
        "4x3\n\n0\t1\t0\t0\n0\t0\t1\t0\n1\t1\t1\t0",
        "\u{feff}3,4,,\r\n\"0\",\"1\",\"0\",\"0\",\r\n0, 0, 1, 0,\r\n1,1,1,0,\r\n,,,,\r\n\r\n",
        "sep=;\n;;;;\n;0;1;0;0\n;0;0;1;0\n;1;1;1;0",
        "0,0;1,0;0,0;0,0\n0,0;0,0;1,0;0,0\n1,0;1,0;1,0;0,0",
        "# saved\n0.0 1.000000000000000000e+00 0 0\n0 0 1.0 0\n1 1 1 0",
        "0E+00,1E+00,0E+00,0E+00\n0,0,1,0\n1,1,1,0",
        "0100\n\n0010\n\n1110",
    ] {
        assert_eq!(grid_and_cells(text), ("P4,3".into(), glider()), "{text:?}");
    }
}

#[test]
fn a_first_line_of_zeros_and_ones_is_a_row_whenever_it_can_be() {
    let ten = format!("{}\n", "1".repeat(10)).repeat(10);
    for (text, grid, population) in [
        ("1 1\n0 1", "P2,2", 3),
        ("1 1\n1", "P1,1", 1),
        ("1\n1", "P1,2", 2),
        ("10", "P2,1", 1),
        ("10\n01", "P2,2", 2),
        (&format!("10\n{ten}"), "P10,10", 100),
        (&format!("10 10\n{ten}"), "P10,10", 100),
        ("1 10\n0000000001", "P10,1", 1),
    ] {
        let (found, cells) = grid_and_cells(text);
        assert_eq!((found.as_str(), cells.population()), (grid, population), "{text:?}");
    }
}

#[test]
fn a_ragged_row_or_stray_value_is_named_by_line_and_column() {
    for (text, start, cause) in [
        ("0 1 0\n0 1\n", "in:2: column 3", "2 cells"),
        ("010\n0100\n", "in:2: column 4", "4 cells"),
        ("0 1 0\n0 2 0\n", "in:2: column 2", "\"2\""),
        ("010\n01x\n", "in:2: column 3", "'x'"),
        ("0,1,0\n0,,0\n", "in:2: column 2", "empty"),
        ("0,1,0\n,1,0\n", "in:2: column 1", "different columns"),
        ("0,1,0\n0,0.5,0\n", "in:2: column 2", "0.5"),
        ("0 10 0\n", "in:1: column 2", "\"10\""),
        ("0 1\n1 2\n", "in:2: column 2", "#Life 1.06"),
        ("3 3\n010\n010\n", "in:1: ", "2 rows of 3"),
        ("11\n010\n010\n", "in:1: ", "2 rows of 3"),
        ("#DIV/0!,1\n0,1", "in:1: column 1", "#DIV/0!"),
        ("0,1\n#N/A,1", "in:2: column 1", "#N/A"),
        ("NaN,1,0\n0,1,0", "in:1: column 1", "NaN"),
        ("42", "in:1: ", "0 rows"),
    ] {
        assert_refused(text, start, cause);
    }
}

#[test]
fn a_gap_that_may_part_two_matrices_is_warned_of() {
    assert_eq!(load("01\n01\n\n01\n01").warnings.len(), 1);
    assert!(load("01\n\n01\n\n01\n\n").warnings.is_empty());
}
