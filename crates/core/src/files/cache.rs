//! Files that can be made again: compiled strategies, and the progress of leagues.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::unwritable;
use crate::Result;

/// Entries that were last used longer ago than this go when a new one is made.
const LIFETIME: Duration = Duration::from_secs(30 * 24 * 3600);

/// An empty file in each entry, whose time is that of the last use.
const USED: &str = "used";

pub struct Cache(PathBuf);

impl Cache {
    /// `BOTFIELD_CACHE`, or else botfield's part of the user's cache folder. Files that lie directly
    /// in it are never removed.
    pub fn home() -> PathBuf {
        let usual = || dirs::cache_dir().unwrap_or_else(std::env::temp_dir).join("botfield");
        std::env::var_os("BOTFIELD_CACHE").map_or_else(usual, PathBuf::from)
    }

    pub fn open() -> Result<Self> {
        Self::open_part("made")
    }

    /// For compiled SDKs, which hold nothing of a user's.
    pub fn of_sdks() -> Result<Self> {
        Self::open_part("sdks")
    }

    fn open_part(name: &str) -> Result<Self> {
        let folder = Self::home().join(name);
        let made = std::fs::create_dir_all(&folder).and_then(|()| std::path::absolute(&folder));
        made.map(Self).map_err(|error| {
            unwritable(&folder, &error).hint("BOTFIELD_CACHE names another folder")
        })
    }

    /// A file beside the entries, which is never removed.
    pub fn lasting(&self, name: &str) -> PathBuf {
        self.0.with_file_name(name)
    }

    /// A name that stands for all of `parts`, and for this version of botfield.
    pub fn key(parts: &[&[u8]]) -> String {
        let mut hash = xxhash_rust::xxh64::Xxh64::new(0);
        for part in parts.iter().chain([&env!("CARGO_PKG_VERSION").as_bytes()]) {
            hash.update(&(part.len() as u64).to_le_bytes());
            hash.update(part);
        }
        format!("{:016x}", hash.digest())
    }

    /// The folder for `key`. If it is new, `fill` fills a draft, which takes its place only if that
    /// succeeds. So two commands at once, or an interrupted one, never leave half an entry.
    pub fn entry<E>(
        &self,
        key: &str,
        fill: impl FnOnce(&Path) -> Result<Result<(), E>>,
    ) -> Result<Result<PathBuf, E>> {
        let folder = self.0.join(key);
        if !folder.is_dir() {
            self.remove_old_entries();
            let draft =
                tempfile::tempdir_in(&self.0).map_err(|error| unwritable(&self.0, &error))?;
            if let Err(refusal) = fill(draft.path())? {
                return Ok(Err(refusal));
            }
            if let (Err(error), false) = (std::fs::rename(draft.path(), &folder), folder.is_dir()) {
                return Err(unwritable(&folder, &error));
            }
        }
        let _ = std::fs::write(folder.join(USED), []);
        Ok(Ok(folder))
    }

    fn remove_old_entries(&self) {
        for entry in std::fs::read_dir(&self.0).into_iter().flatten().flatten() {
            let used = entry.path().join(USED).metadata().or_else(|_| entry.metadata());
            let used = used.and_then(|metadata| metadata.modified());
            if used.is_ok_and(|time| time + LIFETIME < SystemTime::now()) {
                let _ = std::fs::remove_dir_all(entry.path());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_old_entry_goes_unless_it_has_been_used_since() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache(folder.path().into());
        let entry = |key| cache.entry(key, |_| Ok(Ok::<_, ()>(()))).unwrap().unwrap();
        let [used, unused] = ["used", "unused"].map(entry);
        for old in [&used, &unused] {
            let marker = std::fs::File::create(old.join(USED)).unwrap();
            marker.set_modified(SystemTime::now() - LIFETIME * 2).unwrap();
        }
        entry("used");
        entry("new");
        assert!(used.exists() && !unused.exists());
    }
}
