//! Runs a whole league, which is many matches that rank strategies. It resumes from the journal, a
//! file of the results so far, plays what is left, and makes the table of results.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use botfield_core::files::make_folder;
use botfield_core::{Error, Playable, Report, Result};
use tracing::info;

use super::cluster::Cluster;
use super::journal::Journal;
use super::local::LocalMatches;
use super::{ClusterJob, League, LeagueTable, Schedule};
use crate::replay::EnvironmentKind;
use crate::strategy::StrategySpec;
use crate::{Lineup, MatchRunner, ProgressCallback, cores};

/// Every match is between two strategies.
const STRATEGIES_PER_MATCH: usize = 2;

/// How a league is run.
pub struct LeagueOptions<'a> {
    /// Who plays whom.
    pub schedule: Schedule,
    /// An identifier of this build of botfield. Results from another build are never mixed in.
    pub build: &'a str,
    /// How many matches run at once. By default there is one for each core.
    pub jobs: Option<usize>,
    /// The address of a cluster to play on, which runs the Python framework Ray.
    pub ray: Option<&'a str>,
    /// The folder in which every match is recorded.
    pub replays: Option<&'a Path>,
    /// Whether a league of two ends as soon as one strategy is clearly better.
    pub until_decided: bool,
    /// Whether to start over instead of resuming an interrupted run.
    pub reset: bool,
    /// Whether the table lists every match.
    pub lists_matches: bool,
    /// Interrupts the league when it becomes true.
    pub stop: &'static AtomicBool,
}

/// Plays strategies against each other in the simulator. `lineup` holds the game, the built
/// strategies, and the profile of delays and noise to simulate.
pub fn run_league<G: Playable>(
    lineup: &Lineup<G>,
    options: &LeagueOptions<'_>,
    progress: ProgressCallback<'_>,
) -> Result<LeagueTable> {
    let LeagueOptions { schedule, build, replays: folder, stop, .. } = *options;
    let Lineup { game_name, specs, profile, .. } = lineup;
    let header = lineup.header(EnvironmentKind::Sim, schedule.first_seed)?;
    // This fails early for a strategy that can't play in a league, such as `keyboard`.
    specs.iter().try_for_each(|spec| spec.entrant(game_name).map(drop))?;
    folder.iter().try_for_each(|folder| make_folder(folder))?;

    // A fingerprint changes whenever its strategy does, so an edit begins a new journal.
    let fingerprints: Vec<_> = specs.iter().map(StrategySpec::fingerprint).collect();
    let identity = serde_json::json!([header, folder.map(Path::to_string_lossy), fingerprints]);
    let mut journal = Journal::open(&identity.to_string(), build, options.reset)?;
    if journal.was_outdated {
        info!("Another build of botfield began this league, so it begins afresh.");
    }
    let mut league = League::new(schedule, options.until_decided);
    let mut has_results_beyond_schedule = false;
    for (index, report) in journal.results() {
        has_results_beyond_schedule |= index >= schedule.len();
        league.record(index, report);
    }
    let mut done = league.played().count();
    let total = league.results.len();
    if done > 0 {
        info!("Going on from {done} of {total} matches. --reset begins afresh.");
    }
    progress(done, total);

    let on_result = |index, report: &Report| {
        done += 1;
        journal.add(index, report).inspect(|()| progress(done, total))
    };
    if let Some(address) = options.ray {
        let job = ClusterJob::new(build, &header, lineup, folder.is_some())?;
        let cluster = Cluster::join(address, &job, stop)?;
        let new_worker = || Ok(|scheduled| cluster.play(scheduled, folder));
        league.play(options.jobs.unwrap_or(cluster.jobs), new_worker, on_result)?;
    } else {
        let settings = lineup.game.settings();
        let matches = &LocalMatches { game: game_name, specs, folder };
        let new_worker = || {
            let game = G::new(settings.clone(), STRATEGIES_PER_MATCH)?;
            let mut runner = MatchRunner::simulated(game_name, game, profile.clone(), header.seed)?
                .stop_on(stop);
            Ok(move |scheduled| matches.play(&mut runner, scheduled))
        };
        league.play(options.jobs.unwrap_or_else(cores), new_worker, on_result)?;
    }
    if league.results.contains(&None) {
        let done = league.played().count();
        let total = league.results.len();
        let error = Error::failure(format!("interrupted after {done} of {total} matches"));
        return Err(error.hint("run the same command again to go on from there"));
    }
    // Results beyond the schedule belong to a longer, unfinished league, which still needs them.
    if !has_results_beyond_schedule {
        journal.remove();
    }
    Ok(LeagueTable::new(&league, specs, options.lists_matches))
}
