//! The commands with which a team takes part.

use std::path::{Path, PathBuf};
use std::time::Duration;

use botfield_contest::{Client, is_same_name};
use botfield_core::files::{Comments, check_writable, read_source, write_keeping};
use botfield_core::{Error, Report, Result};
use botfield_runtime::replay::{check_replaceable, write_replay};
use botfield_runtime::strategy::{Language, Package, printable};
use serde_json::{Value, json};
use tracing::{info, warn};

use super::{Joined, say, time};
use crate::cli::output::Output;

const GLANCE: Duration = Duration::from_millis(250);
/// Of glances, for a server that is being started again.
const PATIENCE: u32 = 240;

#[derive(clap::Subcommand)]
pub(in crate::cli) enum Command {
    /// Make a contest's rules and profile this computer's defaults, and remember its address and your token
    Join {
        /// Its address, as --server takes it
        #[arg(conflicts_with = "server")]
        address: Option<String>,
        #[command(flatten)]
        access: Access,
    },
    /// Forget the contest that was joined
    Leave,
    /// Submit a .py, .cpp or .rs file, and wait for its trial
    Submit {
        file: PathBuf,
        #[command(flatten)]
        access: Access,
    },
    /// List your team's submissions
    Submissions(Access),
    /// Let an earlier submission count, until another passes
    Pick {
        id: u32,
        #[command(flatten)]
        access: Access,
    },
    /// Play a rival or a built-in strategy on the server
    Challenge {
        #[arg(allow_hyphen_values = true)]
        rival: String,
        /// Play the built-in strategy, where a team has its name
        #[arg(long)]
        sample: bool,
        /// Your submission to play [default: the one that counts]
        #[arg(long, value_name = "ID")]
        submission: Option<u32>,
        /// [default: a new one]
        #[arg(long, value_name = "N")]
        seed: Option<u32>,
        /// Queue for practice on the arena, and wait until the organiser has called it
        #[arg(long)]
        arena: bool,
        /// Save its replay here
        #[arg(long, value_name = "FILE")]
        replay: Option<PathBuf>,
        #[command(flatten)]
        access: Access,
    },
    /// Download a compiled strategy as a .bot file, which `sim` and `league` play on Linux
    Download {
        /// [default: your own]
        #[arg(allow_hyphen_values = true)]
        team: Option<String>,
        /// [default: the team's name]
        #[arg(long, value_name = "FILE.bot")]
        out: Option<PathBuf>,
        #[command(flatten)]
        access: Access,
    },
}

#[derive(clap::Args)]
pub(in crate::cli) struct Access {
    /// The address on your card [default: that of the contest that you joined]
    #[arg(long, value_name = "URL")]
    server: Option<String>,
    /// The token on your card
    #[arg(long)]
    token: Option<String>,
}

