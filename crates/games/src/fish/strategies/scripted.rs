//! The fish game's `scripted` strategy, which plays any mission (set of rules). The best placed
//! fish each push a ball to the target, which is the area where it scores. The others follow at a
//! distance.
//!
//! A fish is commanded by gears, which are levels of speed and of turn.

use std::time::Duration;

use botfield_core::{Briefing, Fault, Random, Strategy, Vec2, bearing_of, wrap_angle};

use super::pose_filter::PoseFilter;
use super::steering::{Steering, feasible_push_direction};
use super::stuck_recovery::StuckRecovery;
use super::visibility_graph::{VisibilityGraph, WALL_MARGIN};
use crate::fish::mission::Mission;
use crate::fish::{Action, Fish, Motion, Settings, UnitAction, View, missions};

// Balls are assigned to fish by a cost, which is roughly in seconds.

/// The cost falls by this much for each point that the ball is worth.
const BONUS_PER_POINT: f64 = 19.0;
/// The cost falls by this much for the ball that a fish already has, so that it doesn't dither.
const SAME_BALL_BONUS: f64 = 8.0;
/// The cost of each metre that the ball must be pushed.
const PUSH_COST: f64 = 24.0;
/// The cost of each radian that the fish must swim around the ball.
const CIRCLING_COST: f64 = 7.5;
/// The speed that the cost assumes, in metres a second.
const TYPICAL_SPEED: f64 = 0.2;
/// The rate of turn that the cost assumes, in radians a second.
const TYPICAL_TURN_RATE: f64 = 0.35;

/// The first fish without a ball waits this many metres from ball 0.
const FOLLOW_DISTANCE: f64 = 0.7;
/// Each further one waits this many metres farther away.
const FOLLOW_SPACING: f64 = 0.4;
/// A fish that only has to touch a ball meets it at this many metres a second.
const TOUCH_SPEED: f64 = 0.075;
/// It has slowed to that speed at this many metres from the ball.
const TOUCH_DISTANCE: f64 = 0.2;
/// Unlike a ball's path, that of a fish may graze a wall.
const NO_WALL_MARGIN: f64 = 0.0;

#[derive(Default)]
pub(super) struct ScriptedTeam {
    /// The match's settings and a copy of its mission, once the match has started.
    rules: Option<(Settings, Box<dyn Mission>)>,
    graph: VisibilityGraph,
    filter: PoseFilter,
    /// The team's fish, indexed by their number in the team.
    members: Vec<TeamMember>,
    /// How to push each ball, or `None` for a ball that is already in the target.
    push_plans: Vec<Option<PushPlan>>,
    random: Random,
}

#[derive(Default, Clone, Copy)]
struct TeamMember {
    id: usize,
    /// The index of the ball that it is assigned to.
    ball: Option<usize>,
    /// The index of the ball that it was assigned to a tick ago.
    previous_ball: Option<usize>,
    recovery: StuckRecovery,
}

#[derive(Clone, Copy)]
struct PushPlan {
    /// The unit vector along which to push the ball now.
    direction: Vec2,
    /// The length of the ball's path to the target, in metres.
    distance: f64,
}

/// A candidate pairing of a fish and a ball.
struct Assignment {
    /// The fish's number in its team.
    number: usize,
    ball: usize,
    cost: f64,
}

impl ScriptedTeam {
    /// Returns the filtered motion of the ball with this index.
    fn ball_motion(&self, view: &View, index: usize) -> Motion {
        self.filter.estimates[view.balls[index].motion.id]
    }

    fn plan_pushes(&mut self, view: &View) {
        self.push_plans.clear();
        for (index, ball) in view.balls.iter().enumerate() {
            let position = self.ball_motion(view, index).position();
            let path = self.graph.shortest_path(position, view.target.centre(), WALL_MARGIN);
            let wanted = (path.next_point - position).normalize_or(Vec2::X);
            let direction = feasible_push_direction(&self.graph, position, wanted);
            // A ball that is mostly in the target is left alone, or a tail would sweep it out
            // again.
            let is_in_target = view.target.contains_disc(position, ball.radius / 4.0);
            self.push_plans
                .push((!is_in_target).then_some(PushPlan { direction, distance: path.length }));
        }
    }

    /// Estimates the seconds that a fish needs to get behind a ball.
    fn approach_time(&self, member: &TeamMember, ball: Vec2, push_direction: Vec2) -> f64 {
        let fish = self.filter.estimates[member.id];
        let path = self.graph.shortest_path(fish.position(), ball, NO_WALL_MARGIN);
        let turn =
            wrap_angle(bearing_of(path.next_point - fish.position()) - fish.pose.angle).abs();
        let circling =
            wrap_angle(bearing_of(ball - fish.position()) - bearing_of(push_direction)).abs();
        path.length / TYPICAL_SPEED + turn / TYPICAL_TURN_RATE + circling * CIRCLING_COST
    }

