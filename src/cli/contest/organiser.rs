//! The organiser's subcommands of `botfield contest`: `serve`, `backup`, `export`, `token` and
//! `referee`.
//!
//! All of them work on a contest's folder, and all but the first can run while it is being served.
//!
//! An arena is real, and described by a site file, or else it is the rig (the virtual hardware).
//! The ladder is the contest's running ranking, and the hall page shows it to the audience.

use std::ffi::OsString;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use botfield_arena::site::Site;
use botfield_contest::{ContestSite, Export, Rules, ServeOptions, Store, serve};
use botfield_core::files::{make_folder, write_with_backup};
use botfield_core::{Error, RefereeFile, Result};
use botfield_games::refereed;
use serde_json::json;
use tracing::info;

use super::message::ResultMessage;
use crate::cli::output::Output;
use crate::cli::{emergency_stop, interrupt};
use crate::site_profile::command_timeout;

#[derive(clap::Subcommand)]
pub(in crate::cli) enum OrganiserSubcommand {
    /// Serve a contest, until Ctrl-C
    Serve(ServeArguments),
    /// Copy a contest into a new folder, which can be served as it is
    Backup { folder: PathBuf, to: PathBuf },
    /// Write standings.csv, matches.csv and results.json into a folder
    Export {
        folder: PathBuf,
        to: PathBuf,
        /// Also write the source files of each team's counting submission, into TO/sources
        #[arg(long)]
        sources: bool,
    },
    /// Replace the organiser's token, or a team's
    Token {
        folder: PathBuf,
        #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
        team: Option<String>,
    },
    /// Print the referee of a contest's game, or replace it, which plays the ladder again
    Referee {
        folder: PathBuf,
        /// The new referee
        #[arg(value_name = "FILE.py")]
        file: Option<PathBuf>,
    },
}

#[derive(clap::Args)]
pub(in crate::cli) struct ServeArguments {
    folder: PathBuf,
    /// Listen here [default: the address that `init` was given]
    #[arg(long, value_name = "ADDRESS:PORT")]
    listen: Option<SocketAddr>,
    /// Play practice and finals on the arena of this site file, and the ladder on a field like it
    #[arg(long, value_name = "FILE")]
    site: Option<PathBuf>,
    /// Play them on the virtual rig
    #[arg(long, conflicts_with = "site")]
    r#virtual: bool,
    /// Begin arena matches with the obstacles wherever they stand
    #[arg(long)]
    loose_obstacles: bool,
    /// The port for the pages of the match that the organiser has started
    #[arg(long, value_name = "PORT", default_value_t = 8390)]
    match_port: u16,
    /// How many submissions, and how many ladder matches, run at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    jobs: Option<u16>,
    /// Start without a sandbox. Every submission can then do all that you can
    #[arg(long)]
    unconfined: bool,
}

pub(super) fn run(command: OrganiserSubcommand, output: Output) -> Result<()> {
    match command {
        OrganiserSubcommand::Serve(arguments) => arguments.run(output),
        OrganiserSubcommand::Backup { folder, to } => {
            Store::back_up(&folder, &to)?;
            ResultMessage::new(
                json!({ "folder": to.to_string_lossy() }),
                format!("Backed up. To go on from it: botfield contest serve {}", to.display()),
            )
            .print(output)
        }
        OrganiserSubcommand::Export { folder, to, sources } => {
            let store = Store::open(&folder)?;
            let export = Export::read(&store)?;
            make_folder(&to)?;
            // Existing files are backed up, because earlier results can't be exported again.
            for name in Export::FILES {
                write_with_backup(&to.join(name), &export.file(name)?)?
                    .iter()
                    .for_each(|backup_notice| info!("{backup_notice}"));
            }
            let mut files = Export::FILES.map(|name| to.join(name).display().to_string()).to_vec();
            for (path, text) in if sources { Export::sources(&store)? } else { Vec::new() } {
                let file = to.join("sources").join(path);
                make_folder(file.parent().unwrap_or(&to))?;
                write_with_backup(&file, text.as_bytes())?
                    .iter()
                    .for_each(|backup_notice| info!("{backup_notice}"));
                files.push(file.display().to_string());
            }
            ResultMessage::new(json!({ "files": files }), files.join("\n")).print(output)
        }
        OrganiserSubcommand::Token { folder, team } => {
            let store = Store::open(&folder)?;
            let db = store.db()?;
            let team = team.map(|name| db.team_named(&name)).transpose()?.map(|team| team.id);
            // With no team, it is the organiser's token that is replaced.
            let token = db.reissue_token(team)?;
            let page = if team.is_some() { "" } else { "organiser" };
            ResultMessage::new(
                json!({ "token": token }),
                format!("{token}\n{}{page}#{token}", db.settings()?.url),
            )
            .print(output)
        }
        OrganiserSubcommand::Referee { folder, file } => {
            show_or_replace_referee(&folder, file.as_deref())?.print(output)
        }
    }
}

