//! The threads: a clerk that reads the standings and the jobs from the store, and three lanes of workers.

use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use botfield_core::{Error, Result};

use super::finals::{Finals, Venue};
use super::judge::Job;
use super::ladder::Ladder;
use super::queue::{Queue, Teams};
use super::referee::{self, Description};
use super::store::Kind;
use super::{Contest, locked};

/// The least time from one reading of the standings to the next.
const CLERKS_REST: Duration = Duration::from_millis(250);
/// For which a job that the server failed at is left alone.
const RETRY: Duration = Duration::from_secs(3);

/// What the pages show, so that a request costs the same however much is stored.
#[derive(Default)]
pub(super) struct Boards {
    pub live: Ladder,
    /// Of the submissions that counted at the freeze, once that has come.
    frozen: Option<Ladder>,
    pub finals: Option<Finals>,
    pub game: Description,
}

impl Boards {
    /// What teams and the hall may see.
    pub fn public(&self) -> &Ladder {
        self.frozen.as_ref().unwrap_or(&self.live)
    }
}

#[derive(Default)]
struct Lane {
    queue: Mutex<Queue<Job>>,
    changed: Condvar,
}

#[derive(Default)]
pub(super) struct Work {
    submissions: Lane,
    /// Apart from those, since a challenge may take minutes.
    challenges: Lane,
    /// Matches that count.
    background: Lane,
    /// Whether the store has changed since the clerk read it.
    news: (Mutex<bool>, Condvar),
    /// Held while the boards are read, so that older ones never replace newer.
    reading: Mutex<()>,
    failed: Mutex<Vec<(Job, Instant)>>,
}

impl Work {
    pub fn tell_clerk(&self) {
        *locked(&self.news.0) = true;
        self.news.1.notify_one();
    }

    fn fill(&self, lane: &Lane, jobs: impl Iterator<Item = (Job, Teams)>) {
        let mut failed = locked(&self.failed);
        failed.retain(|(_, when)| when.elapsed() < RETRY);
        locked(&lane.queue).waiting =
            jobs.filter(|(job, _)| !failed.iter().any(|(other, _)| other == job)).collect();
        lane.changed.notify_all();
    }
}

impl Contest {
    /// Starts threads that run until the process ends.
    pub(super) fn set_to_work(self: &Arc<Self>, workers: usize) -> Result<()> {
        let clerk: fn(&Self) = Self::clerk;
        let lanes: [fn(&Self); 3] = [
            |contest| contest.worker(&contest.work.submissions, true),
            |contest| contest.worker(&contest.work.challenges, true),
            |contest| contest.worker(&contest.work.background, false),
        ];
        lanes.repeat(workers).into_iter().chain([clerk]).try_for_each(|task| {
            let contest = self.clone();
            let started = std::thread::Builder::new().spawn(move || task(&contest));
            started
                .map(drop)
                .map_err(|error| Error::failure(format!("no thread can be started: {error}")))
        })
    }

    /// Queues the submissions and challenges that wait in the store.
    pub(super) fn queue_prompt_jobs(&self) -> Result<()> {
        let db = self.store.db()?;
        let submissions = db
            .waiting_submissions()?
            .into_iter()
            .map(|submission| (Job::Submission(submission.id), [submission.team; 2]));
        let challenges = db
            .waiting_matches()?
            .into_iter()
            .filter(|record| record.fixture.kind == Kind::Challenge);
        let challenges = challenges
            .filter_map(|record| Some((Job::Challenge(record.id), [record.fixture.owner?; 2])));
        self.work.fill(&self.work.submissions, submissions);
        self.work.fill(&self.work.challenges, challenges);
        Ok(())
    }

    pub(super) fn read_boards(&self) -> Result<Arc<Boards>> {
        let (_one_at_a_time, db) = (locked(&self.work.reading), self.store.db()?);
        let settings = db.settings()?;
        let boards = Arc::new(Boards {
            live: Ladder::read(&db, &settings, None)?,
            frozen: db
                .frozen_at()?
                .map(|last| Ladder::read(&db, &settings, Some(last)))
                .transpose()?,
            finals: Finals::read(&db)?,
            game: referee::describe(&settings.rules)?,
        });
        let finals = boards
            .finals
            .iter()
            .filter(|finals| finals.plan.venue == Venue::Sim)
            .flat_map(|finals| finals.due(&settings));
        let ladders = boards
            .frozen
            .iter()
            .chain([&boards.live])
            // The finals were drawn from the ladder, so it must not change under them.
            .filter(|_| boards.finals.is_none())
            .flat_map(|ladder| ladder.due.iter().cloned());
        self.work.fill(
            &self.work.background,
            finals.chain(ladders).map(|(fixture, teams)| (Job::Match(fixture), teams)),
        );
        *locked(&self.boards) = boards.clone();
        Ok(boards)
    }

    fn clerk(&self) {
        let (news, told) = &self.work.news;
        loop {
            // Without news it still looks, for the jobs to try again and the times that have come.
            *told
                .wait_timeout_while(locked(news), RETRY, |has_news| !*has_news)
                .unwrap_or_else(PoisonError::into_inner)
                .0 = false;
            let began = Instant::now();
            if let Err(error) = self.queue_prompt_jobs().and_then(|()| self.read_boards()) {
                self.report_trouble(error);
            }
            if let Err(error) = self.store.db().and_then(|db| db.fix_times()) {
                self.report_trouble(error);
            }
            // However many teams there are, it takes a tenth of a core at most.
            std::thread::sleep(CLERKS_REST.max(began.elapsed() * 9).min(RETRY));
        }
    }

    /// Where someone waits for each job, no team holds two workers, and one job runs even during a called match.
    fn worker(&self, lane: &Lane, is_awaited: bool) {
        let mut queue = locked(&lane.queue);
        loop {
            let may_start = !self.stage.is_taken() || (is_awaited && queue.running() == 0);
            let Some(taken) = may_start.then(|| queue.take(!is_awaited)).flatten() else {
                queue = lane.changed.wait(queue).unwrap_or_else(PoisonError::into_inner);
                continue;
            };
            drop(queue);
            let began = Instant::now();
            if let Err(error) = self.carry_out(&taken.0) {
                self.report_trouble(error);
                locked(&self.work.failed).push((taken.0.clone(), Instant::now()));
                std::thread::sleep(CLERKS_REST);
            }
            self.work.tell_clerk();
            queue = locked(&lane.queue);
            queue.finish(&taken, began.elapsed().as_secs_f64());
            lane.changed.notify_all();
        }
    }
}
