//! Tracks a robot's WiFi connection, and shows its status to a person as text and on the LEDs.

use core::fmt;
use core::net::Ipv4Addr;

use crate::bytes::{Reader, Writer};

/// How long DHCP may take before the robot reports that it gets no address.
const DHCP_TIMEOUT_MS: u32 = 10_000;
/// How long the radio may be unable to send before it counts as stuck. A busy channel blocks it for
/// far less time.
const SEND_TIMEOUT_MS: u32 = 3000;
/// How long the LEDs stay on, and then off, when they blink to show a failure.
const BLINK_MS: u32 = 512;

/// Why a robot can't join its network. The number is how many of its LEDs blink.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum JoinFailure {
    /// No 2.4 GHz network of that name is in range.
    NotFound = 1,
    /// The handshake failed, as it does with a wrong password.
    Password = 2,
    /// The network wants WPA3, or it and the robot differ on whether there is a password.
    Security = 3,
    /// The router refused the robot for another reason, or didn't answer.
    Refused = 4,
    /// The router accepted the robot, but its DHCP server gave no address.
    NoAddress = 5,
}

/// The status of a robot's WiFi connection.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WifiStatus {
    /// The robot has not been given a network.
    Off,
    /// The robot is trying to join, and has no failure to report yet.
    Joining,
    /// The robot is on the network, with this address.
    Joined(Ipv4Addr),
    /// Joining fails for this reason, and the robot goes on trying.
    Failed(JoinFailure),
}

/// The state of a board's WiFi radio at one moment.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RadioState {
    /// The radio is on no network. If an attempt to join has just failed, this holds the cause.
    Disconnected(Option<JoinFailure>),
    /// The radio is associated with the router.
    Associated {
        /// The address from DHCP, once there is one.
        address: Option<Ipv4Addr>,
        /// Whether the radio's send queue has had space for a packet since the board last asked.
        can_send: bool,
    },
}

/// Turns a radio's states into a status that holds steady while the radio tries again.
#[derive(Debug, Clone, Copy)]
pub(crate) struct WifiMonitor {
    pub status: WifiStatus,
    has_failed_before: bool,
    no_address_since: Option<u32>,
    blocked_since: Option<u32>,
}

impl WifiMonitor {
    pub fn new(has_network: bool) -> Self {
        Self {
            status: if has_network { WifiStatus::Joining } else { WifiStatus::Off },
            has_failed_before: false,
            no_address_since: None,
            blocked_since: None,
        }
    }

    pub fn observe(&mut self, radio: RadioState, now_ms: u32) {
        if self.status == WifiStatus::Off {
            return;
        }
        // A joined robot starts afresh here, and is marked as joined again below if it still is.
        if matches!(self.status, WifiStatus::Joined(_)) {
            (self.status, self.has_failed_before) = (WifiStatus::Joining, false);
        }
        match radio {
            RadioState::Disconnected(failure) => {
                (self.no_address_since, self.blocked_since) = (None, None);
                if let Some(failure) = failure {
                    self.record_failure(failure);
                }
            }
            RadioState::Associated { address, can_send } => {
                let start_time =
                    |since: Option<u32>, holds: bool| holds.then(|| since.unwrap_or(now_ms));
                self.blocked_since = start_time(self.blocked_since, !can_send);
                self.no_address_since = start_time(self.no_address_since, address.is_none());
                if let Some(address) = address {
                    self.status = WifiStatus::Joined(address);
                } else if has_lasted(self.no_address_since, DHCP_TIMEOUT_MS, now_ms) {
                    self.status = WifiStatus::Failed(JoinFailure::NoAddress);
                }
            }
        }
    }

    /// Returns whether the radio has been unable to send for [`SEND_TIMEOUT_MS`].
    pub fn is_stuck(&self, now_ms: u32) -> bool {
        has_lasted(self.blocked_since, SEND_TIMEOUT_MS, now_ms)
    }

    fn record_failure(&mut self, failure: JoinFailure) {
        // With a wrong password, a router refuses some attempts outright. Such a refusal must not
        // replace the more useful report of the password.
        let hides_the_cause = failure == JoinFailure::Refused
            && self.status == WifiStatus::Failed(JoinFailure::Password);
        // One attempt can fail on a good network, so the first failure is not reported.
        if core::mem::replace(&mut self.has_failed_before, true) && !hides_the_cause {
            self.status = WifiStatus::Failed(failure);
        }
    }
}

fn has_lasted(since: Option<u32>, duration_ms: u32, now_ms: u32) -> bool {
    since.is_some_and(|since| now_ms.wrapping_sub(since) >= duration_ms)
}

impl WifiStatus {
    /// Returns the LEDs to light while no host commands them.
    pub(crate) fn leds(self, now_ms: u32) -> u8 {
        match self {
            Self::Failed(failure) if (now_ms / BLINK_MS).is_multiple_of(2) => {
                // Light as many LEDs as the failure's number.
                (1 << failure as u8) - 1
            }
            _ => 0,
        }
    }

    /// Writes a byte for the variant, as `docs/reference/wire.md` numbers them, and then its data.
    pub(crate) fn write(self, writer: &mut Writer<'_>) {
        match self {
            Self::Off => writer.put(&[0]),
            Self::Joining => writer.put(&[1]),
            Self::Joined(address) => writer.put(&[2]).put(&address.octets()),
            Self::Failed(failure) => writer.put(&[3, failure as u8]),
        };
    }

    pub(crate) fn read(reader: &mut Reader<'_>) -> Option<Self> {
        Some(match reader.byte()? {
            0 => Self::Off,
            1 => Self::Joining,
            2 => Self::Joined(reader.take()?.into()),
            3 => Self::Failed(match reader.byte()? {
                1 => JoinFailure::NotFound,
                2 => JoinFailure::Password,
                3 => JoinFailure::Security,
                5 => JoinFailure::NoAddress,
                _ => JoinFailure::Refused,
            }),
            _ => return None,
        })
    }
}

/// Each of these lines fits into one USB packet of 64 bytes, with its line ending.
impl fmt::Display for WifiStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Off => f.write_str("WiFi: no network is set"),
            Self::Joining => f.write_str("WiFi: joining"),
            Self::Joined(address) => write!(f, "WiFi: joined, as {address}"),
            Self::Failed(failure) => write!(f, "WiFi: can't join: {failure}"),
        }
    }
}

impl fmt::Display for JoinFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotFound => "no 2.4 GHz network has that name",
            Self::Password => "the password is wrong",
            Self::Security => "WPA3 only, or other security than expected",
            Self::Refused => "the router refuses, or is too far away",
            Self::NoAddress => "the router gives no address",
        })
    }
}
