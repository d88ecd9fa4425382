//! Keeps a spare print of a marker from passing for the body that wears the real one.
//!
//! While two prints are in sight, neither gives a pose. The hard part comes when one goes: was the
//! spare taken away, or the robot covered? So each print is remembered, with what it showed of
//! itself while both were there.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use botfield_arena::site::Marker;
use botfield_core::{Pose, wrap_angle};

use super::RejectReason;
use super::fusion::FRESH;

/// Metres a second. Two measurements that no such drive joins are of two prints.
const TOP_SPEED: f64 = 3.0;
/// How many of a marker's sides two cameras may disagree by.
const DISAGREEMENT: f64 = 2.5;
/// Seconds without a measurement after which a print that moves is no longer recognised.
const CONTINUITY: f64 = 0.25;
/// Seconds for which a print that has moved counts as moving.
const MOVING: f64 = 1.0;
/// The share by which two sizes must differ for it to be a difference in height.
const SIZE_RESOLUTION: f64 = 0.015;
/// The most prints of one marker that are remembered out of sight.
const MAX_REMEMBERED: usize = 64;

/// One camera's measurement of one print, taken to be at its marker's height.
#[derive(Debug, Clone, Copy)]
pub(super) struct Measurement {
    pub pose: Pose,
    /// Over the size that the site file states.
    pub size: f64,
    /// The `size` that this camera would measure of a print on the floor.
    pub floor_size: f64,
}

impl Measurement {
    fn is_on_floor(self) -> bool {
        self.floor_size < 1.0 - SIZE_RESOLUTION && self.size < (1.0 + self.floor_size) / 2.0
    }

    fn distance(self, other: Self) -> f64 {
        self.pose.position().distance(other.pose.position())
    }

    /// Whether they differ by less than `sides` of a marker, in place and in radians.
    fn is_within(self, other: Self, marker: Marker, sides: f64) -> bool {
        self.distance(other) < sides * marker.size
            && wrap_angle(self.pose.angle - other.pose.angle).abs() < sides
    }
}

/// Why a print is taken for the spare.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Evidence {
    /// It lies on the floor, and the other doesn't.
    Height,
    /// The other was there first, or drove while this one lay still.
    Behaviour,
}

/// A print as one camera knows it. Two cameras put one that lies on the floor in different places.
#[derive(Debug, Clone, Copy)]
struct Print {
    camera: usize,
    latest: Measurement,
    /// Where it last came to be, to tell motion from noise.
    resting: Measurement,
    smallest_size: f64,
    first_seen: f64,
    last_seen: f64,
    moved_at: f64,
    /// Whether it was followed for a while before any other print turned up, or stood above one.
    is_established: bool,
    spare: Option<Evidence>,
    /// Whether it was seen with a print that may as well be the real one, and has lain still since.
    is_tied: bool,
}

impl Print {
    fn new(camera: usize, measurement: Measurement, time: f64) -> Self {
        Self {
            camera,
            latest: measurement,
            resting: measurement,
            smallest_size: measurement.size,
            first_seen: time,
            last_seen: time,
            moved_at: f64::NEG_INFINITY,
            is_established: false,
            spare: None,
            is_tied: false,
        }
    }

    fn update(&mut self, measurement: Measurement, marker: Marker, time: f64) {
        (self.latest, self.last_seen) = (measurement, time);
        self.smallest_size = self.smallest_size.min(measurement.size);
        if !measurement.is_within(self.resting, marker, 0.5) {
            (self.resting, self.moved_at, self.is_tied) = (measurement, time, false);
            // A spare that is pushed along the floor is still the spare.
            self.spare
                .take_if(|evidence| *evidence == Evidence::Behaviour || !measurement.is_on_floor());
        }
    }

    /// Whether `measurement` can only be of this print: it overlaps where this just was, or it lies
    /// exactly as this did.
    fn is_surely(&self, measurement: Measurement, marker: Marker, time: f64) -> bool {
        let overlaps = self.latest.distance(measurement) < marker.size;
        (overlaps && time - self.last_seen < CONTINUITY)
            || (self.latest.is_within(measurement, marker, 0.15)
                && (self.latest.size - measurement.size).abs() < 2.0 * SIZE_RESOLUTION)
    }

