//! Compiles C++ strategies with the embedded SDK, directly or in a sandbox.
//!
//! The SDK is the C++ code that connects a strategy to a match. Its files are embedded in
//! botfield's executable. A contest's server compiles untrusted sources in the sandbox.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use botfield_core::{Error, Result};
use tracing::info;

use super::{Built, Files, SourceBuild, compiled_sdk, line_table, python, sandbox_files, tool};
use crate::strategy::Sources;
use crate::strategy::confine::{InstalledTool, OUTPUT_FILE, SandboxCommand};

/// The headers that a strategy includes.
const HEADERS: Files = sdk_files!(folder: "cpp", prefix: "", suffix: "", names:
    "Common/IWorld.h", "Common/RoboMaster.h", "Common/Fish.h", "Common/General.h",
    "Common/Parameters.h";
);
/// All the SDK's files: the runner, which talks to the match, and the headers.
const SDK: Files = sdk_files!(folder: "cpp", prefix: "", suffix: "", names:
    "Runner.cpp",
    "Runner/Geometry.h", "Runner/Planner.h", "Runner/Navigation.h", "Runner/Steering.h",
    "Runner/Helpers.h", "Runner/Advice.h",
    "Runner/Records.h", "Runner/Messages.h", "Runner/Connection.h",
    "Runner/BaseWorld.h", "Runner/Duel.h", "Runner/RoboMaster.h", "Runner/Fish.h",
    "Runner/General.h";
    HEADERS[0], HEADERS[1], HEADERS[2], HEADERS[3], HEADERS[4]
);
/// The code that is added after a strategy's source: `main`, and the calls into the `Player` class
/// that the strategy defines.
const ENTRY_POINT: &str = include_str!("../../../../../sdk/cpp/Entry.inc");
/// The files that `botfield new` writes beside a strategy, for an editor's completion.
pub(super) const EDITOR_FILES: Files = &[
    HEADERS[0],
    HEADERS[1],
    HEADERS[2],
    HEADERS[3],
    HEADERS[4],
    ("compile_flags.txt", "-std=c++17\n-I.\n"),
];

/// The flags of every compilation. Forbidding fused multiply-adds makes a match the same on every
/// processor, and the library's assertions turn an index out of range into a message.
const FLAGS: [&str; 5] =
    ["-std=c++17", "-Wall", "-Wno-sign-compare", "-ffp-contract=off", "-D_GLIBCXX_ASSERTIONS"];
const SYSTEM_FLAGS: &[&str] = if cfg!(windows) { &["-static", "-lws2_32"] } else { &[] };

/// The file that is compiled for a strategy's main file, with [`ENTRY_POINT`] after it.
const ENTRY_FILE: &str = "botfield/all.cpp";

/// Returns the flags with which a crash shows its line: a table of lines, every call on the stack,
/// and a check of each index into a plain array, whose handler is the SDK's.
fn line_flags(compiler: &Path) -> Vec<&'static str> {
    if !line_table::IS_SUPPORTED {
        return Vec::new();
    }
    let real = compiler.canonicalize().unwrap_or_default();
    let name = real.file_name().unwrap_or_default().to_string_lossy();
    // Both forms keep the sanitizer's own library out of the program.
    let bounds_check: &[&str] = if name.contains("clang") {
        &["-fsanitize=array-bounds", "-fno-sanitize-link-runtime"]
    } else if name.contains("g++") {
        // g++ would also merge like calls, and give them all one line.
        &["-Xpreprocessor", "-fsanitize=bounds-strict", "-fno-crossjumping", "-fno-tree-tail-merge"]
    } else {
        &[]
    };
    [&["-g1", "-fno-optimize-sibling-calls"], bounds_check].concat()
}

/// Returns the folders in which a strategy's `#include "..."` is looked up, the main file's first.
fn include_folders(sources: &Sources) -> Vec<&str> {
    let mut folders = Vec::new();
    for (path, _) in sources.files().filter(|_| sources.is_folder()) {
        let folder = path.rsplit_once('/').map_or(".", |(folder, _)| folder);
        if !folders.contains(&folder) {
            folders.push(folder);
        }
    }
    folders
}

/// Finds a C++ compiler. Returns its program, and any arguments that select C++, as Zig needs.
fn find_compiler() -> Result<(PathBuf, &'static [&'static str])> {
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
        let install_command = if cfg!(windows) {
            "winget install zig.zig"
        } else if cfg!(target_os = "macos") {
            "xcode-select --install"
        } else {
            "sudo apt install g++"
        };
        Error::failure(format!(
            "there is no C++ compiler: run `{install_command}`, or `pip install ziglang`"
        ))
    })?;
    Ok((python, &["-m", "ziglang", "c++"]))
}

