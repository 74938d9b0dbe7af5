//! Patterns as people save and paste them, and junk that must not pass for one.

use super::*;
use crate::apgcode;

const GLIDERS: [&str; 8] = [
    "#N g\nx = 3, y = 3, rule = B3/S23\nbo$2bo$\n3o!\n",
    "bo$2bo$3o!\n",
    "!Name: g\n.O.\n..O\nOOO\n",
    ".*.\n..*\n***\n",
    "#Life 1.05\n#P 0 0\n.*\n..*\n***\n",
    "#Life 1.06\n1 0\n2 1\n0 2\n1 2\n2 2\n",
    "[M2]\n#R B3/S23\n$$$$$$$.*$\n..*$***$\n4 0 1 0 2\n",
    "xq4_456\n",
];

#[test]
fn every_format_survives_encodings_line_ends_and_wrappers() {
    for clean in GLIDERS {
        let each_line = |start: &str, end: &str| {
            clean.lines().map(|line| format!("{start}{line}{end}")).collect()
        };
        let pastes: [String; 19] = [
            clean.into(),
            clean.trim_end().into(),
            each_line("", "\r\n"),
            each_line("", "\r"),
            each_line("", "\r\r\n"),
            each_line("", " \t\n"),
            each_line("    ", "\n"),
            each_line("\u{a0}\u{a0}", "\u{200b}\n"),
            each_line("> > ", "\n"),
            each_line("", "<br />\n"),
            clean.replace(' ', "\u{a0}"),
            format!("\u{feff}\n\n{clean}\n\n\u{1a}"),
            format!("```\n{clean}```\n"),
            format!("~~~rle\n{clean}~~~\n"),
            format!("`{}`", clean.trim_end()),
            format!("[CODE]{}[/CODE]", clean.trim_end()),
            format!("<pre class=\"a\"><code>{clean}</code></pre>"),
            format!("Look at this: [code]{clean}[/code] Nice?"),
            format!("Try `this` one.\n\n```text\n{clean}```\nEnjoy!\n"),
        ];
        for paste in pastes {
            assert_eq!(load(&paste).pattern.cells, glider(), "{paste:?}");
        }
        let marked = format!("\u{feff}{clean}");
        for in_order in [u16::to_le_bytes, u16::to_be_bytes] {
            let bytes = Vec::from_iter(marked.encode_utf16().flat_map(in_order));
            assert_eq!(load(bytes).pattern.cells, glider(), "{clean:?}");
            assert!(
                try_load(Vec::from_iter(clean.encode_utf16().flat_map(in_order))).is_err(),
                "{clean:?}"
            );
        }
    }
}

#[test]
fn odd_headers_and_bodies_give_the_same_cells_and_rule() {
    for text in [
        "x = 3, y = 3, rule = B36/S23 bo$2bo$ 3o!",
        "y=3 x=3 rule=HighLife,\nbo$2bo$3o!",
        "rule = b36 / s23, x = 0, y = 0\nbo$2bo$3o!",
        "#r 23/36\nx = 3, y = 3\n0bx$2\nby$03o!",
        "#P 5 5\n#r 23/36\nbo$2 bo$3o!",
        "Code: Select all\nx = 3, y = 3, rule = B36/S23\nbo$2bo$3o!```",
        "#Life 1.05\n#R 23/36\n#P\n.*\n\n..*\n#P 0 2\n***",
        "#r B36/S23\n. O .\n. . O\nO O O",
        "#r B36/S23\n O\n  O\nOOO",
    ] {
        let pattern = load(text).pattern;
        assert_eq!(
            (pattern.cells, pattern.spec.to_string()),
            (glider(), "B36/S23".into()),
            "{text}"
        );
    }
}

