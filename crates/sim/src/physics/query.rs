//! Distances between shapes, and along rays, through parry.

use botfield_core::{BodyState, Contact, Pose, Setup, Shape, Touched, Vec2, Wall};
use parry2d_f64::math::{Pose as Isometry, Rotation};
use parry2d_f64::query::Ray;
use parry2d_f64::shape::{Ball, Cuboid};

/// A shape at a pose, with the box around it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Placed {
    pub shape: Shape,
    pub centre: Vec2,
    pub heading: Vec2,
    pub half_box: Vec2,
}

impl Placed {
    pub fn new(shape: Shape, pose: Pose) -> Self {
        let (heading, half_box) = match shape {
            Shape::Circle { radius } => (Vec2::X, Vec2::splat(radius)),
            Shape::Rectangle { length, width } => {
                let heading = pose.heading();
                (heading, (heading.abs() * length + heading.perp().abs() * width) / 2.0)
            }
        };
        Self { shape, centre: pose.position(), heading, half_box }
    }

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

    pub fn along_ray(&self, origin: Vec2, direction: Vec2) -> Option<f64> {
        let ray = Ray::new(origin, direction);
        self.with_parry(|place, shape| shape.cast_ray(place, &ray, f64::MAX, true))
    }

    /// Whether the box around it reaches to within `distance` of `point`, along both axes.
    #[inline]
    pub fn box_is_within(&self, point: Vec2, distance: f64) -> bool {
        let apart = (point - self.centre).abs() - self.half_box;
        apart.x <= distance && apart.y <= distance
    }

    /// The gap, if it is no wider than `margin`.
    #[inline]
    pub fn gap_to(&self, other: &Self, margin: f64) -> Option<Gap> {
        let reach = self.shape.reach() + margin;
        let is_near = match other.shape {
            Shape::Circle { radius } => {
                self.centre.distance_squared(other.centre) <= (reach + radius) * (reach + radius)
            }
            Shape::Rectangle { .. } => other.box_is_within(self.centre, reach),
        };
        if is_near { self.measure_gap(other, margin) } else { None }
    }

    fn measure_gap(&self, other: &Self, margin: f64) -> Option<Gap> {
        let contact = self.with_parry(|here, shape| {
            other.with_parry(|there, other| {
                parry2d_f64::query::contact(here, shape, there, other, margin)
            })
        });
        let contact = contact.ok()??;
        let points = [contact.point1, contact.point2];
        Some(Gap { points, normal: contact.normal1, distance: contact.dist })
    }
}

/// The shortest way from one shape to another.
#[derive(Debug, Clone, Copy)]
pub(super) struct Gap {
    /// The nearest point of each.
    pub points: [Vec2; 2],
    /// From the first toward the second.
    pub normal: Vec2,
    /// Negative when they overlap.
    pub distance: f64,
}

impl Gap {
    pub fn reversed(self) -> Self {
        Self { points: [self.points[1], self.points[0]], normal: -self.normal, ..self }
    }
}

/// Bodies with bodies first, then with walls.
pub(super) fn all_pairs(bodies: usize, walls: usize) -> impl Iterator<Item = Contact> {
    let with_bodies = (0..bodies)
        .flat_map(move |body| (body + 1..bodies).map(move |other| (body, Touched::Body(other))));
    let with_walls =
        (0..bodies).flat_map(move |body| (0..walls).map(move |wall| (body, Touched::Wall(wall))));
    with_bodies.chain(with_walls).map(|(body, with)| Contact { body, with })
}

/// The gap of one pair, if it is no wider than `margin`.
#[inline]
pub(super) fn gap_of(
    pair: Contact,
    placed: impl Fn(usize) -> Placed,
    walls: &[Placed],
    margin: f64,
) -> Option<Gap> {
    match pair.with {
        Touched::Body(other) => placed(pair.body).gap_to(&placed(other), margin),
        Touched::Wall(wall) => placed(pair.body).gap_to(&walls[wall], margin),
    }
}

/// With the setup's indices. A projected one lies out of all reach.
pub(super) fn solid_walls(setup: &Setup) -> Vec<Placed> {
    const NOWHERE: Pose = Pose::new(-1e6, -1e6, 0.0);
    let placed =
        |wall: &Wall| Placed::new(wall.shape, if wall.is_projected { NOWHERE } else { wall.pose });
    setup.walls.iter().map(placed).collect()
}

/// Overwrites `contacts` with the pairs that were last seen within `margin` of each other.
pub fn find_contacts(
    setup: &Setup,
    states: &[BodyState],
    margin: f64,
    contacts: &mut Vec<Contact>,
) {
    let walls = solid_walls(setup);
    let placed = |index: usize| Placed::new(setup.bodies[index].shape, states[index].raw);
    contacts.clear();
    contacts.extend(
        all_pairs(states.len(), walls.len())
            .filter(|pair| gap_of(*pair, placed, &walls, margin).is_some()),
    );
}

/// How far a ray goes before it meets the shape. `direction` has length 1.
pub fn distance_along_ray(origin: Vec2, direction: Vec2, shape: Shape, pose: Pose) -> Option<f64> {
    Placed::new(shape, pose).along_ray(origin, direction)
}
