//! `cargo bench`: the release binary against `bgolly` and against itself, as whole processes.
//!
//! `cargo bench -- WORD` runs only the tables whose titles contain the word. `--large FOLDER` adds
//! the large machines, which are not in Golly's collection. That folder has `gemini.mc.gz`,
//! `caterpillar.mc.gz`, `waterbear.mc.gz` and `centipede.mc.gz`. `--apgluxe FILE` races the search
//! against an apgluxe that you have built, and may be given once for each rule and symmetry.
//!
//! The first table is wide, and has the worst ratio first. Its peers are the `bgolly` on the path,
//! and each one given by `--bgolly FILE` or `--emberlife FILE`. `--python FILE` times our package in
//! that Python as well.

mod search;
mod timing;
mod wide;
mod window;
mod works;

use timing::{Outcome, PATIENCE, Work, by_bgolly, ours};
use wide::Peers;
use works::{Scratch, golly, large_machines, soup};

/// Hides every driver.
const NO_DRIVER: &str = "WGPU_BACKEND=none";

/// Prints how many times as fast emberlife is with some `settings` as a rival is.
fn race(works: &[Work], settings: &str, rival: &str, of_rival: impl Fn(&Work) -> Outcome) {
    println!("{:<44} {:>10} {rival:>14} {:>8} {:>7} {:>7}", "", "emberlife", "ratio", "MiB", "MiB");
    let mut product = 1.0;
    for work in works {
        let ours = ours(work, settings, PATIENCE);
        let theirs = of_rival(work);
        ours.check_against(&theirs, work);
        let ratio = theirs.seconds / ours.seconds;
        println!(
            "{:<44} {:>10} {:>14} {ratio:>8.2} {:>7} {:>7}",
            work.name,
            ours.time(),
            theirs.time(),
            ours.mebibytes,
            theirs.mebibytes
        );
        product *= ratio;
    }
    println!("{:<70} {:>8.2}", "Geometric mean", product.powf(1.0 / works.len() as f64));
}

fn against_golly(algorithm: &str, works: &[Work]) {
    race(works, "", "bgolly", |work| by_bgolly("bgolly", work, algorithm, PATIENCE));
}

fn against_itself(works: &[Work], settings: &str, rival_settings: &str) {
    race(works, settings, rival_settings, |work| ours(work, rival_settings, PATIENCE));
}

fn against_each_engine(works: &[Work]) {
    println!("{:<44} {:>10} {:>14} {:>14} {:>14} {:>8}", "", "auto", "gpu", "cpu", "hash", "ratio");
    for work in works {
        let auto = ours(work, "", PATIENCE);
        // An engine that is this much slower is not the best one.
        let patience = 1.1 * auto.seconds + 0.3;
        let singles = ["gpu", "cpu", "hash"]
            .map(|engine| ours(work, &format!("--engine {engine}"), patience));
        let mut best = patience;
        for single in singles.iter().filter(|outcome| outcome.population.is_some()) {
            auto.check_against(single, work);
            best = best.min(single.seconds);
        }
        let [gpu, cpu, hash] = singles.each_ref().map(Outcome::time);
        let ratio = auto.seconds / best;
        println!(
            "{:<44} {:>10} {gpu:>14} {cpu:>14} {hash:>14} \
            {ratio:>8.2}",
            work.name,
            auto.time()
        );
    }
}

fn window_against_run(work: &Work) {
    println!("{:<44} {:>10} {:>14} {:>8}", "Generations a second", "window", "run", "ratio");
    for engine in ["gpu", "auto"] {
        let [window, run] = window::rates(&work.file, engine);
        println!("{engine:<44} {window:>10.0} {run:>14.0} {:>8.2}", window / run);
    }
}

