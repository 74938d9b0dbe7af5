//! Keys in a terminal: commands from the key table, or the answer to a dialog.

use std::collections::VecDeque;

use crossterm::event::{KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

use crate::control::keys::Chord;
use crate::control::{Command, Dialog, Effect, Session, parse_generation};
use crate::files::open::{Recipe, parse_size};
use crate::messages::error::Result;

/// Enough for a pasted path. A key held down on a slow world adds no more than this.
const MOST_WAITING: usize = 1024;

#[derive(Default)]
pub struct Keyboard {
    /// What has been typed at the open dialog's prompt.
    pub typed: String,
    /// How many times the help has been paged on.
    pub help_page: usize,
    /// Ctrl+C leaves without a question; unsaved edits are offered back at the next start.
    pub wants_out: bool,
    /// A terminal has no clipboard to read, so cut cells are kept here.
    clipboard: String,
    waiting: VecDeque<KeyEvent>,
}

fn chord(key: KeyEvent) -> Option<Chord> {
    let name = match key.code {
        KeyCode::Char(' ') => "Space".into(),
        KeyCode::Char(symbol) => symbol.to_ascii_uppercase().into(),
        KeyCode::Delete => "Del".into(),
        KeyCode::F(number) => format!("F{number}"),
        KeyCode::Enter | KeyCode::Tab | KeyCode::Backspace | KeyCode::Esc => format!("{:?}", key.code),
        KeyCode::Left | KeyCode::Right | KeyCode::Up | KeyCode::Down => format!("{:?}", key.code),
        _ => return None,
    };
    let [ctrl, alt, shift] = [KeyModifiers::CONTROL, KeyModifiers::ALT, KeyModifiers::SHIFT]
        .map(|held| key.modifiers.contains(held));
    Some(Chord { key: name, ctrl, alt, shift })
}

impl Keyboard {
    /// A key waits while earlier commands do, since one of those may yet open a prompt for it.
    pub fn press(&mut self, key: KeyEvent, session: &mut Session) {
        if chord(key).is_some_and(|chord| [Chord::parse("Esc"), Chord::parse("Ctrl+C")].contains(&chord)) {
            self.waiting.clear();
            self.obey(key, session);
        } else if self.waiting.len() < MOST_WAITING {
            self.waiting.push_back(key);
        }
        self.catch_up(session);
    }

    /// Obeys the keys whose turn has come. Returns whether there was anything to do.
    pub fn catch_up(&mut self, session: &mut Session) -> bool {
        let busy = !self.waiting.is_empty() || !session.effects.is_empty();
        self.carry_out_effects(session);
        while let Some(key) = self.waiting.pop_front_if(|_| !session.is_behind()) {
            self.obey(key, session);
            self.carry_out_effects(session);
        }
        busy
    }

    fn obey(&mut self, key: KeyEvent, session: &mut Session) {
        let Some(chord) = chord(key).filter(|_| key.kind != KeyEventKind::Release) else { return };
        self.wants_out |= chord == Chord::parse("Ctrl+C");
        match (session.dialog.clone(), key.code) {
            _ if self.wants_out => {}
            (Some(Dialog::Help), KeyCode::Char(' ') | KeyCode::Down) => self.help_page += 1,
            (Some(Dialog::Help), KeyCode::Up) => self.help_page = self.help_page.saturating_sub(1),
            (Some(Dialog::Help), _) | (Some(_), KeyCode::Esc) => {
                self.help_page = 0;
                self.typed.clear();
                session.command(Command::Cancel);
            }
            (Some(Dialog::Question(question)), code) => {
                let chosen = question.answers.iter().find(|(label, _)| {
                    code == KeyCode::Enter || (label[..1] == chord.key && !chord.ctrl && !chord.alt)
                });
                chosen.into_iter().for_each(|(_, command)| session.answer(command.clone()));
            }
            (Some(dialog), KeyCode::Enter) => {
                let command = self.submit(&dialog, session);
                session.dialog = None;
                session.report(command).into_iter().for_each(|command| session.command(command));
            }
            (Some(_), KeyCode::Backspace) => drop(self.typed.pop()),
            (Some(_), KeyCode::Char(symbol)) if !chord.ctrl => self.typed.push(symbol),
            (Some(_), _) => {}
            (None, KeyCode::Char('q' | 'Q')) => session.command(Command::Quit),
            (None, _) => chord.terminal_command().into_iter().for_each(|command| session.command(command)),
        }
    }

    fn submit(&mut self, dialog: &Dialog, session: &Session) -> Result<Command> {
        let (typed, universe) = (std::mem::take(&mut self.typed), session.universe());
        Ok(match dialog {
            Dialog::Path(what) if typed.trim().is_empty() => {
                what.command(session.suggested_path(*what), false)
            }
            Dialog::Path(what) => what.typed(&typed),
            Dialog::Rule => Command::SetRule { spec: universe.spec().overridden(&typed)?, confirmed: false },
            Dialog::NewWorld => {
                let size = (!typed.trim().is_empty()).then(|| parse_size(&typed)).transpose()?;
                Command::New(Recipe {
                    rule: Some(universe.spec().rule.to_string()),
                    size,
                    ..Recipe::default()
                })
            }
            Dialog::GoTo | Dialog::Help | Dialog::Question(_) => {
                Command::GoTo(parse_generation(&typed, universe.generation())?)
            }
        })
    }

    fn carry_out_effects(&mut self, session: &mut Session) {
        for effect in std::mem::take(&mut session.effects) {
            match effect {
                Effect::Copy(text) => self.clipboard = text,
                Effect::Paste if self.clipboard.is_empty() => session.complain("nothing has been cut yet"),
                Effect::Paste => session.command(Command::PasteText(self.clipboard.clone())),
                Effect::OpenClipboard | Effect::Library | Effect::Snapshots | Effect::FullScreen => {}
            }
        }
    }
}
