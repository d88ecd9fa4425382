//! Collects distinct views of a calibration board, and reports the picture areas that they miss.

use botfield_core::statistics::median;
use botfield_core::{Error, Result, Vec2};
use image::GrayImage;

use super::corners::{BoardDetector, Correspondences};
use crate::calibrate::CalibrationBoard;

/// The most views that are kept. More add time, and no accuracy.
const MAX_VIEWS: usize = 40;
/// Two views whose points are closer than this fraction of the picture's width are redundant.
const MIN_VIEW_DISTANCE: f64 = 0.015;
/// How close to the picture's edge a point must be to cover it, as a fraction of each side.
const EDGE_BAND: f64 = 0.17;
const PICTURE_PARTS: [[&str; 3]; 3] = [
    ["top left corner", "top edge", "top right corner"],
    ["left edge", "middle", "right edge"],
    ["bottom left corner", "bottom edge", "bottom right corner"],
];
/// A board is still if it moved by less than this fraction of the least distance between views.
const MAX_STILL_MOTION: f64 = 0.25;
/// Points of two views that are this close on the board, in squares, are the same point.
const SAME_POINT_SQUARES: f64 = 0.05;

/// The board's points in one picture.
#[derive(Clone)]
pub(super) struct BoardView {
    pub name: String,
    pub size: (u32, u32),
    pub points: Correspondences,
}

/// The views of a calibration board from which intrinsics are fitted.
pub struct CalibrationViews {
    detector: BoardDetector,
    pub(super) board_views: Vec<BoardView>,
    /// The points in the previous picture that showed the board.
    previous: Correspondences,
}

impl CalibrationViews {
    /// Starts an empty collection for `board`.
    pub fn new(board: CalibrationBoard) -> Result<Self> {
        Ok(Self {
            detector: BoardDetector::new(board)?,
            board_views: Vec::new(),
            previous: Correspondences::new(),
        })
    }

    /// Returns how many views have been kept.
    pub fn view_count(&self) -> usize {
        self.board_views.len()
    }

    /// Adds a picture if it gives a new view, and returns whether it shows the board at all.
    ///
    /// A moving board blurs and shears, so with `only_still` it must be where it was last seen.
    pub fn add(&mut self, name: String, picture: &GrayImage, only_still: bool) -> Result<bool> {
        let size = picture.dimensions();
        let Some(points) = self.detector.find(picture)? else { return Ok(false) };
        let min_distance = MIN_VIEW_DISTANCE * f64::from(size.0);
        let previous = std::mem::replace(&mut self.previous, points.clone());
        let is_steady =
            !only_still || distance(&points, &previous) < min_distance * MAX_STILL_MOTION;
        let is_new = |board_view: &BoardView| {
            board_view.size != size || distance(&points, &board_view.points) > min_distance
        };
        if is_steady && self.board_views.iter().all(is_new) {
            self.board_views.push(BoardView { name, size, points });
        }
        if self.board_views.len() > MAX_VIEWS {
            let nearest = |index: usize| {
                let earlier = self.board_views[..index].iter();
                earlier
                    .map(|board_view| distance(&board_view.points, &self.board_views[index].points))
                    .fold(f64::INFINITY, f64::min)
            };
            let gaps = (0..self.board_views.len()).map(|index| (index, nearest(index)));
            let most_redundant =
                gaps.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index);
            self.board_views.remove(most_redundant);
        }
        Ok(true)
    }

    fn most_common_size(&self) -> (u32, u32) {
        let sizes = || self.board_views.iter().map(|board_view| board_view.size);
        sizes().max_by_key(|size| sizes().filter(|other| other == size).count()).unwrap_or((1, 1))
    }

    /// Returns the views that have the most common picture size.
    pub(super) fn usual_views(&self) -> impl Iterator<Item = &BoardView> {
        let size = self.most_common_size();
        self.board_views.iter().filter(move |board_view| board_view.size == size)
    }

    /// Returns the picture size that over two thirds of the views have, and fails if there is none.
    pub(super) fn size(&self) -> Result<(u32, u32)> {
        let common = self.most_common_size();
        let count = self.usual_views().count();
        match self.board_views.iter().find(|board_view| board_view.size != common) {
            Some(BoardView { name, size: (width, height), .. })
                if 3 * count <= 2 * self.view_count() =>
            {
                let cause = format!(
                    "it is {width}×{height}, and {count} of the {} views are {}×{}",
                    self.view_count(),
                    common.0,
                    common.1
                );
                Err(Error::input(cause)
                    .with_subject(name)
                    .hint("use pictures from one camera at one resolution, as it saved them"))
            }
            _ => Ok(common),
        }
    }

    /// Returns a similar board that the picture does show, and that the user may have meant.
    pub fn similar_board(&self, picture: &GrayImage) -> Option<CalibrationBoard> {
        self.detector.similar_board(picture)
    }

    /// Returns the names of the parts of the picture that no view reaches.
    pub fn uncovered(&self) -> Vec<&'static str> {
        let (width, height) = self.most_common_size();
        let mut parts = PICTURE_PARTS.map(|row| row.map(Some));
        for (_, pixel) in self.usual_views().flat_map(|board_view| &board_view.points) {
            let fractions = pixel.0 / Vec2::new(width.into(), height.into());
            let [column, row] = fractions.to_array().map(|fraction| {
                usize::from(fraction > EDGE_BAND) + usize::from(fraction > 1.0 - EDGE_BAND)
            });
            parts[row][column] = None;
        }
        parts.into_iter().flatten().flatten().collect()
    }
}

/// Returns the median distance in pixels between the points that two views share, or infinity if
/// they share under half.
fn distance(a: &Correspondences, b: &Correspondences) -> f64 {
    let gaps = a.iter().filter_map(|(place, pixel)| {
        let (_, other_pixel) =
            b.iter().find(|(other, _)| other.distance(*place) < SAME_POINT_SQUARES)?;
        Some(other_pixel.0.distance(pixel.0))
    });
    let gaps: Vec<f64> = gaps.collect();
    if gaps.len() * 2 < a.len().max(b.len()) { f64::INFINITY } else { median(gaps) }
}
