//! `botfield league`

mod cluster;
mod ground;
mod table;
pub(super) mod worker;

use std::path::Path;

use cluster::Cluster;
use ground::Ground;
use indicatif::ProgressBar;
use table::Table;

use super::lineup::Lineup;
use super::output::{Output, note, progress_bar};
use super::stage::MatchArguments;
use super::{interrupt, sim};
use crate::files::make_folder;
use crate::games::{ForAnyGame, Listing, with_game};
use crate::play::league::{Fixture, Journal, League, Schedule};
use crate::play::{Match, cores};
use crate::replay::Mode;
use crate::sim::Simulator;
use crate::strategy::Recipe;
use crate::world::{Error, Physical, Playable, Report, Result};

const MAX_ENTRIES: usize = 200;
const MAX_MATCHES: usize = 2_000_000;

#[derive(clap::Args)]
#[command(mut_arg("replay", |flag| flag.value_name("FOLDER").help("Record every match in this folder. With --match, in this file")))]
pub(super) struct Arguments {
    /// How many matches each pair plays: each seed twice, with seats swapped
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..))]
    matches: u32,
    /// How many matches run at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    jobs: Option<u16>,
    /// Play on the Ray cluster at this address, whose nodes have the Python package
    #[arg(long, value_name = "ADDRESS", conflicts_with = "only")]
    ray: Option<String>,
    /// With two strategies, stop as soon as one is clearly the better
    #[arg(long)]
    until_decided: bool,
    /// Begin afresh, even if an interrupted run of this league could go on
    #[arg(long)]
    reset: bool,
    /// List every match
    #[arg(long)]
    list: bool,
    /// Play only the match with this number, as `sim` would
    #[arg(long = "match", value_name = "NUMBER")]
    only: Option<usize>,
    #[command(flatten)]
    r#match: MatchArguments,
}

pub(super) fn run(mut arguments: Arguments, output: Output) -> Result<()> {
    arguments.r#match.adopt_joined()?;
    let schedule = arguments.schedule()?;
    let Some(number) = arguments.only else {
        return output
            .print(&with_game(arguments.r#match.rules.game(), (&arguments, schedule))?)
            .map(drop);
    };
    let (Fixture { seats, seed, .. }, mut r#match) = (schedule.fixture(number), arguments.r#match);
    (r#match.rules.strategies, r#match.rules.seed) =
        (seats.map(|entry| r#match.rules.strategies[entry].clone()).to_vec(), seed);
    sim::play(&sim::Arguments { paused: false, r#match }, output)
}

impl Arguments {
    fn schedule(&self) -> Result<Schedule> {
        let MatchArguments { rules, watch, listen, debug, rerun, .. } = &self.r#match;
        let entries = rules.strategies.len();
        let refuse = |cause: String, fix: &str| Err(Error::input(cause).hint(fix));
        if !(2..=MAX_ENTRIES).contains(&entries) {
            return refuse(
                format!("a league takes 2 to {MAX_ENTRIES} strategies, and got {entries}"),
                "a fair rival is `hunter` in the duel, and `scripted` in the other games",
            );
        }
        let schedule = Schedule { entries, matches: self.matches as usize, first_seed: rules.seed };
        if schedule.len() > MAX_MATCHES {
            return refuse(
                format!("{} matches are over the limit of {MAX_MATCHES}", schedule.len()),
                "lower --matches",
            );
        }
        if self.until_decided && entries != 2 {
            return refuse(
                "--until-decided compares two strategies".into(),
                "name two, or leave it out",
            );
        }
        if self.only.is_none() && (*watch || listen.is_some() || rerun.is_some() || *debug) {
            return refuse(
                "a whole league can't be watched or debugged".into(),
                "choose one match with --match NUMBER",
            );
        }
        Ok(schedule)
    }
}

impl ForAnyGame for (&Arguments, Schedule) {
    type Output = Table;

    fn run<G: Playable>(self, listing: Listing<G>) -> Result<Table> {
        let (arguments, schedule) = self;
        let rules = &arguments.r#match.rules;
        let lineup = Lineup::prepare(rules, &listing, 2, Physical::default(), false)?;
        let header = lineup.header(Mode::Sim, rules.seed, Vec::new())?;
        let (recipes, folder) = (&lineup.recipes, arguments.r#match.replay.as_deref());
        recipes.iter().try_for_each(|recipe| recipe.entrant(listing.name).map(drop))?;
        folder.iter().try_for_each(|folder| make_folder(folder))?;

        let identity = serde_json::json!([
            header,
            folder.map(Path::to_string_lossy),
            recipes.iter().map(Recipe::fingerprint).collect::<Vec<_>>()
        ]);
        let (mut journal, mut league) = (
            Journal::open(&identity.to_string(), arguments.reset)?,
            League::new(schedule, arguments.until_decided),
        );
        if journal.was_outdated {
            note("Another build of botfield began this league, so it begins afresh.");
        }
        let mut is_of_a_longer_league = false;
        for (index, report) in journal.results() {
            is_of_a_longer_league |= index >= schedule.len();
            league.record(index, report);
        }
        let bar = resumed_bar(&league);

        let (stop, settings) = (interrupt::catch()?, lineup.game.settings());
        let new_player = || {
            let mut r#match = Match::new(
                G::new(settings.clone(), 2)?,
                Simulator::new(header.profile.clone()),
                rules.seed,
            )?;
            let ground = Ground { game: listing.name, header: &header, recipes, folder, stop };
            Ok(move |fixture| ground.play(&mut r#match, fixture))
        };
        let finished = |index, report: &Report| journal.add(index, report).inspect(|()| bar.inc(1));
        let jobs = |cores: usize| arguments.jobs.map_or(cores, usize::from);
        let played = match &arguments.ray {
            None => league.play(jobs(cores()), new_player, finished),
            Some(address) => {
                let job = worker::Job::new(&header, &rules.strategies, recipes, folder.is_some())?;
                let cluster = Cluster::join(address, &job, stop)?;
                league.play(
                    jobs(cluster.jobs),
                    || Ok(|fixture| cluster.play(fixture, folder)),
                    finished,
                )
            }
        };
        bar.finish_and_clear();
        played?;
        if league.results.contains(&None) {
            let error = Error::failure(format!(
                "interrupted after {} of {} matches",
                league.played().count(),
                league.results.len()
            ));
            return Err(error.hint("run the same command again to go on from there"));
        }
        if !is_of_a_longer_league {
            journal.remove();
        }
        Ok(Table::new(&league, recipes.iter().map(|recipe| recipe.name.as_str()), arguments.list))
    }
}

fn resumed_bar(league: &League) -> ProgressBar {
    let (done, all) = (league.played().count(), league.results.len());
    if done > 0 {
        note(format_args!("Going on from {done} of {all} matches. --reset begins afresh."));
    }
    progress_bar(all, "matches").with_position(done as u64)
}
