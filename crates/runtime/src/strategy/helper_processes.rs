//! Commands for botfield's helper processes: another copy of itself, and the Python module that
//! sends work to a cluster through the framework Ray.

use std::process::Command;

use botfield_core::{Error, Result};

use super::build::python_interpreter;

/// Returns a command that runs this program again, even if it runs as `python -m botfield`.
pub fn botfield_command() -> Result<Command> {
    // `python -m botfield` sets this variable to its interpreter's path.
    let Some(python) = std::env::var_os("BOTFIELD_HOST") else {
        let not_found = |error| Error::failure(format!("botfield can't find itself: {error}"));
        return std::env::current_exe().map(Command::new).map_err(not_found);
    };
    let mut command = Command::new(python);
    command.args(["-c", &without_working_folder("from botfield.__main__ import main; main()")]);
    Ok(command)
}

/// Returns a command that calls a function of the Python module `botfield.bridge` with `arguments`.
pub fn ray_bridge_command(function: &str, arguments: &[&str]) -> Result<Command> {
    let mut command = Command::new(python_interpreter()?);
    let call = format!("from botfield import bridge; bridge.{function}(*sys.argv[1:])");
    command.args(["-c", &without_working_folder(&call)]).args(arguments);
    Ok(command)
}

/// Prefixes Python `code` so that the working folder is off the import path, where a user's file
/// could hide a module of the same name.
fn without_working_folder(code: &str) -> String {
    format!("import sys; del sys.path[0]; {code}")
}
