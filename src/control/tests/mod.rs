//! The viewer's flows, driven by keys and commands without a screen.

mod answers;
mod building;
mod editing;
mod files;
mod front_ends;
mod graph;
mod labels;
mod parts;
mod rules;
mod scripts;
mod time;
mod tours;
mod trees;
mod trying_rules;
mod turns;
mod workbench;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use emberlife_engine::{Ages, EngineChoice, Runtime, Universe};
use emberlife_formats::ReadOptions;
use emberlife_life::{Cells, Point};

use super::keys::{Chord, Viewer};
use super::*;
use crate::device::Gpu;
use crate::files::folders::Folders;
use crate::files::open::Source;
use crate::files::recipe::Recipe;
use crate::gpu::OnGpu;
use crate::history::Timeline;
use crate::render::Size;
use crate::system::{Ending, Launch, Runner};

const GLIDER: &str = ".O. ..O OOO";

/// Ends a loop that a fault would make endless.
struct Deadline(Instant);

impl Deadline {
    fn new() -> Self {
        Self(Instant::now() + Duration::from_secs(180))
    }

    #[track_caller]
    fn check(&self) {
        assert!(Instant::now() < self.0, "gave up waiting");
    }
}

/// A workspace with a clock that only the test moves, and a home folder of its own.
struct Rig {
    runner: Runner,
    now: Duration,
    home: std::rc::Rc<tempfile::TempDir>,
}

impl std::ops::Deref for Rig {
    type Target = Document;

    fn deref(&self) -> &Document {
        self.runner.workspace.front()
    }
}

fn key(chord: &str) -> Command {
    Chord::parse(chord).command(Viewer::Window).expect(chord)
}

fn view() -> View {
    View::new(Size { width: 1280, height: 720 }, Pixels::Fine)
}

impl Rig {
    /// `None` plays the tour.
    fn new(pattern: Option<&str>) -> Self {
        Self::in_home(
            tempfile::tempdir().unwrap().into(),
            pattern,
            Gpu::for_tests(),
            emberlife_life::DEFAULT_BUDGET,
        )
    }

    fn empty() -> Self {
        let mut rig = Self::new(Some("block"));
        rig.send(Command::New(Recipe::default()));
        rig
    }

    fn in_home(
        home: std::rc::Rc<tempfile::TempDir>,
        pattern: Option<&str>,
        gpu: Gpu,
        budget: u64,
    ) -> Self {
        Self::on(EngineChoice::Gpu, home, pattern, gpu, budget)
    }

    fn on(
        engine: EngineChoice,
        home: std::rc::Rc<tempfile::TempDir>,
        pattern: Option<&str>,
        gpu: Gpu,
        budget: u64,
    ) -> Self {
        let folders = Folders::under(home.path().into());
        let source = |name| {
            Source::named(Path::new(name), &folders.library(), &ReadOptions::default()).unwrap()
        };
        let launch = Launch {
            world: pattern.map(|name| (source(name), Recipe::default())),
            tour: TourChoice::Usual,
            run: false,
            palette: None,
            ignores_scripts: false,
            runtime: Runtime::without_gpu(engine, Ages::On).with_gpu(gpu).with_budget(budget),
            folders,
        };
        let mut runner = emberlife_base::executor::sit_out(Runner::start(launch, view())).unwrap();
        runner.workspace.attend();
        runner.poll();
        Self { runner, now: Duration::ZERO, home }
    }

    /// Another viewer of the same user's.
    fn sibling(&self, pattern: Option<&str>) -> Self {
        Self::in_home(self.home.clone(), pattern, Gpu::for_tests(), emberlife_life::DEFAULT_BUDGET)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    fn shared(&self) -> &SharedState {
        &self.runner.workspace.shared
    }

    fn timeline(&self) -> &Timeline {
        self.world.timeline().expect("the rig waits for the timeline to come back")
    }

    fn universe(&self) -> &Universe {
        self.timeline().universe()
    }

    fn until_next_tick(&self) -> Option<Duration> {
        self.runner.workspace.until_next_tick()
    }

    fn tour_stop(&self) -> Option<(usize, usize)> {
        self.clock.tour.as_ref().map(|touring| touring.position())
    }

    fn poll_until_idle(&mut self) {
        let deadline = Deadline::new();
        while self.runner.workspace.is_busy() {
            deadline.check();
            std::thread::sleep(Duration::from_micros(100));
            self.runner.poll();
        }
    }

    /// One frame's work.
    fn tick(&mut self) {
        self.runner.tick(self.now);
        self.poll_until_idle();
    }

    /// Gives a command, but no frame.
    fn command(&mut self, command: Command) {
        self.runner.command(command);
        self.poll_until_idle();
    }

    /// Lets `seconds` pass in frames of 20 ms, finishing each frame's work.
    fn wait(&mut self, seconds: f64) {
        let deadline = Deadline::new();
        for frame in 0..=(seconds * 50.0).round() as u32 {
            self.now += Duration::from_millis(if frame == 0 { 0 } else { 20 });
            self.tick();
            while (!self.status().is_settled || self.is_behind() || self.shared().job.is_some())
                && self.shared().health.lost_device.is_none()
                && self.clock.phase != Phase::Exit
            {
                deadline.check();
                std::thread::sleep(Duration::from_micros(200));
                self.tick();
            }
        }
    }

    fn send(&mut self, command: Command) {
        self.command(command);
        self.wait(0.0);
    }

    fn keys(&mut self, chords: &str) {
        for chord in chords.split(' ') {
            self.send(key(chord));
        }
    }

    fn stroke(&mut self, path: &[(i64, i64)]) {
        self.send(Command::Press(Point::new(path[0].0, path[0].1)));
        path[1..].iter().for_each(|&(x, y)| self.send(Command::Drag(Point::new(x, y))));
        self.send(Command::Release);
    }

    fn question(&self) -> Option<&'static str> {
        self.shared().dialog.as_ref().map(Dialog::title)
    }

    fn choose(&mut self, answer: &str) {
        let Some(Dialog::Question(question)) = self.shared().dialog.clone() else {
            panic!("nothing is being asked")
        };
        self.send(Command::Answer(
            question.answers.into_iter().find(|known| known.0 == answer).unwrap().1.into(),
        ));
    }

    fn type_path(&mut self, name: &str) {
        let Some(Dialog::Path(what)) = self.shared().dialog else {
            panic!("no path is being asked for")
        };
        self.send(Command::Answer(what.command(self.path(name), false).into()));
    }

    fn cells(&self) -> Cells {
        self.universe().pattern().unwrap().cells
    }

    fn at(&self) -> (Phase, u64) {
        (self.clock.phase, self.universe().generation())
    }

    fn said(&self) -> &str {
        self.shared().notice.as_ref().map_or("", |notice| &notice.text)
    }
}
