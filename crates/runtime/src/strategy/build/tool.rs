//! Finds compilers and interpreters, and runs compilers.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use botfield_core::{Error, Fault, Result, Verdict};

use crate::strategy::log::printable;
use crate::strategy::os::{self, Process};

/// The resources that one run of a compiler may use.
#[derive(Clone, Copy)]
pub(super) struct CompilerLimits {
    /// The CPU time, in seconds.
    pub cpu: f64,
    /// The elapsed time in seconds, not counting time spent waiting for a core.
    pub wall: f64,
    /// The peak memory, in MiB.
    pub memory: f64,
}

/// The limits for a user's own sources. They are generous, because Zig, which can serve as the C++
/// compiler, begins by building its whole standard library.
const LOCAL_LIMITS: CompilerLimits =
    CompilerLimits { cpu: f64::INFINITY, wall: 600.0, memory: 4096.0 };
/// How much of a compiler's output is kept. The first errors are the ones that matter.
const MAX_OUTPUT_BYTES: usize = 16 << 10;
/// How often a running compiler's resource use is checked.
const SAMPLE_INTERVAL: Duration = Duration::from_millis(10);

/// The file name of a compiled strategy.
pub(super) const EXECUTABLE: &str = if cfg!(windows) { "strategy.exe" } else { "strategy" };

/// Finds the program that the environment `variable` names, or else the first of `names` on the
/// PATH.
pub(super) fn find(variable: &str, names: &[&str]) -> Result<Option<PathBuf>> {
    find_working(variable, names, |_| true)
}

/// Finds a program as [`find`] does, but skips those on the PATH for which `works` is false.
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

/// Runs a tool, and returns each line that it prints as a path.
pub(super) fn run_for_paths(program: &Path, arguments: &[&str]) -> Result<Vec<PathBuf>> {
    let output = Command::new(program)
        .args(arguments)
        .output()
        .ok()
        .filter(|output| output.status.success());
    let output = output.ok_or_else(|| {
        Error::failure(format!("{} doesn't run", program.display())).hint("install it again")
    })?;
    Ok(String::from_utf8_lossy(&output.stdout).lines().map(PathBuf::from).collect())
}

/// Returns a text that changes when the file at `path` is replaced.
pub(super) fn fingerprint(path: &Path) -> String {
    let metadata = path.metadata().ok().map(|metadata| (metadata.len(), metadata.modified().ok()));
    format!("{} {metadata:?}", path.display())
}

pub(super) fn cannot_compile_sdk(compiler: &Path, fault: &Fault) -> Error {
    Error::failure(format!("{} can't compile botfield's SDK:\n{}", compiler.display(), fault.log))
        .hint("update the compiler")
}

/// Runs a compiler. Returns its warnings, or as the inner error the fault of a failed compilation.
pub(super) fn compile(command: Command) -> Result<Result<String, Fault>> {
    compile_within(command, LOCAL_LIMITS, &AtomicBool::new(false))
}

/// Runs a compiler as [`compile`] does, and kills it if it exceeds `limits` or `stop` is set.
pub(super) fn compile_within(
    command: Command,
    limits: CompilerLimits,
    stop: &AtomicBool,
) -> Result<Result<String, Fault>> {
    let name = command.get_program().display().to_string();
    let shares_terminal = false;
    let launched = Process::launch(command, shares_terminal);
    let mut process = launched.map_err(|error| {
        Error::failure(format!("{name} can't be run: {error}")).hint("install it again")
    })?;
    let mut output = Vec::new();
    let mut keep_output =
        |bytes: &[u8]| output.extend(bytes.iter().take(MAX_OUTPUT_BYTES - output.len()));
    let began = Instant::now();
    let failure = loop {
        os::wait(None, Some(&mut process), SAMPLE_INTERVAL, &mut keep_output);
        let used = process.sample().unwrap_or_default();
        match process.exit_status() {
            Some(status) => break (!status.success()).then(|| "it doesn't compile".into()),
            None if stop.load(Ordering::Relaxed) => break Some("compiling it was stopped".into()),
            None if used.memory > limits.memory => {
                break Some(format!("compiling it took over {} MiB of memory", limits.memory));
            }
            None if began.elapsed().as_secs_f64() - used.run_queue_wait > limits.wall
                || used.cpu > limits.cpu =>
            {
                break Some(format!("compiling it took over {} s", limits.cpu.min(limits.wall)));
            }
            None => {}
        }
    };
    process.end(&mut keep_output);
    let log: String =
        String::from_utf8_lossy(&output).lines().map(|line| printable(line) + "\n").collect();
    Ok(match failure {
        None => Ok(log),
        Some(detail) => Err(Fault { log, ..Fault::new(Verdict::CompileError, detail) }),
    })
}
