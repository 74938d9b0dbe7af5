//! Cell for cell against `bgolly`, from Debian's golly package.

use std::path::{Path, PathBuf};

use crate::rig::{Outcome, Rig, cells};

const GOLLY: &str = "/usr/share/golly";

/// Files that need more than this are left to run elsewhere.
const BUDGET: &str = "48M";

/// Runs `file` in both programs, and says how they differ. `Err` is emberlife's refusal.
pub fn difference(
    rig: &Rig,
    file: &Path,
    generations: u64,
    engine: &str,
) -> Result<Option<String>, Outcome> {
    let mut command = rig
        .command(&format!("run -g {generations} -o ours.mc --engine {engine} --memory {BUDGET}"));
    let outcome = Outcome::of(command.arg(file).env("EMBERLIFE_GOLLY", GOLLY), "");
    if outcome.status != 0 {
        return Err(outcome);
    }
    let ours = rig.pattern("ours.mc");
    // Only Macrocell output keeps positions, and the algorithms for B0 and for long ranges cannot
    // write it.
    let rule = ours.rule().to_string();
    let is_own = rig.path(&format!("{}.rule", ours.rule())).exists();
    let (algorithms, output) = match rule.as_bytes() {
        [b'B', b'0', ..] => (&["QuickLife"][..], "theirs.rle"),
        [b'R', b'0'..=b'9', ..] => (&["Larger than Life"][..], "theirs.rle"),
        _ => (&["HashLife", "Generations", "JvN", "RuleLoader"][..], "theirs.mc"),
    };
    let end = ours.generation().to_string();
    let rules = if is_own { "./".into() } else { format!("{GOLLY}/Rules/") };
    let bgolly = |algorithm: &&str| {
        let mut command = rig.tool("bgolly");
        if generations > 1000 {
            command.args(["-i", &generations.to_string()]);
        }
        command
            .args(["-q", "-q", "-a", algorithm, "-s", &rules, "-m", &end, "-o", output])
            .arg(file);
        command.output().expect("the tests need bgolly, from the golly package").status.success()
    };
    assert!(algorithms.iter().any(bgolly), "bgolly cannot run {}", file.display());
    let theirs = rig.pattern(output);
    let is_equal = if output == "theirs.rle" {
        let [ours, theirs] = [&ours, &theirs].map(|pattern| {
            let [left, top, ..] = pattern.bounds().unwrap_or_default();
            cells(pattern)
                .into_iter()
                .map(|(x, y, state)| (x - left, y - top, state))
                .collect::<Vec<_>>()
        });
        ours == theirs
    } else {
        // Patterns are equal only with the same notes, so those go. Neither is flattened.
        let [ours, theirs] = ["ours.mc", output].map(|name| {
            let text = String::from_utf8_lossy(&rig.read(name)).into_owned();
            let is_kept = |line: &&str| {
                !line.starts_with('#') || line.starts_with("#R ") || line.starts_with("#G ")
            };
            rig.write("bare.mc", text.lines().filter(is_kept).collect::<Vec<_>>().join("\n"));
            rig.pattern("bare.mc")
        });
        ours == theirs
    };
    let name = file.display();
    let counts = [ours.population(), theirs.population()];
    Ok((!is_equal)
        .then(|| format!("{name}: {} cells on {engine} against bgolly's {}", counts[0], counts[1])))
}

#[test]
fn soups_of_every_rule_family_on_every_kind_of_grid_equal_bgolly() {
    let rules = [
        "B3/S23",
        "B2/S34H",
        "B13/S012V",
        "B3/S2-i34q",
        "B03/S23",
        "B0134/S0124678",
        "/2/3",
        "345/2/4",
        "W110",
    ];
    let grids = [
        "",
        "P61,37",
        "T61,37",
        "T0,30",
        "P40,0",
        "T60+7,40",
        "T60,40-3",
        "K60*,40",
        "K60,40*+1",
        "C45,33",
        "S40",
    ];
    let rig = Rig::new();
    for (seed, (rule, grid)) in
        rules.into_iter().flat_map(|rule| grids.map(|grid| (rule, grid))).enumerate()
    {
        rig.run(&format!(
            "run --engine cpu --random 0.35 --seed {seed} --size 40x30 --edges open -o soup.rle"
        ))
        .ok();
        let law = if grid.is_empty() { rule.into() } else { format!("{rule}:{grid}") };
        rig.run(&format!("run --engine cpu soup.rle --rule {law} -o start.rle")).ok();
        for engine in if grid.is_empty() { &["gpu", "cpu", "hash"][..] } else { &["gpu", "cpu"] } {
            let found = difference(&rig, &rig.path("start.rle"), 67, engine);
            assert_eq!(found.map_err(|refusal| refusal.err), Ok(None), "{law}");
        }
    }
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = folder
        .read_dir()
        .expect("the tests need the golly package's patterns")
        .map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

#[test]
fn gollys_own_patterns_evolve_as_in_bgolly() {
    let rig = Rig::new();
    let mut differences = Vec::new();
    let [mut equal, mut too_large] = [0; 2];
    // bgolly reads no zip, and no script is a pattern.
    let is_pattern =
        |file: &PathBuf| file.extension().is_some_and(|end| end != "zip" && end != "lua");
    for file in files_under(&Path::new(GOLLY).join("Patterns")).into_iter().filter(is_pattern) {
        // Large worlds under a rule file are slow on a software adapter, and so are long ranges in
        // bgolly.
        let is_slow = file.starts_with(Path::new(GOLLY).join("Patterns/Self-Rep"));
        let generations = if file.to_string_lossy().contains("Larger-than-Life") { 5 } else { 37 };
        match difference(&rig, &file, generations, if is_slow { "hash" } else { "gpu" }) {
            Ok(None) => equal += 1,
            Ok(Some(difference)) => differences.push(difference),
            Err(outcome) if outcome.status == 3 && outcome.err.contains("memory budget") => {
                too_large += 1
            }
            Err(outcome) => differences.push(outcome.err),
        }
    }
    println!("{equal} equal, {too_large} too large for this test");
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    assert!(equal >= 325, "only {equal} files were compared");
}

#[test]
fn gollys_hashlife_folder_evolves_as_in_bgolly_to_even_and_odd_generations() {
    let rig = Rig::new();
    let files = files_under(&Path::new(GOLLY).join("Patterns/HashLife"));
    assert!(files.len() >= 26);
    for (file, generations) in files.iter().flat_map(|file| [(file, 4096), (file, 1337)]) {
        assert_eq!(
            difference(&rig, file, generations, "auto").map_err(|refusal| refusal.err),
            Ok(None)
        );
    }
}
