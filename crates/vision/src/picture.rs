//! A decoded picture: its luma, and its chroma if colour was asked for.

use std::sync::Arc;

use botfield_arena::site::Site;
use botfield_core::Chroma;
use image::metadata::Orientation;
use image::{DynamicImage, GrayImage};

use crate::Frame;

/// Whether a source decodes colour, which takes up to twice as long.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ColourMode {
    /// Only the luma is decoded, which is all that markers need.
    Grey,
    /// Colour is kept for spectators. A JPEG is decoded in grey and also passed on as it is. Other
    /// frames have their chroma, which in some formats takes a conversion.
    Display,
    /// Frames have their chroma too, unless the source has none.
    Colour,
}

impl ColourMode {
    /// Returns what the cameras of `site` need: colour only if they track a ball.
    pub fn for_site(site: &Site) -> Self {
        if site.filmed_balls().next().is_some() { Self::Colour } else { Self::Grey }
    }
}

#[derive(Clone, PartialEq)]
pub(crate) struct Picture {
    pub luma: GrayImage,
    pub chroma: Option<Chroma>,
    /// The JPEG that the picture was decoded from, unless the mode is grey.
    pub jpeg: Option<Arc<[u8]>>,
}

impl Picture {
    pub fn grey(luma: GrayImage) -> Self {
        Self::new(luma, None)
    }

    pub fn new(luma: GrayImage, chroma: Option<Chroma>) -> Self {
        Self { luma, chroma, jpeg: None }
    }

    pub fn oriented(self, orientation: Orientation) -> Self {
        let turn = |plane: GrayImage| {
            let mut plane = DynamicImage::from(plane);
            plane.apply_orientation(orientation);
            plane.into_luma8()
        };
        Self {
            luma: turn(self.luma),
            chroma: self
                .chroma
                .map(|planes| Chroma { blue: turn(planes.blue), red: turn(planes.red) }),
            jpeg: self.jpeg.filter(|_| orientation == Orientation::NoTransforms),
        }
    }

    pub fn captured_at(self, time: f64) -> Frame {
        Frame {
            picture: Arc::new(self.luma),
            chroma: self.chroma.map(Arc::new),
            jpeg: self.jpeg,
            time,
        }
    }
}
