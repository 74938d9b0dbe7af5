//! Inputs that hold several patterns, as people collect them and as search programs print them.

use std::cell::Cell;

use super::rules::{rule_file, zipped};
use super::*;
use crate::read_each;

/// The place, the rule and the population of each pattern, or its place and its error. Warnings
/// follow.
fn listed(input: impl AsRef<[u8]>) -> Vec<String> {
    let mut found = Vec::new();
    let mut note = |place: Option<String>, loaded: Result<Loaded>| {
        let place = place.unwrap_or_default();
        found.push(match loaded {
            Ok(Loaded { pattern, warnings, .. }) => {
                let facts = format!("{place} {} {}", pattern.spec, pattern.population());
                [vec![facts], warnings].concat().join("; ")
            }
            Err(error) => format!("{place} {error}"),
        });
        Ok(())
    };
    read_each(input.as_ref(), "in", None, &ReadOptions::default(), &mut note).unwrap();
    found
}

#[test]
fn any_number_of_patterns_in_any_formats_are_each_found() {
    let kinds = [
        ("#N Row\nx = 4, y = 1, rule = B36/S23\n4o!\n", "B36/S23 4"),
        ("x = 3, y = 3\nbo$2bo$\n3o\n!\n", "B3/S23 5"),
        ("!Name: Pair\n!Two cells\nOO\n\n", "B3/S23 2"),
        ("#Life 1.06\n0 0\n1 1\n5 5\n", "B3/S23 3"),
        ("[M2]\n#R B2/S\n**$**$**$\n4 0 0 0 1\n", "B2/S 6"),
        ("#MCell 4.20\n#RULE 23/38\n#L 7A\n", "B38/S23 7"),
        ("8, B34/S34, 0, 0, 1, 8o!\n", "B34/S34 8"),
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let mut text = String::new();
        let mut expected = Vec::new();
        for _ in 0..rng.usize(2..6) {
            let (pattern, facts) = kinds[rng.usize(..kinds.len())];
            expected.push(format!("in:{} {facts}", text.lines().count() + 1));
            text += pattern;
        }
        let text = text.replace('\n', ["\n", "\r\n", "\r", "\r\r\n"][rng.usize(..4)]);
        assert_eq!(listed(&text), expected, "{text}");
    }
}

#[test]
fn bare_patterns_are_listed_under_the_rule_that_heads_them() {
    assert_eq!(
        listed("2o$2o!\n3o!\n\nbo$2bo$\n3o!\n"),
        ["in:1 B3/S23 4", "in:2 B3/S23 3", "in:4 B3/S23 5"]
    );
    assert_eq!(
        listed("#r B36/S23\nxs4_33\nxp2_7\n#r B38/S23\nxq4_153\nxs4_33"),
        ["in:1 B36/S23 4", "in:3 B36/S23 3", "in:4 B38/S23 5", "in:6 B38/S23 4"]
    );
    assert_eq!(
        listed("0 1 0\n0 1 0\n0 1 0\n\n0 0 0\n1 1 1\n0 0 1\n"),
        ["in:1 B3/S23:P3,3 3", "in:5 B3/S23:P3,3 4"]
    );
    assert_eq!(
        listed("```\n.O\nOO\n```\nAnd then:\n```\nOO\nOO\n```\nEnjoy!"),
        ["in:1 B3/S23 3", "in:6 B3/S23 4"]
    );
}

#[test]
fn no_line_of_a_list_of_apgcodes_is_passed_over() {
    let found = listed("xs4_33\nxp2_7 blinker\nov_p30\nxq4_153,17\nzz_LINEAR\nxs4_33 xp2_7");
    let expected = ["B3/S23 4", "B3/S23 3", "not spell", "B3/S23 5", "not spell", "several"];
    assert_eq!(found.len(), expected.len(), "{found:?}");
    assert!(found.iter().zip(expected).all(|(line, part)| line.contains(part)), "{found:?}");
}

#[test]
fn words_and_scripts_after_a_pattern_are_no_patterns() {
    for rest in ["by Bob!\n2 bob\nUS$\n-----", "[[ RLE dot\n2o$2o!\n]]", " [[\nRLE dot\n3o!\n]]"] {
        assert_eq!(listed(format!("x = 3, y = 1\n3o!{rest}")), [" B3/S23 3"], "{rest}");
        assert_eq!(listed(format!("x = 3, y = 1\n3o!\n{rest}")), [" B3/S23 3"], "{rest}");
    }
}

#[test]
fn a_pattern_that_cannot_be_read_does_not_cost_the_others() {
    let found = listed("x = 1, y = 1, rule = B9/S\no!\nx = 1, y = 1\n2z!\nx = 3, y = 1\n3o!");
    assert!(found[0].contains("at most 8") && found[1].contains("in:4: 'z'"), "{found:?}");
    assert_eq!(found[2..], ["in:5 B3/S23 3"]);
}

