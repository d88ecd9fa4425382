//! The whole `botfield` command with the example race game added. To watch the built-in strategy
//! `straight` play against `idle`, run `race sim straight idle --game race --watch`.

use std::process::ExitCode;

use botfield::Games;
use botfield_examples::race::RACE;

fn main() -> ExitCode {
    Games::built_in().with(RACE).run_command_line(std::env::args_os()).into()
}
