//! The cameras as a pose source: their new poses, and whether each camera can be believed.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use botfield_arena::site;
use botfield_arena::site::Site;
use botfield_core::{CameraState, DetectedQuad, Error, PoseSource, SourceHealth, TrackedPose};
use image::GrayImage;

use crate::{Feed, FeedEvent, Frame, RejectReason, TrackedFrame, moved_camera};

/// A gap in a camera's pictures of more seconds than this makes the tracker lose its markers.
const LONG_GAP: f64 = 0.4;
/// Seconds that a camera needs to find its markers again after a gap in its pictures.
const RECOVERY: f64 = 0.5;
/// Seconds at full power that must show in a picture. A compressed stream may repeat one for less.
const VISIBLE_EFFORT: f64 = 0.01;
/// The pictures that are remembered. A driver that has hung may go on handing over its ring of buffers.
const RING: usize = 8;

/// A site's cameras, as the arena's [`PoseSource`].
pub struct CameraMonitor {
    cameras: Vec<Camera>,
    /// Seconds after which a picture no longer counts.
    max_age: f64,
    /// As of the last call to [`PoseSource::note_effort`].
    effort: f64,
    mains: u32,
    /// Why each marker's newest detection was rejected, by id, with the capture time.
    doubts: BTreeMap<u32, (RejectReason, f64)>,
}

struct Camera {
    listed: site::Camera,
    feed: Box<dyn Feed>,
    /// The newest that was believed.
    frame: Option<Frame>,
    /// When its pictures last came back after it was lost.
    back_at: f64,
    /// The last pictures that differed from all before them, newest first.
    recent: VecDeque<Arc<GrayImage>>,
    /// How much robots were driven since its picture last changed.
    unseen_effort: f64,
    trouble: Option<String>,
    /// The newest, even if it wasn't believed, and what is in it.
    shown: Option<(Frame, Vec<DetectedQuad>)>,
    /// Seconds between its pictures, and from one to its poses, lately.
    period: f64,
    latency: f64,
    has_ended: bool,
}

impl CameraMonitor {
    /// Takes a feed for each of the site's cameras.
    pub fn new(site: &Site, feeds: Vec<Box<dyn Feed>>) -> Self {
        let cameras = site.cameras.iter().zip(feeds).map(|(camera, feed)| Camera {
            listed: camera.clone(),
            shown: None,
            period: 0.0,
            latency: 0.0,
            feed,
            frame: None,
            back_at: f64::NEG_INFINITY,
            recent: VecDeque::new(),
            unseen_effort: 0.0,
            trouble: None,
            has_ended: false,
        });
        Self {
            cameras: cameras.collect(),
            max_age: f64::INFINITY,
            effort: 0.0,
            mains: site.mains,
            doubts: BTreeMap::new(),
        }
    }

    fn is_fresh(&self, taken_at: f64, now: f64) -> bool {
        now - taken_at <= self.max_age
    }

    fn trouble<'a>(&self, camera: &'a Camera, now: f64) -> Option<&'a str> {
        let is_lost = !camera.frame.as_ref().is_some_and(|frame| self.is_fresh(frame.time, now));
        is_lost.then(|| {
            camera.trouble.as_deref().unwrap_or("no picture comes in time: check its cable or its network, and this computer's load")
        })
    }
}

impl PoseSource for CameraMonitor {
    fn poll(&mut self, now: f64) -> Vec<TrackedPose> {
        let effort = std::mem::take(&mut self.effort);
        let mut looks: Vec<TrackedFrame> =
            self.cameras.iter_mut().filter_map(|camera| camera.look(effort, now)).collect();
        looks.sort_by(|a, b| a.frame.time.total_cmp(&b.frame.time));
        let mut poses = Vec::new();
        for TrackedFrame { frame: Frame { time, .. }, markers, .. } in looks {
            for (id, judged) in markers {
                match judged {
                    Ok(located) => poses.push(TrackedPose { id, pose: located.pose, time }),
                    Err(doubt) => _ = self.doubts.insert(id, (doubt, time)),
                }
            }
        }
        poses
    }

