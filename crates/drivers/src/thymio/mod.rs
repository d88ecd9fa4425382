//! The driver for the Thymio II, by cable, wireless dongle or TCP.
//!
//! A Thymio has no timeout, so the driver loads a `program` with a watchdog into its RAM. A `link`
//! is the protocol for one robot, a `bus` joins the links that share a port, and a `port` carries
//! their bytes.

mod bus;
mod bytecode;
mod description;
mod discovery;
mod driver;
mod fault;
mod link;
mod message;
mod port;
mod program;
mod reports;
mod roster;
mod serial;
#[cfg(test)]
mod tests;

pub use discovery::{FoundPort, find_on_usb};
pub use driver::Thymios;
pub(crate) use program::COMMAND_TIMEOUT;
pub use serial::usb_ports;
