//! Drives robots to their target poses, one at a time, before a match and after a respawn.
//!
//! A body is one of a match's robots or obstacles, and is known by its index. Its role gives the
//! physical robot's name. A robot that can't reach its target is left to the operator, the person
//! who runs the match.

use botfield_control::{FollowerStatus, PathPlanner, WaypointFollower};
use botfield_core::{BodyState, Placement, Pose, Setup, wrap_angle};

use crate::roles::BodyRole;

/// The tolerance for a robot that drives to its target.
const DRIVEN_TOLERANCE: PoseTolerance = PoseTolerance { metres: 0.025, radians: 0.12 };
/// The tolerance for a robot that was put down by hand, or has already been accepted.
const MANUAL_TOLERANCE: PoseTolerance = PoseTolerance { metres: 0.08, radians: 0.5 };
/// The number of times that one robot may drive toward its target.
const MAX_ATTEMPTS: u32 = 4;

/// How far from its target a robot may stand.
struct PoseTolerance {
    metres: f64,
    radians: f64,
}

/// Plans and follows the robots' routes to their targets.
#[derive(Default)]
pub(super) struct PlacementController {
    targets: Vec<PlacementTarget>,
    /// The index of the target whose robot is driving, and its route.
    active: Option<(usize, WaypointFollower)>,
}

/// The pose that one robot must reach.
struct PlacementTarget {
    body: usize,
    pose: Pose,
    attempts_left: u32,
    /// Whether the robot gave up because it has no free path.
    is_blocked: bool,
    /// Whether the robot has been found in place. Noise must not set it driving again.
    is_accepted: bool,
}

/// What placement needs in one tick.
pub(super) enum PlacementStep {
    /// This body is to be driven with these controls.
    Drive(usize, [f64; 2]),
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
            is_blocked: false,
            is_accepted: false,
        });
        self.halt();
    }

    /// Abandons the current route. It is planned afresh at the next step.
    pub fn halt(&mut self) {
        self.active = None;
    }

    pub fn is_driving(&self) -> bool {
        self.active.is_some()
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
        self.active.is_none() && self.targets.iter().all(|target| target.is_reached(states))
    }

    /// Whether every robot that is out of place has given up.
    pub fn needs_manual_placement(&self, states: &[BodyState]) -> bool {
        self.targets.iter().all(|target| target.attempts_left == 0 || target.is_reached(states))
    }

    /// Steers the robot whose turn it is, or else says which robots must be placed by hand.
    pub fn step(
        &mut self,
        setup: &Setup,
        roles: &[BodyRole],
        states: &[BodyState],
    ) -> PlacementStep {
        if self.active.is_none() {
            self.active = self.plan_next_route(setup, states);
        }
        let Some((index, follower)) = &mut self.active else {
            for target in self
                .targets
                .iter_mut()
                .filter(|target| target.attempts_left > 0 && !target.is_reached(states))
            {
                target.attempts_left = 0;
                target.is_blocked = true;
            }
            let request = |target: &PlacementTarget| {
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
            return PlacementStep::NeedsManualPlacement(
                self.targets
                    .iter()
                    .filter(|target| !target.is_reached(states))
                    .map(request)
                    .collect(),
            );
        };
        let target = &mut self.targets[*index];
        target.attempts_left = match follower.steer(setup, states) {
            FollowerStatus::Driving(controls) => {
                return PlacementStep::Drive(target.body, controls);
            }
            FollowerStatus::Arrived => target.attempts_left - 1,
            FollowerStatus::Failed => 0,
        };
        self.active = None;
        PlacementStep::Drive(target.body, [0.0; 2])
    }

    /// Picks a robot with a free path to its target, or else one that can clear the others' way.
    fn plan_next_route(
        &self,
        setup: &Setup,
        states: &[BodyState],
    ) -> Option<(usize, WaypointFollower)> {
        let poses: Vec<Pose> = states.iter().map(|state| state.pose).collect();
        let pending = || {
            self.targets
                .iter()
                .enumerate()
                .filter(|(_, target)| target.attempts_left > 0 && !target.is_reached(states))
        };
        let path_planner =
            |target: &PlacementTarget| PathPlanner { setup, poses: &poses, body: target.body };
        let direct = pending()
            .find_map(|(index, target)| Some((index, path_planner(target).drive_to(target.pose)?)));
        let targets: Vec<Placement> = self
            .targets
            .iter()
            .map(|&PlacementTarget { body, pose, .. }| Placement { body, pose })
            .collect();
        direct.or_else(|| {
            pending().find_map(|(index, target)| {
                Some((index, path_planner(target).drive_aside(&targets)?))
            })
        })
    }
}
