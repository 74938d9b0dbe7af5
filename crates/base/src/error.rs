//! The one error type. Each message names its cause and, where there is one, the remedy.

use std::fmt::Display;

const MORE_MEMORY: &str = if crate::IN_BROWSER {
    "the installed emberlife can take more"
} else {
    "raise it with --memory"
};

/// Why something could not be done.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A pattern, rule, option or save file is wrong. The text names the file and line where known.
    #[error("{0}")]
    Invalid(String),
    /// The world would outgrow its memory budget. Every cell is still intact.
    #[error("{}", budget_message(*needed, *budget))]
    #[non_exhaustive]
    MemoryBudget {
        /// Bytes that the world would take.
        needed: u64,
        /// Bytes allowed.
        budget: u64,
    },
    /// This machine lacks something: an adapter, GPU memory, a display.
    #[error("{0}")]
    Unavailable(String),
    /// The GPU was reset or removed, and the cells on it are gone.
    #[error("the GPU device was lost: {0}")]
    DeviceLost(String),
    /// Output could not be written.
    #[error("cannot write {target}: {source}")]
    #[non_exhaustive]
    Write {
        /// The file or stream.
        target: String,
        /// What the system reported.
        source: std::io::Error,
    },
    /// The user asked to stop.
    #[error("interrupted")]
    Interrupted,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Says that `needed` bytes exceed the `budget`. If both round to the same text, only the budget is
/// named.
fn budget_message(needed: u64, budget: u64) -> String {
    match [needed, budget].map(byte_size) {
        [needed, budget] if needed == budget => {
            format!("the world needs more than its memory budget of {budget}")
        }
        [needed, budget] => {
            format!("the world needs at least {needed} and the memory budget is {budget}")
        }
    }
}

impl Error {
    /// The message as the `emberlife` program shows it, with the remedy that only its users have.
    #[doc(hidden)]
    pub fn with_advice(&self) -> String {
        match self {
            Self::MemoryBudget { .. } => format!("{self}; {MORE_MEMORY}"),
            _ => self.to_string(),
        }
    }

    #[doc(hidden)]
    pub fn over_budget(needed: u64, budget: u64) -> Self {
        Self::MemoryBudget { needed, budget }
    }

    #[doc(hidden)]
    pub fn invalid(cause: impl Display) -> Self {
        Self::Invalid(cause.to_string())
    }

    #[doc(hidden)]
    pub fn write(target: impl Display, source: std::io::Error) -> Self {
        Self::Write { target: target.to_string(), source }
    }

    /// Says where bad input was found, as in `gun.rle:3: ...`. Other errors pass unchanged.
    #[doc(hidden)]
    pub fn at(self, place: impl Display) -> Self {
        match self {
            Self::Invalid(cause) => Self::Invalid(format!("{place}: {cause}")),
            other => other,
        }
    }
}

/// A number of bytes as people read it, such as `1.5 GiB`.
pub fn byte_size(bytes: impl Into<u128>) -> String {
    match u64::try_from(bytes.into()) {
        Ok(bytes) => bytesize::ByteSize(bytes).display().iec().to_string().replace(".0 ", " "),
        Err(_) => "more than 16 EiB".into(),
    }
}
