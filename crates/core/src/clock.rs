//! Clocks, and a rate limiter for loops that run in real time.

use std::time::{Duration, Instant};

/// A source of time: the wall clock, or a stepped clock that makes a run repeat exactly.
pub trait Clock {
    /// Returns the seconds since the clock started.
    fn now(&self) -> f64;
    /// Returns once [`now`](Self::now) has reached `time`, or at once if it already has.
    fn wait_until(&mut self, time: f64);
    /// Returns whether time passes by itself, also while nothing waits. The default says no.
    fn is_real_time(&self) -> bool {
        false
    }
}

/// A clock that follows real time. Copies share their start, so their readings can be compared.
#[derive(Debug, Clone, Copy)]
pub struct WallClock(Instant);

impl WallClock {
    /// Starts a clock at zero.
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

    fn is_real_time(&self) -> bool {
        true
    }
}

/// Keeps a loop at a fixed rate, without drift.
#[derive(Debug, Clone, Copy, Default)]
pub struct LoopRate {
    /// The time between ticks, in seconds.
    period: f64,
    /// The time at which the last tick was due, in seconds.
    last_tick: f64,
}

impl LoopRate {
    /// The longest stall that is caught up on, in periods. After a longer one the schedule
    /// restarts, since a burst of ticks would only act on stale poses.
    pub const CATCH_UP: f64 = 3.0;

    /// Creates a rate whose first tick is due `period` seconds after `now`.
    pub fn new(period: f64, now: f64) -> Self {
        Self { period, last_tick: now }
    }

    /// Waits until the next tick is due.
    pub fn wait(&mut self, clock: &mut dyn Clock) {
        self.last_tick += self.period;
        if clock.now() > self.last_tick + Self::CATCH_UP * self.period {
            self.last_tick = clock.now();
        }
        clock.wait_until(self.last_tick);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct SteppedClock {
        seconds: f64,
    }

    impl Clock for SteppedClock {
        fn now(&self) -> f64 {
            self.seconds
        }
        fn wait_until(&mut self, time: f64) {
            self.seconds = self.seconds.max(time);
        }
    }

    #[test]
    fn a_short_stall_is_made_up_and_a_long_one_is_not() {
        let mut clock = SteppedClock { seconds: 1.5 };
        let mut rate = LoopRate::new(1.0, 0.0);
        rate.wait(&mut clock);
        rate.wait(&mut clock);
        assert_eq!(clock.seconds, 2.0);
        clock.seconds = 20.5;
        rate.wait(&mut clock);
        rate.wait(&mut clock);
        assert_eq!(clock.seconds, 21.5);
    }
}
