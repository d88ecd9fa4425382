//! The host computer's side of the link to robots that run botfield's firmware.
//!
//! [`LinkState`] is the protocol, a [`Port`] carries its bytes, and a [`FirmwareDriver`] joins the
//! two. A robot's identity is its description of itself, which includes its name.

mod discovery;
mod driver;
mod key_file;
mod link_state;
mod ports;
mod serial;
#[cfg(test)]
mod tests;

use botfield_arena::site::LinkAddress;
use botfield_firmware_core::{LinkFrame, Message};
pub use discovery::{broadcast, usb_ports};
pub(crate) use driver::COMMAND_TIMEOUT;
pub use driver::FirmwareDriver;
pub use key_file::KeyFile;
pub use link_state::{LinkHealth, LinkState};
pub use ports::Ports;

/// The advice for a silent WiFi robot, which may have failed to join its network.
const JOIN_HINT: &str =
    "If its LEDs flash, plug it into USB, and `botfield robots list` says why it can't join";

/// Carries bytes to one robot and back. No call blocks.
pub trait Port {
    /// Sends a frame, in place of any that hasn't left yet.
    fn send(&mut self, frame: LinkFrame);
    /// Returns the bytes that have arrived since the last call.
    fn receive(&mut self) -> Vec<u8>;
    /// Returns why nothing gets through and what to do, if that is known.
    fn fault(&self) -> Option<String>;
}

/// A function that opens a port, given its address and the robot's name.
pub type OpenPort = dyn FnMut(&LinkAddress, &str) -> Box<dyn Port>;

/// Returns the frame that asks any robot for its identity. It needs no signature.
pub(crate) fn hello_frame() -> LinkFrame {
    let signing_key = None;
    LinkFrame::new(&Message::Hello, signing_key)
}

/// Whether the robot has this name. Letter case is ignored, since a person types the name twice: in
/// the installation's site file, and when configuring the robot.
fn has_name(identity: &botfield_firmware_core::Identity, name: &str) -> bool {
    identity.name.bytes().eq_ignore_ascii_case(name.as_bytes())
}

/// Whether the robot has a different name. One that has no name yet may be any robot.
fn has_other_name(identity: &botfield_firmware_core::Identity, name: &str) -> bool {
    !identity.name.bytes().is_empty() && !has_name(identity, name)
}
