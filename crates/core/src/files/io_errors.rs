//! Turns I/O errors into messages with a cause and a fix.

use std::io::ErrorKind;
use std::path::Path;

use crate::Error;

/// Explains why a file that the user named can't be opened.
pub fn unreadable(path: &Path, error: &std::io::Error) -> Error {
    let (cause, fix) = match error.kind() {
        ErrorKind::NotFound => ("there is no such file".into(), "check its name and folder"),
        ErrorKind::IsADirectory => ("this is a folder".into(), "name a file inside it"),
        ErrorKind::NotADirectory => ("a file stands where a folder must".into(), "name a folder"),
        ErrorKind::PermissionDenied => ("you may not read it".into(), "check its permissions"),
        _ => (error.to_string(), "check that it is a file that you can read"),
    };
    Error::input(cause).with_subject(path.display()).hint(fix)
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
