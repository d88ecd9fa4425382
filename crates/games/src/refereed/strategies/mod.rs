//! The built-in strategies of every game that has a referee.

mod driver;
mod football;
mod random_moves;
mod scripted;
mod striker;
mod sumo;

use botfield_core::BuiltIn;
use botfield_runtime::strategy::IdleStrategy;
use random_moves::RandomMoves;
use scripted::Scripted;

use super::Refereed;

pub(super) const ALL: &[BuiltIn<Refereed>] = &[
    ("idle", || Box::new(IdleStrategy)),
    ("random", || Box::<RandomMoves>::default()),
    ("scripted", || Box::<Scripted>::default()),
];
