//! A collision file: a map, and the targets on its walls.

use std::collections::BTreeSet;
use std::f64::consts::TAU;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::chart::Chart;
use super::course::{Course, Ground};
use super::outside::{Outside, looks_walled_in};
use crate::files::{read_large_text, unreadable, write_whole};
use crate::world::{Error, Result, Shape, Vec2, Wall, direction, require_within};

const VERSION: u32 = 1;
const ENDING: &str = ".collision.json";
const MOST_TARGETS: usize = 200_000;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Plan {
    version: u32,
    #[serde(flatten)]
    pub(super) course: Brief,
    /// Metres between the places that results tell apart.
    pub(super) grain: f64,
    pub(super) targets: Vec<Target>,
}

/// What a client needs to know of a map.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Brief {
    #[serde(flatten)]
    pub ground: Ground,
    /// Of each way of ramming, at each target.
    pub tries: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Target {
    #[serde(rename = "TarID")]
    pub id: u32,
    #[serde(rename = "Pos")]
    pub position: [f64; 3],
    #[serde(rename = "Dir")]
    pub direction: [f64; 3],
}

impl Target {
    pub fn point(&self) -> Vec2 {
        Vec2::new(self.position[0], self.position[1])
    }

    /// Into the wall.
    pub fn way(&self) -> Vec2 {
        Vec2::new(self.direction[0], self.direction[1]).normalize_or(Vec2::X)
    }
}

/// What the edge of a drawn map is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Border {
    /// A wall, unless the map has an outer wall of its own
    Auto,
    /// A wall, as in a match
    Wall,
    /// The end of the world
    Open,
}

pub(crate) struct Wishes {
    pub border: Border,
    /// Metres between targets.
    pub spacing: f64,
    pub tries: u32,
}

/// Points on its outline, each with the direction into it.
fn outline(wall: &Wall, spacing: f64) -> Vec<(Vec2, Vec2)> {
    let shares = |metres: f64| {
        let count = (metres / spacing).round().max(1.0);
        (0..count as u32).map(move |index| (f64::from(index) + 0.5) / count)
    };
    let (centre, heading) = (wall.pose.position(), wall.pose.heading());
    match wall.shape {
        Shape::Circle { radius } => shares(TAU * radius)
            .map(|share| direction(TAU * share))
            .map(|out| (centre + out * radius, -out))
            .collect(),
        Shape::Rectangle { length, width } => {
            let faces = [
                (heading, length, width),
                (-heading, length, width),
                (heading.perp(), width, length),
                (-heading.perp(), width, length),
            ];
            let face = |(out, deep, long): (Vec2, f64, f64)| {
                shares(long).map(move |share| {
                    (centre + out * deep / 2.0 + out.perp() * long * (share - 0.5), -out)
                })
            };
            faces.into_iter().flat_map(face).collect()
        }
    }
}

fn targets(chart: &Chart, spacing: f64) -> Vec<Target> {
    let (course, mut taken) = (&chart.course, BTreeSet::new());
    let is_approached = |point: Vec2, way: Vec2, reaches: f64| {
        let backs = (0..=(8.0 * reaches) as u32)
            .map(|step| course.half_width() + course.reach() * f64::from(step) / 8.0);
        let mut stands = backs.map(|metres| point - way * (metres + 0.001));
        stands.any(|stand| {
            chart.is_reached(stand) && chart.survey.first_wall(stand, point - way * 0.001).is_none()
        })
    };
    // An edge with no wall is rammed too.
    let edges = course.setup.size.walls(&[]);
    let on_walls = course.setup.walls.iter().chain(&edges).flat_map(|wall| outline(wall, spacing));
    let on_walls =
        on_walls.filter(|(point, way)| is_approached(*point, *way, 1.0)).filter(|(point, way)| {
            // The steps of a slanted wall in a bitmap are closer together than targets need be.
            let [x, y] = (*point / (0.7 * spacing) + 0.001).floor().to_array();
            taken.insert([x, y, way.x.round(), way.y.round()].map(|part| part as i64))
        });
    let exits =
        chart.necks.iter().flat_map(|neck| [(neck.middle, neck.way), (neck.middle, -neck.way)]);
    let exits = exits.filter(|(point, way)| {
        chart.way_out(*point, *way).is_some() && is_approached(*point, *way, 4.0)
    });
    let flat = |Vec2 { x, y, .. }: Vec2| [x, y, 0.0].map(|value| (value * 1e6).round() / 1e6 + 0.0);
    let all = exits.chain(on_walls).take(MOST_TARGETS + 1).zip(0..);
    all.map(|((point, way), id)| Target { id, position: flat(point), direction: flat(way) })
        .collect()
}

