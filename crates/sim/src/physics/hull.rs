//! A fish's collision shape: seven convex parts, which follow its joints.

use std::sync::LazyLock;

use botfield_core::{JointAngles, Pose, Vec2};

use super::convex::Convex;
use super::query::{Gap, Placed};
use crate::swimmer_body::{LENGTH, NOSE, PECTORAL, TAIL, WIDTH, spine};

/// The body, the pectoral fins, and then each part of the tail from its hinge backward.
static PARTS: LazyLock<[Convex; 7]> = LazyLock::new(|| {
    let mirror = |point: Vec2| Vec2::new(point.x, -point.y);
    let mirrored = |left: &[Vec2]| {
        let points: Vec<_> =
            left.iter().copied().chain(left.iter().rev().copied().map(mirror)).collect();
        Convex::new(&points)
    };
    let (half, fin) = (Vec2::new(LENGTH, WIDTH) / 2.0, PECTORAL.map(Vec2::from));
    let [a, b, c, d] = TAIL
        .map(|[length, front, back]| mirrored(&[Vec2::new(length, back), Vec2::new(0.0, front)]));
    let body = mirrored(&[NOSE.into(), half, -mirror(half)]);
    [body, Convex::new(&fin), Convex::new(&[fin[2], fin[1], fin[0]].map(mirror)), a, b, c, d]
});

#[derive(Debug, Clone, Copy, Default)]
struct Part {
    outline: Convex,
    hinge: Vec2,
    /// How its hinge moves and how it turns, beside the body's own motion.
    velocity: Vec2,
    spin: f64,
}

impl Part {
    fn speed_along(&self, point: Vec2, normal: Vec2) -> f64 {
        (self.velocity + (point - self.hinge).perp() * self.spin).dot(normal)
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Hull {
    parts: [Part; 7],
    /// The low and the high corner of a box around the parts' circles.
    bounds: [Vec2; 2],
    pub nose: Vec2,
    /// Metres a second that the swing gives any point of the tail, at most.
    pub swing_bound: f64,
}

/// A gap, and how fast each side's tail closes it.
pub(super) type Found<'a> = &'a mut dyn FnMut(Gap, [f64; 2]);

impl Hull {
    pub fn new(pose: Pose, tail: JointAngles, rates: [f64; 3]) -> Self {
        let mut hull = Self::default();
        hull.reshape(pose, tail, rates);
        hull
    }

    /// In place, since a hull is large and every slice of a step shapes it anew.
    pub fn reshape(&mut self, pose: Pose, tail: JointAngles, rates: [f64; 3]) {
        let (spine, shapes) = (spine(pose, tail), &*PARTS);
        let heading = (pose.position() - spine[0].0) / (LENGTH / 2.0);
        for (part, shape) in self.parts.iter_mut().zip(shapes).take(3) {
            part.outline = shape.moved(pose.position(), heading);
        }
        let mut velocity = Vec2::ZERO;
        self.swing_bound = 0.0;
        for (index, (hinge, way)) in spine.into_iter().enumerate() {
            let (spin, outline) = (rates[index.min(2)], shapes[3 + index].moved(hinge, way));
            self.parts[3 + index] = Part { outline, hinge, velocity, spin };
            velocity += way.perp() * TAIL[index][0] * spin;
            self.swing_bound = self.swing_bound.max(velocity.length() + spin.abs() * WIDTH / 2.0);
        }
        self.nose = pose.position() + heading * NOSE[0];
        self.bounds = [Vec2::INFINITY, Vec2::NEG_INFINITY];
        for Part { outline: Convex { centre, radius, .. }, .. } in &self.parts {
            let [low, high] = self.bounds;
            self.bounds = [low.min(*centre - *radius), high.max(*centre + *radius)];
        }
    }

    /// Whether its box is within `distance` of another, along both axes.
    fn is_near(&self, [low, high]: [Vec2; 2], distance: f64) -> bool {
        (low - self.bounds[1]).max(self.bounds[0] - high).max_element() <= distance
    }

    pub fn gaps_to_shape(&self, other: &Placed, margin: f64, found: Found<'_>) {
        let is_near =
            |part: &&Part| other.box_is_within(part.outline.centre, part.outline.radius + margin);
        let mut convex = None;
        for part in self.parts.iter().filter(is_near) {
            let mut report = |gap: Gap| {
                if gap.distance <= margin {
                    found(gap, [part.speed_along(gap.points[0], gap.normal), 0.0]);
                }
            };
            match convex.get_or_insert_with(|| Convex::of(other)) {
                Some(convex) => part.outline.gaps_to(convex, margin, report),
                None => report(part.outline.gap_to_circle(other.centre, other.shape.reach())),
            }
        }
    }

    pub fn gaps_to(&self, other: &Self, margin: f64, found: Found<'_>) {
        if !self.is_near(other.bounds, margin) {
            return;
        }
        let is_near =
            |part: &&Part| other.is_near([part.outline.centre; 2], part.outline.radius + margin);
        for own in self.parts.iter().filter(is_near) {
            for theirs in &other.parts {
                let within = own.outline.radius + theirs.outline.radius + margin;
                if own.outline.centre.distance_squared(theirs.outline.centre) <= within * within {
                    own.outline.gaps_to(&theirs.outline, margin, |gap| {
                        let Gap { points: [here, there], normal, .. } = gap;
                        found(
                            gap,
                            [own.speed_along(here, normal), theirs.speed_along(there, -normal)],
                        );
                    });
                }
            }
        }
    }
}
