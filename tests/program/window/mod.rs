//! The real window under Xvfb.

mod building;
mod desktop;
mod exports;
mod graph;
mod jobs;
mod lessons;
mod rule_editor;
mod soak;
mod steadiness;

use self::desktop::Desktop;
use crate::rig::{Outcome, cells, wait_for};

const WHITE: [u8; 3] = [255; 3];

/// The box round the pure white pixels, which are the new cells: left, top, width, height.
fn white_box(screen: &[[u8; 3]]) -> [usize; 4] {
    let white = || {
        (0..screen.len())
            .filter(|&index| screen[index] == WHITE)
            .map(|index| [index % 1920, index / 1920])
    };
    let [[left, right], [top, bottom]] = [0, 1].map(|axis| {
        [white().map(|p| p[axis]).min().unwrap(), white().map(|p| p[axis]).max().unwrap()]
    });
    [left, top, right + 1 - left, bottom + 1 - top]
}

/// A pattern's cells, counted from the corner of the box round them.
fn shape(pattern: &emberlife::Pattern) -> Vec<(i64, i64)> {
    let [left, top, ..] = pattern.bounds().unwrap();
    cells(pattern).into_iter().map(|(x, y, _)| (x - left, y - top)).collect()
}

#[test]
fn keys_run_step_rewind_and_reset_a_real_file() {
    let mut desktop = Desktop::open("/usr/share/golly/Patterns/Life/Methuselahs/acorn.lif");
    desktop.titled("Ready, generation 0 - emberlife");
    desktop.keys("space space Tab b");
    desktop.titled("Pause, generation 2 ");
    desktop.keys("Return");
    desktop.titled(" - Run - ");
    desktop.keys("Escape shift+n");
    desktop.answer("5206");
    desktop.titled("Pause, generation 5,206");
    assert_eq!(desktop.copied().population(), 633);
    desktop.keys("Escape f");
    wait_for("old cells to show red", || {
        desktop.screen().iter().find(|[r, g, b]| *r > 60 && *g < r / 3 && *b < r / 3).copied()
    });
    desktop.keys("r");
    desktop.titled("Ready, generation 0");
    desktop.keys("ctrl+q");
    assert_eq!((desktop.status(), desktop.log().as_str()), (Some(0), ""));
}

#[test]
fn after_zooming_at_150_percent_a_click_hits_the_cell_under_the_pointer() {
    let mut desktop = Desktop::new();
    desktop.rig.write("far.rle", "#CXRLE Pos=-1000000007,-333\nx = 1, y = 1\no!");
    desktop.start(desktop.command("far.rle").env("WINIT_X11_SCALE_FACTOR", "1.5"));
    desktop.keys("l");
    let [left, top, fitted, _] = white_box(&desktop.still());
    desktop.xdo(&format!("mousemove {} {} click 4", left - 100, top + 50));
    let [left, top, side, _] = white_box(&desktop.still());
    assert!(side > fitted, "{side}");
    // The last pixel of the cell two to the left and one up, then the first of the cell diagonally
    // after.
    desktop.xdo(&format!(
        "mousemove {} {} click 1 mousemove {} {} click 1",
        left - side - 1,
        top - 1,
        left + side,
        top + side
    ));
    assert_eq!(
        cells(&desktop.saved("three.rle")),
        [(-1000000009, -334, 1), (-1000000007, -333, 1), (-1000000006, -332, 1)]
    );
}

#[test]
fn a_fast_drag_and_back_leaves_40_cells_and_a_right_drag_pans() {
    let desktop = Desktop::open("--size 60x60");
    desktop.keys("l e space e");
    wait_for("the cell", || desktop.screen().contains(&WHITE).then_some(()));
    let [left, top, side, _] = white_box(&desktop.still());
    let from = left - 20 * side + 1;
    let to = left + 19 * side + 1;
    let y = top + 1;
    desktop.xdo(&format!(
        "key ctrl+z mousemove {from} {y} mousedown 1 mousemove {to} {y} mousemove {from} {y} \
         mouseup 1"
    ));
    desktop.xdo(&format!("mousedown 3 mousemove {} {} mouseup 3", from + 30, y - 50));
    assert_eq!(white_box(&desktop.still()), [left - 20 * side + 30, top - 50, 40 * side, side]);
    assert_eq!(desktop.saved("line.rle").bounds(), Some([-20, 0, 19, 0]));
}

