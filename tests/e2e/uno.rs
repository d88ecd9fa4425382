//! Tests the Arduino Uno's real firmware image in the simavr emulator, which botfield reaches over
//! a pseudo-terminal as it would over USB.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};

use serde_json::json;

use crate::fake_site::create_site;
use crate::support::{TestFolder, eventually};

const EMULATOR: &str = "target/firmware/uno-emulator";

/// One line of the emulator's output, which it prints whenever a pin changes.
#[derive(Clone, Copy, Default)]
struct PinState {
    /// The power of motor channels A and B, from -1000 to 1000.
    power: [i32; 2],
    /// The eight LEDs, one per bit.
    leds: i32,
    /// The emulated milliseconds since the chip last received a byte or the emulator a command.
    idle_ms: i32,
    /// The thousandths of the time in which each channel coasted, neither driven nor braked.
    coasting: [i32; 2],
}

impl PinState {
    fn parse(line: &str) -> Self {
        let numbers: Vec<i32> = line.split(' ').map(|word| word.parse().unwrap()).collect();
        let [a, b, leds, idle_ms, coasting_a, coasting_b] = numbers[..] else { panic!("{line}") };
        Self { power: [a, b], leds, idle_ms, coasting: [coasting_a, coasting_b] }
    }
}

/// A running emulator, and a site in which it is the robot "red".
struct Uno {
    process: Child,
    /// The states that the test hasn't consumed yet, oldest first.
    pins: Arc<Mutex<Vec<PinState>>>,
    folder: TestFolder,
}

impl Uno {
    fn start() -> Self {
        Self::start_with_flags(&[])
    }

    fn start_with_flags(flags: &[&str]) -> Self {
        let mut process = Command::new(EMULATOR)
            .args(flags)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines =
            BufReader::new(process.stdout.take().unwrap()).lines().map_while(Result::ok);
        let link = format!("serial:{}", lines.next().unwrap());
        let pins = Arc::new(Mutex::new(Vec::new()));
        let recorded = pins.clone();
        std::thread::spawn(move || {
            lines.for_each(|line| recorded.lock().unwrap().push(PinState::parse(&line)));
        });
        let folder = create_site("table.png", [&link, ""]);
        folder.edit("site.yaml", ", link: ''", "");
        Self { process, pins, folder }
    }

    /// Sends the emulator a command: `reset`, `hang` or `battery MILLIVOLTS`.
    fn send_command(&mut self, command: &str) {
        writeln!(self.process.stdin.as_ref().unwrap(), "{command}").unwrap();
    }

    /// Waits until the pins have passed through these states in order, and returns the last. Each
    /// state gives the power of A, the power of B and the LEDs. A power may be off by one PWM step.
    #[track_caller]
    fn wait_for_pins(&self, states: &[[i32; 3]]) -> PinState {
        let mut last = None;
        eventually(&format!("the pins show {states:?}"), || {
            let mut pins = self.pins.lock().unwrap();
            let mut shown = pins.iter().copied().enumerate();
            let is_match = |pins: PinState, [a, b, leds]: [i32; 3]| {
                (pins.power[0] - a).abs() <= a.abs().min(5)
                    && (pins.power[1] - b).abs() <= b.abs().min(5)
                    && pins.leds == leds
            };
            last = states.iter().try_fold((0, PinState::default()), |_, state| {
                shown.find(|(_, pins)| is_match(*pins, *state))
            });
            last.map(|(index, _)| drop(pins.drain(..=index))).is_some()
        });
        last.unwrap().1
    }
}

