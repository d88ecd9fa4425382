//! `botfield fixture`, which a cluster's node runs: a job and a fixture come in, a line each, and an answer goes out.

use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::ground::{Ground, replay_file};
use crate::cli::interrupt;
use crate::files::{unreadable, unwritable};
use crate::games::{ForAnyGame, Listing, with_game};
use crate::play::Match;
use crate::play::league::{BUILD, Fixture};
use crate::replay::Header;
use crate::sim::Simulator;
use crate::strategy::{Kind, Recipe};
use crate::world::{Error, Playable, Report, Result};

/// All that the matches of a league need, since nodes share no files.
#[derive(Serialize, Deserialize)]
pub(super) struct Job {
    version: String,
    header: Header,
    /// Each strategy's name or file name, and a file's content in Base64.
    entries: Vec<(String, Option<String>)>,
    keeps_replays: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Answer {
    pub report: Report,
    replay: Option<String>,
}

fn garbled(error: impl std::fmt::Display) -> Error {
    Error::failure(format!("a cluster's message can't be read: {error}"))
        .hint("install one build of botfield on every node")
}

pub(super) fn parse<T: DeserializeOwned>(line: &str) -> Result<T> {
    serde_json::from_str(line).map_err(garbled)
}

impl Job {
    pub fn new<G>(
        header: &Header,
        named: &[PathBuf],
        recipes: &[Recipe<G>],
        keeps_replays: bool,
    ) -> Result<Self> {
        let entry = |(path, recipe): (&PathBuf, &Recipe<G>)| {
            let bytes = (!matches!(recipe.kind, Kind::BuiltIn(_))).then(|| std::fs::read(path));
            let bytes = bytes.transpose().map_err(|error| unreadable(path, &error))?;
            Ok((
                path.file_name().unwrap_or_default().to_string_lossy().into(),
                bytes.map(|bytes| BASE64.encode(bytes)),
            ))
        };
        let entries = named.iter().zip(recipes).map(entry).collect::<Result<_>>()?;
        Ok(Self { version: BUILD.into(), header: header.clone(), entries, keeps_replays })
    }

    /// In the working folder, so that its path is always the same and it is compiled only once.
    fn unpack(&self, entry: usize) -> Result<PathBuf> {
        let (name, content) =
            self.entries.get(entry).ok_or_else(|| garbled("there is no such entry"))?;
        let Some(content) = content else { return Ok(name.into()) };
        let (folder, bytes) =
            (PathBuf::from(entry.to_string()), BASE64.decode(content).map_err(garbled)?);
        let path = folder.join(Path::new(name).file_name().unwrap_or_default());
        let written = std::fs::create_dir_all(&folder).and_then(|()| std::fs::write(&path, bytes));
        #[cfg(unix)]
        let written = written.and_then(|()| {
            std::fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o700))
        });
        written.map_err(|error| unwritable(&path, &error)).map(|()| path)
    }
}

impl Answer {
    pub fn replay(&self) -> Result<Option<Vec<u8>>> {
        self.replay.as_ref().map(|text| BASE64.decode(text).map_err(garbled)).transpose()
    }
}

pub(in crate::cli) fn run() -> Result<()> {
    let mut lines = std::io::stdin().lines().map_while(Result::ok);
    let mut next = || lines.next().unwrap_or_default();
    let (job, fixture): (Job, Fixture) = (parse(&next())?, parse(&next())?);
    if job.version != BUILD {
        return Err(garbled(format!(
            "it is from botfield {}, and this node has {BUILD}",
            job.version
        )));
    }
    let folder =
        tempfile::tempdir().and_then(|folder| std::env::set_current_dir(&folder).map(|()| folder));
    let _folder = folder.map_err(|error| unwritable(&std::env::temp_dir(), &error))?;
    let answer = with_game(&job.header.game, (&job, fixture))?;
    serde_json::to_writer(std::io::stdout(), &answer).map_err(garbled).map(|()| println!())
}

impl ForAnyGame for (&Job, Fixture) {
    type Output = Answer;

    fn run<G: Playable>(self, listing: Listing<G>) -> Result<Answer> {
        let (job @ Job { header, .. }, fixture) = self;
        let recipes =
            fixture.seats.iter().map(|entry| Recipe::find(&job.unpack(*entry)?, false, &|_| {}));
        let (recipes, folder) =
            (recipes.collect::<Result<Vec<_>>>()?, job.keeps_replays.then_some(Path::new(".")));
        let game = G::new(serde_json::from_value(header.settings.clone()).map_err(garbled)?, 2)?;
        let mut r#match = Match::new(game, Simulator::new(header.profile.clone()), fixture.seed)?;
        let ground = Ground {
            game: listing.name,
            header,
            recipes: &recipes,
            folder,
            stop: interrupt::catch()?,
        };
        let report = ground.play(&mut r#match, Fixture { seats: [0, 1], ..fixture })?;
        let replay =
            folder.map(|folder| std::fs::read(replay_file(folder, fixture.index))).transpose();
        Ok(Answer { report, replay: replay.map_err(garbled)?.map(|bytes| BASE64.encode(bytes)) })
    }
}
