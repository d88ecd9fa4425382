//! The flags that `sim`, `arena` and `league` share.
//!
//! A seat is one strategy's slot in a match, and a site file describes a real installation.

use std::net::SocketAddr;
use std::path::PathBuf;

use botfield_core::{Error, GameDefinition, Physical, Playable, Result};
use botfield_runtime::Lineup;
use botfield_viewer::session::MatchSession;

use super::contest_reporting::ServerOnStdio;
use super::interrupt;
use super::rules_arguments::RulesArguments;

#[derive(clap::Args, Clone)]
#[command(args_override_self = true)]
pub(crate) struct MatchArguments {
    #[command(flatten)]
    pub rules: RulesArguments,
    /// Record the match in this MCAP file
    #[arg(long, value_name = "FILE")]
    pub replay: Option<PathBuf>,
    /// Open the live page in a browser, and play in real time. In the simulator, saving a
    /// strategy's file plays the match again
    #[arg(long)]
    pub watch: bool,
    /// Serve the live page here [default: 127.0.0.1:8390, or a free port]
    #[arg(long, value_name = "ADDRESS:PORT")]
    pub listen: Option<SocketAddr>,
    /// Stream the match to a Rerun viewer, or into a file
    #[arg(long, value_name = "HOST:PORT|FILE.rrd", num_args = 0..=1, require_equals = true, default_missing_value = "127.0.0.1:9876")]
    pub rerun: Option<String>,
    /// Let `remote` seats connect here [default: a free port on 127.0.0.1]
    #[arg(long, value_name = "ADDRESS:PORT")]
    accept: Option<SocketAddr>,
    /// Lift all limits and give strategies the terminal, for breakpoints
    #[arg(long)]
    pub debug: bool,
    /// For a contest's server: show no log or drawing, report in JSON, and obey standard input until it ends
    #[arg(long, hide = true)]
    pub for_contest: bool,
}

impl MatchArguments {
    /// Fills in missing flags from the joined contest, unless a contest's server started this match.
    pub fn apply_contest_defaults(&mut self) -> Result<()> {
        if self.for_contest { Ok(()) } else { self.rules.apply_contest_defaults() }
    }

    /// Reads the files and builds the strategies of one match. `site` holds the physical values
    /// that a site file gives, if there is one.
    pub fn lineup<G: Playable>(
        &self,
        definition: &GameDefinition<G>,
        site: Physical,
    ) -> Result<Lineup<G>> {
        let strategies = &self.rules.strategies;
        // Without the `=`, clap takes the file in `--rerun FILE.rrd` for a strategy.
        if let Some(file) =
            strategies.iter().find(|named| named.extension() == Some("rrd".as_ref()))
        {
            let error = Error::input(format!("{} is not a strategy", file.display()));
            return Err(error.hint(format!("write --rerun={}, with the `=`", file.display())));
        }
        let has_site_file = site.size.is_some();
        let lineup =
            Lineup::prepare(self.rules.inputs(self.debug), definition, strategies.len(), site)?;
        if let Some(site) = lineup.profile.site.as_ref().filter(|_| !has_site_file) {
            tracing::info!("The profile's site is {site}.");
        }
        Ok(lineup)
    }

    /// Returns the session that plays the match. From now on, Ctrl-C ends the match and not the
    /// process.
    pub fn session(&self) -> Result<MatchSession<'_>> {
        Ok(MatchSession {
            seed: self.rules.seed,
            replay: self.replay.as_deref(),
            watch: self.watch,
            listen: self.listen,
            rerun: self.rerun.as_deref(),
            accept: self.accept,
            stop: interrupt::install_handler()?,
            contest: self.for_contest.then_some(&ServerOnStdio),
        })
    }
}
