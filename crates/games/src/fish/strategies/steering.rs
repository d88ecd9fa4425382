//! Steers one robot fish, to swim to a point or to get behind a ball and push it.
//!
//! The result is a pair of gears: a level of speed and a level of turn, each from 0 to 14. Turn
//! gear 0 is hard left, and 14 is hard right. The constants were tuned by a search over simulated
//! matches.

use std::f64::consts::PI;

use botfield_core::{Gears, Vec2, bearing_of, direction, wrap_angle};

use super::visibility_graph::{PathStart, VisibilityGraph};
use crate::fish::Motion;
use crate::fish::action::GearPair;

/// The rate of turn for each radian of heading error, in radians a second.
const HEADING_GAIN: f64 = 2.5;
/// The deceleration that a fish counts on to end a turn, in radians a second squared.
const TURN_DECELERATION: f64 = 0.19;
/// If the rate of turn is off by more than this many radians a second, a hardest turn gear is used.
const TURN_RATE_TOLERANCE: f64 = 0.03;
/// At a heading error of this many radians or more, a fish turns almost on the spot.
const TURN_IN_PLACE_ERROR: f64 = 0.31;
/// The speed for each metre that is left to go, in metres a second.
const DISTANCE_GAIN: f64 = 0.55;
/// A fish that advances at less than this many metres a second has stalled.
const STALL_SPEED: f64 = 0.003;
/// The lowest speed gear that a stalled fish uses.
const STALL_RECOVERY_GEAR: u8 = 3;
/// The lowest speed gear in which a fish can turn.
const CRAWL_GEAR: u8 = 1;
const HARD_LEFT_GEAR: u8 = 0;
const HARD_RIGHT_GEAR: u8 = Gears::TOP;
/// The rate of turn of a wanted heading that doesn't change.
const STEADY_HEADING: f64 = 0.0;
/// A fish's path may graze a wall.
const NO_WALL_MARGIN: f64 = 0.0;

/// The distance at which a fish passes a teammate, in metres.
const TEAMMATE_CLEARANCE: f64 = 0.07;
/// A teammate is avoided at this many metres behind its centre, to allow for its tail.
const TEAMMATE_TAIL_OFFSET: f64 = 0.05;
/// A teammate that is more than this many metres ahead is ignored.
const TEAMMATE_LOOKAHEAD: f64 = 0.8;
/// A teammate is passed on its other side if a wall is within this many metres of the nearer one.
const PASSING_WALL_CLEARANCE: f64 = 0.04;

/// The distance behind a ball that must be free for a push, in metres.
const RUN_UP: f64 = 0.15;
/// The far end of the run-up may reach this many metres into a wall.
const RUN_UP_TOLERANCE: f64 = 0.01;
/// The point this many metres behind the ball must be clear of every wall.
const MIN_RUN_UP: f64 = 0.1;
/// The angle between the directions that are tried for a push, in radians.
const PUSH_ANGLE_STEP: f64 = 0.25;
/// The number of directions that are tried for a push.
const PUSH_DIRECTIONS: i32 = 25;
/// With this many metres or less to go, a fish aims at the ball even if something is in the way.
const FINAL_APPROACH: f64 = 0.18;
/// A fish aims at where the ball will be, relative to itself, after this many seconds.
const LEAD_TIME: f64 = 0.2;
/// The gain of proportional navigation: the rate of turn for each unit of line-of-sight rate.
const NAVIGATION_GAIN: f64 = 1.5;
/// A fish that is more than this many radians off the line of a push swims around the ball.
const CIRCLING_ERROR: f64 = 0.28;
/// The widest that it then passes the ball's centre, in metres.
const CIRCLING_RADIUS: f64 = 0.23;
/// Near the line of a push, a fish aims to one side of the ball's centre. The offset is its own
/// distance from that line, divided by this.
const AIM_OFFSET_DIVISOR: f64 = 15.0;

/// What one fish needs in order to steer for a tick.
pub(super) struct Steering<'a> {
    /// The speed and the rate of turn that each gear gives.
    pub gears: &'a Gears,
    pub graph: &'a VisibilityGraph,
    /// The fish that is steered.
    pub fish: Motion,
    /// Its whole team, including itself.
    pub team: &'a [Motion],
}

/// Returns the gear whose entry in `table` is nearest to `wanted`.
fn nearest_gear(table: &[f64], wanted: f64) -> u8 {
    let error = |gear: &u8| (table[usize::from(*gear)] - wanted).abs();
    (0..=Gears::TOP).min_by(|a, b| error(a).total_cmp(&error(b))).unwrap_or(0)
}

/// Returns the direction nearest to `wanted` in which a ball can be pushed, with room for a fish
/// behind it.
pub(super) fn feasible_push_direction(graph: &VisibilityGraph, ball: Vec2, wanted: Vec2) -> Vec2 {
    // The angles alternate between the two sides, and grow to nearly half a turn.
    let angles = (0..PUSH_DIRECTIONS).map(|step: i32| {
        f64::from((step + 1) / 2) * if step % 2 == 0 { PUSH_ANGLE_STEP } else { -PUSH_ANGLE_STEP }
    });
    let mut candidates = angles.map(|angle| wanted.rotate(direction(angle)));
    let has_run_up = |push: &Vec2| {
        graph.clearance(ball - *push * RUN_UP) > -RUN_UP_TOLERANCE
            && graph.clearance(ball - *push * MIN_RUN_UP) > 0.0
    };
    candidates.find(has_run_up).unwrap_or(wanted)
}

