//! Rule files, long ranges and marks through the program, and against `bgolly` in seeded random
//! rules.

use emberlife::{Grid, Pattern, Rule};

use crate::golly::difference;
use crate::rig::Rig;

#[rustfmt::skip]
const NEIGHBOURHOODS: [(&str, usize, &[&str]); 4] = [
    ("vonNeumann", 4, &["none", "rotate4", "rotate4reflect", "reflect_horizontal", "permute"]),
    ("Moore", 8, &["none", "rotate4", "rotate8", "rotate4reflect", "rotate8reflect", "reflect_horizontal", "permute"]),
    ("hexagonal", 6, &["none", "rotate2", "rotate3", "rotate6", "rotate6reflect", "permute"]),
    ("oneDimensional", 2, &["none", "reflect", "permute"]),
];

/// Runs a soup of every state under `rule` on each engine, and in `bgolly`.
fn compare(rig: &Rig, rng: &mut fastrand::Rng, rule: &str, grid: &str, engines: &[&str]) {
    let parsed: Rule = rule.parse().unwrap();
    let grid: Grid = grid.parse().unwrap();
    let state = |rng: &mut fastrand::Rng| {
        if rng.u8(..4) > 0 { 1 } else { rng.u16(1..parsed.states()) as u8 }
    };
    let is_ranged = rule.starts_with('R');
    let mut cell = |index: i64| {
        let live = if is_ranged { state(rng) } else { rng.u16(1..parsed.states()) as u8 };
        (index % 40 - 20, index / 40 - 20, if rng.bool() { live } else { 0 })
    };
    let soup = Pattern::from_cells(parsed.clone(), grid, (0..1600).map(&mut cell)).unwrap();
    soup.save(rig.path("soup.rle")).unwrap();
    for engine in engines {
        assert_eq!(
            difference(rig, &rig.path("soup.rle"), 11, engine).map_err(|refusal| refusal.err),
            Ok(None),
            "{rule}"
        );
    }
}

fn random_table(rng: &mut fastrand::Rng, name: &str, neighbours: usize, symmetry: &str) -> String {
    let states = rng.usize(2..=5);
    let mut text = format!(
        "@RULE Random\n@TABLE\nn_states:{states}\nneighborhood:{name}\nsymmetries:{symmetry}\n"
    );
    let variables = ["q", "b", "k", "a", "z", "c", "m", "d", "x", "e", "n", "f"];
    for variable in variables {
        let mut values = Vec::from_iter((0..states).map(|state| state.to_string()));
        rng.shuffle(&mut values);
        text +=
            &format!("var {variable}={{{}}}\n", values[..rng.usize(states - 1..=states)].join(","));
    }
    for _ in 0..if symmetry == "permute" { 4 } else { 14 } {
        let mut term = || {
            if rng.u8(..4) == 0 {
                rng.usize(..states).to_string()
            } else {
                variables[rng.usize(..12)].into()
            }
        };
        let mut terms = Vec::from_iter((0..=neighbours).map(|_| term()));
        // One cell that is not empty keeps empty space as it is.
        terms[rng.usize(..=neighbours)] = rng.usize(1..states).to_string();
        let next = if rng.bool() {
            rng.usize(..states).to_string()
        } else {
            rng.choice(&terms).unwrap().clone()
        };
        text += &format!("{},{next}\n", terms.join(","));
    }
    text
}

/// The first node of each depth leads to state 0 if every cell is empty.
fn random_tree(rng: &mut fastrand::Rng, states: usize, neighbours: usize) -> String {
    const WIDTH: usize = 5;
    let nodes = neighbours * WIDTH + 1;
    let mut text = format!(
        "@RULE Random\n@TREE\nnum_states={states}\nnum_neighbors={neighbours}\nnum_nodes={nodes}\n"
    );
    for node in 0..nodes {
        let depth = node / WIDTH + 1;
        let range = if depth == 1 { 0..states } else { (depth - 2) * WIDTH..(depth - 1) * WIDTH };
        let child = |state| {
            if state == 0 && node % WIDTH == 0 { range.start } else { rng.usize(range.clone()) }
        };
        text += &format!(
            "{depth} {}\n",
            Vec::from_iter((0..states).map(child).map(|child| child.to_string())).join(" ")
        );
    }
    text
}

