//! Plans the collision probe of a map, and reads and writes the plan as a *collision file*.
//!
//! The probe rams *targets*, which are points along the walls, in several ways (its manoeuvres), to
//! find where a robot gets through. The *fence* is the walls that a game adds along its field's
//! edge. The *exterior* is the region beyond an outer wall that the map itself has.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use botfield_core::files::{Backup, read_lossy, unreadable, write_generated};
use botfield_core::{Error, Result, require_within};
use serde::{Deserialize, Serialize};

use super::exterior::Exterior;
use super::free_space::FreeSpace;
use super::map_spec::MapSpec;
use super::targets::{MAX_TARGETS, Target, targets};
use super::world::ProbeWorld;

const VERSION: u32 = 1;
const FILE_SUFFIX: &str = ".collision.json";
/// The farthest that a start or a target may lie from the origin along each axis, in metres.
const MAX_COORDINATE: f64 = 1000.0;
const MAX_FILE_MIB: u64 = 128;

/// A map and the targets on its walls: the contents of a collision file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ProbePlan {
    version: u32,
    #[serde(flatten)]
    pub(super) map_and_tries: MapBrief,
    /// The spacing of the grid that reported positions are rounded to, in metres.
    #[serde(rename = "grain")]
    pub(super) grid_spacing: f64,
    pub(super) targets: Vec<Target>,
}

/// What a client needs to know of a map.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct MapBrief {
    #[serde(flatten)]
    pub map_spec: MapSpec,
    /// How often each manoeuvre is tried at each target.
    pub tries: u32,
}

/// How the probe treats the edge of a map that a user drew.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Border {
    /// A wall, unless the map has an outer wall of its own
    Auto,
    /// A wall, as in a match
    Wall,
    /// The end of the world
    Open,
}

/// The options for planning a probe.
pub struct PlanOptions {
    /// Whether the map's edge is a wall.
    pub border: Border,
    /// The distance between targets along a wall, in metres.
    pub spacing: f64,
    /// How often each manoeuvre is tried at each target.
    pub tries: u32,
}

/// Decides whether the map keeps its fence and where the robot starts, and records both in
/// `map_spec`. Returns the resulting free space.
fn choose_border(map_spec: &mut MapSpec, border: Border) -> Result<FreeSpace> {
    map_spec.has_fence = true;
    let fenced = ProbeWorld::new(map_spec)?;
    // Only a map that a user drew can have an outer wall of its own.
    if border == Border::Wall || (border == Border::Auto && !fenced.is_drawn) {
        return Ok(FreeSpace::new(fenced));
    }
    let mut unfenced = fenced.clone().without_fence();
    let mut exterior = Exterior::find(&unfenced);
    // If the outer wall has a gap, the game may have put its automatic spawns outside it, so the
    // search is tried again from the map's centre.
    if exterior.is_none()
        && map_spec.start.is_none()
        && unfenced.spawns_are_automatic
        && let Some(centre) = unfenced.centre()
    {
        let centred = ProbeWorld { starts: vec![centre], ..unfenced.clone() };
        exterior = Exterior::find_if_enclosed(&centred);
        if exterior.is_some() {
            unfenced = centred;
            map_spec.start = Some(centre.into());
        }
    }
    map_spec.has_fence = border == Border::Auto && exterior.is_none();
    Ok(if map_spec.has_fence {
        FreeSpace::new(fenced)
    } else {
        FreeSpace::with_exterior(unfenced, exterior)
    })
}

