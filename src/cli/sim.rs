//! `botfield sim`

use super::output::Output;
use super::stage::{MatchArguments, Played, Stage, Venue};
use super::{called, seats};
use crate::games::{ForAnyGame, Listing, with_game};
use crate::play::Pacing;
use crate::replay::Mode;
use crate::sim::Simulator;
use crate::view::Workbench;
use crate::world::{Desk, Physical, Playable, Result};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Open the live page with the match paused, to drag bodies to other starts
    #[arg(long)]
    pub paused: bool,
    #[command(flatten)]
    pub r#match: MatchArguments,
}

pub(super) fn run(mut arguments: Arguments, output: Output) -> Result<()> {
    arguments.r#match.adopt_joined()?;
    arguments.r#match.watch |= arguments.paused && arguments.r#match.listen.is_none();
    play(&arguments, output)
}

pub(super) fn play(arguments: &Arguments, output: Output) -> Result<()> {
    let played = with_game(arguments.r#match.rules.game(), arguments);
    if arguments.r#match.for_contest {
        return called::report_end(played);
    }
    let Played { report, trouble, .. } = played?;
    output.print(&report)?;
    trouble
}

impl ForAnyGame for &Arguments {
    type Output = Played;

    fn run<G: Playable>(self, listing: Listing<G>) -> Result<Played> {
        let stage = Stage::prepare(&self.r#match, &listing, Physical::default())?;
        let is_watched =
            self.r#match.watch || self.r#match.listen.is_some() || stage.has_keyboard();
        let workbench = Workbench { token: seats::token()?, desk: Desk::default() };
        if self.paused {
            workbench.desk.hold.press();
        }
        let venue = Venue {
            environment: Simulator::new(stage.lineup.profile.clone()),
            mode: Mode::Sim,
            rig: None,
            pacing: if is_watched { Pacing::Watched } else { Pacing::Unpaced },
            wait_limit: f64::INFINITY,
            console: None,
            workbench: (is_watched && !self.r#match.for_contest).then_some(workbench),
            keeps_video: false,
            before_a_restart: Box::new(|| {}),
        };
        stage.play(venue, &mut [])
    }
}
