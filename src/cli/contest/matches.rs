//! A team's subcommands that ask for a contest's matches, list them and say how to repeat them.

use std::path::Path;

use botfield_contest::Client;
use botfield_core::files::{check_writable, folder_of, make_folder, write_with_backup};
use botfield_core::{Error, Report, Result};
use botfield_runtime::replay::{check_replaceable, write_replay};
use botfield_runtime::strategy::{Language, Sources};
use serde::Deserialize;
use serde_json::{Value, json};
use tracing::info;

use super::message::ResultMessage;
use super::team::poll_until_done;
use super::time;

/// What these commands print of a match that the server describes.
#[derive(Deserialize)]
struct ContestMatch {
    id: i64,
    kind: String,
    state: String,
    time: i64,
    seed: u64,
    names: [String; 2],
    winner: Option<usize>,
    ruling: Option<String>,
    report: Option<Report>,
    repeat: Option<RepeatInstructions>,
}

#[derive(Deserialize)]
struct RepeatInstructions {
    command: String,
    files: Vec<NeededFile>,
    differences: Vec<String>,
}

#[derive(Deserialize)]
struct NeededFile {
    name: String,
    route: String,
}

impl ContestMatch {
    fn parse(json: &Value) -> Result<Self> {
        Self::deserialize(json).map_err(|error| {
            Error::failure(format!("the server's match can't be read: {error}"))
                .hint("install the contest's version of botfield")
        })
    }

    /// Returns how the match counts, after any ruling, or else its state.
    fn outcome(&self) -> String {
        match self.winner.and_then(|seat| self.names.get(seat)) {
            _ if self.state != "played" => self.state.clone(),
            Some(name) => format!("{name} wins"),
            None => "a draw".into(),
        }
    }

    fn list_line(&self) -> String {
        let Self { id, kind, seed, names: [first, second], .. } = self;
        let time = time::format_local(self.time);
        let outcome = self.outcome();
        format!("{id:>6}  {time}  {kind:9}  seed {seed:<10}  {first} against {second}: {outcome}")
    }

    /// Returns the match's number, seed and report, and how to repeat it.
    fn describe(&self, has_files: bool) -> String {
        let Self { id, kind, state, seed, names: [first, second], .. } = self;
        let mut lines =
            vec![format!("Match {id} ({kind}, {state}), seed {seed}: {first} against {second}")];
        lines.extend(self.report.iter().map(Report::to_string));
        let overruled = |reason| format!("Overruled, and counts as: {}. {reason}", self.outcome());
        lines.extend(self.ruling.iter().map(overruled));
        if let Some(RepeatInstructions { command, files, differences }) = &self.repeat {
            lines.push("To repeat it on a computer that has joined the contest:".into());
            if !has_files && !files.is_empty() {
                lines.push(format!("  botfield contest match {id} --download"));
            }
            lines.push(format!("  {command}"));
            lines.extend(differences.iter().cloned());
        }
        lines.join("\n")
    }
}

/// Lists the matches that the team has asked for, or with `is_ladder` those behind its rank.
pub(super) fn list(client: &Client, is_ladder: bool) -> Result<ResultMessage> {
    let matches =
        client.json(if is_ladder { "team/ladder" } else { "team" }, None)?["matches"].take();
    // The newest comes last, where a terminal shows it.
    let oldest_first = matches.as_array().into_iter().flatten().rev();
    let lines = oldest_first.map(|json| Ok(ContestMatch::parse(json)?.list_line() + "\n"));
    let lines = lines.collect::<Result<String>>()?;
    let advice = match (lines.is_empty(), is_ladder) {
        (true, true) => "Your team has played no ladder match yet.",
        (true, false) => "Your team has asked for no match yet. --ladder lists the ladder's.",
        (false, _) => "`botfield contest match NUMBER` says how to repeat one.",
    };
    Ok(ResultMessage::new(json!({ "matches": matches }), lines + advice))
}

/// Describes a match. With `downloads` it also saves the strategies that repeat it.
pub(super) fn show(
    client: &Client,
    id: u32,
    downloads: bool,
    replay: Option<&Path>,
) -> Result<ResultMessage> {
    check_replay_path(replay)?;
    let json = client.json(&format!("team/matches/{id}"), None)?;
    let found = ContestMatch::parse(&json)?;
    if downloads {
        let repeat = found.repeat.as_ref().ok_or_else(|| {
            Error::input(format!("match {id} is {}, so there is nothing to repeat", found.state))
                .hint("name one that was played")
        })?;
        repeat.files.iter().try_for_each(|file| download(client, file))?;
    }
    save_replay(client, found.id, replay)?;
    Ok(ResultMessage::new(json, found.describe(downloads)))
}

/// Queues a match, waits for its result, and saves its replay if a path is given.
pub(super) fn challenge(
    client: &Client,
    request: &Value,
    replay: Option<&Path>,
) -> Result<ResultMessage> {
    check_replay_path(replay)?;
    let id = client.json("team/challenges", Some(request.to_string().as_bytes()))?["id"].take();
    info!("It is queued as match {id}.");
    if request["on_arena"] == true {
        info!("It waits until the organiser calls it, and keeps its place if you press Ctrl-C.");
    }
    let json = poll_until_done(client, &format!("team/matches/{id}"), "state")?;
    let played = ContestMatch::parse(&json)?;
    if played.state == "spoiled" {
        let error = Error::failure(format!("the game's referee failed, which spoiled match {id}"));
        return Err(error.hint("no team is to blame. Tell the organiser, who sees the error"));
    } else if played.report.is_none() {
        return Err(Error::failure(format!("match {id} was cancelled")));
    }
    save_replay(client, played.id, replay)?;
    let has_files = false;
    Ok(ResultMessage::new(json, played.describe(has_files)))
}

fn check_replay_path(replay: Option<&Path>) -> Result<()> {
    replay.map_or(Ok(()), |path| check_replaceable(path).and_then(|()| check_writable(path)))
}

fn save_replay(client: &Client, id: i64, replay: Option<&Path>) -> Result<()> {
    let Some(path) = replay else { return Ok(()) };
    write_replay(path, &client.bytes(&format!("team/matches/{id}/replay"), None)?)?
        .iter()
        .for_each(|backup_notice| info!("{backup_notice}"));
    info!("To watch it: botfield replay {} --watch", path.display());
    Ok(())
}

/// Saves a strategy in the current folder.
fn download(client: &Client, NeededFile { name, route }: &NeededFile) -> Result<()> {
    // The server chooses the name, which must not lead out of the folder or to a student's file.
    if *name != Language::plain_file_name(name) || !name.starts_with("submission_") {
        return Err(Error::failure(format!("the server names a strategy {name:.50?}"))
            .hint("install the contest's version of botfield"));
    }
    let save = |path: &Path, bytes: &[u8]| {
        make_folder(folder_of(path))?;
        write_with_backup(path, bytes)?.iter().for_each(|backup_notice| info!("{backup_notice}"));
        info!("Saved {}.", path.display());
        Ok(())
    };
    let bytes = client.bytes(&format!("team{route}"), None)?;
    let Some(folder) = name.strip_suffix(".zip") else { return save(name.as_ref(), &bytes) };
    let sources = Sources::from_zip(folder, &bytes)?;
    sources
        .files()
        .try_for_each(|(path, text)| save(&Path::new(folder).join(path), text.as_bytes()))
}
