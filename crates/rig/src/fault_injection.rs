//! The schedule on which the rig (the virtual hardware) fails, so that operators can practise.

/// The seconds from the start of one fault to the start of the next.
const PERIOD: f64 = 20.0;
/// The number of variants of [`InjectedFault`].
const FAULT_KINDS: usize = 4;

/// A fault of the rig. The number is the index of the affected robot.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum InjectedFault {
    /// A link loses a third of what it carries, and damages some of the rest.
    BadLink(usize),
    /// A robot loses its power, and boots again.
    PowerCut(usize),
    /// The camera delivers no frames.
    SilentCamera,
    /// The camera repeats one image.
    FrozenCamera,
}

/// Cycles through the faults, and through the robots that they affect.
#[derive(Debug, Clone, Copy, Default)]
pub struct FaultSchedule {
    pub is_enabled: bool,
    /// The number of robots.
    pub robots: usize,
}

impl FaultSchedule {
    /// Returns the fault that is active at `time`, if any.
    pub fn at(self, time: f64) -> Option<InjectedFault> {
        // The first fault comes after half a period.
        let elapsed =
            Some(time - PERIOD / 2.0).filter(|elapsed| self.is_enabled && *elapsed >= 0.0)?;
        let fault_number = (elapsed / PERIOD) as usize;
        // All kinds of fault occur once before the next robot is affected.
        let robot = fault_number / FAULT_KINDS % self.robots.max(1);
        let (fault, seconds) = [
            (InjectedFault::PowerCut(robot), 2.0),
            (InjectedFault::SilentCamera, 2.0),
            (InjectedFault::BadLink(robot), 10.0),
            (InjectedFault::FrozenCamera, 2.0),
        ][fault_number % FAULT_KINDS];
        (elapsed % PERIOD < seconds).then_some(fault)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn faults_end_and_reach_every_robot_but_only_when_asked_for() {
        let at = |time| FaultSchedule { is_enabled: true, robots: 2 }.at(time);
        assert_eq!([9.0, 11.0, 13.0].map(at), [None, Some(InjectedFault::PowerCut(0)), None]);
        assert_eq!(
            [59.0, 91.0].map(at),
            [Some(InjectedFault::BadLink(0)), Some(InjectedFault::PowerCut(1))]
        );
        assert_eq!(FaultSchedule { is_enabled: false, robots: 2 }.at(11.0), None);
    }
}
