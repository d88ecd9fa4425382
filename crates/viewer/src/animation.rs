//! Moving pictures: a GIF, or an MP4 through FFmpeg.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use botfield_core::paint::Pixmap;
use botfield_core::{Error, Result};

/// Frames a second. A GIF counts in hundredths of a second.
const RATE: u16 = 25;

pub(crate) struct Animation {
    file: PathBuf,
    /// For an MP4.
    ffmpeg: Option<PathBuf>,
    /// From the first frame on, whose size all must have.
    sink: Option<(Sink, (u32, u32))>,
    frames: u64,
}

enum Sink {
    /// With the last frame's pixels.
    Gif(gif::Encoder<BufWriter<File>>, Vec<u8>),
    Mp4(Child),
}

impl Animation {
    pub fn gif(file: &Path) -> Self {
        Self { file: file.into(), ffmpeg: None, sink: None, frames: 0 }
    }

    pub fn mp4(file: &Path) -> Result<Self> {
        let missing = |_| {
            Error::failure("an MP4 is made by FFmpeg, which isn't installed")
                .hint("install `ffmpeg`, or export a .gif")
        };
        Ok(Self {
            file: file.into(),
            ffmpeg: Some(which::which("ffmpeg").map_err(missing)?),
            sink: None,
            frames: 0,
        })
    }

    /// Pixels along the longer side that suit its kind.
    pub fn resolution(&self) -> f64 {
        if self.ffmpeg.is_some() { 1280.0 } else { 720.0 }
    }

    /// Whether it ends before this second.
    pub fn lacks(&self, seconds: f64) -> bool {
        self.frames as f64 <= seconds * f64::from(RATE) + 1e-6
    }

    /// Shows a picture up to this second.
    pub fn show_until(&mut self, picture: &Pixmap, seconds: f64) -> io::Result<()> {
        let size = (picture.width(), picture.height());
        if self.sink.is_none() {
            self.sink = Some((self.open(size)?, size));
        }
        while self.lacks(seconds) {
            match &mut self.sink {
                Some((Sink::Gif(encoder, last), first)) if *first == size => {
                    add_to_gif(encoder, last, picture)?
                }
                Some((Sink::Mp4(Child { stdin: Some(input), .. }), first)) if *first == size => {
                    input.write_all(picture.data())?
                }
                _ => return Err(io::Error::other("the pictures change their size")),
            }
            self.frames += 1;
        }
        Ok(())
    }

    fn open(&self, (width, height): (u32, u32)) -> io::Result<Sink> {
        let Some(ffmpeg) = &self.ffmpeg else {
            let file = BufWriter::new(File::create(&self.file)?);
            let mut encoder = gif::Encoder::new(file, width as u16, height as u16, &[])
                .map_err(io::Error::other)?;
            encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
            return Ok(Sink::Gif(encoder, Vec::new()));
        };
        // Players want 4:2:0, which needs even sides.
        let arguments = format!(
            "-v error -y -f rawvideo -pix_fmt rgba -s {width}x{height} -r {RATE} -i - -vf pad=ceil(iw/2)*2:ceil(ih/2)*2 \
             -pix_fmt yuv420p -movflags +faststart -f mp4"
        );
        let mut command = Command::new(ffmpeg);
        command
            .args(arguments.split(' '))
            .arg(std::path::absolute(&self.file)?)
            .stdin(Stdio::piped())
            .stdout(Stdio::null());
        command.spawn().map(Sink::Mp4)
    }

    pub fn finish(mut self) -> io::Result<()> {
        match self.sink.take() {
            Some((Sink::Gif(encoder, _), _)) => {
                encoder.into_inner().map_err(io::Error::other)?.flush()
            }
            Some((Sink::Mp4(mut ffmpeg), _)) => {
                ffmpeg.wait()?.success().then_some(()).ok_or(io::Error::other("FFmpeg failed"))
            }
            None => Err(io::Error::other("the match has no picture")),
        }
    }
}

impl Drop for Animation {
    /// Or FFmpeg would complete a draft that has been thrown away.
    fn drop(&mut self) {
        if let Some((Sink::Mp4(ffmpeg), _)) = &mut self.sink {
            _ = ffmpeg.kill().and_then(|()| ffmpeg.wait());
        }
    }
}

/// Only what has changed is stored, with a palette of its own.
fn add_to_gif(
    encoder: &mut gif::Encoder<BufWriter<File>>,
    last: &mut Vec<u8>,
    picture: &Pixmap,
) -> io::Result<()> {
    /// A smaller change than this is a camera's noise.
    const NOISE: u8 = 10;
    last.resize(picture.data().len(), 0);
    let (mut changes, mut places) = (Vec::new(), Vec::new());
    for (index, (old, new)) in
        last.chunks_exact_mut(4).zip(picture.data().chunks_exact(4)).enumerate()
    {
        if old.iter().zip(new).any(|(old, new)| old.abs_diff(*new) > NOISE) {
            old.copy_from_slice(new);
            changes.extend_from_slice(new);
            places.push(index);
        }
    }
    const UNCHANGED: u8 = 255;
    let mut buffer = vec![UNCHANGED; last.len() / 4];
    let sampling = (places.len() / 4000).clamp(1, 30) as i32;
    let palette = color_quant::NeuQuant::new(
        sampling,
        UNCHANGED.into(),
        if changes.is_empty() { &[0; 4] } else { &changes },
    );
    places
        .into_iter()
        .zip(changes.chunks_exact(4))
        .for_each(|(place, pixel)| buffer[place] = palette.index_of(pixel) as u8);
    let frame = gif::Frame {
        width: picture.width() as u16,
        height: picture.height() as u16,
        delay: 100 / RATE,
        transparent: Some(UNCHANGED),
        palette: Some(palette.color_map_rgb()),
        buffer: buffer.into(),
        ..gif::Frame::default()
    };
    encoder.write_frame(&frame).map_err(io::Error::other)
}
