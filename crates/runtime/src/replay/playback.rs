//! An environment that reports what a replay recorded.

use botfield_core::{Actuation, IEnvironment, Placement, Result, Sensed, Setup};

#[derive(Debug, Default)]
pub struct Playback {
    next: Sensed,
}

impl Playback {
    /// Sets what the next step reports.
    pub fn cue(&mut self, sensed: Sensed) {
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
