//! Opens and configures a camera device. The control values are those of V4L2's Camera Control
//! Reference, which OpenCV passes on unchanged.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use botfield_arena::site::{AutoOrFixed, CameraSettings, CameraSource, PixelFormat, Resolution};
use botfield_core::Error;
use botfield_core::files::unreadable;
use opencv::prelude::*;
use opencv::videoio::{self, VideoCapture, VideoWriter};

use super::device_reader::DeviceReader;
use super::error::Result;

const EXPOSURE_MANUAL: f64 = 1.0;
/// The automatic mode of a camera with no iris, as webcams are.
const EXPOSURE_APERTURE_PRIORITY: f64 = 3.0;
const EXPOSURE_UNITS_PER_SECOND: f64 = 10_000.0;
const DEFAULT_RESOLUTION: Resolution = Resolution(1920, 1080);
/// The frames that the driver may have queued when a setting changes. OpenCV gives it four buffers.
const QUEUED_FRAMES: usize = 4;
/// A setting counts as accepted if the device reports it back to within this fraction.
const READ_BACK_TOLERANCE: f64 = 0.05;
/// A timestamp that is older than this must be from another clock.
#[cfg(target_os = "linux")]
const MAX_FRAME_AGE_SECONDS: f64 = 5.0;

/// Starts a device streaming. Also returns a message for each setting that it refused.
pub(super) fn start(
    source: &CameraSource,
    settings: CameraSettings,
) -> Result<(DeviceReader, Vec<String>)> {
    let (capture, mut refusals) = open(source, settings)?;
    let mut reader = DeviceReader::new(capture)?;
    // The first frame starts the stream. A Logitech C920 forgets an exposure that is set before.
    grab(&mut reader.capture, source)?;
    refusals.extend(adjust(&mut reader.capture, settings)?);
    (0..QUEUED_FRAMES).try_for_each(|_| grab(&mut reader.capture, source))?;
    Ok((reader, refusals))
}

/// Waits for the next frame.
pub(super) fn grab(capture: &mut VideoCapture, source: &CameraSource) -> Result<()> {
    if capture.grab()? {
        return Ok(());
    }
    // OpenCV doesn't pass the driver's error on, but leaves it in `errno`. ENOSPC is how USB says
    // that it has no bandwidth left.
    let error = match std::io::Error::last_os_error().kind() {
        ErrorKind::StorageFull => {
            Error::failure(format!("{source} can't stream, since its USB bus has no room for it"))
                .hint("a webcam reserves most of a USB 2 bus, even for MJPEG: plug each into a bus of its own, which `lsusb -t` shows")
                .hint("a hub doesn't help, but a lower `resolution` or `rate` may")
        }
        _ => Error::failure(format!("{source} gives no pictures")).hint("check its cable"),
    };
    Err(error.into())
}

fn open(source: &CameraSource, settings: CameraSettings) -> Result<(VideoCapture, Vec<String>)> {
    let mut capture = match source {
        CameraSource::Device(path) => {
            std::fs::File::open(path).map_err(|error| open_error(path, &error))?;
            VideoCapture::from_file(path, videoio::CAP_V4L2)?
        }
        CameraSource::Numbered(number) => {
            let backend =
                if cfg!(target_os = "linux") { videoio::CAP_V4L2 } else { videoio::CAP_ANY };
            VideoCapture::new(i32::from(*number), backend)?
        }
        // Any other source is no device, and fails the check below.
        _ => VideoCapture::default()?,
    };
    if !capture.is_opened()? {
        return Err(Error::input(format!("{source} can't be opened as a camera"))
            .hint("plug it in, and close any other program that uses it")
            .into());
    }
    let Resolution(width, height) = settings.resolution.unwrap_or(DEFAULT_RESOLUTION);
    let rate = settings.rate;
    let (name, code) = match settings.format {
        PixelFormat::Mjpeg => ("MJPEG", VideoWriter::fourcc('M', 'J', 'P', 'G')?),
        PixelFormat::Yuyv => ("YUYV", VideoWriter::fourcc('Y', 'U', 'Y', 'V')?),
    };
    // The order matters: the format limits the sizes, and the size limits the rates.
    capture.set(videoio::CAP_PROP_FOURCC, code.into())?;
    capture.set(videoio::CAP_PROP_FRAME_WIDTH, width.into())?;
    capture.set(videoio::CAP_PROP_FRAME_HEIGHT, height.into())?;
    capture.set(videoio::CAP_PROP_FPS, rate.into())?;

    // A driver silently substitutes the nearest mode that it has, so read each value back.
    let mut refusals = Vec::new();
    if capture.get(videoio::CAP_PROP_FOURCC)? != f64::from(code) {
        refusals.push(format!("it doesn't offer {name}"));
    }
    let side = |property| capture.get(property).map(|pixels| pixels as u32);
    let given =
        Resolution(side(videoio::CAP_PROP_FRAME_WIDTH)?, side(videoio::CAP_PROP_FRAME_HEIGHT)?);
    if given != Resolution(width, height) {
        refusals.push(format!("it gives {given}, not {}", Resolution(width, height)));
    }
    let given = capture.get(videoio::CAP_PROP_FPS)?;
    if given > 0.0 && (given / f64::from(rate) - 1.0).abs() > READ_BACK_TOLERANCE {
        refusals.push(format!("it gives {given:.0} frames a second, not {rate}"));
    }
    Ok((capture, refusals))
}

