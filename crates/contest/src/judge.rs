//! The jobs: judging a submission, and playing a match. Each can be done again after a crash.

use std::sync::atomic::AtomicBool;

use botfield_core::{Error, Report, Result, Verdict};
use botfield_runtime::strategy::give_way;

use super::Contest;
use super::referee::{Bout, Played, Player};
use super::store::{Db, Fixture, Kind, Side, State, WAITING};
use super::trial::try_out;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Job {
    Submission(i64),
    Challenge(i64),
    /// A match that counts.
    Match(Fixture),
}

/// Runs `work` at a lower priority, on a thread of its own since none can get its priority back.
/// It must not hold the store's lock, for which others would then wait.
pub(super) fn giving_way<T: Send>(
    nice: Option<i32>,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().spawn_scoped(scope, || {
            give_way(nice);
            work()
        });
        let thread =
            thread.map_err(|error| Error::failure(format!("no thread can be started: {error}")))?;
        thread.join().unwrap_or_else(|_| Err(Error::failure("a job failed unexpectedly")))
    })
}

impl Contest {
    /// For work that a team waits for: below the pages, and during a called match below everything.
    pub(super) fn prompt_priority(&self) -> Option<i32> {
        (!self.stage.is_taken()).then_some(5)
    }

    pub(super) fn carry_out(&self, job: &Job) -> Result<()> {
        let db = self.store.db()?;
        match job {
            Job::Submission(id) => self.judge(&db, *id),
            Job::Challenge(id) => match db.record(*id)? {
                Some(record) if record.state == State::Waiting => {
                    self.play(&db, Some(*id), &record.fixture)
                }
                _ => Ok(()),
            },
            Job::Match(fixture) if db.has_played(fixture)? => Ok(()),
            Job::Match(fixture) => self.play(&db, None, fixture),
        }
    }

    fn judge(&self, db: &Db<'_>, id: i64) -> Result<()> {
        let Some(submission) = db.submission(id)?.filter(|submission| submission.status == WAITING)
        else {
            return Ok(());
        };
        let (settings, source, file) = (db.settings()?, db.source(id)?, submission.file.as_str());
        let language = submission.language();
        let (verdict, log, package) = giving_way(self.prompt_priority(), || {
            let (package, warnings) =
                match self.workshop.build(language, file, &source, settings.compile_time)? {
                    Ok(built) => built,
                    Err(fault) => {
                        return Ok((
                            fault.verdict,
                            format!("{}\n{}", fault.log, fault.detail),
                            None,
                        ));
                    }
                };
            let (verdict, log) = try_out(&settings.rules, file, &self.workshop.program(&package)?)?;
            Ok((verdict, warnings + &log, (verdict == Verdict::Ok).then_some(package)))
        })?;
        db.give_verdict(&submission, verdict, log.trim(), package.as_ref())
    }

    /// A match that counts is given up when one is called, and played again afterwards.
    fn play(&self, db: &Db<'_>, id: Option<i64>, fixture: &Fixture) -> Result<()> {
        let settings = db.settings()?;
        if fixture.kind == Kind::Ladder && fixture.edition != settings.edition {
            return Ok(());
        }
        let [first, second] = fixture.sides.each_ref().map(|side| match side {
            Side::Sample(name) => Ok::<_, Error>(Player::Sample(name.clone())),
            Side::Submission(id) => {
                let package = db.package(*id)?;
                Ok(Player::Program(package.name.clone(), self.workshop.program(&package)?))
            }
        });
        let never = AtomicBool::new(false);
        let (nice, stop) = if id.is_some() {
            (self.prompt_priority(), &never)
        } else {
            (Some(10), &self.stage.taken)
        };
        let bout = Bout {
            rules: &settings.rules,
            players: [first?, second?],
            seed: fixture.seed,
            ticks: None,
            keeps_replay: fixture.kind != Kind::Ladder,
            stop,
        };
        let Played { report, replay, .. } = giving_way(nice, || bout.play())?;
        if report.reason == Report::INTERRUPTED {
            return Ok(());
        }
        db.keep_result(id, fixture, &report, replay.as_deref()).map(drop)
    }
}
