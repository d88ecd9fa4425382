//! What the colours of a map or a robot mean, as paint programs save them.

use botfield_core::{Error, Result};
use image::RgbImage;

use super::grid::{ARMOUR, FREE, Grid, MARK, SOLID, SPAWNS, ZONES};
use super::unit_name;

type Rgb = [u8; 3];

const MAP: [(Rgb, u8); 5] = [
    ([255, 255, 255], FREE),
    ([0, 0, 0], SOLID),
    ([0, 255, 0], ZONES[0]),
    ([255, 255, 0], ZONES[1]),
    ([0, 255, 255], ZONES[2]),
];
const ROBOT: [(Rgb, u8); 4] =
    [([255, 255, 255], FREE), ([0, 0, 0], SOLID), ([0, 255, 0], ARMOUR), ([255, 0, 255], MARK)];
/// By unit, with how far each channel may be off. The pale ones lie near the greys of a smoothed edge.
const SPAWN_COLOURS: [(Rgb, u8); 6] = [
    ([255, 0, 0], 40),
    ([255, 160, 160], 14),
    ([255, 176, 176], 14),
    ([0, 0, 255], 40),
    ([160, 160, 255], 14),
    ([176, 176, 255], 14),
];

fn difference(a: Rgb, b: Rgb) -> u32 {
    (0..3).map(|channel| u32::from(a[channel].abs_diff(b[channel])).pow(2)).sum()
}

fn nearest(colour: Rgb, palette: impl Iterator<Item = (Rgb, u8)>) -> Option<u8> {
    palette.min_by_key(|(known, _)| difference(*known, colour)).map(|(_, letter)| letter)
}

fn hex([red, green, blue]: Rgb) -> String {
    format!("#{red:02X}{green:02X}{blue:02X}")
}

fn read(picture: &RgbImage, letter_of: impl Fn(Rgb) -> Option<u8>) -> Grid {
    let mut last = None;
    let cells = picture.pixels().map(|pixel| match last {
        Some((colour, letter)) if colour == pixel.0 => letter,
        _ => last.insert((pixel.0, letter_of(pixel.0).unwrap_or(FREE))).1,
    });
    Grid {
        width: picture.width() as usize,
        height: picture.height() as usize,
        cells: cells.collect(),
    }
}

pub(super) fn robot(picture: &RgbImage) -> Grid {
    read(picture, |colour| nearest(colour, ROBOT.into_iter()))
}

/// `is_given` says whether the settings place a unit, which then needs no pixel.
pub(super) fn map(picture: &RgbImage, is_given: impl Fn(usize) -> bool) -> Result<Grid> {
    let grid = read(picture, |colour| {
        let spawns =
            SPAWN_COLOURS.into_iter().zip(SPAWNS).filter_map(|((known, slack), letter)| {
                (0..3)
                    .all(|channel| known[channel].abs_diff(colour[channel]) <= slack)
                    .then_some((known, letter))
            });
        nearest(colour, spawns).or_else(|| nearest(colour, MAP.into_iter()))
    });
    let pixel = |[x, y]: [usize; 2]| format!("({x}, {y})");
    let counts = SPAWNS.map(|letter| grid.find(letter).count());
    let name = |unit: usize| {
        format!(
            "the spawn of {} ({})",
            unit_name(unit).replace('_', " "),
            hex(SPAWN_COLOURS[unit].0)
        )
    };
    if let Some(unit) = (0..6).find(|unit| counts[*unit] > 1 && !is_given(*unit)) {
        let places: Vec<String> = grid.find(SPAWNS[unit]).take(4).map(pixel).collect();
        let more = if counts[unit] > places.len() { " and more" } else { "" };
        let cause = format!(
            "{} is on {} pixels: {}{more}, from the upper left",
            name(unit),
            counts[unit],
            places.join(", ")
        );
        return Err(Error::input(cause)
            .hint("keep one: draw it with a pencil of one pixel, and not with a brush"));
    }
    let Some(unit) = (0..6).find(|unit| counts[*unit] == 0 && !is_given(*unit)) else {
        return Ok(grid);
    };
    let mut error = Error::input(format!("{} is missing", name(unit)));
    let is_stray = |colour: Rgb, letter: u8| {
        !SPAWNS.contains(&letter)
            && MAP.iter().all(|(known, _)| difference(*known, colour) > 40 * 40)
    };
    let strays = picture
        .enumerate_pixels()
        .zip(&grid.cells)
        .filter(|((_, _, colour), letter)| is_stray(colour.0, **letter));
    if let Some(((x, y, colour), _)) =
        strays.min_by_key(|((_, _, colour), _)| difference(colour.0, SPAWN_COLOURS[unit].0))
    {
        let place = pixel([x as usize, y as usize]);
        error = error.hint(format!(
            "the most like it is {}, on pixel {place} from the upper left",
            hex(colour.0)
        ));
    }
    Err(error.hint(format!(
        "give one pixel that colour, or set `spawns.{}` in the settings",
        unit_name(unit)
    )))
}
