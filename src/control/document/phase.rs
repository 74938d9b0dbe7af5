//! The viewer's states: Enter -> Run <-> Pause -> Exit.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// The starting pattern is being set up.
    Enter,
    Run,
    Pause,
    Exit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trigger {
    Toggle,
    /// Time was moved by hand, or could not go on.
    Halt,
    /// The keyboard took over editing.
    Hold,
    /// Reset, or another world.
    Restart,
    Quit,
}

impl Phase {
    pub fn after(self, trigger: Trigger) -> Phase {
        match (self, trigger) {
            (Self::Exit, _) | (_, Trigger::Quit) => Self::Exit,
            (_, Trigger::Restart) | (Self::Enter, Trigger::Hold) => Self::Enter,
            (Self::Enter | Self::Pause, Trigger::Toggle) => Self::Run,
            (Self::Run, Trigger::Toggle) | (_, Trigger::Halt | Trigger::Hold) => Self::Pause,
        }
    }

    /// Enter is shown as Ready, so that it is not taken for the key.
    pub fn name(self) -> &'static str {
        match self {
            Self::Enter => "Ready",
            Self::Run => "Run",
            Self::Pause => "Pause",
            Self::Exit => "Exit",
        }
    }
}
