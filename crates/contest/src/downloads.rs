//! The files that anyone may fetch from the contest server, such as botfield's own packages for a
//! room with no internet.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};
use std::time::SystemTime;

use axum::body::Bytes;
use botfield_core::{Error, Result};
use serde::Serialize;

use crate::mutex::locked;

/// The subfolder of a contest's folder whose files anyone may download.
pub const DOWNLOADS: &str = "downloads";
/// The downloads that are installed with botfield, relative to the executable's folder.
const INSTALLED_FOLDER: &str = "../share/botfield/downloads";
/// The size limit of a download, which is held in memory while it is being sent.
const MAX_MIB: u64 = 512;

/// Lists and reads the downloadable files.
pub(super) struct Downloads {
    /// The folders to search. If two files have the same name, the earlier folder wins.
    folders: Vec<PathBuf>,
    /// The contents of the files that are being sent. Concurrent requests share one copy, which is
    /// freed when the last of them ends.
    in_flight: Mutex<HashMap<DownloadFile, Weak<Vec<u8>>>>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub(super) struct DownloadFile {
    name: String,
    /// The file's size, in bytes.
    size: u64,
    #[serde(skip)]
    path: PathBuf,
    #[serde(skip)]
    modified: Option<SystemTime>,
}

/// Lets `Bytes` own a shared buffer without copying it.
struct SharedBytes(Arc<Vec<u8>>);

impl AsRef<[u8]> for SharedBytes {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Downloads {
    pub fn new(contest_folder: &Path) -> Self {
        let installed =
            std::env::current_exe().map(|program| program.with_file_name(INSTALLED_FOLDER));
        let folders = [contest_folder.join(DOWNLOADS)].into_iter().chain(installed).collect();
        Self { folders, in_flight: Mutex::default() }
    }

    /// Lists the regular files, sorted by name. Hidden files are left out, and so are symbolic
    /// links, which may lead anywhere.
    pub fn list(&self) -> Vec<DownloadFile> {
        let entries = self.folders.iter().flat_map(|folder| folder.read_dir()).flatten().flatten();
        let files = entries.filter_map(|entry| {
            let file = entry.metadata().ok().filter(|file| file.is_file())?;
            let name =
                entry.file_name().into_string().ok().filter(|name| !name.starts_with('.'))?;
            Some(DownloadFile {
                name,
                size: file.len(),
                path: entry.path(),
                modified: file.modified().ok(),
            })
        });
        let mut files: Vec<DownloadFile> = files.collect();
        files.sort_by(|a, b| a.name.cmp(&b.name));
        files.dedup_by(|a, b| a.name == b.name);
        files
    }

    /// Reads the file called `name`, if there is one. The name is only compared with the listed
    /// ones, and is never used as a path.
    pub fn fetch(&self, name: &str) -> Result<Option<Bytes>> {
        let Some(download) = self.list().into_iter().find(|download| download.name == name) else {
            return Ok(None);
        };
        let refuse = |cause: String| {
            Error::failure(format!("the download `{name}` {cause}"))
                .hint("the organiser must replace it, or hand it out in another way")
        };
        if download.size > MAX_MIB * 1024 * 1024 {
            return Err(refuse(format!("is over the limit of {MAX_MIB} MiB")));
        }
        let mut in_flight = locked(&self.in_flight);
        in_flight.retain(|_, copy| copy.strong_count() > 0);
        let read = || std::fs::read(&download.path).map(Arc::new);
        let copy = in_flight.get(&download).and_then(Weak::upgrade).map_or_else(read, Ok);
        let copy = copy.map_err(|error| refuse(format!("can't be read: {}", error.kind())))?;
        in_flight.insert(download, Arc::downgrade(&copy));
        Ok(Some(Bytes::from_owner(SharedBytes(copy))))
    }
}
