//! Colours the virtual camera's images for spectators: a green mat in a wooden surround.

use botfield_core::{Chroma, Size, Vec2};
use image::GrayImage;

use crate::image_sensor::ImageSensor;

/// The blue and red differences of the mat and of what is around it, in levels.
const MAT: [i8; 2] = [-6, -30];
const SURROUND: [i8; 2] = [-16, 14];
/// A pixel that differs from the bare floor by this many grey levels shows something else, and
/// stays grey. The sensor's noise stays well below it.
const COVERED_LEVELS: u8 = 14;

/// The bare floor's grey level and tint, for each sample of the chroma.
pub(super) struct FloorTint(Vec<(u8, [i8; 2])>);

impl FloorTint {
    /// `bare_floor` is the sensor's image of a field of this size, with nothing on it.
    pub fn new(sensor: &ImageSensor, bare_floor: &[u8], field: Size) -> Self {
        let width = sensor.optics.lens.width as usize;
        let extent = Vec2::new(field.width, field.height);
        let samples = sensor.floor_points().zip(bare_floor).enumerate().filter(|(index, _)| {
            (index % width).is_multiple_of(2) && (index / width).is_multiple_of(2)
        });
        let tints = samples.map(|(_, (point, level))| {
            (*level, if point.clamp(Vec2::ZERO, extent) == point { MAT } else { SURROUND })
        });
        Self(tints.collect())
    }

    /// Returns the colour of an image, which is the floor's wherever that isn't covered.
    pub fn chroma_of(&self, luma: &GrayImage) -> Chroma {
        let mut chroma = Chroma::neutral(luma.width(), luma.height());
        let columns = chroma.blue.width() as usize;
        let planes = chroma.blue.chunks_mut(columns).zip(chroma.red.chunks_mut(columns));
        let rows = luma.chunks(luma.width() as usize).step_by(2).zip(self.0.chunks(columns));
        for ((blue, red), (levels, floor)) in planes.zip(rows) {
            for (column, (floor_level, tint)) in floor.iter().enumerate() {
                if levels[2 * column].abs_diff(*floor_level) < COVERED_LEVELS {
                    blue[column] = Chroma::NEUTRAL.wrapping_add_signed(tint[0]);
                    red[column] = Chroma::NEUTRAL.wrapping_add_signed(tint[1]);
                }
            }
        }
        chroma
    }
}
