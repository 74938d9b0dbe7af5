//! Golly reads our files, and we read Golly's.

use super::*;
use crate::Error;
use crate::formats::{read_file, write_file};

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
            let (ours, theirs) = (folder.path().join(name), folder.path().join("theirs.mc"));
            let (format, gzip) = Format::of_path(&ours).unwrap();
            write_file(&pattern, format, gzip, &ours).unwrap();
            // Of bgolly's outputs, only Macrocell keeps the position and the generation.
            bgolly(&["-a", algorithm, "-m", "0", "-o", theirs.to_str().unwrap()], &ours);
            let back = Pattern::open(&theirs).unwrap();
            let cells = if format == Format::Cells { at_origin(&pattern.cells) } else { pattern.cells };
            assert_eq!((back.cells, back.spec), (cells, pattern.spec), "{name} {spec}");
            if complete.contains(&name) {
                assert_eq!(back.generation, pattern.generation, "{name} {spec}");
            }
        }
    }
}

fn files_under(path: PathBuf) -> Vec<PathBuf> {
    match std::fs::read_dir(&path) {
        Ok(listing) => listing.flat_map(|file| files_under(file.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

#[test]
fn every_file_of_gollys_collection_loads_or_is_refused_for_what_it_is() {
    let files = files_under("/usr/share/golly/Patterns".into());
    assert!(files.len() > 300, "the tests need the golly package's patterns");
    let unsupported = ["rule table", "Larger than Life", "MCell", "zip archive", "hexagonal", "state 6"];
    let mut loaded = 0;
    for path in files {
        match read_file(&path, &ReadOptions { budget: 64 << 20, rule: None }) {
            Ok(Loaded { pattern, warnings, .. }) => {
                assert!(!pattern.cells.is_empty(), "{}", path.display());
                let expected =
                    |warning: &String| warning.contains("marks") || warning.contains("first pattern");
                assert!(warnings.iter().all(expected), "{warnings:?}");
                loaded += 1;
            }
            Err(Error::Invalid(message)) => {
                let is_script = path.extension().is_some_and(|extension| extension == "lua");
                assert!(message.starts_with(path.to_str().unwrap()), "{message}");
                assert!(is_script || unsupported.iter().any(|cause| message.contains(cause)), "{message}");
            }
            Err(error) => assert!(matches!(error, Error::MemoryBudget { .. }), "{error}"),
        }
    }
    assert!(loaded > 180, "{loaded}");
}
