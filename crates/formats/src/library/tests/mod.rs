//! Checks the ways of looking a pattern up.

mod circuits;
mod facts;

use std::fs;

use super::*;
use crate::ReadOptions;

#[test]
fn the_library_fills_every_kind_in_order_and_no_name_hides_another() {
    let library = Library::new(None);
    let mut kinds: Vec<_> = library.entries().iter().map(|entry| entry.kind).collect();
    assert!(kinds.len() >= 300);
    kinds.dedup();
    assert_eq!(kinds, Kind::ALL[..12]);
    for entry in library.entries() {
        for name in [&entry.id, &entry.name].into_iter().chain(&entry.aliases) {
            assert_eq!(library.find(name).unwrap().id, entry.id, "{name}");
        }
    }
}

#[test]
fn a_search_takes_aliases_kinds_periods_speeds_and_discoverers() {
    let library = Library::new(None);
    let ids = |query| Vec::from_iter(library.search(query).iter().map(|entry| entry.id.as_str()));
    assert_eq!(ids("fishhook")[0], "eater");
    assert_eq!(ids("gun p46"), ["new-gun", "bi-gun"]);
    assert_eq!(ids("period 19"), ["cribbage"]);
    assert_eq!(ids("c/7 diagonal"), ["lobster"]);
    assert_eq!(ids("(2,1)c/6"), ["sir-robin"]);
    assert_eq!(ids("playle reflector"), ["snark"]);
    for period in 2..=41 {
        let query = format!("oscillator p{period}");
        assert!(!library.search(&query).is_empty(), "{query}");
    }
}

#[test]
fn summaries_come_from_the_facts() {
    let library = Library::new(None);
    for (id, summary) in [
        ("block", "still life"),
        ("pulsar", "period 3"),
        ("glider", "c/4 diagonal"),
        ("lwss", "c/2 orthogonal"),
        ("weekender", "2c/7 orthogonal"),
        ("brain-ship", "c orthogonal"),
        ("gosper-gun", "period 30"),
        ("block-layer", "c/12 diagonal, period 288"),
        ("r-pentomino", "settles after 1103 generations"),
        ("diehard", "vanishes after 130 generations"),
    ] {
        assert_eq!(library.find(id).unwrap().summary(), summary);
    }
}

#[test]
fn names_are_found_loosely_and_slips_get_a_suggestion() {
    let library = Library::new(None);
    assert_eq!(library.find(" R_Pentomino").unwrap().id, "r-pentomino");
    assert!(library.find("acron").is_none() && library.find("").is_none());
    let suggestions =
        ["acron", "gosper", "pentadecathalon", "spreadsheet", ""].map(|name| library.suggest(name));
    assert_eq!(
        suggestions,
        [Some("acorn"), Some("gosper-gun"), Some("pentadecathlon"), None, None]
    );
    let glider = library.find("glider").unwrap();
    let finds = |query| library.search(query).iter().any(|entry| entry.id == glider.id);
    assert!(finds("") && finds("SPACESHIP c/4") && !finds("glider gun"));
    for (query, id) in [("2c/4", "lwss"), ("stable reflector", "snark"), ("H-to-G", "nw31")] {
        assert!(library.search(query).iter().any(|entry| entry.id == id), "{query}");
    }
    for entry in library.entries() {
        assert_eq!(library.search(&entry.name)[0].id, entry.id);
    }
}

#[test]
fn the_users_files_follow_the_built_ins_and_are_read_only_when_opened() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("My Ship.rle", "3o!"),
        ("glider.cells", "O"),
        ("broken.rle", "?"),
        ("a.png", ""),
        (".a.rle", ""),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let library = Library::new(Some(folder.path()));
    let yours = library.entries().iter().filter(|entry| entry.kind == Kind::Yours);
    assert_eq!(
        yours.map(|entry| &entry.id).collect::<Vec<_>>(),
        ["my-ship", "broken", "glider.cells"]
    );
    let population = |name| {
        library.find(name).unwrap().pattern(&ReadOptions::default()).map(|l| l.pattern.population())
    };
    assert_eq!(
        ["my ship", "glider", "glider.cells"].map(|name| population(name).unwrap()),
        [3, 5, 1]
    );
    assert!(population("broken").unwrap_err().to_string().contains("broken.rle:1"));
    assert_eq!(
        Library::new(Some(&folder.path().join("none"))).entries().len(),
        built_in::entries().count()
    );
}

#[test]
fn the_folder_is_listed_only_for_a_name_that_may_be_in_it() {
    let folder = tempfile::tempdir().unwrap();
    let library = Library::new(Some(folder.path()));
    assert!(library.find("glider").is_some());
    fs::write(folder.path().join("late.rle"), "o!").unwrap();
    assert_eq!(library.find("late").unwrap().kind, Kind::Yours);
}

#[test]
fn ten_thousand_files_are_listed_and_searched() {
    let folder = tempfile::tempdir().unwrap();
    for number in 0..5000 {
        for extension in ["cells", "rle"] {
            fs::File::create(folder.path().join(format!("soup {number}.{extension}"))).unwrap();
        }
    }
    let library = Library::new(Some(folder.path()));
    assert_eq!(library.entries().len(), built_in::entries().count() + 10_000);
    let found = library.search("soup4999");
    assert_eq!(
        found.iter().map(|entry| &entry.id).collect::<Vec<_>>(),
        ["soup-4999", "soup-4999.rle"]
    );
}
