//! `botfield calibrate projector`

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use botfield_arena::site::Site;
use botfield_control::Profile;
use botfield_core::files::check_writable;
use botfield_core::{Error, Result};
use botfield_rig::devices::calibrate_projector;
use botfield_viewer::session::token;
use botfield_viewer::{CornersPage, ProjectorPage, WebServer};
use botfield_vision::ProjectorCalibration;
use botfield_vision::calibrate::FittedProjector;
use tracing::info;

use crate::cli::hardware::devices::{open_site, standard_rig};
use crate::cli::interrupt;
use crate::cli::output::Output;
use crate::cli::rules::seconds;

const GLANCE: Duration = Duration::from_millis(50);
/// For a window to finish going full screen, and for the browser's notice of that to fade.
const SETTLING: Duration = Duration::from_secs(5);
/// For the page to get the last that is sent.
const PARTING: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("where").required(true).args(["site", "virtual"]))]
pub(in crate::cli) struct Arguments {
    /// The site file. Run `calibrate field` on it first
    #[arg(long, value_name = "FILE")]
    site: Option<PathBuf>,
    /// Try it on the virtual rig's projector
    #[arg(long)]
    r#virtual: bool,
    /// Draws the virtual rig
    #[arg(long, value_name = "N", default_value_t = 1, conflicts_with = "site")]
    seed: u64,
    /// Drag the field's four corners on the page instead. That needs no camera
    #[arg(long, conflicts_with = "virtual")]
    corners: bool,
    /// Serve the projector's page here [default: 127.0.0.1:8390, or a free port]
    #[arg(long, value_name = "ADDRESS:PORT", conflicts_with = "virtual")]
    listen: Option<SocketAddr>,
    /// Give up if that page isn't shown within this many seconds
    #[arg(long, value_name = "S", default_value = "300", value_parser = seconds)]
    wait: f64,
}

pub(super) fn run(arguments: Arguments, output: Output) -> Result<()> {
    let stop = interrupt::catch()?;
    let Some(site_file) = &arguments.site else {
        let rig = standard_rig(arguments.seed)?;
        return output.print(&calibrate_projector(rig, stop)?).map(drop);
    };
    let (site, file) = (Site::load(site_file)?, ProjectorCalibration::path_beside(site_file));
    check_writable(&file)?;
    let mut fitted = if arguments.corners {
        arguments.drag(&site, site_file, stop)
    } else {
        arguments.measure(&site, site_file, stop)
    }?;
    fitted.calibration.save(site_file)?.iter().for_each(|note| info!("{note}"));
    fitted.file = Some(file.display().to_string());
    if site.projector.is_none() {
        fitted.warnings.push("it is taken to hang beside the first camera: if it doesn't, give `projector: { x, y, height }` in the site file, or its light may fall on the markers".into());
    }
    output.print(&fitted).map(drop)
}

impl Arguments {
    fn measure(&self, site: &Site, site_file: &Path, stop: &AtomicBool) -> Result<FittedProjector> {
        let (connected, page) = (
            open_site(site.clone(), site_file, Profile::typical()?.camera.delay)?,
            ProjectorPage::default(),
        );
        let server = WebServer::start(self.listen, page.routes())?;
        info!(
            "Project {}projector\nOpen that on the projector, and click it to fill the screen.",
            server.url()
        );
        let mut glances =
            (0..(self.wait / GLANCE.as_secs_f64()) as u64).inspect(|_| std::thread::sleep(GLANCE));
        glances.find(|_| page.is_shown() || stop.load(Ordering::Relaxed)).ok_or_else(|| {
            Error::failure(format!("the projector's page wasn't shown within {} s", self.wait))
                .hint("it must fill its screen")
        })?;
        if !stop.load(Ordering::Relaxed) {
            info!("Keep out of the light for 15 s.");
            std::thread::sleep(SETTLING);
        }
        connected.calibrate_projector(page.screen(), stop).inspect(|_| std::thread::sleep(PARTING))
    }

    fn drag(&self, site: &Site, site_file: &Path, stop: &AtomicBool) -> Result<FittedProjector> {
        // The whole room sees this address, so the token is not the operator's.
        let (field, token) = (site.size(), token()?);
        let fresh = ProjectorCalibration::from_corners(
            field,
            [[0.2, 0.25], [0.8, 0.25], [0.8, 0.75], [0.2, 0.75]],
        );
        let earlier = ProjectorCalibration::load(site, site_file).ok().flatten().unwrap_or(fresh);
        let dragged = move |corners| ProjectorCalibration {
            delay: earlier.delay,
            ..ProjectorCalibration::from_corners(field, corners)
        };
        let page = CornersPage::new(&token, field, earlier.corners, move |corners| {
            dragged(corners).check()
        });
        let server = WebServer::start(self.listen, page.routes)?;
        info!(
            "Project {}projector#{token}\nDrag each corner onto the field's, and press Enter there.",
            server.url()
        );
        while !stop.load(Ordering::Relaxed) {
            if let Ok(corners) = page.saved.recv_timeout(GLANCE) {
                std::thread::sleep(PARTING);
                return Ok(FittedProjector::new(dragged(corners), 0));
            }
        }
        Err(Error::failure("interrupted, and nothing is saved"))
    }
}
