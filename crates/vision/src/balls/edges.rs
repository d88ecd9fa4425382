//! Finds the edge of a coloured thing along rays, to a fraction of a pixel.
//!
//! Edges are found in the chroma alone, which markers, lines and shadows hardly change. Lengths
//! along a ray are in radii of the ball.

use botfield_core::statistics::median;
use botfield_core::{Chroma, Vec2};

/// How much a colour's distance to the side of the seed's counts against it. Higher parts a ball
/// from a patch of a similar hue, but also from its own overexposed side.
const HUE_PENALTY: f64 = 0.75;
/// The least drop in strength that is an edge, as a fraction of the seed's strength.
const MIN_DROP: f64 = 0.3;
/// An edge ends where its slope falls to this fraction of its steepest.
const SLOPE_CUTOFF: f64 = 0.3;
/// An edge further out is preferred if it is this steep, compared with the steepest. The inner one
/// is then the border of some light on the ball.
const OUTER_EDGE_SLOPE: f64 = 0.5;
/// The distance between two samples of a ray.
const STEP: f64 = 0.1;
/// Where the search for an edge near the expected outline begins, and how many samples it takes.
const NEAR_START: f64 = 0.45;
const NEAR_SAMPLES: usize = 12;
/// The samples of a ray from a seed, which may have to cross the whole ball.
const FAR_SAMPLES: usize = 24;
/// A ball is filled with its colour for at least this many samples inside its edge. A ring is not.
const FILLED_SAMPLES: usize = 3;
/// Colour spills out of an outline where, this far from the centre, it is stronger than the floor's
/// by this fraction of the seed's.
const SPILL_DISTANCE: f64 = 1.4;
const MAX_SPILL: f64 = 0.3;

/// The outline of a ball in a picture, which is a circle only on the camera's axis.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Ellipse {
    /// The centre, in pixels.
    pub centre: Vec2,
    /// The images of two perpendicular radii of the ball, in pixels.
    pub axes: [Vec2; 2],
}

impl Ellipse {
    pub fn circle(centre: Vec2, radius: f64) -> Self {
        Self { centre, axes: [Vec2::X * radius, Vec2::Y * radius] }
    }

    /// Returns the pixel that lies `offset` radii from the centre.
    pub fn pixel(&self, offset: Vec2) -> Vec2 {
        self.centre + self.axes[0] * offset.x + self.axes[1] * offset.y
    }

    pub fn moved(self, offset: Vec2) -> Self {
        Self { centre: self.pixel(offset), ..self }
    }

    /// Returns the radius of a circle of the same area, in pixels.
    pub fn radius(&self) -> f64 {
        self.axes[0].perp_dot(self.axes[1]).abs().sqrt()
    }
}

/// Returns the blue and red differences at a pixel, interpolated bilinearly.
pub(super) fn chroma_at(Chroma { blue, red }: &Chroma, pixel: Vec2) -> Vec2 {
    let (width, height) = (blue.width() as usize, blue.height() as usize);
    let at = ((pixel - 0.5) / 2.0).max(Vec2::ZERO);
    let (column, row) = ((at.x as usize).min(width - 1), (at.y as usize).min(height - 1));
    let right = (column + 1).min(width - 1);
    let below = (row + 1).min(height - 1);
    let sample = |index: usize| Vec2::new(blue.as_raw()[index].into(), red.as_raw()[index].into());
    let across = at.x - column as f64;
    let along_row =
        |row: usize| sample(row * width + column).lerp(sample(row * width + right), across);
    along_row(row).lerp(along_row(below), at.y - row as f64) - f64::from(Chroma::NEUTRAL)
}

/// Finds the edges of the colour that one seed has.
pub(super) struct EdgeFinder<'a> {
    chroma: &'a Chroma,
    /// The unit vector of the seed's chroma.
    direction: Vec2,
    /// The length of the seed's chroma, in levels.
    level: f64,
}

