//! `botfield completions`: prints a script with which a shell completes commands and flags.

use std::fmt;

use botfield_core::Result;
use clap_complete::Shell;
use serde::Serialize;

use super::output::Output;

#[derive(clap::Args)]
#[command(
    after_help = "To use them in bash, add to ~/.bashrc: source <(botfield completions bash)"
)]
pub(super) struct Arguments {
    #[arg(ignore_case = true)]
    shell: Shell,
}

#[derive(Serialize)]
struct Completions {
    script: String,
}

/// Prints the script for `command_line`, which describes the whole program.
pub(super) fn run(
    Arguments { shell }: Arguments,
    mut command_line: clap::Command,
    output: Output,
) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command_line, "botfield", &mut script);
    output.print(&Completions { script: String::from_utf8_lossy(&script).into() }).map(drop)
}

impl fmt::Display for Completions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.script.trim_end())
    }
}