#[test]
fn text_boxes_keep_their_keys_and_the_clipboard_carries_rle() {
    let desktop = Desktop::open("block");
    desktop.set_clipboard("x = 3, y = 1, rule = B3/S23\n3o!");
    desktop.keys("p r space b e ctrl+v ctrl+5 ctrl+a BackSpace");
    desktop.still();
    desktop.titled("Block - Ready, generation 0");
    assert!(!desktop.xdo("getwindowname WINDOW").starts_with('*'));
    desktop.answer("pulsar");
    desktop.titled("Pulsar - Ready");
    desktop.keys("ctrl+a Delete Escape e ctrl+v greater Return Tab Tab");
    desktop.titled("generation 2");
    assert_eq!(desktop.copied().bounds().map(|[x0, y0, x1, y1]| [x1 - x0, y1 - y0]), Some([0, 2]));
}

#[test]
fn a_large_pattern_pasted_into_a_text_box_is_refused() {
    let desktop = Desktop::open("block");
    desktop.set_clipboard(&"bo".repeat(50_000));
    desktop.keys("p ctrl+v");
    desktop.answer("pulsar");
    desktop.titled("Pulsar - Ready");
}

#[test]
fn a_new_world_takes_effect_while_running_and_saves_by_typed_path() {
    let desktop = Desktop::open("");
    desktop.titled("R-pentomino - Run");
    desktop.keys("ctrl+n");
    desktop.answer("B36/S23:T30,20");
    desktop.titled("Untitled - Ready");
    desktop.keys("ctrl+5");
    desktop.titled("*Untitled");
    desktop.keys("ctrl+s");
    desktop.answer("soup.rle");
    desktop.titled("soup.rle - Ready");
    let saved = desktop.rig.pattern("soup.rle");
    assert_eq!(
        (saved.grid().to_string(), shape(&saved)),
        ("T30,20".into(), shape(&desktop.copied()))
    );
}

#[test]
fn edits_come_back_after_a_kill() {
    let mut desktop = Desktop::open("glider");
    desktop.keys("space space e Up Up Up space");
    desktop.titled("*Glider - Pause, generation 2");
    let before = desktop.copied();
    wait_for("the autosave", || desktop.rig.has_autosave().then_some(()));
    desktop.start(&mut desktop.command(""));
    desktop.keys("Return");
    desktop.titled("*Glider - Ready, generation 2");
    assert_eq!((cells(&desktop.copied()), before.population()), (cells(&before), 6));
}

#[test]
fn a_destroyed_device_is_replaced_and_a_hopeless_one_leaves_a_recovery_file() {
    let mut desktop = Desktop::open("r-pentomino");
    desktop.keys("shift+n");
    desktop.answer("1103");
    desktop.titled("generation 1,103");
    desktop.keys("F12 b");
    desktop.titled("generation 1,102");
    assert_eq!(desktop.copied().population(), 118);
    desktop.keys("F12 space");
    desktop.titled("generation 1,103");
    wait_for("it to give up", || {
        desktop.keys("F12");
        desktop.program.as_mut().unwrap().0.try_wait().unwrap()
    });
    assert_eq!(desktop.status(), Some(3), "{}", desktop.log());
    let name = desktop
        .rig
        .files("home/autosave")
        .into_iter()
        .find(|name| name.ends_with(".ember"))
        .unwrap();
    assert!(desktop.log().contains(&name));
    assert_eq!(desktop.rig.json(&format!("run home/autosave/{name}"))["population"], 116);
}

#[test]
fn tiny_oversized_and_hidden_windows_are_survived_and_an_idle_one_sleeps() {
    let desktop = Desktop::open("glider --run");
    desktop.keys("p Escape g");
    for change in [
        "windowsize WINDOW 1 1",
        "windowsize WINDOW 20000 150",
        "windowunmap WINDOW",
        "windowmap WINDOW",
        "windowsize WINDOW 900 600",
    ] {
        desktop.xdo(&format!("{change} sleep 0.5"));
    }
    desktop.xdo("windowfocus --sync WINDOW key Escape r");
    desktop.titled("Ready, generation 0");
    let wakes = || {
        desktop
            .process("status")
            .lines()
            .find(|line| line.starts_with("voluntary_ctxt"))
            .map(str::to_owned)
    };
    wait_for("a second without waking", || {
        let before = wakes();
        std::thread::sleep(std::time::Duration::from_secs(1));
        (wakes() == before).then_some(())
    });
    assert_eq!(desktop.log(), "");
}

