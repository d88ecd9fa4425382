//! C++ strategies.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use botfield_core::{Error, Result};
use tracing::info;

use super::{Built, Files, Job, cell_files, compiled_sdk, python, tool};
use crate::strategy::confine::{Cell, PRODUCT, Tool};

const HEADERS: Files =
    sdk_files!("cpp", "", "": "Common/IWorld.h", "Common/RoboMaster.h", "Common/Fish.h";);
const SDK: Files = sdk_files!("cpp", "", "": "Runner.cpp", "Runner/Link.h", "Runner/Replying.h", "Runner/Duel.h", "Runner/RoboMaster.h", "Runner/Fish.h"; HEADERS[0], HEADERS[1], HEADERS[2]);
const ENTRY: &str = include_str!("../../../../../sdk/cpp/Entry.inc");
pub(super) const EDITOR_FILES: Files =
    &[HEADERS[0], HEADERS[1], HEADERS[2], ("compile_flags.txt", "-std=c++17\n-I.\n")];

/// Without fused multiplies a match is the same on every processor. The assertions turn an index
/// out of range into a message.
const FLAGS: [&str; 5] =
    ["-std=c++17", "-Wall", "-Wno-sign-compare", "-ffp-contract=off", "-D_GLIBCXX_ASSERTIONS"];
const SYSTEM_FLAGS: &[&str] = if cfg!(windows) { &["-static", "-lws2_32"] } else { &[] };

/// The program, and the arguments that make it a C++ compiler.
fn compiler() -> Result<(PathBuf, &'static [&'static str])> {
    if let Some(found) = tool::find("BOTFIELD_CXX", &["g++", "clang++", "c++", "zig"])? {
        let is_zig = found.file_stem().is_some_and(|name| name == "zig");
        return Ok((found, if is_zig { &["c++"] } else { &[] }));
    }
    let has_zig = |python: &PathBuf| {
        Command::new(python)
            .args(["-c", "import ziglang"])
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .status()
            .is_ok_and(|status| status.success())
    };
    let python = python::interpreter()?.filter(has_zig).ok_or_else(|| {
        let how = if cfg!(windows) {
            "winget install zig.zig"
        } else if cfg!(target_os = "macos") {
            "xcode-select --install"
        } else {
            "sudo apt install g++"
        };
        Error::failure(format!("there is no C++ compiler: run `{how}`, or `pip install ziglang`"))
    })?;
    Ok((python, &["-m", "ziglang", "c++"]))
}

pub(super) fn build(job: &Job<'_>) -> Result<Built> {
    let (program, arguments) = compiler()?;
    let shown = job.path.display().to_string();
    let copy = with_entry(&shown, &job.source);
    let compiler = || {
        let mut command = Command::new(&program);
        let mode = if job.is_debugged { ["-O0", "-g"] } else { ["-O2", "-g0"] };
        command.args(arguments).args(FLAGS).args(mode);
        command
    };
    let folder = job.entry(SDK, &tool::identity(&program), ("Strategy.cpp", &copy), |folder| {
        info!("Compiling {shown}");
        let sdk = compiled_sdk(SDK, compiler, |command, sdk| {
            command.arg("-c").arg(sdk.join("Runner.cpp")).arg("-I").arg(sdk);
            command.arg("-o").arg(sdk.join("runner.o"));
        })?;
        let mut command = compiler();
        command.args([folder.join("Strategy.cpp"), sdk.join("runner.o")]);
        command
            .arg("-I")
            .arg(folder)
            .arg("-o")
            .arg(folder.join(tool::EXECUTABLE))
            .args(SYSTEM_FLAGS);
        tool::compile(command)
    })?;
    Ok(folder.map(|folder| (folder.join(tool::EXECUTABLE), Vec::new())))
}

/// Errors then name the student's file and lines, and not this copy's.
fn with_entry(shown: &str, source: &str) -> String {
    let quoted = shown.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', " ");
    format!("#line 1 \"{quoted}\"\n{source}\n\n{ENTRY}")
}

/// One that needs nothing outside its own installation, as Zig would.
pub(super) fn installed() -> Result<Tool> {
    let missing =
        || Error::failure("there is no C++ compiler").hint("install one: sudo apt install g++");
    let program = tool::find("BOTFIELD_CXX", &["g++", "clang++", "c++"])?.ok_or_else(missing)?;
    Ok(Tool { prefixes: Vec::from_iter(program.ancestors().nth(2).map(PathBuf::from)), program })
}

fn arguments(inputs: &[&str]) -> Vec<OsString> {
    FLAGS
        .iter()
        .chain(&["-O2", "-g0", "-I.", "-o", PRODUCT])
        .chain(inputs)
        .map(OsString::from)
        .collect()
}

pub(super) fn sdk_cell(tool: Tool) -> Cell {
    let arguments = arguments(&["-DBOTFIELD_PACKAGED", "-c", "Runner.cpp"]);
    Cell { tool, arguments, files: cell_files("", SDK, []) }
}

pub(super) fn strategy_cell(tool: Tool, sdk: Vec<u8>, file: &str, source: &str) -> Cell {
    // Linked statically, it runs on a student's Linux whatever its libraries.
    let linking: &[&str] = if cfg!(target_os = "linux") {
        &["-static", "-s", "-Wl,--gc-sections"]
    } else {
        SYSTEM_FLAGS
    };
    // The copy has the name that errors give, so that they can quote their lines.
    let own = [
        (file, source.into()),
        ("sdk/all.cpp", with_entry(file, source).into()),
        ("sdk/runner.o", sdk),
    ];
    let arguments = arguments(&[&["sdk/all.cpp", "sdk/runner.o"], linking].concat());
    Cell { tool, arguments, files: cell_files("", HEADERS, own) }
}
