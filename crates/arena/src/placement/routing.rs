//! Chooses which robot drives to its place next, and by which route.
//!
//! Robots drive at the same time if their routes keep apart. A robot that is shut in by others has
//! them move aside first, even if they are in their places already.

use botfield_control::{PathPlanner, WaypointFollower};
use botfield_core::{Placement, Pose, Setup, Vec2};

/// The least gap between two robots that drive at the same time, in metres. It allows for both
/// straying from their routes.
const ROUTE_GAP: f64 = 0.06;
/// The distance between the points at which a route is compared with others, in metres.
const SAMPLE_SPACING: f64 = 0.03;
/// Where a body is imagined to be, so that a plan ignores it.
pub(super) const FAR_AWAY: Pose = Pose::new(-1e3, -1e3, 0.0);

/// A robot on its way.
pub(super) struct Route {
    pub body: usize,
    pub follower: WaypointFollower,
}

/// Plans routes among the bodies as they stand.
pub(super) struct Router<'a> {
    pub setup: &'a Setup,
    pub poses: Vec<Pose>,
}

impl Router<'_> {
    /// Returns a router that takes the bodies for which `is_ignored` holds to be absent.
    pub fn ignoring(&self, is_ignored: impl Fn(usize) -> bool) -> Self {
        let poses = self.poses.iter().enumerate();
        let poses = poses.map(|(body, pose)| if is_ignored(body) { FAR_AWAY } else { *pose });
        Self { setup: self.setup, poses: poses.collect() }
    }

    /// Plans a route to `target` that keeps away from what is left of the `active` ones.
    pub fn direct(&self, Placement { body, pose }: Placement, active: &[Route]) -> Option<Route> {
        // The search is slow, and rarely finds a way round where the straight line has none.
        if self.crosses(body, &[pose.position()], active) {
            return None;
        }
        let follower = self.planner(body).drive_to(pose)?;
        (!self.crosses(body, &follower.waypoints()[1..], active))
            .then_some(Route { body, follower })
    }

    /// Plans a route on which one of the `movable` robots leaves the way to `target`.
    pub fn clearing(&self, target: Placement, movable: &[usize]) -> Option<Route> {
        let Placement { body, pose } = target;
        let others = || movable.iter().copied().filter(|other| *other != body);
        let emptied = self.ignoring(|index| others().any(|other| other == index));
        let way = emptied.planner(body).drive_to(pose)?;
        let way: Vec<Placement> = self
            .samples(body, &way.waypoints()[1..])
            .into_iter()
            .map(|point| Placement { body, pose: Pose::at(point, 0.0) })
            .collect();
        others()
            .find_map(|body| Some(Route { body, follower: self.planner(body).drive_aside(&way)? }))
    }

    fn planner(&self, body: usize) -> PathPlanner<'_> {
        PathPlanner { setup: self.setup, poses: &self.poses, body }
    }

    /// Returns whether a robot that drives through `waypoints` comes near any `active` route.
    fn crosses(&self, body: usize, waypoints: &[Vec2], active: &[Route]) -> bool {
        let own = self.samples(body, waypoints);
        let radius = |body: usize| self.setup.bodies[body].bounding_radius();
        active.iter().any(|route| {
            let limit = radius(body) + radius(route.body) + ROUTE_GAP;
            let theirs = self.samples(route.body, &route.follower.waypoints()[1..]);
            theirs.iter().any(|point| own.iter().any(|own| own.distance(*point) < limit))
        })
    }

    /// Returns evenly spaced points from a robot's position through `waypoints`.
    fn samples(&self, body: usize, waypoints: &[Vec2]) -> Vec<Vec2> {
        let mut from = self.poses[body].position();
        let mut points = vec![from];
        for &to in waypoints {
            let count = (from.distance(to) / SAMPLE_SPACING).ceil();
            points.extend((1..=count as u32).map(|index| from.lerp(to, f64::from(index) / count)));
            from = to;
        }
        points
    }
}
