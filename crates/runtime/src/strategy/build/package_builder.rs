//! Builds untrusted sources into packages, with the compilers in the sandbox.
//!
//! A package is a `.bot` file: a contest's submission, built and compressed. The SDK is botfield's
//! code that is linked with each strategy and connects it to a match.

use std::io::{Read, Seek};
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, PoisonError};

use botfield_core::{Error, Fault, Result, Verdict};

use super::source_build::with_advice;
use super::tool::{self, CompilerLimits};
use super::{Language, LineTable, Program, cpp, line_table, python, rust};
use crate::strategy::confine::{
    InstalledTool, OUTPUT_FILE, OUTPUT_FOLDER, READY_MARKER, Sandbox, SandboxCommand,
};
use crate::strategy::package::{self, Package};
use crate::strategy::{NamedGame, Sources, printable};

/// The most memory that a compiler may use, in MiB.
const COMPILER_MEMORY_MIB: f64 = 1024.0;
/// The CPU time allowed for compiling the SDK, in seconds.
const SDK_CPU_SECONDS: f64 = 120.0;
/// A compiler's limit on elapsed time, as a multiple of its limit on CPU time.
const WALL_TIME_FACTOR: f64 = 10.0;
/// The size limit of a compressed package. A usual one is a fifth of this.
const MAX_PACKAGE_BYTES: usize = 2 << 20;

/// Builds a contest's submissions into packages, and prepares those to run.
pub struct PackageBuilder {
    /// The sandbox for compilers and strategies, or `None` if they run unconfined.
    pub sandbox: Option<Sandbox>,
    cpp: Compiler,
    rust: Compiler,
    python: Result<InstalledTool>,
}

struct Compiler {
    tool: Result<InstalledTool>,
    /// The compiled SDK, which is built on first use.
    sdk: Mutex<Option<Vec<u8>>>,
    /// Makes the command that compiles the SDK.
    sdk_command: fn(InstalledTool) -> SandboxCommand,
    /// Makes the command that compiles a strategy, from the compiled SDK and the source.
    strategy_command: fn(InstalledTool, Vec<u8>, &Sources) -> SandboxCommand,
}

impl PackageBuilder {
    /// Finds each language's compiler or interpreter, and tests that it runs in the sandbox.
    /// [`check`](Self::check) reports one that is missing or fails.
    pub fn new(sandbox: Option<Sandbox>) -> Self {
        let tested = |tool: Result<InstalledTool>| {
            let tool = tool?;
            sandbox.iter().try_for_each(|sandbox| sandbox.test_run(&tool)).map_err(
                |diagnostics| {
                    Error::failure(format!(
                        "{} doesn't run when confined: {diagnostics}",
                        tool.program.display()
                    ))
                    .hint("install one that every user may read, with its libraries beside it")
                },
            )?;
            Ok(tool)
        };
        let compiler = |tool, sdk_command, strategy_command| Compiler {
            tool: tested(tool),
            sdk: Mutex::new(None),
            sdk_command,
            strategy_command,
        };
        Self {
            cpp: compiler(
                cpp::find_for_sandbox(),
                cpp::sandboxed_sdk_build,
                cpp::sandboxed_strategy_build,
            ),
            rust: compiler(
                rust::find_for_sandbox(),
                rust::sandboxed_sdk_build,
                rust::sandboxed_strategy_build,
            ),
            python: tested(python::find_for_sandbox()),
            sandbox,
        }
    }

    /// Fails if this computer has no working compiler or interpreter for the language.
    pub fn check(&self, language: Language) -> Result<()> {
        self.compiler(language).map_or(&self.python, |compiler| &compiler.tool).clone().map(drop)
    }

    /// Describes the limits that are enforced, a line each. `seconds` is a compiler's CPU limit.
    pub fn describe_limits(&self, seconds: f64) -> Vec<String> {
        let mut lines = self.sandbox.as_ref().map_or_else(
            || vec!["NOTHING IS CONFINED: a submission can do all that this user can".into()],
            Sandbox::describe_limits,
        );
        lines.push(format!("a compiler gets {seconds} s and {COMPILER_MEMORY_MIB} MiB, and a strategy the limits of the rules"));
        lines
    }

