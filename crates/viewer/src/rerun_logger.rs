//! Logs a match to the Rerun visualiser: camera frames, detections, poses, commands and timings,
//! all on the clock of the simulator or the arena.
//!
//! A scene is the game's drawing of one step, and each of its *marks* is a shape or a text.

use std::net::{TcpStream, ToSocketAddrs};
use std::path::Path;
use std::sync::mpsc::{Receiver, SyncSender, channel, sync_channel};
use std::time::Duration;

use botfield_core::paint::encode_jpeg;
use botfield_core::{
    Actuation, CameraState, DetectedQuad, Error, Figure, Mark, Result, Scene, Sensed, Status, Vec2,
};
use botfield_runtime::replay::RecordedFrame;
use re_sdk::{RecordingStream, RecordingStreamBuilder, RecordingStreamResult};
use re_sdk_types::archetypes::{EncodedImage, LineStrips2D, Points2D, Scalars, TextLog};
use re_sdk_types::components::{Color, Radius};

const TIMELINE: &str = "time";
/// How many entries may wait for Rerun. A live match drops any more, so that it is never delayed.
const QUEUE_CAPACITY: usize = 100;
/// How long the end of a match waits for Rerun to take the remaining data.
const FINISH_TIMEOUT: Duration = Duration::from_secs(20);
/// A detection that was rejected is orange.
const REJECTED_COLOUR: [u8; 3] = [230, 159, 0];
/// A detection that was accepted is sky blue.
const ACCEPTED_COLOUR: [u8; 3] = [86, 180, 233];

/// Queues entries for a thread that writes them to Rerun.
pub(crate) struct RerunLogger {
    entries: SyncSender<RerunEntry>,
    /// Receives the thread's result when it ends.
    outcome: Receiver<Result<()>>,
    /// Whether entries are dropped when the queue is full. Otherwise logging waits.
    is_live: bool,
    /// When each camera's last logged picture was captured, in seconds.
    last_capture_times: Vec<f64>,
}

enum RerunEntry {
    Step {
        scene: Scene,
        sensed: Box<Sensed>,
        commands: Vec<Actuation>,
        scores: Vec<Option<i64>>,
        cameras: Vec<CameraState>,
    },
    Picture(RecordedFrame),
}

fn rerun_error(error: impl ToString) -> Error {
    Error::failure(format!("Rerun: {}", error.to_string()))
}

impl RerunLogger {
    /// Starts logging to an `.rrd` file.
    pub fn to_file(path: &Path, is_live: bool) -> Result<Self> {
        Ok(Self::new(
            RecordingStreamBuilder::new("botfield").save(path).map_err(rerun_error)?,
            is_live,
        ))
    }

    /// Starts logging to the Rerun viewer that listens at `address`, given as `HOST:PORT`.
    pub fn to_viewer(address: &str, is_live: bool) -> Result<Self> {
        let mut candidates = address.to_socket_addrs().into_iter().flatten();
        if !candidates
            .any(|address| TcpStream::connect_timeout(&address, Duration::from_secs(2)).is_ok())
        {
            return Err(Error::input(format!("no Rerun viewer listens at {address}"))
                .hint("start one: pip install rerun-sdk==0.36.3, then run `rerun`")
                .hint("--rerun=HOST:PORT names another, and --rerun=FILE.rrd writes a file"));
        }
        let stream = RecordingStreamBuilder::new("botfield")
            .connect_grpc_opts(format!("rerun+http://{address}/proxy"));
        Ok(Self::new(stream.map_err(rerun_error)?, is_live))
    }

    fn new(stream: RecordingStream, is_live: bool) -> Self {
        let (entries, queue) = sync_channel(QUEUE_CAPACITY);
        let (outcome_sender, outcome) = channel();
        std::thread::spawn(move || {
            stream.set_log_time_enabled(false);
            let mut writer = RerunWriter { stream, last_step: None };
            let written =
                queue.iter().try_for_each(|entry| writer.write(entry)).map_err(rerun_error);
            let flushed = written.and_then(|()| {
                writer.stream.flush_with_timeout(FINISH_TIMEOUT / 2).map_err(rerun_error)
            });
            drop(writer);
            outcome_sender.send(flushed)
        });
        Self { entries, outcome, is_live, last_capture_times: Vec::new() }
    }

