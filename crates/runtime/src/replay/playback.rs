//! An environment that reports what a replay recorded.

use botfield_core::{Actuation, IEnvironment, Placement, Result, Sensed, Setup};

/// An environment that ignores commands, and reports the poses that a replay recorded.
#[derive(Debug, Default)]
pub struct Playback {
    next: Sensed,
}

impl Playback {
    /// Sets what the next step reports.
    pub(crate) fn set_next_report(&mut self, sensed: Sensed) {
        self.next = sensed;
    }
}

impl IEnvironment for Playback {
    fn initialize(&mut self, _: &Setup) -> Result<()> {
        Ok(())
    }

    fn place(&mut self, _: &[Placement]) {}

    fn step(&mut self, _: &[Actuation], sensed: &mut Sensed) -> Result<()> {
        sensed.clone_from(&self.next);
        Ok(())
    }
}
