//! A match in Rerun: frames, detections, poses, commands and timings, on the environment's clock.

use std::net::{TcpStream, ToSocketAddrs};
use std::path::Path;
use std::sync::mpsc::{Receiver, SyncSender, channel, sync_channel};
use std::time::Duration;

use botfield_core::paint::jpeg;
use botfield_core::{
    Actuation, CameraState, Error, Figure, Mark, Outline, Result, Scene, Sensed, Status, Vec2,
};
use botfield_runtime::replay::Picture;
use re_sdk::{RecordingStream, RecordingStreamBuilder, RecordingStreamResult};
use re_sdk_types::archetypes::{EncodedImage, LineStrips2D, Points2D, Scalars, TextLog};
use re_sdk_types::components::{Color, Radius};

const TIMELINE: &str = "time";
/// Steps that may wait for Rerun. A live match drops any more, and is never held up.
const BACKLOG: usize = 100;
const PATIENCE: Duration = Duration::from_secs(20);

pub(crate) struct RerunLogger {
    entries: SyncSender<Entry>,
    outcome: Receiver<Result<()>>,
    is_live: bool,
    /// When each camera's last picture was taken.
    pictured: Vec<f64>,
}

enum Entry {
    Step {
        scene: Scene,
        sensed: Box<Sensed>,
        commands: Vec<Actuation>,
        scores: Vec<Option<i64>>,
        cameras: Vec<CameraState>,
    },
    Picture(Picture),
}

fn failed(error: impl ToString) -> Error {
    Error::failure(format!("Rerun: {}", error.to_string()))
}

impl RerunLogger {
    pub fn to_file(path: &Path, is_live: bool) -> Result<Self> {
        Ok(Self::new(RecordingStreamBuilder::new("botfield").save(path).map_err(failed)?, is_live))
    }

    pub fn to_viewer(address: &str, is_live: bool) -> Result<Self> {
        let mut found = address.to_socket_addrs().into_iter().flatten();
        if !found
            .any(|address| TcpStream::connect_timeout(&address, Duration::from_secs(2)).is_ok())
        {
            return Err(Error::input(format!("no Rerun viewer listens at {address}"))
                .hint("start one: pip install rerun-sdk==0.36.3, then run `rerun`")
                .hint("--rerun=HOST:PORT names another, and --rerun=FILE.rrd writes a file"));
        }
        let stream = RecordingStreamBuilder::new("botfield")
            .connect_grpc_opts(format!("rerun+http://{address}/proxy"));
        Ok(Self::new(stream.map_err(failed)?, is_live))
    }

    fn new(stream: RecordingStream, is_live: bool) -> Self {
        let ((entries, inbox), (outbox, outcome)) = (sync_channel(BACKLOG), channel());
        std::thread::spawn(move || {
            stream.set_log_time_enabled(false);
            let mut writer = Writer { stream, last: None };
            let written = inbox.iter().try_for_each(|entry| writer.write(entry)).map_err(failed);
            let flushed = written
                .and_then(|()| writer.stream.flush_with_timeout(PATIENCE / 2).map_err(failed));
            drop(writer);
            outbox.send(flushed)
        });
        Self { entries, outcome, is_live, pictured: Vec::new() }
    }

    /// `scores` has that of each body's team.
    pub fn step(
        &mut self,
        scene: Scene,
        sensed: &Sensed,
        commands: &[Actuation],
        scores: Vec<Option<i64>>,
        cameras: &[CameraState],
    ) {
        let cameras = CameraState::with_new_pictures(cameras, &mut self.pictured);
        self.send(Entry::Step {
            scene,
            sensed: Box::new(sensed.clone()),
            commands: commands.into(),
            scores,
            cameras,
        });
    }

    pub fn picture(&mut self, picture: Picture) {
        self.send(Entry::Picture(picture));
    }

    /// A failure shows at the end.
    fn send(&self, entry: Entry) {
        if self.is_live { _ = self.entries.try_send(entry) } else { _ = self.entries.send(entry) }
    }

    pub fn finish(self) -> Result<()> {
        drop(self.entries);
        self.outcome
            .recv_timeout(PATIENCE)
            .unwrap_or_else(|_| Err(failed("the viewer has stopped taking data")))
    }
}

struct Writer {
    stream: RecordingStream,
    /// The time and the status of the last step.
    last: Option<(f64, Status)>,
}

/// As one part of an entity's path, whatever it holds.
fn part(name: &str) -> String {
    name.chars()
        .map(|letter| if letter.is_alphanumeric() || letter == '-' { letter } else { '_' })
        .collect()
}

fn colour(mark: &Mark) -> Color {
    let [red, green, blue, opacity] = mark.colour.0;
    Color::from_unmultiplied_rgba(red, green, blue, opacity)
}

impl Writer {
    fn write(&mut self, entry: Entry) -> RecordingStreamResult<()> {
        match entry {
            Entry::Picture(Picture { time, camera, jpeg, outlines, .. }) => {
                self.camera(time, &camera, jpeg, &outlines)
            }
            Entry::Step { scene, sensed, commands, scores, cameras } => {
                self.stream.set_duration_secs(TIMELINE, sensed.time);
                self.field(&scene)?;
                self.numbers(&sensed, &commands, &scores)?;
                let mut pictured =
                    cameras.iter().filter_map(|camera| Some((camera, camera.picture.as_ref()?)));
                pictured.try_for_each(|(camera, (picture, time))| {
                    self.camera(*time, &camera.name, jpeg(picture), &camera.outlines)
                })
            }
        }
    }

    fn camera(
        &self,
        time: f64,
        name: &str,
        jpeg: Vec<u8>,
        outlines: &[Outline],
    ) -> RecordingStreamResult<()> {
        self.stream.set_duration_secs(TIMELINE, time);
        self.stream.log(
            format!("cameras/{}/frame", part(name)),
            &EncodedImage::from_file_contents(jpeg),
        )?;
        let strips = outlines.iter().map(|outline| {
            [0, 1, 2, 3, 0].map(|corner| outline.corners[corner].map(|value| value as f32 + 0.5))
        });
        let labels = outlines.iter().map(|Outline { id, objection, .. }| {
            format!(
                "{} {}",
                id.map(|id| id.to_string()).unwrap_or_default(),
                objection.as_deref().unwrap_or_default()
            )
            .trim()
            .to_owned()
        });
        let colours = outlines.iter().map(|outline| {
            if outline.objection.is_some() {
                Color::from_rgb(230, 159, 0)
            } else {
                Color::from_rgb(86, 180, 233)
            }
        });
        self.stream.log(
            format!("cameras/{}/detections", part(name)),
            &LineStrips2D::new(strips).with_labels(labels).with_colors(colours),
        )
    }

    /// Rerun's y runs down, and it fills no shapes.
    fn field(&self, scene: &Scene) -> RecordingStreamResult<()> {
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

    fn numbers(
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
            plot(format!("timings/pose_age/{body}"), state.raw_age)?;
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
                value
                    .into_iter()
                    .try_for_each(|value| plot(format!("{group}/{}", part(&robot.name)), value))?;
            }
        }
        self.last
            .iter()
            .try_for_each(|(time, _)| plot("timings/tick".into(), sensed.time - time))?;
        if self
            .last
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