impl Plan {
    pub fn new(mut ground: Ground, wishes: &Wishes) -> Result<Self> {
        ground.has_fence = true;
        let fenced = Course::new(&ground)?;
        let mut unfenced = fenced.clone().without_fence();
        let is_tried =
            wishes.border == Border::Open || (wishes.border == Border::Auto && unfenced.is_drawn);
        let mut has_outer_wall = is_tried && Outside::find(&unfenced).is_some();
        // Through a gap, the game may have put its spawns outside the wall.
        if is_tried && !has_outer_wall && ground.start.is_none() && unfenced.spawns_are_invented {
            unfenced.starts = unfenced.middle().into_iter().collect();
            has_outer_wall = looks_walled_in(&unfenced) && Outside::find(&unfenced).is_some();
            ground.start = unfenced.middle().filter(|_| has_outer_wall).map(Into::into);
        }
        ground.has_fence = wishes.border != Border::Open && !has_outer_wall;
        let chart = Chart::new(if ground.has_fence { fenced } else { Course::new(&ground)? });
        if let Some(start @ [x, y]) = ground.start
            && chart.region_of(start.into()).is_none()
        {
            let size = chart.course.setup.size;
            let error = Error::input(format!("there is no room for a robot at ({x}, {y})"));
            return Err(error.hint(format!("give --start a free place on the map, which is {:.2} × {:.2} m from its lower left corner", size.width, size.height)));
        }
        let targets = targets(&chart, wishes.spacing);
        if targets.len() > MOST_TARGETS {
            return Err(Error::input(format!("the map would have over {MOST_TARGETS} targets"))
                .hint("raise --spacing"));
        }
        if targets.is_empty() {
            return Err(Error::input("no robot can get from its spawn to a wall")
                .hint("give --start a free place on the map"));
        }
        let grain = ((chart.course.reach() / 3.0 * 100.0).floor() / 100.0).max(0.01);
        Ok(Self { version: VERSION, course: Brief { ground, tries: wishes.tries }, grain, targets })
    }

    pub fn target_count(&self) -> usize {
        self.targets.len()
    }

    pub fn file(folder: &Path, name: &str) -> PathBuf {
        folder.join(format!("{name}{ENDING}"))
    }

    /// Of the maps that have a collision file in `folder`.
    pub fn names_in(folder: &Path) -> Result<Vec<String>> {
        let entries = std::fs::read_dir(folder).map_err(|error| unreadable(folder, &error))?;
        let names = entries.filter_map(|entry| {
            Some(entry.ok()?.file_name().to_str()?.strip_suffix(ENDING)?.to_owned())
        });
        Ok(names.collect::<BTreeSet<_>>().into_iter().collect())
    }

    pub(super) fn to_json(&self) -> Vec<u8> {
        serde_json::to_vec(self).unwrap_or_default()
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        write_whole(path, &self.to_json())
    }

    pub fn load(path: &Path) -> Result<Self> {
        let text = read_large_text(path, 128)?;
        Self::parse(&text).map_err(|error| error.about(path.display()))
    }

    fn parse(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let damaged = |cause: String| {
            Error::input(format!("this is no collision file: {cause}"))
                .hint("make it with `botfield probe plan`")
        };
        let Versioned { version } =
            serde_json::from_str(text).map_err(|error| damaged(error.to_string()))?;
        if version > VERSION {
            return Err(Error::input(format!(
                "it has format {version}, and this botfield knows {VERSION}"
            ))
            .hint("update botfield"));
        }
        let plan: Self = serde_json::from_str(text).map_err(|error| damaged(error.to_string()))?;
        require_within("grain", plan.grain, 0.001..=10.0, "metres")?;
        require_within("tries", plan.course.tries, 1.0..=1000.0, "")?;
        let mut ids = BTreeSet::new();
        let is_sound = |target: &Target| {
            target.point().abs().max_element() <= 1000.0 && target.direction[..2] != [0.0; 2]
        };
        if let Some(target) =
            plan.targets.iter().find(|target| !ids.insert(target.id) || !is_sound(target))
        {
            return Err(damaged(format!(
                "target {} is listed twice, lies far off the map or has no direction",
                target.id
            )));
        }
        Course::new(&plan.course.ground).map(|_| plan)
    }
}
