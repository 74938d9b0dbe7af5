//! The terminal viewer, in a pseudo-terminal that tmux provides.

use crate::rig::{Outcome, PROGRAM, Rig, wait_for};

struct Terminal {
    rig: Rig,
}

impl Terminal {
    /// Runs `command` in an 80 x 36 terminal, with `$E` for the program, and then shows the modes
    /// it left.
    fn open(rig: Rig, command: &str) -> Self {
        let terminal = Self { rig };
        let script = format!("E='{PROGRAM}'; {command}; echo \"ended $?\"; stty -a; sleep 600");
        terminal.tmux(&[
            "-u",
            "-f",
            "/dev/null",
            "new-session",
            "-d",
            "-x",
            "80",
            "-y",
            "36",
            "sh",
            "-c",
            &script,
        ]);
        terminal
    }

    fn tmux(&self, arguments: &[&str]) -> String {
        Outcome::of(self.rig.tool("tmux").args(["-S", "tmux"]).args(arguments), "").ok()
    }

    fn keys(&self, keys: &str) {
        self.tmux(&["send-keys"].into_iter().chain(keys.split(' ')).collect::<Vec<_>>());
    }

    /// As a terminal does: in brackets, if the program has asked for them.
    fn paste(&self, text: &str) {
        self.tmux(&["set-buffer", text]);
        self.tmux(&["paste-buffer", "-p"]);
    }

    /// Waits for some text, and returns the screen with its colours.
    #[track_caller]
    fn shows(&self, text: &str) -> String {
        wait_for(text, || self.tmux(&["capture-pane", "-p"]).contains(text).then_some(()));
        self.tmux(&["capture-pane", "-p", "-e"])
    }

    #[track_caller]
    fn ends_restored(&self, status: i32) {
        self.shows(&format!("ended {status}"));
        let modes = self.shows("icanon");
        assert!(!modes.contains("-icanon") && !modes.contains("-echo "), "{modes}");
        assert_eq!(
            self.tmux(&["display", "-p", "#{alternate_on} #{cursor_flag} #{wrap_flag}"]),
            "0 1 1\n"
        );
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.rig.tool("tmux").args(["-S", "tmux", "kill-server"]).status();
    }
}

#[test]
fn it_steps_goes_back_edits_saves_and_loads() {
    let terminal = Terminal::open(Rig::new(), "$E term blinker");
    terminal.shows("Ready  gen 0  pop 3");
    terminal.keys("Space Space Space");
    terminal.shows("Pause  gen 3  pop 3");
    terminal.keys("b");
    let screen = terminal.shows("Pause  gen 2  pop 3");
    let has = |colour: u8| screen.contains(&format!("8;5;{colour}m"));
    assert!(has(231) && has(221) && has(17), "white, yellow and a ghost: {screen}");
    terminal.keys("e Down Down Down Space C-s mine.rle Enter");
    terminal.shows("Saved mine.rle");
    assert_eq!(terminal.rig.pattern("mine.rle").population(), 4);
    terminal.keys("C-o acorn Enter N 5206 Enter");
    terminal.shows("gen 5,206  pop 633");
    terminal.keys("h");
    terminal.shows("Underpopulation");
    terminal.tmux(&["resize-window", "-x", "80", "-y", "24"]);
    terminal.shows("Page 1 of 4");
    terminal.keys("Space Space Space");
    terminal.shows("Ctrl+Q");
    terminal.keys("h q");
    terminal.ends_restored(0);
}

#[test]
fn the_tour_plays_without_an_adapter_and_follows_a_resize() {
    let terminal = Terminal::open(Rig::new(), "WGPU_BACKEND=none COLORTERM=truecolor $E");
    assert!(terminal.shows("tour 1 of 4").contains("8;2;8;8;12m"));
    terminal.tmux(&["resize-window", "-x", "120", "-y", "50"]);
    wait_for("the new size", || {
        terminal.tmux(&["capture-pane", "-p"]).lines().nth(49)?.contains("Q quit").then_some(())
    });
    terminal.keys("+ + + + + + + + +");
    terminal.shows("Acorn");
    terminal.keys("C-c");
    terminal.ends_restored(0);
}

#[test]
fn no_color_gives_plain_square_cells_and_a_name_cannot_send_codes() {
    let rig = Rig::new();
    rig.write("odd.rle", "#N \x1b[31mred\x1b]0;title\x07\nx = 60, y = 2\n2o58bo$2o!");
    let terminal = Terminal::open(rig, "NO_COLOR=1 $E term odd.rle");
    let screen = terminal.shows("pop 5");
    assert!(
        screen.contains("[31mred") && !screen.contains('\x1b') && screen.contains(['▀', '█']),
        "{screen}"
    );
}

