//! A team's subcommands of `botfield contest`, which talk to the contest's server over HTTP.
//!
//! A team's printed card gives the server's address and its token. The submission that "counts" is
//! the one that plays for the team. A profile holds the delays and noise that the server simulates.

use std::path::{Path, PathBuf};
use std::time::Duration;

use botfield_contest::{Client, is_same_name};
use botfield_core::files::{Comments, check_writable, read_bytes, read_source, write_with_backup};
use botfield_core::{Error, Result};
use botfield_runtime::parameters::{CONTEST_PLAYS_DEFAULTS, strategy_path};
use botfield_runtime::strategy::{Language, Package, Sources, printable};
use serde_json::{Value, json};
use tracing::info;

use super::join::{ServerAccess, join};
use super::message::ResultMessage;
use super::{matches, time};
use crate::cli::joined_contest::JoinedContest;
use crate::cli::output::Output;

/// How long to wait between requests for a result that isn't ready.
const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// How many failed polls in a row are tolerated. That allows a minute for a server to restart.
const MAX_FAILED_POLLS: u32 = 240;
/// The size limit of a zip archive to submit, in mebibytes. Only the source in it is sent.
const MAX_ZIP_MIB: u64 = 256;
/// A request with a body is a POST, and one with `None` is a GET.
const EMPTY_POST_BODY: &[u8] = b"";

#[derive(clap::Subcommand)]
pub(in crate::cli) enum TeamSubcommand {
    /// Make a contest's rules and profile this computer's defaults, and remember its address and your token
    Join {
        /// The contest's address, as --server takes it
        #[arg(conflicts_with = "server")]
        address: Option<String>,
        /// Let the contest's referee, which is code from its server, run on this computer without asking
        #[arg(long)]
        accept_referee: bool,
        #[command(flatten)]
        access: ServerAccess,
    },
    /// Forget the contest that was joined
    Leave,
    /// Submit a .py, .cpp or .rs file, a folder or a .zip of one, and wait for its trial
    Submit {
        file: PathBuf,
        #[command(flatten)]
        access: ServerAccess,
    },
    /// List your team's submissions
    Submissions(ServerAccess),
    /// Let an earlier submission count, until another passes
    Pick {
        id: u32,
        #[command(flatten)]
        access: ServerAccess,
    },
    /// Play a rival or a built-in strategy on the server
    Challenge {
        #[arg(allow_hyphen_values = true)]
        rival: String,
        /// Play the built-in strategy, even if a team has the same name
        #[arg(long)]
        sample: bool,
        /// Your submission to play [default: the one that counts]
        #[arg(long, value_name = "ID")]
        submission: Option<u32>,
        /// The match's seed [default: a new one]
        #[arg(long, value_name = "N")]
        seed: Option<u32>,
        /// Queue for practice on the arena, and wait until the organiser has called it
        #[arg(long)]
        arena: bool,
        /// Save its replay here
        #[arg(long, value_name = "FILE")]
        replay: Option<PathBuf>,
        #[command(flatten)]
        access: ServerAccess,
    },
    /// List your team's last challenges, with their numbers and seeds
    Matches {
        /// List its ladder matches instead
        #[arg(long)]
        ladder: bool,
        #[command(flatten)]
        access: ServerAccess,
    },
    /// Show a match's seed and statistics, and the command that repeats it on this computer
    Match {
        /// The match's number, as `contest matches` and the contest's page give it
        number: u32,
        /// Save the strategies that the command needs in this folder
        #[arg(long)]
        download: bool,
        /// Save its replay here
        #[arg(long, value_name = "FILE")]
        replay: Option<PathBuf>,
        #[command(flatten)]
        access: ServerAccess,
    },
    /// Download a compiled strategy as a .bot file, which `sim` and `league` play on Linux
    Download {
        /// The team whose strategy to download [default: your own]
        #[arg(allow_hyphen_values = true)]
        team: Option<String>,
        /// The file to write [default: the team's name]
        #[arg(long, value_name = "FILE.bot")]
        out: Option<PathBuf>,
        #[command(flatten)]
        access: ServerAccess,
    },
}

