//! Turns a goal into one robot's commands. A power is a share of the top speed or rate of turn.

use std::collections::BTreeMap;

use super::geometry::turn_toward;
use super::{Leg, Mover, PathFollower, Point, Surroundings};

/// The rate of turn for each radian of error, a second.
const TURN_GAIN: f64 = 10.0;
/// The speed for each metre left, a second.
const APPROACH_GAIN: f64 = 4.0;
/// The largest share of an error that one tick may correct. More would overshoot with long ticks.
const MAX_CORRECTION: f64 = 0.5;
/// The speed falls with the heading's error, and is 0 from this many radians.
const MAX_DRIVING_ERROR: f64 = 0.8;
/// A smaller error, in radians, isn't corrected.
const TURN_TOLERANCE: f64 = 0.015;
/// A robot has arrived within this share of its radius.
const ARRIVAL: f64 = 0.15;
/// Once a turn has ended, only this many radians begin another, so that noise can't rock the robot.
const TURN_RESTART: f64 = 0.04;
/// Hobby motors ignore a command under about this.
const DEAD_BAND: f64 = 0.1;
/// Some need this command to move at all.
const MIN_COMMAND: f64 = 0.17;
/// A wheel stands still rather than run this much slower than the other one, and maybe reverse.
const MIN_WHEEL_RATIO: f64 = 0.15;
/// The least seconds between two reversals of a motor. Less is more agile, but wears real gears.
const MIN_REVERSAL_INTERVAL: f64 = 0.6;
/// A robot faces its target when its gun or its front is within this many radians.
const FACING_TOLERANCE: f64 = 0.05;
/// A robot whose move was cancelled backs off with this power, for [`BACK_OFF_TIME`] seconds.
const BACK_OFF_POWER: f64 = 0.3;
const BACK_OFF_TIME: f64 = 0.3;
/// A slower turn than this power gains [`TURN_BOOST`] in each tick, to overcome any dead band.
const SLOW_TURN: f64 = 0.4;
const TURN_BOOST: f64 = 0.03;

/// Returns the command that makes a motor run at about `power`.
fn past_dead_band(power: f64) -> f64 {
    if power == 0.0 {
        return 0.0;
    }
    MIN_COMMAND.max(DEAD_BAND + (1.0 - DEAD_BAND) * power.abs()).copysign(power)
}

/// How fast a robot drives and turns at a command of 1, and the seconds between commands.
#[derive(Clone, Copy)]
pub struct Chassis {
    pub top_speed: f64,
    pub top_spin: f64,
    pub tick: f64,
    /// Whether it takes two motors' commands, and not a velocity and a rotation.
    pub takes_wheel_commands: bool,
}

impl Chassis {
    pub fn wheeled(top_speed: f64, wheelbase: f64, tick: f64) -> Self {
        Self { top_speed, top_spin: 2.0 * top_speed / wheelbase, tick, takes_wheel_commands: true }
    }

    fn turn_power(self, error: f64) -> f64 {
        if error.abs() <= TURN_TOLERANCE {
            return 0.0;
        }
        (TURN_GAIN.min(MAX_CORRECTION / self.tick) * error / self.top_spin).clamp(-1.0, 1.0)
    }

    fn forward_power(self, Leg { error, remaining }: Leg) -> f64 {
        let power = APPROACH_GAIN.min(MAX_CORRECTION / self.tick) * remaining / self.top_speed;
        power.min(1.0) * (1.0 - error.abs() / MAX_DRIVING_ERROR).max(0.0)
    }
}

/// The direction in which a motor last ran, and the time until which it must keep to it.
#[derive(Debug, Clone, Copy, Default)]
struct Motor {
    direction: f64,
    held_until: f64,
}

impl Motor {
    fn allowed(self, power: f64, time: f64) -> f64 {
        if time < self.held_until && power * self.direction < 0.0 {
            return 0.0;
        }
        power.clamp(-1.0, 1.0)
    }

    fn after(self, power: f64, time: f64) -> Self {
        if power == 0.0 || power * self.direction > 0.0 {
            return self;
        }
        let held_until = time + MIN_REVERSAL_INTERVAL * self.direction.abs();
        Self { direction: power.signum(), held_until }
    }
}

/// One robot in one tick.
pub struct Situation {
    pub around: Surroundings,
    pub me: Mover,
    pub angle: f64,
    pub heading: f64,
    pub chassis: Chassis,
    pub time: f64,
}

/// What steering remembers between ticks, by robot.
#[derive(Debug, Clone, Default)]
pub struct Steerings(BTreeMap<i32, Steering>);

