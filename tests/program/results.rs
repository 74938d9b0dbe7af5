//! What `run` and `identify` report.

use serde_json::json;

use crate::rig::{Outcome, Rig};

#[test]
fn the_classics_end_as_they_do_in_golly() {
    let known = [
        ("r-pentomino -g 1103", 116, json!([-240, -258, 260, 266])),
        ("r-pentomino -g 1103 --engine reference", 116, json!([-240, -258, 260, 266])),
        ("acorn -g 5206", 633, json!([-1123, -1247, 1201, 1249])),
        ("diehard -g 130", 0, json!(null)),
        ("rabbits -g 17331", 1744, json!([-4299, -4306, 4294, 4031])),
        ("xq4_153 -g 0", 5, json!([0, 0, 2, 2])),
    ];
    for ((arguments, population, bounds), engine) in
        known.iter().flat_map(|case| [(case, "gpu"), (case, "cpu"), (case, "hash")])
    {
        let option = if arguments.ends_with("reference") {
            String::new()
        } else {
            format!("--engine {engine}")
        };
        let summary = Rig::new().json(&format!("run {arguments} {option}"));
        assert_eq!(
            (&summary["population"], &summary["bounds"], &summary["rule"]),
            (&json!(population), bounds, &json!("B3/S23"))
        );
        assert_eq!(
            summary["engine"],
            if arguments.ends_with("reference") { "reference" } else { engine }
        );
    }
}

#[test]
fn a_size_centres_the_pattern_as_golly_does() {
    for (edges, population) in [("wrap", 113), ("dead", 192)] {
        assert_eq!(
            Rig::new().json(&format!("run r-pentomino --size 64 --edges {edges} -g 1000"))["population"],
            population
        );
    }
}

#[test]
fn a_soup_depends_only_on_density_seed_and_position() {
    let rig = Rig::new();
    // These cells are a promise to every script and save that names a seed.
    let matrix = rig.run("run --random 0.3 --seed 42 --size 12x2 -o - --format matrix").ok();
    assert_eq!(matrix, "0 1 1 1 1 1 0 1 0 0 0 0\n0 1 0 1 0 1 1 0 0 1 1 1\n");
    rig.run("run --random 0.3 --seed 42 --size 12x2 -o small.rle --engine cpu").ok();
    rig.run("run --random 0.3 --seed 42 -o large.rle").ok();
    let mut middle = crate::rig::cells(&rig.pattern("large.rle"));
    middle.retain(|&(x, y, _)| (-6..6).contains(&x) && (-1..1).contains(&y));
    assert_eq!(
        (middle, rig.pattern("large.rle").bounds()),
        (crate::rig::cells(&rig.pattern("small.rle")), Some([-512, -512, 511, 511]))
    );

    let unseeded = rig.json("run --random 0.5 --size 99");
    assert_eq!(
        rig.json(&format!("run --random 0.5 --size 99 --seed {}", unseeded["seed"]))["population"],
        unseeded["population"]
    );
}

#[test]
fn a_matrix_goes_in_and_comes_out_with_dead_edges() {
    let rig = Rig::new();
    let run =
        |arguments: &str| Outcome::of(&mut rig.command(arguments), "1,1,1\r\n0,0,0\r\n0,0,0\r\n");
    let outcome = run("run - -g 2 --every 1 -o -");
    assert_eq!(outcome.err, "");
    assert_eq!(outcome.ok(), "1 1 1\n0 0 0\n0 0 0\n\n0 1 0\n0 1 0\n0 0 0\n\n0 0 0\n0 0 0\n0 0 0\n");
    assert_eq!(run("run - -g 1 --edges wrap -o -").ok(), "1 1 1\n1 1 1\n1 1 1\n");
    Outcome::of(&mut rig.command("run - -g 1"), "0 1 0\n0 2 0\n0 1 0\n")
        .fails(2, "standard input:2");
}

#[test]
fn every_reports_the_start_each_step_and_the_end() {
    let rig = Rig::new();
    let lines = rig.run("run gosper-gun -g 70 --every 30 --json --stats gun.csv").ok();
    let generations: Vec<_> = lines
        .lines()
        .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()["generation"].clone())
        .collect();
    assert_eq!(generations, [0, 30, 60, 70]);
    assert!(
        String::from_utf8(rig.read("gun.csv"))
            .unwrap()
            .starts_with("generation,population\n0,36\n30,41\n60,46\n70,")
    );
}

#[test]
fn rle_output_keeps_position_generation_and_notes() {
    let rig = Rig::new();
    rig.write(
        "glider",
        "#CXRLE Pos=5,-7 Gen=100\n#N Mine\n#C A file wins over the library.\nx = 3, y = \
         3\nbo$2bo$3o!",
    );
    let rle = rig.run("run glider -g 8 -o -").ok();
    assert_eq!(
        rle,
        "#CXRLE Pos=7,-5 Gen=108\n#N Mine\n#C A file wins over the library.\nx = 3, y = 3, rule \
         = B3/S23\nbo$2bo$3o!\n"
    );
}

