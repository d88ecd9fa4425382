//! Tells a strategy's author of a mistake or a crash, at its line: `mine.rs:3: warning: what is
//! wrong`.

use std::panic::Location;
use std::sync::{Mutex, PoisonError};

use crate::call_stack;

/// A whole motor command from this size on was meant for another scale, such as 0 to 255.
const WHOLE_COMMAND_LIMIT: f64 = 5.0;
/// So were two commands from this size on that have the same sign.
const COMMAND_PAIR_LIMIT: f64 = 10.0;
/// A shot with at most this fraction of the full charge does next to no damage.
const WEAK_CHARGE: f64 = 0.05;
/// A gun that fills in fewer ticks than this has no charge worth waiting for.
const MIN_FULL_CHARGE: i32 = 20;

/// Returns the character by which botfield knows advice. There is none under a debugger.
pub fn marker() -> Option<String> {
    std::env::var("BOTFIELD_ADVICE_MARKER").ok()
}

/// Returns the start of a message about `location`. If that is in a library, the place is the
/// running calls, in which botfield finds the strategy's line.
fn place(location: &Location<'_>) -> String {
    let sdk_folder = file!().trim_end_matches("advice.rs");
    let is_library = location.file().starts_with(sdk_folder) || location.file().contains("library");
    match marker() {
        Some(marker) if is_library => format!("{marker}@{}", call_stack::here()),
        marker => format!("{}{}:{}", marker.unwrap_or_default(), location.file(), location.line()),
    }
}

/// Warns of a likely mistake at the caller's line, the first time only.
#[track_caller]
pub fn warn(text: &'static str) {
    static GIVEN: Mutex<Vec<&str>> = Mutex::new(Vec::new());
    let mut given = GIVEN.lock().unwrap_or_else(PoisonError::into_inner);
    if !given.contains(&text) {
        given.push(text);
        eprintln!("{}: warning: {text}", place(Location::caller()));
    }
}

/// Warns of motor commands that were meant for another scale. A controller's output may pass 1 too,
/// but is seldom whole.
#[track_caller]
pub fn check_motor_scale(commands: [f64; 2]) {
    let is_whole = |value: &f64| value.abs() >= WHOLE_COMMAND_LIMIT && value.fract() == 0.0;
    let [first, second] = commands;
    if commands.iter().any(is_whole)
        || (first * second > 0.0 && first.abs().min(second.abs()) >= COMMAND_PAIR_LIMIT)
    {
        warn(
            "motor commands run from -1 to 1, so this is cut to full power. Write 1.0 for full \
             speed, and 0.5 for half",
        );
    }
}

fn advice_on_panic(message: &str) -> &'static str {
    const ADVICE: [(&str, &str); 5] = [
        (
            "out of bounds",
            "A list may be empty, and indices start at 0: test its len(), or use get()",
        ),
        ("on a `None` value", "There is nothing here in this tick: use `if let Some(it) = ...`"),
        ("divide by zero", "Test the divisor with `if` first"),
        ("divisor of zero", "Test the divisor with `if` first"),
        ("min > max", "Give clamp() its lower limit first"),
    ];
    ADVICE.iter().find(|(words, _)| message.contains(words)).map_or("", |(_, advice)| advice)
}

/// Makes every way in which a strategy can end report its line.
pub fn report_crashes() {
    // Without botfield's log, Rust's own messages serve better.
    let Some(marker) = marker() else { return };
    std::panic::set_hook(Box::new(|panic| {
        let payload = panic.payload();
        let message = payload.downcast_ref::<String>().map(String::as_str);
        let message = message.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        let place = panic.location().map(place).unwrap_or_default();
        eprintln!("{place}: error: {}. {}", message.replace('\n', " "), advice_on_panic(message));
    }));
    call_stack::report_signals(marker);
}

/// Follows how a duel's strategy uses its guns, for advice at the end of the match.
#[derive(Debug, Clone, Default)]
pub struct GunUse {
    pub has_charged: bool,
    fired_at: Option<String>,
    most_charge: i32,
}

impl GunUse {
    #[track_caller]
    pub fn note_fire(&mut self, charge: i32) {
        if self.fired_at.is_none() || (self.most_charge == 0 && charge > 0) {
            self.fired_at = Some(place(Location::caller()));
        }
        self.most_charge = self.most_charge.max(charge);
    }

    pub fn review(&self, full_charge: i32) {
        let Some(place) = &self.fired_at else { return };
        let is_weak = f64::from(self.most_charge) <= WEAK_CHARGE * f64::from(full_charge);
        if !self.has_charged {
            eprintln!(
                "{place}: warning: fire() did nothing in this match, because the gun was never \
                 charged. Call world.start_charging(me) first, and fire in a later tick"
            );
        } else if full_charge >= MIN_FULL_CHARGE && self.most_charge > 0 && is_weak {
            eprintln!(
                "{place}: warning: this fires as soon as the gun starts to charge, which does next \
                 to no damage. `charge` counts ticks, so wait for it: \
                 `if me.charge > world.rules.full_charge * 9 / 10 {{ world.fire(me) }}`"
            );
        }
    }
}
