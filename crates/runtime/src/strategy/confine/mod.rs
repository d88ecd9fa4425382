//! Keeps other people's code from the network, from everyone's files and from the whole computer.

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod filter;
#[cfg_attr(
    not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))),
    path = "no_sandbox.rs"
)]
mod sandbox;

use std::borrow::Cow;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use botfield_core::Result;
use botfield_core::files::unwritable;
pub use sandbox::Sandbox;

/// Set to 1, it lets a `.bot` file run as any program does.
pub const UNCONFINED: &str = "BOTFIELD_UNCONFINED";

/// The one folder in which a compiler may write, and what it must leave there.
pub(super) const OUT: &str = "out";
pub(super) const PRODUCT: &str = "out/made.exe";

/// The sandbox prints this once it stands, so that its own failure is never taken for the code's.
pub(super) const STANDS: u8 = 0x1e;

/// An installed compiler or interpreter.
#[derive(Debug, Clone, Default)]
pub(super) struct Tool {
    pub program: PathBuf,
    /// Where it is installed, of which only the programs and libraries are shown.
    pub prefixes: Vec<PathBuf>,
}

/// A command, and all that it gets to see beside the system's programs and libraries.
#[derive(Debug, Clone, Default)]
pub(super) struct Cell {
    pub tool: Tool,
    pub arguments: Vec<OsString>,
    /// In its working folder.
    pub files: Vec<(String, Cow<'static, [u8]>)>,
}

impl Cell {
    /// Writes its files, for a run without a sandbox.
    pub fn unpack(&self, folder: &Path) -> Result<()> {
        self.files.iter().try_for_each(|(name, bytes)| {
            let file = folder.join(name);
            let write = || {
                std::fs::create_dir_all(file.parent().unwrap_or(folder))?;
                std::fs::write(&file, bytes)?;
                #[cfg(unix)]
                std::fs::set_permissions(
                    &file,
                    std::os::unix::fs::PermissionsExt::from_mode(0o700),
                )?;
                Ok(())
            };
            write().map_err(|error| unwritable(&file, &error))
        })
    }
}
