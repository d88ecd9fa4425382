//! Decides which of the things that look like a ball are the site's balls, from frame to frame and
//! across cameras.
//!
//! Each such thing has a track. A track that is seen while all the balls are seen too is a decoy,
//! such as a patch on the floor or on a robot. It is remembered, so that it isn't taken for a ball
//! that is hidden later. Only a ball rolls by itself, so rolling clears a track of that.

use std::cmp::Reverse;

use botfield_core::Vec2;

use super::track::{Candidate, Evidence, Track};

/// The most tracks that are kept. The decoys that were seen longest ago go first.
const MAX_TRACKS: usize = 64;

/// What a candidate is taken for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    /// The ball with this index among those that look alike.
    Ball(usize),
    Decoy,
    /// It may be a ball, but so may more things than there are balls.
    Ambiguous,
    /// Too little of it is like a ball.
    Unconfirmed,
}

/// The tracks of everything that looks like one kind of ball.
pub(super) struct Association {
    /// How many balls of this kind the site has.
    ball_count: usize,
    /// Their radius, in metres.
    radius: f64,
    tracks: Vec<Track>,
}

impl Association {
    pub fn new(ball_count: usize, radius: f64) -> Self {
        Self { ball_count, radius, tracks: Vec::new() }
    }

    /// Returns where the balls are expected at `time`.
    pub fn expected(&self, time: f64) -> Vec<Vec2> {
        let balls = self.tracks.iter().filter(|track| track.ball.is_some());
        balls.map(|track| track.predicted(time)).collect()
    }

    /// Takes the candidates of one camera's frame, and returns a verdict for each. `is_covered`
    /// says whether a robot or an obstacle may be hiding a place.
    pub fn update(
        &mut self,
        camera: usize,
        time: f64,
        candidates: &[Candidate],
        is_covered: impl Fn(Vec2) -> bool,
    ) -> Vec<Verdict> {
        self.tracks.retain(|track| track.is_worth_keeping(time));
        self.tracks.sort_by(|a, b| {
            b.ball.is_some().cmp(&a.ball.is_some()).then(b.time.total_cmp(&a.time))
        });
        self.tracks.truncate(MAX_TRACKS);
        let matched = self.match_tracks(camera, time, candidates);
        self.assign_balls(time, is_covered);
        let verdict = |index: usize| match &self.tracks[index] {
            Track { ball: Some(ball), .. } => Verdict::Ball(*ball),
            Track { is_decoy: true, .. } => Verdict::Decoy,
            Track { is_ambiguous: true, .. } => Verdict::Ambiguous,
            _ => Verdict::Unconfirmed,
        };
        matched.into_iter().map(verdict).collect()
    }

    /// Continues the nearest track with each candidate, or else starts one. Returns their indices.
    fn match_tracks(&mut self, camera: usize, time: f64, candidates: &[Candidate]) -> Vec<usize> {
        let mut pairs = Vec::new();
        for (track_index, track) in self.tracks.iter_mut().enumerate() {
            track.seen_by.remove(&camera);
            for (index, candidate) in candidates.iter().enumerate() {
                let distance = track.distance_to(candidate, time, self.radius);
                pairs.extend(distance.map(|distance| (distance, track_index, index)));
            }
        }
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut matched = vec![None; candidates.len()];
        for (_, track_index, index) in pairs {
            if matched[index].is_none() && !matched.contains(&Some(track_index)) {
                matched[index] = Some(track_index);
            }
        }
        let observe = |(track_index, candidate): (Option<usize>, &Candidate)| {
            let index = track_index.unwrap_or_else(|| {
                self.tracks.push(Track::new(candidate, time));
                self.tracks.len() - 1
            });
            self.tracks[index].observe(candidate, camera, time, self.radius);
            index
        };
        matched.into_iter().zip(candidates).map(observe).collect()
    }

    /// Gives the balls to the tracks with the best evidence, and marks the others as decoys.
    fn assign_balls(&mut self, time: f64, is_covered: impl Fn(Vec2) -> bool) {
        let tracks = &mut self.tracks;
        // A doubt isn't settled by a robot that drives over one of the things in question.
        let is_present = |track: &Track| {
            track.is_in_view(time) || (track.is_ambiguous && is_covered(track.place))
        };
        let mut winners: Vec<usize> = (0..tracks.len())
            .filter(|index| is_present(&tracks[*index]) && tracks[*index].may_be_a_ball())
            .collect();
        winners
            .sort_by_key(|index| Reverse((tracks[*index].rank(), tracks[*index].ball.is_some())));
        tracks.iter_mut().for_each(|track| track.is_ambiguous = false);
        if let Some(&runner_up) = winners.get(self.ball_count) {
            let last = &tracks[winners[self.ball_count - 1]];
            let rank = last.rank();
            // Two whole outlines that have never moved are in doubt, whichever was there first.
            let is_settled = last.ball.is_some() && last.evidence != Evidence::Whole;
            if tracks[runner_up].rank() == rank && !is_settled {
                for index in winners
                    .extract_if(.., |index| tracks[*index].rank() <= rank)
                    .collect::<Vec<_>>()
                {
                    tracks[index].is_ambiguous = true;
                    tracks[index].ball = None;
                }
            }
            winners.truncate(self.ball_count);
        }
        for &index in &winners {
            if tracks[index].ball.is_some() {
                continue;
            }
            // Of the balls that no winner has, it is the one that was last seen nearest to it.
            let holder = |ball: usize| tracks.iter().position(|track| track.ball == Some(ball));
            let distance = |holder: Option<usize>| {
                holder.map_or(f64::INFINITY, |holder| {
                    tracks[holder].place.distance(tracks[index].place)
                })
            };
            let free = (0..self.ball_count)
                .map(|ball| (ball, holder(ball)))
                .filter(|(_, holder)| holder.is_none_or(|holder| !winners.contains(&holder)))
                .min_by(|a, b| distance(a.1).total_cmp(&distance(b.1)));
            let Some((ball, holder)) = free else { continue };
            holder.into_iter().for_each(|holder| tracks[holder].ball = None);
            tracks[index].ball = Some(ball);
        }
        let is_sure = |index: &usize| tracks[*index].evidence >= Evidence::Whole;
        if winners.len() == self.ball_count && winners.iter().all(is_sure) {
            let others =
                tracks.iter_mut().filter(|track| track.ball.is_none() && track.is_in_view(time));
            others.for_each(Track::mark_as_decoy);
        }
    }
}
