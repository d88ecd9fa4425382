//! Helpers that all games use to encode observations for reinforcement learning.

use botfield_core::{ObservationKind, Vec2, team_letter};

/// The side of a picture of the whole field in pixels, unless another size is asked for.
const DEFAULT_PICTURE_SIDE: usize = 400;

/// Returns the side of a picture of the whole field in pixels, or 0 for a vector observation.
pub(super) fn picture_side(kind: ObservationKind) -> usize {
    match kind {
        ObservationKind::Picture(side) => side.unwrap_or(DEFAULT_PICTURE_SIDE),
        ObservationKind::Vector => 0,
    }
}

/// Returns the name by which a learner knows a unit (a robot or a fish), such as `b_0` for the
/// first unit of the second team. Units must be numbered team by team.
pub(super) fn agent_name(unit: usize, per_team: usize) -> String {
    format!("{}_{}", team_letter(unit / per_team).to_ascii_lowercase(), unit % per_team)
}

/// Returns a vector's components along the unit vector `heading`, and to the left of it.
#[inline]
pub(super) fn ahead_and_left(heading: Vec2, vector: Vec2) -> [f64; 2] {
    [vector.dot(heading), heading.perp_dot(vector)]
}

/// Limits a value to an observation's range of -1 to 1.
#[inline]
pub(super) fn clamp_observation(value: f64) -> f32 {
    (value as f32).clamp(-1.0, 1.0)
}

/// Zeroes `numbers`, and returns a function that writes values to them in order. It clamps each
/// value, and drops any that don't fit.
#[inline]
pub(super) fn vector_writer(numbers: &mut [f32]) -> impl FnMut(&[f64]) {
    numbers.fill(0.0);
    let mut slots = numbers.iter_mut();
    move |values| {
        values.iter().zip(&mut slots).for_each(|(value, slot)| *slot = clamp_observation(*value))
    }
}
