//! Exports a whole replay as a video, a CSV table or a Rerun file, for `replay --export`.
//!
//! *Ghosts* are simulated bodies that get the recorded commands, and may be drawn over the match to
//! compare it with the simulator. A scene is the game's drawing of one tick.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use botfield_core::files::{
    back_up_unless_generated, mark_generated, temp_file_beside, unwritable,
};
use botfield_core::{Error, Game, Match, Report, Result, scores_by_body};
use botfield_runtime::GhostComparison;
use botfield_runtime::replay::{Playback, RecordedFrame, ReplayHeader};
use tempfile::TempPath;
use tracing::info;

use super::ghost_scene::{scene_with_ghosts, with_names};
use super::video_encoder::VideoEncoder;
use super::video_export::VideoExport;
use crate::csv_writer::CsvWriter;
use crate::rerun_logger::RerunLogger;

/// A kind of file that a replay can be exported to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ExportFormat {
    /// A picture of one moment.
    Png,
    /// An animated GIF.
    Gif,
    /// An MP4 video, which needs FFmpeg.
    Mp4,
    /// A table with a row for each body after each tick.
    Csv,
    /// A recording for the Rerun visualiser.
    Rrd,
}

impl ExportFormat {
    /// Returns the format that the path's extension names, or an error if it names none.
    pub fn from_path(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "png" => Ok(Self::Png),
            "gif" => Ok(Self::Gif),
            "mp4" => Ok(Self::Mp4),
            "csv" => Ok(Self::Csv),
            "rrd" => Ok(Self::Rrd),
            _ => Err(Error::input(format!("can't export to {}", path.display()))
                .hint("name a .png, .gif, .mp4, .csv or .rrd file")),
        }
    }
}

/// Writes one export while its replay is played again.
pub(super) struct ReplayExporter {
    writer: ExportWriter,
    path: PathBuf,
    /// The temporary file that is written, and renamed to `path` once it is complete.
    draft: TempPath,
    header: ReplayHeader,
    /// The first error from writing, which [`Self::finish`] reports.
    failure: Option<io::Error>,
}

enum ExportWriter {
    Video(Box<VideoExport>),
    Csv(Box<CsvWriter<File>>),
    Rerun(RerunLogger),
}

impl ReplayExporter {
    /// Starts an export to `path`. Returns `None` for a PNG, which isn't written tick by tick.
    pub fn open(path: &Path, header: &ReplayHeader) -> Result<Option<Self>> {
        let (file, draft) =
            temp_file_beside(path).map_err(|error| unwritable(path, &error))?.into_parts();
        let video = |encoder| ExportWriter::Video(Box::new(VideoExport::new(encoder)));
        let writer = match ExportFormat::from_path(path)? {
            ExportFormat::Png => return Ok(None),
            ExportFormat::Gif => video(VideoEncoder::gif(&draft)),
            ExportFormat::Mp4 => video(VideoEncoder::mp4(&draft)?),
            ExportFormat::Csv => ExportWriter::Csv(Box::new(
                CsvWriter::new(file, &header.seats).map_err(|error| unwritable(path, &error))?,
            )),
            ExportFormat::Rrd => {
                let is_live = false;
                ExportWriter::Rerun(RerunLogger::to_file(&draft, is_live)?)
            }
        };
        Ok(Some(Self { writer, path: path.into(), draft, header: header.clone(), failure: None }))
    }

    /// Adds the match's current state.
    pub fn add_tick<G: Game>(
        &mut self,
        r#match: &Match<G, Playback>,
        ghosts: Option<&GhostComparison>,
    ) {
        let tick = r#match.ticks();
        let seconds = r#match.ticks() as f64 * r#match.setup().tick;
        let named = |scene| with_names(scene, r#match.game(), &self.header);
        let added = match &mut self.writer {
            _ if self.failure.is_some() => return,
            ExportWriter::Csv(csv) => csv.write_tick(r#match),
            ExportWriter::Rerun(rerun_logger) => {
                let scores = scores_by_body(r#match.game(), r#match.commands().len());
                let no_cameras = &[];
                return rerun_logger.log_step(
                    named(scene_with_ghosts(r#match, ghosts)),
                    r#match.sensed(),
                    r#match.commands(),
                    scores,
                    no_cameras,
                );
            }
            // With a camera's video, bodies are drawn where they were measured, and the scene waits
            // for its picture.
            ExportWriter::Video(video) if self.header.video.is_some() => {
                let scene =
                    ghosts.map_or_else(|| r#match.scene_as_seen(), |ghosts| ghosts.scene(r#match));
                return video.queue_scene(tick, seconds, named(scene));
            }
            ExportWriter::Video(video) if video.needs_frame_at(seconds) => video.write_scene(
                &self.header,
                &named(scene_with_ghosts(r#match, ghosts)),
                None,
                seconds,
            ),
            ExportWriter::Video(_) => return,
        };
        self.failure = added.err();
    }

    /// Adds a camera's picture. A video uses only the camera that the replay's header names.
    pub fn add_picture(&mut self, picture: RecordedFrame) {
        match &mut self.writer {
            ExportWriter::Rerun(rerun_logger) => rerun_logger.log_picture(picture),
            ExportWriter::Video(video)
                if self
                    .header
                    .video
                    .as_ref()
                    .is_some_and(|(camera, _)| *camera == picture.camera) =>
            {
                video
                    .add_picture(picture, &self.header)
                    .unwrap_or_else(|error| _ = self.failure.get_or_insert(error));
            }
            _ => {}
        }
    }

    /// Adds the end of the match, and moves the finished file into place.
    pub fn finish<G: Game>(
        mut self,
        end: &Match<G, Playback>,
        ghosts: Option<&GhostComparison>,
        report: &Report,
    ) -> Result<()> {
        self.add_tick(end, ghosts);
        let written = match self.writer {
            _ if let Some(failure) = self.failure => Err(failure),
            ExportWriter::Rerun(rerun_logger) => rerun_logger.finish().map(Ok)?,
            ExportWriter::Csv(csv) => csv.finish(),
            ExportWriter::Video(video) => video.finish(&self.header, report, || {
                with_names(scene_with_ghosts(end, ghosts), end.game(), &self.header)
            }),
        };
        written.map_err(|error| match error.kind() {
            io::ErrorKind::Other | io::ErrorKind::BrokenPipe => {
                Error::failure(format!("can't write {}: {error}", self.path.display()))
            }
            _ => unwritable(&self.path, &error),
        })?;
        // A file that botfield generated is marked as repeatable, and is replaced without a backup.
        back_up_unless_generated(&self.path)?.iter().for_each(|backup| info!("{backup}"));
        self.draft.persist(&self.path).map_err(|failed| unwritable(&self.path, &failed.error))?;
        mark_generated(&self.path);
        Ok(())
    }
}
