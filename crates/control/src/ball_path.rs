//! The estimator's model of a ball: it slows at a constant rate, and bounces off walls and bodies.

use botfield_core::{Pose, Rolling, Shape, Touched, Vec2, Wall};

/// The farthest that a ball moves against anything in one step, as a fraction of its radius.
const STEP_TRAVEL: f64 = 0.4;
/// The farthest that bodies move a ball in one step, as a fraction of its radius. Its centre then
/// stays outside any wall.
const MAX_STEP_SHIFT: f64 = 0.8;
/// The most steps of one prediction, which bounds its cost.
const MAX_STEPS: f64 = 48.0;
/// A ball is pinched if the cosine between two pushes on it is below this. It then stays put.
const PINCH_COSINE: f64 = -0.9;
/// A body that nears a ball more slowly than this, in metres a second, may only seem to move.
const MIN_CARRYING_SPEED: f64 = 0.03;

/// A ball's position and velocity.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct BallMotion {
    pub position: Vec2,
    pub velocity: Vec2,
    /// What the ball last bounced off during the prediction that gave this motion.
    pub touched: Option<Touched>,
}

/// A body that moves steadily from one pose to another while the ball is predicted.
#[derive(Debug, Clone, Copy)]
pub(super) struct MovingBody {
    pub index: usize,
    pub shape: Shape,
    pub from: Pose,
    pub to: Pose,
}

/// A ball among the things that it can hit.
pub(super) struct BallPath<'a> {
    pub radius: f64,
    pub rolling: Rolling,
    pub walls: &'a [Wall],
    pub bodies: &'a [Option<MovingBody>],
    /// Whether a body that pushes the ball takes it along, instead of bouncing it.
    pub is_carried: bool,
}

impl BallPath<'_> {
    /// Predicts the ball's motion `seconds` after `start`.
    pub fn predict(&self, start: BallMotion, seconds: f64) -> BallMotion {
        let mut motion = BallMotion { touched: None, ..start };
        if seconds <= 0.0 {
            return motion;
        }
        let travel_of = |body: &MovingBody| body.to.position() - body.from.position();
        let bodies = || self.bodies.iter().flatten();
        // A kick can double a body's speed.
        let travel = start.velocity.length() * seconds
            + 2.0 * bodies().map(|body| travel_of(body).length()).fold(0.0, f64::max);
        let steps = (travel / (STEP_TRAVEL * self.radius)).ceil().clamp(1.0, MAX_STEPS);
        for step in 1..=steps as u32 {
            let before = motion.position;
            self.roll(&mut motion, seconds / steps);
            let moving = bodies().map(|body| {
                let pose = body.from.interpolate(body.to, f64::from(step) / steps);
                (Touched::Body(body.index), body.shape, pose, travel_of(body) / seconds)
            });
            let solid = self.walls.iter().enumerate().filter(|(_, wall)| !wall.is_projected);
            let fixed = solid
                .map(|(index, wall)| (Touched::Wall(index), wall.shape, wall.pose, Vec2::ZERO));
            let mut last_push = Vec2::ZERO;
            for (touched, shape, pose, velocity) in moving.chain(fixed) {
                let Some(push) = self.bounce(&mut motion, shape, pose, velocity) else { continue };
                if matches!(touched, Touched::Body(_)) {
                    // Bodies that seem to overlap the ball must not squeeze it into a wall.
                    let shift = motion.position - before;
                    motion.position = before + shift.clamp_length_max(MAX_STEP_SHIFT * self.radius);
                }
                // A touch of a body matters more to a game than one of a wall.
                if !matches!((motion.touched, touched), (Some(Touched::Body(_)), Touched::Wall(_)))
                {
                    motion.touched = Some(touched);
                }
                if push.dot(std::mem::replace(&mut last_push, push)) < PINCH_COSINE {
                    motion.position = before;
                    motion.velocity = Vec2::ZERO;
                }
            }
        }
        motion
    }

    fn roll(&self, motion: &mut BallMotion, seconds: f64) {
        let before = motion.velocity;
        motion.velocity -= before.clamp_length_max(self.rolling.deceleration() * seconds);
        motion.position += (before + motion.velocity) / 2.0 * seconds;
    }

    /// Moves the ball out of a shape that has this `velocity`, and bounces it. Returns the direction
    /// of the push, or `None` if they don't overlap.
    fn bounce(
        &self,
        motion: &mut BallMotion,
        shape: Shape,
        pose: Pose,
        velocity: Vec2,
    ) -> Option<Vec2> {
        let offset = shape.offset_from(pose, motion.position);
        if offset.length_squared() >= self.radius * self.radius {
            return None;
        }
        let push = -offset.try_normalize()?;
        let depth = self.radius - offset.length();
        let closing = (velocity - motion.velocity).dot(push).max(0.0);
        if self.is_carried && closing > 0.0 && velocity.dot(push) > MIN_CARRYING_SPEED {
            motion.position += push * depth;
            motion.velocity = velocity;
            return Some(push);
        }
        // The ball has already rebounded for the part of the step that it spent in the shape.
        let rebound = self.rolling.restitution * depth.min(STEP_TRAVEL * self.radius);
        motion.position += push * (depth + if closing > 0.0 { rebound } else { 0.0 });
        motion.velocity += push * closing * (1.0 + self.rolling.restitution);
        Some(push)
    }
}
