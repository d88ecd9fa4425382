//! Setups (a field and its bodies) with the duel's robots and obstacles. The commands that measure
//! an arena's motors, delays and friction take their robots and obstacles from these.

use botfield_core::{Game, Physical, Result, SettingsSources, Setup};

use super::CLASSIC;

/// The number of teams in these setups. Each has one robot.
const TEAMS: usize = 2;

/// Returns a classic duel's setup with the `measured` values applied, on a field so large that
/// robots of any size fit.
pub fn large_field_setup(measured: &[Physical], seed: u64) -> Result<Setup> {
    // Forced settings override all others, including a measured size of the field.
    let forced = "field: { width: 50, height: 50 }";
    CLASSIC
        .create(TEAMS, SettingsSources { forced, measured, ..SettingsSources::default() })?
        .reset(seed)
}

/// Returns two robots and two obstacles, placed as the manual asks an organiser to place them.
pub fn calibration_setup(seed: u64) -> Result<Setup> {
    let layout = "obstacles: { count: 2 }\nstarts:\n  units: [{ x: 0.25, y: 0.25 }, { x: 1.75, y: 0.75 }]\n  \
        obstacles: [{ x: 0.7, y: 0.6 }, { x: 1.3, y: 0.4 }]";
    CLASSIC.with_settings(TEAMS, layout)?.reset(seed)
}
