//! The jobs that the contest server's workers run: judging a submission, and playing a simulated
//! match. Each is safe to repeat after a crash.
//!
//! A *challenge* is a match that a team asked for. The ladder is the ranking from matches between
//! all teams. A *called* match is one that the organiser starts live, and has priority over these
//! jobs. Niceness is Unix's scheduling priority, where higher yields more.

use std::sync::atomic::AtomicBool;

use botfield_core::{Error, Report, Result, Verdict};
use tracing::warn;

use super::Contest;
use crate::Rules;
use crate::priority::at_low_priority;
use crate::simulated_match::{Contestant, MatchOutput, SimulatedMatch};
use crate::smoke_test::run_smoke_test;
use crate::store::{Db, MatchKind, MatchSpec, MatchState, Participant, Spoiled, WAITING};

/// The niceness of work that a team is waiting for.
const INTERACTIVE_NICENESS: i32 = 5;
/// The niceness of ladder matches and simulated finals.
const BACKGROUND_NICENESS: i32 = 10;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum ContestJob {
    /// Build and test the submission with this id.
    Submission(i64),
    /// Play the waiting match with this id.
    Challenge(i64),
    /// Play the editor's run with this id.
    Run(String),
    /// Play a ladder match or a simulated final.
    Match(MatchSpec),
}

impl Contest {
    /// Returns the niceness for work that a team is waiting for. Such work yields to HTTP requests,
    /// and during a called match it runs at idle priority (`None`).
    pub(super) fn interactive_niceness(&self) -> Option<i32> {
        (!self.match_slot.is_busy()).then_some(INTERACTIVE_NICENESS)
    }

    pub(super) fn run_job(&self, job: &ContestJob) -> Result<()> {
        let db = self.store.db()?;
        match job {
            ContestJob::Submission(id) => self.judge(&db, *id),
            ContestJob::Challenge(id) => match db.record(*id)? {
                Some(record) if record.state == MatchState::Waiting => {
                    self.play(&db, Some(*id), &record.spec)
                }
                _ => Ok(()),
            },
            ContestJob::Run(id) => {
                self.play_run(&db, id);
                Ok(())
            }
            ContestJob::Match(spec) if db.has_played(spec)? || db.is_held(spec)? => Ok(()),
            ContestJob::Match(spec) => self.play(&db, None, spec),
        }
    }

    /// Builds a waiting submission, plays a short trial match with it, and saves the verdict.
    fn judge(&self, db: &Db<'_>, id: i64) -> Result<()> {
        let Some(submission) = db.submission(id)?.filter(|submission| submission.status == WAITING)
        else {
            return Ok(());
        };
        let settings = db.settings()?;
        let source = db.source(id)?;
        let file = submission.file.as_str();
        let language = submission.language();
        let never_stop = AtomicBool::new(false);
        let judged = at_low_priority(self.interactive_niceness(), || {
            let (package, warnings) = match self.builder.build(
                language,
                file,
                &source,
                settings.compile_time,
                &never_stop,
            )? {
                Ok(built) => built,
                Err(fault) => {
                    return Ok((fault.verdict, format!("{}\n{}", fault.log, fault.detail), None));
                }
            };
            let program = self.builder.program(&package)?;
            let game = self.describe(&settings.rules)?;
            game.referee_error.clone().map_or(Ok(()), Err)?;
            let (verdict, log) =
                run_smoke_test(&settings.rules, &game, self.is_confined(), file, &program)?;
            Ok((verdict, warnings + &log, (verdict == Verdict::Ok).then_some(package)))
        });
        match judged {
            Ok((verdict, log, package)) => {
                db.save_verdict(&submission, verdict, log.trim(), package.as_ref())
            }
            Err(error) => hold_if_spoiled(db, &settings.rules, Spoiled::Trial(id), error),
        }
    }

    /// Prepares one side of a match to play.
    pub(super) fn contestant(&self, db: &Db<'_>, side: &Participant) -> Result<Contestant> {
        Ok(match side {
            Participant::Sample(name) => Contestant::Sample(name.clone()),
            Participant::Submission(id) => {
                let package = db.package(*id)?;
                let program = self.builder.program(&package)?.into();
                Contestant::Program { name: package.name, program }
            }
        })
    }

    /// Plays a match and saves its result. `id` is given for a challenge. The match is abandoned if
    /// the organiser calls one. A challenge then begins again at idle priority, and any other match
    /// once the called one is over.
    fn play(&self, db: &Db<'_>, id: Option<i64>, spec: &MatchSpec) -> Result<()> {
        let settings = db.settings()?;
        // The edition is the rules' version, so this match was queued under rules that have
        // changed.
        if spec.kind == MatchKind::Ladder && spec.edition != settings.edition {
            return Ok(());
        }
        let [first, second] = spec.participants.each_ref().map(|side| self.contestant(db, side));
        let never_stop = AtomicBool::new(false);
        let nice =
            if id.is_some() { self.interactive_niceness() } else { Some(BACKGROUND_NICENESS) };
        let stop = if nice.is_some() { &self.match_slot.busy } else { &never_stop };
        let simulated = SimulatedMatch {
            rules: &settings.rules,
            is_confined: self.is_confined(),
            contestants: [first?, second?],
            seed: spec.seed,
            duration: None,
            stop_after: None,
            keeps_replay: spec.kind != MatchKind::Ladder,
            stop,
        };
        let MatchOutput { report, replay, .. } = match at_low_priority(nice, || simulated.play()) {
            Ok(output) => output,
            Err(error) => {
                return hold_if_spoiled(db, &settings.rules, Spoiled::Match(id, spec), error);
            }
        };
        if report.reason == Report::INTERRUPTED {
            return Ok(());
        }
        db.save_result(id, spec, &report, replay.as_deref()).map(drop)
    }
}

/// Holds a job that the game's referee has spoiled. Any other error is returned, so that the job
/// is retried.
fn hold_if_spoiled(db: &Db<'_>, rules: &Rules, job: Spoiled<'_>, error: Error) -> Result<()> {
    if !rules.blames_referee(&error) {
        return Err(error);
    } else if db.referee_errors()?.is_empty() {
        warn!("the referee has failed, and your page lists what that has spoiled: {error}");
    }
    db.save_referee_error(rules, job, &error)
}
