//! The world and what the user has placed hold still, and the keyboard reaches everything.

use super::desktop::Desktop;
use super::white_box;
use crate::rig::{cells, wait_for};

#[test]
fn no_panel_or_wrapping_notice_moves_the_world() {
    let desktop = Desktop::open("block");
    let place = white_box(&desktop.still());
    desktop.set_clipboard(&format!("x = 1, y = 1, rule = {}\no!", "Nonesuch".repeat(40)));
    for (keys, shown) in [("u", "Neighbour"), ("g", "Take"), ("ctrl+v", "Nonesuch")] {
        desktop.keys(keys);
        desktop.wait_to_show(shown);
        assert_eq!(white_box(&desktop.still()), place, "{shown}");
    }
}

#[test]
fn a_paste_stays_where_it_was_put_on_the_way_to_a_button() {
    let landed = ["Enter", "button", "nudged"].map(|way| {
        let desktop = Desktop::open("block");
        desktop.set_clipboard("3o!");
        desktop.xdo("mousemove 900 300 key ctrl+v");
        desktop.wait_to_show("Place");
        desktop.xdo("mousemove 300 200");
        let (x, y) = desktop.place_of("Place");
        if way == "nudged" {
            desktop.keys("Left Right");
        }
        if way == "Enter" {
            desktop.keys("Return");
        } else {
            desktop.xdo(&format!("mousemove 320 400 mousemove {x} {y} click 1"));
        }
        desktop.titled("*Block");
        cells(&desktop.saved("placed.rle"))
    });
    assert!(landed[0].len() == 7 && landed.iter().all(|cells| *cells == landed[0]), "{landed:?}");
}

#[test]
fn a_click_that_closes_a_menu_does_nothing_else() {
    let desktop = Desktop::open("glider");
    desktop.keys("space space space space");
    desktop.titled("generation 4 ");
    let (_, y) = desktop.place_of("Timeline");
    desktop.open_menu("View");
    desktop.wait_to_show("Zoom in");
    desktop.still();
    desktop.xdo(&format!("mousemove 20 {y} click 1"));
    wait_for("the menu to close", || (!desktop.shows("Zoom in")).then_some(()));
    desktop.keys("space");
    desktop.titled("generation 5 ");
}

#[test]
fn help_scrolls_by_key_and_the_list_of_rules_follows_the_focus() {
    let desktop = Desktop::open("glider");
    desktop.xdo("windowsize WINDOW 700 500 key h");
    desktop.wait_to_show("Rule and colours");
    desktop.keys("Right");
    assert!(desktop.place_of("Two fingers").1 > 500);
    desktop.keys("End");
    wait_for("the end", || (desktop.place_of("Two fingers").1 < 500).then_some(()));

    desktop.keys("Escape alt+r");
    desktop.click("Life");
    let start = desktop.place_of("LifeSuper").1;
    wait_for("the list to follow", || {
        desktop.keys("Tab Tab Tab Tab");
        (desktop.place_of("LifeSuper").1 < start).then_some(())
    });
}

#[test]
fn each_transition_has_a_place_of_its_own_and_a_found_ship_has_its_speed() {
    let desktop = Desktop::open("r-pentomino");
    assert!(!desktop.shows("Gen/s"));
    desktop.keys("u shift+c");
    desktop.wait_to_show("c/4 diagonal, xq4_153");
    desktop.click("Isotropic transitions");
    desktop.wait_to_show("S5y");
    desktop.still();
    let controls = desktop.controls();
    let switches = Vec::from_iter(controls.lines().filter_map(|line| {
        let [x, y, name] = line.split(' ').collect::<Vec<_>>()[..] else { return None };
        let is_transition = name.len() == 3 && name.as_bytes()[1].is_ascii_digit();
        is_transition.then(|| (x.parse::<i32>().unwrap(), y.parse::<i32>().unwrap()))
    }));
    assert_eq!(switches.len(), 98);
    for (index, (x, y)) in switches.iter().enumerate() {
        assert!(switches[..index].iter().all(|(u, v)| (x - u).abs() >= 30 || (y - v).abs() >= 44));
    }
}
