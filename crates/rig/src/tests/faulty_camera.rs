//! A camera feed with injectable faults. It tracks rendered images, or else gives noisy true poses,
//! which is much quicker.

use std::collections::VecDeque;
use std::sync::Arc;

use botfield_arena::site::Site;
use botfield_core::{Clock, Pose, Random};
use botfield_vision::{Frame, MarkerPose, PoseTracker, SearchMode, TrackedFrame};
use image::GrayImage;

use crate::plant::SharedPlant;
use crate::{Rig, devices};

/// The frame period of the camera that gives poses, in seconds.
const PERIOD: f64 = 1.0 / 30.0;
/// The delay of the camera that gives poses, in seconds.
const DELAY: f64 = 0.04;
/// The number of images that a looping camera repeats.
const LOOP_FRAMES: usize = 4;
/// The standard deviation of a pose's x and y in metres, and of its angle in radians.
const POSE_NOISE: [f64; 3] = [0.0005, 0.0005, 0.003];

/// Whether the camera works, or how it fails.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum CameraMode {
    #[default]
    Working,
    /// The camera delivers nothing.
    Silent,
    /// The camera delivers its last buffer again and again, with new timestamps.
    Frozen,
    /// The camera delivers copies of its last four images in turn.
    Looping,
}

/// A delay that is added to every frame.
#[derive(Debug, Clone, Copy, Default)]
pub struct ExtraDelay {
    pub seconds: f64,
    /// Whether the timestamps hide the delay, as a network stream's do.
    pub is_hidden: bool,
}

/// Where the marker poses come from.
enum FrameProducer {
    /// The true poses with noise. It holds the index of the last frame that was produced.
    Poses(u32),
    /// The rendered frames of the rig (the virtual hardware), and the tracker that finds the
    /// markers in them.
    Pixels(Box<dyn FnMut() -> Option<Frame>>, Box<PoseTracker>),
}

pub struct FaultyCamera {
    pub mode: CameraMode,
    pub extra_delay: ExtraDelay,
    /// The ids of the markers that are covered.
    pub hidden: Vec<u32>,
    producer: FrameProducer,
    /// The last frames from while the camera worked, newest first.
    recent: VecDeque<TrackedFrame>,
    /// The delayed frames, each with its arrival time.
    in_flight: VecDeque<(f64, TrackedFrame)>,
    random: Random,
}

impl FaultyCamera {
    pub fn with_poses(seed: u64) -> Self {
        Self {
            mode: CameraMode::Working,
            extra_delay: ExtraDelay::default(),
            hidden: Vec::new(),
            producer: FrameProducer::Poses(0),
            recent: VecDeque::new(),
            in_flight: VecDeque::new(),
            random: Random::new(seed, "camera"),
        }
    }

    pub fn with_pixels(mut rig: Rig) -> Self {
        let tracker = devices::calibrated_tracker(&mut rig, SearchMode::Inline).unwrap();
        let producer =
            FrameProducer::Pixels(Box::new(rig.into_stepped_camera()), Box::new(tracker));
        Self { producer, ..Self::with_poses(0) }
    }

    /// Returns the newest frame that has arrived, if any. `site` lists the markers, and `plant`
    /// holds the bodies' true poses.
    pub fn poll(&mut self, site: &Site, plant: &SharedPlant) -> Option<TrackedFrame> {
        let now = plant.now();
        let ExtraDelay { seconds, is_hidden } = self.extra_delay;
        if let Some(mut tracked) = self.capture(site, plant) {
            tracked.markers.retain(|(id, _)| !self.hidden.contains(id));
            tracked.frame.time += if is_hidden { seconds } else { 0.0 };
            self.in_flight.push_back((now + seconds, tracked));
        }
        let arrived = || self.in_flight.pop_front_if(|(arrival, _)| *arrival <= now + 1e-9);
        std::iter::from_fn(arrived).last().map(|(_, tracked)| tracked)
    }

    fn capture(&mut self, site: &Site, plant: &SharedPlant) -> Option<TrackedFrame> {
        let frame = match &mut self.producer {
            FrameProducer::Pixels(frame_if_due, _) => frame_if_due()?,
            FrameProducer::Poses(last) => {
                let number = ((plant.now() - DELAY) / PERIOD) as u32;
                if std::mem::replace(last, number) == number {
                    return None;
                }
                // The picture holds only the frame's number, so that it doesn't look frozen.
                let picture = GrayImage::from_raw(4, 1, number.to_le_bytes().into()).unwrap();
                Frame::grey(picture, f64::from(number) * PERIOD)
            }
        };
        let mut tracked = match self.mode {
            CameraMode::Silent => return None,
            CameraMode::Working => self.noisy_poses(site, plant, frame.clone()),
            CameraMode::Frozen => self.recent.front()?.clone(),
            CameraMode::Looping => {
                self.recent.rotate_right(1);
                let mut tracked = self.recent[0].clone();
                tracked.frame.picture = Arc::new(GrayImage::clone(&tracked.frame.picture));
                tracked
            }
        };
        tracked.frame.time = frame.time;
        if self.mode == CameraMode::Working {
            self.recent.push_front(tracked.clone());
            self.recent.truncate(LOOP_FRAMES);
        }
        Some(match &mut self.producer {
            FrameProducer::Pixels(_, tracker) => tracker.track(tracked.frame).unwrap(),
            FrameProducer::Poses(_) => tracked,
        })
    }

    fn noisy_poses(&mut self, site: &Site, plant: &SharedPlant, frame: Frame) -> TrackedFrame {
        let markers = site.markers().enumerate().map(|(body, marker)| {
            let Pose { x, y, angle } = plant.lock().pose_at(body, frame.time);
            let [dx, dy, turn] = POSE_NOISE.map(|noise| self.random.noise(noise));
            (
                marker.id,
                Ok(MarkerPose { pose: Pose::new(x + dx, y + dy, angle + turn), confidence: 1.0 }),
            )
        });
        TrackedFrame {
            markers: markers.collect(),
            frame,
            has_moved: false,
            outlines: Vec::new(),
            balls: Default::default(),
        }
    }
}
