//! `botfield arena`

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;

use super::announcer::Announcer;
use super::terminal;
use super::wiring::{self, Wired};
use crate::arena::Arena;
use crate::cli::lineup::seconds;
use crate::cli::output::Output;
use crate::cli::stage::{MatchArguments, Played, Stage, Venue};
use crate::games::{ForAnyGame, Listing, with_game};
use crate::play::{Moment, Observer, Pacing};
use crate::replay::Mode;
use crate::rig::{Audit, Findings, Rig};
use crate::site::Site;
use crate::view::{Backdrop, Warp};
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
    /// Let a board in this emulator drive the first virtual robot
    #[arg(long, value_name = "PROGRAM", conflicts_with_all = ["site", "unpaced"])]
    emulator: Option<PathBuf>,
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
    rig: Option<Findings>,
}

pub(super) fn run(arguments: Arguments, output: Output) -> Result<()> {
    let (Played { report, trouble }, rig) = with_game(&arguments.r#match.rules.game, &arguments)?;
    output.print(&Summary { report, rig })?;
    trouble
}

impl ForAnyGame for &Arguments {
    type Output = (Played, Option<Findings>);

    fn run<G: Playable>(self, listing: Listing<G>) -> Result<Self::Output> {
        let site = self.site.as_deref().map(Site::load).transpose()?;
        let stage = Stage::prepare(
            &self.r#match,
            &listing,
            site.as_ref().map(Site::physical).unwrap_or_default(),
        )?;
        let (wired, mut audit) = match site.zip(self.site.as_deref()) {
            Some((site, site_file)) => {
                (wiring::real(site, site_file, stage.lineup.profile.camera.delay)?, None)
            }
            None => {
                let (rules, profile) = (&self.r#match.rules, &stage.lineup.profile);
                // A profile describes a rig, and must not change it. Only the layout has to agree.
                let mut planned = Physical::default();
                planned.robot.radius = profile.robot.radius;
                let setup = rules
                    .create(&listing, rules.strategies.len(), &[planned])?
                    .reset(rules.seed)?;
                let rig = Rig::new(&setup, profile.rig.unwrap_or(rules.seed))?;
                if self.scatter {
                    rig.scatter(&setup);
                }
                let audit = Some(rig.audit());
                (
                    if self.unpaced {
                        wiring::unpaced(rig)?
                    } else {
                        wiring::paced(rig, self.emulator.as_deref())?
                    },
                    audit,
                )
            }
        };
        let Wired { site, hardware, camera, robots: _running } = wired;
        // The overlay lies on the robots' tops, so that it stays on them toward the picture's edges.
        let height = site.robots.first().map_or(0.0, |robot| robot.marker.height);
        let warp = Arc::new(Warp::new(site.size(), |x, y| {
            camera.pixel_of(Vec2::new(x, y), height).0.to_array()
        }));
        let mut environment = Arena::new(site, stage.lineup.profile.clone(), hardware);
        environment.has_loose_obstacles = self.loose_obstacles;
        let (preview, emergency) = (environment.preview.clone(), environment.emergency.clone());
        if !self.unpaced {
            terminal::listen(emergency.clone(), self.r#match.debug, "the operator's page");
        }
        let venue = Venue {
            environment,
            mode: Mode::Arena,
            pacing: if self.unpaced { Pacing::Unpaced } else { Pacing::Live },
            wait_limit: self.wait,
            emergency: Some(emergency),
            camera: Box::new(move || {
                Some(Backdrop {
                    picture: preview.borrow().as_ref()?.picture.clone(),
                    warp: warp.clone(),
                })
            }),
        };
        let played = stage.play(venue, &mut [&mut Announcer::default(), &mut audit])?;
        Ok((played, audit.and_then(|audit| audit.findings())))
    }
}

impl<G: Game> Observer<G> for Option<Audit> {
    fn stepped(&mut self, moment: &Moment<'_, G>) {
        if let (Some(audit), Some(_)) = (self, moment.actions) {
            audit.note(moment.sensed);
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.report.fmt(f)?;
        self.rig.iter().try_for_each(|findings| write!(f, "\n  on the rig: {findings}"))
    }
}
