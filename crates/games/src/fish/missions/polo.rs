//! The mission (set of rules) `fish-polo`: water polo, in which two teams of robot fish push a ball
//! into each other's goal. Defenders that block their goal are sent off, and a ball that sticks in
//! a corner is moved out.
//!
//! A side is a team's end of the pool: 0 is the left and 1 the right. Lengths are in metres.

use std::f64::consts::PI;

use botfield_core::{Figure, Invalid, Layer, Pose, Scene, Vec2, direction};

use crate::fish::area::Area;
use crate::fish::layout::PoolLayout;
use crate::fish::mission::{Mission, MissionDefinition};
use crate::fish::palette::{MARKING, MARKING_WIDTH};
use crate::fish::periods::MatchFormat;
use crate::fish::referee::Referee;
use crate::fish::settings::{Ball, Bar, MAX_BALLS, MAX_TEAM_SIZE, Settings};
use crate::fish::view::Values;

/// The pool's default width and height with one or three fish in a team.
const SMALL_POOL: [f64; 2] = [3.0, 2.0];
/// The pool's default width and height with five fish in a team.
const LARGE_POOL: [f64; 2] = [4.5, 3.0];

pub(super) const DEFINITION: MissionDefinition = MissionDefinition {
    name: "fish-polo",
    settings: "
mission: fish-polo
rules: { players: 3, foul_time: 5, penalty: 10, penalty_alone: 8, dead_ball_time: 10, dead_ball_gap: 0.05 }",
    format: MatchFormat::Halves,
    create,
};

/// A penalty area's extent along x and y, in metres.
const PENALTY_AREA: Vec2 = Vec2::new(0.4, 1.0);
/// It is a foul for this many defenders to stay in their penalty area while a ball is there.
const CROWDING_DEFENDERS: usize = 3;
/// The distance from the side of the pool at which a fish sits out a penalty, in metres.
const PENALTY_SPOT_INSET: f64 = 0.08;
/// The radius of the circle that is drawn around the centre, in metres.
const CENTRE_CIRCLE_RADIUS: f64 = 0.25;

struct Polo {
    /// An offence becomes a foul when it has lasted more than this many ticks.
    foul_ticks: u32,
    /// The time that a fish sits out after a foul.
    penalty_seconds: f64,
    /// A ball that lies in a corner for this many ticks is dead, and is moved out.
    dead_ball_ticks: u32,
    /// A ball is in a corner while it is within this many metres of both walls.
    dead_ball_gap: f64,
    timers: Timers,
}

/// The number of ticks for which each condition has held without a break.
#[derive(Default)]
struct Timers {
    /// A side is crowding its penalty area. This is indexed by side.
    crowding: [u32; 2],
    /// A fish is in its own goal while a ball is near. This is indexed by fish.
    in_goal: [u32; 2 * MAX_TEAM_SIZE],
    /// A fish is in its own penalty area. This is indexed by fish.
    in_area: [u32; 2 * MAX_TEAM_SIZE],
    /// A ball is in a corner. This is indexed by ball.
    in_corner: [u32; MAX_BALLS],
}