    /// Logs one step. For each body, `scores` has its team's score, or `None` if it has no team.
    pub fn log_step(
        &mut self,
        scene: Scene,
        sensed: &Sensed,
        commands: &[Actuation],
        scores: Vec<Option<i64>>,
        cameras: &[CameraState],
    ) {
        let cameras = CameraState::with_new_pictures(cameras, &mut self.last_capture_times);
        self.send(RerunEntry::Step {
            scene,
            sensed: Box::new(sensed.clone()),
            commands: commands.into(),
            scores,
            cameras,
        });
    }

    /// Logs a camera's picture from a replay.
    pub fn log_picture(&mut self, picture: RecordedFrame) {
        self.send(RerunEntry::Picture(picture));
    }

    /// Queues an entry. Any failure is reported later, by [`Self::finish`].
    fn send(&self, entry: RerunEntry) {
        if self.is_live { _ = self.entries.try_send(entry) } else { _ = self.entries.send(entry) }
    }

    /// Waits until all the entries are written, and returns any error from writing them.
    pub fn finish(self) -> Result<()> {
        drop(self.entries);
        self.outcome
            .recv_timeout(FINISH_TIMEOUT)
            .unwrap_or_else(|_| Err(rerun_error("the viewer has stopped taking data")))
    }
}

/// Turns entries into Rerun's types, on the logging thread.
struct RerunWriter {
    stream: RecordingStream,
    /// The time and the status of the last step.
    last_step: Option<(f64, Status)>,
}

/// Replaces the characters that can't be in one part of a Rerun entity path.
fn entity_path_part(name: &str) -> String {
    name.chars()
        .map(|letter| if letter.is_alphanumeric() || letter == '-' { letter } else { '_' })
        .collect()
}

fn colour(mark: &Mark) -> Color {
    let [red, green, blue, opacity] = mark.colour.0;
    Color::from_unmultiplied_rgba(red, green, blue, opacity)
}

impl RerunWriter {
    fn write(&mut self, entry: RerunEntry) -> RecordingStreamResult<()> {
        match entry {
            RerunEntry::Picture(RecordedFrame { time, camera, jpeg, outlines, .. }) => {
                self.log_camera(time, &camera, jpeg, &outlines)
            }
            RerunEntry::Step { scene, sensed, commands, scores, cameras } => {
                self.stream.set_duration_secs(TIMELINE, sensed.time);
                self.log_field(&scene)?;
                self.log_scalars(&sensed, &commands, &scores)?;
                let mut with_pictures =
                    cameras.iter().filter_map(|camera| Some((camera, camera.picture.as_ref()?)));
                with_pictures.try_for_each(|(camera, (picture, time))| {
                    self.log_camera(*time, &camera.name, encode_jpeg(picture), &camera.outlines)
                })
            }
        }
    }

    /// Logs a camera's picture, and the outlines of the markers that were detected in it.
    fn log_camera(
        &self,
        time: f64,
        name: &str,
        jpeg: Vec<u8>,
        outlines: &[DetectedQuad],
    ) -> RecordingStreamResult<()> {
        self.stream.set_duration_secs(TIMELINE, time);
        self.stream.log(
            format!("cameras/{}/frame", entity_path_part(name)),
            &EncodedImage::from_file_contents(jpeg),
        )?;
        // Rerun puts a pixel's centre at 0.5, where the detector puts it at 0.
        let strips = outlines.iter().map(|outline| {
            // The first corner is repeated to close the outline.
            [0, 1, 2, 3, 0].map(|corner| outline.corners[corner].map(|value| value as f32 + 0.5))
        });
        let labels = outlines.iter().map(|DetectedQuad { id, reject_reason, .. }| {
            format!(
                "{} {}",
                id.map(|id| id.to_string()).unwrap_or_default(),
                reject_reason.as_deref().unwrap_or_default()
            )
            .trim()
            .to_owned()
        });
        let colours = outlines.iter().map(|outline| {
            let [red, green, blue] =
                if outline.reject_reason.is_some() { REJECTED_COLOUR } else { ACCEPTED_COLOUR };
            Color::from_rgb(red, green, blue)
        });
        self.stream.log(
            format!("cameras/{}/detections", entity_path_part(name)),
            &LineStrips2D::new(strips).with_labels(labels).with_colors(colours),
        )
    }

