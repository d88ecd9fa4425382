//! The views of a board that a lens is fitted to, and what they leave uncovered.

use botfield_core::statistics::median;
use botfield_core::{Error, Result, Vec2};
use image::GrayImage;

use super::corners::{Finder, Points};
use crate::calibrate::CalibrationBoard;

/// More add time, and no accuracy.
const MAX_VIEWS: usize = 40;
/// Two views whose points are closer than this share of the picture's width tell the same.
const ALIKE: f64 = 0.015;
/// How close to the picture's edge a point must be to cover it, in parts of each side.
const RIM: f64 = 0.17;
const PARTS: [[&str; 3]; 3] = [
    ["top left corner", "top edge", "top right corner"],
    ["left edge", "middle", "right edge"],
    ["bottom left corner", "bottom edge", "bottom right corner"],
];

#[derive(Clone)]
pub(super) struct Photo {
    pub name: String,
    pub size: (u32, u32),
    pub points: Points,
}

pub struct CalibrationViews {
    finder: Finder,
    pub(super) photos: Vec<Photo>,
    /// What the last picture showed.
    previous: Points,
}

impl CalibrationViews {
    pub fn new(board: CalibrationBoard) -> Result<Self> {
        Ok(Self { finder: Finder::new(board)?, photos: Vec::new(), previous: Points::new() })
    }

    pub fn views(&self) -> usize {
        self.photos.len()
    }

    /// Keeps a picture that shows the board in a new way, and returns whether it shows it at all.
    /// A board in a hand blurs and shears as it moves, so with `only_still` it must have rested.
    pub fn add(&mut self, name: String, picture: &GrayImage, only_still: bool) -> Result<bool> {
        let size = picture.dimensions();
        let Some(points) = self.finder.find(picture)? else { return Ok(false) };
        let (alike, previous) =
            (ALIKE * f64::from(size.0), std::mem::replace(&mut self.previous, points.clone()));
        let is_steady = !only_still || distance(&points, &previous) < alike / 4.0;
        let is_new = |photo: &Photo| photo.size != size || distance(&points, &photo.points) > alike;
        if is_steady && self.photos.iter().all(is_new) {
            self.photos.push(Photo { name, size, points });
        }
        if self.photos.len() > MAX_VIEWS {
            let nearest = |index: usize| {
                let earlier = self.photos[..index].iter();
                earlier
                    .map(|photo| distance(&photo.points, &self.photos[index].points))
                    .fold(f64::INFINITY, f64::min)
            };
            let gaps = (0..self.photos.len()).map(|index| (index, nearest(index)));
            let dullest = gaps.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index);
            self.photos.remove(dullest);
        }
        Ok(true)
    }

    fn usual_size(&self) -> (u32, u32) {
        let sizes = || self.photos.iter().map(|photo| photo.size);
        sizes().max_by_key(|size| sizes().filter(|other| other == size).count()).unwrap_or((1, 1))
    }

    /// Those of the size that most have.
    pub(super) fn usual_photos(&self) -> impl Iterator<Item = &Photo> {
        let size = self.usual_size();
        self.photos.iter().filter(move |photo| photo.size == size)
    }

    /// The size that a clear majority of the views have. Without one, either might be the camera's.
    pub(super) fn size(&self) -> Result<(u32, u32)> {
        let (usual, count) = (self.usual_size(), self.usual_photos().count());
        match self.photos.iter().find(|photo| photo.size != usual) {
            Some(Photo { name, size: (width, height), .. }) if 3 * count <= 2 * self.views() => {
                let cause = format!(
                    "it is {width}×{height}, and {count} of the {} views are {}×{}",
                    self.views(),
                    usual.0,
                    usual.1
                );
                Err(Error::input(cause)
                    .about(name)
                    .hint("use pictures from one camera at one resolution, as it saved them"))
            }
            _ => Ok(usual),
        }
    }

    /// A board that the picture does show, and that the user may have meant.
    pub fn lookalike(&self, picture: &GrayImage) -> Option<CalibrationBoard> {
        self.finder.lookalike(picture)
    }

    /// The parts of the picture that no view reaches.
    pub fn uncovered(&self) -> Vec<&'static str> {
        let (width, height) = self.usual_size();
        let mut parts = PARTS.map(|row| row.map(Some));
        for (_, pixel) in self.usual_photos().flat_map(|photo| &photo.points) {
            let shares = pixel.0 / Vec2::new(width.into(), height.into());
            let [column, row] = shares
                .to_array()
                .map(|share| usize::from(share > RIM) + usize::from(share > 1.0 - RIM));
            parts[row][column] = None;
        }
        parts.into_iter().flatten().flatten().collect()
    }
}

/// The pixels between the points that two views share. Endless if they share under half.
fn distance(a: &Points, b: &Points) -> f64 {
    let gaps = a.iter().filter_map(|(place, pixel)| {
        Some(b.iter().find(|other| other.0.distance(*place) < 0.05)?.1.0.distance(pixel.0))
    });
    let gaps: Vec<f64> = gaps.collect();
    if gaps.len() * 2 < a.len().max(b.len()) { f64::INFINITY } else { median(gaps) }
}
