//! The last stage before the motors, the same in the simulator and on the arena.

use crate::{Actuation, BodyState, Drive, MotorResponse, Setup, Vec2, direction};

/// The longest that a robot may go on obeying its last command, in seconds. The braking distances
/// here count on it.
pub const LONGEST_COMMAND_TIMEOUT: f64 = 0.25;

/// Seconds of travel that a robot must have between itself and what it brakes for. They cover a
/// command that is obeyed until it expires, the motors' lag, and the error of a prediction.
const STOPPING_TIME: f64 = 0.45;
/// A robot that is too fast for the room it has is commanded this many times the excess below the
/// safe speed, which stops sluggish motors in time too.
const BRAKE: f64 = 4.0;
/// Metres a second of excess that are put down to noise, so that a standing robot never twitches.
const SPEED_NOISE: f64 = 0.05;
/// How many bodies in a row a robot may be pushing.
const CHAIN: u32 = 3;
/// Metres a second by which a measured speed may be over the cap from the camera's noise alone.
const CAP_SLACK: f64 = 0.006;
/// As [`BRAKE`], for a robot that is over the cap. More would make it sag well under the cap.
const CAP_BRAKE: f64 = 1.3;
/// Metres of overhang that are put down to the camera's noise.
const OVERHANG_SLACK: f64 = 0.002;
/// Metres a second at which a turning robot backs off, for each metre of overhang and at most.
const RETREAT: f64 = 9.0;
const FASTEST_RETREAT: f64 = 0.1;

/// Brings each command into range, caps the speed, slows before a collision, and brakes before it or
/// anything that it pushes reaches an open edge or a projected wall. It leaves turning alone, so a robot can always turn away.
/// A robot that is seen to be faster than its setup says gets less power in proportion.
pub fn make_safe(setup: &Setup, states: &[BodyState], commands: &mut [Actuation]) {
    let floor = Floor { setup, states };
    for (index, (body, command)) in setup.bodies.iter().zip(commands).enumerate() {
        command.controls =
            command.controls.map(|c| if c.is_nan() { 0.0 } else { c.clamp(-1.0, 1.0) });
        let Drive::Differential(mut wheels) = body.drive else { continue };
        let motors = states[index].motors;
        // A robot that is over the cap already is slowed further, so that it gets under it sooner.
        let over = Vec2::from(states[index].velocity).length() - setup.speed_cap - CAP_SLACK;
        let cap = (setup.speed_cap - CAP_BRAKE * over.max(0.0)).max(0.0);
        command.controls = capped(command.controls, motors, cap / wheels.top_speed);
        // Braking doesn't count on the dead band, since a real motor's may be smaller.
        wheels.top_speed *= motors.gain;
        let (speed, spin) = wheels.motion(command.controls);
        let mut allowed = speed;
        if allowed.abs() > setup.bump_speed {
            allowed = floor.slowed_for_bumps(index, allowed);
        }
        if !setup.open_edges.is_empty() || setup.walls.iter().any(|wall| wall.is_projected) {
            let most = setup.speed_cap.max(speed.abs());
            if spin != 0.0 {
                allowed = floor.retreating(index, allowed);
            }
            allowed = floor.braked_for_edges(index, allowed, spin).clamp(-most, most);
        }
        if allowed != speed {
            let cut = (speed - allowed) / wheels.top_speed;
            command.controls = command.controls.map(|control| (control - cut).clamp(-1.0, 1.0));
        }
    }
}

/// Slows both wheels by the same amount until their mean is within `cap`, in parts of the top speed.
fn capped(controls: [f64; 2], motors: MotorResponse, cap: f64) -> [f64; 2] {
    let speeds = controls.map(|control| motors.speed(control));
    let mean = (speeds[0] + speeds[1]) / 2.0;
    let excess = mean - mean.clamp(-cap, cap);
    if excess == 0.0 { controls } else { speeds.map(|speed| motors.command_for(speed - excess)) }
}

#[derive(Clone, Copy)]
struct Floor<'a> {
    setup: &'a Setup,
    states: &'a [BodyState],
}

