//! What a fish strategy sees each tick.
//!
//! The mission is the set of rules being played, such as water polo. A gear is one of 15 levels of
//! speed or of turn, as on real robot fish.

use botfield_core::{Pose, Vec2};
use serde::{Serialize, Serializer};

use super::area::Area;

/// The pool as one team sees it. Poses are noisy, and velocities are exact.
#[derive(Debug, Clone, PartialEq, Default, Serialize)]
#[non_exhaustive]
pub struct View {
    /// The team that this view is for, counted from 0.
    pub team: usize,
    /// The time since the match began, in seconds.
    pub time: f64,
    /// The time until this half, this turn or sudden death ends, in seconds.
    pub time_left: f64,
    /// Each team's score.
    pub scores: [i64; 2],
    /// The pool's extent along x, in metres.
    pub width: f64,
    /// The pool's extent along y, in metres.
    pub height: f64,
    /// The area that this team should bring balls to now.
    pub target: Area,
    /// The other team's target. It equals `target` if the teams play one at a time.
    pub rivals_target: Area,
    /// This team's fish and any others that are in the pool, in the order of their ids.
    pub fish: Vec<FishView>,
    /// The balls, in the order of their ids.
    pub balls: Vec<BallView>,
    /// The moving obstacles.
    pub moving: Vec<BarView>,
    /// The named values that the mission publishes.
    pub values: Values,
}

/// A body's pose and velocity.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize)]
#[non_exhaustive]
pub struct Motion {
    /// The body's index. Fish come first, then balls, and then moving obstacles.
    pub id: usize,
    /// The position of its centre, and its heading.
    #[serde(flatten)]
    pub pose: Pose,
    /// Its velocity along x, in metres a second.
    pub vx: f64,
    /// Its velocity along y, in metres a second.
    pub vy: f64,
    /// Its rate of turn, in radians a second counter-clockwise.
    pub spin: f64,
}

/// A fish, as a strategy sees it.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize)]
#[non_exhaustive]
pub struct FishView {
    /// The pose and velocity of its rigid front part, which excludes the tail.
    #[serde(flatten)]
    pub motion: Motion,
    /// The team that it belongs to.
    pub team: usize,
    /// The speed gear that it is in.
    pub speed: u8,
    /// The turn gear that it is in.
    pub turn: u8,
    /// The seconds until it may swim again, after a foul or during the other team's turn.
    pub waiting: f64,
}

/// A ball, as a strategy sees it.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize)]
#[non_exhaustive]
pub struct BallView {
    /// Its pose and velocity.
    #[serde(flatten)]
    pub motion: Motion,
    /// Its radius, in metres.
    pub radius: f64,
    /// The points that it is worth, in a mission where balls differ.
    pub worth: u16,
}

/// A moving rectangular obstacle, as a strategy sees it.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize)]
#[non_exhaustive]
pub struct BarView {
    /// Its pose and velocity.
    #[serde(flatten)]
    pub motion: Motion,
    /// Its extent along its heading, in metres.
    pub length: f64,
    /// Its extent across its heading, in metres.
    pub width: f64,
    /// The time until it reverses, in seconds.
    pub reverses_in: f64,
}

/// A mission's named numbers, in the order in which they were published. A flag is 0 or 1.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Values {
    pub(super) entries: Vec<(&'static str, f64)>,
}

impl Values {
    /// Returns the value with this name, if the mission publishes one.
    pub fn get(&self, name: &str) -> Option<f64> {
        self.entries.iter().find(|(known, _)| *known == name).map(|(_, value)| *value)
    }

    /// Appends a value. The binary protocol has room for a name of at most 39 bytes.
    pub(super) fn add(&mut self, name: &'static str, value: impl Into<f64>) {
        self.entries.push((name, value.into()));
    }
}

impl Serialize for Values {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.entries.iter().copied())
    }
}

impl Motion {
    pub(super) fn position(&self) -> Vec2 {
        self.pose.position()
    }

    pub(super) fn velocity(&self) -> Vec2 {
        Vec2::new(self.vx, self.vy)
    }
}

impl View {
    /// Returns the fish of the team that this view is for.
    pub(super) fn own_fish(&self) -> impl Iterator<Item = &FishView> + Clone {
        self.fish.iter().filter(|fish| fish.team == self.team)
    }
}
