//! The compound collider of a swimmer, which is a robot fish: seven convex polygons, which follow
//! the joints of its tail.

use std::sync::LazyLock;

use botfield_core::{JointAngles, Pose, Vec2};

use super::collider::{Collider, ContactPoint};
use super::convex_polygon::ConvexPolygon;
use crate::swimmer_body::{
    LENGTH, NOSE, PECTORAL_FIN, TAIL_SEGMENTS, TailSegment, WIDTH, tail_kinematics,
};

/// The number of parts that no joint moves: the torso and the two pectoral fins.
const RIGID_PART_COUNT: usize = 3;
const PART_COUNT: usize = RIGID_PART_COUNT + TAIL_SEGMENTS.len();

/// Each part's polygon in its own frame. The rigid parts come first, in the torso's frame. Each
/// tail segment follows, with its origin at its hinge and its x axis pointing backward.
static LOCAL_POLYGONS: LazyLock<[ConvexPolygon; PART_COUNT]> = LazyLock::new(|| {
    let mirror = |point: Vec2| Vec2::new(point.x, -point.y);
    let symmetric = |left_half: &[Vec2]| {
        let right_half = left_half.iter().rev().copied().map(mirror);
        let vertices: Vec<_> = left_half.iter().copied().chain(right_half).collect();
        ConvexPolygon::new(&vertices)
    };
    let front_left = Vec2::new(LENGTH, WIDTH) / 2.0;
    let back_left = -mirror(front_left);
    let torso = symmetric(&[NOSE.into(), front_left, back_left]);
    let [fin_front, fin_tip, fin_back] = PECTORAL_FIN.map(Vec2::from);
    let left_fin = ConvexPolygon::new(&[fin_front, fin_tip, fin_back]);
    let right_fin = ConvexPolygon::new(&[fin_back, fin_tip, fin_front].map(mirror));
    let [first, second, third, tail_fin] =
        TAIL_SEGMENTS.map(|TailSegment { length, front_half_width, back_half_width }| {
            symmetric(&[Vec2::new(length, back_half_width), Vec2::new(0.0, front_half_width)])
        });
    [torso, left_fin, right_fin, first, second, third, tail_fin]
});

/// Receives a contact point, and the speed at which each side's tail moves toward the other side
/// there, in metres a second. That speed is 0 for anything but a tail.
pub(super) type ContactCallback<'a> = &'a mut dyn FnMut(ContactPoint, [f64; 2]);

/// One convex part of a swimmer, in the field's frame.
#[derive(Debug, Clone, Copy, Default)]
struct ColliderPart {
    polygon: ConvexPolygon,
    hinge: Vec2,
    /// The hinge's velocity from the joints' motion alone, in metres a second.
    hinge_velocity: Vec2,
    /// The part's angular velocity relative to the torso, in radians a second.
    spin: f64,
}

impl ColliderPart {
    /// Returns the speed along `normal` that the joints give to `point`.
    fn speed_along(&self, point: Vec2, normal: Vec2) -> f64 {
        (self.hinge_velocity + (point - self.hinge).perp() * self.spin).dot(normal)
    }
}

/// An axis-aligned bounding box.
#[derive(Debug, Clone, Copy, Default)]
struct Aabb {
    min: Vec2,
    max: Vec2,
}

impl Aabb {
    /// Returns whether `other` is within `distance` along both axes.
    fn is_within(self, other: Self, distance: f64) -> bool {
        (other.min - self.max).max(self.min - other.max).max_element() <= distance
    }
}

/// A swimmer's collision shape at one pose and one set of joint angles.
#[derive(Debug, Clone, Default)]
pub(super) struct SwimmerCollider {
    parts: [ColliderPart; PART_COUNT],
    /// The box around the parts' bounding circles.
    aabb: Aabb,
    /// The position of the tip of the nose.
    pub nose: Vec2,
    /// A bound on the speed that the joints give to any point of the tail, in metres a second.
    pub max_tail_speed: f64,
}

impl SwimmerCollider {
    /// Creates the collider of a swimmer whose tail isn't moving.
    pub fn at_rest(pose: Pose, joint_angles: JointAngles) -> Self {
        let mut collider = Self::default();
        collider.update(pose, joint_angles, [0.0; 3]);
        collider
    }

