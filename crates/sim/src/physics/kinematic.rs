//! Moves kinematic bodies. Each moves exactly as commanded, or not at all if it would collide.
//!
//! Every move is tested against where the other bodies stand, and then against their planned moves.
//! No body moves until all are tested, so their order gives no player an advantage.

use botfield_core::{Collision, Contact, Drive, Pose, Setup, Touched, fast_direction};

use super::collider::Collider;
use super::rigid_body::RigidBody;
use super::separating_axis::OrientedShape;
use super::swept_collision::collide_during_move;
use super::wall_grid::WallGrid;

/// Steps a world in which every body is kinematic.
#[derive(Debug, Clone)]
pub(super) struct KinematicSolver {
    /// The pairs that blocked a move in the last step.
    pub contacts: Vec<Contact>,
    bodies: Vec<KinematicBody>,
    wall_grid: WallGrid,
    /// The pairs of bodies that are near enough to collide in this step.
    candidate_pairs: Vec<[usize; 2]>,
}

/// A kinematic body, with the move that it plans for this step.
#[derive(Debug, Clone)]
struct KinematicBody {
    collision: Collision,
    /// The radius of the circle around the body, in metres.
    bounding_radius: f64,
    /// The controls after the motors' first-order lag.
    lagged_controls: [f64; 2],
    /// The body's shape before the move.
    start: OrientedShape,
    /// The body's shape after the move.
    end: OrientedShape,
    /// A bound on how far any point of the body moves, in metres.
    travel: f64,
    is_blocked: bool,
}

impl KinematicBody {
    /// Returns whether the planned move collides with another shape, which meanwhile moves from
    /// `start` to `end` and by at most `travel` metres.
    #[inline]
    fn collides_with(&self, start: &OrientedShape, end: &OrientedShape, travel: f64) -> bool {
        self.travel > 0.0
            && match self.collision {
                // `Hull` tests the whole outline along the move, and `Corners` only its corners at
                // the end.
                Collision::Hull => collide_during_move(
                    [&self.start, start],
                    [&self.end, end],
                    self.travel + travel,
                ),
                Collision::Corners => self.end.has_a_corner_in(end),
            }
    }

    /// Plans the move that `body`'s controls give in `seconds`, and sets its velocity to match.
    #[inline]
    fn plan_move(&mut self, body: &mut RigidBody, gain: f64, seconds: f64) {
        self.lagged_controls =
            [0, 1].map(|i| body.controls[i] * gain + self.lagged_controls[i] * (1.0 - gain));
        let (speed, spin) = body.drive.motion(self.lagged_controls);
        let half_step_rotation = fast_direction(spin * seconds / 2.0);
        let mid_heading = self.start.heading.rotate(half_step_rotation);
        body.velocity = mid_heading * speed;
        body.spin = spin;
        self.end.centre = self.start.centre + body.velocity * seconds;
        // One Newton step toward unit length keeps rounding errors from building up in the heading.
        let renormalization = 1.5 - mid_heading.length_squared() / 2.0;
        self.end.heading = mid_heading.rotate(half_step_rotation) * renormalization;
        self.travel = (speed.abs() + spin.abs() * self.bounding_radius) * seconds;
    }
}

impl KinematicSolver {
    /// Returns `None` unless every body is kinematic.
    pub fn new(setup: &Setup, walls: &[Collider]) -> Option<Self> {
        let mut bodies = Vec::new();
        let mut wall_range = 0.0_f64;
        for body in &setup.bodies {
            let Drive::Kinematic { top_speed, collision, .. } = body.drive else { return None };
            let bounding_radius = body.shape.bounding_radius();
            let start = OrientedShape::new(body.shape, body.start);
            wall_range = wall_range.max(bounding_radius + top_speed * setup.tick);
            bodies.push(KinematicBody {
                collision,
                bounding_radius,
                lagged_controls: [0.0; 2],
                start,
                end: start,
                travel: 0.0,
                is_blocked: false,
            });
        }
        let max_pairs = bodies.len() * bodies.len();
        Some(Self {
            contacts: Vec::with_capacity(max_pairs),
            bodies,
            wall_grid: WallGrid::new(setup.size, walls, wall_range),
            candidate_pairs: Vec::with_capacity(max_pairs),
        })
    }

    /// Teleports a body to `pose`, and stops its motors.
    pub fn place(&mut self, body: usize, pose: Pose) {
        let body = &mut self.bodies[body];
        body.start = OrientedShape::new(body.start.shape, pose);
        body.lagged_controls = [0.0; 2];
    }

    /// Moves every body that isn't blocked for `seconds`, and stops the rest. The lagging motors
    /// make the share `gain` of the change that their controls ask for.
    pub fn step(
        &mut self,
        rigid_bodies: &mut [RigidBody],
        walls: &[Collider],
        gain: f64,
        seconds: f64,
    ) {
        self.contacts.clear();
        for (index, (body, rigid_body)) in
            self.bodies.iter_mut().zip(rigid_bodies.iter_mut()).enumerate()
        {
            body.plan_move(rigid_body, gain, seconds);
            let blocking_wall = self.wall_grid.walls_near(body.start.centre).find(|wall| {
                let wall = &walls[*wall];
                let shape = OrientedShape::from(wall);
                wall.aabb_is_within(body.start.centre, body.bounding_radius + body.travel)
                    && body.collides_with(&shape, &shape, 0.0)
            });
            body.is_blocked = blocking_wall.is_some();
            self.contacts.extend(
                blocking_wall.map(|wall| Contact { body: index, with: Touched::Wall(wall) }),
            );
        }
        self.candidate_pairs.clear();
        for (index, a) in self.bodies.iter().enumerate() {
            for (other, b) in self.bodies[..index].iter().enumerate() {
                let limit = a.bounding_radius + a.travel + b.bounding_radius + b.travel;
                if a.start.centre.distance_squared(b.start.centre) <= limit * limit {
                    self.candidate_pairs.push([other, index]);
                }
            }
        }
        if !self.candidate_pairs.is_empty() {
            self.block_moves(|body, other| body.collides_with(&other.start, &other.start, 0.0));
            // A move that is already blocked won't happen, so it must not block another.
            self.bodies
                .iter_mut()
                .filter(|body| body.is_blocked)
                .for_each(|body| body.travel = 0.0);
            self.block_moves(|body, other| {
                other.travel > 0.0 && body.collides_with(&other.start, &other.end, other.travel)
            });
        }
        for (body, rigid_body) in self.bodies.iter_mut().zip(rigid_bodies) {
            if body.is_blocked {
                rigid_body.stop();
            } else {
                rigid_body.integrate(seconds);
                body.start = body.end;
            }
        }
    }

    /// Blocks each body of a candidate pair that `collides` with the other, and records the
    /// contact.
    fn block_moves(&mut self, collides: impl Fn(&KinematicBody, &KinematicBody) -> bool) {
        for &[a, b] in &self.candidate_pairs {
            let a_collides = collides(&self.bodies[a], &self.bodies[b]);
            let b_collides = collides(&self.bodies[b], &self.bodies[a]);
            self.bodies[a].is_blocked |= a_collides;
            self.bodies[b].is_blocked |= b_collides;
            if a_collides || b_collides {
                self.contacts.push(Contact { body: a, with: Touched::Body(b) });
            }
        }
    }
}
