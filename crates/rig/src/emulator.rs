//! Runs a board's real firmware image in an emulator, whose pins drive the first virtual robot.
//!
//! The emulator prints the path of the board's serial port. Each later line holds the left power,
//! the right power and the LED byte. It exits when its input is closed.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use botfield_core::{Error, Result};
use botfield_firmware_core::Outputs;

use crate::plant::SharedPlant;

/// A running emulator process, which is killed on drop.
pub(super) struct Emulator {
    /// The path of the emulated board's serial port.
    pub port: PathBuf,
    process: Child,
}

impl Emulator {
    /// Starts `program`, and passes its outputs to the first robot of `plant`, the simulated world.
    pub fn start(program: &Path, plant: SharedPlant) -> Result<Self> {
        let spawn =
            |program| Command::new(program).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let process = std::path::absolute(program).and_then(spawn).map_err(|error| {
            Error::input(format!("it can't be run: {error}"))
                .with_subject(program.display())
                .hint("name the uno-emulator that `./dev firmware` builds")
        })?;
        let mut emulator = Self { port: PathBuf::new(), process };
        let mut lines = emulator
            .process
            .stdout
            .take()
            .into_iter()
            .flat_map(|stdout| BufReader::new(stdout).lines().map_while(Result::ok));
        let no_port = || {
            Error::input("it names no serial port")
                .with_subject(program.display())
                .hint("is it a board's emulator?")
        };
        emulator.port = lines.next().ok_or_else(no_port)?.into();
        plant.lock().robots[0].emulated_outputs = Some(Outputs::default());
        std::thread::spawn(move || {
            // The final empty line stops the motors once the emulator has exited.
            for line in lines.chain([String::new()]) {
                plant.lock().robots[0].emulated_outputs =
                    Some(parse_outputs(&line).unwrap_or_default());
            }
        });
        Ok(emulator)
    }
}

fn parse_outputs(line: &str) -> Option<Outputs> {
    let mut words = line.split(' ');
    Some(Outputs {
        left: words.next()?.parse().ok()?,
        right: words.next()?.parse().ok()?,
        leds: words.next()?.parse().ok()?,
    })
}

impl Drop for Emulator {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
