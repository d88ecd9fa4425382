//! Asks a person to put balls and obstacles in their places, since those can't drive.
//!
//! The hand comes first, and the robots then drive round what it has placed. Only if play has just
//! stopped with a robot on such a place, which it has to leave anyway, do the robots go first.

use std::f64::consts::TAU;

use botfield_control::{PathPlanner, is_ball_hidden};
use botfield_core::{Place, Placement, Pose, Setup, Vec2, direction};

use crate::roles::BodyRole;

/// The distance from its place within which an obstacle must be put, in metres.
const OBSTACLE_TOLERANCE: f64 = 0.06;
/// The same for a ball. It is less, since a ball that is off its mark favours a team.
const BALL_TOLERANCE: f64 = 0.03;
/// How much farther a ball may be measured once it was accepted, in metres.
const BALL_HYSTERESIS: f64 = 0.02;
/// How far a place may seem to overlap something, in metres.
const OVERLAP_TOLERANCE: f64 = 0.005;
/// How far a robot may roll on once play has stopped, in metres.
const COASTING_DISTANCE: f64 = 0.05;
/// The gap around a place that replaces one that is taken, in metres. It leaves room for fingers.
const FREE_GAP: f64 = 0.04;
/// The distance between the rings on which a free place is looked for, in metres.
const SEARCH_STEP: f64 = 0.02;
/// The number of points that are tried on each ring.
const SEARCH_DIRECTIONS: u32 = 16;

/// What the arena knows of a ball or an obstacle.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Visibility {
    /// It is measured at this position on the field.
    Seen(Vec2),
    /// It is a ball that another body may be hiding.
    Hidden,
    /// It is out of view or off the field.
    Missing,
}

/// The field at one moment.
pub(crate) struct FieldState<'a> {
    pub setup: &'a Setup,
    pub roles: &'a [BodyRole],
    /// Each body's estimated pose.
    pub poses: Vec<Pose>,
    pub visibility: Vec<Visibility>,
}

/// The places of the bodies that can't drive.
#[derive(Default)]
pub(crate) struct HandPlacement {
    targets: Vec<HandTarget>,
    /// Whether the requests wait until the robots have driven.
    is_deferred: bool,
    /// Whether the next update may defer them. No later one may, since people are then on the field.
    may_defer: bool,
    /// The robots that stand on a place which a person is asked to fill.
    in_the_way: Vec<usize>,
}

struct HandTarget {
    body: usize,
    /// The place that was asked for.
    wanted: Pose,
    /// The place that people are shown, which is the nearest free one.
    shown: Pose,
    /// What happened to a lost ball. It may then come back anywhere on the field.
    loss: Option<&'static str>,
    is_met: bool,
}

impl HandPlacement {
    /// Gives a body a new place, instead of any earlier one.
    pub fn set_target(&mut self, Placement { body, pose }: Placement) {
        self.targets.retain(|target| target.body != body);
        self.targets.push(HandTarget {
            body,
            wanted: pose,
            shown: pose,
            loss: None,
            is_met: false,
        });
    }

    /// Asks for a lost ball to be put back near `pose`, unless it has a place already. `loss`
    /// completes a sentence about the ball.
    pub fn recover(&mut self, Placement { body, pose }: Placement, loss: &'static str) {
        if !self.has_target(body) {
            let loss = Some(loss);
            self.targets.push(HandTarget { body, wanted: pose, shown: pose, loss, is_met: false });
        }
    }

    pub fn has_target(&self, body: usize) -> bool {
        self.targets.iter().any(|target| target.body == body)
    }

    pub fn is_empty(&self) -> bool {
        self.targets.is_empty()
    }

    /// Lets the robots go first if one of them stands on a place that was just set. That is safe only
    /// during play, when nobody has been asked onto the field.
    pub fn allow_deferral(&mut self) {
        self.may_defer = true;
    }

    /// Returns whether a person is asked to move this robot off another body's place.
    pub fn is_in_the_way(&self, robot: usize) -> bool {
        self.in_the_way.contains(&robot)
    }

    /// Compares the places with the field, and returns a request for each that is empty. `leaving`
    /// has the robots that have yet to drive to their own places.
    pub fn update(&mut self, field: &FieldState<'_>, leaving: &[usize]) -> Vec<String> {
        for index in 0..self.targets.len() {
            self.targets[index].is_met = self.is_met(&self.targets[index], field, leaving);
        }
        let covers_a_place = |robot: usize, gap: f64| {
            let mut unmet = self.targets.iter().filter(|target| !target.is_met);
            unmet.any(|HandTarget { body, wanted, loss, .. }| {
                loss.is_none()
                    && field.is_usable(*body, wanted.position(), 0.0, &|_| false)
                    && field.is_covered_by(robot, *body, wanted.position(), gap)
            })
        };
        let defers =
            self.may_defer && leaving.iter().any(|robot| covers_a_place(*robot, COASTING_DISTANCE));
        let in_the_way = leaving.iter().copied().filter(|robot| covers_a_place(*robot, 0.0));
        self.in_the_way = in_the_way.collect();
        self.may_defer = false;
        self.is_deferred = !leaving.is_empty() && (self.is_deferred || defers);
        if self.is_deferred {
            self.in_the_way.clear();
            return Vec::new();
        }
        // A body that is itself about to be moved takes no place.
        let mut moved: Vec<usize> = self.targets.iter().map(|target| target.body).collect();
        moved.extend(&self.in_the_way);
        let stays = |body: usize| !moved.contains(&body);
        let request = |target: &mut HandTarget| {
            let is_usable =
                |pose: Pose, gap| field.is_usable(target.body, pose.position(), gap, &stays);
            // The gap keeps noise from moving the ring back and forth.
            if is_usable(target.wanted, 2.0 * OVERLAP_TOLERANCE) {
                target.shown = target.wanted;
            } else if !is_usable(target.shown, 0.0) {
                let free = field.nearest_free(target.body, target.wanted.position(), &stays);
                target.shown = free.map_or(target.wanted, |free| Pose::at(free, 0.0));
            }
            target.request(field)
        };
        let requests = self.targets.iter_mut().filter(|target| !target.is_met).map(request);
        let removals = self.in_the_way.iter().map(|robot| {
            format!(
                "{} stands on another's place: put it in its own ring",
                field.roles[*robot].name
            )
        });
        removals.chain(requests).collect()
    }

