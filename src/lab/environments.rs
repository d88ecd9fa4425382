//! Sets a lab's loop up in the simulator, on the rig (the virtual hardware) or on a site.

use std::sync::Arc;

use botfield_arena::Arena;
use botfield_control::Profile;
use botfield_core::{Game, IEnvironment, Match, OperatorControls, Result};
use botfield_games::lab::Lab;
use botfield_runtime::replay::{EnvironmentKind, ReplayHeader, ReplayWriter};
use botfield_runtime::{Pacing, ReplayRecorder};
use botfield_sim::Simulator;
use botfield_viewer::OperatorConsole;
use botfield_viewer::session::{LabControls, serve_lab_page};

use super::lab_loop::LabLoop;
use super::options::{LabConfig, LabOptions};
use crate::cli::operator_token::operators_token;
use crate::equipment::{Equipment, RigPlan};

/// Prepares a simulated lab. It runs in real time if it has a page.
pub(super) fn simulated(config: LabConfig) -> Result<LabLoop<Simulator>> {
    let LabConfig { options, profile, game, .. } = config;
    let header = header(&game, EnvironmentKind::Sim, &options, &profile)?;
    let is_watched = options.watch || options.listen.is_some();
    let pacing = if is_watched { Pacing::Watched } else { Pacing::Unpaced };
    let r#match = Match::new(game, Simulator::new(profile), options.seed)?;
    let controls = OperatorControls::default();
    let page = is_watched.then(|| LabControls::Simulator(controls.clone()));
    let mut lab_loop = LabLoop::new(r#match, pacing, options.wait, controls);
    lab_loop.true_pose = Some(Simulator::true_pose);
    with_outputs(lab_loop, header, page, &options)
}

/// Opens a site's robots and tracking, or starts the rig. No robot moves yet.
pub(super) fn on_arena(config: LabConfig) -> Result<LabLoop<Arena>> {
    let LabConfig { options, profile, site, game } = config;
    let mut header = header(&game, EnvironmentKind::Arena, &options, &profile)?;
    let equipment = match site.zip(options.site.as_deref()) {
        Some((site, file)) => Equipment::of_site(site, file, profile.camera.delay)?,
        None => {
            let plan = RigPlan::new(&profile, options.seed, |profile| {
                Lab::new(options.settings(profile, None)?, 1)?.reset(options.seed)
            })?;
            header.rig_seed = Some(plan.seed);
            start_rig(&plan, options.unpaced)?
        }
    };
    let is_projected = false;
    let mesh = Arc::new(equipment.overlay_mesh(is_projected));
    let (site, hardware) = equipment.into_hardware();
    let camera_overrides = site.cameras.iter().map(|camera| camera.overrides.clone()).collect();
    let mut arena = Arena::new(site, profile, hardware);
    arena.has_loose_obstacles = true;
    arena.is_unattended = options.unpaced;
    let controls = arena.operator_controls.clone();
    let token = (!options.unpaced).then(operators_token).transpose()?;
    let page = token.map(|token| {
        LabControls::Arena(OperatorConsole {
            token,
            operator_controls: controls.clone(),
            cameras: arena.cameras.clone(),
            camera_overrides,
            mesh,
            projector: None,
        })
    });
    let mut r#match = Match::new(game, arena, options.seed)?;
    // The arena would drive the robots to their starts one by one, and the lab drives all at once.
    r#match.environment_mut().skip_placement();
    let pacing = if options.unpaced { Pacing::Unpaced } else { Pacing::Live };
    with_outputs(LabLoop::new(r#match, pacing, options.wait, controls), header, page, &options)
}

#[cfg(feature = "vision")]
fn start_rig(plan: &RigPlan, is_unpaced: bool) -> Result<Equipment> {
    use crate::equipment::RigPacing;

    let pacing =
        if is_unpaced { RigPacing::Unpaced } else { RigPacing::RealTime { emulator: None } };
    Equipment::of_rig(plan.build()?, pacing)
}

#[cfg(not(feature = "vision"))]
fn start_rig(_plan: &RigPlan, _is_unpaced: bool) -> Result<Equipment> {
    Err(crate::equipment::missing_vision())
}

fn header(
    game: &Lab,
    mode: EnvironmentKind,
    options: &LabOptions,
    profile: &Profile,
) -> Result<ReplayHeader> {
    let mut header = ReplayHeader::new(Lab::NAME, game, mode, options.seed, profile.clone())?;
    header.seats = vec![super::SEAT_NAME.into()];
    header.repeatable = Some(mode == EnvironmentKind::Sim || options.unpaced);
    Ok(header)
}

/// Adds the replay if one is asked for, and the page if there are controls for one.
fn with_outputs<E: IEnvironment>(
    mut lab_loop: LabLoop<E>,
    header: ReplayHeader,
    page: Option<LabControls>,
    options: &LabOptions,
) -> Result<LabLoop<E>> {
    let serve = |controls| serve_lab_page(options.listen, &header, controls, options.watch);
    lab_loop.page = page.map(serve).transpose()?;
    let writer = options.replay.as_deref().map(|path| ReplayWriter::create(path, &header));
    lab_loop.recorder = writer.transpose()?.map(ReplayRecorder::new);
    Ok(lab_loop)
}