impl ProbePlan {
    /// Places targets along a map's reachable walls. Fails if there would be none, or too many.
    pub fn new(mut map_spec: MapSpec, options: &PlanOptions) -> Result<Self> {
        let free_space = choose_border(&mut map_spec, options.border)?;
        if let Some(start @ [x, y]) = map_spec.start
            && free_space.region_of(start.into()).is_none()
        {
            let size = free_space.world.setup.size;
            let error = Error::input(format!("there is no room for a robot at ({x}, {y})"));
            return Err(error.hint(format!("give --start a free place on the map, which is {:.2} × {:.2} m from its lower left corner", size.width, size.height)));
        }
        let targets = targets(&free_space, options.spacing);
        if targets.len() > MAX_TARGETS {
            return Err(Error::input(format!("the map would have over {MAX_TARGETS} targets"))
                .hint("raise --spacing"));
        }
        if targets.is_empty() {
            return Err(Error::input("no robot can get from its spawn to a wall")
                .hint("give --start a free place on the map"));
        }
        // The grid's spacing is a third of the robot's radius, rounded down to whole centimetres.
        let grid_spacing =
            ((free_space.world.robot_radius() / 3.0 * 100.0).floor() / 100.0).max(0.01);
        Ok(Self {
            version: VERSION,
            map_and_tries: MapBrief { map_spec, tries: options.tries },
            grid_spacing,
            targets,
        })
    }

    /// Returns the number of targets.
    pub fn target_count(&self) -> usize {
        self.targets.len()
    }

    /// Returns the path of the collision file for the map `name` in `folder`.
    pub fn file(folder: &Path, name: &str) -> PathBuf {
        folder.join(format!("{name}{FILE_SUFFIX}"))
    }

    /// Returns the sorted names of the maps that have a collision file in `folder`.
    pub fn names_in(folder: &Path) -> Result<Vec<String>> {
        let entries = std::fs::read_dir(folder).map_err(|error| unreadable(folder, &error))?;
        let names = entries.filter_map(|entry| {
            Some(entry.ok()?.file_name().to_str()?.strip_suffix(FILE_SUFFIX)?.to_owned())
        });
        Ok(names.collect::<BTreeSet<_>>().into_iter().collect())
    }

    pub(super) fn to_json(&self) -> Vec<u8> {
        serde_json::to_vec(self).unwrap_or_default()
    }

    /// Writes the collision file. Returns the backup, if one was made of a file at that path.
    pub fn save(&self, path: &Path) -> Result<Option<Backup>> {
        write_generated(path, &self.to_json())
    }

    /// Reads and validates a collision file.
    pub fn load(path: &Path) -> Result<Self> {
        let text = read_lossy(path, MAX_FILE_MIB)?;
        Self::parse(&text).map_err(|error| error.with_subject(path.display()))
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
        require_within("grain", plan.grid_spacing, 0.001..=10.0, "metres")?;
        require_within("tries", plan.map_and_tries.tries, 1.0..=1000.0, "")?;
        require_within("targets", plan.targets.len() as f64, 0.0..=MAX_TARGETS as f64, "targets")?;
        for coordinate in plan.map_and_tries.map_spec.start.into_iter().flatten() {
            require_within("start", coordinate, -MAX_COORDINATE..=MAX_COORDINATE, "metres")?;
        }
        let mut ids = BTreeSet::new();
        let is_valid = |target: &Target| {
            target.point().abs().max_element() <= MAX_COORDINATE
                && target.direction[..2] != [0.0; 2]
        };
        if let Some(target) =
            plan.targets.iter().find(|target| !ids.insert(target.id) || !is_valid(target))
        {
            return Err(damaged(format!(
                "target {} is listed twice, lies far off the map or has no direction",
                target.id
            )));
        }
        ProbeWorld::new(&plan.map_and_tries.map_spec).map(|_| plan)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_collision_file_with_a_far_start_or_too_many_targets_is_refused() {
        let refusal = |start: [f64; 2], count: usize| {
            let target = r#"{"TarID":0,"Pos":[0,0,0],"Dir":[1,0,0]}"#;
            let file = json!({
                "version": 1, "game": "duel", "settings": {}, "has_fence": true, "start": start,
                "tries": 1, "grain": 0.1, "targets": []
            });
            let text =
                file.to_string().replace("[]", &format!("[{}]", vec![target; count].join(",")));
            ProbePlan::parse(&text).unwrap_err().lines()[0].to_owned()
        };
        assert_eq!(refusal([1.0, 1e9], 1), "start: 1000000000 is out of range");
        assert_eq!(refusal([1.0, 1.0], 200_001), "targets: 200001 is out of range");
    }
}