impl Drop for Uno {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[test]
#[ignore = "needs ./dev firmware"]
fn its_pins_show_the_commanded_duty_direction_and_leds_as_its_stored_settings_say() {
    let mut uno = Uno::start();
    assert_eq!(uno.wait_for_pins(&[[0; 3]]).idle_ms, 2, "it begins stopped");
    let identity = uno.folder.run_json("robots blink red --site site.yaml");
    uno.wait_for_pins(&[1, 2, 4, 8, 16, 32, 64, 128, 0, 255, 0].map(|leds| [0, 0, leds]));
    assert!(
        identity["board"] == "uno" && (identity["battery"].as_f64().unwrap() - 7.9).abs() < 0.06,
        "{identity}"
    );
    uno.folder.run_json("robots drive red --site site.yaml --power 1 --seconds 0.4");
    uno.wait_for_pins(&[[1000, 0, 0], [0; 3], [-1000, 0, 0], [0, 1000, 0], [0, -1000, 0], [0; 3]]);

    uno.folder
        .run_json("robots configure red --site site.yaml --swapped yes --reversed left --trim -20");
    uno.send_command("reset");
    uno.send_command("battery 6500");
    uno.folder.run_json("robots drive red --site site.yaml --power 0.5 --seconds 0.4");
    uno.wait_for_pins(&[[0, -500, 0], [0, 500, 0], [400, 0, 0], [-400, 0, 0], [0; 3]]);
    assert!(
        uno.folder
            .run("doctor --site site.yaml")
            .assert_exit_code(1)
            .stdout
            .contains("robot \"red\" has under 7 V")
    );
    uno.folder
        .edit("site.yaml", "name: red", "name: green")
        .run("robots blink green --site site.yaml")
        .assert_exit_code(1)
        .assert_stderr_has("answers as \"red\"");
}

#[test]
#[ignore = "needs ./dev firmware"]
fn its_motors_brake_between_pulses_and_after_a_stop() {
    let uno = Uno::start();
    eventually("it brakes from its start", || {
        uno.pins.lock().unwrap().drain(..).any(|pins| pins.coasting == [0; 2])
    });
    for power in [500, 20, 980] {
        let flags = format!("--power {} --seconds 0.2", f64::from(power) / 1000.0);
        uno.folder.run_json(&format!("robots drive red --site site.yaml {flags}"));
        assert!(uno.pins.lock().unwrap().iter().all(|pins| pins.coasting == [0; 2]), "at {power}");
        uno.wait_for_pins(&[[power, 0, 0], [-power, 0, 0], [0, power, 0], [0, -power, 0], [0; 3]]);
    }
}

#[test]
#[ignore = "needs ./dev firmware"]
fn on_a_shield_with_no_brakes_its_motors_coast_and_still_stop() {
    let uno = Uno::start_with_flags(&["--no-brakes"]);
    assert_eq!(uno.wait_for_pins(&[[0; 3]]).coasting, [1000; 2]);
    uno.folder.run_json("robots drive red --site site.yaml --power 0.5 --seconds 0.2");
    let moves = [[500, 0, 0], [-500, 0, 0], [0, 500, 0], [0, -500, 0], [0; 3]];
    assert_eq!(uno.wait_for_pins(&moves).coasting, [1000; 2]);
}

#[test]
#[ignore = "needs ./dev firmware"]
fn its_motors_stop_in_time_when_the_host_is_killed_and_when_its_own_program_hangs() {
    let mut uno = Uno::start();
    let drive = "robots drive red --site site.yaml --power 0.6 --seconds 10";
    // On a busy machine a command may expire early, so the longest of three stop times is checked.
    let stop_times_ms = (0..3).map(|_| {
        let host = uno.folder.start(drive);
        uno.wait_for_pins(&[[600, 0, 0]]);
        host.signal(nix::sys::signal::SIGKILL);
        eventually("it stops", || {
            uno.pins
                .lock()
                .unwrap()
                .last()
                .is_some_and(|pins| pins.power == [0; 2] && pins.leds == 0)
        });
        let stopped = uno.pins.lock().unwrap().drain(..).next_back().unwrap();
        assert_eq!(stopped.coasting[0], 0, "it brakes");
        stopped.idle_ms
    });
    let longest = stop_times_ms.max().unwrap();
    assert!((100..=256).contains(&longest), "{longest} ms");

    let host = uno.folder.start(drive);
    uno.wait_for_pins(&[[600, 0, 0]]);
    uno.send_command("hang");
    host.signal(nix::sys::signal::SIGKILL);
    let stop_time_ms = uno.wait_for_pins(&[[0; 3]]).idle_ms;
    assert!(stop_time_ms <= 80, "the watchdog took {stop_time_ms} ms");
    uno.folder.run_json("robots drive red --site site.yaml --seconds 0.05");
}

#[test]
#[ignore = "needs ./dev firmware"]
fn its_pins_drive_a_robot_of_the_rig_through_a_whole_match() {
    let folder = TestFolder::new();
    let starts = "starts: { units: [{ x: 0.2, y: 0.35, angle: 2.5 }, { x: 0.8, y: 0.35 }] }";
    folder.write_classic_rules(&format!(
        "field: {{ width: 1, height: 0.7 }}\nobstacles: {{ count: 0 }}\n{starts}"
    ));
    let arguments =
        "arena hunter idle --virtual --config classic.yaml --wait 100 --json --emulator";
    let result =
        TestFolder::spawn(folder.command(arguments).arg(std::path::absolute(EMULATOR).unwrap()))
            .finish()
            .assert_exit_code(0)
            .json();
    assert_eq!((&result["winner"], &result["reason"]), (&json!(0), &json!("kill")));
}