    /// Returns each place, except those that people must not reach for yet.
    pub fn places(&self) -> impl Iterator<Item = Place> {
        let is_shown = |target: &&HandTarget| {
            if target.is_met { target.loss.is_none() } else { !self.is_deferred }
        };
        self.targets.iter().filter(is_shown).map(|target| Place {
            body: target.body,
            pose: target.shown,
            needs_hand: !target.is_met,
        })
    }

    fn is_met(&self, target: &HandTarget, field: &FieldState<'_>, leaving: &[usize]) -> bool {
        let body = &field.setup.bodies[target.body];
        match field.visibility[target.body] {
            // A hand hides a ball too, so only a robot that is passing close by excuses that.
            Visibility::Hidden => {
                let position = field.poses[target.body].position();
                let hides = |robot: &usize| field.is_covered_by(*robot, target.body, position, 0.0);
                return target.is_met && leaving.iter().any(hides);
            }
            visibility if target.loss.is_some() => return visibility != Visibility::Missing,
            _ => {}
        }
        let tolerance = match (body.is_ball(), target.is_met) {
            (false, _) => OBSTACLE_TOLERANCE,
            (true, false) => BALL_TOLERANCE,
            (true, true) => BALL_TOLERANCE + BALL_HYSTERESIS,
        };
        // Nobody can tell two alike apart, so either will do.
        let mut alike = self.targets.iter().map(|other| other.body).filter(|other| {
            field.setup.bodies[*other].shape == body.shape
                && field.roles[*other].name == field.roles[target.body].name
        });
        alike.any(|other| {
            let Visibility::Seen(position) = field.visibility[other] else { return false };
            [target.wanted, target.shown]
                .iter()
                .any(|place| place.position().distance(position) <= tolerance)
        })
    }
}

impl HandTarget {
    fn request(&self, field: &FieldState<'_>) -> String {
        let Pose { x, y, .. } = self.shown;
        let body = &field.setup.bodies[self.body];
        let name = &field.roles[self.body].name;
        let place = format!("at ({x:.2}, {y:.2}), as the page shows");
        match self.loss {
            Some(loss) => format!("{name} {loss}: put it {place}"),
            None if !body.is_ball() => {
                format!("put {name} of radius {} {place}", body.bounding_radius())
            }
            None if field.visibility[self.body] == Visibility::Missing => {
                format!(
                    "put {name} {place} (if it lies there, check its `colour` in the site file)"
                )
            }
            None => format!("put {name} {place}"),
        }
    }
}

impl FieldState<'_> {
    /// Returns whether `body` at `position` is in view, and `gap` metres clear of the walls and of
    /// the bodies for which `counts` holds.
    fn is_usable(
        &self,
        body: usize,
        position: Vec2,
        gap: f64,
        counts: &dyn Fn(usize) -> bool,
    ) -> bool {
        let poses = self.poses.iter().enumerate();
        let poses: Vec<Pose> = poses
            .map(|(other, pose)| if counts(other) { *pose } else { super::routing::FAR_AWAY })
            .collect();
        let planner = PathPlanner { setup: self.setup, poses: &poses, body };
        // The side of a ball that faces the middle of the field is the first to be hidden.
        let middle = Vec2::new(self.setup.size.width, self.setup.size.height) / 2.0;
        let radius = self.setup.bodies[body].bounding_radius();
        let side = position + (middle - position).clamp_length_max(radius);
        let is_hidden = self.setup.bodies[body].is_ball()
            && is_ball_hidden(self.setup, body, side, |other| poses[other]);
        planner.clearance(position) > gap - OVERLAP_TOLERANCE && !is_hidden
    }

    /// Returns whether `robot` is within `gap` metres of `body` at `position`, or hides it there.
    fn is_covered_by(&self, robot: usize, body: usize, position: Vec2, gap: f64) -> bool {
        let [robot_radius, radius] =
            [robot, body].map(|index| self.setup.bodies[index].bounding_radius());
        self.poses[robot].position().distance(position)
            < robot_radius + radius + gap - OVERLAP_TOLERANCE
            || !self.is_usable(body, position, f64::NEG_INFINITY, &|other| other == robot)
    }

    /// Returns the free place that is nearest to `wanted`, if the field has any.
    fn nearest_free(
        &self,
        body: usize,
        wanted: Vec2,
        counts: &dyn Fn(usize) -> bool,
    ) -> Option<Vec2> {
        let extent = Vec2::new(self.setup.size.width, self.setup.size.height);
        let centre = wanted.clamp(Vec2::ZERO, extent);
        let ring = |number: u32| {
            (0..SEARCH_DIRECTIONS).map(move |step| {
                let angle = TAU * f64::from(step) / f64::from(SEARCH_DIRECTIONS);
                centre + direction(angle) * SEARCH_STEP * f64::from(number)
            })
        };
        let rings = (extent.max_element() / SEARCH_STEP) as u32;
        (1..=rings).flat_map(ring).find(|point| self.is_usable(body, *point, FREE_GAP, counts))
    }
}
