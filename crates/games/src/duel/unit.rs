//! The state that the duel's rules keep for one unit (robot): its health, its gun, and the effects
//! of the pickups (power-ups) that it has collected.

use botfield_core::ShotStatistics;

use super::gun::{Gun, GunTiming};
use super::shots::ShotImpact;

/// The seconds for which a shot's impact is drawn, and a hit lights the LED.
pub(super) const GLOW_SECONDS: f64 = 0.4;

/// Added to a sum of fractions of health, so that rounding can't leave it just short of a whole.
const ROUNDING_SLACK: f64 = 1e-9;

/// One robot's state. Its pose is kept by the simulator or the arena.
#[derive(Debug, Clone, Copy)]
pub(super) struct Unit {
    pub team: usize,
    pub health: i32,
    /// The damage taken beyond what `health` shows, from 0 to 1.
    pub damage_carried: f64,
    pub gun: Gun,
    /// Where the unit's latest shot ended.
    pub last_impact: Option<ShotImpact>,
    /// The tick in which the unit was last hit, or died.
    pub last_hit_tick: Option<u32>,
    /// Its totals of shots, hits and damage dealt.
    pub shooting: ShotStatistics,
    /// The damage dealt, before it is rounded for `shooting`.
    pub damage_dealt: f64,
    /// The part of that which enemies took.
    pub damage_to_enemies: f64,
    /// The tick in which the shield ends.
    pub shield_until: u32,
    /// The tick in which the faster reload ends.
    pub fast_reload_until: u32,
    /// The tick in which the shield began.
    pub shield_from: u32,
    pub pickups_taken: u32,
    /// The ticks that the unit has spent in cover.
    pub cover_ticks: u32,
}

impl Unit {
    pub fn new(team: usize, health: i32) -> Self {
        Self {
            team,
            health,
            damage_carried: 0.0,
            damage_dealt: 0.0,
            damage_to_enemies: 0.0,
            gun: Gun::Idle,
            last_impact: None,
            last_hit_tick: None,
            shooting: ShotStatistics::default(),
            shield_until: 0,
            shield_from: 0,
            fast_reload_until: 0,
            pickups_taken: 0,
            cover_ticks: 0,
        }
    }

    pub fn is_alive(&self) -> bool {
        self.health > 0
    }

    /// Takes a hit, which shows on the floor and the LEDs.
    pub fn take_damage(&mut self, damage: f64, tick: u32) {
        self.lose_health(damage, tick);
        self.last_hit_tick = Some(tick);
    }

    pub fn lose_health(&mut self, amount: f64, tick: u32) {
        let total = self.damage_carried + amount;
        let whole = (total + ROUNDING_SLACK) as i32;
        self.damage_carried = total - f64::from(whole);
        self.health = (self.health - whole).max(0);
        if !self.is_alive() {
            self.gun = Gun::Idle;
            self.last_hit_tick = Some(tick);
        }
    }

    /// Returns the LEDs to light. Bits 0-3 are a bar of the gun's charge, bit 4 shows a hit or
    /// death, and bits 5-7 are the team, counted from 1.
    pub fn leds(&self, tick: u32, tick_seconds: f64, timing: GunTiming) -> u8 {
        let charge_bar = match self.gun {
            Gun::Charging { ticks } => (1 << (ticks * 4).div_ceil(timing.full_charge)) - 1,
            Gun::Idle | Gun::Reloading { .. } => 0,
        };
        let is_recent = |at: u32| f64::from(tick - at) * tick_seconds < GLOW_SECONDS;
        let shows_hit = self.last_hit_tick.is_some_and(is_recent) || !self.is_alive();
        charge_bar | u8::from(shows_hit) << 4 | (self.team as u8 + 1) << 5
    }
}
