//! Opens a site's cameras.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use botfield_arena::site::{
    AutoOrFixed, Camera, CameraSettings, CameraSource, Resolution, Site, USUAL_MAINS,
};
use botfield_core::paint::Mesh;
use botfield_core::{CameraOverrides, Result, Vec2, WallClock};
use tracing::{info, warn};

use super::size_warnings::SizeWarnings;
use crate::calibrate::check_calibration;
use crate::{
    CalibratedCamera, Calibration, CameraModel, Feed, FrameSource, InRealTime, Lens, LiveOptions,
    OrientationTag, Searching, ThreadedFeed, Tracker, open_source,
};

/// How often a running device looks whether the site file was saved.
const REREAD: Duration = Duration::from_millis(300);

type Feeds = Vec<Box<dyn Feed>>;

pub struct SiteCameras<'a> {
    pub site: &'a Site,
    pub site_file: &'a Path,
    pub clock: WallClock,
    /// The seconds that a live frame is taken to be old when it arrives, if no driver stamped it.
    pub latency: f64,
}

pub struct OpenCamera {
    pub source: Box<dyn FrameSource>,
    pub tracker: Tracker,
    pub sizes: SizeWarnings,
}

impl<'a> SiteCameras<'a> {
    pub fn of(site: &'a Site, site_file: &'a Path) -> Self {
        Self { site, site_file, clock: WallClock::start(), latency: 0.0 }
    }

    /// A device is asked for the size that `lens` has, unless the site names one.
    pub fn open(&self, camera: &Camera, lens: Option<Lens>) -> Result<Box<dyn FrameSource>> {
        let (name, size) =
            (camera.name.clone(), lens.and_then(|lens| lens.size()).map(|(w, h)| Resolution(w, h)));
        let mut watch = Watch::new(self.site_file, &name, camera.settings(self.site.mains));
        let tuning = camera.tuning.clone();
        let options = LiveOptions {
            clock: self.clock,
            latency: self.latency,
            settings: Box::new(move || {
                let (before, settings) = (watch.settings.exposure, watch.settings());
                if settings.exposure != before {
                    tuning.set(CameraOverrides { exposure: None, ..tuning.get() });
                }
                let exposure = tuning.get().exposure.map_or(settings.exposure, AutoOrFixed::Fixed);
                CameraSettings { resolution: settings.resolution.or(size), exposure, ..settings }
            }),
            refused: Box::new(move |refusal| warn!("camera \"{name}\": {refusal}")),
        };
        open_source(&camera.source, OrientationTag::Ignored, options)
            .map_err(|error| camera.blame(error))
    }

    /// The saved calibration, unless the site file disagrees with it, and what is worth a warning.
    pub fn calibration(&self) -> Result<(Vec<CalibratedCamera>, Vec<String>)> {
        let cameras = Calibration::load(self.site, self.site_file)?;
        let warnings = check_calibration(self.site, &cameras).map_err(|error| {
            error.hint(format!(
                "if the site file is right, run: botfield calibrate field --site {}",
                self.site_file.display()
            ))
        })?;
        Ok((cameras, warnings))
    }

    /// Each of a calibrated site's cameras.
    pub fn open_all(&self, searching: Searching) -> Result<Vec<OpenCamera>> {
        let calibrated = self.calibration();
        // A camera that is missing is reported first, since calibrating would need it too.
        let sources = self.site.cameras.iter().enumerate().map(|(index, camera)| {
            self.open(camera, calibrated.as_ref().ok().map(|(cameras, _)| cameras[index].lens))
        });
        let sources = sources.collect::<Result<Vec<_>>>()?;
        let (calibrated, warnings) = calibrated?;
        warnings.iter().for_each(|warning| warn!("{warning}"));
        let trackers = Tracker::for_each(self.site, &calibrated, searching)?;
        Ok(sources
            .into_iter()
            .zip(trackers)
            .zip(calibrated.iter().map(|camera| SizeWarnings::new(self.site, camera)))
            .map(|((source, tracker), sizes)| OpenCamera { source, tracker, sizes })
            .collect())
    }

