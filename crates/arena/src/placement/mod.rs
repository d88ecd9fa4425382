//! Drives robots to their target poses, before a match and when the game asks for it.
//!
//! A body is one of a match's robots or obstacles, and is known by its index. Its role gives the
//! physical robot's name. A robot that can't reach its target is left to the operator, the person
//! who runs the match.

mod by_hand;
mod routing;

use botfield_control::FollowerStatus;
use botfield_core::{BodyState, Place, Placement, Pose, Setup, wrap_angle};
pub(super) use by_hand::{FieldState, HandPlacement, Visibility};
use routing::{Route, Router};

use crate::roles::BodyRole;

/// The tolerance for a robot that drives to its target.
const DRIVEN_TOLERANCE: PoseTolerance = PoseTolerance { metres: 0.025, radians: 0.12 };
/// The tolerance for a robot that was put down by hand, or has already been accepted.
const MANUAL_TOLERANCE: PoseTolerance = PoseTolerance { metres: 0.08, radians: 0.5 };
/// The number of times that one robot may drive toward its target.
const MAX_ATTEMPTS: u32 = 4;
/// The number of times that one robot may move aside for others.
const MAX_DETOURS: u32 = 4;
/// The seconds between two searches for a robot that can go while others drive.
const PLANNING_PERIOD: f64 = 0.1;

/// How far from its target a robot may stand.
struct PoseTolerance {
    metres: f64,
    radians: f64,
}

/// Plans and follows the robots' routes to their targets.
#[derive(Default)]
pub(super) struct PlacementController {
    targets: Vec<PlacementTarget>,
    /// The routes that are being driven.
    active: Vec<Route>,
    /// The robot whose way is being cleared. No other sets out for its place until that one has.
    right_of_way: Option<usize>,
    seconds_since_plan: f64,
    /// Counts the searches, so that the waiting robots take turns at them.
    turn: usize,
}

/// The pose that one robot must reach.
struct PlacementTarget {
    body: usize,
    pose: Pose,
    attempts_left: u32,
    detours_left: u32,
    /// Whether the robot gave up because it has no free path.
    is_blocked: bool,
    /// Whether the robot has been found in place. Noise must not set it driving again.
    is_accepted: bool,
}

/// What placement needs in one tick.
pub(super) enum PlacementStep {
    /// Each of these bodies is to be driven with its controls.
    Drive(Vec<(usize, [f64; 2])>),
    /// No robot can drive on. Each line asks the operator to put one in its place.
    NeedsManualPlacement(Vec<String>),
}

impl PlacementTarget {
    fn is_reached(&self, states: &[BodyState]) -> bool {
        let is_self_driving = self.attempts_left > 0 && !self.is_accepted;
        let pose = states[self.body].pose;
        let PoseTolerance { metres, radians } =
            if is_self_driving { DRIVEN_TOLERANCE } else { MANUAL_TOLERANCE };
        pose.position().distance(self.pose.position()) <= metres
            && wrap_angle(pose.angle - self.pose.angle).abs() <= radians
    }
}

impl PlacementController {
    /// Gives a body a new target, in place of any earlier one.
    pub fn set_target(&mut self, Placement { body, pose }: Placement) {
        self.targets.retain(|target| target.body != body);
        self.targets.push(PlacementTarget {
            body,
            pose,
            attempts_left: MAX_ATTEMPTS,
            detours_left: MAX_DETOURS,
            is_blocked: false,
            is_accepted: false,
        });
        self.halt();
    }

    /// Abandons the current routes. They are planned afresh at the next step.
    pub fn halt(&mut self) {
        self.active.clear();
    }

    pub fn is_driving(&self) -> bool {
        !self.active.is_empty()
    }

    /// Accepts the robots as placed, for as long as no one moves them far.
    pub fn accept(&mut self) {
        self.targets.iter_mut().for_each(|target| target.is_accepted = true);
    }

    /// Withdraws the acceptance of each robot that was moved away. Returns whether there was one.
    pub fn unaccept_moved_robots(&mut self, states: &[BodyState]) -> bool {
        let displaced = self
            .targets
            .iter_mut()
            .filter(|target| target.is_accepted && !target.is_reached(states));
        displaced.map(|target| target.is_accepted = false).count() > 0
    }

    pub fn is_done(&self, states: &[BodyState]) -> bool {
        self.active.is_empty() && self.targets.iter().all(|target| target.is_reached(states))
    }

    /// Whether every robot that is out of place has given up.
    pub fn needs_manual_placement(&self, states: &[BodyState]) -> bool {
        self.targets.iter().all(|target| target.attempts_left == 0 || target.is_reached(states))
    }

    /// Returns the robots that have yet to drive to their targets.
    pub fn pending(&self, states: &[BodyState]) -> Vec<usize> {
        let is_pending = |target: &&PlacementTarget| {
            self.is_active(target.body) || (target.attempts_left > 0 && !target.is_reached(states))
        };
        self.targets.iter().filter(is_pending).map(|target| target.body).collect()
    }

