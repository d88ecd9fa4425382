//! Live capture from devices and network streams. A thread grabs each frame as it arrives, so that
//! none waits in a queue.

use std::path::Path;
use std::time::{Duration, Instant};

use botfield_arena::site::{CameraSettings, CameraSource};
use botfield_core::{Clock, Error, Result, WallClock};

use super::decode::decode;
use super::device;
use super::device_reader::DeviceReader;
use crate::latest_value::LatestValue;
use crate::video::{RawFrame, Video};
use crate::{ColourMode, Frame, FrameSource};

/// How long a stream may take to open, and any live source to give a frame.
const TIMEOUT: Duration = Duration::from_secs(5);
/// The pause before reconnecting after a failure.
const RETRY_DELAY: Duration = Duration::from_millis(300);

/// The options for opening a device or a stream.
pub struct LiveOptions {
    /// The clock that timestamps the frames.
    pub clock: WallClock,
    /// The assumed age in seconds of a frame on arrival, if its driver gives no timestamp.
    pub latency: f64,
    /// Returns a device's settings. It is called before every frame, so they can change at run
    /// time.
    pub settings: Box<dyn FnMut() -> CameraSettings + Send>,
    /// Called with a message for each setting that the device refuses.
    pub refused: Box<dyn Fn(&str) + Send>,
}

pub(super) fn open(
    source: &CameraSource,
    mode: ColourMode,
    options: LiveOptions,
) -> Result<Box<dyn FrameSource>> {
    let mut grabber = Grabber { source: source.clone(), mode, options, connection: None };
    grabber.connection = Some(grabber.connect()?);
    if let CameraSource::Device(path) = &mut grabber.source
        && let Some(stable) = device::stable_path(path, Path::new("/dev/v4l/by-id"))
    {
        *path = stable;
    }
    Ok(Box::new(LiveSource {
        source: source.clone(),
        mode,
        raw_frames: LatestValue::spawn(move || grabber.next()),
    }))
}

struct LiveSource {
    source: CameraSource,
    mode: ColourMode,
    /// The newest frame, with its capture time in seconds.
    raw_frames: LatestValue<Result<(RawFrame, f64)>>,
}

impl FrameSource for LiveSource {
    fn next_frame(&mut self) -> Result<Option<Frame>> {
        let deadline = Instant::now() + TIMEOUT;
        let mut has_had_damage = false;
        // USB cameras send a damaged frame now and then.
        while let Some(taken) =
            self.raw_frames.take(deadline.saturating_duration_since(Instant::now()))
        {
            let (raw_frame, time) = taken?;
            if let Some(picture) = decode(raw_frame, self.mode) {
                return Ok(Some(picture.captured_at(time)));
            }
            has_had_damage = true;
            if Instant::now() > deadline {
                break;
            }
        }
        Err(bad_pictures_error(&self.source, if has_had_damage { "only damaged" } else { "no" }))
    }
}

/// The state of the capture thread.
struct Grabber {
    source: CameraSource,
    mode: ColourMode,
    options: LiveOptions,
    connection: Option<LiveConnection>,
}

enum LiveConnection {
    Stream(Video),
    /// A device, with the settings that were last applied to it.
    Device(DeviceReader, CameraSettings),
}

impl Grabber {
    /// Returns the next frame and its capture time. After a failure, the next call reconnects.
    fn next(&mut self) -> Result<(RawFrame, f64)> {
        let mut connection = self.up_to_date_connection()?;
        let (raw_frame, time) = match &mut connection {
            LiveConnection::Stream(video) => {
                let frame = video
                    .next_frame(self.mode)
                    .ok_or_else(|| bad_pictures_error(&self.source, "no"))?;
                (frame.raw_frame, self.options.clock.now() - self.options.latency)
            }
            LiveConnection::Device(reader, settings) => {
                device::grab(&mut reader.capture, &self.source)?;
                // A driver stamps a frame when its first bytes arrive, which is as its exposure
                // ends.
                let exposure = settings.exposure.fixed().unwrap_or(0.0);
                let age = device::age_of_frame(&reader.capture).map(|age| age + exposure / 2.0);
                let time = self.options.clock.now() - age.unwrap_or(self.options.latency);
                (reader.retrieve(self.mode)?, time)
            }
        };
        self.connection = Some(connection);
        Ok((raw_frame, time))
    }

    /// Takes the connection, after reconnecting or applying changed settings if that is needed.
    fn up_to_date_connection(&mut self) -> Result<LiveConnection> {
        let (mut reader, applied) = match self.connection.take() {
            Some(LiveConnection::Device(reader, applied)) => (reader, applied),
            Some(stream) => return Ok(stream),
            None => {
                std::thread::sleep(RETRY_DELAY);
                return self.connect();
            }
        };
        let wanted = (self.options.settings)();
        let mode = |settings: CameraSettings| (settings.resolution, settings.format, settings.rate);
        if mode(wanted) != mode(applied) {
            drop(reader);
            return self.connect();
        }
        if wanted != applied {
            self.report(device::adjust(&mut reader.capture, wanted)?);
        }
        Ok(LiveConnection::Device(reader, wanted))
    }

    fn connect(&mut self) -> Result<LiveConnection> {
        if let CameraSource::Stream(url) = &self.source {
            return Video::from_stream(url, TIMEOUT).map(LiveConnection::Stream).ok_or_else(|| {
                Error::input(format!("no video comes from {}", self.source))
                    .hint("check the address, and that the stream plays in a video player")
            });
        }
        let settings = (self.options.settings)();
        let (reader, refusals) = device::start(&self.source, settings)?;
        self.report(refusals);
        Ok(LiveConnection::Device(reader, settings))
    }

    fn report(&self, refusals: Vec<String>) {
        refusals.iter().for_each(|refusal| (self.options.refused)(refusal));
    }
}

/// Returns the error for a source that gives "no" or "only damaged" pictures, as `amount` says.
fn bad_pictures_error(source: &CameraSource, amount: &str) -> Error {
    Error::failure(format!("{source} gives {amount} pictures"))
        .hint("check its cable or its network")
}
