//! Detects a calibration board's corners in a picture, as board-to-pixel correspondences.
//!
//! A ChArUco board is a chessboard with a marker in each white square. A `warp` is the homography
//! from a marker's unit square to the picture.

use std::collections::BTreeMap;

use botfield_core::statistics::median;
use botfield_core::{Result, Vec2};
use image::GrayImage;

use crate::calibrate::board::{CalibrationBoard, CharucoLayout};
use crate::{
    Detection, Homography, MarkerDetector, PROBE_POINTS, Pixel, find_chessboard, refine_corner,
};

/// The fewest corners in a usable view. Fewer can't separate the board's pose from distortion.
const MIN_CORNERS: usize = 8;
/// A ChArUco corner is refined within this fraction of the white gap around its markers.
const GAP_CLEARANCE: f64 = 0.7;
/// A plain chessboard's corner is refined within this fraction of the way to the next corner.
const SPACING_CLEARANCE: f64 = 0.3;
/// How far apart two markers may put the corner between them, in marker sides.
const MAX_DISAGREEMENT: f64 = 0.2;

/// Points on the board, in squares to the right and down, each with its pixel.
pub(super) type Correspondences = Vec<(Vec2, Pixel)>;

pub(super) struct BoardDetector {
    board: CalibrationBoard,
    marker_detector: Option<MarkerDetector>,
}

impl BoardDetector {
    pub fn new(board: CalibrationBoard) -> Result<Self> {
        Ok(Self {
            board,
            marker_detector: board
                .markers
                .map(|(_, dictionary)| MarkerDetector::new(dictionary))
                .transpose()?,
        })
    }

    /// Returns the board's points in a picture, if enough of them are found.
    pub fn find(&mut self, picture: &GrayImage) -> Result<Option<Correspondences>> {
        let Some((marker_detector, (marker, _))) =
            self.marker_detector.as_mut().zip(self.board.markers)
        else {
            return find_plain_chessboard(picture, self.board.columns - 1, self.board.rows - 1);
        };
        let ids: Vec<u32> =
            (0..self.board.white_squares(CharucoLayout::MarkerFirst).count() as u32).collect();
        let found = marker_detector.find_all(picture, &ids)?;
        let size = marker / self.board.square;
        // Boards begin with either colour, so take the layout under which more markers agree.
        let layouts = [CharucoLayout::BlackFirst, CharucoLayout::MarkerFirst]
            .map(|layout| junctions(self.board, layout, size, &found));
        let junctions = layouts.into_iter().max_by_key(Vec::len).unwrap_or_default();
        let mut points = Correspondences::new();
        let mut markers = BTreeMap::new();
        let mut sizes = Vec::new();
        for Junction { place, pixel, neighbours } in junctions {
            // The white gap between a marker and the edge of its square, in pixels.
            let gap = neighbours[0].warp.extent().min(neighbours[1].warp.extent()).min_element()
                * (1.0 / size - 1.0)
                / 2.0;
            let Some(corner) = refine_corner(picture, pixel, GAP_CLEARANCE * gap)? else {
                continue;
            };
            points.push((place, corner));
            // The corner is half a square from a marker's centre on each axis, so its two
            // coordinates add up to one square. The reciprocal is the marker's side in squares.
            sizes.extend(
                neighbours.map(|neighbour| 1.0 / neighbour.warp.point(corner).abs().element_sum()),
            );
            markers.extend(neighbours.map(|BoardMarker { id, centre, warp }| (id, (centre, warp))));
        }
        let has_enough = points.len() >= MIN_CORNERS && spans_rows_and_columns(&points);
        // Points on the markers are added, since they reach farther out than the corners. A ruler
        // gives the markers' size to only a percent or two, so it is measured in the picture.
        let size = median(sizes);
        let probes = |(centre, warp): (Vec2, Homography)| {
            PROBE_POINTS.map(|probe| (centre + probe * size, warp.pixel(probe)))
        };
        points.extend(markers.into_values().flat_map(probes));
        Ok(has_enough.then_some(points))
    }

    /// Returns the board with a common miscount corrected, if the picture shows that board. People
    /// swap a ChArUco board's columns and rows, and count a chessboard's squares for its corners.
    pub fn similar_board(&self, picture: &GrayImage) -> Option<CalibrationBoard> {
        let CalibrationBoard { columns, rows, markers, .. } = self.board;
        let (columns, rows) =
            if markers.is_some() { (rows, columns) } else { (columns - 1, rows - 1) };
        let board = CalibrationBoard { columns, rows, ..self.board };
        BoardDetector::new(board).ok()?.find(picture).ok()?.map(|_| board)
    }
}

fn find_plain_chessboard(
    picture: &GrayImage,
    columns: usize,
    rows: usize,
) -> Result<Option<Correspondences>> {
    let Some(corners) = find_chessboard(picture, columns, rows)? else { return Ok(None) };
    let refined = corners.iter().enumerate().map(|(index, corner)| {
        let others = corners.iter().enumerate().filter(|(other, _)| *other != index);
        let spacing =
            others.map(|(_, other)| other.0.distance(corner.0)).fold(f64::INFINITY, f64::min);
        let place = Vec2::new((index % columns) as f64, (index / columns) as f64);
        Ok(refine_corner(picture, *corner, SPACING_CLEARANCE * spacing)?
            .map(|corner| (place, corner)))
    });
    let points: Correspondences = refined.filter_map(Result::transpose).collect::<Result<_>>()?;
    Ok((points.len() >= MIN_CORNERS).then_some(points))
}

/// A marker that was detected on a ChArUco board.
#[derive(Clone, Copy)]
struct BoardMarker {
    id: u32,
    /// The marker's centre on the board, in squares.
    centre: Vec2,
    warp: Homography,
}

/// A chessboard corner between two markers, which agree on where it is.
struct Junction {
    place: Vec2,
    pixel: Pixel,
    neighbours: [BoardMarker; 2],
}

/// Predicts the corners between diagonally adjacent markers. `size` is a marker's side, in squares.
fn junctions(
    board: CalibrationBoard,
    layout: CharucoLayout,
    size: f64,
    found: &[Detection],
) -> Vec<Junction> {
    let in_squares = board.white_squares(layout).zip(0..).filter_map(|((column, row), id)| {
        let marker = found.iter().find(|found| found.id == id)?;
        let centre = Vec2::new(column as f64, row as f64) + 0.5;
        Some(((column, row), BoardMarker { id, centre, warp: marker.warp }))
    });
    let markers: BTreeMap<_, _> = in_squares.collect();
    let diagonal_pairs = markers.iter().flat_map(|(&(column, row), upper)| {
        let lower =
            [column.wrapping_sub(1), column + 1].map(|column| markers.get(&(column, row + 1)));
        lower.into_iter().flatten().map(|lower| [*upper, *lower])
    });
    let junction = |neighbours: [BoardMarker; 2]| {
        let place = (neighbours[0].centre + neighbours[1].centre) / 2.0;
        let [a, b] =
            neighbours.map(|neighbour| neighbour.warp.pixel((place - neighbour.centre) / size).0);
        let agree = a.distance(b) < MAX_DISAGREEMENT * neighbours[0].warp.extent().max_element();
        agree.then_some(Junction { place, pixel: Pixel((a + b) / 2.0), neighbours })
    };
    diagonal_pairs.filter_map(junction).collect()
}

fn spans_rows_and_columns(points: &Correspondences) -> bool {
    let Some((first, _)) = points.first() else { return false };
    (0..2).all(|axis| points.iter().any(|(place, _)| place[axis] != first[axis]))
}
