//! The six units (robots) of a RoboMaster match: their ids, teams, classes and names.

use serde::Serialize;

/// The number of robots in a team.
pub(super) const TEAM_SIZE: usize = 3;
/// The number of robots in a match. Red's have the ids 0 to 2, and blue's 3 to 5.
pub(super) const UNITS: usize = 2 * TEAM_SIZE;

/// Returns 0 for a red robot and 1 for a blue one.
pub(super) fn team_of(unit: usize) -> usize {
    unit / TEAM_SIZE
}

/// Returns a robot's name, such as `red_hero`.
pub(super) fn unit_name(unit: usize) -> String {
    format!("{}_{}", ["red", "blue"][team_of(unit)], RobotClass::of(unit).name())
}

/// A robot's class.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum RobotClass {
    /// The standard robot, which has a light gun.
    #[default]
    Infantry,
    /// The robot with a slow, heavy gun.
    Hero,
    /// The robot with a fast gun and the most health. By default its wait to respawn outlasts the
    /// match.
    Sentry,
}

impl RobotClass {
    pub(super) const ALL: [Self; 3] = [Self::Infantry, Self::Hero, Self::Sentry];

    /// Returns the class of the robot with this id.
    pub(super) fn of(unit: usize) -> Self {
        Self::ALL[unit % TEAM_SIZE]
    }

    /// Returns the capital letter that is drawn on a robot of this class.
    pub(super) fn letter(self) -> String {
        self.name()[..1].to_uppercase()
    }

    pub(super) fn name(self) -> &'static str {
        ["infantry", "hero", "sentry"][self as usize]
    }
}
