//! Tests how a robot tracks its WiFi connection, and reports it on its LEDs and its serial cable.
//!
//! Times are milliseconds on the robot's clock. A notice is the line of status that it prints on
//! the cable every two seconds while no host computer uses that. `BOOT` is the number that tells
//! this start of the robot from others.

use std::net::Ipv4Addr;

use botfield_firmware_core::JoinFailure::*;
use botfield_firmware_core::RadioState::{Associated, Disconnected};
use botfield_firmware_core::*;

use crate::robot::{BOOT, command, send_by_cable};

pub const FAILURES: [JoinFailure; 5] = [NotFound, Password, Security, Refused, NoAddress];
const ADDRESS: Ipv4Addr = Ipv4Addr::new(192, 168, 100, 200);
const ONLINE: RadioState = Associated { address: Some(ADDRESS), can_send: true };

fn network(ssid: &str) -> Network {
    Network { ssid: Text::new(ssid.as_bytes()).unwrap(), ..Network::default() }
}

fn robot() -> Firmware {
    Firmware::new(
        BoardKind::Esp32C3,
        BOOT,
        RobotSettings { network: network("hall"), ..RobotSettings::default() },
    )
}

/// Tells the robot its radio's state, and returns the status that it then gives over the cable.
fn status_after(robot: &mut Firmware, radio: RadioState, now_ms: u32) -> WifiStatus {
    robot.observe_radio(&network("hall"), radio, now_ms);
    let Some(Message::Identity(identity)) = send_by_cable(robot, Message::Hello, now_ms) else {
        panic!()
    };
    identity.wifi.unwrap()
}

#[test]
fn a_robot_that_cannot_join_tells_why_on_its_leds_and_its_cable_as_the_manual_says() {
    let manual = include_str!("../../../../docs/organiser/robots.md");
    for (failure, leds) in FAILURES.into_iter().zip([0b1, 0b11, 0b111, 0b1111, 0b1_1111u8]) {
        let mut robot = robot();
        // A failure is reported only once a second attempt has failed.
        assert_eq!(status_after(&mut robot, Disconnected(Some(failure)), 0), WifiStatus::Joining);
        assert_eq!(robot.outputs(0), Outputs::default());
        status_after(&mut robot, Disconnected(Some(failure)), 0);
        assert_eq!(status_after(&mut robot, Disconnected(None), 0), WifiStatus::Failed(failure));
        let lit = Outputs { leds, ..Outputs::default() };
        // The LEDs blink about once a second.
        assert_eq!([100, 600, 1100].map(|now| robot.outputs(now)), [lit, Outputs::default(), lit]);

        assert_eq!(robot.take_notice(1999), None, "a host has just used the cable");
        let line = format!("{}\r\n", robot.take_notice(2000).unwrap());
        // The line must fit into one USB packet.
        assert!(line.len() < 64 && line.contains(&failure.to_string()), "{line}");
        assert!(manual.contains(&format!("| {} | {failure} |", leds.count_ones())), "{failure}");
        assert_eq!([2001, 4000].map(|now| robot.take_notice(now).is_some()), [false, true]);

        send_by_cable(&mut robot, command(1, 4100, Outputs { leds: 0x80, ..lit }), 4100);
        assert_eq!(robot.outputs(4100).leds, 0x80, "a host's command comes first");
        assert_eq!(status_after(&mut robot, ONLINE, 5200), WifiStatus::Joined(ADDRESS));
        assert_eq!(robot.outputs(5200), Outputs::default());
    }
}

#[test]
fn a_wrong_password_stays_the_cause_when_the_router_then_only_refuses() {
    let mut robot = robot();
    let statuses = [Refused, Password, Refused, NotFound]
        .map(|failure| status_after(&mut robot, Disconnected(Some(failure)), 0));
    assert_eq!(statuses[1..], [Password, Password, NotFound].map(WifiStatus::Failed));
}

#[test]
fn a_router_that_gives_no_address_for_ten_seconds_is_the_cause() {
    let (mut robot, waiting) = (robot(), Associated { address: None, can_send: true });
    assert_eq!(
        [1000, 10_999, 11_000].map(|now| status_after(&mut robot, waiting, now)),
        [WifiStatus::Joining, WifiStatus::Joining, WifiStatus::Failed(NoAddress)]
    );
    status_after(&mut robot, ONLINE, 12_000);
    assert_eq!(status_after(&mut robot, Disconnected(None), 13_000), WifiStatus::Joining);
}

#[test]
fn a_new_network_is_not_blamed_for_the_old_ones_failures() {
    let mut robot = robot();
    for (ssid, expected) in [("other", WifiStatus::Joining), ("", WifiStatus::Off)] {
        // It takes two failures in a row to be reported.
        (0..2).for_each(|_| _ = status_after(&mut robot, Disconnected(Some(Password)), 0));
        let stamp = Timestamp { boot: BOOT, time_ms: 0 };
        send_by_cable(&mut robot, Message::Change(stamp, SettingChange::Network(network(ssid))), 0);
        (0..2).for_each(|_| {
            assert_eq!(status_after(&mut robot, Disconnected(Some(Password)), 0), expected)
        });
    }
}

#[test]
fn a_radio_that_cannot_send_for_three_seconds_is_restarted_unless_a_cable_drives_the_robot() {
    let (mut robot, blocked) = (robot(), Associated { address: Some(ADDRESS), can_send: false });
    let states = [(blocked, 0), (ONLINE, 2900), (blocked, 3000), (Disconnected(None), 5900)];
    for (radio, now) in states.into_iter().chain([(blocked, 6000), (blocked, 8999)]) {
        status_after(&mut robot, radio, now);
        assert!(!robot.needs_restart(now), "{now}");
    }
    assert!(robot.needs_restart(9000));
    send_by_cable(&mut robot, command(1, 9000, Outputs::default()), 9000);
    assert_eq!([9100, 9300].map(|now| robot.needs_restart(now)), [false, true]);
}
