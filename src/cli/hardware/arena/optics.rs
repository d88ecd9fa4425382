//! The parts of `botfield arena` that need the `vision` feature: the projector, and the rig (the
//! virtual hardware).

use std::path::Path;

use botfield_control::Profile;
use botfield_core::paint::Mesh;
use botfield_core::{GameDefinition, Observer, Playable, Result};
use botfield_rig::devices;
pub(super) use botfield_rig::{GroundTruthMonitor, Hand, Performance};
use botfield_viewer::ProjectorGeometry;
use botfield_vision::ProjectorCalibration;
use tracing::info;

use super::{ArenaEquipment, Arguments};
use crate::cli::interrupt;
use crate::equipment::{Equipment, RigPacing, RigPlan};

/// Returns where the picture of the site's projector lands, if it has been calibrated.
pub(super) fn site_projector(
    equipment: &Equipment,
    site_file: &Path,
) -> Result<Option<ProjectorGeometry>> {
    let calibration = ProjectorCalibration::load(&equipment.site, site_file)?;
    Ok(calibration.and_then(|calibration| projector_geometry(equipment, &calibration)))
}

fn projector_geometry(
    Equipment { site, cameras, .. }: &Equipment,
    calibration: &ProjectorCalibration,
) -> Option<ProjectorGeometry> {
    let mesh = Mesh::new(site.size(), calibration.picture_from_field());
    let camera_position = cameras.first()?.field_from_camera.position().to_array();
    Some(ProjectorGeometry::new(site, mesh, calibration.delay, camera_position))
}

pub(super) fn as_observers<G: Playable>(
    (monitor, hand): &mut (GroundTruthMonitor, Hand),
) -> [&mut dyn Observer<G>; 2] {
    [monitor, hand]
}

/// Builds the virtual rig for the game's layout, with the faults and the projector asked for.
pub(super) fn build_rig<G: Playable>(
    arguments: &Arguments,
    definition: &GameDefinition<G>,
    profile: &Profile,
) -> Result<ArenaEquipment> {
    let rules = &arguments.match_options.rules;
    let debug = false;
    let plan = RigPlan::new(profile, rules.seed, |profile| {
        let seats = rules.strategies.len();
        rules.inputs(debug).create(definition, seats, &[profile.physical()])?.reset(rules.seed)
    })?;
    let mut rig = plan.build()?;
    let mut projector = None;
    if arguments.projector || definition.is_projected {
        // Calibration uses up its rig, so it gets an identical one of its own.
        let fitted = devices::calibrate_projector(plan.build()?, interrupt::install_handler()?)?;
        info!("The virtual projector: {fitted}");
        projector = Some((fitted.calibration, Some(rig.switch_projector_on())));
    }
    let RigPlan { setup, .. } = plan;
    if arguments.faults {
        rig.inject_faults();
    }
    if arguments.scatter {
        rig.scatter(&setup);
    }
    let rig_observers = Some((rig.ground_truth_monitor(setup.tick), rig.hand()));
    let put_back = rig.resetter();
    let reset_field = Box::new(move || put_back(&setup));
    let emulator = arguments.emulator.as_deref();
    let pacing =
        if arguments.unpaced { RigPacing::Unpaced } else { RigPacing::RealTime { emulator } };
    let equipment = Equipment::of_rig(rig, pacing)?;
    let projector = projector.and_then(|(calibration, output)| {
        Some((projector_geometry(&equipment, &calibration)?, output))
    });
    Ok(ArenaEquipment { equipment, rig_observers, projector, reset_field })
}
