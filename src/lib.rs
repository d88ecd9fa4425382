//! A hardware-in-the-loop robot arena.
//!
//! A [`Match`] steps a [`Game`] in an [`IEnvironment`]: the [`Simulator`], or an [`Arena`] of real
//! robots. A [`MatchRunner`] plays one to its end with strategies, observers and a replay.
//!
//! | To add | Implement | Example |
//! |---|---|---|
//! | A player | [`Strategy`] | `examples/src/race.rs` |
//! | A game | [`Game`], and [`Playable`] for the commands | `examples/src/race.rs` |
//! | A make of robot | [`RobotDriver`] | `examples/src/driver.rs` |
//! | A way to measure poses | [`PoseSource`] | `examples/src/pose_source.rs` |
//!
//! `docs/architecture.md` explains how the crates behind this one fit together.
//!
//! # Stepping a built-in game
//!
//! ```
//! use botfield::duel::{Action, Duel, UnitAction};
//! use botfield::{Match, Profile, Simulator};
//!
//! let mut duel = Match::new(Duel::standard()?, Simulator::new(Profile::ideal()), 7)?;
//! let mut actions = [Action::default(), Action::default()];
//! actions[0].units.push(UnitAction::drive(0, [-0.5, 0.5]));
//! duel.step(&actions)?;
//! assert!(duel.view(0).units[0].body.spin > 0.0);
//! # Ok::<(), botfield::Error>(())
//! ```
//!
//! # A game of your own
//!
//! ```
//! use botfield::*;
//!
//! /// A robot must drive a metre within ten seconds.
//! struct Dash {
//!     seats: [Seat; 1],
//!     seconds: f64,
//!     left: f64,
//!     has_arrived: bool,
//! }
//!
//! impl Game for Dash {
//!     type Settings = f64;
//!     type View = Pose;
//!     type Action = [f64; 2];
//!
//!     fn new(seconds: f64, _seats: usize) -> Result<Self, Invalid> {
//!         Ok(Self { seats: [Seat::new(0, vec![0])], seconds, left: 0.0, has_arrived: false })
//!     }
//!     fn reset(&mut self, _seed: u64) -> Result<Setup> {
//!         (self.left, self.has_arrived) = (self.seconds, false);
//!         let (shape, wheels) = (Shape::Circle { radius: 0.09 }, DifferentialDrive::new(0.13, 0.5, 0.8));
//!         let mut setup = Setup::default();
//!         setup.bodies.push(Body::new(shape, 0.6, Drive::Differential(wheels), Pose::default()));
//!         Ok(setup)
//!     }
//!     fn view(&self, _seat: usize, sensed: &Sensed, view: &mut Pose) {
//!         *view = sensed.bodies[0].pose;
//!     }
//!     fn act(&mut self, actions: &[[f64; 2]], _: &Sensed, orders: &mut Orders) {
//!         orders.commands[0].controls = actions[0];
//!     }
//!     fn judge(&mut self, sensed: &Sensed, _: &mut Orders) {
//!         (self.left, self.has_arrived) = (self.left - 0.02, sensed.bodies[0].pose.x >= 1.0);
//!     }
//!     fn outcome(&self) -> Option<Outcome> {
//!         let late = (self.left <= 0.0).then_some(Outcome::new(None, "time"));
//!         self.has_arrived.then_some(Outcome::new(Some(0), "arrival")).or(late)
//!     }
//! #   fn set_duration(settings: &mut f64, seconds: f64) { *settings = seconds }
//! #   fn settings(&self) -> &f64 { &self.seconds }
//! #   fn seats(&self) -> &[Seat] { &self.seats }
//! #   fn forfeit(&mut self, _: usize) { self.left = 0.0 }
//! #   fn seconds_left(&self) -> f64 { self.left }
//! #   fn score(&self, _: usize) -> i64 { self.has_arrived.into() }
//! #   fn colour(&self, _: usize) -> Colour { Colour::rgb(0xff0000) }
//! #   fn hash(&self, digest: &mut Digest) { digest.add_real(self.left) }
//! #   fn draw(&self, _: &[Pose], _: &mut Scene) {}
//!     // The other methods take a line each.
//! }
//!
//! let mut dash = Match::new(Dash::new(10.0, 1)?, Simulator::new(Profile::ideal()), 1)?;
//! while dash.outcome().is_none() {
//!     dash.step(&[[1.0, 1.0]])?;
//! }
//! assert_eq!(dash.outcome(), Some(Outcome::new(Some(0), "arrival")));
//! assert!((100..=104).contains(&dash.ticks()), "two seconds at 0.5 m/s");
//! # Ok::<(), Error>(())
//! ```

mod cli;
mod equipment;
#[cfg(test)]
mod fuzzed;
#[doc(hidden)]
pub mod lab;
#[doc(hidden)]
pub mod learn;
mod site_profile;

pub use botfield_arena::site::Site;
pub use botfield_arena::{Arena, Hardware, StatusLog};
pub use botfield_control::Profile;
pub use botfield_core::{
    Actuation, ArenaSupport, BallValues, Body, BodyState, Briefing, BuiltIn, CameraState,
    CheckScenario, Clock, Collision, Colour, Contact, DifferentialDrive, Digest, Drive,
    DriverStatus, Edge, Error, Event, EventKind, Fault, Figure, Game, GameDefinition, Gears,
    IEnvironment, Invalid, JointAngles, Keys, Layer, Limits, Mark, Match, MatchSnapshot,
    MotorInput, Notebook, ObservationEncoder, ObservationKind, Observer, ObstacleValues,
    OperatorControls, Orders, Outcome, Physical, Place, Placement, Playable, Pool, Pose,
    PoseSource, Report, Result, RobotDriver, RobotSpec, RobotValues, RobustnessMatch, Rolling,
    Scene, Script, Seat, Sensed, SettingsSources, Setup, Shape, SharedValue, ShotStatistics, Size,
    SourceHealth, Stats, Status, Strategy, Switch, TeamNames, TeamReport, Touched, TrackedPose,
    Usage, Vec2, Verdict, Wall, WallClock, team_colour, team_label,
};
pub use botfield_runtime::replay::{EnvironmentKind, ReplayHeader, SavedReplay};
pub use botfield_runtime::strategy::Entrant;
pub use botfield_runtime::{MatchRunner, Pacing, Recorded, ReplayTarget};
pub use botfield_sim::Simulator;
pub use cli::Games;

/// The laser duel.
pub mod duel {
    pub use botfield_games::duel::{
        Action, BodyView, CLASSIC_RULES, Duel, PickupKind, PickupView, Place, Settings, ShotView,
        UnitAction, UnitView, View, ZoneView,
    };
}

/// Robot fish, and their missions.
pub mod fish {
    pub use botfield_games::fish::{
        Action, Area, BallView, BarView, Fish, FishView, Motion, Settings, UnitAction, Values, View,
    };
}

/// RoboMaster 3v3.
pub mod robomaster {
    pub use botfield_games::robomaster::{
        Action, RoboMaster, RobotClass, Settings, UnitAction, UnitStatus, UnitView, View,
    };
}
