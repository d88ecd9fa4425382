//! Time, for the few parts that wait.

use std::time::{Duration, Instant};

/// Seconds since some start: the wall's, or a stepped one that makes a run repeat exactly.
pub trait Clock {
    fn now(&self) -> f64;
    fn wait_until(&mut self, time: f64);
}

/// Real time. Copies share their start, so their readings can be compared.
#[derive(Debug, Clone, Copy)]
pub struct WallClock(Instant);

impl WallClock {
    pub fn start() -> Self {
        Self(Instant::now())
    }
}

impl Clock for WallClock {
    fn now(&self) -> f64 {
        self.0.elapsed().as_secs_f64()
    }

    fn wait_until(&mut self, time: f64) {
        if let Ok(wait) = Duration::try_from_secs_f64(time - self.now()) {
            std::thread::sleep(wait);
        }
    }
}

/// Beats at a steady rate, without drift.
#[derive(Debug, Clone, Copy, Default)]
pub struct LoopRate {
    period: f64,
    last_beat: f64,
}

impl LoopRate {
    /// A stall of up to this many beats is made up; after a longer one the beat starts afresh,
    /// since a burst of ticks on stale poses would help no one.
    pub const CATCH_UP: f64 = 3.0;

    pub fn new(period: f64, now: f64) -> Self {
        Self { period, last_beat: now }
    }

    pub fn wait(&mut self, clock: &mut dyn Clock) {
        self.last_beat += self.period;
        if clock.now() > self.last_beat + Self::CATCH_UP * self.period {
            self.last_beat = clock.now();
        }
        clock.wait_until(self.last_beat);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Stepped(f64);

    impl Clock for Stepped {
        fn now(&self) -> f64 {
            self.0
        }
        fn wait_until(&mut self, time: f64) {
            self.0 = self.0.max(time);
        }
    }

    #[test]
    fn a_short_stall_is_made_up_and_a_long_one_is_not() {
        let (mut clock, mut beat) = (Stepped(1.5), LoopRate::new(1.0, 0.0));
        beat.wait(&mut clock);
        beat.wait(&mut clock);
        assert_eq!(clock.0, 2.0);
        clock.0 = 20.5;
        beat.wait(&mut clock);
        beat.wait(&mut clock);
        assert_eq!(clock.0, 21.5);
    }
}
