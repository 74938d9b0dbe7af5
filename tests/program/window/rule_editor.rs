//! Typing into the rule editor.

use super::desktop::Desktop;
use crate::rig::{cells, wait_for};

/// Opens the editor on a pattern, and types over its rule a key at a time.
fn type_rule(pattern: &str, rule: &str) -> Desktop {
    let mut desktop = Desktop::new();
    desktop.rig.write("before.rle", pattern);
    desktop.start(&mut desktop.command("before.rle"));
    desktop.keys("u");
    // The text box lies to the left of its button.
    desktop.click("Try");
    desktop.xdo("mousemove_relative -- -100 0 click 1");
    desktop.still();
    desktop.keys("ctrl+a");
    desktop.xdo(&format!("type --delay 200 {rule}"));
    wait_for("the draft", || desktop.shows("Press Enter").then_some(()));
    desktop
}

/// The recent rules, as the editor lists them.
fn recent(desktop: &Desktop) -> Vec<String> {
    let controls = desktop.controls();
    let rows = controls.lines().filter_map(|line| {
        let [x, y, name] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else { return None };
        Some((y.parse::<u32>().ok()?, x.parse::<u32>().ok()?, name))
    });
    let mut rows = Vec::from_iter(rows.filter(|&(y, x, _)| x < 290 && y < 600));
    rows.sort();
    rows.dedup();
    let below = rows.into_iter().skip_while(|row| !row.2.eq_ignore_ascii_case("Recent")).skip(1);
    below.map(|row| row.2.to_owned()).collect()
}

#[test]
fn only_the_finished_rule_applies_as_one_step() {
    let cases = [("345/2/4", "CBA$CBA!", "345/2/5"), ("LifeHistory", "CAE$3D!", "B36/S23History")];
    for (old_rule, body, new_rule) in cases {
        let desktop = type_rule(&format!("x = 3, y = 2, rule = {old_rule}\n{body}"), new_rule);
        desktop.still();
        assert!(desktop.xdo("getwindowname WINDOW").starts_with("before.rle - Ready"));
        desktop.keys("Return");
        desktop.titled("*before.rle - Run");
        desktop.keys("r");
        desktop.titled("Ready, generation 0");
        let before = desktop.rig.pattern("before.rle");
        let after = desktop.saved("after.rle");
        assert_eq!((after.rule_and_grid(), cells(&after)), (new_rule.into(), cells(&before)));
        desktop.still();
        assert_eq!(recent(&desktop), [new_rule, old_rule]);
        desktop.keys("ctrl+z");
        assert_eq!(desktop.saved("undone.rle").rule_and_grid(), old_rule);
    }
}

#[test]
fn text_that_is_no_rule_stays_to_be_corrected_and_the_button_tries_it() {
    let desktop = type_rule("x = 2, y = 2\n2o$2o!", "B36/S239");
    desktop.keys("Return");
    wait_for("the objection", || desktop.shows("at most 8").then_some(()));
    desktop.keys("BackSpace");
    wait_for("the draft", || desktop.shows("Press Enter").then_some(()));
    desktop.click("Try");
    wait_for("the rule's name", || desktop.shows("HighLife").then_some(()));
}

#[test]
fn a_rule_that_explore_has_found_opens_with_its_ship() {
    let desktop = Desktop::open("r-pentomino");
    desktop.keys("u");
    desktop.click("Explore");
    let found_rule = || {
        let controls = desktop.controls();
        let mut names = controls.lines().filter_map(|line| line.splitn(3, ' ').nth(2));
        names.find(|name| name.contains("/S") && !name.contains("B3/S23")).map(str::to_owned)
    };
    wait_for("a result", found_rule);
    wait_for("the end", || desktop.shows("Explore").then_some(()));
    desktop.still();
    let row = found_rule().unwrap();
    desktop.click(&row);
    desktop.titled(" ship - Ready");
    let ship = desktop.saved("ship.rle");
    assert_eq!(ship.rule_and_grid(), row);
    assert_eq!(desktop.rig.json("identify ship.rle")["kind"], "spaceship");
}