    fn can_reach(&self, measurement: Measurement, marker: Marker, time: f64) -> bool {
        let reach = DISAGREEMENT * marker.size + TOP_SPEED * (time - self.last_seen).abs();
        self.latest.distance(measurement) < reach
    }

    fn distance(&self, other: &Self) -> f64 {
        self.latest.distance(other.latest)
    }

    /// At the time of a frame of `camera`. Another camera's frames may come earlier or later.
    fn is_in_sight(&self, camera: usize, time: f64) -> bool {
        if self.camera == camera {
            self.last_seen == time
        } else {
            (self.first_seen - FRESH..self.last_seen + FRESH).contains(&time)
        }
    }

    fn is_lifted(&self) -> bool {
        self.latest.size - self.smallest_size > 2.0 * SIZE_RESOLUTION
    }

    fn lies_below(&self, other: &Self) -> bool {
        let least = SIZE_RESOLUTION.max((1.0 - self.latest.floor_size) / 2.0);
        self.latest.is_on_floor()
            && other.latest.size - self.latest.size > least
            && !other.is_lifted()
    }

    /// How much its behaviour speaks for its being the real one.
    fn credit(&self, time: f64) -> u8 {
        u8::from(self.is_established) + u8::from(time - self.moved_at < MOVING && !self.is_lifted())
    }

    /// Takes what a rival that is in sight at the same time tells about this print.
    fn compare(&mut self, rival: &Self, time: f64) {
        if self.lies_below(rival) {
            self.spare = Some(Evidence::Height);
        } else if rival.lies_below(self) {
            (self.spare, self.is_established) = (None, true);
        } else if rival.spare.is_none() && rival.credit(time) > self.credit(time) {
            self.spare.get_or_insert(Evidence::Behaviour);
        }
    }
}

/// The prints of each marker. Copies share what they know.
#[derive(Clone, Default)]
pub(super) struct Duplicates(Arc<Mutex<BTreeMap<u32, Prints>>>);

impl Duplicates {
    /// Takes all that a camera measures of a marker in one frame. Succeeds if that is one print,
    /// which may be believed.
    pub fn check(
        &self,
        camera: usize,
        marker: Marker,
        measurements: &[Measurement],
        time: f64,
    ) -> Result<(), RejectReason> {
        let mut markers = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let prints = markers.entry(marker.id).or_default();
        prints.forget(time);
        let seen = prints.associate(camera, marker, measurements, time);
        let has_rivals = prints.compare(&seen, marker, time);
        let ([index], false) = (&seen[..], has_rivals) else { return Err(RejectReason::Duplicate) };
        let print = &mut prints.0[*index];
        if print.spare.is_some() || print.is_tied {
            return Err(RejectReason::MayBeSpare);
        }
        print.is_established |= time - print.first_seen > CONTINUITY;
        Ok(())
    }
}

#[derive(Default)]
struct Prints(Vec<Print>);

impl Prints {
    /// Drops the print that was seen longest ago, if there are too many. Spares go last.
    fn forget(&mut self, time: f64) {
        let hidden =
            self.0.iter().enumerate().filter(|(_, print)| time - print.last_seen > CONTINUITY);
        if hidden.clone().count() > MAX_REMEMBERED
            && let Some((oldest, _)) = hidden.min_by(|(_, a), (_, b)| {
                a.spare.is_some().cmp(&b.spare.is_some()).then(a.last_seen.total_cmp(&b.last_seen))
            })
        {
            self.0.swap_remove(oldest);
        }
    }

