//! The contest server's background threads: workers for each of three job queues, and a scheduler
//! that fills the queues from the store (the database) and refreshes the standings.
//!
//! A rayon pool would not do: these workers block on queues that are ordered for fairness between
//! teams, refilled as the store changes, and paused during a called match.
//!
//! A *challenge* is a match that a team asked for. The ladder is the ranking from matches between
//! all teams. A *called* match is one that the organiser starts live. The snapshot is the cache of
//! the standings.

use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use botfield_core::{Error, Result};

use super::Contest;
use super::jobs::ContestJob;
use crate::fair_queue::{FairQueue, QueuedJob};
use crate::finals::{Finals, Venue};
use crate::ladder::Ladder;
use crate::mutex::locked;
use crate::snapshot::ContestSnapshot;
use crate::store::MatchKind;

/// The shortest pause after a pass of the scheduler, and a worker's pause after a failed job.
const MIN_PAUSE: Duration = Duration::from_millis(250);
/// How long a job that failed stays out of the queues. It is also the scheduler's longest pause.
const RETRY_DELAY: Duration = Duration::from_secs(3);

/// How many runs and challenges share a core. A strategy that thinks for all its time plays for a
/// minute, and a few of those would otherwise keep every other team waiting.
const CHALLENGES_PER_WORKER: usize = 3;

/// A job queue that workers can wait on.
#[derive(Default)]
struct BlockingQueue {
    queue: Mutex<FairQueue<ContestJob>>,
    changed: Condvar,
}

/// The jobs that wait for a worker.
#[derive(Default)]
pub(crate) struct JobQueues {
    submissions: BlockingQueue,
    /// Challenges and the editor's runs have a queue of their own, since one may take minutes.
    challenges: BlockingQueue,
    /// Ladder matches and simulated finals.
    background: BlockingQueue,
    /// Whether the store has changed since the scheduler last read it.
    is_stale: Mutex<bool>,
    became_stale: Condvar,
    /// Held while the snapshot is refreshed, so that an older one never replaces a newer one.
    refreshing: Mutex<()>,
    /// Held while the jobs that teams wait for are queued, for the same reason.
    queueing: Mutex<()>,
    /// The jobs that failed recently, and when.
    failed: Mutex<Vec<(ContestJob, Instant)>>,
}

impl JobQueues {
    /// Tells the scheduler that the store has changed.
    pub fn wake_scheduler(&self) {
        *locked(&self.is_stale) = true;
        self.became_stale.notify_one();
    }

    /// Replaces a queue's waiting jobs, leaving out those that failed recently.
    fn fill(&self, job_queue: &BlockingQueue, jobs: impl Iterator<Item = QueuedJob<ContestJob>>) {
        let mut failed = locked(&self.failed);
        failed.retain(|(_, when)| when.elapsed() < RETRY_DELAY);
        locked(&job_queue.queue).waiting = jobs
            .filter(|QueuedJob { job, .. }| !failed.iter().any(|(other, _)| other == job))
            .collect();
        job_queue.changed.notify_all();
    }
}

impl Contest {
    /// Starts the scheduler, and each queue's threads for `workers` cores. They run until the process ends.
    pub(crate) fn start_threads(self: &Arc<Self>, workers: usize) -> Result<()> {
        let run_scheduler: fn(&Self) = Self::run_scheduler;
        const INTERACTIVE: bool = true;
        const BACKGROUND: bool = false;
        let worker_loops: [fn(&Self); 3] = [
            |contest| contest.run_worker(&contest.queues.submissions, INTERACTIVE),
            |contest| contest.run_worker(&contest.queues.challenges, INTERACTIVE),
            |contest| contest.run_worker(&contest.queues.background, BACKGROUND),
        ];
        let counts = [workers, CHALLENGES_PER_WORKER * workers, workers];
        let tasks = worker_loops.into_iter().zip(counts);
        tasks
            .flat_map(|(task, count)| std::iter::repeat_n(task, count))
            .chain([run_scheduler])
            .try_for_each(|task| {
                let contest = self.clone();
                let started = std::thread::Builder::new().spawn(move || task(&contest));
                started
                    .map(drop)
                    .map_err(|error| Error::failure(format!("no thread can be started: {error}")))
            })
    }