/// Compiles a strategy, or finds it in the cache.
pub(super) fn build(job: &SourceBuild<'_>) -> Result<Built> {
    let (program, arguments) = find_compiler()?;
    let shown_path = job.path.display().to_string();
    let sources = &job.sources;
    let named = |path, text| with_name(&sources.shown(path).display().to_string(), text);
    let copies = sources.files().map(|(path, text)| (job.copy_of(path), named(path, text)));
    let mut files: Vec<_> = copies.collect();
    files.push((ENTRY_FILE.into(), with_entry(sources, &files[0].1)));
    let compiler = || {
        let mut command = Command::new(&program);
        let mode = if job.is_debugged { ["-O0", "-g"] } else { ["-O2", "-g0"] };
        command.args(arguments).args(FLAGS).args(mode);
        command
    };
    job.build_cached(SDK, &tool::fingerprint(&program), &files, |folder| {
        info!("Compiling {shown_path}");
        let sdk = compiled_sdk(SDK, compiler, |command, sdk| {
            command.arg("-c").arg(sdk.join("Runner.cpp")).arg("-I").arg(sdk);
            command.arg("-o").arg(sdk.join("runner.o"));
        })?;
        let mut command = compiler();
        if !job.is_debugged {
            command.args(line_flags(&program));
        }
        for included in include_folders(sources) {
            command.arg("-iquote").arg(folder.join(job.copy_of(included)));
        }
        let others = sources.other_translation_units().map(|path| folder.join(job.copy_of(path)));
        command.arg(folder.join(ENTRY_FILE)).args(others).arg(sdk.join("runner.o"));
        command
            .arg("-I")
            .arg(folder)
            .arg("-o")
            .arg(folder.join(tool::EXECUTABLE))
            .args(SYSTEM_FLAGS);
        tool::compile(command)
    })
}

/// Puts a `#line` directive before a text, which makes errors name `path`, the student's own file,
/// and not the copy that is compiled.
fn with_name(path: &str, text: &str) -> String {
    let quoted = path.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', " ");
    format!("#line 1 \"{quoted}\"\n{text}\n")
}

/// Returns the contents of [`ENTRY_FILE`]. `named_text` is the main file with its name.
fn with_entry(sources: &Sources, named_text: &str) -> String {
    // A header is included, so that its `#pragma once` holds.
    if super::Language::of(sources.main().as_ref()).is_none() && sources.is_folder() {
        let name = sources.main().rsplit('/').next().unwrap_or_default();
        return format!("#include \"{name}\"\n{ENTRY_POINT}");
    }
    format!("{named_text}\n{ENTRY_POINT}")
}

/// Finds a compiler for the sandbox. Zig won't do, as it needs files outside its installation.
pub(super) fn find_for_sandbox() -> Result<InstalledTool> {
    let missing =
        || Error::failure("there is no C++ compiler").hint("install one: sudo apt install g++");
    let program = tool::find("BOTFIELD_CXX", &["g++", "clang++", "c++"])?.ok_or_else(missing)?;
    Ok(InstalledTool {
        // The prefix of `/usr/bin/g++` is `/usr`.
        prefixes: Vec::from_iter(program.ancestors().nth(2).map(PathBuf::from)),
        program,
    })
}

/// Returns the compiler's arguments in the sandbox, ending with `inputs`.
fn sandbox_arguments(inputs: &[&str]) -> Vec<OsString> {
    FLAGS
        .iter()
        .chain(&["-O2", "-g0", "-I.", "-o", OUTPUT_FILE])
        .chain(inputs)
        .map(OsString::from)
        .collect()
}

/// Describes the sandboxed compilation of the SDK into an object file.
pub(super) fn sandboxed_sdk_build(tool: InstalledTool) -> SandboxCommand {
    // The macro tells the SDK that it is linked statically, and so can't look up host names.
    let arguments = sandbox_arguments(&["-DBOTFIELD_PACKAGED", "-c", "Runner.cpp"]);
    SandboxCommand { tool, arguments, files: sandbox_files::<&str>("", SDK, []) }
}

/// Describes the sandboxed compilation of a strategy, which is linked with the object file `sdk`.
pub(super) fn sandboxed_strategy_build(
    tool: InstalledTool,
    sdk: Vec<u8>,
    sources: &Sources,
) -> SandboxCommand {
    // A static program runs on any student's Linux, whatever libraries it has.
    let linking: &[&str] =
        if cfg!(target_os = "linux") { &["-static", "-Wl,--gc-sections"] } else { SYSTEM_FLAGS };
    let mut inputs = line_flags(&tool.program);
    // Where the line table is taken, the symbols are removed with it.
    inputs.extend((!line_table::IS_SUPPORTED && cfg!(target_os = "linux")).then_some("-s"));
    inputs.extend(include_folders(sources).into_iter().flat_map(|folder| ["-iquote", folder]));
    inputs.push(ENTRY_FILE);
    inputs.extend(sources.other_translation_units());
    inputs.push("botfield/runner.o");
    inputs.extend(linking);
    // The main file is also saved under its own name, so that errors can quote its lines.
    let entry = with_entry(sources, &with_name(sources.main(), sources.main_text()));
    let files = sources.files().map(|(path, text)| (path, text.into()));
    let files = files.chain([(ENTRY_FILE, entry.into()), ("botfield/runner.o", sdk)]);
    let arguments = sandbox_arguments(&inputs);
    SandboxCommand { tool, arguments, files: sandbox_files("", HEADERS, files) }
}
