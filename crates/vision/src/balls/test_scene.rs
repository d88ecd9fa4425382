//! Draws small colour pictures of balls, patches and robots, and tracks them.

use std::sync::Arc;

use botfield_arena::site::{BallColour, Marker, Offset, Robot, Site};
use botfield_core::{Chroma, Pose, Size, Vec2, direction};
use image::GrayImage;

use super::{BallTracker, SharedAssociations};
use crate::fusion::PoseFusion;
use crate::synthetic_images::photograph;
use crate::{CameraModel, Frame, Lens, Pixel, RejectReason, Transform, Vec3};

pub const RADIUS: f64 = 0.0213;
pub const ROBOT_RADIUS: f64 = 0.06;
const ROBOT: Marker = Marker { id: 10, size: 0.05, height: 0.08, offset: Offset::NONE };
const SIZE: (u32, u32) = (200, 128);
pub const ORANGE: [f64; 3] = [225.0, 110.0, 25.0];

/// Things are painted in their order, so later ones hide earlier ones. Lengths are in metres.
#[derive(Clone, Copy)]
pub enum Thing {
    /// A ball with its colour, and how far it moves along x during the exposure.
    Ball(Vec2, [f64; 3], f64),
    /// An orange rectangle on the floor, with its half sides.
    Patch(Pose, Vec2),
    /// An orange disc at a height, which looks just like a ball.
    Disc(Vec2, f64),
    Robot(Vec2),
    /// A band of bright light between two values of x.
    Light(f64, f64),
}

pub fn ball(x: f64, y: f64) -> Thing {
    Thing::Ball(Vec2::new(x, y), ORANGE, 0.0)
}

pub fn robot(x: f64, y: f64) -> Thing {
    Thing::Robot(Vec2::new(x, y))
}

pub fn disc(x: f64, y: f64) -> Thing {
    Thing::Disc(Vec2::new(x, y), RADIUS)
}

pub fn disc_on_robot(x: f64, y: f64) -> Thing {
    Thing::Disc(Vec2::new(x, y), ROBOT.height)
}

/// A site whose cameras each see 0.34 × 0.22 m, with a ball 25 pixels wide.
pub struct Bench {
    pub floor: [f64; 3],
    pub trackers: Vec<BallTracker>,
    cameras: Vec<CameraModel>,
    frames: u32,
}

impl Bench {
    pub fn new() -> Self {
        Self::with(&[BallColour::ORANGE], 1)
    }

    /// Each further camera is 0.22 m further along x.
    pub fn with(colours: &[BallColour], cameras: u32) -> Self {
        let mut site = Site::without_cameras(Size { width: 0.6, height: 0.22 }, &[]);
        site.robots.push(Robot::new("a".into(), ROBOT, None));
        site.chassis.radius = Some(ROBOT_RADIUS);
        colours.iter().for_each(|colour| _ = site.add_ball(RADIUS, *colour));
        let camera = |index| CameraModel {
            lens: Lens::centred(SIZE.0, SIZE.1, 880.0, 0.0),
            field_from_camera: Transform::overhead(
                Vec3::new(0.17 + 0.22 * f64::from(index), 0.11, 1.5),
                Vec3::ZERO,
            ),
        };
        let cameras: Vec<_> = (0..cameras).map(camera).collect();
        let (shared, fusion) = (SharedAssociations::new(&site), PoseFusion::default());
        let trackers = cameras.iter().enumerate().map(|(index, camera)| {
            BallTracker::new(&site, index, *camera, shared.clone(), fusion.clone())
        });
        Self { floor: [120.0, 118.0, 108.0], trackers: trackers.collect(), cameras, frames: 0 }
    }

    /// Lets this many frames go by unseen.
    pub fn skip(&mut self, frames: u32) {
        self.frames += frames;
    }

