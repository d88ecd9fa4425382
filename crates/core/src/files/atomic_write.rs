//! Writes files atomically, by renaming a temporary file over them.

use std::io::{ErrorKind, Write};
use std::path::Path;

use super::{folder_of, unwritable};
use crate::Result;

/// Creates a temporary file in the folder of `path`, so that it can later be renamed to `path`.
pub fn temp_file_beside(path: &Path) -> std::io::Result<tempfile::NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".botfield-");
    // A temporary file is private by default. This gives it the permissions of any new file.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    builder.tempfile_in(folder_of(path))
}

/// Checks that `path` can be written, so that long work doesn't fail only at its end.
pub fn check_writable(path: &Path) -> Result<()> {
    let attempt = if path.is_dir() {
        Err(ErrorKind::IsADirectory.into())
    } else {
        temp_file_beside(path).map(drop)
    };
    attempt.map_err(|error| unwritable(path, &error))
}

/// Writes a file atomically: on failure, whatever was at `path` stays as it was.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> std::io::Result<()> {
        let mut temporary = temp_file_beside(path)?;
        temporary.write_all(bytes)?;
        temporary.as_file().sync_all()?;
        temporary.persist(path).map(drop).map_err(|error| error.error)
    };
    write().map_err(|error| unwritable(path, &error))
}
