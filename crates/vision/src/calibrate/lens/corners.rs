//! Detects a calibration board's corners in a picture, as board-to-pixel correspondences.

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

/// Points on the board, in squares to the right and down, each with its pixel.
pub(super) type Correspondences = Vec<(Vec2, Pixel)>;

pub(super) struct BoardDetector {
    board: CalibrationBoard,
    search: Option<MarkerDetector>,
}

impl BoardDetector {
    pub fn new(board: CalibrationBoard) -> Result<Self> {
        Ok(Self {
            board,
            search: board
                .markers
                .map(|(_, dictionary)| MarkerDetector::new(dictionary))
                .transpose()?,
        })
    }

    /// Returns the board's points in a picture, if enough of them are found.
    pub fn find(&mut self, picture: &GrayImage) -> Result<Option<Correspondences>> {
        let Some((search, (marker, _))) = self.search.as_mut().zip(self.board.markers) else {
            return chessboard(picture, self.board.columns - 1, self.board.rows - 1);
        };
        let ids: Vec<u32> =
            (0..self.board.white_squares(CharucoLayout::MarkerFirst).count() as u32).collect();
        let found = search.all_of(picture, &ids)?;
        let size = marker / self.board.square;
        let layouts = [CharucoLayout::BlackFirst, CharucoLayout::MarkerFirst]
            .map(|layout| junctions(self.board, layout, size, &found));
        let junctions = layouts.into_iter().max_by_key(Vec::len).unwrap_or_default();
        let mut points = Correspondences::new();
        let mut markers = BTreeMap::new();
        let mut sizes = Vec::new();
        for Junction { place, pixel, sides } in junctions {
            let gap = sides[0].warp.extent().min(sides[1].warp.extent()).min_element()
                * (1.0 / size - 1.0)
                / 2.0;
            let Some(corner) = refine_corner(picture, pixel, 0.7 * gap)? else { continue };
            points.push((place, corner));
            sizes.extend(sides.map(|side| 1.0 / side.warp.point(corner).abs().element_sum()));
            markers.extend(sides.map(|BoardMarker { id, centre, warp }| (id, (centre, warp))));
        }
        let has_enough = points.len() >= MIN_CORNERS && spans_two_ways(&points);
        // Points on the markers are added, since they reach farther out than the corners. A ruler
        // gives the markers' size to only a percent or two, so it is measured in the picture.
        let size = median(sizes);
        let probes = |(centre, warp): (Vec2, Homography)| {
            PROBE_POINTS.map(|probe| (centre + probe * size, warp.pixel(probe)))
        };
        points.extend(markers.into_values().flat_map(probes));
        Ok(has_enough.then_some(points))
    }

    /// Returns the board with a common miscount of its size corrected, if the picture shows that.
    pub fn similar_board(&self, picture: &GrayImage) -> Option<CalibrationBoard> {
        let CalibrationBoard { columns, rows, markers, .. } = self.board;
        let (columns, rows) =
            if markers.is_some() { (rows, columns) } else { (columns - 1, rows - 1) };
        let board = CalibrationBoard { columns, rows, ..self.board };
        BoardDetector::new(board).ok()?.find(picture).ok()?.map(|_| board)
    }
}

fn chessboard(picture: &GrayImage, columns: usize, rows: usize) -> Result<Option<Correspondences>> {
    let Some(corners) = find_chessboard(picture, columns, rows)? else { return Ok(None) };
    let refined = corners.iter().enumerate().map(|(index, corner)| {
        let others = corners.iter().enumerate().filter(|(other, _)| *other != index);
        let spacing =
            others.map(|(_, other)| other.0.distance(corner.0)).fold(f64::INFINITY, f64::min);
        let place = Vec2::new((index % columns) as f64, (index / columns) as f64);
        Ok(refine_corner(picture, *corner, 0.3 * spacing)?.map(|corner| (place, corner)))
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
    sides: [BoardMarker; 2],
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
    let below = markers.iter().flat_map(|(&(column, row), upper)| {
        let lower =
            [column.wrapping_sub(1), column + 1].map(|column| markers.get(&(column, row + 1)));
        lower.into_iter().flatten().map(|lower| [*upper, *lower])
    });
    let junction = |sides: [BoardMarker; 2]| {
        let place = (sides[0].centre + sides[1].centre) / 2.0;
        let [a, b] = sides.map(|side| side.warp.pixel((place - side.centre) / size).0);
        let agree = a.distance(b) < 0.2 * sides[0].warp.extent().max_element();
        agree.then_some(Junction { place, pixel: Pixel((a + b) / 2.0), sides })
    };
    below.filter_map(junction).collect()
}

fn spans_two_ways(points: &Correspondences) -> bool {
    (0..2).all(|axis| points.iter().any(|(place, _)| place[axis] != points[0].0[axis]))
}
