//! One robot's state under the rules.

use botfield_core::{ShotStatistics, Vec2};

use super::settings::Class;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Life {
    Alive,
    /// With the first tick at which it may be back.
    Dead {
        until: u32,
    },
    /// It is put on its spawn in this tick.
    Returning,
    /// Its strategy failed.
    Forfeited,
}

#[derive(Debug, Clone)]
pub(super) struct Unit {
    pub class: Class,
    pub life: Life,
    pub health: i32,
    pub bullets: i32,
    /// The tick from which it can attack again.
    pub ready_at: u32,
    /// The part of a tick by which that comes after its cooldown's end.
    pub lateness: f64,
    /// Ticks that it has stayed in its reload zone.
    pub loading: u32,
    /// The letter of the map under it.
    pub ground: u8,
    pub ticks_in_centre: u32,
    pub is_benched: bool,
    pub shooting: ShotStatistics,
    pub last_shot: Option<Shot>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Shot {
    pub tick: u32,
    /// Where its target was.
    pub at: Vec2,
    pub is_hit: bool,
}

impl Unit {
    pub fn new(class: Class) -> Self {
        Self {
            class,
            life: Life::Alive,
            health: class.health,
            bullets: class.bullets,
            ready_at: 0,
            lateness: 0.0,
            loading: 0,
            ground: 0,
            ticks_in_centre: 0,
            is_benched: false,
            shooting: ShotStatistics::default(),
            last_shot: None,
        }
    }

    pub fn is_alive(&self) -> bool {
        self.life == Life::Alive
    }

    /// In a burst the parts of ticks add up, so that the rate is the stated one.
    pub fn fire(&mut self, tick: u32) {
        let ticks = self.class.cooldown - if tick == self.ready_at { self.lateness } else { 0.0 };
        let whole = (ticks - 1e-9).ceil().max(1.0);
        (self.bullets, self.ready_at, self.lateness) =
            (self.bullets - 1, tick + whole as u32, (whole - ticks).min(1.0));
    }

    pub fn refill(&mut self) {
        (self.health, self.bullets, self.loading) = (self.class.health, self.class.bullets, 0);
    }

    /// Bits 0-3 are a bar of health, bit 4 is death, and bits 5-7 the team counted from 1.
    pub fn leds(&self, team: usize) -> u8 {
        let quarters =
            (0..4).filter(|quarter| 4 * self.health > quarter * self.class.health).count();
        ((1 << quarters) - 1) | u8::from(!self.is_alive()) << 4 | (team as u8 + 1) << 5
    }
}
