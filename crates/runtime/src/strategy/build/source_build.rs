//! The steps that every language's build shares: writing the SDK and the source into the cache, and
//! compiling the SDK once.
//!
//! The source is a strategy's file. The SDK is botfield's code in that language, which connects the
//! strategy to a match.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use botfield_core::files::{Cache, unwritable};
use botfield_core::{Fault, Result};
use tracing::info;

use super::tool;

/// The file in a cache entry that holds the compiler's warnings.
const WARNINGS_FILE: &str = "warnings.txt";

/// Embedded files, each as its relative path with forward slashes and its text.
pub(super) type Files = &'static [(&'static str, &'static str)];

/// Lists the files for a sandboxed command: `files` with `folder` before each name, and then
/// `more`.
pub(super) fn sandbox_files<const N: usize>(
    folder: &str,
    files: Files,
    more: [(&str, Vec<u8>); N],
) -> Vec<(String, std::borrow::Cow<'static, [u8]>)> {
    let files =
        files.iter().map(|(name, text)| (format!("{folder}{name}"), text.as_bytes().into()));
    files.chain(more.map(|(name, bytes)| (name.into(), bytes.into()))).collect()
}

/// One source file to build. It is read once, so editing it never affects a running league.
pub(super) struct SourceBuild<'a> {
    /// The path as the user gave it, which is how errors should name the file.
    pub path: &'a Path,
    pub source: String,
    /// Whether to build for a debugger, with symbols and no optimisation.
    pub is_debugged: bool,
    pub cache: Cache,
}

/// The executable and its arguments, or the fault of a source that doesn't compile.
pub(super) type Built = Result<(PathBuf, Vec<OsString>), Fault>;

impl SourceBuild<'_> {
    /// Returns the cache folder for this source, SDK and compiler. If the folder is new, it gets
    /// the SDK's files and `source` under the name `file_name`, and then `compile` runs on it. The
    /// compiler's warnings are shown at every use, since they often point to a bug in the strategy.
    pub fn build_cached(
        &self,
        sdk: Files,
        compiler_fingerprint: &str,
        (file_name, source): (&str, &str),
        compile: impl FnOnce(&Path) -> Result<Result<String, Fault>>,
    ) -> Result<Result<PathBuf, Fault>> {
        let mode = [u8::from(self.is_debugged)];
        let path = self.path.as_os_str().as_encoded_bytes();
        let texts = sdk
            .iter()
            .map(|(_, text)| *text)
            .chain([compiler_fingerprint, source])
            .map(str::as_bytes);
        let entry = self.cache.entry(
            &Cache::key(&texts.chain([path, &mode]).collect::<Vec<_>>()),
            |folder| {
                write_files(folder, &[sdk, &[(file_name, source)]].concat())?;
                Ok(compile(folder)?
                    .map(|warnings| _ = std::fs::write(folder.join(WARNINGS_FILE), warnings)))
            },
        )?;
        let diagnostics = match &entry {
            Ok(folder) => std::fs::read_to_string(folder.join(WARNINGS_FILE)).unwrap_or_default(),
            Err(fault) => fault.log.clone(),
        };
        if !diagnostics.is_empty() {
            info!("{}", diagnostics.trim_end());
        }
        Ok(entry)
    }
}

/// Returns the cache folder that holds the compiled SDK, and compiles it on first use, which takes
/// several times as long as a strategy. `arguments` completes the `compiler` command for a folder.
pub(super) fn compiled_sdk(
    sdk: Files,
    compiler: impl Fn() -> Command,
    arguments: impl FnOnce(&mut Command, &Path),
) -> Result<PathBuf> {
    // rustup's `rustc` stays the same file when the compiler behind it changes, so the cache key
    // includes the version that it prints.
    let version = compiler().arg("--version").output().map(|ran| ran.stdout).unwrap_or_default();
    let mut command = compiler();
    let command_line = format!("{command:?}");
    let name = command.get_program().to_owned();
    let parts =
        sdk.iter().map(|(_, text)| text.as_bytes()).chain([command_line.as_bytes(), &version]);
    let entry =
        Cache::open_for_sdks()?.entry(&Cache::key(&parts.collect::<Vec<_>>()), |folder| {
            write_files(folder, sdk)?;
            arguments(&mut command, folder);
            Ok(tool::compile(command)?.map(drop))
        })?;
    entry.map_err(|fault| tool::cannot_compile_sdk(name.as_ref(), &fault))
}

pub(super) fn write_files(folder: &Path, files: &[(&str, &str)]) -> Result<()> {
    files.iter().try_for_each(|(name, text)| {
        let file = folder.join(name);
        std::fs::create_dir_all(file.parent().unwrap_or(folder))
            .and_then(|()| std::fs::write(&file, text))
            .map_err(|error| unwritable(&file, &error))
    })
}
