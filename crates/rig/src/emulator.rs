//! A board's real image in an emulator, whose pins drive the rig's first robot.
//!
//! The program prints the path of the board's serial port, and then lines of the left and the right
//! channel's power and the LEDs' byte. It ends when its input does.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use botfield_core::{Error, Result};
use botfield_firmware_core::Outputs;

use super::SharedFloor;

pub(super) struct Emulator {
    pub port: PathBuf,
    process: Child,
}

impl Emulator {
    pub fn start(program: &Path, floor: SharedFloor) -> Result<Self> {
        let spawn =
            |program| Command::new(program).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let process = std::path::absolute(program).and_then(spawn).map_err(|error| {
            Error::input(format!("it can't be run: {error}"))
                .about(program.display())
                .hint("name the uno-emulator that `./dev firmware` builds")
        })?;
        let mut emulator = Self { port: PathBuf::new(), process };
        let mut lines = emulator
            .process
            .stdout
            .take()
            .into_iter()
            .flat_map(|pins| BufReader::new(pins).lines().map_while(Result::ok));
        let mute = || {
            Error::input("it names no serial port")
                .about(program.display())
                .hint("is it a board's emulator?")
        };
        emulator.port = lines.next().ok_or_else(mute)?.into();
        floor.lock().robots[0].emulated = Some(Outputs::default());
        std::thread::spawn(move || {
            // A board that is gone drives nothing.
            for line in lines.chain([String::new()]) {
                floor.lock().robots[0].emulated = Some(parse(&line).unwrap_or_default());
            }
        });
        Ok(emulator)
    }
}

fn parse(line: &str) -> Option<Outputs> {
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