impl Steering<'_> {
    /// Swims toward `goal`, and slows to `final_speed` by the time it is `stop_distance` away.
    pub fn swim_to(&self, goal: Vec2, stop_distance: f64, final_speed: f64) -> GearPair {
        let path = self.path_to(goal);
        let speed = final_speed + DISTANCE_GAIN * (path.length - stop_distance).max(0.0);
        let heading = bearing_of(path.next_point - self.fish.position());
        let [speed_gear, turn_gear] = self.track_heading(heading, STEADY_HEADING, speed);
        [if speed == 0.0 { CRAWL_GEAR } else { speed_gear }, turn_gear]
    }

    /// Gets behind a ball, and pushes it along `push_direction`.
    pub fn dribble(&self, ball: Motion, push_direction: Vec2) -> GearPair {
        let position = self.fish.position();
        let path = self.path_to(ball.position());
        if path.next_point != ball.position() && path.length > FINAL_APPROACH {
            return self.track_heading(
                bearing_of(path.next_point - position),
                STEADY_HEADING,
                f64::INFINITY,
            );
        }
        let relative_velocity = ball.velocity() - self.fish.velocity();
        let to_ball = ball.position() - position + relative_velocity * LEAD_TIME;
        let bearing = bearing_of(to_ball);
        let distance = to_ball.length();
        let error = wrap_angle(bearing - bearing_of(push_direction));
        // This is 0 when the fish is behind the ball, and grows to 1 when it is on the far side.
        let circling = ((error.abs() - CIRCLING_ERROR) / (PI - CIRCLING_ERROR)).max(0.0);
        // The fish aims this many metres to the left of the ball's centre.
        let aim_offset = error * distance / AIM_OFFSET_DIVISOR * (1.0 - circling)
            + (circling * CIRCLING_RADIUS).copysign(error);
        let heading = bearing + libm::asin((aim_offset / distance).clamp(-1.0, 1.0));
        let line_of_sight_rate = to_ball.perp_dot(relative_velocity) / (distance * distance);
        self.track_heading(heading, line_of_sight_rate * NAVIGATION_GAIN, f64::INFINITY)
    }

    /// Turns toward a heading that itself turns at `heading_rate`, and swims at up to `max_speed`.
    fn track_heading(&self, heading: f64, heading_rate: f64, max_speed: f64) -> GearPair {
        let error = wrap_angle(heading - self.fish.pose.angle);
        // The turn is limited to a rate from which the fish can stop without overshooting.
        let stoppable_rate = (2.0 * TURN_DECELERATION * error.abs()).sqrt();
        let closing_rate = (HEADING_GAIN * error.abs()).min(stoppable_rate);
        let wanted_rate = heading_rate + closing_rate.copysign(error);
        // A harder turn gear also changes the rate of turn faster, so the hardest ones are used
        // until the rate is nearly right.
        let rate_error = wanted_rate - self.fish.spin;
        let turn_gear = if rate_error >= TURN_RATE_TOLERANCE {
            HARD_LEFT_GEAR
        } else if rate_error < -TURN_RATE_TOLERANCE {
            HARD_RIGHT_GEAR
        } else {
            nearest_gear(&self.gears.turn_rate, wanted_rate)
        };

        let top_speed = self.gears.speed[usize::from(Gears::TOP)];
        let crawl_speed = self.gears.speed[usize::from(CRAWL_GEAR)];
        let alignment = (1.0 - error.abs() / TURN_IN_PLACE_ERROR).max(0.0);
        let speed = max_speed.min(top_speed * alignment + crawl_speed);
        // Against a wall, the crawl gear never gives a fish the speed that it needs to turn.
        let is_stalled = self.fish.velocity().dot(self.fish.pose.heading()) < STALL_SPEED;
        let lowest_gear = if is_stalled { STALL_RECOVERY_GEAR } else { CRAWL_GEAR };
        [nearest_gear(&self.gears.speed, speed).max(lowest_gear), turn_gear]
    }

    /// Plans a path around the walls, and shifts its next point to pass any teammate in the way.
    fn path_to(&self, goal: Vec2) -> PathStart {
        let position = self.fish.position();
        let mut path = self.graph.shortest_path(position, goal, NO_WALL_MARGIN);
        for teammate in self.team.iter().filter(|teammate| teammate.id != self.fish.id) {
            let obstacle = teammate.position() - teammate.pose.heading() * TEAMMATE_TAIL_OFFSET;
            let (forward, leg_length) = (path.next_point - position).normalize_and_length();
            let ahead = forward.dot(obstacle - position);
            let left = forward.perp_dot(obstacle - position);
            if ahead > 0.0
                && ahead < leg_length.min(TEAMMATE_LOOKAHEAD)
                && left.abs() < TEAMMATE_CLEARANCE
            {
                let beside = |side: f64| obstacle + forward.perp() * TEAMMATE_CLEARANCE * side;
                let nearer_side = -left.signum();
                let is_clear_of_walls =
                    self.graph.clearance(beside(nearer_side)) > PASSING_WALL_CLEARANCE;
                path.next_point =
                    beside(if is_clear_of_walls { nearer_side } else { -nearer_side });
            }
        }
        path
    }
}
