//! Drives robots to their places, one at a time.

use botfield_control::{FollowerStatus, PathPlanner, WaypointFollower};
use botfield_core::{BodyState, Placement, Pose, Setup, wrap_angle};

use crate::roles::Role;

/// How near its place a robot must be, in metres and in radians: once it has driven, and when it
/// is put there by hand.
const DRIVEN: (f64, f64) = (0.025, 0.12);
const BY_HAND: (f64, f64) = (0.08, 0.5);
/// The drives that one robot gets.
const ATTEMPTS: u32 = 4;

#[derive(Default)]
pub(super) struct PlacementController {
    places: Vec<Place>,
    /// The index of the place whose robot is on its way.
    under_way: Option<(usize, WaypointFollower)>,
}

struct Place {
    body: usize,
    pose: Pose,
    attempts_left: u32,
    /// Whether it was given up for want of a free way.
    is_blocked: bool,
    /// Whether its robot has been found in place. Noise must not set it driving again.
    is_accepted: bool,
}

pub(super) enum Step {
    /// A body's controls.
    Drives(usize, [f64; 2]),
    /// A line for each robot that can't get there by itself.
    NeedsHands(Vec<String>),
}

impl Place {
    fn is_taken(&self, states: &[BodyState]) -> bool {
        let is_driven = self.attempts_left > 0 && !self.is_accepted;
        let (pose, (metres, radians)) =
            (states[self.body].pose, if is_driven { DRIVEN } else { BY_HAND });
        pose.position().distance(self.pose.position()) <= metres
            && wrap_angle(pose.angle - self.pose.angle).abs() <= radians
    }
}

impl PlacementController {
    pub fn send(&mut self, Placement { body, pose }: Placement) {
        self.places.retain(|place| place.body != body);
        self.places.push(Place {
            body,
            pose,
            attempts_left: ATTEMPTS,
            is_blocked: false,
            is_accepted: false,
        });
        self.halt();
    }

    /// A drive that was interrupted is planned afresh.
    pub fn halt(&mut self) {
        self.under_way = None;
    }

    pub fn is_driving(&self) -> bool {
        self.under_way.is_some()
    }

    /// Takes the robots to be in their places, for as long as no one moves them far.
    pub fn accept(&mut self) {
        self.places.iter_mut().for_each(|place| place.is_accepted = true);
    }

    /// Lets each robot drive again that was moved from its place. Returns whether there is one.
    pub fn reopen(&mut self, states: &[BodyState]) -> bool {
        let left =
            self.places.iter_mut().filter(|place| place.is_accepted && !place.is_taken(states));
        left.map(|place| place.is_accepted = false).count() > 0
    }

    pub fn is_done(&self, states: &[BodyState]) -> bool {
        self.under_way.is_none() && self.places.iter().all(|place| place.is_taken(states))
    }

    /// Whether the robots that are out of place have all given up.
    pub fn needs_hands(&self, states: &[BodyState]) -> bool {
        self.places.iter().all(|place| place.attempts_left == 0 || place.is_taken(states))
    }

    pub fn step(&mut self, setup: &Setup, roles: &[Role], states: &[BodyState]) -> Step {
        if self.under_way.is_none() {
            self.under_way = self.choose(setup, states);
        }
        let Some((index, drive)) = &mut self.under_way else {
            for place in self
                .places
                .iter_mut()
                .filter(|place| place.attempts_left > 0 && !place.is_taken(states))
            {
                (place.attempts_left, place.is_blocked) = (0, true);
            }
            let line = |Place { body, pose: Pose { x, y, angle }, is_blocked, .. }: &Place| {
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
            return Step::NeedsHands(
                self.places.iter().filter(|place| !place.is_taken(states)).map(line).collect(),
            );
        };
        let place = &mut self.places[*index];
        place.attempts_left = match drive.steer(setup, states) {
            FollowerStatus::Steers(controls) => return Step::Drives(place.body, controls),
            FollowerStatus::Arrived => place.attempts_left - 1,
            FollowerStatus::Failed => 0,
        };
        self.under_way = None;
        Step::Drives(place.body, [0.0; 2])
    }

    /// A robot with a free way to its place, or else one that can get out of the others' way.
    fn choose(&self, setup: &Setup, states: &[BodyState]) -> Option<(usize, WaypointFollower)> {
        let poses: Vec<Pose> = states.iter().map(|state| state.pose).collect();
        let able = || {
            self.places
                .iter()
                .enumerate()
                .filter(|(_, place)| place.attempts_left > 0 && !place.is_taken(states))
        };
        let floorplan = |place: &Place| PathPlanner { setup, poses: &poses, body: place.body };
        let direct =
            able().find_map(|(index, place)| Some((index, floorplan(place).drive_to(place.pose)?)));
        let places: Vec<Placement> =
            self.places.iter().map(|&Place { body, pose, .. }| Placement { body, pose }).collect();
        direct.or_else(|| {
            able().find_map(|(index, place)| Some((index, floorplan(place).drive_aside(&places)?)))
        })
    }
}
