//! Colliders for circles and rectangles, whose contacts and ray casts the parry library computes.

use botfield_core::{Pose, Setup, Shape, Vec2, Wall};
use parry2d_f64::math::{Pose as Isometry, Rotation};
use parry2d_f64::query::Ray;
use parry2d_f64::shape::{Ball, Cuboid};

/// A shape at a pose, with its axis-aligned bounding box (AABB).
#[derive(Debug, Clone, Copy)]
pub(super) struct Collider {
    pub shape: Shape,
    pub centre: Vec2,
    /// The unit vector along the shape's length. For a circle it is always the x axis.
    pub heading: Vec2,
    /// Half the size of the bounding box along x and y, in metres.
    pub aabb_half_extents: Vec2,
}

impl Collider {
    pub fn new(shape: Shape, pose: Pose) -> Self {
        let (heading, aabb_half_extents) = match shape {
            Shape::Circle { radius } => (Vec2::X, Vec2::splat(radius)),
            Shape::Rectangle { length, width } => {
                let heading = pose.heading();
                (heading, (heading.abs() * length + heading.perp().abs() * width) / 2.0)
            }
        };
        Self { shape, centre: pose.position(), heading, aabb_half_extents }
    }

    /// Calls `query` with the pose and the shape as parry's types.
    fn with_parry<T>(
        &self,
        query: impl FnOnce(&Isometry, &dyn parry2d_f64::shape::Shape) -> T,
    ) -> T {
        let rotation = Rotation::from_cos_sin_unchecked(self.heading.x, self.heading.y);
        let isometry = Isometry::from_parts(self.centre, rotation);
        match self.shape {
            Shape::Circle { radius } => query(&isometry, &Ball::new(radius)),
            Shape::Rectangle { length, width } => {
                query(&isometry, &Cuboid::new(Vec2::new(length, width) / 2.0))
            }
        }
    }

    /// Returns the distance in metres at which a ray hits the shape, or `None` if it misses.
    /// `direction` must be a unit vector.
    pub fn cast_ray(&self, origin: Vec2, direction: Vec2) -> Option<f64> {
        // A ray that starts inside a solid shape hits it at once.
        let is_solid = true;
        let ray = Ray::new(origin, direction);
        self.with_parry(|pose, shape| shape.cast_ray(pose, &ray, f64::MAX, is_solid))
    }

    /// Returns whether the bounding box is within `distance` metres of `point`, along both axes.
    #[inline]
    pub fn aabb_is_within(&self, point: Vec2, distance: f64) -> bool {
        let beyond_box = (point - self.centre).abs() - self.aabb_half_extents;
        beyond_box.x <= distance && beyond_box.y <= distance
    }

    /// Returns the contact point with `other`, or `None` if they are over `margin` metres apart.
    #[inline]
    pub fn contact_with(&self, other: &Self, margin: f64) -> Option<ContactPoint> {
        // A cheap test of bounding volumes spares most pairs the exact query.
        let range = self.shape.bounding_radius() + margin;
        let is_near = match other.shape {
            Shape::Circle { radius } => {
                self.centre.distance_squared(other.centre) <= (range + radius) * (range + radius)
            }
            Shape::Rectangle { .. } => other.aabb_is_within(self.centre, range),
        };
        if is_near { self.exact_contact(other, margin) } else { None }
    }

    fn exact_contact(&self, other: &Self, margin: f64) -> Option<ContactPoint> {
        let contact = self.with_parry(|pose, shape| {
            other.with_parry(|other_pose, other_shape| {
                parry2d_f64::query::contact(pose, shape, other_pose, other_shape, margin)
            })
        });
        let contact = contact.ok()??;
        let points = [contact.point1, contact.point2];
        Some(ContactPoint { points, normal: contact.normal1, distance: contact.dist })
    }
}

/// A place where two shapes touch, overlap or nearly touch, in the field's frame.
#[derive(Debug, Clone, Copy)]
pub(super) struct ContactPoint {
    /// The point on the first shape, and the point on the second.
    pub points: [Vec2; 2],
    /// The unit normal, which points from the first shape toward the second.
    pub normal: Vec2,
    /// The distance between the points, in metres. It is negative if the shapes overlap.
    pub distance: f64,
}

impl ContactPoint {
    /// Returns the same contact with the two shapes swapped.
    pub fn flipped(self) -> Self {
        Self { points: [self.points[1], self.points[0]], normal: -self.normal, ..self }
    }
}

/// Returns a collider for each of the setup's walls.
///
/// A wall that is only projected onto the floor is put far away, so that nothing hits it and the
/// other walls keep their indices.
pub(super) fn wall_colliders(setup: &Setup) -> Vec<Collider> {
    const FAR_AWAY: Pose = Pose::new(-1e6, -1e6, 0.0);
    let collider = |wall: &Wall| {
        Collider::new(wall.shape, if wall.is_projected { FAR_AWAY } else { wall.pose })
    };
    setup.walls.iter().map(collider).collect()
}