#[test]
fn junk_is_refused_with_its_line_and_cause() {
    for (text, line, cause) in [
        ("<!DOCTYPE html>\n<pre>x = 1, y = 1\no!</pre>", 1, "web page"),
        ("you!", 1, "not the start of a pattern"),
        ("HELLO!", 1, "not the start of a pattern"),
        ("\n#C only\n", 2, "no pattern"),
        ("3D version=1 size=30", 1, "3D"),
        ("@RULE Wire\n", 1, "no @TABLE or @TREE"),
        ("x = 1, y = 1, rule = R5,C0,M1,S34..58,B34..45,NM:S40\no!", 1, "plain torus"),
        ("#r B9\n#C\nx = 1, y = 1\no!", 1, "at most 8"),
        ("x = 1, y = 1, rules = B36/S23\no!", 1, "not x, y or rule"),
        ("x = 3, y = 3\nbo$\n2bz$3o!", 3, "'z' is not an RLE symbol"),
        ("x = 3, y = 3\nBO$2BO$3O!", 2, "small b and o"),
        ("x = 3, y = 3\nbo$2bo$3", 2, "cut short"),
        ("x = 1, y = 1, rule = /2/256\nyP!", 2, "state 256"),
        ("#CXRLE Pos=1\no!", 1, "two numbers"),
        ("#CXRLE Gen=-1\no!", 1, "generation"),
        ("!\n.O\n.é", 3, "'é' is not a cell"),
        ("!\n.O3\n", 2, "count 3"),
        ("#Life 1.06\n0 0\n1 x", 3, "not a whole number"),
        ("#Life 1.06\n0 0 1", 2, "only two"),
        ("#Life 1.05\n*\n#R 23/36\n", 3, "before the cells"),
        ("[M2]\n*$\n5 1 0 0 0", 3, "level 3, not 4"),
        ("[M2]\n*********$", 2, "8 x 8"),
        ("[M2]\n*$\n4 1 0 0", 3, "four children"),
        ("[M2]\n*$\n4 1 0 0 0\n**$", 4, "cut short"),
        ("[M2]\n1 0 2 0 0", 2, "state 2"),
        ("#r Life:T1\x1b\no!", 1, "\"1\\u{1b}\" is not a number"),
        ("xs5_33", 1, "spells 4"),
        ("xq4_15y", 1, "cut short"),
    ] {
        assert_refused(text, &format!("in:{line}: "), cause);
    }
    assert_refused(b"PK\x03\x04", "in: ", "zip");
}

#[test]
fn whatever_is_left_out_is_warned_of() {
    for (text, warning) in [
        (
            "#CXRLE Pos=0,0\nx = 3, y = 1, rule = B3/S23:P4,4\n3o!",
            "dropped 1 cell outside the 4 x 4 grid",
        ),
        ("x = 0, y = 0, rule = B3/S23:T4,0\n1000000000000o!", "dropped 999999999996 cells"),
        ("#Life 1.06\n#R B3/S23:T4,4\n0 0\n9 9", "dropped 1 cell"),
        ("x = 1, y = 1\no", "no closing !"),
        ("o!\nx = 1, y = 1\no!", "from line 2"),
        ("xs4_33\nxp2_7", "from line 2"),
        ("Hello\nx = 1, y = 1\no!", "text before"),
        (&format!("#C {}\no!", "long ".repeat(3_400_000)), "too long"),
    ] {
        let warnings = load(text).warnings;
        assert!(matches!(&warnings[..], [only] if only.contains(warning)), "{warnings:?}");
    }
    assert!(GLIDERS.iter().all(|clean| load(clean).warnings.is_empty()));
}

#[test]
fn a_body_is_placed_in_a_bounded_grid_as_golly_places_it() {
    for (header, x, y) in [
        ("x = 3, y = 3, rule = B3/S23:T8,7", -1, -1),
        ("x = 0, y = 0, rule = B3/S23:T8,7", -4, -3),
        ("x = 9, y = 3, rule = B3/S23:T8,0", -4, 0),
        ("x = 3, y = 90, rule = B3/S23:T8,0", -1, -45),
        ("#r B3/S23:T8,7", 0, 0),
    ] {
        assert_eq!(
            load(format!("{header}\nbo$2bo$3o!")).pattern.cells,
            glider().moved(x, y),
            "{header}"
        );
    }
}

