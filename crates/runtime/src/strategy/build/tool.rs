//! Finds compilers and interpreters, and runs compilers.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use botfield_core::{Error, Fault, Result, Verdict};

use crate::strategy::log::printable;
use crate::strategy::os::{self, Process};

/// What a compiler may use.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub cpu: f64,
    /// Seconds, without those of waiting for a core.
    pub wall: f64,
    /// Mebibytes.
    pub memory: f64,
}

/// Zig's first run builds its whole standard library.
const OWN_BUDGET: Budget = Budget { cpu: f64::INFINITY, wall: 600.0, memory: 4096.0 };
/// The first errors are the ones that matter.
const MAX_OUTPUT_BYTES: usize = 16 << 10;

pub(super) const EXECUTABLE: &str = if cfg!(windows) { "strategy.exe" } else { "strategy" };

/// The program that `variable` names, or else the first of `names` on the PATH.
pub(super) fn find(variable: &str, names: &[&str]) -> Result<Option<PathBuf>> {
    find_working(variable, names, |_| true)
}

/// The same, but passes over those on the PATH that fail `works`.
pub(super) fn find_working(
    variable: &str,
    names: &[&str],
    works: fn(&Path) -> bool,
) -> Result<Option<PathBuf>> {
    let Some(chosen) = std::env::var_os(variable).filter(|chosen| !chosen.is_empty()) else {
        let mut found = names.iter().flat_map(|name| which::which_all(name).into_iter().flatten());
        return Ok(found.find(|program| works(program)));
    };
    which::which(&chosen).map(Some).map_err(|_| {
        Error::failure(format!("{variable} names {}, which is not a program", chosen.display()))
            .hint("correct it, or unset it")
    })
}

/// The lines that a tool prints about itself.
pub(super) fn ask(program: &Path, arguments: &[&str]) -> Result<Vec<PathBuf>> {
    let ran =
        Command::new(program).args(arguments).output().ok().filter(|ran| ran.status.success());
    let ran = ran.ok_or_else(|| {
        Error::failure(format!("{} doesn't run", program.display())).hint("install it again")
    })?;
    Ok(String::from_utf8_lossy(&ran.stdout).lines().map(PathBuf::from).collect())
}

/// Changes when the file at `path` is replaced.
pub(super) fn identity(path: &Path) -> String {
    let metadata = path.metadata().ok().map(|metadata| (metadata.len(), metadata.modified().ok()));
    format!("{} {metadata:?}", path.display())
}

pub(super) fn cannot_compile_sdk(compiler: &Path, fault: &Fault) -> Error {
    Error::failure(format!("{} can't compile botfield's SDK:\n{}", compiler.display(), fault.log))
        .hint("update the compiler")
}

/// Runs a compiler, and returns its warnings or its refusal.
pub(super) fn compile(command: Command) -> Result<Result<String, Fault>> {
    compile_within(command, OWN_BUDGET)
}

pub(super) fn compile_within(command: Command, budget: Budget) -> Result<Result<String, Fault>> {
    let name = command.get_program().display().to_string();
    let launched = Process::launch(command, false);
    let mut process = launched.map_err(|error| {
        Error::failure(format!("{name} can't be run: {error}")).hint("install it again")
    })?;
    let mut output = Vec::new();
    let mut keep = |bytes: &[u8]| output.extend(bytes.iter().take(MAX_OUTPUT_BYTES - output.len()));
    let began = Instant::now();
    let failure = loop {
        os::wait(None, Some(&mut process), Duration::from_millis(10), &mut keep);
        let used = process.sample().unwrap_or_default();
        match process.exit_status() {
            Some(status) => break (!status.success()).then(|| "it doesn't compile".into()),
            None if used.memory > budget.memory => {
                break Some(format!("compiling it took over {} MiB of memory", budget.memory));
            }
            None if began.elapsed().as_secs_f64() - used.queued > budget.wall
                || used.cpu > budget.cpu =>
            {
                break Some(format!("compiling it took over {} s", budget.cpu.min(budget.wall)));
            }
            None => {}
        }
    };
    process.end(&mut keep);
    let log: String =
        String::from_utf8_lossy(&output).lines().map(|line| printable(line) + "\n").collect();
    Ok(match failure {
        None => Ok(log),
        Some(detail) => Err(Fault { log, ..Fault::new(Verdict::CompileError, detail) }),
    })
}
