//! The collision probe's report for a map's author: the holes with a replay of each, what can't be
//! reached, and a picture.
//!
//! The probe rams targets, which are points on the walls, and a *check* is what happened at one of
//! them. A hole is a place where a body got through. A robot radius is that of the circle around
//! the robot.
//!
//! A server hands the targets out to clients, which do the ramming and send back their checks. A
//! client also casts rays (short straight lines) around the robot. A point is *suspicious* if a ray
//! from it leaves the map without meeting a wall, or if the robot overlaps a wall there.

use std::fmt;
use std::path::{Path, PathBuf};

use botfield_core::files::{Backup, write_generated};
use botfield_core::{Error, Result, Vec2};
use botfield_runtime::replay::is_repeatable;
use serde::Serialize;

use super::free_space::FreeSpace;
use super::hole_detector::HoleKind;
use super::manoeuvres::MANOEUVRES;
use super::picture::{self, Findings};
use super::plan::ProbePlan;
use super::progress::TargetCheck;
use super::rammer::Rammer;
use super::replay_game::RamReplay;
use super::result_file::ResultFile;
use super::targets::Target;
use super::world::{OBSTACLE, ProbeWorld};

/// Escapes within this many robot radii of the first one count as the same hole.
const HOLE_MERGE_RADII: f64 = 3.0;
/// How many of a hole's escapes are retried, in search of one that a ram reproduces.
const MAX_ESCAPES_RETRIED: usize = 20;

/// What the probe found on one map. `Display` gives the summary for the terminal.
#[derive(Debug, Serialize)]
pub struct MapReport {
    map: String,
    #[serde(rename = "targets")]
    target_count: usize,
    holes: Vec<HoleReport>,
    unreachable: Vec<Unreachable>,
    /// The number of points from which a ray gets out of the map, or where the robot lay in a wall.
    #[serde(rename = "suspicious")]
    suspicious_point_count: usize,
    /// Whether the map's edge counted as a wall, or `None` if the map isn't one that a user drew.
    edge_is_a_wall: Option<bool>,
    picture: PathBuf,
    /// The path of the result file.
    result: PathBuf,
    /// The backups of any other files that were at the paths `picture` and `result`.
    #[serde(skip)]
    backups: Vec<Backup>,
}

#[derive(Debug, Serialize)]
struct HoleReport {
    x: f64,
    y: f64,
    /// The number of targets whose check found this hole.
    #[serde(rename = "targets")]
    target_count: usize,
    /// This and the fields below are `None` if no ram reproduces the hole. That happens if a client
    /// other than botfield's found it, or if the robot got through on its way to a target.
    kind: Option<HoleKind>,
    body: Option<&'static str>,
    #[serde(rename = "way")]
    manoeuvre: Option<&'static str>,
    replay: Option<PathBuf>,
}

#[derive(Debug, Serialize)]
struct Unreachable {
    name: String,
    x: f64,
    y: f64,
}

/// Where a body got through while one target was being checked.
#[derive(Clone, Copy)]
struct Escape {
    target: Target,
    position: Vec2,
}

fn round_to_millimetres(position: Vec2) -> [f64; 2] {
    // Adding zero turns -0 into 0.
    ((position * 1000.0).round() / 1000.0 + 0.0).to_array()
}

/// Groups the escapes into holes. Within a hole, the escape nearest to their mean comes first.
fn group_escapes(plan: &ProbePlan, checks: &[TargetCheck], radius: f64) -> Vec<Vec<Escape>> {
    let mut groups: Vec<Vec<Escape>> = Vec::new();
    for target in &plan.targets {
        let check = checks.binary_search_by_key(&target.id, |check| check.target);
        let Some(position) = check.ok().and_then(|index| checks[index].hole).map(Vec2::from) else {
            continue;
        };
        match groups.iter_mut().find(|group| group[0].position.distance(position) < radius) {
            Some(group) => group.push(Escape { target: *target, position }),
            None => groups.push(vec![Escape { target: *target, position }]),
        }
    }
    for group in &mut groups {
        let centre = group.iter().map(|escape| escape.position).sum::<Vec2>() / group.len() as f64;
        group.sort_by(|a, b| a.position.distance(centre).total_cmp(&b.position.distance(centre)));
    }
    groups
}

impl HoleReport {
    /// Describes a hole, and records its replay. Rams are deterministic, so the server finds the
    /// one that got through by trying them again.
    fn new(
        rammer: &mut Rammer,
        plan: &ProbePlan,
        escapes: &[Escape],
        replay: PathBuf,
    ) -> Result<Self> {
        let tries = plan.map_and_tries.tries;
        let radius = HOLE_MERGE_RADII * rammer.free_space.world.robot_radius();
        let [x, y] = round_to_millimetres(escapes[0].position);
        let report = Self {
            x,
            y,
            target_count: escapes.len(),
            kind: None,
            body: None,
            manoeuvre: None,
            replay: None,
        };
        let attempts = escapes
            .iter()
            .take(MAX_ESCAPES_RETRIED)
            .flat_map(|escape| MANOEUVRES.map(|manoeuvre| (escape, manoeuvre)));
        for (&Escape { target, position }, manoeuvre, number) in
            attempts.flat_map(|(escape, manoeuvre)| {
                (0..tries).map(move |number| (escape, manoeuvre, number))
            })
        {
            if let Some((ram, Some(hole))) = rammer.ram(manoeuvre, target, number, tries)?
                && hole.position.distance(position) < radius
            {
                RamReplay::record(&plan.map_and_tries.map_spec, rammer, &ram, hole, &replay)?;
                let body = if hole.body == OBSTACLE { "obstacle" } else { "robot" };
                return Ok(Self {
                    kind: Some(hole.kind),
                    body: Some(body),
                    manoeuvre: Some(manoeuvre.name),
                    replay: Some(replay),
                    ..report
                });
            }
        }
        Ok(report)
    }
}

