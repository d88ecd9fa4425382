//! What goes wrong on the rig when it is asked to fail, for a rehearsal.

/// Seconds from the start of one mishap to that of the next.
const PERIOD: f64 = 20.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum InjectedFault {
    /// A link loses a third of what it carries, and damages some of the rest.
    BadLink(usize),
    /// A robot loses its power, and boots again.
    PowerCut(usize),
    SilentCamera,
    FrozenCamera,
}

/// The mishaps that a rig has, by turns.
#[derive(Debug, Clone, Copy, Default)]
pub struct FaultSchedule {
    pub are_on: bool,
    pub robots: usize,
}

impl FaultSchedule {
    pub fn at(self, time: f64) -> Option<InjectedFault> {
        // The first comes soon after play begins.
        let since = Some(time - PERIOD / 2.0).filter(|since| self.are_on && *since >= 0.0)?;
        let turn = (since / PERIOD) as usize;
        let robot = turn / 4 % self.robots.max(1);
        let (mishap, seconds) = [
            (InjectedFault::PowerCut(robot), 2.0),
            (InjectedFault::SilentCamera, 2.0),
            (InjectedFault::BadLink(robot), 10.0),
            (InjectedFault::FrozenCamera, 2.0),
        ][turn % 4];
        (since % PERIOD < seconds).then_some(mishap)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mishaps_end_and_reach_every_robot_but_only_when_asked_for() {
        let at = |time| FaultSchedule { are_on: true, robots: 2 }.at(time);
        assert_eq!([9.0, 11.0, 13.0].map(at), [None, Some(InjectedFault::PowerCut(0)), None]);
        assert_eq!(
            [59.0, 91.0].map(at),
            [Some(InjectedFault::BadLink(0)), Some(InjectedFault::PowerCut(1))]
        );
        assert_eq!(FaultSchedule { are_on: false, robots: 2 }.at(11.0), None);
    }
}
