//! The duel's robots and obstacles, as the defaults for measuring a site's dynamics.

use botfield_core::{Game, Physical, Result, SettingsSources, Setup};

use super::DEFINITION;

/// A standard duel with `measured` laid over it, on a field so large that any robots fit.
pub fn roomy_setup(measured: &[Physical], seed: u64) -> Result<Setup> {
    let forced = "field: { width: 50, height: 50 }";
    DEFINITION
        .create(2, SettingsSources { forced, measured, ..SettingsSources::default() })?
        .reset(seed)
}

/// Two robots and two obstacles, laid out as the manual asks an organiser to.
pub fn measuring_layout(seed: u64) -> Result<Setup> {
    let layout = "obstacles: { count: 2 }\nstarts:\n  units: [{ x: 0.25, y: 0.25 }, { x: 1.75, y: 0.75 }]\n  \
        obstacles: [{ x: 0.7, y: 0.6 }, { x: 1.3, y: 0.4 }]";
    DEFINITION.with_settings(2, layout)?.reset(seed)
}
