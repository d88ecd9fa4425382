//! `botfield arena`

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;

use super::announcer::Announcer;
use super::projector::{beam, survey_rig};
use super::token::operators_token;
use super::wiring::{self, Wired};
use crate::arena::Arena;
use crate::cli::lineup::seconds;
use crate::cli::output::{Output, note};
use crate::cli::stage::{MatchArguments, Played, Stage, Venue};
use crate::cli::{called, interrupt, terminal};
use crate::games::{Floor, ForAnyGame, Listing, with_game};
use crate::motion::Profile;
use crate::paint::{Mesh, Screen};
use crate::play::{Moment, Observer, Pacing};
use crate::replay::Mode;
use crate::rig::{Audit, Performance, Rig};
use crate::site::Site;
use crate::view::{Console, Projection, ProjectorPage};
use crate::vision::{CameraModel, ProjectorCalibration};
use crate::world::{Game, Physical, Playable, Report, Result, Vec2};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("where").required(true).args(["site", "virtual"]))]
pub(in crate::cli) struct Arguments {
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

pub(super) fn run(mut arguments: Arguments, output: Output) -> Result<()> {
    arguments.r#match.adopt_joined()?;
    let played = with_game(arguments.r#match.rules.game(), &arguments);
    if arguments.r#match.for_contest {
        return called::report_end(played.map(|(played, _)| played));
    }
    let (Played { report, trouble, .. }, rig) = played?;
    output.print(&Summary { report, rig })?;
    trouble
}

impl ForAnyGame for &Arguments {
    type Output = (Played, Option<Performance>);

    fn run<G: Playable>(self, listing: Listing<G>) -> Result<Self::Output> {
        listing.require_a_floor("play it with `botfield sim`")?;
        if let Floor::Plays(variant) = listing.floor {
            note(format_args!(
                "An arena plays `{}` as `{variant}`, which `sim` has too.",
                listing.name
            ));
            return with_game(variant, self);
        }
        let site = self.site.as_deref().map(Site::load).transpose()?;
        let stage = Stage::prepare(
            &self.r#match,
            &listing,
            site.as_ref().map(Site::physical).unwrap_or_default(),
        )?;
        let profile = stage.lineup.profile.clone();
        let Installed { wired, mut audit, projector, hands } = match site.zip(self.site.as_deref())
        {
            Some((site, site_file)) => {
                let projector = ProjectorCalibration::load(&site, site_file)?
                    .map(|calibration| (calibration, None));
                if projector.is_none() && listing.is_projected {
                    note(
                        "warning: this game is drawn on the floor, and the site has no projector: see `botfield calibrate projector`",
                    );
                }
                let wired = wiring::real(site, site_file, profile.camera.delay)?;
                Installed { wired, audit: None, projector, hands: Box::new(|| {}) }
            }
            None => self.build_rig(&listing, &profile)?,
        };
        let Wired { site, hardware, cameras, robots: _running } = wired;
        let page = ProjectorPage::default();
        let mut projection = projector.map(|(calibration, screen)| Projection {
            beam: beam(&site, &cameras[0], &calibration),
            profile: profile.clone(),
            screens: screen.into_iter().chain([page.screen()]).collect(),
        });
        let (mesh, tunings) = (
            Arc::new(overlay(&site, &cameras[0], projection.is_some())),
            site.cameras.iter().map(|camera| camera.tuning.clone()).collect(),
        );
        let rig = self.r#virtual.then(|| self.rig_seed(&profile));
        let mut environment = Arena::new(site, profile, hardware);
        environment.has_loose_obstacles = self.loose_obstacles;
        environment.is_unattended = self.unpaced;
        let (desk, is_held) = (environment.desk.clone(), self.hold);
        let console = Console {
            token: if self.unpaced { String::new() } else { operators_token()? },
            desk: desk.clone(),
            cameras: environment.cameras.clone(),
            tunings,
            mesh,
            projector: projection.as_ref().map(|projection| (page, projection.beam.delay)),
        };
        if !self.unpaced && !self.r#match.for_contest {
            terminal::listen(
                self.r#match.debug,
                "the operator's page",
                terminal::operator(desk.clone()),
            );
        }
        let set_hold = move || {
            if is_held {
                desk.hold.press()
            }
        };
        set_hold();
        let venue = Venue {
            environment,
            mode: Mode::Arena,
            rig,
            pacing: if self.unpaced { Pacing::Unpaced } else { Pacing::Live },
            wait_limit: self.wait,
            console: Some(console),
            workbench: None,
            keeps_video: self.video,
            before_a_restart: Box::new(move || {
                hands();
                set_hold();
            }),
        };
        let mut announcer = Announcer::default();
        let mut observers: Vec<&mut dyn Observer<G>> = vec![&mut announcer, &mut audit];
        observers.extend(projection.as_mut().map(|projection| projection as &mut dyn Observer<G>));
        let played = stage.play(venue, &mut observers)?;
        Ok((played, audit.and_then(|audit| audit.performance())))
    }
}