impl MapReport {
    /// Writes a map's result file, replays and picture. `checks` must be sorted by target id.
    pub(super) fn write(
        folder: &Path,
        name: &str,
        plan: &ProbePlan,
        checks: &[TargetCheck],
    ) -> Result<Self> {
        let results = ResultFile::new(checks, plan.grid_spacing);
        let result_path = folder.join(format!("{name}.result.json"));
        // `write_generated` replaces a file that botfield generated, but backs up any other.
        let backup = write_generated(
            &result_path,
            &serde_json::to_vec(&results).map_err(|error| Error::failure(error.to_string()))?,
        )?;
        let mut rammer =
            Rammer::new(FreeSpace::new(ProbeWorld::new(&plan.map_and_tries.map_spec)?))?;
        remove_replays(folder, name);
        let groups =
            group_escapes(plan, checks, HOLE_MERGE_RADII * rammer.free_space.world.robot_radius());
        let holes = groups.iter().zip(1..).map(|(escapes, number)| {
            HoleReport::new(
                &mut rammer,
                plan,
                escapes,
                folder.join(format!("{name}.hole-{number}.mcap")),
            )
        });
        let holes = holes.collect::<Result<_>>()?;
        let free_space = &rammer.free_space;
        let world = &free_space.world;
        let unreachable = free_space.unreachable_places().into_iter().map(|(name, position)| {
            let [x, y] = round_to_millimetres(position);
            Unreachable { name, x, y }
        });
        let mut report = Self {
            map: name.into(),
            target_count: checks.len(),
            holes,
            unreachable: unreachable.collect(),
            suspicious_point_count: results.suspicious_points.len(),
            edge_is_a_wall: world.is_drawn.then_some(world.has_fence),
            picture: folder.join(format!("{name}.report.png")),
            result: result_path,
            backups: Vec::from_iter(backup),
        };
        let escapes: Vec<Vec2> = groups.iter().flatten().map(|escape| escape.position).collect();
        let findings = Findings {
            headline: report.headline(),
            results: &results,
            escapes,
            holes: report.holes.iter().map(|hole| Vec2::new(hole.x, hole.y)).collect(),
            unreachable: report
                .unreachable
                .iter()
                .map(|Unreachable { name, x, y }| (name.as_str(), Vec2::new(*x, *y)))
                .collect(),
        };
        let png = picture::paint(world, &findings, plan.grid_spacing)?;
        report.backups.extend(write_generated(&report.picture, &png)?);
        Ok(report)
    }

    /// Returns the number of holes that were found.
    pub fn hole_count(&self) -> usize {
        self.holes.len()
    }

    fn headline(&self) -> String {
        let holes = match self.holes.len() {
            0 => "no holes".into(),
            1 => "1 hole".into(),
            count => format!("{count} holes"),
        };
        format!("{}: {holes} in {} targets", self.map, self.target_count)
    }
}

/// Removes an earlier run's replays, which may show holes that have been fixed.
fn remove_replays(folder: &Path, name: &str) {
    let start = format!("{name}.hole-");
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        let file = entry.file_name();
        let number = file
            .to_str()
            .and_then(|file| file.strip_prefix(&start)?.strip_suffix(".mcap")?.parse::<u32>().ok());
        // A repeatable replay is one that botfield can make again, so deleting it loses nothing.
        if number.is_some() && is_repeatable(&entry.path()) {
            let _ = std::fs::remove_file(entry.path());
        }
    }
}

impl fmt::Display for MapReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.headline())?;
        for (hole, number) in self.holes.iter().zip(1..) {
            write!(f, "  {number}. At ({:.2}, {:.2}) ", hole.x, hole.y)?;
            let (Some(kind), Some(body), Some(manoeuvre), Some(replay)) =
                (hole.kind, hole.body, hole.manoeuvre, &hole.replay)
            else {
                writeln!(
                    f,
                    "a client got through, but none of botfield's rams does, so there is no replay"
                )?;
                continue;
            };
            let verb = if kind == HoleKind::Leaving { "leaves the map" } else { "crosses a wall" };
            writeln!(f, "the {body} {verb} when it rams ({manoeuvre}): {}", replay.display())?;
        }
        let has = |kind| self.holes.iter().any(|hole| hole.kind == Some(kind));
        if has(HoleKind::Crossing) && self.edge_is_a_wall.is_some() {
            writeln!(f, "  A wall that is crossed needs to be thicker, or `collision: hull`.")?;
        }
        for Unreachable { name, x, y } in &self.unreachable {
            writeln!(f, "  Out of reach: {name}, at ({x:.2}, {y:.2})")?;
        }
        if self.suspicious_point_count > 0 {
            writeln!(
                f,
                "  Suspicious places, where a ray gets out or the robot lies in a wall: {}",
                self.suspicious_point_count
            )?;
        }
        if self.edge_is_a_wall == Some(true) {
            writeln!(
                f,
                "  The map's edge counted as a wall. If a wall is drawn all round, --edge open tests that."
            )?;
        }
        if self.edge_is_a_wall == Some(false) && has(HoleKind::Leaving) {
            writeln!(
                f,
                "  The outermost wall counted as the map's end. If it isn't, give --edge wall."
            )?;
        }
        self.backups.iter().try_for_each(|backup| writeln!(f, "  {backup}"))?;
        write!(f, "  Picture: {}", self.picture.display())
    }
}
