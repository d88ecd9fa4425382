//! A collision file: a map, and the targets on its walls.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use botfield_core::files::{Backup, read_lossy, unreadable, write_repeatable};
use botfield_core::{Error, Result, require_within};
use serde::{Deserialize, Serialize};

use super::chart::Chart;
use super::course::{Course, Ground};
use super::outside::Outside;
use super::targets::{MOST_TARGETS, Target, targets};

const VERSION: u32 = 1;
const ENDING: &str = ".collision.json";
/// Metres from the origin, along each axis.
const FARTHEST: f64 = 1000.0;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Plan {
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

/// What the edge of a drawn map is.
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

pub struct Wishes {
    pub border: Border,
    /// Metres between targets.
    pub spacing: f64,
    pub tries: u32,
}

/// Decides whether the fence stands and where the robot starts, and charts the course that results.
fn choose_border(ground: &mut Ground, border: Border) -> Result<Chart> {
    ground.has_fence = true;
    let fenced = Course::new(ground)?;
    if border == Border::Wall || (border == Border::Auto && !fenced.is_drawn) {
        return Ok(Chart::new(fenced));
    }
    let mut open = fenced.clone().without_fence();
    let mut outside = Outside::find(&open);
    // Through a gap, the game may have put its spawns outside the wall.
    if outside.is_none()
        && ground.start.is_none()
        && open.spawns_are_invented
        && let Some(middle) = open.middle()
    {
        let centred = Course { starts: vec![middle], ..open.clone() };
        outside = Outside::find_if_walled_in(&centred);
        if outside.is_some() {
            (open, ground.start) = (centred, Some(middle.into()));
        }
    }
    ground.has_fence = border == Border::Auto && outside.is_none();
    Ok(if ground.has_fence { Chart::new(fenced) } else { Chart::with_outside(open, outside) })
}

impl Plan {
    pub fn new(mut ground: Ground, wishes: &Wishes) -> Result<Self> {
        let chart = choose_border(&mut ground, wishes.border)?;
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

    pub fn save(&self, path: &Path) -> Result<Option<Backup>> {
        write_repeatable(path, &self.to_json())
    }

    pub fn load(path: &Path) -> Result<Self> {
        let text = read_lossy(path, 128)?;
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
        require_within("targets", plan.targets.len() as f64, 0.0..=MOST_TARGETS as f64, "targets")?;
        for metres in plan.course.ground.start.into_iter().flatten() {
            require_within("start", metres, -FARTHEST..=FARTHEST, "metres")?;
        }
        let mut ids = BTreeSet::new();
        let is_sound = |target: &Target| {
            target.point().abs().max_element() <= FARTHEST && target.direction[..2] != [0.0; 2]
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
            Plan::parse(&text).unwrap_err().lines()[0].to_owned()
        };
        assert_eq!(refusal([1.0, 1e9], 1), "start: 1000000000 is out of range");
        assert_eq!(refusal([1.0, 1.0], 200_001), "targets: 200001 is out of range");
    }
}
