//! Reads an occupancy map in the format of ROS's map_server. Unknown cells count as obstacles.

use std::path::Path;

use botfield_core::files::{Document, find_named, read_transparent_bitmap};
use botfield_core::{Result, require_within};
use serde::Deserialize;

use super::label_grid::{FREE, LabelGrid, MAX_PIXELS, SOLID};

/// The smallest side of a pixel, in metres.
const MIN_RESOLUTION: f64 = 0.0001;
/// The longest side of a map, in metres.
const MAX_MAP_SIDE: f64 = 50.0;
/// The grey level in which ROS saves unknown cells. It needs its own test, because Nav2 writes a
/// `free_thresh` by which this level would count as free.
const UNKNOWN_GREY: f64 = 205.0;

/// The keys of the map's YAML file that matter here. Its `origin` is ignored.
#[derive(Deserialize)]
// `expecting` gives the name by which error messages call this file.
#[serde(expecting = "struct Description")]
struct RosMapFile {
    /// The path of the image.
    image: String,
    /// The side of a pixel, in metres.
    resolution: f64,
    /// Whether white means occupied, instead of black.
    #[serde(default)]
    negate: bool,
    /// The occupancy, from 0 to 1, below which a cell is free.
    #[serde(default = "default_free_thresh")]
    free_thresh: f64,
    #[serde(default)]
    mode: RosMapMode,
}

/// Returns the threshold that ROS's map_saver writes.
fn default_free_thresh() -> f64 {
    0.196
}

/// How a pixel's grey level encodes occupancy.
#[derive(Deserialize, Default, Clone, Copy)]
#[serde(rename_all = "kebab-case")]
enum RosMapMode {
    /// A pixel is free, occupied or unknown.
    #[default]
    Trinary,
    /// The darker a pixel is, the higher its occupancy.
    Scale,
    /// A pixel's value is its occupancy in percent. Values above 100 are unknown.
    Raw,
}

impl RosMapFile {
    fn is_free(&self, [red, green, blue, alpha]: [u8; 4]) -> bool {
        let level = (f64::from(red) + f64::from(green) + f64::from(blue)) / 3.0;
        let brightness = if self.negate { 255.0 - level } else { level };
        let occupancy = match self.mode {
            // A transparent pixel is unknown.
            _ if alpha < u8::MAX => return false,
            RosMapMode::Raw => level / 100.0,
            RosMapMode::Trinary if (brightness - UNKNOWN_GREY).abs() <= 1.0 => return false,
            RosMapMode::Trinary | RosMapMode::Scale => 1.0 - brightness / 255.0,
        };
        occupancy < self.free_thresh
    }
}

/// Returns the map's grid, and its width in metres. The image is looked for from `folder`.
pub(super) fn read(document: &Document, folder: &Path) -> Result<(LabelGrid, f64)> {
    let map: RosMapFile = document.decode()?;
    let picture = read_transparent_bitmap(&find_named(folder, &map.image), MAX_PIXELS)?;
    let (width, height) = picture.dimensions();
    let resolutions = MIN_RESOLUTION..=MAX_MAP_SIDE / f64::from(width.max(height));
    require_within(
        "resolution",
        map.resolution,
        resolutions,
        "metres a pixel, for a map of up to 50 m",
    )
    .and(require_within("free_thresh", map.free_thresh, 0.0..=1.0, "parts of 1"))
    .map_err(|invalid| document.error_for(invalid))?;
    let cells = picture.pixels().map(|pixel| if map.is_free(pixel.0) { FREE } else { SOLID });
    let grid = LabelGrid { width: width as usize, height: height as usize, cells: cells.collect() };
    Ok((grid, f64::from(width) * map.resolution))
}
