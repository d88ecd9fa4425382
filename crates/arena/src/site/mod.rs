//! The site file: one physical installation. `docs/reference/site.md` describes it.

mod address;
mod camera;
mod check;
mod dictionary;
mod offset;

use std::path::Path;

pub use address::{CameraSource, LinkAddress};
use botfield_core::files::{Document, folder_of};
use botfield_core::{Edge, Error, Physical, Result, RobotValues, Size};
pub use camera::{
    AutoOrFixed, Camera, CameraSettings, PixelFormat, Resolution, USUAL_THRESHOLD, parse_pair,
};
pub use dictionary::Dictionary;
pub use offset::Offset;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Site {
    pub field: Field,
    pub dictionary: Dictionary,
    pub anchors: Vec<Anchor>,
    #[serde(default)]
    pub robots: Vec<Robot>,
    #[serde(default)]
    pub obstacles: Vec<Obstacle>,
    pub cameras: Vec<Camera>,
    pub projector: Option<Projector>,
    /// The measurements that all robots share.
    #[serde(default)]
    pub chassis: RobotValues,
    pub speed_cap: Option<f64>,
    /// The hertz of the lamps' supply, which sets the cameras' exposure.
    #[serde(default = "usual_mains")]
    pub mains: u32,
    /// Volts. Higher keeps the robots' speeds more alike, and needs more charging.
    #[serde(default = "usual_low_battery")]
    pub low_battery: f64,
}

pub const USUAL_MAINS: u32 = 50;

/// Two lithium cells with about a tenth left.
pub const USUAL_LOW_BATTERY: f64 = 7.0;

fn usual_low_battery() -> f64 {
    USUAL_LOW_BATTERY
}

fn usual_mains() -> u32 {
    USUAL_MAINS
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Field {
    pub width: f64,
    pub height: f64,
    /// The edges that have no wall.
    #[serde(default)]
    pub open_edges: Vec<Edge>,
}

/// A marker on the floor whose centre was measured. It may lie at any angle.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Anchor {
    pub id: u32,
    pub size: f64,
    pub x: f64,
    pub y: f64,
}

/// A marker that lies level on top of a body.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Marker {
    pub id: u32,
    /// The side of its black square.
    pub size: f64,
    pub height: f64,
    /// With none, it lies on the body's centre with its top edge to the front.
    #[serde(default)]
    pub offset: Offset,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Robot {
    pub name: String,
    pub marker: Marker,
    pub link: Option<LinkAddress>,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Obstacle {
    pub radius: f64,
    pub marker: Marker,
}

/// Where its lens is. That decides which of its light falls on a raised marker.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Projector {
    pub x: f64,
    pub y: f64,
    pub height: f64,
}

impl Site {
    /// A walled field with no cameras, for a pose source that needs none. Each robot is given by its
    /// name and the id under which its poses are reported.
    pub fn without_cameras(Size { width, height }: Size, robots: &[(&str, u32)]) -> Self {
        let robot = |&(name, id): &(&str, u32)| Robot {
            name: name.into(),
            marker: Marker { id, size: 0.0, height: 0.0, offset: Offset::NONE },
            link: None,
        };
        Self {
            field: Field { width, height, open_edges: Vec::new() },
            dictionary: Dictionary::DEFAULT,
            anchors: Vec::new(),
            robots: robots.iter().map(robot).collect(),
            obstacles: Vec::new(),
            cameras: Vec::new(),
            projector: None,
            chassis: RobotValues::default(),
            speed_cap: None,
            mains: USUAL_MAINS,
            low_battery: USUAL_LOW_BATTERY,
        }
    }

    /// Fails unless at least one robot has a link.
    pub fn require_a_link(&self) -> Result<()> {
        if self.robots.iter().all(|robot| robot.link.is_none()) {
            return Err(
                Error::input("no robot of the site has a link").hint("add a `link:` to each")
            );
        }
        Ok(())
    }

    pub fn load(path: &Path) -> Result<Self> {
        Self::from_document(&Document::read(path)?, folder_of(path))
    }

    /// Relative paths start from `folder`.
    pub fn from_document(document: &Document, folder: &Path) -> Result<Self> {
        let mut site: Self = document.decode()?;
        site.check().map_err(|invalid| document.blame(invalid))?;
        for camera in &mut site.cameras {
            camera.source.start_from(folder);
            camera.lens_file =
                camera.lens.as_ref().map(|lens| folder.join(address::portable_path(lens)));
        }
        site.robots
            .iter_mut()
            .flat_map(|robot| &mut robot.link)
            .for_each(|link| link.start_from(folder));
        Ok(site)
    }

    /// The camera of this name, or the only one.
    pub fn camera(&self, name: Option<&str>) -> Result<&Camera> {
        let only = || self.cameras.first().filter(|_| self.cameras.len() == 1);
        let several =
            || Error::input("the site has several cameras").hint("name one with --camera");
        name.map_or_else(
            || only().ok_or_else(several),
            |name| named("camera", name, &self.cameras, |camera| &camera.name),
        )
    }

    pub fn robot(&self, name: &str) -> Result<&Robot> {
        named("robot", name, &self.robots, |robot| &robot.name)
    }

    pub fn size(&self) -> Size {
        Size { width: self.field.width, height: self.field.height }
    }

    /// The markers that move: the robots', then the obstacles'.
    pub fn markers(&self) -> impl Iterator<Item = Marker> {
        let robots = self.robots.iter().map(|robot| robot.marker);
        robots.chain(self.obstacles.iter().map(|obstacle| obstacle.marker))
    }

    /// The values that take the place of a game's own.
    pub fn physical(&self) -> Physical {
        Physical {
            size: Some(self.size()),
            open_edges: Some(self.field.open_edges.clone()),
            speed_cap: self.speed_cap,
            robot: self.chassis,
            obstacle_radii: Some(self.obstacles.iter().map(|obstacle| obstacle.radius).collect()),
            ..Physical::default()
        }
    }
}

fn named<'a, T>(
    kind: &str,
    name: &str,
    all: &'a [T],
    name_of: impl Fn(&T) -> &String,
) -> Result<&'a T> {
    let exact = all.iter().find(|one| name_of(one) == name);
    exact.or_else(|| all.iter().find(|one| name_of(one).eq_ignore_ascii_case(name))).ok_or_else(
        || {
            let names: Vec<&str> = all.iter().map(|one| name_of(one).as_str()).collect();
            let fix = if names.is_empty() {
                format!("add it under `{kind}s:`")
            } else {
                format!("name one of: {}", names.join(", "))
            };
            Error::input(format!("the site has no {kind} \"{name}\"")).hint(fix)
        },
    )
}

#[cfg(any(test, feature = "testing"))]
impl Site {
    pub const SAMPLE: &str = include_str!("../../../../calibration/site.yaml");

    pub fn sample(text: &str) -> Result<Self> {
        Self::from_document(&Document::parse("site.yaml", text)?, Path::new("hall"))
    }
}
