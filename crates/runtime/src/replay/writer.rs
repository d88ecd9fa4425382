//! Writes a replay as the match goes, so that a crash loses a second at most.
//!
//! A replay is an MCAP file with a topic for each kind of message.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use botfield_core::files::{Backup, back_up, temp_file_beside, unwritable};
use botfield_core::{Error, Placement, Report, Result};
use mcap::records::MessageHeader;
use mcap::write::NoSeek;
use mcap::{Compression, McapError, McapResult, WriteOptions};
use serde::Serialize;
use serde_json::Value;
use tempfile::TempPath;

use super::schema::infer_schema;
use super::{
    DRAG_TOPIC, FORFEIT_TOPIC, FORMAT_VERSION, Forfeit, HEADER_TOPIC, NOTES_TOPIC, Notes,
    PICTURE_TOPIC, RESULT_TOPIC, RecordedFrame, RecordedStep, ReplayHeader, STEP_TOPIC,
    check_replaceable, is_repeatable,
};

/// The time between flushes, in seconds on the environment's clock.
const FLUSH_PERIOD: f64 = 1.0;

/// Where a finished replay went.
pub enum SavedReplay {
    /// The replay is in its file. If an earlier replay there had to be kept, this holds its backup.
    File(Option<Backup>),
    /// The replay was dropped, because play never began and the path already had a file.
    Discarded,
    /// The replay is these bytes, in the MCAP format.
    Memory(Vec<u8>),
}

impl SavedReplay {
    /// Returns the replay's bytes, if it was recorded in memory.
    pub fn into_bytes(self) -> Option<Vec<u8>> {
        if let Self::Memory(bytes) = self { Some(bytes) } else { None }
    }

    /// Returns the backup of the earlier file, if one was made.
    pub fn into_backup(self) -> Option<Backup> {
        if let Self::File(backup) = self { backup } else { None }
    }
}

enum ReplayOutput {
    File(BufWriter<File>),
    Memory(Vec<u8>),
}

impl Write for ReplayOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::File(file) => file.write(bytes),
            Self::Memory(memory) => memory.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        if let Self::File(file) = self { file.flush() } else { Ok(()) }
    }
}

/// A temporary file that holds the replay until play begins, so that a match which never begins
/// doesn't replace an earlier replay.
struct Draft {
    file: TempPath,
    /// Whether the earlier replay must be renamed instead of overwritten.
    keeps_earlier: bool,
}

/// Writes a replay, one message at a time. Only [`finish`](Self::finish) reports a failed write.
pub struct ReplayWriter {
    path: PathBuf,
    draft: Option<Draft>,
    /// The earlier replay at `path`, if it had to be renamed and kept.
    backup: Option<Backup>,
    mcap: mcap::Writer<NoSeek<ReplayOutput>>,
    /// The MCAP channel id of each topic that has been written to.
    channels: BTreeMap<&'static str, u16>,
    /// The latest step's time in seconds, with which each message is stamped.
    time: f64,
    flushed_at: f64,
    sequence: u32,
    /// The first failure, after which nothing more is written.
    failure: Option<Error>,
}

impl ReplayWriter {
    /// Starts a replay at `path`. An earlier replay there stays until a tick is played or a
    /// strategy fails.
    pub fn create(path: &Path, header: &ReplayHeader) -> Result<Self> {
        check_replaceable(path)?;
        let opened = if path.is_file() {
            temp_file_beside(path).map(|draft| draft.into_parts()).map(|(file, draft)| {
                (file, Some(Draft { file: draft, keeps_earlier: !is_repeatable(path) }))
            })
        } else {
            File::create(path).map(|file| (file, None))
        };
        let (file, draft) = opened.map_err(|error| unwritable(path, &error))?;
        Self::new(path, ReplayOutput::File(BufWriter::new(file)), draft, header)
    }

    /// Starts a replay in memory, where a full disk can't lose it.
    pub(crate) fn in_memory(header: &ReplayHeader) -> Result<Self> {
        // There is no path, so errors use this name.
        Self::new(Path::new("the replay"), ReplayOutput::Memory(Vec::new()), None, header)
    }

    fn new(
        path: &Path,
        output: ReplayOutput,
        draft: Option<Draft>,
        header: &ReplayHeader,
    ) -> Result<Self> {
        // Without seeking, a chunk reaches the file whole, so what a crash leaves is valid.
        let mcap = WriteOptions::new()
            .library(concat!("botfield ", env!("CARGO_PKG_VERSION")))
            .compression(Some(Compression::Zstd))
            .compression_threads(0)
            .disable_seeking(true)
            .create(NoSeek::new(output))
            .map_err(|error| write_error(path, error))?;
        let mut writer = Self {
            path: path.to_owned(),
            draft,
            backup: None,
            mcap,
            channels: BTreeMap::new(),
            time: 0.0,
            flushed_at: f64::NEG_INFINITY,
            sequence: 0,
            failure: None,
        };
        writer.write(HEADER_TOPIC, &VersionedHeader { version: FORMAT_VERSION, header });
        Ok(writer)
    }

