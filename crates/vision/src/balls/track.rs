//! The history of one thing on the field that looks like a ball.

use std::collections::BTreeMap;

use botfield_core::Vec2;

use crate::fusion::MAX_EXTRAPOLATION;

/// The speed up to which a ball is followed, in m/s. A faster one is found anew in each frame.
const MAX_SPEED: f64 = 6.0;
/// By how much the velocity of a partly seen ball may differ from the expected one, in m/s.
const MAX_SPEED_ERROR: f64 = 1.0;
/// Within this many radii of where a ball is expected, no decoy can claim a candidate.
const SURE_DISTANCE: f64 = 0.75;
/// How many radii something must move, away from all bodies, to count as having rolled.
const ROLLED_RADII: u32 = 3;
/// The seconds for which a decoy is remembered while it is hidden.
const DECOY_MEMORY: f64 = 60.0;
/// The frames in which it must have been seen for that, so that a passing glint isn't.
const MIN_DECOY_FRAMES: u32 = 5;

/// How well something has shown that it is a ball, from worst to best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Evidence {
    /// Enough to follow a ball by, but not to find one.
    Weak,
    /// Most of an outline, or all of one in doubtful light.
    Partial,
    /// A whole outline of the right size and colour.
    Whole,
    /// That, and it has moved with no robot near.
    Rolled,
}

/// Something in one frame that looks like a ball.
#[derive(Debug, Clone, Copy)]
pub(super) struct Candidate {
    /// Where its centre is if it is a ball, in metres.
    pub place: Vec2,
    pub evidence: Evidence,
    /// Whether all of its outline is seen.
    pub is_complete: bool,
    pub is_on_field: bool,
    /// The id of a body near it, and where on that body it would be if it were a patch, in metres.
    pub carrier: Option<(u32, Vec2)>,
}

pub(super) struct Track {
    /// Where it was last seen, in metres.
    pub place: Vec2,
    /// When it was last seen, in seconds.
    pub time: f64,
    pub evidence: Evidence,
    /// The index of the ball that it is taken for.
    pub ball: Option<usize>,
    pub is_decoy: bool,
    pub is_ambiguous: bool,
    /// The capture time of the latest frame of each camera that saw it in that frame.
    pub seen_by: BTreeMap<usize, f64>,
    velocity: Vec2,
    is_on_field: bool,
    carrier: Option<(u32, Vec2)>,
    /// The camera that saw it last.
    camera: usize,
    frames: u32,
    /// Where it was when it had last moved by a radius.
    milestone: Vec2,
    /// How often it has done so with no body near.
    free_radii: u32,
}

impl Track {
    pub fn new(candidate: &Candidate, time: f64) -> Self {
        Self {
            place: candidate.place,
            time,
            evidence: Evidence::Weak,
            ball: None,
            is_decoy: false,
            is_ambiguous: false,
            seen_by: BTreeMap::new(),
            velocity: Vec2::ZERO,
            is_on_field: false,
            carrier: None,
            camera: 0,
            frames: 0,
            milestone: candidate.place,
            free_radii: 0,
        }
    }

    fn is_recent(&self, time: f64) -> bool {
        (time - self.time).abs() <= MAX_EXTRAPOLATION
    }

    pub fn predicted(&self, time: f64) -> Vec2 {
        self.place + self.velocity * if self.is_recent(time) { time - self.time } else { 0.0 }
    }

    /// Whether some camera sees it in its latest frame.
    pub fn is_in_view(&self, time: f64) -> bool {
        self.seen_by.values().any(|seen| (time - seen).abs() <= MAX_EXTRAPOLATION)
    }

    pub fn may_be_a_ball(&self) -> bool {
        !self.is_decoy && self.evidence >= Evidence::Partial
    }

    /// Orders the tracks by their claim to be a ball. A spare beside the field has the least.
    pub fn rank(&self) -> (bool, Evidence) {
        (self.is_on_field, self.evidence)
    }

    pub fn is_worth_keeping(&self, time: f64) -> bool {
        let is_remembered =
            self.is_decoy && self.frames >= MIN_DECOY_FRAMES && time - self.time < DECOY_MEMORY;
        self.ball.is_some() || self.is_ambiguous || is_remembered || self.is_recent(time)
    }

    /// Returns how far a candidate is from continuing this track, or `None` if it can't.
    pub fn distance_to(&self, candidate: &Candidate, time: f64, radius: f64) -> Option<f64> {
        // A ball may come to lie where a mere scrap of its colour was.
        if self.is_decoy && self.evidence < Evidence::Whole && candidate.evidence >= Evidence::Whole
        {
            return None;
        }
        let mut distance = candidate
            .place
            .distance(self.predicted(time))
            .min(candidate.place.distance(self.place));
        if let (Some((body, on_body)), Some((near, now_on_body))) =
            (self.carrier, candidate.carrier)
            && body == near
            && self.ball.is_none()
        {
            distance = distance.min(on_body.distance(now_on_body));
        }
        if !self.is_recent(time) {
            return (distance <= radius).then_some(distance);
        }
        if self.ball.is_some() && distance <= SURE_DISTANCE * radius {
            return Some(distance - SURE_DISTANCE * radius);
        }
        let speed =
            if candidate.is_complete && !self.is_decoy { MAX_SPEED } else { MAX_SPEED_ERROR };
        (distance <= radius + speed * (time - self.time).abs()).then_some(distance)
    }

    pub fn observe(&mut self, candidate: &Candidate, camera: usize, time: f64, radius: f64) {
        /// Two cameras never quite agree, so a velocity from both needs this many seconds.
        const MIN_INTERVAL: f64 = 0.015;
        self.seen_by.insert(camera, time);
        self.frames = self.frames.saturating_add(1);
        self.evidence = self.evidence.max(candidate.evidence);
        // The frame of a slower camera may be older than what is known.
        if time < self.time {
            return;
        }
        let interval = time - self.time;
        if !self.is_recent(time) {
            self.velocity = Vec2::ZERO;
        } else if interval >= MIN_INTERVAL || (camera == self.camera && interval > 0.0) {
            self.velocity = (candidate.place - self.place) / interval;
        }
        self.camera = camera;
        self.place = candidate.place;
        self.time = time;
        self.is_on_field = candidate.is_on_field;
        self.carrier = candidate.carrier;
        if self.place.distance(self.milestone) > radius {
            self.milestone = self.place;
            if candidate.carrier.is_none() && candidate.evidence >= Evidence::Whole {
                self.free_radii += 1;
            }
        }
        if self.free_radii >= ROLLED_RADII {
            self.evidence = Evidence::Rolled;
            self.is_decoy = false;
        }
    }

    /// Marks it as no ball of the site, until it rolls again.
    pub fn mark_as_decoy(&mut self) {
        self.is_decoy = true;
        if self.evidence == Evidence::Rolled {
            self.evidence = Evidence::Whole;
            self.free_radii = 0;
        }
    }
}
