//! The motion of a scripted obstacle, which travels back and forth on a fixed schedule.

use botfield_core::Script;

/// A scripted body's progress along its path. A body that was blocked never moves faster to catch
/// up, so it rejoins its schedule on the way back.
#[derive(Debug, Clone, Default)]
pub(super) struct ScriptedMotion {
    /// The body's velocity and spin, and the `period`: the number of ticks between reversals.
    pub script: Script,
    /// The number of ticks into the current round trip.
    ticks: u32,
    /// How far the body is from its start, in seconds of travel at the script's velocity.
    progress: f64,
    /// The factor on the script's velocity and spin during this step, from -1 to 1.
    pub velocity_scale: f64,
}

impl ScriptedMotion {
    pub fn new(script: Script) -> Self {
        Self { script, ..Self::default() }
    }

    /// Starts the schedule again from where the body is.
    pub fn restart(&mut self) {
        self.ticks = 0;
        self.progress = 0.0;
    }

    /// Advances the schedule by a tick of `seconds`, and sets the velocity that best follows it.
    pub fn begin_step(&mut self, seconds: f64) {
        let period = self.script.period.max(1);
        self.ticks = (self.ticks + 1) % (2 * period);
        let scheduled_progress = f64::from(self.ticks.min(2 * period - self.ticks)) * seconds;
        self.velocity_scale = ((scheduled_progress - self.progress) / seconds).clamp(-1.0, 1.0);
    }

    /// Records that the body has moved for `seconds`.
    pub fn integrate(&mut self, seconds: f64) {
        self.progress += self.velocity_scale * seconds;
    }
}
