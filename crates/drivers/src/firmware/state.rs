//! What the host says to one robot, and what it makes of the answers. It does no I/O.

use std::collections::VecDeque;
use std::fmt;

use botfield_core::Actuation;
use botfield_firmware_core::{
    Change, Command, Decoder, FULL_POWER, Fate, Frame, Identity, Key, Message, Outputs, PROTOCOL,
    Report, Stamp, WifiStatus,
};
use serde::Serialize;

/// Seconds without an obeyed command after which a link is lost. Shorter pauses a match for every
/// burst of interference; longer lets the rivals shoot at a robot that stands still.
const LOST_AFTER: f64 = 0.4;
/// An answer counts if it is to one of this many newest commands.
const RECENT: usize = 256;
/// Robots' milliseconds that surely pass in a second. An Uno's resonator may be 0.5% slow.
const SLOWEST_CLOCK: f64 = 990.0;
/// A robot's clock that goes back by more than this has started again.
const REORDERING_MS: i32 = 400;
/// The battery is judged by the best of this many reports, since it sags whenever the motors start.
const BATTERY_REPORTS: usize = 50;

#[derive(Debug, Clone, Default)]
pub struct LinkState {
    /// A robot that has another name is never driven.
    name: Option<String>,
    is_on_air: bool,
    site_key: Option<Key>,
    /// That of the robot that answered last.
    key: Option<Key>,
    decoder: Decoder,
    /// Forgotten in a silence, after which another robot may be at the port.
    identity: Option<Identity>,
    heard_at: Option<f64>,
    /// The robot's clock read at least this at a time of the host's.
    clock: Option<(Stamp, f64)>,
    sequence: u16,
    /// Newest first.
    sent: VecDeque<Sent>,
    /// When the newest command that was obeyed was sent.
    obeyed_at: Option<f64>,
    reports: VecDeque<Report>,
    restarts: u32,
}

#[derive(Debug, Clone, Copy)]
struct Sent {
    time: f64,
    round_trip: Option<f64>,
    /// The robot's clock when it got there.
    arrival: Option<Stamp>,
}

/// How a link has done over the last seconds.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct LinkHealth {
    /// The median.
    pub round_trip_ms: f64,
    pub slowest_ms: f64,
    /// The share of commands that got no answer.
    pub loss: f64,
    /// Volts.
    pub battery: f64,
    pub signal_dbm: Option<i8>,
    /// The damaged or forged frames that the robot got meanwhile.
    pub dropped_frames: u16,
    /// Since the link was opened.
    pub restarts: u32,
}

impl LinkState {
    /// With no `name` it talks to whoever answers. The site's key is used only on WiFi.
    pub fn new(name: Option<&str>, is_on_air: bool, key: Option<Key>) -> Self {
        Self {
            name: name.map(Into::into),
            is_on_air,
            site_key: key.filter(|_| is_on_air),
            ..Self::default()
        }
    }

    pub fn identity(&self) -> Option<Identity> {
        self.identity
    }

    /// As of the robot's last identity.
    pub fn wifi(&self) -> Option<WifiStatus> {
        self.identity?.wifi
    }

    /// The command, or a greeting for as long as the right robot hasn't answered.
    pub fn command(&mut self, actuation: Actuation, now: f64) -> Frame {
        if self.heard_at.is_some_and(|time| now - time > LOST_AFTER) {
            (self.identity, self.clock) = (None, None);
        }
        if self.identity.is_none() || self.refusal().is_some() {
            return Frame::new(&Message::Hello, None);
        }
        self.sequence = self.sequence.wrapping_add(1);
        self.sent.truncate(RECENT - 1);
        self.sent.push_front(Sent { time: now, round_trip: None, arrival: None });
        let power =
            |control: f64| (control.clamp(-1.0, 1.0) * f64::from(FULL_POWER)).round() as i16;
        let ([left, right], stamp) = (actuation.controls.map(power), self.stamp_at(now));
        // The first only asks for the robot's clock.
        let outputs =
            stamp.map(|_| Outputs { left, right, leds: actuation.leds }).unwrap_or_default();
        let command =
            Command { sequence: self.sequence, stamp: stamp.unwrap_or_default(), outputs };
        Frame::new(&Message::Command(command), self.key.as_ref())
    }

    /// None until the robot's clock is known.
    pub fn change(&self, change: Change, now: f64) -> Option<Frame> {
        Some(Frame::new(&Message::Change(self.stamp_at(now)?, change), self.key.as_ref()))
    }

    pub fn receive(&mut self, bytes: &[u8], now: f64) {
        for byte in bytes {
            match self.decoder.push(*byte, self.key.as_ref()) {
                Some(Message::Identity(identity)) => {
                    (self.identity, self.heard_at) = (Some(identity), Some(now));
                    self.key = self.site_key.map(|key| key.for_robot(&identity.name));
                }
                Some(Message::Report(report)) => self.take(report, now),
                _ => {}
            }
        }
    }

