//! The `botfield` command.

fn main() -> std::process::ExitCode {
    botfield::Games::built_in().run_command_line(std::env::args_os()).into()
}
