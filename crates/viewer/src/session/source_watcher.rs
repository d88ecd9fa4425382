//! Notices when a strategy's file is saved.
//!
//! It looks at the files by their paths ten times a second. That works alike on every system, on
//! network drives, and with editors that save by renaming a new file over the old.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use botfield_runtime::parameters::strategy_path;
use botfield_runtime::strategy::source_paths;

/// How often the files are looked at. A change counts once it has stood for this long, so that a
/// file that is half written isn't played.
pub(super) const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// What shows that a file has been written.
#[derive(Debug, Clone, PartialEq, Eq)]
struct FileStamp {
    path: PathBuf,
    modified: Option<SystemTime>,
    length: u64,
}

/// Watches the files of a match's strategies.
pub struct SourceWatcher {
    strategies: Vec<PathBuf>,
    /// The files as they were last played.
    played: Option<Vec<FileStamp>>,
    /// The files at the last look, or `None` if one was missing.
    seen: Option<Vec<FileStamp>>,
}

impl SourceWatcher {
    /// Notes the files as they are now. Call this before they are built, so that a save during the
    /// build counts. Names that aren't files, such as `hunter`, are left out.
    pub fn new(named: &[PathBuf]) -> Self {
        let paths = named.iter().map(|named| strategy_path(named).to_owned());
        let strategies: Vec<PathBuf> = paths.filter(|path| path.exists()).collect();
        let played = stamps(&strategies);
        Self { strategies, seen: played.clone(), played }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.strategies.is_empty()
    }

    /// Looks at the files, and returns true once for each save.
    pub(super) fn poll(&mut self) -> bool {
        let before = std::mem::replace(&mut self.seen, stamps(&self.strategies));
        // Some editors move the old file away before they write the new one.
        let is_saved = self.seen.is_some() && self.seen == before && self.seen != self.played;
        if is_saved {
            self.played = before;
        }
        is_saved
    }
}

fn stamps(strategies: &[PathBuf]) -> Option<Vec<FileStamp>> {
    let stamp = |path: PathBuf| {
        let metadata = path.metadata().ok()?;
        Some(FileStamp { path, modified: metadata.modified().ok(), length: metadata.len() })
    };
    strategies.iter().flat_map(|strategy| source_paths(strategy)).map(stamp).collect()
}

#[cfg(test)]
mod tests {
    use std::fs::{rename, write};

    use super::*;

    #[test]
    fn a_save_counts_once_when_it_is_whole_however_the_editor_makes_it() {
        let folder = tempfile::tempdir().unwrap();
        let [file, spare] = ["mine.py", "mine.py~"].map(|name| folder.path().join(name));
        write(&file, "1").unwrap();
        let mut watcher = SourceWatcher::new(&[folder.path().join("mine.py:a=1"), "idle".into()]);
        let mut polls = |count| (0..count).map(|_| watcher.poll()).collect::<Vec<_>>();
        assert_eq!(polls(2), [false, false]);

        write(&file, "").unwrap();
        assert_eq!(polls(1), [false], "it is half written");
        write(&file, "22").unwrap();
        assert_eq!(polls(3), [false, true, false]);

        rename(&file, &spare).unwrap();
        assert_eq!(polls(3), [false; 3], "it has been moved away");
        write(&spare, "333").unwrap();
        rename(&spare, &file).unwrap();
        assert_eq!(polls(3), [false, true, false]);
    }
}
