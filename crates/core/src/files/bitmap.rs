//! Reads bitmap pictures as paint programs save them.

use std::io::{Cursor, Read};
use std::path::Path;

use image::{ImageReader, Rgb, RgbImage, RgbaImage};

use super::unreadable;
use crate::{Error, Result};

/// The most bytes that are read for each allowed pixel: four uncompressed 16-bit channels.
const MAX_BYTES_PER_PIXEL: u64 = 8;
/// The index of the alpha channel in an RGBA pixel.
const ALPHA: usize = 3;

/// Reads a picture of up to `max_pixels`, and turns what is transparent white.
pub fn read_bitmap(path: &Path, max_pixels: usize) -> Result<RgbImage> {
    read_transparent_bitmap(path, max_pixels).map(blend_onto_white)
}

/// Reads a picture of up to `max_pixels`, with its transparency.
pub fn read_transparent_bitmap(path: &Path, max_pixels: usize) -> Result<RgbaImage> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_BYTES_PER_PIXEL * max_pixels as u64).read_to_end(&mut bytes))
        .map_err(|error| unreadable(path, &error))?;
    decode(&bytes, max_pixels).map_err(|error| error.with_subject(path.display()))
}

/// Decodes a picture of up to `max_pixels`, and turns what is transparent white.
pub fn decode_bitmap(bytes: &[u8], max_pixels: usize) -> Result<RgbImage> {
    decode(bytes, max_pixels).map(blend_onto_white)
}

fn decode(bytes: &[u8], max_pixels: usize) -> Result<RgbaImage> {
    let damaged = |error: image::ImageError| {
        Error::input(format!("it is no picture that can be read ({error})"))
            .hint("save it as PNG or BMP")
    };
    let reader = || ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(Into::into);
    let (width, height) = reader().and_then(ImageReader::into_dimensions).map_err(damaged)?;
    if !(1..=max_pixels as u64).contains(&(u64::from(width) * u64::from(height))) {
        let cause =
            format!("it has {width} × {height} pixels, and the limit is {max_pixels} in all");
        return Err(Error::input(cause).hint("scale it down, with no smoothing"));
    }
    let mut picture = reader().and_then(ImageReader::decode).map_err(damaged)?.into_rgba8();
    // Some programs save a 32-bit BMP with every alpha left at 0, and mean it to be opaque.
    if picture.pixels().all(|pixel| pixel[ALPHA] == 0) {
        picture.pixels_mut().for_each(|pixel| pixel[ALPHA] = 255);
    }
    Ok(picture)
}

fn blend_onto_white(picture: RgbaImage) -> RgbImage {
    RgbImage::from_fn(picture.width(), picture.height(), |x, y| {
        let [red, green, blue, alpha] = picture.get_pixel(x, y).0.map(u32::from);
        Rgb([red, green, blue].map(|level| ((level * alpha + 255 * (255 - alpha)) / 255) as u8))
    })
}
