//! The host's end of the way to a robot.

mod discovery;
mod fleet;
mod key;
mod ports;
mod serial;
mod state;
#[cfg(test)]
mod tests;

use botfield_arena::site::LinkAddress;
use botfield_firmware_core::Frame;
pub use discovery::{broadcast, usb_ports};
pub use fleet::{FirmwareDriver, Fleet};
pub use key::KeyFile;
pub use ports::Ports;
pub use state::{LinkHealth, LinkState};

/// A WiFi robot that is silent may have failed to join its network.
const JOIN_HINT: &str =
    "If its LEDs flash, plug it into USB, and `botfield robots list` says why it can't join";

/// Carries bytes to one robot and back. No call waits.
pub trait Port {
    /// Sends a frame, in place of any that hasn't left yet.
    fn send(&mut self, frame: Frame);
    /// The bytes that have arrived since the last call.
    fn receive(&mut self) -> Vec<u8>;
    /// Why nothing gets through and what to do, where that is known.
    fn trouble(&self) -> Option<String>;
}

/// Opens the port at an address, for the robot of a name.
pub type OpenPort = dyn FnMut(&LinkAddress, &str) -> Box<dyn Port>;

/// Names are typed twice, in the site file and into the robot.
fn is_called(identity: &botfield_firmware_core::Identity, name: &str) -> bool {
    identity.name.bytes().eq_ignore_ascii_case(name.as_bytes())
}

/// A robot that has no name yet may be anyone's.
fn is_another(identity: &botfield_firmware_core::Identity, name: &str) -> bool {
    !identity.name.bytes().is_empty() && !is_called(identity, name)
}
