//! The everyday jobs of someone who builds patterns, done with real keys and a real mouse.

use super::desktop::Desktop;
use super::{shape, white_box};
use crate::rig::{cells, wait_for};

/// With the pointer off the world, so that a duplicate appears beside its original.
fn open(pattern: &str) -> Desktop {
    let desktop = Desktop::open(pattern);
    desktop.xdo("mousemove 1900 1000");
    desktop
}

fn go_to(desktop: &Desktop, generation: u32) {
    desktop.keys("shift+n");
    desktop.answer(&generation.to_string());
    desktop.titled(&format!("generation {generation} "));
}

#[test]
fn a_nudged_and_rephased_glider_meets_another_and_makes_a_pond() {
    let desktop = open("glider");
    desktop.keys("ctrl+a ctrl+d x Return alt+Right alt+Up period");
    go_to(&desktop, 60);
    assert_eq!(
        shape(&desktop.copied()),
        shape(&"x = 4, y = 4\nb2o$o2bo$o2bo$b2o!".parse().unwrap())
    );
}

#[test]
fn the_streams_of_two_guns_annihilate() {
    let desktop = open("gosper-gun");
    desktop.keys("ctrl+a ctrl+d x Return alt+shift+Right alt+Right alt+Down");
    go_to(&desktop, 300);
    let early = desktop.copied();
    go_to(&desktop, 900);
    assert_eq!((early.population(), cells(&early)), (102, cells(&desktop.copied())));
}

#[test]
fn a_part_is_copied_between_tabs_that_keep_their_own_history() {
    let desktop = open("acorn");
    let acorn = desktop.copied();
    assert!(desktop.clipboard().starts_with("x = 7, y = 3"), "{}", desktop.clipboard());
    desktop.keys("space ctrl+t");
    desktop.titled("Untitled - Ready, generation 0");
    desktop.keys("ctrl+v Return");
    desktop.titled("*Untitled");
    assert_eq!(shape(&desktop.copied()), shape(&acorn));
    desktop.keys("ctrl+Tab");
    desktop.titled("Acorn - Pause, generation 1 ");
    desktop.keys("ctrl+w");
    desktop.titled("*Untitled");
}

#[test]
fn the_turing_machines_comments_can_be_read_and_changed() {
    let desktop =
        open("/usr/share/golly/Patterns/Life/Signal-Circuitry/Turing-Machine-3-state.rle");
    desktop.keys("shift+i");
    const LINK: [u8; 3] = [0x5c, 0xd0, 0xff];
    let panel =
        |screen: Vec<[u8; 3]>| (60..200).flat_map(move |y| screen[y * 1920..][800..1280].to_vec());
    wait_for("a link", || panel(desktop.still()).find(|&pixel| pixel == LINK));
    desktop.click("Copy");
    wait_for("the comments", || {
        desktop.clipboard().starts_with("3-state, 3-symbol Turing machine").then_some(())
    });
    desktop.click("Edit");
    desktop.click("Name");
    desktop.still();
    desktop.xdo("type Tape");
    // The shortcut comes before the frame in which Enter closes the text box.
    desktop.keys("--delay 0 Return ctrl+shift+s");
    desktop.answer("named.rle");
    let text = wait_for("the file", || std::fs::read_to_string(desktop.rig.path("named.rle")).ok());
    assert!(text.contains("#N Tape\n") && text.contains("#C http://rendell"), "{}", &text[..300]);
}

#[test]
fn a_selected_gun_exports_as_an_animation_of_one_period() {
    let desktop = open("gosper-gun");
    desktop.keys("ctrl+a");
    go_to(&desktop, 60);
    desktop.keys("ctrl+g");
    desktop.answer("gun.gif");
    let bytes = wait_for("the animation", || std::fs::read(desktop.rig.path("gun.gif")).ok());
    let animation = gif::DecodeOptions::new().read_info(&bytes[..]).unwrap();
    assert_eq!(
        (animation.width(), animation.repeat()),
        (4 * animation.height(), gif::Repeat::Infinite)
    );
    assert_eq!(animation.into_iter().map(Result::unwrap).count(), 30);
}

#[test]
fn a_selection_is_dragged_shift_draws_a_line_and_a_distant_drag_only_pans() {
    let desktop = open("block");
    desktop.keys("l");
    let [left, top, width, _] = white_box(&desktop.still());
    let place = |x: usize, y: usize| {
        format!("mousemove {} {}", left + x * width / 2 + 4, top + y * width / 2 + 4)
    };
    desktop.xdo(&format!(
        "key ctrl+a {} mousedown 1 {} mouseup 1 key Escape",
        place(0, 0),
        place(3, 1)
    ));
    desktop.xdo(&format!(
        "keydown shift {} mousedown 1 {} {} mouseup 1 keyup shift",
        place(0, 0),
        place(6, 4),
        place(0, 2)
    ));
    desktop.keys(&"bracketleft ".repeat(8));
    desktop.still();
    desktop.xdo("mousemove 100 200 mousedown 1 mousemove 600 400 mouseup 1");
    assert_eq!(shape(&desktop.copied()), shape(&"x = 5, y = 3\no$o2b2o$o2b2o!".parse().unwrap()));
}

fn copy_findings(desktop: &Desktop, part: &str) {
    desktop.click("Copy");
    wait_for(part, || desktop.clipboard().contains(part).then_some(()));
}

