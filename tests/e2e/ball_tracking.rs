//! Tests that every kind of source gives colour, and what `detect`, `track` and `doctor` say of
//! balls.

use std::process::Command;

use image::{DynamicImage, RgbImage};
use serde_json::{Value, json};

use crate::fake_camera::FakeCamera;
use crate::fake_site::{ABSENT_PORTS, ROBOTS, calibrated_site, draw_field};
use crate::support::{TestFolder, eventually};

const ORANGE: [u8; 3] = [230, 105, 20];
const GREEN: [u8; 3] = [40, 170, 60];
/// The ball's centre and radius in pixels. The camera is 1.2 m up, with a focal length of 600
/// pixels, and is over (0.5, 0.4).
const CENTRE: [f64; 2] = [349.5, 149.5];
const RADIUS: f64 = 600.0 * 0.025 / (1.2 - 0.025);
const PLACE: [f64; 2] = [0.5 + 50.0 * 1.175 / 600.0, 0.4 + 100.0 * 1.175 / 600.0];

/// Draws the field with an oblong orange patch, and with a ball at each of these pixels.
fn draw(balls: &[([f64; 2], [u8; 3])]) -> RgbImage {
    let mut picture = DynamicImage::from(draw_field(&ROBOTS)).into_rgb8();
    for (x, y, pixel) in picture.enumerate_pixels_mut() {
        if (200..240).contains(&x) && (340..362).contains(&y) {
            pixel.0 = ORANGE;
        }
        for ([ball_x, ball_y], colour) in balls {
            let distance = (f64::from(x) - ball_x).hypot(f64::from(y) - ball_y);
            let cover = (RADIUS + 0.5 - distance).clamp(0.0, 1.0);
            for (level, colour) in pixel.0.iter_mut().zip(colour) {
                *level = (f64::from(*level) * (1.0 - cover) + f64::from(*colour) * cover) as u8;
            }
        }
    }
    picture
}

fn jpeg(picture: &RgbImage) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut bytes, 85);
    // This encoder subsamples without averaging, which would shift the colour by half a pixel.
    encoder.set_sampling_factor(jpeg_encoder::SamplingFactor::F_1_1);
    encoder.encode(picture, 600, 500, jpeg_encoder::ColorType::Rgb).unwrap();
    bytes
}

fn site_with_a_ball() -> TestFolder {
    let folder = calibrated_site("table.png", ABSENT_PORTS);
    folder.edit("site.yaml", "cameras:", "balls:\n  - { radius: 0.025, colour: orange }\ncameras:");
    folder
}

fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Whether a line shows one ball, within `tolerance` of a place.
fn shows_ball(line: &Value, [x, y]: [f64; 2], tolerance: f64) -> bool {
    let [ball] = &line["balls"].as_array().unwrap()[..] else { return false };
    let off = |key: &str, expected: f64| ball[key].as_f64().unwrap_or(f64::NAN) - expected;
    off("x", x).hypot(off("y", y)) < tolerance
}

