//! Runs the rig (the virtual hardware) in real time, behind real sockets and pseudo-terminals.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use botfield_arena::site::{LinkAddress, Site};
use botfield_core::{Clock, Error, Result, WallClock};
use botfield_vision::{Frame, FrameSource};

use crate::Rig;
use crate::camera::VirtualCamera;
use crate::emulator::Emulator;
use crate::parameters::PHYSICS_STEP;
use crate::plant::SharedPlant;

/// Keeps the virtual robots running until it is dropped.
pub struct RunningRobots {
    is_running: Arc<AtomicBool>,
    _emulator: Option<Emulator>,
}

impl Drop for RunningRobots {
    fn drop(&mut self) {
        self.is_running.store(false, Ordering::Relaxed);
    }
}

impl Rig {
    /// Starts the robots, alternately on loopback UDP and on pseudo-terminals. Returns their
    /// handle, the site with their addresses, and the camera. The first robot's board may run in
    /// the program `emulator`.
    pub(crate) fn run_in_real_time(
        self,
        mut clock: WallClock,
        emulator: Option<&Path>,
    ) -> Result<(RunningRobots, Site, Box<dyn FrameSource>)> {
        let Self { mut site, plant, camera, .. } = self;
        let mut endpoints = Vec::new();
        for robot in &mut site.robots {
            let opened = if robot.link.as_ref().is_some_and(LinkAddress::is_networked) {
                open_udp()
            } else {
                open_serial()
            };
            let (endpoint, address) = opened.map_err(|error| {
                Error::failure(format!("the virtual robots can't start: {error}"))
            })?;
            robot.link = Some(address);
            endpoints.push(endpoint);
        }
        let emulator =
            emulator.map(|program| Emulator::start(program, plant.clone())).transpose()?;
        if let Some((emulator, robot)) = emulator.as_ref().zip(site.robots.first_mut()) {
            robot.link = Some(LinkAddress::Serial(emulator.port.clone()));
        }
        let is_running = Arc::new(AtomicBool::new(true));
        let thread_plant = plant.clone();
        let running = RunningRobots { is_running: is_running.clone(), _emulator: emulator };
        let source = Box::new(PacedCamera { camera, plant, clock });
        std::thread::spawn(move || {
            let mut buffer = [0; 512];
            while is_running.load(Ordering::Relaxed) {
                clock.wait_until(clock.now() + PHYSICS_STEP);
                let mut plant = thread_plant.lock();
                plant.run_until(clock.now());
                for (robot, endpoint) in endpoints.iter_mut().enumerate() {
                    while let Ok(length @ 1..) = endpoint.read(&mut buffer) {
                        plant.transmit(robot, &buffer[..length]);
                    }
                    let replies = plant.take_replies(robot);
                    if !replies.is_empty() {
                        // As on a real link, an answer that can't be sent is lost.
                        let _ = endpoint.write(&replies);
                    }
                }
            }
        });
        Ok((running, site, source))
    }
}

/// Delivers each frame when it is due by the wall clock.
struct PacedCamera {
    camera: VirtualCamera,
    /// The simulated bodies that the camera shows.
    plant: SharedPlant,
    clock: WallClock,
}

impl FrameSource for PacedCamera {
    fn next_frame(&mut self) -> Result<Option<Frame>> {
        loop {
            let due = self.camera.next_due();
            self.clock.wait_until(due);
            if let Some(frame) = self.camera.frame_if_due(&self.plant, self.clock.now().max(due)) {
                let tinted = || Arc::new(self.camera.floor_tint.chroma_of(&frame.picture));
                let chroma = Some(frame.chroma.clone().unwrap_or_else(tinted));
                return Ok(Some(Frame { chroma, ..frame }));
            }
        }
    }
}

/// A robot's end of its link. Neither call blocks.
trait RobotEndpoint: Send {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize>;
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize>;
}

struct UdpEndpoint {
    socket: UdpSocket,
    /// The address that the last packet came from, to which replies go.
    host: Option<SocketAddr>,
}

fn open_udp() -> io::Result<(Box<dyn RobotEndpoint>, LinkAddress)> {
    let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
    socket.set_nonblocking(true)?;
    let address = LinkAddress::Udp {
        host: Ipv4Addr::LOCALHOST.to_string(),
        port: socket.local_addr()?.port(),
    };
    Ok((Box::new(UdpEndpoint { socket, host: None }), address))
}

impl RobotEndpoint for UdpEndpoint {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (length, host) = self.socket.recv_from(buffer)?;
        self.host = Some(host);
        Ok(length)
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.host.map_or(Ok(0), |host| self.socket.send_to(bytes, host))
    }
}

// Only Unix has pseudo-terminals, so elsewhere every robot is on UDP.
#[cfg(not(unix))]
use open_udp as open_serial;

#[cfg(unix)]
fn open_serial() -> io::Result<(Box<dyn RobotEndpoint>, LinkAddress)> {
    use nix::fcntl::{FcntlArg, FdFlag, OFlag, fcntl};

    let pty = nix::pty::openpty(None, None)?;
    fcntl(&pty.master, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
    // A strategy's process must not inherit these descriptors, or it could command the robot.
    for end in [&pty.master, &pty.slave] {
        fcntl(end, FcntlArg::F_SETFD(FdFlag::FD_CLOEXEC))?;
    }
    let address = LinkAddress::Serial(nix::unistd::ttyname(&pty.slave)?);
    Ok((Box::new(pty), address))
}

#[cfg(unix)]
impl RobotEndpoint for nix::pty::OpenptyResult {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        Ok(nix::unistd::read(&self.master, buffer)?)
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(nix::unistd::write(&self.master, bytes)?)
    }
}
