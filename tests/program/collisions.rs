//! No output replaces another, or an input, however the names are spelt.

use std::fs::{self, File};
use std::io::Write;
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
    let to_file =
        rig.command("run glider --engine cpu -o - -o s.rle").stdout(file()).output().unwrap();
    assert_eq!([from_file.status.code(), to_file.status.code()], [Some(2); 2]);

    assert_eq!(rig.files("."), before);
    for (name, text) in
        [("s.rle", BLINKER), ("home/patterns/mine.rle", BLINKER), ("colours.toml", PALETTE)]
    {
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
    let both =
        Outcome::of(&mut rig.command("run - --engine cpu -o - --stats /dev/stdout"), BLINKER).ok();
    assert!(both.contains("generation,population\n0,3\n") && both.contains("3o!"), "{both}");
}

/// Writes a zip of two patterns.
fn write_zip(rig: &Rig, name: &str) {
    let mut zip = zip::ZipWriter::new(File::create(rig.path(name)).unwrap());
    for member in ["a.rle", "b.rle"] {
        zip.start_file(member, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(BLINKER.as_bytes()).unwrap();
    }
    zip.finish().unwrap();
}

#[test]
fn no_output_replaces_a_file_with_less_than_it_held() {
    const RULE: &str =
        "@RULE own\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,0\n";
    let rig = Rig::new();
    write_zip(&rig, "two.zip");
    rig.write("own.rule", RULE);
    rig.write("own.rle", "x = 1, y = 1, rule = own\no!");
    rig.write("carried.rle", format!("x = 1, y = 1, rule = own\no!\n{RULE}"));
    rig.write("notes.lif", "#Life 1.05\n#D A blinker\n#P 0 0\n***");
    rig.write("comment.csv", "# A blinker\n1,1,1");
    rig.write("two.rle", format!("{BLINKER}\n{BLINKER}"));
    rig.write("highlife.txt", "x = 3, y = 1, rule = B36/S23\n3o!");
    rig.write("picture.txt", ".O.\n.O.\n.O.");
    let contents = || Vec::from_iter(rig.files(".").iter().map(|name| rig.read(name)));
    let before = contents();
    let refusals = [
        ("run two.zip/a.rle --stats two.zip", "replace the input"),
        ("run two.zip -o two.zip --format rle", "the rest of the zip"),
        ("search two.zip/a.rle --soups 1 --stats two.zip", "replace the input"),
        ("run own.rle --rule own.rule --stats own.rule", "replace the rule file"),
        ("run own.rle -o own.rule --format rle", "replace the rule file"),
        ("run own.rule -o own.rule --format rle", "lose"),
        ("run carried.rle --rule B3/S23 -o carried.rle", "its rule file"),
        ("run notes.lif -o notes.lif", "its comments"),
        ("run comment.csv -o comment.csv", "its comments"),
        ("run two.rle -o two.rle", "what follows its first pattern"),
        ("run highlife.txt -o highlife.txt", "its rule"),
        ("run picture.txt -o picture.txt", "its grid"),
    ];
    for (arguments, cause) in refusals {
        rig.run(&format!("{arguments} --engine cpu")).fails(2, cause);
        assert_eq!(contents(), before, "{arguments}");
    }

    rig.write("plain.csv", "0,0,0\n1,1,1\n0,0,0");
    rig.write("credited.rle", format!("{BLINKER}\nFound in 1970."));
    for arguments in [
        "plain.csv -o plain.csv",
        "credited.rle -o credited.rle",
        "highlife.txt -o highlife.txt --format rle",
    ] {
        rig.run(&format!("run {arguments} -g 1 --engine cpu")).ok();
    }
    assert_eq!(rig.read("plain.csv"), b"0,1,0\n0,1,0\n0,1,0\n");
    assert!(rig.pattern("credited.rle").to_rle().unwrap().contains("#C Found in 1970."));
}

#[test]
fn numbered_frames_are_never_taken_literally_or_left_among_stale_ones() {
    let rig = Rig::new();
    rig.run("run glider -g 5 -o f/%03d.rle -o g/%2d.png -o 50%dense.rle").ok();
    assert_eq!((rig.pattern("f/004.rle").generation(), rig.files("g").len()), (4, 6));
    assert!(rig.path("g/05.png").exists() && rig.path("50%dense.rle").exists());

    rig.run("run acorn -g 2 -o f/%03d.rle").fails(2, "f/003.rle to f/005.rle");
    assert_eq!(rig.pattern("f/000.rle").population(), 5);
    rig.run("run acorn -g 9 --every 2 -o f/%03d.rle").ok();
    rig.run("run f/001.rle -g 9 -o f/%03d.rle").fails(2, "replace the input");
    for (output, cause) in [
        ("%d.gif", "only pictures and patterns"),
        ("%d/a.png", "folder"),
        ("%d-%d.png", "one number"),
    ] {
        rig.run(&format!("run glider -o {output}")).fails(2, cause);
    }
}
