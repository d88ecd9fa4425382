//! Many matches between pairs of strategies. The results never depend on the number of threads,
//! or on interruptions.

mod journal;
mod schedule;
mod sequential;
mod standings;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

pub(crate) use journal::{BUILD, Journal};
pub(crate) use schedule::{Fixture, Schedule};
pub(crate) use sequential::Comparison;
pub(crate) use standings::{Standing, ratings, standings};

use crate::world::{Report, Result};

pub(crate) struct League {
    pub schedule: Schedule,
    /// By match.
    pub results: Vec<Option<Report>>,
    /// With two entries.
    pub comparison: Option<Comparison>,
    /// Whether it ends once the comparison is decided.
    stops_early: bool,
}

impl League {
    pub fn new(schedule: Schedule, stops_early: bool) -> Self {
        let comparison = (schedule.entries == 2).then(Comparison::default);
        Self { results: vec![None; schedule.len()], schedule, comparison, stops_early }
    }

    pub fn record(&mut self, index: usize, report: Report) {
        if let Some(slot) = self.results.get_mut(index) {
            *slot = Some(report);
        }
        // Pairs count in the schedule's order, and not in the order in which they end.
        while let Some(comparison) =
            self.comparison.as_mut().filter(|comparison| comparison.better.is_none())
        {
            let Some([Some(first), Some(swapped)]) =
                self.results.get(comparison.matches..comparison.matches + 2)
            else {
                break;
            };
            comparison.add_pair([first.winner, swapped.winner.map(|seat| 1 - seat.min(1))]);
            if self.stops_early && comparison.better.is_some() {
                self.results.truncate(comparison.matches);
            }
        }
    }

    /// Each match that has been played, in the schedule's order.
    pub fn played(&self) -> impl Iterator<Item = (Fixture, &Report)> {
        self.results
            .iter()
            .enumerate()
            .filter_map(|(index, report)| Some((self.schedule.fixture(index), report.as_ref()?)))
    }

    /// Plays what is left, with one player from `new_player` on each of `jobs` threads, and tells
    /// `finished` of each result. An interrupted match ends its thread, and isn't counted.
    pub fn play<P: FnMut(Fixture) -> Result<Report>>(
        &mut self,
        jobs: usize,
        new_player: impl Fn() -> Result<P> + Sync,
        finished: impl FnMut(usize, &Report) -> Result<()> + Send,
    ) -> Result<()> {
        let left: Vec<usize> =
            (0..self.results.len()).filter(|index| self.results[*index].is_none()).collect();
        let (schedule, next, shared) =
            (self.schedule, AtomicUsize::new(0), Mutex::new((self, finished)));
        let work = || -> Result<()> {
            let mut play = new_player()?;
            while let Some(index) = left.get(next.fetch_add(1, Ordering::Relaxed)) {
                let report = play(schedule.fixture(*index))?;
                let (league, finished) =
                    &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
                if report.reason == Report::INTERRUPTED || *index >= league.results.len() {
                    break;
                }
                finished(*index, &report)?;
                league.record(*index, report);
            }
            Ok(())
        };
        std::thread::scope(|scope| {
            let work = || work().inspect_err(|_| next.store(left.len(), Ordering::Relaxed));
            let threads: Vec<_> = (0..jobs.min(left.len())).map(|_| scope.spawn(work)).collect();
            threads.into_iter().try_for_each(|thread| {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
        })
    }
}
