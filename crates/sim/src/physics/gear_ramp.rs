//! Ramps a robot fish's speed or rate of turn toward the steady value of the selected gear. A gear
//! is one of the fixed levels of speed or of turn that the fish can be commanded to.

use botfield_core::Gears;

/// The tables of [`Gears`] for one quantity, either the speed or the rate of turn. Each is indexed
/// by gear.
pub(super) struct GearRamp<'a> {
    steady_values: &'a [f64],
    /// The time to reach each steady value from zero, in seconds.
    rise_times: &'a [f64],
    /// The time to reach each steady value from the largest one, in seconds.
    fall_times: &'a [f64],
    /// The gear whose steady value is zero.
    neutral_gear: u8,
}

impl<'a> GearRamp<'a> {
    /// Returns the ramp for the forward speed, in metres a second.
    pub fn for_speed(gears: &'a Gears) -> Self {
        Self {
            steady_values: &gears.speed,
            rise_times: &gears.speed_rise,
            fall_times: &gears.speed_fall,
            neutral_gear: 0,
        }
    }

    /// Returns the ramp for the rate of turn, in radians a second.
    pub fn for_turn_rate(gears: &'a Gears) -> Self {
        Self {
            steady_values: &gears.turn_rate,
            rise_times: &gears.turn_rise,
            fall_times: &gears.turn_fall,
            neutral_gear: Gears::STRAIGHT,
        }
    }

    /// Returns `value` after `seconds` of constant acceleration toward the steady value of `gear`.
    ///
    /// A value whose sign is opposite to the target's, or that exceeds every gear's steady value
    /// after a collision, first falls at the neutral gear's rate.
    pub fn advance(&self, mut value: f64, gear: usize, mut seconds: f64) -> f64 {
        let target = self.steady_values[gear];
        while seconds > 0.0 && value != target {
            // The limit is the largest magnitude that any gear gives with the sign of the value.
            let limit = self.max_magnitude(value.signum());
            let overall_limit = self.max_magnitude(1.0).max(self.max_magnitude(-1.0));
            let braking_range = if limit > 0.0 { limit } else { overall_limit };
            let braking_rate = braking_range / self.fall_times[usize::from(self.neutral_gear)];
            let (ramp_end, rate) = if value * target < 0.0 || (value != 0.0 && limit == 0.0) {
                (0.0, braking_rate)
            } else if value.abs() > limit {
                (limit.copysign(value), braking_rate)
            } else if value.abs() > target.abs() {
                (target, (limit - target.abs()) / self.fall_times[gear])
            } else {
                (target, target.abs() / self.rise_times[gear])
            };
            // A table of zeros gives a rate of zero, and then the change is instant.
            let ramp_seconds = if rate > 0.0 { (ramp_end - value).abs() / rate } else { 0.0 };
            value = if ramp_seconds <= seconds {
                ramp_end
            } else {
                value + (ramp_end - value) * seconds / ramp_seconds
            };
            seconds -= ramp_seconds;
        }
        value
    }

    /// Returns the largest magnitude among the steady values with this sign, or 0 if there are
    /// none.
    fn max_magnitude(&self, sign: f64) -> f64 {
        self.steady_values.iter().fold(0.0, |largest, value| (value * sign).max(largest))
    }
}
