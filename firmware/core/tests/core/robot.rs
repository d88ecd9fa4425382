//! Tests which commands a robot obeys, for how long, and how it turns them into motor powers.
//!
//! Times are milliseconds on the robot's clock. A command is accepted if its stamp is at most 200
//! ms old or 30 ms in the future. It expires 250 ms after it arrives or 300 ms after its stamp,
//! whichever is sooner. Over WiFi it must be signed with the robot's secret key.

use botfield_firmware_core::*;

const KEY: Key = Key([9; 16]);
/// The boot number, which a robot picks at each start and which every stamp must carry.
pub const BOOT: u32 = 77;
const DRIVING: Outputs = Outputs { left: 400, right: -400, leds: 3 };

fn robot_with(motors: MotorSettings) -> Firmware {
    Firmware::new(
        BoardKind::Esp32C3,
        BOOT,
        RobotSettings { motors, key: Some(KEY), ..RobotSettings::default() },
    )
}

fn robot() -> Firmware {
    robot_with(MotorSettings { ramp_ms: 0, ..MotorSettings::default() })
}

pub fn command(sequence: u16, time_ms: u32, outputs: Outputs) -> Message {
    Message::Command(Command { sequence, stamp: Timestamp { boot: BOOT, time_ms }, outputs })
}

fn decode_reply(reply: Option<LinkFrame>, key: Option<&Key>) -> Option<Message> {
    let mut decoder = Decoder::default();
    reply?.bytes().iter().find_map(|byte| decoder.push(*byte, key))
}

/// Gives the robot a message over its serial link, and returns its reply.
pub fn send_by_cable(robot: &mut Firmware, message: Message, now_ms: u32) -> Option<Message> {
    decode_reply(
        LinkFrame::new(&message, None).bytes().iter().find_map(|byte| robot.receive(*byte, now_ms)),
        None,
    )
}

fn send_by_wifi(
    robot: &mut Firmware,
    message: Message,
    key: Option<Key>,
    now_ms: u32,
) -> Option<Message> {
    decode_reply(
        robot.receive_datagram(LinkFrame::new(&message, key.as_ref()).bytes(), now_ms),
        key.as_ref(),
    )
}

fn status(reply: Option<Message>) -> CommandStatus {
    let Some(Message::Report(report)) = reply else { panic!("{reply:?}") };
    report.status
}

#[test]
fn robot_is_stopped_at_boot_and_when_commands_cease_and_stays_so_when_its_clock_wraps() {
    for start in [1000, u32::MAX - 100] {
        let mut robot = robot();
        assert_eq!(robot.outputs(start), Outputs::default());
        send_by_cable(&mut robot, command(1, start - 10, DRIVING), start);
        assert_eq!(robot.outputs(start.wrapping_add(249)), DRIVING);
        assert_eq!(robot.outputs(start.wrapping_add(250)), Outputs::default());
        assert_eq!(robot.outputs(start), Outputs::default());
    }
}

#[test]
fn an_old_or_repeated_command_is_never_obeyed_and_keeps_nothing_alive() {
    let mut robot = robot();
    assert_eq!(
        status(send_by_cable(&mut robot, command(u16::MAX, 1000, Outputs::default()), 1000)),
        CommandStatus::Obeyed
    );
    assert_eq!(
        status(send_by_cable(&mut robot, command(1, 1000, DRIVING), 1000)),
        CommandStatus::Obeyed
    );
    for now in 1001..2000 {
        for sequence in [1, 0, u16::MAX] {
            assert_ne!(
                status(send_by_cable(&mut robot, command(sequence, 1000, DRIVING), now)),
                CommandStatus::Obeyed
            );
        }
        assert_eq!(robot.outputs(now) == DRIVING, now < 1250);
    }
    assert_eq!(
        status(send_by_cable(&mut robot, command(0, 2000, DRIVING), 2000)),
        CommandStatus::Obeyed,
        "a new host counts afresh"
    );
}

#[test]
fn a_command_that_was_slow_ends_early_and_one_from_another_time_or_boot_never_begins() {
    let mut robot = robot();
    for stamp in [799, 1031] {
        assert_eq!(
            status(send_by_cable(&mut robot, command(1, stamp, DRIVING), 1000)),
            CommandStatus::Stale
        );
    }
    let mut restarted = Firmware::new(BoardKind::Esp32C3, BOOT + 1, *robot.settings());
    assert_eq!(
        status(send_by_wifi(&mut restarted, command(1, 1000, DRIVING), Some(KEY), 1000)),
        CommandStatus::Stale
    );
    send_by_cable(&mut robot, command(1, 800, DRIVING), 1000);
    assert_eq!([robot.outputs(1099), robot.outputs(1100)], [DRIVING, Outputs::default()]);
}

