//! The files that anyone may fetch, such as botfield's own packages for a room with no internet.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};
use std::time::SystemTime;

use axum::body::Bytes;
use botfield_core::{Error, Result};
use serde::Serialize;

use super::locked;

/// In a contest's folder.
pub const DOWNLOADS: &str = "downloads";
/// From the executable's folder.
const INSTALLED: &str = "../share/botfield/downloads";
/// A file is in memory while it is being fetched.
const MAX_MIB: u64 = 512;

pub(super) struct Downloads {
    /// Of two files with one name, that of the earlier folder is offered.
    folders: Vec<PathBuf>,
    /// All who fetch a file at the same time share one copy, which goes with the last of them.
    in_flight: Mutex<HashMap<Offer, Weak<Vec<u8>>>>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub(super) struct Offer {
    name: String,
    /// Bytes.
    size: u64,
    #[serde(skip)]
    path: PathBuf,
    #[serde(skip)]
    modified: Option<SystemTime>,
}

struct Shared(Arc<Vec<u8>>);

impl AsRef<[u8]> for Shared {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Downloads {
    pub fn new(contest: &Path) -> Self {
        let installed = std::env::current_exe().map(|program| program.with_file_name(INSTALLED));
        let folders = [contest.join(DOWNLOADS)].into_iter().chain(installed).collect();
        Self { folders, in_flight: Mutex::default() }
    }

    /// The plain files, by name. Hidden ones are left out, and so is a link, which may lead anywhere.
    pub fn offers(&self) -> Vec<Offer> {
        let entries = self.folders.iter().flat_map(|folder| folder.read_dir()).flatten().flatten();
        let offers = entries.filter_map(|entry| {
            let file = entry.metadata().ok().filter(|file| file.is_file())?;
            let name =
                entry.file_name().into_string().ok().filter(|name| !name.starts_with('.'))?;
            Some(Offer {
                name,
                size: file.len(),
                path: entry.path(),
                modified: file.modified().ok(),
            })
        });
        let mut offers: Vec<Offer> = offers.collect();
        offers.sort_by(|a, b| a.name.cmp(&b.name));
        offers.dedup_by(|a, b| a.name == b.name);
        offers
    }

    /// `name` is only compared with those on offer, and never becomes a path.
    pub fn fetch(&self, name: &str) -> Result<Option<Bytes>> {
        let Some(offer) = self.offers().into_iter().find(|offer| offer.name == name) else {
            return Ok(None);
        };
        let refuse = |cause: String| {
            Error::failure(format!("the download `{name}` {cause}"))
                .hint("the organiser must replace it, or hand it out in another way")
        };
        if offer.size > MAX_MIB << 20 {
            return Err(refuse(format!("is over the limit of {MAX_MIB} MiB")));
        }
        let mut in_flight = locked(&self.in_flight);
        in_flight.retain(|_, copy| copy.strong_count() > 0);
        let read = || std::fs::read(&offer.path).map(Arc::new);
        let copy = in_flight.get(&offer).and_then(Weak::upgrade).map_or_else(read, Ok);
        let copy = copy.map_err(|error| refuse(format!("can't be read: {}", error.kind())))?;
        in_flight.insert(offer, Arc::downgrade(&copy));
        Ok(Some(Bytes::from_owner(Shared(copy))))
    }
}
