//! Tests the link protocol against the firmware's own core, and the key file.

use botfield_core::Actuation;
use botfield_firmware_core::{BoardKind, Firmware, Key, Name, Outputs, RobotSettings};

use super::*;

const KEY: Key = Key([3; 16]);
const COMMAND: Actuation = Actuation { controls: [0.25, -3.0], leds: 5 };

fn robot(name: &str, key: Option<Key>) -> Firmware {
    let name = Name::new(name.as_bytes()).unwrap();
    let key = key.map(|key| key.for_robot(&name));
    Firmware::new(BoardKind::Esp32C3, 9, RobotSettings { name, key, ..RobotSettings::default() })
}

/// Sends a command in each of `ticks` that isn't `lost`, and returns the robot's last outputs. Each
/// way takes 4 ms, and `clock` converts the host's time to the robot's.
fn exchange(
    link: &mut LinkState,
    robot: &mut Firmware,
    ticks: std::ops::Range<u32>,
    lost: impl Fn(u32) -> bool,
    clock: impl Fn(f64) -> f64,
) -> Outputs {
    let outputs = ticks.map(|tick| {
        let now = f64::from(tick) * 0.02;
        let frame = link.command(COMMAND, now);
        let robots_ms = (clock(now + 0.004) * 1000.0) as u32;
        if let Some(reply) =
            (!lost(tick)).then(|| robot.receive_datagram(frame.bytes(), robots_ms)).flatten()
        {
            link.receive(reply.bytes(), now + 0.008);
        }
        robot.outputs(robots_ms)
    });
    outputs.last().unwrap()
}

#[test]
fn a_robot_obeys_by_the_third_frame_and_its_round_trip_and_loss_are_measured() {
    let mut link = LinkState::new(Some("Red"), true, Some(KEY));
    let mut robot = robot("red", Some(KEY));
    robot.sensors.battery_mv = 7400;
    exchange(&mut link, &mut robot, 0..3, |_| false, |now| now + 500.0);
    assert!(link.is_obeyed(0.05));
    let outputs = exchange(&mut link, &mut robot, 3..201, |tick| tick % 4 == 1, |now| now + 500.0);
    assert_eq!(outputs, Outputs { left: 250, right: -1000, leds: 5 });
    let health = link.health(5.0).unwrap();
    assert_eq!((health.round_trip_ms, health.loss, health.battery), (8.0, 0.245, 7.4));
    assert!(!link.is_obeyed(4.41));
}

#[test]
fn a_clock_that_drifts_or_begins_again_is_followed() {
    for rate in [0.994, 1.006] {
        let mut link = LinkState::new(None, true, Some(KEY));
        let mut robot = robot("", Some(KEY));
        exchange(&mut link, &mut robot, 0..5, |_| false, |now| now * rate);
        assert!((5..6000).all(|tick| {
            exchange(&mut link, &mut robot, tick..tick + 1, |tick| tick % 50 > 40, |now| now * rate)
                .leds
                == 5
        }));
        let mut restarted = self::robot("", Some(KEY));
        assert_eq!(
            exchange(&mut link, &mut restarted, 6000..6001, |_| false, |now| now - 120.0).leds,
            0
        );
        assert_eq!(
            exchange(&mut link, &mut restarted, 6001..6002, |_| false, |now| now - 120.0).leds,
            5
        );
        assert_eq!(link.health(120.1).unwrap().restarts, 1);
    }
}

#[test]
fn another_robot_or_another_key_is_named_and_never_driven() {
    let cases = [
        (robot("blue", Some(KEY)), Some(KEY), "answers as \"blue\""),
        (robot("red", Some(Key([4; 16]))), Some(KEY), "doesn't have this site's key"),
        (robot("red", None), None, "doesn't have this site's key"),
    ];
    for (mut robot, key, expected) in cases {
        let mut link = LinkState::new(Some("red"), true, key);
        assert_eq!(
            exchange(&mut link, &mut robot, 0..20, |_| false, |now| now),
            Outputs::default()
        );
        assert!(link.fault(0.4).unwrap().starts_with(expected) && !link.is_obeyed(0.4));
    }
}

#[test]
fn a_robot_that_is_passed_off_as_another_obeys_none_of_its_commands() {
    let mut link = LinkState::new(Some("red"), true, Some(KEY));
    let mut blue = robot("blue", Some(KEY));
    let hello = link.command(COMMAND, 0.0);
    link.receive(robot("red", Some(KEY)).receive_datagram(hello.bytes(), 0).unwrap().bytes(), 0.0);
    assert_eq!(exchange(&mut link, &mut blue, 0..10, |_| false, |now| now), Outputs::default());
}

/// A port that carries nothing.
struct Unplugged;

impl Port for Unplugged {
    fn send(&mut self, _: LinkFrame) {}

    fn receive(&mut self) -> Vec<u8> {
        Vec::new()
    }

    fn fault(&self) -> Option<String> {
        None
    }
}

#[test]
fn a_flat_battery_and_a_missing_one_each_get_their_own_advice() {
    let warning = |battery_mv: u16, low: f64| {
        let mut link = LinkState::new(None, true, Some(KEY));
        let mut robot = robot("red", Some(KEY));
        robot.sensors.battery_mv = battery_mv;
        exchange(&mut link, &mut robot, 0..3, |_| false, |now| now);
        let address = LinkAddress::Serial("nowhere".into());
        FirmwareDriver::open("red", &address, link, &mut |_, _| Box::new(Unplugged))
            .battery_warning(low, 0.05)
    };
    assert_eq!(warning(6900, 7.0).unwrap(), "robot \"red\" has under 7 V: change its battery");
    assert!(warning(0, 7.0).unwrap().contains("`low_battery: 0` is for robots that don't"));
    assert_eq!((warning(7000, 7.0), warning(0, 0.0)), (None, None));
}

#[test]
fn a_key_is_made_once_for_its_owner_alone_and_a_damaged_one_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let file = KeyFile::beside(&folder.path().join("site.yaml"));
    assert_eq!(file.load(), Ok(None));
    assert_eq!(file.load_or_create().unwrap(), file.load_or_create().unwrap());
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.0.metadata().unwrap()) & 0o777, 0o600);
    std::fs::write(&file.0, "key: abc").unwrap();
    assert!(
        file.load_or_create().unwrap_err().to_string().contains("site.key:1: key: this is not 32")
    );
}
