//! The file with the secret key that signs the commands to an installation's WiFi robots. It is
//! separate from the site file, which describes that installation, so that the site file can be
//! passed around.

use std::io::Write;
use std::path::{Path, PathBuf};

use botfield_core::files::{Document, folder_of, unwritable};
use botfield_core::{Error, Invalid, Result};
use botfield_firmware_core::Key;
use serde::Deserialize;

/// The path of a site's key file, which may not exist yet.
pub struct KeyFile(pub PathBuf);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    key: String,
}

impl KeyFile {
    /// Returns the key file of a site file: the same path with the extension `key`.
    pub fn beside(site_file: &Path) -> Self {
        Self(site_file.with_extension("key"))
    }

    fn path(&self) -> &Path {
        &self.0
    }

    /// Reads the key, or returns `None` if there is no file. Fails if the file is damaged.
    pub fn load(&self) -> Result<Option<Key>> {
        if !self.path().exists() {
            return Ok(None);
        }
        let document = Document::read(self.path())?;
        let Contents { key } = document.decode()?;
        let number = u128::from_str_radix(&key, 16).ok().filter(|_| key.len() == 32);
        let fix = "restore the file; or delete it, and configure every robot again";
        let damaged =
            || document.error_for(Invalid::new("key", "this is not 32 hexadecimal digits", fix));
        Ok(Some(Key(number.ok_or_else(damaged)?.to_be_bytes())))
    }

    /// Reads the key, or else generates one and saves it in a file that only its owner can read.
    pub fn load_or_create(&self) -> Result<Key> {
        if let Some(key) = self.load()? {
            return Ok(key);
        }
        let mut key = [0; 16];
        getrandom::fill(&mut key)
            .map_err(|error| Error::failure(format!("no key can be made: {error}")))?;
        let create = || {
            let mut temporary_file = tempfile::NamedTempFile::new_in(folder_of(self.path()))?;
            let digits = u128::from_be_bytes(key);
            write!(
                temporary_file,
                "# Whoever has this can drive the site's robots over WiFi.\nversion: 1\nkey: \"{digits:032x}\"\n"
            )?;
            temporary_file.as_file().sync_all()?;
            temporary_file.persist_noclobber(self.path()).map_err(|error| error.error)
        };
        create().map(|_| Key(key)).map_err(|error| unwritable(self.path(), &error))
    }
}
