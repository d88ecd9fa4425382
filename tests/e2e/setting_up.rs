//! Tests `markers`, `doctor` and `calibrate lens`, as an organiser uses them before the first
//! match.

use std::process::Command;

use image::{GrayImage, Luma, imageops};
use serde_json::{Value, json};

use crate::fake_camera::FakeCamera;
use crate::fake_site::{ABSENT_PORTS, ROBOTS, create_site, draw_field, encode_mjpeg};
use crate::support::TestFolder;

/// The pages are rasterised at 127 dots per inch.
const DOTS_PER_METRE: f64 = 127.0 / 0.0254;

/// Converts `markers.pdf` to `page-1.png` and so on, with poppler.
fn rasterise(folder: &TestFolder) {
    let status = Command::new("pdftoppm")
        .args(["-r", "127", "-gray", "-png"])
        .args([folder.path("markers.pdf"), folder.path("page")])
        .status();
    assert!(status.unwrap().success());
}

#[test]
fn printed_markers_are_detected_upright_at_their_stated_size_beside_a_true_ruler() {
    let sample =
        include_str!("../../calibration/site.yaml").replace("name: red", "name: \"Rot (é) \\\\\"");
    let folder = TestFolder::new();
    folder.write("site.yaml", sample.replace("id: 5, size: 0.08", "id: 5, size: 0.2"));
    let output = folder.run("markers --site site.yaml --paper letter --json").assert_exit_code(0);
    output.assert_stderr_has("needs paper of 283 × 313 mm");
    rasterise(&folder);
    let mut sizes = Vec::new();
    for page in 1..output.json()["pages"].as_u64().unwrap() {
        for marker in
            folder.run_json(&format!("detect page-{page}.png"))["markers"].as_array().unwrap()
        {
            let corner = |index: usize, axis: usize| {
                marker["corners"][index][axis].as_f64().unwrap() / DOTS_PER_METRE
            };
            let width = corner(1, 0) - corner(0, 0);
            let height = corner(3, 1) - corner(0, 1);
            assert!((width - height).abs() < 0.0004, "{marker}");
            sizes.push((marker["id"].as_u64().unwrap(), (width * 1000.0).round() as i32));
        }
    }
    sizes.sort();
    assert_eq!(
        sizes,
        [
            (0, 80),
            (1, 80),
            (2, 80),
            (3, 80),
            (4, 80),
            (5, 200),
            (10, 70),
            (11, 70),
            (20, 60),
            (21, 60)
        ]
    );
    let page = image::open(folder.path("page-1.png")).unwrap().into_luma8();
    let longest_run = |y: u32| {
        (0..page.width())
            .scan(0, |run, x| {
                *run = if page.get_pixel(x, y).0[0] < 200 { *run + 1 } else { 0 };
                Some(*run)
            })
            .max()
            .unwrap()
    };
    let ruler = (page.height() - 100..page.height()).map(longest_run).max().unwrap();
    assert!((f64::from(ruler) / DOTS_PER_METRE - 0.1).abs() < 0.0005, "{ruler}");
    folder.assert_refuses("markers --site site.yaml --out site.yaml", &["no name for a PDF file"]);
}

