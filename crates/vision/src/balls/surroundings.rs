//! What one camera knows of where a ball can be: how it looks at each place, where the field ends,
//! and where the robots and obstacles are that may hide it or carry a patch of its colour.

use std::collections::BTreeMap;

use botfield_arena::site::Site;
use botfield_core::{Pose, Vec2, direction};

use super::blobs::Blob;
use super::edges::Ellipse;
use super::shape_fit::Shape;
use super::track::{Candidate, Evidence};
use crate::{CameraModel, Pixel, Vec3};

/// How far outside the field a ball is looked for, in metres.
const FIELD_MARGIN: f64 = 0.3;
/// The seconds for which a body whose marker is lost is assumed to stay.
const BODY_MEMORY: f64 = 0.5;
/// A body's top covers at least this fraction of its radius, even if it is square.
const SOLID_FRACTION: f64 = 0.7;
/// A robot of unknown size is taken to be solid for this many sides of its marker from its middle,
/// and to reach no further than that many.
const SOLID_MARKER_SIDES: f64 = 0.6;
const REACH_MARKER_SIDES: f64 = 1.5;
/// The arc, in turns, from which a ball is recognised if a body hides the rest, and if nothing does.
const MIN_ARC_BESIDE_BODY: f64 = 0.5;
const MIN_ARC_ALONE: f64 = 0.75;

/// A robot or an obstacle. Lengths are in metres.
struct Body {
    height: f64,
    /// No ball can be seen within this distance of the middle of its top.
    solid_radius: f64,
    /// No part of it is further than this from there.
    reach: f64,
    /// Its latest pose, with the capture time.
    seen: Option<(Pose, f64)>,
}

pub(super) struct Surroundings {
    pub camera: CameraModel,
    field: Vec2,
    has_projector: bool,
    bodies: BTreeMap<u32, Body>,
}

impl Surroundings {
    pub fn new(site: &Site, camera: CameraModel) -> Self {
        let robots = site.robots.iter().map(|robot| (robot.marker, site.chassis.radius));
        let obstacles =
            site.obstacles.iter().map(|obstacle| (obstacle.marker, Some(obstacle.radius)));
        let bodies = robots.chain(obstacles).map(|(marker, radius)| {
            let solid_radius =
                radius.map_or(SOLID_MARKER_SIDES * marker.size, |radius| SOLID_FRACTION * radius);
            let reach = radius.unwrap_or(REACH_MARKER_SIDES * marker.size);
            (marker.id, Body { height: marker.height, solid_radius, reach, seen: None })
        });
        Self {
            camera,
            field: Vec2::new(site.field.width, site.field.height),
            has_projector: site.projector.is_some(),
            bodies: bodies.collect(),
        }
    }

    /// Notes the poses that were measured at `time`, and forgets old ones.
    pub fn update(&mut self, poses: impl Iterator<Item = (u32, Pose)>, time: f64) {
        for (id, pose) in poses {
            self.bodies.entry(id).and_modify(|body| body.seen = Some((pose, time)));
        }
        for body in self.bodies.values_mut() {
            body.seen.take_if(|(_, seen_at)| time - *seen_at > BODY_MEMORY);
        }
    }

    /// Returns how far a place is outside the field, in metres.
    fn distance_outside(&self, place: Vec2) -> f64 {
        (-place).max(place - self.field).max_element()
    }

    /// Returns the outline of a ball whose centre is seen at `pixel`, unless it is far off the
    /// field.
    pub fn outline_at(&self, pixel: Vec2, radius: f64) -> Option<Ellipse> {
        let place = self.camera.back_project(Pixel(pixel), radius)?;
        (self.distance_outside(place) <= FIELD_MARGIN)
            .then(|| outline_of(&self.camera, place, radius))
    }

    /// Returns each body with where `pixel` is on the level of its top, in the body's frame.
    fn on_bodies(&self, pixel: Vec2) -> impl Iterator<Item = (u32, &Body, Vec2)> {
        self.bodies.iter().filter_map(move |(id, body)| {
            let (pose, _) = body.seen?;
            let place = self.camera.back_project(Pixel(pixel), body.height)?;
            Some((*id, body, direction(-pose.angle).rotate(place - pose.position())))
        })
    }

    /// Whether a body may hide a ball at `place`.
    pub fn is_covered(&self, place: Vec2, radius: f64) -> bool {
        let Pixel(pixel) = self.camera.pixel_of(place, radius);
        self.on_bodies(pixel).any(|(_, body, offset)| offset.length() < body.reach + radius)
    }

    /// Whether a blob lies on top of a body, where no ball can be.
    pub fn is_on_a_body(&self, blob: &Blob) -> bool {
        self.on_bodies(blob.seen_at).any(|(_, body, offset)| offset.length() < body.solid_radius)
    }

    /// Places a blob on the field, and weighs the evidence that it is a ball.
    pub fn candidate(&self, blob: &Blob, radius: f64) -> Option<Candidate> {
        let place = self.camera.back_project(Pixel(blob.centre), radius)?;
        let carrier = self
            .on_bodies(blob.centre)
            .filter(|(_, body, offset)| offset.length() < body.reach + radius)
            .map(|(id, _, offset)| (id, offset))
            .min_by(|a, b| a.1.length().total_cmp(&b.1.length()));
        // The part that is seen lies on the far side from a body that hides the rest.
        let is_hidden_by_body = carrier.is_some_and(|(carrier, centre)| {
            self.on_bodies(blob.seen_at)
                .any(|(id, _, seen)| id == carrier && seen.length() > centre.length())
        });
        let min_arc = if is_hidden_by_body { MIN_ARC_BESIDE_BODY } else { MIN_ARC_ALONE };
        let evidence = match blob.shape {
            Shape::Round if !blob.is_overexposed => Evidence::Whole,
            Shape::Round if self.has_projector => Evidence::Partial,
            Shape::Arc(turns) if turns >= min_arc && !blob.is_overexposed => Evidence::Partial,
            _ => Evidence::Weak,
        };
        Some(Candidate {
            place,
            evidence,
            is_complete: matches!(blob.shape, Shape::Round | Shape::Smeared),
            is_on_field: self.distance_outside(place) <= radius,
            carrier,
        })
    }
}

/// Returns the outline of a ball of `radius` metres that lies at `place`.
pub(crate) fn outline_of(camera: &CameraModel, place: Vec2, radius: f64) -> Ellipse {
    let centre = place.extend(radius);
    let project = |point: Vec3| camera.pixel_of(point.truncate(), point.z).0;
    let line_of_sight = (centre - camera.field_from_camera.position()).normalize();
    let (across, up) = line_of_sight.any_orthonormal_pair();
    let axes = [across, up]
        .map(|axis| (project(centre + axis * radius) - project(centre - axis * radius)) / 2.0);
    Ellipse { centre: project(centre), axes }
}