    pub fn film(&self, camera: usize, things: &[Thing]) -> Frame {
        let centre = self.cameras[camera].field_from_camera.position();
        let lens = self.cameras[camera].lens;
        let level = |channel: usize, Pixel(pixel): Pixel| {
            let slope = (pixel - lens.centre()) * Vec2::new(1.0, -1.0) / lens.fx;
            let at = |height: f64| centre.truncate() + slope * (centre.z - height);
            let paint = |behind: f64, thing: &Thing| match *thing {
                Thing::Ball(place, rgb, smear) => {
                    let offset = (at(RADIUS) - place) / RADIUS;
                    let half_chord = (1.0 - offset.y * offset.y).max(0.0).sqrt();
                    let reach = (smear / RADIUS).max(1e-6) / 2.0;
                    let (from, to) =
                        ((offset.x - reach).max(-half_chord), (offset.x + reach).min(half_chord));
                    let x = from.midpoint(to);
                    let shade = 0.95 + 0.1 * x - 0.3 * (x * x + offset.y * offset.y);
                    behind + (rgb[channel] * shade - behind) * (to - from).max(0.0) / (2.0 * reach)
                }
                Thing::Patch(pose, half)
                    if direction(-pose.angle)
                        .rotate(at(0.0) - pose.position())
                        .abs()
                        .cmplt(half)
                        .all() =>
                {
                    ORANGE[channel]
                }
                Thing::Disc(place, height) if at(height).distance(place) < RADIUS => {
                    ORANGE[channel]
                }
                Thing::Robot(place) if at(ROBOT.height).distance(place) < ROBOT_RADIUS => 60.0,
                Thing::Light(from, to) if (from..to).contains(&at(0.0).x) => behind * 2.0,
                _ => behind,
            };
            things.iter().fold(self.floor[channel], paint).min(255.0)
        };
        let seed = u64::from(self.frames) * 3;
        let planes = [0, 1, 2]
            .map(|channel| photograph(SIZE, seed + channel as u64, |pixel| level(channel, pixel)));
        let converted =
            |x, y| Chroma::from_rgb([0, 1, 2].map(|channel| planes[channel][(x, y)][0].into()));
        let halved = |channel: usize| {
            GrayImage::from_fn(SIZE.0 / 2, SIZE.1 / 2, |x, y| {
                let levels = [0, 1, 2, 3].map(|i| converted(2 * x + i % 2, 2 * y + i / 2)[channel]);
                [(128.5 + levels.iter().sum::<f64>() / 4.0) as u8].into()
            })
        };
        Frame {
            picture: Arc::new(GrayImage::from_fn(SIZE.0, SIZE.1, |x, y| {
                [converted(x, y)[0] as u8].into()
            })),
            chroma: Some(Arc::new(Chroma { blue: halved(1), red: halved(2) })),
            jpeg: None,
            time: f64::from(self.frames) / 30.0,
        }
    }

    /// Films the next frame of every camera, and returns each result with its ball's index.
    pub fn track_all(&mut self, things: &[Thing]) -> Vec<(u32, Result<Vec2, RejectReason>)> {
        self.frames += 1;
        let mut results = Vec::new();
        for camera in 0..self.cameras.len() {
            let robots = things.iter().filter_map(|thing| match thing {
                Thing::Robot(place) => Some((ROBOT.id, Pose::at(*place, 0.0))),
                _ => None,
            });
            let frame = self.film(camera, things);
            let poses = self.trackers[camera].track(&frame, robots).poses.into_iter();
            results
                .extend(poses.map(|(id, seen)| (id % 100, seen.map(|seen| seen.pose.position()))));
        }
        results
    }

    /// Returns where the only ball is seen in the next frame.
    pub fn track(&mut self, things: &[Thing]) -> Option<Vec2> {
        self.track_all(things).into_iter().find_map(|(_, seen)| seen.ok())
    }

    /// Asserts that the ball is seen within 2 mm of a place.
    #[track_caller]
    pub fn assert_seen(&mut self, things: &[Thing], x: f64, y: f64) {
        let seen = self.track(things);
        assert!(
            seen.is_some_and(|seen| seen.distance(Vec2::new(x, y)) < 0.002),
            "{seen:?} for {x}, {y}"
        );
    }
}