fn create(settings: &Settings) -> Result<(PoolLayout, Box<dyn Mission>), Invalid> {
    let rule_in_seconds = |name| (name, 0.0..=86_400.0, "seconds");
    let [players, foul_time, penalty, penalty_alone, dead_ball_time, dead_ball_gap] = settings
        .rule_values([
            ("players", 1.0..=5.0, "fish on a team"),
            rule_in_seconds("foul_time"),
            rule_in_seconds("penalty"),
            rule_in_seconds("penalty_alone"),
            rule_in_seconds("dead_ball_time"),
            ("dead_ball_gap", 0.0..=1.0, "metres"),
        ])?;
    if ![1.0, 3.0, 5.0].contains(&players) && settings.fish.is_none() {
        let fix = "give 1, 3 or 5, or list their starts under `fish`";
        return Err(Invalid::new("rules.players", format!("there is no polo for {players}"), fix));
    }
    let mut layout = PoolLayout::new(settings, if players < 5.0 { SMALL_POOL } else { LARGE_POOL });
    // The starts are offsets from the centre: three fish before the goal, and two forwards.
    let defence_x = 0.48 - layout.centre().x;
    let starts =
        [(defence_x, 0.0), (defence_x, 0.135), (defence_x, -0.135), (-0.32, 0.45), (-0.32, -0.45)];
    layout.fish = starts[..players as usize]
        .iter()
        .map(|(x, y)| Pose::at(layout.centre_plus(*x, *y), 0.0))
        .collect();
    layout.has_goals = true;
    // The target is where side 0 should bring the ball.
    layout.target = layout.goal(1);
    layout.balls = vec![Ball::at(layout.centre())];
    let is_in_a_goal = |ball: &Ball| {
        (0..2).any(|side| {
            layout.goal(side).contains_disc(Vec2::new(ball.x, ball.y), settings.ball_radius)
        })
    };
    if let Some(ball) = settings.balls.iter().flatten().position(is_in_a_goal) {
        return Err(Invalid::new(
            format!("balls.{ball}"),
            "it begins in a goal, and would score at every kick-off",
            "move it out",
        ));
    }
    if players == 5.0 {
        layout.moving = (0..2).flat_map(|side| ball_carrier(&layout, side)).collect();
    }
    // A fish with no teammates gets the penalty `penalty_alone`.
    let is_alone = settings.fish.as_ref().unwrap_or(&layout.fish).len() == 1;
    let polo = Polo {
        foul_ticks: settings.ticks(foul_time),
        penalty_seconds: if is_alone { penalty_alone } else { penalty },
        dead_ball_ticks: settings.ticks(dead_ball_time).max(1),
        dead_ball_gap,
        timers: Timers::default(),
    };
    Ok((layout, Box::new(polo)))
}

/// Returns a V of two moving obstacles that runs along one long edge of the pool. It opens toward
/// the goal that `side` attacks, so it can carry a ball there.
fn ball_carrier(layout: &PoolLayout, side: usize) -> [Bar; 2] {
    const ARM_LENGTH: f64 = 0.3;
    /// The angle between each arm and the direction of travel, in radians.
    const ARM_ANGLE: f64 = 0.7;
    /// The speed of the V, in metres a second.
    const SPEED: f64 = 0.08;
    const TICKS_BETWEEN_REVERSALS: u32 = 220;
    let tip = layout.centre_plus(-1.0, -0.65 * layout.centre().y);
    [ARM_ANGLE, -ARM_ANGLE].map(|angle| {
        // The second arm is joined to the first, so that they move as one.
        let joined = angle < 0.0;
        let Vec2 { x, y, .. } =
            layout.position_for(side, tip + direction(angle) * ARM_LENGTH / 2.0);
        let vx = [SPEED, -SPEED][side];
        Bar {
            x,
            y,
            angle,
            length: ARM_LENGTH,
            width: 0.04,
            vx,
            reverse_every: TICKS_BETWEEN_REVERSALS,
            joined,
            ..Bar::default()
        }
    })
}

/// Returns the area in front of a side's own goal.
fn penalty_area(layout: &PoolLayout, side: usize) -> Area {
    let goal = layout.goal(0);
    let centre = Vec2::new(goal.width + PENALTY_AREA.x / 2.0, goal.y);
    layout.area_for(side, Area::new(centre, PENALTY_AREA))
}

/// Adds a tick to a timer if its condition holds, and resets it otherwise. Returns the new count.
fn update_timer(ticks: &mut u32, condition: bool) -> u32 {
    *ticks = if condition { *ticks + 1 } else { 0 };
    *ticks
}

