//! The state that RoboMaster's rules keep for one unit (robot): its health, bullets, timers and
//! whether it is alive.
//!
//! Teams score in the central zone, and refill bullets and health in their own reload zones. A
//! spawn is where a robot starts and respawns.

use botfield_core::{ShotStatistics, Vec2};

use super::settings::ClassStats;

/// The zone label of a robot that is dead, or far from every zone.
pub(super) const NO_ZONE: u8 = 0;

/// Where a robot is in the cycle of death and respawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum LifeState {
    Alive,
    /// The robot was killed, and may respawn at tick `until` at the earliest.
    Dead {
        until: u32,
    },
    /// The robot is at its spawn, and comes alive at the end of this tick.
    Respawning,
    /// The robot's strategy failed, so it is out for the rest of the match.
    Forfeited,
}

/// The state of one robot, apart from its pose, which the physics holds.
#[derive(Debug, Clone)]
pub(super) struct UnitState {
    /// The abilities of its class: infantry, hero or sentry.
    pub class: ClassStats,
    pub life: LifeState,
    pub health: i32,
    pub bullets: i32,
    /// The first tick at which the robot can attack again.
    pub ready_at: u32,
    /// The fraction of a tick by which `ready_at` was rounded up.
    pub cooldown_rounding: f64,
    /// For how many ticks in a row the robot has been in its reload zone.
    pub ticks_in_reload: u32,
    /// The label of the map cell under the robot, which tells its zone, or [`NO_ZONE`].
    pub zone_label: u8,
    pub ticks_in_centre: u32,
    /// Whether the body is parked outside the map, as a dead robot without wheels is.
    pub is_parked: bool,
    /// Its totals of shots, hits and damage dealt.
    pub shooting: ShotStatistics,
    pub last_shot: Option<LastShot>,
    /// Where the robot was last killed, which is kept in order to show it.
    pub killed_at: Vec2,
}

/// A robot's latest shot, which is kept in order to draw it.
#[derive(Debug, Clone, Copy)]
pub(super) struct LastShot {
    pub tick: u32,
    /// Where the target was when the shot was fired.
    pub target_position: Vec2,
    pub is_hit: bool,
}

impl UnitState {
    pub fn new(class: ClassStats) -> Self {
        Self {
            class,
            life: LifeState::Alive,
            health: class.health,
            bullets: class.bullets,
            ready_at: 0,
            cooldown_rounding: 0.0,
            ticks_in_reload: 0,
            zone_label: NO_ZONE,
            ticks_in_centre: 0,
            is_parked: false,
            shooting: ShotStatistics::default(),
            last_shot: None,
            killed_at: Vec2::ZERO,
        }
    }

    pub fn is_alive(&self) -> bool {
        self.life == LifeState::Alive
    }

    /// Spends a bullet and starts the cooldown. In continuous fire, each cooldown makes up for the
    /// rounding of the last, so that the average rate is exact.
    pub fn fire(&mut self, tick: u32) {
        let ticks = self.class.cooldown_ticks
            - if tick == self.ready_at { self.cooldown_rounding } else { 0.0 };
        // The small term keeps a rounding error from adding a tick.
        let whole = (ticks - 1e-9).ceil().max(1.0);
        self.bullets -= 1;
        self.ready_at = tick + whole as u32;
        self.cooldown_rounding = (whole - ticks).min(1.0);
    }

    /// Restores full health and bullets.
    pub fn refill(&mut self) {
        self.health = self.class.health;
        self.bullets = self.class.bullets;
        self.ticks_in_reload = 0;
    }

    /// Returns the LED pattern. Bits 0-3 are a health bar, bit 4 is set unless the robot is alive,
    /// and bits 5-7 hold the team, counted from 1.
    pub fn leds(&self, team: usize) -> u8 {
        let quarters =
            (0..4).filter(|quarter| 4 * self.health > quarter * self.class.health).count();
        ((1 << quarters) - 1) | u8::from(!self.is_alive()) << 4 | (team as u8 + 1) << 5
    }
}
