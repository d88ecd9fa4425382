//! Reads a map of ROS's map_server. What is unknown counts as an obstacle.

use std::path::Path;

use botfield_core::files::{Document, find_named, read_transparent_bitmap};
use botfield_core::{Result, require_within};
use serde::Deserialize;

use super::grid::{FREE, Grid, MAX_PIXELS, SOLID};

/// The grey in which ROS saves what is unknown. Nav2 writes a `free_thresh` by which it would be free.
const UNKNOWN_GREY: f64 = 205.0;

/// Its `origin` changes nothing here.
#[derive(Deserialize)]
struct Description {
    image: String,
    resolution: f64,
    #[serde(default)]
    negate: bool,
    #[serde(default = "usual_free_thresh")]
    free_thresh: f64,
    #[serde(default)]
    mode: Mode,
}

fn usual_free_thresh() -> f64 {
    0.196
}

#[derive(Deserialize, Default, Clone, Copy)]
#[serde(rename_all = "kebab-case")]
enum Mode {
    #[default]
    Trinary,
    Scale,
    /// A pixel is its occupancy in percent, and unknown above 100.
    Raw,
}

impl Description {
    fn is_free(&self, [red, green, blue, alpha]: [u8; 4]) -> bool {
        let level = (f64::from(red) + f64::from(green) + f64::from(blue)) / 3.0;
        let light = if self.negate { 255.0 - level } else { level };
        let occupancy = match self.mode {
            _ if alpha < u8::MAX => return false,
            Mode::Raw => level / 100.0,
            Mode::Trinary if (light - UNKNOWN_GREY).abs() <= 1.0 => return false,
            Mode::Trinary | Mode::Scale => 1.0 - light / 255.0,
        };
        occupancy < self.free_thresh
    }
}

/// The grid, and its width in metres.
pub(super) fn read(document: &Document, folder: &Path) -> Result<(Grid, f64)> {
    let map: Description = document.decode()?;
    let picture = read_transparent_bitmap(&find_named(folder, &map.image), MAX_PIXELS)?;
    let (width, height) = picture.dimensions();
    let resolutions = 0.0001..=50.0 / f64::from(width.max(height));
    require_within(
        "resolution",
        map.resolution,
        resolutions,
        "metres a pixel, for a map of up to 50 m",
    )
    .and(require_within("free_thresh", map.free_thresh, 0.0..=1.0, "parts of 1"))
    .map_err(|invalid| document.blame(invalid))?;
    let cells = picture.pixels().map(|pixel| if map.is_free(pixel.0) { FREE } else { SOLID });
    let grid = Grid { width: width as usize, height: height as usize, cells: cells.collect() };
    Ok((grid, f64::from(width) * map.resolution))
}
