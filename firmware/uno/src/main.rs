//! A robot on an Arduino Uno. `docs/organiser/building.md` has its wiring.

#![no_std]
#![no_main]
#![feature(abi_avr_interrupt, asm_experimental_arch)]

mod board;
mod chip;

use botfield_firmware_core::{Board, Outputs, Robot, Settings, battery_millivolts};

#[unsafe(no_mangle)]
extern "C" fn main() -> ! {
    board::start();
    chip::start();
    let mut robot = Robot::new(Board::Uno, 0, Settings::from_stored(&chip::load()));
    loop {
        chip::feed_watchdog();
        // One frame at most to a round, so that a flood of them can't keep the motors from stopping.
        let reply = core::iter::from_fn(chip::next_byte)
            .take(32)
            .find_map(|byte| robot.receive(byte, chip::now_ms()));
        board::set(robot.outputs(chip::now_ms()));
        if let Some(stored) = robot.take_unsaved() {
            chip::store(&stored);
        }
        if let Some(pin_mv) = chip::measure(board::BATTERY_CHANNEL) {
            robot.sensors.battery_mv = battery_millivolts(pin_mv);
        }
        match reply {
            Some(frame) => chip::send(frame.bytes()),
            None => chip::doze(),
        }
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    board::set(Outputs::default());
    // The watchdog starts it again.
    loop {
        chip::doze();
    }
}
