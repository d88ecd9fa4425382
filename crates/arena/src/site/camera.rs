//! A camera's entry in the site file, and the settings that a camera device is opened with.
//!
//! The site file describes one physical installation. Overrides are the exposure and threshold that
//! the operator, who runs the match, sets while the camera runs.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use botfield_core::{CameraOverrides, Error, Invalid, SharedCameraOverrides, require_within};
use serde::Deserialize;

use super::CameraSource;

/// One camera of a site.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "struct Camera")]
pub struct Camera {
    /// The name that messages and `--camera` use.
    pub name: String,
    /// Where the frames come from.
    pub source: CameraSource,
    /// The path of the lens calibration file, as the site file writes it.
    pub lens: Option<String>,
    /// The path in `lens`, resolved from the site file's folder.
    #[serde(skip)]
    pub lens_file: Option<PathBuf>,
    /// The height of the lens above the floor, in metres. Without a lens file, it is needed to
    /// locate raised markers.
    pub height: Option<f64>,
    resolution: Option<Resolution>,
    #[serde(default)]
    format: PixelFormat,
    rate: Option<u32>,
    exposure: Option<AutoOrFixed>,
    gain: Option<u32>,
    focus: Option<AutoOrFixed>,
    /// How many grey levels darker than its surroundings a marker's border must be.
    threshold: Option<f64>,
    /// The operator's changes while running. Every clone of the site shares them.
    #[serde(skip)]
    pub overrides: SharedCameraOverrides,
}

/// The default for how many grey levels darker than its surroundings a marker's border must be.
/// Lower finds markers in a dimmer image, but also more false outlines.
pub const DEFAULT_THRESHOLD: f64 = 7.0;

/// The settings that a camera device is asked to use.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CameraSettings {
    /// The image size. `None` means the lens file's, or else 1920 × 1080.
    pub resolution: Option<Resolution>,
    /// The encoding of the frames.
    pub format: PixelFormat,
    /// The frame rate, in frames a second.
    pub rate: u32,
    /// The exposure time, in seconds. Shorter blurs less, but shows the lamps' flicker unless it is
    /// a whole period of that.
    pub exposure: AutoOrFixed,
    /// The gain, in the camera's own units. `None` leaves it unchanged.
    pub gain: Option<u32>,
    /// The focus, in the camera's own units. `None` turns autofocus off at its current position.
    pub focus: Option<AutoOrFixed>,
}

impl CameraSettings {
    /// Returns the defaults for a mains frequency in hertz. Lamps flicker at twice that frequency,
    /// and the exposure is one period of the flicker.
    pub fn for_mains_frequency(mains: u32) -> Self {
        let flicker_period = 0.5 / f64::from(mains);
        let exposure = AutoOrFixed::Fixed(flicker_period);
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

/// The encoding in which a camera device sends its frames.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PixelFormat {
    /// Motion JPEG, the only format in which 1080p fits through USB 2 at 30 frames a second.
    #[default]
    #[serde(alias = "mjpg")]
    Mjpeg,
    /// Uncompressed frames, which need no decoding.
    Yuyv,
}

/// A camera setting that is either automatic or a fixed number.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub enum AutoOrFixed {
    /// The camera chooses the value.
    Auto,
    /// The value is held at this number.
    Fixed(f64),
}

impl AutoOrFixed {
    /// Returns the number, or `None` if the setting is automatic.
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

/// Parses two numbers, as in `1920x1080` or `2 × 1,5`. A comma is a decimal point.
pub fn parse_pair<T: FromStr>(text: &str) -> Option<(T, T)> {
    let (first, second) = text.split_once(['x', 'X', '×', '*'])?;
    let number = |text: &str| text.trim().replace(',', ".").parse().ok();
    number(first).zip(number(second))
}

/// An image's width and height, in pixels.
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
        let Self(width, height) = self;
        write!(f, "{width}×{height}")
    }
}

impl Camera {
    /// Creates a camera with default settings and no lens file.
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
            overrides: SharedCameraOverrides::default(),
        }
    }

    /// Returns the exposure and threshold in force: the operator's, or else the site file's.
    /// `mains` is the mains frequency in hertz.
    pub fn effective_overrides(&self, mains: u32) -> CameraOverrides {
        let threshold = Some(self.threshold.unwrap_or(DEFAULT_THRESHOLD));
        self.overrides.get().or(CameraOverrides {
            exposure: self.settings(mains).exposure.fixed(),
            threshold,
            picked_ball: None,
        })
    }

    /// Returns this camera with a fixed exposure time.
    pub fn with_exposure(self, seconds: f64) -> Self {
        Self { exposure: Some(AutoOrFixed::Fixed(seconds)), ..self }
    }

    /// Prefixes an error with this camera's name.
    pub fn name_in_error(&self, error: Error) -> Error {
        error.with_subject(format_args!("camera \"{}\"", self.name))
    }

    /// Returns the device settings, with defaults for a mains frequency of `mains` hertz.
    pub fn settings(&self, mains: u32) -> CameraSettings {
        let &Self { resolution, format, gain, focus, .. } = self;
        let defaults = CameraSettings::for_mains_frequency(mains);
        let rate = self.rate.unwrap_or(defaults.rate);
        let exposure = self.exposure.unwrap_or(defaults.exposure);
        CameraSettings { resolution, format, rate, exposure, gain, focus }
    }

    /// Checks that each value is in range. `key` is this camera's path in the site file.
    pub(super) fn check(&self, key: &str) -> Result<(), Invalid> {
        CameraOverrides {
            picked_ball: None,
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
