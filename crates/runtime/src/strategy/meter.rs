//! Holds a strategy to its limits. It does no I/O.
//!
//! A move is charged its CPU time. The backstop, for a strategy that sleeps or blocks, counts the
//! time that it was waited for, less the time that it spent waiting for a core.

use botfield_core::{Fault, Limits, Overrun, Usage, Verdict};

use super::os::Sample;

/// Seconds by which the backstop is more generous than the limit that it backs.
const GRACE: f64 = 2.0;
/// How many times its average move a strategy may keep the match waiting, on average. Only Linux
/// tells the host's load from the strategy's own sleep, so elsewhere there is more room.
const STALL_FACTOR: f64 = if cfg!(target_os = "linux") { 5.0 } else { 25.0 };

/// Seconds since launch.
#[derive(Debug, Clone, Copy, Default)]
struct Spent {
    cpu: f64,
    stalled: f64,
}

#[derive(Debug, Clone)]
pub(super) struct Meter {
    limits: Limits,
    /// None for a strategy whose process can't be measured.
    sample: Option<Sample>,
    waited: f64,
    /// Until it is ready, there is none.
    at_ready: Option<Spent>,
    at_move: Spent,
    moves: u32,
    /// The moves made and what they had cost, at the last two powers of two. The pace is measured from
    /// the earlier, so that a costly start doesn't count toward it.
    marks: [(u32, Spent); 2],
}

