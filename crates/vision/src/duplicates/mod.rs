//! Keeps a spare print of a marker from being mistaken for the one on the robot.
//!
//! While two prints are in view, neither gives a pose. The hard part comes when one disappears: was
//! the spare taken away, or the robot covered? So each print is tracked, with the evidence that was
//! gathered while both were in view.
//!
//! A print is one physical copy of a marker. All prints are measured as if they were at the height
//! of the robot's marker, so one on the floor looks smaller, and one that is lifted looks larger.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use botfield_arena::site::Marker;
use botfield_core::{Pose, wrap_angle};

use super::RejectReason;
use super::fusion::MAX_EXTRAPOLATION;

/// The highest speed of a robot, in metres a second. Measurements that are too far apart for this
/// speed are of two prints.
const TOP_SPEED: f64 = 3.0;
/// How far two cameras may disagree on a print's position, in marker sides.
const MAX_CAMERA_DISAGREEMENT: f64 = 2.5;
/// The seconds without a measurement after which a moving print is no longer recognised.
const MAX_GAP_SECONDS: f64 = 0.25;
/// The seconds for which a print that has moved counts as moving.
const MOVING_SECONDS: f64 = 1.0;
/// The smallest relative difference in apparent size that shows a difference in height.
const SIZE_RESOLUTION: f64 = 0.015;
/// The most out-of-view prints of one marker that are remembered.
const MAX_REMEMBERED: usize = 64;
/// A print has moved once it is this many marker sides, or radians, from where it rested.
const MOVED_SIDES: f64 = 0.5;
/// Poses that differ by less than this many marker sides and radians count as the same.
const SAME_POSE_SIDES: f64 = 0.15;

/// One camera's measurement of one print, taken to be at its marker's height.
#[derive(Debug, Clone, Copy)]
pub(super) struct PrintMeasurement {
    pub pose: Pose,
    /// The ratio of the apparent size to the size that the site file states.
    pub size: f64,
    /// The `size` that this camera would measure of a print on the floor.
    pub floor_size: f64,
}

impl PrintMeasurement {
    /// Whether the floor's size can be told from the marker's, and this is nearer to the floor's.
    fn is_on_floor(self) -> bool {
        self.floor_size < 1.0 - SIZE_RESOLUTION && self.size < (1.0 + self.floor_size) / 2.0
    }

    fn distance(self, other: Self) -> f64 {
        self.pose.position().distance(other.pose.position())
    }

    /// Whether the positions differ by less than `sides` marker sides, and the angles by less than
    /// as many radians.
    fn is_near(self, other: Self, marker: Marker, sides: f64) -> bool {
        self.distance(other) < sides * marker.size
            && wrap_angle(self.pose.angle - other.pose.angle).abs() < sides
    }
}

/// Why a print is taken for the spare.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Evidence {
    /// The print lies on the floor, and the other doesn't.
    Height,
    /// The other print was there first, or drove while this one lay still.
    Behaviour,
}

/// One camera's track of one print. Parallax makes two cameras disagree on a print on the floor.
#[derive(Debug, Clone, Copy)]
struct PrintTrack {
    camera: usize,
    latest: PrintMeasurement,
    /// The measurement at which the print last moved, to tell motion from noise.
    resting: PrintMeasurement,
    smallest_size: f64,
    first_seen: f64,
    last_seen: f64,
    moved_at: f64,
    /// Whether it was tracked for a while before any other print appeared, or was seen above one
    /// that lay on the floor. Either suggests that it is the real one.
    is_established: bool,
    /// Why the print is taken for the spare, if it is.
    spare: Option<Evidence>,
    /// Whether it was seen with a print that is as likely to be the real one, and has not moved
    /// since.
    is_ambiguous: bool,
}

