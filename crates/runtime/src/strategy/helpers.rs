//! The processes that botfield starts to help it: itself, and its Python package's bridge to Ray.

use std::process::Command;

use botfield_core::{Error, Result};

use super::build::python_interpreter;

/// This program, which may be running as `python -m botfield`.
pub fn own_command() -> Result<Command> {
    let Some(python) = std::env::var_os("BOTFIELD_HOST") else {
        let lost = |error| Error::failure(format!("botfield can't find itself: {error}"));
        return std::env::current_exe().map(Command::new).map_err(lost);
    };
    let mut command = Command::new(python);
    command.args(["-c", &boot("from botfield.__main__ import main; main()")]);
    Ok(command)
}

/// Calls a function of `botfield.bridge` with the command's arguments.
pub fn ray_bridge(function: &str, arguments: &[&str]) -> Result<Command> {
    let mut command = Command::new(python_interpreter()?);
    let call = format!("from botfield import bridge; bridge.{function}(*sys.argv[1:])");
    command.args(["-c", &boot(&call)]).args(arguments);
    Ok(command)
}

/// Keeps the working folder off the import path.
fn boot(code: &str) -> String {
    format!("import sys; del sys.path[0]; {code}")
}