impl Meter {
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            sample: None,
            waited: 0.0,
            at_ready: None,
            at_move: Spent::default(),
            moves: 0,
            marks: Default::default(),
        }
    }

    /// Processes that have ended take their figures with them, so none is allowed to fall.
    pub fn record(&mut self, new: Sample) {
        let old = self.sample.unwrap_or(new);
        self.sample = Some(Sample {
            cpu: old.cpu.max(new.cpu),
            queued: old.queued.max(new.queued),
            memory: old.memory.max(new.memory),
        });
    }

    pub fn add_wait(&mut self, seconds: f64) {
        self.waited += seconds;
    }

    pub fn begin_move(&mut self) {
        self.at_move = self.spent();
        self.at_ready.get_or_insert(self.at_move);
        if self.moves == 0 || self.moves.is_power_of_two() {
            self.marks = [self.marks[1], (self.moves, self.at_move)];
        }
        self.moves += 1;
    }

    fn spent(&self) -> Spent {
        let Sample { cpu, queued, .. } = self.sample.unwrap_or_default();
        Spent { cpu, stalled: self.waited - queued }
    }

    pub fn usage(&self) -> Option<Usage> {
        let (sample, at_ready) = (self.sample?, self.at_ready?);
        Some(Usage {
            average_move: (sample.cpu - at_ready.cpu) / f64::from(self.moves),
            memory: sample.memory,
            left_by_itself: false,
            overrun: self.overrun(at_ready),
        })
    }

    fn overrun(&self, at_ready: Spent) -> Option<Overrun> {
        let (Limits { average_move, any_move, .. }, now) = (self.limits, self.spent());
        let (marked, at_mark) = Some(self.marks[0]).filter(|(marked, _)| *marked > 0)?;
        let (moves, recent_moves) = (f64::from(self.moves), f64::from(self.moves - marked));
        let foresee = |is_cpu, seconds: fn(Spent) -> f64, limit: f64, head_start: f64| {
            let pace = (seconds(now) - seconds(at_mark)) / recent_moves;
            let left = head_start + limit * moves - (seconds(now) - seconds(at_ready));
            (pace > limit).then(|| Overrun {
                at_move: moves + left / (pace - limit),
                pace,
                limit,
                is_cpu,
            })
        };
        let of_cpu = foresee(true, |spent| spent.cpu, average_move, any_move);
        let of_waiting =
            foresee(false, |spent| spent.stalled, STALL_FACTOR * average_move, any_move + GRACE);
        of_cpu.into_iter().chain(of_waiting).min_by(|a, b| a.at_move.total_cmp(&b.at_move))
    }

    pub fn judge(&self) -> Result<(), Fault> {
        let (Limits { start, average_move, any_move, memory }, now) = (self.limits, self.spent());
        let fail = |verdict, detail: String| Err(Fault::new(verdict, detail));
        if self.sample.is_some_and(|sample| sample.memory > memory) {
            return fail(Verdict::Memory, format!("it used over {memory} MiB of memory"));
        }
        let Some(at_ready) = self.at_ready else {
            let is_late = now.cpu > start || now.stalled > start + GRACE;
            return if is_late {
                fail(Verdict::NoStart, format!("it wasn't ready within {start} s"))
            } else {
                Ok(())
            };
        };
        let (earned, average_ms) = (average_move * f64::from(self.moves), average_move * 1000.0);
        if now.cpu - self.at_move.cpu > any_move {
            fail(Verdict::Timeout, format!("one move took over {any_move} s of CPU"))
        } else if now.cpu - at_ready.cpu > any_move + earned {
            fail(Verdict::Timeout, format!("its moves took over {average_ms} ms of CPU on average"))
        } else if now.stalled - self.at_move.stalled > any_move + GRACE {
            fail(Verdict::Timeout, format!("no reply came within {} s", any_move + GRACE))
        } else if self.sample.is_some()
            && now.stalled - at_ready.stalled > any_move + GRACE + STALL_FACTOR * earned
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

    /// The move at which a strategy fails, if each costs this much. Starting takes 9 s of CPU.
    fn fails_at(cpu: f64, queued: f64, asleep: f64) -> Option<(u32, String)> {
        let mut meter =
            Meter::new(Limits { start: 10.0, average_move: 0.01, any_move: 1.0, memory: 256.0 });
        meter.record(Sample { cpu: 9.0, queued: 0.0, memory: 20.0 });
        assert_eq!(meter.judge(), Ok(()));
        (1..=6000).find_map(|moves| {
            meter.begin_move();
            meter.add_wait(cpu + queued + asleep);
            meter.record(Sample {
                cpu: 9.0 + cpu * f64::from(moves),
                queued: queued * f64::from(moves),
                memory: 20.0,
            });
            meter.judge().err().map(|fault| (moves, fault.detail))
        })
    }

    #[test]
    fn a_move_is_charged_its_cpu_time_and_never_the_hosts_load() {
        assert_eq!(fails_at(0.0099, 30.0, 0.0), None);
        assert_eq!(fails_at(1.1, 0.0, 0.0), Some((1, "one move took over 1 s of CPU".into())));
        let slow = Some((34, "its moves took over 10 ms of CPU on average".into()));
        assert_eq!([fails_at(0.04, 0.0, 0.0), fails_at(0.04, 5.0, 0.0)], [slow.clone(), slow]);
    }

    /// The move at which a timeout is foreseen after 100, if each costs this much and the first `extra`.
    fn foreseen_at(cpu: f64, asleep: f64, extra: f64) -> Option<u32> {
        let mut meter = Meter::new(Limits::default());
        for moves in 1..=100 {
            meter.begin_move();
            meter.add_wait(cpu + asleep);
            meter.record(Sample { cpu: extra + cpu * f64::from(moves), queued: 0.0, memory: 20.0 });
        }
        meter.usage().unwrap().overrun.map(|overrun| overrun.at_move.ceil() as u32)
    }

    #[test]
    fn a_timeout_is_foreseen_at_the_move_at_which_it_comes_and_a_costly_start_foretells_none() {
        for (cpu, asleep) in [(0.0147, 0.0), (0.0103, 0.0), (0.0, STALL_FACTOR * 0.0117)] {
            assert_eq!(foreseen_at(cpu, asleep, 0.0), Some(fails_at(cpu, 0.0, asleep).unwrap().0));
        }
        assert_eq!(foreseen_at(0.009, 0.0, 0.95), None);
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn the_backstop_ends_a_strategy_that_sleeps() {
        assert_eq!(fails_at(0.0, 0.0, 0.04), None);
        assert_eq!(fails_at(0.0, 0.0, 3.1), Some((1, "no reply came within 3 s".into())));
        assert_eq!(
            fails_at(0.0, 0.0, 1.0),
            Some((4, "its replies took over 50 ms on average".into()))
        );
    }
}
