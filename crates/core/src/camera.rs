//! What an operator sees of an arena's cameras, and what they can turn.

use std::borrow::Cow;
use std::sync::Arc;

use image::GrayImage;
use serde::{Deserialize, Serialize};

use super::operator_controls::SharedValue;
use super::{Invalid, require_within};

/// What is set takes the place of the site file's value, until the command ends.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CameraOverrides {
    /// Seconds.
    pub exposure: Option<f64>,
    /// Grey levels by which a marker's border must be darker than its surroundings to be found.
    pub threshold: Option<f64>,
}

impl CameraOverrides {
    /// `prefix` leads to them in a file.
    pub fn check(self, prefix: &str) -> Result<(), Invalid> {
        let values = [
            ("exposure", self.exposure, 0.0001..=0.1, "seconds"),
            ("threshold", self.threshold, 1.0..=100.0, "grey levels"),
        ];
        values.into_iter().try_for_each(|(name, value, range, unit)| {
            value.map_or(Ok(()), |value| {
                require_within(&format!("{prefix}{name}"), value, range, unit)
            })
        })
    }

    /// These, and `others` for those that aren't set.
    pub fn or(self, others: Self) -> Self {
        Self {
            exposure: self.exposure.or(others.exposure),
            threshold: self.threshold.or(others.threshold),
        }
    }
}

/// One camera's knobs.
pub type SharedCameraOverrides = SharedValue<CameraOverrides>;

#[derive(Debug, Clone, Default, Serialize)]
pub struct CameraState {
    pub name: String,
    /// The newest, with its capture time.
    #[serde(skip)]
    pub picture: Option<(Arc<GrayImage>, f64)>,
    pub outlines: Vec<DetectedQuad>,
    /// Pictures a second, and the seconds that one is old when its poses arrive.
    pub rate: f64,
    pub latency: f64,
    pub trouble: Option<String>,
    /// Those in force. An automatic exposure is absent.
    #[serde(flatten)]
    pub knobs: CameraOverrides,
}

impl CameraState {
    /// `taken` remembers the time of each one's last picture.
    pub fn with_new_pictures(cameras: &[Self], taken: &mut Vec<f64>) -> Vec<Self> {
        taken.resize(cameras.len(), f64::NAN);
        let new = cameras.iter().zip(taken).filter_map(|(camera, last)| {
            let (_, time) = camera.picture.as_ref()?;
            (std::mem::replace(last, *time) != *time).then(|| camera.clone())
        });
        new.collect()
    }
}

/// Something square in a picture.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DetectedQuad {
    pub corners: [[f64; 2]; 4],
    /// If it could be read.
    pub id: Option<u32>,
    /// Why it gives no pose, in words that follow "marker 10".
    pub objection: Option<Cow<'static, str>>,
}
