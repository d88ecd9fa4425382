//! The firmware of a robot on an Arduino Uno. Its main loop passes serial bytes to the robot, and
//! sets the motors and LEDs. `docs/organiser/building.md` has the wiring.

#![no_std]
#![no_main]
#![feature(abi_avr_interrupt, asm_experimental_arch)]

mod atmega328p;
mod shield;

use botfield_firmware_core::{BoardKind, Firmware, Outputs, RobotSettings, battery_millivolts};

#[unsafe(no_mangle)]
extern "C" fn main() -> ! {
    shield::init();
    atmega328p::init();
    let mut robot =
        Firmware::new(BoardKind::Uno, 0, RobotSettings::from_stored(&atmega328p::read_eeprom()));
    loop {
        atmega328p::feed_watchdog();
        // Each pass handles at most one frame, so that a flood can't keep the motors from stopping.
        let reply = core::iter::from_fn(atmega328p::serial_read)
            .take(32)
            .find_map(|byte| robot.receive(byte, atmega328p::now_ms()));
        shield::set_outputs(robot.outputs(atmega328p::now_ms()));
        if let Some(settings_bytes) = robot.take_unsaved() {
            atmega328p::write_eeprom(&settings_bytes);
        }
        if let Some(pin_mv) = atmega328p::read_adc_millivolts(shield::BATTERY_CHANNEL) {
            robot.sensors.battery_mv = battery_millivolts(pin_mv);
        }
        match reply {
            Some(frame) => atmega328p::serial_write(frame.bytes()),
            None => atmega328p::sleep_until_event(),
        }
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    shield::set_outputs(Outputs::default());
    // The watchdog is no longer fed, so it restarts the chip.
    loop {
        atmega328p::sleep_until_event();
    }
}
