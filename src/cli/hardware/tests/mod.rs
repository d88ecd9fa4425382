//! The arena on the unpaced rig.

mod bare;
mod dynamics;
mod faults;
mod filmed;
mod projected;
mod staging;
