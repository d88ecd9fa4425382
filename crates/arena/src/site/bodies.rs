//! The robots and obstacles of a site file, which describes one physical installation, and how each
//! is tracked: by a marker that the cameras see, or by a source of poses of its own.

use botfield_core::Invalid;
use serde::Deserialize;

use super::{LinkAddress, Offset, PoseAddress, Site};

/// A marker that lies level on top of a robot or an obstacle.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Marker {
    /// The marker's id in the site's dictionary, under which the body's poses are reported.
    pub id: u32,
    /// The side of the black square, in metres.
    pub size: f64,
    /// The height above the floor, in metres.
    pub height: f64,
    /// The marker's pose on the body. By default it is centred, with its top edge to the front.
    #[serde(default)]
    pub offset: Offset,
}

impl Marker {
    /// Stands for a marker that the file leaves out, until the body is given an id.
    const ABSENT: Self = Self::unprinted(u32::MAX);

    /// Returns the marker of a body that has an id and wears nothing.
    pub(super) const fn unprinted(id: u32) -> Self {
        Self { id, size: 0.0, height: 0.0, offset: Offset::NONE }
    }

    fn absent() -> Self {
        Self::ABSENT
    }
}

/// One robot of a site.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "struct Robot")]
pub struct Robot {
    /// The robot's name, which must equal that of its [driver](botfield_core::RobotDriver::name).
    pub name: String,
    /// The marker that the robot carries. If it has a `pose` instead, only the id and offset count.
    #[serde(default = "Marker::absent")]
    pub marker: Marker,
    /// Where the robot takes its commands.
    pub link: Option<LinkAddress>,
    /// Where the robot's poses come from, if not from the cameras.
    pub pose: Option<PoseAddress>,
    /// The point on the robot whose poses those are, if it isn't the middle of the axle.
    pub offset: Option<Offset>,
}

impl Robot {
    /// Creates a robot that the cameras track by its marker.
    pub fn new(name: String, marker: Marker, link: Option<LinkAddress>) -> Self {
        Self { name, marker, link, pose: None, offset: None }
    }
}

/// A round obstacle that robots can push.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "struct Obstacle")]
pub struct Obstacle {
    /// The radius, in metres.
    pub radius: f64,
    /// The marker that the obstacle carries. If it has a `pose` instead, only the id and offset
    /// count.
    #[serde(default = "Marker::absent")]
    pub marker: Marker,
    /// Where the obstacle's poses come from, if not from the cameras.
    pub pose: Option<PoseAddress>,
}

/// A robot, an obstacle or a ball, as far as tracking it goes.
#[derive(Debug, Clone, PartialEq)]
pub struct TrackedBody<'a> {
    /// The robot's name, or `obstacle_1` for the first obstacle, `ball_1` for the first ball, and
    /// so on.
    pub name: String,
    /// The body's id, and the offset of what is tracked on it.
    pub marker: Marker,
    /// Where its poses come from, if not from the cameras.
    pub pose: Option<&'a PoseAddress>,
    /// Whether it is a ball, which wears no marker and has no heading.
    pub is_ball: bool,
}

/// Returns the mistake of a body at `key` that has no `pose` on a site with no cameras.
pub(super) fn untracked(key: String) -> Invalid {
    let fix = "list a camera under `cameras:`, or give it `pose: ros2:/TOPIC` or \
        `pose: python:FILE`";
    Invalid::new(key, "nothing tracks it: the site has no cameras", fix)
}

