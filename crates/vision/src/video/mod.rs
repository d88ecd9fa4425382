//! The adapter to FFmpeg's libraries: the frames of video files and streams.
//!
//! OpenCV's wrapper of the same libraries won't do. In 4.6 it delays a stream by a frame for each
//! CPU, and gives no timestamp for an undecoded JPEG or for a video's last frames. In every version
//! it reports a damaged file as one that has ended.

mod container;
mod luma;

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
use image::GrayImage;

/// Frames a second, for a video that has neither timestamps nor a rate.
const USUAL_RATE: f64 = 30.0;
/// A container finds its way past damage within a few reads, or not at all.
const MAX_FAILED_READS: u32 = 100;

/// A frame as it was sent.
pub(super) enum Shot {
    /// Left to the caller, which decodes only its brightness, and only if the frame is used.
    Jpeg(Vec<u8>),
    Grey(GrayImage),
    /// Parts of it were lost, so it may show markers where they are not.
    Damaged,
}

pub(super) struct VideoFrame {
    pub shot: Shot,
    /// The container's timestamp in seconds, if it has one.
    pub timestamp: Option<f64>,
}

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
    seconds_a_tick: f64,
    decoder: decoder::Video,
    passes_jpegs: bool,
    /// Frames are built on earlier ones, so damage stays in the picture until the next key frame.
    awaits_key_frame: bool,
    has_ended: bool,
    /// A stream's.
    deadline: Option<Deadline>,
}

impl Video {
    /// None if it is no video that FFmpeg can read.
    pub fn from_file(path: &Path) -> Option<Self> {
        configure();
        // FFmpeg gets the name only as a hint of the format, so none is taken for a protocol.
        let file = StreamIo::from_read_seek(File::open(path).ok()?).ok()?;
        let name = std::path::absolute(path).ok()?;
        let options = Dictionary::from_iter([("protocol_whitelist", "file")]);
        let input = format::input_from_stream(file, Some(&name.to_string_lossy()), Some(options));
        Self::new(input.ok()?, None)
    }

    /// `patience` is for it to open, and later for each frame.
    pub fn from_stream(url: &str, patience: Duration) -> Option<Self> {
        configure();
        let deadline = Deadline { patience, due: Arc::new(Mutex::new(Instant::now() + patience)) };
        let watched = deadline.clone();
        // By default it studies some streams for 5 s, and their frames pile up meanwhile.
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
        // Each further thread would hold a frame back, and threads lose the notes of damage.
        context.set_threading(codec::threading::Config::count(1));
        let decoder = context.decoder().video().ok()?;
        let rates = [stream.avg_frame_rate(), stream.rate()].map(f64::from);
        let rate = rates.into_iter().find(|rate| (0.1..=1000.0).contains(rate));
        Some(Self {
            size: (decoder.width(), decoder.height()),
            period: 1.0 / rate.unwrap_or(USUAL_RATE),
            quarter_turns: quarter_turns(&stream),
            packets_lost: 0,
            stream: stream.index(),
            seconds_a_tick: stream.time_base().into(),
            passes_jpegs: decoder.id() == codec::Id::MJPEG,
            decoder,
            awaits_key_frame: false,
            has_ended: false,
            deadline,
            input,
        })
    }

    /// Leaves JPEGs to FFmpeg too. Only it joins the two that make an interlaced frame.
    pub fn decoding_jpegs(self) -> Self {
        Self { passes_jpegs: false, ..self }
    }

    /// None at its end, or once it can't be read any further.
    pub fn next_frame(&mut self) -> Option<VideoFrame> {
        self.deadline.iter().for_each(Deadline::renew);
        let mut frame = frame::Video::empty();
        loop {
            match self.decoder.receive_frame(&mut frame) {
                Ok(()) => {
                    let shot = self.judge(&frame);
                    return Some(VideoFrame { shot, timestamp: self.seconds(frame.timestamp()) });
                }
                Err(_) if self.has_ended => return None,
                Err(_) => {}
            }
            let Some(packet) = self.next_packet() else {
                // The frames that a lost stream's decoder still holds are too old to use.
                if self.deadline.is_some() {
                    return None;
                }
                self.has_ended = true;
                self.decoder.send_eof().ok()?;
                continue;
            };
            if self.passes_jpegs {
                self.packets_lost = 0;
                let shot = Shot::Jpeg(packet.data().unwrap_or_default().to_vec());
                let timestamp = self.seconds(packet.pts().or(packet.dts()));
                return Some(VideoFrame { shot, timestamp });
            }
            if packet.is_corrupt() || self.decoder.send_packet(&packet).is_err() {
                self.packets_lost += 1;
                self.awaits_key_frame = true;
            }
        }
    }

    fn judge(&mut self, frame: &frame::Video) -> Shot {
        let is_whole = !frame.is_corrupt() && !frame.has_decode_errors();
        // The frames that the decoder still holds at the end came before any loss.
        if !is_whole {
            self.packets_lost += 1;
        } else if !self.has_ended {
            self.packets_lost = 0;
        }
        self.awaits_key_frame = !is_whole || (self.awaits_key_frame && !frame.is_key());
        let picture = (!self.awaits_key_frame).then(|| luma::of(frame)).flatten();
        picture.map_or(Shot::Damaged, Shot::Grey)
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
        ticks.map(|ticks| ticks as f64 * self.seconds_a_tick).filter(|time| time.is_finite())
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

/// A phone stores how it was held as a display matrix, which begins with the cosine and the sine.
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
    patience: Duration,
    due: Arc<Mutex<Instant>>,
}

impl Deadline {
    fn renew(&self) {
        *self.due.lock().unwrap_or_else(PoisonError::into_inner) = Instant::now() + self.patience;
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
        // The connection stays open, as that of a camera which is taking its next picture.
        let camera = std::thread::spawn(move || {
            let (mut viewer, _) = listener.accept().unwrap();
            viewer.write_all(&encoded).unwrap();
            viewer
        });
        let mut video = Video::from_stream(&url, Duration::from_secs(30)).unwrap();
        for index in 0..FRAMES {
            let frame = video.next_frame();
            assert!(matches!(frame, Some(VideoFrame { shot: Shot::Grey(_), .. })), "{index}");
        }
        drop(camera.join());
        assert!(video.next_frame().is_none());
    }
}
