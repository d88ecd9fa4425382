//! A camera, and how a device is to be set.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use botfield_core::{CameraOverrides, Error, Invalid, SharedCameraOverrides, require_within};
use serde::Deserialize;

use super::CameraSource;

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Camera {
    pub name: String,
    pub source: CameraSource,
    pub lens: Option<String>,
    /// `lens`, found from the site file's folder.
    #[serde(skip)]
    pub lens_file: Option<PathBuf>,
    /// Of its lens, above the floor. With no lens file, raised markers need it.
    pub height: Option<f64>,
    resolution: Option<Resolution>,
    #[serde(default)]
    format: PixelFormat,
    rate: Option<u32>,
    exposure: Option<AutoOrFixed>,
    gain: Option<u32>,
    focus: Option<AutoOrFixed>,
    threshold: Option<f64>,
    /// The operator's changes. Every copy of the site shares them.
    #[serde(skip)]
    pub tuning: SharedCameraOverrides,
}

/// Lower finds markers in a dimmer picture, and more outlines that are none.
pub const USUAL_THRESHOLD: f64 = 7.0;

/// What a camera device is asked for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CameraSettings {
    /// Without one, it is the lens file's, or else 1920 × 1080.
    pub resolution: Option<Resolution>,
    pub format: PixelFormat,
    /// Frames a second.
    pub rate: u32,
    /// Seconds. Shorter blurs less, but shows the lamps' flicker unless it is one of their periods.
    pub exposure: AutoOrFixed,
    /// In the camera's own units. Without one, it stays as it is.
    pub gain: Option<u32>,
    /// In the camera's own units. Without one, autofocus is turned off where it stands.
    pub focus: Option<AutoOrFixed>,
}

impl CameraSettings {
    /// For lamps on mains of this many hertz, which flicker twice as fast.
    pub fn under_lamps(mains: u32) -> Self {
        let exposure = AutoOrFixed::Fixed(0.5 / f64::from(mains));
        Self {
            resolution: None,
            format: PixelFormat::Mjpeg,
            rate: 30,
            exposure,
            gain: None,
            focus: None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PixelFormat {
    /// The only one in which 1080p fits through USB 2 at 30 frames a second.
    #[default]
    #[serde(alias = "mjpg")]
    Mjpeg,
    /// Needs no decoding.
    Yuyv,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub enum AutoOrFixed {
    Auto,
    Fixed(f64),
}

impl AutoOrFixed {
    pub fn fixed(self) -> Option<f64> {
        if let Self::Fixed(value) = self { Some(value) } else { None }
    }
}

impl TryFrom<String> for AutoOrFixed {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.replace(',', ".").parse() {
            Ok(value) => Ok(Self::Fixed(value)),
            Err(_) if text.eq_ignore_ascii_case("auto") => Ok(Self::Auto),
            Err(_) => {
                Err(format!("`{text:.40}` is no setting\nwrite a number without a unit, or `auto`"))
            }
        }
    }
}

/// Two numbers as in `1920x1080` or `2 × 1,5`.
pub fn parse_pair<T: FromStr>(text: &str) -> Option<(T, T)> {
    let (first, second) = text.split_once(['x', 'X', '×', '*'])?;
    let number = |text: &str| text.trim().replace(',', ".").parse().ok();
    number(first).zip(number(second))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Resolution(pub u32, pub u32);

impl FromStr for Resolution {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match parse_pair(text) {
            Some((width @ 16..=16384, height @ 16..=16384)) => Ok(Self(width, height)),
            _ => Err(format!(
                "`{text:.40}` is no resolution\n  write it like 1920x1080, from 16 to 16384 pixels each"
            )),
        }
    }
}

impl TryFrom<String> for Resolution {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for Resolution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}×{}", self.0, self.1)
    }
}

impl Camera {
    pub fn new(name: &str, source: CameraSource) -> Self {
        Self {
            name: name.into(),
            source,
            lens: None,
            lens_file: None,
            height: None,
            resolution: None,
            format: PixelFormat::default(),
            rate: None,
            exposure: None,
            gain: None,
            focus: None,
            threshold: None,
            tuning: SharedCameraOverrides::default(),
        }
    }

    /// The operator's, or else the site file's.
    pub fn knobs(&self, mains: u32) -> CameraOverrides {
        let threshold = Some(self.threshold.unwrap_or(USUAL_THRESHOLD));
        self.tuning
            .get()
            .or(CameraOverrides { exposure: self.settings(mains).exposure.fixed(), threshold })
    }

    pub fn with_exposure(self, seconds: f64) -> Self {
        Self { exposure: Some(AutoOrFixed::Fixed(seconds)), ..self }
    }

    /// Says that an error is about this camera.
    pub fn blame(&self, error: Error) -> Error {
        error.about(format_args!("camera \"{}\"", self.name))
    }

    pub fn settings(&self, mains: u32) -> CameraSettings {
        let (&Self { resolution, format, gain, focus, .. }, usual) =
            (self, CameraSettings::under_lamps(mains));
        let (rate, exposure) =
            (self.rate.unwrap_or(usual.rate), self.exposure.unwrap_or(usual.exposure));
        CameraSettings { resolution, format, rate, exposure, gain, focus }
    }

    pub(super) fn check(&self, key: &str) -> Result<(), Invalid> {
        CameraOverrides {
            exposure: self.exposure.and_then(AutoOrFixed::fixed),
            threshold: self.threshold,
        }
        .check(&format!("{key}."))?;
        let values = [
            ("height", self.height, 0.1..=30.0, "metres"),
            ("rate", self.rate.map(f64::from), 1.0..=500.0, "frames a second"),
            ("gain", self.gain.map(f64::from), 0.0..=65535.0, "the camera's own units"),
            (
                "focus",
                self.focus.and_then(AutoOrFixed::fixed),
                0.0..=65535.0,
                "the camera's own units",
            ),
        ];
        values.into_iter().try_for_each(|(name, value, range, unit)| {
            value.map_or(Ok(()), |value| {
                require_within(&format!("{key}.{name}"), value, range, unit)
            })
        })
    }
}
