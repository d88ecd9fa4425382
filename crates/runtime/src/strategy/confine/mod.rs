//! Confines untrusted code, which then has no network, none of the user's files, and limited
//! resources.

#[cfg_attr(
    not(all(
        target_os = "linux",
        target_endian = "little",
        any(target_arch = "x86_64", target_arch = "aarch64")
    )),
    path = "no_sandbox.rs"
)]
mod sandbox;
#[cfg(all(
    target_os = "linux",
    target_endian = "little",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
mod seccomp;

use std::borrow::Cow;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use botfield_core::Result;
use botfield_core::files::unwritable;
pub use sandbox::Sandbox;

/// The environment variable that, when set to 1, runs a `.bot` file without the sandbox. Such a
/// file is a strategy that was downloaded from a contest's server.
pub const UNCONFINED: &str = "BOTFIELD_UNCONFINED";

/// The only folder in which a confined compiler may write.
pub(super) const OUTPUT_FOLDER: &str = "out";
/// The file that a confined compiler must produce.
pub(super) const OUTPUT_FILE: &str = "out/made.exe";

/// The byte that the sandbox prints once it is set up, so that its own failure is never blamed on
/// the confined code.
pub(super) const READY_MARKER: u8 = 0x1e;

/// An installed compiler or interpreter.
#[derive(Debug, Clone, Default)]
pub(super) struct InstalledTool {
    pub program: PathBuf,
    /// The tool's installation prefixes, such as `/usr`. The sandbox exposes only their programs
    /// and libraries.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only Linux has a sandbox"))]
    pub prefixes: Vec<PathBuf>,
}

/// A command to run in the sandbox, with the files that it sees besides the system's programs and
/// libraries.
#[derive(Debug, Clone, Default)]
pub(super) struct SandboxCommand {
    pub tool: InstalledTool,
    pub arguments: Vec<OsString>,
    /// The path and contents of each file in the command's working folder.
    pub files: Vec<(String, Cow<'static, [u8]>)>,
}

impl SandboxCommand {
    /// Writes the files into `folder`, for a run without a sandbox.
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
