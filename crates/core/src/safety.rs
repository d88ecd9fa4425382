//! The safety stage, which limits motor commands near walls, bodies and open edges.
//!
//! It is the last step before the motors, and is the same in the simulator and the arena.
//!
//! An open edge is a side of the field with no wall. A projected wall is only light on the floor,
//! so nothing but this stage keeps a robot out of it. The speed cap is the match's speed limit, and
//! the bump speed is the fastest that a robot may run into anything.

use crate::{Actuation, BodyState, Drive, MotorResponse, Setup, Vec2, direction};

/// The seconds for which botfield's own robots go on obeying their last command.
pub const DEFAULT_COMMAND_TIMEOUT: f64 = 0.25;
/// The fastest that a wheel may go if its robot never stops by itself, in metres a second. At this
/// speed a person has time to pick the robot up, and a collision does no harm.
pub const CRAWL_SPEED: f64 = 0.08;

/// The time gap that a robot keeps to what it brakes for, in seconds. It covers a command that is
/// obeyed until the default timeout, the motors' lag, and the error of a prediction.
const STOPPING_TIME: f64 = 0.45;
/// The proportional gain of braking for an edge. If a robot exceeds the safe speed, its command is
/// the safe speed minus this many times the excess, so that even sluggish motors stop in time.
const BRAKE_GAIN: f64 = 4.0;
/// The excess speed that is ignored as noise, in metres a second, so that a standing robot never
/// twitches.
const SPEED_NOISE: f64 = 0.05;
/// The most bodies in a row that a robot is assumed to push.
const MAX_PUSH_CHAIN: u32 = 3;
/// How far camera noise alone can put a measured speed over the cap, in metres a second.
const CAP_TOLERANCE: f64 = 0.006;
/// The proportional gain of braking for the speed cap. More would slow a robot well below the cap.
const CAP_BRAKE_GAIN: f64 = 1.3;
/// The overhang past an edge that is ignored as camera noise, in metres.
const OVERHANG_TOLERANCE: f64 = 0.002;
/// The speed at which a turning robot backs off an edge, in metres a second for each metre of
/// overhang.
const RETREAT_GAIN: f64 = 9.0;
/// The highest speed at which a robot backs off an edge, in metres a second.
const MAX_RETREAT_SPEED: f64 = 0.1;
/// A pushed ball can be pinned against something that it meets at a cosine above this. At a flatter
/// angle it rolls away.
const MIN_PINNING_COSINE: f64 = 0.8;
/// Motion with a smaller component than this toward something never reaches it.
const MIN_CLOSING_COSINE: f64 = 1e-9;

/// Limits the commands, one for each body, to what is safe in the given states.
///
/// Every control is clamped to its range, and NaN becomes 0. A wheeled robot is then:
///
/// - held under the speed cap, with less power if it has been measured to be faster than nominal,
/// - slowed before it hits a wall or another body, and
/// - stopped before it, or anything that it pushes, reaches an open edge or a projected wall.
///
/// Nothing brakes for a ball's sake. But a ball that is caught between a robot and something else
/// passes the push on, so it shortens the gap between them.
///
/// Only the forward speed is limited, so a robot can always turn away. But if robots never stop by
/// themselves, each wheel is also held to [`CRAWL_SPEED`].
pub fn limit_commands(setup: &Setup, states: &[BodyState], commands: &mut [Actuation]) {
    let never_stops = setup.command_timeout == f64::INFINITY;
    // No gap is enough for a robot that never stops, so it crawls instead.
    let extra_time =
        if never_stops { 0.0 } else { setup.command_timeout - DEFAULT_COMMAND_TIMEOUT };
    let surroundings =
        Surroundings { setup, states, stopping_time: STOPPING_TIME + extra_time.max(0.0) };
    for (index, (body, command)) in setup.bodies.iter().zip(commands).enumerate() {
        command.controls =
            command.controls.map(|c| if c.is_nan() { 0.0 } else { c.clamp(-1.0, 1.0) });
        let Drive::Differential(mut wheels) = body.drive else { continue };
        let motors = states[index].motors;
        if never_stops {
            command.controls =
                scale_within(command.controls, motors, CRAWL_SPEED / wheels.top_speed);
        }
        // A robot that is over the cap already is slowed further, so that it gets under it sooner.
        let overspeed =
            Vec2::from(states[index].velocity).length() - setup.speed_cap - CAP_TOLERANCE;
        let cap = (setup.speed_cap - CAP_BRAKE_GAIN * overspeed.max(0.0)).max(0.0);
        command.controls = apply_speed_cap(command.controls, motors, cap / wheels.top_speed);
        // Braking doesn't count on the dead band, since a real motor's may be smaller.
        wheels.top_speed *= motors.gain;
        // It does count on a curve, with which a low power gives much speed, and then on the dead
        // band that the curve begins from.
        let dead_band = motors.dead_band * motors.curve.max(0.0);
        let curved = MotorResponse { gain: 1.0, dead_band, ..motors };
        let speeds = command.controls.map(|control| curved.speed(control));
        let (speed, spin) = wheels.motion(speeds);
        let mut allowed = speed;
        if allowed.abs() > setup.bump_speed {
            allowed = surroundings.limit_for_collisions(index, allowed);
        }
        if setup.has_unguarded_edges() {
            let max_speed = setup.speed_cap.max(speed.abs());
            if spin != 0.0 {
                allowed = surroundings.retreat_from_overhang(index, allowed);
            }
            allowed =
                surroundings.limit_for_edges(index, allowed, spin).clamp(-max_speed, max_speed);
        }
        if allowed != speed {
            let cut = (speed - allowed) / wheels.top_speed;
            command.controls = speeds.map(|speed| curved.command_for(speed - cut));
        }
    }
}

