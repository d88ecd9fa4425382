//! `botfield detect`: prints the markers in each frame of a picture, a video or a live camera.

use std::collections::BTreeSet;
use std::fmt;

use botfield_arena::site::{CameraSource, Dictionary};
use botfield_core::Result;
use botfield_vision::{
    Detection, OrientationTag, Pixel, SearchMode, TemplateTracker, open_without_site, refine_corner,
};
use image::GrayImage;
use serde::Serialize;
use tracing::info;

use crate::cli::output::Output;

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// A file, a stream's URL, a device such as /dev/video0, or a camera's number
    #[arg(value_name = "PICTURE|VIDEO|CAMERA")]
    source: String,
    /// The family of markers to look for
    #[arg(long, value_name = "NAME", default_value_t = Dictionary::DEFAULT)]
    dictionary: Dictionary,
}

/// The markers in one frame, which are printed as one line.
#[derive(Serialize)]
struct FrameMarkers {
    frame: u64,
    markers: Vec<PrintedMarker>,
}

#[derive(Serialize)]
struct PrintedMarker {
    id: u32,
    /// The four corners, in pixels.
    corners: [[f64; 2]; 4],
    /// How well the picture matches the marker's pattern, from 0 to 1.
    confidence: f64,
}

pub(super) fn run(arguments: Arguments, output: Output) -> Result<()> {
    let source = CameraSource::from(arguments.source);
    let mut frames = open_without_site(&source, OrientationTag::Obeyed)?;
    let ids = Vec::from_iter(0..arguments.dictionary.marker_count());
    let search_mode = if source.is_live() { SearchMode::Background } else { SearchMode::Inline };
    let mut detector = TemplateTracker::new(arguments.dictionary, ids.clone(), None, search_mode)?;
    let mut has_found = false;
    // A marker may be seen reversed, as in a mirror. Each kind of reversal is explained only once.
    let mut explained = BTreeSet::new();
    for frame in 0.. {
        let Some(captured) = frames.next_frame()? else { break };
        let no_predictions = &[];
        let markers =
            detector.track(&captured, no_predictions, &ids)?.into_iter().map(|detection| {
                PrintedMarker {
                    id: detection.id,
                    corners: refined_corners(&captured.picture, detection, arguments.dictionary)
                        .map(Pixel::rounded),
                    confidence: (detection.confidence * 100.0).round() / 100.0,
                }
            });
        let line = FrameMarkers { frame, markers: markers.collect() };
        has_found |= !line.markers.is_empty();
        for (id, reversal) in detector.reversed() {
            if explained.insert(reversal) {
                info!("frame {frame}: marker {id} {}", reversal.explanation());
            }
        }
        if !output.print(&line)? {
            break;
        }
    }
    if !has_found && explained.is_empty() {
        info!("It shows no marker of {}. --dictionary names another family.", arguments.dictionary);
    }
    Ok(())
}

/// Returns a marker's corners. Lens distortion bends a large marker's edges away from the fitted
/// homography, so its corners are refined locally if it is sharp enough.
fn refined_corners(
    picture: &GrayImage,
    Detection { warp, blur, .. }: Detection,
    dictionary: Dictionary,
) -> [Pixel; 4] {
    /// A marker is large if each cell (one square of its pattern) is at least this many pixels
    /// wide.
    const LARGE_CELL_PX: f64 = 24.0;
    /// The distance around a corner, in pixels, in which it is refined.
    const WINDOW_PX: f64 = 5.0;
    // `warp` is the homography from the marker to the picture.
    let cell_px = warp.extent().min_element() / dictionary.cells() as f64;
    // `blur` is a standard deviation in cells, and three of those must fit into the window.
    let is_large_and_sharp =
        cell_px >= LARGE_CELL_PX && blur.max_element() * cell_px < WINDOW_PX / 3.0;
    warp.corners().map(|fitted| {
        let refined =
            is_large_and_sharp.then(|| refine_corner(picture, fitted, WINDOW_PX).ok()?).flatten();
        refined.filter(|refined| refined.0.distance(fitted.0) < WINDOW_PX / 2.0).unwrap_or(fitted)
    })
}

impl fmt::Display for FrameMarkers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "frame {}:{}",
            self.frame,
            if self.markers.is_empty() { " no marker" } else { "" }
        )?;
        self.markers.iter().try_for_each(|PrintedMarker { id, corners, .. }| {
            let [x, y] =
                [0, 1].map(|axis| corners.iter().map(|corner| corner[axis]).sum::<f64>() / 4.0);
            write!(f, "  {id} at ({x:.1}, {y:.1})")
        })
    }
}
