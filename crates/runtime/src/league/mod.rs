//! Many matches between pairs of strategies. The results never depend on the number of threads,
//! or on interruptions.

mod cluster;
mod journal;
mod local;
mod running;
mod schedule;
mod sequential;
mod standings;
mod table;
mod worker;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use botfield_core::{Error, Report, Result};
use rayon::prelude::*;
pub use running::{LeagueOptions, run_league};
pub use schedule::{Fixture, Schedule};
pub(crate) use sequential::Comparison;
pub use standings::{Standing, ratings, standings};
pub use table::LeagueTable;
pub use worker::{ClusterJob, ClusterResult, parse_message};

pub struct League {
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

    /// Plays what is left on `jobs` threads, each with its own function from `new_player`, and tells
    /// `finished` of each result. An interrupted match isn't counted, and no other begins after it.
    pub fn play<P: FnMut(Fixture) -> Result<Report>>(
        &mut self,
        jobs: usize,
        new_player: impl Fn() -> Result<P> + Sync,
        finished: impl FnMut(usize, &Report) -> Result<()> + Send,
    ) -> Result<()> {
        let left: Vec<usize> =
            (0..self.results.len()).filter(|index| self.results[*index].is_none()).collect();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.min(left.len()).max(1)).build();
        let pool =
            pool.map_err(|error| Error::failure(format!("no thread can be started: {error}")))?;
        let (schedule, is_over) = (self.schedule, AtomicBool::new(false));
        let shared = Mutex::new((self, finished));
        let play_one = |player: &mut Result<P>, index: usize| {
            let report = player.as_mut().map_err(|error| error.clone())?(schedule.fixture(index))?;
            let (league, finished) = &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
            if report.reason == Report::INTERRUPTED || index >= league.results.len() {
                is_over.store(true, Ordering::Relaxed);
                return Ok(());
            }
            finished(index, &report).map(|()| league.record(index, report))
        };
        // The bridge hands matches out in the schedule's order, which `--until-decided` counts on.
        let in_order = left.into_iter().take_while(|_| !is_over.load(Ordering::Relaxed));
        pool.install(|| in_order.par_bridge().try_for_each_init(&new_player, play_one))
    }
}
