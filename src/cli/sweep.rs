//! `botfield sweep`: searches for good values of a strategy's parameters.

use botfield_core::{GameDefinition, Playable, Result};
use botfield_runtime::tuning::{MAX_MATCHES, SweepBudget, SweepOptions, SweepReport, run_sweep};

use super::game_lookup::FindGame;
use super::interrupt;
use super::output::{Output, with_progress_bar};
use super::rules_arguments::RulesArguments;

#[derive(clap::Args)]
#[command(
    mut_arg("strategies", |argument| argument.help("The source to tune, and then its rivals")),
    after_help = "Example: botfield sweep mine.py hunter dodger --vary gain=0.2..2 --vary tactic=near,far"
)]
pub(crate) struct Arguments {
    /// A parameter to vary, over a range (gain=0.2..2), in steps (gain=0.2..2:0.1) or over a list
    /// (gain=0.5,1,2). A name alone goes from half its default to twice that. May be repeated
    #[arg(long, value_name = "NAME=VALUES")]
    vary: Vec<String>,
    /// The most matches that the search may play
    #[arg(long, value_name = "N", default_value_t = 600, value_parser = clap::value_parser!(u32).range(1..=MAX_MATCHES.into()))]
    matches: u32,
    /// How many matches the best values and the defaults then each play, on new seeds
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..=MAX_MATCHES.into()))]
    confirm: u32,
    /// How many matches run at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    jobs: Option<u16>,
    /// Start again, even if an interrupted run of this sweep could be resumed
    #[arg(long)]
    reset: bool,
    #[command(flatten)]
    rules: RulesArguments,
}

pub(super) fn run(
    mut arguments: Arguments,
    find_game: FindGame<'_, dyn SweepCommand>,
    build_id: &str,
    output: Output,
) -> Result<()> {
    arguments.rules.apply_contest_defaults()?;
    output.print(&find_game(arguments.rules.game())?.sweep(&arguments, build_id)?).map(drop)
}

/// The part of `sweep` that depends on the game's types.
pub(crate) trait SweepCommand {
    fn sweep(&self, arguments: &Arguments, build_id: &str) -> Result<SweepReport>;
}

impl<G: Playable> SweepCommand for GameDefinition<G> {
    fn sweep(&self, arguments: &Arguments, build_id: &str) -> Result<SweepReport> {
        let options = SweepOptions {
            varied: &arguments.vary,
            budget: SweepBudget {
                search: arguments.matches as usize,
                confirmation: arguments.confirm as usize,
                first_seed: arguments.rules.seed,
            },
            build: build_id,
            jobs: arguments.jobs.map(usize::from),
            reset: arguments.reset,
            stop: interrupt::install_handler()?,
        };
        let debug = false;
        let inputs = arguments.rules.inputs(debug);
        with_progress_bar("matches", |progress| run_sweep(self, inputs, &options, progress))
    }
}
