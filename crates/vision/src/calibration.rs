//! The result of `calibrate field`, as it is saved beside the site file.

use std::path::{Path, PathBuf};

use botfield_arena::site::{Anchor, Camera, Site};
use botfield_core::files::{Backup, Document, write_keeping};
use botfield_core::{Error, Result};
use serde::{Deserialize, Serialize};

use super::{CameraModel, Lens, Pixel, Transform, Warp};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Calibration {
    /// As they were then, which tells when the calibration is out of date.
    pub anchors: Vec<Anchor>,
    pub cameras: Vec<CalibratedCamera>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CalibratedCamera {
    pub name: String,
    /// The RMS of its anchors' `error_mm`.
    pub error_mm: f64,
    /// The likely error of a pose at the worst place in its view, on the tallest marker.
    pub worst_place_mm: f64,
    pub anchors: Vec<SeenAnchor>,
    /// Of the lens, over the field's origin.
    pub position: [f64; 3],
    /// A rotation vector, from looking straight down with x to the right.
    pub turn: [f64; 3],
    /// Whether the site gave no lens file.
    pub lens_is_estimated: bool,
    pub lens: Lens,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SeenAnchor {
    pub id: u32,
    /// From where it was measured to where it is seen, by a fit that left its measurement out.
    pub error_mm: f64,
    /// In the picture. If they change, the camera has moved.
    pub corners: [[f64; 2]; 4],
}

impl SeenAnchor {
    pub fn warp(&self) -> Warp {
        Warp::onto(self.corners.map(|corner| Pixel(corner.into())))
    }
}

impl CalibratedCamera {
    pub fn model(&self) -> CameraModel {
        CameraModel {
            lens: self.lens,
            field_from_camera: Transform::overhead(self.position.into(), self.turn.into()),
        }
    }

    fn is_for(&self, camera: &Camera, lens: Option<Lens>) -> bool {
        let lens = lens
            .map(|lens| lens.for_pictures_of((self.lens.width, self.lens.height)).unwrap_or(lens));
        self.name == camera.name && lens == (!self.lens_is_estimated).then_some(self.lens)
    }
}

impl Calibration {
    pub fn path_beside(site_file: &Path) -> PathBuf {
        site_file.with_extension("calibration.yaml")
    }

    pub fn save(&self, site_file: &Path) -> Result<Option<Backup>> {
        save(self, &Self::path_beside(site_file), "field")
    }

    /// Each of the site's cameras, unless the site has changed since.
    pub fn load(site: &Site, site_file: &Path) -> Result<Vec<CalibratedCamera>> {
        let path = Self::path_beside(site_file);
        let fix = format!("run: botfield calibrate field --site {}", site_file.display());
        if !path.exists() {
            return Err(Error::input("the site is not calibrated")
                .about(site_file.display())
                .hint(fix));
        }
        let saved: Self = Document::read(&path)
            .and_then(|document| document.decode())
            .map_err(|e| e.hint(&fix))?;
        let outdated = |what: &str| {
            Error::input(format!("{what} changed since this calibration"))
                .about(path.display())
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

/// Writes the result of `botfield calibrate COMMAND`.
pub(super) fn save(result: &impl Serialize, path: &Path, command: &str) -> Result<Option<Backup>> {
    let yaml = serde_yaml::to_string(result).map_err(|error| Error::failure(error.to_string()))?;
    let text = format!("# Written by `botfield calibrate {command}`.\nversion: 1\n{yaml}");
    write_keeping(path, text.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_calibration_that_saw_an_anchor_which_the_site_lacks_is_refused() {
        let (folder, mut site) =
            (tempfile::tempdir().unwrap(), Site::sample(Site::SAMPLE).unwrap());
        site.cameras[0].lens_file = None;
        let load = |id: u32| {
            let camera = CalibratedCamera {
                name: site.cameras[0].name.clone(),
                error_mm: 1.0,
                worst_place_mm: 1.0,
                anchors: vec![SeenAnchor { id, error_mm: 1.0, corners: [[0.0; 2]; 4] }],
                position: [1.0, 0.5, 1.7],
                turn: [0.0; 3],
                lens_is_estimated: true,
                lens: Lens::centred(1280, 720, 900.0, 0.0),
            };
            let site_file = folder.path().join("site.yaml");
            Calibration { anchors: site.anchors.clone(), cameras: vec![camera] }
                .save(&site_file)
                .map(drop)?;
            Calibration::load(&site, &site_file)
        };
        assert_eq!(load(5).unwrap()[0].anchors[0].id, 5);
        assert!(load(50).unwrap_err().to_string().contains("the anchors have changed"));
    }
}
