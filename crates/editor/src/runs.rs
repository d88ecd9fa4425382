//! The runs that pages have asked for, and their results. They are kept in memory only, since a run
//! can always be repeated.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use axum::response::Response;
use botfield_core::{Error, Result};
use botfield_viewer::session::generate_token;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::RunOutput;

/// How many of a team's pages can each have a run.
const MAX_RUNS_PER_TEAM: usize = 5;

/// A page's request to play a draft.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RunRequest {
    /// The draft's file name.
    pub file: String,
    /// The text to play, as the page shows it.
    pub source: String,
    /// The name of the strategy to play against.
    #[serde(default)]
    pub rival: String,
    /// Chooses the built-in strategy even if a team has the same name.
    #[serde(default)]
    pub is_sample: bool,
    /// The match's seed.
    pub seed: u32,
    /// The draft's seat, which is 0 for the first side.
    #[serde(default)]
    pub seat: usize,
    /// A random id of the page. A page's run replaces its earlier one.
    #[serde(default, deserialize_with = "crate::history::editor_id")]
    pub editor: String,
}

/// One match of a draft. `R` is how the server names the rival.
pub struct Run<R> {
    /// A random secret, which is all that is needed to see the run's replay.
    pub id: String,
    /// The team that asked for it.
    pub team: i64,
    /// What was asked for.
    pub request: RunRequest,
    /// The rival, as it was found when the run was asked for.
    pub rival: R,
    /// Interrupts the match when it is set.
    pub stop: AtomicBool,
    /// Whether the draft is being built or played.
    pub is_running: AtomicBool,
    output: OnceLock<Result<RunOutput>>,
}

impl<R> Run<R> {
    /// Records the result, or why the server couldn't play the match.
    pub fn finish(&self, output: Result<RunOutput>) {
        let _ = self.output.set(output);
    }

    /// Returns whether the run has its result.
    pub fn is_finished(&self) -> bool {
        self.output.get().is_some()
    }

    /// Returns the run as its page polls it.
    pub fn to_json(&self) -> Value {
        match self.output.get() {
            None if self.is_running.load(Ordering::Relaxed) => json!({ "state": "running" }),
            None => json!({ "state": "waiting" }),
            Some(Err(error)) => json!({ "state": "failed", "error": error.to_string() }),
            Some(Ok(RunOutput { report, colours, diagnostics, log, site })) => json!({
                "state": "done",
                "report": report,
                "colours": colours,
                "headline": report.as_ref().map(botfield_core::Report::headline),
                "diagnostics": diagnostics,
                "log": log,
                "url": site.as_ref().map(|_| format!("/runs/{}/", self.id)),
            }),
        }
    }
}

/// The latest run of each page, in the order in which they were asked for.
pub struct Runs<R>(Mutex<Vec<Arc<Run<R>>>>);

impl<R> Default for Runs<R> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<R> Runs<R> {
    fn locked(&self) -> MutexGuard<'_, Vec<Arc<Run<R>>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds a run in place of the page's earlier one, which is stopped. Returns `None` if the team
    /// has as many unfinished runs as it may.
    pub fn add(&self, team: i64, request: RunRequest, rival: R) -> Result<Option<Arc<Run<R>>>> {
        let id = generate_token()?;
        let mut runs = self.locked();
        let own = || runs.iter().enumerate().filter(|(_, run)| run.team == team);
        let mut replaced = own().find(|(_, run)| run.request.editor == request.editor);
        if replaced.is_none() && own().count() >= MAX_RUNS_PER_TEAM {
            let Some(oldest) = own().find(|(_, run)| run.is_finished()) else { return Ok(None) };
            replaced = Some(oldest);
        }
        if let Some(index) = replaced.map(|(index, _)| index) {
            runs.remove(index).stop.store(true, Ordering::Relaxed);
        }
        let [stop, is_running] = [false; 2].map(AtomicBool::new);
        let run =
            Arc::new(Run { id, team, request, rival, stop, is_running, output: OnceLock::new() });
        runs.push(run.clone());
        Ok(Some(run))
    }

    /// Returns the run with this id, unless it has been replaced.
    pub fn find(&self, id: &str) -> Option<Arc<Run<R>>> {
        self.locked().iter().find(|run| run.id == id).cloned()
    }

    /// Returns the error for a run that [`find`](Self::find) doesn't know.
    pub fn unknown() -> Error {
        Error::input("the server no longer has this run").hint("run the draft again")
    }

    /// Stops a run, and forgets it.
    pub fn cancel(&self, run: &Run<R>) {
        self.locked().retain(|other| other.id != run.id);
        run.stop.store(true, Ordering::Relaxed);
    }

    /// Returns the runs that wait or are being played.
    pub fn unfinished(&self) -> Vec<Arc<Run<R>>> {
        self.locked().iter().filter(|run| !run.is_finished()).cloned().collect()
    }

    /// Returns a file that the page of a run's replay fetches.
    pub fn replay_data(&self, id: &str, path: &str) -> Option<Response> {
        self.find(id)?.output.get()?.as_ref().ok()?.site.as_ref()?.response(path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_replaces_its_own_pages_and_never_a_teammates_unfinished_one() {
        let runs = Runs::default();
        let add = |team, editor: usize| {
            let request =
                json!({ "file": "", "source": "", "seed": 1, "editor": editor.to_string() });
            runs.add(team, serde_json::from_value(request).unwrap(), ()).unwrap()
        };
        let first: Vec<_> = (0..5).map(|editor| add(1, editor).unwrap()).collect();
        assert!(add(1, 5).is_none() && add(2, 0).is_some());
        assert!(add(1, 1).is_some() && first[1].stop.load(Ordering::Relaxed));
        first[3].finish(Err(Error::failure("")));
        assert!(add(1, 5).is_some());
        let kept: Vec<bool> = first.iter().map(|run| runs.find(&run.id).is_some()).collect();
        assert_eq!(kept, [true, false, true, false, true]);
    }
}
