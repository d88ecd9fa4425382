//! The options for a review, which plays a replay again to check it, export it or show it.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use botfield_control::Profile;
use botfield_core::Result;
use botfield_runtime::GhostComparison;
use botfield_runtime::replay::ReplayHeader;

/// What to do with a replay. [`ReviewOptions::run`] does it.
#[derive(Clone, Copy)]
pub struct ReviewOptions<'a> {
    /// The replay's path.
    pub file: &'a Path,
    /// Whether to build the replay's web page.
    pub makes_page: bool,
    /// For running a strategy on what one player saw: that player's seat number, or `None` to
    /// choose it by the strategy's name.
    pub seat: Option<usize>,
    /// Whether to compare the match with ghosts, which are simulated bodies given the same
    /// commands.
    pub ghost: bool,
    /// The profile (the simulator's delays, motors and friction) to simulate the ghosts with, or
    /// `None` for the match's own.
    pub ghost_profile: Option<&'a Path>,
    /// Whether to fail unless the recorded actions give the recorded digest, which is a hash of the
    /// match's states.
    pub verify: bool,
    /// A file to write, whose extension gives the [`ExportFormat`](super::ExportFormat).
    pub export: Option<&'a Path>,
    /// The game time that an exported picture shows, in seconds, or `None` for the end.
    pub at: Option<f64>,
    /// The review is interrupted when this is set.
    pub stop: &'a AtomicBool,
}

impl ReviewOptions<'_> {
    /// Returns a new comparison with ghosts, or `None` if none was asked for.
    pub(super) fn ghost_comparison(
        &self,
        header: &ReplayHeader,
    ) -> Result<Option<GhostComparison>> {
        let profile = self
            .ghost_profile
            .map_or_else(|| Ok(header.profile.clone()), Profile::built_in_or_load)?;
        Ok(self.ghost.then(|| GhostComparison::new(profile, header.seats.clone())))
    }
}
