//! A duel robot's gun: its settings, its damage, and its state machine. It is idle, then charges,
//! fires, and reloads.

use botfield_core::{Invalid, require_within};
use serde::{Deserialize, Serialize};

use super::action::UnitAction;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct GunSettings {
    /// The seconds after a shot during which the gun can't charge.
    pub reload: f64,
    /// The seconds of charging after which the gun fires by itself.
    pub full_charge: f64,
    /// The damage of a square hit at full charge.
    pub damage: f64,
    /// Damage grows with this power of the charge. A higher one punishes early shots more.
    #[serde(default = "one")]
    pub charge_exponent: f64,
    /// The fraction of the damage that a hit on the very rim does. A lower one rewards fine aim,
    /// dodging and partial cover.
    #[serde(default = "one")]
    pub rim_damage: f64,
    /// The fraction of the damage that a hit from the side or from behind does. A lower one makes
    /// it costlier to face the enemy, and so to chase it or to stand and aim.
    #[serde(default = "one")]
    pub side_damage: f64,
    /// Whether fractions of damage add up. Otherwise each hit's is rounded.
    #[serde(default)]
    pub exact_damage: bool,
    pub friendly_fire: bool,
    /// A shot's speed. Slower shots are easier to dodge. At 0 the gun fires a beam.
    pub shot_speed: f64,
}

fn one() -> f64 {
    1.0
}

impl GunSettings {
    /// Returns the fraction of the full damage that a `charge` from 0 to 1 gives.
    pub fn strength(&self, charge: f64) -> f64 {
        // Strategies ask often, and the usual exponents need no slow power function.
        match self.charge_exponent {
            1.0 => charge,
            2.0 => charge * charge,
            exponent => libm::pow(charge, exponent),
        }
    }

    /// Returns the fraction of a square hit's damage that a shot does if its line passes `offset`
    /// radii from the robot's centre.
    pub fn hit_fraction(&self, offset: f64) -> f64 {
        1.0 - (1.0 - self.rim_damage) * (offset * offset).min(1.0)
    }

    /// Returns the fraction of a frontal hit's damage that a robot takes. `facing` is the cosine of
    /// the angle between its heading and the direction from which the shot comes.
    pub fn armour_fraction(&self, facing: f64) -> f64 {
        self.side_damage + (1.0 - self.side_damage) * facing.max(0.0)
    }

    /// Returns the health that a shot with this `charge` takes, at `offset` radii from the centre
    /// of a robot that is `facing` it.
    pub fn damage_of(&self, charge: f64, offset: f64, facing: f64) -> f64 {
        let damage = self.damage
            * self.strength(charge)
            * self.hit_fraction(offset)
            * self.armour_fraction(facing);
        if self.exact_damage { damage } else { damage.round() }
    }

    pub fn check(&self) -> Result<(), Invalid> {
        require_within("gun.reload", self.reload, 0.0..=600.0, "seconds")?;
        require_within("gun.full_charge", self.full_charge, 0.0..=600.0, "seconds")?;
        require_within("gun.damage", self.damage, 0.0..=1e6, "")?;
        require_within("gun.charge_exponent", self.charge_exponent, 0.1..=10.0, "")?;
        require_within("gun.rim_damage", self.rim_damage, 0.0..=1.0, "parts of 1")?;
        require_within("gun.side_damage", self.side_damage, 0.0..=1.0, "parts of 1")?;
        if self.shot_speed == 0.0 {
            return Ok(());
        }
        require_within("gun.shot_speed", self.shot_speed, 0.1..=100.0, "metres a second")
    }
}

/// What a gun is doing. `ticks` counts the ticks for which it has charged.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Gun {
    Reloading { ticks_left: u32 },
    Idle,
    Charging { ticks: u32 },
}

/// How many ticks the gun takes to reload, and to charge fully.
#[derive(Debug, Clone, Copy)]
pub(super) struct GunTiming {
    pub reload: u32,
    pub full_charge: u32,
}

impl Gun {
    /// Advances the gun by one tick. If it fires, returns its charge from 0 to 1.
    pub fn advance(&mut self, action: &UnitAction, timing: GunTiming) -> Option<f64> {
        *self = match *self {
            Self::Reloading { ticks_left: 1 } => Self::Idle,
            Self::Reloading { ticks_left } => Self::Reloading { ticks_left: ticks_left - 1 },
            Self::Idle if action.start_charging => Self::Charging { ticks: 1 },
            Self::Idle => Self::Idle,
            Self::Charging { ticks } if action.fire || ticks >= timing.full_charge => {
                *self = Self::Reloading { ticks_left: timing.reload };
                return Some(f64::from(ticks) / f64::from(timing.full_charge));
            }
            Self::Charging { ticks } => Self::Charging { ticks: ticks + 1 },
        };
        None
    }

    /// Returns the ticks charged so far, 0 when idle, or minus the ticks of reload left.
    pub fn signed_charge(self) -> i32 {
        match self {
            Self::Reloading { ticks_left } => -(ticks_left as i32),
            Self::Idle => 0,
            Self::Charging { ticks } => ticks as i32,
        }
    }
}
