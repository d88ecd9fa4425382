//! `botfield league`: plays many simulated matches between strategies, and ranks them.
//!
//! A seat is one strategy's slot in a match. `build_id` identifies this program's code, so that
//! results from different builds are never mixed.

use std::ffi::OsString;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use botfield_core::files::unwritable;
use botfield_core::{Error, GameDefinition, Physical, Playable, Result};
use botfield_games::refereed;
use botfield_runtime::Lineup;
use botfield_runtime::league::{
    ClusterJob, ClusterResult, LeagueOptions, LeagueTable, Schedule, ScheduledMatch, parse_message,
    replay_file, run_league,
};
use botfield_runtime::strategy::quote_for_shell;

use super::game_lookup::FindGame;
use super::match_arguments::MatchArguments;
use super::output::{Output, with_progress_bar};
use super::sim::SimCommand;
use super::{interrupt, sim};

/// The flags that change no single match: those with a value, and those without.
const WHOLE_LEAGUE_OPTIONS: [&str; 3] = ["--matches", "--jobs", "--ray"];
const WHOLE_LEAGUE_SWITCHES: [&str; 3] = ["--until-decided", "--reset", "--list"];

#[derive(clap::Args)]
#[command(mut_arg("replay", |flag| flag.value_name("FOLDER").help("Record every match in this folder. With --match, in this file")))]
pub(crate) struct Arguments {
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
    /// Start again, even if an interrupted run of this league could be resumed
    #[arg(long)]
    reset: bool,
    /// List every match
    #[arg(long)]
    list: bool,
    /// Play only the match with this number, as `sim` would
    #[arg(long = "match", value_name = "NUMBER")]
    only: Option<usize>,
    #[command(flatten)]
    match_options: MatchArguments,
}

/// Runs the command. `words` is the whole command line, from which `arguments` were parsed.
pub(super) fn run(
    mut arguments: Arguments,
    words: &[OsString],
    find_game: FindGame<'_, dyn LeagueCommand>,
    build_id: &str,
    output: Output,
) -> Result<()> {
    arguments.match_options.apply_contest_defaults()?;
    let schedule = arguments.schedule()?;
    let Some(number) = arguments.only else {
        let game = find_game(arguments.match_options.rules.game())?;
        let words = words.iter().skip(1).map(|word| word.to_string_lossy().into_owned());
        let words: Vec<String> = words.collect();
        let replays = arguments.match_options.replay.as_deref();
        let table = game.league(&arguments, schedule, build_id)?;
        let table = table.with_watch_commands(|index| watch_command(&words, replays, index));
        return output.print(&table).map(drop);
    };
    let ScheduledMatch { seats, seed, .. } = schedule.match_at(number);
    let mut match_options = arguments.match_options;
    let rules = &mut match_options.rules;
    rules.strategies = seats.map(|entry| rules.strategies[entry].clone()).to_vec();
    rules.seed = seed;
    // Windows can't tell a script from a person, and a league has no `--once` to say which it is.
    let once = cfg!(windows) || !sim::is_typed_at_a_prompt();
    sim::play_and_print(
        &sim::Arguments { paused: false, once, match_options },
        &|name| Ok(find_game(name)?),
        output,
    )
}

/// Returns the command that shows one match of the league that was started with `words`. That is
/// its replay if there is one, which is faithful even to a timeout or to unseeded randomness.
fn watch_command(words: &[String], replays: Option<&Path>, index: usize) -> String {
    if let Some(folder) = replays {
        let start = if folder.to_string_lossy().starts_with('-') { "./" } else { "" };
        let file = format!("{start}{}", replay_file(folder, index).display());
        return format!("botfield replay {} --watch", quote_for_shell(&file));
    }
    // After `--`, every word is a strategy.
    let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
    let mut options = words[..end].iter();
    let mut kept = vec!["botfield".to_owned()];
    while let Some(word) = options.next() {
        let flag = word.split('=').next().unwrap_or_default();
        if WHOLE_LEAGUE_OPTIONS.contains(&word.as_str()) {
            options.next();
        } else if !WHOLE_LEAGUE_OPTIONS.contains(&flag) && !WHOLE_LEAGUE_SWITCHES.contains(&flag) {
            kept.push(quote_for_shell(word));
        }
    }
    kept.push(format!("--match {index} --watch"));
    kept.extend(words[end..].iter().map(|word| quote_for_shell(word)));
    kept.join(" ")
}

