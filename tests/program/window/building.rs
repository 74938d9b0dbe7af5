//! Building with the library's parts, with nothing typed from memory.

use super::desktop::Desktop;
use crate::rig::wait_for;

/// The line that says where the floating part has snapped to, if it has.
fn fit(desktop: &Desktop) -> Option<String> {
    desktop.controls().lines().find(|line| line.contains("The ship arrives")).map(str::to_owned)
}

fn arrival(desktop: &Desktop) -> i64 {
    desktop.still();
    let fit = wait_for("a fit", || fit(desktop));
    fit.split("generation ").nth(1).unwrap().split('.').next().unwrap().parse().unwrap()
}

/// Floats the library's best match for a name, by the keys that its button's tooltip gives.
fn float(desktop: &Desktop, name: &str, keys: &str) {
    desktop.keys("p");
    desktop.wait_to_show("Search patterns");
    desktop.xdo(&format!("type {name}"));
    desktop.keys(keys);
    desktop.wait_to_show("Place");
    desktop.still();
}

/// Where the green lane out of the floating part starts, and the way that it goes from there.
fn output_lane(desktop: &Desktop, part: [i64; 2]) -> ([i64; 2], [i64; 2]) {
    let screen = desktop.still();
    let is_green =
        |[red, green, blue]: [u8; 3]| green > 120 && red < green / 2 && blue < green - 30;
    let lane =
        (100 * 1920..600 * 1920).filter(|&index| index % 1920 > 340 && is_green(screen[index]));
    let places = Vec::from_iter(lane.map(|index| [index as i64 % 1920, index as i64 / 1920]));
    let mut ends = [places[0], places[places.len() - 1]];
    ends.sort_by_key(|[x, y]| (x - part[0]).abs() + (y - part[1]).abs());
    let [near, far] = ends;
    (near, [0, 1].map(|axis| (far[axis] - near[axis]).signum()))
}

#[test]
fn a_four_snark_loop_of_a_chosen_period_is_built_labelled_and_posted() {
    const PERIOD: i64 = 800;
    let desktop = Desktop::open("glider");
    // The glider stays under the pointer, and flies down and to the right.
    desktop.xdo("mousemove 620 330");
    desktop.keys("bracketleft bracketleft bracketleft bracketleft");
    let mut aim = [680, 390];
    let mut way = [1, 1];
    let mut first_arrival = 0;
    for number in 1..=4 {
        float(&desktop, "snark", "shift+Return");
        desktop.xdo(&format!("mousemove {} {}", aim[0], aim[1]));
        let mut arrives = arrival(&desktop);
        if number == 1 {
            first_arrival = arrives;
        }
        // The third is half way round. An arrow key slides it by four generations.
        while number == 3 && arrives != first_arrival + PERIOD / 2 {
            let wanted = first_arrival + PERIOD / 2;
            desktop.keys("Right");
            let step = arrival(&desktop) - arrives;
            let presses = (wanted - arrives) / step - 1;
            let key = if presses > 0 { "Right " } else { "Left " };
            if presses != 0 {
                desktop.keys(&key.repeat(presses.unsigned_abs() as usize));
            }
            arrives = arrival(&desktop);
        }
        if number < 4 {
            let start;
            (start, way) = output_lane(&desktop, aim);
            // The fourth starts short of where it closes the loop.
            let along = if number == 3 { 10 } else { 50 };
            aim = [start[0] + along * way[0], start[1] + along * way[1]];
        } else {
            // The pointer goes along the lane until the part is drawn to where it closes the loop.
            wait_for("the loop to close", || {
                aim = [aim[0] + 16 * way[0], aim[1] + 16 * way[1]];
                desktop.xdo(&format!("mousemove {} {}", aim[0], aim[1]));
                desktop.still();
                fit(&desktop).filter(|fit| fit.contains(&format!("loop of period {PERIOD}")))
            });
        }
        desktop.keys("Return");
        wait_for("the part to be placed", || fit(&desktop).is_none().then_some(()));
    }
    desktop.keys("Escape Escape F7");
    for (y, text) in [(200, "Loop"), (120, "Snarks")] {
        desktop.xdo(&format!("mousemove 640 {y} click 1"));
        desktop.wait_to_show("Apply");
        desktop.still();
        desktop.answer(text);
        wait_for("the dialog to close", || (!desktop.shows("Apply")).then_some(()));
    }
    desktop.xdo("mousemove 640 230 mousedown 1 mousemove 640 300 mouseup 1");
    desktop.still();
    desktop.keys("ctrl+shift+c");
    let posted =
        wait_for("the copy", || Some(desktop.clipboard()).filter(|it| it.contains("ARROW")));
    assert!(posted.contains("\"Snarks\""), "{posted}");
    assert!(posted.contains("LABEL") && posted.contains("\"Loop\""), "{posted}");
    desktop.rig.write("posted.rle", posted);
    let identity = desktop.rig.json("identify posted.rle");
    assert_eq!((&identity["kind"], &identity["period"]), (&"oscillator".into(), &PERIOD.into()));
}

#[test]
fn a_sweep_finds_a_three_glider_synthesis_of_a_boat() {
    let desktop = Desktop::open("glider");
    desktop.xdo("mousemove 1900 1000");
    desktop.keys("ctrl+a ctrl+d x Return alt+shift+Right shift+o");
    desktop.keys("ctrl+d y alt+shift+Down Return");
    desktop.click("Delays");
    desktop.xdo("type 0-40");
    desktop.click("Look for");
    desktop.answer("boat");
    desktop.wait_to_show("Click one to set it up");
    desktop.click("lane ");
    desktop.wait_to_show("Leaves boat. Settles");
    assert_eq!(desktop.saved("three.rle").population(), 15);
    let census = desktop.rig.json("census three.rle");
    assert_eq!(
        (census["objects"].as_array().unwrap().len(), &census["population"]),
        (1, &5.into())
    );
    assert_eq!(census["objects"][0]["name"], "boat");
}
