//! Chessboard detection and sub-pixel corner refinement.

use image::GrayImage;
use opencv::core::{
    Mat, Point2f, Size, TermCriteria, TermCriteria_COUNT, TermCriteria_EPS, Vector,
};
use opencv::imgproc::{INTER_AREA, corner_sub_pix, resize};

opencv::opencv_branch_5! { use opencv::objdetect as boards; }
opencv::not_opencv_branch_5! { use opencv::calib3d as boards; }

use botfield_core::Vec2;

use super::error::{AdapterError, Result};
use super::mat::{as_mat, grey_image};
use super::setup::configure;
use crate::Pixel;

/// The longest side, in pixels, of the picture that the slow second search gets. More would find a
/// smaller pale board, but slow down each live frame that shows none.
const THOROUGH_SIDE: u32 = 960;
/// A picture whose shorter side has fewer pixels than this isn't searched.
const MIN_SIDE: u32 = 32;
/// The most iterations of sub-pixel refinement.
const MAX_REFINEMENT_STEPS: i32 = 40;
/// Refinement stops once a corner moves by less than this.
const CONVERGED_PIXELS: f64 = 0.005;
/// The least half side of the refinement's window, in pixels.
const MIN_HALF_WINDOW: f64 = 2.0;
/// The largest half side of that window, in pixels.
const MAX_HALF_WINDOW: f64 = 12.0;
/// The pixels that must remain between that window and the picture's edge.
const EDGE_MARGIN: f64 = 3.0;

/// Returns a chessboard's unrefined inner corners row by row, if the whole board is in view.
pub(crate) fn find_chessboard(
    picture: &GrayImage,
    columns: usize,
    rows: usize,
) -> Result<Option<Vec<Pixel>>> {
    configure();
    let size = Size::new(columns as i32, rows as i32);
    let search = |picture: &GrayImage, flags: i32| -> Result<Option<Vec<Pixel>>> {
        let mut corners = Vector::new();
        let flags = flags | boards::CALIB_CB_ADAPTIVE_THRESH;
        let is_found = picture.width().min(picture.height()) >= MIN_SIDE
            && boards::find_chessboard_corners(&as_mat(picture)?, size, &mut corners, flags)?;
        Ok(is_found.then(|| corners.iter().map(pixel).collect()))
    };
    let found = search(picture, boards::CALIB_CB_NORMALIZE_IMAGE | boards::CALIB_CB_FAST_CHECK)?;
    if found.is_some() {
        return Ok(found);
    }
    // The fast check also rejects a pale print. A search without it needs a small picture, since in
    // a large one it takes many seconds to give up on the noise of a plain wall.
    let shrink = f64::from(picture.width().max(picture.height()).div_ceil(THOROUGH_SIDE));
    if f64::from(picture.width().min(picture.height())) < shrink {
        return Ok(None);
    }
    let mut small = Mat::default();
    resize(&as_mat(picture)?, &mut small, Size::default(), 1.0 / shrink, 1.0 / shrink, INTER_AREA)?;
    let enlarged = |Pixel(corner): Pixel| Pixel((corner + 0.5) * shrink - 0.5);
    let no_extra_flags = 0;
    Ok(search(&grey_image(&small)?, no_extra_flags)?
        .map(|corners| corners.into_iter().map(enlarged).collect()))
}

/// Refines a corner near `guess` to sub-pixel accuracy. No other edge may be within `clearance`
/// pixels. Returns `None` if the corner is too near the picture's edge.
pub fn refine_corner(
    picture: &GrayImage,
    Pixel(guess): Pixel,
    clearance: f64,
) -> botfield_core::Result<Option<Pixel>> {
    let half_window = clearance.clamp(MIN_HALF_WINDOW, MAX_HALF_WINDOW);
    let size = Vec2::new(picture.width().into(), picture.height().into());
    if !(guess.min(size - guess).min_element() > half_window + EDGE_MARGIN && guess.is_finite()) {
        return Ok(None);
    }
    Ok(sub_pixel_corner(picture, guess, half_window as i32).map_err(AdapterError::from)?)
}

fn sub_pixel_corner(
    picture: &GrayImage,
    guess: Vec2,
    half_window: i32,
) -> opencv::Result<Option<Pixel>> {
    let mut corner = Vector::from_slice(&[Point2f::new(guess.x as f32, guess.y as f32)]);
    let criteria = TermCriteria::new(
        TermCriteria_COUNT + TermCriteria_EPS,
        MAX_REFINEMENT_STEPS,
        CONVERGED_PIXELS,
    )?;
    let window = Size::new(half_window, half_window);
    let no_dead_zone = Size::new(-1, -1);
    corner_sub_pix(&as_mat(picture)?, &mut corner, window, no_dead_zone, criteria)?;
    Ok(corner.iter().map(pixel).next())
}

fn pixel(point: Point2f) -> Pixel {
    Pixel(Vec2::new(point.x.into(), point.y.into()))
}
