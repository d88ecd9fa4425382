//! Decides which files in a folder are a strategy's source, and which paths are safe to write.

use std::collections::BTreeSet;

use botfield_core::{Error, Result};

use super::{MAX_FILES, too_large};
use crate::strategy::{Language, printable};

/// The folders that tools make, and those that `botfield new` writes for an editor. The team's page
/// has this list too, so as not to send them.
const SKIPPED_FOLDERS: [&str; 10] = [
    "__pycache__",
    "__MACOSX",
    "target",
    "out",
    "CMakeFiles",
    "venv",
    "site-packages",
    "node_modules",
    "botfield",
    "botfield_strategy",
];
const HEADER_EXTENSIONS: [&str; 5] = ["h", "hpp", "hh", "hxx", "inc"];
const MAX_PATH_BYTES: usize = 150;

/// Returns whether a file or a folder with this name is left out, with all that is in it.
pub(super) fn is_skipped(name: &str) -> bool {
    (name.starts_with('.') && name != "..") || SKIPPED_FOLDERS.contains(&name)
}

/// Returns the language of the file at a relative path, or `None` if it is no strategy's source.
pub(super) fn language_of(path: &str) -> Option<Language> {
    let name = path.rsplit('/').next()?;
    let is_sdks = |(sdk_path, _): &(&str, &str)| path.ends_with(sdk_path);
    let is_for_unit_tests =
        (name.starts_with("test_") && name.ends_with(".py")) || name == "botfield.py";
    if path.split('/').any(is_skipped)
        || is_for_unit_tests
        || Language::Cpp.editor_files().iter().any(is_sdks)
    {
        return None;
    }
    let is_header = HEADER_EXTENSIONS.contains(&name.rsplit_once('.')?.1.to_lowercase().as_str());
    Language::of(name.as_ref()).or(is_header.then_some(Language::Cpp))
}

/// Fails unless every path stays inside its folder, is harmless to a compiler, and can exist beside
/// the others on every system.
pub(super) fn check_paths<'a>(paths: impl Iterator<Item = &'a String>) -> Result<()> {
    let is_plain = |name: &str| {
        name.starts_with(|first: char| first.is_alphanumeric() || first == '_')
            && name.chars().all(|letter| letter.is_alphanumeric() || "_-+. ()".contains(letter))
    };
    let mut seen = BTreeSet::new();
    for path in paths {
        let refuse = |cause: &str, fix: &str| {
            Err(Error::input(format!("`{:.MAX_PATH_BYTES$}` {cause}", printable(path))).hint(fix))
        };
        if path.starts_with('/') || path.split('/').any(|name| name == "..") {
            return refuse("leads out of the folder", "move the file into the folder");
        } else if path.len() > MAX_PATH_BYTES || !path.split('/').all(is_plain) {
            return refuse("is not a plain path", "use up to 150 letters, digits, `_` and `-`");
        } else if !seen.insert(path.to_lowercase()) {
            return refuse("is there twice, if letter case is ignored", "rename one of them");
        } else if seen.len() > MAX_FILES {
            return Err(too_large());
        }
    }
    let mut folders =
        seen.iter().flat_map(|path| path.match_indices('/').map(|(at, _)| &path[..at]));
    match folders.find(|folder| seen.contains(*folder)) {
        Some(both) => {
            Err(Error::input(format!("`{both}` is a file and a folder")).hint("rename one"))
        }
        None => Ok(()),
    }
}
