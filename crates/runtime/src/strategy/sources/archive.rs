//! Reads the source files in a zip archive, which is untrusted, and writes such an archive.

use std::io::{Cursor, Read, Write};

use botfield_core::{Error, Result};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::folder::not_a_plain_file;
use super::picking::pick;
use super::{MAX_BYTES, MAX_ENTRIES, Sources, too_large};
use crate::strategy::printable;

fn damaged(error: impl std::fmt::Display) -> Error {
    Error::input(format!("the zip file can't be read: {}", printable(&error.to_string())))
        .hint("zip the folder again, with no password")
}

/// Picks the strategy from an archive of the folder called `name`.
pub(super) fn read(name: &str, bytes: &[u8]) -> Result<Sources> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    if archive.len() > MAX_ENTRIES {
        return Err(too_large());
    }
    let mut paths = Vec::new();
    for index in 0..archive.len() {
        // Windows PowerShell writes backslashes.
        let path = archive
            .by_index_raw(index)
            .map_err(damaged)?
            .name()
            .map_err(damaged)?
            .replace('\\', "/");
        if !path.starts_with("__MACOSX/") && !path.ends_with('/') {
            paths.push((index, path.trim_start_matches("./").to_owned()));
        }
    }
    // An archive of a folder has its name before every path, and that may be any name at all.
    while let Some(top) = paths.first().and_then(|(_, path)| Some(&path[..=path.find('/')?]))
        && !["/", "../"].contains(&top)
        && paths.iter().all(|(_, path)| path.starts_with(top))
    {
        let length = top.len();
        paths.iter_mut().for_each(|(_, path)| _ = path.drain(..length));
    }
    let entries = paths.into_iter().map(|(index, path)| (path, index)).collect();
    pick(name, entries, |path, index| {
        let file = archive.by_index(index).map_err(damaged)?;
        if file.is_symlink() {
            return Err(not_a_plain_file(path));
        }
        // The size that an archive states may be false, so it is the reading that is limited.
        let mut contents = Vec::new();
        file.take(MAX_BYTES as u64 + 1).read_to_end(&mut contents).map_err(damaged)?;
        Ok(contents)
    })
}

impl Sources {
    /// Returns a zip archive of the files.
    pub fn to_zip(&self) -> Result<Vec<u8>> {
        let write = || -> zip::result::ZipResult<_> {
            let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
            for (path, text) in self.files() {
                archive.start_file(path, SimpleFileOptions::default())?;
                archive.write_all(text.as_bytes())?;
            }
            Ok(archive.finish()?.into_inner())
        };
        write().map_err(|error| Error::failure(format!("no zip file can be made: {error}")))
    }
}
