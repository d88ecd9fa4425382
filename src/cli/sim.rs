//! `botfield sim`

use botfield_core::{GameDefinition, Physical, Playable, Result};
use botfield_viewer::session::SessionResult;

use super::called;
use super::match_arguments::MatchArguments;
use super::output::Output;
use crate::cli::game_lookup::FindGame;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Open the live page with the match paused, to drag bodies to other starts
    #[arg(long)]
    pub paused: bool,
    #[command(flatten)]
    pub r#match: MatchArguments,
}

pub(super) fn run(
    mut arguments: Arguments,
    find: FindGame<'_, dyn SimCommand>,
    output: Output,
) -> Result<()> {
    arguments.r#match.adopt_joined()?;
    arguments.r#match.watch |= arguments.paused && arguments.r#match.listen.is_none();
    play_and_print(&arguments, find, output)
}

pub(super) fn play_and_print(
    arguments: &Arguments,
    find: FindGame<'_, dyn SimCommand>,
    output: Output,
) -> Result<()> {
    let played = find(arguments.r#match.rules.game()).and_then(|game| game.sim(arguments));
    if arguments.r#match.for_contest {
        return called::report_end(played);
    }
    let SessionResult { report, trouble, .. } = played?;
    output.print(&report)?;
    trouble
}

/// The part of `sim` that depends on the game's types.
pub(crate) trait SimCommand {
    fn sim(&self, arguments: &Arguments) -> Result<SessionResult>;
}

impl<G: Playable> SimCommand for GameDefinition<G> {
    fn sim(&self, arguments: &Arguments) -> Result<SessionResult> {
        let lineup = arguments.r#match.lineup(self, Physical::default())?;
        arguments.r#match.session()?.simulate(lineup, arguments.paused)
    }
}
