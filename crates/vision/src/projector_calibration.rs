//! The mapping from the field to a projector's picture, as `calibrate projector` saves it beside
//! the site file.
//!
//! The site file describes the arena's setup.

use std::path::{Path, PathBuf};

use botfield_arena::site::Site;
use botfield_core::files::{Backup, Document};
use botfield_core::{Error, Invalid, Result, Size, Vec2, require_within};
use serde::{Deserialize, Serialize};

use super::{Homography, Pixel, field_calibration};

/// The least cross product of two adjacent edges. Below it, three corners are in one line.
const MIN_TURN: f64 = 1e-4;

/// A projector's homography, radial distortion and latency.
///
/// Picture coordinates run from (0, 0) at the top left to (1, 1), whatever the resolution.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProjectorCalibration {
    /// The size of the field that was calibrated.
    pub field: Size,
    /// The field's corners in the picture before distortion, clockwise from x = 0, y = height.
    pub corners: [[f64; 2]; 4],
    /// The coefficient of the lens's radial distortion.
    #[serde(rename = "bend")]
    pub radial_distortion: f64,
    /// The centre of distortion, in picture coordinates.
    pub centre: [f64; 2],
    /// The seconds from sending a picture to the web page that the projector shows, until it is on
    /// the floor.
    pub delay: f64,
    /// The RMS reprojection error on the floor in millimetres, or `None` if the corners were set by
    /// hand.
    pub error_mm: Option<f64>,
}

impl ProjectorCalibration {
    /// The aspect ratio that pictures are assumed to have. The distortion is circular at this
    /// ratio.
    pub(crate) const ASPECT: f64 = 16.0 / 9.0;
    /// The delay in seconds that is assumed when none was measured.
    const USUAL_DELAY: f64 = 0.08;

    /// Returns a calibration with the given corners, no distortion and a typical delay.
    pub fn from_corners(field: Size, corners: [[f64; 2]; 4]) -> Self {
        Self {
            field,
            corners,
            radial_distortion: 0.0,
            centre: [0.5; 2],
            delay: Self::USUAL_DELAY,
            error_mm: None,
        }
    }

    /// Returns the mapping from a position on the floor to the picture coordinates that light it.
    pub fn picture_from_field(&self) -> impl Fn(Vec2) -> Vec2 + use<> {
        let homography = Homography::onto(self.corners.map(|corner| Pixel(corner.into())));
        let Self { field, radial_distortion, centre, .. } = *self;
        move |place| {
            // The homography takes a unit square that is centred on the origin, with y down.
            let offset = homography
                .pixel(Vec2::new(place.x / field.width - 0.5, 0.5 - place.y / field.height))
                .0
                - Vec2::from(centre);
            Vec2::from(centre)
                + offset
                    * (1.0
                        + radial_distortion
                            * (offset * Vec2::new(1.0, 1.0 / Self::ASPECT)).length_squared())
        }
    }

    /// Checks that the corners form a convex quadrilateral, and that the other values are in range.
    pub fn check(&self) -> Result<(), Invalid> {
        let turns = [0, 1, 2, 3].map(|index| {
            let [a, b, c] = [0, 1, 2].map(|step| Vec2::from(self.corners[(index + step) % 4]));
            (b - a).perp_dot(c - b)
        });
        // A projector that is set to mirror its picture has the corners in reverse order.
        if !(turns.iter().all(|turn| *turn > MIN_TURN)
            || turns.iter().all(|turn| *turn < -MIN_TURN))
        {
            return Err(Invalid::new(
                "corners",
                "they don't go round the field in order",
                "put each on the corner that it names",
            ));
        }
        // The file calls the radial distortion `bend`.
        require_within("bend", self.radial_distortion, -1.0..=1.0, "")?;
        require_within("delay", self.delay, 0.0..=1.0, "seconds")
    }

    /// Returns the path of the projector's calibration file that belongs to a site file.
    pub fn path_beside(site_file: &Path) -> PathBuf {
        site_file.with_extension("projector.yaml")
    }

    /// Writes the calibration beside the site file, and returns the backup of any older one.
    pub fn save(&self, site_file: &Path) -> Result<Option<Backup>> {
        field_calibration::save(self, &Self::path_beside(site_file), "projector")
    }

    /// Loads the site's projector calibration, if it has one. Fails if the field's size has
    /// changed.
    pub fn load(site: &Site, site_file: &Path) -> Result<Option<Self>> {
        let path = Self::path_beside(site_file);
        if !path.exists() {
            return Ok(None);
        }
        let load = || {
            let document = Document::read(&path)?;
            let saved: Self = document.decode()?;
            saved.check().map_err(|invalid| document.error_for(invalid))?;
            let outdated = Error::input("the field's size has changed since this calibration")
                .with_subject(path.display());
            (saved.field == site.size()).then_some(saved).ok_or(outdated)
        };
        let fix = format!(
            "delete it, or run: botfield calibrate projector --site {}",
            site_file.display()
        );
        load().map(Some).map_err(|error| error.hint(fix))
    }
}
