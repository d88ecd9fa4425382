//! Drives the motors through an Arduino Motor Shield R3, and the LEDs through a 74HC595 shift
//! register.
//!
//! On the shield, a channel's PWM pin is the L298's enable, its direction pin is one input, and the
//! other input is the XNOR of its direction and brake pins. A motor coasts whenever the enable is
//! low, so that stays high, and the pulses go to the brake pin. No timer output reaches channel B's
//! brake pin, so timer 2's interrupts make the pulses of both channels.
//!
//! A shield whose brake jumpers are cut, or a copy with no brakes, would then run at full power for
//! ever. On such a shield the timer pulses the enable pin, and the motors coast between pulses.

use botfield_firmware_core::{FULL_POWER, Outputs};

use crate::atmega328p::{
    DDRB, DDRD, GPIOR0, OCR2A, OCR2B, PINB, PORTB, PORTD, Register, TCCR2A, TCCR2B, TIMSK2,
};

/// The battery's divider is on pin A2, because the shield has its current sensors on A0 and A1.
pub const BATTERY_CHANNEL: u8 = 2;

// These bits of port B are the pins D8, D9, D11, D12 and D13.
const BRAKE_B: u8 = 1 << 0;
const BRAKE_A: u8 = 1 << 1;
const ENABLE_B: u8 = 1 << 3;
const DIRECTION_A: u8 = 1 << 4;
const DIRECTION_B: u8 = 1 << 5;
// These bits of port D are the pins D2, D3, D4 and D7.
const LED_LATCH: u8 = 1 << 2;
const ENABLE_A: u8 = 1 << 3;
const LED_DATA: u8 = 1 << 4;
const LED_CLOCK: u8 = 1 << 7;

const FAST_PWM: u8 = 0b11;
/// This prescaler gives a PWM frequency of 16 MHz / 8 / 256, which is 7.8 kHz.
const CLOCK_BY_8: u8 = 0b010;
const OVERFLOW_INTERRUPT: u8 = 1 << 0;
/// The number of timer steps in one PWM period.
const PERIOD_STEPS: u16 = 256;
/// The fewest steps of braking that two interrupts can make. Any less becomes full power.
const SHORTEST_BRAKING: u16 = 3;

/// The pins and timer registers of one of the shield's motor channels.
struct Channel {
    /// The direction pin's bit in port B.
    direction: u8,
    /// The enable pin's port and bit.
    enable: (Register, u8),
    /// The brake pin's bit in port B. The same bit in `GPIOR0` keeps the brake off, for full power.
    brake: u8,
    compare: Register,
    compare_interrupt: u8,
    /// The bit of `TCCR2A` that connects the enable pin to the timer.
    timer_output_bit: u8,
}

// Timer 2's output B is the shield's channel A, and the other way round.
const CHANNEL_A: Channel = Channel {
    direction: DIRECTION_A,
    enable: (PORTD, ENABLE_A),
    brake: BRAKE_A,
    compare: OCR2B,
    compare_interrupt: 1 << 2,
    timer_output_bit: 1 << 5,
};
const CHANNEL_B: Channel = Channel {
    direction: DIRECTION_B,
    enable: (PORTB, ENABLE_B),
    brake: BRAKE_B,
    compare: OCR2A,
    compare_interrupt: 1 << 1,
    timer_output_bit: 1 << 7,
};

// A channel's compare match releases its brake, and the overflow applies both. Of interrupts that
// wait together the overflow runs last, so a delay can lose a pulse but never stretch it to a period.
// The handlers save no registers, and take about a microsecond.
// PORTB is at I/O address 0x05, and GPIOR0 at 0x1e.
core::arch::global_asm!(
    ".section .text.pulses",
    ".global __vector_7, __vector_8, __vector_9",
    "__vector_7:",
    "cbi 0x05, 0",
    "reti",
    "__vector_8:",
    "cbi 0x05, 1",
    "reti",
    "__vector_9:",
    "sbis 0x1e, 0",
    "sbi 0x05, 0",
    "sbis 0x1e, 1",
    "sbi 0x05, 1",
    "reti",
);

/// Detects whether the shield has brakes, and sets up the pins and timer 2 to suit.
pub fn init() {
    // The shield's resistors hold its brake inputs low, even against the chip's pull-ups.
    PORTB.set(BRAKE_A | BRAKE_B);
    DDRD.set(ENABLE_A | LED_LATCH | LED_DATA | LED_CLOCK);
    // Clearing the LEDs also gives the brake pins time to settle before they are read.
    set_leds(0);
    let has_brakes = PINB.get() & (BRAKE_A | BRAKE_B) == 0;
    PORTB.set_bits(BRAKE_A | BRAKE_B, has_brakes);
    DDRB.set(BRAKE_A | BRAKE_B | ENABLE_B | DIRECTION_A | DIRECTION_B);
    TCCR2A.set(FAST_PWM);
    TCCR2B.set(CLOCK_BY_8);
    TIMSK2.set_bits(OVERFLOW_INTERRUPT, has_brakes);
    CHANNEL_A.hold_enable(has_brakes);
    CHANNEL_B.hold_enable(has_brakes);
}

/// Returns what [`init`] detected. It enables the overflow interrupt only if there are brakes.
fn has_brakes() -> bool {
    TIMSK2.get() & OVERFLOW_INTERRUPT != 0
}

/// Sets both motors and the LEDs.
pub fn set_outputs(Outputs { left, right, leds }: Outputs) {
    CHANNEL_A.drive(left);
    CHANNEL_B.drive(right);
    // Motors make noise on the wires, so the LEDs are written afresh every time.
    set_leds(leds);
}

impl Channel {
    fn drive(&self, power: i16) {
        let steps =
            (u32::from(power.unsigned_abs()) * u32::from(PERIOD_STEPS) / FULL_POWER as u32) as u16;
        // Stopping must not kick the motor the other way first.
        if power != 0 {
            PORTB.set_bits(self.direction, power > 0);
        }
        if has_brakes() { self.pulse_brake(steps) } else { self.pulse_enable(steps) }
    }

    fn pulse_brake(&self, steps: u16) {
        let braking = PERIOD_STEPS.saturating_sub(steps);
        // A compare interrupt comes one step later than its register says.
        self.compare.set(braking.saturating_sub(1) as u8);
        TIMSK2.set_bits(self.compare_interrupt, steps > 0);
        GPIOR0.set_bits(self.brake, braking < SHORTEST_BRAKING);
    }

    fn pulse_enable(&self, steps: u16) {
        // The timer holds the pin high for one step more than its register says. At zero and at
        // full power, the port holds the pin instead.
        self.compare.set(steps.saturating_sub(1) as u8);
        let is_pulsed = (1..PERIOD_STEPS).contains(&steps);
        TCCR2A.set_bits(self.timer_output_bit, is_pulsed);
        if !is_pulsed {
            self.hold_enable(steps > 0);
        }
    }

    fn hold_enable(&self, level: bool) {
        self.enable.0.set_bits(self.enable.1, level);
    }
}

/// Shifts out the LEDs' bits, so that bit 0 ends on the 74HC595's output QA.
fn set_leds(leds: u8) {
    let pulse = |pin| [true, false].map(|level| PORTD.set_bits(pin, level));
    for bit in (0..8).rev() {
        PORTD.set_bits(LED_DATA, leds >> bit & 1 == 1);
        pulse(LED_CLOCK);
    }
    pulse(LED_LATCH);
}