/// A site or a rig, ready to play on.
struct Installed {
    wired: Wired,
    audit: Option<Audit>,
    /// With the rig's own input.
    projector: Option<(ProjectorCalibration, Option<Screen>)>,
    /// Does on a rig what people do between two matches.
    hands: Box<dyn Fn()>,
}

impl Arguments {
    fn rig_seed(&self, profile: &Profile) -> u64 {
        profile.rig.unwrap_or(self.r#match.rules.seed)
    }

    fn build_rig<G: Playable>(&self, listing: &Listing<G>, profile: &Profile) -> Result<Installed> {
        let rules = &self.r#match.rules;
        // A profile describes a rig, and must not change it. Only the layout has to agree.
        let mut planned = Physical::default();
        planned.robot.radius = profile.robot.radius;
        let setup = rules.create(listing, rules.strategies.len(), &[planned])?.reset(rules.seed)?;
        let build = || Rig::new(&setup, self.rig_seed(profile));
        let (mut rig, mut projector) = (build()?, None);
        if self.projector || listing.is_projected {
            let fitted = survey_rig(build()?, interrupt::catch()?)?;
            note(format_args!("The virtual projector: {fitted}"));
            projector = Some((fitted.calibration, Some(rig.switch_projector_on())));
        }
        if self.faults {
            rig.inject_faults();
        }
        if self.scatter {
            rig.scatter(&setup);
        }
        let (audit, hands) = (Some(rig.audit(setup.tick)), Box::new(rig.hands(&setup)));
        let wired = if self.unpaced {
            wiring::unpaced(rig)
        } else {
            wiring::paced(rig, self.emulator.as_deref())
        }?;
        Ok(Installed { wired, audit, projector, hands })
    }
}

/// It lies on the robots' tops, so that it stays on them toward the picture's edges. With a projector
/// it lies on the floor, or all would be seen twice.
fn overlay(site: &Site, camera: &CameraModel, is_projected: bool) -> Mesh {
    let height =
        site.robots.first().filter(|_| !is_projected).map_or(0.0, |robot| robot.marker.height);
    let pixels = Vec2::new(camera.lens.width.into(), camera.lens.height.into());
    // Pixels count from the centre of the first, and a mesh from its corner.
    Mesh::new(site.size(), |place| (camera.pixel_of(place, height).0 + 0.5) / pixels)
}

impl<G: Game> Observer<G> for Option<Audit> {
    fn stepped(&mut self, moment: &Moment<'_, G>) {
        let Some(audit) = self else { return };
        if moment.actions.is_some() {
            audit.note(moment.ticks, moment.sensed);
        } else {
            audit.note_wait(moment.sensed.time);
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.report.fmt(f)?;
        self.rig.iter().try_for_each(|performance| write!(f, "\n  on the rig: {performance}"))
    }
}
