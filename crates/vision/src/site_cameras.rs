//! Opens a site's cameras with their settings, calibrations and trackers.
//!
//! The site is the arena's setup, as its site file describes it. A feed is a camera joined to its
//! tracker, which the arena polls for poses.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use botfield_arena::site::{
    AutoOrFixed, Camera, CameraSettings, CameraSource, DEFAULT_MAINS, Resolution, Site,
};
use botfield_core::paint::Mesh;
use botfield_core::{CameraOverrides, Result, Vec2, WallClock};
use tracing::{info, warn};

use super::size_warnings::SizeWarnings;
use crate::calibrate::check_calibration;
use crate::{
    CalibratedCamera, CameraModel, ColourMode, Feed, FieldCalibration, FrameSource, Lens,
    LiveOptions, OrientationTag, PoseTracker, RealTimePlayback, SearchMode, ThreadedFeed,
    open_source,
};

/// How often a running camera checks whether the site file has changed.
const REREAD_INTERVAL: Duration = Duration::from_millis(300);

type Feeds = Vec<Box<dyn Feed>>;

/// What is needed to open a site's cameras.
pub struct SiteCameras<'a> {
    /// The site that lists the cameras.
    pub site: &'a Site,
    /// The site's file. The calibration lies beside it, and it is watched for new camera settings.
    pub site_file: &'a Path,
    /// The clock that timestamps live frames.
    pub clock: WallClock,
    /// The assumed age in seconds of a live frame on arrival, if its driver gives no timestamp.
    pub latency: f64,
}

/// An opened camera, with what processes its frames.
pub struct OpenCamera {
    /// Gives the camera's frames.
    pub source: Box<dyn FrameSource>,
    /// Turns those frames into poses.
    pub tracker: PoseTracker,
    /// Warns of markers whose apparent size disagrees with the site file.
    pub sizes: SizeWarnings,
}

impl<'a> SiteCameras<'a> {
    /// Prepares to open a site's cameras, with a new clock and no assumed latency.
    pub fn of(site: &'a Site, site_file: &'a Path) -> Self {
        Self { site, site_file, clock: WallClock::start(), latency: 0.0 }
    }

    /// Opens one camera. A device is asked for the resolution of `lens`, unless the site names one.
    pub fn open(&self, camera: &Camera, lens: Option<Lens>) -> Result<Box<dyn FrameSource>> {
        self.open_in(ColourMode::for_site(self.site), camera, lens)
    }

    fn open_in(
        &self,
        mode: ColourMode,
        camera: &Camera,
        lens: Option<Lens>,
    ) -> Result<Box<dyn FrameSource>> {
        let name = camera.name.clone();
        let size = lens.and_then(|lens| lens.size()).map(|(w, h)| Resolution(w, h));
        let mut watcher =
            SettingsWatcher::new(self.site_file, &name, camera.settings(self.site.mains));
        // Overrides are what the operator sets during a match. A new exposure in the site file
        // cancels the operator's.
        let overrides = camera.overrides.clone();
        let options = LiveOptions {
            clock: self.clock,
            latency: self.latency,
            settings: Box::new(move || {
                let before = watcher.settings.exposure;
                let settings = watcher.settings();
                if settings.exposure != before {
                    overrides.set(CameraOverrides { exposure: None, ..overrides.get() });
                }
                let exposure =
                    overrides.get().exposure.map_or(settings.exposure, AutoOrFixed::Fixed);
                CameraSettings { resolution: settings.resolution.or(size), exposure, ..settings }
            }),
            refused: Box::new(move |refusal| warn!("camera \"{name}\": {refusal}")),
        };
        open_source(&camera.source, OrientationTag::Ignored, mode, options)
            .map_err(|error| camera.name_in_error(error))
    }

    /// Loads the saved calibration, checks it against the site file, and returns it with warnings.
    pub fn calibration(&self) -> Result<(Vec<CalibratedCamera>, Vec<String>)> {
        self.site.require_a_camera()?;
        let cameras = FieldCalibration::load(self.site, self.site_file)?;
        let warnings = check_calibration(self.site, &cameras).map_err(|error| {
            error.hint(format!(
                "if the site file is right, run: botfield calibrate field --site {}",
                self.site_file.display()
            ))
        })?;
        Ok((cameras, warnings))
    }