#[test]
fn pictures_videos_and_streams_all_give_colour() {
    let folder = TestFolder::new();
    let picture = DynamicImage::from(draw(&[(CENTRE, ORANGE)]));
    picture.save(folder.path("plain.png")).unwrap();
    picture.crop_imm(0, 0, 599, 499).into_rgba16().save(folder.path("deep.png")).unwrap();
    let frame = jpeg(&picture.into_rgb8());
    folder.write("photo.jpg", &frame).write("film.mjpeg", frame.repeat(2));
    let arguments = "-v error -i plain.png -pix_fmt yuv420p usual.mp4 -pix_fmt yuv444p full.mp4 \
        -c:v ffv1 -pix_fmt bgr0 rgb.mkv";
    let mut ffmpeg = Command::new("ffmpeg");
    assert!(
        ffmpeg.args(arguments.split(' ')).current_dir(folder.path("")).status().unwrap().success()
    );
    for file in
        ["plain.png", "deep.png", "photo.jpg", "film.mjpeg", "usual.mp4", "full.mp4", "rgb.mkv"]
    {
        let output = folder.run(&format!("detect {file} --ball orange --json")).assert_exit_code(0);
        let line = &json_lines(&output.stdout)[0];
        assert!(shows_ball(line, CENTRE, 0.7), "{file}: {line}");
        let ball = &line["balls"][0];
        assert!((ball["radius"].as_f64().unwrap() - RADIUS).abs() < 0.7, "{file}: {line}");
        let colour = u32::from_str_radix(&ball["colour"].as_str().unwrap()[1..], 16).unwrap();
        let mut levels = colour.to_be_bytes().into_iter().skip(1).zip(ORANGE);
        assert!(levels.all(|(seen, drawn)| seen.abs_diff(drawn) <= 8), "{file}: {line}");
    }
    let camera = FakeCamera::streaming_jpegs(vec![frame]);
    let running = folder.start(&format!("detect {} --ball #e66914 --json", camera.address));
    eventually("the stream shows the ball", || {
        running.json_lines().iter().any(|line| shows_ball(line, CENTRE, 0.7))
    });
    assert_eq!(folder.run_json("detect plain.png").get("balls"), None);
    folder.assert_refuses("detect plain.png --ball white", &["a ball of a strong colour"]);
}

#[test]
fn track_places_a_ball_at_its_height_and_says_when_it_is_gone() {
    let folder = site_with_a_ball();
    let [without, with] = [draw(&[]), draw(&[(CENTRE, ORANGE)])].map(|picture| jpeg(&picture));
    folder.write("film.mjpeg", [&without[..], &with, &without].concat());
    folder.edit("site.yaml", "table.png", "film.mjpeg");
    let lines = json_lines(&folder.run("track --site site.yaml --json").assert_exit_code(0).stdout);
    assert_eq!(lines[0]["balls"], json!([{ "x": null, "y": null, "seen": false }]));
    assert!(lines[1..].iter().all(|line| shows_ball(line, PLACE, 0.001)), "{lines:?}");
    assert_eq!([1, 2].map(|frame| &lines[frame]["balls"][0]["seen"]), [true, false]);
    assert_eq!(lines[1]["bodies"].as_array().unwrap().len(), 2);
}

#[test]
fn a_grey_camera_is_named_as_the_cause() {
    let folder = site_with_a_ball();
    for command in ["detect table.png --ball orange", "track --site site.yaml"] {
        folder.run(command).assert_exit_code(0).assert_stderr_has("picture has no colour");
    }
    let findings = folder.run("doctor --site site.yaml").stdout;
    assert!(findings.contains("failed   camera \"top\": its picture has no colour"), "{findings}");
}

#[test]
fn doctor_gives_a_balls_line_and_names_what_rivals_it() {
    let folder = site_with_a_ball();
    // With no links, `doctor` has no robots to wait for.
    folder.edit("site.yaml", ", link: 'serial:red'", "").edit(
        "site.yaml",
        ", link: 'serial:blue'",
        "",
    );
    let twin = ([450.0, 300.0], ORANGE);
    for (balls, expected) in [
        (&[(CENTRE, ORANGE)][..], "ok       ball 1 (orange): seen at (0.60, 0.60) m"),
        (&[(CENTRE, ORANGE)], "patches of its colour, as at (0.3"),
        (&[(CENTRE, ORANGE), twin], "2 things look like it, at (0.60, 0.60) m, (0.80, 0.30) m"),
        (&[(CENTRE, GREEN)], "at (0.60, 0.60) m, write: - { radius: 0.025, colour: \"#2"),
    ] {
        draw(balls).save(folder.path("table.png")).unwrap();
        let findings = folder.run("doctor --site site.yaml").stdout;
        assert!(findings.contains(expected), "{findings}");
    }
}
