//! A private X server with the real window on it, driven by real input events.

use std::io::{BufRead, BufReader};
use std::ops::Range;
use std::process::{Command, Stdio};

use emberlife::Pattern;

use crate::rig::{Outcome, Rig, Running, wait_for};

const MENU_BAR_HEIGHT: u32 = 32;

pub struct Desktop {
    pub program: Option<Running>,
    window: String,
    display: String,
    server: Running,
    pub rig: Rig,
}

impl Desktop {
    pub fn new() -> Self {
        let rig = Rig::new();
        let mut xvfb = rig.tool("Xvfb");
        xvfb.args(
            "-displayfd 1 -noreset -nocursor -nolisten tcp -fbdir . -screen 0 1920x1080x24"
                .split(' '),
        );
        let mut server = Running(
            xvfb.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("the tests need Xvfb"),
        );
        let number =
            BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { program: None, window: String::new(), display: format!(":{number}"), server, rig }
    }

    fn tool(&self, program: &str) -> Command {
        let mut command = self.rig.tool(program);
        command.env("DISPLAY", &self.display);
        command
    }

    /// The program, with no way to a system file dialog.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.rig.command(arguments);
        command
            .env("DISPLAY", &self.display)
            .env("WINIT_X11_SCALE_FACTOR", "1")
            .env("EMBERLIFE_CONTROLS", self.rig.path("controls"))
            .env("EMBERLIFE_DRILL", "1");
        command.env("PATH", "").env("DBUS_SESSION_BUS_ADDRESS", "disabled:");
        command
    }

    pub fn start(&mut self, command: &mut Command) {
        self.program = None;
        let mut program = Running(
            command.stderr(std::fs::File::create(self.rig.path("log")).unwrap()).spawn().unwrap(),
        );
        let process = program.0.id().to_string();
        self.window = wait_for("the window", || {
            assert!(program.0.try_wait().unwrap().is_none(), "{}", self.log());
            let found = Outcome::of(
                self.tool("xdotool").args([
                    "search",
                    "--all",
                    "--pid",
                    &process,
                    "--name",
                    " - emberlife",
                ]),
                "",
            );
            found.out.lines().next().map(str::to_owned)
        });
        self.program = Some(program);
        self.xdo("windowfocus --sync WINDOW");
        // The pointer counts as over the world only once a frame has laid the panels out.
        wait_for("the first frame", || (self.pixel(2, 2) != [0; 3]).then_some(()));
    }

    pub fn open(arguments: &str) -> Self {
        let mut desktop = Self::new();
        desktop.start(&mut desktop.command(arguments));
        desktop
    }

    pub fn log(&self) -> String {
        String::from_utf8_lossy(&self.rig.read("log")).into_owned()
    }

    pub fn xdo(&self, script: &str) -> String {
        Outcome::of(
            self.tool("xdotool").args(script.replace("WINDOW", &self.window).split_whitespace()),
            "",
        )
        .ok()
    }

    pub fn keys(&self, keys: &str) {
        self.xdo(&format!("key {keys}"));
    }

    /// The list is empty only while the window is rewriting it.
    pub fn controls(&self) -> String {
        let read = || std::fs::read_to_string(self.rig.path("controls")).ok();
        wait_for("the list of controls", || read().filter(|list| !list.is_empty()))
    }

    pub fn shows(&self, name: &str) -> bool {
        self.controls().contains(name)
    }

    #[track_caller]
    pub fn wait_to_show(&self, name: &str) {
        wait_for(name, || self.shows(name).then_some(()));
    }

    /// Where a control under the menus is.
    pub fn place_of(&self, name: &str) -> (u32, u32) {
        self.control(name, MENU_BAR_HEIGHT..u32::MAX)
    }

    /// Waits for a control in `rows` whose name starts with `name`, and gives the highest one's
    /// place.
    fn control(&self, name: &str, rows: Range<u32>) -> (u32, u32) {
        let find = || {
            let list = self.controls();
            let places = list.lines().filter_map(|line| {
                let (x, rest) = line.split_once(' ')?;
                let (y, own_name) = rest.split_once(' ')?;
                own_name.starts_with(name).then_some((x.parse().ok()?, y.parse().ok()?))
            });
            places.filter(|(_, y)| rows.contains(y)).min_by_key(|&(_, y)| y)
        };
        wait_for(name, find);
        // A panel or a menu may still be sliding into place.
        self.still();
        wait_for(name, find)
    }

    pub fn open_menu(&self, name: &str) {
        let (x, y) = self.control(name, 0..MENU_BAR_HEIGHT);
        self.xdo(&format!("mousemove {x} {y} click 1"));
    }

    pub fn click(&self, name: &str) {
        let (x, y) = self.place_of(name);
        self.xdo(&format!("mousemove {x} {y} click 1"));
    }

    /// Types into a dialog, and presses Enter.
    pub fn answer(&self, text: &str) {
        self.xdo(&format!("type {text}"));
        self.keys("Return");
    }

    #[track_caller]
    pub fn titled(&self, part: &str) {
        wait_for(part, || self.xdo("getwindowname WINDOW").contains(part).then_some(()));
    }

    pub fn set_clipboard(&self, text: &str) {
        self.rig.write("clipboard", text);
        let mut xclip = self.tool("xclip");
        xclip
            .args(["-selection", "clipboard", "clipboard"])
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        assert!(xclip.status().expect("the tests need xclip").success());
        wait_for("the clipboard", || (self.clipboard() == text).then_some(()));
    }

    pub fn clipboard(&self) -> String {
        Outcome::of(self.tool("xclip").args(["-selection", "clipboard", "-o"]), "").out
    }

    /// The world's cells, by way of the system clipboard, which does not keep their position.
    pub fn copied(&self) -> Pattern {
        self.set_clipboard("nothing yet");
        wait_for("the copy", || {
            self.keys("ctrl+a ctrl+c");
            self.clipboard().parse().ok()
        })
    }

    /// The world's cells where they are, by way of a file.
    pub fn saved(&self, name: &str) -> Pattern {
        self.keys("ctrl+shift+s");
        self.answer(name);
        wait_for(name, || self.rig.path(name).exists().then_some(()));
        self.rig.pattern(name)
    }

    /// The screen's pixels in reading order, 1920 to a row.
    pub fn screen(&self) -> Vec<[u8; 3]> {
        let dump = self.rig.read("Xvfb_screen0");
        dump[dump.len() - 1920 * 1080 * 4..]
            .chunks(4)
            .map(|bgra| [bgra[2], bgra[1], bgra[0]])
            .collect()
    }

    pub fn pixel(&self, x: usize, y: usize) -> [u8; 3] {
        self.screen()[y * 1920 + x]
    }

    /// Waits until nothing on the screen is changing.
    pub fn still(&self) -> Vec<[u8; 3]> {
        wait_for("a still picture", || {
            let before = self.screen();
            std::thread::sleep(std::time::Duration::from_millis(700));
            (self.screen() == before).then_some(before)
        })
    }

    /// A file about the program's process, from /proc.
    pub fn process(&self, file: &str) -> String {
        std::fs::read_to_string(format!("/proc/{}/{file}", self.program.as_ref().unwrap().0.id()))
            .unwrap()
    }

    pub fn status(&mut self) -> Option<i32> {
        self.program.as_mut().unwrap().status()
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        // Killed outright, the server would leave its socket behind.
        self.program = None;
        self.server.signal("TERM");
        let _ = self.server.0.wait();
    }
}
