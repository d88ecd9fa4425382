//! How a robot's body changes what its motors do.

use serde::{Deserialize, Serialize};

/// How a two-wheeled robot differs from a uniform disc on a frictionless caster, which is the
/// default.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct HandlingProfile {
    /// The lag of the rate of turn, over that of the forward speed.
    pub turn_lag_ratio: f64,
    /// The share of the forward drive that is lost, for each unit of turning power. That power is
    /// half the difference of the two commands.
    pub turn_loss: f64,
    /// The same for each unit of the turning power's square.
    pub sharp_turn_loss: f64,
    /// The metres by which the centre of mass lies ahead of the axle. It is negative behind it.
    pub centre_of_mass: f64,
    /// The part of the motors' friction that acts at the caster, as a share of full power.
    pub caster_drag: f64,
    /// The share by which the traction is lower in speeding up forward, and higher backward, because
    /// weight shifts onto the caster.
    pub traction_bias: f64,
    /// The rate of turn that the tyres can gain in a second, over a uniform disc's.
    pub spin_traction: f64,
    /// The speed at which the tyres creep outward in a curve, over the centripetal acceleration. It
    /// is in seconds.
    pub side_slip: f64,
    /// The coefficient of friction between the sides of robots, obstacles and walls.
    pub contact_friction: f64,
}

impl Default for HandlingProfile {
    fn default() -> Self {
        Self {
            turn_lag_ratio: 1.0,
            turn_loss: 0.0,
            sharp_turn_loss: 0.0,
            centre_of_mass: 0.0,
            caster_drag: 0.0,
            traction_bias: 0.0,
            spin_traction: 1.0,
            side_slip: 0.0,
            // Smooth plastic on plastic or wood.
            contact_friction: 0.2,
        }
    }
}
