//! The program that is loaded into a Thymio's RAM: a watchdog, and the handler of commands.
//!
//! The host never sets a speed itself. It sends an event, and only this program turns that into
//! motion. So a robot that has lost its watchdog has also lost the means to start moving. The
//! program in turn obeys only once its watchdog has run out, which it does just after the start.

use std::iter::repeat_n;

use super::bytecode::{Assembler, Operator, SMALL_ADDRESSES};
use super::description::Description;
use super::message::{COMMAND_EVENT, REPORT_EVENT};

/// The period of the watchdog's timer, in milliseconds.
const TIMER_PERIOD_MS: u16 = 25;
/// The timer's periods for which a command holds. Fewer stop the robot sooner, but make it stutter
/// when the radio loses several commands in a row.
const COMMAND_PERIODS: u16 = 10;
/// The longest time for which a command holds, in seconds.
pub(crate) const COMMAND_TIMEOUT: f64 = (TIMER_PERIOD_MS * COMMAND_PERIODS) as f64 / 1000.0;

const INIT_EVENT: u16 = 0xFFFF;
const CIRCLE_LEDS: u16 = 8;
const FULL_BRIGHTNESS: u16 = 32;
/// The functions, with their numbers of parameters, of the lights that are switched off. The
/// firmware shows its sensors on them until each is called, and `leds.top` lies under the marker.
const UNUSED_LIGHTS: [(&str, u16); 4] =
    [("leds.top", 3), ("leds.prox.h", 8), ("leds.prox.v", 2), ("leds.temperature", 2)];
/// The words that a command holds: its node, two targets, the LEDs and a sequence number.
const COMMAND_WORDS: u16 = 5;
/// The words that a report holds: the sequence number, whether it is armed, and the battery.
const REPORT_WORDS: u16 = 3;

/// The program for one robot.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Program {
    /// The bytecode. It fits in one message, so a robot gets either all of it or none.
    pub words: Vec<u16>,
    /// The address at which a robot is paused once it has taken the bytecode.
    pub start: u16,
    /// The addresses of the left and the right motor's target.
    pub targets: [u16; 2],
}

impl Program {
    /// Assembles the program for the node with this id and description. The error names what the
    /// node lacks.
    pub fn new(node: u16, description: &Description) -> Result<Self, &'static str> {
        let memory = Memory::new(description)?;
        let timer_event = description.event("timer0").ok_or("timer0")?;
        let mut code = Assembler::new(3);
        // The firmware scans new bytecode from address 15 and may alter an operand that it takes
        // for an instruction. So the program begins with instructions of one word.
        let show_leds = code.subroutine(|code| memory.show_leds(code, description));
        let start = code.handler(INIT_EVENT, |code| memory.on_start(code, description));
        code.handler(timer_event, |code| memory.on_timer(code, show_leds));
        code.handler(COMMAND_EVENT, |code| memory.on_command(code, node, show_leds));
        if code.words.len() > description.header.bytecode_words.into() {
            return Err("room for a program");
        }
        Ok(Self { words: code.words, start, targets: memory.targets })
    }
}

/// The addresses of the firmware's variables, and of the program's own.
struct Memory {
    command: u16,
    targets: [u16; 2],
    timer_period: u16,
    battery_readings: Option<u16>,
    // A report is these three, so they are adjacent.
    sequence: u16,
    is_armed: u16,
    battery: u16,
    periods_left: u16,
    leds: u16,
    /// The first of the circle's eight brightnesses.
    brightness: u16,
}

impl Memory {
    fn new(description: &Description) -> Result<Self, &'static str> {
        let find = |name, words| description.variable(name, words).ok_or(name);
        let targets = [find("motor.left.target", 1)?, find("motor.right.target", 1)?];
        let free = description.first_free_address();
        let [sequence, is_armed, battery, periods_left, leds, brightness] =
            std::array::from_fn(|index| free.saturating_add(index as u16));
        let end = brightness.saturating_add(CIRCLE_LEDS);
        if end > description.header.variable_words.min(SMALL_ADDRESSES) {
            return Err("room for variables");
        }
        Ok(Self {
            command: find("event.args", COMMAND_WORDS)?,
            targets,
            timer_period: find("timer.period", 1)?,
            battery_readings: description.variable("_vbat", 2),
            sequence,
            is_armed,
            battery,
            periods_left,
            leds,
            brightness,
        })
    }

    /// Lights one LED of the circle for each bit of `leds`, clockwise from the front.
    fn show_leds(&self, code: &mut Assembler, description: &Description) {
        let Some(circle) = description.function("leds.circle", CIRCLE_LEDS) else { return };
        for bit in 0..CIRCLE_LEDS {
            code.load(self.leds).push(bit).apply(Operator::ShiftRight);
            code.push(1).apply(Operator::BitAnd).push(FULL_BRIGHTNESS).apply(Operator::Multiply);
            code.store(self.brightness + bit);
        }
        code.call_native(circle, self.brightness..self.brightness + CIRCLE_LEDS);
    }

    /// Starts the watchdog with no time left, so that its first period stops the motors and arms it.
    fn on_start(&self, code: &mut Assembler, description: &Description) {
        // Firmware before 10 keeps the variables of the previous program.
        for address in [self.is_armed, self.battery, self.periods_left, self.leds] {
            code.push(0).store(address);
        }
        code.push(TIMER_PERIOD_MS).store(self.timer_period);
        for (name, parameters) in UNUSED_LIGHTS {
            if let Some(id) = description.function(name, parameters) {
                code.call_native(id, repeat_n(self.leds, parameters.into()));
            }
        }
    }

    fn on_timer(&self, code: &mut Assembler, show_leds: u16) {
        code.load(self.periods_left).push(0).only_if(Operator::Greater, |code| {
            code.load(self.periods_left).push(1).apply(Operator::Subtract).store(self.periods_left);
        });
        code.load(self.periods_left).push(0).only_if(Operator::Equal, |code| {
            for address in [self.targets[0], self.targets[1], self.leds] {
                code.push(0).store(address);
            }
            code.push(1).store(self.is_armed);
            code.call(show_leds);
        });
    }

    fn on_command(&self, code: &mut Assembler, node: u16, show_leds: u16) {
        let [addressee, left, right, leds, sequence] =
            std::array::from_fn(|index| self.command + index as u16);
        // Every robot on a dongle gets every event.
        code.load(addressee).push(node).only_if(Operator::Equal, |code| {
            code.load(self.is_armed).push(1).only_if(Operator::Equal, |code| {
                // Setting the same period doesn't restart the timer, but undoes any change to it.
                code.push(TIMER_PERIOD_MS).store(self.timer_period);
                code.push(COMMAND_PERIODS).store(self.periods_left);
                code.load(left).store(self.targets[0]).load(right).store(self.targets[1]);
                code.load(leds).store(self.leds).call(show_leds);
            });
            // The firmware waits, with the watchdog held up, while its outgoing buffer is full. So
            // the program speaks only when asked, and a dead host can't fill that buffer.
            code.load(sequence).push(0).only_if(Operator::NotEqual, |code| {
                code.load(sequence).store(self.sequence);
                if let Some(readings) = self.battery_readings {
                    code.load(readings).load(readings + 1).apply(Operator::Add).store(self.battery);
                }
                code.emit(REPORT_EVENT, self.sequence, REPORT_WORDS);
            });
        });
    }
}
