//! `replay --export`, for the kinds of file that hold the whole match.

use std::collections::VecDeque;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use botfield_core::files::{draft_beside, keep_unless_repeatable, mark_repeatable, unwritable};
use botfield_core::paint::Pixmap;
use botfield_core::{
    Error, Game, Match, Report, Result, Scene, paint, scores_by_body, team_letter,
};
use botfield_runtime::GhostComparison;
use botfield_runtime::replay::{Picture, Playback, ReplayHeader};
use image::ImageFormat;
use tempfile::TempPath;
use tracing::info;

use super::observers;
use crate::{Animation, RerunLogger, Spreadsheet};

/// Seconds for which the result stays.
const CLOSING: f64 = 2.0;
/// Ticks for which a scene waits for its camera's picture.
const PATIENCE: usize = 500;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ExportFormat {
    Png,
    Gif,
    Mp4,
    Csv,
    Rrd,
}

impl ExportFormat {
    pub fn of(path: &Path) -> Result<Self> {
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

pub(super) struct Export {
    sink: Sink,
    path: PathBuf,
    draft: TempPath,
    header: ReplayHeader,
    failure: Option<io::Error>,
}

enum Sink {
    Film(Box<Film>),
    Table(Box<Spreadsheet<File>>),
    Rerun(RerunLogger),
}

struct Film {
    animation: Animation,
    /// With a camera's video: each tick's second and scene, until its picture comes.
    waiting: VecDeque<(u64, f64, Scene)>,
    backdrop: Option<image::GrayImage>,
}

impl Export {
    /// None for a single picture.
    pub fn open(path: &Path, header: &ReplayHeader) -> Result<Option<Self>> {
        let (file, draft) =
            draft_beside(path).map_err(|error| unwritable(path, &error))?.into_parts();
        let film = |animation| {
            Sink::Film(Box::new(Film { animation, waiting: VecDeque::new(), backdrop: None }))
        };
        let sink = match ExportFormat::of(path)? {
            ExportFormat::Png => return Ok(None),
            ExportFormat::Gif => film(Animation::gif(&draft)),
            ExportFormat::Mp4 => film(Animation::mp4(&draft)?),
            ExportFormat::Csv => Sink::Table(Box::new(
                Spreadsheet::new(file, &header.seats).map_err(|error| unwritable(path, &error))?,
            )),
            ExportFormat::Rrd => Sink::Rerun(RerunLogger::to_file(&draft, false)?),
        };
        Ok(Some(Self { sink, path: path.into(), draft, header: header.clone(), failure: None }))
    }

    /// Adds the match as it stands.
    pub fn add<G: Game>(&mut self, r#match: &Match<G, Playback>, ghosts: Option<&GhostComparison>) {
        let (tick, seconds) = (r#match.ticks(), r#match.ticks() as f64 * r#match.setup().tick);
        let added = match &mut self.sink {
            _ if self.failure.is_some() => return,
            Sink::Table(table) => table.add(r#match),
            Sink::Rerun(rerun_logger) => {
                let scores = scores_by_body(r#match.game(), r#match.commands().len());
                return rerun_logger.step(
                    observers::scene(r#match, ghosts),
                    r#match.sensed(),
                    r#match.commands(),
                    scores,
                    &[],
                );
            }
            Sink::Film(film) if self.header.video.is_some() => {
                film.waiting.drain(..film.waiting.len().saturating_sub(PATIENCE));
                let scene =
                    ghosts.map_or_else(|| r#match.scene_as_seen(), |ghosts| ghosts.scene(r#match));
                return film.waiting.push_back((tick, seconds, scene));
            }
            Sink::Film(film) if film.animation.lacks(seconds) => {
                film.show(&self.header, &observers::scene(r#match, ghosts), None, seconds)
            }
            Sink::Film(_) => return,
        };
        self.failure = added.err();
    }

    pub fn add_picture(&mut self, picture: Picture) {
        match &mut self.sink {
            Sink::Rerun(rerun_logger) => rerun_logger.picture(picture),
            Sink::Film(film)
                if self
                    .header
                    .video
                    .as_ref()
                    .is_some_and(|(camera, _)| *camera == picture.camera) =>
            {
                film.take_picture(picture, &self.header)
                    .unwrap_or_else(|error| _ = self.failure.get_or_insert(error));
            }
            _ => {}
        }
    }

    pub fn finish<G: Game>(
        mut self,
        end: &Match<G, Playback>,
        ghosts: Option<&GhostComparison>,
        report: &Report,
    ) -> Result<()> {
        self.add(end, ghosts);
        let written = match self.sink {
            _ if let Some(failure) = self.failure => Err(failure),
            Sink::Rerun(rerun_logger) => rerun_logger.finish().map(Ok)?,
            Sink::Table(table) => table.finish(),
            Sink::Film(mut film) => {
                let scene = film
                    .waiting
                    .pop_back()
                    .map_or_else(|| observers::scene(end, ghosts), |(.., scene)| scene);
                film.show(&self.header, &scene, Some(report), report.seconds + CLOSING)
                    .and_then(|()| film.animation.finish())
            }
        };
        written.map_err(|error| match error.kind() {
            io::ErrorKind::Other | io::ErrorKind::BrokenPipe => {
                Error::failure(format!("can't write {}: {error}", self.path.display()))
            }
            _ => unwritable(&self.path, &error),
        })?;
        keep_unless_repeatable(&self.path)?.iter().for_each(|note| info!("{note}"));
        self.draft.persist(&self.path).map_err(|failed| unwritable(&self.path, &failed.error))?;
        mark_repeatable(&self.path);
        Ok(())
    }
}

impl Film {
    fn take_picture(&mut self, picture: Picture, header: &ReplayHeader) -> io::Result<()> {
        while self.waiting.len() > 1
            && self.waiting.front().is_some_and(|(tick, ..)| *tick < picture.tick)
        {
            self.waiting.pop_front();
        }
        let Some((_, seconds, scene)) =
            self.waiting.front().cloned().filter(|(_, seconds, _)| self.animation.lacks(*seconds))
        else {
            return Ok(());
        };
        let decoded = image::load_from_memory_with_format(&picture.jpeg, ImageFormat::Jpeg)
            .map_err(io::Error::other)?;
        let side = self.animation.resolution() as u32;
        self.backdrop = Some(
            if decoded.width() > side { decoded.thumbnail(side, side) } else { decoded }
                .into_luma8(),
        );
        self.show(header, &scene, None, seconds)
    }

    fn show(
        &mut self,
        header: &ReplayHeader,
        scene: &Scene,
        report: Option<&Report>,
        until: f64,
    ) -> io::Result<()> {
        let names = header
            .seats
            .iter()
            .enumerate()
            .map(|(seat, name)| format!("{}: {name}", team_letter(seat)));
        let caption =
            report.map_or_else(|| names.collect::<Vec<_>>().join("     "), Report::headline);
        let picture: Option<Pixmap> = match self.backdrop.as_ref().zip(header.video.as_ref()) {
            Some((backdrop, (_, mesh))) => paint::over_camera(backdrop, mesh, scene, &caption),
            None => paint::from_above(scene, &caption, self.animation.resolution()),
        };
        self.animation
            .show_until(&picture.ok_or(io::Error::other("the picture can't be made"))?, until)
    }
}