impl Site {
    /// Returns the robots, then the obstacles, and then the balls.
    pub fn bodies(&self) -> impl Iterator<Item = TrackedBody<'_>> {
        let robots = self.robots.iter().map(|Robot { name, marker, pose, .. }| TrackedBody {
            name: name.clone(),
            marker: *marker,
            pose: pose.as_ref(),
            is_ball: false,
        });
        let obstacles = self.obstacles.iter().zip(1..).map(|(obstacle, number)| TrackedBody {
            name: format!("obstacle_{number}"),
            marker: obstacle.marker,
            pose: obstacle.pose.as_ref(),
            is_ball: false,
        });
        let balls = self.balls.iter().zip(1..).map(|(ball, number)| TrackedBody {
            name: format!("ball_{number}"),
            marker: Marker::unprinted(ball.id),
            pose: ball.pose.as_ref(),
            is_ball: true,
        });
        robots.chain(obstacles).chain(balls)
    }

    /// Returns the markers that the cameras track: first the robots', then the obstacles'.
    pub fn markers(&self) -> impl Iterator<Item = Marker> {
        self.bodies().filter(|body| body.pose.is_none() && !body.is_ball).map(|body| body.marker)
    }

    /// Whether the body with this id is tracked by a marker.
    pub fn has_marker(&self, id: u32) -> bool {
        self.markers().any(|marker| marker.id == id)
    }

    /// Returns the subject of a sentence about a body's pose: its marker, or else the body itself,
    /// which messages call `owner`.
    pub fn pose_subject(&self, id: u32, owner: &str) -> String {
        if self.has_marker(id) { format!("marker {id}, on {owner},") } else { owner.into() }
    }

    /// Fills in what the file may leave out about tracking, or fails if a body can't be tracked.
    pub(super) fn complete_tracking(&mut self) -> Result<(), Invalid> {
        let has_cameras = !self.cameras.is_empty();
        let anchor_ids = self.anchors.iter().map(|anchor| anchor.id);
        let used: Vec<u32> = self.bodies().map(|body| body.marker.id).chain(anchor_ids).collect();
        let mut free_ids = (1..).filter(|id| !used.contains(id));
        let mut complete = |key: String, marker: &mut Marker, has_pose: bool| {
            if !has_pose && !has_cameras {
                return Err(untracked(key));
            }
            if *marker == Marker::ABSENT {
                if !has_pose {
                    let fix = "add one like this: marker: { id: 10, size: 0.07, height: 0.09 }";
                    return Err(Invalid::new(key, "it has no `marker`, and no `pose`", fix));
                }
                marker.id = free_ids.next().unwrap_or_default();
            }
            Ok(())
        };
        for (index, robot) in self.robots.iter_mut().enumerate() {
            if let (Some(LinkAddress::Python(driver)), None) = (&robot.link, &robot.pose)
                && (!has_cameras || robot.marker == Marker::ABSENT)
            {
                robot.pose = Some(PoseAddress::Python(driver.clone()));
            }
            complete(format!("robots.{index}"), &mut robot.marker, robot.pose.is_some())?;
            match (robot.offset, &robot.pose) {
                (Some(offset), Some(_)) => robot.marker.offset = offset,
                (Some(_), None) => {
                    let cause = "an `offset` here is for a robot that has a `pose`";
                    let key = format!("robots.{index}.offset");
                    return Err(Invalid::new(key, cause, "write it inside the `marker`"));
                }
                (None, _) => {}
            }
        }
        self.obstacles.iter_mut().enumerate().try_for_each(|(index, obstacle)| {
            complete(format!("obstacles.{index}"), &mut obstacle.marker, obstacle.pose.is_some())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn site(robots: &str) -> Result<Site, String> {
        let text = format!("field: {{ width: 2, height: 1 }}\nrobots:\n{robots}");
        Site::sample(&text).map_err(|error| error.to_string())
    }

    #[test]
    fn robots_with_poses_of_their_own_need_no_cameras_and_get_free_ids() {
        let site = site(
            "- { name: a, link: 'python:d.py', offset: { x: 0.02 } }\n\
             - { name: b, pose: 'python:e.py', marker: { id: 1, size: 0.05, height: 0.1 } }",
        )
        .unwrap();
        let bodies: Vec<_> =
            site.bodies().map(|body| (body.marker.id, body.marker.offset.x)).collect();
        assert_eq!((bodies, site.markers().count()), (vec![(2, 0.02), (1, 0.0)], 0));
        let Some(PoseAddress::Python(driver)) = &site.robots[0].pose else { panic!() };
        assert_eq!(driver.file, std::path::Path::new("hall/d.py"));
    }

    #[test]
    fn a_body_that_nothing_can_track_is_named_with_its_line() {
        let unmarked = Site::SAMPLE.replace("marker: { id: 11, size: 0.07, height: 0.09 }, ", "");
        let misplaced = Site::SAMPLE.replace("name: blue,", "name: blue, offset: { x: 0.01 },");
        let no_dictionary = Site::SAMPLE.replace("dictionary: 4x4_50", "");
        for (result, expected) in [
            (site("- { name: a, link: 'xrp://a' }"), "site.yaml:3: robots[0]: nothing tracks it"),
            (site("- { name: a, pose: /a/pose }"), "write ros2:/TOPIC or python:FILE"),
        ] {
            assert!(result.as_ref().unwrap_err().contains(expected), "{result:?}");
        }
        for (text, expected) in [
            (unmarked, "site.yaml:19: robots[1]: it has no `marker`, and no `pose`"),
            (misplaced, "write it inside the `marker`"),
            (no_dictionary, "needs a `dictionary`"),
        ] {
            let message = Site::sample(&text).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }
}
