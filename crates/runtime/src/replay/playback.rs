//! An environment that reports what a replay recorded. It takes the place of the simulator or the
//! arena when a match is played again.

use botfield_core::{Actuation, IEnvironment, Placement, Result, Sensed, Setup};

/// An environment that ignores commands, and reports the poses that a replay recorded.
#[derive(Debug, Default)]
pub struct Playback {
    /// The recorded poses and status that the next step reports.
    next: Sensed,
    /// The commands that were recorded for that step.
    commands: Vec<Actuation>,
}

impl Playback {
    /// Sets what the next step reports, and the commands that led to it.
    pub(crate) fn set_next_report(&mut self, sensed: Sensed, commands: Vec<Actuation>) {
        self.next = sensed;
        self.commands = commands;
    }

    /// Returns the commands that were really sent in the last step. A replayed match works out its
    /// own, with a safety stage that knows nothing of the arena's limits.
    pub(crate) fn recorded_commands(&self) -> &[Actuation] {
        &self.commands
    }
}

impl IEnvironment for Playback {
    fn initialize(&mut self, _: &Setup) -> Result<()> {
        Ok(())
    }

    /// Does nothing, since the recorded poses already show where everything was placed.
    fn place(&mut self, _: &[Placement]) {}

    fn step(&mut self, _: &[Actuation], sensed: &mut Sensed) -> Result<()> {
        sensed.clone_from(&self.next);
        Ok(())
    }
}
