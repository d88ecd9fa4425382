//! Pictures as paint programs save them, and the files that other files name.

use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use image::{ImageReader, Rgb, RgbImage, RgbaImage};

use super::unreadable;
use crate::{Error, Result};

/// What is transparent becomes white.
pub fn read_bitmap(path: &Path, most_pixels: usize) -> Result<RgbImage> {
    read_transparent_bitmap(path, most_pixels).map(on_white)
}

pub fn read_transparent_bitmap(path: &Path, most_pixels: usize) -> Result<RgbaImage> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(8 * most_pixels as u64).read_to_end(&mut bytes))
        .map_err(|error| unreadable(path, &error))?;
    decode(&bytes, most_pixels).map_err(|error| error.about(path.display()))
}

/// What is transparent becomes white.
pub fn decode_bitmap(bytes: &[u8], most_pixels: usize) -> Result<RgbImage> {
    decode(bytes, most_pixels).map(on_white)
}

fn decode(bytes: &[u8], most_pixels: usize) -> Result<RgbaImage> {
    let damaged = |error: image::ImageError| {
        Error::input(format!("it is no picture that can be read ({error})"))
            .hint("save it as PNG or BMP")
    };
    let reader = || ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(Into::into);
    let (width, height) = reader().and_then(ImageReader::into_dimensions).map_err(damaged)?;
    if !(1..=most_pixels as u64).contains(&(u64::from(width) * u64::from(height))) {
        let cause =
            format!("it has {width} × {height} pixels, and the limit is {most_pixels} in all");
        return Err(Error::input(cause).hint("scale it down, with no smoothing"));
    }
    let mut picture = reader().and_then(ImageReader::decode).map_err(damaged)?.into_rgba8();
    // Some programs save a 32-bit BMP with its fourth byte left at 0.
    if picture.pixels().all(|pixel| pixel[3] == 0) {
        picture.pixels_mut().for_each(|pixel| pixel[3] = 255);
    }
    Ok(picture)
}

fn on_white(picture: RgbaImage) -> RgbImage {
    RgbImage::from_fn(picture.width(), picture.height(), |x, y| {
        let [red, green, blue, alpha] = picture.get_pixel(x, y).0.map(u32::from);
        Rgb([red, green, blue].map(|level| ((level * alpha + 255 * (255 - alpha)) / 255) as u8))
    })
}

/// The file that one in `folder` calls `name`. Names are written on other systems and from a project's
/// root, so it is also looked for from the folders above, and by its last part in any letter case.
pub fn find_named(folder: &Path, name: &str) -> PathBuf {
    let name = PathBuf::from(name.replace('\\', "/"));
    let above = ["", "..", "../.."].iter().map(|up| folder.join(up).join(&name));
    let beside = std::fs::read_dir(folder).into_iter().flatten().flatten().filter(|entry| {
        name.file_name().is_some_and(|last| last.eq_ignore_ascii_case(entry.file_name()))
    });
    let mut places = above.chain(beside.map(|entry| entry.path()));
    places.find(|place| place.is_file()).unwrap_or_else(|| folder.join(&name))
}