#[test]
fn a_remembered_size_is_cut_to_the_display() {
    let mut desktop = Desktop::new();
    std::fs::create_dir(desktop.rig.path("home")).unwrap();
    desktop.rig.write("home/settings.toml", "window = [2560, 1440]");
    desktop.start(&mut desktop.command("glider"));
    assert!(desktop.xdo("getwindowgeometry WINDOW").contains("1920x1000"));
}

#[test]
fn a_missing_x11_library_falls_back_on_the_terminal() {
    let desktop = Desktop::new();
    // The loader stops at the first file of the right name, even an empty one.
    ["libxkbcommon-x11.so.0", "libxkbcommon-x11.so"]
        .iter()
        .for_each(|name| desktop.rig.write(name, ""));
    let outcome =
        Outcome::of(desktop.command("pulsar").env("LD_LIBRARY_PATH", desktop.rig.path(".")), "");
    assert!(outcome.err.contains("apt install libxkbcommon-x11-0"), "{}", outcome.err);
    assert!(outcome.ok().contains("Pulsar"));
}

#[test]
fn a_destroyed_window_leaves_a_recovery_file_and_no_panic() {
    for (keys, state) in [("e space", "Ready"), ("e space Return", "Run")] {
        let mut desktop = Desktop::open("block");
        desktop.keys(keys);
        desktop.titled(&format!("*Block - {state}"));
        desktop.xdo("windowclose WINDOW");
        assert_eq!(desktop.status(), Some(0), "{}", desktop.log());
        let log = desktop.log();
        let path = log.trim().strip_prefix("emberlife: your unsaved work is in ").expect(&log);
        let population = desktop.rig.json(&format!("run {path}"))["population"].clone();
        assert!(population == 3 || state == "Run" && population == 4, "{population}");
    }
}

#[test]
fn a_very_long_name_leaves_the_buttons_in_view() {
    const BUTTON: [u8; 3] = [0xff, 0x9b, 0x3d];
    let mut desktop = Desktop::new();
    desktop.rig.write("long.rle", format!("#N {}\n2o$2o!", "a long name ".repeat(300)));
    desktop.start(&mut desktop.command("long.rle"));
    desktop.keys("e space ctrl+q");
    wait_for("the Save button", || {
        desktop.screen()[100 * 1920..680 * 1920].contains(&BUTTON).then_some(())
    });
}

#[test]
fn after_a_quick_cancel_the_system_dialog_is_still_used() {
    use std::os::unix::fs::PermissionsExt;
    let mut desktop = Desktop::new();
    let [dialog, asked] = ["zenity", "asked"].map(|name| desktop.rig.path(name));
    let script =
        format!("#!/bin/sh\n[ -e {0} ] && echo pulsar && exit\n: > {0}\nexit 1\n", asked.display());
    desktop.rig.write("zenity", script);
    std::fs::set_permissions(dialog, PermissionsExt::from_mode(0o755)).unwrap();
    desktop.start(desktop.command("block").env("PATH", desktop.rig.path(".")));
    desktop.keys("ctrl+o");
    wait_for("the first dialog", || asked.exists().then_some(()));
    desktop.still();
    desktop.keys("Escape");
    desktop.still();
    desktop.keys("ctrl+o");
    desktop.titled("Pulsar");
}

#[test]
fn a_bad_extension_leaves_the_save_dialog_open() {
    let desktop = Desktop::open("glider");
    desktop.keys("e space ctrl+s");
    desktop.answer("mine.rel");
    desktop.still();
    desktop.keys("ctrl+a");
    desktop.answer("mine.rle");
    wait_for("the file", || desktop.rig.path("mine.rle").exists().then_some(()));
    assert_eq!(desktop.rig.pattern("mine.rle").population(), 6);
}

