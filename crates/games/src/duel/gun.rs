//! The gun's three states.

use super::UnitAction;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Gun {
    Reloading { ticks_left: u32 },
    Idle,
    Charging { ticks: u32 },
}

/// The gun's times, in ticks.
#[derive(Debug, Clone, Copy)]
pub(super) struct Timing {
    pub reload: u32,
    pub full_charge: u32,
}

impl Gun {
    /// Lets a tick pass. If the gun fires, returns its charge from 0 to 1.
    pub fn advance(&mut self, trigger: &UnitAction, timing: Timing) -> Option<f64> {
        *self = match *self {
            Self::Reloading { ticks_left: 1 } => Self::Idle,
            Self::Reloading { ticks_left } => Self::Reloading { ticks_left: ticks_left - 1 },
            Self::Idle if trigger.start_charging => Self::Charging { ticks: 1 },
            Self::Idle => Self::Idle,
            Self::Charging { ticks } if trigger.fire || ticks >= timing.full_charge => {
                *self = Self::Reloading { ticks_left: timing.reload };
                return Some(f64::from(ticks) / f64::from(timing.full_charge));
            }
            Self::Charging { ticks } => Self::Charging { ticks: ticks + 1 },
        };
        None
    }

    /// Minus the ticks of reload left, 0 when idle, or the ticks charged so far.
    pub fn charge(self) -> i32 {
        match self {
            Self::Reloading { ticks_left } => -(ticks_left as i32),
            Self::Idle => 0,
            Self::Charging { ticks } => ticks as i32,
        }
    }
}
