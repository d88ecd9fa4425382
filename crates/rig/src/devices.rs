//! Connects a site's links and cameras to an arena. The virtual rig offers the same as real devices do.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use botfield_arena::Hardware;
use botfield_arena::site::Site;
use botfield_core::paint::ProjectorOutput;
use botfield_core::{Clock, Result, WallClock};
use botfield_drivers::WiringCheck;
use botfield_drivers::firmware::{Fleet, OpenPort, Ports};
use botfield_firmware_core::Key;
use botfield_vision::calibrate::{
    CameraObservations, FittedProjector, MarkerSurvey, ProjectorSurvey, calibrate_field,
};
use botfield_vision::{
    CameraModel, CameraMonitor, Feed, InlineFeed, Searching, ThreadedFeed, Tracker,
};
use tracing::info;

use crate::{KEY, Rig, RunningRobots};

/// A site whose cameras are running.
pub struct ConnectedSite {
    /// The field, its robots and its cameras.
    pub site: Site,
    /// The ways to those robots and cameras.
    pub devices: Devices,
    /// The calibration of each of the site's cameras.
    pub cameras: Vec<CameraModel>,
    /// On a rig in real time, keeps the virtual robots running.
    pub robots: Option<RunningRobots>,
}

/// Time, bytes and frames: all that passes between the host and a site.
pub struct Devices {
    /// The wall's clock, or the stepped one of an unpaced rig.
    pub clock: Box<dyn Clock>,
    /// Opens the port of a robot. None is open yet.
    pub open_port: Box<OpenPort>,
    /// The key that signs frames for the robots on WiFi.
    pub key: Option<Key>,
    /// One for each of the site's cameras.
    pub feeds: Vec<Box<dyn Feed>>,
}

impl Devices {
    /// Devices behind real sockets and serial ports.
    pub fn in_real_time(
        clock: WallClock,
        key: Option<Key>,
        feeds: Vec<Box<dyn Feed>>,
    ) -> Result<Self> {
        Ok(Self { clock: Box::new(clock), open_port: Ports::opener()?, key, feeds })
    }

    /// Opens the link to each robot, for an arena.
    pub fn open(mut self, site: &Site) -> Hardware {
        Hardware {
            clock: self.clock,
            drivers: Fleet::open(site, self.key, &mut self.open_port).into_drivers(),
            poses: Box::new(CameraMonitor::new(site, self.feeds)),
        }
    }

    /// Opens the link to each robot, for `robots check`.
    pub fn into_wiring_check<'a>(
        mut self,
        site: &'a Site,
        stop: &'a AtomicBool,
    ) -> WiringCheck<'a> {
        let fleet = Fleet::open(site, self.key, &mut self.open_port);
        WiringCheck::new(
            site,
            self.clock,
            fleet,
            Box::new(CameraMonitor::new(site, self.feeds)),
            stop,
        )
    }
}

impl ConnectedSite {
    /// Shows patterns on `screen`, and finds with the cameras where they land.
    pub fn calibrate_projector(
        self,
        screen: ProjectorOutput,
        stop: &AtomicBool,
    ) -> Result<FittedProjector> {
        let cameras = self.cameras.into_iter().zip(self.devices.feeds).collect();
        ProjectorSurvey {
            field: self.site.size(),
            clock: self.devices.clock,
            cameras,
            screen,
            stop,
        }
        .run()
    }
}

/// Does on the rig what `calibrate projector` does on a real site.
pub fn calibrate_projector(mut rig: Rig, stop: &AtomicBool) -> Result<FittedProjector> {
    let screen = rig.switch_projector_on();
    unpaced(rig)?.calibrate_projector(screen, stop)
}

/// Runs the rig in real time, behind real sockets. `emulator` is a program that plays the first robot's board.
pub fn paced(mut rig: Rig, emulator: Option<&Path>) -> Result<ConnectedSite> {
    let (tracker, clock) =
        (calibrated_tracker(&mut rig, Searching::Alongside)?, WallClock::start());
    let (camera, (robots, site, source)) = (tracker.camera(), rig.run_on(clock, emulator)?);
    for robot in &site.robots {
        robot.link.iter().for_each(|link| info!("Virtual robot \"{}\" is at {link}", robot.name));
    }
    let devices = Devices::in_real_time(
        clock,
        Some(KEY),
        vec![Box::new(ThreadedFeed::new(source, tracker))],
    )?;
    Ok(ConnectedSite { site, devices, cameras: vec![camera], robots: Some(robots) })
}

/// Runs the rig in memory on a stepped clock, as fast as it goes. Such a run repeats exactly.
pub fn unpaced(mut rig: Rig) -> Result<ConnectedSite> {
    let tracker = calibrated_tracker(&mut rig, Searching::InStep)?;
    let (site, camera, clock, open_port) =
        (rig.site.clone(), tracker.camera(), rig.stepped_clock(), Box::new(rig.memory_ports()));
    let feed = InlineFeed { frame_if_due: Box::new(rig.into_stepped_camera()), tracker };
    Ok(ConnectedSite {
        site,
        devices: Devices { clock, open_port, key: Some(KEY), feeds: vec![Box::new(feed)] },
        cameras: vec![camera],
        robots: None,
    })
}

/// Does on the rig what `calibrate field` does on a real site.
pub fn calibrated_tracker(rig: &mut Rig, searching: Searching) -> Result<Tracker> {
    let (site, lens) = (rig.site.clone(), Some(rig.lens));
    let survey = MarkerSurvey::take(&site, &mut rig.empty_field(), |_| {})?;
    let cameras = calibrate_field(&site, &[CameraObservations { lens, survey }])?.cameras;
    info!(
        "The virtual camera fits {} anchors to {:.2} mm RMS.",
        cameras[0].anchors.len(),
        cameras[0].error_mm
    );
    Ok(Tracker::for_each(&site, &cameras, searching)?.remove(0))
}
