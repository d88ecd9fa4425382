//! Line of sight, ways round obstacles, and steering to a place.

use super::{Robot, World};
use crate::navigation::steering::{Chassis, Situation};
use crate::navigation::{Mover, Surroundings};
use crate::Located;

impl World {
    /// Whether no wall lies within `margin` metres of the line between two places.
    pub fn line_of_sight(&self, from: impl Located, to: impl Located, margin: f64) -> bool {
        self.scenery().line_of_sight(from.place(), to.place(), margin)
    }

    /// The corners of the shortest way to `goal` that `robot` fits through, and then its end. If it
    /// doesn't fit at `goal`, the way ends beside it. With no way, the list is empty.
    pub fn path(&self, robot: Robot, goal: impl Located) -> Vec<(f64, f64)> {
        let now = self.situation(robot);
        now.around.path(now.me, goal.place())
    }

    /// Drives to `goal` round whatever is in the way, and stops there. Call it in every tick.
    /// It returns whether the robot has arrived.
    #[track_caller]
    pub fn drive_to(&mut self, robot: Robot, goal: impl Located) -> bool {
        let now = self.situation(robot);
        let ([velocity, rotation], has_arrived) = self.steerings.drive_to(&now, goal.place());
        self.drive(robot, velocity, rotation);
        has_arrived
    }

    /// Turns on the spot to face `target`. Call it in every tick.
    /// It returns whether the robot's gun points there now, within 0.05 radians.
    #[track_caller]
    pub fn turn_to(&mut self, robot: Robot, target: impl Located) -> bool {
        let now = self.situation(robot);
        let ([velocity, rotation], is_facing) = self.steerings.turn_to(&now, target.place());
        self.drive(robot, velocity, rotation);
        is_facing
    }

    fn scenery(&self) -> Surroundings {
        Surroundings::new(self.width, self.height, &self.rules.walls, &[])
    }

    fn situation(&self, robot: Robot) -> Situation {
        let movers = self
            .units
            .iter()
            .filter(|it| it.is_alive)
            .map(|it| Mover::still(it.id, it.place(), self.rules.radius));
        Situation {
            around: self.scenery().with_movers(movers),
            me: Mover::still(robot.id, robot.place(), self.rules.radius),
            angle: robot.angle,
            heading: robot.heading,
            chassis: Chassis {
                top_speed: self.rules.max_speed,
                top_spin: self.rules.max_turn_rate,
                tick: self.rules.tick,
                takes_wheel_commands: false,
            },
            time: self.time,
        }
    }
}
