//! Lists and reads the source files in a strategy's folder on disk.

use std::path::{Path, PathBuf};

use botfield_core::files::{read_bytes, unreadable};
use botfield_core::{Error, Result};

use super::picking::pick;
use super::{MAX_ENTRIES, Sources, selection, too_large};
use crate::strategy::printable;

/// The size limit of one file, in mebibytes.
const MAX_FILE_MIB: u64 = 1;

/// Returns the files that a strategy is built from: the file itself, or a folder's source files.
pub fn source_paths(strategy: &Path) -> Vec<PathBuf> {
    if !strategy.is_dir() {
        return vec![strategy.into()];
    }
    let files = list(strategy).unwrap_or_default().into_iter();
    files.filter_map(|(path, is_plain)| is_plain.then(|| strategy.join(path))).collect()
}

/// Returns a folder's own name, also if the path is `.`.
pub(super) fn name_of(folder: &Path) -> String {
    let name = folder.file_name().map(Into::into);
    let name = name.or_else(|| Some(folder.canonicalize().ok()?.file_name()?.to_owned()));
    name.map_or("strategy".into(), |name| name.to_string_lossy().into())
}

/// Picks the strategy from a folder.
pub(super) fn read(folder: &Path) -> Result<Sources> {
    pick(&name_of(folder), list(folder)?, |path, is_plain| {
        if is_plain {
            read_bytes(&folder.join(path), MAX_FILE_MIB)
        } else {
            Err(not_a_plain_file(path))
        }
    })
}

/// Returns the source files' relative paths in order, and whether each is a plain file. No link is
/// followed, since a submission would then carry off files that its author doesn't see in the folder.
fn list(folder: &Path) -> Result<Vec<(String, bool)>> {
    let mut found = Vec::new();
    let mut pending = vec![String::new()];
    let mut entries_seen = 0;
    while let Some(prefix) = pending.pop() {
        let inner = folder.join(&prefix);
        for entry in inner.read_dir().map_err(|error| unreadable(&inner, &error))?.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let kind = entry.file_type().map_err(|error| unreadable(&entry.path(), &error))?;
            let path = format!("{prefix}{name}");
            entries_seen += 1;
            if kind.is_dir() {
                // A Python environment may have any name.
                if !selection::is_skipped(&name) && !entry.path().join("pyvenv.cfg").exists() {
                    pending.push(path + "/");
                }
            } else if selection::language_of(&path).is_some() {
                found.push((path, kind.is_file()));
            }
            if entries_seen > MAX_ENTRIES {
                return Err(too_large());
            }
        }
    }
    found.sort();
    Ok(found)
}

pub(super) fn not_a_plain_file(path: &str) -> Error {
    Error::input("this is a link, and not a plain file")
        .with_subject(printable(path))
        .hint("put a copy of the file in its place")
}
