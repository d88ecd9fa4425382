//! Keeps a watched simulation open after its result, so that it can be played again from the page
//! or by saving a strategy's file.
//!
//! A script must not be left waiting for a person. So the command stays only while a page is open,
//! and only briefly until it knows that a person is there.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use botfield_core::{Report, Verdict};
use botfield_runtime::PAUSED_POLL_INTERVAL;
use tracing::info;

use super::source_watcher::{POLL_INTERVAL, SourceWatcher};
use crate::live::SimulatorConsole;

/// How long a command that a script may have started waits after a result for a sign of a person.
const UNATTENDED_WAIT: Duration = Duration::from_secs(10);
/// How long no page may be open before the command ends. A reload takes less.
const RELOAD_GRACE: Duration = Duration::from_secs(3);

/// How a simulated match may be played again.
#[derive(Default)]
pub struct RematchOptions<'a> {
    /// Prints a result at once. With none, the command ends at the first result.
    pub show_result: Option<&'a dyn Fn(&Report)>,
    /// Whether a person has typed the command, and no script waits for it to end.
    pub is_attended: bool,
    /// The files that restart the match when they are saved.
    pub watcher: Option<SourceWatcher>,
}

/// The wait between a result and the next match.
pub(super) struct Rematch<'a> {
    pub console: SimulatorConsole,
    pub show_result: &'a dyn Fn(&Report),
    pub is_attended: bool,
    pub watches_files: bool,
}

impl Rematch<'_> {
    /// Waits after a result, and returns whether the match is to be played again.
    pub fn offer(&self, report: &Report, stop: &AtomicBool) -> bool {
        let is_wanted = || self.console.operator_controls.restart.is_pressed();
        // A file that doesn't compile ends the match before anyone can have opened its page.
        let has_failed = report.teams.iter().any(|team| team.verdict != Verdict::Ok);
        let is_attended = self.is_attended || self.console.was_restarted_by_hand.is_pressed();
        let awaits_page = self.is_attended && self.watches_files && has_failed;
        let was_watched = self.console.has_open_page();
        if !was_watched && !awaits_page {
            return is_wanted();
        }
        info!(
            "{} on the page to play again. {}",
            if self.watches_files { "Save your file or click" } else { "Click" },
            if is_attended {
                "Ctrl-C or closing the page ends it.".into()
            } else {
                format!("Otherwise this ends in {} s.", UNATTENDED_WAIT.as_secs())
            }
        );
        let began = Instant::now();
        let mut watched_at = was_watched.then_some(began);
        while !stop.load(Ordering::Relaxed) {
            if is_wanted() {
                return true;
            }
            watched_at = self.console.has_open_page().then(Instant::now).or(watched_at);
            if watched_at.is_some_and(|time| time.elapsed() > RELOAD_GRACE)
                || (!is_attended && began.elapsed() > UNATTENDED_WAIT)
            {
                break;
            }
            std::thread::sleep(PAUSED_POLL_INTERVAL);
        }
        false
    }
}

/// Runs `play`, and meanwhile restarts its match whenever a watched file is saved. In a script, a
/// save waits for a page, so that a program that keeps writing the file can't keep the match going.
pub(super) fn restarting_on_save<T>(
    watcher: Option<SourceWatcher>,
    console: &SimulatorConsole,
    is_attended: bool,
    play: impl FnOnce() -> T,
) -> T {
    std::thread::scope(|scope| {
        // Dropping the sender ends the thread at once, even if `play` panics.
        let (_sender, ended) = channel::<()>();
        if let Some(mut watcher) = watcher {
            scope.spawn(move || {
                while ended.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    if (is_attended || console.has_open_page()) && watcher.poll() {
                        console.operator_controls.restart.press();
                    }
                }
            });
        }
        play()
    })
}
