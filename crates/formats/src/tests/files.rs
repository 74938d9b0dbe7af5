//! Opening, saving and replacing real files.

use std::fs;
use std::io::Write;

use super::*;
use crate::{AtomicFile, require_spec};

fn names(folder: &Path) -> Vec<String> {
    fs::read_dir(folder)
        .unwrap()
        .map(|file| file.unwrap().file_name().into_string().unwrap())
        .collect()
}

#[test]
fn the_extension_picks_the_format_and_gzip() {
    let folder = tempfile::tempdir().unwrap();
    let pattern = Pattern { cells: glider(), ..Pattern::default() };
    for (name, start) in [
        ("a.rle", &b"#CX"[..]),
        ("a.CELLS", b"!"),
        ("a.life", b"#Life"),
        ("a.b.mc.GZ", b"\x1f\x8b"),
    ] {
        let path = folder.path().join(name);
        save(&pattern, &path).unwrap();
        assert!(fs::read(&path).unwrap().starts_with(start), "{name}");
        assert_eq!(open(&path).unwrap(), pattern);
    }
    assert!(
        ["a.gz", "rle", "a.png", ""].iter().all(|name| Format::of_path(name.as_ref()).is_none())
    );
}

#[test]
fn a_save_that_would_lose_the_rule_grid_or_cells_leaves_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let far = "x = 0, y = 0\no99999999$99999999bo!";
    for (text, cause) in
        [("#r Seeds\no!", "the rule"), ("#r Life:T9\no!", "the grid"), (far, "PiB")]
    {
        let error = save(&load(text).pattern, folder.path().join("a.cells")).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    assert_eq!(names(folder.path()), [""; 0]);
}

#[test]
fn a_matrix_is_saved_by_its_extension() {
    let folder = tempfile::tempdir().unwrap();
    let pattern = load("010\n000").pattern;
    for (name, text) in
        [("a.txt", "0 1 0\n0 0 0\n"), ("a.CSV", "0,1,0\n0,0,0\n"), ("a.tsv", "0\t1\t0\n0\t0\t0\n")]
    {
        let path = folder.path().join(name);
        save(&pattern, &path).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
        assert_eq!(open(&path).unwrap(), pattern);
    }
}

#[test]
fn a_matrix_is_cut_out_of_the_plane_only_where_a_warning_is_shown() {
    let folder = tempfile::tempdir().unwrap();
    let on_plane = load("3o!").pattern;
    assert!(require_spec(&on_plane, Format::Csv).is_ok());
    assert!(written(&on_plane, Format::Csv).unwrap().1[0].contains("the grid"));
    assert!(save(&on_plane, folder.path().join("a.csv")).is_err());
    for text in ["#r Seeds\no!", "#r Life:T9\no!"] {
        assert!(require_spec(&load(text).pattern, Format::Csv).is_err());
    }
}

#[test]
fn the_longest_names_can_be_written_and_replaced() {
    for len in 247..=255 {
        let folder = tempfile::tempdir().unwrap();
        let name = "a".repeat(len - 4) + ".rle";
        for pattern in [load("o!").pattern, load("3o!").pattern] {
            save(&pattern, folder.path().join(&name)).unwrap();
            assert_eq!(open(folder.path().join(&name)).unwrap(), pattern);
        }
        assert_eq!(names(folder.path()), [name]);
    }
}

#[test]
fn a_missing_file_or_a_folder_is_bad_input() {
    let folder = tempfile::tempdir().unwrap();
    for (path, cause) in
        [(folder.path().join("none.rle"), "no such file"), (folder.path().into(), "folder")]
    {
        assert!(
            matches!(open(path), Err(emberlife_base::error::Error::Invalid(message)) if message.contains(cause))
        );
    }
}

#[test]
fn a_gzip_stream_cut_or_damaged_after_the_pattern_is_still_refused() {
    let whole = fs::read(cases_folder().join("gzipped.rle.gz")).unwrap();
    assert_refused(&whole[..whole.len() - 2], "in:", "gzip stream ends early");
    let mut damaged = whole.clone();
    damaged[whole.len() - 6] ^= 1;
    assert_refused(damaged, "in:", "gzip stream is damaged");
}

#[test]
fn an_abandoned_file_leaves_the_old_one_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a");
    fs::write(&path, "old").unwrap();
    let mut file = AtomicFile::create(&path).unwrap();
    file.write_all(&[0; 100_000]).unwrap();
    drop(file);
    assert_eq!(
        (fs::read_to_string(&path).unwrap(), names(folder.path())),
        ("old".into(), vec!["a".into()])
    );
    assert!(AtomicFile::create(folder.path()).is_err());
    assert!(AtomicFile::create(folder.path().join("none/a")).is_err());
}

#[cfg(unix)]
mod unix {
    use std::io::Read;
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    fn replace(path: impl AsRef<Path>) -> Result<()> {
        let mut file = AtomicFile::create(path)?;
        file.write_all(b"new").unwrap();
        file.commit()
    }

    #[test]
    fn replacing_follows_links_and_respects_permissions() {
        let folder = tempfile::tempdir().unwrap();
        let link = folder.path().join("link");
        let target = folder.path().join("target");
        symlink("target", &link).unwrap();
        replace(&link).unwrap();
        fs::set_permissions(&target, PermissionsExt::from_mode(0o640)).unwrap();
        replace(&link).unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(&target).unwrap(), b"new");
        assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o640);
        fs::set_permissions(&target, PermissionsExt::from_mode(0o440)).unwrap();
        assert!(replace(&link).unwrap_err().to_string().contains("read-only"));
    }

    #[test]
    fn pipes_and_open_descriptors_are_written_through() {
        let (mut reader, writer) = std::io::pipe().unwrap();
        replace(format!("/dev/fd/{}", writer.as_raw_fd())).unwrap();
        let mut received = [0; 3];
        reader.read_exact(&mut received).unwrap();
        assert_eq!(&received, b"new");

        let mut log = tempfile::NamedTempFile::new().unwrap();
        log.write_all(b"old ").unwrap();
        replace(format!("/dev/fd/{}", log.as_raw_fd())).unwrap();
        assert_eq!(fs::read(log.path()).unwrap(), b"old new");
    }
}
