//! Seeded mutations of the case files. Set `FUZZ_ROUNDS` for a longer run.

use emberlife_base::error::Error;

use super::*;

const SPLINTERS: [&str; 32] = [
    "\n",
    "\r",
    " ",
    "$",
    "!",
    "#",
    "-",
    ",",
    ";",
    ":",
    "=",
    "0",
    "63",
    "128",
    "pA",
    "```",
    "[code]",
    "\u{a0}",
    "1152921504606846976",
    "9223372036854775807",
    "#P 5 -5\n",
    "#CXRLE Pos=",
    ":T5,0",
    "History",
    "@RULE Own\n",
    "@TREE\n",
    "permute",
    "{",
    "255",
    "..",
    ",NL",
    "#L ",
];

fn mutate(rng: &mut fastrand::Rng, bytes: &mut Vec<u8>, other: &[u8]) {
    let at = rng.usize(..=bytes.len());
    let end = (at + rng.usize(..4)).min(bytes.len());
    let replacement = match rng.u8(..8) {
        0 => vec![rng.u8(..)],
        1 => vec![rng.u8(32..127)],
        2 => other.iter().skip(rng.usize(..=other.len())).take(rng.usize(..40)).copied().collect(),
        3 => return bytes.truncate(at),
        4 => Vec::new(),
        _ => SPLINTERS[rng.usize(..SPLINTERS.len())].into(),
    };
    bytes.splice(at..end, replacement);
}

#[test]
fn mutated_files_are_refused_by_name_or_load_and_survive_a_round_trip() {
    let mut paths: Vec<_> =
        std::fs::read_dir(cases_folder()).unwrap().map(|file| file.unwrap().path()).collect();
    paths.sort();
    let mut seeds: Vec<_> = paths
        .iter()
        .map(|path| std::fs::read(path).unwrap())
        .filter(|seed| seed.len() < 1000)
        .collect();
    let others = [
        "2 3\n0,1,0\n1.0,1,0\n",
        "10\n01\n",
        "T\n2\n2\n#.\n.#",
        "a = [[0, 1],\n[\"01\"]]",
        ",X,\n,,\n",
        "#Life 1.06\n0 -1\n7 200\n",
        "[M2]\n1 0 1 1 0\n2 1 0 0 1\n",
    ];
    seeds.extend(others.repeat(4).into_iter().map(Vec::from));
    let families = [
        "x = 2, y = 1, rule = Own\nAB!\n@RULE \
         Own\n@TABLE\nn_states:3\nneighborhood:hexagonal\nsymmetries:rotate6\nvar a={1,2}\n0,a,a,0,0,0,0,a\n@COLORS\n1 2 3 4\n@NAMES\n1 one",
        "@RULE Own\n@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=5\n1 0 1\n2 0 0\n3 1 1\n4 2 \
         2\n5 3 3\n",
        "#MCell 4.20\n#GAME Generations\n#RULE 345/2/40\n#BOARD 20x11\n#WRAP 1\n#L 2AB$.aB",
        "x = 1, y = 1, rule = R2,C3,M1,S3..9,B4..6,NC:T9,9\nA!",
        "x = 1, y = 1, rule = R1,C3,S2,4-6,B3,NW1234f1323,012H\nA!",
    ];
    seeds.extend(families.repeat(4).into_iter().map(Vec::from));
    seeds.extend(vec![
        rules::zipped(&[
            ("a.rle", "x = 1, y = 1, rule = A\nB!"),
            ("A.rule", &rules::rule_file("A", 3))
        ]);
        4
    ]);

    let rounds = std::env::var("FUZZ_ROUNDS").map_or(10_000, |rounds| rounds.parse().unwrap());
    let mut rng = fastrand::Rng::with_seed(rounds);
    let mut loaded = 0;
    for _ in 0..rounds {
        let mut bytes = rng.choice(&seeds).unwrap().clone();
        let other = rng.choice(&seeds).unwrap();
        (0..rng.u8(1..4)).for_each(|_| mutate(&mut rng, &mut bytes, other));
        let shown = bytes.escape_ascii();
        let result = std::panic::catch_unwind(|| {
            read(&bytes[..], "in", &ReadOptions { budget: 1 << 16, ..ReadOptions::default() })
        });
        match result.unwrap_or_else(|_| panic!("a panic on {shown}")) {
            Ok(Loaded { pattern, .. }) => {
                loaded += 1;
                assert!(
                    pattern.cells.bounds().is_none_or(|bounds| pattern
                        .spec
                        .grid
                        .rect()
                        .encloses(bounds)),
                    "{shown}"
                );
                // Only RLE carries a rule file, and only Macrocell can hold a huge tree.
                let format = match (
                    pattern.rule().needed_file().is_some(),
                    pattern.population() > 1 << 20,
                ) {
                    (true, true) => continue,
                    (carries, is_huge) if carries || !is_huge && rng.bool() => Format::Rle,
                    _ => Format::Macrocell,
                };
                let read_back = load(written(&pattern, format).unwrap().0).pattern;
                assert_eq!(read_back, pattern, "{shown}");
            }
            Err(Error::Invalid(message)) => {
                assert!(
                    message.starts_with("in") && !message.contains(char::is_control),
                    "{message:?}"
                );
            }
            Err(error) => assert!(matches!(error, Error::MemoryBudget { .. }), "{shown}"),
        }
    }
    assert!(loaded > rounds / 10);
}