fn show_or_replace_referee(folder: &Path, file: Option<&Path>) -> Result<ResultMessage> {
    let store = Store::open(folder)?;
    let db = store.db()?;
    let Rules { game, referee, .. } = db.settings()?.rules;
    let source = referee.ok_or_else(|| {
        Error::input(format!("the contest's game, `{game}`, has no referee's file"))
            .hint("the organiser's page can change the game")
    })?;
    let Some(file) = file else {
        return Ok(ResultMessage::new(json!({ "game": game, "referee": source }), source));
    };
    let new = RefereeFile::read(file)?;
    // This reports a mistake under the file's own name.
    refereed::definition(new.clone())?;
    let is_replaced = new.source != source;
    db.replace_referee(new.source)?;
    let text = if is_replaced {
        "The referee is replaced. Teams accept it by running `botfield contest join` again."
    } else {
        "The contest has this referee already."
    };
    Ok(ResultMessage::new(json!({ "game": game, "is_replaced": is_replaced }), text))
}

fn contest_site((site, file): (&Site, &Path)) -> Result<ContestSite> {
    let command_timeout = command_timeout(site, file)?;
    Ok(ContestSite { physical: site.physical(), command_timeout, preset: site.preset() })
}

impl ServeArguments {
    fn run(self, output: Output) -> Result<()> {
        // A bad site file is reported now, and not at the first match.
        let site = self.site.as_deref().map(Site::load).transpose()?;
        let options = ServeOptions {
            listen: self.listen,
            match_port: self.match_port,
            arena_flags: self.arena_flags(site.as_ref())?,
            site: site.as_ref().zip(self.site.as_deref()).map(contest_site).transpose()?,
            is_confined: !self.unconfined,
            // The default is at least two, so that one slow strategy can't hold up everyone.
            workers: self.jobs.map_or_else(
                || std::thread::available_parallelism().map_or(2, usize::from).max(2),
                usize::from,
            ),
        };
        let has_arena = !options.arena_flags.is_empty();
        let stop = interrupt::install_handler()?;
        let contest = serve(&self.folder, options)?;
        if has_arena {
            let is_used_by_debugger = false;
            let forward_to_match = contest.operator();
            emergency_stop::listen_at_terminal(
                is_used_by_debugger,
                "the operator's page",
                forward_to_match,
            );
        }
        let url = contest.server.url();
        ResultMessage::new(json!({ "url": url }), format!("Teams: {url}")).print(output)?;
        info!(
            "Hall: {url}hall\nOrganiser: {url}organiser\nCtrl-C ends it, and the same command goes on from there."
        );
        interrupt::wait(stop);
        // Everything is saved already. Dropping the server would wait for unfinished requests.
        std::mem::forget(contest);
        Ok(())
    }

    /// Returns the flags that tell `botfield arena` where to play, or none if there is no arena.
    fn arena_flags(&self, site: Option<&Site>) -> Result<Vec<OsString>> {
        let mut flags: Vec<OsString> = match &self.site {
            Some(site) => vec!["--site".into(), site.into()],
            None if self.r#virtual => vec!["--virtual".into()],
            None => return Ok(Vec::new()),
        };
        if cfg!(not(feature = "vision")) && site.is_none_or(|site| !site.cameras.is_empty()) {
            return Err(Error::failure(
                "an arena needs a botfield that was built with `--features vision`",
            )
            .hint("install that, or serve without one"));
        }
        flags.extend(self.loose_obstacles.then(|| "--loose-obstacles".into()));
        Ok(flags)
    }
}
