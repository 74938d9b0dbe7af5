//! A reader that goes away costs no file that was asked for.

use std::process::Stdio;

use crate::rig::Rig;

/// Runs the program with a standard output that nobody reads, and expects a quiet success.
#[track_caller]
fn run_unread(rig: &Rig, arguments: &str) {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = rig.command(arguments).stdout(writer).stderr(Stdio::piped()).output().unwrap();
    let messages = String::from_utf8_lossy(&output.stderr);
    assert_eq!((output.status.code(), &*messages), (Some(0), ""), "{arguments}");
}

#[test]
fn a_run_writes_its_files_after_its_pipe_has_closed() {
    let printing = ["", "--json", "-o -", "--stats /dev/stdout"];
    for options in printing {
        let rig = Rig::new();
        run_unread(&rig, &format!("run r-pentomino -g 1103 --every 1 -o end.rle {options}"));
        let end = rig.pattern("end.rle");
        assert_eq!((end.generation(), end.population()), (1103, 116), "{options}");
    }
}

#[test]
fn numbered_frames_are_all_written_after_the_pipe_has_closed() {
    let rig = Rig::new();
    run_unread(&rig, "run glider -g 4 --every 1 -o frames/%d.rle");
    assert_eq!(rig.files("frames").len(), 5);
}

#[test]
fn an_output_that_is_itself_the_closed_pipe_ends_the_run() {
    run_unread(&Rig::new(), "run glider -g 1e15 --stats /dev/stdout");
}

#[test]
fn a_search_writes_its_rows_and_its_haul_after_its_pipe_has_closed() {
    let rig = Rig::new();
    run_unread(&rig, "search --soups 2 --seed 1 --random 0.3,0.5 --stats soups.csv");
    assert_eq!(String::from_utf8(rig.read("soups.csv")).unwrap().lines().count(), 5);
    run_unread(&rig, "search --soups 2 --seed 1 --haul haul.json");
    assert_eq!(rig.json("merge haul.json")["soups"], 2);
}