/// Slows both wheels by the same amount until their mean speed is within `cap`, which is a fraction
/// of the top speed.
fn apply_speed_cap(controls: [f64; 2], motors: MotorResponse, cap: f64) -> [f64; 2] {
    let speeds = controls.map(|control| motors.speed(control));
    let mean = (speeds[0] + speeds[1]) / 2.0;
    let excess = mean - mean.clamp(-cap, cap);
    if excess == 0.0 { controls } else { speeds.map(|speed| motors.command_for(speed - excess)) }
}

/// Slows both wheels in proportion until each is within `limit`, which is a fraction of the top
/// speed. The robot then follows the same path.
fn scale_within(controls: [f64; 2], motors: MotorResponse, limit: f64) -> [f64; 2] {
    let speeds = controls.map(|control| motors.speed(control));
    let fastest = speeds[0].abs().max(speeds[1].abs());
    if fastest <= limit {
        controls
    } else {
        speeds.map(|speed| motors.command_for(speed * limit / fastest))
    }
}

/// The walls, edges and bodies that a robot must keep clear of.
#[derive(Clone, Copy)]
struct Surroundings<'a> {
    setup: &'a Setup,
    states: &'a [BodyState],
    /// The time gap to keep, in seconds.
    stopping_time: f64,
}

impl Surroundings<'_> {
    /// Reduces a forward speed so that the robot meets nothing faster than the setup's bump speed.
    fn limit_for_collisions(self, body: usize, speed: f64) -> f64 {
        let pose = self.states[body].pose;
        let radius = self.setup.bodies[body].shape.bounding_radius();
        let ahead = pose.heading() * speed.signum();
        let mut allowed = speed.abs();
        let mut slow_for = |toward: Vec2, gap: f64| {
            let closing = (gap / self.stopping_time).max(self.setup.bump_speed);
            if allowed * ahead.dot(toward) > closing {
                allowed = closing / ahead.dot(toward);
            }
        };
        let near = radius + speed.abs() * self.stopping_time;
        for wall in &self.setup.walls {
            let offset = wall.shape.offset_from(wall.pose, pose.position());
            if offset.length_squared() < near * near {
                slow_for(offset.normalize_or_zero(), offset.length() - radius);
            }
        }
        for (other, toward, gap) in self.bodies_ahead(body, ahead) {
            slow_for(toward, self.usable_gap(other, toward, gap, MAX_PUSH_CHAIN));
        }
        allowed.copysign(speed)
    }

    /// Returns how far a robot can move `toward` the body `other`, which is `gap` away, before it
    /// meets resistance. A ball gives none until it is pinned, through up to `chain` more balls.
    fn usable_gap(self, other: usize, toward: Vec2, gap: f64, chain: u32) -> f64 {
        let body = &self.setup.bodies[other];
        if !body.is_ball() {
            // Another robot may be closing its half of the gap.
            return if body.is_driven() { gap / 2.0 } else { gap };
        }
        let position = self.states[other].pose.position();
        let walls = self.setup.walls.iter().filter(|wall| !wall.is_projected).map(|wall| {
            let offset = wall.shape.offset_from(wall.pose, position);
            (offset.normalize_or_zero(), gap + offset.length() - body.bounding_radius())
        });
        let bodies = self.bodies_ahead(other, toward).filter(|_| chain > 0);
        let bodies = bodies.map(|(next, onward, next_gap)| {
            (onward, self.usable_gap(next, onward, gap + next_gap, chain - 1))
        });
        let pinning =
            walls.chain(bodies).filter(|(onward, _)| onward.dot(toward) > MIN_PINNING_COSINE);
        pinning.map(|(_, gap)| gap).fold(f64::INFINITY, f64::min)
    }

    /// Returns a forward speed that backs a robot off any edge that its rim has passed.
    ///
    /// A robot with unequal motors that is told to turn on the spot pivots about its stiffer wheel,
    /// and would otherwise creep over the edge.
    fn retreat_from_overhang(self, body: usize, speed: f64) -> f64 {
        let heading = self.states[body].pose.heading();
        let overhang_ahead =
            |(gap, outward)| f64::max(-OVERHANG_TOLERANCE - gap, 0.0) * heading.dot(outward);
        let retreat = -RETREAT_GAIN * self.edge_gaps(body).map(overhang_ahead).sum::<f64>();
        let retreat = retreat.clamp(-MAX_RETREAT_SPEED, MAX_RETREAT_SPEED);
        // A command that already backs off at least as fast is kept.
        if retreat == 0.0 || speed / retreat >= 1.0 { speed } else { retreat }
    }

    /// Limits a forward speed so that the robot can stop before any open edge or projected wall.
    fn limit_for_edges(self, body: usize, speed: f64, spin: f64) -> f64 {
        let BodyState { pose, velocity, raw: measured, .. } = self.states[body];
        // If the link drops, the last command drives an arc, which may reach an edge beside the
        // robot.
        let chord = direction(pose.angle + spin * self.stopping_time / 2.0);
        // The limit is applied forward, and then backward.
        [1.0, -1.0].into_iter().fold(speed, |speed, sign: f64| {
            let free_distance =
                |heading: Vec2| self.free_distance(body, heading * sign, MAX_PUSH_CHAIN);
            // A turning robot points somewhere between its measured and its predicted heading.
            let safe = free_distance(pose.heading())
                .min(free_distance(measured.heading()))
                .min(free_distance(chord))
                / self.stopping_time;
            let excess = pose.heading().dot(velocity.into()) * sign - safe - SPEED_NOISE;
            (speed * sign).min(safe - BRAKE_GAIN * excess.max(0.0)) * sign
        })
    }

    /// Returns how far a body can move along `direction` before it, or one of up to `chain` bodies
    /// that it pushes, reaches an open edge or a projected wall. A ball may cross both.
    fn free_distance(self, body: usize, direction: Vec2, chain: u32) -> f64 {
        let is_ball = self.setup.bodies[body].is_ball();
        let direct = self
            .edge_gaps(body)
            .filter(|_| !is_ball)
            .map(|(gap, outward)| (gap, direction.dot(outward)));
        let pushed = self.bodies_ahead(body, direction).filter(|_| chain > 0);
        let pushed = pushed.map(|(other, toward, gap)| {
            (gap + self.free_distance(other, toward, chain - 1), direction.dot(toward))
        });
        let distances = direct.chain(pushed).filter(|(_, closing)| *closing > MIN_CLOSING_COSINE);
        distances
            .map(|(free_distance, closing)| free_distance.max(0.0) / closing)
            .fold(f64::INFINITY, f64::min)
    }

    /// Returns, for each open edge and projected wall, the gap from a body's rim and the unit
    /// vector toward it.
    fn edge_gaps(self, body: usize) -> impl Iterator<Item = (f64, Vec2)> {
        let position = self.states[body].pose.position();
        let radius = self.setup.bodies[body].shape.bounding_radius();
        let open = self.setup.open_edges.iter();
        let open = open
            .map(move |edge| (edge.clearance(self.setup.size, position) - radius, edge.outward()));
        let projected = self.setup.walls.iter().filter(|wall| wall.is_projected);
        open.chain(projected.map(move |wall| {
            let offset = wall.shape.offset_from(wall.pose, position);
            (offset.length() - radius, offset.normalize_or_zero())
        }))
    }

    /// Returns each body that `body` would meet along `direction`: its index, the unit vector
    /// toward it, and the gap.
    fn bodies_ahead(
        self,
        body: usize,
        direction: Vec2,
    ) -> impl Iterator<Item = (usize, Vec2, f64)> {
        let position = self.states[body].pose.position();
        let radius = self.setup.bodies[body].shape.bounding_radius();
        self.states.iter().zip(&self.setup.bodies).enumerate().filter_map(
            move |(other, (state, other_body))| {
                let offset = state.pose.position() - position;
                let reach = radius + other_body.shape.bounding_radius();
                (direction.dot(offset) > 0.0 && direction.perp_dot(offset).abs() < reach)
                    .then(|| (other, offset / offset.length(), offset.length() - reach))
            },
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples::{BALL_RADIUS, assert_near, ball, field, motors, obstacle, robot};
    use crate::{Body, Edge, Wall};

    /// Returns the limited controls of a robot at (`x`, 0.5) that faces +x, on a field of 2 × 1 m
    /// after `change`. Its radius is 0.09 m, and its top speed 0.5 m/s. So a gap of `g` metres
    /// allows a control of `g / STOPPING_TIME / 0.5`.
    fn safe_controls(change: impl FnOnce(&mut Setup), x: f64, controls: [f64; 2]) -> [f64; 2] {
        let mut setup = field(&[robot(x, 0.5, 0.0)]);
        change(&mut setup);
        let mut commands = [motors(controls[0], controls[1])];
        let states: Vec<_> =
            setup.bodies.iter().map(|body| BodyState::at_rest(body.start)).collect();
        limit_commands(&setup, &states, &mut commands);
        commands[0].controls
    }

    #[test]
    fn nan_becomes_a_stop_and_infinity_full_power() {
        assert_eq!(safe_controls(|_| {}, 1.0, [f64::NAN, f64::NEG_INFINITY]), [0.0, -1.0]);
    }

    #[test]
    fn a_robot_whose_driver_coasts_still_pushes_at_the_bump_speed() {
        let setup = Setup { bump_speed: 0.25, ..field(&[robot(1.91, 0.5, 0.0)]) };
        let response = MotorResponse { gain: 1.0, dead_band: 0.1, curve: 1.0 };
        let state = BodyState { motors: response, ..BodyState::at_rest(setup.bodies[0].start) };
        let mut commands = [motors(0.4, 0.4)];
        limit_commands(&setup, &[state], &mut commands);
        assert_near(0.5 * response.speed(commands[0].controls[0]), 0.25, 1e-9);
    }

    #[test]
    fn the_cap_slows_driving_and_keeps_the_turn() {
        assert_eq!(safe_controls(|setup| setup.speed_cap = 0.25, 1.0, [0.5, 1.0]), [0.25, 0.75]);
    }

    #[test]
    fn a_robot_that_stops_late_brakes_early_and_one_that_never_stops_crawls() {
        let late = |setup: &mut Setup| {
            setup.open_edges = vec![Edge::Right];
            setup.command_timeout = 1.0;
        };
        // It covers the 0.3 m to the edge in its timeout and another 0.2 s.
        assert_near(safe_controls(late, 1.61, [1.0; 2])[0], 0.25 / 0.5, 1e-9);
        let never = |setup: &mut Setup| setup.command_timeout = f64::INFINITY;
        assert_eq!(safe_controls(never, 1.0, [-1.0, 0.5]), [-0.16, 0.08]);
        assert_eq!(safe_controls(never, 1.0, [0.1, 0.15]), [0.1, 0.15]);
    }

    #[test]
    fn a_robot_slows_to_a_push_before_a_wall_or_a_body_and_not_beside_one() {
        let left_control = |x: f64, others: &[Body]| {
            let change = |setup: &mut Setup| {
                setup.bump_speed = 0.25;
                setup.bodies.extend(others);
            };
            safe_controls(change, x, [1.0, 1.0])[0]
        };
        assert_eq!(
            [left_control(1.6, &[]), left_control(1.85, &[]), left_control(1.91, &[])],
            [1.0, 0.5, 0.5]
        );
        assert_near(left_control(1.73, &[]), 0.18 / STOPPING_TIME / 0.5, 1e-12);
        assert_eq!(
            [
                left_control(1.0, &[obstacle(1.2, 0.5)]),
                left_control(1.0, &[obstacle(1.1, 0.66)]),
                left_control(1.0, &[obstacle(0.8, 0.5)])
            ],
            [0.5, 1.0, 1.0]
        );
        assert_eq!(left_control(1.0, &[robot(1.4, 0.5, 3.0)]), 0.5, "the other may come at it");
    }

    #[test]
    fn a_robot_brakes_before_a_projected_wall_and_pushes_no_other_into_it() {
        let left_control = |x: f64, others: &[Body], controls| {
            let change = |setup: &mut Setup| {
                let wall = Wall::boxed(Vec2::new(1.05, 0.5), Vec2::new(0.1, 0.4));
                setup.walls.push(Wall { is_projected: true, ..wall });
                setup.bodies.extend(others);
            };
            safe_controls(change, x, controls)[0]
        };
        assert_near(left_control(0.82, &[], [1.0; 2]), 0.09 / STOPPING_TIME / 0.5, 1e-9);
        assert_near(left_control(0.91, &[], [1.0; 2]), 0.0, 1e-9);
        assert_near(left_control(0.73, &[robot(0.91, 0.5, 1.5)], [1.0; 2]), 0.0, 1e-9);
        assert_eq!(left_control(0.91, &[], [-1.0; 2]), -1.0);
    }

    #[test]
    fn a_robot_brakes_for_a_ball_only_where_it_would_pin_it() {
        let left_control = |x: f64, others: &[Body], open_edges: &[Edge]| {
            let change = |setup: &mut Setup| {
                setup.bump_speed = 0.25;
                setup.open_edges = open_edges.into();
                setup.walls = setup.size.walls(open_edges);
                setup.bodies.extend(others);
            };
            safe_controls(change, x, [1.0, 1.0])[0]
        };
        assert_eq!(left_control(1.0, &[ball(1.12, 0.5)], &[]), 1.0);
        let gap = 0.21 - 2.0 * BALL_RADIUS;
        assert_near(left_control(1.7, &[ball(1.9, 0.5)], &[]), gap / STOPPING_TIME / 0.5, 1e-9);
        // The ball may roll over an open edge, but may not carry a push to a robot at that edge.
        assert_eq!(left_control(1.6, &[ball(1.97, 0.5)], &[Edge::Right]), 1.0);
        let row = [ball(1.82 - BALL_RADIUS, 0.5), robot(1.91, 0.5, 1.5)];
        assert_near(left_control(1.73 - 2.0 * BALL_RADIUS, &row, &[Edge::Right]), 0.0, 1e-9);
    }

    #[test]
    fn a_robot_pushes_no_row_of_bodies_over_an_open_edge() {
        let row = |setup: &mut Setup| {
            setup.open_edges = vec![Edge::Right];
            setup.bodies.extend([obstacle(1.76, 0.5), robot(1.91, 0.5, 1.5)]);
        };
        assert_near(safe_controls(row, 1.61, [1.0, 1.0])[0], 0.0, 1e-9);
    }

    #[test]
    fn a_robot_beside_an_open_edge_turns_toward_it_on_the_spot() {
        let beside = |setup: &mut Setup| {
            setup.open_edges = vec![Edge::Top];
            setup.bodies[0].start.y = setup.size.height - 0.09;
        };
        assert_near(safe_controls(beside, 1.0, [0.0, 1.0])[0], -0.5, 1e-9);
        assert_eq!(safe_controls(beside, 1.0, [1.0, 0.0]), [1.0, 0.0]);
    }

    #[test]
    fn a_robot_that_overhangs_backs_off_while_it_turns_and_never_by_itself() {
        let over =
            |controls| safe_controls(|setup| setup.open_edges = vec![Edge::Right], 1.922, controls);
        let [left, right] = over([0.1, -0.1]);
        assert_near((left + right) / 2.0, -0.18, 1e-9);
        assert_near(left - right, 0.2, 1e-9);
        assert_eq!([over([0.0; 2]), over([-0.5, -1.0])], [[0.0; 2], [-0.5, -1.0]]);
    }

    #[test]
    fn a_robot_that_has_yet_to_turn_away_from_an_open_edge_may_not_drive() {
        let setup = Setup { open_edges: vec![Edge::Top], ..field(&[robot(1.0, 0.91, 0.0)]) };
        let mut state = BodyState::at_rest(setup.bodies[0].start);
        let mut commands = [motors(1.0, 1.0)];
        // The predicted heading runs along the edge, but the measured one still points at it.
        state.raw.angle = 0.6;
        limit_commands(&setup, &[state], &mut commands);
        assert_near(commands[0].controls[0], 0.0, 1e-9);
    }

    #[test]
    fn a_robot_brakes_before_an_open_edge_and_may_back_away() {
        let open = |setup: &mut Setup| setup.open_edges = vec![Edge::Right];
        assert_eq!(safe_controls(open, 1.0, [1.0, 1.0]), [1.0, 1.0]);
        assert_near(safe_controls(open, 1.82, [1.0, 1.0])[0], 0.09 / STOPPING_TIME / 0.5, 1e-12);
        assert_eq!(safe_controls(open, 1.92, [1.0, 1.0]), [0.0, 0.0]);
        assert_eq!(safe_controls(open, 1.92, [-1.0, -1.0]), [-1.0, -1.0]);
        assert_eq!(safe_controls(|_| {}, 1.91, [1.0, 1.0]), [1.0, 1.0], "a wall may be touched");
    }
}
