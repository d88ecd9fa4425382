//! Where a projector's picture lies on the field, as `calibrate projector` saves it beside the site file.

use std::path::{Path, PathBuf};

use botfield_arena::site::Site;
use botfield_core::files::{Backup, Document};
use botfield_core::{Error, Invalid, Result, Size, Vec2, require_within};
use serde::{Deserialize, Serialize};

use super::{Pixel, Warp, calibration};

/// A picture's places run from (0, 0) at its top left to (1, 1), whatever its pixels.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProjectorCalibration {
    pub field: Size,
    /// The field's in the picture, before the bend: clockwise from x = 0, y = height.
    pub corners: [[f64; 2]; 4],
    /// The lens's radial distortion, and the place that it leaves alone.
    pub bend: f64,
    pub centre: [f64; 2],
    /// Seconds from handing a picture to the page until it is on the floor.
    pub delay: f64,
    /// The RMS of its dots on the floor. Corners that were dragged have none.
    pub error_mm: Option<f64>,
}

impl ProjectorCalibration {
    /// A picture's usual shape. The bend is round in that.
    pub const ASPECT: f64 = 16.0 / 9.0;
    /// Of a browser and a projector that weren't measured.
    const USUAL_DELAY: f64 = 0.08;

    pub fn from_corners(field: Size, corners: [[f64; 2]; 4]) -> Self {
        Self {
            field,
            corners,
            bend: 0.0,
            centre: [0.5; 2],
            delay: Self::USUAL_DELAY,
            error_mm: None,
        }
    }

    /// From a place on the floor to the one in the picture that lights it.
    pub fn picture_from_field(&self) -> impl Fn(Vec2) -> Vec2 + use<> {
        let (warp, Self { field, bend, centre, .. }) =
            (Warp::onto(self.corners.map(|corner| Pixel(corner.into()))), *self);
        move |place| {
            let offset =
                warp.pixel(Vec2::new(place.x / field.width - 0.5, 0.5 - place.y / field.height)).0
                    - Vec2::from(centre);
            Vec2::from(centre)
                + offset
                    * (1.0 + bend * (offset * Vec2::new(1.0, 1.0 / Self::ASPECT)).length_squared())
        }
    }

    pub fn check(&self) -> Result<(), Invalid> {
        let turns = [0, 1, 2, 3].map(|index| {
            let [a, b, c] = [0, 1, 2].map(|step| Vec2::from(self.corners[(index + step) % 4]));
            (b - a).perp_dot(c - b)
        });
        // A projector that is set to mirror its picture has them the other way round.
        if !(turns.iter().all(|turn| *turn > 1e-4) || turns.iter().all(|turn| *turn < -1e-4)) {
            return Err(Invalid::new(
                "corners",
                "they don't go round the field in order",
                "put each on the corner that it names",
            ));
        }
        require_within("bend", self.bend, -1.0..=1.0, "")?;
        require_within("delay", self.delay, 0.0..=1.0, "seconds")
    }

    pub fn path_beside(site_file: &Path) -> PathBuf {
        site_file.with_extension("projector.yaml")
    }

    pub fn save(&self, site_file: &Path) -> Result<Option<Backup>> {
        calibration::save(self, &Self::path_beside(site_file), "projector")
    }

    /// None if the site has none.
    pub fn load(site: &Site, site_file: &Path) -> Result<Option<Self>> {
        let path = Self::path_beside(site_file);
        if !path.exists() {
            return Ok(None);
        }
        let load = || {
            let document = Document::read(&path)?;
            let saved: Self = document.decode()?;
            saved.check().map_err(|invalid| document.blame(invalid))?;
            let outdated = Error::input("the field's size has changed since this calibration")
                .about(path.display());
            (saved.field == site.size()).then_some(saved).ok_or(outdated)
        };
        let fix = format!(
            "delete it, or run: botfield calibrate projector --site {}",
            site_file.display()
        );
        load().map(Some).map_err(|error| error.hint(fix))
    }
}
