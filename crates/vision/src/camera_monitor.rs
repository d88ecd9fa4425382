//! The cameras as a pose source: collects their poses, and monitors each camera's health.
//!
//! The site is the arena's setup, as its site file describes it. Effort is motor power, from 0 to
//! 1, times the seconds for which it was applied. A picture that stays the same despite effort is
//! frozen.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use botfield_arena::site;
use botfield_arena::site::Site;
use botfield_core::{
    BallOutline, CameraState, DetectedQuad, Error, PoseSource, SourceHealth, TrackedPose,
};
use image::GrayImage;

use crate::{Feed, FeedEvent, Frame, RejectReason, TrackedFrame, camera_moved_error};

/// A gap in a camera's pictures of more seconds than this makes the tracker lose its markers.
const LONG_GAP_SECONDS: f64 = 0.4;
/// The seconds that a camera needs to find its markers again after a gap in its pictures.
const RECOVERY_SECONDS: f64 = 0.5;
/// The seconds of driving at full power after which the picture must have changed. With less
/// motion, a compressed stream may repeat a picture.
const VISIBLE_EFFORT: f64 = 0.01;
/// How many pictures are kept to detect a frozen camera. A driver that has hung may keep cycling
/// through its ring of buffers.
const RECENT_PICTURES: usize = 8;
/// The weight of the newest frame in the moving averages of the period and the latency.
const SMOOTHING: f64 = 0.05;
/// A longer gap between frames counts as this long in the period's average.
const MAX_PERIOD_SECONDS: f64 = 1.0;

/// A site's cameras, as the arena's [`PoseSource`].
pub struct CameraMonitor {
    cameras: Vec<MonitoredCamera>,
    /// The age in seconds beyond which a frame is stale.
    max_age: f64,
    /// The effort since the last poll.
    effort: f64,
    /// The mains frequency in hertz, which sets the default exposure that avoids flicker.
    mains: u32,
    /// The number in the site file and the radius in metres of each ball that the cameras track.
    balls: Vec<(usize, f64)>,
    /// Why each marker's newest detection was rejected, by id, with the capture time.
    rejections: BTreeMap<u32, (RejectReason, f64)>,
}

/// One camera's feed and its recent history.
struct MonitoredCamera {
    /// The camera's entry in the site file.
    config: site::Camera,
    feed: Box<dyn Feed>,
    /// The newest frame that was accepted.
    frame: Option<Frame>,
    /// The time at which frames last resumed after a long gap, in seconds.
    resumed_at: f64,
    /// The most recent distinct pictures, newest first.
    recent: VecDeque<Arc<GrayImage>>,
    /// How much the robots were driven since the picture last changed, in seconds at full power.
    unseen_effort: f64,
    /// The camera's current fault, worded for the operator.
    current_fault: Option<String>,
    /// The newest frame, accepted or not, and the quads detected in it. These are for display.
    displayed: Option<(Frame, Vec<DetectedQuad>)>,
    /// What has a ball's colour in that frame.
    ball_outlines: Vec<BallOutline>,
    /// The moving average of the time between frames, in seconds.
    period: f64,
    /// The moving average of the time from capturing a frame to receiving its poses, in seconds.
    latency: f64,
    has_ended: bool,
}

impl CameraMonitor {
    /// Creates a monitor from one feed for each of the site's cameras, in the site's order.
    pub fn new(site: &Site, feeds: Vec<Box<dyn Feed>>) -> Self {
        let cameras = site.cameras.iter().zip(feeds).map(|(camera, feed)| MonitoredCamera {
            config: camera.clone(),
            displayed: None,
            ball_outlines: Vec::new(),
            period: 0.0,
            latency: 0.0,
            feed,
            frame: None,
            resumed_at: f64::NEG_INFINITY,
            recent: VecDeque::new(),
            unseen_effort: 0.0,
            current_fault: None,
            has_ended: false,
        });
        Self {
            cameras: cameras.collect(),
            max_age: f64::INFINITY,
            effort: 0.0,
            mains: site.mains,
            balls: site
                .filmed_balls()
                .map(|(ball, _)| (site.ball_number(ball.id), ball.radius))
                .collect(),
            rejections: BTreeMap::new(),
        }
    }

    fn is_fresh(&self, taken_at: f64, now: f64) -> bool {
        now - taken_at <= self.max_age
    }

    fn current_fault<'a>(&self, camera: &'a MonitoredCamera, now: f64) -> Option<&'a str> {
        let is_lost = !camera.frame.as_ref().is_some_and(|frame| self.is_fresh(frame.time, now));
        is_lost.then(|| {
            camera.current_fault.as_deref().unwrap_or("no picture comes in time: check its cable or its network, and this computer's load")
        })
    }
}

impl PoseSource for CameraMonitor {
    fn poll(&mut self, now: f64) -> Vec<TrackedPose> {
        let effort = std::mem::take(&mut self.effort);
        let mut tracked_frames: Vec<TrackedFrame> =
            self.cameras.iter_mut().filter_map(|camera| camera.poll(effort, now)).collect();
        tracked_frames.sort_by(|a, b| a.frame.time.total_cmp(&b.frame.time));
        let mut poses = Vec::new();
        for tracked in tracked_frames {
            let time = tracked.frame.time;
            for &(id, result) in tracked.poses() {
                match result {
                    Ok(measured) => poses.push(TrackedPose { id, pose: measured.pose, time }),
                    Err(reason) => _ = self.rejections.insert(id, (reason, time)),
                }
            }
        }
        poses
    }