    /// Compiles `source` within `seconds` of CPU time. Returns the package and the compiler's
    /// warnings, or as the inner error the fault of a source that doesn't compile. `source` may also
    /// be a [folder as one text](Sources::to_text). Setting `stop` ends the compiler, and gives a fault.
    pub fn build(
        &self,
        language: Language,
        file: &str,
        source: &str,
        seconds: f64,
        stop: &AtomicBool,
    ) -> Result<Result<(Package, String), Fault>> {
        let file = Language::plain_file_name(file);
        let sources = match Sources::from_text(language, &file, source) {
            Ok(sources) => sources,
            Err(error) => return Ok(Err(Fault::new(Verdict::CompileError, error.to_string()))),
        };
        let game = NamedGame::in_source(language, sources.main_text()).name();
        let pack = |contents: &[u8]| {
            let mut package = Package::new(language, &file, contents)?;
            package.game.clone_from(&game);
            Ok::<_, Error>(package)
        };
        // Python has no compiler, so its package holds the source.
        let Some(compiler) = self.compiler(language) else {
            return Ok(Ok((pack(source.as_bytes())?, String::new())));
        };
        let invocation = (compiler.strategy_command)(
            compiler.tool.clone()?,
            self.compiled_sdk(compiler)?,
            &sources,
        );
        let mut program = Vec::new();
        let compiled = self.compile(&invocation, seconds, stop)?.map(|(output, warnings)| {
            program = output;
            warnings
        });
        let warnings = match with_advice(&sources, compiled) {
            Ok(warnings) => warnings,
            Err(fault) => return Ok(Err(fault)),
        };
        let lines = if line_table::IS_SUPPORTED {
            LineTable::take_from(&mut program, &sources)
        } else {
            LineTable::of_files(sources.shown_names())
        };
        let mut package = pack(&program)?;
        if program.len() > package::MAX_BYTES || package.to_bytes().len() > MAX_PACKAGE_BYTES {
            let detail = "the program is over 16 MiB, or over 2 MiB when compressed";
            return Ok(Err(Fault { log: warnings, ..Fault::new(Verdict::CompileError, detail) }));
        }
        package.lines = Some(lines);
        Ok(Ok((package, warnings)))
    }

    /// Prepares a package to be launched, in the sandbox if there is one.
    pub fn program(&self, package: &Package) -> Result<Program> {
        if package.language == Language::Python {
            self.check(Language::Python)?;
        }
        Program::from_package(package, self.sandbox.clone())
    }

    fn compiler(&self, language: Language) -> Option<&Compiler> {
        match language {
            Language::Cpp => Some(&self.cpp),
            Language::Rust => Some(&self.rust),
            Language::Python => None,
        }
    }

    fn compiled_sdk(&self, compiler: &Compiler) -> Result<Vec<u8>> {
        let mut sdk = compiler.sdk.lock().unwrap_or_else(PoisonError::into_inner);
        if sdk.is_none() {
            let invocation = (compiler.sdk_command)(compiler.tool.clone()?);
            let refused = |fault| tool::cannot_compile_sdk(&invocation.tool.program, &fault);
            let (binary, _warnings) = self
                .compile(&invocation, SDK_CPU_SECONDS, &AtomicBool::new(false))?
                .map_err(refused)?;
            *sdk = Some(binary);
        }
        Ok(sdk.clone().unwrap_or_default())
    }

    /// Runs a compiler, and returns its output file and its warnings.
    fn compile(
        &self,
        invocation: &SandboxCommand,
        seconds: f64,
        stop: &AtomicBool,
    ) -> Result<Result<(Vec<u8>, String), Fault>> {
        let failed = |error| Error::failure(format!("no compiler can be started: {error}"));
        let limits = CompilerLimits {
            cpu: seconds,
            wall: WALL_TIME_FACTOR * seconds,
            memory: COMPILER_MEMORY_MIB,
        };
        let Some(sandbox) = &self.sandbox else {
            let folder = tempfile::tempdir().map_err(failed)?;
            invocation.unpack(folder.path())?;
            std::fs::create_dir(folder.path().join(OUTPUT_FOLDER)).map_err(failed)?;
            let mut command = Command::new(&invocation.tool.program);
            command.args(&invocation.arguments).current_dir(&folder);
            let compiled = tool::compile_within(command, limits, stop)?;
            let binary = std::fs::read(folder.path().join(OUTPUT_FILE)).unwrap_or_default();
            return Ok(compiled.map(|warnings| (binary, warnings)));
        };
        let (command, mut output_file) = sandbox.compiler_command(invocation).map_err(failed)?;
        let mut compiled = tool::compile_within(command, limits, stop)?;
        let mut binary = Vec::new();
        let diagnostics = match &mut compiled {
            Ok(warnings) => warnings,
            Err(fault) => &mut fault.log,
        };
        // The sandbox prints a marker byte once it is set up, so without one it failed before the
        // compiler started. The diagnostics have been through `printable`, so the marker is too.
        let marker = printable(&char::from(READY_MARKER).to_string());
        let (_, after_marker) = diagnostics
            .split_once(&marker)
            .ok_or_else(|| failed(std::io::Error::other(diagnostics.trim())))?;
        *diagnostics = after_marker.trim_start().into();
        output_file.rewind().and_then(|()| output_file.read_to_end(&mut binary)).map_err(failed)?;
        Ok(compiled.map(|warnings| (binary, warnings)))
    }
}
