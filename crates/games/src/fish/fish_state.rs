//! What the rules keep for each fish. Its pose and velocity are the simulator's.

use botfield_core::JointAngles;

use super::action::{GearPair, STOP_GEARS};

/// One fish's state in a match.
#[derive(Debug, Clone, Copy)]
pub(super) struct FishState {
    /// The side that it plays on, or `None` while it is out of the pool for the other team's turn.
    pub side: Option<usize>,
    pub gears: GearPair,
    /// The ticks for which it must still sit out after a foul.
    pub penalty_ticks: u32,
    /// The angles of its tail's joints, as last sensed.
    pub tail: JointAngles,
}

impl Default for FishState {
    fn default() -> Self {
        Self { side: None, gears: STOP_GEARS, penalty_ticks: 0, tail: JointAngles::default() }
    }
}
