//! `botfield arena`

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use botfield_arena::site::Site;
use botfield_arena::{Arena, StatusLog};
use botfield_control::Profile;
use botfield_core::paint::{Mesh, ProjectorOutput};
use botfield_core::{ArenaSupport, GameDefinition, Observer, Physical, Playable, Report, Result};
use botfield_rig::devices::{self, ConnectedSite};
use botfield_rig::{Audit, Performance, Rig};
use botfield_runtime::Pacing;
use botfield_runtime::replay::EnvironmentKind;
use botfield_viewer::session::{SessionEnvironment, SessionResult};
use botfield_viewer::{OperatorConsole, Projection, ProjectorGeometry, ProjectorPage};
use botfield_vision::{ProjectorCalibration, overlay_mesh};
use serde::Serialize;
use tracing::{info, warn};

use super::devices::open_site;
use super::token::operators_token;
use crate::cli::game_lookup::FindGame;
use crate::cli::match_arguments::MatchArguments;
use crate::cli::output::Output;
use crate::cli::rules::seconds;
use crate::cli::{called, interrupt, terminal};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("where").required(true).args(["site", "virtual"]))]
pub(crate) struct Arguments {
    /// The site file of a real arena. Run `calibrate field` on it first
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
    /// Give up if the arena isn't ready within this many seconds
    #[arg(long, value_name = "S", default_value = "60", value_parser = seconds)]
    wait: f64,
    #[command(flatten)]
    r#match: MatchArguments,
}

#[derive(Serialize)]
struct Summary {
    #[serde(flatten)]
    report: Report,
    #[serde(skip_serializing_if = "Option::is_none")]
    rig: Option<Performance>,
}

pub(super) fn run(
    mut arguments: Arguments,
    find: FindGame<'_, dyn ArenaCommand>,
    output: Output,
) -> Result<()> {
    arguments.r#match.adopt_joined()?;
    let played = game_for_arena(find, arguments.r#match.rules.game())
        .and_then(|game| game.arena(&arguments));
    if arguments.r#match.for_contest {
        return called::report_end(played.map(|(played, _)| played));
    }
    let (SessionResult { report, trouble, .. }, rig) = played?;
    output.print(&Summary { report, rig })?;
    trouble
}

/// The part of `arena` that depends on the game's types.
pub(crate) trait ArenaCommand {
    fn arena_support(&self) -> (&'static str, ArenaSupport);
    fn arena(&self, arguments: &Arguments) -> Result<(SessionResult, Option<Performance>)>;
}

impl<G: Playable> ArenaCommand for GameDefinition<G> {
    fn arena_support(&self) -> (&'static str, ArenaSupport) {
        (self.name, self.floor)
    }

    fn arena(&self, arguments: &Arguments) -> Result<(SessionResult, Option<Performance>)> {
        arguments.play(self)
    }
}

/// Finds the game of this name, or its variant that an arena plays.
fn game_for_arena<'a>(
    find: FindGame<'a, dyn ArenaCommand>,
    name: &str,
) -> Result<&'a dyn ArenaCommand> {
    let game = find(name)?;
    let (name, ArenaSupport::Plays(variant)) = game.arena_support() else { return Ok(game) };
    info!("An arena plays `{name}` as `{variant}`, which `sim` has too.");
    find(variant)
}

