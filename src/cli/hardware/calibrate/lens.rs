//! `botfield calibrate lens`: fits a camera's intrinsics to pictures of a calibration board, or
//! imports them from another tool's file.
//!
//! A view is one picture of the board in a new pose. A site file describes an installation's
//! cameras.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use botfield_arena::site::{CameraSource, Resolution, Site};
use botfield_core::files::{check_writable, is_same_file};
use botfield_core::{Error, Result};
use botfield_vision::calibrate::{CalibrationBoard, CalibrationViews, FittedLens, fit_lens};
use botfield_vision::{
    ColourMode, FrameSource, Lens, LensModel, OrientationTag, SiteCameras, open_without_site,
};
use serde::Serialize;
use tracing::{info, warn};

use crate::cli::interrupt;
use crate::cli::output::Output;

/// A live calibration ends by itself with this many views, once they cover the picture.
const ENOUGH_VIEWS: usize = 15;
/// This many frames at the start of a video are all searched for the board.
const VIDEO_INITIAL_FRAMES: u64 = 60;
/// After those, only one frame in this many is searched.
const VIDEO_FRAME_STRIDE: u64 = 6;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("from").required(true).args(["sources", "site", "import"]))]
pub(in crate::cli) struct Arguments {
    /// Pictures of the board, a folder of them, a video, or a camera to show it to
    #[arg(value_name = "PICTURE")]
    sources: Vec<String>,
    /// Use a camera of this site, with its settings
    #[arg(long, value_name = "FILE")]
    site: Option<PathBuf>,
    /// Which of the site's cameras, if it has several
    #[arg(long, value_name = "NAME", conflicts_with_all = ["sources", "import"])]
    camera: Option<String>,
    /// chessboard:9x6:0.025 (inner corners, square), or charuco:9x6:0.066:0.049:5x5_1000 (squares,
    /// square, marker, dictionary). The default is the one that `markers` prints
    #[arg(long, default_value = CalibrationBoard::PRINTED)]
    board: CalibrationBoard,
    /// Convert a lens file of ROS, OpenCV, NumPy, MATLAB, Kalibr, PhotonVision or mrcal, or a pair of .npy files
    #[arg(long, value_name = "FILE", num_args = 1..=2, action = clap::ArgAction::Set, conflicts_with = "board")]
    import: Vec<PathBuf>,
    /// The size of the pictures, for an imported file that doesn't say
    #[arg(long, value_name = "WxH", conflicts_with_all = ["sources", "site"])]
    resolution: Option<Resolution>,
    /// Without this, the model that fits the pictures is chosen
    #[arg(long, ignore_case = true)]
    model: Option<LensModel>,
    /// The lens file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

/// The saved lens. Its focal lengths, principal point and picture size are in pixels.
#[derive(Serialize)]
struct LensSummary {
    /// The RMS reprojection error in pixels, or `None` for an imported lens.
    rms_px: Option<f64>,
    fx: f64,
    fy: f64,
    cx: f64,
    cy: f64,
    distortion: Vec<f64>,
    model: LensModel,
    width: u32,
    height: u32,
    /// How many views of the board the fit used.
    views: usize,
    /// The names of the parts of the picture that no view reaches.
    uncovered: Vec<&'static str>,
    file: String,
}

pub(super) fn run(arguments: Arguments, output: Output) -> Result<()> {
    check_writable(&arguments.out)?;
    let out = &arguments.out;
    let holds_something_else =
        out.metadata().is_ok_and(|file| file.len() > 0) && Lens::load(out).is_err();
    if holds_something_else || arguments.import.iter().any(|imported| is_same_file(imported, out)) {
        let cause = format!("--out names {}, which would be lost", out.display());
        return Err(Error::input(cause).hint("give the lens file a name of its own"));
    }
    let (lens, rms_px, views, uncovered) = match arguments.import.first() {
        Some(file) => (import(file, &arguments)?, None, 0, Vec::new()),
        None => {
            let board_views = collect_views(&arguments)?;
            let FittedLens { lens, rms_px, views, left_out } =
                fit_lens(&board_views, arguments.model)?;
            left_out.iter().for_each(|cause| warn!("{cause}, and is left out"));
            (lens, Some(rms_px), views, board_views.uncovered())
        }
    };
    lens.save(&arguments.out)?.iter().for_each(|backup_notice| info!("{backup_notice}"));
    let Lens { fx, fy, cx, cy, model, width, height, .. } = lens;
    let distortion = lens.coefficients().to_vec();
    let file = arguments.out.display().to_string();
    output
        .print(&LensSummary {
            rms_px,
            fx,
            fy,
            cx,
            cy,
            distortion,
            model,
            width,
            height,
            views,
            uncovered,
            file,
        })
        .map(drop)
}

/// Reads another tool's lens file, and checks it against `--model` and `--resolution`.
fn import(file: &Path, arguments: &Arguments) -> Result<Lens> {
    let lens = Lens::import(file, arguments.import.get(1).map(PathBuf::as_path), arguments.model)?;
    if arguments.model.is_some_and(|model| model != lens.model) {
        return Err(Error::input("it names another model than --model")
            .with_subject(file.display())
            .hint("leave --model out"));
    }
    match arguments.resolution {
        Some(Resolution(width, height)) => {
            lens.for_pictures_of((width, height)).map_err(|error| error.with_subject("the camera"))
        }
        None if lens.size().is_none() => {
            warn!(
                "the file doesn't say for what resolution it is\n  add --resolution, so that another can't be used by mistake",
            );
            Ok(lens)
        }
        None => Ok(lens),
    }
}

/// Collects views of the board from the site's camera, or from the named sources.
fn collect_views(arguments: &Arguments) -> Result<CalibrationViews> {
    let mut board_views = CalibrationViews::new(arguments.board)?;
    if let Some(site_file) = &arguments.site {
        let site = Site::load(site_file)?;
        let camera = site.camera(arguments.camera.as_deref())?;
        let mut source = SiteCameras::of(&site, site_file).open(camera, None)?;
        add_views(&mut board_views, &camera.source, source.as_mut())?;
    }
    let sources: Vec<CameraSource> =
        arguments.sources.iter().flat_map(|text| CameraSource::expand(text)).collect();
    if sources.len() > 1
        && let Some(live) = sources.iter().find(|source| source.is_live())
    {
        return Err(Error::input(format!("{live} is live, and can't be mixed with other sources"))
            .hint("name it alone"));
    }
    for source in &sources {
        add_views(
            &mut board_views,
            source,
            open_without_site(source, OrientationTag::Ignored, ColourMode::Grey)?.as_mut(),
        )?;
    }
    if board_views.view_count() == 0 {
        let error = Error::input(format!("no picture shows the board {}", arguments.board));
        return Err(error.hint(
            "describe your board with --board; a chessboard must be whole, with white around it",
        ));
    }
    Ok(board_views)
}

/// Adds the views from one source, and warns if a recording never shows the board.
fn add_views(
    board_views: &mut CalibrationViews,
    source: &CameraSource,
    frames: &mut dyn FrameSource,
) -> Result<()> {
    if source.is_live() {
        return add_live_views(board_views, frames);
    }
    let mut first_frame = None;
    let mut shows_board = false;
    for index in 0.. {
        let Some(frame) = frames.next_frame()? else { break };
        if index < VIDEO_INITIAL_FRAMES || index % VIDEO_FRAME_STRIDE == 0 {
            let name =
                if index == 0 { source.to_string() } else { format!("frame {index} of {source}") };
            let only_still = false;
            shows_board |= board_views.add(name, &frame.picture, only_still)?;
        }
        first_frame.get_or_insert(frame);
    }
    if !shows_board {
        let similar_board = first_frame
            .filter(|_| board_views.view_count() == 0)
            .and_then(|frame| board_views.similar_board(&frame.picture));
        let guess =
            similar_board.map(|board| format!(", but it shows {board}")).unwrap_or_default();
        warn!("{source} doesn't show the board{guess}");
    }
    Ok(())
}

/// Guides the user in showing the board to a live camera, until there are enough views.
fn add_live_views(board_views: &mut CalibrationViews, frames: &mut dyn FrameSource) -> Result<()> {
    let interrupted = interrupt::install_handler()?;
    info!(
        "Hold the board still in one place after another, tilted in different ways. Ctrl-C ends early.",
    );
    while !interrupted.load(Ordering::Relaxed) {
        let earlier_count = board_views.view_count();
        match frames.next_frame() {
            Ok(Some(frame)) => {
                // A board that is moving would be blurred.
                let only_still = true;
                board_views.add(
                    format!("view {}", earlier_count + 1),
                    &frame.picture,
                    only_still,
                )?;
            }
            Ok(None) => break,
            // The camera may recover, and giving up would lose the views collected so far.
            Err(error) => warn!("{error}"),
        }
        let uncovered = board_views.uncovered();
        if board_views.view_count() > earlier_count {
            let missing =
                if uncovered.is_empty() { "nothing".into() } else { uncovered.join(", ") };
            info!(
                "View {} of at least {ENOUGH_VIEWS}. Not covered yet: {missing}",
                board_views.view_count()
            );
        }
        if uncovered.is_empty() && board_views.view_count() >= ENOUGH_VIEWS {
            break;
        }
    }
    Ok(())
}

impl fmt::Display for LensSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { fx, fy, cx, cy, width, height, views, .. } = self;
        let kind = if self.model == LensModel::Fisheye { "A fisheye" } else { "An ordinary" };
        let size = if *width > 0 { format!(" for {width}×{height}") } else { String::new() };
        writeln!(f, "{kind} lens{size}: fx {fx:.1}, fy {fy:.1}, centre ({cx:.1}, {cy:.1}).")?;
        if let Some(rms) = self.rms_px {
            writeln!(f, "It fits {views} views to {rms:.2} pixels RMS.")?;
        }
        if !self.uncovered.is_empty() {
            writeln!(
                f,
                "No view reaches the picture's {}.\n  If the field shows there, add views that do.",
                self.uncovered.join(", ")
            )?;
        }
        write!(f, "Saved in {}", self.file)
    }
}