#[test]
fn over_wifi_only_signed_commands_are_obeyed_and_no_key_or_network_can_be_set() {
    let (mut robot, mut keyless) =
        (robot(), Firmware::new(BoardKind::Esp32C3, BOOT, RobotSettings::default()));
    for key in [None, Some(Key([8; 16]))] {
        assert_eq!(send_by_wifi(&mut robot, command(1, 0, DRIVING), key, 0), None);
        assert_eq!(send_by_wifi(&mut keyless, command(1, 0, DRIVING), key, 0), None);
    }
    let change = |change| Message::Change(Timestamp { boot: BOOT, time_ms: 0 }, change);
    assert_eq!(send_by_wifi(&mut keyless, change(SettingChange::Key(KEY)), None, 0), None);
    assert_eq!(
        send_by_wifi(&mut robot, change(SettingChange::Network(Network::default())), Some(KEY), 0),
        None
    );
    assert_eq!([robot.outputs(50), keyless.outputs(50)], [Outputs::default(); 2]);
    let Some(Message::Identity(identity)) = send_by_wifi(&mut robot, Message::Hello, None, 0)
    else {
        panic!()
    };
    assert_eq!((identity.key_fingerprint, identity.protocol), (KEY.fingerprint(), PROTOCOL));
    robot.sensors = Sensors { battery_mv: battery_millivolts(1400), signal_dbm: -60 };
    let Some(Message::Report(report)) =
        send_by_wifi(&mut robot, command(5, 50, DRIVING), Some(KEY), 50)
    else {
        panic!()
    };
    // The divider scales 1400 mV by 5.7. The two wrongly signed commands were dropped.
    assert_eq!(
        (report.sequence, report.battery_mv, report.signal_dbm, report.obeyed, report.dropped),
        (5, 7980, -60, 1, 2)
    );
}

#[test]
fn a_change_stops_the_motors_and_is_stored_once() {
    let (mut robot, motors) = (robot(), MotorSettings { trim: 5, ..MotorSettings::default() });
    let change =
        Message::Change(Timestamp { boot: BOOT, time_ms: 1000 }, SettingChange::Motors(motors));
    send_by_cable(&mut robot, change, 1201);
    assert_eq!(robot.take_unsaved(), None, "its stamp was too old");
    send_by_cable(&mut robot, command(1, 1000, DRIVING), 1000);
    send_by_wifi(&mut robot, change, Some(KEY), 1000);
    assert_eq!(robot.outputs(1050), Outputs::default());
    assert_eq!(RobotSettings::from_stored(&robot.take_unsaved().unwrap()).motors, motors);
    send_by_cable(&mut robot, change, 1060);
    assert_eq!(robot.take_unsaved(), None);
}

#[test]
fn power_is_trimmed_reversed_and_swapped_and_rises_slowly_but_falls_at_once() {
    // A trim of 10 slows the left motor by 10%, and the ramp lets power rise by 10 each
    // millisecond.
    let mut robot = robot_with(MotorSettings {
        swapped: true,
        reversed: [true, false],
        trim: 10,
        ramp_ms: 100,
    });
    robot.outputs(0);
    send_by_cable(&mut robot, command(1, 0, Outputs { left: 1000, right: 500, leds: 0 }), 0);
    let mut powers_at = |now_ms| {
        if now_ms == 101 {
            send_by_cable(
                &mut robot,
                command(2, 100, Outputs { left: -1000, right: 100, leds: 0 }),
                100,
            );
        }
        let Outputs { left, right, .. } = robot.outputs(now_ms);
        [left, right]
    };
    assert_eq!(
        [20, 60, 100, 101].map(&mut powers_at),
        [[200, -200], [500, -600], [500, -900], [100, 10]]
    );
}

#[test]
fn an_h_bridge_brakes_between_its_pulses() {
    let full_duty = 1024;
    let duties = [1000, 250, 0, -250].map(|power| bridge_inputs(power, full_duty));
    assert_eq!(duties, [[1024, 0], [1024, 768], [1024, 1024], [768, 1024]]);
}
