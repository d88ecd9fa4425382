//! Picks a strategy from a folder's files. Only the files of its own language can get it refused.

use std::collections::BTreeMap;
use std::path::PathBuf;

use botfield_core::Result;
use botfield_core::files::source_text;

use super::selection::{check_paths, language_of};
use super::{MAX_BYTES, MAX_FILES, Sources, main_file, too_large};

/// Picks the strategy in the folder called `name`. `entries` has each file's relative path, and
/// what `read` needs to get its contents.
pub(super) fn pick<T>(
    name: &str,
    mut entries: Vec<(String, T)>,
    mut read: impl FnMut(&str, T) -> Result<Vec<u8>>,
) -> Result<Sources> {
    entries.sort_by_cached_key(|(path, _)| main_file::order(name, path));
    let mut paths = Vec::new();
    let mut texts = BTreeMap::new();
    // What is wrong with a file is kept until the strategy's language is known.
    let mut errors = Vec::new();
    let mut totals = BTreeMap::<_, (usize, usize)>::new();
    for (path, entry) in entries {
        let Some(language) = language_of(&path) else { continue };
        paths.push(path.clone());
        let (count, size) = totals.entry(language.extension()).or_default();
        *count += 1;
        let has_room = *count <= MAX_FILES && *size <= MAX_BYTES;
        let bytes = if has_room { read(&path, entry) } else { Err(too_large()) };
        *size += bytes.as_ref().map_or(0, Vec::len);
        match bytes {
            Err(error) => errors.push((path, error)),
            Ok(_) if *size > MAX_BYTES => errors.push((path, too_large())),
            Ok(bytes) => {
                let text =
                    source_text(&path, &bytes, language.comments()).unwrap_or_else(|error| {
                        errors.push((path.clone(), error));
                        String::from_utf8_lossy(&bytes).into()
                    });
                texts.insert(path, text);
            }
        }
    }
    let found = main_file::find(name, &texts);
    let matters = |path: &str| {
        // A file that couldn't be read may be the true main file.
        let is_unread = !texts.contains_key(path);
        found.as_ref().map_or(is_unread, |(language, main)| {
            language_of(path) == Some(*language)
                || (is_unread && main_file::order(name, path) <= main_file::order(name, main))
        })
    };
    if let Ok((language, _)) = &found {
        check_paths(paths.iter().filter(|path| language_of(path) == Some(*language)))?;
    }
    if let Some((_, error)) = errors.into_iter().find(|(path, _)| matters(path)) {
        return Err(error);
    }
    let (language, main) = found?;
    texts.retain(|path, _| language_of(path) == Some(language));
    Ok(Sources { language, main, files: texts, is_folder: true, folder: PathBuf::new() })
}
