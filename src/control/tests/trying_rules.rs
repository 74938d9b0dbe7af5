//! Trying another rule drops nothing unasked.

use emberlife_life::Rule;

use super::*;

impl Rig {
    /// What a switch in the rule editor sends.
    pub(super) fn try_rule(&mut self, rule: &str) {
        let rule = rule.parse::<Rule>().unwrap().into();
        self.send(Command::TryRule { rule, confirmed: false });
    }

    /// The rule, the grid and the cells at a generation.
    fn world_at(&mut self, generation: u64) -> (String, Cells) {
        self.send(Command::GoTo(generation));
        (self.status().spec.to_string(), self.cells())
    }
}

#[test]
fn a_drawing_made_on_the_way_is_kept_wherever_the_world_has_gone_since() {
    for present in [4, 30, 2] {
        let mut rig = Rig::new(Some("glider"));
        rig.send(Command::GoTo(4));
        rig.stroke(&[(10, 0), (12, 0)]);
        let drawn = rig.cells();
        rig.send(Command::GoTo(present));
        rig.try_rule("B38/S23");
        assert!(rig.said().ends_with("last edit, at generation 4"), "{}", rig.said());
        assert_eq!(rig.clock.phase, Phase::Run);
        assert_eq!(rig.world_at(4), ("B38/S23".into(), drawn.clone()));
        rig.keys("Ctrl+Z");
        assert_eq!(rig.world_at(4), ("B3/S23".into(), drawn));
    }
}

#[test]
fn a_torus_made_on_the_way_keeps_all_its_cells() {
    let mut rig = Rig::new(Some("gosper-gun"));
    rig.send(Command::GoTo(60));
    rig.keys("Ctrl+A");
    rig.send(Command::MakeTorus { confirmed: false });
    let (torus, cells) = rig.world_at(60);
    assert!(torus.contains(":T") && cells.population() == 46, "{torus}");
    // Back at generation 10 the world is still on the plane.
    rig.send(Command::GoTo(10));
    rig.try_rule("B38/S23");
    assert_eq!(rig.world_at(60), (torus.replace("B3/", "B38/"), cells));
}

#[test]
fn a_torus_asks_before_it_leaves_out_the_cells_round_it() {
    let mut rig = Rig::new(Some("gosper-gun"));
    rig.keys("Ctrl+A");
    let (_, cells) = rig.world_at(60);
    rig.send(Command::MakeTorus { confirmed: false });
    assert_eq!(rig.question(), Some("Remove cells?"));
    rig.keys("Esc");
    assert_eq!(rig.world_at(60), ("B3/S23".into(), cells));
}

#[test]
fn a_rule_that_lacks_some_cells_states_asks_first() {
    let cases = [("345/2/4", "CBA$CBA!", "345/2/3"), ("LifeHistory", "3A$3D!", "B36/S23")];
    for (rule, cells, next_rule) in cases {
        let mut rig = Rig::empty();
        rig.send(Command::OpenText(format!("x = 3, y = 2, rule = {rule}\n{cells}")));
        let before = rig.world_at(8);
        rig.try_rule(next_rule);
        assert_eq!(rig.question(), Some("Remove cells?"));
        rig.keys("Esc");
        assert_eq!((rig.status().spec.to_string(), rig.cells()), before);
        assert!(rig.at().1 == 8 && !rig.status().can_undo);
        assert!(rig.shared().preferences.settings.recent_rules.is_empty());

        rig.try_rule(next_rule);
        rig.choose("Remove");
        assert_eq!(rig.status().spec.rule, next_rule.parse().unwrap());
    }
}

#[test]
fn a_new_soup_says_that_it_sets_later_edits_aside_and_one_undo_brings_them_back() {
    let mut rig = Rig::new(Some("glider"));
    rig.send(Command::GoTo(4));
    rig.stroke(&[(10, 0), (12, 0)]);
    let drawn = rig.cells();
    rig.send(Command::NewSoup);
    assert!(rig.said().contains("set aside"), "{}", rig.said());
    rig.keys("Ctrl+Z");
    assert_eq!(rig.world_at(4).1, drawn);
}
