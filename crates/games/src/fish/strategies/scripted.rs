//! A team for any mission. The best placed fish take a ball each to the target, and the rest follow.

use std::time::Duration;

use botfield_core::{Briefing, Fault, Gears, Pose, Random, Strategy, Vec2, bearing_of, wrap_angle};

use super::chart::{Chart, MARGIN};
use super::helm::Helm;
use super::tracker::Tracker;
use crate::fish::mission::Mission;
use crate::fish::{Action, Fish, Motion, Settings, UnitAction, View, missions};

/// A fish that neither goes this many metres nor turns this many radians in this many seconds is stuck.
const STUCK: (f64, f64, f64) = (0.14, 0.24, 10.0);
/// It then turns hard in this speed gear, for about this many seconds.
const STRUGGLE: (u8, f64) = (6, 2.7);
/// What counts when it picks a ball, in seconds: each point, having it already, each metre that
/// the ball must go, and each radian that the fish must go around it.
const POINT: f64 = 19.0;
const LOYALTY: f64 = 8.0;
const PUSHING: f64 = 24.0;
const ROUNDING: f64 = 7.5;
/// Metres from the ball at which the first fish with none waits, and each one behind that.
const FOLLOWING: (f64, f64) = (0.7, 0.4);
/// Metres a second at which a fish meets a ball that it only has to touch.
const TOUCH: f64 = 0.075;

#[derive(Default)]
pub(super) struct Scripted {
    rules: Option<(Settings, Box<dyn Mission>)>,
    chart: Chart,
    tracker: Tracker,
    members: Vec<Member>,
    /// By ball: the way to push it, and the metres that it has to go. None once it is home.
    courses: Vec<Option<(Vec2, f64)>>,
    random: Random,
}

#[derive(Default, Clone, Copy)]
struct Member {
    id: usize,
    /// The ball that it pushes now, and the one that it did a tick ago.
    ball: Option<usize>,
    had: Option<usize>,
    /// Where it last made headway, and when.
    mark: (Pose, f64),
    /// A turn gear with which it struggles free, and until when.
    struggle: (u8, f64),
}

impl Member {
    /// The gears with which it struggles free, while it does.
    fn struggle(&mut self, pose: Pose, now: f64, random: &mut Random) -> Option<[u8; 2]> {
        let (mark, since) = self.mark;
        let has_moved = pose.position().distance(mark.position()) > STUCK.0
            || wrap_angle(pose.angle - mark.angle).abs() > STUCK.1;
        if self.ball.is_none() || has_moved {
            self.mark = (pose, now);
        } else if now - since > STUCK.2 {
            let turn = Gears::TOP * u8::from(random.chance(0.5));
            (self.mark.1, self.struggle) =
                (now, (turn, now + STRUGGLE.1 * random.between(0.5, 1.5)));
        }
        (now < self.struggle.1).then_some([STRUGGLE.0, self.struggle.0])
    }
}

impl Scripted {
    fn ball(&self, view: &View, index: usize) -> Motion {
        self.tracker.bodies[view.balls[index].motion.id]
    }

    fn plot_courses(&mut self, view: &View) {
        self.courses.clear();
        for (index, seen) in view.balls.iter().enumerate() {
            let place = self.ball(view, index).position();
            let (next, metres) = self.chart.way(place, view.target.centre(), MARGIN);
            let way = Helm::feasible(&self.chart, place, (next - place).normalize_or(Vec2::X));
            // A ball that is nearly home is left alone, or a tail would sweep it out again.
            self.courses
                .push((!view.target.holds(place, seen.radius / 4.0)).then_some((way, metres)));
        }
    }

    /// Roughly the seconds that a fish needs to be behind a ball.
    fn effort(&self, member: &Member, ball: Vec2, way: Vec2) -> f64 {
        let me = self.tracker.bodies[member.id];
        let (next, metres) = self.chart.way(me.position(), ball, 0.0);
        let turn = wrap_angle(bearing_of(next - me.position()) - me.pose.angle).abs();
        let around = wrap_angle(bearing_of(ball - me.position()) - bearing_of(way)).abs();
        metres / 0.2 + turn / 0.35 + around * ROUNDING
    }

    fn deal_balls(&mut self, view: &View, is_wanted: impl Fn(usize) -> bool) {
        self.members.iter_mut().for_each(|member| member.had = member.ball.take());
        loop {
            let free =
                view.own().zip(&self.members).enumerate().filter(|(number, (fish, member))| {
                    fish.waiting == 0.0 && member.ball.is_none() && is_wanted(*number)
                });
            let pairs = free.flat_map(|(number, (_, member))| {
                let this = &*self;
                let balls = (0..view.balls.len())
                    .filter(|ball| this.members.iter().all(|other| other.ball != Some(*ball)));
                balls.filter_map(move |ball| {
                    let (way, metres) = this.courses[ball]?;
                    let loyalty = if member.had == Some(ball) { LOYALTY } else { 0.0 };
                    let worth = POINT * f64::from(view.balls[ball].worth);
                    Some((
                        number,
                        ball,
                        this.effort(member, this.ball(view, ball).position(), way)
                            + metres * PUSHING
                            - worth
                            - loyalty,
                    ))
                })
            });
            let Some((number, ball, _)) = pairs.min_by(|a, b| a.2.total_cmp(&b.2)) else { return };
            self.members[number].ball = Some(ball);
        }
    }
}

impl Strategy<Fish> for Scripted {
    fn start(&mut self, briefing: &Briefing<'_, Fish>) -> Result<(), Fault> {
        if let Ok((layout, mission)) = missions::create(briefing.rules) {
            self.chart = Chart::new(layout.size, briefing.walls);
            self.rules = Some((briefing.rules.clone(), mission));
        }
        self.members =
            briefing.units.iter().map(|&id| Member { id, ..Member::default() }).collect();
        self.random = Random::new(briefing.seed.into(), "tactic");
        Ok(())
    }

    fn decide(&mut self, view: &View, action: &mut Action, _: Duration) -> Result<bool, Fault> {
        action.units.clear();
        let Some((rules, mission)) = self.rules.take() else { return Ok(true) };
        self.tracker.update(view, rules.noise);
        self.plot_courses(view);
        let owes = |number| mission.wants_a_touch(&view.values, number);
        let is_owed = (0..self.members.len()).any(owes);
        self.deal_balls(view, |number| !is_owed || owes(number));
        let (first, mut followers) = (self.members[0].id, 0.0);
        for number in 0..self.members.len() {
            let member = self.members[number];
            let me = self.tracker.bodies[member.id];
            let helm = Helm {
                gears: &rules.gears,
                chart: &self.chart,
                me,
                mates: &self.tracker.bodies[first..][..self.members.len()],
            };
            let ball = self.ball(view, member.ball.unwrap_or(0));
            let gears = match member.ball.and_then(|ball| self.courses[ball]) {
                Some(_) if is_owed && !(0..self.members.len()).all(owes) => {
                    helm.go(ball.position(), 0.2, TOUCH)
                }
                Some((way, _)) => helm.dribble(ball, way),
                None => {
                    followers += 1.0;
                    helm.go(ball.position(), FOLLOWING.0 + FOLLOWING.1 * (followers - 1.0), 0.0)
                }
            };
            let struggle = self.members[number].struggle(me.pose, view.time, &mut self.random);
            action.units.push(UnitAction::new(member.id, struggle.unwrap_or(gears)));
        }
        self.rules = Some((rules, mission));
        Ok(true)
    }
}
