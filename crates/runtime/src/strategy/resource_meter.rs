//! Checks a strategy's time and memory against its limits. It does no I/O.
//!
//! A move, which is the strategy's answer to one tick, is charged its CPU time. A second, looser
//! limit catches a strategy that sleeps or blocks. It applies to *stall time*: the time that the
//! match waited for the strategy, less the time that the strategy waited for a core.

use botfield_core::{Fault, Limits, Overrun, Usage, Verdict};

use super::os::ResourceSample;

/// How much more stall time than CPU time is allowed, in seconds.
const STALL_GRACE: f64 = 2.0;
/// The limit on average stall time, as a multiple of the limit on average CPU time. Only Linux can
/// tell the computer's load from the strategy's own sleep, so the limit is looser elsewhere.
const STALL_FACTOR: f64 = if cfg!(target_os = "linux") { 5.0 } else { 25.0 };

/// The CPU time and stall time since launch, in seconds.
#[derive(Debug, Clone, Copy, Default)]
struct TimeSpent {
    cpu: f64,
    stalled: f64,
}

/// The number of moves made at some moment, and the time spent until then.
#[derive(Debug, Clone, Copy, Default)]
struct Checkpoint {
    moves: u32,
    spent: TimeSpent,
}

/// Accounts for one strategy's resource use during a match.
#[derive(Debug, Clone)]
pub(super) struct ResourceMeter {
    /// The limits in seconds and MiB. `start` is for starting up, and `any_move` for a single move.
    /// `any_move` is also how far the moves may exceed `average_move` in total.
    limits: Limits,
    /// The highest readings so far, or `None` if the strategy's process can't be measured.
    sample: Option<ResourceSample>,
    /// How long the match has waited for the strategy in all, in seconds.
    waited: f64,
    /// The time spent before the strategy last began to start.
    at_start: TimeSpent,
    /// The time spent before the first move, or `None` until that move begins.
    at_ready: Option<TimeSpent>,
    /// The time spent before the current move.
    at_move: TimeSpent,
    moves: u32,
    /// The last two checkpoints, which are taken when the move count is a power of two. The recent
    /// cost of a move is measured from the earlier, so a costly start doesn't count toward it.
    checkpoints: [Checkpoint; 2],
}

