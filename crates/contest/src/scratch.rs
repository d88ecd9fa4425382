//! The contest server's temporary files, in a folder inside the contest's.

use std::path::{Path, PathBuf};

use botfield_core::Result;
use botfield_core::files::{make_folder, unwritable};

/// The folder for temporary files, which is emptied each time the server starts.
pub(crate) struct ScratchSpace(PathBuf);

impl ScratchSpace {
    /// Creates the scratch folder in `contest_folder`, and removes what an earlier run left there.
    pub fn create(contest_folder: &Path) -> Result<Self> {
        let path = std::path::absolute(contest_folder.join("scratch"))
            .map_err(|error| unwritable(contest_folder, &error))?;
        let _ = std::fs::remove_dir_all(&path);
        make_folder(&path)?;
        Ok(Self(path))
    }

    /// Creates a subfolder that is removed when it is dropped.
    pub fn temp_folder(&self) -> Result<tempfile::TempDir> {
        tempfile::tempdir_in(&self.0).map_err(|error| unwritable(&self.0, &error))
    }
}

/// Writes a temporary file. Unlike a result, it needn't be written atomically.
pub(crate) fn write_temp_file(path: &Path, bytes: &[u8]) -> Result<()> {
    std::fs::write(path, bytes).map_err(|error| unwritable(path, &error))
}
