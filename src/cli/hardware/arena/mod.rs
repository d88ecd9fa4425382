//! `botfield arena`: plays one match on a site (a real installation), or on the rig (the virtual
//! hardware).
//!
//! A profile holds an arena's measured delays, noise and motor response. A lineup is a match's
//! game, profile and built strategies.

#[cfg_attr(not(feature = "vision"), path = "no_optics.rs")]
mod optics;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use botfield_arena::site::Site;
use botfield_arena::{Arena, StatusLog};
use botfield_control::Profile;
use botfield_core::paint::ProjectorOutput;
use botfield_core::{ArenaSupport, GameDefinition, Observer, Playable, Report, Result};
use botfield_runtime::replay::EnvironmentKind;
use botfield_runtime::{MatchInputs, Pacing};
use botfield_viewer::session::{SessionEnvironment, SessionResult};
use botfield_viewer::{OperatorConsole, ProjectorGeometry, ProjectorPage, ProjectorRenderer};
use optics::{GroundTruthMonitor, Hand, Performance};
use serde::Serialize;
use tracing::{info, warn};

use crate::cli::game_lookup::FindGame;
use crate::cli::match_arguments::MatchArguments;
use crate::cli::operator_token::operators_token;
use crate::cli::output::Output;
use crate::cli::value_parsers::parse_seconds;
use crate::cli::{contest_reporting, emergency_stop};
use crate::equipment::Equipment;
use crate::site_profile::{refresh_hint, warn_if_stale};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("where").required(true).args(["site", "virtual"]))]
pub(crate) struct Arguments {
    /// The site file of a real arena. If it has cameras, run `calibrate field` on it first
    #[arg(long, value_name = "FILE")]
    site: Option<PathBuf>,
    /// Play on the virtual rig: a rendered camera, and robots that run the firmware's core
    #[arg(long)]
    r#virtual: bool,
    /// Run the virtual rig as fast as it goes, with no page. One seed then gives one digest
    #[arg(long, conflicts_with_all = ["site", "listen"], overrides_with = "watch")]
    unpaced: bool,
    /// Begin with the virtual robots anywhere, so that they drive to their places
    #[arg(long, conflicts_with = "site")]
    scatter: bool,
    /// Let the virtual robots, links and camera fail by turns, every 20 s
    #[arg(long, conflicts_with = "site")]
    faults: bool,
    /// Let a board in this emulator drive the first virtual robot
    #[arg(long, value_name = "PROGRAM", conflicts_with_all = ["site", "unpaced"])]
    emulator: Option<PathBuf>,
    /// Switch the virtual projector on, as `duel-projected` does
    #[arg(long, conflicts_with = "site")]
    projector: bool,
    /// Once all is ready, wait for the operator to press Start
    #[arg(long, conflicts_with = "unpaced")]
    hold: bool,
    /// Keep the cameras' video in the replay
    #[arg(long, requires = "replay")]
    video: bool,
    /// Begin with the obstacles wherever they stand
    #[arg(long)]
    loose_obstacles: bool,
    /// Publish the poses on ROS 2, as PoseStamped and TF
    #[arg(long)]
    ros2: bool,
    /// Give up if the arena isn't ready within this many seconds
    #[arg(long, value_name = "S", default_value = "60", value_parser = parse_seconds)]
    wait: f64,
    #[command(flatten)]
    match_options: MatchArguments,
}

#[derive(Serialize)]
struct ArenaSummary {
    #[serde(flatten)]
    report: Report,
    /// The arena's timing and tracking accuracy, if it is the virtual rig.
    #[serde(skip_serializing_if = "Option::is_none")]
    rig: Option<Performance>,
}

pub(super) fn run(
    mut arguments: Arguments,
    find_game: FindGame<'_, dyn ArenaCommand>,
    output: Output,
) -> Result<()> {
    arguments.match_options.apply_contest_defaults()?;
    let played = game_for_arena(find_game, arguments.match_options.rules.game())
        .and_then(|game| game.arena(&arguments));
    if arguments.match_options.for_contest {
        return contest_reporting::report_result(played.map(|played| played.session));
    }
    let ArenaResult { session: SessionResult { report, exit_status, .. }, performance } = played?;
    output.print(&ArenaSummary { report, rig: performance })?;
    exit_status
}

/// The result of a match on an arena.
pub(crate) struct ArenaResult {
    session: SessionResult,
    /// The arena's timing and tracking accuracy, which only the virtual rig can measure.
    performance: Option<Performance>,
}

/// The part of `arena` that depends on the game's types.
pub(crate) trait ArenaCommand {
    /// Returns the game's name, and whether an arena can play it.
    fn arena_support(&self) -> (&'static str, ArenaSupport);
    /// Plays one match.
    fn arena(&self, arguments: &Arguments) -> Result<ArenaResult>;
}

impl<G: Playable> ArenaCommand for GameDefinition<G> {
    fn arena_support(&self) -> (&'static str, ArenaSupport) {
        (self.name, self.arena_support)
    }

    fn arena(&self, arguments: &Arguments) -> Result<ArenaResult> {
        arguments.play(self)
    }
}

/// Finds the named game, or the variant of it that an arena plays in its place.
fn game_for_arena<'a>(
    find_game: FindGame<'a, dyn ArenaCommand>,
    name: &str,
) -> Result<&'a dyn ArenaCommand> {
    let game = find_game(name)?;
    let (name, ArenaSupport::AsVariant(variant)) = game.arena_support() else { return Ok(game) };
    info!("An arena plays `{name}` as `{variant}`, which `sim` has too.");
    find_game(variant)
}

