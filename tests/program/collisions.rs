//! No output replaces another, or an input, however the names are spelt.

use std::fs::{self, File};
use std::os::unix::fs::symlink;

use crate::rig::{Outcome, Rig};

const BLINKER: &str = "x = 3, y = 1\n3o!";
const PALETTE: &str = "background = \"#000000\"\nages = [{ from = 1, colour = \"#ffffff\" }]";

fn rig() -> Rig {
    let rig = Rig::new();
    fs::create_dir_all(rig.path("home/patterns")).unwrap();
    for name in ["s.rle", "home/patterns/mine.rle"] {
        rig.write(name, BLINKER);
    }
    rig.write("colours.toml", PALETTE);
    fs::hard_link(rig.path("s.rle"), rig.path("hard.rle")).unwrap();
    let links = [
        ("soft.rle", "s.rle"),
        ("soft.png", "s.rle"),
        ("soft.ember", "s.rle"),
        ("ahead.rle", "new.rle"),
        ("home/further.rle", "../ahead.rle"),
        ("here", "."),
    ];
    for (link, target) in links {
        symlink(target, rig.path(link)).unwrap();
    }
    rig
}

#[test]
fn outputs_that_collide_are_refused_before_anything_is_written() {
    let rig = rig();
    let before = rig.files(".");
    let refusals = [
        ("s.rle --stats s.rle", "replace the input"),
        ("s.rle --stats ./s.rle", "replace the input"),
        ("soft.rle --stats home/../s.rle", "replace the input"),
        ("s.rle --stats hard.rle", "replace the input"),
        ("s.rle -o soft.png", "replace the input"),
        ("s.rle -o soft.ember", "replace the input"),
        ("mine --stats home/patterns/mine.rle", "replace the input"),
        ("s.rle --palette colours.toml --stats here/colours.toml", "replace the palette"),
        ("s.rle --palette colours.toml --format rle -o colours.toml", "replace the palette"),
        ("glider -o new.rle --stats ./new.rle", "a file of its own"),
        ("glider -o f%02d.png -o here/f07.png", "a frame of"),
        ("glider -o new.rle -o here/new.rle", "a file of its own"),
        ("glider -o new.rle -o ahead.rle", "a file of its own"),
        ("glider -o home/further.rle --stats home/../new.rle", "a file of its own"),
        ("glider -o s.rle -o hard.rle", "a file of its own"),
        ("glider -o soft.png -o s.rle", "a file of its own"),
        ("glider --stats -", "a file of its own"),
    ];
    for (arguments, cause) in refusals {
        rig.run(&format!("run {arguments} --engine cpu")).fails(2, cause);
    }
    let file = || File::options().read(true).append(true).open(rig.path("s.rle")).unwrap();
    let from_file = rig.command("run - --engine cpu --stats s.rle").stdin(file()).output().unwrap();
    let to_file = rig.command("run glider --engine cpu -o - -o s.rle").stdout(file()).output().unwrap();
    assert_eq!([from_file.status.code(), to_file.status.code()], [Some(2); 2]);

    assert_eq!(rig.files("."), before);
    for (name, text) in [("s.rle", BLINKER), ("home/patterns/mine.rle", BLINKER), ("colours.toml", PALETTE)] {
        assert_eq!(rig.read(name), text.as_bytes());
    }
}

#[test]
fn a_pattern_or_a_save_can_be_rewritten_and_a_pipe_shared() {
    let rig = rig();
    for arguments in ["s.rle -o ./s.rle", "s.rle -o soft.rle -o s.ember", "s.ember -o s.ember"] {
        rig.run(&format!("run {arguments} -g 1 --engine cpu")).ok();
    }
    assert_eq!(rig.pattern("s.rle").generation(), 2);
    assert_eq!(rig.json("run s.ember --engine cpu")["generation"], 3);
    let both = Outcome::of(&mut rig.command("run - --engine cpu -o - --stats /dev/stdout"), BLINKER).ok();
    assert!(both.contains("generation,population\n0,3\n") && both.contains("3o!"), "{both}");
}
