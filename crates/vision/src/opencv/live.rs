//! Cameras and streams. They queue their frames, so a thread of its own takes each as it comes.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use botfield_arena::site::{CameraSettings, CameraSource};
use botfield_core::{Clock, Error, Result, WallClock};

use super::reader::Reader;
use super::{decode, device};
use crate::latest::Latest;
use crate::video::{Shot, Video};
use crate::{Frame, FrameSource};

/// For a stream to open, and for any live source to give a frame.
const PATIENCE: Duration = Duration::from_secs(5);
const RETRY: Duration = Duration::from_millis(300);

/// What a live source needs to know.
pub struct LiveOptions {
    pub clock: WallClock,
    /// The seconds that a frame is taken to be old when it arrives, if no driver stamped it.
    pub latency: f64,
    /// Asked before every frame of a device, so that they can change while it runs.
    pub settings: Box<dyn FnMut() -> CameraSettings + Send>,
    /// Told of each setting that the device would not take.
    pub refused: Box<dyn Fn(&str) + Send>,
}

pub(super) fn open(source: &CameraSource, options: LiveOptions) -> Result<Box<dyn FrameSource>> {
    let mut grabber = Grabber { source: source.clone(), options, open: None };
    grabber.open = Some(grabber.connect()?);
    if let CameraSource::Device(path) = &mut grabber.source
        && let Some(lasting) = device::lasting_name(path, Path::new("/dev/v4l/by-id"))
    {
        *path = lasting;
    }
    Ok(Box::new(Live { source: source.clone(), shots: Latest::spawn(move || grabber.next()) }))
}

struct Live {
    source: CameraSource,
    shots: Latest<Result<(Shot, f64)>>,
}

impl FrameSource for Live {
    fn next_frame(&mut self) -> Result<Option<Frame>> {
        let (deadline, mut has_had_damage) = (Instant::now() + PATIENCE, false);
        // USB cameras send a damaged frame now and then.
        while let Some(taken) = self.shots.take(deadline.saturating_duration_since(Instant::now()))
        {
            let (shot, time) = taken?;
            if let Some(picture) = decode(shot) {
                return Ok(Some(Frame { picture: Arc::new(picture), time }));
            }
            has_had_damage = true;
            if Instant::now() > deadline {
                break;
            }
        }
        Err(failed(&self.source, if has_had_damage { "only damaged" } else { "no" }))
    }
}

struct Grabber {
    source: CameraSource,
    options: LiveOptions,
    open: Option<Connection>,
}

enum Connection {
    Stream(Video),
    /// With the settings that it has been given.
    Device(Reader, CameraSettings),
}

impl Grabber {
    /// After any failure, the next call connects again.
    fn next(&mut self) -> Result<(Shot, f64)> {
        let mut connection = self.up_to_date_connection()?;
        let (shot, time) = match &mut connection {
            Connection::Stream(video) => {
                let frame = video.next_frame().ok_or_else(|| failed(&self.source, "no"))?;
                (frame.shot, self.options.clock.now() - self.options.latency)
            }
            Connection::Device(reader, settings) => {
                device::grab(&mut reader.capture, &self.source)?;
                // A driver stamps a frame when its first bytes arrive, which is as its exposure ends.
                let exposure = settings.exposure.fixed().unwrap_or(0.0);
                let age = device::age_of_frame(&reader.capture).map(|age| age + exposure / 2.0);
                let time = self.options.clock.now() - age.unwrap_or(self.options.latency);
                (reader.retrieve()?, time)
            }
        };
        self.open = Some(connection);
        Ok((shot, time))
    }

    fn up_to_date_connection(&mut self) -> Result<Connection> {
        let (mut reader, applied) = match self.open.take() {
            Some(Connection::Device(reader, applied)) => (reader, applied),
            Some(stream) => return Ok(stream),
            None => {
                std::thread::sleep(RETRY);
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
        Ok(Connection::Device(reader, wanted))
    }

    fn connect(&mut self) -> Result<Connection> {
        if let CameraSource::Stream(url) = &self.source {
            return Video::from_stream(url, PATIENCE).map(Connection::Stream).ok_or_else(|| {
                Error::input(format!("no video comes from {}", self.source))
                    .hint("check the address, and that the stream plays in a video player")
            });
        }
        let settings = (self.options.settings)();
        let (reader, refusals) = device::start(&self.source, settings)?;
        self.report(refusals);
        Ok(Connection::Device(reader, settings))
    }

    fn report(&self, refusals: Vec<String>) {
        refusals.iter().for_each(|refusal| (self.options.refused)(refusal));
    }
}

fn failed(source: &CameraSource, amount: &str) -> Error {
    Error::failure(format!("{source} gives {amount} pictures"))
        .hint("check its cable or its network")
}