impl<'a> EdgeFinder<'a> {
    pub fn new(chroma: &'a Chroma, seed: Vec2) -> Self {
        let colour = chroma_at(chroma, seed);
        Self { chroma, direction: colour.normalize_or_zero(), level: colour.length() }
    }

    /// Returns how strongly a pixel shows the seed's colour. It is linear in how much of the pixel
    /// the ball covers, and for how long, so blur leaves the middle of an edge in its place.
    fn strength(&self, pixel: Vec2) -> f64 {
        let colour = chroma_at(self.chroma, pixel);
        colour.dot(self.direction) - HUE_PENALTY * colour.perp_dot(self.direction).abs()
    }

    fn profile<const N: usize>(&self, from: &Ellipse, ray: Vec2, start: f64) -> [f64; N] {
        std::array::from_fn(|index| self.strength(from.pixel(ray * (start + STEP * index as f64))))
    }

    /// Returns the distance from the seed, at the centre of `from`, to the first edge along `ray`.
    pub fn first_edge(&self, from: &Ellipse, ray: Vec2) -> Option<f64> {
        let profile: [f64; FAR_SAMPLES] = self.profile(from, ray, 0.0);
        let floor = profile.into_iter().fold(self.level, f64::min).max(0.0);
        if self.level - floor < MIN_DROP * self.level {
            return None;
        }
        Some(STEP * crossing(&profile, self.level.midpoint(floor))?)
    }

    /// Returns along how many of `rays` the colour goes on beyond an outline of `scale` radii.
    pub fn count_spills(&self, outline: &Ellipse, scale: f64, rays: &[Vec2]) -> usize {
        let outside =
            rays.iter().map(|ray| self.strength(outline.pixel(*ray * scale * SPILL_DISTANCE)));
        let outside: Vec<f64> = outside.collect();
        let floor = median(outside.iter().copied()).max(0.0);
        outside
            .iter()
            .filter(|strength| *strength - floor > MAX_SPILL * (self.level - floor))
            .count()
    }

    /// Returns the distance to the middle of the ball's edge near `outline`, along `ray`. Its two
    /// sides are measured on this ray alone, so shading and uneven light don't shift it.
    pub fn edge_near(&self, outline: &Ellipse, ray: Vec2) -> Option<f64> {
        let profile: [f64; NEAR_SAMPLES] = self.profile(outline, ray, NEAR_START);
        let drop = |index: usize| profile[index] - profile[index + 1];
        let greatest_drop = (0..NEAR_SAMPLES - 1).map(drop).fold(0.0, f64::max);
        let mut steepest =
            (0..NEAR_SAMPLES - 1).rfind(|index| drop(*index) > OUTER_EDGE_SLOPE * greatest_drop)?;
        while steepest > 0 && drop(steepest - 1) > drop(steepest) {
            steepest -= 1;
        }
        let is_steep = |index: &usize| drop(*index) > SLOPE_CUTOFF * drop(steepest);
        let first = (0..steepest).rev().take_while(is_steep).last().unwrap_or(steepest);
        let last = (steepest..NEAR_SAMPLES - 1).take_while(is_steep).last()? + 1;
        let (inside, outside) = (profile[first], profile[last]);
        let middle = first as f64 + crossing(&profile[first..=last], inside.midpoint(outside))?;
        let within = profile[(middle.round() as usize).saturating_sub(FILLED_SAMPLES)];
        let beyond = profile[last..].iter().copied().fold(outside, f64::min).max(0.0);
        let is_edge = within - beyond >= MIN_DROP * self.level;
        is_edge.then_some(NEAR_START + STEP * middle)
    }
}

/// Returns the fractional index at which `profile` first falls through `level`.
fn crossing(profile: &[f64], level: f64) -> Option<f64> {
    let index = profile.windows(2).position(|pair| pair[0] >= level && pair[1] < level)?;
    Some(index as f64 + (profile[index] - level) / (profile[index] - profile[index + 1]))
}