impl Steerings {
    fn of(&mut self, me: Mover) -> &mut Steering {
        self.0.entry(me.id).or_insert_with(|| Steering {
            follower: PathFollower::new(ARRIVAL * me.disc.radius),
            is_turning: true,
            time: f64::NEG_INFINITY,
            ..Steering::default()
        })
    }

    /// Returns the two numbers for `drive`, and whether the robot has arrived.
    pub fn drive_to(&mut self, now: &Situation, goal: Point) -> ([f64; 2], bool) {
        let steering = self.of(now.me);
        let leg = steering.follower.follow(&now.around, now.me, now.angle, goal, now.time);
        let forward = leg.map_or(0.0, |leg| now.chassis.forward_power(leg));
        let turn = leg.map_or(0.0, |leg| now.chassis.turn_power(leg.error));
        (steering.commands(forward, turn, now), steering.follower.has_arrived)
    }

    /// Returns the two numbers for `drive`, and whether the robot faces `target`.
    pub fn turn_to(&mut self, now: &Situation, target: Point) -> ([f64; 2], bool) {
        let steering = self.of(now.me);
        let here = now.me.disc.centre;
        if here == target || !(target.0 + target.1).is_finite() {
            return (steering.commands(0.0, 0.0, now), here == target);
        }
        let error = turn_toward(here, now.angle, now.around.aim_point(now.me, target));
        let should_turn = steering.is_turning || error.abs() > TURN_RESTART;
        let turn = if should_turn { now.chassis.turn_power(error) } else { 0.0 };
        steering.is_turning = turn != 0.0;
        let is_facing = turn_toward(here, now.heading, target).abs() < FACING_TOLERANCE;
        (steering.commands(0.0, turn, now), is_facing)
    }
}

#[derive(Debug, Clone, Default)]
struct Steering {
    follower: PathFollower,
    is_turning: bool,
    /// The time of the last command.
    time: f64,
    motors: [Motor; 2],
    next_motors: [Motor; 2],
    last_pose: (Point, f64),
    back_off_until: f64,
    back_off_power: f64,
    slow_turn: f64,
}

impl Steering {
    fn commands(&mut self, forward: f64, turn: f64, now: &Situation) -> [f64; 2] {
        if now.chassis.takes_wheel_commands {
            self.wheel_commands(forward, turn, now.time)
        } else {
            self.chassis_commands(forward, turn, now)
        }
    }

    /// Returns the left and the right motor's commands. Turning comes before driving.
    fn wheel_commands(&mut self, forward: f64, turn: f64, time: f64) -> [f64; 2] {
        // Of several calls in one tick, only the last reaches the motors.
        if std::mem::replace(&mut self.time, time) != time {
            self.motors = self.next_motors;
        }
        let forward = forward.min(1.0 - turn.abs());
        let least = MIN_WHEEL_RATIO * (forward + turn.abs());
        let wanted = [forward - turn, forward + turn];
        let wanted = wanted.map(|power| if power.abs() < least { 0.0 } else { power });
        // If one motor may not reverse yet, the other makes up the rate of turn.
        let shifts =
            [0, 1].map(|side| self.motors[side].allowed(wanted[side], time) - wanted[side]);
        let shift = if shifts[0].abs() > shifts[1].abs() { shifts[0] } else { shifts[1] };
        let powers = [0, 1].map(|side| self.motors[side].allowed(wanted[side] + shift, time));
        self.next_motors = [0, 1].map(|side| self.motors[side].after(powers[side], time));
        powers.map(past_dead_band)
    }

    /// Returns RoboMaster's velocity and rotation. There, a move that would collide is lost.
    fn chassis_commands(&mut self, forward: f64, turn: f64, now: &Situation) -> [f64; 2] {
        let pose = (now.me.disc.centre, now.angle);
        let is_next_tick = now.time > self.time && now.time - self.time < 1.5 * now.chassis.tick;
        if is_next_tick && pose == self.last_pose {
            let is_backing_off = now.time < self.back_off_until;
            self.back_off_power =
                if is_backing_off { -self.back_off_power } else { -BACK_OFF_POWER };
            self.back_off_until = now.time + BACK_OFF_TIME;
        }
        self.time = now.time;
        self.last_pose = pose;
        let is_slow_turn = forward == 0.0 && turn != 0.0 && turn.abs() < SLOW_TURN;
        let boost = if is_slow_turn && turn * self.slow_turn > 0.0 { self.slow_turn } else { 0.0 };
        self.slow_turn = if is_slow_turn { boost + TURN_BOOST.copysign(turn) } else { 0.0 };
        if forward == 0.0 && turn == 0.0 {
            self.time = f64::NEG_INFINITY;
        } else if now.time < self.back_off_until {
            return [self.back_off_power, 0.0];
        }
        [forward, turn + boost].map(past_dead_band)
    }
}
