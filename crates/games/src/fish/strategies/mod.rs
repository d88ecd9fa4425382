//! The fish game's built-in strategies: `idle`, `random`, and `scripted`, which plans how to push
//! the balls. The other modules here are parts of `scripted`.

mod baselines;
mod pose_filter;
mod scripted;
mod steering;
mod stuck_recovery;
mod visibility_graph;

use botfield_core::BuiltIn;

use super::Fish;

/// Each strategy's name, and the function that creates it.
pub(super) const ALL: &[BuiltIn<Fish>] = &[
    ("idle", || Box::new(baselines::IdleTeam)),
    ("random", || Box::new(baselines::RandomTeam::default())),
    ("scripted", || Box::new(scripted::ScriptedTeam::default())),
];
