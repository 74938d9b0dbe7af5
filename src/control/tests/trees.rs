//! Worlds that exist only as trees.

use emberlife_engine::EngineKind;
use emberlife_life::DEFAULT_BUDGET;

use super::*;

const TRILLION: u64 = 1_000_000_000_000;

fn auto(home: std::rc::Rc<tempfile::TempDir>, pattern: &str) -> Rig {
    Rig::on(EngineChoice::Auto, home, Some(pattern), Gpu::for_tests(), DEFAULT_BUDGET)
}

fn far_gun() -> Rig {
    let mut rig = auto(tempfile::tempdir().unwrap().into(), "gosper-gun");
    assert_eq!(rig.status().engine, EngineKind::Gpu);
    rig.send(Command::GoTo(TRILLION));
    assert_eq!((rig.at().1, rig.status().engine), (TRILLION, EngineKind::HashLife));
    rig
}

#[test]
fn a_gun_goes_to_a_trillion_and_steps_back() {
    let mut rig = far_gun();
    let population = rig.status().population;
    (0..30).for_each(|_| rig.keys("B"));
    assert_eq!((rig.at().1, rig.status().population), (TRILLION - 30, population - 5));
    assert!(rig.universe().has_exact_ages());
}

#[test]
fn a_tree_is_cut_pasted_turned_undone_and_saved() {
    let mut rig = far_gun();
    let whole = rig.cells();
    rig.keys("M Ctrl+A X");
    assert!(rig.cells() != whole && rig.status().population == whole.population());
    rig.keys("X Ctrl+X");
    let Some(Effect::Copy(text)) = rig.runner.workspace.shared.effects.pop() else {
        panic!("nothing was copied")
    };
    assert!(text.starts_with("[M2]") && rig.status().population == 0);
    rig.send(Command::PasteText(text));
    rig.send(Command::Press(whole.bounds().unwrap().centre()));
    assert_eq!(rig.cells(), whole);
    rig.stroke(&[(-50, 0), (-48, 0)]);
    rig.keys("Ctrl+S");
    rig.type_path("far");
    let mut reopened = auto(rig.home.clone(), rig.path("far.ember").to_str().unwrap());
    reopened.wait(0.0);
    assert_eq!((reopened.at().1, reopened.status().population), (TRILLION, whole.population() + 3));
    reopened.keys("Ctrl+Z Ctrl+Z");
    assert_eq!(reopened.status().population, 0);
    reopened.send(Command::ReturnTo("Generation 1,000,000,000,000".into()));
    assert_eq!(reopened.cells(), whole);
}

#[test]
fn a_speed_by_frames_gives_the_cells_of_one_long_jump() {
    for rule in ["B3/S23", "B0123478/S01234678"] {
        let mut rigs = [(); 2].map(|()| {
            let home = tempfile::tempdir().unwrap().into();
            let mut rig = Rig::on(
                EngineChoice::Hash,
                home,
                Some("gosper-gun"),
                Gpu::for_tests(),
                DEFAULT_BUDGET,
            );
            rig.send(Command::SetRule { spec: rule.parse().unwrap(), confirmed: true });
            rig.keys("Space");
            rig
        });
        let [running, jumping] = &mut rigs;
        running.send(Command::SetSpeed(Speed::stepping(1 << 12)));
        running.keys("Enter");
        running.wait(0.5);
        jumping.send(Command::GoTo(running.at().1));
        assert!(running.at().1 > 1000 && running.cells() == jumping.cells(), "{rule}");
    }
}