    fn health(&self, now: f64) -> SourceHealth {
        let fault = |camera: &Camera| {
            Some(format!("camera \"{}\": {}", camera.listed.name, self.trouble(camera, now)?))
        };
        let faults: Vec<String> = self.cameras.iter().filter_map(fault).collect();
        let files = self.cameras.iter().filter(|camera| !camera.listed.source.is_live());
        let notices = files.map(|camera| {
            format!(
                "camera \"{}\" is a file, so robots drive unseen: lift their wheels off the floor",
                camera.listed.name
            )
        });
        let ended = self.cameras.iter().find(|camera| camera.has_ended);
        SourceHealth {
            is_blind: faults.len() == self.cameras.len(),
            faults,
            notices: notices.collect(),
            is_recovering: self.cameras.iter().any(|camera| now - camera.back_at < RECOVERY),
            ended: ended
                .map(|camera| format!("the video of camera \"{}\" is over", camera.listed.name)),
        }
    }

    fn explain_missing(&self, id: u32, now: f64) -> Option<&'static str> {
        let (doubt, time) = self.doubts.get(&id)?;
        self.is_fresh(*time, now).then(|| doubt.explanation())
    }

    fn set_max_age(&mut self, seconds: f64) {
        self.max_age = seconds;
    }

    fn note_effort(&mut self, effort: f64) {
        self.effort = effort;
    }

    fn is_live(&self) -> bool {
        self.cameras.iter().all(|camera| camera.listed.source.is_live())
    }

    fn cameras(&self, now: f64) -> Vec<CameraState> {
        let state = |camera: &Camera| CameraState {
            name: camera.listed.name.clone(),
            picture: camera.shown.as_ref().map(|(frame, _)| (frame.picture.clone(), frame.time)),
            outlines: camera.shown.iter().flat_map(|(_, outlines)| outlines).cloned().collect(),
            rate: if camera.period > 0.0 { 1.0 / camera.period } else { 0.0 },
            latency: camera.latency,
            trouble: self.trouble(camera, now).map(Into::into),
            knobs: camera.listed.knobs(self.mains),
        };
        self.cameras.iter().map(state).collect()
    }
}

impl Camera {
    fn look(&mut self, effort: f64, now: f64) -> Option<TrackedFrame> {
        self.unseen_effort += effort;
        let mut news = self.feed.poll()?;
        if let FeedEvent::Look(TrackedFrame { frame, outlines, .. }) = &mut news {
            let smooth = |mean: &mut f64, value: f64| {
                *mean += (value - *mean) * if *mean == 0.0 { 1.0 } else { 0.05 }
            };
            smooth(&mut self.latency, now - frame.time);
            if let Some((last, _)) = self.shown.replace((frame.clone(), std::mem::take(outlines))) {
                smooth(&mut self.period, (frame.time - last.time).min(1.0));
            }
        }
        let trouble = match news {
            FeedEvent::Ended => {
                self.has_ended = true;
                return None;
            }
            FeedEvent::Trouble(error) => error,
            FeedEvent::Look(look) if look.has_moved => moved_camera(),
            // Believing it would drive a robot on and on toward a place that it never seems to reach.
            FeedEvent::Look(look)
                if self.unseen_effort >= VISIBLE_EFFORT && self.repeats(&look.frame) =>
            {
                Error::failure("its picture is frozen")
                    .hint("plug it in again, or restart its stream")
            }
            FeedEvent::Look(look) => {
                if !self.repeats(&look.frame) {
                    self.unseen_effort = effort;
                    self.recent.push_front(look.frame.picture.clone());
                    self.recent.truncate(RING);
                }
                if self.frame.as_ref().is_some_and(|last| look.frame.time - last.time > LONG_GAP) {
                    self.back_at = now;
                }
                (self.frame, self.trouble) = (Some(look.frame.clone()), None);
                return Some(look);
            }
        };
        self.trouble = Some(trouble.lines().join(": "));
        None
    }

    /// No sensor gives the same picture twice. A picture file gives the very same, and is meant to.
    fn repeats(&self, Frame { picture, .. }: &Frame) -> bool {
        let is_a_file = !self.listed.source.is_live();
        let is_meant = |earlier| is_a_file && Arc::ptr_eq(earlier, picture);
        self.recent.iter().any(|earlier| !is_meant(earlier) && earlier.as_raw() == picture.as_raw())
    }
}