    /// Finds or adds the print of each measurement, and returns their indices.
    fn associate(
        &mut self,
        camera: usize,
        marker: Marker,
        measurements: &[Measurement],
        time: f64,
    ) -> Vec<usize> {
        let (mut seen, mut unsure) = (Vec::new(), Vec::new());
        let free = |seen: &[usize], index: usize, print: &Print| {
            print.camera == camera && !seen.contains(&index)
        };
        for &measurement in measurements {
            // A robot that drives onto the spare hides it first, so the newer print wins.
            let sure = (self.0.iter_mut().enumerate())
                .filter(|(index, print)| {
                    free(&seen, *index, print) && print.is_surely(measurement, marker, time)
                })
                .max_by(|(_, a), (_, b)| {
                    let nearer =
                        b.latest.distance(measurement).total_cmp(&a.latest.distance(measurement));
                    a.last_seen.total_cmp(&b.last_seen).then(nearer)
                });
            match sure {
                Some((index, print)) => {
                    print.update(measurement, marker, time);
                    seen.push(index);
                }
                None => unsure.push(measurement),
            }
        }
        for measurement in unsure {
            let mut new = Print::new(camera, measurement, time);
            let driven = self.0.iter().enumerate().position(|(index, print)| {
                free(&seen, index, print)
                    && print.spare.is_none()
                    && time - print.last_seen < CONTINUITY
                    && print.can_reach(measurement, marker, time)
                    && !new.lies_below(print)
            });
            if let Some(index) = driven {
                self.0[index].update(measurement, marker, time);
            } else {
                // What one camera suspects holds for another that has only now found the print.
                if let Some(same) = self.seen_elsewhere(&new, marker, time) {
                    (new.spare, new.is_tied) = (same.spare, same.is_tied);
                }
                // The search for a covered robot may be the first to come upon the spare.
                let is_too_far = |print: &Print| !print.can_reach(measurement, marker, time);
                if self.0.iter().any(|print| new.lies_below(print) && is_too_far(print)) {
                    new.spare = Some(Evidence::Height);
                }
                self.0.push(new);
            }
            seen.push(driven.unwrap_or(self.0.len() - 1));
        }
        seen
    }

    /// Compares each print that a camera has just seen with its rivals, and says if any has one.
    fn compare(&mut self, seen: &[usize], marker: Marker, time: f64) -> bool {
        let mut has_rivals = false;
        for &index in seen {
            let mut rivals = self.rivals_of(index, marker, time);
            has_rivals |= !rivals.is_empty();
            // One that was gone before this came may be this very print, carried here.
            rivals.retain(|rival| self.0[*rival].last_seen >= self.0[index].first_seen);
            for &rival in &rivals {
                let (own, other) = (self.0[index], self.0[rival]);
                self.0[index].compare(&other, time);
                self.0[rival].compare(&own, time);
            }
            if !rivals.is_empty() {
                self.0[index].is_tied = rivals.iter().any(|rival| self.0[*rival].spare.is_none());
            }
        }
        has_rivals
    }

    /// The other prints that are in sight. What another camera sees nearest is the same print, if
    /// it is near enough.
    fn rivals_of(&self, index: usize, marker: Marker, time: f64) -> Vec<usize> {
        let own = &self.0[index];
        let in_sight =
            self.0.iter().enumerate().filter(|(_, print)| print.is_in_sight(own.camera, time));
        let is_same = |print: &Print| {
            let is_nearer = |other: &Print| other.distance(own) < print.distance(own);
            print.camera != own.camera
                && print.can_reach(own.latest, marker, time)
                && !in_sight
                    .clone()
                    .any(|(_, other)| other.camera == print.camera && is_nearer(other))
        };
        let rivals = in_sight.clone().filter(|(other, print)| *other != index && !is_same(print));
        rivals.map(|(other, _)| other).collect()
    }

    /// The same print as another camera knows it.
    fn seen_elsewhere(&self, own: &Print, marker: Marker, time: f64) -> Option<&Print> {
        (self.0.iter())
            .filter(|print| print.camera != own.camera && print.is_in_sight(own.camera, time))
            .filter(|print| print.can_reach(own.latest, marker, time))
            .min_by(|a, b| a.distance(own).total_cmp(&b.distance(own)))
    }
}

#[cfg(test)]
mod tests;
