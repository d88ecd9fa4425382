//! Does on the witness what `calibrate dynamics` does on a site, and with a drive log.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use botfield_arena::dynamics::{
    DynamicsMeasurement, DynamicsSummary, MeasurementOptions, measure_site,
};
use botfield_arena::site::Site;
use botfield_control::Profile;
use botfield_core::Result;
use botfield_core::files::{Document, write_atomically};
use botfield_games::duel::large_field_setup;

use crate::Target;
use crate::devices::Witness;
use crate::process::{self, Floor, TrueValues, failure};

/// The seconds that the arena may take to become ready.
pub const WAIT_LIMIT: f64 = 60.0;
const MAX_CREATE_ERROR_MM: f64 = 10.0;

/// One of the witness's arenas, as an organiser has measured it.
pub struct Calibration {
    /// The seed from which the arena is drawn.
    pub arena: u64,
    pub(crate) site: Site,
    /// The profile, as it reads back from its file.
    pub(crate) profile: Profile,
    pub(crate) summary: DynamicsSummary,
    pub(crate) truth: TrueValues,
    /// A hash of the witness's code.
    pub(crate) witness_hash: String,
}

impl Calibration {
    /// Measures an arena, beginning from the profile `typical`. The profile and the drive are left
    /// in the folder `keep`.
    pub fn measure(arena: u64, floor: Floor, keep: Option<&Path>) -> Result<Self> {
        let witness = Witness::start(arena, floor)?;
        let options = MeasurementOptions {
            robots: &[],
            seed: arena,
            wait_limit: WAIT_LIMIT,
            stop: &AtomicBool::new(false),
            on_controls: &drop,
            default_setup: large_field_setup,
        };
        let measured =
            measure_site(witness.site.clone(), witness.hardware(), Profile::typical()?, &options);
        // The drive is of most use when its fit has failed.
        if let Some(folder) = keep {
            witness.process.save(&folder.join(format!("{arena}-calibration.csv")), &[])?;
        }
        let (measurement, profile, _) =
            measured.map_err(|error| error.with_subject(format!("arena {arena}")))?;
        let text = profile.to_yaml()?;
        if let Some(folder) = keep {
            write_atomically(&folder.join(format!("{arena}.yaml")), text.as_bytes())?;
        }
        let volts = profile.robots.iter().filter_map(|robot| robot.volts);
        Ok(Self {
            arena,
            summary: DynamicsSummary::new(&measurement, &profile),
            truth: witness.process.true_values(&volts.collect::<Vec<_>>())?,
            profile: Profile::from_document(Document::parse("the measured profile", &text)?)?,
            site: witness.site,
            witness_hash: witness.hash,
        })
    }
}

/// Fits the log of a robot that loses a third of its speed in tight turns, as an iRobot Create does.
/// It is driven over the link and under the camera of `arena`.
pub fn create_log_target(arena: u64) -> Result<Target> {
    let folder = tempfile::tempdir().map_err(failure)?;
    let log = folder.path().join("create.csv");
    let mut command = process::command();
    command.args(["log", &arena.to_string(), "--robot", "create", "--out"]).arg(&log);
    let status = command.status().map_err(failure)?;
    if !status.success() {
        return Err(failure(status));
    }
    let measurement = DynamicsMeasurement::from_drive_log(&log, None, &[])?;
    let replaces_earlier_values = true;
    let profile = measurement.profile(&Profile::typical()?, replaces_earlier_values)?;
    let error = DynamicsSummary::new(&measurement, &profile).error_mm.unwrap_or(f64::NAN);
    Ok(Target::at_most("the Create-like robot's log, error_mm", error, MAX_CREATE_ERROR_MM))
}
