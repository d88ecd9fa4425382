//! Setups with the duel's robots and obstacles, which are used to measure a site's dynamics.

use botfield_core::{Game, Physical, Result, SettingsSources, Setup};

use super::DEFINITION;

/// Returns a standard duel's setup with the `measured` values applied, on a field so large that
/// robots of any size fit.
pub fn large_field_setup(measured: &[Physical], seed: u64) -> Result<Setup> {
    let forced = "field: { width: 50, height: 50 }";
    DEFINITION
        .create(2, SettingsSources { forced, measured, ..SettingsSources::default() })?
        .reset(seed)
}

/// Returns two robots and two obstacles, placed as the manual asks an organiser to place them.
pub fn calibration_setup(seed: u64) -> Result<Setup> {
    let layout = "obstacles: { count: 2 }\nstarts:\n  units: [{ x: 0.25, y: 0.25 }, { x: 1.75, y: 0.75 }]\n  \
        obstacles: [{ x: 0.7, y: 0.6 }, { x: 1.3, y: 0.4 }]";
    DEFINITION.with_settings(2, layout)?.reset(seed)
}
