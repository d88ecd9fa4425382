//! Opens a robot's serial port, and finds it again if it is plugged back in under another name.
//!
//! A hello is the message that asks a robot for its identity: its name, board and settings.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use botfield_core::files::folder_of;
use botfield_firmware_core::{Decoder, Identity};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::time::timeout;
use tokio_serial::{SerialPortBuilderExt, SerialStream};

use super::discovery::{decode_identity, usb_ports};
use super::{has_name, has_other_name, hello_frame};

const BAUD_RATE: u32 = 115_200;
/// The number of hellos sent to a port that may be the robot's. Opening the port restarts an
/// Arduino, and together they last longer than that takes.
const HELLO_COUNT: u32 = 40;
/// How long to wait for the reply to each hello.
const HELLO_TIMEOUT: Duration = Duration::from_millis(100);

/// Opens and reopens the serial port of one robot.
pub(super) struct SerialConnector {
    path: PathBuf,
    robot: String,
    /// The similar ports that belong to other devices. `None` until the robot's own has first
    /// opened.
    foreign_ports: Option<BTreeSet<PathBuf>>,
}

impl SerialConnector {
    pub fn new(path: &Path, robot: &str) -> Self {
        Self { path: path.into(), robot: robot.into(), foreign_ports: None }
    }

    /// Opens the robot's port, or returns the cause and its fix.
    ///
    /// Besides its own path, only ports that have appeared since the first opening are tried, so no
    /// other device is disturbed. A silent port is tried again at the next call, since the robot
    /// may be switched off.
    pub async fn open(&mut self) -> Result<SerialStream, String> {
        let present = similar_ports(&self.path);
        let Some(foreign_ports) = &mut self.foreign_ports else {
            let port = open_port(&self.path)?;
            self.foreign_ports =
                Some(present.into_iter().filter(|other| *other != self.path).collect());
            return Ok(port);
        };
        foreign_ports.retain(|other| present.contains(other));
        let mut fault = "another robot is at its port: plug this one in again".to_owned();
        if !foreign_ports.contains(&self.path) {
            match open_port(&self.path) {
                Ok(mut port) => match request_identity(&mut port).await {
                    Some(identity) if has_other_name(&identity, &self.robot) => {
                        _ = foreign_ports.insert(self.path.clone())
                    }
                    _ => return Ok(port),
                },
                Err(cause) => fault = cause,
            }
        }
        for candidate in (&present - &*foreign_ports).iter().filter(|port| **port != self.path) {
            let Ok(mut port) = open_port(candidate) else { continue };
            match request_identity(&mut port).await {
                Some(identity) if has_name(&identity, &self.robot) => return Ok(port),
                Some(_) => _ = foreign_ports.insert(candidate.clone()),
                None => {}
            }
        }
        Err(fault)
    }
}

fn open_port(path: &Path) -> Result<SerialStream, String> {
    let opened = tokio_serial::new(path.to_string_lossy(), BAUD_RATE).open_native_async();
    opened.map_err(|error| match error.kind() {
        tokio_serial::ErrorKind::Io(ErrorKind::NotFound) => {
            "there is no such port: plug it in, and check the port's name".to_owned()
        }
        tokio_serial::ErrorKind::Io(ErrorKind::PermissionDenied) => {
            "you may not open its port: join the `dialout` group, then log in again".to_owned()
        }
        _ => format!("{error}: check the port's name, and close any other program that uses it"),
    })
}

/// Returns the ports whose names differ from this one's only in their number.
fn similar_ports(path: &Path) -> BTreeSet<PathBuf> {
    let kind = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        // A name without letters is a pseudo-terminal in /dev/pts, which may be someone's shell.
        Some(name.trim_end_matches(|character: char| character.is_ascii_digit()).to_owned())
            .filter(|kind| !kind.is_empty())
    };
    let listed = folder_of(path)
        .read_dir()
        .into_iter()
        .flatten()
        .filter_map(|entry| Some(entry.ok()?.path()));
    let ports = if cfg!(windows) { usb_ports() } else { listed.collect() };
    ports.into_iter().filter(|other| kind(other).is_some() && kind(other) == kind(path)).collect()
}

/// Sends hellos until the device replies with its identity, or the attempts run out.
async fn request_identity(port: &mut SerialStream) -> Option<Identity> {
    let hello = hello_frame();
    let mut decoder = Decoder::default();
    let mut buffer = [0; 256];
    for _ in 0..HELLO_COUNT {
        let listen = async {
            port.write_all(hello.bytes()).await.ok()?;
            loop {
                let length = port.read(&mut buffer).await.ok().filter(|length| *length > 0)?;
                if let Some(identity) = decode_identity(&mut decoder, &buffer[..length]) {
                    return Some(identity);
                }
            }
        };
        if let Ok(identity) = timeout(HELLO_TIMEOUT, listen).await {
            return identity;
        }
    }
    None
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::{Read, Write};

    use botfield_firmware_core::{BoardKind, Firmware, Name, RobotSettings};

    use super::*;

    #[tokio::test]
    async fn a_robot_that_is_switched_on_long_after_its_port_was_renamed_is_found() {
        let folder = tempfile::tempdir().unwrap();
        let plug = |name: &str| {
            let pty = nix::pty::openpty(None, None).unwrap();
            let path = folder.path().join(name);
            std::os::unix::fs::symlink(nix::unistd::ttyname(&pty.slave).unwrap(), &path).unwrap();
            (pty, path)
        };
        let (_first, path) = plug("ttyACM0");
        let mut connector = SerialConnector::new(&path, "red");
        assert!(connector.open().await.is_ok());
        std::fs::remove_file(path).unwrap();
        let (second, _) = plug("ttyACM1");
        assert!(connector.open().await.err().unwrap().starts_with("there is no such port"));

        let mut cable = std::fs::File::from(second.master);
        std::thread::spawn(move || {
            let settings =
                RobotSettings { name: Name::new(b"red").unwrap(), ..RobotSettings::default() };
            let (boot_number, now_ms) = (0, 0);
            let mut robot = Firmware::new(BoardKind::Uno, boot_number, settings);
            let mut byte = [0];
            while cable.read_exact(&mut byte).is_ok() {
                if let Some(reply) = robot.receive(byte[0], now_ms) {
                    _ = cable.write_all(reply.bytes());
                }
            }
        });
        assert!(connector.open().await.is_ok());
    }
}
