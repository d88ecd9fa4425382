//! Lets a strategy that has passed a limit say at which line it is, before it is ended.
//!
//! Its SDK answers a signal with an error that has a place and no text, and exits.

use std::time::{Duration, Instant};

use botfield_core::{Fault, Verdict};

use super::os::Process;

/// How long a strategy gets to answer. It usually takes a few milliseconds.
const ANSWER_TIME: Duration = Duration::from_secs(2);
/// A strategy is ended at once if its memory grows by this much meanwhile, in MiB.
const MAX_MEMORY_GROWTH: f64 = 512.0;

/// A fault that waits for its line. Its verdict stands, whatever the strategy does.
pub(super) struct PendingFault {
    pub fault: Fault,
    asked_at: Instant,
    /// The memory in use at that time, in MiB.
    memory: f64,
}

impl PendingFault {
    /// Asks the process for its line. Returns `None` if this system can't.
    pub fn ask(process: &mut Process, fault: Fault) -> Option<Self> {
        let memory = process.sample().unwrap_or_default().memory;
        process.ask_for_line().then(|| Self { fault, asked_at: Instant::now(), memory })
    }

    /// Returns whether the wait is over.
    pub fn is_due(&self, process: &mut Process) -> bool {
        process.exit_status().is_some()
            || self.asked_at.elapsed() > ANSWER_TIME
            || process.sample().is_some_and(|used| used.memory > self.memory + MAX_MEMORY_GROWTH)
    }
}

/// Returns the text of the error at the line where a strategy has passed a limit.
pub(super) fn explain(Fault { verdict, detail, .. }: &Fault) -> String {
    let advice = match verdict {
        Verdict::Memory => "Look for a list that keeps growing, or a loop that never ends",
        Verdict::NoStart => {
            "This code runs before the match, and must end. botfield itself calls your function in \
             every tick, so it needs no loop round it"
        }
        _ if !detail.contains("CPU") => {
            "Don't sleep or wait: the world stands still until your function returns. Return at \
             once, and choose what to do by the world's time"
        }
        _ if detail.contains("average") => "Do less in each tick, or keep results for later ticks",
        _ => {
            "This looks like a loop that never ends. The world stands still until your function \
             returns, and botfield calls it again in every tick. So write `if` in place of \
             `while`, or remove the loop"
        }
    };
    format!("it was stopped here, because {detail}. {advice}")
}
