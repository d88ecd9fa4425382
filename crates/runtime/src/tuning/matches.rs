//! Plays a sweep's matches in the simulator, on all cores.
//!
//! The results go into a league's journal. The same results lead a search to the same next matches,
//! so an interrupted sweep resumes by reading them back in order.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;
use std::sync::{Mutex, PoisonError};

use botfield_core::{Error, Playable, Report, Result, TeamReport, Verdict};
use rayon::prelude::*;
use tracing::info;

use super::SweepOptions;
use super::outcome::{MatchSource, Outcome};
use crate::league::{Journal, thread_pool};
use crate::parameters::ParameterValues;
use crate::replay::EnvironmentKind;
use crate::strategy::{StrategySource, StrategySpec};
use crate::{Lineup, MatchRunner, ProgressCallback, cores};

/// How many lines of a failed strategy's log are shown.
const LOG_TAIL_LINES: usize = 6;

/// The matches of one sweep. The lineup's first strategy is the tuned one, with its defaults.
pub(super) struct SweepMatches<'a, G> {
    lineup: &'a Lineup<G>,
    seats: usize,
    fixed: &'a ParameterValues,
    options: &'a SweepOptions<'a>,
    progress: ProgressCallback<'a>,
    journal: Journal,
    /// The reports that the journal or the current batch holds, by the matches' numbers.
    reports: BTreeMap<usize, Report>,
    /// The number of the next batch's first match.
    played: usize,
    /// The first failure of each strategy in the lineup, and how many it has had.
    failures: BTreeMap<usize, (String, usize)>,
}

/// One match of a batch.
struct PlannedMatch {
    candidate: usize,
    seed: u64,
    /// The rival's index in the lineup.
    rival: usize,
    /// The tuned strategy's seat.
    seat: usize,
}

/// Fails for a strategy that doesn't compile, or that can't play many matches, such as `keyboard`.
pub(super) fn require_playable<G: Playable>(lineup: &Lineup<G>) -> Result<()> {
    lineup.specs.iter().try_for_each(|spec| match spec.kind {
        StrategySource::Broken(_) => {
            Err(Error::input(format!("{} doesn't compile", spec.name)).hint("mend it first"))
        }
        _ => spec.entrant(lineup.game_name).map(drop),
    })
}

impl<'a, G: Playable> SweepMatches<'a, G> {
    pub fn open(
        lineup: &'a Lineup<G>,
        seats: usize,
        fixed: &'a ParameterValues,
        options: &'a SweepOptions<'a>,
        progress: ProgressCallback<'a>,
    ) -> Result<Self> {
        let SweepOptions { varied, budget, build, reset, .. } = options;
        let header = lineup.header(EnvironmentKind::Sim, budget.first_seed)?;
        let fingerprints: Vec<_> = lineup.specs.iter().map(StrategySpec::fingerprint).collect();
        let matches = [budget.search, budget.confirmation];
        let identity = serde_json::json!(["sweep", header, fingerprints, fixed, varied, matches]);
        let journal = Journal::open(&identity.to_string(), build, *reset)?;
        let reports: BTreeMap<_, _> = journal.results().collect();
        if !reports.is_empty() {
            info!("Going on from {} matches. --reset begins afresh.", reports.len());
        }
        let failures = BTreeMap::new();
        Ok(Self { lineup, seats, fixed, options, progress, journal, reports, played: 0, failures })
    }

    pub fn played(&self) -> usize {
        self.played
    }

    /// Removes the journal, and returns a note on each strategy that failed in any match.
    pub fn finish(self) -> Vec<String> {
        self.journal.remove();
        let note = |(first, count)| format!("Forfeits: {count}, the first by {first}");
        self.failures.into_values().map(note).collect()
    }