    /// Returns each robot's place. `is_asked_for` says whether a person is asked to move a robot.
    pub fn places(
        &self,
        states: &[BodyState],
        is_asked_for: impl Fn(usize) -> bool,
    ) -> impl Iterator<Item = Place> {
        self.targets.iter().map(move |target| Place {
            body: target.body,
            pose: target.pose,
            needs_hand: is_asked_for(target.body) && !target.is_reached(states),
        })
    }

    /// Steers the robots whose turn it is, or else says which robots must be placed by hand.
    pub fn step(
        &mut self,
        setup: &Setup,
        roles: &[BodyRole],
        states: &[BodyState],
    ) -> PlacementStep {
        self.start_a_route(setup, states);
        if self.active.is_empty() {
            return PlacementStep::NeedsManualPlacement(self.give_up(roles, states));
        }
        let mut commands = Vec::new();
        self.active.retain_mut(|Route { body, follower }| {
            let status = follower.steer(setup, states);
            for target in self.targets.iter_mut().filter(|target| target.body == *body) {
                target.attempts_left = match status {
                    FollowerStatus::Driving(_) => target.attempts_left,
                    FollowerStatus::Arrived => target.attempts_left - 1,
                    FollowerStatus::Failed => 0,
                };
            }
            let controls =
                if let FollowerStatus::Driving(controls) = status { Some(controls) } else { None };
            commands.push((*body, controls.unwrap_or_default()));
            controls.is_some()
        });
        PlacementStep::Drive(commands)
    }

    fn is_active(&self, body: usize) -> bool {
        self.active.iter().any(|route| route.body == body)
    }

    /// Returns a request to the operator for each robot that is out of place.
    fn give_up(&mut self, roles: &[BodyRole], states: &[BodyState]) -> Vec<String> {
        let request = |target: &mut PlacementTarget| {
            target.is_blocked |= std::mem::take(&mut target.attempts_left) > 0;
            let PlacementTarget { body, pose: Pose { x, y, angle }, is_blocked, .. } = target;
            let cause = if *is_blocked {
                "has no free way to its place"
            } else {
                "can't drive to its place (`botfield robots check` finds faults in its wiring)"
            };
            format!(
                "{} {cause}: put it at ({x:.2}, {y:.2}), facing {:.0}°, as the page shows",
                roles[*body].name,
                angle.to_degrees()
            )
        };
        self.targets.iter_mut().filter(|target| !target.is_reached(states)).map(request).collect()
    }

    /// Sets one more robot going, if one can go.
    fn start_a_route(&mut self, setup: &Setup, states: &[BodyState]) {
        self.seconds_since_plan += setup.tick;
        if self.is_driving() && self.seconds_since_plan < PLANNING_PERIOD {
            return;
        }
        self.seconds_since_plan = 0.0;
        let pending = self.pending(states);
        self.right_of_way.take_if(|body| !pending.contains(body));
        let waiting = self
            .targets
            .iter()
            .filter(|target| pending.contains(&target.body) && !self.is_active(target.body));
        let mut waiting: Vec<Placement> =
            waiting.map(|&PlacementTarget { body, pose, .. }| Placement { body, pose }).collect();
        let router = Router { setup, poses: states.iter().map(|state| state.pose).collect() };
        if self.is_driving() {
            // One search is all that fits into a tick while robots drive.
            waiting.retain(|target| self.right_of_way.is_none_or(|body| body == target.body));
            self.turn += 1;
            let next = waiting.get(self.turn % waiting.len().max(1));
            if let Some(route) = next.and_then(|target| router.direct(*target, &self.active)) {
                self.right_of_way = None;
                self.active.push(route);
            }
            return;
        }
        // A ball is pushed away only if there is no way round it.
        let route = self.first_route(&router, &waiting).or_else(|| {
            let is_ball = |body: usize| setup.bodies[body].is_ball();
            let has_balls = (0..states.len()).any(is_ball);
            has_balls.then(|| self.first_route(&router.ignoring(is_ball), &waiting))?
        });
        self.active.extend(route);
    }

    /// Plans a route for one of the `waiting` robots, or else for a robot that is in their way.
    fn first_route(&mut self, router: &Router<'_>, waiting: &[Placement]) -> Option<Route> {
        let favoured = waiting.iter().find(|target| Some(target.body) == self.right_of_way);
        let favoured = favoured.map_or(&[][..], std::slice::from_ref);
        [favoured, waiting].into_iter().find_map(|candidates| {
            if let Some(route) = candidates.iter().find_map(|target| router.direct(*target, &[])) {
                self.right_of_way = None;
                return Some(route);
            }
            let movable = self.targets.iter().filter(|target| target.attempts_left > 0);
            let movable = movable.filter(|target| target.detours_left > 0);
            let movable: Vec<usize> = movable.map(|target| target.body).collect();
            let (body, route) = candidates
                .iter()
                .find_map(|target| Some((target.body, router.clearing(*target, &movable)?)))?;
            self.right_of_way = Some(body);
            for target in self.targets.iter_mut().filter(|target| target.body == route.body) {
                target.detours_left -= 1;
                // Moving aside doesn't count as a try, and neither does coming back.
                target.attempts_left = MAX_ATTEMPTS + 1;
            }
            Some(route)
        })
    }
}
