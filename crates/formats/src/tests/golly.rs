//! Golly reads our files, and we read Golly's.

use super::*;
use crate::output::write_file;
use crate::{Rulebook, read_file};

#[test]
fn bgolly_reads_what_we_write() {
    let folder = tempfile::tempdir().unwrap();
    let mut rng = fastrand::Rng::with_seed(8);
    let complete = &["a.rle", "a.mc", "a.rle.gz", "a.mc.gz"][..];
    for (spec, algorithm, names) in [
        ("Life", "HashLife", &["a.rle", "a.mc", "a.cells", "a.lif"][..]),
        ("B2-a/S12:T500,90", "HashLife", complete),
        ("345/2/4", "Generations", complete),
        ("/2/256", "Generations", complete),
    ] {
        for name in names.repeat(2) {
            let pattern = random_pattern(&mut rng, spec);
            let ours = folder.path().join(name);
            let theirs = folder.path().join("theirs.mc");
            let (format, packing) = Format::of_path(&ours).unwrap();
            write_file(&pattern, format, packing, &ours).unwrap();
            // Of bgolly's outputs, only Macrocell keeps the position and the generation.
            bgolly(&["-a", algorithm, "-m", "0", "-o", theirs.to_str().unwrap()], &ours);
            let back = open(&theirs).unwrap();
            let cells =
                if format == Format::Cells { at_origin(&pattern.cells) } else { pattern.cells };
            assert_eq!((back.cells, back.spec), (cells, pattern.spec), "{name} {spec}");
            if complete.contains(&name) {
                assert_eq!(back.generation, pattern.generation, "{name} {spec}");
            }
        }
    }
}

/// The cells that Golly finds in a file, or `None` if it refuses it, and what we warned of when
/// writing it.
fn through_golly(pattern: &Pattern, name: &str) -> (Option<Cells>, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    let ours = folder.path().join(name);
    let theirs = folder.path().join("theirs.mc");
    let (format, packing) = Format::of_path(&ours).unwrap();
    let warnings = write_file(pattern, format, packing, &ours).unwrap();
    let run = Command::new("bgolly")
        .args(["-a", "HashLife", "-m", "0", "-o"])
        .args([&theirs, &ours])
        .output();
    (run.unwrap().status.success().then(|| open(&theirs).unwrap().cells), warnings)
}

#[test]
fn a_long_note_is_wrapped_so_that_golly_finds_no_cells_in_it() {
    let words = "bob 2o ".repeat(4000);
    let unbroken = "oé".repeat(9000);
    let notes =
        Notes { name: Some(words.clone()), comments: vec![unbroken.clone()], ..Notes::default() };
    let pattern = Pattern { cells: glider(), notes, ..Pattern::default() };
    for (name, format) in
        [("a.rle", Format::Rle), ("a.mc", Format::Macrocell), ("a.cells", Format::Cells)]
    {
        assert_eq!(through_golly(&pattern, name), (Some(glider()), Vec::new()), "{name}");
        let back = load(written(&pattern, format).unwrap().0).pattern.notes;
        let text = back.name.unwrap() + &back.comments.concat();
        assert_eq!(text.replace(' ', ""), words.replace(' ', "") + &unbroken);
    }
}

#[test]
fn we_warn_exactly_when_golly_would_misread_the_file() {
    for (text, name, is_misread) in [
        ("o19997bo$o!", "a.cells", false),
        ("o19998bo$o!", "a.cells", true),
        ("o2147483645bo!", "a.rle", false),
        ("2o4294967300b2o!", "a.rle", true),
        ("o4294967300$o!", "a.rle", true),
        ("#CXRLE Pos=4294967300,0\no!", "a.rle", true),
        ("2o4294967300b2o!", "a.lif", true),
        ("2o4294967300b2o!", "a.mc", false),
        ("#r B03/S23\no!", "a.mc", true),
        ("#r B03/S238\no!", "a.mc", false),
    ] {
        let pattern = load(text).pattern;
        let (cells, warnings) = through_golly(&pattern, name);
        assert_eq!(cells != Some(pattern.cells), is_misread, "{text} as {name}");
        assert_eq!(warnings.concat().contains("Golly"), is_misread, "{text} as {name}");
    }
}

fn files_under(path: PathBuf) -> Vec<PathBuf> {
    match std::fs::read_dir(&path) {
        Ok(listing) => listing.flat_map(|file| files_under(file.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

#[test]
fn every_pattern_of_gollys_collection_loads() {
    let files = files_under("/usr/share/golly/Patterns".into());
    assert!(files.len() > 300, "the tests need the golly package's patterns");
    let rules = Rulebook { golly: Some("/usr/share/golly/Rules".into()), ..Rulebook::default() };
    for path in files
        .into_iter()
        .filter(|path| path.extension().is_some_and(|extension| extension != "lua"))
    {
        match read_file(&path, &ReadOptions { rules: Some(&rules), ..ReadOptions::default() }) {
            Ok(Loaded { pattern, warnings, .. }) => {
                assert!(!pattern.cells.is_empty(), "{}", path.display());
                let expected = |warning: &String| {
                    warning.contains(".zip: ") || warning.contains("first pattern")
                };
                assert!(warnings.iter().all(expected), "{warnings:?}");
            }
            Err(error) => {
                assert!(error.to_string().contains("holds a script and no pattern"), "{error}")
            }
        }
    }
}
