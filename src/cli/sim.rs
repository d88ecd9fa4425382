//! `botfield sim`: plays one match in the simulator.

use botfield_core::{GameDefinition, Physical, Playable, Result};
use botfield_viewer::session::SessionResult;

use super::contest_reporting;
use super::game_lookup::FindGame;
use super::match_arguments::MatchArguments;
use super::output::Output;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Open the live page with the match paused, to drag bodies to other starts
    #[arg(long)]
    pub paused: bool,
    #[command(flatten)]
    pub match_options: MatchArguments,
}

pub(super) fn run(
    mut arguments: Arguments,
    find_game: FindGame<'_, dyn SimCommand>,
    output: Output,
) -> Result<()> {
    arguments.match_options.apply_contest_defaults()?;
    // A paused match can only be resumed from its page, so one is opened unless `--listen` is
    // given.
    arguments.match_options.watch |= arguments.paused && arguments.match_options.listen.is_none();
    play_and_print(&arguments, find_game, output)
}

/// Plays the match, and prints its result or reports it to the contest's server.
pub(super) fn play_and_print(
    arguments: &Arguments,
    find_game: FindGame<'_, dyn SimCommand>,
    output: Output,
) -> Result<()> {
    let result =
        find_game(arguments.match_options.rules.game()).and_then(|game| game.sim(arguments));
    if arguments.match_options.for_contest {
        return contest_reporting::report_result(result);
    }
    let SessionResult { report, exit_status, .. } = result?;
    output.print(&report)?;
    exit_status
}

/// The part of `sim` that depends on the game's types.
pub(crate) trait SimCommand {
    fn sim(&self, arguments: &Arguments) -> Result<SessionResult>;
}

impl<G: Playable> SimCommand for GameDefinition<G> {
    fn sim(&self, arguments: &Arguments) -> Result<SessionResult> {
        // No real installation supplies measurements here, so the physical values are left unset.
        let lineup = arguments.match_options.lineup(self, Physical::default())?;
        arguments.match_options.session()?.simulate(lineup, arguments.paused)
    }
}
