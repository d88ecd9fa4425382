//! What the observations of all games share.

use botfield_core::{ObservationKind, Vec2, team_letter};

/// Pixels a side of a picture of the whole field, unless another size is asked for.
const FULL_SIDE: usize = 400;

/// Of a picture of the whole field, or 0 for a vector.
pub(super) fn picture_side(sight: ObservationKind) -> usize {
    match sight {
        ObservationKind::Picture(side) => side.unwrap_or(FULL_SIDE),
        ObservationKind::Vector => 0,
    }
}

/// Such as `b_0`, where the units go team by team.
pub(super) fn agent_name(unit: usize, per_team: usize) -> String {
    format!("{}_{}", team_letter(unit / per_team).to_ascii_lowercase(), unit % per_team)
}

/// How far a vector goes along `heading`, and to the left of it.
#[inline]
pub(super) fn ahead_and_left(heading: Vec2, vector: Vec2) -> [f64; 2] {
    [vector.dot(heading), heading.perp_dot(vector)]
}

#[inline]
pub(super) fn clamped(value: f64) -> f32 {
    (value as f32).clamp(-1.0, 1.0)
}

/// Clears `numbers`, and returns what fills them in order.
#[inline]
pub(super) fn filler(numbers: &mut [f32]) -> impl FnMut(&[f64]) {
    numbers.fill(0.0);
    let mut slots = numbers.iter_mut();
    move |values| values.iter().zip(&mut slots).for_each(|(value, slot)| *slot = clamped(*value))
}