impl Floor<'_> {
    fn slowed_for_bumps(self, body: usize, speed: f64) -> f64 {
        let (pose, radius) = (self.states[body].pose, self.setup.bodies[body].shape.reach());
        let (ahead, mut allowed) = (pose.heading() * speed.signum(), speed.abs());
        let mut slow_for = |toward: Vec2, gap: f64| {
            let closing = (gap / STOPPING_TIME).max(self.setup.bump_speed);
            if allowed * ahead.dot(toward) > closing {
                allowed = closing / ahead.dot(toward);
            }
        };
        let near = radius + speed.abs() * STOPPING_TIME;
        for wall in &self.setup.walls {
            let way = wall.shape.way_from(wall.pose, pose.position());
            if way.length_squared() < near * near {
                slow_for(way.normalize_or_zero(), way.length() - radius);
            }
        }
        for (other, toward, gap) in self.in_the_way(body, ahead) {
            // Another robot may be closing its half of the gap.
            slow_for(toward, if self.setup.bodies[other].is_driven() { gap / 2.0 } else { gap });
        }
        allowed.copysign(speed)
    }

    /// Backs a robot off an edge that its rim has passed. With unequal motors, one that is told to turn
    /// on the spot pivots about its stiffer wheel, and would creep over the edge unchecked.
    fn retreating(self, body: usize, speed: f64) -> f64 {
        let heading = self.states[body].pose.heading();
        let ahead = |(gap, outward)| f64::max(-OVERHANG_SLACK - gap, 0.0) * heading.dot(outward);
        let retreat = -RETREAT * self.edges(body).map(ahead).sum::<f64>();
        let retreat = retreat.clamp(-FASTEST_RETREAT, FASTEST_RETREAT);
        if retreat == 0.0 || speed / retreat >= 1.0 { speed } else { retreat }
    }

    fn braked_for_edges(self, body: usize, speed: f64, spin: f64) -> f64 {
        let BodyState { pose, velocity, raw, .. } = self.states[body];
        // A command that no other follows drives an arc, which may lead to an edge beside the robot.
        let chord = direction(pose.angle + spin * STOPPING_TIME / 2.0);
        [1.0, -1.0].into_iter().fold(speed, |speed, sign: f64| {
            let room = |way: Vec2| self.room(body, way * sign, CHAIN);
            // One that is turning points somewhere between its raw heading and its predicted one.
            let safe =
                room(pose.heading()).min(room(raw.heading())).min(room(chord)) / STOPPING_TIME;
            let excess = pose.heading().dot(velocity.into()) * sign - safe - SPEED_NOISE;
            (speed * sign).min(safe - BRAKE * excess.max(0.0)) * sign
        })
    }

    /// How far a body can go before it, or one that it pushes, is at an open edge or a projected wall.
    fn room(self, body: usize, direction: Vec2, chain: u32) -> f64 {
        let own = self.edges(body).map(|(gap, outward)| (gap, direction.dot(outward)));
        let pushed = self.in_the_way(body, direction).filter(|_| chain > 0);
        let pushed = pushed.map(|(other, toward, gap)| {
            (gap + self.room(other, toward, chain - 1), direction.dot(toward))
        });
        let rooms = own.chain(pushed).filter(|(_, closing)| *closing > 1e-9);
        rooms.map(|(room, closing)| room.max(0.0) / closing).fold(f64::INFINITY, f64::min)
    }

    /// The gap from a body's rim to each open edge and projected wall, and the direction that closes it.
    fn edges(self, body: usize) -> impl Iterator<Item = (f64, Vec2)> {
        let (place, radius) =
            (self.states[body].pose.position(), self.setup.bodies[body].shape.reach());
        let open = self.setup.open_edges.iter();
        let open =
            open.map(move |edge| (edge.clearance(self.setup.size, place) - radius, edge.outward()));
        let projected = self.setup.walls.iter().filter(|wall| wall.is_projected);
        open.chain(projected.map(move |wall| {
            let way = wall.shape.way_from(wall.pose, place);
            (way.length() - radius, way.normalize_or_zero())
        }))
    }

    /// Each body that this one would meet along `direction`, with the direction to it and the gap.
    fn in_the_way(self, body: usize, direction: Vec2) -> impl Iterator<Item = (usize, Vec2, f64)> {
        let (place, radius) =
            (self.states[body].pose.position(), self.setup.bodies[body].shape.reach());
        self.states.iter().zip(&self.setup.bodies).enumerate().filter_map(
            move |(other, (state, shaped))| {
                let (offset, reach) =
                    (state.pose.position() - place, radius + shaped.shape.reach());
                (direction.dot(offset) > 0.0 && direction.perp_dot(offset).abs() < reach)
                    .then(|| (other, offset / offset.length(), offset.length() - reach))
            },
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples::{assert_near, field, motors, obstacle, robot};
    use crate::{Body, Edge, Wall};

    fn made_safe(change: impl FnOnce(&mut Setup), x: f64, controls: [f64; 2]) -> [f64; 2] {
        let mut setup = field(&[robot(x, 0.5, 0.0)]);
        change(&mut setup);
        let mut commands = [motors(controls[0], controls[1])];
        let states: Vec<_> =
            setup.bodies.iter().map(|body| BodyState::at_rest(body.start)).collect();
        make_safe(&setup, &states, &mut commands);
        commands[0].controls
    }

    #[test]
    fn nonsense_becomes_a_stop_or_full_power() {
        assert_eq!(made_safe(|_| {}, 1.0, [f64::NAN, f64::NEG_INFINITY]), [0.0, -1.0]);
    }

    #[test]
    fn the_cap_slows_driving_and_keeps_the_turn() {
        assert_eq!(made_safe(|setup| setup.speed_cap = 0.25, 1.0, [0.5, 1.0]), [0.25, 0.75]);
    }

    #[test]
    fn a_robot_slows_to_a_push_before_a_wall_or_a_body_and_not_beside_one() {
        let with = |x: f64, others: &[Body]| {
            let change = |setup: &mut Setup| {
                setup.bump_speed = 0.25;
                setup.bodies.extend(others);
            };
            made_safe(change, x, [1.0, 1.0])[0]
        };
        assert_eq!([with(1.6, &[]), with(1.85, &[]), with(1.91, &[])], [1.0, 0.5, 0.5]);
        assert_near(with(1.73, &[]), 0.18 / 0.45 / 0.5, 1e-12);
        assert_eq!(
            [
                with(1.0, &[obstacle(1.2, 0.5)]),
                with(1.0, &[obstacle(1.1, 0.66)]),
                with(1.0, &[obstacle(0.8, 0.5)])
            ],
            [0.5, 1.0, 1.0]
        );
        assert_eq!(with(1.0, &[robot(1.4, 0.5, 3.0)]), 0.5, "the other may come at it");
    }

    #[test]
    fn a_robot_brakes_before_a_projected_wall_and_pushes_no_other_into_it() {
        let with = |x: f64, others: &[Body], controls| {
            let change = |setup: &mut Setup| {
                let wall = Wall::boxed(Vec2::new(1.05, 0.5), Vec2::new(0.1, 0.4));
                setup.walls.push(Wall { is_projected: true, ..wall });
                setup.bodies.extend(others);
            };
            made_safe(change, x, controls)[0]
        };
        assert_near(with(0.82, &[], [1.0; 2]), 0.09 / 0.45 / 0.5, 1e-9);
        assert_near(with(0.91, &[], [1.0; 2]), 0.0, 1e-9);
        assert_near(with(0.73, &[robot(0.91, 0.5, 1.5)], [1.0; 2]), 0.0, 1e-9);
        assert_eq!(with(0.91, &[], [-1.0; 2]), -1.0);
    }

    #[test]
    fn a_robot_pushes_no_row_of_bodies_over_an_open_edge() {
        let row = |setup: &mut Setup| {
            setup.open_edges = vec![Edge::Right];
            setup.bodies.extend([obstacle(1.76, 0.5), robot(1.91, 0.5, 1.5)]);
        };
        assert_near(made_safe(row, 1.61, [1.0, 1.0])[0], 0.0, 1e-9);
    }

    #[test]
    fn a_robot_beside_an_open_edge_turns_toward_it_on_the_spot() {
        let beside = |setup: &mut Setup| {
            setup.open_edges = vec![Edge::Top];
            setup.bodies[0].start.y = setup.size.height - 0.09;
        };
        assert_near(made_safe(beside, 1.0, [0.0, 1.0])[0], -0.5, 1e-9);
        assert_eq!(made_safe(beside, 1.0, [1.0, 0.0]), [1.0, 0.0]);
    }

    #[test]
    fn a_robot_that_overhangs_backs_off_while_it_turns_and_never_by_itself() {
        let over =
            |controls| made_safe(|setup| setup.open_edges = vec![Edge::Right], 1.922, controls);
        let [left, right] = over([0.1, -0.1]);
        assert_near((left + right) / 2.0, -0.18, 1e-9);
        assert_near(left - right, 0.2, 1e-9);
        assert_eq!([over([0.0; 2]), over([-0.5, -1.0])], [[0.0; 2], [-0.5, -1.0]]);
    }

    #[test]
    fn a_robot_that_has_yet_to_turn_away_from_an_open_edge_may_not_drive() {
        let setup = Setup { open_edges: vec![Edge::Top], ..field(&[robot(1.0, 0.91, 0.0)]) };
        let (mut state, mut commands) =
            (BodyState::at_rest(setup.bodies[0].start), [motors(1.0, 1.0)]);
        state.raw.angle = 0.6;
        make_safe(&setup, &[state], &mut commands);
        assert_near(commands[0].controls[0], 0.0, 1e-9);
    }

    #[test]
    fn a_robot_brakes_before_an_open_edge_and_may_back_away() {
        let open = |setup: &mut Setup| setup.open_edges = vec![Edge::Right];
        assert_eq!(made_safe(open, 1.0, [1.0, 1.0]), [1.0, 1.0]);
        assert_near(made_safe(open, 1.82, [1.0, 1.0])[0], 0.09 / 0.45 / 0.5, 1e-12);
        assert_eq!(made_safe(open, 1.92, [1.0, 1.0]), [0.0, 0.0]);
        assert_eq!(made_safe(open, 1.92, [-1.0, -1.0]), [-1.0, -1.0]);
        assert_eq!(made_safe(|_| {}, 1.91, [1.0, 1.0]), [1.0, 1.0], "a wall may be touched");
    }
}
