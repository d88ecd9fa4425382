//! The driver for an XRP that runs WPILib's firmware, version 1 or 2, over WiFi.
//!
//! [`packet`] has the bytes, [`link_state`] the protocol, and [`socket`] the I/O.

mod link_state;
mod packet;
mod socket;
#[cfg(test)]
mod tests;

use botfield_arena::site::HostPort;
use botfield_core::{Actuation, DriverStatus, MotorInput, Result, RobotDriver, RobotSpec};

pub(crate) use self::link_state::WATCHDOG_TIMEOUT;
use self::link_state::{Contact, LinkState};
use self::socket::{RobotSocket, SocketFault};

/// The seconds between two attempts to reach a silent robot. Each looks its name up again and opens
/// a new socket, since the robot or this computer may have got another address.
const RECONNECT_PERIOD: f64 = 2.0;
/// How often the last stop is sent, so that a lost packet doesn't matter.
const LAST_STOP_REPEATS: usize = 3;

/// Opens the driver of the robot called `name`.
pub(crate) fn open(name: &str, address: &HostPort) -> Result<Box<dyn RobotDriver>> {
    Ok(Box::new(XrpDriver {
        name: name.into(),
        address: address.clone(),
        link: LinkState::default(),
        socket: RobotSocket::default(),
        opened_at: None,
    }))
}

struct XrpDriver {
    name: String,
    address: HostPort,
    link: LinkState,
    socket: RobotSocket,
    opened_at: Option<f64>,
}

impl XrpDriver {
    fn fault(&self, now: f64) -> Option<String> {
        let Self { name, address, .. } = self;
        let fix = match (self.link.contact(now), self.socket.fault) {
            (Contact::Obeying, _) => return None,
            (Contact::TakingOver, _) => {
                return Some(format!(
                    "robot \"{name}\" is connecting: if that lasts, close any other program that drives it"
                ));
            }
            (Contact::Silent, Some(SocketFault::UnknownName)) => {
                "its name isn't known on this network: give its IP address, which is in XRP-Status.txt on its USB drive"
            }
            (Contact::Silent, Some(SocketFault::Refused)) => {
                "nothing listens there: check the address in XRP-Status.txt on its USB drive, and that it has WPILib's firmware 2"
            }
            (Contact::Silent, Some(SocketFault::Unreachable)) => {
                "it can't be reached: switch it on, and put this computer on its network"
            }
            (Contact::Silent, None) => {
                "switch it on, and check its network and address in XRP-Status.txt on its USB drive. It needs WPILib's firmware 2, since 3 has no WiFi"
            }
        };
        Some(format!("robot \"{name}\" doesn't answer at xrp://{address}: {fix}"))
    }
}

impl RobotDriver for XrpDriver {
    fn name(&self) -> &str {
        &self.name
    }

    fn spec(&self) -> RobotSpec {
        RobotSpec::new(MotorInput::Power, WATCHDOG_TIMEOUT)
    }

    fn send(&mut self, command: Actuation, now: f64) {
        // Telemetry that has waited since a pause shows that the socket is still good.
        self.receive(now);
        let is_due = self.opened_at.is_none_or(|time| now - time >= RECONNECT_PERIOD);
        if is_due && self.link.contact(now) == Contact::Silent {
            self.socket.reopen(&self.address);
            self.opened_at = Some(now);
        }
        self.socket.send(&self.link.command(command));
    }

    fn receive(&mut self, now: f64) {
        self.socket.receive(|packet| self.link.receive(packet, now));
    }

    fn status(&self, now: f64) -> DriverStatus {
        DriverStatus { fault: self.fault(now), loss: self.link.loss(), ..DriverStatus::default() }
    }
}

impl Drop for XrpDriver {
    fn drop(&mut self) {
        for _ in 0..LAST_STOP_REPEATS {
            self.socket.send(&LinkState::last_stop());
        }
    }
}
