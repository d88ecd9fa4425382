//! Renders scenes as pictures and PDF files, and encodes pictures as PNG and JPEG.
//!
//! A scene is a list of marks, which are coloured shapes in field coordinates.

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
pub use pdf::render_pdf;
pub use text::escape_markup;
pub use tiny_skia::Pixmap;

use crate::{Chroma, Colour, Error, Figure, Layer, Mark, Result, Scene, Vec2};

const BACKGROUND: Colour = Colour::rgb(0x0b0e14);
const CAPTION_COLOUR: Colour = Colour::rgb(0xe8ecf4);
/// The number of pixels along the longer side of the field, including its margin.
const RESOLUTION: f64 = 1600.0;
/// The height of the caption's strip, as a fraction of the resolution.
const CAPTION_FRACTION: f64 = 70.0 / 1600.0;
const JPEG_QUALITY: u8 = 70;
/// The margin around the field, as a fraction of its longer side.
const MARGIN_FRACTION: f64 = 0.04;
/// The height of the caption's centre above the picture's bottom, as a fraction of its strip.
const CAPTION_CENTRE_FRACTION: f64 = 0.65;
/// The caption's font size, as a fraction of its strip's height.
const CAPTION_FONT_FRACTION: f64 = 0.42;
/// The font size divided by the width of a typical character.
const FONT_SIZE_PER_CHARACTER_WIDTH: f64 = 1.5;

/// One frame for a projector to show. It is black wherever there is no mark.
#[derive(Debug, Clone)]
pub struct ProjectorFrame {
    /// The shapes to project, in field coordinates.
    pub marks: Vec<Mark>,
    /// The mapping from the field to the projector's picture.
    pub mesh: Arc<Mesh>,
}

/// A function that shows a frame in place of the last one. It must not block.
pub type ProjectorOutput = Box<dyn FnMut(ProjectorFrame)>;

impl ProjectorFrame {
    /// Renders the frame in grey, as a projector would show it.
    pub fn picture(&self, width: u32, height: u32) -> GrayImage {
        let Some(mut picture) = Pixmap::new(width, height) else { return GrayImage::default() };
        painter_through(&self.mesh, &picture).paint(&mut picture, &self.marks);
        // A quarter of red, half of green and a quarter of blue approximate the luminance.
        let grey =
            picture.data().chunks_exact(4).map(|pixel| pixel[0] / 4 + pixel[1] / 2 + pixel[2] / 4);
        GrayImage::from_raw(width, height, grey.collect()).unwrap_or_default()
    }
}

/// Returns a painter that maps the field onto `picture` through `mesh`.
fn painter_through<'a>(
    mesh: &'a Mesh,
    picture: &Pixmap,
) -> Painter<impl Fn(Vec2) -> Vec2 + use<'a>> {
    let size = Vec2::new(picture.width().into(), picture.height().into());
    Painter(move |point| mesh.picture_from_field(point) * size)
}

/// Renders a scene from above, with a caption below it, as a PNG file.
pub fn render_png(scene: &Scene, caption: &str) -> Result<Vec<u8>> {
    encode_png(render_from_above(scene, caption, RESOLUTION))
}

/// Renders a scene over a camera's picture, as a PNG file. The scene's coordinates are pixels from
/// the picture's bottom left.
pub fn render_png_over(backdrop: &GrayImage, scene: &Scene) -> Result<Vec<u8>> {
    let painter = Painter(|point: Vec2| Vec2::new(point.x, f64::from(backdrop.height()) - point.y));
    encode_png(pixmap_from_grey(backdrop).map(|mut picture| {
        painter.paint(&mut picture, &scene.marks);
        picture
    }))
}

/// Encodes a grey picture as a JPEG file. Returns no bytes if that fails.
pub fn encode_jpeg(picture: &GrayImage) -> Vec<u8> {
    let mut bytes = Vec::new();
    let (width, height) = (picture.width() as u16, picture.height() as u16);
    let encoded =
        Encoder::new(&mut bytes, JPEG_QUALITY).encode(picture, width, height, ColorType::Luma);
    encoded.map_or(Vec::new(), |()| bytes)
}