pub(super) fn run(command: TeamSubcommand, output: Output) -> Result<()> {
    let message = match command {
        TeamSubcommand::Join { address, accept_referee, access } => {
            join(ServerAccess { server: access.server.or(address), ..access }, accept_referee)?
        }
        TeamSubcommand::Leave => {
            let had_joined = JoinedContest::leave()?;
            let text = if had_joined {
                "The defaults are botfield's own again."
            } else {
                "No contest was joined."
            };
            ResultMessage::new(json!({ "left": had_joined }), text)
        }
        TeamSubcommand::Submit { file, access } => submit(&file, access)?,
        TeamSubcommand::Submissions(access) => list_submissions(&access.connect()?)?,
        TeamSubcommand::Pick { id, access } => ResultMessage::new(
            access
                .connect()?
                .json(&format!("team/submissions/{id}/pick"), Some(EMPTY_POST_BODY))?,
            format!("Submission {id} counts now."),
        ),
        TeamSubcommand::Challenge { rival, sample, submission, seed, arena, replay, access } => {
            let request = json!({ "rival": rival, "is_sample": sample, "submission": submission, "seed": seed, "on_arena": arena });
            matches::challenge(&access.connect()?, &request, replay.as_deref())?
        }
        TeamSubcommand::Matches { ladder, access } => matches::list(&access.connect()?, ladder)?,
        TeamSubcommand::Match { number, download, replay, access } => {
            matches::show(&access.connect()?, number, download, replay.as_deref())?
        }
        TeamSubcommand::Download { team, out, access } => download(&access.connect()?, team, out)?,
    };
    message.print(output)
}

/// Returns a JSON string's text, or "" for any other value.
fn as_text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Requests `path` until the response's field `key` is no longer `waiting`, and returns that
/// response. Meanwhile it prints the response's log whenever that changes.
pub(super) fn poll_until_done(client: &Client, path: &str, key: &str) -> Result<Value> {
    let mut failures = 0;
    let mut last_log = String::new();
    loop {
        match client.json(path, None) {
            Ok(response) if response[key] != "waiting" => return Ok(response),
            Ok(response) => {
                let log = printable(as_text(&response["log"]));
                if !log.is_empty() && log != last_log {
                    info!("{log}");
                }
                failures = 0;
                last_log = log;
            }
            Err(error) if error.is_bad_input() => return Err(error),
            Err(error) if failures == MAX_FAILED_POLLS => {
                return Err(
                    error.hint("the server has what you sent, and its page will show the result")
                );
            }
            Err(_) => failures += 1,
        }
        std::thread::sleep(POLL_INTERVAL);
    }
}

