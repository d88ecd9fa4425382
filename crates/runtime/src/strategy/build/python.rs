//! Finds a Python interpreter, and prepares Python strategies to run with the embedded SDK.
//!
//! The SDK is the Python package that connects a strategy to a match. Its files are embedded in
//! botfield's executable. Untrusted strategies run in the sandbox.

use std::convert::Infallible;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use botfield_core::files::Cache;
use botfield_core::{Error, Result};

use super::source_build::write_files;
use super::{Built, Compiled, Files, SourceBuild, sandbox_files, tool};
use crate::strategy::Sources;
use crate::strategy::confine::{InstalledTool, SandboxCommand};

const SDK: Files = sdk_files!(folder: "python/botfield", prefix: "botfield/", suffix: "", names:
    "_advice.py", "_errors.py", "_lints.py", "_loader.py", "_names.py", "_syntax.py",
    "__init__.py", "_messages.py", "common.py", "duel.py", "fish.py", "general.py",
    "robomaster.py", "runner.py",
    "_geometry.py", "_helpers.py", "_navigation.py", "_planner.py", "_steering.py",
    "_first_tick.py", "_scene.py", "testing.py",
    "parameters.py",
    "referee/__init__.py", "referee/bodies.py", "referee/checks.py", "referee/drawing.py",
    "referee/host.py", "referee/layout.py", "referee/rules.py", "referee/zone.py";
);
/// The files that `botfield new` writes beside a strategy, for an editor's completion. They are
/// `.pyi` stubs, hence the suffix, so that their folder never hides the installed package.
pub(super) const EDITOR_FILES: Files = sdk_files!(
    folder: "python/botfield", prefix: "botfield/", suffix: "i", names:
    "__init__.py", "common.py", "duel.py", "fish.py", "general.py", "robomaster.py",
    "_advice.py",
    "parameters.py",
    "testing.py", "_scene.py",
    "_geometry.py", "_helpers.py", "_navigation.py", "_planner.py", "_steering.py",
    "referee/__init__.py", "referee/bodies.py", "referee/drawing.py", "referee/layout.py",
    "referee/checks.py", "referee/rules.py", "referee/zone.py";
);

/// The environment variables of a Python strategy. A fixed hash seed makes matches repeat. NumPy
/// gets one thread, since more would busy-wait and use up the strategy's CPU time.
pub(super) const ENVIRONMENT: [(&str, &str); 5] = [
    ("PYTHONHASHSEED", "0"),
    ("PYTHONUTF8", "1"),
    ("OPENBLAS_NUM_THREADS", "1"),
    ("OMP_NUM_THREADS", "1"),
    ("MKL_NUM_THREADS", "1"),
];

/// The code that starts the SDK's runner. It takes the working folder off the import path, where a
/// student's `random.py` would hide the standard library's. Its arguments are the SDK's folder, the
/// main file to run, the name that errors give that file, and whether it is a file or a folder.
const BOOTSTRAP: &str =
    "import sys; sys.path[0] = sys.argv[1]; from botfield.runner import main; main(*sys.argv[2:])";

/// Returns the Python interpreter, or `None` if there is none. The search is made only once.
pub(super) fn interpreter() -> Result<Option<PathBuf>> {
    const NAMES: &[&str] =
        if cfg!(windows) { &["py", "python", "python3"] } else { &["python3", "python"] };
    // Windows has a `python.exe` on the path even with no Python, which only advertises the Store.
    static FOUND: LazyLock<Result<Option<PathBuf>>> = LazyLock::new(|| {
        tool::find_working("BOTFIELD_PYTHON", NAMES, |python| {
            tool::run_for_paths(python, &["-V"]).is_ok()
        })
    });
    FOUND.clone()
}

/// Returns the Python interpreter, or an error that says how to install one.
pub fn required_interpreter() -> Result<PathBuf> {
    let missing = "there is no Python: install version 3.9 or newer from python.org, or name yours in BOTFIELD_PYTHON";
    interpreter()?.ok_or_else(|| Error::failure(missing))
}

/// Returns a folder in the cache from which plain Python can import the SDK.
pub fn sdk_folder() -> Result<PathBuf> {
    let texts: Vec<&[u8]> = SDK.iter().map(|(_, text)| text.as_bytes()).collect();
    let fill = |folder: &Path| write_files(folder, SDK).map(Ok::<(), Infallible>);
    let Ok(folder) = Cache::open()?.entry(&Cache::key(&texts), fill)?;
    Ok(folder)
}

/// Copies a strategy and the SDK into the cache, and returns the command that runs them.
pub(super) fn build(job: &SourceBuild<'_>) -> Result<Built> {
    let python = required_interpreter()?;
    let no_compiler = "";
    let compile_nothing = |_: &Path| Ok(Ok(String::new()));
    let sources = &job.sources;
    let copies: Vec<_> =
        sources.files().map(|(path, text)| (job.copy_of(path), text.into())).collect();
    let built = job.build_cached(SDK, no_compiler, &copies, compile_nothing)?;
    Ok(built.map(|built| {
        let folder = built.executable.with_file_name("");
        let main = folder.join(job.copy_of(sources.main()));
        let flags = ["-u", "-c", BOOTSTRAP].map(OsString::from);
        let paths = [folder, main, sources.shown(sources.main())].map(OsString::from);
        let arguments = [&flags[..], &paths, &[kind_of(sources).into()]].concat();
        Compiled { executable: python, arguments, ..built }
    }))
}

fn kind_of(sources: &Sources) -> &'static str {
    if sources.is_folder() { "folder" } else { "file" }
}

/// Finds the interpreter for the sandbox: the real program, and not a version manager's shim.
pub(super) fn find_for_sandbox() -> Result<InstalledTool> {
    // This prints the interpreter's path, and then its installation prefixes, a line each.
    const PRINT_PATHS: &str = "import os, sys; is_base = sys.prefix == sys.base_prefix; \
        print(os.path.realpath(sys.executable) if is_base else sys.executable, *{sys.prefix, sys.base_prefix}, sep='\\n')";
    static FOUND: LazyLock<Result<InstalledTool>> = LazyLock::new(|| {
        let mut paths = tool::run_for_paths(
            &required_interpreter()?,
            &["-I", "-X", "utf8", "-c", PRINT_PATHS],
        )?
        .into_iter();
        Ok(InstalledTool { program: paths.next().unwrap_or_default(), prefixes: paths.collect() })
    });
    FOUND.clone()
}

/// Describes the sandboxed run of a strategy.
pub(super) fn sandboxed_run(sources: &Sources) -> Result<SandboxCommand> {
    let main = sources.main();
    let arguments = ["-B", "-u", "-c", BOOTSTRAP, "sdk", main, main, kind_of(sources)];
    Ok(SandboxCommand {
        tool: find_for_sandbox()?,
        arguments: arguments.map(OsString::from).into(),
        files: sandbox_files("sdk/", SDK, sources.files().map(|(path, text)| (path, text.into()))),
    })
}
