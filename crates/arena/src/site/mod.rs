//! Reads the site file, the YAML description of one physical installation: its field, markers,
//! robots and cameras. `docs/reference/site.md` documents the format.

mod address;
mod ball;
mod bodies;
mod camera;
mod colour;
mod dictionary;
mod kind;
mod link;
mod offset;
pub mod ros2;
mod stop_times;
mod validation;

use std::path::Path;

pub use address::CameraSource;
pub use ball::Ball;
pub use bodies::{Marker, Obstacle, Robot, TrackedBody};
use botfield_core::files::{Document, folder_of};
use botfield_core::{BallValues, Edge, Error, Physical, Result, RobotValues, Size};
pub use camera::{
    AutoOrFixed, Camera, CameraSettings, DEFAULT_THRESHOLD, PixelFormat, Resolution, parse_pair,
};
pub use colour::BallColour;
pub use dictionary::Dictionary;
pub use link::{
    AddressOptions, HostPort, LinkAddress, PoseAddress, PythonAddress, ThymioAddress, ThymioPort,
};
pub use offset::Offset;
use serde::{Deserialize, Serialize};
pub use stop_times::StopTimes;

/// One physical installation: its field, markers, robots, obstacles, balls and cameras.
///
/// Read one from a site file with [`Site::load`], or make one with [`Site::without_cameras`] if
/// poses come from your own [`PoseSource`](botfield_core::PoseSource). Then give it to
/// [`Arena::new`](crate::Arena::new).
///
/// Lengths are in metres. The origin is the field's lower left corner as seen from above, with x to
/// the right and y up.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Site {
    /// The field's size and open edges.
    pub field: Field,
    /// The family that all markers belong to.
    #[serde(default = "default_dictionary")]
    pub dictionary: Dictionary,
    /// The markers at known positions on the floor, from which the cameras are calibrated.
    #[serde(default)]
    pub anchors: Vec<Anchor>,
    /// The robots. A match takes as many as it needs in this order, and the rest are spares.
    #[serde(default)]
    pub robots: Vec<Robot>,
    /// The movable obstacles, which replace the game's own.
    #[serde(default)]
    pub obstacles: Vec<Obstacle>,
    /// The balls. A match takes as many as it needs in this order.
    #[serde(default)]
    pub balls: Vec<Ball>,
    /// The cameras that watch the field. There may be none if every body has a `pose`.
    #[serde(default)]
    pub cameras: Vec<Camera>,
    /// The projector's position, if the site has one.
    pub projector: Option<Projector>,
    /// The dimensions and other physical values that all robots share.
    #[serde(default)]
    pub chassis: RobotValues,
    /// A limit on the robots' speed, in m/s. The game's own limit also applies.
    pub speed_cap: Option<f64>,
    /// The mains frequency, 50 or 60 Hz. The default exposure is chosen to hide the lamps' flicker.
    #[serde(default = "default_mains")]
    pub mains: u32,
    /// The voltage that a robot needs to begin a match, or 0 for no check. Higher keeps the robots'
    /// speeds more alike, but needs more charging. The default depends on the kind of robot.
    pub low_battery: Option<f64>,
    /// The settings for robots and poses on ROS 2.
    #[serde(default)]
    pub ros2: ros2::Ros2Settings,
    /// How soon each robot was measured to stop. They have a file of their own.
    #[serde(skip)]
    pub stop_times: StopTimes,
}

/// The default mains frequency, in hertz.
pub const DEFAULT_MAINS: u32 = 50;

/// The default low-battery voltage for botfield's robots: two lithium cells with about a tenth of their charge left.
pub const DEFAULT_LOW_BATTERY: f64 = 7.0;

fn default_dictionary() -> Dictionary {
    Dictionary::DEFAULT
}

fn default_mains() -> u32 {
    DEFAULT_MAINS
}

/// The rectangle that the robots play on.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "struct Field")]
pub struct Field {
    /// The extent along x, in metres.
    pub width: f64,
    /// The extent along y, in metres.
    pub height: f64,
    /// The edges that have no wall.
    #[serde(default)]
    pub open_edges: Vec<Edge>,
}

/// A marker at a measured position on the floor. It may lie at any angle.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Anchor {
    /// The marker's id in the site's dictionary.
    pub id: u32,
    /// The side of the black square, in metres.
    pub size: f64,
    /// The x coordinate of the centre, in metres.
    pub x: f64,
    /// The y coordinate of the centre, in metres.
    pub y: f64,
}

/// The position of the projector's lens, which decides what light falls on a raised marker.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "struct Projector")]
pub struct Projector {
    /// The x coordinate, in metres.
    pub x: f64,
    /// The y coordinate, in metres.
    pub y: f64,
    /// The height above the floor, in metres.
    pub height: f64,
}