    /// Each on a thread of its own and in real time, and each one's model.
    pub fn feeds(&self) -> Result<(Feeds, Vec<CameraModel>)> {
        let cameras = self.open_all(Searching::Alongside)?;
        let models = cameras.iter().map(|camera| camera.tracker.camera()).collect();
        let feeds = cameras.into_iter().zip(&self.site.cameras).map(
            |(OpenCamera { source, tracker, sizes }, camera)| {
                let source = if camera.source.is_live() {
                    source
                } else {
                    Box::new(InRealTime::new(source, self.clock))
                };
                sizes.watching(ThreadedFeed::new(source, tracker))
            },
        );
        Ok((feeds.collect(), models))
    }
}

/// A source that belongs to no site. A device's exposure is automatic, since nothing could set its gain.
pub fn open_alone(source: &CameraSource, tag: OrientationTag) -> Result<Box<dyn FrameSource>> {
    let settings =
        CameraSettings { exposure: AutoOrFixed::Auto, ..CameraSettings::under_lamps(USUAL_MAINS) };
    let options = LiveOptions {
        clock: WallClock::start(),
        latency: 0.0,
        settings: Box::new(move || settings),
        refused: Box::new(|refusal| warn!("the camera: {refusal}")),
    };
    open_source(source, tag, options)
}

/// A camera's settings as the site file has them now.
struct Watch {
    site_file: PathBuf,
    camera: String,
    settings: CameraSettings,
    contents: Option<Vec<u8>>,
    read_at: Instant,
}

impl Watch {
    fn new(site_file: &Path, camera: &str, settings: CameraSettings) -> Self {
        let contents = std::fs::read(site_file).ok();
        Self {
            site_file: site_file.into(),
            camera: camera.into(),
            settings,
            contents,
            read_at: Instant::now(),
        }
    }

    fn settings(&mut self) -> CameraSettings {
        if self.read_at.elapsed() < REREAD {
            return self.settings;
        }
        let before = std::mem::replace(&mut self.contents, std::fs::read(&self.site_file).ok());
        self.read_at = Instant::now();
        if before == self.contents {
            return self.settings;
        }
        match Site::load(&self.site_file) {
            Ok(site) => {
                let camera = site.cameras.iter().find(|camera| camera.name == self.camera);
                camera.into_iter().for_each(|camera| self.take(camera.settings(site.mains)));
            }
            Err(error) => warn!("camera \"{}\" keeps its settings: {error}", self.camera),
        }
        self.settings
    }

    fn take(&mut self, saved: CameraSettings) {
        let (name, settings) =
            (&self.camera, CameraSettings { resolution: self.settings.resolution, ..saved });
        if settings != saved {
            warn!("camera \"{name}\" keeps its resolution, since another needs a new calibration");
        }
        if settings.focus != self.settings.focus {
            warn!(
                "camera \"{name}\" has a new focus: calibrate its lens again once that is settled"
            );
        }
        if settings != std::mem::replace(&mut self.settings, settings) {
            info!("Camera \"{name}\" has its new settings.");
        }
    }
}

/// It lies on the robots' tops, so that it stays on them toward the picture's edges. With a projector
/// it lies on the floor, or all would be seen twice.
pub fn overlay_mesh(site: &Site, camera: &CameraModel, is_projected: bool) -> Mesh {
    let height =
        site.robots.first().filter(|_| !is_projected).map_or(0.0, |robot| robot.marker.height);
    let pixels = Vec2::new(camera.lens.width.into(), camera.lens.height.into());
    // Pixels count from the centre of the first, and a mesh from its corner.
    Mesh::new(site.size(), |place| (camera.pixel_of(place, height).0 + 0.5) / pixels)
}
