//! Census, search, and what `run` gives to other programs.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::rig::{Outcome, PROGRAM, Rig, Running, cells, wait_for};

fn text(rig: &Rig, name: &str) -> String {
    String::from_utf8(rig.read(name)).unwrap()
}

#[test]
fn a_census_names_and_counts_the_objects() {
    let rig = Rig::new();
    let census = rig.json("census r-pentomino");
    assert_eq!((&census["settled"], &census["population"]), (&json!(1103), &json!(116)));
    assert_eq!(census["objects"][0], json!({"apgcode": "xs4_33", "name": "block", "count": 8}));
    assert_eq!(rig.json("census gosper-gun --max 1000")["settled"], Value::Null);
}

#[test]
fn identify_gives_lifespans_guns_and_codes() {
    let rig = Rig::new();
    let fields = |pattern: &str, names: [&str; 2]| {
        let identity = rig.json(&format!("identify {pattern}"));
        json!(names.map(|name| &identity[name]))
    };
    assert_eq!(fields("acorn", ["kind", "generation"]), json!(["settles", 5206]));
    assert_eq!(fields("gosper-gun", ["kind", "period"]), json!(["gun", 30]));
    assert_eq!(fields("glider", ["apgcode", "speed"]), json!(["xq4_153", "c/4 diagonal"]));
}

/// One glider in a loop of four Snarks. Its period is 8 more than a multiple of 16.
fn snark_loop(period: i64) -> String {
    let snark = "6b2o3b2o$6b2o2bob3o$10bo4bo$6b4ob2o2bo$6bo2bobobob2o$9bobobobo$10b2obobo$14bo2$\
        2o$bo7b2o$bobo5b2o$2b2o7$12b2o$12bo$13b3o$15bo!";
    let left = period / 16 - 2;
    let last = 2 * left + 26;
    let mut lines = String::from("#Life 1.06\n");
    for (x, y, _) in cells(&snark.parse().unwrap()) {
        let x = x + left;
        for (x, y) in [(x, y), (last - y, x), (last - x, last - y), (y, last - x)] {
            lines += &format!("{x} {y}\n");
        }
    }
    for (x, y) in [(3, 20), (4, 20), (2, 21), (4, 21), (4, 22)] {
        lines += &format!("{} {y}\n", x + left);
    }
    lines
}

#[test]
fn a_glider_loop_of_very_long_period_is_judged_in_little_memory() {
    let rig = Rig::new();
    rig.write("loop.lif", snark_loop(80_808));
    let answer = |command: &str| {
        let mut timed = rig.tool("/usr/bin/time");
        timed.args(["-f", "%M", PROGRAM, command, "loop.lif", "--memory", "128M", "--json"]);
        let outcome = Outcome::of(&mut timed, "");
        let kibibytes: u64 = outcome.err.trim().parse().unwrap();
        assert!(kibibytes < 128 << 10, "{command} took {kibibytes} KiB");
        serde_json::from_str::<Value>(&outcome.ok()).unwrap()
    };
    let identity = answer("identify");
    assert_eq!((&identity["kind"], &identity["period"]), (&json!("oscillator"), &json!(80_808)));
    assert_eq!(identity["mod"], 80_808 / 4);
    assert_eq!(
        answer("census")["objects"],
        json!([{"apgcode": "ov_p80808", "name": null, "count": 1}])
    );
}

#[test]
fn each_row_of_a_sweep_is_the_census_of_its_seed() {
    let rig = Rig::new();
    for world in ["--size 16 --edges open", "--size 24 --edges wrap"] {
        let sweep = "--soups 3 --seed 5 --random 0.3,0.5 --rule B3/S23 --rule B2/S345/C4 --max 700";
        let hauls = rig.run(&format!("search {sweep} {world} --json --stats rows.csv")).ok();
        let rows = text(&rig, "rows.csv");
        assert_eq!((hauls.lines().count(), rows.lines().count()), (4, 13));
        assert!(rows.starts_with("rule,density,seed,settled,population\n"));
        for row in rows.lines().skip(1) {
            let [population, settled, seed, density, rule] =
                row.rsplitn(5, ',').collect::<Vec<_>>()[..]
            else {
                panic!("{row}")
            };
            let rule = rule.trim_matches('"');
            let census = rig.json(&format!(
                "census {world} --rule {rule} --random {density} --seed {seed} --max 700"
            ));
            assert_eq!(census["settled"].as_u64(), settled.parse().ok(), "{row}");
            assert_eq!(census["population"].to_string(), population, "{row}");
        }
    }
}

#[test]
fn a_search_takes_the_rules_with_marks_that_a_census_does() {
    let rig = Rig::new();
    let search = |rule: &str| rig.json(&format!("search --root k_a --soups 5 --rule {rule}"));
    assert_eq!(search("LifeHistory"), search("B3/S23"));
}

