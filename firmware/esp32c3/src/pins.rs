//! Drives the output pins: PWM to a TB6612 or DRV8833 motor driver, and the LEDs through a 74HC595
//! shift register.

use botfield_firmware_core::{Outputs, bridge_inputs};
use embedded_hal::pwm::SetDutyCycle;
use esp_hal::gpio::{AnyPin, DriveMode, Level, Output, OutputConfig};
use esp_hal::ledc::channel::{self, Channel, ChannelIFace};
use esp_hal::ledc::timer::{self, Timer, TimerIFace};
use esp_hal::ledc::{LSGlobalClkSource, Ledc, LowSpeed};
use esp_hal::time::Rate;

/// Sets up the motors' PWM timer at 20 kHz, which is inaudible and which both drivers can switch.
pub fn pwm_timer<'a>(ledc: &mut Ledc<'a>) -> Timer<'a, LowSpeed> {
    ledc.set_global_slow_clock(LSGlobalClkSource::APBClk);
    let (mut timer, duty) = (ledc.timer(timer::Number::Timer0), timer::config::Duty::Duty10Bit);
    let config = timer::config::Config {
        duty,
        clock_source: timer::LSClockSource::APBClk,
        frequency: Rate::from_khz(20),
    };
    timer.configure(config).expect("80 MHz divides into 1024 steps at 20 kHz");
    timer
}

/// The pins of the motor driver and of the LEDs' shift register.
pub struct Pins<'a> {
    motors: [Channel<'a, LowSpeed>; 4],
    leds: [Output<'a>; 3],
}

impl<'a> Pins<'a> {
    /// Configures the pins. `motors` are the driver's AIN1, AIN2, BIN1 and BIN2. `leds` are the
    /// shift register's data, clock and latch.
    pub fn new(
        ledc: &Ledc<'a>,
        timer: &'a Timer<'a, LowSpeed>,
        motors: [AnyPin<'a>; 4],
        leds: [AnyPin<'a>; 3],
    ) -> Self {
        use channel::Number::{Channel0, Channel1, Channel2, Channel3};
        let mut numbers = [Channel0, Channel1, Channel2, Channel3].into_iter();
        let motors = motors.map(|pin| {
            let mut channel = ledc.channel(numbers.next().expect("each pin has a channel"), pin);
            let config =
                channel::config::Config { timer, duty_pct: 0, drive_mode: DriveMode::PushPull };
            channel.configure(config).expect("the timer is configured");
            channel
        });
        Self { motors, leds: leds.map(|pin| Output::new(pin, Level::Low, OutputConfig::default())) }
    }

    /// Sets both motors' PWM duties, and shifts out the LEDs.
    pub fn set(&mut self, Outputs { left, right, leds }: Outputs) {
        let duties =
            [left, right].map(|power| bridge_inputs(power, self.motors[0].max_duty_cycle()));
        for (channel, duty) in self.motors.iter_mut().zip(duties.as_flattened()) {
            let _ = channel.set_duty_cycle(*duty);
        }
        let [data, clock, latch] = &mut self.leds;
        // A 74HC595 at 3.3 V needs pulses of up to 80 ns, which two writes in a row may not give.
        let pulse = |pin: &mut Output<'_>| {
            for level in [Level::High, Level::Low] {
                esp_hal::delay::Delay::new().delay_micros(1);
                pin.set_level(level);
            }
        };
        for bit in (0..8).rev() {
            data.set_level((leds >> bit & 1 == 1).into());
            pulse(clock);
        }
        pulse(latch);
    }
}