#[test]
fn random_tables_and_trees_equal_bgolly() {
    let rig = Rig::new();
    let mut rng = fastrand::Rng::with_seed(17);
    let mut rules = Vec::new();
    for (name, neighbours, symmetries) in NEIGHBOURHOODS {
        for symmetry in symmetries {
            rules.push(random_table(&mut rng, name, neighbours, symmetry));
        }
    }
    rules.extend(
        [(2, 8), (3, 4), (17, 8), (256, 4)]
            .map(|(states, neighbours)| random_tree(&mut rng, states, neighbours)),
    );
    for (index, rule) in rules.iter().enumerate() {
        rig.write("Random.rule", rule);
        compare(&rig, &mut rng, rule, "", &["hash"]);
        compare(
            &rig,
            &mut rng,
            rule,
            ["", "T45,40", "P40,41", "K42*,40"][index % 4],
            &[["gpu", "reference"][index % 3 / 2], "cpu"],
        );
    }
}

#[test]
fn the_built_in_rule_files_equal_gollys() {
    let rig = Rig::new();
    let mut rng = fastrand::Rng::with_seed(18);
    for rule in ["WireWorld", "Langtons-Ant", "JvN29", "Nobili32", "Hutton32", "LifeHistory"] {
        (0..4).for_each(|_| compare(&rig, &mut rng, rule, "", &["hash"]));
    }
}

#[test]
fn random_long_ranges_equal_bgolly() {
    let rig = Rig::new();
    let mut rng = fastrand::Rng::with_seed(19);
    for (index, range) in [1, 2, 3, 4, 6, 7, 10, 16, 19].into_iter().enumerate() {
        let (near, size) = [("M", 4.0), ("N", 2.0), ("C", 3.1)]
            .map(|(near, area)| (near, area * f64::from(range * range)))[index % 3];
        let mut counts = |least: f64| {
            format!(
                "{}..{}",
                (size * least).ceil(),
                (size * (least + 0.15 + 0.2 * rng.f64())).ceil()
            )
        };
        let survival = counts(0.2);
        let birth = counts(0.25);
        let rule = format!(
            "R{range},C{},M{},S{survival},B{birth},N{near}",
            [0, 0, 3, 9][rng.usize(..4)],
            rng.u8(..2)
        );
        ["", "T47,40", "P40,45"]
            .iter()
            .for_each(|grid| compare(&rig, &mut rng, &rule, grid, &["gpu", "cpu"]));
    }
}

const PULSE: &str = "@RULE Pulse\n@TABLE\nn_states:3\nneighborhood:oneDimensional\nsymmetries:none\n0,1,0,1\n1,0,0,2\n1,2,0,2\n";

#[test]
fn a_save_and_an_rle_open_where_their_rule_file_is_not() {
    let rig = Rig::new();
    std::fs::create_dir(rig.path("tables")).unwrap();
    rig.write("tables/Pulse.rule", PULSE);
    rig.write("seed.rle", "x = 1, y = 1, rule = Pulse\nA!");
    rig.run("run seed.rle").fails(2, "no Pulse.rule");
    rig.run("run seed.rle --rules tables -g 5 -o half.ember -o half.rle").ok();
    rig.run("run seed.rle --rule tables/Pulse.rule -g 9 -o whole.rle").ok();
    std::fs::remove_dir_all(rig.path("tables")).unwrap();
    for half in ["half.ember", "half.rle"] {
        rig.run(&format!("run {half} -g 4 -o on.rle")).ok();
        assert_eq!(
            (rig.read("on.rle"), rig.pattern("on.rle").population()),
            (rig.read("whole.rle"), 10)
        );
    }
    rig.run("run half.rle --rule Pulse:T40,40 -g 4 -o on.rle").ok();
    assert_eq!(rig.pattern("on.rle").population(), 10);
}

#[test]
fn history_is_studied_by_its_live_cells_and_other_families_by_their_period() {
    let rig = Rig::new();
    rig.run("run glider --rule LifeHistory -g 40 -o trail.rle").ok();
    let outcome = rig.run("identify trail.rle");
    assert!(outcome.err.contains("marks") && outcome.ok().contains("xq4_153"));
    assert_eq!(rig.json("identify wire-diodes")["period"], 10);
    let bug = rig.json("identify bosco-bug");
    assert!(bug["kind"] == "spaceship" && bug["apgcode"].is_null(), "{bug}");
    rig.run("census wire-diodes").fails(2, "not under WireWorld");
    rig.run("run bosco-bug --engine hash").fails(2, "long-range");
    rig.run("run --rule Bosco:K40*,40").fails(2, "plain torus");
    rig.run("run --rule Bosco --size 9").fails(2, "at least 10");
}
