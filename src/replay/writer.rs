//! Writes a replay as the match goes, so that a crash loses a second at most.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use mcap::records::MessageHeader;
use mcap::{Compression, McapError, McapResult, WriteOptions};
use serde::Serialize;
use serde_json::{Value, json};
use tempfile::TempPath;

use super::{
    DRAG_TOPIC, FORFEIT_TOPIC, FORMAT_VERSION, Forfeit, HEADER_TOPIC, Header, NOTES_TOPIC, Notes,
    PICTURE_TOPIC, Picture, RESULT_TOPIC, STEP_TOPIC, Step, is_replay,
};
use crate::files::{draft_beside, unwritable};
use crate::world::{Error, Placement, Report, Result};

/// Seconds of the environment's time from one flush to the next.
const FLUSH_PERIOD: f64 = 1.0;

pub(crate) struct Writer {
    path: PathBuf,
    /// Where it is written until play begins, so that a match that never does costs no older replay.
    draft: Option<TempPath>,
    mcap: mcap::Writer<BufWriter<File>>,
    channels: BTreeMap<&'static str, u16>,
    time: f64,
    flushed_at: f64,
    sequence: u32,
    /// The first failure, after which nothing more is written.
    failure: Option<McapError>,
}

impl Writer {
    pub fn create(path: &Path, header: &Header) -> Result<Self> {
        refuse_to_replace_other_files(path)?;
        let opened = if path.is_file() {
            draft_beside(path)
                .map(|draft| draft.into_parts())
                .map(|(file, draft)| (file, Some(draft)))
        } else {
            File::create(path).map(|file| (file, None))
        };
        let (file, draft) = opened.map_err(|error| unwritable(path, &error))?;
        // Without seeking, a chunk reaches the file whole, so what a crash leaves is valid.
        let mcap = WriteOptions::new()
            .library(concat!("botfield ", env!("CARGO_PKG_VERSION")))
            .compression(Some(Compression::Zstd))
            .compression_threads(0)
            .disable_seeking(true)
            .create(BufWriter::new(file))
            .map_err(|error| explain(path, error))?;
        let mut writer = Self {
            path: path.to_owned(),
            draft,
            mcap,
            channels: BTreeMap::new(),
            time: 0.0,
            flushed_at: f64::NEG_INFINITY,
            sequence: 0,
            failure: None,
        };
        writer.write(HEADER_TOPIC, &Versioned { version: FORMAT_VERSION, header });
        Ok(writer)
    }

    pub fn step<A: Serialize>(&mut self, step: &Step<A>) {
        if step.actions.is_some() {
            self.replace_older();
        }
        self.time = step.sensed.time;
        self.write(STEP_TOPIC, step);
        self.flush_if_due(self.time);
    }

    pub fn forfeit(&mut self, forfeit: &Forfeit) {
        self.replace_older();
        self.write(FORFEIT_TOPIC, forfeit);
    }

    pub fn drag(&mut self, placement: &Placement) {
        self.write(DRAG_TOPIC, placement);
    }

    pub fn notes(&mut self, notes: &Notes) {
        self.write(NOTES_TOPIC, notes);
    }

    pub fn picture(&mut self, picture: &Picture) {
        self.write(PICTURE_TOPIC, picture);
    }

    pub fn result(&mut self, report: &Report) {
        self.write(RESULT_TOPIC, report);
    }

    pub fn flush_if_due(&mut self, time: f64) {
        if self.failure.is_none() && time >= self.flushed_at + FLUSH_PERIOD {
            self.flushed_at = time;
            self.failure = self.mcap.flush().err();
        }
    }

    /// Completes the file, and returns false if an older replay was kept in its place.
    pub fn finish(mut self) -> Result<bool> {
        let finished = self.failure.take().map_or_else(|| self.mcap.finish().map(drop), Err);
        // The library's own `drop` would try to finish again, and panic on a full disk.
        let flushed = io::Write::flush(&mut self.mcap.into_inner());
        finished
            .and(flushed.map_err(McapError::from))
            .map_err(|error| explain(&self.path, error))?;
        Ok(self.draft.is_none())
    }

    fn replace_older(&mut self) {
        if let Some(Err(failed)) = self.draft.take().map(|draft| draft.persist(&self.path)) {
            self.failure = Some(failed.error.into());
        }
    }

    fn write(&mut self, topic: &'static str, message: &impl Serialize) {
        if self.failure.is_none() {
            self.failure = self.try_write(topic, message).err();
        }
    }

    fn try_write(&mut self, topic: &'static str, message: &impl Serialize) -> McapResult<()> {
        let data = serde_json::to_vec(message).map_err(io::Error::from)?;
        let channel_id = match self.channels.get(topic) {
            Some(id) => *id,
            None => {
                let sample = serde_json::from_slice(&data).map_err(io::Error::from)?;
                let (name, schema) = (format!("botfield.{}", &topic[1..]), schema_of(&sample));
                let schema =
                    self.mcap.add_schema(&name, "jsonschema", schema.to_string().as_bytes())?;
                let id = self.mcap.add_channel(schema, topic, "json", &BTreeMap::new())?;
                *self.channels.entry(topic).or_insert(id)
            }
        };
        self.sequence += 1;
        let time = (self.time * 1e9) as u64;
        let header = MessageHeader {
            channel_id,
            sequence: self.sequence,
            log_time: time,
            publish_time: time,
        };
        self.mcap.write_to_known_channel(&header, &data)
    }
}

#[derive(Serialize)]
struct Versioned<'a> {
    version: u32,
    #[serde(flatten)]
    header: &'a Header,
}

/// A JSON schema that fits `sample`, from which MCAP viewers list the values that can be plotted.
fn schema_of(sample: &Value) -> Value {
    match sample {
        Value::Number(_) => json!({ "type": "number" }),
        Value::Array(items) => {
            json!({ "type": "array", "items": schema_of(items.first().unwrap_or(&Value::Null)) })
        }
        Value::Object(fields) => {
            // A status is a word or an object, so no one sample describes it.
            let fields = fields.iter().filter(|(key, _)| *key != "status");
            let fields = fields.map(|(key, value)| (key.clone(), schema_of(value)));
            json!({ "type": "object", "properties": fields.collect::<Value>() })
        }
        Value::Bool(_) => json!({ "type": "boolean" }),
        Value::String(_) => json!({ "type": "string" }),
        Value::Null => json!({}),
    }
}

/// Keeps `--replay mine.py` from destroying an afternoon's work.
fn refuse_to_replace_other_files(path: &Path) -> Result<()> {
    if !path.is_file() || is_replay(path) || path.metadata().is_ok_and(|about| about.len() == 0) {
        return Ok(());
    }
    let cause = format!("{} exists and is not a replay, so it won't be replaced", path.display());
    Err(Error::input(cause).hint("name a new file, such as match.mcap"))
}

fn explain(path: &Path, error: McapError) -> Error {
    match error {
        McapError::Io(error) => unwritable(path, &error),
        other => Error::failure(format!("can't write {}: {other}", path.display())),
    }
}