impl PrintTrack {
    fn new(camera: usize, measurement: PrintMeasurement, time: f64) -> Self {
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
            is_ambiguous: false,
        }
    }

    fn update(&mut self, measurement: PrintMeasurement, marker: Marker, time: f64) {
        self.latest = measurement;
        self.last_seen = time;
        self.smallest_size = self.smallest_size.min(measurement.size);
        if !measurement.is_near(self.resting, marker, MOVED_SIDES) {
            self.resting = measurement;
            self.moved_at = time;
            self.is_ambiguous = false;
            // A spare that is pushed along the floor is still the spare.
            self.spare
                .take_if(|evidence| *evidence == Evidence::Behaviour || !measurement.is_on_floor());
        }
    }

    /// Whether `measurement` can only be of this print: it overlaps where this just was, or it lies
    /// exactly as this did.
    fn matches_surely(&self, measurement: PrintMeasurement, marker: Marker, time: f64) -> bool {
        let overlaps = self.latest.distance(measurement) < marker.size;
        (overlaps && time - self.last_seen < MAX_GAP_SECONDS)
            || (self.latest.is_near(measurement, marker, SAME_POSE_SIDES)
                && (self.latest.size - measurement.size).abs() < 2.0 * SIZE_RESOLUTION)
    }

    /// Whether the print could have been driven to `measurement` since it was last seen.
    fn can_reach(&self, measurement: PrintMeasurement, marker: Marker, time: f64) -> bool {
        let reach =
            MAX_CAMERA_DISAGREEMENT * marker.size + TOP_SPEED * (time - self.last_seen).abs();
        self.latest.distance(measurement) < reach
    }

    fn distance(&self, other: &Self) -> f64 {
        self.latest.distance(other.latest)
    }

    /// Whether the print is in view when `camera` takes a frame at `time`. Another camera's frames
    /// may come a little earlier or later.
    fn is_in_sight(&self, camera: usize, time: f64) -> bool {
        if self.camera == camera {
            self.last_seen == time
        } else {
            (self.first_seen - MAX_EXTRAPOLATION..self.last_seen + MAX_EXTRAPOLATION)
                .contains(&time)
        }
    }

    /// Whether the print looks larger than it once did, and so has been picked up.
    fn is_lifted(&self) -> bool {
        self.latest.size - self.smallest_size > 2.0 * SIZE_RESOLUTION
    }

    /// Whether this print is on the floor and `other` is clearly higher, without having been
    /// lifted.
    fn lies_below(&self, other: &Self) -> bool {
        let min_difference = SIZE_RESOLUTION.max((1.0 - self.latest.floor_size) / 2.0);
        self.latest.is_on_floor()
            && other.latest.size - self.latest.size > min_difference
            && !other.is_lifted()
    }

    /// Scores how much the print's behaviour suggests that it is the real one, from 0 to 2.
    fn realness_score(&self, time: f64) -> u8 {
        u8::from(self.is_established)
            + u8::from(time - self.moved_at < MOVING_SECONDS && !self.is_lifted())
    }

    /// Updates the evidence about this print from a rival: another print that is in view with it.
    fn compare(&mut self, rival: &Self, time: f64) {
        if self.lies_below(rival) {
            self.spare = Some(Evidence::Height);
        } else if rival.lies_below(self) {
            self.spare = None;
            self.is_established = true;
        } else if rival.spare.is_none() && rival.realness_score(time) > self.realness_score(time) {
            self.spare.get_or_insert(Evidence::Behaviour);
        }
    }
}

/// The known prints of each marker, by id. Clones share the same state.
#[derive(Clone, Default)]
pub(super) struct DuplicateFilter(Arc<Mutex<BTreeMap<u32, PrintTracks>>>);

impl DuplicateFilter {
    /// Takes all of a camera's measurements of a marker in one frame. Succeeds if they are of one
    /// print, and that print can be trusted.
    pub fn check(
        &self,
        camera: usize,
        marker: Marker,
        measurements: &[PrintMeasurement],
        time: f64,
    ) -> Result<(), RejectReason> {
        let mut markers = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let prints = markers.entry(marker.id).or_default();
        prints.forget_oldest(time);
        let seen = prints.associate(camera, marker, measurements, time);
        let has_rivals = prints.compare(&seen, marker, time);
        let ([index], false) = (&seen[..], has_rivals) else { return Err(RejectReason::Duplicate) };
        let print = &mut prints.tracks[*index];
        if print.spare.is_some() || print.is_ambiguous {
            return Err(RejectReason::MayBeSpare);
        }
        print.is_established |= time - print.first_seen > MAX_GAP_SECONDS;
        Ok(())
    }
}

/// The tracks of all prints of one marker.
#[derive(Default)]
struct PrintTracks {
    tracks: Vec<PrintTrack>,
}

impl PrintTracks {
    /// Drops the print that was seen longest ago, if there are too many. Spares go last.
    fn forget_oldest(&mut self, time: f64) {
        let hidden = self
            .tracks
            .iter()
            .enumerate()
            .filter(|(_, print)| time - print.last_seen > MAX_GAP_SECONDS);
        if hidden.clone().count() > MAX_REMEMBERED
            && let Some((oldest, _)) = hidden.min_by(|(_, a), (_, b)| {
                a.spare.is_some().cmp(&b.spare.is_some()).then(a.last_seen.total_cmp(&b.last_seen))
            })
        {
            self.tracks.swap_remove(oldest);
        }
    }