#[test]
fn a_signal_or_a_hang_up_keeps_unsaved_edits_for_the_next_start() {
    let terminal = Terminal::open(Rig::new(), "sh -c 'echo $$ > pid; exec \"$0\" term block' $E");
    terminal.shows("pop 4");
    terminal.keys("e Space");
    terminal.shows("pop 3");
    Outcome::of(terminal.rig.tool("sh").args(["-c", "kill -TERM $(cat pid)"]), "").ok();
    terminal.ends_restored(130);

    let again = format!("'{PROGRAM}' term & echo $! > pid; wait").replace(" & ", " < /dev/tty & ");
    for population in ["pop 3", "pop 2"] {
        let earlier =
            format!("/proc/{}/cwd", String::from_utf8(terminal.rig.read("pid")).unwrap().trim());
        terminal.tmux(&["respawn-pane", "-k", "sleep 600"]);
        wait_for("the earlier viewer to end", || {
            (!std::path::Path::new(&earlier).exists()).then_some(())
        });
        terminal.tmux(&["respawn-pane", "-k", "sh", "-c", &again]);
        terminal.shows("[R]estore");
        terminal.keys("C-d r");
        terminal.shows(population);
        terminal.keys("e Up Space");
        terminal.shows(if population == "pop 3" { "pop 2" } else { "pop 3" });
    }
}

#[test]
fn a_pasted_pattern_floats_and_other_text_is_never_taken_for_keys() {
    let terminal = Terminal::open(Rig::new(), "$E term block");
    terminal.shows("pop 4");
    terminal.keys("e Space");
    terminal.shows("pop 3");
    terminal.paste("#C a queen bee variant found in 1970");
    terminal.keys("C-q");
    terminal.shows("[D]iscard");
    terminal.paste("discard");
    terminal.keys("s");
    terminal.paste("pasted.rle\n");
    terminal.shows("pasted.rle_");
    terminal.keys("Escape");
    terminal.shows("Ready  gen 0  pop 3");
    terminal.paste("x = 5, y = 2\n5o$\n5o!\n");
    terminal.keys("Down Down Down Down Enter");
    terminal.shows("Ready  gen 0  pop 13");
}

#[test]
fn the_hints_follow_the_state_and_their_capitals_work() {
    let terminal = Terminal::open(Rig::new(), "$E term blinker");
    terminal.shows("Enter run");
    terminal.keys("Space Space B");
    terminal.shows("Pause  gen 1 ");
    terminal.keys("Enter");
    assert!(!terminal.shows("Enter pause").contains("Space step"));
    terminal.keys("E");
    terminal.shows("E done");
    terminal.keys("S-Right");
    terminal.shows("Del clear");
    terminal.keys("H");
    terminal.shows("Underpopulation");
    terminal.keys("H Q");
    terminal.ends_restored(0);
}

#[test]
fn the_library_and_the_snapshots_are_lists() {
    let terminal = Terminal::open(Rig::new(), "$E term block");
    terminal.shows("pop 4");
    terminal.keys("p r-pent Enter m Space Space Space g m");
    terminal.shows("gen 3, 9 cells");
    terminal.keys("Enter");
    terminal.shows("gen 0  pop 5");
    terminal.keys("g DC Enter");
    terminal.shows("gen 3  pop 9");
    terminal.keys("p block Tab Down Down Down Down Down Down Enter");
    terminal.shows("gen 3  pop 13");
}

#[test]
fn the_graph_leaves_skipped_generations_blank() {
    let terminal = Terminal::open(Rig::new(), "NO_COLOR=1 $E term block");
    terminal.shows("pop 4");
    terminal.keys("Space Space N 18 Enter");
    terminal.shows("gen 18 ");
    terminal.keys("Space Space g");
    let screen = terminal.shows("generations 0 to 20");
    let bars = screen.lines().find(|line| line.contains('█')).unwrap();
    let widths = Vec::from_iter(bars.split_whitespace().map(|run| run.chars().count()));
    assert!(widths.len() == 2 && widths.iter().all(|&width| width < 16), "{screen}");
}

#[test]
fn a_mistake_at_a_prompt_can_be_corrected() {
    let terminal = Terminal::open(Rig::new(), "$E term glider");
    terminal.shows("pop 5");
    terminal.keys("N 12x Enter");
    terminal.shows("whole number");
    terminal.keys("BSpace Enter");
    terminal.shows("gen 12 ");
    terminal.keys("C-s a.rlex Enter");
    terminal.shows("must end in");
    terminal.keys("BSpace Enter");
    terminal.shows("Saved a.rle");
}

#[test]
fn the_viewer_runs_on_the_engine_that_was_asked_for() {
    let terminal = Terminal::open(Rig::new(), "$E term gosper-gun --engine hash");
    terminal.shows("pop 36");
    terminal.keys("N 3e12 Enter");
    terminal.shows("gen 3,000,000,000,000  pop 500,000,000,036");
}
