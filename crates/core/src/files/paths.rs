//! Small helpers for paths and folders.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::unwritable;
use crate::{Error, Result};

/// Creates a folder and any missing parents. It is no error if the folder exists.
pub fn make_folder(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists | ErrorKind::NotADirectory => {
            let error = Error::input("a file is in the way of this folder");
            error.with_subject(folder.display()).hint("name another folder")
        }
        _ => unwritable(folder, &error),
    })
}

/// Returns the folder that holds `path`, which is `.` for a bare file name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Returns whether two paths lead to the same existing file.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// Finds the file that another file in `folder` refers to as `name`.
///
/// Such a name may have been written on another system, or relative to a project's root. So it is
/// also tried from the two folders above, and by its last component in any letter case. If nothing
/// is found, the name is joined to `folder`.
pub fn find_named(folder: &Path, name: &str) -> PathBuf {
    let name = PathBuf::from(name.replace('\\', "/"));
    let above = ["", "..", "../.."].iter().map(|up| folder.join(up).join(&name));
    let beside = std::fs::read_dir(folder).into_iter().flatten().flatten().filter(|entry| {
        name.file_name().is_some_and(|last| last.eq_ignore_ascii_case(entry.file_name()))
    });
    let mut candidates = above.chain(beside.map(|entry| entry.path()));
    candidates.find(|candidate| candidate.is_file()).unwrap_or_else(|| folder.join(&name))
}
