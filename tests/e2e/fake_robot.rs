//! A fake robot for tests. It runs the real firmware logic behind a loopback UDP socket or a
//! pseudo-terminal. It never moves, but records what it is commanded to do.

use std::net::UdpSocket;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use botfield_firmware_core::{Decoder, Firmware, LinkFrame, Message, Outputs, RobotSettings};

use crate::fake_site::SITE_KEY;

/// A robot that answers from its own thread, which ends when this is dropped.
pub struct FakeRobot {
    /// Its `udp://` address, or the path of its pseudo-terminal.
    pub address: String,
    shared: Arc<SharedState>,
}

/// The state that a test shares with the robot's thread.
struct SharedState {
    is_on: AtomicBool,
    board: Mutex<FakeBoard>,
}

/// The robot's microcontroller.
pub struct FakeBoard {
    /// The firmware's state machine.
    pub firmware: Firmware,
    /// The motor and LED outputs, as of the last bytes that were received.
    pub outputs: Outputs,
    /// The outputs in the last command. They never time out, so they show whether the host really
    /// sent a stop.
    pub commanded: Outputs,
    began: Instant,
}

impl FakeBoard {
    fn new(settings: RobotSettings) -> Self {
        let mut firmware = Firmware::new(botfield_firmware_core::BoardKind::Esp32C3, 7, settings);
        firmware.sensors.battery_mv = 8000;
        Self {
            firmware,
            outputs: Outputs::default(),
            commanded: Outputs::default(),
            began: Instant::now(),
        }
    }

    /// Passes received bytes to the firmware, and returns the bytes of its replies.
    fn receive_bytes(&mut self, bytes: &[u8], is_datagram: bool) -> Vec<u8> {
        let now_ms = self.began.elapsed().as_millis() as u32;
        let mut decoder = Decoder::default();
        if let Some(Message::Command(command)) =
            bytes.iter().filter_map(|byte| decoder.push(*byte, None)).last()
        {
            self.commanded = command.outputs;
        }
        let replies: Vec<LinkFrame> = if is_datagram {
            self.firmware.receive_datagram(bytes, now_ms).into_iter().collect()
        } else {
            bytes.iter().filter_map(|byte| self.firmware.receive(*byte, now_ms)).collect()
        };
        self.outputs = self.firmware.outputs(now_ms);
        replies.iter().flat_map(LinkFrame::bytes).copied().collect()
    }
}

impl FakeRobot {
    /// Starts a robot on UDP that has the fake site's key and no name.
    pub fn unnamed() -> Self {
        Self::on_wifi(
            "127.0.0.1:0",
            RobotSettings {
                key: Some(SITE_KEY.for_robot(&Default::default())),
                ..RobotSettings::default()
            },
        )
    }

    /// Starts a robot that listens on this UDP address.
    pub fn on_wifi(address: &str, settings: RobotSettings) -> Self {
        let socket = UdpSocket::bind(address).unwrap();
        socket.set_read_timeout(Some(Duration::from_millis(100))).unwrap();
        Self::run(format!("udp://{}", socket.local_addr().unwrap()), settings, move |respond| {
            let mut buffer = [0; 256];
            if let Ok((length, host)) = socket.recv_from(&mut buffer) {
                let reply = respond(&buffer[..length], true);
                _ = (!reply.is_empty()).then(|| socket.send_to(&reply, host));
            }
        })
    }

    /// Starts a robot on a pseudo-terminal, which stands in for a USB serial port.
    #[cfg(unix)]
    pub fn on_usb(settings: RobotSettings) -> Self {
        use nix::fcntl::{FcntlArg, FdFlag, OFlag, fcntl};
        let pty = nix::pty::openpty(None, None).unwrap();
        fcntl(&pty.master, FcntlArg::F_SETFL(OFlag::O_NONBLOCK)).unwrap();
        [&pty.master, &pty.slave]
            .into_iter()
            .for_each(|end| _ = fcntl(end, FcntlArg::F_SETFD(FdFlag::FD_CLOEXEC)));
        Self::run(
            nix::unistd::ttyname(&pty.slave).unwrap().display().to_string(),
            settings,
            move |respond| {
                let mut buffer = [0; 256];
                let pty = &pty;
                match nix::unistd::read(&pty.master, &mut buffer) {
                    Ok(length) => {
                        _ = nix::unistd::write(&pty.master, &respond(&buffer[..length], false))
                    }
                    Err(_) => std::thread::sleep(Duration::from_millis(1)),
                }
            },
        )
    }

    /// Starts the robot's thread, which calls `serve` in a loop. `serve` does the I/O, and is given
    /// a function from received bytes, and whether they are a datagram, to the reply.
    fn run(
        address: String,
        settings: RobotSettings,
        serve: impl Fn(&dyn Fn(&[u8], bool) -> Vec<u8>) + Send + 'static,
    ) -> Self {
        let shared = Arc::new(SharedState {
            is_on: AtomicBool::new(true),
            board: Mutex::new(FakeBoard::new(settings)),
        });
        let robot = Self { address, shared: shared.clone() };
        std::thread::spawn(move || {
            while Arc::strong_count(&shared) > 1 {
                let is_on = || shared.is_on.load(Ordering::Relaxed);
                serve(&|bytes, is_datagram| {
                    if is_on() {
                        shared.board.lock().unwrap().receive_bytes(bytes, is_datagram)
                    } else {
                        Vec::new()
                    }
                });
            }
        });
        robot
    }

    /// Switches the robot on or off. While it is off, it ignores all that it receives.
    pub fn set_power(&self, is_on: bool) {
        self.shared.is_on.store(is_on, Ordering::Relaxed);
    }

    /// Locks the board, so that a test can read or change it.
    pub fn board(&self) -> MutexGuard<'_, FakeBoard> {
        self.shared.board.lock().unwrap()
    }

    /// Returns the motor and LED outputs.
    pub fn outputs(&self) -> Outputs {
        self.board().outputs
    }
}