    /// Writes a step of the environment.
    pub fn step<A: Serialize>(&mut self, step: &RecordedStep<A>) {
        if step.actions.is_some() {
            self.commit_draft();
        }
        self.time = step.sensed.time;
        self.write(STEP_TOPIC, step);
        self.flush_if_due(self.time);
    }

    /// Writes a strategy's failure.
    pub fn forfeit(&mut self, forfeit: &Forfeit) {
        self.commit_draft();
        self.write(FORFEIT_TOPIC, forfeit);
    }

    /// Writes where the operator dragged a robot or an obstacle during a pause.
    pub fn drag(&mut self, placement: &Placement) {
        self.write(DRAG_TOPIC, placement);
    }

    /// Writes what a strategy printed, drew and plotted.
    pub fn notes(&mut self, notes: &Notes) {
        self.write(NOTES_TOPIC, notes);
    }

    /// Writes a camera frame.
    pub fn picture(&mut self, picture: &RecordedFrame) {
        self.write(PICTURE_TOPIC, picture);
    }

    /// Writes the match's result.
    pub fn result(&mut self, report: &Report) {
        self.write(RESULT_TOPIC, report);
    }

    /// Flushes if [`FLUSH_PERIOD`] has passed. `time` is in seconds on the environment's clock.
    pub(crate) fn flush_if_due(&mut self, time: f64) {
        if self.failure.is_none() && time >= self.flushed_at + FLUSH_PERIOD {
            self.flushed_at = time;
            self.failure = self.mcap.flush().err().map(|error| write_error(&self.path, error));
        }
    }

    /// Completes the replay and says where it went, or returns the first error in writing it.
    pub fn finish(mut self) -> Result<SavedReplay> {
        let explained = |error| write_error(&self.path, error);
        let finished = self
            .failure
            .take()
            .map_or_else(|| self.mcap.finish().map(drop).map_err(explained), Err);
        // The library's own `drop` would try to finish again, and panic on a full disk.
        let mut output = self.mcap.into_inner().into_inner();
        finished.and(output.flush().map_err(|error| explained(error.into())))?;
        Ok(match (output, self.draft) {
            (ReplayOutput::Memory(bytes), _) => SavedReplay::Memory(bytes),
            (ReplayOutput::File(_), None) => SavedReplay::File(self.backup),
            (ReplayOutput::File(_), Some(_)) => SavedReplay::Discarded,
        })
    }

    /// Moves the draft, if there still is one, to the replay's real path.
    fn commit_draft(&mut self) {
        let Some(Draft { file, keeps_earlier }) = self.draft.take() else { return };
        let replaced =
            if keeps_earlier { back_up(&self.path) } else { Ok(None) }.and_then(|backup| {
                self.backup = backup;
                file.persist(&self.path).map_err(|failed| unwritable(&self.path, &failed.error))
            });
        self.failure = self.failure.take().or(replaced.err());
    }

    fn write(&mut self, topic: &'static str, message: &impl Serialize) {
        if self.failure.is_none() {
            self.failure =
                self.try_write(topic, message).err().map(|error| write_error(&self.path, error));
        }
    }

    fn try_write(&mut self, topic: &'static str, message: &impl Serialize) -> McapResult<()> {
        let data = serde_json::to_vec(message).map_err(io::Error::from)?;
        let channel_id = match self.channels.get(topic) {
            Some(id) => *id,
            None => {
                let sample: Value = serde_json::from_slice(&data).map_err(io::Error::from)?;
                // The schema is named after the topic, without its leading slash.
                let name = format!("botfield.{}", &topic[1..]);
                let schema = infer_schema(&[&sample]).unwrap_or_default();
                let schema =
                    self.mcap.add_schema(&name, "jsonschema", schema.to_string().as_bytes())?;
                let id = self.mcap.add_channel(schema, topic, "json", &BTreeMap::new())?;
                *self.channels.entry(topic).or_insert(id)
            }
        };
        self.sequence += 1;
        let nanoseconds = (self.time * 1e9) as u64;
        let header = MessageHeader {
            channel_id,
            sequence: self.sequence,
            log_time: nanoseconds,
            publish_time: nanoseconds,
        };
        self.mcap.write_to_known_channel(&header, &data)
    }
}

#[derive(Serialize)]
struct VersionedHeader<'a> {
    version: u32,
    #[serde(flatten)]
    header: &'a ReplayHeader,
}

fn write_error(path: &Path, error: McapError) -> Error {
    match error {
        McapError::Io(error) => unwritable(path, &error),
        other => Error::failure(format!("can't write {}: {other}", path.display())),
    }
}
