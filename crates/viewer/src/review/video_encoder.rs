//! Encodes pictures as an animated GIF, or as an MP4 by piping them to FFmpeg.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use botfield_core::paint::Pixmap;
use botfield_core::{Error, Result};

/// The frames a second. It must divide 100, because a GIF counts in hundredths of a second.
const FRAME_RATE: u16 = 25;
/// The length of a frame's longer side in each format, in pixels.
const MP4_RESOLUTION: f64 = 1280.0;
const GIF_RESOLUTION: f64 = 720.0;
const BYTES_PER_PIXEL: usize = 4;
/// About how many of a frame's changed pixels its GIF palette is learnt from. Fewer is faster.
const PALETTE_SAMPLES: usize = 4000;
/// The largest sampling interval that NeuQuant, the palette's algorithm, is meant for.
const MAX_SAMPLE_INTERVAL: usize = 30;

/// Writes a video file at a fixed frame rate.
pub(super) struct VideoEncoder {
    file: PathBuf,
    /// The path of FFmpeg for an MP4, or `None` for a GIF.
    ffmpeg: Option<PathBuf>,
    /// The output and the frames' size in pixels. It is opened at the first frame, which sets the
    /// size.
    output: Option<(VideoOutput, (u32, u32))>,
    frame_count: u64,
}

enum VideoOutput {
    Gif {
        encoder: gif::Encoder<BufWriter<File>>,
        /// The RGBA pixels that the GIF shows so far, to find what each frame changes.
        shown_pixels: Vec<u8>,
    },
    Mp4(Child),
}

impl VideoEncoder {
    /// Prepares to write a GIF.
    pub fn gif(file: &Path) -> Self {
        Self { file: file.into(), ffmpeg: None, output: None, frame_count: 0 }
    }

    /// Prepares to write an MP4. It fails if FFmpeg isn't installed.
    pub fn mp4(file: &Path) -> Result<Self> {
        let missing = |_| {
            Error::failure("an MP4 is made by FFmpeg, which isn't installed")
                .hint("install `ffmpeg`, or export a .gif")
        };
        Ok(Self {
            file: file.into(),
            ffmpeg: Some(which::which("ffmpeg").map_err(missing)?),
            output: None,
            frame_count: 0,
        })
    }

    /// Returns how many pixels a frame's longer side should have in this format.
    pub fn resolution(&self) -> f64 {
        if self.ffmpeg.is_some() { MP4_RESOLUTION } else { GIF_RESOLUTION }
    }

    /// Returns whether the video still lacks a frame at or before this time.
    pub fn needs_frame_at(&self, seconds: f64) -> bool {
        self.frame_count as f64 <= seconds * f64::from(FRAME_RATE) + 1e-6
    }

    /// Repeats a picture until the video reaches this time.
    pub fn write_until(&mut self, picture: &Pixmap, seconds: f64) -> io::Result<()> {
        let size = (picture.width(), picture.height());
        if self.output.is_none() {
            self.output = Some((self.open(size)?, size));
        }
        while self.needs_frame_at(seconds) {
            match &mut self.output {
                Some((VideoOutput::Gif { encoder, shown_pixels }, first_size))
                    if *first_size == size =>
                {
                    add_to_gif(encoder, shown_pixels, picture)?
                }
                Some((VideoOutput::Mp4(Child { stdin: Some(input), .. }), first_size))
                    if *first_size == size =>
                {
                    input.write_all(picture.data())?
                }
                _ => return Err(io::Error::other("the pictures change their size")),
            }
            self.frame_count += 1;
        }
        Ok(())
    }

