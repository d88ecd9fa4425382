//! Steers one fish: to a place, or behind a ball and along with it. The numbers come from a search
//! over matches of the three missions.

use botfield_core::{Gears, Vec2, bearing_of, direction, wrap_angle};

use super::chart::Chart;
use crate::fish::Motion;

/// Radians a second for each radian of error, and the deceleration of a turn that it counts on.
const TURNING: (f64, f64) = (2.5, 0.19);
/// With its heading this many radians off, it only turns.
const ASTRAY: f64 = 0.31;
/// Metres a second for each metre to go.
const EAGERNESS: f64 = 0.55;
/// Metres at which it passes a teammate.
const BERTH: f64 = 0.07;
/// Metres behind a ball that must be free for a push.
const RUN_UP: f64 = 0.15;
/// Seconds by which it leads a ball.
const LEAD: f64 = 0.2;
/// How much of the turning of the line to the ball it adds to its own.
const PURSUIT: f64 = 1.5;
/// From this many radians off the line of a push it swims around the ball, and passes at up to this many metres.
const ROUNDING: (f64, f64) = (0.28, 0.23);

pub(super) struct Helm<'a> {
    pub gears: &'a Gears,
    pub chart: &'a Chart,
    pub me: Motion,
    pub mates: &'a [Motion],
}

fn nearest(table: &[f64], wanted: f64) -> u8 {
    let off = |gear: &u8| (table[usize::from(*gear)] - wanted).abs();
    (0..=Gears::TOP).min_by(|a, b| off(a).total_cmp(&off(b))).unwrap_or(0)
}

impl Helm<'_> {
    /// Toward a heading that itself turns at `rate`, and no faster than `speed`.
    fn hold(&self, heading: f64, rate: f64, speed: f64) -> [u8; 2] {
        let error = wrap_angle(heading - self.me.pose.angle);
        let closing = (TURNING.0 * error.abs()).min((2.0 * TURNING.1 * error.abs()).sqrt());
        let wanted = rate + closing.copysign(error);
        // A gear accelerates in proportion to its rate, so the hardest ones get there soonest.
        let turn = match wanted - self.me.spin {
            0.03.. => 0,
            ..-0.03 => Gears::TOP,
            _ => nearest(&self.gears.turn_rate, wanted),
        };
        let top = self.gears.speed[usize::from(Gears::TOP)];
        let speed = speed.min(top * (1.0 - error.abs() / ASTRAY).max(0.0) + self.gears.speed[1]);
        // Against a wall, gear 1 never gives it the speed that it needs to turn.
        let is_stalled = self.me.velocity().dot(self.me.pose.heading()) < 0.003;
        [nearest(&self.gears.speed, speed).max(if is_stalled { 3 } else { 1 }), turn]
    }

    /// The place to head for on the way to `goal`, around walls and teammates, and the metres to go.
    fn around(&self, goal: Vec2) -> (Vec2, f64) {
        let place = self.me.position();
        let (mut next, metres) = self.chart.way(place, goal, 0.0);
        for mate in self.mates.iter().filter(|mate| mate.id != self.me.id) {
            let middle = mate.position() - mate.pose.heading() * 0.05;
            let (way, length) = (next - place).normalize_and_length();
            let (ahead, aside) = (way.dot(middle - place), way.perp_dot(middle - place));
            if ahead > 0.0 && ahead < length.min(0.8) && aside.abs() < BERTH {
                let beside = |sign: f64| middle + way.perp() * BERTH * sign;
                let sign = -aside.signum();
                next = beside(if self.chart.clearance(beside(sign)) > 0.04 { sign } else { -sign });
            }
        }
        (next, metres)
    }

    /// To within `near` of a place, where it goes on at `last_speed`.
    pub fn go(&self, goal: Vec2, near: f64, last_speed: f64) -> [u8; 2] {
        let (place, (next, metres)) = (self.me.position(), self.around(goal));
        let speed = last_speed + EAGERNESS * (metres - near).max(0.0);
        let [gear, turn] = self.hold(bearing_of(next - place), 0.0, speed);
        [if speed == 0.0 { 1 } else { gear }, turn]
    }

    /// The way nearest to `wanted` in which a ball can be pushed with room for a fish behind it.
    pub fn feasible(chart: &Chart, ball: Vec2, wanted: Vec2) -> Vec2 {
        let turns = (0..25)
            .map(|step: i32| f64::from((step + 1) / 2) * if step % 2 == 0 { 0.25 } else { -0.25 });
        let mut ways = turns.map(|turn| wanted.rotate(direction(turn)));
        let has_room = |way: &Vec2| {
            chart.clearance(ball - *way * RUN_UP) > -0.01
                && chart.clearance(ball - *way * 0.1) > 0.0
        };
        ways.find(has_room).unwrap_or(wanted)
    }

    /// Gets behind a ball, and pushes it along `way`.
    pub fn dribble(&self, ball: Motion, way: Vec2) -> [u8; 2] {
        let (place, (next, metres)) = (self.me.position(), self.around(ball.position()));
        if next != ball.position() && metres > 0.18 {
            return self.hold(bearing_of(next - place), 0.0, f64::INFINITY);
        }
        let velocity = ball.velocity() - self.me.velocity();
        let offset = ball.position() - place + velocity * LEAD;
        let (bearing, distance) = (bearing_of(offset), offset.length());
        let error = wrap_angle(bearing - bearing_of(way));
        let wide = ((error.abs() - ROUNDING.0) / (std::f64::consts::PI - ROUNDING.0)).max(0.0);
        // By how much it aims past the ball's centre.
        let miss = error * distance / 15.0 * (1.0 - wide) + (wide * ROUNDING.1).copysign(error);
        let heading = bearing + libm::asin((miss / distance).clamp(-1.0, 1.0));
        let rate = offset.perp_dot(velocity) / (distance * distance);
        self.hold(heading, rate * PURSUIT, f64::INFINITY)
    }
}
