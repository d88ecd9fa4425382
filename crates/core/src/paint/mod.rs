//! Paints a scene as a picture. It knows only shapes.

mod mesh;
mod painter;
mod pdf;
mod text;

use std::sync::Arc;

use image::ExtendedColorType::Rgba8;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{GrayImage, ImageEncoder};
use jpeg_encoder::{ColorType, Encoder};
pub use mesh::Mesh;
use painter::Painter;
pub use pdf::pdf;
pub use text::escaped;
pub use tiny_skia::Pixmap;

use crate::{Colour, Error, Figure, Layer, Mark, Result, Scene, Vec2};

const BACKGROUND: Colour = Colour::rgb(0x0b0e14);
const CAPTION: Colour = Colour::rgb(0xe8ecf4);
/// Pixels along the longer side of the field and its margin.
const RESOLUTION: f64 = 1600.0;
/// The caption's height, as a share of that side.
const CAPTION_SHARE: f64 = 70.0 / 1600.0;
const JPEG_QUALITY: u8 = 70;

/// What a projector shows. Where there is no mark, there is no light.
#[derive(Debug, Clone)]
pub struct ProjectorFrame {
    pub marks: Vec<Mark>,
    pub mesh: Arc<Mesh>,
}

/// Takes each slide in place of the last, and never waits.
pub type ProjectorOutput = Box<dyn FnMut(ProjectorFrame)>;

impl ProjectorFrame {
    /// Its brightness, as the projector's page paints it.
    pub fn picture(&self, width: u32, height: u32) -> GrayImage {
        let Some(mut picture) = Pixmap::new(width, height) else { return GrayImage::default() };
        through(&self.mesh, &picture).paint(&mut picture, &self.marks);
        let grey =
            picture.data().chunks_exact(4).map(|pixel| pixel[0] / 4 + pixel[1] / 2 + pixel[2] / 4);
        GrayImage::from_raw(width, height, grey.collect()).unwrap_or_default()
    }
}

fn through<'a>(mesh: &'a Mesh, picture: &Pixmap) -> Painter<impl Fn(Vec2) -> Vec2 + use<'a>> {
    let size = Vec2::new(picture.width().into(), picture.height().into());
    Painter(move |place| mesh.picture_from_field(place) * size)
}

/// The scene over a line of text, as a PNG file.
pub fn png(scene: &Scene, caption: &str) -> Result<Vec<u8>> {
    encode(from_above(scene, caption, RESOLUTION))
}

/// A scene in pixels over a camera's picture, as a PNG file.
pub fn png_over(backdrop: &GrayImage, scene: &Scene) -> Result<Vec<u8>> {
    let painter = Painter(|point: Vec2| Vec2::new(point.x, f64::from(backdrop.height()) - point.y));
    encode(in_colour(backdrop).map(|mut picture| {
        painter.paint(&mut picture, &scene.marks);
        picture
    }))
}

/// Empty for a picture that JPEG can't hold.
pub fn jpeg(picture: &GrayImage) -> Vec<u8> {
    let (mut bytes, width, height) = (Vec::new(), picture.width() as u16, picture.height() as u16);
    let encoded =
        Encoder::new(&mut bytes, JPEG_QUALITY).encode(picture, width, height, ColorType::Luma);
    encoded.map_or(Vec::new(), |()| bytes)
}

fn in_colour(backdrop: &GrayImage) -> Option<Pixmap> {
    let mut picture = Pixmap::new(backdrop.width(), backdrop.height())?;
    for (pixel, grey) in picture.data_mut().chunks_exact_mut(4).zip(backdrop.as_raw()) {
        pixel.copy_from_slice(&[*grey, *grey, *grey, 255]);
    }
    Some(picture)
}

/// Tighter packing would take several times as long as the painting.
fn encode(picture: Option<Pixmap>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let encoder = PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Up);
    // It is opaque, so its colours are the same premultiplied or not.
    let encoded = picture.and_then(|picture| {
        encoder.write_image(picture.data(), picture.width(), picture.height(), Rgba8).ok()
    });
    encoded.map(|()| bytes).ok_or_else(|| Error::failure("the picture can't be made"))
}

/// What exists only in the rules, over a camera's picture, with a line of text at its foot.
pub fn over_camera(
    backdrop: &GrayImage,
    mesh: &Mesh,
    scene: &Scene,
    caption: &str,
) -> Option<Pixmap> {
    let mut picture = in_colour(backdrop)?;
    through(mesh, &picture)
        .paint(&mut picture, scene.marks.iter().filter(|mark| mark.layer != Layer::Physical));
    write_caption(&mut picture, caption, f64::from(backdrop.width()) * CAPTION_SHARE);
    Some(picture)
}

/// `resolution` is the pixels along the longer side.
pub fn from_above(scene: &Scene, caption: &str, resolution: f64) -> Option<Pixmap> {
    let field = Vec2::new(scene.size.width, scene.size.height);
    let margin = field.max_element() * 0.04;
    let scale = resolution / (field.max_element() + 2.0 * margin);
    let (extent, band) = ((field + 2.0 * margin) * scale, resolution * CAPTION_SHARE);
    let mut picture = Pixmap::new(extent.x.round() as u32, (extent.y + band) as u32)?;
    let [red, green, blue, _] = BACKGROUND.0;
    picture.fill(tiny_skia::Color::from_rgba8(red, green, blue, 255));
    Painter(|place: Vec2| {
        Vec2::new((place.x + margin) * scale, extent.y - (place.y + margin) * scale)
    })
    .paint(&mut picture, &scene.marks);
    write_caption(&mut picture, caption, band);
    Some(picture)
}

fn write_caption(picture: &mut Pixmap, caption: &str, band: f64) {
    let width = f64::from(picture.width());
    let centre = [width / 2.0, f64::from(picture.height()) - band * 0.65];
    let height = (band * 0.42).min(width * 1.5 / caption.chars().count() as f64);
    Painter(|pixel| pixel).draw(
        picture,
        &Figure::Text { centre, height, text: caption.into() },
        CAPTION,
    );
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Size;

    #[test]
    fn the_origin_is_at_the_lower_left_and_the_caption_below_it() {
        let mut scene = Scene { size: Size { width: 2.0, height: 1.0 }, marks: Vec::new() };
        scene.add(
            Layer::Physical,
            Colour::rgb(0xff0000),
            Figure::Disc { centre: [0.46, 0.27], radius: 0.01 },
        );
        let picture = from_above(&scene, "hunter wins", RESOLUTION).unwrap();
        assert_eq!((picture.width(), picture.height()), (1600, 929));
        assert_eq!(picture.pixel(400, 600).unwrap().red(), 255);
        let caption_row = (0..1600).filter(|x| picture.pixel(*x, 885).unwrap().green() > 200);
        assert!(caption_row.count() > 40);
    }
}
