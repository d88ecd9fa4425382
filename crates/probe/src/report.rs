//! What a map's author gets: the holes, each with a replay, what can't be reached, and a picture.

use std::fmt;
use std::path::{Path, PathBuf};

use botfield_core::files::{Backup, write_repeatable};
use botfield_core::{Error, Result, Vec2};
use botfield_runtime::replay::is_repeatable;
use serde::Serialize;

use super::chart::Chart;
use super::course::{Course, OBSTACLE};
use super::picture;
use super::plan::Plan;
use super::progress::Check;
use super::rammer::Rammer;
use super::rams::WAYS;
use super::results::Results;
use super::targets::Target;
use super::trial::Trial;
use super::watch::Breach;

/// Falls within this many of the robot's reaches of a first one are one hole.
const ONE_HOLE: f64 = 3.0;
/// Of a hole's falls, in search of one that a ram repeats.
const MOST_RETRIED: usize = 20;

#[derive(Debug, Serialize)]
pub struct MapReport {
    pub(super) map: String,
    pub(super) targets: usize,
    pub(super) holes: Vec<HoleReport>,
    pub(super) unreachable: Vec<Unreachable>,
    suspicious: usize,
    /// Whether the edge of a drawn map counted as a wall.
    edge_is_a_wall: Option<bool>,
    picture: PathBuf,
    result: PathBuf,
    /// The files that were in the way of those two.
    #[serde(skip)]
    kept: Vec<Backup>,
}

#[derive(Debug, Serialize)]
pub(super) struct HoleReport {
    pub x: f64,
    pub y: f64,
    /// How many targets led to it.
    targets: usize,
    /// These are absent if no ram repeats it: another program's client got through, or one on its journey.
    pub kind: Option<Breach>,
    body: Option<&'static str>,
    way: Option<&'static str>,
    pub replay: Option<PathBuf>,
}

#[derive(Debug, Serialize)]
pub(super) struct Unreachable {
    pub name: String,
    pub x: f64,
    pub y: f64,
}

fn millimetres(place: Vec2) -> [f64; 2] {
    ((place * 1000.0).round() / 1000.0 + 0.0).to_array()
}

/// The falls of each hole, the one in the middle first.
fn group(plan: &Plan, checks: &[Check], radius: f64) -> Vec<Vec<(Target, Vec2)>> {
    let mut groups: Vec<Vec<(Target, Vec2)>> = Vec::new();
    for target in &plan.targets {
        let check = checks.binary_search_by_key(&target.id, |check| check.target);
        let Some(place) = check.ok().and_then(|index| checks[index].hole).map(Vec2::from) else {
            continue;
        };
        match groups.iter_mut().find(|group| group[0].1.distance(place) < radius) {
            Some(group) => group.push((*target, place)),
            None => groups.push(vec![(*target, place)]),
        }
    }
    for group in &mut groups {
        let middle = group.iter().map(|(_, place)| *place).sum::<Vec2>() / group.len() as f64;
        group.sort_by(|a, b| a.1.distance(middle).total_cmp(&b.1.distance(middle)));
    }
    groups
}

impl HoleReport {
    /// Rams always go the same way, so the server finds the one that got through by trying them again.
    fn new(
        rammer: &mut Rammer,
        plan: &Plan,
        falls: &[(Target, Vec2)],
        replay: PathBuf,
    ) -> Result<Self> {
        let (tries, radius) = (plan.course.tries, ONE_HOLE * rammer.chart.course.reach());
        let [x, y] = millimetres(falls[0].1);
        let report =
            Self { x, y, targets: falls.len(), kind: None, body: None, way: None, replay: None };
        let rams = falls.iter().take(MOST_RETRIED).flat_map(|fall| WAYS.map(|way| (fall, way)));
        for (&(target, place), way, number) in
            rams.flat_map(|(fall, way)| (0..tries).map(move |number| (fall, way, number)))
        {
            if let Some((ram, Some(hole))) = rammer.ram(way, target, (number, tries))?
                && hole.place.distance(place) < radius
            {
                Trial::record(&plan.course.ground, rammer, (&ram, hole), &replay)?;
                let body = if hole.body == OBSTACLE { "obstacle" } else { "robot" };
                return Ok(Self {
                    kind: Some(hole.breach),
                    body: Some(body),
                    way: Some(way.0),
                    replay: Some(replay),
                    ..report
                });
            }
        }
        Ok(report)
    }
}

