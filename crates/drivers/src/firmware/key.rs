//! The secret that a site shares with its robots on WiFi. It has a file of its own, so that the site
//! file can be passed around.

use std::io::Write;
use std::path::{Path, PathBuf};

use botfield_core::files::{Document, folder_of, unwritable};
use botfield_core::{Error, Invalid, Result};
use botfield_firmware_core::Key;
use serde::Deserialize;

pub struct KeyFile(pub PathBuf);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    key: String,
}

impl KeyFile {
    pub fn beside(site_file: &Path) -> Self {
        Self(site_file.with_extension("key"))
    }

    pub fn load(&self) -> Result<Option<Key>> {
        if !self.0.exists() {
            return Ok(None);
        }
        let document = Document::read(&self.0)?;
        let Contents { key } = document.decode()?;
        let number = u128::from_str_radix(&key, 16).ok().filter(|_| key.len() == 32);
        let fix = "restore the file; or delete it, and configure every robot again";
        let damaged =
            || document.blame(Invalid::new("key", "this is not 32 hexadecimal digits", fix));
        Ok(Some(Key(number.ok_or_else(damaged)?.to_be_bytes())))
    }

    /// A new file is for its owner's eyes alone.
    pub fn load_or_create(&self) -> Result<Key> {
        if let Some(key) = self.load()? {
            return Ok(key);
        }
        let mut key = [0; 16];
        getrandom::fill(&mut key)
            .map_err(|error| Error::failure(format!("no key can be made: {error}")))?;
        let create = || {
            let mut draft = tempfile::NamedTempFile::new_in(folder_of(&self.0))?;
            let digits = u128::from_be_bytes(key);
            write!(
                draft,
                "# Whoever has this can drive the site's robots over WiFi.\nversion: 1\nkey: \"{digits:032x}\"\n"
            )?;
            draft.as_file().sync_all()?;
            draft.persist_noclobber(&self.0).map_err(|error| error.error)
        };
        create().map(|_| Key(key)).map_err(|error| unwritable(&self.0, &error))
    }
}