/// Renders the page as a camera with a focal length of 500 pixels sees it from 0.33 m. The page is
/// tilted by `pitch` and `yaw` radians, and shifted by `right` and `down` metres.
fn photograph(page: &GrayImage, [pitch, yaw, right, down]: [f64; 4]) -> GrayImage {
    let across = [yaw.cos(), 0.0, yaw.sin()];
    let along = [-pitch.sin() * yaw.sin(), pitch.cos(), pitch.sin() * yaw.cos()];
    let normal = [0, 1, 2].map(|i| {
        across[(i + 1) % 3] * along[(i + 2) % 3] - across[(i + 2) % 3] * along[(i + 1) % 3]
    });
    let middle = [right, down, 0.33];
    let dot = |a: [f64; 3], b: [f64; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    GrayImage::from_fn(640, 480, |x, y| {
        let ray = [(f64::from(x) - 319.5) / 500.0, (f64::from(y) - 239.5) / 500.0, 1.0];
        let point = [0, 1, 2].map(|i| ray[i] * dot(middle, normal) / dot(ray, normal) - middle[i]);
        let [u, v] = [(across, page.width()), (along, page.height())]
            .map(|(axis, dots)| (dot(point, axis) * DOTS_PER_METRE + f64::from(dots) / 2.0) as f32);
        imageops::interpolate_bilinear(page, u, v).unwrap_or(Luma([120]))
    })
}

#[test]
fn the_printed_board_gives_the_lens_from_pictures_a_video_or_a_live_stream() {
    let folder = TestFolder::new();
    assert_eq!(folder.run_json("markers")["pages"], 1);
    rasterise(&folder);
    let page = imageops::blur(&image::open(folder.path("page-1.png")).unwrap().into_luma8(), 2.0);
    let poses = [
        [0.5, 0.0, 0.0, 0.0],
        [-0.5, 0.1, 0.03, 0.02],
        [0.1, 0.5, -0.04, 0.0],
        [0.2, -0.5, 0.05, -0.03],
        [-0.3, -0.3, -0.05, 0.04],
    ];
    let photos = poses.map(|pose| photograph(&page, pose));
    std::fs::create_dir(folder.path("photos")).unwrap();
    photos.iter().zip(1..).for_each(|(photo, number)| {
        photo.save(folder.path(&format!("photos/{number}.png"))).unwrap()
    });
    folder.write("photos/notes.txt", "").write("board.mjpeg", encode_mjpeg(photos.clone()));

    // A live view counts only once the board is still, so each photo is repeated.
    let camera =
        FakeCamera::streaming(photos.iter().flat_map(|photo| vec![photo.clone(); 6]).collect());
    let mut live =
        folder.start(&format!("calibrate lens {} --out lens.yaml --json", camera.address));
    assert!(
        live.wait_for_stderr("View 5 of at least 15").contains("Not covered yet: top left corner")
    );
    let live = live.signal(nix::sys::signal::SIGINT).assert_exit_code(0).json();
    for lens in [
        live,
        folder.run_json("calibrate lens photos --out lens.yaml"),
        folder.run_json("calibrate lens board.mjpeg --out lens.yaml"),
    ] {
        let is_near = |key: &str, value: f64| (lens[key].as_f64().unwrap() - value).abs() < 2.5;
        assert!(
            is_near("fx", 500.0)
                && is_near("cx", 319.5)
                && lens["rms_px"].as_f64() < Some(0.25)
                && lens["views"] == 5,
            "{lens}"
        );
    }
    let saved = folder.read("lens.yaml");
    let copy = folder.run_json("calibrate lens --import lens.yaml --out copy.yaml");
    assert_eq!((&copy["rms_px"], folder.read("copy.yaml")), (&Value::Null, saved.clone()));

    folder.assert_refuses(
        "calibrate lens photos/1.png photos/2.png --out lens.yaml",
        &["seen in 2 different places"],
    );
    folder.assert_refuses(
        "calibrate lens photos --board chessboard:12x9:0.02 --out lens.yaml",
        &["no picture shows the board"],
    );
    folder
        .assert_refuses("calibrate lens photos --out none/lens.yaml", &["there is no such folder"]);
    folder.assert_refuses(
        "calibrate lens --import lens.yaml --out ./lens.yaml",
        &["which would be lost"],
    );
    folder.assert_refuses(
        "calibrate lens --import lens.yaml --out markers.pdf",
        &["which would be lost"],
    );
    assert_eq!(folder.read("lens.yaml"), saved);
}

/// Returns `doctor`'s warnings and failures for a video of the fake site. `degrade` alters each
/// frame, given its number.
fn doctor_problems(degrade: impl Fn(GrayImage, u32) -> GrayImage) -> String {
    let folder = create_site("table.mjpeg", ABSENT_PORTS);
    folder.write(
        "table.mjpeg",
        encode_mjpeg((0..8).map(|frame| degrade(draw_field(&ROBOTS), frame))),
    );
    folder
        .edit("site.yaml", ", lens: top.yaml", "")
        .edit("site.yaml", ", link: 'serial:red'", "")
        .edit("site.yaml", ", link: 'serial:blue'", "")
        .run("calibrate field --site site.yaml");
    let findings = folder.run("doctor --site site.yaml --json").json();
    let problems =
        findings["findings"].as_array().unwrap().iter().filter(|finding| finding["grade"] != "ok");
    problems.map(|finding| format!("{} {}\n", finding["grade"], finding["text"])).collect()
}

#[test]
fn doctor_passes_a_good_site_and_names_each_fault_with_its_fix() {
    let relight = |picture: GrayImage, light: &dyn Fn(f64, f64) -> f64| {
        GrayImage::from_fn(600, 500, |x, y| {
            Luma([light(picture.get_pixel(x, y).0[0].into(), y.into()) as u8])
        })
    };
    assert_eq!(doctor_problems(|picture, _| picture), "");
    let cases = [
        (
            doctor_problems(|picture, frame| {
                relight(picture, &|level, y| {
                    level * (0.8 + 0.2 * (y / 30.0 + f64::from(frame) * 2.1).cos())
                })
            }),
            "the light flickers by 3",
            "multiple of 10.00 ms",
        ),
        (
            doctor_problems(|picture, _| imageops::blur(&picture, 1.5)),
            "edges are blurred over 1.",
            "`focus`",
        ),
        (
            doctor_problems(|picture, _| imageops::thumbnail(&picture, 400, 333)),
            "the smallest marker spans 24 pixels",
            "print markers of 0.13 m",
        ),
        (
            doctor_problems(|picture, _| relight(picture, &|level, _| level / 4.5)),
            "a contrast of 38",
            "add light",
        ),
        (
            doctor_problems(|picture, _| relight(picture, &|level, _| level * 1.5)),
            "overexposed",
            "lower the camera's gain",
        ),
        (
            doctor_problems(|picture, _| imageops::crop_imm(&picture, 0, 0, 450, 500).to_image()),
            "\"failed\" \"camera \\\"top\\\": it sees 2 of the 4 anchors (missing: 1, 3)",
            "not calibrated",
        ),
    ];
    for (problems, fault, fix) in cases {
        assert!(problems.contains(fault) && problems.contains(fix), "{fault}: {problems}");
    }
    create_site("/dev/video-none", ABSENT_PORTS)
        .edit("site.yaml", ", link: 'serial:red'", "")
        .edit("site.yaml", ", link: 'serial:blue'", "")
        .run("doctor --site site.yaml")
        .assert_exit_code(1)
        .assert_stderr_has("isn't ready");
}

#[test]
fn doctor_plans_a_mount_before_anything_is_bought() {
    let folder = TestFolder::new();
    // 78° across 2203 pixels is a focal length of 1360, and 2.2 m must fit in 1920.
    assert_eq!(
        folder.run_json("doctor --field 2x1 --view 78"),
        json!({"height": 1.7, "marker_size": 0.055, "mm_a_pixel": 1.25})
    );
    folder.assert_refuses("doctor --field 200x100 --view 78", &["--field: 200 is out of range"]);
    folder.assert_refuses("doctor --field 2x1 --view 180", &["--view: 180 is out of range"]);
}
