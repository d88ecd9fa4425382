//! One robot, as the rules see it.

use botfield_core::ShotStatistics;

use super::gun::{Gun, Timing};
use super::shots::Shot;

/// Seconds for which a shot and its hit stay in sight.
pub(super) const AFTERGLOW: f64 = 0.4;

#[derive(Debug, Clone, Copy)]
pub(super) struct Unit {
    pub team: usize,
    pub health: i32,
    pub gun: Gun,
    pub last_shot: Option<Shot>,
    /// The tick.
    pub last_hit: Option<u32>,
    pub shooting: ShotStatistics,
    /// The ticks in which its shield and its faster reload end.
    pub shield_until: u32,
    pub fast_reload_until: u32,
    /// The tick in which its shield began.
    pub shield_from: u32,
    /// How many it has taken.
    pub pickups: u32,
}

impl Unit {
    pub fn new(team: usize, health: i32) -> Self {
        Self {
            team,
            health,
            gun: Gun::Idle,
            last_shot: None,
            last_hit: None,
            shooting: ShotStatistics::default(),
            shield_until: 0,
            shield_from: 0,
            fast_reload_until: 0,
            pickups: 0,
        }
    }

    pub fn is_alive(&self) -> bool {
        self.health > 0
    }

    pub fn hurt(&mut self, damage: i32, tick: u32) {
        self.health = (self.health - damage).max(0);
        self.last_hit = Some(tick);
        if !self.is_alive() {
            self.gun = Gun::Idle;
        }
    }

    /// Bits 0-3 are a bar of charge, bit 4 a hit or death, and bits 5-7 the team counted from 1.
    pub fn leds(&self, tick: u32, seconds_a_tick: f64, timing: Timing) -> u8 {
        let bar = match self.gun {
            Gun::Charging { ticks } => (1 << (ticks * 4).div_ceil(timing.full_charge)) - 1,
            Gun::Idle | Gun::Reloading { .. } => 0,
        };
        let is_recent = |at: u32| f64::from(tick - at) * seconds_a_tick < AFTERGLOW;
        let hit = self.last_hit.is_some_and(is_recent) || !self.is_alive();
        bar | u8::from(hit) << 4 | (self.team as u8 + 1) << 5
    }
}