    /// Logs the scene as outlines, as Rerun fills no shapes. Rerun's y axis points down, so y is
    /// flipped.
    fn log_field(&self, scene: &Scene) -> RecordingStreamResult<()> {
        let points = |mark: &Mark| -> Vec<[f32; 2]> {
            mark.figure
                .points()
                .iter()
                .map(|Vec2 { x, y }| [*x as f32, (scene.size.height - y) as f32])
                .collect()
        };
        let text = |mark: &Mark| {
            if let Figure::Text { text, .. } = &mark.figure { Some(text.clone()) } else { None }
        };
        let (texts, shapes): (Vec<&Mark>, Vec<&Mark>) =
            scene.marks.iter().partition(|mark| text(mark).is_some());
        let radii = shapes.iter().map(|mark| match mark.figure {
            Figure::Arc { width, .. } | Figure::Line { width, .. } => {
                Radius::new_scene_units(width as f32 / 2.0)
            }
            _ => Radius::new_ui_points(1.0),
        });
        let strips = LineStrips2D::new(shapes.iter().map(|mark| points(mark)))
            .with_radii(radii)
            .with_colors(shapes.iter().map(|mark| colour(mark)));
        self.stream.log("field/shapes", &strips)?;
        let labels = Points2D::new(texts.iter().flat_map(|mark| points(mark)))
            .with_labels(texts.iter().filter_map(|mark| text(mark)));
        self.stream.log("field/labels", &labels.with_colors(texts.iter().map(|mark| colour(mark))))
    }

    /// Logs the values that Rerun plots over time, and the status whenever it changes.
    fn log_scalars(
        &mut self,
        sensed: &Sensed,
        commands: &[Actuation],
        scores: &[Option<i64>],
    ) -> RecordingStreamResult<()> {
        let plot = |path: String, value: f64| self.stream.log(path, &Scalars::single(value));
        for (body, (state, command)) in sensed.bodies.iter().zip(commands).enumerate() {
            for (name, value) in
                [("x", state.pose.x), ("y", state.pose.y), ("angle", state.pose.angle)]
            {
                plot(format!("poses/{body}/{name}"), value)?;
            }
            // This is the time since a camera last measured the body.
            plot(format!("timings/pose_age/{body}"), state.raw_age)?;
            // Only a body with a team has a score and takes commands.
            if let Some(Some(score)) = scores.get(body) {
                plot(format!("commands/{body}/left"), command.controls[0])?;
                plot(format!("commands/{body}/right"), command.controls[1])?;
                plot(format!("scores/{body}"), *score as f64)?;
            }
        }
        for robot in &sensed.robots {
            for (group, value) in [
                ("timings/round_trip", robot.round_trip),
                ("links/loss", robot.loss),
                ("links/volts", robot.volts),
            ] {
                value.into_iter().try_for_each(|value| {
                    plot(format!("{group}/{}", entity_path_part(&robot.name)), value)
                })?;
            }
        }
        self.last_step
            .iter()
            .try_for_each(|(time, _)| plot("timings/tick".into(), sensed.time - time))?;
        if self
            .last_step
            .replace((sensed.time, sensed.status.clone()))
            .is_none_or(|(_, status)| status != sensed.status)
        {
            self.stream.log(
                "status",
                &TextLog::new(serde_json::to_string(&sensed.status).unwrap_or_default()),
            )?;
        }
        Ok(())
    }
}