impl Polo {
    /// Sends off a defender that has stayed in its goal, or the last to join a crowded penalty
    /// area.
    fn judge_fouls(&mut self, referee: &mut Referee<'_>, side: usize) {
        let area = penalty_area(referee.layout, side);
        let goal = referee.layout.goal(side);
        let timers = &mut self.timers;
        // The goal is included so that a ball on the goal line still counts as in the area.
        let is_near =
            |ball| [area, goal].iter().any(|part| part.contains_point(referee.position_of(ball)));
        let is_ball_near = referee.balls().any(is_near);
        let mut offender = None;
        for fish in referee.fish_of(side) {
            update_timer(&mut timers.in_area[fish], area.contains_point(referee.position_of(fish)));
            let is_in_goal = is_ball_near && goal.contains_point(referee.position_of(fish));
            if update_timer(&mut timers.in_goal[fish], is_in_goal) > self.foul_ticks {
                offender = Some(fish);
            }
        }
        let defenders = || referee.fish_of(side).filter(|fish| timers.in_area[*fish] > 0);
        let is_crowded = is_ball_near && defenders().count() >= CROWDING_DEFENDERS;
        if update_timer(&mut timers.crowding[side], is_crowded) > self.foul_ticks {
            offender = offender.or(defenders().min_by_key(|fish| timers.in_area[*fish]));
        }
        if let Some(fish) = offender {
            timers.crowding[side] = 0;
            timers.in_goal[fish] = 0;
            let spot = Vec2::new(referee.layout.centre().x, PENALTY_SPOT_INSET);
            let facing_own_goal =
                Pose::at(referee.layout.position_for(side, spot), [PI, 0.0][side]);
            referee.send_off(fish, facing_own_goal, self.penalty_seconds);
        }
    }

    /// Moves a ball that is stuck in a corner to the middle of that quarter of the pool.
    fn judge_dead_ball(&mut self, referee: &mut Referee<'_>, ball: usize) {
        let centre = referee.layout.centre();
        let offset = referee.position_of(ball) - centre;
        let corner_offset = centre - Vec2::new(referee.layout.goal(0).width, 0.0);
        let gap = (corner_offset - offset.abs()).max_element() - referee.settings.ball_radius;
        let ticks = &mut self.timers.in_corner[ball - referee.balls().start];
        if update_timer(ticks, gap <= self.dead_ball_gap) >= self.dead_ball_ticks {
            *ticks = 0;
            referee.move_body(ball, Pose::at(centre + offset.signum() * centre / 2.0, 0.0));
        }
    }
}

impl Mission for Polo {
    fn begin_period(&mut self) {
        self.timers = Timers::default();
    }

    fn judge(&mut self, referee: &mut Referee<'_>) {
        for side in 0..2 {
            let is_scored = |ball| {
                referee
                    .layout
                    .goal(1 - side)
                    .contains_disc(referee.position_of(ball), referee.settings.ball_radius)
            };
            if referee.balls().any(is_scored) {
                referee.points[side] += 1;
                referee.needs_kick_off = true;
            }
        }
        if referee.needs_kick_off {
            return self.begin_period();
        }
        (0..2).for_each(|side| self.judge_fouls(referee, side));
        referee.balls().for_each(|ball| self.judge_dead_ball(referee, ball));
    }

    fn publish(&self, values: &mut Values) {
        values.add("DeadBallTicks", self.timers.in_corner.into_iter().max().unwrap_or(0));
        values.add("LeftCrowdingTicks", self.timers.crowding[0]);
        values.add("RightCrowdingTicks", self.timers.crowding[1]);
    }

    fn draw(&self, layout: &PoolLayout, scene: &mut Scene) {
        let mut mark = |figure| scene.add(Layer::Physical, MARKING, figure);
        for side in 0..2 {
            let area = penalty_area(layout, side).to_wall();
            for edge in Figure::solid(area.shape, area.pose).points().windows(2) {
                mark(Figure::line(edge[0], edge[1], MARKING_WIDTH));
            }
        }
        let centre = layout.centre();
        mark(Figure::line(centre.with_y(0.0), centre.with_y(2.0 * centre.y), MARKING_WIDTH));
        mark(Figure::ring(centre, CENTRE_CIRCLE_RADIUS, MARKING_WIDTH));
    }
}
