//! Cameras and streams. They queue their frames, so a thread of its own takes each as it comes.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use opencv::core::Vector;
use opencv::prelude::*;
use opencv::videoio::{self, VideoCapture};

use super::reader::{Reader, Shot};
use super::{device, opened};
use crate::site::{Settings, Source};
use crate::vision::latest::Latest;
use crate::vision::{Frame, FrameSource};
use crate::world::{Clock, Error, Result, WallClock};

/// For a stream to open, and for any live source to give a frame.
const PATIENCE_MS: i32 = 5000;
const RETRY: Duration = Duration::from_millis(300);

/// What a live source needs to know.
pub(crate) struct LiveOptions {
    pub clock: WallClock,
    /// The seconds that a frame is taken to be old when it arrives, if no driver stamped it.
    pub latency: f64,
    /// Asked before every frame of a device, so that they can change while it runs.
    pub settings: Box<dyn FnMut() -> Settings + Send>,
    /// Told of each setting that the device would not take.
    pub refused: Box<dyn Fn(&str) + Send>,
}

pub(super) fn open(source: &Source, options: LiveOptions) -> Result<Box<dyn FrameSource>> {
    let mut grabber = Grabber { source: source.clone(), options, open: None };
    grabber.open = Some(grabber.connect()?);
    if let Source::Device(path) = &mut grabber.source
        && let Some(lasting) = device::lasting_name(path, Path::new("/dev/v4l/by-id"))
    {
        *path = lasting;
    }
    Ok(Box::new(Live { source: source.clone(), shots: Latest::spawn(move || grabber.next()) }))
}

struct Live {
    source: Source,
    shots: Latest<Result<(Shot, f64)>>,
}

impl FrameSource for Live {
    fn next_frame(&mut self) -> Result<Option<Frame>> {
        let deadline = Instant::now() + Duration::from_millis(PATIENCE_MS as u64);
        // USB cameras send a damaged frame now and then.
        while let Some(taken) = self.shots.take(deadline.saturating_duration_since(Instant::now()))
        {
            let (shot, time) = taken?;
            if let Some(picture) = shot.decode() {
                return Ok(Some(Frame { picture: Arc::new(picture), time }));
            }
        }
        Err(stopped(&self.source))
    }
}

struct Grabber {
    source: Source,
    options: LiveOptions,
    /// With a device's settings. A stream has none.
    open: Option<(Reader, Option<Settings>)>,
}

impl Grabber {
    /// After any failure, the next call connects again.
    fn next(&mut self) -> Result<(Shot, f64)> {
        let (mut reader, mut settings) = match self.open.take() {
            Some(open) => open,
            None => {
                std::thread::sleep(RETRY);
                self.connect()?
            }
        };
        if let Some(applied) = settings {
            let (wanted, mode) =
                ((self.options.settings)(), |s: Settings| (s.resolution, s.format, s.rate));
            if mode(wanted) != mode(applied) {
                drop(reader);
                (reader, settings) = self.connect()?;
            } else if wanted != applied {
                self.report(device::adjust(&mut reader.capture, wanted)?);
                settings = Some(wanted);
            }
        }
        if !reader.capture.grab()? {
            return Err(stopped(&self.source));
        }
        // A driver stamps a frame when its first bytes arrive, which is as its exposure ends.
        let age = settings.and_then(|settings| {
            let exposure = settings.exposure.fixed().unwrap_or(0.0);
            Some(device::age_of_frame(&reader.capture)? + exposure / 2.0)
        });
        let time = self.options.clock.now() - age.unwrap_or(self.options.latency);
        let shot = reader.retrieve()?.unwrap_or(Shot::Jpeg(Vec::new()));
        self.open = Some((reader, settings));
        Ok((shot, time))
    }

    fn connect(&mut self) -> Result<(Reader, Option<Settings>)> {
        if let Source::Stream(url) = &self.source {
            let limits = [
                videoio::CAP_PROP_OPEN_TIMEOUT_MSEC,
                PATIENCE_MS,
                videoio::CAP_PROP_READ_TIMEOUT_MSEC,
                PATIENCE_MS,
            ];
            let capture = VideoCapture::from_file_with_params(
                url,
                videoio::CAP_FFMPEG,
                &Vector::from_slice(&limits),
            )?;
            let error = Error::input(format!("no video comes from {}", self.source))
                .hint("check the address, and that the stream plays in a video player");
            return Ok((Reader::new(opened(capture, error)?)?, None));
        }
        let settings = (self.options.settings)();
        let (mut capture, refusals) = device::open(&self.source, settings)?;
        self.report(refusals);
        self.report(device::adjust(&mut capture, settings)?);
        Ok((Reader::new(capture)?, Some(settings)))
    }

    fn report(&self, refusals: Vec<String>) {
        refusals.iter().for_each(|refusal| (self.options.refused)(refusal));
    }
}

fn stopped(source: &Source) -> Error {
    Error::failure(format!("{source} gives no pictures")).hint("check its cable or its network")
}