    /// Queues the submissions, runs and challenges that wait.
    pub(crate) fn queue_interactive_jobs(&self) -> Result<()> {
        let _guard = locked(&self.queues.queueing);
        let db = self.store.db()?;
        let submissions = db.waiting_submissions()?.into_iter().map(|submission| QueuedJob {
            job: ContestJob::Submission(submission.id),
            teams: [submission.team; 2],
        });
        let challenges = db
            .waiting_matches()?
            .into_iter()
            .filter(|record| record.spec.kind == MatchKind::Challenge);
        let challenges = challenges.filter_map(|record| {
            Some(QueuedJob {
                job: ContestJob::Challenge(record.id),
                teams: [record.spec.owner?; 2],
            })
        });
        self.queues.fill(&self.queues.submissions, submissions);
        // A team's runs go before its challenges, since someone is watching for each.
        let runs = self.runs.unfinished().into_iter();
        let runs = runs
            .map(|run| QueuedJob { job: ContestJob::Run(run.id.clone()), teams: [run.team; 2] });
        self.queues.fill(&self.queues.challenges, runs.chain(challenges));
        Ok(())
    }

    /// Reads a new snapshot from the store, and queues the ladder matches and finals that are due.
    pub(crate) fn refresh_snapshot(&self) -> Result<Arc<ContestSnapshot>> {
        self.restart_runs_of_wrong_priority();
        let _guard = locked(&self.queues.refreshing);
        let db = self.store.db()?;
        let settings = db.settings()?;
        let snapshot = Arc::new(ContestSnapshot {
            live: Ladder::current(&db, &settings)?,
            // While the standings are frozen, teams see the ladder as it was at the freeze.
            frozen: db
                .frozen_at()?
                .map(|last_before_freeze| Ladder::read(&db, &settings, Some(last_before_freeze)))
                .transpose()?,
            finals: Finals::read(&db)?,
            game: self.describe(&settings.rules)?,
        });
        let held = db.held_matches()?;
        let finals = snapshot
            .finals
            .iter()
            .filter(|finals| finals.plan.venue == Venue::Sim)
            .flat_map(|finals| finals.due(&settings))
            .filter(|due| !held.contains(&due.spec));
        let ladders = snapshot
            .frozen
            .iter()
            .chain([&snapshot.live])
            // The finals were drawn from the ladder, so it must not change under them.
            .filter(|_| snapshot.finals.is_none())
            .flat_map(|ladder| ladder.due.iter().cloned());
        self.queues.fill(
            &self.queues.background,
            finals
                .chain(ladders)
                .map(|due| QueuedJob { job: ContestJob::Match(due.spec), teams: due.teams }),
        );
        *locked(&self.snapshot) = snapshot.clone();
        Ok(snapshot)
    }

    /// Runs the scheduler's loop.
    fn run_scheduler(&self) {
        let JobQueues { is_stale, became_stale, .. } = &self.queues;
        loop {
            // The timeout lets it retry failed jobs and notice deadlines even if nothing wakes it.
            let (mut stale_flag, _) = became_stale
                .wait_timeout_while(locked(is_stale), RETRY_DELAY, |is_stale| !*is_stale)
                .unwrap_or_else(PoisonError::into_inner);
            *stale_flag = false;
            drop(stale_flag);
            let began = Instant::now();
            if let Err(error) = self.queue_interactive_jobs().and_then(|()| self.refresh_snapshot())
            {
                self.report_error(error);
            }
            // A deadline that has passed is recorded, so that setting the clock back can't undo it.
            if let Err(error) = self.store.db().and_then(|db| db.latch_deadlines()) {
                self.report_error(error);
            }
            // Pausing nine times as long as the pass took limits it to about a tenth of a core.
            std::thread::sleep(MIN_PAUSE.max(began.elapsed() * 9).min(RETRY_DELAY));
        }
    }

    /// Runs a worker's loop. In an interactive queue, where a team is waiting for the result, no
    /// team occupies two workers, and one job at a time runs even during a called match.
    fn run_worker(&self, job_queue: &BlockingQueue, is_interactive: bool) {
        let mut queue = locked(&job_queue.queue);
        loop {
            let may_start =
                !self.match_slot.is_busy() || (is_interactive && queue.running_count() == 0);
            let allow_concurrent = !is_interactive;
            let Some(queued) = may_start.then(|| queue.take(allow_concurrent)).flatten() else {
                queue = job_queue.changed.wait(queue).unwrap_or_else(PoisonError::into_inner);
                continue;
            };
            drop(queue);
            let began = Instant::now();
            if let Err(error) = self.run_job(&queued.job) {
                self.report_error(error);
                locked(&self.queues.failed).push((queued.job.clone(), Instant::now()));
                std::thread::sleep(MIN_PAUSE);
            }
            self.queues.wake_scheduler();
            queue = locked(&job_queue.queue);
            queue.finish(&queued, began.elapsed().as_secs_f64());
            job_queue.changed.notify_all();
        }
    }
}
