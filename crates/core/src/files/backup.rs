//! Backs up a file that can't be made again, before a new one replaces it.
//!
//! A generated file, such as an export, needs no backup. It is recognised by a hash that is
//! recorded in the cache, so it counts as generated only until someone edits it.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh64::{Xxh64, xxh64};

use super::{Cache, unwritable, write_atomically};
use crate::Result;

/// The seed of every hash here.
const HASH_SEED: u64 = 0;
/// The size of the blocks in which a file is read for hashing.
const BLOCK_BYTES: usize = 1 << 16;

/// A record that a file was renamed to a backup. Display it, so that the user knows.
#[derive(Debug, Clone)]
#[must_use]
pub struct Backup {
    from: PathBuf,
    to: PathBuf,
}

impl fmt::Display for Backup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "The earlier {} is kept as {}.", self.from.display(), self.to.display())
    }
}

/// Renames a file such as `hall.yaml` to the first free name of `hall.old.yaml`, `hall.old-2.yaml`
/// and so on. Returns `None` if the file is missing or empty.
pub fn back_up(path: &Path) -> Result<Option<Backup>> {
    if !path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0) {
        return Ok(None);
    }
    let name = |number: u64| {
        let old = if number == 1 { "old".into() } else { format!("old-{number}") };
        path.with_extension(old).with_added_extension(path.extension().unwrap_or_default())
    };
    let to = (1..).map(name).find(|name| name.symlink_metadata().is_err()).unwrap_or_default();
    std::fs::rename(path, &to).map_err(|error| unwritable(&to, &error))?;
    Ok(Some(Backup { from: path.into(), to }))
}

/// Writes a file atomically, and backs up an earlier one that differs.
pub fn write_with_backup(path: &Path, bytes: &[u8]) -> Result<Option<Backup>> {
    let is_unchanged = hash_of(path).is_ok_and(|hash| hash == xxh64(bytes, HASH_SEED));
    replace(path, bytes, !is_unchanged)
}

/// Writes a generated file atomically. An earlier one that differs is backed up, unless it too was
/// generated.
pub fn write_generated(path: &Path, bytes: &[u8]) -> Result<Option<Backup>> {
    let new_hash = xxh64(bytes, HASH_SEED);
    let is_disposable =
        hash_of(path).is_ok_and(|hash| hash == new_hash || recorded_hash(path) == Some(hash));
    let backup = replace(path, bytes, !is_disposable)?;
    let _ = record_hash(path, new_hash);
    Ok(backup)
}

/// Backs up a file unless it was generated. Call this before writing a generated file that is too
/// large to hold in memory.
pub fn back_up_unless_generated(path: &Path) -> Result<Option<Backup>> {
    let is_disposable = recorded_hash(path).is_some_and(|hash| hash_of(path).ok() == Some(hash));
    if is_disposable { Ok(None) } else { back_up(path) }
}

/// Records that a file was generated, so that it can be replaced without a backup. If that fails,
/// the file is merely backed up next time.
pub fn mark_generated(path: &Path) {
    let _ = hash_of(path).and_then(|hash| record_hash(path, hash));
}

/// Writes a file atomically. If that fails, a backup that was just made gets its name back.
fn replace(path: &Path, bytes: &[u8], needs_backup: bool) -> Result<Option<Backup>> {
    let backup = if needs_backup { back_up(path)? } else { None };
    let restore =
        |_: &_| backup.iter().for_each(|moved| _ = std::fs::rename(&moved.to, &moved.from));
    write_atomically(path, bytes).inspect_err(restore)?;
    Ok(backup)
}

fn record_hash(path: &Path, hash: u64) -> io::Result<()> {
    let record = hash_record_path(path)?;
    std::fs::create_dir_all(super::folder_of(&record))?;
    std::fs::write(record, hash.to_le_bytes())
}

/// Returns the hash that the file had when botfield last generated it.
fn recorded_hash(path: &Path) -> Option<u64> {
    let bytes = hash_record_path(path).and_then(std::fs::read).ok()?;
    Some(u64::from_le_bytes(bytes.try_into().ok()?))
}

/// Returns the file in the cache that holds the recorded hash of `path`.
fn hash_record_path(path: &Path) -> io::Result<PathBuf> {
    let key = xxh64(path.canonicalize()?.as_os_str().as_encoded_bytes(), HASH_SEED);
    Ok(Cache::home().join("written").join(format!("{key:016x}")))
}

fn hash_of(path: &Path) -> io::Result<u64> {
    // Reading a pipe would block forever.
    if !path.is_file() {
        return Err(io::ErrorKind::NotFound.into());
    }
    let mut file = File::open(path)?;
    let mut hash = Xxh64::new(HASH_SEED);
    let mut block = vec![0; BLOCK_BYTES];
    loop {
        match file.read(&mut block)? {
            0 => return Ok(hash.digest()),
            length => hash.update(&block[..length]),
        }
    }
}
