//! The state machine of a duel robot's gun: it is idle, then charges, fires, and reloads.

use super::action::UnitAction;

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