fn main() {
    let mut wanted = String::new();
    let mut large = Vec::new();
    let mut apgluxes = Vec::new();
    let mut peers = Peers { bgollys: vec!["bgolly".into()], ..Peers::default() };
    let mut words = std::env::args().skip(1);
    while let Some(word) = words.next() {
        match word.as_str() {
            "--large" => {
                large = large_machines(words.next().expect("--large takes a folder").as_ref())
            }
            "--apgluxe" => apgluxes.push(words.next().expect("--apgluxe takes a program")),
            "--bgolly" => peers.bgollys.push(words.next().expect("--bgolly takes a program")),
            "--emberlife" => {
                peers.emberlifes.push(words.next().expect("--emberlife takes a program"))
            }
            "--python" => peers.python = Some(words.next().expect("--python takes a program")),
            "--bench" => {}
            _ => wanted = word,
        }
    }

    let table = |title: &str, run: &dyn Fn()| {
        if title.contains(&wanted) {
            println!("\n{title}");
            run();
        }
    };
    let scratch = Scratch::new();
    table("Wide, against the fastest peer", &|| wide::against_fastest_peer(&scratch, &peers));
    if !apgluxes.is_empty() {
        table("Search, in soups a second against apgluxe", &|| {
            apgluxes.iter().for_each(|apgluxe| search::against_apgluxe(apgluxe.as_ref()))
        });
    }
    table("Search, on two threads against one", &search::two_threads_against_one);

    let made = |name: &str, world: &str, generations| scratch.made(name, world, generations);
    let turing = "Life/Signal-Circuitry/Turing-Machine-3-state.rle";
    let lidka = "Life/Methuselahs/lidka-predecessor.rle";
    let regular = [
        golly("HashLife/metapixel-galaxy.mc.gz", 1 << 20),
        golly("HashLife/metacatacryst.mc", 1 << 30),
        golly("HashLife/jagged.mc", 1 << 22),
        golly("HashLife/mosquito5.mc", 1 << 22),
        golly(turing, 1 << 20),
        golly(lidka, 1 << 30),
    ];
    let settling = [made("2048 x 2048 soup", &soup(2048, "open"), 1 << 20)];
    let short = [
        made("4096 x 4096 soup, plane", &soup(4096, "open"), 0),
        made("4096 x 4096 soup, plane", &soup(4096, "open"), 1024),
        golly(turing, 20_000),
        golly(lidka, 30_000),
        made("glider", "glider", 100),
    ];
    let bounded = [made("4096 x 4096 soup, torus", &soup(4096, "wrap"), 1024)];
    let dense = |rule: &str| made(rule, &soup(4096, &format!("wrap --rule {rule}")), 1024);
    let dense_rules =
        ["B3/S23", "B36/S23", "B3678/S34678", "B3/S2-i34q", "/2/3", "345/2/4"].map(dense);
    let exploding = [
        made("Seeds, 64 x 64", &soup(64, "open --rule B2/S"), 2000),
        made("B34/S34, 512 x 512", &soup(512, "open --rule B34/S34"), 4000),
        made("Brian's Brain, 256 x 256", &soup(256, "open --rule /2/3"), 2000),
    ];

    let tables = [golly("WireWorld/primes.mc", 1 << 21), golly("Loops/Evoloop.rle", 8192)];
    // Bosco's rule. Its like dies out at once at longer ranges, so those take a majority vote.
    let ranged = |range: u32, near: &str, generations| {
        let cells = if near == "M" { (2 * range + 1).pow(2) } else { 2 * range * (range + 1) + 1 };
        let [least, births, most] =
            if range == 5 { [34, 45, 58] } else { [cells / 2, cells, cells] };
        let rule = format!("R{range},C0,M1,S{least}..{most},B{least}..{births},N{near}");
        made(
            &format!("R{range}, N{near}"),
            &soup(2048, &format!("wrap --rule {rule}")),
            generations,
        )
    };
    let ranges = [
        ranged(5, "M", 512),
        ranged(10, "M", 128),
        ranged(30, "M", 128),
        ranged(100, "M", 128),
        ranged(10, "N", 16),
    ];

    table("HashLife, on regular patterns", &|| against_golly("HashLife", &regular));
    table("HashLife, on a soup that settles", &|| against_golly("HashLife", &settling));
    table("QuickLife, on short runs", &|| against_golly("QuickLife", &short));
    table("QuickLife, on a torus", &|| against_golly("QuickLife", &bounded));
    table("RuleLoader", &|| against_golly("RuleLoader", &tables));
    table("Larger than Life, on a 2048 x 2048 torus", &|| {
        against_golly("Larger than Life", &ranges)
    });
    table("The CPU with no driver, against lavapipe on a 4096 x 4096 torus", &|| {
        against_itself(&dense_rules, NO_DRIVER, "--engine gpu")
    });
    table("The CPU held to AVX2, against the same", &|| {
        against_itself(&dense_rules, &format!("{NO_DRIVER} EMBERLIFE_VECTORS=AVX2"), "--engine gpu")
    });
    table("Two threads against one, on the CPU engine", &|| {
        against_itself(&[dense_rules[0].clone(), ranges[0].clone()], "--threads 2", "--threads 1")
    });
    table("Two threads against one, on small patterns", &|| {
        against_itself(&[&regular[..], &tables].concat(), "--threads 2", "--threads 1")
    });
    if !large.is_empty() {
        table("HashLife, on large machines", &|| against_golly("HashLife", &large));
        table("Two threads against one, on large machines", &|| {
            against_itself(&large, "--engine hash --threads 2", "--engine hash --threads 1")
        });
    }
    table("The window at Max, against run on a 4096 x 4096 torus", &|| {
        // A soup under Life would settle within the time, and then cost `run` nothing.
        window_against_run(&dense("B34/S34"))
    });
    table("auto, against the best engine", &|| {
        let kinds =
            [&regular[..], &settling, &short, &bounded, &exploding, &tables, &ranges[..1], &large];
        against_each_engine(&kinds.concat())
    });
}