#[test]
fn a_lost_closing_mark_is_warned_of_and_joins_no_two_patterns() {
    let found = listed("x = 3, y = 3\nbo$2bo$\nx = 3, y = 1\n3o!");
    assert!(found[0].starts_with("in:1 B3/S23 2; in: there is no closing !"), "{found:?}");
    assert_eq!(found[1..], ["in:3 B3/S23 3"]);
}

#[test]
fn a_barrister_log_gives_each_winner_its_completion_and_the_summary() {
    let winner = "x = 0, y = 0, rule = LifeBellman\n9$3.2C$3.CE2$.3A50$\n";
    let log = format!(
        "{winner}Completed:\n9$3b2o$3b2o2$b3o50$\nWinner:\n{winner}Completion Failed: Timeout\n64$\n\
         All solutions:\nx = 0, y = 0, rule = B3/S23\n2o$2o60$\n2o$2o60$\n"
    );
    let found = listed(&log);
    let facts = Vec::from_iter(found.iter().map(|line| line.split(';').next().unwrap()));
    assert_eq!(facts, ["in:1 B3/S23 6", "in:4 B3/S23 7", "in:6 B3/S23 6", "in:11 B3/S23 8"]);
    assert!(found[0].contains("undecided") && !found.concat().contains("closing"), "{found:?}");

    let with_rule = listed(log + &rule_file("LifeBellman", 6));
    assert_eq!(with_rule[..2], ["in:1 LifeBellman 7", "in:4 B3/S23 7"]);
}

#[test]
fn a_list_of_ships_gives_each_under_its_own_rule() {
    let list = "# Smallest ships\n4, B2/S, 1, 0, 1, b2o$o2bo!\n\
        5,B3/S2-i34q,1,1,4,bo$2bo$3o!\n3, R2,C0,S3-5,B4, 0, 0, 2, 3o!\n";
    assert_eq!(listed(list), ["in:1 B2/S 4", "in:3 B3/S2-i34q 5", "in:4 R2,C0,S3-5,B4 3"]);
}

#[test]
fn logic_life_search_gives_its_solutions_on_the_plane() {
    let matrix = "Rule = B36/S23\n0,1,0\n0,0,1\n1,1,1\n";
    let Loaded { pattern, warnings, .. } = load(matrix);
    assert_eq!((pattern.spec.to_string(), pattern.cells), ("B36/S23".into(), glider()));
    assert!(warnings.is_empty(), "{warnings:?}");
    let from_spreadsheets = [
        "\"Rule = B36/S23\",\"\",\"\"\n\"0\",\"1\",\"0\"\n\"0\",\"0\",\"1\"\n\"1\",\"1\",\"1\"",
        "Rule = B36/S23;;\n0.0;1.0;0.0\n0.0;0.0;1.0\n1.0;1.0;1.0",
    ];
    for text in from_spreadsheets {
        assert_eq!(load(text).pattern, load(matrix).pattern, "{text}");
    }
    assert_eq!(
        listed(format!("{matrix}\n0,0,0\n1,0,1\n0,1,1\n\nTime taken: 2 seconds\n{matrix}")),
        ["in:1 B36/S23 5", "in:6 B36/S23 4", "in:11 B36/S23 5"]
    );
    let rle = "x = 2, y = 2, rule = B3/S23\noo$\nob!\n\nOther generations:\noo$\noo\n\noo$\noo\n";
    assert_eq!(listed(rle.repeat(2)), ["in:1 B3/S23 3", "in:11 B3/S23 3"]);
}

#[test]
fn every_pattern_in_every_member_of_a_zip_is_found() {
    let two = "x = 3, y = 1\n3o!\nx = 2, y = 2\n2o$2o!\n";
    assert_eq!(
        listed(zipped(&[("b.rle", "bo$2bo$3o!"), ("a.rle", two)])),
        ["in/a.rle:1 B3/S23 3", "in/a.rle:3 B3/S23 4", "in/b.rle B3/S23 5"]
    );
    assert_eq!(listed(zipped(&[("a.rle", two)])), ["in/a.rle:1 B3/S23 3", "in/a.rle:3 B3/S23 4"]);
}

thread_local! {
    /// How many times this thread has read the directory of a zip.
    pub static ZIPS_OPENED: Cell<usize> = const { Cell::new(0) };
}

#[test]
fn the_directory_of_a_zip_is_read_once_for_all_its_patterns() {
    let names = Vec::from_iter((0..300).map(|number| format!("{number}.rle")));
    let members = Vec::from_iter(names.iter().map(|name| (name.as_str(), "bo$2bo$3o!")));
    ZIPS_OPENED.set(0);
    assert_eq!(listed(zipped(&members)).len(), 300);
    assert_eq!(ZIPS_OPENED.get(), 1);
}