impl Arguments {
    /// Also returns how well the arena did, if it is the virtual rig.
    fn play<G: Playable>(
        &self,
        definition: &GameDefinition<G>,
    ) -> Result<(SessionResult, Option<Performance>)> {
        definition.require_arena_support("play it with `botfield sim`")?;
        let site = self.site.as_deref().map(Site::load).transpose()?;
        let lineup = self
            .r#match
            .lineup(definition, site.as_ref().map(Site::physical).unwrap_or_default())?;
        let profile = lineup.profile.clone();
        let Installed { connected, mut audit, projector, hands } = match site
            .zip(self.site.as_deref())
        {
            Some((site, site_file)) => {
                let projector = ProjectorCalibration::load(&site, site_file)?
                    .map(|calibration| (calibration, None));
                if projector.is_none() && definition.is_projected {
                    warn!(
                        "this game is drawn on the floor, and the site has no projector: see `botfield calibrate projector`",
                    );
                }
                let connected = open_site(site, site_file, profile.camera.delay)?;
                Installed { connected, audit: None, projector, hands: Box::new(|| {}) }
            }
            None => self.build_rig(definition, &profile)?,
        };
        let ConnectedSite { site, devices, cameras, robots: _running } = connected;
        let page = ProjectorPage::default();
        let mut projection = projector.map(|(calibration, screen)| Projection {
            beam: ProjectorGeometry::new(
                &site,
                Mesh::new(site.size(), calibration.picture_from_field()),
                calibration.delay,
                cameras[0].field_from_camera.position().to_array(),
            ),
            profile: profile.clone(),
            screens: screen.into_iter().chain([page.screen()]).collect(),
        });
        let (mesh, tunings) = (
            Arc::new(overlay_mesh(&site, &cameras[0], projection.is_some())),
            site.cameras.iter().map(|camera| camera.tuning.clone()).collect(),
        );
        let rig = self.r#virtual.then(|| self.rig_seed(&profile));
        let hardware = devices.open(&site);
        let mut environment = Arena::new(site, profile, hardware);
        environment.has_loose_obstacles = self.loose_obstacles;
        environment.is_unattended = self.unpaced;
        let (operator_controls, is_held) = (environment.operator_controls.clone(), self.hold);
        let console = OperatorConsole {
            token: if self.unpaced { String::new() } else { operators_token()? },
            operator_controls: operator_controls.clone(),
            cameras: environment.cameras.clone(),
            tunings,
            mesh,
            projector: projection.as_ref().map(|projection| (page, projection.beam.delay)),
        };
        if !self.unpaced && !self.r#match.for_contest {
            terminal::listen(
                self.r#match.debug,
                "the operator's page",
                terminal::operator(operator_controls.clone()),
            );
        }
        let set_hold = move || {
            if is_held {
                operator_controls.hold.press()
            }
        };
        set_hold();
        let venue = SessionEnvironment {
            environment,
            mode: EnvironmentKind::Arena,
            rig,
            pacing: if self.unpaced { Pacing::Unpaced } else { Pacing::Live },
            wait_limit: self.wait,
            console: Some(console),
            simulator_console: None,
            keeps_video: self.video,
            before_a_restart: Box::new(move || {
                hands();
                set_hold();
            }),
        };
        let mut status_log = StatusLog::default();
        let mut observers: Vec<&mut dyn Observer<G>> = vec![&mut status_log];
        observers.extend(audit.as_mut().map(|audit| audit as &mut dyn Observer<G>));
        observers.extend(projection.as_mut().map(|projection| projection as &mut dyn Observer<G>));
        let played = self.r#match.session()?.play(lineup, venue, &mut observers)?;
        Ok((played, audit.and_then(|audit| audit.performance())))
    }
}

/// A site or a rig, ready to play on.
struct Installed {
    connected: ConnectedSite,
    audit: Option<Audit>,
    /// With the rig's own input.
    projector: Option<(ProjectorCalibration, Option<ProjectorOutput>)>,
    /// Does on a rig what people do between two matches.
    hands: Box<dyn Fn()>,
}

impl Arguments {
    fn rig_seed(&self, profile: &Profile) -> u64 {
        profile.rig.unwrap_or(self.r#match.rules.seed)
    }

    fn build_rig<G: Playable>(
        &self,
        definition: &GameDefinition<G>,
        profile: &Profile,
    ) -> Result<Installed> {
        let rules = &self.r#match.rules;
        // A profile describes a rig, and must not change it. Only the layout has to agree.
        let mut planned = Physical::default();
        planned.robot.radius = profile.robot.radius;
        let setup = rules
            .inputs(false)
            .create(definition, rules.strategies.len(), &[planned])?
            .reset(rules.seed)?;
        let build = || Rig::new(&setup, self.rig_seed(profile));
        let (mut rig, mut projector) = (build()?, None);
        if self.projector || definition.is_projected {
            let fitted = devices::calibrate_projector(build()?, interrupt::catch()?)?;
            info!("The virtual projector: {fitted}");
            projector = Some((fitted.calibration, Some(rig.switch_projector_on())));
        }
        if self.faults {
            rig.inject_faults();
        }
        if self.scatter {
            rig.scatter(&setup);
        }
        let (audit, hands) = (Some(rig.audit(setup.tick)), Box::new(rig.hands(&setup)));
        let connected = if self.unpaced {
            devices::unpaced(rig)
        } else {
            devices::paced(rig, self.emulator.as_deref())
        }?;
        Ok(Installed { connected, audit, projector, hands })
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.report.fmt(f)?;
        self.rig.iter().try_for_each(|performance| write!(f, "\n  on the rig: {performance}"))
    }
}