    /// Opens every camera of a calibrated site.
    pub fn open_all(&self, search_mode: SearchMode) -> Result<Vec<OpenCamera>> {
        let calibrated = self.calibration();
        // Spectators see the first camera, if it is tracked in real time.
        let mode = |index| match ColourMode::for_site(self.site) {
            ColourMode::Grey if index == 0 && search_mode == SearchMode::Background => {
                ColourMode::Display
            }
            needed => needed,
        };
        // A camera that is missing is reported first, since calibrating would need it too.
        let sources = self.site.cameras.iter().enumerate().map(|(index, camera)| {
            self.open_in(
                mode(index),
                camera,
                calibrated.as_ref().ok().map(|(cameras, _)| cameras[index].lens),
            )
        });
        let sources = sources.collect::<Result<Vec<_>>>()?;
        let (calibrated, warnings) = calibrated?;
        warnings.iter().for_each(|warning| warn!("{warning}"));
        let trackers = PoseTracker::for_each_camera(self.site, &calibrated, search_mode)?;
        Ok(sources
            .into_iter()
            .zip(trackers)
            .zip(calibrated.iter().map(|camera| SizeWarnings::new(self.site, camera)))
            .map(|((source, tracker), sizes)| OpenCamera { source, tracker, sizes })
            .collect())
    }

    /// Starts a real-time tracking thread for each camera, and returns the feeds and camera models.
    pub fn feeds(&self) -> Result<(Feeds, Vec<CameraModel>)> {
        let cameras = self.open_all(SearchMode::Background)?;
        let models = cameras.iter().map(|camera| camera.tracker.camera()).collect();
        let feeds = cameras.into_iter().zip(&self.site.cameras).map(
            |(OpenCamera { source, tracker, sizes }, camera)| {
                let source = if camera.source.is_live() {
                    source
                } else {
                    Box::new(RealTimePlayback::new(source, self.clock))
                };
                sizes.watching(ThreadedFeed::new(source, tracker))
            },
        );
        Ok((feeds.collect(), models))
    }
}

/// Opens a source that belongs to no site. A device's exposure is automatic, since no site file
/// could set its gain.
pub fn open_without_site(
    source: &CameraSource,
    tag: OrientationTag,
    mode: ColourMode,
) -> Result<Box<dyn FrameSource>> {
    let settings = CameraSettings {
        exposure: AutoOrFixed::Auto,
        ..CameraSettings::for_mains_frequency(DEFAULT_MAINS)
    };
    let options = LiveOptions {
        clock: WallClock::start(),
        latency: 0.0,
        settings: Box::new(move || settings),
        refused: Box::new(|refusal| warn!("the camera: {refusal}")),
    };
    open_source(source, tag, mode, options)
}

/// Rereads a camera's settings whenever the site file changes.
struct SettingsWatcher {
    site_file: PathBuf,
    camera: String,
    settings: CameraSettings,
    contents: Option<Vec<u8>>,
    read_at: Instant,
}

impl SettingsWatcher {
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
        if self.read_at.elapsed() < REREAD_INTERVAL {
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
                camera.into_iter().for_each(|camera| self.apply(camera.settings(site.mains)));
            }
            Err(error) => warn!("camera \"{}\" keeps its settings: {error}", self.camera),
        }
        self.settings
    }

    fn apply(&mut self, saved: CameraSettings) {
        let name = &self.camera;
        let settings = CameraSettings { resolution: self.settings.resolution, ..saved };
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

/// Returns the mesh that maps the field onto a camera's picture, for drawing overlays.
///
/// The mesh lies at the height of the robots' markers, so that parallax doesn't shift it off them.
/// With a projector it lies on the floor, or the overlay would appear beside its own projection.
pub fn overlay_mesh(site: &Site, camera: &CameraModel, is_projected: bool) -> Mesh {
    let height =
        site.robots.first().filter(|_| !is_projected).map_or(0.0, |robot| robot.marker.height);
    let pixels = Vec2::new(camera.lens.width.into(), camera.lens.height.into());
    // Pixel coordinates start at the first pixel's centre, and mesh coordinates at its corner.
    Mesh::new(site.size(), |place| (camera.pixel_of(place, height).0 + 0.5) / pixels)
}
