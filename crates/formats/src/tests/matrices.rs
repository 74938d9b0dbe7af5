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
fn any_two_symbols_in_any_dress_give_the_same_grid() {
    for text in [
        "3\n4\n-X--\n--X-\nXXX-",
        "3 4\n.*..\n..*.\n***.",
        "4 x 3\n\n.#..\n..#.\n###.",
        "3 4\n O  \n  O \nOOO ",
        ",1,,\n,,1,\n1,1,1,",
        ";x;;\r\n;;x\r\nx;x;x\r\n",
        "\tX\t\t\n\t\tX\t\nX\tX\tX\t",
        ",#,,\n,,#,\n#,#,#,",
        ".,O,.,.\n.,.,O,.\nO,O,O,.",
        "FALSE,TRUE,FALSE,FALSE\nFALSE,FALSE,TRUE,FALSE\nTRUE,TRUE,TRUE,FALSE",
        "[[0,1,0,0],[0,0,1,0],[1,1,1,0]]",
        "[0, 1, 0, 0]\n[0, 0, 1, 0]\n[1, 1, 1, 0]",
        "[[0. 1. 0.\n  0.]\n [0. 0. 1.\n  0.]\n [1. 1. 1.\n  0.]]",
        "array([[0, 1, 0, 0],\n       [0, 0, 1, 0],\n       [1, 1, 1, 0]], dtype=int8)",
        "grid = [\n  [False, True, False, False],\n  [False, False, True, False],\n  [True, \
         True, True, False],\n]",
        "{\n \"cells\": [\n  [\n   0,\n   1,\n   0,\n   0\n  ],\n  [0, 0, 1, 0],\n  [1, 1, 1, 0]\n ]\n}",
        "[\".#..\", \"..#.\", \"###.\"]",
        "int a[3][4] = {{0,1,0,0},{0,0,1,0},{1,1,1,0}};",
        "A = [0,1,0,0; 0,0,1,0\n 1,1,1,0];",
        "A =\n\n   0   1   0   0\n   0   0   1   0\n   1   1   1   0\n",
        "a,b,c,d\n0,1,0,0\n0,0,1,0\n1,1,1,0",
        "#\n#####\n# banner\n#----\n0 1 0 0\n0 0 1 0\n1 1 1 0\n####",
    ] {
        assert_eq!(grid_and_cells(text), ("P4,3".into(), glider()), "{text:?}");
        assert_eq!(load(text).warnings, [""; 0], "{text:?}");
    }
}

#[test]
fn empty_fields_are_dead_cells_where_no_symbol_is() {
    let blinker = Cells::picture("..... ..O.. ..O.. ..O..");
    for delimiter in [",", ";", "\t"] {
        let text = ",,,,\n,,1,,\n,,1,,\n,,1,,\n,,,,\n".replace(',', delimiter);
        assert_eq!(grid_and_cells(&text), ("P5,5".into(), blinker.clone()), "{text:?}");
    }
    assert_eq!(grid_and_cells("\t1 1\n\t1 1").0, "P2,2");
    assert_eq!(grid_and_cells("0 0\n#").0, "P2,1");
    assert_eq!(grid_and_cells("1,1,\n1,1,").0, "P2,2");
    assert_eq!(grid_and_cells(&format!("10\n10\n{}", "1111111111\n".repeat(10))).0, "P10,10");
}

#[test]
fn a_picture_with_no_size_lies_on_the_plane_whatever_its_symbols() {
    for (text, picture) in [
        ("##...\n##...\n.....\n.....\n", "OO OO"),
        ("##\n##", "OO OO"),
        ("# A block\n##.\n# of four\n##.", "OO OO"),
        ("...\n.#.\n###", ". .O. OOO"),
        (" #\n  #\n###", ".O. ..O OOO"),
        ("# . #\n. # .", "O.O .O."),
        ("```\n#..\n.#.\n```\nNice?", "O.. .O."),
        ("---\n-X-\nXXX", ". .O. OOO"),
        ("□■\n■□", ".O O."),
        ("\tO\n\tO", ".O .O"),
        ("O *\n*", "O.O O"),
        ("O*\n\n.o", "OO . .O"),
    ] {
        let Loaded { pattern, is_matrix, .. } = load(text);
        assert_eq!((pattern.cells, is_matrix), (Cells::picture(picture), false), "{text:?}");
    }
}

#[test]
fn a_title_is_the_name() {
    for (text, name) in [
        ("My glider\n\n010\n001\n111", "My glider"),
        ("Generation 1:\n3 3\n.*.\n..*\n***", "Generation 1"),
        (",,\nSparse,,\n,1,\n,,1\n1,1,1", "Sparse"),
        ("Box,,\n0,1,0\n0,0,1\n1,1,1", "Box"),
        ("Glider\n[[0,1,0],[0,0,1],[1,1,1]]", "Glider"),
    ] {
        let pattern = load(text).pattern;
        assert_eq!((pattern.name(), at_origin(&pattern.cells)), (Some(name), glider()), "{text:?}");
    }
}

#[test]
fn an_unclear_live_symbol_is_named_and_prose_is_no_grid() {
    for (text, line, cause) in [
        ("XOX\nOXO", 1, "'O' as well as 'X' leaves it unclear"),
        ("o*o\n*o*", 1, "unclear"),
        ("...\n.-.", 2, "unclear"),
        ("aba\nbab", 1, "unclear which of 'a' and 'b' is live"),
        ("##..\n.X..", 2, "unclear"),
        ("#..\n#?.", 2, "'?'"),
        ("0 1 0\n0 1", 2, "2 cells"),
        ("[[0, 1], [1]]", 1, "1 cells"),
        ("4 4\n.*\n*.", 1, "2 rows of 2"),
        ("Notes\n-----\nBuy 1 loaf.", 1, "not the start of a pattern"),
        ("One.\n\n* * *\n\nTwo.", 1, "not the start of a pattern"),
        ("<table><tr><td>0</td><td>1</td></tr></table>", 1, "not the start of a pattern"),
    ] {
        assert_refused(text, &format!("in:{line}: "), cause);
    }
}

#[test]
fn decoration_above_a_header_is_no_grid() {
    for above in ["#####\n#...#\n#####", "-----\n-----", "Hello\n0 1\n1 0", "[[ ZOOM 4 ]]"] {
        assert_eq!(
            load(format!("{above}\nx = 3, y = 3\nbo$2bo$3o!")).pattern.cells,
            glider(),
            "{above}"
        );
    }
}

#[test]
fn a_gap_that_may_part_two_matrices_is_warned_of() {
    assert_eq!(load("01\n01\n\n01\n01").warnings.len(), 1);
    assert!(load("01\n\n01\n\n01\n\n").warnings.is_empty());
}
