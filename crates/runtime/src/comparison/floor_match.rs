//! One match on a floor: who played it, who won, and what its paths show.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use botfield_control::Profile;
use botfield_core::{Error, Game, Pose, RefereeFile, Report, Result, Verdict};

use super::ball_rolls::BallRolls;
use super::free_driving::FreeDriving;
use super::paths::{BodyErrors, BodyKind, PathAgreement, PathErrors};
use super::recording::Recording;
use super::response::ResponseSums;
use super::scene_predictions::{ScenePrediction, count_partings, predict_scenes};
use super::statistics::PairedValues;
use crate::replay::{ReplayHeader, ReplayReader};
use crate::strategy::printable;
use crate::{StopAt, replay_recorded};

/// An arena's notice counts if it stood for this share of a match, since a bump can raise one.
const MIN_NOTICE_SHARE: f64 = 0.25;
/// The words by which an arena's notice asks for a robot to be measured.
const MEASURE_NOTICE: &str = "calibrate dynamics";
/// The words by which an arena's notice says that its robots may only crawl.
const CRAWL_NOTICE: &str = "so all robots are held to";

/// A profile that the user gave in place of the matches' own.
pub struct NamedProfile {
    /// Its file, or a built-in profile's name.
    pub name: String,
    /// Its values.
    pub profile: Profile,
}

/// What a contest has stored of one of its matches, besides the replay.
#[derive(Debug, Clone, PartialEq)]
pub struct ContestEntry {
    /// The package of each seat's submission, or `None` for a built-in strategy.
    pub packages: Vec<Option<PathBuf>>,
    /// The contest's referee, if its game has one.
    pub referee: Option<RefereeFile>,
}

/// A match that was played on an arena.
pub struct FloorMatch {
    /// The replay's file, or the match's number in its contest.
    pub name: String,
    /// The replay's header.
    pub header: ReplayHeader,
    /// What its contest has stored, if it was read from a contest's folder.
    pub contest: Option<ContestEntry>,
    /// The profile that the simulator is given.
    pub(super) profile: Profile,
    pub(super) report: Option<Report>,
    /// The arena's notice that it held the robots to a crawl, which the simulator doesn't.
    crawl_notice: Option<String>,
    /// The team of each seat.
    pub(super) seat_teams: Vec<usize>,
    /// Where each body stood when play began.
    pub(super) starts: Vec<Pose>,
    pub(super) paths: PathAgreement,
    pub(super) evidence: Evidence,
}

/// What a match shows of the causes of its errors.
#[derive(Default)]
pub(super) struct Evidence {
    /// Each robot's free driving, by its name.
    pub responses: BTreeMap<String, ResponseSums>,
    /// What the arena noticed of a robot and made up for, which its path therefore doesn't show.
    pub notices: BTreeMap<String, String>,
    /// How far an obstacle moved in each second in which it was pushed, in metres.
    pub pushes: PairedValues,
    pub ball: BallRolls,
    /// The seconds that the play took on the arena's clock.
    pub clock_seconds: f64,
}

impl FloorMatch {
    /// Reads the replay at `path`, and predicts its paths with its own profile or the `named` one.
    /// This runs no strategy and no referee.
    pub fn read<G: Game>(name: &str, path: &Path, named: Option<&NamedProfile>) -> Result<Self> {
        let start = replay_recorded::<G>(&mut ReplayReader::open(path)?, &mut StopAt(0.0))?.r#match;
        let setup = start.setup().clone();
        if !setup.bodies.iter().all(|it| it.wheels().is_some() || it.is_obstacle() || it.is_ball())
        {
            return Err(Error::input("its robots have no wheels, so no arena has played it"));
        }
        let mut reader = ReplayReader::open(path)?;
        let header = reader.header().clone();
        // The field was the match's, whatever site another profile describes.
        let with_own_site = |named: &NamedProfile| Profile {
            site: header.profile.site.clone(),
            ..named.profile.clone()
        };
        let profile = named.map_or_else(|| header.profile.clone(), with_own_site);
        let recording = Recording::read(&mut reader, setup)?;
        let (paths, evidence) = predict_paths(&recording, &profile);
        let notices = || recording.ticks().flat_map(|tick| &tick.sensed.notices);
        let crawl_notice = notices().find(|notice| notice.contains(CRAWL_NOTICE)).cloned();
        let first_poses = recording.runs.iter().take(1).flat_map(|run| &run.start.bodies);
        Ok(Self {
            name: printable(name),
            contest: None,
            seat_teams: start.game().seats().iter().map(|seat| seat.team).collect(),
            starts: first_poses.map(|state| state.raw).collect(),
            report: recording.report,
            crawl_notice,
            header,
            profile,
            paths,
            evidence,
        })
    }

