//! The field calibration: each camera's extrinsics and intrinsics, as `calibrate field` saves them
//! beside the site file.
//!
//! The site file describes the arena's setup, including its anchors: markers fixed to the floor at
//! measured positions. An anchor's held-out error is the distance from its measured position to
//! where a fit without that measurement puts it.

use std::path::{Path, PathBuf};

use botfield_arena::site::{Anchor, Camera, Site};
use botfield_core::files::{Backup, Document, write_with_backup};
use botfield_core::{Error, Result};
use serde::{Deserialize, Serialize};

use super::{CameraModel, Homography, Lens, Pixel, Transform};

/// The calibration of all of a site's cameras.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FieldCalibration {
    /// The site's anchors at the time of calibration. If the site's differ, it is out of date.
    pub anchors: Vec<Anchor>,
    /// One entry for each of the site's cameras.
    pub cameras: Vec<CalibratedCamera>,
}

/// One camera's extrinsics and intrinsics, with their estimated errors.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CalibratedCamera {
    /// The camera's name in the site file.
    pub name: String,
    /// The RMS of its anchors' held-out errors, in millimetres.
    pub error_mm: f64,
    /// The estimated position error at the worst place in its view, at the height of the tallest
    /// marker, in millimetres.
    #[serde(rename = "worst_place_mm")]
    pub worst_position_error_mm: f64,
    /// The anchors that the camera saw.
    pub anchors: Vec<SeenAnchor>,
    /// The optical centre in field coordinates, in metres.
    pub position: [f64; 3],
    /// The rotation from looking straight down with the field's x to the right, in radians.
    #[serde(rename = "turn")]
    pub(crate) rotation_vector: [f64; 3],
    /// Whether the intrinsics were estimated from the anchors, because the site has no lens file.
    pub(crate) lens_is_estimated: bool,
    /// The camera's intrinsics.
    pub lens: Lens,
}

/// An anchor as one camera saw it during calibration.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SeenAnchor {
    /// The id of the anchor's marker.
    pub id: u32,
    /// The held-out error in millimetres: the distance from the anchor's measured position to where
    /// a fit without that measurement puts it.
    pub error_mm: f64,
    /// The marker's corners in the picture, in pixels. If they change, the camera has moved.
    pub corners: [[f64; 2]; 4],
}

impl SeenAnchor {
    /// Returns the homography from the anchor's marker to the picture.
    pub(crate) fn homography(&self) -> Homography {
        Homography::onto(self.corners.map(|corner| Pixel(corner.into())))
    }
}

impl CalibratedCamera {
    /// Returns the camera's projection model.
    pub fn model(&self) -> CameraModel {
        CameraModel {
            lens: self.lens,
            field_from_camera: Transform::overhead(
                self.position.into(),
                self.rotation_vector.into(),
            ),
        }
    }

    /// Whether this calibration was made for `camera` with the given lens file.
    fn is_for(&self, camera: &Camera, lens: Option<Lens>) -> bool {
        let lens = lens
            .map(|lens| lens.for_pictures_of((self.lens.width, self.lens.height)).unwrap_or(lens));
        self.name == camera.name && lens == (!self.lens_is_estimated).then_some(self.lens)
    }
}

impl FieldCalibration {
    /// Returns the path of the calibration file that belongs to a site file.
    pub fn path_beside(site_file: &Path) -> PathBuf {
        site_file.with_extension("calibration.yaml")
    }

    /// Writes the calibration beside the site file, and returns the backup of any older one.
    pub fn save(&self, site_file: &Path) -> Result<Option<Backup>> {
        save(self, &Self::path_beside(site_file), "field")
    }

    /// Loads the calibration of each of the site's cameras, in the site's order. Fails if there is
    /// none, or if the anchors, cameras or lens files have changed since it was made.
    pub fn load(site: &Site, site_file: &Path) -> Result<Vec<CalibratedCamera>> {
        let path = Self::path_beside(site_file);
        let fix = format!("run: botfield calibrate field --site {}", site_file.display());
        if !path.exists() {
            return Err(Error::input("the site is not calibrated")
                .with_subject(site_file.display())
                .hint(fix));
        }
        let saved: Self = Document::read(&path)
            .and_then(|document| document.decode())
            .map_err(|e| e.hint(&fix))?;
        let outdated = |what: &str| {
            Error::input(format!("{what} changed since this calibration"))
                .with_subject(path.display())
                .hint(&fix)
        };
        let mut seen = saved.cameras.iter().flat_map(|camera| &camera.anchors);
        let are_listed = seen.all(|seen| site.anchors.iter().any(|anchor| anchor.id == seen.id));
        if saved.anchors != site.anchors || !are_listed {
            return Err(outdated("the anchors have"));
        }
        let find = |camera: &Camera| {
            let lens = camera.lens_file.as_deref().map(Lens::load).transpose()?;
            let found = saved.cameras.iter().find(|saved| saved.is_for(camera, lens));
            found
                .cloned()
                .ok_or_else(|| outdated(&format!("camera \"{}\" or its lens has", camera.name)))
        };
        site.cameras.iter().map(find).collect()
    }
}

/// Writes a calibration as YAML, under a comment that names its `botfield calibrate` subcommand.
pub(super) fn save(result: &impl Serialize, path: &Path, command: &str) -> Result<Option<Backup>> {
    let yaml = serde_yaml::to_string(result).map_err(|error| Error::failure(error.to_string()))?;
    let text = format!("# Written by `botfield calibrate {command}`.\nversion: 1\n{yaml}");
    write_with_backup(path, text.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_calibration_that_saw_an_anchor_which_the_site_lacks_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let mut site = Site::sample(Site::SAMPLE).unwrap();
        site.cameras[0].lens_file = None;
        let load = |id: u32| {
            let camera = CalibratedCamera {
                name: site.cameras[0].name.clone(),
                error_mm: 1.0,
                worst_position_error_mm: 1.0,
                anchors: vec![SeenAnchor { id, error_mm: 1.0, corners: [[0.0; 2]; 4] }],
                position: [1.0, 0.5, 1.7],
                rotation_vector: [0.0; 3],
                lens_is_estimated: true,
                lens: Lens::centred(1280, 720, 900.0, 0.0),
            };
            let site_file = folder.path().join("site.yaml");
            FieldCalibration { anchors: site.anchors.clone(), cameras: vec![camera] }
                .save(&site_file)
                .map(drop)?;
            FieldCalibration::load(&site, &site_file)
        };
        assert_eq!(load(5).unwrap()[0].anchors[0].id, 5);
        assert!(load(50).unwrap_err().to_string().contains("the anchors have changed"));
    }
}
