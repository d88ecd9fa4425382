//! The messages between a league and a cluster's nodes, and how a node plays one match.
//!
//! A league is many matches that rank strategies, which are called its entries. A seat is one
//! strategy's slot in a match.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use botfield_core::files::{unreadable, unwritable};
use botfield_core::{Error, GameDefinition, Playable, RefereeFile, Report, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::ScheduledMatch;
use super::local::{LocalMatches, replay_file};
use crate::parameters::{ParameterValues, split_strategy};
use crate::replay::ReplayHeader;
use crate::strategy::{Sources, StrategySource, StrategySpec};
use crate::{Lineup, MatchRunner};

/// Everything that a node needs to play a league's matches, since nodes share no files.
#[derive(Serialize, Deserialize)]
pub struct ClusterJob {
    /// The build of botfield that runs the league.
    version: String,
    /// The game, its settings, and the profile of delays and noise, as a replay records them.
    header: ReplayHeader,
    /// The game's referee, if it has one.
    pub referee: Option<RefereeFile>,
    /// Each strategy's name or file name, with the file's content in Base64 unless it is built in.
    entries: Vec<(String, Option<String>)>,
    /// The values of each strategy's parameters.
    parameters: Vec<ParameterValues>,
    keeps_replays: bool,
}

/// What a node sends back for one match.
#[derive(Serialize, Deserialize)]
pub struct ClusterResult {
    pub(crate) report: Report,
    /// The replay in Base64, if replays are kept.
    replay: Option<String>,
}

fn bad_message(error: impl std::fmt::Display) -> Error {
    Error::failure(format!("a cluster's message can't be read: {error}"))
        .hint("install one build of botfield on every node")
}

/// Parses one line of JSON that passed between a league and a node.
pub fn parse_message<T: DeserializeOwned>(line: &str) -> Result<T> {
    serde_json::from_str(line).map_err(bad_message)
}

impl ClusterJob {
    pub(super) fn new<G>(
        build: &str,
        header: &ReplayHeader,
        Lineup { inputs, specs, referee, .. }: &Lineup<G>,
        keeps_replays: bool,
    ) -> Result<Self> {
        let split = inputs.strategies.iter().map(|named| split_strategy(named));
        let (paths, parameters): (Vec<_>, Vec<_>) = split.collect::<Result<_>>()?;
        let entry = |(path, spec): (&Path, &StrategySpec<G>)| {
            let mut name: String = path.file_name().unwrap_or_default().to_string_lossy().into();
            if matches!(spec.kind, StrategySource::BuiltIn(_)) {
                return Ok((name, None));
            }
            // A folder travels as one file, which plays under the same name.
            let bytes = match path.is_dir().then(|| Sources::read(path)).transpose()?.flatten() {
                Some(sources) => {
                    name = format!("{}.{}", Sources::name_of(path), sources.language.extension());
                    sources.to_text().into_bytes()
                }
                None => std::fs::read(path).map_err(|error| unreadable(path, &error))?,
            };
            Ok((name, Some(BASE64.encode(bytes))))
        };
        let entries = paths.into_iter().zip(specs).map(entry).collect::<Result<_>>()?;
        Ok(Self {
            version: build.into(),
            header: header.clone(),
            referee: referee.cloned(),
            entries,
            parameters,
            keeps_replays,
        })
    }

    /// Writes an entry's file, if it has one, and returns its path or built-in name. The path is
    /// relative to the working folder, so it is the same in every match and is compiled only once.
    fn unpack(&self, entry: usize) -> Result<PathBuf> {
        let (name, content) =
            self.entries.get(entry).ok_or_else(|| bad_message("there is no such entry"))?;
        let Some(content) = content else { return Ok(name.into()) };
        let folder = PathBuf::from(entry.to_string());
        let bytes = BASE64.decode(content).map_err(bad_message)?;
        let path = folder.join(Path::new(name).file_name().unwrap_or_default());
        let written = std::fs::create_dir_all(&folder).and_then(|()| std::fs::write(&path, bytes));
        #[cfg(unix)]
        let written = written.and_then(|()| {
            std::fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o700))
        });
        written.map_err(|error| unwritable(&path, &error)).map(|()| path)
    }
}

impl ClusterResult {
    /// Decodes the replay, if there is one.
    pub(crate) fn replay(&self) -> Result<Option<Vec<u8>>> {
        self.replay.as_ref().map(|text| BASE64.decode(text).map_err(bad_message)).transpose()
    }
}

impl ClusterJob {
    /// Returns the game's name. Fails unless the job comes from `build`, which is this node's.
    pub fn game(&self, build: &str) -> Result<&str> {
        if self.version != build {
            return Err(bad_message(format!(
                "it is from botfield {}, and this node has {build}",
                self.version
            )));
        }
        Ok(&self.header.game)
    }

    /// Plays one match. This writes files into the working folder, which should be empty.
    pub fn play<G: Playable>(
        &self,
        definition: &GameDefinition<G>,
        scheduled: ScheduledMatch,
        stop: &AtomicBool,
    ) -> Result<ClusterResult> {
        let specs = scheduled.seats.iter().map(|entry| {
            let path = self.unpack(*entry)?;
            let values = self.parameters.get(*entry).ok_or_else(|| bad_message("no parameters"))?;
            StrategySpec::find_without_debugging(&path)?.checked_with(&path, values)
        });
        let specs = specs.collect::<Result<Vec<_>>>()?;
        let folder = self.keeps_replays.then_some(Path::new("."));
        let mut settings =
            serde_json::from_value(self.header.settings.clone()).map_err(bad_message)?;
        definition.attach_referee(&mut settings, specs.len())?;
        let profile = self.header.profile.clone();
        let mut runner = MatchRunner::simulated(
            definition.name,
            G::new(settings, specs.len())?,
            profile,
            scheduled.seed,
        )?
        .stop_on(stop);
        let matches = LocalMatches { game: definition.name, specs: &specs, folder };
        // `specs` holds only this match's two entries, already in seat order.
        let report = matches.play(&mut runner, ScheduledMatch { seats: [0, 1], ..scheduled })?;
        let replay =
            folder.map(|folder| std::fs::read(replay_file(folder, scheduled.index))).transpose();
        Ok(ClusterResult {
            report,
            replay: replay.map_err(bad_message)?.map(|bytes| BASE64.encode(bytes)),
        })
    }
}
