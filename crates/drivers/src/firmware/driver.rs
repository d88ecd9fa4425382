//! The robot driver for botfield's own firmware.

use botfield_arena::site::LinkAddress;
use botfield_core::{Actuation, DriverStatus, MotorInput, RobotDriver, RobotSpec};
use botfield_firmware_core::COMMAND_LIFETIME_MS;

use super::link_state::LinkState;
use super::{JOIN_HINT, OpenPort, Port};

/// The seconds for which the firmware obeys a command.
pub(crate) const COMMAND_TIMEOUT: f64 = COMMAND_LIFETIME_MS as f64 / 1000.0;

/// The [`RobotDriver`] for one robot that runs botfield's firmware: a protocol state and its port.
pub struct FirmwareDriver {
    /// The robot's name in the site file, which describes the installation.
    pub name: String,
    /// Where the robot is reached.
    pub address: LinkAddress,
    /// The state of the protocol.
    pub link: LinkState,
    pub(crate) port: Box<dyn Port>,
}

impl FirmwareDriver {
    /// Opens the port at `address` with `open_port`. It doesn't wait for the robot to reply.
    pub fn open(
        name: &str,
        address: &LinkAddress,
        link: LinkState,
        open_port: &mut OpenPort,
    ) -> Self {
        Self { name: name.into(), address: address.clone(), link, port: open_port(address, name) }
    }

    /// Returns why the robot isn't under control and what to do, or `None` if it is. The text holds
    /// no measurements, so that it changes, and is logged again, only when the problem does.
    pub fn fault(&self, now: f64) -> Option<String> {
        let Self { name, address, link, port } = self;
        let no_answer = |fix: &str| format!("robot \"{name}\" doesn't answer at {address}: {fix}");
        (!link.is_obeyed(now)).then(|| match (port.fault(), link.fault(now)) {
            (Some(fix), _) => no_answer(&fix),
            (None, Some(fault)) => format!("robot \"{name}\" at {address} {fault}"),
            (None, None) if address.is_networked() => {
                no_answer(&format!("check its power, its firmware and its link. {JOIN_HINT}"))
            }
            (None, None) => no_answer("check its power, its firmware and its link"),
        })
    }
}

impl RobotDriver for FirmwareDriver {
    fn name(&self) -> &str {
        &self.name
    }

    fn spec(&self) -> RobotSpec {
        RobotSpec::new(MotorInput::Power, COMMAND_TIMEOUT)
    }

    fn send(&mut self, command: Actuation, now: f64) {
        self.port.send(self.link.command(command, now));
    }

    fn receive(&mut self, now: f64) {
        self.link.receive(&self.port.receive(), now);
    }

    fn status(&self, now: f64) -> DriverStatus {
        let health = self.link.health(now);
        DriverStatus {
            fault: self.fault(now),
            volts: self.link.battery(),
            round_trip: health.map(|health| health.round_trip_ms / 1000.0),
            jitter: self.link.jitter(),
            loss: health.map(|health| health.loss),
        }
    }
}
