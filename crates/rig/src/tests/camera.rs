//! A rig's camera that can fail. It gives pixels to a tracker, or else poses, which is much quicker.

use std::collections::VecDeque;
use std::sync::Arc;

use botfield_arena::site::Site;
use botfield_core::{Clock, Pose, Random};
use botfield_vision::{Frame, Located, Searching, TrackedFrame, Tracker};
use image::GrayImage;

use crate::{Rig, SharedFloor, devices};

/// Of the camera that gives poses, in seconds.
const PERIOD: f64 = 1.0 / 30.0;
const DELAY: f64 = 0.04;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Sight {
    #[default]
    Clear,
    Silent,
    /// It hands over its last buffer again and again, as new.
    Frozen,
    /// It sends copies of its last four pictures by turns.
    Looping,
}

/// Seconds that a camera's pictures take longer than before.
#[derive(Debug, Clone, Copy, Default)]
pub struct ExtraDelay {
    pub seconds: f64,
    /// Whether their capture times hide that, as a stream's do.
    pub is_hidden: bool,
}

enum Optics {
    /// With the number of the last picture.
    Poses(u32),
    Pixels(Box<dyn FnMut() -> Option<Frame>>, Box<Tracker>),
}

pub struct Camera {
    pub sight: Sight,
    pub extra_delay: ExtraDelay,
    /// Markers that it doesn't see.
    pub hidden: Vec<u32>,
    optics: Optics,
    /// The last that were taken with a clear sight, newest first.
    recent: VecDeque<TrackedFrame>,
    /// Each with the time at which it arrives.
    under_way: VecDeque<(f64, TrackedFrame)>,
    random: Random,
}

impl Camera {
    pub fn of_poses(seed: u64) -> Self {
        Self {
            sight: Sight::Clear,
            extra_delay: ExtraDelay::default(),
            hidden: Vec::new(),
            optics: Optics::Poses(0),
            recent: VecDeque::new(),
            under_way: VecDeque::new(),
            random: Random::new(seed, "camera"),
        }
    }

    pub fn of_pixels(mut rig: Rig) -> Self {
        let tracker = devices::calibrated_tracker(&mut rig, Searching::InStep).unwrap();
        let optics = Optics::Pixels(Box::new(rig.into_stepped_camera()), Box::new(tracker));
        Self { optics, ..Self::of_poses(0) }
    }

    pub fn poll(&mut self, site: &Site, floor: &SharedFloor) -> Option<TrackedFrame> {
        let (now, ExtraDelay { seconds, is_hidden }) = (floor.now(), self.extra_delay);
        if let Some(mut look) = self.take(site, floor) {
            look.markers.retain(|(id, _)| !self.hidden.contains(id));
            look.frame.time += if is_hidden { seconds } else { 0.0 };
            self.under_way.push_back((now + seconds, look));
        }
        let arrived = || self.under_way.pop_front_if(|(arrival, _)| *arrival <= now + 1e-9);
        std::iter::from_fn(arrived).last().map(|(_, look)| look)
    }

    fn take(&mut self, site: &Site, floor: &SharedFloor) -> Option<TrackedFrame> {
        let frame = match &mut self.optics {
            Optics::Pixels(frame_if_due, _) => frame_if_due()?,
            Optics::Poses(last) => {
                let number = ((floor.now() - DELAY) / PERIOD) as u32;
                (std::mem::replace(last, number) != number).then_some(())?;
                let picture = GrayImage::from_raw(4, 1, number.to_le_bytes().into()).unwrap();
                Frame { picture: Arc::new(picture), time: f64::from(number) * PERIOD }
            }
        };
        let mut look = match self.sight {
            Sight::Silent => return None,
            Sight::Clear => self.true_poses(site, floor, frame.clone()),
            Sight::Frozen => self.recent.front()?.clone(),
            Sight::Looping => {
                self.recent.rotate_right(1);
                let mut look = self.recent[0].clone();
                look.frame.picture = Arc::new(GrayImage::clone(&look.frame.picture));
                look
            }
        };
        look.frame.time = frame.time;
        if self.sight == Sight::Clear {
            self.recent.push_front(look.clone());
            self.recent.truncate(4);
        }
        Some(match &mut self.optics {
            Optics::Pixels(_, tracker) => tracker.look(look.frame).unwrap(),
            Optics::Poses(_) => look,
        })
    }

    fn true_poses(&mut self, site: &Site, floor: &SharedFloor, frame: Frame) -> TrackedFrame {
        let markers = site.markers().enumerate().map(|(body, marker)| {
            let Pose { x, y, angle } = floor.lock().pose_at(body, frame.time);
            let [dx, dy, turn] = [0.0005, 0.0005, 0.003].map(|noise| self.random.noise(noise));
            (
                marker.id,
                Ok(Located { pose: Pose::new(x + dx, y + dy, angle + turn), confidence: 1.0 }),
            )
        });
        TrackedFrame { markers: markers.collect(), frame, has_moved: false, outlines: Vec::new() }
    }
}
