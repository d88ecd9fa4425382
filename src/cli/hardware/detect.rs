//! `botfield detect`: prints the markers and balls in each frame of a picture, a video or a live
//! camera.

use std::collections::BTreeSet;
use std::fmt;

use botfield_arena::site::{BallColour, CameraSource, Dictionary};
use botfield_core::Result;
use botfield_vision::{
    BallDetector, ColourMode, Detection, OrientationTag, Pixel, SearchMode, SeenBall,
    TemplateTracker, open_without_site, refine_corner,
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
    /// Look for balls too: red, orange, yellow, green, blue, purple, pink, or a value like "#f07319"
    #[arg(long, value_name = "COLOUR")]
    ball: Option<BallColour>,
}

/// The markers in one frame, which are printed as one line.
#[derive(Serialize)]
struct FrameMarkers {
    frame: u64,
    markers: Vec<PrintedMarker>,
    /// The balls, if they are looked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    balls: Option<Vec<PrintedBall>>,
}

/// A ball's centre and radius, in pixels.
#[derive(Serialize)]
struct PrintedBall {
    x: f64,
    y: f64,
    radius: f64,
    /// The colour that it shows, as a site file takes it.
    colour: Option<String>,
}

impl From<SeenBall> for PrintedBall {
    fn from(SeenBall { centre, radius, colour }: SeenBall) -> Self {
        let [x, y] = centre.rounded();
        let colour = colour.map(|colour| colour.to_string());
        Self { x, y, radius: (radius * 100.0).round() / 100.0, colour }
    }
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
    let mode = if arguments.ball.is_some() { ColourMode::Colour } else { ColourMode::Grey };
    let mut frames = open_without_site(&source, OrientationTag::Obeyed, mode)?;
    let mut ball_detector = arguments.ball.map(BallDetector::new);
    let ids = Vec::from_iter(0..arguments.dictionary.marker_count());
    let search_mode = if source.is_live() { SearchMode::Background } else { SearchMode::Inline };
    let mut detector = TemplateTracker::new(arguments.dictionary, ids.clone(), None, search_mode)?;
    let mut has_found = false;
    let mut is_grey = false;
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
        let balls = ball_detector.as_mut().map(|detector| {
            detector.detect(&captured).into_iter().map(PrintedBall::from).collect::<Vec<_>>()
        });
        if balls.is_some() && frame == 0 && BallDetector::is_grey(&captured) {
            is_grey = true;
            info!(
                "Its picture has no colour, so it can show no ball. Use a colour camera, and check that its saturation isn't set to 0."
            );
        }
        let line = FrameMarkers { frame, markers: markers.collect(), balls };
        has_found |=
            line.balls.as_ref().map_or(!line.markers.is_empty(), |balls| !balls.is_empty());
        for (id, reversal) in detector.reversed() {
            if explained.insert(reversal) {
                info!("frame {frame}: marker {id} {}", reversal.explanation());
            }
        }
        if !output.print(&line)? {
            break;
        }
    }
    match arguments.ball {
        _ if has_found || is_grey => {}
        Some(colour) => info!(
            "It shows no ball that is {colour}. A ball must be whole in view once, and at least 10 pixels wide."
        ),
        None if explained.is_empty() => info!(
            "It shows no marker of {}. --dictionary names another family.",
            arguments.dictionary
        ),
        None => {}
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
        let missing = match &self.balls {
            Some(balls) if balls.is_empty() => " no ball",
            None if self.markers.is_empty() => " no marker",
            _ => "",
        };
        write!(f, "frame {}:{missing}", self.frame)?;
        for PrintedBall { x, y, radius, colour } in self.balls.iter().flatten() {
            write!(f, "  ball at ({x:.1}, {y:.1}), radius {radius:.1}")?;
            colour.iter().try_for_each(|colour| write!(f, ", colour \"{colour}\""))?;
        }
        self.markers.iter().try_for_each(|PrintedMarker { id, corners, .. }| {
            let [x, y] =
                [0, 1].map(|axis| corners.iter().map(|corner| corner[axis]).sum::<f64>() / 4.0);
            write!(f, "  {id} at ({x:.1}, {y:.1})")
        })
    }
}
