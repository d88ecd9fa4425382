//! The adapter to FFmpeg's libraries: the frames of video files and streams.
//!
//! OpenCV's wrapper of the same libraries won't do. In 4.6 it delays a stream by a frame for each
//! CPU, and gives no timestamp for an undecoded JPEG or for a video's last frames. In every version
//! it reports a damaged file as one that has ended.

mod container;
mod planes;

use std::fs::File;
use std::path::Path;
use std::sync::{Arc, Mutex, Once, PoisonError};
use std::time::{Duration, Instant};

pub(super) use container::{Completeness, completeness};
use ffmpeg_next::codec::packet::side_data;
use ffmpeg_next::codec::{self, decoder};
use ffmpeg_next::format::context::{Input, StreamIo};
use ffmpeg_next::format::stream::Stream;
use ffmpeg_next::{Dictionary, Error, Packet, format, frame, log, media};

use crate::{ColourMode, Picture};

/// The frames a second that are assumed for a video with neither timestamps nor a rate.
const DEFAULT_RATE: f64 = 30.0;
/// How many reads in a row may fail. A demuxer gets past damage within a few, or not at all.
const MAX_FAILED_READS: u32 = 100;

/// A frame as its source delivered it, which may still need decoding.
pub(super) enum RawFrame {
    /// An undecoded JPEG. The caller decodes it only if the frame is used.
    Jpeg(Vec<u8>),
    Decoded(Picture),
    /// Parts of the frame were lost, so it may show markers where they are not.
    Damaged,
}

pub(super) struct VideoFrame {
    pub raw_frame: RawFrame,
    /// The container's timestamp in seconds, if it has one.
    pub timestamp: Option<f64>,
}

/// An open video file or stream, with its decoder.
pub(super) struct Video {
    /// The width and height of its frames as they are stored.
    pub size: (u32, u32),
    /// The mean seconds between two frames.
    pub period: f64,
    /// The clockwise quarter turns with which a player shows it.
    pub quarter_turns: u8,
    /// The packets since the last whole frame that couldn't be read or decoded.
    pub packets_lost: u32,
    input: Input,
    stream: usize,
    /// The unit of the stream's timestamps.
    seconds_per_tick: f64,
    decoder: decoder::Video,
    /// Whether MJPEG packets are returned undecoded.
    passes_jpegs: bool,
    /// Frames are built on earlier ones, so damage stays in the picture until the next key frame.
    awaits_key_frame: bool,
    has_ended: bool,
    /// The timeout of a stream. A file has none.
    deadline: Option<Deadline>,
}

impl Video {
    /// Opens a video file. Returns `None` if FFmpeg can't read it.
    pub fn from_file(path: &Path) -> Option<Self> {
        configure();
        // The file is opened here, and FFmpeg gets its name only as a hint of the format. So a name
        // such as `http:x` is never taken for a network address.
        let file = StreamIo::from_read_seek(File::open(path).ok()?).ok()?;
        let name = std::path::absolute(path).ok()?;
        let options = Dictionary::from_iter([("protocol_whitelist", "file")]);
        let input = format::input_from_stream(file, Some(&name.to_string_lossy()), Some(options));
        Self::new(input.ok()?, None)
    }

    /// Opens a network stream. `timeout` applies to opening it, and later to each frame.
    pub fn from_stream(url: &str, timeout: Duration) -> Option<Self> {
        configure();
        let deadline = Deadline { timeout, due: Arc::new(Mutex::new(Instant::now() + timeout)) };
        let watched = deadline.clone();
        // By default FFmpeg probes some streams for 5 s, and their frames pile up meanwhile.
        let options =
            Dictionary::from_iter([("rtsp_flags", "prefer_tcp"), ("analyzeduration", "500000")]);
        let url = Some(url).filter(|url| !url.contains('\0'))?;
        let input =
            format::input_with_interrupt_and_dictionary(url, move || watched.is_past(), options);
        Self::new(input.ok()?, Some(deadline))
    }

    fn new(input: Input, deadline: Option<Deadline>) -> Option<Self> {
        let stream = input.streams().best(media::Type::Video)?;
        let mut context = codec::Context::from_parameters(stream.parameters()).ok()?;
        // Each further thread would hold a frame back, and threads lose the flags that mark damage.
        context.set_threading(codec::threading::Config::count(1));
        let decoder = context.decoder().video().ok()?;
        let rates = [stream.avg_frame_rate(), stream.rate()].map(f64::from);
        let rate = rates.into_iter().find(|rate| (0.1..=1000.0).contains(rate));
        Some(Self {
            size: (decoder.width(), decoder.height()),
            period: 1.0 / rate.unwrap_or(DEFAULT_RATE),
            quarter_turns: quarter_turns(&stream),
            packets_lost: 0,
            stream: stream.index(),
            seconds_per_tick: stream.time_base().into(),
            passes_jpegs: decoder.id() == codec::Id::MJPEG,
            decoder,
            awaits_key_frame: false,
            has_ended: false,
            deadline,
            input,
        })
    }

    /// Makes FFmpeg decode JPEGs too, since only it joins the two fields of an interlaced frame.
    pub fn decoding_jpegs(self) -> Self {
        Self { passes_jpegs: false, ..self }
    }