    /// Data association: finds or adds the print of each measurement, and returns their indices.
    fn associate(
        &mut self,
        camera: usize,
        marker: Marker,
        measurements: &[PrintMeasurement],
        time: f64,
    ) -> Vec<usize> {
        let mut seen = Vec::new();
        let mut unsure = Vec::new();
        let is_unclaimed = |seen: &[usize], index: usize, print: &PrintTrack| {
            print.camera == camera && !seen.contains(&index)
        };
        for &measurement in measurements {
            // A robot that drives onto the spare hides it first, so the newer print wins.
            let sure_match = (self.tracks.iter_mut().enumerate())
                .filter(|(index, print)| {
                    is_unclaimed(&seen, *index, print)
                        && print.matches_surely(measurement, marker, time)
                })
                .max_by(|(_, a), (_, b)| {
                    let nearer =
                        b.latest.distance(measurement).total_cmp(&a.latest.distance(measurement));
                    a.last_seen.total_cmp(&b.last_seen).then(nearer)
                });
            match sure_match {
                Some((index, print)) => {
                    print.update(measurement, marker, time);
                    seen.push(index);
                }
                None => unsure.push(measurement),
            }
        }
        for measurement in unsure {
            let mut new = PrintTrack::new(camera, measurement, time);
            let moved_track = self.tracks.iter().enumerate().position(|(index, print)| {
                is_unclaimed(&seen, index, print)
                    && print.spare.is_none()
                    && time - print.last_seen < MAX_GAP_SECONDS
                    && print.can_reach(measurement, marker, time)
                    && !new.lies_below(print)
            });
            if let Some(index) = moved_track {
                self.tracks[index].update(measurement, marker, time);
            } else {
                // What one camera suspects holds for another that has only now found the print.
                if let Some(same) = self.seen_elsewhere(&new, marker, time) {
                    new.spare = same.spare;
                    new.is_ambiguous = same.is_ambiguous;
                }
                // The search for a covered robot may be the first to come upon the spare.
                let is_too_far = |print: &PrintTrack| !print.can_reach(measurement, marker, time);
                if self.tracks.iter().any(|print| new.lies_below(print) && is_too_far(print)) {
                    new.spare = Some(Evidence::Height);
                }
                self.tracks.push(new);
            }
            seen.push(moved_track.unwrap_or(self.tracks.len() - 1));
        }
        seen
    }

    /// Compares each print that was just seen with its rivals, and returns whether any has one.
    fn compare(&mut self, seen: &[usize], marker: Marker, time: f64) -> bool {
        let mut has_rivals = false;
        for &index in seen {
            let mut rivals = self.rivals_of(index, marker, time);
            has_rivals |= !rivals.is_empty();
            // A rival that was gone before this print appeared may be the same one, carried here.
            rivals.retain(|rival| self.tracks[*rival].last_seen >= self.tracks[index].first_seen);
            for &rival in &rivals {
                let this = self.tracks[index];
                let other = self.tracks[rival];
                self.tracks[index].compare(&other, time);
                self.tracks[rival].compare(&this, time);
            }
            if !rivals.is_empty() {
                self.tracks[index].is_ambiguous =
                    rivals.iter().any(|rival| self.tracks[*rival].spare.is_none());
            }
        }
        has_rivals
    }

    /// Returns the other prints that are in view. Another camera's nearest print counts as the same
    /// one, if it is near enough.
    fn rivals_of(&self, index: usize, marker: Marker, time: f64) -> Vec<usize> {
        let this = &self.tracks[index];
        let in_sight = self
            .tracks
            .iter()
            .enumerate()
            .filter(|(_, print)| print.is_in_sight(this.camera, time));
        let is_same = |print: &PrintTrack| {
            let is_nearer = |other: &PrintTrack| other.distance(this) < print.distance(this);
            print.camera != this.camera
                && print.can_reach(this.latest, marker, time)
                && !in_sight
                    .clone()
                    .any(|(_, other)| other.camera == print.camera && is_nearer(other))
        };
        let rivals = in_sight.clone().filter(|(other, print)| *other != index && !is_same(print));
        rivals.map(|(other, _)| other).collect()
    }

    /// Returns another camera's track of the same print, if there is one.
    fn seen_elsewhere(&self, this: &PrintTrack, marker: Marker, time: f64) -> Option<&PrintTrack> {
        (self.tracks.iter())
            .filter(|print| print.camera != this.camera && print.is_in_sight(this.camera, time))
            .filter(|print| print.can_reach(this.latest, marker, time))
            .min_by(|a, b| a.distance(this).total_cmp(&b.distance(this)))
    }
}

#[cfg(test)]
mod tests;