    /// Returns whether both are recordings of one match, or of two that went exactly alike.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let reports = self.report.as_ref().zip(other.report.as_ref());
        reports.is_some_and(|(a, b)| a.ticks > 0 && a.digest == b.digest)
    }

    /// Returns the winning team, or `None` for a draw. Fails if the result says nothing of physics.
    pub(super) fn winner(&self) -> Result<Option<usize>> {
        let report = self.report.as_ref().filter(|report| report.reason != Report::INTERRUPTED);
        let report =
            report.ok_or_else(|| Error::input("the match was halted, so it has no result"))?;
        if let Some(team) = report.teams.iter().find(|team| team.verdict != Verdict::Ok) {
            let cause =
                format!("{} failed ({}), so physics didn't decide", team.name, team.verdict);
            return Err(Error::input(cause).hint("`botfield replay` shows why"));
        }
        if let Some(notice) = &self.crawl_notice {
            let (cause, fix) = notice.rsplit_once(": ").unwrap_or((notice, ""));
            return Err(Error::input(cause).hint(fix));
        }
        if report.winner.is_some_and(|team| team >= self.team_count()) {
            return Err(Error::input("the replay is damaged: a team that doesn't exist wins"));
        }
        Ok(report.winner)
    }

    pub(super) fn team_count(&self) -> usize {
        self.seat_teams.iter().map(|team| team + 1).max().unwrap_or(0)
    }

    /// Returns the seats of a team.
    pub(super) fn seats_of(&self, team: usize) -> impl Iterator<Item = usize> {
        let seats = 0..self.seat_teams.len().min(self.header.seats.len());
        seats.filter(move |seat| self.seat_teams[*seat] == team)
    }

    pub(super) fn team_name(&self, team: usize) -> String {
        let names = self.seats_of(team).map(|seat| printable(&self.header.seats[seat]));
        names.collect::<Vec<_>>().join(" + ")
    }

    /// Returns whether the arena trimmed the robots by other measurements than those of `named`.
    pub(super) fn is_trimmed_for_another(&self, named: &NamedProfile) -> bool {
        !named.profile.robots.is_empty() && named.profile.robots != self.header.profile.robots
    }
}

fn predict_paths(recording: &Recording, profile: &Profile) -> (PathAgreement, Evidence) {
    let simulated = profile.physical().applied_to(&recording.setup);
    let robot_names = recording.robot_names();
    let mut evidence = Evidence { clock_seconds: recording.clock_seconds(), ..Evidence::default() };
    let mut bodies = Vec::new();
    for (index, body) in simulated.bodies.iter().enumerate() {
        let mut free = PathErrors::default();
        let (kind, name) = if let Some(rolling) = body.rolling() {
            evidence.ball.add(recording, index, rolling);
            (BodyKind::Ball, "ball".into())
        } else if body.is_driven() {
            let name =
                robot_names.get(&index).map_or_else(|| index.to_string(), |it| printable(it));
            let driving = FreeDriving::of(recording, profile, index);
            free = driving.errors;
            evidence.responses.insert(name.clone(), driving.response);
            evidence.notices.extend(lasting_notice(recording, &name).map(|it| (name.clone(), it)));
            (BodyKind::Robot, name)
        } else {
            (BodyKind::Obstacles, "obstacles".into())
        };
        bodies.push(BodyErrors { name, kind, free, contact: PathErrors::default() });
    }
    for ScenePrediction { body, has_contact, paths } in predict_scenes(recording, profile) {
        let errors = &mut bodies[body];
        if errors.kind == BodyKind::Obstacles && has_contact {
            let [measured, predicted] = [&paths.measured, &paths.predicted]
                .map(|path| path.first().zip(path.last()).map_or(0.0, |(a, b)| a.distance(*b)));
            evidence.pushes.add(measured, predicted);
        }
        if has_contact {
            errors.contact.0.push(paths);
        } else if errors.kind == BodyKind::Ball {
            errors.free.0.push(paths);
        }
    }
    (PathAgreement::new(recording.seconds(), count_partings(recording, profile), bodies), evidence)
}

/// Returns what the arena last said of a robot, if it asked for long that it be measured.
fn lasting_notice(recording: &Recording, robot: &str) -> Option<String> {
    let subject = format!("robot \"{robot}\" ");
    let is_about_it =
        |notice: &&String| notice.starts_with(&subject) && notice.contains(MEASURE_NOTICE);
    let notices: Vec<&String> = recording
        .ticks()
        .filter_map(|tick| tick.sensed.notices.iter().rfind(is_about_it))
        .collect();
    let has_lasted = notices.len() as f64 > MIN_NOTICE_SHARE * recording.ticks().count() as f64;
    let notice = notices.last().filter(|_| has_lasted)?.strip_prefix(&subject)?;
    // The fix follows a colon.
    notice.split(": ").next().map(printable)
}
