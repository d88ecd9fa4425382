//! Lists and reads the source files in a strategy's folder on disk.

use std::path::{Path, PathBuf};

use botfield_core::files::{read_bytes, unreadable};
use botfield_core::{Error, Result};

use super::{MAX_ENTRIES, MAX_FILES, selection, too_large};

/// The size limit of one file, in mebibytes.
const MAX_FILE_MIB: u64 = 1;

/// Returns the files that a strategy is built from: the file itself, or a folder's source files.
pub fn source_paths(strategy: &Path) -> Vec<PathBuf> {
    if !strategy.is_dir() {
        return vec![strategy.into()];
    }
    list(strategy).unwrap_or_default().iter().map(|path| strategy.join(path)).collect()
}

/// Returns a folder's own name, also if the path is `.`.
pub(super) fn name_of(folder: &Path) -> String {
    let name = folder.file_name().map(Into::into);
    let name = name.or_else(|| Some(folder.canonicalize().ok()?.file_name()?.to_owned()));
    name.map_or("strategy".into(), |name| name.to_string_lossy().into())
}

/// Returns the relative path and the contents of each source file.
pub(super) fn read(folder: &Path) -> Result<Vec<(String, Vec<u8>)>> {
    let read_file =
        |path: String| Ok((path.clone(), read_bytes(&folder.join(path), MAX_FILE_MIB)?));
    list(folder)?.into_iter().map(read_file).collect()
}

/// Returns the source files' relative paths, in order. No link is followed, since a submission
/// would then carry off files that its author doesn't see in the folder.
fn list(folder: &Path) -> Result<Vec<String>> {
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
                if !kind.is_file() {
                    return Err(not_a_plain_file().with_subject(entry.path().display()));
                }
                found.push(path);
            }
            if entries_seen > MAX_ENTRIES || found.len() > MAX_FILES {
                return Err(too_large().with_subject(folder.display()));
            }
        }
    }
    found.sort();
    Ok(found)
}

pub(super) fn not_a_plain_file() -> Error {
    Error::input("this is a link, and not a plain file").hint("put a copy of the file in its place")
}
