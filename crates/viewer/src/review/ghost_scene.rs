//! Draws a replayed match, with its simulated ghosts if it has any.
//!
//! A *ghost* is a simulated body that gets the commands that were recorded for a real one. The
//! distance between the two shows how well the simulator matches the arena.

use botfield_core::{Game, Match, Scene};
use botfield_runtime::GhostComparison;
use botfield_runtime::replay::Playback;

/// Returns the scene of the match's current tick, with `ghosts` drawn over it.
pub(super) fn scene_with_ghosts<G: Game>(
    r#match: &Match<G, Playback>,
    ghosts: Option<&GhostComparison>,
) -> Scene {
    ghosts.map_or_else(|| r#match.scene(), |ghosts| ghosts.scene(r#match))
}