    fn take(&mut self, report: Report, now: f64) {
        let Some(sent) =
            self.sent.get_mut(usize::from(self.sequence.wrapping_sub(report.sequence)))
        else {
            return;
        };
        sent.round_trip.get_or_insert(now - sent.time);
        sent.arrival.get_or_insert(report.stamp);
        let sent_at = sent.time;
        // It read its clock between the sending and now. A belief outside those bounds is from
        // before a restart, or from a slower answer.
        let lead_at = |time: f64| {
            let believed =
                self.stamp_at(time).filter(|believed| believed.boot == report.stamp.boot)?;
            Some(believed.time_ms.wrapping_sub(report.stamp.time_ms) as i32)
        };
        if lead_at(now)
            .zip(lead_at(sent_at))
            .is_none_or(|(by_now, when_sent)| by_now < 0 || when_sent > 5)
        {
            self.clock = Some((report.stamp, now));
        }
        if report.fate == Fate::Obeyed {
            self.obeyed_at = self.obeyed_at.into_iter().chain([sent_at]).reduce(f64::max);
        }
        let has_restarted = |Report { stamp, sequence, .. }: &Report| {
            let is_newer = report.sequence.wrapping_sub(*sequence) as i16 > 0;
            is_newer
                && (stamp.boot != report.stamp.boot
                    || (report.stamp.time_ms.wrapping_sub(stamp.time_ms) as i32) < -REORDERING_MS)
        };
        self.restarts += u32::from(self.reports.front().is_some_and(has_restarted));
        self.reports.truncate(BATTERY_REPORTS - 1);
        self.reports.push_front(report);
        self.heard_at = Some(now);
    }

    fn stamp_at(&self, time: f64) -> Option<Stamp> {
        let (stamp, read_at) = self.clock?;
        Some(Stamp {
            time_ms: stamp.time_ms.wrapping_add_signed(((time - read_at) * SLOWEST_CLOCK) as i32),
            ..stamp
        })
    }

    pub fn is_obeyed(&self, now: f64) -> bool {
        self.obeyed_at.is_some_and(|time| now - time <= LOST_AFTER)
    }

    /// What is wrong and what to do, if the robot does answer.
    pub fn trouble(&self, now: f64) -> Option<String> {
        let is_heard = self.heard_at.is_some_and(|time| now - time < LOST_AFTER / 2.0);
        // A robot that has just come back is heard a moment before it obeys, and isn't late.
        let round_trip = self.sent.iter().find_map(|sent| sent.round_trip);
        let lateness = round_trip.filter(|seconds| *seconds > LOST_AFTER / 4.0).map(|_| {
            "answers too late: its round trip must be under 0.2 s, so use a faster link, or take other traffic off it".into()
        });
        self.refusal().or(lateness).filter(|_| is_heard)
    }

    pub fn refusal(&self) -> Option<String> {
        let identity = self.identity?;
        if identity.protocol != PROTOCOL {
            Some("has firmware for another version of botfield: run `botfield robots flash`".into())
        } else if self.name.as_ref().is_some_and(|name| super::is_another(&identity, name)) {
            let name = String::from_utf8_lossy(identity.name.bytes());
            Some(format!(
                "answers as {name:?}: swap the links, or rename it with `botfield robots configure --port`"
            ))
        } else if self.is_on_air
            && self.key.map(|key| key.fingerprint()) != Some(identity.key_fingerprint)
        {
            Some("doesn't have this site's key: plug it into USB, and run `botfield robots configure`".into())
        } else {
            None
        }
    }

    /// Volts.
    pub fn battery(&self) -> Option<f64> {
        self.reports
            .iter()
            .map(|report| report.battery_mv)
            .max()
            .map(|millivolts| f64::from(millivolts) / 1000.0)
    }

    /// Seconds by which the way to the robot varies, as a standard deviation. Its own clock times each
    /// arrival, and between two neighbours that clock's drift doesn't show.
    pub fn jitter(&self) -> Option<f64> {
        let changes =
            self.sent.iter().zip(self.sent.iter().skip(1)).filter_map(|(newer, older)| {
                let (to, from) =
                    newer.arrival.zip(older.arrival).filter(|(a, b)| a.boot == b.boot)?;
                let between = f64::from(to.time_ms.wrapping_sub(from.time_ms) as i32) / 1000.0;
                Some(between - (newer.time - older.time)).filter(|change| change.abs() < LOST_AFTER)
            });
        let (sum, count) = changes.fold((0.0, 0.0), |(sum, count), x| (sum + x * x, count + 1.0));
        (count >= 20.0).then(|| ((sum / count / 2.0).sqrt() * 1e4).round() / 1e4)
    }

    pub fn health(&self, now: f64) -> Option<LinkHealth> {
        let due = self
            .sent
            .iter()
            .filter(|sent| sent.round_trip.is_some() || now - sent.time > LOST_AFTER);
        let mut trips: Vec<f64> = due.clone().filter_map(|sent| sent.round_trip).collect();
        trips.sort_by(f64::total_cmp);
        let (newest, oldest, milliseconds) =
            (self.reports.front()?, self.reports.back()?, |seconds: &f64| {
                (seconds * 1e4).round() / 10.0
            });
        Some(LinkHealth {
            round_trip_ms: milliseconds(trips.get(trips.len() / 2)?),
            slowest_ms: milliseconds(trips.last()?),
            loss: ((1.0 - trips.len() as f64 / due.count() as f64) * 1000.0).round() / 1000.0,
            battery: self.battery()?,
            signal_dbm: Some(newest.signal_dbm).filter(|dbm| *dbm != 0),
            restarts: self.restarts,
            dropped_frames: newest.dropped.wrapping_sub(oldest.dropped),
        })
    }
}

impl fmt::Display for LinkHealth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { round_trip_ms, slowest_ms, loss, battery, signal_dbm, restarts, .. } = self;
        write!(
            f,
            "{battery:.1} V, round trip {round_trip_ms:.0} ms (at most {slowest_ms:.0}), {:.0}% lost",
            loss * 100.0
        )?;
        signal_dbm.iter().try_for_each(|dbm| write!(f, ", {dbm} dBm"))?;
        if *restarts > 0 {
            f.write_str("\n  it restarted meanwhile: check its battery and its wires, or lengthen its --ramp")?;
        }
        Ok(())
    }
}
