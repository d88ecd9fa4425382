//! Lets plain Python, such as a student's unit test, import the SDK that this program holds.
//!
//! `botfield new` writes a small loader beside a strategy, which runs `botfield python-sdk`.

use std::path::{Path, PathBuf};

use botfield_core::Result;
use botfield_runtime::strategy::python_sdk_folder;

const LOADER: &str = include_str!("../../sdk/python/loader.py");

/// Runs the hidden command `botfield python-sdk`, which prints the folder that holds the SDK.
pub(super) fn run() -> Result<()> {
    println!("{}", python_sdk_folder()?.display());
    Ok(())
}

/// Returns the path and the text of the loader for a strategy's `file`.
pub(super) fn loader_beside(file: &Path) -> (PathBuf, String) {
    // The program itself may lie here, under the folder's name. Otherwise the loader goes in the
    // folder, since Windows would run a `botfield.py` in place of the command.
    let folder = file.with_file_name("botfield");
    let path =
        if folder.is_file() { folder.with_extension("py") } else { folder.join("__init__.py") };
    let program = std::env::current_exe().unwrap_or_default();
    // A JSON string is a Python one too.
    let quoted = serde_json::Value::from(program.to_string_lossy()).to_string();
    (path, LOADER.replace("\"{executable}\"", &quoted))
}
