//! The state that a referee's rulings add up to.

use botfield_core::{Digest, Stats};

use super::events::Effect;
use super::ruling::{Drawing, PublishedValue, RobotRuling, Ruling, Zone};
use super::settings::Settings;

/// The latest value of each part of a [`Ruling`].
#[derive(Debug, Clone, Default)]
pub(super) struct State {
    pub scores: Vec<i64>,
    pub stats: Vec<Stats>,
    pub robots: Vec<RobotRuling>,
    pub hidden: Vec<u8>,
    pub zones: Vec<Zone>,
    pub values: Vec<PublishedValue>,
    pub drawings: Vec<Drawing>,
    pub announcement: String,
    pub effects: Vec<Effect>,
}

impl State {
    /// Returns the state before the first ruling, in which no robot may move.
    pub fn new(settings: &Settings, teams: usize) -> Self {
        let roster = &settings.declaration.roster;
        Self {
            scores: vec![0; teams],
            stats: vec![Stats::new(); teams],
            robots: vec![RobotRuling { limit: 0.0, leds: 0 }; roster.robots.len()],
            ..Self::default()
        }
    }

    pub fn apply(&mut self, ruling: &Ruling) {
        fn update<T: Clone>(value: &mut T, new: &Option<T>) {
            new.iter().for_each(|new| value.clone_from(new));
        }
        update(&mut self.scores, &ruling.scores);
        update(&mut self.stats, &ruling.stats);
        update(&mut self.robots, &ruling.robots);
        update(&mut self.hidden, &ruling.hidden);
        update(&mut self.zones, &ruling.zones);
        update(&mut self.values, &ruling.values);
        update(&mut self.drawings, &ruling.drawings);
        update(&mut self.announcement, &ruling.announcement);
    }

    /// Returns a bit for each team that can't see `body`.
    pub fn hidden_bits(&self, body: usize) -> u8 {
        self.hidden.get(body).copied().unwrap_or_default()
    }

    /// Hashes all that a strategy can see or feel.
    pub fn hash(&self, digest: &mut Digest) {
        self.scores.iter().for_each(|score| digest.add(*score));
        self.hidden.iter().for_each(|bits| digest.add((*bits).into()));
        self.robots.iter().for_each(|robot| digest.add_real(robot.limit));
        self.values.iter().for_each(|value| digest.add_real(value.value));
        for zone in &self.zones {
            [zone.x, zone.y, zone.width, zone.height].into_iter().for_each(|v| digest.add_real(v));
            digest.add(zone.team.map_or(-1, |team| team as i64) << 8 | i64::from(zone.hidden));
        }
    }
}
