//! The one place where files that people write are read, and where ours are written.

mod bitmap;
mod cache;
mod comments;
mod document;
mod foreign;
#[cfg(any(test, feature = "testing"))]
pub mod fuzz;
mod keeping;
mod lenient;
mod list;
mod locate;
mod numpy;
mod sheet;
mod table;
mod text;
mod yaml_limits;

use std::io::{ErrorKind, Write};
use std::path::Path;

pub use bitmap::{decode_bitmap, find_named, read_bitmap, read_transparent_bitmap};
pub use cache::Cache;
pub use comments::Comments;
pub use document::Document;
pub use keeping::{
    Backup, keep, keep_unless_repeatable, mark_repeatable, write_keeping, write_repeatable,
};
pub use list::{List, Wanted};
pub use numpy::{Array, read_arrays};
pub use table::{Column, Row, Table};
pub use text::{read as read_text, read_bytes, read_lossy, read_source, source_text};

use crate::{Error, Result};

/// Explains why a file that the user named can't be opened.
pub fn unreadable(path: &Path, error: &std::io::Error) -> Error {
    let (cause, fix) = match error.kind() {
        ErrorKind::NotFound => ("there is no such file".into(), "check its name and folder"),
        ErrorKind::IsADirectory => ("this is a folder".into(), "name a file inside it"),
        ErrorKind::NotADirectory => ("a file stands where a folder must".into(), "name a folder"),
        ErrorKind::PermissionDenied => ("you may not read it".into(), "check its permissions"),
        _ => (error.to_string(), "check that it is a file that you can read"),
    };
    Error::input(cause).about(path.display()).hint(fix)
}

/// Explains why a file that the user named can't be written.
pub fn unwritable(path: &Path, error: &std::io::Error) -> Error {
    let cause = format!("can't write {}", path.display());
    match error.kind() {
        ErrorKind::NotFound => Error::input(format!("{cause}: there is no such folder"))
            .hint("create its folder first"),
        ErrorKind::StorageFull => Error::failure(format!("{cause}: the disk is full"))
            .hint("free some space on that disk"),
        kind => Error::input(format!("{cause}: {kind}"))
            .hint("name a file in a folder that you may write to"),
    }
}

/// With those above it, unless it is there.
pub fn make_folder(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists | ErrorKind::NotADirectory => {
            let error = Error::input("a file is in the way of this folder");
            error.about(folder.display()).hint("name another folder")
        }
        _ => unwritable(folder, &error),
    })
}

/// The folder that holds `path`.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A new file in the folder of `path`, which can later take its place in one step.
pub fn draft_beside(path: &Path) -> std::io::Result<tempfile::NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".botfield-");
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    builder.tempfile_in(folder_of(path))
}

/// Fails now if `path` couldn't be written at the end of long work.
pub fn check_writable(path: &Path) -> Result<()> {
    let is_free = if path.is_dir() {
        Err(ErrorKind::IsADirectory.into())
    } else {
        draft_beside(path).map(drop)
    };
    is_free.map_err(|error| unwritable(path, &error))
}

pub fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// Writes the whole file or leaves what was there.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> std::io::Result<()> {
        let mut draft = draft_beside(path)?;
        draft.write_all(bytes)?;
        draft.as_file().sync_all()?;
        draft.persist(path).map(drop).map_err(|error| error.error)
    };
    write().map_err(|error| unwritable(path, &error))
}
