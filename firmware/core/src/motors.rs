//! Converts the wheel powers that the host computer commands into the motor driver's inputs. It
//! applies the trim (which slows the stronger motor), the corrections for wiring, and the ramp
//! (which limits how fast power rises).

use crate::bytes::{Reader, Writer};

/// The motor command for full power forward. Its negative is full power backward.
pub const FULL_POWER: i16 = 1000;

/// A robot's motor powers and LEDs. By default the motors are stopped and the LEDs are off.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Outputs {
    /// The power of the left motor, from `-FULL_POWER` to `FULL_POWER`. After
    /// [`MotorSettings::apply`], it is that of the motor driver's channel A.
    pub left: i16,
    /// The power of the right motor, or of channel B, in the same range.
    pub right: i16,
    /// The LEDs to light, with one bit for each.
    pub leds: u8,
}

/// The settings that correct for how one robot's motors are wired and matched.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct MotorSettings {
    /// Whether the left motor is on channel B.
    pub swapped: bool,
    /// For the left and the right motor, whether it turns backward when its channel drives forward.
    pub reversed: [bool; 2],
    /// The percentage by which the left motor is slowed. A negative value slows the right one.
    pub trim: i8,
    /// The milliseconds in which power may rise from zero to full. A longer ramp spares the gears
    /// and the battery, but delays every start. Power always falls at once.
    pub ramp_ms: u16,
}

impl Default for MotorSettings {
    fn default() -> Self {
        Self { swapped: false, reversed: [false; 2], trim: 0, ramp_ms: 40 }
    }
}

impl MotorSettings {
    /// The largest trim in either direction, in percent.
    pub const MAX_TRIM: i8 = 50;
    /// The longest ramp, in milliseconds.
    pub const MAX_RAMP_MS: u16 = 1000;

    /// Converts the wheels' powers into those of the driver's channels, by trimming, reversing and
    /// swapping them.
    pub fn apply(self, Outputs { left, right, leds }: Outputs) -> Outputs {
        let adjust = |power: i16, trim: i8, is_reversed: bool| {
            let trimmed = (i32::from(power) * i32::from(100 - trim.max(0)) / 100) as i16;
            if is_reversed { -trimmed } else { trimmed }
        };
        let (left, right) = (
            adjust(left, self.trim, self.reversed[0]),
            adjust(right, self.trim.saturating_neg(), self.reversed[1]),
        );
        if self.swapped {
            Outputs { left: right, right: left, leds }
        } else {
            Outputs { left, right, leds }
        }
    }

    /// Returns a channel's power after it has moved from `power` toward `wanted` for `elapsed_ms`.
    pub(crate) fn ramp_toward(self, power: i16, wanted: i16, elapsed_ms: u32) -> i16 {
        let ramp = u32::from(self.ramp_ms);
        let max_rise = if elapsed_ms >= ramp {
            FULL_POWER
        } else {
            (elapsed_ms * FULL_POWER as u32 / ramp) as i16
        };
        wanted.clamp(power.min(0) - max_rise, power.max(0) + max_rise)
    }

    pub(crate) fn write(self, writer: &mut Writer<'_>) {
        let flags = u8::from(self.swapped)
            | u8::from(self.reversed[0]) << 1
            | u8::from(self.reversed[1]) << 2;
        writer.put(&[flags, self.trim as u8]).put(&self.ramp_ms.to_le_bytes());
    }

    pub(crate) fn read(reader: &mut Reader<'_>) -> Option<Self> {
        let (flags, trim, ramp_ms) = (reader.byte()?, reader.byte()? as i8, reader.u16()?);
        let motors = Self {
            swapped: flags & 1 != 0,
            reversed: [flags & 2 != 0, flags & 4 != 0],
            trim,
            ramp_ms,
        };
        ((-Self::MAX_TRIM..=Self::MAX_TRIM).contains(&trim) && ramp_ms <= Self::MAX_RAMP_MS)
            .then_some(motors)
    }
}

/// Returns the PWM duties, from 0 to `full_duty`, of an H-bridge's inputs IN1 and IN2. It suits a
/// DRV8833, or a TB6612 whose PWM pin is tied high. The motor brakes while both inputs are high,
/// and braking between pulses keeps its speed proportional to the power.
pub fn bridge_inputs(power: i16, full_duty: u16) -> [u16; 2] {
    let magnitude = u32::from(power.unsigned_abs().min(FULL_POWER as u16));
    let braking = full_duty - (magnitude * u32::from(full_duty) / FULL_POWER as u32) as u16;
    if power >= 0 { [full_duty, braking] } else { [braking, full_duty] }
}
