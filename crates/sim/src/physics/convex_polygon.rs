//! Contact points between small convex polygons, by the separating axis test and edge clipping.
//!
//! The parry library can compute these too, but it allocates when shapes overlap, and a step must
//! not allocate.

use botfield_core::{Shape, Vec2};

use super::collider::{Collider, ContactPoint};

const MAX_VERTICES: usize = 6;
/// A point that is less than this outside a polygon, in metres, is too near to give a direction.
const SURFACE_TOLERANCE: f64 = 1e-9;
/// How far an edge is extended at each end for clipping, as a fraction of the contact margin.
const CLIP_EXTENSION: f64 = 0.25;

/// One vector for each vertex, stored as a structure of arrays so that loops can use SIMD.
#[derive(Debug, Clone, Copy, Default)]
struct PackedVectors {
    x: [f64; MAX_VERTICES],
    y: [f64; MAX_VERTICES],
}

impl PackedVectors {
    /// Packs `count` vectors, and pads with copies of the first so that every loop has a fixed
    /// length.
    #[inline]
    fn new(count: usize, vector: impl Fn(usize) -> Vec2) -> Self {
        let mut packed = Self::default();
        for index in 0..MAX_VERTICES {
            (packed.x[index], packed.y[index]) =
                vector(if index < count { index } else { 0 }).into();
        }
        packed
    }

    #[inline]
    fn at(&self, index: usize) -> Vec2 {
        Vec2::new(self.x[index], self.y[index])
    }
}

/// A convex polygon with up to [`MAX_VERTICES`] vertices.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct ConvexPolygon {
    /// The vertices, counter-clockwise.
    vertices: PackedVectors,
    /// The outward unit normal of the edge that begins at each vertex.
    normals: PackedVectors,
    /// The centre of a bounding circle.
    pub centre: Vec2,
    /// The radius of that circle, in metres.
    pub radius: f64,
}

impl ConvexPolygon {
    /// Creates a polygon from its vertices, which must run counter-clockwise.
    pub fn new(vertices: &[Vec2]) -> Self {
        let count = vertices.len();
        let normal =
            |index: usize| (vertices[index] - vertices[(index + 1) % count]).perp().normalize();
        let centre = vertices.iter().sum::<Vec2>() / count as f64;
        Self {
            vertices: PackedVectors::new(count, |index| vertices[index]),
            normals: PackedVectors::new(count, normal),
            centre,
            radius: vertices.iter().map(|vertex| vertex.distance(centre)).fold(0.0, f64::max),
        }
    }

