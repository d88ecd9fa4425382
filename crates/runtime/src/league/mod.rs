//! Leagues: many matches between pairs of strategies. The results don't depend on the number of
//! threads, or on interruptions.
//!
//! An entry is one of a league's strategies, and a seat is a strategy's slot in a match.

mod cluster;
mod highlights;
mod journal;
mod local;
mod run;
mod schedule;
mod sign_test;
mod standings;
mod table;
mod worker;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use botfield_core::{Error, Report, Result};
pub(crate) use journal::Journal;
pub use local::replay_file;
use rayon::prelude::*;
pub use run::{LeagueOptions, run_league};
pub use schedule::{Schedule, ScheduledMatch};
use sign_test::SignTest;
pub use standings::ratings;
pub use table::LeagueTable;
pub use worker::{ClusterJob, ClusterResult, parse_message};

/// Starts the threads that play `jobs` matches at once.
pub(crate) fn thread_pool(jobs: usize) -> Result<rayon::ThreadPool> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.max(1)).build();
    pool.map_err(|error| Error::failure(format!("no thread can be started: {error}")))
}

/// A league's schedule and its results so far.
pub(crate) struct League {
    pub schedule: Schedule,
    /// The report of each match that has been played, by its index in the schedule.
    pub results: Vec<Option<Report>>,
    /// The test of which entry is better, if there are exactly two.
    pub comparison: Option<SignTest>,
    /// Whether the league ends as soon as that test is decided.
    stops_early: bool,
}

impl League {
    pub fn new(schedule: Schedule, stops_early: bool) -> Self {
        let comparison = (schedule.entries == 2).then(SignTest::default);
        Self { results: vec![None; schedule.len()], schedule, comparison, stops_early }
    }

    /// Stores the report of the match with this index, and updates the comparison.
    pub fn record(&mut self, index: usize, report: Report) {
        if let Some(slot) = self.results.get_mut(index) {
            *slot = Some(report);
        }
        // The test counts pairs of matches, which have the same seed and swapped seats. Pairs count
        // in the schedule's order, and not in the order in which they end.
        while let Some(comparison) =
            self.comparison.as_mut().filter(|comparison| comparison.better.is_none())
        {
            let Some([Some(first), Some(swapped)]) =
                self.results.get(comparison.matches..comparison.matches + 2)
            else {
                break;
            };
            // A report names the winning seat. In the swapped match, seat 0 holds entry 1.
            comparison.add_pair([first.winner, swapped.winner.map(|seat| 1 - seat.min(1))]);
            if self.stops_early && comparison.better.is_some() {
                self.results.truncate(comparison.matches);
            }
        }
    }

    /// Returns each match that has been played, in the schedule's order.
    pub fn played(&self) -> impl Iterator<Item = (ScheduledMatch, &Report)> {
        self.results
            .iter()
            .enumerate()
            .filter_map(|(index, report)| Some((self.schedule.match_at(index), report.as_ref()?)))
    }

    /// Plays the remaining matches on `jobs` threads. Each thread plays with its own function from
    /// `new_worker`, and `on_result` gets each match's index and report. An interrupted match isn't
    /// counted, and no other begins after it.
    pub fn play<P: FnMut(ScheduledMatch) -> Result<Report>>(
        &mut self,
        jobs: usize,
        new_worker: impl Fn() -> Result<P> + Sync,
        on_result: impl FnMut(usize, &Report) -> Result<()> + Send,
    ) -> Result<()> {
        let remaining: Vec<usize> =
            (0..self.results.len()).filter(|index| self.results[*index].is_none()).collect();
        let pool = thread_pool(jobs.min(remaining.len()))?;
        let schedule = self.schedule;
        let is_over = AtomicBool::new(false);
        let shared = Mutex::new((self, on_result));
        let play_one = |worker: &mut Result<P>, index: usize| {
            let report = worker.as_mut().map_err(|error| error.clone())?(schedule.match_at(index))?;
            let (league, on_result) = &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
            // An index beyond the results means that the league was decided early.
            if report.reason == Report::INTERRUPTED || index >= league.results.len() {
                is_over.store(true, Ordering::Relaxed);
                return Ok(());
            }
            on_result(index, &report).map(|()| league.record(index, report))
        };
        // `par_bridge` hands matches out in the schedule's order, which stopping early needs.
        let in_order = remaining.into_iter().take_while(|_| !is_over.load(Ordering::Relaxed));
        pool.install(|| in_order.par_bridge().try_for_each_init(&new_worker, play_one))
    }
}