impl Arguments {
    /// Returns the seed of the rig that the profile was measured on, or else the match's seed.
    fn rig_seed(&self, profile: &Profile) -> u64 {
        profile.rig_seed.unwrap_or(self.match_options.rules.seed)
    }

    /// Returns the advice for a profile that no longer agrees with the site.
    fn refresh_hint(&self, inputs: &MatchInputs) -> String {
        if self.match_options.for_contest {
            return "serve the contest again, and put the site into its rules on your page".into();
        }
        refresh_hint(self.site.as_deref(), inputs.profile.as_deref())
    }

    /// Opens the site or builds the rig, sets up the operator's page, and plays the match.
    fn play<G: Playable>(&self, definition: &GameDefinition<G>) -> Result<ArenaResult> {
        definition.require_arena_support("play it with `botfield sim`")?;
        let site = self.site.as_deref().map(Site::load).transpose()?;
        let mut match_options = self.match_options.clone();
        match_options.rules.default_profile(site.as_ref().and_then(Site::preset));
        let mut lineup = match_options
            .lineup(definition, site.as_ref().map(Site::physical).unwrap_or_default())?;
        let profile = lineup.profile.clone();
        let ArenaEquipment { mut equipment, mut rig_observers, projector, reset_field } = match site
            .zip(self.site.as_deref())
        {
            Some((site, site_file)) => {
                let equipment = Equipment::of_site(site, site_file, profile.camera.delay)?;
                let projector = optics::site_projector(&equipment, site_file)?;
                if projector.is_none() && definition.is_projected {
                    warn!(
                        "this game is drawn on the floor, and the site has no projector: see `botfield calibrate projector`",
                    );
                }
                let projector = projector.map(|geometry| (geometry, None));
                ArenaEquipment {
                    equipment,
                    rig_observers: None,
                    projector,
                    reset_field: Box::new(|| {}),
                }
            }
            None => optics::build_rig(self, definition, &profile)?,
        };
        if self.ros2 {
            equipment.publish_on_ros2()?;
        }
        let page = ProjectorPage::default();
        let mut projection = projector.map(|(geometry, virtual_projector)| {
            let outputs = virtual_projector.into_iter().chain([page.output()]).collect();
            ProjectorRenderer::new(geometry, profile.clone(), outputs)
        });
        let mesh = Arc::new(equipment.overlay_mesh(projection.is_some()));
        let (site, hardware) = equipment.into_hardware();
        if self.site.is_some() {
            // The replay then holds the site too.
            lineup.profile = site.applied_to(profile, &hardware.drivers);
            let given = lineup.inputs.load_profile(definition)?;
            warn_if_stale(&given, &lineup.profile, &self.refresh_hint(&lineup.inputs));
        }
        let profile = lineup.profile.clone();
        let camera_overrides = site.cameras.iter().map(|camera| camera.overrides.clone()).collect();
        let rig_seed = self.r#virtual.then(|| self.rig_seed(&profile));
        let mut environment = Arena::new(site, profile, hardware);
        environment.has_loose_obstacles = self.loose_obstacles;
        environment.is_unattended = self.unpaced;
        let operator_controls = environment.operator_controls.clone();
        let waits_for_start = self.hold;
        let console = OperatorConsole {
            token: if self.unpaced { String::new() } else { operators_token()? },
            operator_controls: operator_controls.clone(),
            cameras: environment.cameras.clone(),
            camera_overrides,
            mesh,
            projector: projection.as_ref().map(|projection| (page, projection.geometry.delay)),
        };
        if !self.unpaced && !self.match_options.for_contest {
            emergency_stop::listen_at_terminal(
                self.match_options.debug,
                "the operator's page",
                emergency_stop::line_handler(operator_controls.clone()),
            );
        }
        // With `--hold`, each match begins paused until the operator presses Start.
        let hold_for_start = move || {
            if waits_for_start {
                operator_controls.pause.press()
            }
        };
        hold_for_start();
        let session_environment = SessionEnvironment {
            environment,
            mode: EnvironmentKind::Arena,
            rig_seed,
            pacing: if self.unpaced { Pacing::Unpaced } else { Pacing::Live },
            wait_limit: self.wait,
            operator_console: Some(console),
            simulator_console: None,
            records_video: self.video,
            before_restart: Box::new(move || {
                reset_field();
                hold_for_start();
            }),
        };
        let mut status_log = StatusLog::default();
        let mut observers: Vec<&mut dyn Observer<G>> = vec![&mut status_log];
        observers.extend(rig_observers.iter_mut().flat_map(optics::as_observers));
        observers.extend(projection.as_mut().map(|projection| projection as &mut dyn Observer<G>));
        let session =
            self.match_options.session()?.play(lineup, session_environment, &mut observers)?;
        Ok(ArenaResult {
            session,
            performance: rig_observers.and_then(|(monitor, _)| monitor.performance()),
        })
    }
}

/// The devices of a real site or of the virtual rig, ready for a match.
struct ArenaEquipment {
    equipment: Equipment,
    /// On the virtual rig, what compares the tracked poses with the ground truth, and the hand that
    /// places balls.
    rig_observers: Option<(GroundTruthMonitor, Hand)>,
    /// Where the projector's picture lands, if there is one. On the virtual rig it comes with the
    /// output that feeds the virtual projector.
    projector: Option<(ProjectorGeometry, Option<ProjectorOutput>)>,
    /// Puts the virtual rig's bodies back before a restart. At a real site, people do that.
    reset_field: Box<dyn Fn()>,
}

impl fmt::Display for ArenaSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.report.fmt(f)?;
        self.rig.iter().try_for_each(|performance| write!(f, "\n  on the rig: {performance}"))
    }
}
