//! The files in `tests/cases`, each with the result that `cases.tsv` gives it.

use emberlife_base::error::Error;

use super::*;
use crate::read_file;

#[test]
fn every_case_loads_as_its_clean_twin_or_is_refused_with_file_and_line() {
    let table = std::fs::read_to_string(cases_folder().join("cases.tsv")).unwrap();
    let open = |name: &str| read_file(&cases_folder().join(name), &ReadOptions::default());
    assert!(table.lines().count() > 50);
    for row in table.lines().skip(1) {
        let [file, expect, twin, why] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        match (expect, open(file)) {
            ("ok", Ok(Loaded { pattern, .. })) => {
                let clean = open(twin).unwrap().pattern;
                assert_eq!(
                    Pattern { notes: clean.notes.clone(), ..pattern },
                    clean,
                    "{file}: {why}"
                );
            }
            ("refuse", Err(Error::Invalid(message))) => {
                let (_, after_name) = message.split_once(&format!("{file}:")).expect(&message);
                assert!(after_name.starts_with(|c: char| c.is_ascii_digit()), "{message}");
            }
            (_, result) => panic!("{file} ({why}): {result:?}"),
        }
    }
}

#[test]
fn the_clean_twin_is_the_picture_it_spells() {
    let picture = ".OO...........O OO .O..OOOOOOOOOOOO . . ...O.O O";
    assert_eq!(open(cases_folder().join("clean_life.rle")).unwrap().cells, Cells::picture(picture));
}

#[test]
fn a_macrocell_of_2_to_the_60_cells_stays_a_tree() {
    let pattern = open(cases_folder().join("mc_2pow60.mc")).unwrap();
    assert!(pattern.population() == 1 << 60 && pattern.cells.bytes() < 1 << 20);
}
