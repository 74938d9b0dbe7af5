//! The viewer's flows, driven by keys and commands without a screen.

mod editing;
mod files;
mod time;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::keys::Chord;
use super::*;
use crate::device::Gpu;
use crate::files::folders::Folders;
use crate::files::open::{Recipe, Source};
use crate::formats::ReadOptions;
use crate::life::{Cells, Point};
use crate::render::Size;

const GLIDER: &str = ".O. ..O OOO";

/// A session with a clock that only the test moves, and a home folder of its own.
struct Rig {
    session: Session,
    now: Instant,
    home: std::rc::Rc<tempfile::TempDir>,
}

impl std::ops::Deref for Rig {
    type Target = Session;

    fn deref(&self) -> &Session {
        &self.session
    }
}

impl Rig {
    /// `None` plays the tour.
    fn new(pattern: Option<&str>) -> Self {
        Self::in_home(
            tempfile::tempdir().unwrap().into(),
            pattern,
            Gpu::for_tests(),
            crate::life::DEFAULT_BUDGET,
        )
    }

    fn empty() -> Self {
        let mut rig = Self::new(Some("block"));
        rig.send(Command::New(Recipe::default()));
        rig
    }

    fn in_home(home: std::rc::Rc<tempfile::TempDir>, pattern: Option<&str>, gpu: Gpu, budget: u64) -> Self {
        let folders = Folders::under(home.path().into());
        let source =
            |name| Source::named(Path::new(name), &folders.library(), &ReadOptions::default()).unwrap();
        let launch = Launch {
            world: pattern.map(|name| (source(name), Recipe::default())),
            run: false,
            palette: None,
            budget,
            folders,
        };
        let mut session = Session::new(launch, Some(gpu), Size { width: 1280, height: 720 }, false).unwrap();
        session.offer_recovery();
        Self { session, now: Instant::now(), home }
    }

    /// Another viewer of the same user's.
    fn sibling(&self, pattern: Option<&str>) -> Self {
        Self::in_home(self.home.clone(), pattern, Gpu::for_tests(), crate::life::DEFAULT_BUDGET)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    /// Lets `seconds` pass in frames of 20 ms, finishing each frame's work.
    fn wait(&mut self, seconds: f64) {
        for frame in 0..=(seconds * 50.0).round() as u32 {
            self.now += Duration::from_millis(if frame == 0 { 0 } else { 20 });
            self.session.tick(self.now);
            while (!self.timeline.is_settled() || self.is_behind() || self.job.is_some())
                && self.lost_device.is_none()
            {
                std::thread::sleep(Duration::from_micros(200));
                self.session.tick(self.now);
            }
        }
    }

    fn send(&mut self, command: Command) {
        self.session.command(command);
        self.wait(0.0);
    }

    fn keys(&mut self, chords: &str) {
        chords
            .split(' ')
            .for_each(|chord| self.send(Chord::parse(chord).command(keys::Viewer::Window).expect(chord)));
    }

    fn stroke(&mut self, path: &[(i64, i64)]) {
        self.send(Command::Press(Point::new(path[0].0, path[0].1)));
        path[1..].iter().for_each(|&(x, y)| self.send(Command::Drag(Point::new(x, y))));
        self.send(Command::Release);
    }

    fn question(&self) -> Option<&'static str> {
        self.dialog.as_ref().map(Dialog::title)
    }

    fn choose(&mut self, answer: &str) {
        let Some(Dialog::Question(question)) = self.dialog.clone() else { panic!("nothing is being asked") };
        self.send(Command::Answer(
            question.answers.into_iter().find(|known| known.0 == answer).unwrap().1.into(),
        ));
    }

    fn type_path(&mut self, name: &str) {
        let Some(Dialog::Path(what)) = self.dialog else { panic!("no path is being asked for") };
        self.send(Command::Answer(what.command(self.path(name), false).into()));
    }

    fn cells(&self) -> Cells {
        self.universe().pattern().unwrap().cells
    }

    fn at(&self) -> (Phase, u64) {
        (self.phase, self.universe().generation())
    }

    fn said(&self) -> &str {
        self.notice.as_ref().map_or("", |notice| &notice.text)
    }
}