#[test]
fn an_override_replaces_the_rule_but_never_moves_or_clips_cells() {
    let under = |rule, text: &str| {
        let rule = crate::Rulebook::default().choose(rule).unwrap();
        read(text.as_bytes(), "in", &ReadOptions { rule: Some(rule), ..ReadOptions::default() })
            .map(|loaded| (loaded.pattern.spec.to_string(), loaded.pattern.cells))
            .map_err(|error| error.to_string())
    };
    let unknown = "x = 3, y = 3, rule = Unknown:T8,8\nbo$2bo$3o!";
    assert_eq!(under("HighLife", unknown), Ok(("B36/S23:T8,8".into(), glider().moved(-1, -1))));
    assert_eq!(under("Life:P1,1", "bo$2bo$3o!"), Ok(("B3/S23:P1,1".into(), glider())));
    assert_eq!(under("/2/3", "x = 2, y = 1\nAB!"), Ok(("/2/3".into(), Cells::picture("O2"))));
    assert_eq!(under("Seeds", "0 1\n0 0").unwrap().0, "B2/S:P2,2");
    assert!(
        under("Life", "x = 2, y = 1, rule = /2/3\nAB!")
            .unwrap_err()
            .starts_with("in:2: a cell has state 2")
    );
}

#[test]
fn lines_of_any_length_are_read_whole() {
    let row: Cells = (0..100_000).map(|i| (Point::new(3 * i + 2, 0), 1)).collect();
    for (start, cells, end) in
        [("", "2bo", "!"), ("!\n", "..O", ""), ("", "0.0,0,1,", ""), ("", "001", "")]
    {
        let pattern = load(format!("{start}{}{end}", cells.repeat(100_000))).pattern;
        assert_eq!(at_origin(&pattern.cells), at_origin(&row), "{cells}");
    }
}

#[test]
fn notes_are_decoded_and_lose_their_control_characters() {
    let notes = load(b"#N a\x1b[2Jb\n#O Ren\xe9e\n#Period 4\n#C\n#C  kept\n#\no!").pattern.notes;
    let comments = ["Period 4", "", " kept"].map(String::from).into();
    assert_eq!(
        notes,
        Notes { name: Some("a [2Jb".into()), author: Some("Renée".into()), comments, frame: None }
    );
}

#[test]
fn apgcodes_are_told_from_file_names() {
    let cells = |code| apgcode(code).unwrap().unwrap().cells;
    assert_eq!(cells("xs4_33"), Cells::picture("OO OO"));
    assert_eq!(cells("XP2_1W1X1Y11ZZ2"), Cells::picture("O..O...O.....O . . . . . . . . . . O"));
    assert!(["xs4_33.rle", "acorn", "xs_33", ""].iter().all(|text| apgcode(text).is_none()));
    assert!(apgcode("xq4_").unwrap().is_err());
}

#[test]
fn a_picture_may_be_ragged_whatever_its_symbols() {
    for text in [".x\n..x\nxxx", "-#\n--#\n###", "·■\n··■\n■■■"] {
        assert_eq!(load(text).pattern.cells, glider(), "{text}");
    }
}

#[test]
fn cells_drawn_in_the_corner_of_an_mcell_board_stay_on_it() {
    let Loaded { pattern, warnings, .. } = load("#MCell 4.20\n#BOARD 10x10\n#L 7$7..A$9.A$7.3A");
    assert_eq!((pattern.cells, warnings), (glider().moved(2, 2), vec![]));
}

#[test]
fn a_nested_list_with_very_long_rows_is_read_in_one_pass() {
    let row = format!("[{}1]", "0, ".repeat(299_999));
    assert_eq!(load(format!("[{row},\n{row}]")).pattern.bounds(), Some([149_999, -1, 149_999, 0]));
}

#[test]
fn an_address_on_any_of_catagolues_hosts_spells_its_object() {
    for host in ["https://gol.hatsya.co.uk", "gol.hatsya.co.uk", "http://catagolue.appspot.com"] {
        let toad = apgcode(&format!("{host}/object/xp2_7e/b3s23")).unwrap().unwrap();
        assert_eq!(toad.cells, Cells::picture("O. OO OO .O"), "{host}");
    }
}

#[test]
fn a_lua_script_is_named_as_unsupported() {
    let script = b"local g = golly()\ng.run(4)\n";
    let refusal = read(&script[..], "go.lua", &ReadOptions::default()).unwrap_err().to_string();
    assert!(refusal.starts_with("go.lua: Lua scripts are not supported"), "{refusal}");
}
