//! A pattern's script in a tab.

use emberlife_life::Rect;

use super::*;
use crate::files::patterns::parse;
use crate::render::figures::Outline;

fn opened(script: &str) -> Rig {
    let mut rig = Rig::empty();
    rig.send(Command::OpenText(format!("#C [[ {script} ]]\nx = 3, y = 3\nbo$2bo$3o!")));
    rig
}

#[test]
fn waypoints_hold_the_world_steer_the_camera_and_give_way_to_the_user() {
    let mut rig = opened("AUTOSTART X 0 Y 0 ZOOM 4 GPS 50 PAUSE 1 T 40 X 30 ZOOM 16 STOP 40");
    rig.wait(0.9);
    assert_eq!((rig.at().1, rig.view.camera.at.zoom), (0, 4.0));
    rig.wait(1.5);
    assert_eq!((rig.at(), rig.view.camera.at.zoom), ((Phase::Pause, 40), 16.0));
    rig.send(Command::GoTo(20));
    assert_eq!((rig.view.camera.at.centre.x, rig.view.camera.at.zoom), (16, 8.0));

    rig.send(Command::Pan(80.0, 0.0));
    rig.send(Command::GoTo(40));
    assert_eq!((rig.view.camera.at.centre.x, rig.view.camera.at.zoom), (26, 8.0));
    rig.send(Command::Reset);
    assert_eq!(rig.view.camera.at.zoom, 4.0);
}

#[test]
fn a_scripts_colours_stay_in_its_tab_and_the_switch_turns_everything_off() {
    let mut rig = opened("THEME Inverse PASTET 4 PASTE 2o$2o! 20 0");
    let settings = rig.shared().preferences.settings.clone();
    rig.send(Command::GoTo(8));
    assert!(rig.palette(rig.shared()).background.is_light());
    assert_eq!(rig.cells().population(), 9);
    rig.send(Command::NewTab);
    assert!(!rig.palette(rig.shared()).background.is_light());

    rig.send(Command::NextTab(1));
    rig.send(Command::ToggleScripts);
    assert_eq!((rig.at().1, rig.cells().population()), (8, 5));
    assert!(!rig.palette(rig.shared()).background.is_light());
    assert_eq!(rig.shared().preferences.settings, settings);
}

#[test]
fn what_is_copied_for_posting_opens_with_the_same_view_and_speed() {
    let mut rig = opened("ZOOM 2 GRID LABEL 0 0 8 \"here\"");
    rig.send(Command::Zoom(4.0));
    rig.wait(1.0);
    rig.send(Command::Pan(-100.0, 60.0));
    rig.send(Command::SetSpeed(Speed::near(240)));
    rig.send(Command::CopyForPosting { with_view: true });
    let Some(Effect::Copy(text)) = rig.runner.workspace.shared.effects.pop() else { panic!() };
    let script =
        "#C [[ X -12.5 Y 7.5 ZOOM 8 GPS 60 STEP 4 ]]\n#C [[ GRID LABEL 0 0 8 \"here\" ]]\n";
    assert!(text.starts_with(script), "{text}");
    assert_eq!(parse(&text).unwrap().cells, rig.cells());
    let before = rig.view.camera.at;
    rig.send(Command::OpenText(text));
    assert_eq!(rig.view.camera.at, before);
}

/// The cell that the tab's only label is on.
fn labelled_cell(rig: &Rig) -> Point {
    let figure = rig.script_figures(rig.shared()).pop().unwrap();
    let Outline::Text(label) = figure.outline else { panic!("there is no label") };
    rig.view.camera.cell_at(label.at)
}

#[test]
fn a_label_and_a_later_paste_go_with_the_cells_onto_a_torus_and_back() {
    let mut rig = opened("LABELSIZE 12 FIXED LABEL 1 0 8 \"top\" PASTET 8 PASTE 2o$2o! 12 0");
    rig.send(Command::Find(Rect::sized(Point::new(-4, -4), 30, 20)));
    rig.send(Command::MakeTorus { confirmed: false });
    rig.send(Command::GoTo(0));
    let top = rig.cells().bounds().unwrap().min.offset(1, 0);
    assert_eq!((top, labelled_cell(&rig)), (Point::new(-10, -6), top));
    rig.send(Command::GoTo(8));
    assert_eq!(rig.cells().get(top.offset(11, 0)), 1);
    rig.send(Command::Undo);
    assert_eq!(labelled_cell(&rig), Point::new(1, 0));
}

#[test]
fn a_label_goes_with_cells_that_are_centred_on_a_new_grid() {
    let mut rig = opened("LABELSIZE 12 FIXED LABEL 1 0 8 \"top\"");
    rig.send(Command::CentreOn("B3/S23:T20,20".parse().unwrap()));
    assert_eq!(labelled_cell(&rig), Point::new(0, -1));
    assert_eq!(rig.cells().get(Point::new(0, -1)), 1);
}
