//! What the operator sees of an arena's cameras, and the camera settings that they can adjust.

use std::borrow::Cow;
use std::sync::Arc;

use image::GrayImage;
use serde::{Deserialize, Serialize};

use super::operator_controls::SharedValue;
use super::{Chroma, Invalid, require_within};

/// Camera settings that replace those of the site file, which describes the arena's hardware, until
/// botfield exits.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CameraOverrides {
    /// The exposure time, in seconds.
    pub exposure: Option<f64>,
    /// How many grey levels darker than its surroundings a marker's border must be, to be found.
    pub threshold: Option<f64>,
    /// The colour that the operator last picked for a ball.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub picked_ball: Option<PickedBall>,
}

/// A ball's colour, as the operator picked it in a camera's picture.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PickedBall {
    /// The ball's number in the site file, from 1.
    pub number: usize,
    /// The red, green and blue levels.
    pub rgb: [u8; 3],
}

impl CameraOverrides {
    /// Checks that the values are in range. `prefix` goes before each key in an error.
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

    /// Returns these overrides, with each unset value taken from `fallback`.
    pub fn or(self, fallback: Self) -> Self {
        Self {
            exposure: self.exposure.or(fallback.exposure),
            threshold: self.threshold.or(fallback.threshold),
            picked_ball: self.picked_ball.or(fallback.picked_ball),
        }
    }
}

/// One camera's overrides, shared between the operator's web page and the camera's thread.
pub type SharedCameraOverrides = SharedValue<CameraOverrides>;

/// A camera's latest picture, detections and statistics.
#[derive(Debug, Clone, Default, Serialize)]
pub struct CameraState {
    /// The camera's name in the site file.
    pub name: String,
    /// The newest picture, and its capture time in seconds.
    #[serde(skip)]
    pub picture: Option<(Arc<GrayImage>, f64)>,
    /// The colour of that picture, if it was decoded.
    #[serde(skip)]
    pub chroma: Option<Arc<Chroma>>,
    /// That picture as the camera sent it, if that was as a JPEG. Spectators get these bytes, so
    /// they see colour that nobody has to decode or encode.
    #[serde(skip)]
    pub jpeg: Option<Arc<[u8]>>,
    /// The number in the site file, from 1, and the radius in metres of each ball that is looked for.
    pub balls: Vec<(usize, f64)>,
    /// What was found in the picture that has a ball's colour.
    pub ball_outlines: Vec<BallOutline>,
    /// The marker candidates that were found in the picture.
    pub outlines: Vec<DetectedQuad>,
    /// The frame rate, in pictures a second.
    pub rate: f64,
    /// The time from capturing a picture to having its poses, in seconds.
    pub latency: f64,
    /// What is wrong with the camera, or `None` if it works.
    #[serde(rename = "trouble")]
    pub fault: Option<String>,
    /// The settings in force. The exposure is `None` if it is automatic.
    #[serde(flatten)]
    pub overrides: CameraOverrides,
}

impl CameraState {
    /// Returns the cameras that have a new picture since the last call.
    ///
    /// `last_capture_times` is the caller's record of each camera's last picture. It may start
    /// empty.
    pub fn with_new_pictures(cameras: &[Self], last_capture_times: &mut Vec<f64>) -> Vec<Self> {
        last_capture_times.resize(cameras.len(), f64::NAN);
        let new = cameras.iter().zip(last_capture_times).filter_map(|(camera, last)| {
            let (_, time) = camera.picture.as_ref()?;
            (std::mem::replace(last, *time) != *time).then(|| camera.clone())
        });
        new.collect()
    }
}

/// A circle around something in a picture that is, or might be, a ball.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct BallOutline {
    /// The centre, in pixels.
    pub centre: [f64; 2],
    /// The radius, in pixels.
    pub radius: f64,
    /// The number in the site file, from 1, of the ball that it is taken for, if any.
    pub number: Option<usize>,
    /// Why it is taken for no ball. The text completes a sentence, such as "is not round".
    #[serde(rename = "objection")]
    pub reject_reason: Option<&'static str>,
}

/// A quadrilateral in a picture that is, or might be, a marker.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DetectedQuad {
    /// The four corners, in pixels.
    pub corners: [[f64; 2]; 4],
    /// The marker's id, if it could be decoded.
    pub id: Option<u32>,
    /// Why it gives no pose, or `None` if it gives one. The text completes a sentence that begins
    /// with the marker, such as "is too small to read".
    #[serde(rename = "objection")]
    pub reject_reason: Option<Cow<'static, str>>,
}