/// Uploads a strategy's source, and waits for the server's verdict on it.
fn submit(file: &Path, access: ServerAccess) -> Result<ResultMessage> {
    if strategy_path(file) != file {
        return Err(Error::input("a submission takes no values").hint(CONTEST_PLAYS_DEFAULTS));
    }
    let has_ending = |ending| file.extension().is_some_and(|it| it.eq_ignore_ascii_case(ending));
    let sources = if has_ending("zip") && file.is_file() {
        let sources = Sources::from_zip(&Sources::name_of(file), &read_bytes(file, MAX_ZIP_MIB)?);
        Some(sources.map_err(|error| error.with_subject(file.display()))?)
    } else {
        Sources::read(file)?
    };
    // The server says what is wrong with any other kind of file.
    let (name, source) = match sources {
        Some(sources) if sources.is_folder() => {
            let paths: Vec<&str> = sources.files().map(|(path, _)| path).collect();
            info!("Sending {}.", paths.join(", "));
            (sources.file_name(), sources.to_text())
        }
        Some(sources) => (sources.main().into(), sources.to_text()),
        None => (file.to_string_lossy().into(), read_source(file, Comments::C)?),
    };
    let client = access.connect()?;
    // The name is part of the URL, so every byte is percent-encoded.
    let name: String =
        Language::plain_file_name(&name).bytes().map(|byte| format!("%{byte:02X}")).collect();
    if source.len() > botfield_contest::MAX_UPLOAD_KIB * 1024 {
        return Err(Error::input(format!(
            "it is over the limit of {} KiB",
            botfield_contest::MAX_UPLOAD_KIB
        ))
        .with_subject(file.display())
        .hint("is it the right file?"));
    }
    let id = client.json(&format!("team/submit/{name}"), Some(source.as_bytes()))?["id"].take();
    info!("The server has it as submission {id}.");
    let submission = poll_until_done(&client, &format!("team/submissions/{id}"), "status")?;
    let outcome = match as_text(&submission["status"]) {
        "ok" => "passed, and counts now".into(),
        "held" => "is held, and doesn't count yet".into(),
        verdict => format!("failed with `{verdict}`, and doesn't count"),
    };
    let text = format!("{}\nSubmission {id} {outcome}.", as_text(&submission["log"]));
    Ok(ResultMessage::new(submission, text.trim_start()))
}

/// Lists the team's submissions, and marks the one that counts.
fn list_submissions(client: &Client) -> Result<ResultMessage> {
    let team = client.json("team", None)?;
    let lines = team["submissions"].as_array().into_iter().flatten().map(|submission| {
        let id = submission["id"].to_string();
        let time = time::format_local(submission["time"].as_i64().unwrap_or(0));
        format!(
            "{id:>5}  {time}  {:13}  {}{}\n",
            as_text(&submission["status"]),
            as_text(&submission["file"]),
            if submission["id"] == team["counts"] { "  (counts)" } else { "" }
        )
    });
    let mut text = Some(lines.collect::<String>())
        .filter(|lines| !lines.is_empty())
        .unwrap_or("Your team has submitted nothing yet.".into());
    let forfeits = &team["forfeits"];
    if !forfeits.is_null() {
        let verdict = as_text(&forfeits["verdict"]);
        let detail = as_text(&forfeits["detail"]);
        let count = &forfeits["count"];
        let played = &forfeits["played"];
        text += &format!(
            "The one that counts has forfeited {count} of {played} matches, last with `{verdict}`: {detail}"
        );
    }
    Ok(ResultMessage::new(
        json!({ "submissions": team["submissions"], "counts": team["counts"], "forfeits": forfeits }),
        text,
    ))
}

/// Saves a team's compiled strategy as a `.bot` file.
fn download(client: &Client, team: Option<String>, out: Option<PathBuf>) -> Result<ResultMessage> {
    let name = team.map_or_else(
        || client.json("team", None).map(|own_team| as_text(&own_team["name"]).into()),
        Ok,
    )?;
    let standings = client.json("contest", None)?["standings"].take();
    let row = standings
        .as_array()
        .into_iter()
        .flatten()
        .find(|row| is_same_name(as_text(&row["name"]), &name));
    let row = row.ok_or_else(|| {
        Error::input(format!("no team is called `{name}`")).hint("the standings list them all")
    })?;
    let out =
        out.unwrap_or_else(|| name.replace(|letter: char| !letter.is_alphanumeric(), "_").into());
    let out = if out.extension().is_some_and(|extension| extension == Package::EXTENSION) {
        out
    } else {
        out.with_added_extension(Package::EXTENSION)
    };
    check_writable(&out)?;
    // An existing file is backed up, because a team's earlier program can't be downloaded again.
    write_with_backup(&out, &client.bytes(&format!("team/rivals/{}/program", row["team"]), None)?)?
        .iter()
        .for_each(|backup_notice| info!("{backup_notice}"));
    Ok(ResultMessage::new(
        json!({ "file": out.to_string_lossy() }),
        format!("To play it: botfield sim random {}", out.display()),
    ))
}