    /// Returns the next frame, or `None` at the end or once nothing more can be read.
    pub fn next_frame(&mut self, mode: ColourMode) -> Option<VideoFrame> {
        self.deadline.iter().for_each(Deadline::renew);
        let mut frame = frame::Video::empty();
        loop {
            match self.decoder.receive_frame(&mut frame) {
                Ok(()) => {
                    let raw_frame = self.picture_if_intact(&frame, mode);
                    return Some(VideoFrame {
                        raw_frame,
                        timestamp: self.seconds(frame.timestamp()),
                    });
                }
                Err(_) if self.has_ended => return None,
                Err(_) => {}
            }
            let Some(packet) = self.next_packet() else {
                // Only a network stream has a deadline. Once it is lost, the frames that its
                // decoder still holds are too old to use.
                if self.deadline.is_some() {
                    return None;
                }
                self.has_ended = true;
                self.decoder.send_eof().ok()?;
                continue;
            };
            if self.passes_jpegs {
                self.packets_lost = 0;
                let raw_frame = RawFrame::Jpeg(packet.data().unwrap_or_default().to_vec());
                let timestamp = self.seconds(packet.pts().or(packet.dts()));
                return Some(VideoFrame { raw_frame, timestamp });
            }
            if packet.is_corrupt() || self.decoder.send_packet(&packet).is_err() {
                self.packets_lost += 1;
                self.awaits_key_frame = true;
            }
        }
    }

    /// Returns a decoded frame's picture, unless it or a frame that it depends on is damaged.
    fn picture_if_intact(&mut self, frame: &frame::Video, mode: ColourMode) -> RawFrame {
        let is_whole = !frame.is_corrupt() && !frame.has_decode_errors();
        // A whole frame resets the count of lost packets, except at the end: the frames that the
        // decoder still holds then came before any loss.
        if !is_whole {
            self.packets_lost += 1;
        } else if !self.has_ended {
            self.packets_lost = 0;
        }
        self.awaits_key_frame = !is_whole || (self.awaits_key_frame && !frame.is_key());
        let picture = (!self.awaits_key_frame).then(|| planes::extract(frame, mode)).flatten();
        picture.map_or(RawFrame::Damaged, RawFrame::Decoded)
    }

    fn next_packet(&mut self) -> Option<Packet> {
        let mut failed_reads = 0;
        while failed_reads < MAX_FAILED_READS {
            let mut packet = Packet::empty();
            match packet.read(&mut self.input) {
                Ok(()) if packet.stream() == self.stream && packet.size() > 0 => {
                    return Some(packet);
                }
                Ok(()) => self.packets_lost += u32::from(packet.is_corrupt()),
                Err(Error::Eof | Error::Exit) => break,
                Err(_) => {
                    failed_reads += 1;
                    self.packets_lost += 1;
                }
            }
        }
        None
    }

    fn seconds(&self, ticks: Option<i64>) -> Option<f64> {
        ticks.map(|ticks| ticks as f64 * self.seconds_per_tick).filter(|time| time.is_finite())
    }
}

fn configure() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        format::network::init();
        // Our own messages name the cause and the fix.
        log::set_level(log::Level::Quiet);
    });
}

/// Returns the stream's clockwise rotation in quarter turns. A phone stores it as a display matrix,
/// which begins with the cosine and the sine.
fn quarter_turns(stream: &Stream<'_>) -> u8 {
    let matrix = stream.side_data().find(|data| data.kind() == side_data::Type::DisplayMatrix);
    let turns = matrix.and_then(|matrix| {
        let [cosine, sine] = matrix.data().as_chunks::<4>().0.first_chunk::<2>()?;
        let [cosine, sine] = [cosine, sine].map(|bytes| f64::from(i32::from_ne_bytes(*bytes)));
        Some((sine.atan2(cosine) / std::f64::consts::FRAC_PI_2).round() as i32)
    });
    turns.unwrap_or(0).rem_euclid(4) as u8
}

/// The moment at which FFmpeg is to stop waiting for the network.
#[derive(Clone)]
struct Deadline {
    timeout: Duration,
    due: Arc<Mutex<Instant>>,
}

impl Deadline {
    fn renew(&self) {
        *self.due.lock().unwrap_or_else(PoisonError::into_inner) = Instant::now() + self.timeout;
    }

    fn is_past(&self) -> bool {
        *self.due.lock().unwrap_or_else(PoisonError::into_inner) < Instant::now()
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::net::TcpListener;
    use std::process::Command;

    use super::*;

    #[test]
    fn an_h264_stream_gives_each_frame_before_the_next_one_is_sent() {
        const FRAMES: usize = 30;
        let arguments = format!(
            "-v error -f lavfi -i testsrc=size=160x120 -frames:v {FRAMES} -pix_fmt yuv420p -c:v libx264 -tune zerolatency -f flv -"
        );
        let encoded = Command::new("ffmpeg").args(arguments.split(' ')).output().unwrap().stdout;
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("tcp://{}", listener.local_addr().unwrap());
        // The connection stays open, like that of a camera that is taking its next picture.
        let camera = std::thread::spawn(move || {
            let (mut viewer, _) = listener.accept().unwrap();
            viewer.write_all(&encoded).unwrap();
            viewer
        });
        let mut video = Video::from_stream(&url, Duration::from_secs(30)).unwrap();
        for index in 0..FRAMES {
            let frame = video.next_frame(ColourMode::Grey);
            assert!(
                matches!(frame, Some(VideoFrame { raw_frame: RawFrame::Decoded(_), .. })),
                "{index}"
            );
        }
        drop(camera.join());
        assert!(video.next_frame(ColourMode::Grey).is_none());
    }
}
