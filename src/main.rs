//! The `botfield` command.

fn main() -> std::process::ExitCode {
    botfield::run_command_line(std::env::args_os()).into()
}
