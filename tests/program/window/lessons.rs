//! Giving a lesson, and making one.

use super::desktop::Desktop;
use super::shape;
use crate::rig::wait_for;

/// The colour of text, and of the live cells in Explain.
const INK: [u8; 3] = [0xec, 0xec, 0xf2];

#[test]
fn the_first_screen_offers_a_lesson_that_a_clicker_presents_both_ways() {
    let desktop = Desktop::open("");
    desktop.keys("Return");
    desktop.click("Take the lesson");
    desktop.titled("The Game of Life - Run");
    desktop.keys("shift+F11 Next Next");
    desktop.wait_to_show("A live cell with 2 or 3");
    desktop.keys("Prior");
    desktop.wait_to_show("The numbers count live neighbours");
    let screen = desktop.still();
    assert!(!desktop.shows("File") && !desktop.shows("Generation"), "{}", desktop.controls());

    // The caption's letters, which are along the bottom, are tall enough for the back of a room.
    let has_ink = |y: &usize| screen[y * 1920..][..1280].contains(&INK);
    let inked = Vec::from_iter((600..720).filter(has_ink));
    let tallest_line = inked.chunk_by(|above, below| below - above == 1).map(<[_]>::len).max();
    assert!(tallest_line >= Some(24), "{tallest_line:?}");

    desktop.keys("Escape");
    desktop.wait_to_show("File");
}

#[test]
fn captioned_tabs_are_saved_as_a_tour_that_opens_like_any_file() {
    let mut desktop = Desktop::open("block");
    desktop.keys("ctrl+t e space Right space Right space e");
    desktop.open_menu("World");
    desktop.click("Write a caption");
    desktop.wait_to_show("Apply");
    desktop.still();
    desktop.answer("Mine!");
    desktop.wait_to_show("Present");
    desktop.open_menu("File");
    desktop.click("Save the tabs as a tour");
    desktop.wait_to_show("Path");
    desktop.still();
    desktop.answer("class");
    wait_for("the file", || desktop.rig.path("class.toml").exists().then_some(()));
    desktop.keys("ctrl+q");
    assert_eq!(desktop.status(), Some(0));

    desktop.start(&mut desktop.command("class.toml"));
    desktop.titled("Block - Run");
    desktop.keys("Next");
    desktop.wait_to_show("Mine!");
    desktop.keys("r");
    desktop.titled("Ready, generation 0");
    assert_eq!(shape(&desktop.copied()), [(0, 0), (1, 0), (2, 0)]);
    assert!(desktop.rig.command("term --tour class.toml").output().unwrap().status.success());
}

#[test]
fn explain_leaves_a_glider_whole_and_speaks_of_the_cell_under_the_pointer() {
    let desktop = Desktop::open("glider");
    desktop.xdo("mousemove 1900 1000 key l");
    let before = desktop.still();
    let [left, top, width, _] = super::white_box(&before);
    desktop.keys("w");
    desktop.wait_to_show("Numbers count");
    let after = desktop.still();
    let live = Vec::from_iter((0..before.len()).filter(|&index| before[index] == super::WHITE));
    let kept = live.iter().filter(|&&index| after[index] == INK).count();
    assert!(kept > live.len() * 2 / 3, "{kept} of {}", live.len());
    desktop.xdo(&format!("mousemove {} {}", left + width / 2, top + width / 6));
    desktop.wait_to_show("This live cell has 1 live neighbour. That is too few, so it dies.");
}
