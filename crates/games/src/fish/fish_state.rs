//! What the fish game's rules keep for each fish. Its pose and velocity are the simulator's.

use botfield_core::JointAngles;

use super::action::{GearPair, STOP_GEARS};

/// One fish's state in a match.
#[derive(Debug, Clone, Copy)]
pub(super) struct FishState {
    /// The end of the pool that it plays from (0 is the left), or `None` while it is out of the
    /// pool for the other team's turn.
    pub side: Option<usize>,
    /// Its commanded levels of speed and of turn, each from 0 to 14.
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
