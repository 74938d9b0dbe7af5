//! Pictures and files of several patterns, as the command line reads them.

use crate::rig::{Rig, cells};

/// The cells of a file, with the corner of their box at the origin.
fn shape(rig: &Rig, name: &str) -> Vec<(i64, i64)> {
    let pattern = rig.pattern(name);
    let [left, top, ..] = pattern.bounds().unwrap_or_default();
    cells(&pattern).into_iter().map(|(x, y, _)| (x - left, y - top)).collect()
}

#[test]
fn an_export_in_any_palette_reads_back_without_its_ghosts() {
    let rig = Rig::new();
    for palette in ["ember", "clear", "paper"] {
        for world in ["r-pentomino -g 200 --scale 2", "diehard -g 130 --view -9,-9,30,30"] {
            rig.run(&format!("run {world} --palette {palette} -o a.rle -o a.png")).ok();
            assert_eq!(shape(&rig, "a.png"), shape(&rig, "a.rle"), "{world}, {palette}");
        }
    }
}

#[test]
fn a_cell_size_settles_a_picture_that_is_refused_without_it() {
    let rig = Rig::new();
    let glider = [255, 0, 255, 255, 255, 0, 0, 0, 0];
    let pixels = Vec::from_iter((0..24 * 24).map(|at| glider[at / 24 / 8 * 3 + at % 24 / 8]));
    let mut bytes = Vec::new();
    let mut writer = png::Encoder::new(&mut bytes, 24, 24).write_header().unwrap();
    writer.write_image_data(&pixels).unwrap();
    writer.finish().unwrap();
    rig.write("tight.png", bytes);

    rig.run("run tight.png").fails(2, "--cell-size 8");
    assert_eq!(rig.json("identify tight.png --cell-size 8")["apgcode"], "xq4_153");
    rig.run("run tight.png --cell-size 12").fails(2, "check the size");
    rig.run("run tight.png --cell-size 0").fails(2, "from 1 up");
}

#[test]
fn identify_answers_for_each_pattern_of_a_member_that_is_named() {
    use std::io::Write;

    let rig = Rig::new();
    let mut zip = zip::ZipWriter::new(std::fs::File::create(rig.path("all.zip")).unwrap());
    for (name, text) in [("a.rle", "bo$2bo$3o!"), ("b.rle", "3o!\n2o$2o!\n")] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap();

    let codes = |input: &str| {
        let answers = rig.run(&format!("identify {input} --json")).ok();
        let code =
            |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["apgcode"].take();
        Vec::from_iter(answers.lines().map(code))
    };
    assert_eq!(codes("all.zip"), ["xq4_153", "xp2_7", "xs4_33"]);
    assert_eq!(codes("all.zip/b.rle"), ["xp2_7", "xs4_33"]);
}

#[test]
fn an_export_of_many_states_is_not_read_as_live_cells() {
    let rig = Rig::new();
    rig.run("run glider --rule LifeHistory -g 8 --scale 4 -o trail.png").ok();
    rig.run("run trail.png").fails(2, "exported under LifeHistory");
}
