//! Compiles Rust strategies with the embedded SDK, directly or in a sandbox.
//!
//! The SDK is the crate `botfield_strategy`, which connects a strategy to a match. Its files are
//! embedded in botfield's executable. A contest's server compiles untrusted sources in the sandbox.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use botfield_core::{Error, Result};
use tracing::info;

use super::{Built, Files, SourceBuild, compiled_sdk, line_table, sandbox_files, tool};
use crate::strategy::Sources;
use crate::strategy::confine::{InstalledTool, OUTPUT_FILE, SandboxCommand};

/// The Rust SDK's source files under the folder `$prefix`, and then any `$more` files.
macro_rules! rust_sdk_files {
    ($prefix:literal $(, $more:expr)*) => {
        sdk_files!(folder: "rust/src", prefix: $prefix, suffix: "", names:
            "advice.rs", "call_stack.rs",
            "lib.rs", "messages.rs", "record.rs", "reply.rs", "runner.rs",
            "navigation.rs", "navigation/geometry.rs", "navigation/planner.rs",
            "navigation/steering.rs", "duel/helpers.rs", "fish/helpers.rs", "general/helpers.rs",
            "robomaster/helpers.rs",
            "duel.rs", "duel/messages.rs", "fish.rs", "fish/messages.rs",
            "parameters.rs",
            "general.rs", "general/decode.rs", "general/messages.rs",
            "robomaster.rs", "robomaster/messages.rs";
            $($more),*
        )
    };
}

const SDK: Files = rust_sdk_files!("botfield/");
/// The files that `botfield new` writes beside a strategy, for an editor's completion.
pub(super) const EDITOR_FILES: Files = rust_sdk_files!(
    "botfield_strategy/src/",
    (
        "botfield_strategy/Cargo.toml",
        "[package]\nname = \"botfield_strategy\"\nversion = \"0.1.0\"\nedition = \"2021\"\n",
    ),
    (
        "Cargo.toml",
        "# For your editor alone: botfield compiles the strategy itself.\n\
         [package]\nname = \"strategy\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\n[lib]\npath = \"{file}\"\n\n\
         [dependencies]\nbotfield_strategy = { path = \"botfield_strategy\" }\n\n[workspace]\n",
    )
);
/// The line that is added after a strategy's source. Errors quote it, comment and all.
const ENTRY_POINT: &str = "fn main() { botfield_strategy::run::<Player, _>() } // botfield adds this line, and needs a `Player`";

/// The flag that keeps a table of lines where botfield can read one, and else no symbols.
const SYMBOLS_FLAG: &str =
    if line_table::IS_SUPPORTED { "-Cdebuginfo=line-tables-only" } else { "-Cstrip=symbols" };

/// Returns each of a strategy's files, with [`ENTRY_POINT`] after the main one.
fn with_entry(sources: &Sources) -> impl Iterator<Item = (&str, String)> {
    sources.files().map(|(path, text)| {
        (
            path,
            if path == sources.main() { format!("{text}\n{ENTRY_POINT}\n") } else { text.into() },
        )
    })
}

fn find_compiler() -> Result<PathBuf> {
    let missing = || Error::failure("there is no Rust compiler: install one from rustup.rs");
    tool::find("BOTFIELD_RUSTC", &["rustc"])?.ok_or_else(missing)
}

/// Compiles a strategy, or finds it in the cache.
pub(super) fn build(job: &SourceBuild<'_>) -> Result<Built> {
    let rustc = find_compiler()?;
    let sources = &job.sources;
    let files: Vec<_> = with_entry(sources).map(|(path, text)| (job.copy_of(path), text)).collect();
    let compiler = || {
        let mut command = Command::new(&rustc);
        command.arg("--edition=2021").args(if job.is_debugged {
            ["-Copt-level=0", "-g"]
        } else {
            ["-Copt-level=2", SYMBOLS_FLAG]
        });
        command
    };
    job.build_cached(SDK, &tool::fingerprint(&rustc), &files, |folder| {
        info!("Compiling {}", job.path.display());
        let sdk = compiled_sdk(SDK, compiler, |command, sdk| {
            command.arg(sdk.join("botfield/lib.rs")).arg("--out-dir").arg(sdk);
            command.args(["--crate-type=rlib", "--crate-name=botfield_strategy"]);
        })?;
        let mut strategy = compiler();
        strategy
            .arg(folder.join(job.copy_of(sources.main())))
            .args(["--crate-name=strategy", "--extern", "botfield_strategy", "-L"])
            .arg(sdk)
            .arg("-o")
            .arg(folder.join(tool::EXECUTABLE));
        // Remapping makes errors and panics name the student's files, and not the copies.
        let remapped = if sources.is_folder() { "" } else { sources.main() };
        let (copy, shown) = (folder.join(job.copy_of(remapped)), sources.shown(remapped));
        // The flag's value is `FROM=TO`, so it can't hold a path with `=` in it.
        if !shown.to_string_lossy().contains('=') {
            let remapping = [copy.as_os_str(), "=".as_ref(), shown.as_os_str()];
            strategy.arg("--remap-path-prefix").arg(OsString::from_iter(remapping));
        }
        tool::compile(strategy)
    })
}

/// Finds the compiler for the sandbox: the real program, and not rustup's proxy.
pub(super) fn find_for_sandbox() -> Result<InstalledTool> {
    let prefixes = tool::run_for_paths(&find_compiler()?, &["--print", "sysroot"])?;
    Ok(InstalledTool {
        program: prefixes.first().cloned().unwrap_or_default().join("bin/rustc"),
        prefixes,
    })
}

/// Returns the compiler's arguments in the sandbox, ending with `inputs`.
fn sandbox_arguments(inputs: &[&str]) -> Vec<OsString> {
    let mut flags = vec![
        "--edition=2021",
        "-Copt-level=2",
        SYMBOLS_FLAG,
        "-Ccodegen-units=1",
        "-o",
        OUTPUT_FILE,
    ];
    // A static program runs on any student's Linux, whatever libraries it has.
    flags.extend(cfg!(target_os = "linux").then_some("-Ctarget-feature=+crt-static"));
    flags.iter().chain(inputs).map(OsString::from).collect()
}

/// Describes the sandboxed compilation of the SDK into a library.
pub(super) fn sandboxed_sdk_build(tool: InstalledTool) -> SandboxCommand {
    let arguments = sandbox_arguments(&[
        "--crate-type=rlib",
        "--crate-name=botfield_strategy",
        "botfield/lib.rs",
    ]);
    SandboxCommand { tool, arguments, files: sandbox_files::<&str>("", SDK, []) }
}

/// Describes the sandboxed compilation of a strategy, which is linked with the library `sdk`.
pub(super) fn sandboxed_strategy_build(
    tool: InstalledTool,
    sdk: Vec<u8>,
    sources: &Sources,
) -> SandboxCommand {
    let inputs = with_entry(sources).map(|(path, text)| (path, text.into()));
    let inputs = inputs.chain([("botfield/libbotfield_strategy.rlib", sdk)]);
    let arguments = sandbox_arguments(&[
        "--crate-name=strategy",
        "--crate-type=bin",
        "--extern",
        "botfield_strategy",
        "-L",
        "botfield",
        sources.main(),
    ]);
    SandboxCommand { tool, arguments, files: sandbox_files("", SDK, inputs) }
}
