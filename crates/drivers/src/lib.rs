//! Robot drivers. [`firmware`] drives robots that run botfield's own firmware, over UDP or a serial
//! port, and [`WiringCheck`] finds mistakes in how they were built.

pub mod firmware;
mod wiring_check;

pub use wiring_check::WiringCheck;