    /// Returns the cost of giving a ball to a fish, or `None` if the ball needs no pushing.
    fn assignment_cost(&self, view: &View, member: &TeamMember, ball: usize) -> Option<f64> {
        let push = self.push_plans[ball]?;
        let approach =
            self.approach_time(member, self.ball_motion(view, ball).position(), push.direction);
        let worth_bonus = BONUS_PER_POINT * f64::from(view.balls[ball].worth);
        let same_ball_bonus =
            if member.previous_ball == Some(ball) { SAME_BALL_BONUS } else { 0.0 };
        Some(approach + push.distance * PUSH_COST - worth_bonus - same_ball_bonus)
    }

    /// Returns the cheapest pairing of a fish and a ball that are both still free.
    fn cheapest_assignment(
        &self,
        view: &View,
        is_eligible: impl Fn(usize) -> bool,
    ) -> Option<Assignment> {
        let free_fish =
            view.own_fish().zip(&self.members).enumerate().filter(|(number, (fish, member))| {
                // A fish that is waiting must sit out, as after a foul.
                fish.waiting == 0.0 && member.ball.is_none() && is_eligible(*number)
            });
        let candidates = free_fish.flat_map(|(number, (_, member))| {
            let free_balls = (0..view.balls.len())
                .filter(|ball| self.members.iter().all(|other| other.ball != Some(*ball)));
            free_balls.filter_map(move |ball| {
                Some(Assignment { number, ball, cost: self.assignment_cost(view, member, ball)? })
            })
        });
        candidates.min_by(|a, b| a.cost.total_cmp(&b.cost))
    }

    /// Greedily assigns balls to the fish whose numbers `is_eligible` accepts.
    fn assign_balls(&mut self, view: &View, is_eligible: impl Fn(usize) -> bool) {
        self.members.iter_mut().for_each(|member| member.previous_ball = member.ball.take());
        while let Some(assignment) = self.cheapest_assignment(view, &is_eligible) {
            self.members[assignment.number].ball = Some(assignment.ball);
        }
    }
}

impl Strategy<Fish> for ScriptedTeam {
    fn start(&mut self, briefing: &Briefing<'_, Fish>) -> Result<(), Fault> {
        if let Ok((layout, mission)) = missions::create(briefing.rules) {
            self.graph = VisibilityGraph::new(layout.size, briefing.walls);
            self.rules = Some((briefing.rules.clone(), mission));
        }
        self.members =
            briefing.units.iter().map(|&id| TeamMember { id, ..TeamMember::default() }).collect();
        // The label only selects a random stream, so changing it would change every match.
        self.random = Random::new(briefing.seed.into(), "tactic");
        Ok(())
    }

    /// Always returns `true`, which means that `action` is ready.
    fn decide(&mut self, view: &View, action: &mut Action, _: Duration) -> Result<bool, Fault> {
        action.units.clear();
        // The rules are taken out for this tick, so that the rest of `self` can be changed.
        let Some((settings, mission)) = self.rules.take() else { return Ok(true) };
        self.filter.update(view, settings.noise);
        self.plan_pushes(view);

        // While the mission requires some fish to touch the ball, only those fish go for it.
        let team_size = self.members.len();
        let must_touch = |number| mission.must_touch_ball(&view.values, number);
        let any_must_touch = (0..team_size).any(must_touch);
        self.assign_balls(view, |number| !any_must_touch || must_touch(number));

        let first_id = self.members[0].id;
        let mut followers_so_far = 0.0;
        for number in 0..team_size {
            let member = self.members[number];
            let fish = self.filter.estimates[member.id];
            let steering = Steering {
                gears: &settings.gears,
                graph: &self.graph,
                fish,
                team: &self.filter.estimates[first_id..][..team_size],
            };
            let ball = self.ball_motion(view, member.ball.unwrap_or(0));
            let gears = match member.ball.and_then(|ball| self.push_plans[ball]) {
                // A teammate has touched the ball already, so this fish only adds its own touch.
                Some(_) if any_must_touch && !(0..team_size).all(must_touch) => {
                    steering.swim_to(ball.position(), TOUCH_DISTANCE, TOUCH_SPEED)
                }
                Some(push) => steering.dribble(ball, push.direction),
                None => {
                    let distance = FOLLOW_DISTANCE + FOLLOW_SPACING * followers_so_far;
                    followers_so_far += 1.0;
                    let final_speed = 0.0;
                    steering.swim_to(ball.position(), distance, final_speed)
                }
            };
            let recovery = &mut self.members[number].recovery;
            let escape =
                recovery.update(fish.pose, member.ball.is_some(), view.time, &mut self.random);
            action.units.push(UnitAction::new(member.id, escape.unwrap_or(gears)));
        }
        self.rules = Some((settings, mission));
        Ok(true)
    }
}