#[test]
fn an_interrupted_search_prints_and_keeps_what_it_has() {
    let rig = Rig::new();
    let mut command = rig.command("search --soups 1e12 --size 3 --seed 0 --json --stats rows.csv");
    let mut program =
        Running(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let is_growing = |name: &String| {
        rig.path(name).metadata().is_ok_and(|file| file.is_file() && file.len() > 0)
    };
    wait_for("some rows", || rig.files(".").into_iter().find(is_growing));
    program.signal("INT");
    let haul: Value = serde_json::from_reader(program.0.stdout.take().unwrap()).unwrap();
    assert_eq!(program.status(), Some(130));
    assert_eq!(haul["soups"], text(&rig, "rows.csv").lines().count() - 1);
}

#[test]
fn a_run_stops_when_it_settles_or_at_its_limit() {
    let rig = Rig::new();
    assert_eq!(rig.json("run r-pentomino --until-settled")["generation"], 1103);
    let cut_short = rig.run("run r-pentomino --until-settled -g 1102");
    assert!(
        cut_short.out.contains("1102") && cut_short.err.contains("has not settled"),
        "{}",
        cut_short.err
    );
}

#[test]
fn every_command_judges_the_world_that_a_scripts_pastes_will_make() {
    let rig = Rig::new();
    let script = "x = 2, y = 2\n2o$2o!\n[[ PASTET 50 PASTE b2o$2o$bo! 900 0 ]]";
    rig.write("late.rle", script);
    let census = rig.json("census late.rle");
    assert_eq!((&census["settled"], &census["population"]), (&json!(1153), &json!(120)));
    assert_eq!(rig.json("identify late.rle")["generation"], 1153);
    assert_eq!(rig.json("run late.rle --until-settled")["generation"], 1153);
    assert_eq!(rig.json("census late.rle --no-script")["settled"], 0);
    rig.run("census late.rle --max 10").fails(2, "at generation 50");

    rig.run("search late.rle --soups 1").fails(2, "cannot make the pastes");

    rig.write("endless.rle", script.replace("PASTET 50", "PASTET EVERY 50"));
    for command in ["census", "identify", "run --until-settled"] {
        rig.run(&format!("{command} endless.rle")).fails(2, "pastes cells for ever");
    }
}

#[test]
fn columns_count_the_births_and_deaths_of_single_generations() {
    let rig = Rig::new();
    rig.write("blinker.rle", "3o!");
    rig.run("run blinker.rle -g 6 --every 3 --stats rows.csv --columns births,deaths,bounds").ok();
    let expected = "generation,population,births,deaths,x0,y0,x1,y1\n0,3,0,0,0,0,2,0\n3,3,2,2,1,-1,1,1\n6,3,2,2,0,0,2,0\n";
    assert_eq!(text(&rig, "rows.csv"), expected);
}

#[test]
fn an_array_holds_the_grid_row_by_row_and_opens_again() {
    let rig = Rig::new();
    rig.write("grid.txt", "0 1 0 0\n0 0 1 1\n");
    rig.run("run grid.txt -o grid.npy -o before.rle").ok();
    let bytes = rig.read("grid.npy");
    assert!(bytes.starts_with(b"\x93NUMPY") && bytes.ends_with(&[0, 1, 0, 0, 0, 0, 1, 1]));
    rig.run("run grid.npy -o after.rle").ok();
    assert_eq!(cells(&rig.pattern("after.rle")), cells(&rig.pattern("before.rle")));
    rig.write("cut.npy", &bytes[..bytes.len() - 1]);
    rig.run("run cut.npy").fails(2, "cut.npy");
}

#[test]
fn numbered_frames_are_the_pictures_of_their_generations() {
    let rig = Rig::new();
    let world = "run glider --view 0,0,8,8 --scale 2 -g 4";
    rig.run(&format!("{world} --every 2 -o frames/%03d.png")).ok();
    assert_eq!(rig.files("frames"), ["000.png", "001.png", "002.png"]);
    rig.run(&format!("{world} -o last.png")).ok();
    assert_eq!(rig.read("frames/002.png"), rig.read("last.png"));
}

#[test]
fn identify_gives_the_figures_of_life_wiki() {
    let rig = Rig::new();
    let known = [
        ("glider", 2, [3, 3], None),
        ("lwss", 2, [5, 4], None),
        ("blinker", 1, [3, 3], Some(0.8)),
        ("pulsar", 3, [15, 15], Some(0.73)),
        ("pentadecathlon", 15, [16, 9], Some(1.0)),
    ];
    for (name, modulus, size, strict) in known {
        let identity = rig.json(&format!("identify {name}"));
        let mut sides = [0, 1].map(|axis| identity["box"][axis].as_u64().unwrap());
        sides.sort_by_key(|&side| std::cmp::Reverse(side));
        let rounded = identity["strict_volatility"].as_f64().map(|it| (it * 100.0).round() / 100.0);
        assert_eq!(
            (identity["mod"].as_u64(), sides, rounded),
            (Some(modulus), size, strict),
            "{name}"
        );
        for end in ["min_rule", "max_rule"] {
            let rule = identity[end].as_str().unwrap();
            let again = rig.json(&format!("identify {name} --rule {rule}"));
            assert_eq!(again["apgcode"], identity["apgcode"], "{name} under {rule}");
        }
    }
}

#[test]
fn each_pattern_of_a_file_gets_its_own_answer() {
    let rig = Rig::new();
    let text = "#N A\nx = 3, y = 3\nbo$2bo$3o!\n#N B\nx = 1, y = 1, rule = B9\no!\n\n#N C\nx = 3, y = 1\n3o!";
    rig.write("three.rle", text);
    rig.write("codes.txt", "xs4_33\r\nxp2_7\r\nxq4_153\r\n");
    let names = |out: &str| {
        let answers =
            out.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
        Vec::from_iter(answers.map(|answer| format!("{} {}", answer["pattern"], answer["name"])))
    };
    let run = rig.run("identify three.rle --json");
    run.fails(2, "three.rle:5:");
    assert_eq!(names(&run.out), [r#""three.rle:1" "glider""#, r#""three.rle:8" "blinker""#]);
    assert_eq!(rig.run("census codes.txt --json").ok().lines().count(), 3);
}

#[test]
fn catagolues_addresses_open_as_patterns() {
    let rig = Rig::new();
    let site = "https://catagolue.hatsya.com";
    rig.run(&format!("run {site}/hashsoup/C1/k_emberlife0/b3s23 -o soup.cells")).ok();
    assert!(text(&rig, "soup.cells").lines().any(|row| row == "O...O.OOO...OOO."));
    let ship = rig.json(&format!("identify {site}/object/xq4_153/b36s23"));
    assert_eq!(ship["kind"], "spaceship");
    let soup = rig.json(&format!("run {site}/hashsoup/D4_%2B2/x/g4b2s345"));
    assert_eq!(soup["rule"], "345/2/4");
    rig.run(&format!("run {site}/hashsoup/C3/x/b3s23")).fails(2, "is not a symmetry");
    rig.run("search --soups 1 --symmetry D8_1 --rule B2/S34H").fails(2, "does not keep");
}

#[test]
fn a_search_is_continued_and_merged_to_what_one_search_finds() {
    let rig = Rig::new();
    let search = |options: &str| rig.json(&format!("search --root k_fixture {options}"));
    let whole = search("--soups 300");
    rig.write("haul.json", include_str!("../saves/haul.json"));
    search("--soups 100 --haul haul.json");
    search("--soups 200 --seed 100 --haul rest.json");
    assert_eq!(rig.json("merge rest.json haul.json"), whole);
    assert_eq!(rig.json("search --symmetry C1 --soups 300 --haul haul.json"), whole);
    rig.run("merge haul.json rest.json").fails(2, "counted twice");

    let ships = search("--soups 300 --only ships");
    assert_eq!(ships["objects"][0]["name"], "glider");
    let longest = &ships["longest"][0];
    let soup = longest["soup"].as_str().unwrap();
    assert_eq!(rig.json(&format!("census {soup}"))["settled"], longest["lifespan"]);

    rig.write("notes.json", "{}");
    rig.run("search --soups 1 --haul notes.json").fails(2, "not the haul of a search");
    assert_eq!(text(&rig, "notes.json"), "{}");
}

#[test]
fn exploring_between_two_limits_tries_each_rule_once_and_ranks_life_by_its_glider() {
    let rig = Rig::new();
    let limits = "--min-rule B3/S23 --max-rule B38/S238";
    let lines = rig.run(&format!("explore --count 10 --seed 1 --json {limits}")).ok();
    let rules =
        Vec::from_iter(lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    assert_eq!(rules.len(), 4);
    let life = rules.iter().find(|found| found["rule"] == "B3/S23").unwrap();
    assert_eq!(life["behaviour"], "settles");
    let glider = json!({"apgcode": "xq4_153", "speed": "c/4 diagonal"});
    assert!(life["ships"].as_array().unwrap().contains(&glider), "{life}");
    rig.run("explore --count 1 --min-rule 345/2/4").fails(2, "only isotropic rules");
    rig.run("explore --count 1 --max-rule B3/S23:T20,20").fails(2, "can have no grid");
}