impl Site {
    /// Creates a walled field with no cameras or obstacles, for a pose source that needs none. Each
    /// robot is given as its name and the id under which its poses are reported.
    pub fn without_cameras(Size { width, height }: Size, robots: &[(&str, u32)]) -> Self {
        let robot =
            |&(name, id): &(&str, u32)| Robot::new(name.into(), Marker::unprinted(id), None);
        Self {
            field: Field { width, height, open_edges: Vec::new() },
            dictionary: Dictionary::DEFAULT,
            anchors: Vec::new(),
            robots: robots.iter().map(robot).collect(),
            obstacles: Vec::new(),
            balls: Vec::new(),
            cameras: Vec::new(),
            projector: None,
            chassis: RobotValues::default(),
            speed_cap: None,
            mains: DEFAULT_MAINS,
            low_battery: None,
            ros2: ros2::Ros2Settings::default(),
            stop_times: StopTimes::default(),
        }
    }

    /// Fails unless at least one robot has a link, the address at which it takes commands.
    pub fn require_a_link(&self) -> Result<()> {
        if self.robots.iter().all(|robot| robot.link.is_none()) {
            return Err(
                Error::input("no robot of the site has a link").hint("add a `link:` to each")
            );
        }
        Ok(())
    }

    /// Fails unless the site has a camera.
    pub fn require_a_camera(&self) -> Result<()> {
        if self.cameras.is_empty() {
            let fix = "skip this step, since its poses come from elsewhere, or add `cameras:`";
            return Err(Error::input("the site has no cameras").hint(fix));
        }
        Ok(())
    }

    /// Reads the site file at `path`. Relative paths in it start from its folder.
    ///
    /// # Errors
    ///
    /// Fails if the file can't be read, or has an unknown key, a value out of range or a duplicate
    /// name, link or marker id. The error gives the line and the likely fix.
    pub fn load(path: &Path) -> Result<Self> {
        let site = Self::from_document(&Document::read(path)?, folder_of(path))?;
        Ok(Self { stop_times: StopTimes::load(path)?, ..site })
    }

    /// Decodes and validates a parsed site file. Relative paths start from `folder`.
    pub fn from_document(document: &Document, folder: &Path) -> Result<Self> {
        let mut site: Self = document.decode()?;
        site.complete_tracking()
            .and_then(|()| site.complete_balls())
            .and_then(|()| site.check(document.values().contains_key("dictionary")))
            .map_err(|invalid| document.error_for(invalid))?;
        for camera in &mut site.cameras {
            camera.source.resolve_relative_to(folder);
            camera.lens_file =
                camera.lens.as_ref().map(|lens| folder.join(address::portable_path(lens)));
        }
        site.robots
            .iter_mut()
            .flat_map(|robot| &mut robot.link)
            .for_each(|link| link.resolve_relative_to(folder));
        let robots = site.robots.iter_mut().map(|robot| &mut robot.pose);
        robots
            .chain(site.obstacles.iter_mut().map(|obstacle| &mut obstacle.pose))
            .chain(site.balls.iter_mut().map(|ball| &mut ball.pose))
            .flatten()
            .for_each(|pose| pose.resolve_relative_to(folder));
        Ok(site)
    }

    /// Returns the camera called `name` in any letter case, or the only camera if `name` is `None`.
    /// Fails if there is no such camera.
    pub fn camera(&self, name: Option<&str>) -> Result<&Camera> {
        self.require_a_camera()?;
        let only = || self.cameras.first().filter(|_| self.cameras.len() == 1);
        let several =
            || Error::input("the site has several cameras").hint("name one with --camera");
        name.map_or_else(
            || only().ok_or_else(several),
            |name| find_by_name("camera", name, &self.cameras, |camera| &camera.name),
        )
    }

    /// Returns the robot called `name` in any letter case. Fails if there is none.
    pub fn robot(&self, name: &str) -> Result<&Robot> {
        find_by_name("robot", name, &self.robots, |robot| &robot.name)
    }

    /// Returns the field's size.
    pub fn size(&self) -> Size {
        Size { width: self.field.width, height: self.field.height }
    }

    /// Returns the physical values that override a game's defaults on this site.
    pub fn physical(&self) -> Physical {
        Physical {
            size: Some(self.size()),
            open_edges: Some(self.field.open_edges.clone()),
            speed_cap: self.speed_cap,
            robot: self.chassis,
            obstacle_radii: Some(self.obstacles.iter().map(|obstacle| obstacle.radius).collect()),
            ball: BallValues {
                radius: self.balls.first().map(|ball| ball.radius),
                ..BallValues::default()
            },
            ..Physical::default()
        }
    }
}

/// Finds an item by name, preferring an exact match. `kind` names the list in the error.
fn find_by_name<'a, T>(
    kind: &str,
    name: &str,
    all: &'a [T],
    name_of: impl Fn(&T) -> &String,
) -> Result<&'a T> {
    let exact = all.iter().find(|item| name_of(item) == name);
    exact.or_else(|| all.iter().find(|item| name_of(item).eq_ignore_ascii_case(name))).ok_or_else(
        || {
            let names: Vec<&str> = all.iter().map(|item| name_of(item).as_str()).collect();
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
    /// The text of the sample site file.
    pub const SAMPLE: &str = include_str!("../../../../calibration/site.yaml");

    /// Parses `text` as if it were the file `hall/site.yaml`.
    pub fn sample(text: &str) -> Result<Self> {
        Self::from_document(&Document::parse("site.yaml", text)?, Path::new("hall"))
    }
}
