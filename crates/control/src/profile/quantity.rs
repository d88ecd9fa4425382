//! A profile's numbers as an enum, for code that handles them all alike.
//!
//! A profile holds an arena's delays, noise and motor response.

use std::ops::RangeInclusive;

use botfield_core::{BallValues, Drive, MASS_RANGE, ObstacleValues, RobotValues, Setup};
use serde::{Deserialize, Serialize};

use super::{Estimate, Profile};

const UNIT_SECONDS: &str = "seconds";
const UNIT_FRACTION: &str = "parts of 1 (5% is 0.05)";
/// The most that a further term of the motion model is perturbed, as a share of its range.
const MAX_TERM_PERTURBATION: f64 = 0.03;

/// Defines [`Quantity`] from rows of a variant, its key in a file, its field, its range and its
/// unit.
macro_rules! quantities {
    ($($name:ident: $key:literal, $group:ident.$field:ident, $range:expr, $unit:expr;)*) => {
        /// One of the numbers in a [`Profile`].
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum Quantity {
            $(
                #[doc = concat!("The profile's `", $key, "`.")]
                #[serde(rename = $key)]
                $name,
            )*
        }

        impl Quantity {
            /// Every quantity, in the order in which a file lists them.
            pub const ALL: [Self; [$($key),*].len()] = [$(Self::$name),*];

            /// Returns the quantity's dotted key in a file, such as `motor.lag`.
            pub fn key(self) -> &'static str {
                match self { $(Self::$name => $key,)* }
            }

            /// Returns the allowed values.
            pub fn range(self) -> RangeInclusive<f64> {
                match self { $(Self::$name => $range,)* }
            }

            /// Returns the unit, in words for an error message.
            pub fn unit(self) -> &'static str {
                match self { $(Self::$name => $unit,)* }
            }
        }

        impl Profile {
            /// Returns a quantity's value, or `None` if the profile leaves it to the game.
            pub fn get(&self, quantity: Quantity) -> Option<f64> {
                match quantity { $(Quantity::$name => self.$group.$field.into(),)* }
            }

            /// Sets a quantity's value, clamped to its range.
            pub fn set(&mut self, quantity: Quantity, value: f64) {
                let value = value.clamp(*quantity.range().start(), *quantity.range().end());
                match quantity { $(Quantity::$name => self.$group.$field = value.into(),)* }
            }
        }
    };
}

quantities! {
    CommandDelay: "command.delay", command.delay, 0.0..=Profile::MAX_DELAY, UNIT_SECONDS;
    CommandJitter: "command.jitter", command.jitter, 0.0..=0.2, UNIT_SECONDS;
    CommandLoss: "command.loss", command.loss, 0.0..=0.99, UNIT_FRACTION;
    Lag: "motor.lag", motor.lag, 0.0..=5.0, UNIT_SECONDS;
    DeadBand: "motor.dead_band", motor.dead_band, 0.0..=0.9, UNIT_FRACTION;
    MotorFriction: "motor.friction", motor.friction, 0.0..=0.9, UNIT_FRACTION;
    Curve: "motor.curve", motor.curve, -1.0..=1.0, UNIT_FRACTION;
    Coasting: "motor.coasting", motor.coasting, -1.0..=1.0, UNIT_FRACTION;
    Ramp: "motor.ramp", motor.ramp, 0.0..=2.0, UNIT_SECONDS;
    TurnLagRatio: "handling.turn_lag_ratio", handling.turn_lag_ratio, 0.25..=4.0, "";
    TurnLoss: "handling.turn_loss", handling.turn_loss, -0.5..=1.5, UNIT_FRACTION;
    SharpTurnLoss: "handling.sharp_turn_loss", handling.sharp_turn_loss, 0.0..=4.0, "";
    CentreOfMass: "handling.centre_of_mass", handling.centre_of_mass, -0.05..=0.05, "metres";
    CasterDrag: "handling.caster_drag", handling.caster_drag, 0.0..=0.1, UNIT_FRACTION;
    TractionBias: "handling.traction_bias", handling.traction_bias, -0.6..=0.6, UNIT_FRACTION;
    SpinTraction: "handling.spin_traction", handling.spin_traction, 0.25..=4.0, "";
    SideSlip: "handling.side_slip", handling.side_slip, 0.0..=0.2, UNIT_SECONDS;
    ContactFriction: "handling.contact_friction", handling.contact_friction, 0.0..=2.0, "";
    CameraRate: "camera.rate", camera.rate, 1.0..=1000.0, "pictures a second";
    CameraDelay: "camera.delay", camera.delay, 0.0..=Profile::MAX_DELAY, UNIT_SECONDS;
    CameraJitter: "camera.jitter", camera.jitter, 0.0..=0.2, UNIT_SECONDS;
    PositionNoise: "camera.position_noise", camera.position_noise, 0.0..=0.1, "metres";
    AngleNoise: "camera.angle_noise", camera.angle_noise, 0.0..=0.5, "radians";
    CameraLoss: "camera.loss", camera.loss, 0.0..=0.99, UNIT_FRACTION;
    Radius: "robot.radius", robot.radius, RobotValues::RADIUS, "metres";
    Wheelbase: "robot.wheelbase", robot.wheelbase, RobotValues::WHEELBASE, "metres";
    TopSpeed: "robot.top_speed", robot.top_speed, RobotValues::TOP_SPEED, "metres a second";
    RobotMass: "robot.mass", robot.mass, MASS_RANGE, "kilograms";
    Traction: "robot.traction", robot.traction, RobotValues::TRACTION, "";
    ObstacleMass: "obstacle.mass", obstacle.mass, MASS_RANGE, "kilograms";
    FloorFriction: "obstacle.floor_friction", obstacle.floor_friction, ObstacleValues::FLOOR_FRICTION, "";
    BallRadius: "ball.radius", ball.radius, BallValues::RADIUS, "metres";
    BallMass: "ball.mass", ball.mass, BallValues::MASS, "kilograms";
    RollingResistance: "ball.rolling_resistance", ball.rolling_resistance, BallValues::ROLLING_RESISTANCE, "";
    Restitution: "ball.restitution", ball.restitution, BallValues::RESTITUTION, "";
}