    /// Returns the polygon of a rectangular collider, or `None` for a circle.
    pub fn from_collider(collider: &Collider) -> Option<Self> {
        const NORMALS: [Vec2; 4] = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y];
        let Shape::Rectangle { length, width } = collider.shape else { return None };
        let half = Vec2::new(length, width) / 2.0;
        let local = Self {
            vertices: PackedVectors::new(4, |index| {
                (NORMALS[index] - NORMALS[index].perp()) * half
            }),
            normals: PackedVectors::new(4, |index| NORMALS[index]),
            centre: Vec2::ZERO,
            radius: half.length(),
        };
        Some(local.transformed(collider.centre, collider.heading))
    }

    /// Returns the polygon with its x axis turned to the unit vector `heading`, and its origin
    /// moved to `position`.
    #[inline]
    pub fn transformed(&self, position: Vec2, heading: Vec2) -> Self {
        Self {
            vertices: PackedVectors::new(MAX_VERTICES, |index| {
                position + heading.rotate(self.vertices.at(index))
            }),
            normals: PackedVectors::new(MAX_VERTICES, |index| {
                heading.rotate(self.normals.at(index))
            }),
            centre: position + heading.rotate(self.centre),
            radius: self.radius,
        }
    }

    /// Returns the start and the end of an edge.
    fn edge(&self, index: usize) -> [Vec2; 2] {
        [self.vertices.at(index), self.vertices.at((index + 1) % MAX_VERTICES)]
    }

    /// Returns the index of the edge with the highest `score`, and that score. The first edge wins
    /// a tie, so the padding is never chosen.
    #[inline]
    fn best_edge(score: impl Fn(usize) -> f64) -> (usize, f64) {
        let scores = (0..MAX_VERTICES).map(score).enumerate();
        scores.fold((0, f64::NEG_INFINITY), |best, next| if next.1 > best.1 { next } else { best })
    }

    /// Returns the edge along whose normal `other` is farthest away, and that separation in metres.
    #[inline]
    fn max_separation(&self, other: &Self) -> (usize, f64) {
        let mut min_projections = [f64::INFINITY; MAX_VERTICES];
        for vertex in (0..MAX_VERTICES).map(|index| other.vertices.at(index)) {
            for (edge, min) in min_projections.iter_mut().enumerate() {
                let projection = self.normals.at(edge).dot(vertex);
                *min = if *min < projection { *min } else { projection };
            }
        }
        Self::best_edge(|edge| {
            min_projections[edge] - self.normals.at(edge).dot(self.vertices.at(edge))
        })
    }

    /// Returns the contact point with a circle, however far away it is.
    pub fn contact_with_circle(&self, centre: Vec2, radius: f64) -> ContactPoint {
        let (edge, separation) =
            Self::best_edge(|edge| self.normals.at(edge).dot(centre - self.vertices.at(edge)));
        let [start, end] = self.edge(edge);
        let fraction = (centre - start).dot(end - start) / start.distance_squared(end);
        let nearest = start.lerp(end, fraction.clamp(0.0, 1.0));
        let (normal, distance) = if separation > SURFACE_TOLERANCE {
            (centre - nearest).normalize_and_length()
        } else {
            (self.normals.at(edge), separation)
        };
        ContactPoint {
            points: [nearest, centre - normal * radius],
            normal,
            distance: distance - radius,
        }
    }

    /// Reports the contact manifold with `other`: up to two points that are within `margin` metres.
    ///
    /// They are the ends of the stretch where the nearest edges face each other. With only one
    /// point, a polygon could pivot about it into the other.
    pub fn contacts_with(
        &self,
        other: &Self,
        margin: f64,
        mut on_contact: impl FnMut(ContactPoint),
    ) {
        let (own_edge, own_separation) = self.max_separation(other);
        if own_separation > margin {
            return;
        }
        let (other_edge, other_separation) = other.max_separation(self);
        if own_separation >= other_separation {
            self.clip_incident_edge(own_edge, other, margin, on_contact);
        } else if other_separation <= margin {
            other.clip_incident_edge(other_edge, self, margin, |contact| {
                on_contact(contact.flipped())
            });
        }
    }

    /// Finds the incident edge, which is the edge of `other` that most nearly faces
    /// `reference_edge`. Clips it to the reference edge's length, and reports each end that is
    /// within `margin`.
    fn clip_incident_edge(
        &self,
        reference_edge: usize,
        other: &Self,
        margin: f64,
        mut on_contact: impl FnMut(ContactPoint),
    ) {
        let normal = self.normals.at(reference_edge);
        let [reference_start, reference_end] = self.edge(reference_edge);
        let (incident_edge, _) = Self::best_edge(|edge| -other.normals.at(edge).dot(normal));
        let [start, end] = other.edge(incident_edge);
        let along_edge = |point: Vec2| normal.perp_dot(point - reference_start);
        // The range is widened, since a point just beside the edge may slide in front of it.
        let clip_min = -margin * CLIP_EXTENSION;
        let clip_max = along_edge(reference_end) + margin * CLIP_EXTENSION;
        for vertex in [start, end] {
            let clipped = along_edge(vertex).clamp(clip_min, clip_max);
            let fraction = (clipped - along_edge(start)) / (along_edge(end) - along_edge(start));
            let point = start.lerp(end, fraction.clamp(0.0, 1.0));
            let distance = normal.dot(point - reference_start);
            if distance <= margin {
                on_contact(ContactPoint {
                    points: [point - normal * distance, point],
                    normal,
                    distance,
                });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use botfield_core::{Pose, Random};

    use super::*;

    /// The label that selects the test's stream of random numbers.
    const RANDOM_STREAM: &str = "gaps";
    /// A margin in metres that is so wide that every pair of shapes gives contact points.
    const WIDE_MARGIN: f64 = 4.0;

    #[test]
    fn contact_distances_agree_with_parry() {
        let mut random = Random::new(1, RANDOM_STREAM);
        let mut overlaps = 0;
        for _ in 0..3000 {
            let mut plus_minus = |limit: f64| random.between(-limit, limit);
            let [a, b] = [(); 2].map(|()| {
                let shape = Shape::Rectangle {
                    length: 0.3 + plus_minus(0.2),
                    width: 0.1 + plus_minus(0.09),
                };
                Collider::new(shape, Pose::new(plus_minus(0.2), plus_minus(0.2), plus_minus(3.0)))
            });
            let ball = Collider::new(Shape::Circle { radius: 0.05 }, Pose::at(b.centre, 0.0));
            let [polygon_a, polygon_b] =
                [a, b].map(|collider| ConvexPolygon::from_collider(&collider).unwrap());
            let to_ball = polygon_a.contact_with_circle(ball.centre, 0.05).distance;
            assert!((to_ball - a.contact_with(&ball, 1.0).unwrap().distance).abs() < 1e-9);

            let exact = a.contact_with(&b, 1.0).unwrap().distance;
            let mut nearest = f64::INFINITY;
            polygon_a.contacts_with(&polygon_b, WIDE_MARGIN, |contact| {
                nearest = nearest.min(contact.distance)
            });
            // Where two vertices are nearest, a separating axis underestimates the distance.
            assert!(nearest < exact + 1e-6 && nearest > exact.min(0.0) - 1e-6, "{nearest} {exact}");
            assert_eq!(nearest < 0.0, exact < 0.0);
            overlaps += u32::from(exact < 0.0);
        }
        // Both overlapping and separate pairs must have been tested often.
        assert!((500..2500).contains(&overlaps));
    }
}
