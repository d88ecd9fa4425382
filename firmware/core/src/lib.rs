//! The logic that every botfield robot runs, and the wire format between the host and a robot.
//!
//! The crate has no allocation, no I/O and no clock. A board's firmware feeds a [`Robot`] the bytes
//! that it receives and the time, and sets its pins from the robot's [`Outputs`].
//! `docs/reference/wire.md` specifies the format and the behaviour.

#![no_std]

mod bytes;
mod frame;
mod key;
mod message;
mod motors;
mod robot;
mod settings;
mod wifi;

pub use bytes::{Name, Text};
pub use frame::{Decoder, Frame};
pub use key::Key;
pub use message::{
    Board, Change, Command, Fate, Identity, Message, PROTOCOL, Report, Stamp, UDP_PORT,
};
pub use motors::{FULL_POWER, Motors, Outputs, bridge_inputs};
pub use robot::{COMMAND_LIFETIME_MS, Robot, Sensors, battery_millivolts};
pub use settings::{Network, Settings};
pub use wifi::{JoinFailure, RadioState, WifiStatus};