    fn health(&self, now: f64) -> SourceHealth {
        let fault = |camera: &MonitoredCamera| {
            Some(format!("camera \"{}\": {}", camera.config.name, self.current_fault(camera, now)?))
        };
        let faults: Vec<String> = self.cameras.iter().filter_map(fault).collect();
        let files = self.cameras.iter().filter(|camera| !camera.config.source.is_live());
        let notices = files.map(|camera| {
            format!(
                "camera \"{}\" is a file, so robots drive unseen: lift their wheels off the floor",
                camera.config.name
            )
        });
        let ended = self.cameras.iter().find(|camera| camera.has_ended);
        SourceHealth {
            is_blind: faults.len() == self.cameras.len(),
            faults,
            notices: notices.collect(),
            is_recovering: self
                .cameras
                .iter()
                .any(|camera| now - camera.resumed_at < RECOVERY_SECONDS),
            ended: ended
                .map(|camera| format!("the video of camera \"{}\" is over", camera.config.name)),
        }
    }

    fn explain_missing(&self, id: u32, now: f64) -> Option<&'static str> {
        let (reason, time) = self.rejections.get(&id)?;
        self.is_fresh(*time, now).then(|| reason.explanation())
    }

    fn set_max_age(&mut self, seconds: f64) {
        self.max_age = seconds;
    }

    fn note_effort(&mut self, effort: f64) {
        self.effort = effort;
    }

    fn is_live(&self) -> bool {
        self.cameras.iter().all(|camera| camera.config.source.is_live())
    }

    fn cameras(&self, now: f64) -> Vec<CameraState> {
        let state = |camera: &MonitoredCamera| CameraState {
            name: camera.config.name.clone(),
            picture: camera
                .displayed
                .as_ref()
                .map(|(frame, _)| (frame.picture.clone(), frame.time)),
            chroma: camera.displayed.as_ref().and_then(|(frame, _)| frame.chroma.clone()),
            jpeg: camera.displayed.as_ref().and_then(|(frame, _)| frame.jpeg.clone()),
            balls: self.balls.clone(),
            ball_outlines: camera.ball_outlines.clone(),
            outlines: camera.displayed.iter().flat_map(|(_, outlines)| outlines).cloned().collect(),
            rate: if camera.period > 0.0 { 1.0 / camera.period } else { 0.0 },
            latency: camera.latency,
            fault: self.current_fault(camera, now).map(Into::into),
            // The exposure and threshold in force, which the operator can change during a match.
            overrides: camera.config.effective_overrides(self.mains),
        };
        self.cameras.iter().map(state).collect()
    }
}

impl MonitoredCamera {
    /// Polls the feed, updates the camera's health, and returns a new frame if it can be trusted.
    fn poll(&mut self, effort: f64, now: f64) -> Option<TrackedFrame> {
        self.unseen_effort += effort;
        let mut event = self.feed.poll()?;
        if let FeedEvent::Frame(TrackedFrame { frame, outlines, balls, .. }) = &mut event {
            self.ball_outlines = std::mem::take(&mut balls.outlines);
            let smooth = |mean: &mut f64, value: f64| {
                *mean += (value - *mean) * if *mean == 0.0 { 1.0 } else { SMOOTHING }
            };
            smooth(&mut self.latency, now - frame.time);
            if let Some((last, _)) =
                self.displayed.replace((frame.clone(), std::mem::take(outlines)))
            {
                smooth(&mut self.period, (frame.time - last.time).min(MAX_PERIOD_SECONDS));
            }
        }
        let fault = match event {
            FeedEvent::Ended => {
                self.has_ended = true;
                return None;
            }
            FeedEvent::Failed(error) => error,
            FeedEvent::Frame(tracked) if tracked.has_moved => camera_moved_error(),
            // Trusting a frozen picture would drive a robot on and on toward a target that it never
            // seems to reach.
            FeedEvent::Frame(tracked)
                if self.unseen_effort >= VISIBLE_EFFORT && self.repeats(&tracked.frame) =>
            {
                Error::failure("its picture is frozen")
                    .hint("plug it in again, or restart its stream")
            }
            FeedEvent::Frame(tracked) => {
                if !self.repeats(&tracked.frame) {
                    self.unseen_effort = effort;
                    self.recent.push_front(tracked.frame.picture.clone());
                    self.recent.truncate(RECENT_PICTURES);
                }
                if self
                    .frame
                    .as_ref()
                    .is_some_and(|last| tracked.frame.time - last.time > LONG_GAP_SECONDS)
                {
                    self.resumed_at = now;
                }
                self.frame = Some(tracked.frame.clone());
                self.current_fault = None;
                return Some(tracked);
            }
        };
        self.current_fault = Some(fault.lines().join(": "));
        None
    }

    /// Whether the frame equals a recent one, which a working sensor's noise rules out. A still
    /// picture file repeats the same allocation on purpose, so that doesn't count.
    fn repeats(&self, Frame { picture, .. }: &Frame) -> bool {
        let is_a_file = !self.config.source.is_live();
        let is_intended = |earlier| is_a_file && Arc::ptr_eq(earlier, picture);
        self.recent
            .iter()
            .any(|earlier| !is_intended(earlier) && earlier.as_raw() == picture.as_raw())
    }
}
