//! Finds a board's known points in a picture.

use std::collections::BTreeMap;

use botfield_core::statistics::median;
use botfield_core::{Result, Vec2};
use image::GrayImage;

use crate::calibrate::board::{CalibrationBoard, Layout};
use crate::{Detection, PROBES, Pixel, Search, Warp, find_chessboard, refine_corner};

/// Fewer don't tell a board's pose from the lens's bending.
const MIN_CORNERS: usize = 8;

/// Points on the board, in squares to the right and down, and where a picture shows them.
pub(super) type Points = Vec<(Vec2, Pixel)>;

pub(super) struct Finder {
    board: CalibrationBoard,
    search: Option<Search>,
}

impl Finder {
    pub fn new(board: CalibrationBoard) -> Result<Self> {
        Ok(Self {
            board,
            search: board.markers.map(|(_, dictionary)| Search::new(dictionary)).transpose()?,
        })
    }

    pub fn find(&mut self, picture: &GrayImage) -> Result<Option<Points>> {
        let Some((search, (marker, _))) = self.search.as_mut().zip(self.board.markers) else {
            return chessboard(picture, self.board.columns - 1, self.board.rows - 1);
        };
        let ids: Vec<u32> =
            (0..self.board.white_squares(Layout::MarkerFirst).count() as u32).collect();
        let (found, size) = (search.all_of(picture, &ids)?, marker / self.board.square);
        let layouts = [Layout::BlackFirst, Layout::MarkerFirst]
            .map(|layout| junctions(self.board, layout, size, &found));
        let junctions = layouts.into_iter().max_by_key(Vec::len).unwrap_or_default();
        let (mut points, mut markers, mut sizes) = (Points::new(), BTreeMap::new(), Vec::new());
        for Junction { place, pixel, sides } in junctions {
            let gap = sides[0].2.extent().min(sides[1].2.extent()).min_element()
                * (1.0 / size - 1.0)
                / 2.0;
            let Some(corner) = refine_corner(picture, pixel, 0.7 * gap)? else { continue };
            points.push((place, corner));
            sizes.extend(sides.map(|(_, _, warp)| 1.0 / warp.point(corner).abs().element_sum()));
            markers.extend(sides.map(|(id, centre, warp)| (id, (centre, warp))));
        }
        let has_enough = points.len() >= MIN_CORNERS && spans_two_ways(&points);
        // The markers reach farther out than the corners between them. A ruler gives their size to
        // only a percent or two, so it is taken from the picture.
        let size = median(sizes);
        let probes = |(centre, warp): (Vec2, Warp)| {
            PROBES.map(|probe| (centre + probe * size, warp.pixel(probe)))
        };
        points.extend(markers.into_values().flat_map(probes));
        Ok(has_enough.then_some(points))
    }

    /// The same board with its size miscounted in one of the usual ways, if that is in the picture.
    pub fn lookalike(&self, picture: &GrayImage) -> Option<CalibrationBoard> {
        let CalibrationBoard { columns, rows, markers, .. } = self.board;
        let (columns, rows) =
            if markers.is_some() { (rows, columns) } else { (columns - 1, rows - 1) };
        let board = CalibrationBoard { columns, rows, ..self.board };
        Finder::new(board).ok()?.find(picture).ok()?.map(|_| board)
    }
}

fn chessboard(picture: &GrayImage, columns: usize, rows: usize) -> Result<Option<Points>> {
    let Some(corners) = find_chessboard(picture, columns, rows)? else { return Ok(None) };
    let refined = corners.iter().enumerate().map(|(index, corner)| {
        let others = corners.iter().enumerate().filter(|(other, _)| *other != index);
        let spacing =
            others.map(|(_, other)| other.0.distance(corner.0)).fold(f64::INFINITY, f64::min);
        let place = Vec2::new((index % columns) as f64, (index / columns) as f64);
        Ok(refine_corner(picture, *corner, 0.3 * spacing)?.map(|corner| (place, corner)))
    });
    let points: Points = refined.filter_map(Result::transpose).collect::<Result<_>>()?;
    Ok((points.len() >= MIN_CORNERS).then_some(points))
}

/// A corner between two markers, which agree on where it is.
struct Junction {
    place: Vec2,
    pixel: Pixel,
    /// Each marker's id and centre.
    sides: [(u32, Vec2, Warp); 2],
}

/// `size` is a marker's, in squares.
fn junctions(
    board: CalibrationBoard,
    layout: Layout,
    size: f64,
    found: &[Detection],
) -> Vec<Junction> {
    let in_squares = board.white_squares(layout).zip(0..).filter_map(|((column, row), id)| {
        let marker = found.iter().find(|found| found.id == id)?;
        Some(((column, row), (id, Vec2::new(column as f64, row as f64) + 0.5, marker.warp)))
    });
    let markers: BTreeMap<_, _> = in_squares.collect();
    let below = markers.iter().flat_map(|(&(column, row), upper)| {
        let lower =
            [column.wrapping_sub(1), column + 1].map(|column| markers.get(&(column, row + 1)));
        lower.into_iter().flatten().map(|lower| [*upper, *lower])
    });
    let junction = |sides: [(u32, Vec2, Warp); 2]| {
        let place = (sides[0].1 + sides[1].1) / 2.0;
        let [a, b] = sides.map(|(_, centre, warp)| warp.pixel((place - centre) / size).0);
        let agree = a.distance(b) < 0.2 * sides[0].2.extent().max_element();
        agree.then_some(Junction { place, pixel: Pixel((a + b) / 2.0), sides })
    };
    below.filter_map(junction).collect()
}

fn spans_two_ways(points: &Points) -> bool {
    (0..2).all(|axis| points.iter().any(|(place, _)| place[axis] != points[0].0[axis]))
}