    fn open(&self, (width, height): (u32, u32)) -> io::Result<VideoOutput> {
        let Some(ffmpeg) = &self.ffmpeg else {
            let file = BufWriter::new(File::create(&self.file)?);
            let mut encoder = gif::Encoder::new(file, width as u16, height as u16, &[])
                .map_err(io::Error::other)?;
            encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
            return Ok(VideoOutput::Gif { encoder, shown_pixels: Vec::new() });
        };
        // Video players expect 4:2:0 chroma subsampling, which needs an even width and height.
        let arguments = format!(
            "-v error -y -f rawvideo -pix_fmt rgba -s {width}x{height} -r {FRAME_RATE} -i - -vf pad=ceil(iw/2)*2:ceil(ih/2)*2 \
             -pix_fmt yuv420p -movflags +faststart -f mp4"
        );
        let mut command = Command::new(ffmpeg);
        command
            .args(arguments.split(' '))
            .arg(std::path::absolute(&self.file)?)
            .stdin(Stdio::piped())
            .stdout(Stdio::null());
        command.spawn().map(VideoOutput::Mp4)
    }

    /// Completes the file. It fails if no frame was written.
    pub fn finish(mut self) -> io::Result<()> {
        match self.output.take() {
            Some((VideoOutput::Gif { encoder, .. }, _)) => {
                encoder.into_inner().map_err(io::Error::other)?.flush()
            }
            Some((VideoOutput::Mp4(mut ffmpeg), _)) => {
                ffmpeg.wait()?.success().then_some(()).ok_or(io::Error::other("FFmpeg failed"))
            }
            None => Err(io::Error::other("the match has no picture")),
        }
    }
}

impl Drop for VideoEncoder {
    /// Stops FFmpeg, which would otherwise go on to complete a file that was abandoned.
    fn drop(&mut self) {
        if let Some((VideoOutput::Mp4(ffmpeg), _)) = &mut self.output {
            _ = ffmpeg.kill().and_then(|()| ffmpeg.wait());
        }
    }
}

/// Adds a frame that holds only the pixels that changed, with a palette of its own.
fn add_to_gif(
    encoder: &mut gif::Encoder<BufWriter<File>>,
    shown_pixels: &mut Vec<u8>,
    picture: &Pixmap,
) -> io::Result<()> {
    /// A channel that changes by no more than this is taken for camera noise, and left as it was.
    const NOISE_THRESHOLD: u8 = 10;
    shown_pixels.resize(picture.data().len(), 0);
    let mut changed_pixels = Vec::new();
    let mut changed_indices = Vec::new();
    for (index, (old, new)) in shown_pixels
        .chunks_exact_mut(BYTES_PER_PIXEL)
        .zip(picture.data().chunks_exact(BYTES_PER_PIXEL))
        .enumerate()
    {
        if old.iter().zip(new).any(|(old, new)| old.abs_diff(*new) > NOISE_THRESHOLD) {
            old.copy_from_slice(new);
            changed_pixels.extend_from_slice(new);
            changed_indices.push(index);
        }
    }
    /// The palette index of a pixel that is unchanged.
    const TRANSPARENT_INDEX: u8 = 255;
    let mut buffer = vec![TRANSPARENT_INDEX; shown_pixels.len() / BYTES_PER_PIXEL];
    let sample_interval =
        (changed_indices.len() / PALETTE_SAMPLES).clamp(1, MAX_SAMPLE_INTERVAL) as i32;
    // The colours take the indices below the transparent one.
    let palette = color_quant::NeuQuant::new(
        sample_interval,
        TRANSPARENT_INDEX.into(),
        if changed_pixels.is_empty() { &[0; BYTES_PER_PIXEL] } else { &changed_pixels },
    );
    changed_indices
        .into_iter()
        .zip(changed_pixels.chunks_exact(BYTES_PER_PIXEL))
        .for_each(|(index, pixel)| buffer[index] = palette.index_of(pixel) as u8);
    let frame = gif::Frame {
        width: picture.width() as u16,
        height: picture.height() as u16,
        delay: 100 / FRAME_RATE,
        transparent: Some(TRANSPARENT_INDEX),
        palette: Some(palette.color_map_rgb()),
        buffer: buffer.into(),
        ..gif::Frame::default()
    };
    encoder.write_frame(&frame).map_err(io::Error::other)
}
