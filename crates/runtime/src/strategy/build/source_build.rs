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

use super::{LineTable, compiler_advice, line_table, lints, tool};
use crate::strategy::Sources;

/// The file in a cache entry that holds the compiler's warnings.
const WARNINGS_FILE: &str = "warnings.txt";
/// The file in a cache entry that holds a compiled strategy's line table.
const LINES_FILE: &str = "lines.json";
/// The folder in a cache entry that holds the copies of the strategy's files.
pub(super) const COPIES_FOLDER: &str = "src";

/// Embedded files, each as its relative path with forward slashes and its text.
pub(super) type Files = &'static [(&'static str, &'static str)];

/// Lists the files for a sandboxed command: `files` with `folder` before each name, and then
/// `more`.
pub(super) fn sandbox_files<Name: Into<String>>(
    folder: &str,
    files: Files,
    more: impl IntoIterator<Item = (Name, Vec<u8>)>,
) -> Vec<(String, std::borrow::Cow<'static, [u8]>)> {
    let files =
        files.iter().map(|(name, text)| (format!("{folder}{name}"), text.as_bytes().into()));
    files.chain(more.into_iter().map(|(name, bytes)| (name.into(), bytes.into()))).collect()
}

/// One strategy to build. It is read once, so editing it never affects a running league.
pub(super) struct SourceBuild<'a> {
    /// The path as the user gave it, which is how errors should name the file.
    pub path: &'a Path,
    pub sources: Sources,
    /// Whether to build for a debugger, with symbols and no optimisation.
    pub is_debugged: bool,
    pub cache: Cache,
}

/// A strategy that has been built.
#[derive(Default)]
pub(super) struct Compiled {
    pub executable: PathBuf,
    pub arguments: Vec<OsString>,
    pub lines: LineTable,
    pub warnings: String,
}

/// What was built, or the fault of a source that doesn't compile.
pub(super) type Built = Result<Compiled, Fault>;

/// Adds botfield's advice to a compiler's warnings or errors.
pub(super) fn with_advice(
    sources: &Sources,
    compiled: Result<String, Fault>,
) -> Result<String, Fault> {
    match compiled {
        Ok(warnings) => Ok(warnings + &lints::find(sources)),
        Err(mut fault) => {
            compiler_advice::cut_repeated_errors(&mut fault.log);
            fault.log += &compiler_advice::find(sources, &fault.log);
            Err(fault)
        }
    }
}

impl SourceBuild<'_> {
    /// Returns the path in a cache entry of the copy of the strategy's file `path`. A lone file may
    /// have any name, so its copy gets a plain one.
    pub fn copy_of(&self, path: &str) -> String {
        if self.sources.is_folder() {
            format!("{COPIES_FOLDER}/{path}")
        } else {
            format!("{COPIES_FOLDER}/strategy.{}", self.sources.language.extension())
        }
    }

    /// Builds in the cache folder for these `files`, SDK and compiler. If the folder is new, it gets
    /// the SDK and the files, and then `compile` runs on it. The executable is expected there. The
    /// compiler's warnings are shown at every use, since they often point to a bug in the strategy.
    pub fn build_cached(
        &self,
        sdk: Files,
        compiler_fingerprint: &str,
        files: &[(String, String)],
        compile: impl FnOnce(&Path) -> Result<Result<String, Fault>>,
    ) -> Result<Built> {
        let mode = [u8::from(self.is_debugged)];
        let path = self.path.as_os_str().as_encoded_bytes();
        let own_files = files.iter().map(|(name, text)| (name.as_str(), text.as_str()));
        let files: Vec<(&str, &str)> = sdk.iter().copied().chain(own_files).collect();
        let texts = files.iter().flat_map(|(name, text)| [*name, *text]);
        let texts = texts.chain([compiler_fingerprint]).map(str::as_bytes);
        let entry = self.cache.entry(
            &Cache::key(&texts.chain([path, &mode]).collect::<Vec<_>>()),
            |folder| {
                write_files(folder, &files)?;
                let compiled = with_advice(&self.sources, compile(folder)?);
                self.save_lines(folder)?;
                Ok(compiled
                    .map(|warnings| _ = std::fs::write(folder.join(WARNINGS_FILE), warnings)))
            },
        )?;
        let built = entry.map(|folder| {
            let read = |name| std::fs::read_to_string(folder.join(name)).unwrap_or_default();
            let lines = serde_json::from_str(&read(LINES_FILE));
            Compiled {
                executable: folder.join(tool::EXECUTABLE),
                arguments: Vec::new(),
                lines: lines.unwrap_or_else(|_| LineTable::of_files(self.sources.shown_names())),
                warnings: read(WARNINGS_FILE),
            }
        });
        let diagnostics = built.as_ref().map_or_else(|fault| &fault.log, |it| &it.warnings);
        if !diagnostics.is_empty() {
            info!("{}", diagnostics.trim_end());
        }
        Ok(built)
    }

    /// Moves the line table out of the executable in `folder`, if there is one.
    fn save_lines(&self, folder: &Path) -> Result<()> {
        let executable = folder.join(tool::EXECUTABLE);
        let is_wanted = line_table::IS_SUPPORTED && !self.is_debugged;
        let Some(mut program) = is_wanted.then(|| std::fs::read(&executable).ok()).flatten() else {
            return Ok(());
        };
        let lines = LineTable::take_from(&mut program, &self.sources);
        let json = serde_json::to_vec(&lines).unwrap_or_default();
        std::fs::write(&executable, program)
            .and_then(|()| std::fs::write(folder.join(LINES_FILE), json))
            .map_err(|error| unwritable(folder, &error))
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
