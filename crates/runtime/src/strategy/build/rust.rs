//! Rust strategies.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use botfield_core::{Error, Result};
use tracing::info;

use super::{Built, Files, Job, cell_files, compiled_sdk, tool};
use crate::strategy::confine::{Cell, PRODUCT, Tool};

const SDK: Files = sdk_files!("rust/src", "sdk/", "": "lib.rs", "duel.rs", "fish.rs", "robomaster.rs", "runner.rs";);
pub(super) const EDITOR_FILES: Files = sdk_files!("rust/src", "botfield_strategy/src/", "": "lib.rs", "duel.rs", "fish.rs", "robomaster.rs", "runner.rs";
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
const ENTRY: &str = "fn main() { botfield_strategy::run::<Player, _>() } // botfield adds this line, and needs a `Player`";

fn compiler() -> Result<PathBuf> {
    let missing = || Error::failure("there is no Rust compiler: install one from rustup.rs");
    tool::find("BOTFIELD_RUSTC", &["rustc"])?.ok_or_else(missing)
}

pub(super) fn build(job: &Job<'_>) -> Result<Built> {
    let rustc = compiler()?;
    let copy = format!("{}\n{ENTRY}\n", job.source);
    let compiler = || {
        let mut command = Command::new(&rustc);
        command.arg("--edition=2021").args(if job.is_debugged {
            ["-Copt-level=0", "-g"]
        } else {
            ["-Copt-level=2", "-Cstrip=symbols"]
        });
        command
    };
    let folder = job.entry(SDK, &tool::identity(&rustc), ("strategy.rs", &copy), |folder| {
        info!("Compiling {}", job.path.display());
        let sdk = compiled_sdk(SDK, compiler, |command, sdk| {
            command.arg(sdk.join("sdk/lib.rs")).arg("--out-dir").arg(sdk);
            command.args(["--crate-type=rlib", "--crate-name=botfield_strategy"]);
        })?;
        // Errors and panics then name the student's file, and not this copy.
        let rename: OsString =
            [folder.join("strategy.rs").as_os_str(), "=".as_ref(), job.path.as_os_str()]
                .into_iter()
                .collect();
        let mut strategy = compiler();
        strategy
            .arg(folder.join("strategy.rs"))
            .args(["--extern", "botfield_strategy", "-L"])
            .arg(sdk)
            .arg("-o")
            .arg(folder.join(tool::EXECUTABLE));
        if !job.path.to_string_lossy().contains('=') {
            strategy.arg("--remap-path-prefix").arg(rename);
        }
        tool::compile(strategy)
    })?;
    Ok(folder.map(|folder| (folder.join(tool::EXECUTABLE), Vec::new())))
}

/// The compiler itself, and not rustup's stand-in for it.
pub(super) fn installed() -> Result<Tool> {
    let prefixes = tool::ask(&compiler()?, &["--print", "sysroot"])?;
    Ok(Tool { program: prefixes.first().cloned().unwrap_or_default().join("bin/rustc"), prefixes })
}

fn arguments(inputs: &[&str]) -> Vec<OsString> {
    let mut flags = vec![
        "--edition=2021",
        "-Copt-level=2",
        "-Cstrip=symbols",
        "-Ccodegen-units=1",
        "-o",
        PRODUCT,
    ];
    // Linked statically, it runs on a student's Linux whatever its libraries.
    flags.extend(cfg!(target_os = "linux").then_some("-Ctarget-feature=+crt-static"));
    flags.iter().chain(inputs).map(OsString::from).collect()
}

pub(super) fn sdk_cell(tool: Tool) -> Cell {
    let arguments =
        arguments(&["--crate-type=rlib", "--crate-name=botfield_strategy", "sdk/lib.rs"]);
    Cell { tool, arguments, files: cell_files("", SDK, []) }
}

pub(super) fn strategy_cell(tool: Tool, sdk: Vec<u8>, file: &str, source: &str) -> Cell {
    let own =
        [(file, format!("{source}\n{ENTRY}\n").into()), ("sdk/libbotfield_strategy.rlib", sdk)];
    let arguments = arguments(&[
        "--crate-name=strategy",
        "--crate-type=bin",
        "--extern",
        "botfield_strategy",
        "-L",
        "sdk",
        file,
    ]);
    Cell { tool, arguments, files: cell_files("", SDK, own) }
}