impl ResourceMeter {
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            sample: None,
            waited: 0.0,
            at_start: TimeSpent::default(),
            at_ready: None,
            at_move: TimeSpent::default(),
            moves: 0,
            checkpoints: Default::default(),
        }
    }

    /// Takes a new sample. The highest readings are kept, because a process that exits drops out of
    /// later samples.
    pub fn record(&mut self, new: ResourceSample) {
        let old = self.sample.unwrap_or(new);
        self.sample = Some(ResourceSample {
            cpu: old.cpu.max(new.cpu),
            run_queue_wait: old.run_queue_wait.max(new.run_queue_wait),
            memory: old.memory.max(new.memory),
        });
    }

    /// Begins another match in the same process, with the time to start and no credit from before.
    pub fn start_again(&mut self) {
        *self = Self {
            sample: self.sample,
            waited: self.waited,
            at_start: self.spent(),
            ..Self::new(self.limits)
        };
    }

    pub fn add_wait(&mut self, seconds: f64) {
        self.waited += seconds;
    }

    pub fn begin_move(&mut self) {
        self.at_move = self.spent();
        self.at_ready.get_or_insert(self.at_move);
        if self.moves == 0 || self.moves.is_power_of_two() {
            self.checkpoints =
                [self.checkpoints[1], Checkpoint { moves: self.moves, spent: self.at_move }];
        }
        self.moves += 1;
    }

    fn spent(&self) -> TimeSpent {
        let ResourceSample { cpu, run_queue_wait, .. } = self.sample.unwrap_or_default();
        TimeSpent { cpu, stalled: self.waited - run_queue_wait }
    }

    pub fn usage(&self) -> Option<Usage> {
        let sample = self.sample?;
        let at_ready = self.at_ready?;
        Some(Usage {
            average_move: (sample.cpu - at_ready.cpu) / f64::from(self.moves),
            memory: sample.memory,
            exited_by_itself: false,
            overrun: self.predict_overrun(at_ready),
        })
    }

    /// Predicts the move at which the strategy will exceed a limit on its average, if it will.
    fn predict_overrun(&self, at_ready: TimeSpent) -> Option<Overrun> {
        let Limits { average_move, any_move, .. } = self.limits;
        let now = self.spent();
        let checkpoint = Some(self.checkpoints[0]).filter(|checkpoint| checkpoint.moves > 0)?;
        let moves = f64::from(self.moves);
        let recent_moves = f64::from(self.moves - checkpoint.moves);
        // The budget is `overdraft`, plus `limit` for each move. Moves that cost more than `limit`
        // use up what is left of it at a steady rate.
        let predict = |seconds: fn(TimeSpent) -> f64, limit: f64, overdraft: f64| {
            let move_time = (seconds(now) - seconds(checkpoint.spent)) / recent_moves;
            let left = overdraft + limit * moves - (seconds(now) - seconds(at_ready));
            (move_time > limit).then(|| Overrun {
                at_move: moves + left / (move_time - limit),
                move_time,
                limit,
                is_cpu: false,
            })
        };
        let cpu_overrun = predict(|spent| spent.cpu, average_move, any_move)
            .map(|overrun| Overrun { is_cpu: true, ..overrun });
        let stall_overrun =
            predict(|spent| spent.stalled, STALL_FACTOR * average_move, any_move + STALL_GRACE);
        cpu_overrun.into_iter().chain(stall_overrun).min_by(|a, b| a.at_move.total_cmp(&b.at_move))
    }

    /// Fails if the strategy has exceeded a limit.
    pub fn check_limits(&self) -> Result<(), Fault> {
        let Limits { start, average_move, any_move, memory } = self.limits;
        let now = self.spent();
        let fail = |verdict, detail: String| Err(Fault::new(verdict, detail));
        if self.sample.is_some_and(|sample| sample.memory > memory) {
            return fail(Verdict::Memory, format!("it used over {memory} MiB of memory"));
        }
        let Some(at_ready) = self.at_ready else {
            let is_late = now.cpu - self.at_start.cpu > start
                || now.stalled - self.at_start.stalled > start + STALL_GRACE;
            return if is_late {
                fail(Verdict::NoStart, format!("it wasn't ready within {start} s"))
            } else {
                Ok(())
            };
        };
        let allowance = average_move * f64::from(self.moves);
        let average_ms = average_move * 1000.0;
        if now.cpu - self.at_move.cpu > any_move {
            fail(Verdict::Timeout, format!("one move took over {any_move} s of CPU"))
        } else if now.cpu - at_ready.cpu > any_move + allowance {
            fail(Verdict::Timeout, format!("its moves took over {average_ms} ms of CPU on average"))
        } else if now.stalled - self.at_move.stalled > any_move + STALL_GRACE {
            fail(Verdict::Timeout, format!("no reply came within {} s", any_move + STALL_GRACE))
        } else if self.sample.is_some()
            && now.stalled - at_ready.stalled > any_move + STALL_GRACE + STALL_FACTOR * allowance
        {
            fail(
                Verdict::Timeout,
                format!("its replies took over {} ms on average", STALL_FACTOR * average_ms),
            )
        } else {
            Ok(())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the move at which a strategy fails and why, if each move spends this many seconds on
    /// the CPU, waiting for a core, and asleep. Starting takes 9 s of CPU.
    fn fails_at(cpu: f64, run_queue_wait: f64, asleep: f64) -> Option<(u32, String)> {
        let mut meter = ResourceMeter::new(Limits {
            start: 10.0,
            average_move: 0.01,
            any_move: 1.0,
            memory: 256.0,
        });
        meter.record(ResourceSample { cpu: 9.0, run_queue_wait: 0.0, memory: 20.0 });
        assert_eq!(meter.check_limits(), Ok(()));
        (1..=6000).find_map(|moves| {
            meter.begin_move();
            meter.add_wait(cpu + run_queue_wait + asleep);
            meter.record(ResourceSample {
                cpu: 9.0 + cpu * f64::from(moves),
                run_queue_wait: run_queue_wait * f64::from(moves),
                memory: 20.0,
            });
            meter.check_limits().err().map(|fault| (moves, fault.detail))
        })
    }

    #[test]
    fn a_move_is_charged_its_cpu_time_and_never_the_hosts_load() {
        assert_eq!(fails_at(0.0099, 30.0, 0.0), None);
        assert_eq!(fails_at(1.1, 0.0, 0.0), Some((1, "one move took over 1 s of CPU".into())));
        // Each move is 30 ms over the average, so the 34th uses up the overdraft of 1 s.
        let slow = Some((34, "its moves took over 10 ms of CPU on average".into()));
        assert_eq!([fails_at(0.04, 0.0, 0.0), fails_at(0.04, 5.0, 0.0)], [slow.clone(), slow]);
    }

    /// Returns the move at which a timeout is predicted after 100 moves, if each costs this many
    /// seconds and the first costs `extra` more.
    fn predicted_timeout(cpu: f64, asleep: f64, extra: f64) -> Option<u32> {
        let mut meter = ResourceMeter::new(Limits::default());
        for moves in 1..=100 {
            meter.begin_move();
            meter.add_wait(cpu + asleep);
            meter.record(ResourceSample {
                cpu: extra + cpu * f64::from(moves),
                run_queue_wait: 0.0,
                memory: 20.0,
            });
        }
        meter.usage().unwrap().overrun.map(|overrun| overrun.at_move.ceil() as u32)
    }

    #[test]
    fn a_timeout_is_predicted_at_the_right_move_and_not_from_a_costly_start() {
        // Each case is a little over the default limit on the average, which is 10 ms of CPU.
        for (cpu, asleep) in [(0.0147, 0.0), (0.0103, 0.0), (0.0, STALL_FACTOR * 0.0117)] {
            assert_eq!(
                predicted_timeout(cpu, asleep, 0.0),
                Some(fails_at(cpu, 0.0, asleep).unwrap().0)
            );
        }
        assert_eq!(predicted_timeout(0.009, 0.0, 0.95), None);
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn the_stall_limit_ends_a_strategy_that_sleeps() {
        assert_eq!(fails_at(0.0, 0.0, 0.04), None);
        assert_eq!(fails_at(0.0, 0.0, 3.1), Some((1, "no reply came within 3 s".into())));
        assert_eq!(
            fails_at(0.0, 0.0, 1.0),
            Some((4, "its replies took over 50 ms on average".into()))
        );
    }
}
