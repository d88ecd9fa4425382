//! Checks that a game's inner walls have been built, which no camera can see.
//!
//! An inner wall is a solid wall that stands on the site's floor, and not around it. Robots may
//! touch it, as they do in the simulator. But once a body is measured inside one, all are treated as
//! projected: the safety stage then keeps robots out of them.

use botfield_core::{Actuation, BodyState, Pose, Setup, Shape, Size, limit_commands};

use crate::roles::BodyRole;

/// How deep a robot must be measured in a wall to prove it missing, in metres. This allows for a
/// wall that was built a little off.
const MAX_PENETRATION: f64 = 0.015;

/// Watches for bodies inside inner walls. The default watches none.
#[derive(Default)]
pub(super) struct WallMonitor {
    /// The indices of the inner walls.
    inner_walls: Vec<usize>,
    /// The setup with its inner walls projected, and the place of the wall that proved missing.
    missing: Option<(Setup, Pose)>,
    /// Whether a ball has been reported for rolling into a wall.
    has_reported_ball: bool,
}

impl WallMonitor {
    /// Watches the solid walls of `setup` that stand on a site's field of this size.
    pub fn new(setup: &Setup, site_size: Size) -> Self {
        let walls = setup.walls.iter().enumerate();
        let inner = walls.filter(|(_, wall)| !wall.is_projected && wall.is_inside(site_size));
        Self { inner_walls: inner.map(|(index, _)| index).collect(), ..Self::default() }
    }

    /// Compares the measured poses with the walls. Returns a cause and its fix if the match must
    /// pause, which it does once if a ball rolls into a wall, since nothing can keep a ball out.
    pub fn check(
        &mut self,
        setup: &Setup,
        roles: &[BodyRole],
        states: &[BodyState],
    ) -> Option<String> {
        let mut cause = None;
        for ((body, state), role) in setup.bodies.iter().zip(states).zip(roles) {
            let least_distance = match body.shape {
                _ if body.is_ball() => 0.0,
                Shape::Circle { radius } => radius - MAX_PENETRATION,
                Shape::Rectangle { length, width } => length.min(width) / 2.0 - MAX_PENETRATION,
            };
            let mut walls = self.inner_walls.iter().map(|index| &setup.walls[*index]);
            let Some(wall) = walls.find(|wall| {
                wall.shape.offset_from(wall.pose, state.raw.position()).length() <= least_distance
            }) else {
                continue;
            };
            if self.missing.is_none() {
                let mut projected = setup.clone();
                self.inner_walls
                    .iter()
                    .for_each(|index| projected.walls[*index].is_projected = true);
                self.missing = Some((projected, wall.pose));
            }
            if body.is_ball() && !std::mem::replace(&mut self.has_reported_ball, true) {
                let Pose { x, y, .. } = wall.pose;
                cause = Some(format!(
                    "{} has rolled into the wall at ({x:.2}, {y:.2}), and should have bounced: \
                     build that wall as the page shows",
                    role.name
                ));
            }
        }
        cause
    }

    /// Keeps the robots out of the inner walls, if one has proved missing.
    pub fn limit(&self, states: &[BodyState], commands: &mut [Actuation]) {
        if let Some((projected, _)) = &self.missing {
            limit_commands(projected, states, commands);
        }
    }

    /// Returns what the operator should know of the inner walls.
    pub fn notice(&self, has_begun: bool) -> Option<String> {
        if let Some((_, Pose { x, y, .. })) = &self.missing {
            return Some(format!(
                "the wall at ({x:.2}, {y:.2}) isn't there, so robots now brake before every wall on \
                 the field: build it as the page shows"
            ));
        }
        (!has_begun && !self.inner_walls.is_empty())
            .then(|| "this game has solid walls on the field: build them as the page shows".into())
    }
}
