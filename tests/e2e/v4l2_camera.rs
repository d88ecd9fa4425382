//! Tests live capture through OpenCV's V4L2 code. The camera is `tests/fixtures/emulated_camera.c`,
//! which intercepts the system calls.

use nix::sys::signal::Signal;
use serde_json::Value;

use crate::fake_site::{ABSENT_PORTS, ROBOTS, create_site, draw_field, encode_jpeg};
use crate::support::{RunningCommand, TestFolder, eventually};

/// Creates a site whose camera is the emulated one.
fn site_with_emulated_camera() -> TestFolder {
    let folder = create_site("/dev/video-emulated", ABSENT_PORTS);
    let picture = draw_field(&ROBOTS);
    let yuyv: Vec<u8> = picture.iter().flat_map(|level| [*level, 128]).collect();
    // Logitech's cameras pad each frame before its end marker, so this one does too.
    let mut padded = encode_jpeg(&picture);
    padded.splice(padded.len() - 2..padded.len() - 2, [0; 40]);
    folder.write("plugged", "").write("frame.jpg", padded).write("frame.yuyv", yuyv);
    folder.compile_library("emulated_camera.c", "camera.so");
    folder
}

/// Starts a command with the emulated camera loaded into it.
fn start_with_camera(folder: &TestFolder, arguments: &str) -> RunningCommand {
    TestFolder::spawn(folder.command(arguments).env("LD_PRELOAD", folder.path("camera.so")))
}

/// Waits until the emulated camera reports these control values.
#[track_caller]
fn wait_for_controls(folder: &TestFolder, controls: &str) {
    eventually(controls, || {
        std::fs::read_to_string(folder.path("controls")).is_ok_and(|now| now == controls)
    });
}

/// Waits until `track` has printed 12 new frames that show both robots.
fn wait_until_robots_are_seen(running: &RunningCommand) {
    let before = running.json_lines().len();
    eventually("both robots are seen", || {
        let sees_both =
            |line: &Value| [0, 1].map(|body| &line["bodies"][body]["seen"]) == [true; 2];
        running.json_lines().iter().skip(before + 2).filter(|line| sees_both(line)).count() >= 12
    });
}

#[test]
fn a_device_is_fixed_for_the_lamps_changed_live_timed_by_its_driver_and_plugged_in_again() {
    let folder = site_with_emulated_camera();
    start_with_camera(&folder, "calibrate field --site site.yaml")
        .finish()
        .assert_exit_code(0)
        .assert_stderr_has("it gives 25 frames a second, not 30");
    let mut running = start_with_camera(&folder, "track --site site.yaml --json");
    wait_for_controls(&folder, "MJPG mode 1 exposure 100 gain 0 autofocus 0 focus 0");
    wait_until_robots_are_seen(&running);

    folder.edit("site.yaml", "cameras:", "mains: 60\ncameras:").edit(
        "site.yaml",
        "lens:",
        "gain: 900, focus: 35, lens:",
    );
    running.wait_for_stderr("warning: camera \"top\": it doesn't take a gain of 900");
    wait_for_controls(&folder, "MJPG mode 1 exposure 83 gain 255 autofocus 0 focus 35");
    folder.edit("site.yaml", "gain: 900", "exposure: 8");
    running.wait_for_stderr(
        "keeps its settings: site.yaml:14: cameras[0].exposure: 8 is out of range",
    );
    folder.edit("site.yaml", "exposure: 8", "format: YUYV, exposure: auto");
    wait_for_controls(&folder, "YUYV mode 3 exposure 250 gain 255 autofocus 0 focus 35");
    wait_until_robots_are_seen(&running);

    std::fs::remove_file(folder.path("plugged")).unwrap();
    running.wait_for_stderr("waiting: camera \"top\": ");
    folder.write("plugged", "");
    wait_until_robots_are_seen(&running);

    let times: Vec<f64> =
        running.json_lines().iter().map(|line| line["time"].as_f64().unwrap()).collect();
    // The driver stamps its frames exactly 40 ms apart, but delivers them unevenly.
    let periods = times.windows(2).map(|pair| (pair[1] - pair[0]) / 0.04);
    let whole_periods = periods.filter(|periods| (periods - periods.round()).abs() < 0.02);
    assert!(whole_periods.count() * 4 > times.len() * 3, "{times:?}");
    running.signal(Signal::SIGTERM);
}

#[test]
fn padded_frames_print_nothing_and_torn_ones_are_never_used() {
    let folder = site_with_emulated_camera();
    let running = start_with_camera(&folder, "detect /dev/video-emulated --json");
    let is_complete = |line: &Value| line["markers"].as_array().unwrap().len() == 6;
    let settled = || running.json_lines().into_iter().skip_while(|line| !is_complete(line));
    eventually("30 frames are read", || settled().count() >= 30);
    let lines: Vec<Value> = settled().collect();
    assert!(lines.iter().all(is_complete), "{lines:?}");
    let stderr = running.signal(Signal::SIGTERM).stderr;
    assert!(
        stderr.lines().all(|line| line.starts_with("warning: the camera: it gives")),
        "{stderr}"
    );
}

#[test]
fn a_second_camera_that_does_not_fit_on_the_usb_bus_gets_that_cause() {
    let folder = site_with_emulated_camera();
    let second = "  - { name: side, source: /dev/video-emulated2, lens: top.yaml }\n";
    folder.write("site.yaml", [&folder.read("site.yaml"), second.as_bytes()].concat());
    folder.edit("site.yaml", ", link: 'serial:red'", "").edit(
        "site.yaml",
        ", link: 'serial:blue'",
        "",
    );
    let cause = "camera \"side\": /dev/video-emulated2 can't stream, since its USB bus has no room";
    start_with_camera(&folder, "track --site site.yaml")
        .finish()
        .assert_exit_code(1)
        .assert_stderr_has(cause);
    let findings =
        start_with_camera(&folder, "doctor --site site.yaml").finish().assert_exit_code(1).stdout;
    assert!(findings.contains(cause) && findings.contains("lsusb -t"), "{findings}");
}
