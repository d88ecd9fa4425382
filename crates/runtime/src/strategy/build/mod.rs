//! Builds a strategy's file into a program that can be launched. Builds are cached.

/// Embeds source files of a strategy SDK, from `sdk/<folder>`, as a list of paths and texts. Each
/// path is the prefix, the file's name and the suffix. The entries after the semicolon are appended
/// as they are.
macro_rules! sdk_files {
    (
        folder: $folder:literal, prefix: $prefix:literal, suffix: $suffix:literal,
        names: $($name:literal),*; $($more:expr),*
    ) => {
        &[$((concat!($prefix, $name, $suffix), include_str!(concat!("../../../../../sdk/", $folder, "/", $name))),)* $($more),*]
    };
}

mod compiler_advice;
mod cpp;
mod language;
mod line_table;
mod lints;
mod package_builder;
mod program;
mod python;
mod rust;
mod source_build;
mod tool;

use std::path::{Path, PathBuf};

use botfield_core::files::{Cache, read_bytes, unreadable};
use botfield_core::{Error, Fault, Result};
pub use language::Language;
pub(super) use line_table::LineTable;
pub use package_builder::PackageBuilder;
use program::Launch;
pub use program::Program;
pub use python::{required_interpreter as python_interpreter, sdk_folder as python_sdk_folder};
use source_build::{Built, Compiled, Files, SourceBuild, compiled_sdk, sandbox_files};

use super::{NamedGame, Sources};

/// The size of the largest executable whose contents are hashed, in mebibytes.
const MAX_HASHED_MIB: u64 = 64;

/// Returns the hash by which a replay tells one version of a strategy from another.
fn content_hash(bytes: &[u8]) -> String {
    format!("{:016x}", xxhash_rust::xxh64::xxh64(bytes, 0))
}

/// Builds a source file or a folder, or finds an executable. The inner error is a source that doesn't compile.
pub(super) fn prepare(
    path: &Path,
    name: &str,
    is_debugged: bool,
) -> Result<Result<Program, Fault>> {
    // The fingerprint is a hash that changes whenever the strategy does.
    let mut game = None;
    let (built, fingerprint, content_hash) = match Sources::read(path)? {
        None => (
            Ok(Compiled { executable: find_executable(path)?, ..Compiled::default() }),
            Cache::key(&[tool::fingerprint(path).as_bytes()]),
            // An executable that can't be read can still be run.
            read_bytes(path, MAX_HASHED_MIB).map(|bytes| content_hash(&bytes)).unwrap_or_default(),
        ),
        Some(sources) => {
            let language = sources.language;
            game = NamedGame::in_source(language, sources.main_text()).name();
            let source = sources.to_text();
            let job = SourceBuild { path, sources, is_debugged, cache: Cache::open()? };
            let build = match language {
                Language::Cpp => cpp::build,
                Language::Python => python::build,
                Language::Rust => rust::build,
            };
            let source = source.as_bytes();
            (build(&job)?, Cache::key(&[source]), content_hash(source))
        }
    };
    Ok(built.map(|Compiled { executable, arguments, lines, warnings }| Program {
        lines: lines.into(),
        warnings,
        name: name.into(),
        game,
        launch: Launch::Plain { executable, arguments, folder: None },
        fingerprint,
        content_hash,
        is_debugged,
        is_muted: false,
        shuffles_memory: false,
        parameters: Default::default(),
    }))
}

/// Returns the absolute path of an executable file, and fails for any other file.
fn find_executable(path: &Path) -> Result<PathBuf> {
    let absolute = std::path::absolute(path).map_err(|error| unreadable(path, &error))?;
    which::which(absolute).map_err(|_| {
        let error = Error::input("this is neither a source file nor an executable")
            .with_subject(path.display());
        let error = error.hint(
            "name a .py, .cpp or .rs file, or a program that speaks the protocol, such as a script \
             that runs java",
        );
        if cfg!(unix) {
            error.hint(format!("if it is a program, run: chmod +x {}", path.display()))
        } else {
            error
        }
    })
}
