//! Searches a whole picture for blobs: things that have a ball's colour and about its size.

use std::ops::RangeInclusive;

use botfield_core::statistics::median;
use botfield_core::{Chroma, Vec2};

use super::colour_model::{ColourMatch, ColourModel};
use super::edges::{EdgeFinder, Ellipse, chroma_at};
use super::seeds;
use super::shape_fit::{self, Shape, ShapeFit};
use crate::Frame;

/// The measured radius over the expected one, for a blob that is the ball's size.
pub(crate) const SCALE_RANGE: RangeInclusive<f64> = 0.82..=1.16;
/// The most outlines that are fitted in one search, beside two for each expected ball. This bounds
/// the time that a picture full of the ball's colour takes. The likeliest seeds go first.
const MAX_FITS: usize = 20;
/// A seed this many radii from an expected ball goes before all others.
const EXPECTED_DISTANCE: f64 = 1.0;
/// A seed this many radii from the centre of a fitted ball belongs to it.
const CLAIMED_DISTANCE: f64 = 1.3;
/// A seed this many radii from one that showed no ball would show none either.
const TRIED_DISTANCE: f64 = 0.8;
/// Two balls can't be nearer than 2 radii. Nearer than this, they are fits of the same one.
const MIN_SEPARATION: f64 = 1.5;
/// A ball's colour is measured this many radii out, between its highlight and its dark rim.
const COLOUR_DISTANCE: f64 = 0.6;

/// Something that has a ball's colour.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Blob {
    /// The centre of the ball that it would be, in pixels.
    pub centre: Vec2,
    /// The radius, in pixels.
    pub radius: f64,
    /// The middle of the part that is seen, in pixels.
    pub seen_at: Vec2,
    pub shape: Shape,
    /// The measured radius over the expected one.
    pub scale: f64,
    pub rgb: [f64; 3],
    pub is_overexposed: bool,
}

impl Blob {
    /// Whether the two would overlap if they were balls.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.centre.distance(other.centre) < MIN_SEPARATION * self.radius.midpoint(other.radius)
    }

    /// Returns the fraction of a ball's outline that it shows.
    fn completeness(&self) -> f64 {
        match self.shape {
            Shape::Round | Shape::Smeared => 1.0,
            Shape::Arc(turns) => turns,
            Shape::Irregular => 0.0,
        }
    }
}

/// What a search looks for.
pub(crate) struct BlobSearch<'a> {
    pub model: &'a ColourModel,
    /// The ball's typical radius in the picture, in pixels.
    pub radius: f64,
    /// Returns the outline of a ball whose centre is at a pixel, or `None` if none can be there.
    pub outline_at: &'a dyn Fn(Vec2) -> Option<Ellipse>,
    /// The pixels at which balls are expected.
    pub expected: &'a [Vec2],
}

impl BlobSearch<'_> {
    /// Returns the blobs of a frame, the most complete first. None overlaps another.
    pub fn run(&self, frame: &Frame) -> Vec<Blob> {
        let Some(chroma) = &frame.chroma else { return Vec::new() };
        let mut seeds = seeds::find(&frame.picture, chroma, self.model, self.radius);
        seeds.sort_by_cached_key(|seed| {
            let is_near = |at: &Vec2| at.distance(seed.at) < EXPECTED_DISTANCE * self.radius;
            std::cmp::Reverse((self.expected.iter().any(is_near), seed.has_true_hue, seed.score))
        });
        let mut blobs = Vec::new();
        let mut searched: Vec<(Vec2, f64)> = Vec::new();
        for seed in seeds {
            if searched.len() >= MAX_FITS + 2 * self.expected.len() {
                break;
            }
            if searched.iter().any(|(at, reach)| at.distance_squared(seed.at) < reach * reach) {
                continue;
            }
            let Some(from) = (self.outline_at)(seed.at) else { continue };
            let fit = shape_fit::fit(&EdgeFinder::new(chroma, seed.at), from);
            let radius = from.radius() * fit.scale;
            let claimed = CLAIMED_DISTANCE * radius;
            searched.push(match fit.shape {
                Shape::Irregular => (seed.at, TRIED_DISTANCE * radius),
                _ => (fit.outline.centre, claimed),
            });
            blobs.extend(self.measure(frame, chroma, &fit));
        }
        blobs.sort_by(|a, b| b.completeness().total_cmp(&a.completeness()));
        let mut distinct: Vec<Blob> = Vec::new();
        for blob in blobs {
            if !distinct.iter().any(|kept| kept.overlaps(&blob)) {
                distinct.push(blob);
            }
        }
        distinct
    }

    /// Measures the colour of a fitted shape, and returns it as a blob if that is the ball's.
    fn measure(&self, frame: &Frame, chroma: &Chroma, fit: &ShapeFit) -> Option<Blob> {
        let ShapeFit { outline, shape, scale, ref seen_rays } = *fit;
        let mut pixels: Vec<Vec2> =
            seen_rays.iter().map(|ray| outline.pixel(*ray * COLOUR_DISTANCE * scale)).collect();
        if pixels.is_empty() {
            pixels.push(outline.centre);
        }
        let colours = pixels.iter().filter_map(|pixel| {
            let luma =
                frame.picture.get_pixel_checked((pixel.x + 0.5) as u32, (pixel.y + 0.5) as u32)?;
            let [blue, red] = chroma_at(chroma, *pixel).to_array();
            Some(Chroma::to_rgb([luma[0].into(), blue, red]))
        });
        let colours = Some(colours.collect::<Vec<_>>()).filter(|colours| !colours.is_empty())?;
        let rgb = [0, 1, 2].map(|channel| median(colours.iter().map(|rgb| rgb[channel])));
        let agreement = self.model.compare(rgb, 0.0);
        (agreement != ColourMatch::Different).then(|| Blob {
            centre: outline.centre,
            radius: outline.radius() * scale,
            seen_at: pixels.iter().sum::<Vec2>() / pixels.len() as f64,
            shape,
            scale,
            rgb,
            is_overexposed: agreement == ColourMatch::Overexposed,
        })
    }
}