/// Encodes a picture and its colour as a JPEG file. Returns no bytes if that fails.
pub fn encode_colour_jpeg(luma: &GrayImage, Chroma { blue, red }: &Chroma) -> Vec<u8> {
    let mut pixels = Vec::with_capacity(3 * luma.len());
    let chroma_rows = blue.rows().zip(red.rows()).flat_map(|rows| [rows.clone(), rows]);
    for (luma, (blue, red)) in luma.rows().zip(chroma_rows) {
        for (luma, (blue, red)) in luma.zip(blue.zip(red).flat_map(|sample| [sample; 2])) {
            pixels.extend([luma[0], blue[0], red[0]]);
        }
    }
    let mut bytes = Vec::new();
    let (width, height) = (luma.width() as u16, luma.height() as u16);
    let encoded =
        Encoder::new(&mut bytes, JPEG_QUALITY).encode(&pixels, width, height, ColorType::Ycbcr);
    encoded.map_or(Vec::new(), |()| bytes)
}

fn pixmap_from_grey(backdrop: &GrayImage) -> Option<Pixmap> {
    let mut picture = Pixmap::new(backdrop.width(), backdrop.height())?;
    for (pixel, grey) in picture.data_mut().chunks_exact_mut(4).zip(backdrop.as_raw()) {
        pixel.copy_from_slice(&[*grey, *grey, *grey, 255]);
    }
    Some(picture)
}

/// Encodes a picture with fast compression, since tighter would take several times as long as the
/// rendering.
fn encode_png(picture: Option<Pixmap>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let encoder = PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Up);
    // The picture is opaque, so its premultiplied colours are also the straight ones.
    let encoded = picture.and_then(|picture| {
        encoder.write_image(picture.data(), picture.width(), picture.height(), Rgba8).ok()
    });
    encoded.map(|()| bytes).ok_or_else(|| Error::failure("the picture can't be made"))
}

/// Renders a scene over a camera's picture, with a caption at the bottom. The floor, walls and
/// bodies are left out, since the picture shows the real ones. Returns `None` for an empty picture.
pub fn render_over_camera(
    backdrop: &GrayImage,
    mesh: &Mesh,
    scene: &Scene,
    caption: &str,
) -> Option<Pixmap> {
    let mut picture = pixmap_from_grey(backdrop)?;
    painter_through(mesh, &picture)
        .paint(&mut picture, scene.marks.iter().filter(|mark| mark.layer != Layer::Physical));
    write_caption(&mut picture, caption, f64::from(backdrop.width()) * CAPTION_FRACTION);
    Some(picture)
}

/// Renders a scene from above, with a caption below it. `resolution` is the number of pixels along
/// the field's longer side, including its margin.
pub fn render_from_above(scene: &Scene, caption: &str, resolution: f64) -> Option<Pixmap> {
    let field = Vec2::new(scene.size.width, scene.size.height);
    let margin = field.max_element() * MARGIN_FRACTION;
    let scale = resolution / (field.max_element() + 2.0 * margin);
    let extent = (field + 2.0 * margin) * scale;
    let caption_height = resolution * CAPTION_FRACTION;
    let mut picture = Pixmap::new(extent.x.round() as u32, (extent.y + caption_height) as u32)?;
    let [red, green, blue, _] = BACKGROUND.0;
    picture.fill(tiny_skia::Color::from_rgba8(red, green, blue, 255));
    Painter(|point: Vec2| {
        Vec2::new((point.x + margin) * scale, extent.y - (point.y + margin) * scale)
    })
    .paint(&mut picture, &scene.marks);
    write_caption(&mut picture, caption, caption_height);
    Some(picture)
}

/// Writes a caption in the bottom `caption_height` pixels, shrunk if it would be too wide.
fn write_caption(picture: &mut Pixmap, caption: &str, caption_height: f64) {
    let width = f64::from(picture.width());
    let centre =
        [width / 2.0, f64::from(picture.height()) - caption_height * CAPTION_CENTRE_FRACTION];
    let height = (caption_height * CAPTION_FONT_FRACTION)
        .min(width * FONT_SIZE_PER_CHARACTER_WIDTH / caption.chars().count() as f64);
    Painter(|pixel| pixel).draw(
        picture,
        &Figure::Text { centre, height, text: caption.into() },
        CAPTION_COLOUR,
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
        let picture = render_from_above(&scene, "hunter wins", RESOLUTION).unwrap();
        assert_eq!((picture.width(), picture.height()), (1600, 929));
        assert_eq!(picture.pixel(400, 600).unwrap().red(), 255);
        let caption_row = (0..1600).filter(|x| picture.pixel(*x, 885).unwrap().green() > 200);
        assert!(caption_row.count() > 40);
    }
}
