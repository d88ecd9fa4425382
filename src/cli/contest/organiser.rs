//! The commands that work on a contest's folder. All but `serve` work while it is served.

use std::ffi::OsString;
use std::net::SocketAddr;
use std::path::PathBuf;

use botfield_contest::{Export, Hosting, Store, serve};
use botfield_core::files::{make_folder, write_keeping};
use botfield_core::{Error, Result};
use serde_json::json;
use tracing::info;

use super::say;
use crate::cli::output::Output;
use crate::cli::{interrupt, terminal};

#[derive(clap::Subcommand)]
pub(in crate::cli) enum Command {
    /// Serve a contest, until Ctrl-C
    Serve(Serve),
    /// Copy a contest into a new folder, which can be served as it is
    Backup { folder: PathBuf, to: PathBuf },
    /// Write standings.csv, matches.csv and results.json into a folder
    Export { folder: PathBuf, to: PathBuf },
    /// Replace the organiser's token, or a team's
    Token {
        folder: PathBuf,
        #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
        team: Option<String>,
    },
}

#[derive(clap::Args)]
pub(in crate::cli) struct Serve {
    folder: PathBuf,
    /// Listen here [default: the address that `init` was given]
    #[arg(long, value_name = "ADDRESS:PORT")]
    listen: Option<SocketAddr>,
    /// Play practice and finals on the arena of this site file
    #[arg(long, value_name = "FILE")]
    site: Option<PathBuf>,
    /// Play them on the virtual rig
    #[arg(long, conflicts_with = "site")]
    r#virtual: bool,
    /// Begin arena matches with the obstacles wherever they stand
    #[arg(long)]
    loose_obstacles: bool,
    /// The port for a called match's own pages
    #[arg(long, value_name = "PORT", default_value_t = 8390)]
    match_port: u16,
    /// How many submissions, and how many ladder matches, run at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    jobs: Option<u16>,
    /// Start without a sandbox. Every submission can then do all that you can
    #[arg(long)]
    unconfined: bool,
}

pub(super) fn run(command: Command, output: Output) -> Result<()> {
    match command {
        Command::Serve(arguments) => arguments.run(output),
        Command::Backup { folder, to } => {
            Store::back_up(&folder, &to)?;
            say(
                output,
                json!({ "folder": to.to_string_lossy() }),
                format!("Backed up. To go on from it: botfield contest serve {}", to.display()),
            )
        }
        Command::Export { folder, to } => {
            let export = Export::read(&Store::open(&folder)?)?;
            make_folder(&to)?;
            // The results of an earlier moment, or of another contest, can't be exported again.
            for name in Export::FILES {
                write_keeping(&to.join(name), &export.file(name)?)?
                    .iter()
                    .for_each(|note| info!("{note}"));
            }
            let files = Export::FILES.map(|name| to.join(name).display().to_string());
            say(output, json!({ "files": files }), files.join("\n"))
        }
        Command::Token { folder, team } => {
            let store = Store::open(&folder)?;
            let db = store.db()?;
            let team = team.map(|name| db.team_called(&name)).transpose()?.map(|team| team.id);
            let (token, page) =
                (db.reissue_token(team)?, if team.is_some() { "" } else { "organiser" });
            say(
                output,
                json!({ "token": token }),
                format!("{token}\n{}{page}#{token}", db.settings()?.url),
            )
        }
    }
}

impl Serve {
    fn run(self, output: Output) -> Result<()> {
        let hosting = Hosting {
            listen: self.listen,
            match_port: self.match_port,
            arena: self.arena()?,
            is_confined: !self.unconfined,
            // With one, a single slow strategy would hold up everyone.
            workers: self.jobs.map_or_else(
                || std::thread::available_parallelism().map_or(2, usize::from).max(2),
                usize::from,
            ),
        };
        let has_arena = !hosting.arena.is_empty();
        let (stop, served) = (interrupt::catch()?, serve(&self.folder, hosting)?);
        if has_arena {
            terminal::listen(false, "the operator's page", served.operator());
        }
        let url = served.server.url();
        say(output, json!({ "url": url }), format!("Teams: {url}"))?;
        info!(
            "Hall: {url}hall\nOrganiser: {url}organiser\nCtrl-C ends it, and the same command goes on from there."
        );
        interrupt::wait(stop);
        // All is saved, and a request that is still being answered isn't worth waiting for.
        std::mem::forget(served);
        Ok(())
    }

    fn arena(&self) -> Result<Vec<OsString>> {
        let mut flags: Vec<OsString> = match &self.site {
            Some(site) => vec!["--site".into(), site.into()],
            None if self.r#virtual => vec!["--virtual".into()],
            None => return Ok(Vec::new()),
        };
        if cfg!(not(feature = "vision")) {
            return Err(Error::failure(
                "an arena needs a botfield that was built with `--features vision`",
            )
            .hint("install that, or serve without one"));
        }
        self.site.as_deref().map(botfield_arena::site::Site::load).transpose()?;
        flags.extend(self.loose_obstacles.then(|| "--loose-obstacles".into()));
        Ok(flags)
    }
}