impl Arguments {
    /// Builds the schedule of matches, and rejects flags that don't go together.
    fn schedule(&self) -> Result<Schedule> {
        let MatchArguments { rules, watch, listen, debug, rerun, .. } = &self.match_options;
        let entries = rules.strategies.len();
        let refuse = |cause: String, fix: &str| Err(Error::input(cause).hint(fix));
        let schedule = Schedule::new(entries, self.matches as usize, rules.seed)?;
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

/// The part of `league` that depends on the game's types.
pub(crate) trait LeagueCommand: SimCommand {
    /// Plays the whole league, and returns its table.
    fn league(
        &self,
        arguments: &Arguments,
        schedule: Schedule,
        build_id: &str,
    ) -> Result<LeagueTable>;
    /// Plays one scheduled match on a cluster's node.
    fn play_scheduled(
        &self,
        job: &ClusterJob,
        scheduled: ScheduledMatch,
        stop: &AtomicBool,
    ) -> Result<ClusterResult>;
}

impl<G: Playable> LeagueCommand for GameDefinition<G> {
    fn league(
        &self,
        arguments: &Arguments,
        schedule: Schedule,
        build_id: &str,
    ) -> Result<LeagueTable> {
        let debug = false;
        let seats_per_match = 2;
        let inputs = arguments.match_options.rules.inputs(debug);
        let lineup = Lineup::prepare(inputs, self, seats_per_match, Physical::default())?;
        let options = LeagueOptions {
            schedule,
            build: build_id,
            jobs: arguments.jobs.map(usize::from),
            ray: arguments.ray.as_deref(),
            replays: arguments.match_options.replay.as_deref(),
            until_decided: arguments.until_decided,
            reset: arguments.reset,
            lists_matches: arguments.list,
            stop: interrupt::install_handler()?,
        };
        with_progress_bar("matches", |progress| run_league(&lineup, &options, progress))
    }

    fn play_scheduled(
        &self,
        job: &ClusterJob,
        scheduled: ScheduledMatch,
        stop: &AtomicBool,
    ) -> Result<ClusterResult> {
        job.play(self, scheduled, stop)
    }
}

/// Runs the hidden command `botfield fixture`, with which a cluster's node plays one match.
///
/// It reads a job and a scheduled match from standard input, and writes the result to standard
/// output. Each is one line of JSON.
pub(super) fn run_fixture(
    find_game: FindGame<'_, dyn LeagueCommand>,
    build_id: &str,
) -> Result<()> {
    let mut lines = std::io::stdin().lines().map_while(Result::ok);
    let job: ClusterJob = parse_message(&lines.next().unwrap_or_default())?;
    let scheduled: ScheduledMatch = parse_message(&lines.next().unwrap_or_default())?;
    let name = job.game(build_id)?;
    let game: &dyn LeagueCommand = match job.referee.clone() {
        Some(referee) => &refereed::definition(referee)?,
        None => find_game(name)?,
    };
    // The match runs in a temporary folder, which is removed when this function returns.
    let folder =
        tempfile::tempdir().and_then(|folder| std::env::set_current_dir(&folder).map(|()| folder));
    let _folder = folder.map_err(|error| unwritable(&std::env::temp_dir(), &error))?;
    let result = game.play_scheduled(&job, scheduled, interrupt::install_handler()?)?;
    serde_json::to_writer(std::io::stdout(), &result)
        .map_err(|error| Error::failure(error.to_string()))?;
    println!();
    Ok(())
}