    /// Plays each of the matches that has no report yet.
    fn play_missing(&mut self, plan: &[PlannedMatch], tuned: &[StrategySpec<G>]) -> Result<()> {
        let Self { lineup, seats, options, progress, played, .. } = *self;
        let numbered = plan.iter().zip(played..);
        let missing: Vec<_> = numbered.filter(|it| !self.reports.contains_key(&it.1)).collect();
        let total = options.budget.search + 2 * options.budget.confirmation;
        let Lineup { game_name, specs, profile, .. } = lineup;
        let settings = lineup.game.settings();
        let new_runner = || {
            let game = G::new(settings.clone(), seats)?;
            let runner = MatchRunner::simulated(game_name, game, profile.clone(), 0);
            runner.map(|runner| runner.stop_on(options.stop))
        };
        let shared = Mutex::new((&mut self.journal, &mut self.reports));
        let is_going = |_: &_| !options.stop.load(Ordering::Relaxed);
        let pool = thread_pool(options.jobs.unwrap_or_else(cores).min(missing.len()))?;
        pool.install(|| {
            let in_order = missing.into_iter().take_while(is_going).par_bridge();
            in_order.try_for_each_init(new_runner, |runner, (planned, number)| {
                let runner = runner.as_mut().map_err(|error| error.clone())?;
                runner.reset(planned.seed)?;
                let players =
                    [&tuned[planned.candidate]].into_iter().chain(specs.get(planned.rival));
                let mut entrants =
                    players.map(|spec| spec.entrant(game_name)).collect::<Result<Vec<_>>>()?;
                entrants.rotate_right(planned.seat);
                let report = runner.run(entrants, &mut [])?;
                if report.reason != Report::INTERRUPTED {
                    let (journal, reports) =
                        &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
                    journal.add(number, &report)?;
                    reports.insert(number, report);
                    progress((played + reports.len()).min(total), total);
                }
                Ok(())
            })
        })
    }

    /// Counts the forfeits of a batch. Fails if a strategy forfeited every match of the first one,
    /// since the sweep could then say nothing.
    fn note_failures(&mut self, plan: &[PlannedMatch], reports: &[Report]) -> Result<()> {
        for (planned, report) in plan.iter().zip(reports) {
            let failed = report.teams.iter().enumerate().filter(|it| it.1.verdict != Verdict::Ok);
            for (seat, team) in failed {
                let strategy = if seat == planned.seat { 0 } else { planned.rival };
                let first = || (describe_failure(team, planned.seed), 0);
                self.failures.entry(strategy).or_insert_with(first).1 += 1;
            }
        }
        let matches_of =
            |strategy| plan.iter().filter(|it| [0, it.rival].contains(&strategy)).count();
        let is_hopeless = |(strategy, (_, count)): &(&usize, &(String, usize))| {
            self.played == 0 && *count == matches_of(**strategy)
        };
        self.failures.iter().find(is_hopeless).map_or(Ok(()), |(_, (first, _))| {
            Err(Error::input(format!("every match so far was forfeited, the first by {first}"))
                .hint("mend that strategy first: `botfield check` helps"))
        })
    }
}

impl<G: Playable> MatchSource for SweepMatches<'_, G> {
    fn matches_per_seed(&self) -> usize {
        self.seats * (self.lineup.specs.len() - 1).max(1)
    }

    fn play(
        &mut self,
        candidates: &[ParameterValues],
        first_seed: u64,
        seeds: usize,
    ) -> Result<Vec<Vec<Outcome>>> {
        let tune = |values| self.lineup.specs[0].with_parameters(&self.fixed.overridden_by(values));
        let tuned: Vec<_> = candidates.iter().map(tune).collect();
        let (per_seed, seats) = (self.matches_per_seed(), self.seats);
        let per_candidate = seeds * per_seed;
        let planned = |index: usize| PlannedMatch {
            candidate: index / per_candidate,
            seed: first_seed.wrapping_add((index % per_candidate / per_seed) as u64),
            rival: 1 + index % per_seed / seats,
            seat: index % seats,
        };
        let plan: Vec<_> = (0..candidates.len() * per_candidate).map(planned).collect();
        self.play_missing(&plan, &tuned)?;

        let done = self.played + self.reports.len();
        let reports = (self.played..).take(plan.len()).map(|number| self.reports.remove(&number));
        let reports: Vec<Report> = reports.collect::<Option<_>>().ok_or_else(|| {
            Error::failure(format!("interrupted after {done} matches"))
                .hint("run the same command again to go on from there")
        })?;
        if let Err(error) = self.note_failures(&plan, &reports) {
            // The cause may lie outside the files, such as a missing library, so nothing is kept.
            self.journal.discard();
            return Err(error);
        }
        self.played += plan.len();
        let outcomes: Vec<_> =
            reports.iter().zip(&plan).map(|(report, it)| Outcome::of(report, it.seat)).collect();
        Ok(outcomes.chunks(per_candidate).map(Vec::from).collect())
    }
}

fn describe_failure(team: &TeamReport, seed: u64) -> String {
    let TeamReport { name, verdict, detail, log, .. } = team;
    let lines: Vec<&str> = log.iter().flat_map(|log| log.lines()).collect();
    let tail = &lines[lines.len().saturating_sub(LOG_TAIL_LINES)..];
    let head = format!("{name} on seed {seed} ({verdict}): {}", detail.as_deref().unwrap_or(""));
    tail.iter().fold(head, |text, line| format!("{text}\n    {line}"))
}