pub(super) fn run(command: Command, output: Output) -> Result<()> {
    let (json, words) = match command {
        Command::Join { address, access } => {
            join(Access { server: access.server.or(address), ..access })?
        }
        Command::Leave => {
            let had_joined = Joined::leave()?;
            (
                json!({ "left": had_joined }),
                if had_joined {
                    "The defaults are botfield's own again."
                } else {
                    "No contest was joined."
                }
                .into(),
            )
        }
        Command::Submit { file, access } => submit(&file, access)?,
        Command::Submissions(access) => submissions(&access.connect()?)?,
        Command::Pick { id, access } => (
            access.connect()?.json(&format!("team/submissions/{id}/pick"), Some(b""))?,
            format!("Submission {id} counts now."),
        ),
        Command::Challenge { rival, sample, submission, seed, arena, replay, access } => {
            let wish = json!({ "rival": rival, "is_sample": sample, "submission": submission, "seed": seed, "on_arena": arena });
            challenge(&access.connect()?, &wish, replay.as_deref())?
        }
        Command::Download { team, out, access } => download(&access.connect()?, team, out)?,
    };
    say(output, json, words)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

impl Access {
    /// The saved token goes to the saved server alone.
    fn client(&self, joined: Option<&Joined>) -> Result<Client> {
        let unknown = || {
            Error::input("no contest is named").hint(
                "run the `botfield contest join` line on your card, or give --server and --token",
            )
        };
        let server =
            self.server.as_ref().or(joined.map(|joined| &joined.url)).ok_or_else(unknown)?;
        let mut client = Client::new(server, self.token.as_deref())?;
        if let Some(joined) =
            joined.filter(|joined| joined.url == client.url && client.token.is_empty())
        {
            client.token.clone_from(&joined.token);
        }
        Ok(client)
    }

    /// Takes over the joined contest's rules if they have changed, so that this computer plays as the server does.
    fn connect(&self) -> Result<Client> {
        let joined = Joined::load()?;
        let client = self.client(joined.as_ref())?;
        let Joined { rules, .. } = fetch_rules(&client)?;
        if let Some(joined) =
            joined.filter(|joined| joined.url == client.url && joined.rules != rules)
        {
            Joined { rules, ..joined }.save()?;
            info!(
                "The contest's rules or profile have changed, and are now this computer's defaults too.",
            );
        }
        Ok(client)
    }
}

fn fetch_rules(client: &Client) -> Result<Joined> {
    let rules: Joined = serde_json::from_value(client.json("rules", None)?).map_err(|error| {
        Error::failure(format!("the contest's rules can't be read: {error}"))
            .hint("install the contest's version of botfield")
    })?;
    let (theirs, ours) = (printable(&rules.version), env!("CARGO_PKG_VERSION"));
    if theirs != ours {
        warn!(
            "the server has botfield {theirs} and you have {ours}, so matches may go otherwise there"
        );
    }
    Ok(Joined {
        name: printable(&rules.name),
        url: client.url.clone(),
        token: client.token.clone(),
        ..rules
    })
}

fn join(access: Access) -> Result<(Value, String)> {
    let client = access.client(Joined::load().unwrap_or(None).as_ref())?;
    let joined = fetch_rules(&client)?;
    let team = (!client.token.is_empty())
        .then(|| client.json("team", None))
        .transpose()?
        .unwrap_or_default();
    joined.save()?;
    let as_whom = team["name"].as_str().map(|name| format!(" as {name}")).unwrap_or_default();
    let words = format!(
        "Joined \"{}\"{as_whom}. `sim`, `league` and `arena` now play `{}` by its rules and profile.",
        joined.name, joined.rules.game
    );
    Ok((
        json!({ "name": joined.name, "team": team["name"], "version": joined.version, "rules": joined.rules }),
        words,
    ))
}

/// Asks until `key` is no longer `waiting`.
fn await_outcome(client: &Client, path: &str, key: &str) -> Result<Value> {
    let (mut failures, mut told) = (0, String::new());
    loop {
        match client.json(path, None) {
            Ok(found) if found[key] != "waiting" => return Ok(found),
            Ok(found) => {
                let news = printable(text(&found["log"]));
                if !news.is_empty() && news != told {
                    info!("{news}");
                }
                (failures, told) = (0, news);
            }
            Err(error) if error.is_bad_input() => return Err(error),
            Err(error) if failures == PATIENCE => {
                return Err(
                    error.hint("the server has what you sent, and its page will show the result")
                );
            }
            Err(_) => failures += 1,
        }
        std::thread::sleep(GLANCE);
    }
}

fn submit(file: &Path, access: Access) -> Result<(Value, String)> {
    let comments = Language::of(file).map_or(Comments::C, Language::comments);
    let (source, client) = (read_source(file, comments)?, access.connect()?);
    let name: String = Language::plain_file_name(&file.to_string_lossy())
        .bytes()
        .map(|byte| format!("%{byte:02X}"))
        .collect();
    if source.len() > botfield_contest::MAX_UPLOAD_KIB << 10 {
        return Err(Error::input(format!(
            "it is over the limit of {} KiB",
            botfield_contest::MAX_UPLOAD_KIB
        ))
        .about(file.display())
        .hint("is it the right file?"));
    }
    let id = client.json(&format!("team/submit/{name}"), Some(source.as_bytes()))?["id"].take();
    info!("The server has it as submission {id}.");
    let judged = await_outcome(&client, &format!("team/submissions/{id}"), "status")?;
    let outcome = match text(&judged["status"]) {
        "ok" => "passed, and counts now".into(),
        verdict => format!("failed with `{verdict}`, and doesn't count"),
    };
    let words = format!("{}\nSubmission {id} {outcome}.", text(&judged["log"]));
    Ok((judged, words.trim_start().into()))
}

fn submissions(client: &Client) -> Result<(Value, String)> {
    let team = client.json("team", None)?;
    let lines = team["submissions"].as_array().into_iter().flatten().map(|one| {
        let (id, time) = (one["id"].to_string(), time::shown(one["time"].as_i64().unwrap_or(0)));
        format!(
            "{id:>5}  {time}  {:13}  {}{}\n",
            text(&one["status"]),
            text(&one["file"]),
            if one["id"] == team["counts"] { "  (counts)" } else { "" }
        )
    });
    let mut words = Some(lines.collect::<String>())
        .filter(|lines| !lines.is_empty())
        .unwrap_or("Your team has submitted nothing yet.".into());
    let forfeits = &team["forfeits"];
    if !forfeits.is_null() {
        let (verdict, detail) = (text(&forfeits["verdict"]), text(&forfeits["detail"]));
        let (count, played) = (&forfeits["count"], &forfeits["played"]);
        words += &format!(
            "The one that counts has forfeited {count} of {played} matches, last with `{verdict}`: {detail}"
        );
    }
    Ok((
        json!({ "submissions": team["submissions"], "counts": team["counts"], "forfeits": forfeits }),
        words,
    ))
}

fn challenge(client: &Client, wish: &Value, replay: Option<&Path>) -> Result<(Value, String)> {
    replay.map_or(Ok(()), |path| check_replaceable(path).and_then(|()| check_writable(path)))?;
    let id = client.json("team/challenges", Some(wish.to_string().as_bytes()))?["id"].take();
    info!("It is queued as match {id}.");
    if wish["on_arena"] == true {
        info!("It waits until the organiser calls it, and keeps its place if you press Ctrl-C.");
    }
    let played = await_outcome(client, &format!("team/matches/{id}"), "state")?;
    let report: Report = serde_json::from_value(played["report"].clone())
        .map_err(|_| Error::failure(format!("match {id} was cancelled")))?;
    if let Some(path) = replay {
        write_replay(path, &client.bytes(&format!("team/matches/{id}/replay"), None)?)?
            .iter()
            .for_each(|note| info!("{note}"));
        info!("To watch it: botfield replay {} --watch", path.display());
    }
    let words = format!("{report}, seed {}", played["seed"]);
    Ok((played, words))
}

fn download(
    client: &Client,
    team: Option<String>,
    out: Option<PathBuf>,
) -> Result<(Value, String)> {
    let name =
        team.map_or_else(|| client.json("team", None).map(|own| text(&own["name"]).into()), Ok)?;
    let standings = client.json("contest", None)?["standings"].take();
    let row = standings
        .as_array()
        .into_iter()
        .flatten()
        .find(|row| is_same_name(text(&row["name"]), &name));
    let row = row.ok_or_else(|| {
        Error::input(format!("no team is called `{name}`")).hint("the standings list them all")
    })?;
    let out =
        out.unwrap_or_else(|| name.replace(|letter: char| !letter.is_alphanumeric(), "_").into());
    let out = if out.extension().is_some_and(|end| end == Package::EXTENSION) {
        out
    } else {
        out.with_added_extension(Package::EXTENSION)
    };
    check_writable(&out)?;
    // A team's earlier program can't be downloaded again.
    write_keeping(&out, &client.bytes(&format!("team/rivals/{}/program", row["team"]), None)?)?
        .iter()
        .for_each(|note| info!("{note}"));
    Ok((
        json!({ "file": out.to_string_lossy() }),
        format!("To play it: botfield sim hunter {}", out.display()),
    ))
}
