//! Reads a replay, which is an MCAP file that records a match, one message at a time.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use botfield_core::files::unreadable;
use botfield_core::{Error, Game, Result};
use mcap::records::Record;
use mcap::sans_io::{LinearReadEvent, LinearReader, LinearReaderOptions};
use mcap::{McapError, McapResult};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{
    DRAG_TOPIC, EnvironmentKind, FORFEIT_TOPIC, FORMAT_VERSION, HEADER_TOPIC, NOTES_TOPIC,
    PICTURE_TOPIC, RESULT_TOPIC, ReplayEntry, ReplayHeader, STEP_TOPIC,
};

/// The largest MCAP record that is read. A second of the largest match takes a few megabytes.
const MAX_RECORD_BYTES: usize = 256 << 20;
/// The most bytes that are read from the file at once.
const MAX_READ_BYTES: usize = 1 << 20;

/// Reads a replay's entries in order, without loading the whole file.
pub struct ReplayReader {
    path: PathBuf,
    messages: McapMessages,
    header: ReplayHeader,
}

impl ReplayReader {
    /// Opens a replay and reads its header. An older format is migrated, and a newer one refused.
    pub fn open(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            version: u32,
        }
        let file = File::open(path).map_err(|error| unreadable(path, &error))?;
        let options = LinearReaderOptions::default()
            .with_prevalidate_chunk_crcs(true)
            .with_record_length_limit(MAX_RECORD_BYTES);
        let mut messages = McapMessages {
            file: BufReader::new(file),
            mcap: LinearReader::new_with_options(options),
            topics: BTreeMap::new(),
        };
        let data = match messages.next() {
            Ok(Some((topic, data))) if topic == HEADER_TOPIC => data,
            Err(McapError::Io(error)) => return Err(unreadable(path, &error)),
            Ok(_) | Err(McapError::BadMagic) => {
                let error =
                    Error::input("this is not a botfield replay").with_subject(path.display());
                return Err(error.hint("`botfield sim ... --replay FILE` writes one"));
            }
            Err(error) => return Err(damage_error(path, error)),
        };
        let Version { version } = parse(path, &data)?;
        if version > FORMAT_VERSION {
            let cause = format!(
                "it has format version {version}, and this botfield reads {FORMAT_VERSION}"
            );
            return Err(Error::input(cause)
                .with_subject(path.display())
                .hint("install a newer botfield"));
        }
        let mut header: ReplayHeader = parse(path, &data)?;
        // Only the header needs migrating, since the fields that steps have gained have defaults.
        // Format version 1 doesn't name the simulator's revision, which was always 1.
        if version == 1 && header.mode == EnvironmentKind::Sim {
            header.simulator = Some(1);
        }
        // An arena match may be played on the rig, which is virtual hardware generated from a seed.
        // Format version 1 has that seed only in the profile, the arena's measured delays and
        // noise.
        if version == 1 && header.mode == EnvironmentKind::Arena {
            header.rig_seed = header.profile.rig_seed;
        }
        header.profile.check().map_err(|invalid| damage_error(path, Error::from(invalid)))?;
        Ok(Self { path: path.to_owned(), messages, header })
    }

    /// Returns the replay's header.
    pub fn header(&self) -> &ReplayHeader {
        &self.header
    }

    /// Creates the game with the recorded settings.
    pub fn game<G: Game>(&self) -> Result<G> {
        let strategy_count = self.header.seats.len();
        let settings =
            G::Settings::deserialize(&self.header.settings).map_err(|e| self.damaged(e))?;
        G::new(settings, strategy_count).map_err(|invalid| self.damaged(Error::from(invalid)))
    }

    /// Reads the next entry, with actions of type `A`. Returns `None` at the end of the file, even
    /// if a crash cut the file short.
    pub fn next_entry<A: DeserializeOwned>(&mut self) -> Result<Option<ReplayEntry<A>>> {
        while let Some((topic, data)) =
            self.messages.next().map_err(|e| damage_error(&self.path, e))?
        {
            return Ok(Some(match topic.as_str() {
                STEP_TOPIC => ReplayEntry::Step(parse(&self.path, &data)?),
                FORFEIT_TOPIC => ReplayEntry::Forfeit(parse(&self.path, &data)?),
                DRAG_TOPIC => ReplayEntry::Drag(parse(&self.path, &data)?),
                NOTES_TOPIC => ReplayEntry::Notes(parse(&self.path, &data)?),
                PICTURE_TOPIC => ReplayEntry::Picture(parse(&self.path, &data)?),
                RESULT_TOPIC => ReplayEntry::Result(parse(&self.path, &data)?),
                _ => continue,
            }));
        }
        Ok(None)
    }

    /// Returns an error which says that this replay is damaged, and why.
    pub fn damaged(&self, cause: impl Display) -> Error {
        damage_error(&self.path, cause)
    }
}

fn damage_error(path: &Path, cause: impl Display) -> Error {
    let error =
        Error::input(format!("the replay is damaged: {cause}")).with_subject(path.display());
    error.hint("copy it again from where it was recorded")
}

fn parse<T: DeserializeOwned>(path: &Path, data: &[u8]) -> Result<T> {
    serde_json::from_slice(data).map_err(|error| damage_error(path, error))
}

/// The raw messages of an MCAP file.
struct McapMessages {
    file: BufReader<File>,
    mcap: LinearReader,
    /// The topic of each channel id.
    topics: BTreeMap<u16, String>,
}

impl McapMessages {
    /// Returns the next message's topic and data.
    fn next(&mut self) -> McapResult<Option<(String, Vec<u8>)>> {
        while let Some(event) = self.mcap.next_event() {
            match event {
                Ok(LinearReadEvent::ReadRequest(wanted)) => {
                    let read = self.file.read(self.mcap.insert(wanted.min(MAX_READ_BYTES)))?;
                    self.mcap.notify_read(read);
                }
                Ok(LinearReadEvent::Record { opcode, data }) => {
                    match mcap::parse_record(opcode, data)? {
                        Record::Channel(channel) => {
                            drop(self.topics.insert(channel.id, channel.topic))
                        }
                        Record::Message { header, data } => {
                            let topic =
                                self.topics.get(&header.channel_id).cloned().unwrap_or_default();
                            return Ok(Some((topic, data.into_owned())));
                        }
                        _ => {}
                    }
                }
                Err(McapError::UnexpectedEof) => break,
                Err(error) => return Err(error),
            }
        }
        Ok(None)
    }
}
