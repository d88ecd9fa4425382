//! Writes files that hold tokens, so that only their owner can read them.

use std::io::Write;
use std::path::Path;

use botfield_core::Result;
use botfield_core::files::{folder_of, unwritable};

/// Writes a file atomically. It begins as a temporary file, and keeps that file's owner-only
/// permissions.
pub(super) fn write_secret(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let mut temporary = tempfile::NamedTempFile::new_in(folder_of(path))?;
        temporary.write_all(bytes)?;
        Ok(temporary.persist(path).map(drop)?)
    };
    write().map_err(|error| unwritable(path, &error))
}
