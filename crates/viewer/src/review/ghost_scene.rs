//! Draws a replayed match, with its simulated ghosts if it has any.
//!
//! A *ghost* is a simulated body that gets the commands that were recorded for a real one. The
//! distance between the two shows how well the simulator matches the arena.

use botfield_core::{Game, Match, Scene};
use botfield_runtime::GhostComparison;
use botfield_runtime::replay::{Playback, ReplayHeader};

/// Returns the scene of the match's current tick, with `ghosts` drawn over it.
pub(super) fn scene_with_ghosts<G: Game>(
    r#match: &Match<G, Playback>,
    ghosts: Option<&GhostComparison>,
) -> Scene {
    ghosts.map_or_else(|| r#match.scene(), |ghosts| ghosts.scene(r#match))
}

/// Returns `scene` with the teams' names and colours in it.
pub(super) fn with_names(mut scene: Scene, game: &impl Game, header: &ReplayHeader) -> Scene {
    header.team_names(game).write_into(&mut scene);
    scene
}
