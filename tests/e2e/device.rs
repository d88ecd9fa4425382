//! Capture through OpenCV's V4L2 code, from a camera that is emulated at its system calls.

use nix::sys::signal::Signal;
use serde_json::Value;

use crate::support::{Folder, Running, eventually};
use crate::table::{NO_LINKS, ROBOTS, jpeg, picture, site};

fn plugged_in() -> Folder {
    let (folder, picture) = (site("/dev/video-emulated", NO_LINKS), picture(&ROBOTS));
    let yuyv: Vec<u8> = picture.iter().flat_map(|level| [*level, 128]).collect();
    // As Logitech's cameras do, it pads its frames before their end marker.
    let mut padded = jpeg(&picture);
    padded.splice(padded.len() - 2..padded.len() - 2, [0; 40]);
    folder.write("plugged", "").write("frame.jpg", padded).write("frame.yuyv", yuyv);
    folder.compile_library("emulated_camera.c", "camera.so");
    folder
}

fn start(folder: &Folder, arguments: &str) -> Running {
    Folder::spawn(folder.command(arguments).env("LD_PRELOAD", folder.path("camera.so")))
}

#[track_caller]
fn becomes(folder: &Folder, controls: &str) {
    eventually(controls, || {
        std::fs::read_to_string(folder.path("controls")).is_ok_and(|now| now == controls)
    });
}

fn sees_the_robots_again(running: &Running) {
    let before = running.lines().len();
    eventually("both robots are seen", || {
        let sees_both =
            |line: &Value| [0, 1].map(|body| &line["bodies"][body]["seen"]) == [true; 2];
        running.lines().iter().skip(before + 2).filter(|line| sees_both(line)).count() >= 12
    });
}

#[test]
fn a_device_is_fixed_for_the_lamps_changed_live_timed_by_its_driver_and_plugged_in_again() {
    let folder = plugged_in();
    start(&folder, "calibrate field --site site.yaml")
        .finish()
        .ends_with(0)
        .says("it gives 25 frames a second, not 30");
    let mut running = start(&folder, "track --site site.yaml --json");
    becomes(&folder, "MJPG mode 1 exposure 100 gain 0 autofocus 0 focus 0");
    sees_the_robots_again(&running);

    folder.edit("site.yaml", "cameras:", "mains: 60\ncameras:").edit(
        "site.yaml",
        "lens:",
        "gain: 900, focus: 35, lens:",
    );
    running.until("warning: camera \"top\": it doesn't take a gain of 900");
    becomes(&folder, "MJPG mode 1 exposure 83 gain 255 autofocus 0 focus 35");
    folder.edit("site.yaml", "gain: 900", "exposure: 8");
    running.until("keeps its settings: site.yaml:14: cameras[0].exposure: 8 is out of range");
    folder.edit("site.yaml", "exposure: 8", "format: YUYV, exposure: auto");
    becomes(&folder, "YUYV mode 3 exposure 250 gain 255 autofocus 0 focus 35");
    sees_the_robots_again(&running);

    std::fs::remove_file(folder.path("plugged")).unwrap();
    running.until("waiting: camera \"top\": ");
    folder.write("plugged", "");
    sees_the_robots_again(&running);

    let times: Vec<f64> =
        running.lines().iter().map(|line| line["time"].as_f64().unwrap()).collect();
    let periods = times.windows(2).map(|pair| (pair[1] - pair[0]) / 0.04);
    let on_the_beat = periods.filter(|periods| (periods - periods.round()).abs() < 0.02);
    assert!(on_the_beat.count() * 4 > times.len() * 3, "{times:?}");
    running.signal(Signal::SIGTERM);
}

#[test]
fn padded_frames_print_nothing_and_torn_ones_are_never_used() {
    let folder = plugged_in();
    let running = start(&folder, "detect /dev/video-emulated --json");
    let is_complete = |line: &Value| line["markers"].as_array().unwrap().len() == 6;
    let settled = || running.lines().into_iter().skip_while(|line| !is_complete(line));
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
    let folder = plugged_in();
    let second = "  - { name: side, source: /dev/video-emulated2, lens: top.yaml }\n";
    folder.write("site.yaml", [&folder.read("site.yaml"), second.as_bytes()].concat());
    folder.edit("site.yaml", ", link: 'serial:red'", "").edit(
        "site.yaml",
        ", link: 'serial:blue'",
        "",
    );
    let cause = "camera \"side\": /dev/video-emulated2 can't stream, since its USB bus has no room";
    start(&folder, "track --site site.yaml").finish().ends_with(1).says(cause);
    let findings = start(&folder, "doctor --site site.yaml").finish().ends_with(1).stdout;
    assert!(findings.contains(cause) && findings.contains("lsusb -t"), "{findings}");
}
