//! The host's protocol state machine for one XRP. It does no I/O.
//!
//! The firmware obeys a packet only if its sequence number is the highest so far, or one of the top
//! five. It forgets the highest once its watchdog has run out, which ignored packets don't delay.
//! It acknowledges nothing: every 50 ms it sends telemetry to whoever sent the last packet, whether
//! or not it obeyed that.

use std::collections::VecDeque;

use botfield_core::Actuation;

use super::packet::{encode_command, telemetry_sequence};

/// The seconds after its last obeyed packet at which the firmware's watchdog stops the motors.
pub(crate) const WATCHDOG_TIMEOUT: f64 = 0.5;
/// The seconds from a robot's first telemetry until it is sure to obey. An earlier host may have
/// left it with a higher sequence number, so its watchdog must have had time to run out.
const TAKEOVER_TIME: f64 = WATCHDOG_TIMEOUT + 0.1;
/// The seconds without telemetry after which the link is lost.
const LOST_AFTER: f64 = 0.4;
/// The telemetry packets that a robot sends in that time.
const LOST_AFTER_PACKETS: u16 = 8;
/// The loss is measured over this many telemetry packets, which is five seconds' worth.
const LOSS_PACKETS: usize = 100;

/// How far the host has got with a robot.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Contact {
    /// No telemetry has come lately.
    Silent,
    /// The robot answers, but may still ignore this host.
    TakingOver,
    Obeying,
}

/// The protocol state of the link to one XRP. All times are seconds on the host's clock.
#[derive(Debug, Clone, Default)]
pub(super) struct LinkState {
    next_sequence: u16,
    telemetry: Option<Telemetry>,
}

/// An unbroken run of telemetry.
#[derive(Debug, Clone)]
struct Telemetry {
    began_at: f64,
    heard_at: f64,
    sequence: u16,
    /// How far the sequence number rose with each recent packet, which is 1 if none was lost.
    steps: VecDeque<u16>,
}

impl LinkState {
    /// Returns the packet for a command.
    pub fn command(&mut self, command: Actuation) -> Vec<u8> {
        let sequence = self.next_sequence;
        // After a wrap to 0, the robot would drive on its last command until its watchdog ran out.
        // It obeys the top number however often that comes, so the count ends there.
        self.next_sequence = sequence.saturating_add(1);
        encode_command(sequence, Some(command))
    }

    /// Returns the packet that disables the robot, whichever numbers it has seen.
    pub fn last_stop() -> Vec<u8> {
        encode_command(u16::MAX, None)
    }

    /// Takes a datagram from the robot's address.
    pub fn receive(&mut self, packet: &[u8], now: f64) {
        let Some(sequence) = telemetry_sequence(packet) else { return };
        if let Some(telemetry) = &mut self.telemetry {
            let is_late = telemetry.sequence.wrapping_sub(sequence) <= LOST_AFTER_PACKETS;
            let step = sequence.wrapping_sub(telemetry.sequence);
            if is_late {
                return;
            } else if step <= LOST_AFTER_PACKETS {
                telemetry.heard_at = now;
                telemetry.sequence = sequence;
                telemetry.steps.truncate(LOSS_PACKETS - 1);
                telemetry.steps.push_front(step);
                return;
            }
        }
        // The robot is new or has restarted, or its missing packets may have gone to another host.
        let steps = VecDeque::new();
        self.telemetry = Some(Telemetry { began_at: now, heard_at: now, sequence, steps });
    }

    pub fn contact(&self, now: f64) -> Contact {
        match self.telemetry.as_ref().filter(|telemetry| now - telemetry.heard_at <= LOST_AFTER) {
            None => Contact::Silent,
            Some(telemetry) if now - telemetry.began_at < TAKEOVER_TIME => Contact::TakingOver,
            Some(_) => Contact::Obeying,
        }
    }

    /// Returns the fraction of recent telemetry that was lost. It stands in for the loss of
    /// commands, which can't be seen.
    pub fn loss(&self) -> Option<f64> {
        let steps = &self.telemetry.as_ref()?.steps;
        let sent: f64 = steps.iter().copied().map(f64::from).sum();
        (sent > 0.0).then(|| 1.0 - steps.len() as f64 / sent)
    }
}
