//! Decides which files may be overwritten. A replay that can't be made again is never lost.
//!
//! A replay is an MCAP file that records a match. A simulated match can be made again, unless a
//! person played from the keyboard, or paused it and dragged a robot or an obstacle.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;

use botfield_core::files::{Backup, write_atomically, write_with_backup};
use botfield_core::{Error, Result};
use mcap::sans_io::summary_reader::{SummaryReadEvent, SummaryReader, SummaryReaderOptions};
use serde::de::IgnoredAny;

use super::{DRAG_TOPIC, EnvironmentKind, RecordedStep, ReplayEntry, ReplayReader};

/// Whether the file begins with MCAP's magic bytes, as a replay does.
pub fn is_replay(path: &Path) -> bool {
    let mut start = [0; mcap::MAGIC.len()];
    // Only a regular file is read, since reading a pipe would consume its first bytes.
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == mcap::MAGIC
}

/// Fails if `path` is a replay. Call this before writing a file of another kind there.
pub fn require_not_a_replay(path: &Path) -> Result<()> {
    if !is_replay(path) {
        return Ok(());
    }
    Err(Error::input(format!("{} is a replay, so it won't be replaced", path.display()))
        .hint("name another file"))
}

/// Fails if `path` is a file that is neither empty nor a replay, so that a slip such as `--replay
/// mine.py` can't displace someone's work.
pub fn check_replaceable(path: &Path) -> Result<()> {
    if !path.is_file()
        || is_replay(path)
        || path.metadata().is_ok_and(|metadata| metadata.len() == 0)
    {
        return Ok(());
    }
    let cause = format!("{} exists and is not a replay, so it won't be replaced", path.display());
    Err(Error::input(cause).hint("name a new file, such as match.mcap"))
}

/// Whether the file is a replay that is safe to overwrite: either the same command would reproduce
/// its match, or the match never began. Another program's MCAP file is not safe to overwrite.
pub fn is_repeatable(path: &Path) -> bool {
    let Some(mut reader) = is_replay(path).then(|| ReplayReader::open(path).ok()).flatten() else {
        return false;
    };
    let header = reader.header();
    // `seats` holds the strategies' names. The guess is for a header that lacks `repeatable`.
    let is_simulated_without_keyboard =
        header.mode == EnvironmentKind::Sim && !header.seats.iter().any(|seat| seat == "keyboard");
    if header.repeatable.unwrap_or(is_simulated_without_keyboard) && !has_drags(path) {
        return true;
    }
    // The match can't be made again, so this looks for a played tick or a forfeit.
    loop {
        match reader.next_entry::<IgnoredAny>() {
            Ok(None) => return true,
            Ok(Some(
                ReplayEntry::Step(RecordedStep { actions: Some(_), .. }) | ReplayEntry::Forfeit(_),
            ))
            | Err(_) => {
                return false;
            }
            Ok(Some(_)) => {}
        }
    }
}

/// Whether the operator dragged anything. The file's summary lists its topics, so no step is
/// parsed.
fn has_drags(path: &Path) -> bool {
    summary_of(path)
        .is_some_and(|summary| summary.channels.values().any(|channel| channel.topic == DRAG_TOPIC))
}

/// Reads the MCAP summary at the end of the file, without loading the rest.
fn summary_of(path: &Path) -> Option<mcap::Summary> {
    let mut file = File::open(path).ok()?;
    let size = file.metadata().ok()?.len();
    let options = SummaryReaderOptions::default()
        .with_file_size(size)
        .with_record_length_limit(usize::try_from(size).ok()?);
    let mut reader = SummaryReader::new_with_options(options);
    while let Some(event) = reader.next_event() {
        match event.ok()? {
            SummaryReadEvent::ReadRequest(wanted) => {
                let count = file.read(reader.insert(wanted)).ok()?;
                reader.notify_read(count);
            }
            SummaryReadEvent::SeekRequest(to) => reader.notify_seeked(file.seek(to).ok()?),
        }
    }
    reader.finish()
}

/// Writes a replay that was recorded elsewhere. An earlier file that isn't safe to overwrite is
/// renamed, and returned as the backup.
pub fn write_replay(path: &Path, bytes: &[u8]) -> Result<Option<Backup>> {
    if is_repeatable(path) {
        write_atomically(path, bytes).map(|()| None)
    } else {
        write_with_backup(path, bytes)
    }
}
