//! Plays the editor's runs, which are simulated matches of a team's draft. A draft is built and
//! confined as a submission is, but nothing of a run is stored.
//!
//! A *called* match is one that the organiser starts live, and has priority over runs.

use std::collections::HashMap;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use botfield_core::{Error, Fault, GameDefinition, Playable, Report, Result};
use botfield_editor::{DraftSeat, Run, RunOutput, RunRequest};
use botfield_games::GameVisitor;
use botfield_runtime::strategy::{Language, Package};

use super::Contest;
use crate::mutex::locked;
use crate::priority::at_low_priority;
use crate::redaction::hide_private_results;
use crate::simulated_match::{Contestant, MatchOutput, SimulatedMatch};
use crate::store::{Db, Participant};
use crate::team_colours::match_colours;

/// A draft that has been built, with its compiler's warnings.
struct Build {
    file: String,
    source: String,
    package: Package,
    warnings: String,
}

/// What the server remembers between runs.
#[derive(Default)]
pub(super) struct RunState {
    /// Each team's last build, so that another seed or rival needs no compiler.
    builds: Mutex<HashMap<i64, Arc<Build>>>,
    /// The runs that are being played, and whether each is at idle priority.
    playing: Mutex<HashMap<String, bool>>,
}

impl Contest {
    /// Plays the run with this id. One that is interrupted stays in the queue.
    pub(super) fn play_run(&self, db: &Db<'_>, id: &str) {
        let Some(run) = self.runs.find(id).filter(|run| !run.is_finished()) else { return };
        let nice = {
            let mut playing = locked(&self.run_state.playing);
            let nice = self.interactive_niceness();
            playing.insert(id.into(), nice.is_none());
            nice
        };
        run.is_running.store(true, Ordering::Relaxed);
        let output = self.build_and_play(db, &run, nice).transpose();
        locked(&self.run_state.playing).remove(id);
        run.is_running.store(false, Ordering::Relaxed);
        run.stop.store(false, Ordering::Relaxed);
        if let Some(output) = output {
            run.finish(output.map_err(|error| self.shown_to_team(error)));
        }
    }

    /// Interrupts each run that has the wrong priority, since a running strategy's can't be changed.
    /// A run must take no time from a called match, but after one the ladder would starve it.
    pub(super) fn restart_runs_of_wrong_priority(&self) {
        let playing = locked(&self.run_state.playing);
        let wrong = playing.iter().filter(|(_, is_idle)| **is_idle != self.match_slot.is_busy());
        let runs = wrong.filter_map(|(id, _)| self.runs.find(id));
        runs.for_each(|run| run.stop.store(true, Ordering::Relaxed));
    }

    /// Tells the organiser of an error that isn't the draft's, and returns what the team is told.
    fn shown_to_team(&self, error: Error) -> Error {
        let cause = if error.is_in_referee() {
            "the game's referee failed during this run"
        } else {
            "the server couldn't play this run"
        };
        self.report_error(format!("a run of the editor failed: {error}"));
        Error::failure(format!("{cause}, which is no fault of yours"))
            .hint("run it again, or tell the organiser, whose page says why")
    }

    /// Returns the run's output, or `None` if it has been interrupted.
    fn build_and_play(
        &self,
        db: &Db<'_>,
        run: &Run<Participant>,
        nice: Option<i32>,
    ) -> Result<Option<RunOutput>> {
        let settings = db.settings()?;
        let RunRequest { file, seat, seed, .. } = &run.request;
        let rival = self.contestant(db, &run.rival)?;
        let team_name = db.team(run.team)?.map(|team| team.name).unwrap_or_default();
        // Against its team's own submission, the draft goes by its file's name.
        let name = if rival.name() == team_name { file.clone() } else { team_name };
        let mut colours = match_colours([Some(run.team), db.team_of(&run.rival)?]);
        colours.swap(0, *seat);
        let colours = &colours;
        at_low_priority(nice, || {
            let build = match self.build_draft(run, settings.compile_time)? {
                Ok(build) => build,
                Err(_) if run.stop.load(Ordering::Relaxed) => return Ok(None),
                Err(Fault { log, detail, .. }) => {
                    let build_log = &format!("{log}\n{detail}");
                    return Ok(Some(
                        DraftSeat { file, seat: *seat, colours, build_log }.not_compiled(),
                    ));
                }
            };
            let program = self.builder.program(&build.package)?.into();
            let mut contestants = [Contestant::Program { name, program }, rival];
            contestants.swap(0, *seat);
            let simulated = SimulatedMatch {
                rules: &settings.rules,
                is_confined: self.is_confined(),
                contestants,
                seed: *seed,
                duration: None,
                stop_after: None,
                keeps_replay: true,
                stop: &run.stop,
            };
            let draft = DraftSeat { file, seat: *seat, colours, build_log: &build.warnings };
            let visitor = PlayDraft { contest: self, simulated, draft };
            settings.rules.stored_game().visit(self.is_confined(), visitor)
        })
    }

    /// Builds a run's draft within `seconds` of CPU time. The inner error is a draft that doesn't
    /// compile.
    fn build_draft(
        &self,
        run: &Run<Participant>,
        seconds: f64,
    ) -> Result<Result<Arc<Build>, Fault>> {
        let RunRequest { file, source, .. } = &run.request;
        let last = locked(&self.run_state.builds).get(&run.team).cloned();
        if let Some(last) = last.filter(|last| last.file == *file && last.source == *source) {
            return Ok(Ok(last));
        }
        let language = Language::of(file.as_ref()).unwrap_or(Language::Python);
        Ok(self.builder.build(language, file, source, seconds, &run.stop)?.map(
            |(package, warnings)| {
                let (file, source) = (file.clone(), source.clone());
                let build = Arc::new(Build { file, source, package, warnings });
                locked(&self.run_state.builds).insert(run.team, build.clone());
                build
            },
        ))
    }
}

/// Plays a draft's match, and prepares its replay's page.
struct PlayDraft<'a> {
    contest: &'a Contest,
    simulated: SimulatedMatch<'a>,
    draft: DraftSeat<'a>,
}

impl GameVisitor for PlayDraft<'_> {
    type Output = Option<RunOutput>;

    fn run<G: Playable>(self, definition: GameDefinition<G>) -> Result<Self::Output> {
        let Self { contest, simulated, draft } = self;
        let MatchOutput { mut report, replay, .. } = simulated.play_game(&definition)?;
        if report.reason == Report::INTERRUPTED {
            return Ok(None);
        }
        hide_private_results(&mut report, |seat| seat == draft.seat);
        let scratch = contest.scratch.temp_folder()?;
        draft.played::<G>(report, &replay.unwrap_or_default(), scratch.path()).map(Some)
    }
}
