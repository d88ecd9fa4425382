//! Line of sight, ways round obstacles, and steering to a place.

use super::{Unit, World};
use crate::navigation::steering::{Chassis, Situation};
use crate::navigation::{Mover, Surroundings};
use crate::Located;

impl World {
    /// Whether no obstacle, wall or robot lies within `margin` metres of the line between two places.
    /// The bodies at its ends never count, nor does your only robot.
    pub fn line_of_sight(&self, from: impl Located, to: impl Located, margin: f64) -> bool {
        let has_one_robot = self.units.iter().filter(|it| it.team == self.team).count() == 1;
        let robots = self.units.iter().filter(|it| !(has_one_robot && it.team == self.team));
        let around = self.scenery().with_movers(robots.map(|it| Mover::of(it)));
        around.line_of_sight(from.place(), to.place(), margin)
    }

    /// The corners of the shortest way to `goal` that `unit` fits through, and then its end. If it
    /// doesn't fit at `goal`, the way ends beside it. With no way, the list is empty.
    pub fn path(&self, unit: Unit, goal: impl Located) -> Vec<(f64, f64)> {
        let now = self.situation(unit);
        now.around.path(now.me, goal.place())
    }

    /// Drives to `goal` round whatever is in the way, and stops there. Call it in every tick.
    /// It returns whether the robot has arrived.
    #[track_caller]
    pub fn drive_to(&mut self, unit: Unit, goal: impl Located) -> bool {
        let now = self.situation(unit);
        let ([left, right], has_arrived) = self.steerings.drive_to(&now, goal.place());
        self.drive(unit, left, right);
        has_arrived
    }

    /// Turns on the spot to face `target`. Call it in every tick.
    /// It returns whether the robot's gun points there now, within 0.05 radians.
    #[track_caller]
    pub fn turn_to(&mut self, unit: Unit, target: impl Located) -> bool {
        let now = self.situation(unit);
        let ([left, right], is_facing) = self.steerings.turn_to(&now, target.place());
        self.drive(unit, left, right);
        is_facing
    }

    fn scenery(&self) -> Surroundings {
        Surroundings::new(self.width, self.height, &self.rules.walls, &self.obstacles)
    }

    fn situation(&self, unit: Unit) -> Situation {
        let movers = self.units.iter().map(|it| Mover::of(it));
        Situation {
            around: self.scenery().with_movers(movers),
            me: Mover::of(&unit),
            angle: unit.angle,
            heading: unit.heading,
            chassis: Chassis::wheeled(self.rules.top_speed, self.rules.wheelbase, self.rules.tick),
            time: self.time,
        }
    }
}
