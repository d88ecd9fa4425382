//! Keeps a file that can't be made again under another name, before a new one takes its place.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh64::{Xxh64, xxh64};

use super::{Cache, unwritable, write_whole};
use crate::Result;

/// A file that was moved out of the way. The user must be told.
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

/// Renames `hall.yaml`, if there is one, to `hall.old.yaml`, or else `hall.old-2.yaml` and so on.
pub fn keep(path: &Path) -> Result<Option<Backup>> {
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

/// Writes the whole file, and keeps an earlier one that differs.
pub fn write_keeping(path: &Path, bytes: &[u8]) -> Result<Option<Backup>> {
    let is_same = hash_of(path).is_ok_and(|hash| hash == xxh64(bytes, 0));
    let kept = if is_same { None } else { keep(path)? };
    let restore = |_: &_| kept.iter().for_each(|kept| _ = std::fs::rename(&kept.to, &kept.from));
    write_whole(path, bytes).inspect_err(restore)?;
    Ok(kept)
}

/// Writes a file that can be made again, such as an export. It replaces only another such.
pub fn write_repeatable(path: &Path, bytes: &[u8]) -> Result<Option<Backup>> {
    let kept = if is_repeatable(path) {
        write_whole(path, bytes).map(|()| None)
    } else {
        write_keeping(path, bytes)
    };
    kept.inspect(|_| mark_repeatable(path))
}

/// For a file that is too large to hand to [`write_repeatable`].
pub fn keep_unless_repeatable(path: &Path) -> Result<Option<Backup>> {
    if is_repeatable(path) { Ok(None) } else { keep(path) }
}

/// Notes the file's hash in the cache, so that it is replaced for as long as no one has changed it.
/// If that fails, it is merely kept the next time.
pub fn mark_repeatable(path: &Path) {
    let _ = hash_of(path).and_then(|hash| {
        let mark = mark_of(path)?;
        std::fs::create_dir_all(super::folder_of(&mark))?;
        std::fs::write(mark, hash.to_le_bytes())
    });
}

fn is_repeatable(path: &Path) -> bool {
    let marked = mark_of(path).and_then(std::fs::read);
    marked.is_ok_and(|marked| hash_of(path).is_ok_and(|hash| marked == hash.to_le_bytes()))
}

fn mark_of(path: &Path) -> io::Result<PathBuf> {
    let key = xxh64(path.canonicalize()?.as_os_str().as_encoded_bytes(), 0);
    Ok(Cache::home().join("written").join(format!("{key:016x}")))
}

fn hash_of(path: &Path) -> io::Result<u64> {
    // Reading a pipe would wait for ever.
    if !path.is_file() {
        return Err(io::ErrorKind::NotFound.into());
    }
    let (mut file, mut hash, mut block) = (File::open(path)?, Xxh64::new(0), vec![0; 1 << 16]);
    loop {
        match file.read(&mut block)? {
            0 => return Ok(hash.digest()),
            length => hash.update(&block[..length]),
        }
    }
}
