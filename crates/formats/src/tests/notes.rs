//! Comments that look like settings.

use super::*;

fn comments(text: &str) -> Vec<String> {
    load(text).pattern.notes.comments
}

#[test]
fn a_comment_that_only_looks_like_a_setting_is_kept_in_every_format_and_written_back() {
    let lines = [
        "#P30 gun",
        "#R-pentomino",
        "#GUN period 30",
        "#RLE by me",
        "#NOTE 1",
        "#C-heptomino",
        "#Life is",
    ];
    for (before, after) in [
        ("", "x = 3, y = 3\nbo$2bo$3o!"),
        ("x = 3, y = 3\nbo$\n", "2bo$3o!"),
        ("!\n", ".O.\n..O\nOOO"),
        ("", ".O.\n..O\nOOO"),
        ("#Life 1.05\n#P 0 0\n.*\n", "..*\n***"),
        ("#Life 1.06\n", "1 0\n2 1\n0 2\n1 2\n2 2"),
        ("[M2]\n#R B3/S23\n#G 4\n", "$$$$$$$.*$\n..*$***$\n4 0 1 0 2"),
        ("0 1 0\n", "0 0 1\n1 1 1"),
        ("", "xq4_456"),
    ] {
        for line in lines {
            let text = format!("{before}{line}\n{after}");
            let pattern = load(&text).pattern;
            assert_eq!(at_origin(&pattern.cells), glider(), "{text}");
            assert_eq!(
                pattern.notes,
                Notes { comments: vec![line[1..].into()], ..Notes::default() },
                "{text}"
            );
            for format in [Format::Rle, Format::Macrocell, Format::Cells] {
                assert_eq!(
                    load(written(&pattern, format).unwrap().0).pattern.notes,
                    pattern.notes,
                    "{text}"
                );
            }
        }
    }
}

#[test]
fn a_setting_is_a_note_unless_it_takes_effect() {
    for (text, kept) in [
        ("#CXRLE Pos=1,2 Gen=3\n#r 23/36\no!", &[][..]),
        ("#CXRLE Gen=3\n#rb36/s23\no!", &[]),
        ("#Life 1.05\n#N\n#R23/36\n#P-1 -1\n*\n#P\n*", &[]),
        ("[M2]\n#RLife\n#G7\n*$", &[]),
        ("#C first\n#CXRLE Pos=1,2\n#C last\no!", &["first", "CXRLE Pos=1,2", "last"]),
        ("#CXRLE Pos=1,2\n#CXRLE Pos=3,4\no!", &["CXRLE Pos=1,2"]),
        ("#CXRLE Pos=1,2 Zoom=4\no!", &["CXRLE Pos=1,2 Zoom=4"]),
        ("#CXRLE Pos=1,2\n.O", &["CXRLE Pos=1,2"]),
        ("#r 23/36\n#r 23/3\no!", &["r 23/36"]),
        ("#r 23/36\nx = 1, y = 1, rule = B3/S23\no!", &["r 23/36"]),
        ("#P 1 2\n#R 3 4\n#G 5\no!", &["P 1 2", "R 3 4", "G 5"]),
        ("[M2]\n#G 1\n#G 2\n#P 0 0\n*$", &["G 1", "P 0 0"]),
        ("!Name: one\n!Name: two\nO", &["Name: two"]),
    ] {
        assert_eq!(comments(text), kept, "{text}");
    }
    assert_eq!(load("[M2]\n#G7\n*$").pattern.generation, 7);
    assert_eq!(load("#Life 1.05\n#P-1 -1\n*").pattern.bounds(), Some([-1; 4]));
    assert_refused("#Life 1.05\n#RB9/S23\n*", "in:2: ", "at most 8");
}

#[test]
fn what_follows_the_closing_mark_is_kept_and_written_back() {
    let glider = "x = 3, y = 3\nbo$2bo$3o!";
    for (text, kept) in [
        (format!("{glider}\n\n#C [[ STOP 8 ]]"), &["[[ STOP 8 ]]"][..]),
        (
            format!("{glider} [[ STOP 8 ]]\nBy “someone”，`here`."),
            &["[[ STOP 8 ]]", "By “someone”，`here`."],
        ),
        (
            format!("#C First\n{glider}\nOne\n\n  Two\n#O Three"),
            &["First", "One", "", "  Two", "#O Three"],
        ),
        (format!("Look:\n[code]\n{glider}[/code] Nice!\n```"), &["Look:", "Nice!"]),
        ("> x = 3, y = 3\n> bo$2bo$3o!\n> Quoted".into(), &["Quoted"]),
        (
            format!("{glider}\nThe first\n#N Second\n#C Its own\nx = 1, y = 1\no!\nLast"),
            &["The first"],
        ),
    ] {
        let pattern = load(&text).pattern;
        assert_eq!(
            (pattern.cells.clone(), &pattern.notes.comments),
            (super::glider(), &Vec::from_iter(kept.iter().map(|line| line.to_string()))),
            "{text}"
        );
        for format in [Format::Rle, Format::Macrocell, Format::Cells] {
            assert_eq!(
                load(written(&pattern, format).unwrap().0).pattern.notes.comments,
                pattern.notes.comments,
                "{text}"
            );
        }
        for format in [Format::Life106, Format::Csv] {
            assert!(written(&pattern, format).unwrap().1[0].contains("comments"), "{text}");
        }
    }
}

#[test]
fn a_very_long_comment_line_is_kept_whole() {
    let words = "word ".repeat(40_000);
    for text in [
        format!("#C {words}\no!"),
        format!("x = 1, y = 1\no!{words}"),
        format!("!{words}\nO"),
        format!("# {words}\n0 1"),
    ] {
        let Loaded { pattern, warnings, .. } = load(text);
        assert_eq!((pattern.notes.comments, warnings), (vec![words.trim_end().into()], vec![]));
    }
}

#[test]
fn a_second_pattern_is_never_merged_with_the_first() {
    let named = load("#N Glider\nx = 3, y = 3\nbo$2bo$3o!").pattern;
    let other = load("#N Row\n#CXRLE Pos=9,9\nx = 4, y = 1\n4o!").pattern;
    for format in [Format::Rle, Format::Macrocell, Format::Cells, Format::Life106] {
        let both = written(&named, format).unwrap().0 + &written(&other, format).unwrap().0;
        let Loaded { pattern, warnings, contents, .. } = load(&both);
        assert_eq!(at_origin(&pattern.cells), super::glider(), "{both}");
        assert!(
            warnings[0].contains("ignored what follows") && contents.left_out.is_some(),
            "{both}"
        );
    }
    assert_refused("[[[0,1],[1,1]],[[1,0],[0,0]]]", "", "several grids");
    assert_eq!(load("[[[0,1],[1,1]]]").pattern.population(), 3);
}