    /// Moves the parts to a new pose and new joint angles. `joint_rates` are in radians a second.
    ///
    /// It works in place, because the collider is large and changes in every substep.
    pub fn update(&mut self, pose: Pose, joint_angles: JointAngles, joint_rates: [f64; 3]) {
        let segments = tail_kinematics(pose, joint_angles);
        let polygons = &*LOCAL_POLYGONS;
        let (first_hinge, _) = segments[0];
        // The first hinge is half a torso behind the centre, so this is the unit heading.
        let heading = (pose.position() - first_hinge) / (LENGTH / 2.0);
        for (part, polygon) in self.parts.iter_mut().zip(polygons).take(RIGID_PART_COUNT) {
            part.polygon = polygon.transformed(pose.position(), heading);
        }
        let mut hinge_velocity = Vec2::ZERO;
        self.max_tail_speed = 0.0;
        for (segment, (hinge, direction)) in segments.into_iter().enumerate() {
            let length = TAIL_SEGMENTS[segment].length;
            // The tail fin has no joint of its own, so it turns with the last one.
            let spin = joint_rates[segment.min(joint_rates.len() - 1)];
            let part = RIGID_PART_COUNT + segment;
            let polygon = polygons[part].transformed(hinge, direction);
            self.parts[part] = ColliderPart { polygon, hinge, hinge_velocity, spin };
            hinge_velocity += direction.perp() * length * spin;
            self.max_tail_speed =
                self.max_tail_speed.max(hinge_velocity.length() + spin.abs() * WIDTH / 2.0);
        }
        let [nose_distance, _] = NOSE;
        self.nose = pose.position() + heading * nose_distance;
        self.aabb = Aabb { min: Vec2::INFINITY, max: Vec2::NEG_INFINITY };
        for ColliderPart { polygon, .. } in &self.parts {
            self.aabb.min = self.aabb.min.min(polygon.centre - polygon.radius);
            self.aabb.max = self.aabb.max.max(polygon.centre + polygon.radius);
        }
    }

    /// Reports each point at which a circle or a rectangle is within `margin` metres.
    pub fn contacts_with_simple(
        &self,
        other: &Collider,
        margin: f64,
        on_contact: ContactCallback<'_>,
    ) {
        let is_near = |part: &&ColliderPart| {
            other.aabb_is_within(part.polygon.centre, part.polygon.radius + margin)
        };
        // Usually no part is near, so the other's polygon is built only when it is needed.
        let mut other_polygon = None;
        for part in self.parts.iter().filter(is_near) {
            let mut report = |contact: ContactPoint| {
                if contact.distance <= margin {
                    on_contact(contact, [part.speed_along(contact.points[0], contact.normal), 0.0]);
                }
            };
            match other_polygon.get_or_insert_with(|| ConvexPolygon::from_collider(other)) {
                Some(rectangle) => part.polygon.contacts_with(rectangle, margin, report),
                None => report(
                    part.polygon.contact_with_circle(other.centre, other.shape.bounding_radius()),
                ),
            }
        }
    }

    /// Reports each point at which another swimmer is within `margin` metres.
    pub fn contacts_with_swimmer(
        &self,
        other: &Self,
        margin: f64,
        on_contact: ContactCallback<'_>,
    ) {
        if !self.aabb.is_within(other.aabb, margin) {
            return;
        }
        let is_near = |part: &&ColliderPart| {
            let centre = part.polygon.centre;
            other.aabb.is_within(Aabb { min: centre, max: centre }, part.polygon.radius + margin)
        };
        for a in self.parts.iter().filter(is_near) {
            for b in &other.parts {
                let limit = a.polygon.radius + b.polygon.radius + margin;
                if a.polygon.centre.distance_squared(b.polygon.centre) <= limit * limit {
                    a.polygon.contacts_with(&b.polygon, margin, |contact| {
                        let ContactPoint { points: [on_a, on_b], normal, .. } = contact;
                        on_contact(
                            contact,
                            [a.speed_along(on_a, normal), b.speed_along(on_b, -normal)],
                        );
                    });
                }
            }
        }
    }
}
