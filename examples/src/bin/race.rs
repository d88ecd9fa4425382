//! The whole `botfield` command with the example game added. Try
//! `race sim straight idle --game race --watch`.

use std::process::ExitCode;

use botfield::Games;
use botfield_examples::race::RACE;

fn main() -> ExitCode {
    Games::built_in().with(RACE).run_command_line(std::env::args_os()).into()
}