#[test]
fn a_census_is_copied_and_a_click_finds_an_object() {
    let desktop = open("r-pentomino");
    desktop.keys("shift+c");
    copy_findings(&desktop, "8  block");
    desktop.click("glider");
    desktop.titled("generation 1,103 ");
    wait_for("a glider", || {
        desktop.keys("ctrl+c");
        desktop
            .clipboard()
            .parse::<emberlife::Pattern>()
            .ok()
            .filter(|found| found.population() == 5)
    });
}

#[test]
fn a_search_opens_a_find_and_then_its_soup() {
    let desktop = open("glider");
    desktop.open_menu("World");
    desktop.click("Search soups");
    desktop.still();
    desktop.answer("5");
    copy_findings(&desktop, ": 5 soups");
    desktop.click("Oscillators");
    desktop.click("blinker");
    desktop.titled("blinker");
    desktop.click("Open its soup");
    desktop.titled("C1 soup k_");
}

/// `tests/run.sh` builds the package for Python, and names a Python that has it.
fn run_script(script: &str) -> Desktop {
    let mut desktop = Desktop::new();
    desktop.rig.write("script.py", format!("import golly as g\n{script}"));
    let python = std::env::var("EMBERLIFE_PYTHON").expect("tests/run.sh names a Python");
    let mut command = desktop.command("glider");
    desktop.start(command.env("EMBERLIFE_PYTHON", python));
    desktop.open_menu("File");
    desktop.click("Run a Golly script");
    wait_for("the path", || desktop.shows("Path").then_some(()));
    desktop.still();
    desktop.answer("script.py");
    desktop
}

#[test]
fn a_golly_script_asks_in_a_dialog_and_its_result_is_one_undo_step() {
    let desktop = run_script(
        "g.setrule('B36/S23')\nfor x in range(int(g.getstring('How many?'))): g.setcell(x, 9, 1)",
    );
    wait_for("the prompt", || desktop.shows("Answer").then_some(()));
    desktop.still();
    desktop.answer("7");
    desktop.titled("*Glider");
    let result = desktop.saved("result.rle");
    assert_eq!((result.population(), result.rule_and_grid()), (12, "B36/S23".into()));
    desktop.keys("ctrl+z");
    wait_for("the old rule", || desktop.shows("B3/S23").then_some(()));
    assert_eq!(desktop.copied().population(), 5);
}

#[test]
fn a_golly_script_that_fails_or_is_stopped_leaves_the_world() {
    for (ending, shown) in [("1 / 0", "ZeroDivisionError"), ("while True: g.show('Busy')", "Busy")]
    {
        let desktop = run_script(&format!("g.new('')\n{ending}"));
        wait_for(shown, || desktop.shows(shown).then_some(()));
        desktop.keys("Escape");
        wait_for("the end", || (!desktop.shows(shown)).then_some(()));
        assert_eq!(desktop.copied().population(), 5);
    }
}

#[test]
fn a_sweep_finds_the_two_glider_collision_that_makes_a_pond() {
    let desktop = open("glider");
    desktop.keys("ctrl+a ctrl+d x Return alt+shift+Right shift+o");
    desktop.click("Look for");
    desktop.answer("pond");
    desktop.wait_to_show("Click one to set it up");
    desktop.click("lane ");
    wait_for("the outcome", || desktop.shows("Leaves pond. Settles").then_some(()));
    go_to(&desktop, 200);
    assert_eq!(shape(&desktop.copied()), shape(&"b2o$o2bo$o2bo$b2o!".parse().unwrap()));
}

#[test]
fn the_outcome_tells_when_a_nudged_eater_stops_a_guns_stream() {
    let desktop = open("gosper-gun");
    desktop.keys("shift+o");
    wait_for("a gun", || desktop.shows("it is a gun of period 30").then_some(()));
    desktop.set_clipboard("#CXRLE Pos=33,21\nx = 4, y = 4\n2o$obo$2bo$2b2o!");
    desktop.keys("ctrl+shift+v");
    wait_for("the dialog to close", || (!desktop.shows("Apply")).then_some(()));
    let is_eaten = (0..5).any(|_| {
        desktop.keys("alt+Right");
        desktop.still();
        desktop.shows("period-30 oscillator")
    });
    assert!(is_eaten);
}

#[test]
fn a_reaction_is_marked_in_life_history() {
    let desktop = open("r-pentomino");
    desktop.keys("alt+h ctrl+a");
    desktop.open_menu("Selection");
    desktop.click("Change a state");
    wait_for("the dialog", || desktop.shows("Apply").then_some(()));
    desktop.still();
    desktop.answer("1,3");
    wait_for("the dialog to close", || (!desktop.shows("Apply")).then_some(()));
    go_to(&desktop, 30);
    let marked = desktop.saved("marked.rle");
    assert_eq!(marked.cells().filter(|cell| matches!(cell.2, 3 | 4)).count(), 5);
}

#[test]
fn a_rules_natural_spaceship_is_found_and_its_rules_are_copied() {
    let desktop = open("r-pentomino");
    desktop.keys("u");
    desktop.click("B8");
    wait_for("the rule", || desktop.shows("B38/S23").then_some(()));
    desktop.keys("r shift+c");
    desktop.click("glider");
    desktop.keys("i");
    for (button, rule) in
        [("Copy min", "B3aijn/S2ae3jnr"), ("Copy max", "B2ikn34-r5-n678/S0234-k5678")]
    {
        desktop.click(button);
        wait_for(rule, || (desktop.clipboard() == rule).then_some(()));
    }
}