/// Applies the settings that can change while streaming, and returns a message for each refusal.
pub(super) fn adjust(capture: &mut VideoCapture, settings: CameraSettings) -> Result<Vec<String>> {
    if capture.get_backend_name()? != "V4L2" {
        return Ok(vec![
            "exposure and focus can be set only on Linux: fix them with its maker's tool".into(),
        ]);
    }
    // `set` returns whether the device took the value. Each automatic mode is switched before its
    // value is set, since a driver ignores or refuses a value while the mode is on.
    let mut set = |property: i32, value: f64| -> opencv::Result<bool> {
        Ok(capture.set(property, value)?
            && (capture.get(property)? - value.round()).abs() <= READ_BACK_TOLERANCE * value)
    };
    let mut refusals = Vec::new();
    match settings.exposure {
        AutoOrFixed::Auto if !set(videoio::CAP_PROP_AUTO_EXPOSURE, EXPOSURE_APERTURE_PRIORITY)? => {
            refusals.push("it has no automatic exposure".into());
        }
        AutoOrFixed::Fixed(seconds)
            if !(set(videoio::CAP_PROP_AUTO_EXPOSURE, EXPOSURE_MANUAL)?
                && set(videoio::CAP_PROP_EXPOSURE, seconds * EXPOSURE_UNITS_PER_SECOND)?) =>
        {
            refusals.push(format!("it doesn't take an exposure of {:.1} ms", seconds * 1000.0));
        }
        _ => {}
    }
    if let Some(gain) = settings.gain
        && !set(videoio::CAP_PROP_GAIN, gain.into())?
    {
        refusals.push(format!("it doesn't take a gain of {gain}"));
    }
    // A lens that can't focus has no such switch, and needs none.
    let is_switched =
        set(videoio::CAP_PROP_AUTOFOCUS, (settings.focus == Some(AutoOrFixed::Auto)).into())?;
    match settings.focus {
        Some(AutoOrFixed::Auto) if !is_switched => refusals.push("it has no autofocus".into()),
        Some(AutoOrFixed::Fixed(focus)) if !set(videoio::CAP_PROP_FOCUS, focus)? => {
            refusals.push(format!("it doesn't take a focus of {focus}"));
        }
        _ => {}
    }
    Ok(refusals)
}

/// Returns the seconds since the driver timestamped the last grabbed frame. V4L2 uses the monotonic
/// clock, except in old drivers, whose implausible timestamps give `None`.
#[cfg(target_os = "linux")]
pub(super) fn age_of_frame(capture: &VideoCapture) -> Option<f64> {
    let now = std::time::Duration::from(nix::time::ClockId::CLOCK_MONOTONIC.now().ok()?);
    let age = now.as_secs_f64() - capture.get(videoio::CAP_PROP_POS_MSEC).ok()? / 1000.0;
    (0.0..MAX_FRAME_AGE_SECONDS).contains(&age).then_some(age)
}

#[cfg(not(target_os = "linux"))]
pub(super) fn age_of_frame(_: &VideoCapture) -> Option<f64> {
    None
}

/// Returns the device's link in the folder `by_id`. A camera that is plugged in again may get
/// another number, but keeps that link.
pub(super) fn stable_path(device: &Path, by_id: &Path) -> Option<PathBuf> {
    let device = device.canonicalize().ok()?;
    let mut links = by_id.read_dir().ok()?.filter_map(|entry| Some(entry.ok()?.path()));
    links.find(|link| link.canonicalize().is_ok_and(|target| target == device))
}

fn open_error(path: &Path, error: &std::io::Error) -> Error {
    match error.kind() {
        ErrorKind::PermissionDenied => {
            unreadable(path, error).hint("join the `video` group, then log in again")
        }
        _ => Error::input(format!("there is no camera at {}", path.display()))
            .hint("plug it in; `ls /dev/video*` lists the cameras that are there"),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_device_is_known_by_the_link_that_points_to_it() {
        let dev = tempfile::tempdir().unwrap();
        let path = |name: &str| dev.path().join(name);
        std::fs::create_dir(path("by-id")).unwrap();
        for (link, device) in [("by-id/laptop", "video0"), ("by-id/overhead", "video2")] {
            std::fs::write(path(device), "").unwrap();
            std::os::unix::fs::symlink(format!("../{device}"), path(link)).unwrap();
        }
        assert_eq!(stable_path(&path("video2"), &path("by-id")), Some(path("by-id/overhead")));
        assert_eq!(stable_path(&path("video2"), &path("none")), None);
    }
}
