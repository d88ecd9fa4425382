//! `botfield detect`

use std::collections::BTreeSet;
use std::fmt;

use botfield_arena::site::{CameraSource, Dictionary};
use botfield_core::Result;
use botfield_vision::{
    Detection, Follower, OrientationTag, Pixel, Searching, open_alone, refine_corner,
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

#[derive(Serialize)]
struct Line {
    frame: u64,
    markers: Vec<Marker>,
}

#[derive(Serialize)]
struct Marker {
    id: u32,
    corners: [[f64; 2]; 4],
    confidence: f64,
}

pub(super) fn run(arguments: Arguments, output: Output) -> Result<()> {
    let source = CameraSource::from(arguments.source);
    let (mut frames, ids) = (
        open_alone(&source, OrientationTag::Obeyed)?,
        Vec::from_iter(0..arguments.dictionary.marker_count()),
    );
    let searching = if source.is_live() { Searching::Alongside } else { Searching::InStep };
    let mut follower = Follower::new(arguments.dictionary, ids.clone(), None, searching)?;
    let (mut has_found, mut explained) = (false, BTreeSet::new());
    for frame in 0.. {
        let Some(taken) = frames.next_frame()? else { break };
        let markers = follower.look(&taken, &[], &ids)?.into_iter().map(|found| Marker {
            id: found.id,
            corners: corners(&taken.picture, found, arguments.dictionary).map(Pixel::rounded),
            confidence: (found.confidence * 100.0).round() / 100.0,
        });
        let line = Line { frame, markers: markers.collect() };
        has_found |= !line.markers.is_empty();
        for (id, reversal) in follower.reversed() {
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

/// A lens bends a large marker's edges, so its corners are best found where they are.
fn corners(
    picture: &GrayImage,
    Detection { warp, blur, .. }: Detection,
    dictionary: Dictionary,
) -> [Pixel; 4] {
    const LARGE_CELL: f64 = 24.0;
    const WINDOW: f64 = 5.0;
    let cell = warp.extent().min_element() / dictionary.cells() as f64;
    let is_large_and_sharp = cell >= LARGE_CELL && blur.max_element() * cell < WINDOW / 3.0;
    warp.corners().map(|fitted| {
        let refined =
            is_large_and_sharp.then(|| refine_corner(picture, fitted, WINDOW).ok()?).flatten();
        refined.filter(|refined| refined.0.distance(fitted.0) < WINDOW / 2.0).unwrap_or(fitted)
    })
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "frame {}:{}",
            self.frame,
            if self.markers.is_empty() { " no marker" } else { "" }
        )?;
        self.markers.iter().try_for_each(|Marker { id, corners, .. }| {
            let [x, y] =
                [0, 1].map(|axis| corners.iter().map(|corner| corner[axis]).sum::<f64>() / 4.0);
            write!(f, "  {id} at ({x:.1}, {y:.1})")
        })
    }
}
