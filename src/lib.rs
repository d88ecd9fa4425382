//! A hardware-in-the-loop robot arena.
//!
//! A [`Match`] steps a [`Game`] in an [`IEnvironment`]: the [`Simulator`], or robots on a floor.
//! `docs/architecture.md` explains how the modules fit together.

// The build with every feature is the one that finds dead code.
#![cfg_attr(not(feature = "vision"), allow(dead_code, unused_imports))]

mod cli;
mod contest;
mod files;
mod games;
#[doc(hidden)]
pub mod learn;
mod motion;
mod paint;
mod physics;
mod play;
mod probe;
mod replay;
mod sim;
mod strategy;
mod view;
mod world;

#[cfg(feature = "vision")]
mod arena;
#[cfg(feature = "vision")]
#[doc(hidden)]
pub mod bench;
#[cfg(feature = "vision")]
mod calibrate;
#[cfg(feature = "vision")]
mod link;
#[cfg(feature = "vision")]
mod rig;
#[cfg(feature = "vision")]
mod site;
#[cfg(feature = "vision")]
mod vision;

#[doc(hidden)]
pub use cli::run_command_line;
pub use motion::Profile;
pub use play::Match;
pub use sim::Simulator;
pub use world::{
    Actuation, Body, BodyState, Briefing, BuiltIn, Collision, Colour, Contact, DifferentialDrive,
    Digest, Drive, Edge, Error, Fault, Figure, Game, Gears, IEnvironment, Invalid, Layer, Limits,
    Mark, Notebook, ObstacleValues, Orders, Outcome, Physical, Placement, Pool, Pose, Result,
    RobotValues, Scene, Script, Seat, Sensed, Setup, Shape, Size, Status, Strategy, Tail, Touched,
    Usage, Verdict, Wall,
};

/// The laser duel.
pub mod duel {
    pub use crate::games::duel::{
        Action, BodyView, Duel, PickupKind, PickupView, Settings, ShotView, UnitAction, UnitView,
        View,
    };
}

/// Robot fish, and their missions.
pub mod fish {
    pub use crate::games::fish::{
        Action, Area, BallView, BarView, Fish, FishView, Motion, Settings, UnitAction, Values, View,
    };
}

/// RoboMaster 3v3.
pub mod robomaster {
    pub use crate::games::robomaster::{
        Action, Gauges, Kind, RoboMaster, Settings, UnitAction, UnitView, View,
    };
}
