//! Whether a strategy played to the end, or how it failed.

use std::fmt;

use serde::{Deserialize, Serialize};

/// How a strategy's match ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// The strategy played to the end.
    Ok,
    /// The source is not a valid program.
    CompileError,
    /// The strategy exited, or ran out of time, before it was ready.
    NoStart,
    /// The strategy exited during the match.
    Crashed,
    /// The strategy's moves took too long.
    Timeout,
    /// The strategy used too much memory.
    Memory,
    /// The strategy sent something that is not a valid reply.
    Protocol,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Why a strategy is out of the match.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault {
    /// The kind of failure.
    pub verdict: Verdict,
    /// What happened, in words for the strategy's author.
    pub detail: String,
    /// The tick that the strategy was working on. The match's loop fills this in.
    pub tick: u64,
    /// The end of what the strategy printed, or its compiler's errors.
    pub log: String,
    /// Whether the host computer is to blame. If so, `verdict` is a placeholder to be ignored, and
    /// the match ends with an error.
    #[serde(skip)]
    pub is_host_error: bool,
}

impl Fault {
    /// Creates a fault with this verdict and explanation.
    pub fn new(verdict: Verdict, detail: impl Into<String>) -> Self {
        Self { verdict, detail: detail.into(), tick: 0, log: String::new(), is_host_error: false }
    }
}
