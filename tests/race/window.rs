//! The window at Max under Xvfb, against `run` over the same generations.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::timing::PROGRAM;

/// The window runs at Max for this long at a time, from a standing start.
const STRETCH: Duration = Duration::from_secs(4);
/// The window and `run` each get the best of this many tries.
const TRIES: usize = 4;

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

struct Desktop {
    display: String,
    _server: Running,
}

impl Desktop {
    fn new() -> Self {
        let mut xvfb = Command::new("Xvfb");
        xvfb.args("-displayfd 1 -noreset -nolisten tcp -screen 0 1920x1080x24".split(' '));
        let mut server =
            Running(xvfb.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next();
        Self { display: format!(":{}", number.unwrap().unwrap()), _server: server }
    }

    fn xdo(&self, script: &str) -> String {
        let mut xdotool = Command::new("xdotool");
        let output = xdotool.env("DISPLAY", &self.display).args(script.split(' ')).output();
        String::from_utf8_lossy(&output.unwrap().stdout).into_owned()
    }

    /// Waits until the title gives a generation beyond `earlier`, as it does once the world rests.
    fn generation_after(&self, earlier: Option<u64>) -> u64 {
        let deadline = Instant::now() + Duration::from_secs(60);
        loop {
            let title = self.xdo("search --name generation getwindowname");
            let number = title.split("generation ").nth(1).and_then(|rest| rest.split(' ').next());
            let generation = number.and_then(|number| number.replace(',', "").parse().ok());
            if generation > earlier {
                return generation.unwrap();
            }
            assert!(Instant::now() < deadline, "the window's title is {title:?}");
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    /// Runs at Max from generation `from`. Returns the generation reached and the seconds taken.
    fn run_at_max(&self, from: u64) -> (u64, f64) {
        let started = Instant::now();
        self.xdo("key Return");
        std::thread::sleep(STRETCH);
        self.xdo("key Escape");
        (self.generation_after(Some(from)), started.elapsed().as_secs_f64())
    }
}

/// The seconds that `run` reports for so many generations.
fn seconds_of_run(file: &Path, engine: &str, generations: u64) -> f64 {
    let mut run = Command::new(PROGRAM);
    run.args(["run", "--json", "--engine", engine, "-g", &generations.to_string()]).arg(file);
    let summary: serde_json::Value = serde_json::from_slice(&run.output().unwrap().stdout).unwrap();
    summary["seconds"].as_f64().unwrap()
}

/// Generations a second in the window, and in `run`.
pub fn rates(file: &Path, engine: &str) -> [f64; 2] {
    let home = tempfile::tempdir().unwrap();
    let desktop = Desktop::new();
    let mut viewer = Command::new(PROGRAM);
    viewer.arg(file).args(["--engine", engine]).stderr(Stdio::null());
    viewer.env("DISPLAY", &desktop.display).env_remove("WAYLAND_DISPLAY");
    let viewer = Running(viewer.env("EMBERLIFE_HOME", home.path()).spawn().unwrap());

    desktop.generation_after(None);
    desktop.xdo("search --name generation windowfocus --sync");
    // With a cold cache the driver takes longer than a stretch to compile its shaders.
    desktop.xdo("key shift+n sleep 1 key 2 5 6 Return");
    let mut generation = desktop.generation_after(Some(0));
    desktop.xdo("key --repeat 70 plus");
    let mut in_window: f64 = 0.0;
    for _ in 0..TRIES {
        let (reached, seconds) = desktop.run_at_max(generation);
        in_window = in_window.max((reached - generation) as f64 / seconds);
        generation = reached;
    }
    drop(viewer);

    let length = generation / TRIES as u64;
    let rate_of_run = |_| {
        let seconds = seconds_of_run(file, engine, length) - seconds_of_run(file, engine, 0);
        length as f64 / seconds
    };
    [in_window, (0..TRIES).map(rate_of_run).fold(0.0, f64::max)]
}
