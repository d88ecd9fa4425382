//! Converts the colours of a RoboMaster map's or robot's bitmap to cell labels. Colours are matched
//! loosely, because paint programs shift them and smooth edges.
//!
//! A map's labels are free, solid, the central zone, each team's reload zone, and the spawn
//! (starting position) of each unit (robot). In a robot's bitmap, `ARMOUR` later takes the team's
//! colour, and `MARK` that of the robot's class.

use botfield_core::{Error, Result};
use image::RgbImage;

use super::label_grid::{ARMOUR, CENTRE_LABEL, FREE, LabelGrid, MARK, SOLID, SPAWNS, reload_label};
use super::roster::{UNITS, unit_name};

type Rgb = [u8; 3];

/// The colours of a map, apart from spawns, each with its label.
const MAP_PALETTE: [(Rgb, u8); 5] = [
    ([255, 255, 255], FREE),
    ([0, 0, 0], SOLID),
    ([0, 255, 0], CENTRE_LABEL),
    ([255, 255, 0], reload_label(0)),
    ([0, 255, 255], reload_label(1)),
];
/// The colours of a robot's bitmap, each with its label.
const ROBOT_PALETTE: [(Rgb, u8); 4] =
    [([255, 255, 255], FREE), ([0, 0, 0], SOLID), ([0, 255, 0], ARMOUR), ([255, 0, 255], MARK)];
/// Each robot's spawn colour, and how far each channel may be off. The pale colours have a small
/// tolerance, because they are close to the greys of a smoothed edge.
const SPAWN_COLOURS: [(Rgb, u8); UNITS] = [
    ([255, 0, 0], 40),
    ([255, 160, 160], 14),
    ([255, 176, 176], 14),
    ([0, 0, 255], 40),
    ([160, 160, 255], 14),
    ([176, 176, 255], 14),
];

/// A colour that is further than this from all of [`MAP_PALETTE`] may be a mistaken spawn.
const STRAY_DISTANCE: u32 = 40;
/// The most pixels that an error message lists.
const MAX_LISTED_PIXELS: usize = 4;

fn spawn_colour(unit: usize) -> Rgb {
    let (colour, _tolerance) = SPAWN_COLOURS[unit];
    colour
}

fn squared_distance(a: Rgb, b: Rgb) -> u32 {
    (0..3).map(|channel| u32::from(a[channel].abs_diff(b[channel])).pow(2)).sum()
}

fn nearest_label(colour: Rgb, palette: impl Iterator<Item = (Rgb, u8)>) -> Option<u8> {
    palette.min_by_key(|(known, _)| squared_distance(*known, colour)).map(|(_, label)| label)
}

fn format_hex([red, green, blue]: Rgb) -> String {
    format!("#{red:02X}{green:02X}{blue:02X}")
}

/// Labels every pixel. A run of one colour is looked up only once.
fn label_pixels(picture: &RgbImage, label_of: impl Fn(Rgb) -> Option<u8>) -> LabelGrid {
    let mut last = None;
    let cells = picture.pixels().map(|&image::Rgb(colour)| match last {
        Some((last_colour, label)) if last_colour == colour => label,
        _ => {
            let label = label_of(colour).unwrap_or(FREE);
            last = Some((colour, label));
            label
        }
    });
    LabelGrid {
        width: picture.width() as usize,
        height: picture.height() as usize,
        cells: cells.collect(),
    }
}

/// Labels the pixels of a robot's bitmap.
pub(super) fn label_robot(picture: &RgbImage) -> LabelGrid {
    label_pixels(picture, |colour| nearest_label(colour, ROBOT_PALETTE.into_iter()))
}

/// Labels the pixels of a map, and checks that each robot has exactly one spawn pixel. Robots for
/// which `is_spawn_optional` holds are not checked.
pub(super) fn label_map(
    picture: &RgbImage,
    is_spawn_optional: impl Fn(usize) -> bool,
) -> Result<LabelGrid> {
    let grid = label_pixels(picture, |colour| {
        let spawns =
            SPAWN_COLOURS.into_iter().zip(SPAWNS).filter_map(|((known, tolerance), label)| {
                (0..3)
                    .all(|channel| known[channel].abs_diff(colour[channel]) <= tolerance)
                    .then_some((known, label))
            });
        nearest_label(colour, spawns).or_else(|| nearest_label(colour, MAP_PALETTE.into_iter()))
    });
    let format_pixel = |[x, y]: [usize; 2]| format!("({x}, {y})");
    let counts = SPAWNS.map(|label| grid.find(label).count());
    let name = |unit: usize| {
        format!(
            "the spawn of {} ({})",
            unit_name(unit).replace('_', " "),
            format_hex(spawn_colour(unit))
        )
    };
    if let Some(unit) = (0..UNITS).find(|unit| counts[*unit] > 1 && !is_spawn_optional(*unit)) {
        let pixels: Vec<String> =
            grid.find(SPAWNS[unit]).take(MAX_LISTED_PIXELS).map(format_pixel).collect();
        let more = if counts[unit] > pixels.len() { " and more" } else { "" };
        let cause = format!(
            "{} is on {} pixels: {}{more}, from the upper left",
            name(unit),
            counts[unit],
            pixels.join(", ")
        );
        return Err(Error::input(cause)
            .hint("keep one: draw it with a pencil of one pixel, and not with a brush"));
    }
    let Some(unit) = (0..UNITS).find(|unit| counts[*unit] == 0 && !is_spawn_optional(*unit)) else {
        return Ok(grid);
    };
    let mut error = Error::input(format!("{} is missing", name(unit)));
    let is_stray = |colour: Rgb, label: u8| {
        !SPAWNS.contains(&label)
            && MAP_PALETTE.iter().all(|(known, _)| {
                squared_distance(*known, colour) > STRAY_DISTANCE * STRAY_DISTANCE
            })
    };
    let strays = picture
        .enumerate_pixels()
        .zip(&grid.cells)
        .filter(|((_, _, colour), label)| is_stray(colour.0, **label));
    if let Some(((x, y, colour), _)) =
        strays.min_by_key(|((_, _, colour), _)| squared_distance(colour.0, spawn_colour(unit)))
    {
        let position = format_pixel([x as usize, y as usize]);
        error = error.hint(format!(
            "the most like it is {}, on pixel {position} from the upper left",
            format_hex(colour.0)
        ));
    }
    Err(error.hint(format!(
        "give one pixel that colour, or set `spawns.{}` in the settings",
        unit_name(unit)
    )))
}
