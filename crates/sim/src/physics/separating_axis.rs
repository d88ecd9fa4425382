//! Fast overlap tests for circles and rectangles, with a separating axis test for two rectangles.

use botfield_core::{Pose, Shape, Vec2};

use super::collider::Collider;

/// A shape at a pose. Unlike a [`Collider`] it has no bounding box, so it is cheap to move.
#[derive(Debug, Clone, Copy)]
pub(super) struct OrientedShape {
    pub shape: Shape,
    pub centre: Vec2,
    /// The unit vector along the shape's length.
    pub heading: Vec2,
}

impl From<&Collider> for OrientedShape {
    fn from(&Collider { shape, centre, heading, .. }: &Collider) -> Self {
        Self { shape, centre, heading }
    }
}

impl OrientedShape {
    pub fn new(shape: Shape, pose: Pose) -> Self {
        Self { shape, centre: pose.position(), heading: pose.heading() }
    }

    /// Rotates a vector from the field's frame into the shape's frame.
    fn local_vector(&self, vector: Vec2) -> Vec2 {
        Vec2::new(vector.dot(self.heading), self.heading.perp_dot(vector))
    }

    /// Returns the distance from the outline to `point`, in metres. It is negative inside.
    pub fn signed_distance(&self, point: Vec2) -> f64 {
        match self.shape {
            Shape::Circle { radius } => self.centre.distance(point) - radius,
            Shape::Rectangle { length, width } => {
                let beyond_sides =
                    self.local_vector(point - self.centre).abs() - Vec2::new(length, width) / 2.0;
                beyond_sides.max(Vec2::ZERO).length() + beyond_sides.max_element().min(0.0)
            }
        }
    }

    /// Returns a lower bound on the distance between the shapes, in metres. It is negative exactly
    /// when they overlap.
    #[inline(always)]
    pub fn separation(&self, other: &Self) -> f64 {
        match (self.shape, other.shape) {
            (Shape::Circle { radius }, _) => other.signed_distance(self.centre) - radius,
            (_, Shape::Circle { radius }) => self.signed_distance(other.centre) - radius,
            (
                Shape::Rectangle { length, width },
                Shape::Rectangle { length: other_length, width: other_width },
            ) => {
                let offset = other.centre - self.centre;
                let Vec2 { x: cos, y: sin } = self.local_vector(other.heading).abs();
                // This projects one rectangle's half extents onto the axes of the other.
                let projected =
                    |half: Vec2| Vec2::new(cos, sin) * half.x + Vec2::new(sin, cos) * half.y;
                let own_half = Vec2::new(length, width) / 2.0;
                let other_half = Vec2::new(other_length, other_width) / 2.0;
                let on_own_axes =
                    self.local_vector(offset).abs() - own_half - projected(other_half);
                let on_other_axes =
                    other.local_vector(offset).abs() - other_half - projected(own_half);
                let larger = |a: f64, b: f64| if a > b { a } else { b };
                larger(
                    larger(on_own_axes.x, on_own_axes.y),
                    larger(on_other_axes.x, on_other_axes.y),
                )
            }
        }
    }

    /// Returns whether any of the four corners is in `other`. For a circle they are the corners of
    /// its inscribed square.
    pub fn has_a_corner_in(&self, other: &Self) -> bool {
        let half = match self.shape {
            Shape::Circle { radius } => Vec2::splat(radius * std::f64::consts::FRAC_1_SQRT_2),
            Shape::Rectangle { length, width } => Vec2::new(length, width) / 2.0,
        };
        [half, -half, half * Vec2::new(1.0, -1.0), half * Vec2::new(-1.0, 1.0)]
            .iter()
            .any(|corner| other.signed_distance(self.centre + self.heading.rotate(*corner)) <= 0.0)
    }

    /// Returns the shape at the pose halfway between its own and that of `end`.
    pub fn halfway_to(&self, end: &Self) -> Self {
        let heading = (self.heading + end.heading).normalize_or(self.heading.perp());
        Self { shape: self.shape, centre: self.centre.midpoint(end.centre), heading }
    }
}
