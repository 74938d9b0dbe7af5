//! What is written, what reads back, and what each format admits to losing.

use super::*;

#[test]
fn a_glider_is_written_plainly_in_each_format() {
    let pattern = Pattern { cells: glider(), ..Pattern::default() };
    let texts = [
        "#CXRLE Pos=0,0 Gen=0\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n",
        "!\n.O.\n..O\nOOO\n",
        "#Life 1.06\n1 0\n2 1\n0 2\n1 2\n2 2\n",
        "[M2] (emberlife)\n#R B3/S23\n$$$$$$$.*$\n4 0 0 1 0\n",
        "0 1 0\n0 0 1\n1 1 1\n",
    ];
    for (format, text) in FORMATS.into_iter().zip(texts) {
        let (found, _) = written(&pattern, format).unwrap();
        assert!(
            if format == Format::Macrocell { found.starts_with(text) } else { found == text },
            "{found}"
        );
    }
}

#[test]
fn random_patterns_read_back_whole_unless_a_warning_says_what_is_lost() {
    let mut rng = fastrand::Rng::with_seed(4);
    let specs = [
        "Life",
        "B2-a/S12",
        "B03/S23",
        "Life:P301,40",
        "B2/S34H:K64*+1,9",
        "Life:T0,9",
        "/2/3",
        "/2/256",
    ];
    for spec in specs.repeat(8) {
        let pattern = random_pattern(&mut rng, spec);
        for format in FORMATS {
            let is_complete = matches!(format, Format::Rle | Format::Macrocell);
            if pattern.cells.highest_state() > 1 && !is_complete {
                assert!(written(&pattern, format).unwrap_err().to_string().contains("dying"));
                continue;
            }
            let (text, warnings) = written(&pattern, format).unwrap();
            let Loaded { pattern: back, warnings: on_reading, .. } = load(&text);
            assert_eq!(on_reading, [""; 0], "{format:?} {spec}");
            assert_eq!(at_origin(&back.cells), at_origin(&pattern.cells), "{format:?} {spec}");
            let differences = [
                ("the rule", back.spec.rule != pattern.spec.rule),
                ("the grid", back.spec.grid != pattern.spec.grid),
                ("the position", back.cells != pattern.cells),
                ("the generation", back.generation != pattern.generation),
            ];
            for (what, differs) in differences {
                assert_eq!(
                    warnings.concat().contains(what),
                    differs,
                    "{what} in {format:?} {spec}"
                );
            }
            let golly_refuses = format == Format::Macrocell && spec == "B03/S23";
            assert!(!is_complete || warnings.len() == usize::from(golly_refuses));
            if is_complete || format == Format::Cells {
                assert_eq!(back.notes, pattern.notes);
            }
            assert!(format != Format::Rle || text.lines().all(|line| line.len() <= 70));
            assert!(
                format != Format::Life106 || crate::life105::size(&pattern) == text.len() as u128
            );
        }
    }
}

#[test]
fn an_empty_pattern_reads_back_in_every_format() {
    for format in FORMATS {
        assert!(load(written(&Pattern::default(), format).unwrap().0).pattern.cells.is_empty());
    }
}

#[test]
fn a_note_cannot_break_out_of_its_comment() {
    let notes = Notes { name: Some("a\n3o!".into()), ..Notes::default() };
    let back = parse(&rle_text(&Pattern { cells: glider(), notes, ..Pattern::default() }).unwrap())
        .unwrap();
    assert_eq!((back.name(), &back.cells), (Some("a 3o!"), &glider()));
}

#[test]
fn a_full_output_is_a_write_error() {
    let result = write(&Pattern::default(), Format::Rle, &mut &mut [0u8; 4][..], "out");
    assert!(matches!(result, Err(emberlife_base::error::Error::Write { .. })));
}
