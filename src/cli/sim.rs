//! `botfield sim`: plays one match in the simulator.

use std::io::{IsTerminal, stdin, stdout};

use botfield_core::{GameDefinition, Physical, Playable, Report, Result};
use botfield_viewer::session::{RematchOptions, SessionResult, SourceWatcher};
use tracing::warn;

use super::contest_reporting;
use super::game_lookup::FindGame;
use super::match_arguments::MatchArguments;
use super::output::Output;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Open the live page with the match paused, to drag bodies to other starts
    #[arg(long)]
    pub paused: bool,
    /// End at the result even if a page is open, and don't play again when a file is saved
    #[arg(long)]
    pub once: bool,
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
    let result = find_game(arguments.match_options.rules.game())
        .and_then(|game| game.sim(arguments, output));
    if arguments.match_options.for_contest {
        return contest_reporting::report_result(result);
    }
    let SessionResult { report, exit_status, was_shown, .. } = result?;
    if !was_shown {
        output.print(&report)?;
    }
    exit_status
}

/// The part of `sim` that depends on the game's types.
pub(crate) trait SimCommand {
    fn sim(&self, arguments: &Arguments, output: Output) -> Result<SessionResult>;
}

impl<G: Playable> SimCommand for GameDefinition<G> {
    fn sim(&self, arguments: &Arguments, output: Output) -> Result<SessionResult> {
        let Arguments { paused, once, match_options } = arguments;
        // A result that can't be printed is no reason to end what the page shows.
        let show_result =
            |report: &Report| _ = output.print(report).inspect_err(|it| warn!("{it}"));
        let strategies = &match_options.rules.strategies;
        // JSON is one object, which a script waits for.
        let may_repeat = !once && !output.json;
        let rematch = RematchOptions {
            show_result: may_repeat.then_some(&show_result),
            is_attended: is_typed_at_a_prompt(),
            watcher: (match_options.watch && may_repeat).then(|| SourceWatcher::new(strategies)),
        };
        // No real installation supplies measurements here, so the physical values are left unset.
        let lineup = match_options.lineup(self, Physical::default())?;
        match_options.session()?.simulate(lineup, *paused, rematch)
    }
}

/// Returns whether a person has typed this command, as far as that can be told.
pub(super) fn is_typed_at_a_prompt() -> bool {
    // A shell's prompt gives each command a process group of its own, and a script doesn't. A
    // command that leads a whole session was started by `ssh -t` or the like, with no prompt.
    #[cfg(unix)]
    {
        use nix::unistd::{getpgrp, getpid, getsid};
        if getpgrp() != getpid() || getsid(None) == Ok(getpid()) {
            return false;
        }
    }
    stdin().is_terminal() && stdout().is_terminal()
}
