//! Opens a robot's serial port, also when it has come back under another name.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use botfield_core::files::folder_of;
use botfield_firmware_core::{Decoder, Frame, Identity, Message};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::time::timeout;
use tokio_serial::{SerialPortBuilderExt, SerialStream};

use super::discovery::{identity_in, usb_ports};
use super::{is_another, is_called};

const BAUD_RATE: u32 = 115_200;
/// Greetings to a port that may be the robot's, and the time between them. They outlast an Arduino's reset.
const GREETINGS: (u32, Duration) = (40, Duration::from_millis(100));

pub(super) struct Socket {
    path: PathBuf,
    robot: String,
    /// The ports of its kind that belong to something else. None until the robot's own has opened.
    others: Option<BTreeSet<PathBuf>>,
}

impl Socket {
    pub fn new(path: &Path, robot: &str) -> Self {
        Self { path: path.into(), robot: robot.into(), others: None }
    }

    /// Only ports that are new since this one first opened are tried, so no other device is disturbed.
    /// One that is silent is tried again at the next call, since the robot may be switched off.
    pub async fn open(&mut self) -> Result<SerialStream, String> {
        let present = of_its_kind(&self.path);
        let Some(others) = &mut self.others else {
            let port = open(&self.path)?;
            self.others = Some(present.into_iter().filter(|other| *other != self.path).collect());
            return Ok(port);
        };
        others.retain(|other| present.contains(other));
        let mut trouble = "another robot is at its port: plug this one in again".to_owned();
        if !others.contains(&self.path) {
            match open(&self.path) {
                Ok(mut port) => match greet(&mut port).await {
                    Some(identity) if is_another(&identity, &self.robot) => {
                        _ = others.insert(self.path.clone())
                    }
                    _ => return Ok(port),
                },
                Err(cause) => trouble = cause,
            }
        }
        for candidate in (&present - &*others).iter().filter(|port| **port != self.path) {
            let Ok(mut port) = open(candidate) else { continue };
            match greet(&mut port).await {
                Some(identity) if is_called(&identity, &self.robot) => return Ok(port),
                Some(_) => _ = others.insert(candidate.clone()),
                None => {}
            }
        }
        Err(trouble)
    }
}

fn open(path: &Path) -> Result<SerialStream, String> {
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

/// The ports whose names differ from this one's only in their number.
fn of_its_kind(path: &Path) -> BTreeSet<PathBuf> {
    let kind = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        // Without letters it is a terminal in /dev/pts, as are people's.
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

async fn greet(port: &mut SerialStream) -> Option<Identity> {
    let (hello, mut decoder, mut block) =
        (Frame::new(&Message::Hello, None), Decoder::default(), [0; 256]);
    for _ in 0..GREETINGS.0 {
        let listen = async {
            port.write_all(hello.bytes()).await.ok()?;
            loop {
                let length = port.read(&mut block).await.ok().filter(|length| *length > 0)?;
                if let Some(identity) = identity_in(&mut decoder, &block[..length]) {
                    return Some(identity);
                }
            }
        };
        if let Ok(identity) = timeout(GREETINGS.1, listen).await {
            return identity;
        }
    }
    None
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::{Read, Write};

    use botfield_firmware_core::{Board, Name, Robot, Settings};

    use super::*;

    #[tokio::test]
    async fn a_robot_that_is_switched_on_long_after_its_port_was_renamed_is_found() {
        let folder = tempfile::tempdir().unwrap();
        let plug = |name: &str| {
            let (pty, path) = (nix::pty::openpty(None, None).unwrap(), folder.path().join(name));
            std::os::unix::fs::symlink(nix::unistd::ttyname(&pty.slave).unwrap(), &path).unwrap();
            (pty, path)
        };
        let (_first, path) = plug("ttyACM0");
        let mut socket = Socket::new(&path, "red");
        assert!(socket.open().await.is_ok());
        std::fs::remove_file(path).unwrap();
        let (second, _) = plug("ttyACM1");
        assert!(socket.open().await.err().unwrap().starts_with("there is no such port"));

        let mut cable = std::fs::File::from(second.master);
        std::thread::spawn(move || {
            let settings = Settings { name: Name::new(b"red").unwrap(), ..Settings::default() };
            let (mut robot, mut byte) = (Robot::new(Board::Uno, 0, settings), [0]);
            while cable.read_exact(&mut byte).is_ok() {
                if let Some(reply) = robot.receive(byte[0], 0) {
                    _ = cable.write_all(reply.bytes());
                }
            }
        });
        assert!(socket.open().await.is_ok());
    }
}
