//! Tests reading pictures and videos as real cameras and phones save them, and as failed copies
//! leave them.

use std::process::Command;

use image::{DynamicImage, ImageBuffer, Luma, LumaA};
use serde_json::Value;

use crate::fake_site::{PlacedMarker, ROBOTS, draw_field, encode_jpeg, encode_mjpeg};
use crate::support::{CommandOutput, TestFolder};

const FRAMES: usize = 24;

fn with_fixtures() -> TestFolder {
    let folder = TestFolder::new();
    for entry in std::fs::read_dir("tests/fixtures/recordings").unwrap().flatten() {
        std::fs::copy(entry.path(), folder.path("").join(entry.file_name())).unwrap();
    }
    folder
}

/// Runs `ffmpeg` or `ffprobe` in the folder, and returns its standard output.
fn run_tool(folder: &TestFolder, tool: &str, arguments: &str) -> String {
    let mut command = Command::new(tool);
    command.args(["-v", "error"]).args(arguments.split(' ')).current_dir(folder.path(""));
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Creates a folder with `film.mjpeg`, in which a robot drives, and converts that with FFmpeg's
/// output arguments `outputs`.
fn folder_with_videos(outputs: &str) -> TestFolder {
    let folder = TestFolder::new();
    let draw_frame =
        |frame| draw_field(&[PlacedMarker { id: 10, x: 0.3 + 0.01 * frame as f64, y: 0.4 }]);
    folder.write("film.mjpeg", encode_mjpeg((0..FRAMES).map(draw_frame)));
    run_tool(&folder, "ffmpeg", &format!("-i film.mjpeg {outputs}"));
    folder
}

fn detect(folder: &TestFolder, file: &str) -> CommandOutput {
    folder.run(&format!("detect {file} --json"))
}

fn json_lines(output: &CommandOutput) -> Vec<Value> {
    output.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Returns the ids of the markers in each frame.
fn ids(output: &CommandOutput) -> Vec<Vec<u64>> {
    let id = |marker: &Value| marker["id"].as_u64().unwrap();
    let of_frame = |line: &Value| line["markers"].as_array().unwrap().iter().map(id).collect();
    json_lines(output).iter().map(of_frame).collect()
}

/// Checks that `track` gives each frame the timestamp that `ffprobe` reads.
#[track_caller]
fn assert_timed_by_its_file(folder: &TestFolder, video: &str) {
    let arguments = format!("-show_entries frame=pts_time -of default=nw=1:nk=1 {video}");
    let timestamps: Vec<f64> =
        run_tool(folder, "ffprobe", &arguments).lines().map(|line| line.parse().unwrap()).collect();
    let tracked = json_lines(&folder.run("track --site site.yaml --json").assert_exit_code(0));
    assert_eq!(tracked.len(), timestamps.len());
    assert!((timestamps[19] - timestamps[0] - 0.633).abs() < 0.001, "{timestamps:?}");
    for (line, timestamp) in tracked.iter().zip(&timestamps) {
        assert!(
            (line["time"].as_f64().unwrap() - (timestamp - timestamps[0])).abs() < 1e-4,
            "{line}"
        );
    }
}

#[test]
fn a_video_with_a_variable_frame_rate_is_timed_by_its_timestamps() {
    let folder = with_fixtures();
    assert_timed_by_its_file(&folder, "c0.mp4");
    // MJPEG has its own decoding path, and this file's timestamps don't begin at 0.
    let arguments =
        "-i c0.mp4 -vsync passthrough -enc_time_base 0.001 -output_ts_offset 5 -c:v mjpeg c0.mkv";
    run_tool(&folder, "ffmpeg", arguments);
    assert_timed_by_its_file(folder.edit("site.yaml", "c0.mp4", "c0.mkv"), "c0.mkv");
}

#[test]
fn a_picture_of_any_depth_or_with_transparency_shows_its_markers() {
    let folder = with_fixtures();
    for file in ["ten-bit.png", "alpha.png"] {
        assert_eq!(ids(&detect(&folder, file).assert_exit_code(0)), [[7]], "{file}");
    }
    let table = draw_field(&ROBOTS);
    let level = |x, y| u16::from(table[(x, y)][0]);
    let deep = |factor| ImageBuffer::from_fn(600, 500, |x, y| Luma([level(x, y) * factor]));
    let ink = ImageBuffer::from_fn(600, 500, |x, y| LumaA([0, 65_535 - level(x, y) * 257]));
    let variants: [(_, DynamicImage); 3] = [
        ("twelve-bit.png", DynamicImage::from(deep(16)).into_rgb16().into()),
        ("sixteen-bit.png", deep(257).into()),
        ("ink.png", ink.into()),
    ];
    for (file, variant) in variants {
        variant.save(folder.path(file)).unwrap();
        assert_eq!(
            ids(&detect(&folder, file).assert_exit_code(0)),
            [[0, 1, 2, 3, 10, 11]],
            "{file}"
        );
    }
}

#[test]
fn a_heic_photo_gets_its_cause_under_any_name_and_in_a_folder() {
    let folder = with_fixtures();
    let words = ["is a HEIC photo", "convert it to JPEG"];
    folder
        .write("renamed.jpg", folder.read("photo.heic"))
        .assert_refuses("detect renamed.jpg", &words);
    std::fs::create_dir(folder.path("photos")).unwrap();
    folder.write("photos/IMG_0001.HEIC", folder.read("photo.heic"));
    folder.assert_refuses("calibrate lens photos --out lens.yaml", &words);
}

#[test]
fn a_picture_that_is_cut_short_gets_that_cause_and_no_other_words() {
    let folder = with_fixtures();
    for (file, bytes) in
        [("a.jpg", encode_jpeg(&draw_field(&ROBOTS))), ("a.png", folder.read("alpha.png"))]
    {
        let output =
            detect(folder.write(file, &bytes[..bytes.len() * 2 / 3]), file).assert_exit_code(2);
        assert!(output.stderr.starts_with(&format!("error: {file}: this picture is cut short")));
    }
}

#[test]
fn a_whole_video_gives_all_its_frames_and_one_that_is_cut_short_gets_that_cause() {
    let h264 = "-pix_fmt yuv420p -preset veryfast";
    let folder = folder_with_videos(&format!(
        "{h264} index-last.mp4 {h264} -movflags faststart index-first.mp4 \
         -pix_fmt yuv420p10le -preset veryfast ten-bit.mkv {h264} -c:v libx264 film.ts -c copy film.avi"
    ));
    let files =
        ["index-last.mp4", "index-first.mp4", "ten-bit.mkv", "film.ts", "film.avi", "film.mjpeg"];
    for file in files {
        let whole = detect(&folder, file).assert_exit_code(0);
        assert_eq!((ids(&whole), whole.stderr), (vec![vec![0, 1, 2, 3, 10]; FRAMES], "".into()));

        let bytes = folder.read(file);
        let cut =
            detect(folder.write(file, &bytes[..bytes.len() * 4 / 5]), file).assert_exit_code(2);
        cut.assert_stderr_has(&format!("{file}: this video is cut short"));
        let frames = ids(&cut).len();
        assert!(frames < FRAMES && (frames == 0) == (file == "index-last.mp4"), "{file}: {frames}");
    }
}

#[test]
fn a_videos_damaged_frame_and_those_built_on_it_show_no_marker() {
    let folder = folder_with_videos("-pix_fmt yuv420p -preset veryfast -bf 0 -g 8 film.mp4");
    let arguments = "-show_entries packet=size,pos -of csv=p=0 film.mp4";
    let packets = run_tool(&folder, "ffprobe", arguments);
    let (size, start) = packets.lines().nth(8).unwrap().split_once(',').unwrap();
    let [size, start]: [usize; 2] = [size, start].map(|number| number.parse().unwrap());
    let mut bytes = folder.read("film.mp4");
    bytes[start + size / 2..start + size].fill(0);
    let found = ids(&detect(folder.write("film.mp4", bytes), "film.mp4").assert_exit_code(0));
    let counts: Vec<usize> = found.iter().map(Vec::len).collect();
    assert_eq!(counts, [[5; 8], [0; 8], [5; 8]].concat());
}
