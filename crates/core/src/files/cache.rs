//! A disk cache for files that can be made again, such as compiled strategies and the results of a
//! tournament's matches so far.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::unwritable;
use crate::Result;

/// Entries that have been unused for this long are removed when a new one is made.
const LIFETIME: Duration = Duration::from_secs(30 * 24 * 3600);

/// The name of an empty file in each entry, whose modification time is the entry's last use.
const LAST_USED_FILE: &str = "used";
/// The subfolder of the general cache, which holds the files that botfield has made.
const GENERAL_SUBFOLDER: &str = "made";

/// A folder of cache entries, each of which is a folder named by its key.
pub struct Cache(PathBuf);

impl Cache {
    /// Returns the folder in the variable `BOTFIELD_CACHE`, or else botfield's folder in the user's
    /// cache folder. Files that lie directly in it are never removed.
    pub fn home() -> PathBuf {
        let default = || dirs::cache_dir().unwrap_or_else(std::env::temp_dir).join("botfield");
        std::env::var_os("BOTFIELD_CACHE").map_or_else(default, PathBuf::from)
    }

    /// Opens the general cache, and creates it if needed.
    pub fn open() -> Result<Self> {
        Self::open_subfolder(GENERAL_SUBFOLDER)
    }

    /// Opens the cache of compiled SDKs, the libraries that strategies are built against. It is
    /// kept apart from the general cache, which holds users' code.
    pub fn open_for_sdks() -> Result<Self> {
        Self::open_subfolder("sdks")
    }

    fn open_subfolder(name: &str) -> Result<Self> {
        let folder = Self::home().join(name);
        let created = std::fs::create_dir_all(&folder).and_then(|()| std::path::absolute(&folder));
        created.map(Self).map_err(|error| {
            unwritable(&folder, &error).hint("BOTFIELD_CACHE names another folder")
        })
    }

    /// Returns the path for a file beside the cache, which never expires.
    pub fn permanent_path(&self, name: &str) -> PathBuf {
        self.0.with_file_name(name)
    }

    /// Returns a key that is a hash of all of `parts`, and of botfield's version.
    pub fn key(parts: &[&[u8]]) -> String {
        let mut hash = xxhash_rust::xxh64::Xxh64::new(0);
        for part in parts.iter().chain([&env!("CARGO_PKG_VERSION").as_bytes()]) {
            hash.update(&(part.len() as u64).to_le_bytes());
            hash.update(part);
        }
        format!("{:016x}", hash.digest())
    }

    /// Returns the folder for `key`, and calls `fill` to make its contents if it is new.
    ///
    /// `fill` works in a temporary folder, which is renamed only on success. So concurrent or
    /// interrupted commands never leave half an entry. The inner error is for input that `fill`
    /// rejects, such as code that doesn't compile. The outer one is for any other failure.
    pub fn entry<E>(
        &self,
        key: &str,
        fill: impl FnOnce(&Path) -> Result<Result<(), E>>,
    ) -> Result<Result<PathBuf, E>> {
        let folder = self.0.join(key);
        if !folder.is_dir() {
            self.remove_old_entries();
            let temporary =
                tempfile::tempdir_in(&self.0).map_err(|error| unwritable(&self.0, &error))?;
            if let Err(refusal) = fill(temporary.path())? {
                return Ok(Err(refusal));
            }
            // The rename also fails if another command has just made the same entry, which is fine.
            if let Err(error) = std::fs::rename(temporary.path(), &folder)
                && !folder.is_dir()
            {
                return Err(unwritable(&folder, &error));
            }
        }
        let _ = std::fs::write(folder.join(LAST_USED_FILE), []);
        Ok(Ok(folder))
    }

    fn remove_old_entries(&self) {
        for entry in std::fs::read_dir(&self.0).into_iter().flatten().flatten() {
            let used = entry.path().join(LAST_USED_FILE).metadata().or_else(|_| entry.metadata());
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
            let marker = std::fs::File::create(old.join(LAST_USED_FILE)).unwrap();
            marker.set_modified(SystemTime::now() - LIFETIME * 2).unwrap();
        }
        entry("used");
        entry("new");
        assert!(used.exists() && !unused.exists());
    }
}
