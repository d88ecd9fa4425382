//! The source of one body's poses, from a topic of `PoseStamped` or `Odometry`.

use std::sync::Arc;

use botfield_arena::site::ros2::Ros2Settings;
use botfield_core::{Clock, PoseSource, Result, SourceHealth, TrackedPose, WallClock};

use super::domain::Domain;
use super::graph::Graph;
use super::messages::{Message, Odometry, PoseStamped, ros_type, system_time};
use super::participant::{Participant, Reader, Sample};
use super::pose_stream::{PoseStream, RejectReason};

/// The seconds that discovery is given before a missing publisher is reported in detail.
const DISCOVERY_TIME: f64 = 2.0;
/// The seconds for which the reason that a message was refused explains a missing pose.
const REASON_LIFETIME: f64 = 1.0;

const NO_PUBLISHER: &str = "has no publisher on its pose topic: start the node that publishes it";
const SILENT: &str = "gets no poses on its topic: check that it is in view, and that its \
    publisher is running and on the network";

enum PoseReader {
    Pose(Reader<PoseStamped>),
    Odometry(Reader<Odometry>),
}

impl PoseReader {
    /// Subscribes with the type that `topic` is published with, if it is one of the two.
    fn open(participant: &Participant, graph: &Graph, topic: &str) -> Result<Option<Self>> {
        Ok(if graph.publishers.has(topic, &PoseStamped::dds_type()) {
            Some(Self::Pose(participant.reader(topic)?))
        } else if graph.publishers.has(topic, &Odometry::dds_type()) {
            Some(Self::Odometry(participant.reader(topic)?))
        } else {
            None
        })
    }

    fn dds_type(&self) -> String {
        match self {
            Self::Pose(_) => PoseStamped::dds_type(),
            Self::Odometry(_) => Odometry::dds_type(),
        }
    }

    fn take(&self, graph: &Graph) -> Vec<Sample<PoseStamped>> {
        match self {
            Self::Pose(reader) => reader.take(graph),
            Self::Odometry(reader) => reader.take(graph).into_iter().map(Sample::convert).collect(),
        }
    }
}

/// The [`PoseSource`] for one body.
///
/// It reports no faults, since those would hold up a match for a spare that is switched off. A body
/// that plays stops the match by being lost.
pub struct Ros2Poses {
    id: u32,
    name: String,
    topic: String,
    clock: WallClock,
    opened_at: f64,
    /// Whether the site says where the poses' frame lies.
    has_origin: bool,
    /// There is a reader only while a publisher shows which type to read.
    reader: Option<PoseReader>,
    reader_error: Option<String>,
    stream: PoseStream,
    last_capture: f64,
    /// Whether the body is a ball, which may lie any way up and has no heading.
    is_ball: bool,
    /// Why the newest message was refused, and when.
    rejection: Option<(RejectReason, f64)>,
    // These come last, so that they outlive the reader.
    participant: Arc<Participant>,
    domain: Arc<Domain>,
}

impl Ros2Poses {
    /// Follows the body called `name` on `topic`, and reports it under `id`.
    pub fn new(
        domain: Arc<Domain>,
        (id, name): (u32, &str),
        topic: &str,
        settings: &Ros2Settings,
        clock: WallClock,
    ) -> Self {
        Self {
            id,
            name: name.into(),
            topic: topic.into(),
            clock,
            opened_at: clock.now(),
            has_origin: settings.origin.is_some()
                || settings.own_frames().any(|(_, owner, _)| owner == name),
            reader: None,
            reader_error: None,
            stream: PoseStream::new(name, settings),
            last_capture: f64::NEG_INFINITY,
            is_ball: false,
            rejection: None,
            participant: domain.participant(),
            domain,
        }
    }

    fn explain_absence(&self) -> String {
        let (graph, topic) = (self.participant.graph(), &self.topic);
        if let Some(publisher) = graph.publishers.on(topic).first() {
            let found = ros_type(&publisher.dds_type);
            return format!("{topic} carries {found}: name a topic of PoseStamped or Odometry");
        }
        match graph.publishers.list(&[PoseStamped::dds_type(), Odometry::dds_type()]) {
            Some(topics) => format!("nothing publishes {topic}, but there are poses on {topics}"),
            None if graph.is_empty() => self.domain.empty_hint.clone(),
            None => format!("nothing publishes {topic}"),
        }
    }

    /// Says whether the body is a ball, whose orientation is ignored.
    pub fn for_ball(self, is_ball: bool) -> Self {
        Self { is_ball, ..self }
    }
}

impl PoseSource for Ros2Poses {
    fn poll(&mut self, now: f64) -> Vec<TrackedPose> {
        if self.reader.is_none() {
            self.participant = self.domain.participant();
        }
        let graph = self.participant.graph();
        self.reader.take_if(|reader| !graph.publishers.has(&self.topic, &reader.dds_type()));
        if self.reader.is_none() {
            let opened = PoseReader::open(&self.participant, &graph, &self.topic);
            self.reader_error = opened.as_ref().err().map(ToString::to_string);
            self.reader = opened.ok().flatten();
        }
        let samples = self.reader.as_ref().map(|reader| reader.take(&graph)).unwrap_or_default();
        let (present, system_present) = (self.clock.now(), system_time());
        let mut poses = Vec::new();
        for mut sample in samples {
            if self.is_ball {
                sample.message.pose.orientation = [0.0, 0.0, 0.0, 1.0];
            }
            let verdict = self.stream.update(&sample, now);
            self.rejection = verdict.err().map(|reason| (reason, now));
            let Ok((pose, age)) = verdict else { continue };
            let time = present - (system_present - sample.received).max(0.0) - age;
            if time > self.last_capture {
                self.last_capture = time;
                poses.push(TrackedPose { id: self.id, pose, time });
            }
        }
        poses
    }

    fn health(&self, now: f64) -> SourceHealth {
        let Self { name, topic, .. } = self;
        let mut notices = Vec::from_iter(self.reader_error.clone());
        match self.reader {
            None if now - self.opened_at >= DISCOVERY_TIME => notices.push(self.explain_absence()),
            Some(PoseReader::Odometry(_)) if !self.has_origin => notices.push(format!(
                "the origin of {topic} is taken to be the field's corner: if it isn't, say where \
                 \"{name}\" stands under `ros2.starts` in the site file"
            )),
            _ => {}
        }
        if self.stream.has_unusable_stamps() {
            notices.push(format!(
                "the stamps on {topic} are unset or on another clock, so its poses count from when \
                 they were published"
            ));
        }
        SourceHealth { notices, ..SourceHealth::default() }
    }

    fn explain_missing(&self, id: u32, now: f64) -> Option<&'static str> {
        (id == self.id).then(|| match self.rejection {
            _ if self.reader.is_none() => NO_PUBLISHER,
            Some((reason, time)) if now - time <= REASON_LIFETIME => reason.explanation(),
            _ => SILENT,
        })
    }

    fn set_max_age(&mut self, seconds: f64) {
        self.stream.max_age = seconds;
    }
}
