//! `botfield sim`

use botfield_core::{GameDefinition, Physical, Playable, Result};
use botfield_viewer::session::SessionResult;

use super::called;
use super::match_arguments::MatchArguments;
use super::output::Output;
use crate::Games;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Open the live page with the match paused, to drag bodies to other starts
    #[arg(long)]
    pub paused: bool,
    #[command(flatten)]
    pub r#match: MatchArguments,
}

pub(super) fn run(mut arguments: Arguments, games: &Games, output: Output) -> Result<()> {
    arguments.r#match.adopt_joined()?;
    arguments.r#match.watch |= arguments.paused && arguments.r#match.listen.is_none();
    play_and_print(&arguments, games, output)
}

pub(super) fn play_and_print(arguments: &Arguments, games: &Games, output: Output) -> Result<()> {
    let played = games.find(arguments.r#match.rules.game()).and_then(|game| game.sim(arguments));
    if arguments.r#match.for_contest {
        return called::report_end(played);
    }
    let SessionResult { report, trouble, .. } = played?;
    output.print(&report)?;
    trouble
}

pub(crate) fn play<G: Playable>(
    definition: &GameDefinition<G>,
    arguments: &Arguments,
) -> Result<SessionResult> {
    let lineup = arguments.r#match.lineup(definition, Physical::default())?;
    arguments.r#match.session()?.simulate(lineup, arguments.paused)
}
