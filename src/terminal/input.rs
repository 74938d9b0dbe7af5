//! Keys and pasted text in a terminal: commands from the key table, or the answer to a dialog.

use std::collections::VecDeque;

use crossterm::event::{KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use emberlife_base::error::Result;

use super::panel::{Listing, Panel};
use crate::control::keys::{self, Chord, Key, Viewer};
use crate::control::{
    Command, Dialog, Effect, Question, Workspace, parse_generation, parse_position,
};
use crate::files::recipe::{Recipe, parse_size};
use crate::system::Runner;

/// A key held down on a slow world adds no more than this.
const MOST_WAITING: usize = 1024;

/// Bytes that a prompt takes from one paste.
const LONGEST_PASTE: usize = 10_000;

enum Input {
    /// With the character that it types, if any.
    Key(Chord, Option<char>),
    Paste(String),
}

#[derive(Default)]
pub struct Keyboard {
    /// What has been typed at the open dialog's prompt.
    pub typed: String,
    /// Why that was not accepted.
    pub objection: Option<String>,
    /// How many times the help has been paged on.
    pub help_page: usize,
    pub panel: Option<Panel>,
    /// Ctrl+C leaves without a question; unsaved edits are offered back at the next start.
    pub wants_out: bool,
    /// A terminal has no clipboard to read, so cut cells are kept here.
    clipboard: String,
    waiting: VecDeque<Input>,
}

fn chord(event: KeyEvent) -> Option<Chord> {
    let key = match event.code {
        KeyCode::Char(symbol) => symbol.into(),
        KeyCode::F(number) => Key::Function(number),
        KeyCode::Enter => Key::Enter,
        KeyCode::Tab => Key::Tab,
        KeyCode::Backspace => Key::Backspace,
        KeyCode::Delete => Key::Del,
        KeyCode::Esc => Key::Esc,
        KeyCode::Left => Key::Left,
        KeyCode::Right => Key::Right,
        KeyCode::Up => Key::Up,
        KeyCode::Down => Key::Down,
        KeyCode::PageUp => Key::PageUp,
        KeyCode::PageDown => Key::PageDown,
        _ => return None,
    };
    let [ctrl, alt, shift] = [KeyModifiers::CONTROL, KeyModifiers::ALT, KeyModifiers::SHIFT]
        .map(|held| event.modifiers.contains(held));
    // Windows reports a symbol that is typed with AltGr as if Ctrl and Alt were held.
    let is_alt_gr =
        ctrl && alt && matches!(key, Key::Char(symbol) if !symbol.is_ascii_alphanumeric());
    Some(if is_alt_gr { keys::plain(key) } else { Chord { key, ctrl, alt, shift } })
}

/// The answer that Enter, or its initial, chooses.
fn chosen(question: &Question, chord: Chord) -> Option<Command> {
    let is_chosen = |label: &str| match chord.key {
        Key::Char(letter) => label.starts_with(letter) && !chord.ctrl && !chord.alt,
        key => key == Key::Enter,
    };
    question.answers.iter().find(|(label, _)| is_chosen(label)).map(|(_, command)| command.clone())
}

/// Whether a dialog is answered by typing a line.
fn has_prompt(dialog: &Dialog) -> bool {
    matches!(
        dialog,
        Dialog::NewWorld
            | Dialog::Rule
            | Dialog::GoTo
            | Dialog::Locate
            | Dialog::Numbers(_)
            | Dialog::Path(_)
    )
}

impl Keyboard {
    pub fn press(&mut self, event: KeyEvent) {
        if event.kind == KeyEventKind::Release {
            return;
        }
        let Some(chord) = chord(event) else { return };
        if chord == keys::ctrl('C') {
            self.wants_out = true;
        } else if self.waiting.len() < MOST_WAITING || chord.key == Key::Esc {
            let typed = if chord.ctrl { None } else { event.code.as_char() };
            self.waiting.push_back(Input::Key(chord, typed));
        }
    }

    pub fn paste(&mut self, text: &str) {
        // Terminals end a pasted line as the Enter key does.
        self.waiting.push_back(Input::Paste(text.replace("\r\n", "\n").replace('\r', "\n")));
    }

    /// Obeys the input whose turn has come, and returns whether there was anything to do.
    pub fn catch_up(&mut self, runner: &mut Runner) -> bool {
        let mut did_something = self.carry_out_effects(runner);
        while let Some(input) = self.next_input(&runner.workspace) {
            match input {
                Input::Key(Chord { key: Key::Esc, .. }, _) => self.escape(runner),
                Input::Key(chord, typed) => self.obey(chord, typed, runner),
                Input::Paste(text) => self.take_paste(text, runner),
            }
            self.carry_out_effects(runner);
            did_something = true;
        }
        did_something
    }

    /// The next input to obey, or `None` if there is none or it must wait. Input waits while
    /// earlier commands do, since one of those may yet open a prompt for it. Only Esc overtakes
    /// them, to end a long jump or command, and what was typed before it is dropped.
    fn next_input(&mut self, workspace: &Workspace) -> Option<Input> {
        let doc = workspace.front();
        if doc.is_behind() || workspace.shared.is_listing {
            let can_be_cancelled = doc.is_seeking() || doc.slow_command().is_some();
            if !can_be_cancelled {
                return None;
            }
            let is_escape =
                |input: &Input| matches!(input, Input::Key(Chord { key: Key::Esc, .. }, _));
            let escape = self.waiting.iter().position(is_escape)?;
            self.waiting.drain(..escape);
        } else if !workspace.shared.dialog.as_ref().is_some_and(has_prompt) {
            // The text was kept while its command ran, in case the prompt came back for a fix.
            self.typed.clear();
        }
        self.waiting.pop_front()
    }

    fn escape(&mut self, runner: &mut Runner) {
        // Esc closes a dialog first, then a panel, and only then goes to the world.
        if runner.workspace.shared.dialog.is_some() || self.panel.take().is_none() {
            self.help_page = 0;
            self.objection = None;
            runner.command(Command::Cancel);
        }
    }

    /// Gives pasted text to the open prompt or to the library's search, or with nothing open pastes
    /// it into the world.
    fn take_paste(&mut self, text: String, runner: &mut Runner) {
        let line = text.trim_matches('\n');
        let fits = line.len() <= LONGEST_PASTE && !line.contains('\n');
        match (&runner.workspace.shared.dialog, &mut self.panel) {
            (None, None) => runner.command(Command::PasteText(text)),
            (None, Some(panel)) if fits => panel.type_text(line),
            (None | Some(Dialog::Help | Dialog::Question(_)), _) => {}
            (Some(_), _) if fits => self.typed.push_str(line),
            (Some(_), _) => {
                self.objection = Some("a prompt takes one short line, so nothing was pasted".into())
            }
        }
    }

    /// Gives a key to the open dialog, or else to the open panel, or else to the world. `typed` is
    /// the character that the key types, if any.
    fn obey(&mut self, chord: Chord, typed: Option<char>, runner: &mut Runner) {
        match (runner.workspace.shared.dialog.clone(), chord.key) {
            (Some(Dialog::Help), Key::Space | Key::Down) => self.help_page += 1,
            (Some(Dialog::Help), Key::Up) => self.help_page = self.help_page.saturating_sub(1),
            (Some(Dialog::Help), _) => self.escape(runner),
            (Some(Dialog::Question(question)), _) => {
                if let Some(command) = chosen(&question, chord) {
                    runner.answer(command);
                }
            }
            (Some(dialog), Key::Enter) => match self.submit(&dialog, &runner.workspace) {
                Ok(command) => {
                    self.objection = None;
                    runner.answer(command);
                }
                Err(error) => self.objection = Some(error.to_string()),
            },
            (Some(_), Key::Backspace) => drop(self.typed.pop()),
            (Some(_), _) => self.typed.extend(typed),
            (None, _) if self.panel.is_some() => self.obey_in_panel(chord, typed, runner),
            (None, Key::Char('Q')) => runner.command(Command::Quit),
            (None, _) => {
                if let Some(command) = chord.command(Viewer::Terminal) {
                    runner.command(command);
                }
            }
        }
    }

    /// Acts on a key while a panel is open. In the library, characters go to its search. The keys
    /// that take a snapshot, toggle the snapshots or quit work as usual, and the rest go to the
    /// list.
    fn obey_in_panel(&mut self, chord: Chord, typed: Option<char>, runner: &mut Runner) {
        let Some(panel) = &mut self.panel else { return };
        match (typed, chord.command(Viewer::Terminal)) {
            (Some(symbol), _) if panel.listing == Listing::Library => {
                panel.type_text(&symbol.to_string())
            }
            (_, Some(command @ (Command::Mark(_) | Command::Snapshots | Command::Quit))) => {
                runner.command(command)
            }
            _ => {
                let Some(command) = panel.press(chord.key, &runner.workspace) else { return };
                // The panel closes to show what was chosen, but stays after a snapshot is deleted.
                if !matches!(command, Command::Unmark(_)) {
                    self.panel = None;
                }
                runner.command(command);
            }
        }
    }

    /// The command that answers `dialog` with what has been typed, or why that is no answer.
    fn submit(&self, dialog: &Dialog, workspace: &Workspace) -> Result<Command> {
        let typed = self.typed.trim();
        let status = workspace.front().status();
        Ok(match dialog {
            Dialog::Path(what) if typed.is_empty() => {
                let may_replace = false;
                what.command(workspace.suggested_path(*what), may_replace)
            }
            Dialog::Path(what) => what.typed(typed),
            Dialog::Rule => {
                let choice = workspace.front().rulebook(&workspace.shared).choose(typed)?;
                Command::SetRule {
                    spec: status.spec.overridden(choice).checked()?,
                    confirmed: false,
                }
            }
            Dialog::NewWorld => {
                let size = if typed.is_empty() { None } else { Some(parse_size(typed)?) };
                Command::New(Recipe {
                    rule: Some(status.spec.rule.clone().into()),
                    size,
                    ..Recipe::default()
                })
            }
            Dialog::Locate => Command::LookAt(parse_position(typed)?),
            Dialog::Numbers(numbers) => numbers.command(typed)?,
            _ => Command::GoTo(parse_generation(typed, status.generation)?),
        })
    }

    fn toggle(&mut self, listing: Listing) {
        self.panel = if self.panel.is_some() { None } else { Some(Panel::new(listing)) };
    }

    /// Does what the workspace has asked of the screen, and returns whether it had asked anything.
    fn carry_out_effects(&mut self, runner: &mut Runner) -> bool {
        let effects = std::mem::take(&mut runner.workspace.shared.effects);
        let were_any = !effects.is_empty();
        for effect in effects {
            match effect {
                Effect::Copy(text) => self.clipboard = text,
                Effect::Paste | Effect::PasteInPlace if self.clipboard.is_empty() => {
                    runner.workspace.shared.complain(
                        "nothing has been cut yet; the terminal's own paste takes a pattern from \
                         outside",
                    )
                }
                Effect::Paste => runner.command(Command::PasteText(self.clipboard.clone())),
                Effect::PasteInPlace => {
                    runner.command(Command::PasteTextInPlace(self.clipboard.clone()))
                }
                Effect::Information => self.toggle(Listing::Information),
                Effect::Library => self.toggle(Listing::Library),
                Effect::Snapshots => self.toggle(Listing::Snapshots),
                // Only the window has these.
                Effect::OpenClipboard
                | Effect::CopyLink(_)
                | Effect::OpenLink(_)
                | Effect::FullScreen
                | Effect::Present(_)
                | Effect::Menus
                | Effect::Outcome
                | Effect::RuleEditor
                | Effect::OpenEditor
                | Effect::CloseLibrary
                | Effect::Answer
                | Effect::Finds => {}
            }
        }
        were_any
    }
}