#[test]
fn a_gun_goes_to_a_trillion_and_steps_back() {
    let desktop = Desktop::open("gosper-gun");
    desktop.keys("shift+n");
    desktop.answer("1e12");
    desktop.titled("generation 1,000,000,000,000 ");
    desktop.keys("b");
    desktop.titled("generation 999,999,999,999 ");
    let expected = desktop.rig.json("run gosper-gun -g 999999999999")["population"].clone();
    assert_eq!(desktop.copied().population().to_string(), expected.to_string());
}

#[test]
fn p_returns_to_the_librarys_search_box_and_esc_closes_it() {
    let desktop = Desktop::open("block");
    for (query, title) in [("gosper", "Gosper glider gun - Ready"), ("eater", "Eater - Ready")] {
        desktop.keys("p");
        desktop.answer(query);
        desktop.titled(title);
    }
    let closes = || {
        wait_for("the library", || desktop.shows("Search patterns").then_some(()));
        desktop.still();
        desktop.keys("Escape");
        wait_for("the library to close", || (!desktop.shows("Search patterns")).then_some(()));
    };
    // The first time the world has the keyboard, and the second time the search box has.
    closes();
    desktop.keys("p");
    closes();
}

#[test]
fn comments_in_chinese_are_drawn_in_a_system_font() {
    let screens = ["滑翔机", "太空船"].map(|comment| {
        let mut desktop = Desktop::new();
        desktop.rig.write("a.rle", format!("#C {comment}\n2o$2o!"));
        desktop.start(&mut desktop.command("a.rle"));
        desktop.keys("shift+i");
        desktop.still()
    });
    // Without such a font, both would be three empty boxes.
    assert!(screens[0] != screens[1]);
}

#[test]
fn the_keyboard_reaches_the_menus_and_every_button_has_a_name() {
    let desktop = Desktop::open("glider");
    desktop.keys("ctrl+a p Escape g");
    wait_for("the selection's buttons", || desktop.shows("Rotate left").then_some(()));
    assert!(!desktop.shows("with no name"));
    // An Escape in the same frame would close the menu again.
    desktop.still();
    desktop.keys("F10");
    wait_for("the File menu", || desktop.shows("New world").then_some(()));
    desktop.keys("Right");
    wait_for("the Edit menu", || desktop.shows("Paste in place").then_some(()));
    // Undo and Redo are disabled, so the first item is Cut.
    desktop.keys("Down");
    desktop.still();
    desktop.keys("Return");
    desktop.titled("*Glider");
    wait_for("the menu to close", || (!desktop.shows("Paste in place")).then_some(()));
    desktop.still();
    desktop.keys("space");
    desktop.titled("generation 1 ");
}

#[test]
fn a_gl_without_compute_shaders_draws_the_same_window_from_the_cpu() {
    let screens = ["GPU", "HashLife"].map(|engine| {
        let mut desktop = Desktop::new();
        let mut command = desktop.command("r-pentomino");
        if engine != "GPU" {
            command.env("WGPU_BACKEND", "gl").env("MESA_GL_VERSION_OVERRIDE", "3.3");
            command.env("MESA_GLES_VERSION_OVERRIDE", "3.0");
            command.env("MESA_EXTENSION_OVERRIDE", "-GL_ARB_compute_shader");
        }
        desktop.start(&mut command);
        desktop.keys("space space space");
        desktop.titled("generation 3 ");
        let screen = desktop.still();
        desktop.keys("Return");
        wait_for(engine, || desktop.shows(&format!(" {engine}\n")).then_some(()));
        screen[100 * 1920..600 * 1920].to_vec()
    });
    assert!(screens[0].contains(&WHITE) && screens[0] == screens[1]);
}

#[test]
fn the_program_without_a_console_shows_its_error_in_a_dialog() {
    use std::os::unix::fs::PermissionsExt;
    let rig = crate::rig::Rig::new();
    rig.write("zenity", format!("#!/bin/sh\necho \"$@\" > {}\n", rig.path("said").display()));
    std::fs::set_permissions(rig.path("zenity"), PermissionsExt::from_mode(0o755)).unwrap();
    let mut command = rig.tool(env!("CARGO_BIN_EXE_emberlife-window"));
    let outcome = Outcome::of(command.arg("missing.rle").env("PATH", rig.path(".")), "");
    assert_eq!(outcome.status, 2);
    assert!(String::from_utf8_lossy(&rig.read("said")).to_lowercase().contains("missing.rle"));
}
