//! The built-in strategies of every game that has a referee.

mod random_moves;

use botfield_core::BuiltIn;
use random_moves::RandomMoves;

use super::Refereed;

pub(super) const ALL: &[BuiltIn<Refereed>] = &[("random", || Box::<RandomMoves>::default())];
