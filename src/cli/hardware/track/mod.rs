//! `botfield track`: prints the poses of a site's robots, obstacles and balls, frame by frame.
//!
//! A site is one installation, whose site file lists its cameras and markers.

#[cfg(feature = "vision")]
mod cameras;
mod sources;

use std::fmt;
use std::path::PathBuf;

use botfield_arena::site::Site;
use botfield_core::{Pose, Result, TrackedPose};
use botfield_drivers::PosePublisher;
use serde::Serialize;

use crate::cli::output::Output;
use crate::equipment::ros2_publisher;

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The site file. If it has cameras, run `calibrate field` on it first
    #[arg(long, value_name = "FILE")]
    site: PathBuf,
    /// Publish the poses on ROS 2, as PoseStamped and TF
    #[arg(long)]
    ros2: bool,
}

/// The poses at one moment, which are printed together.
#[derive(Serialize)]
struct FramePoses {
    frame: u64,
    /// The capture time of the newest frame, in seconds.
    time: f64,
    bodies: Vec<PrintedPose>,
    /// The site's balls in its order, if it has any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    balls: Vec<PrintedBall>,
    /// The names of the cameras that have moved since they were calibrated.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    moved_cameras: Vec<String>,
}

#[derive(Serialize)]
struct PrintedPose {
    /// The ID of the body's marker.
    marker: u32,
    /// The robot's name, or `obstacle_1` and so on.
    name: String,
    #[serde(flatten)]
    pose: Pose,
    /// Whether a camera saw the marker. If none did, the pose is predicted.
    seen: bool,
    /// The detection's confidence from 0 to 1, or 0 if the marker wasn't seen.
    confidence: f64,
}

#[derive(Serialize)]
struct PrintedBall {
    /// The id under which its poses are published.
    #[serde(skip)]
    id: u32,
    /// The centre, in metres. A ball that isn't seen stays where it last was, and has no place
    /// before it is first seen.
    x: Option<f64>,
    y: Option<f64>,
    seen: bool,
}

impl PrintedBall {
    fn new(id: u32, pose: Option<Pose>, seen: bool) -> Self {
        Self { id, x: pose.map(|pose| pose.x), y: pose.map(|pose| pose.y), seen }
    }

    fn pose(&self) -> Option<Pose> {
        Some(Pose::new(self.x?, self.y?, 0.0))
    }
}

pub(super) fn run(arguments: Arguments, output: Output) -> Result<()> {
    let site = Site::load(&arguments.site)?;
    let publisher = arguments.ros2.then(|| ros2_publisher(&site)).transpose()?;
    let mut printer = PosePrinter { output, publisher };
    #[cfg(feature = "vision")]
    if site.bodies().all(|body| body.pose.is_none()) {
        return cameras::track(&site, &arguments.site, &mut printer);
    }
    sources::track(site, &arguments.site, &mut printer)
}

/// Prints poses, and publishes the measured ones if that was asked for.
struct PosePrinter {
    output: Output,
    publisher: Option<PosePublisher>,
}

impl PosePrinter {
    /// Prints one frame at the time `now`. Returns `false` once nobody reads the output.
    fn print(&mut self, poses: &FramePoses, now: f64) -> Result<bool> {
        if let Some(publish) = &mut self.publisher {
            let seen = poses.bodies.iter().filter(|body| body.seen);
            let balls = poses.balls.iter().filter(|ball| ball.seen);
            let tracked = seen
                .map(|body| (body.marker, body.pose))
                .chain(balls.filter_map(|ball| Some((ball.id, ball.pose()?))))
                .map(|(id, pose)| TrackedPose { id, pose, time: poses.time });
            publish(&tracked.collect::<Vec<_>>(), now);
        }
        self.output.print(poses)
    }
}

impl fmt::Display for FramePoses {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "frame {} at {:.3} s{}",
            self.frame,
            self.time,
            if self.bodies.is_empty() { ": no marker" } else { "" }
        )?;
        self.bodies.iter().try_for_each(|PrintedPose { marker, name, pose, seen, .. }| {
            let degrees = pose.angle.to_degrees();
            let suffix = if *seen { "" } else { "  predicted" };
            write!(
                f,
                "\n  marker {marker:3}  x {:7.4}  y {:7.4}  {degrees:6.1}°  {name}{suffix}",
                pose.x, pose.y
            )
        })?;
        self.balls.iter().zip(1..).try_for_each(|(ball, number)| {
            write!(f, "\n  ball   {number:3}")?;
            ball.pose()
                .iter()
                .try_for_each(|pose| write!(f, "  x {:7.4}  y {:7.4}", pose.x, pose.y))?;
            f.write_str(if ball.seen { "" } else { "  not seen" })
        })
    }
}
