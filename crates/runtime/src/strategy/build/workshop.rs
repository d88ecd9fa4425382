//! Builds other people's sources into packages, with the compilers confined.

use std::io::{Read, Seek};
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use botfield_core::{Error, Fault, Result, Verdict};

use super::tool::{self, Budget};
use super::{Language, Program, cpp, python, rust};
use crate::strategy::confine::{Cell, OUT, PRODUCT, STANDS, Sandbox, Tool};
use crate::strategy::package::{self, Package};
use crate::strategy::printable;

const COMPILER_MEMORY: f64 = 1024.0;
/// Compressed. A usual one is a fifth of this.
const MAX_PACKAGE_BYTES: usize = 2 << 20;

pub struct PackageBuilder {
    pub sandbox: Option<Sandbox>,
    cpp: Compiler,
    rust: Compiler,
    python: Result<Tool>,
}

struct Compiler {
    tool: Result<Tool>,
    /// Compiled once, at its first use.
    sdk: Mutex<Option<Vec<u8>>>,
    sdk_cell: fn(Tool) -> Cell,
    /// From the compiled SDK, and the source's name and text.
    strategy_cell: fn(Tool, Vec<u8>, &str, &str) -> Cell,
}

impl PackageBuilder {
    pub fn new(sandbox: Option<Sandbox>) -> Self {
        let tried = |tool: Result<Tool>| {
            let tool = tool?;
            sandbox.iter().try_for_each(|sandbox| sandbox.try_out(&tool)).map_err(|said| {
                Error::failure(format!(
                    "{} doesn't run when confined: {said}",
                    tool.program.display()
                ))
                .hint("install one that every user may read, with its libraries beside it")
            })?;
            Ok(tool)
        };
        let compiler = |tool, sdk_cell, strategy_cell| Compiler {
            tool: tried(tool),
            sdk: Mutex::new(None),
            sdk_cell,
            strategy_cell,
        };
        Self {
            cpp: compiler(cpp::installed(), cpp::sdk_cell, cpp::strategy_cell),
            rust: compiler(rust::installed(), rust::sdk_cell, rust::strategy_cell),
            python: tried(python::installed()),
            sandbox,
        }
    }

    /// Fails if this computer lacks the language's tool.
    pub fn check(&self, language: Language) -> Result<()> {
        self.compiler(language).map_or(&self.python, |compiler| &compiler.tool).clone().map(drop)
    }

    /// What is enforced, in words.
    pub fn promises(&self, seconds: f64) -> Vec<String> {
        let mut promises = self.sandbox.as_ref().map_or_else(
            || vec!["NOTHING IS CONFINED: a submission can do all that this user can".into()],
            Sandbox::promises,
        );
        promises.push(format!("a compiler gets {seconds} s and {COMPILER_MEMORY} MiB, and a strategy the limits of the rules"));
        promises
    }

    /// The package with the compiler's warnings, or its refusal. `seconds` are of CPU.
    pub fn build(
        &self,
        language: Language,
        file: &str,
        source: &str,
        seconds: f64,
    ) -> Result<Result<(Package, String), Fault>> {
        let file = Language::plain_file_name(file);
        let Some(compiler) = self.compiler(language) else {
            return Ok(Ok((Package::new(language, &file, source.as_bytes())?, String::new())));
        };
        let cell =
            (compiler.strategy_cell)(compiler.tool.clone()?, self.sdk(compiler)?, &file, source);
        let (program, warnings) = match self.compile(&cell, seconds)? {
            Ok(compiled) => compiled,
            Err(fault) => return Ok(Err(fault)),
        };
        let package = Package::new(language, &file, &program)?;
        if program.len() > package::MAX_BYTES || package.to_bytes().len() > MAX_PACKAGE_BYTES {
            let detail = "the program is over 16 MiB, or over 2 MiB when compressed";
            return Ok(Err(Fault { log: warnings, ..Fault::new(Verdict::CompileError, detail) }));
        }
        Ok(Ok((package, warnings)))
    }

    pub fn program(&self, package: &Package) -> Result<Program> {
        if package.language == Language::Python {
            self.check(Language::Python)?;
        }
        Program::packaged(package, self.sandbox.clone())
    }

    fn compiler(&self, language: Language) -> Option<&Compiler> {
        match language {
            Language::Cpp => Some(&self.cpp),
            Language::Rust => Some(&self.rust),
            Language::Python => None,
        }
    }

    fn sdk(&self, compiler: &Compiler) -> Result<Vec<u8>> {
        let mut sdk = compiler.sdk.lock().unwrap_or_else(PoisonError::into_inner);
        if sdk.is_none() {
            let cell = (compiler.sdk_cell)(compiler.tool.clone()?);
            let refused = |fault| tool::cannot_compile_sdk(&cell.tool.program, &fault);
            *sdk = Some(self.compile(&cell, 120.0)?.map_err(refused)?.0);
        }
        Ok(sdk.clone().unwrap_or_default())
    }

    /// What the compiler has made, and its warnings.
    fn compile(&self, cell: &Cell, seconds: f64) -> Result<Result<(Vec<u8>, String), Fault>> {
        let failed = |error| Error::failure(format!("no compiler can be started: {error}"));
        let budget = Budget { cpu: seconds, wall: 10.0 * seconds, memory: COMPILER_MEMORY };
        let Some(sandbox) = &self.sandbox else {
            let folder = tempfile::tempdir().map_err(failed)?;
            cell.unpack(folder.path())?;
            std::fs::create_dir(folder.path().join(OUT)).map_err(failed)?;
            let mut command = Command::new(&cell.tool.program);
            command.args(&cell.arguments).current_dir(&folder);
            let compiled = tool::compile_within(command, budget)?;
            let made = std::fs::read(folder.path().join(PRODUCT)).unwrap_or_default();
            return Ok(compiled.map(|warnings| (made, warnings)));
        };
        let (command, mut product) = sandbox.compiler(cell).map_err(failed)?;
        let (mut compiled, mut made) = (tool::compile_within(command, budget)?, Vec::new());
        let said = match &mut compiled {
            Ok(warnings) => warnings,
            Err(fault) => &mut fault.log,
        };
        let mark = printable(&char::from(STANDS).to_string());
        let (_, own) =
            said.split_once(&mark).ok_or_else(|| failed(std::io::Error::other(said.trim())))?;
        *said = own.trim_start().into();
        product.rewind().and_then(|()| product.read_to_end(&mut made)).map_err(failed)?;
        Ok(compiled.map(|warnings| (made, warnings)))
    }
}