impl MapReport {
    /// `checks` are in the order of their targets' ids.
    pub(super) fn write(folder: &Path, name: &str, plan: &Plan, checks: &[Check]) -> Result<Self> {
        let (results, result) =
            (Results::new(checks, plan.grain), folder.join(format!("{name}.result.json")));
        let kept = write_repeatable(
            &result,
            &serde_json::to_vec(&results).map_err(|error| Error::failure(error.to_string()))?,
        )?;
        let mut rammer = Rammer::new(Chart::new(Course::new(&plan.course.ground)?))?;
        remove_replays(folder, name);
        let groups = group(plan, checks, ONE_HOLE * rammer.chart.course.reach());
        let holes = groups.iter().zip(1..).map(|(falls, number)| {
            HoleReport::new(
                &mut rammer,
                plan,
                falls,
                folder.join(format!("{name}.hole-{number}.mcap")),
            )
        });
        let holes = holes.collect::<Result<_>>()?;
        let (chart, course) = (&rammer.chart, &rammer.chart.course);
        let unreachable = chart.unreachable().into_iter().map(|(name, place)| {
            let [x, y] = millimetres(place);
            Unreachable { name, x, y }
        });
        let mut report = Self {
            map: name.into(),
            targets: checks.len(),
            holes,
            unreachable: unreachable.collect(),
            suspicious: results.lack_col_data.len(),
            edge_is_a_wall: course.is_drawn.then_some(course.has_fence),
            picture: folder.join(format!("{name}.report.png")),
            result,
            kept: Vec::from_iter(kept),
        };
        let falls: Vec<Vec2> = groups.iter().flatten().map(|(_, place)| *place).collect();
        let png = picture::paint(course, (&results, &falls), &report, plan.grain)?;
        report.kept.extend(write_repeatable(&report.picture, &png)?);
        Ok(report)
    }

    pub fn hole_count(&self) -> usize {
        self.holes.len()
    }

    pub(super) fn headline(&self) -> String {
        let holes = match self.holes.len() {
            0 => "no holes".into(),
            1 => "1 hole".into(),
            count => format!("{count} holes"),
        };
        format!("{}: {holes} in {} targets", self.map, self.targets)
    }
}

/// Those of an earlier run would show holes that are mended.
fn remove_replays(folder: &Path, name: &str) {
    let start = format!("{name}.hole-");
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        let file = entry.file_name();
        let number = file
            .to_str()
            .and_then(|file| file.strip_prefix(&start)?.strip_suffix(".mcap")?.parse::<u32>().ok());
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
            let (Some(kind), Some(body), Some(way), Some(replay)) =
                (hole.kind, hole.body, hole.way, &hole.replay)
            else {
                writeln!(
                    f,
                    "a client got through, but none of botfield's rams does, so there is no replay"
                )?;
                continue;
            };
            let deed = if kind == Breach::Leaving { "leaves the map" } else { "crosses a wall" };
            writeln!(f, "the {body} {deed} when it rams ({way}): {}", replay.display())?;
        }
        let has = |kind| self.holes.iter().any(|hole| hole.kind == Some(kind));
        if has(Breach::Crossing) && self.edge_is_a_wall.is_some() {
            writeln!(f, "  A wall that is crossed needs to be thicker, or `collision: hull`.")?;
        }
        for Unreachable { name, x, y } in &self.unreachable {
            writeln!(f, "  Out of reach: {name}, at ({x:.2}, {y:.2})")?;
        }
        if self.suspicious > 0 {
            writeln!(
                f,
                "  Suspicious places, where a ray gets out or the robot lies in a wall: {}",
                self.suspicious
            )?;
        }
        if self.edge_is_a_wall == Some(true) {
            writeln!(
                f,
                "  The map's edge counted as a wall. If a wall is drawn all round, --edge open tests that."
            )?;
        }
        if self.edge_is_a_wall == Some(false) && has(Breach::Leaving) {
            writeln!(
                f,
                "  The outermost wall counted as the map's end. If it isn't, give --edge wall."
            )?;
        }
        self.kept.iter().try_for_each(|kept| writeln!(f, "  {kept}"))?;
        write!(f, "  Picture: {}", self.picture.display())
    }
}