impl Quantity {
    /// The terms of the motion model that a robot's two motors share, beyond a straight line with a
    /// lag.
    pub const MODEL_TERMS: [Self; 11] = [
        Self::Curve,
        Self::Coasting,
        Self::Ramp,
        Self::TurnLagRatio,
        Self::TurnLoss,
        Self::SharpTurnLoss,
        Self::CentreOfMass,
        Self::CasterDrag,
        Self::TractionBias,
        Self::SpinTraction,
        Self::SideSlip,
    ];
}

impl Profile {
    /// Returns a quantity's value and standard deviation, or `None` if it wasn't measured.
    pub fn estimate(&self, quantity: Quantity) -> Option<Estimate> {
        Some(Estimate::new(self.get(quantity)?, *self.uncertainty.get(&quantity)?))
    }

    /// Returns a copy with perturbed values, to stand for an arena that differs from its profile.
    ///
    /// `error` gets each value, and its standard deviation if it was measured, and returns the
    /// amount to add.
    pub fn perturbed(&self, mut error: impl FnMut(f64, Option<f64>) -> f64) -> Self {
        let mut perturbed = self.clone();
        // The game's rules use the radii, so they stay exact, and so does the frame rate.
        let exact = [Quantity::Radius, Quantity::BallRadius, Quantity::CameraRate];
        for quantity in Quantity::ALL.into_iter().filter(|quantity| !exact.contains(quantity)) {
            if let Some(value) = self.get(quantity) {
                let error = error(value, self.uncertainty.get(&quantity).copied());
                // A log fixes these terms together far better than each alone.
                let is_term = Quantity::MODEL_TERMS.contains(&quantity);
                let span = quantity.range().end() - quantity.range().start();
                let limit = if is_term { MAX_TERM_PERTURBATION * span } else { f64::INFINITY };
                perturbed.set(quantity, value + error.max(-limit).min(limit));
            }
        }
        perturbed
    }

    /// Copies the wheels, the floor friction and a ball's roll and bounce from `setup` into the
    /// profile, so that they too can be perturbed.
    pub fn copy_physical_values_from(&mut self, setup: &Setup) {
        for body in &setup.bodies {
            match body.drive {
                Drive::Differential(wheels) => {
                    self.set(Quantity::Wheelbase, wheels.wheelbase);
                    self.set(Quantity::TopSpeed, wheels.top_speed);
                    self.set(Quantity::Traction, wheels.traction);
                }
                Drive::Passive { floor_friction } => {
                    self.set(Quantity::FloorFriction, floor_friction)
                }
                Drive::Rolling(rolling) => {
                    self.set(Quantity::RollingResistance, rolling.rolling_resistance);
                    self.set(Quantity::Restitution, rolling.restitution);
                }
                Drive::Kinematic { .. }
                | Drive::Swimming { .. }
                | Drive::Afloat
                | Drive::Scripted(_) => {}
            }
        }
    }

    /// Sets a quantity's value and standard deviation, rounded to their significant digits.
    pub fn set_estimate(&mut self, quantity: Quantity, estimate: Estimate) {
        let Estimate { value, deviation } = estimate.rounded();
        self.set(quantity, value);
        self.uncertainty.insert(quantity, deviation.min(*quantity.range().end()));
    }
}
