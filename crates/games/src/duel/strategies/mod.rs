//! The duel's built-in strategies. Each is a [`Tactic`](tactic::Tactic), which is the behaviour of
//! one robot. Every robot in the team runs its own copy.

mod ambusher;
mod baselines;
mod dodger;
mod hunter;
mod manoeuvres;
mod route;
mod scavenger;
mod tactic;
mod unit_controller;
mod veteran;
mod zone_plan;

use botfield_core::BuiltIn;
use tactic::team_strategy;

use super::Duel;

/// Each built-in strategy's name, and the function that creates it. From `hunter` on they are a
/// ladder, on which each beats the one before it under the default rules.
pub(super) const ALL: &[BuiltIn<Duel>] = &[
    ("idle", team_strategy::<baselines::Idle>),
    ("random", team_strategy::<baselines::RandomMoves>),
    ("naive", team_strategy::<baselines::Naive>),
    ("hunter", team_strategy::<hunter::Hunter>),
    ("dodger", team_strategy::<dodger::Dodger>),
    ("ambusher", team_strategy::<ambusher::Ambusher>),
    ("scavenger", team_strategy::<scavenger::Scavenger>),
    ("veteran", team_strategy::<veteran::Veteran>),
];
