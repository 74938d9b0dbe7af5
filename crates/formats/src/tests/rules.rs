//! Patterns whose rules have files or marks, and the MCell and zip files that they come in.

use std::fs;
use std::io::{Cursor, Write};

use super::*;
use crate::{Rulebook, read_file};

/// A rule that tells by its number of states where it was found.
pub fn rule_file(name: &str, states: u8) -> String {
    format!(
        "@RULE {name}\n@TABLE\nn_states:{states}\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,2\n"
    )
}

pub fn zipped(members: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in members {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_named_rule_is_looked_for_in_each_place_in_turn() {
    let home = tempfile::tempdir().unwrap();
    let folders = ["beside", "given", "own", "golly"].map(|name| home.path().join(name));
    let rules = Rulebook {
        folders: folders[1..3].to_vec(),
        golly: Some(folders[3].clone()),
        ..Rulebook::default()
    };
    for (states, folder) in (11..).zip(&folders) {
        fs::create_dir(folder).unwrap();
        for name in ["Own", "WireWorld"] {
            fs::write(folder.join(format!("{name}.rule")), rule_file(name, states)).unwrap();
        }
    }
    let states = |name: &str, carried: &str| {
        let path = folders[0].join("a.rle");
        fs::write(&path, format!("x = 1, y = 1, rule = {name}\nA!\n{carried}")).unwrap();
        let loaded =
            read_file(&path, &ReadOptions { rules: Some(&rules), ..ReadOptions::default() });
        loaded.map(|loaded| loaded.pattern.rule().states()).map_err(|error| error.to_string())
    };
    assert_eq!(states("Own", &rule_file("Own", 10)), Ok(10));
    for (found, folder) in [(11, 11), (12, 12), (13, 13), (14, 4)].into_iter().zip(&folders) {
        assert_eq!((states("own", ""), states("WireWorld", "")), (Ok(found.0), Ok(found.1)));
        for name in ["Own", "WireWorld"] {
            fs::remove_file(folder.join(format!("{name}.rule"))).unwrap();
        }
    }
    let refusal = states("Own", "").unwrap_err();
    assert!(
        refusal.contains("a.rle:1: ")
            && folders.iter().all(|folder| refusal.contains(folder.to_str().unwrap())),
        "{refusal}"
    );
}

#[test]
fn a_rule_travels_with_an_rle_unless_it_is_built_in() {
    let cells = "x = 3, y = 1, rule = Own:T8,8\nABC!\n";
    let rule = rule_file("Own", 4);
    let pattern = load(format!("{cells}{rule}")).pattern;
    assert_eq!(load(format!("{rule}\n{cells}")).pattern, pattern, "the rule may come first");
    assert_eq!(load(format!("[code]{cells}{rule}[/code]").replace('\n', "\r\n")).pattern, pattern);
    let (text, warnings) = written(&pattern, Format::Rle).unwrap();
    assert!(text.ends_with(&rule) && warnings.is_empty() && load(text).pattern == pattern);
    assert!(
        written(&pattern, Format::Macrocell).unwrap().1.concat().contains("keep Own.rule with it")
    );
    assert!(
        rle_text(&load("x = 1, y = 1, rule = wireworld\nC!").pattern)
            .unwrap()
            .ends_with("rule = WireWorld\nC!\n")
    );
    assert_eq!(load(&rule).pattern.rule(), pattern.rule());

    assert_refused(format!("{cells}{}", rule.replace(",2\n", ",7\n")), "in:8: ", "no state 7");
    assert_refused(
        format!("x = 1, y = 2, rule = Own\nA$\nD!\n{rule}"),
        "in:3: ",
        "a cell has state 4",
    );
    assert!(
        load(format!("o!\n{rule}")).warnings.concat().contains("ignored the rule Own on line 2")
    );
}

#[test]
fn a_rule_and_its_pattern_are_told_apart_however_they_are_posted() {
    let cells = "#CXRLE Pos=5,7\n#N Trio\nx = 3, y = 1, rule = Own\nABC!\n";
    let rule = rule_file("Own", 4);
    let pattern = load(format!("{cells}{rule}")).pattern;
    assert_eq!(
        (pattern.bounds(), pattern.notes.name.as_deref()),
        (Some([5, 7, 7, 7]), Some("Trio"))
    );
    for post in [
        format!("{rule}\n{cells}"),
        format!("[code]{rule}[/code]\nand it runs this:\n[code]{cells}[/code]"),
        format!("```\n{rule}```\n```\n{cells}```\n"),
        format!("[code]{cells}[/code]\nunder\n[code]{rule}[/code]"),
    ] {
        let mut posted = load(&post).pattern;
        posted
            .notes
            .comments
            .retain(|comment| !["and it runs this:", "under"].contains(&comment.as_str()));
        assert_eq!(posted, pattern, "{post}");
    }

    let described = rule.replace("@TABLE", "Try this:\nx = 1, y = 1, rule = Own\nB!\n@TABLE");
    assert_eq!(load(format!("{cells}{described}")).pattern.cells, pattern.cells);
    assert_eq!(load(&described).pattern.population(), 0);
}

#[test]
fn a_carried_rule_replaces_a_built_in_one_only_if_it_has_transitions() {
    let own = load(format!("x = 1, y = 1, rule = Life\nB!\n{}", rule_file("Life", 3))).pattern;
    assert_eq!((own.rule().states(), &load(rle_text(&own).unwrap()).pattern), (3, &own));
    assert_refused(rule_file("W30", 3), "in:1: ", "already spells a rule");

    let cells = "x = 1, y = 1, rule = WireWorld\nC!\n";
    let colours = "@RULE WireWorld\n@COLORS\n1 2 3 4\n";
    let dressed = load(format!("{cells}{colours}"));
    assert!(
        dressed.pattern == load(cells).pattern && dressed.warnings.concat().contains("no @TABLE")
    );
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("WireWorld.rule"), colours).unwrap();
    fs::write(folder.path().join("a.rle"), cells).unwrap();
    assert_eq!(open(folder.path().join("a.rle")).unwrap(), dressed.pattern);
}

#[test]
fn a_wall_is_never_left_out_of_a_format_of_two_states() {
    let walled = load("x = 3, y = 1, rule = LifeHistory\nA.F!").pattern;
    let refusal = write(&walled, Format::Cells, &mut Vec::new(), "out").unwrap_err().to_string();
    assert!(refusal.contains("cannot hold"), "{refusal}");
}

#[test]
fn marks_are_kept_except_under_another_rule_or_in_a_format_of_two_states() {
    let text = "x = 5, y = 1, rule = LifeHistory\nABCDE!";
    let Loaded { pattern, warnings, .. } = load(text);
    assert_eq!(
        (&pattern.cells, pattern.population(), warnings.len()),
        (&Cells::picture("O2345"), 5, 0)
    );
    let (plain, warnings) = written(&pattern, Format::Cells).unwrap();
    assert!(
        plain.ends_with("O.O.O\n") && warnings.concat().contains("marks"),
        "{plain} {warnings:?}"
    );

    let under_life = |text: &str| {
        read(
            text.as_bytes(),
            "in",
            &ReadOptions {
                rule: Some(emberlife_life::Rule::default().into()),
                ..ReadOptions::default()
            },
        )
    };
    let live = under_life(text).unwrap();
    assert!(
        live.pattern.cells == Cells::picture("O.O.O") && live.warnings.concat().contains("marks")
    );
    assert!(under_life(&text.replace('E', "F")).unwrap_err().to_string().contains("state 6"));
}

#[test]
fn hexagonal_shapes_are_written_as_a_map_that_golly_reads() {
    let pattern = load("x = 2, y = 2, rule = B2o4p/S23oH\n2o$bo!").pattern;
    let folder = tempfile::tempdir().unwrap();
    let [ours, theirs] = ["ours.rle", "theirs.mc"].map(|name| folder.path().join(name));
    save(&pattern, &ours).unwrap();
    bgolly(&["-a", "HashLife", "-m", "1", "-o", theirs.to_str().unwrap()], &ours);
    // Each side of a triangle gives one birth.
    let next = open(theirs).unwrap();
    assert_eq!(
        (next.rule(), next.cells),
        (pattern.rule(), Cells::picture("O.. OO. OOO").moved(0, -1))
    );
}

#[test]
fn an_mcell_file_is_placed_on_its_board_as_in_golly() {
    let text = "#MCell 4.20\r\n#GAME Generations\r\n#RULE 345/2/40\r\n#BOARD 20x11\r\n#WRAP \
        1\r\n#D A note\r\n#L 2AB$\r\n#L .aB";
    let pattern = load(text).pattern;
    assert_eq!(
        (pattern.spec.to_string(), pattern.bounds()),
        ("345/2/40:T20,11".into(), Some([-1, 0, 1, 1]))
    );
    assert_eq!((pattern.cell(0, 1), pattern.notes.comments), (26, vec!["A note".to_owned()]));
    assert_eq!(
        load("#MCell 2.0\n#L .A$C").pattern.cells,
        Cells::picture(".O O"),
        "states are colours under Life"
    );
    assert_refused("#MCell 4\n#GAME Cyclic CA\n#RULE R1/T3/C3/NM\n#L A", "in:2: ", "Cyclic CA");
    assert_refused("#MCell 4\n#L 2o", "in:2: ", "not an MCell symbol");
}

#[test]
fn a_zip_gives_a_pattern_with_its_rule_and_never_runs_a_script() {
    let rule = rule_file("Own", 3);
    let cells = "x = 2, y = 1, rule = Own\nAB!";
    let members = [
        ("__MACOSX/._a.rle", "\0"),
        ("more/b.rle", "3o!"),
        ("a.rle", cells),
        ("r/Own.rule", &rule),
        ("go.lua", ""),
    ];
    let loaded = load(zipped(&members));
    assert_eq!(loaded.pattern.cells, Cells::picture("O2"));
    assert_eq!(loaded.contents.lost_as(Format::Rle), Some("the rest of the zip"));
    assert_eq!(
        loaded.warnings,
        [
            "in: opened a.rle. It also holds more/b.rle; open one as in/more/b.rle",
            "in: its scripts were not run"
        ]
    );

    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in.zip"), zipped(&members)).unwrap();
    assert_eq!(open(folder.path().join("in.zip/more/b.rle")).unwrap().population(), 3);

    assert_refused(
        zipped(&[("go.py", ""), ("ReadMe.txt", "o!"), ("LICENSE", "Free")]),
        "in: ",
        "scripts are never run",
    );
    assert_refused(zipped(&[("[Content_Types].xml", "")]), "in: ", "workbook");
    assert_refused(zipped(&[("a.rle3", "3D version=1 size=4")]), "in/a.rle3:1: ", "3D");
    assert_refused(&zipped(&members)[..200], "in: ", "zip cannot be read");
}

#[test]
fn a_bare_table_or_tree_is_found_beside_its_pattern_and_in_its_zip() {
    let table = "n_states:3\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,2\n";
    let tree = "num_states=2\nnum_neighbors=4\nnum_nodes=5\n1 0 1\n2 0 0\n3 1 1\n4 2 2\n5 3 3\n";
    let cells = "x = 1, y = 1, rule = Old\no!";
    let colours = "@RULE Old\n@COLORS\n1 2 3 4\n";
    let preferred = rule_file("Old", 4);
    for (files, states) in [
        (&[("Old.table", table)][..], 3),
        (&[("Old.tree", tree)], 2),
        (&[("Old.tree", tree), ("Old.table", table)], 3),
        (&[("Old.table", table), ("Old.rule", &preferred)], 4),
        (&[("Old.table", table), ("Old.rule", colours)], 3),
    ] {
        let files = [files, &[("a.rle", cells)]].concat();
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in &files {
            fs::write(folder.path().join(name), text).unwrap();
        }
        let pattern = open(folder.path().join("a.rle")).unwrap();
        assert_eq!(pattern.rule().states(), states, "{files:?}");
        assert_eq!(load(zipped(&files)).pattern, pattern);
        assert_eq!(load(rle_text(&pattern).unwrap()).pattern, pattern, "it travels with an RLE");
    }
    let wrong = table.replace(",2\n", ",7\n");
    assert_refused(zipped(&[("a.rle", cells), ("Old.table", &wrong)]), "in/a.rle", "Old.table:4: ");
}