#[test]
fn patterns_are_identified() {
    let answers = [
        ("block", json!(["still-life", 1, 0, 0, 0])),
        ("pulsar", json!(["oscillator", 3, 0, 0, 0])),
        ("pentadecathlon", json!(["oscillator", 15, 0, 0, 0])),
        ("glider", json!(["spaceship", 4, 1, 1, 0])),
        ("copperhead", json!(["spaceship", 10, 0, -1, 0])),
        ("diehard", json!(["dies", null, null, null, 130])),
        ("pi-heptomino", json!(["oscillator", 2, 0, 0, 173])),
        ("acorn --max 50", json!(["unknown", null, null, null, null])),
    ];
    for (pattern, expected) in answers {
        let answer = Rig::new().json(&format!("identify {pattern}"));
        assert_eq!(
            json!(["kind", "period", "dx", "dy", "generation"].map(|field| &answer[field])),
            expected,
            "{pattern}"
        );
    }
}

#[test]
fn ships_are_identified_wherever_they_cross_an_edge() {
    let glider = "bo$2bo$3o!";
    let west = "bo2bo$o$o3bo$4o!";
    let north = "3o$o2bo$o$o$bobo!";
    let answers = [
        (glider, "5,5", "T16,16", json!(["spaceship", 4, 1, 1, 24])),
        (glider, "5,5", "T16+5,16", json!(["spaceship", 4, 1, 1, 24])),
        (glider, "5,5", "T16,16-3", json!(["spaceship", 4, 1, 1, 24])),
        (glider, "5,5", "T0,16", json!(["spaceship", 4, 1, 1, 24])),
        (glider, "5,5", "T16,0", json!(["spaceship", 4, 1, 1, 24])),
        (west, "-8,0", "T16,16+3", json!(["spaceship", 4, -2, 0, 24])),
        (west, "0,0", "P0,48", json!(["spaceship", 4, -2, 0, 24])),
        (north, "0,0", "P48,0", json!(["spaceship", 4, 0, -2, 24])),
        // Two blinkers swap looks across half the torus, but neither moves.
        ("9bo$3o6bo$9bo!", "-5,0", "T16,16", json!(["oscillator", 2, 0, 0, 24])),
    ];
    let rig = Rig::new();
    let identify = |cells: &str, place: &str, grid: &str| {
        rig.write(
            "a.rle",
            format!("#CXRLE Pos={place} Gen=24\nx = 0, y = 0, rule = B3/S23:{grid}\n{cells}"),
        );
        let answer = rig.json("identify a.rle --engine cpu --max 99");
        json!(["kind", "period", "dx", "dy", "generation"].map(|field| &answer[field]))
    };
    for (cells, place, grid, expected) in answers {
        assert_eq!(identify(cells, place, grid), expected, "{cells} on {grid}");
    }
    // A glider in a strip is bound for the wall.
    assert_eq!(identify(glider, "0,0", "P0,16")[0], "still-life");
}

#[test]
fn verify_names_the_kernel_shapes_that_ran() {
    let rig = Rig::new();
    let [few, many] = ["B3/S23", "2/13/21"]
        .map(|rule| rig.run(&format!("--verify glider -g 0 --rule {rule}")).ok());
    assert!(["portable", "flat", "thin"].iter().all(|shape| few.contains(shape)), "{few}");
    assert!(
        many.contains("thin")
            && !["portable", "wide", "tall"].iter().any(|shape| many.contains(shape)),
        "{many}"
    );
}

#[test]
fn the_library_is_searched_and_what_it_lists_opens() {
    let rig = Rig::new();
    let rows = |words: &str| -> Vec<serde_json::Value> {
        let listing = rig.run(&format!("patterns {words} --json")).ok();
        listing.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    };
    let snark = &rows("snark")[0];
    assert_eq!((&snark["id"], &snark["kind"]), (&"snark".into(), &"reflector".into()));
    assert_eq!((&snark["repeat_time"], &snark["year"]), (&43.into(), &2013.into()));
    assert!(rows("gun p46").iter().all(|row| row["kind"] == "gun" && row["period"] == 46));
    assert!(rows("c/7").iter().any(|row| row["id"] == "loafer"));

    // These ids could be taken for a number, a rule or the word for the top speed.
    assert_eq!(rows("101")[0]["id"], "101");
    assert_eq!(rig.json("identify 101")["period"], 5);
    assert_eq!(rig.json("identify b60")["period"], 1);
    assert_eq!(rig.json("run max")["population"], 187);
}

#[test]
fn the_listings_list() {
    let rig = Rig::new();
    assert!(rig.run("patterns").ok().lines().filter(|line| line.starts_with("  ")).count() >= 300);
    assert!(rig.run("completions bash").ok().contains("--palette"));
    let adapter = rig.json("run glider --engine gpu")["adapter"].as_str().unwrap().to_owned();
    assert!(rig.run("adapters").ok().starts_with(&adapter));
    assert!(rig.run("--verify glider -g 40").ok().contains(&adapter));
    let figures = rig.json("bench --size 256")["figures"].as_array().unwrap().clone();
    assert!(figures.len() >= 14 && figures.iter().all(|figure| figure["value"].as_f64().is_some()));
}
