//! Tests of reading and writing lens files.
//!
//! A lens file holds a camera's intrinsics.

use super::*;

const SAMPLE: &str = include_str!("../../../../calibration/top.yaml");
const MATRIX: &str = "950.0, 0.0, 640.0, 0.0, 950.0, 360.0, 0.0, 0.0, 1.0";

fn load(text: &str) -> Result<Lens> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("lens"), text).unwrap();
    Lens::load(&folder.path().join("lens"))
}

fn sample() -> Lens {
    let mut lens = Lens { cx: 640.0, cy: 360.0, ..Lens::centred(1280, 720, 950.0, -0.18) };
    lens.distortion[1] = 0.04;
    lens
}

#[test]
fn every_tools_way_of_writing_one_lens_gives_that_lens() {
    let spaced = MATRIX.replace(',', "");
    // In order: ROS's YAML, OpenCV's YAML and XML, ROS's older text format, two kinds of JSON,
    // Kalibr's YAML, and a file typed by hand with decimal commas.
    let files = [
        SAMPLE.to_owned(),
        format!("%YAML:1.0\n---\nimage_width: 1280\nimage_height: 720\nK: !!opencv-matrix\n   rows: 3\n   cols: 3\n   dt: d\n   data: [ {} ]\nD: !!opencv-matrix\n   rows: 4\n   cols: 1\n   dt: d\n   data: [ -1.8e-01, 4.0e-02,\n      0., 0. ]\n", MATRIX.replace(".0", ".")),
        format!("<?xml version=\"1.0\"?>\n<opencv_storage>\n<image_Width>1280</image_Width><image_Height>720</image_Height>\n<Camera_Matrix type_id=\"opencv-matrix\"><rows>3</rows><data>\n {spaced}</data></Camera_Matrix>\n<distCoeffs><data>-0.18 0.04 0. 0. 0.</data></distCoeffs><fisheye_model>0</fisheye_model></opencv_storage>"),
        "# oST version 5.0 parameters\n\n[image]\n\nwidth\n1280\n\nheight\n720\n\n[narrow_stereo]\n\ncamera matrix\n950 0 640\n0 950 360\n0 0 1\n\ndistortion\n-0.18 0.04 0 0 0\n".into(),
        "{\n\t\"mtx\":[[950,0,640],[0,950,360],[0,0,1]],\"dist\":[[-0.18,0.04,0,0,0]],\"image_size\":[1280,720]}".into(),
        r#"{"version": "2.1", "model": "C920", "width": 1280, "height": 720, "fx": 950, "fy": 950, "cx": 640, "cy": 360, "k1": -0.18, "k2": 0.04}"#.into(),
        "cam0:\n  intrinsics: [950, 950, 640, 360]\n  distortion_model: radtan\n  distortion_coeffs: [-0.18, 0.04, 0, 0]\n  resolution: [1280, 720]\n".into(),
        "Width: 1280\nHeight: 720\nfx: 950\nfy: 950\ncx: 640\ncy: 360\nk1: -0,18\nk2: 0,04\n".into(),
    ];
    for text in files {
        assert_eq!(load(&text), Ok(sample()), "{text}");
    }
}

#[test]
fn what_is_saved_loads_again_in_every_model() {
    let folder = tempfile::tempdir().unwrap();
    for (model, count, name) in [
        (LensModel::Pinhole, 5, "plumb_bob"),
        (LensModel::Pinhole, 14, "rational_polynomial"),
        (LensModel::Fisheye, 4, "equidistant"),
    ] {
        let distortion =
            std::array::from_fn(
                |index| if index < count { 1e-7 + 0.01 * index as f64 } else { 0.0 },
            );
        let lens = Lens { model, distortion, covered_radius: Some(612.5), ..sample() };
        let path = folder.path().join(name);
        assert!(lens.save(&path).unwrap().is_none());
        assert_eq!(Lens::load(&path), Ok(lens));
        assert!(std::fs::read_to_string(&path).unwrap().contains(name));
    }
}

#[test]
fn what_could_be_misread_is_refused_with_its_line_and_key() {
    let with_matrix = |distortion: &str| format!("K: [{MATRIX}]\n{distortion}");
    let cases = [
        (SAMPLE.replace("plumb_bob", "omni"), "distortion_model: `omni` is not supported"),
        (
            SAMPLE.replace(
                "640.0, 0.0, 950.0, 360.0, 0.0, 0.0",
                "0.0, 0.0, 950.0, 0.0, 640.0, 360.0",
            ),
            "camera_matrix: this is not a camera matrix",
        ),
        (
            SAMPLE.replace("image_width: 1280", "image_width: 600"),
            "is outside its picture of 600×720",
        ),
        (SAMPLE.replace("image_height: 720", ""), "the picture's size makes no sense"),
        (
            with_matrix("D: [-0.03, 0.01, 0.05, -0.04]"),
            "lens:2: d: these 4 numbers may be a fisheye's",
        ),
        (
            with_matrix("k1: 0.1\nk2: 0\nk3: 0\nk4: 0"),
            "lens:5: k4: these 4 numbers may be a fisheye's",
        ),
        (with_matrix("D: [1e300, 0, 0, 0, 0]"), "that of no real lens"),
        (with_matrix("D: [0.1, 0.2, 0.3]"), "lens:2: d: it has 3 numbers"),
        (with_matrix("D: [0.1, x, 0, 0]"), "lens:2: d: expected a number, found `x`"),
        (with_matrix(""), "it doesn't give the lens's distortion"),
        (with_matrix("D: []\nright: { K: [9, 9, 9, 9] }"), "as if the file held two lenses"),
        ("field: { width: 2, height: 1 }".into(), "it holds no camera matrix"),
        ("<a><b></a>".into(), "lens:1: "),
        (format!("version: 2\n{}", with_matrix("D: []")), "the file has format version 2"),
    ];
    for (text, expected) in cases {
        let message = load(&text).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn four_coefficients_with_no_model_are_imported_only_if_no_fisheye_has_them() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let import = |distortion: &str, model| {
        std::fs::write(&file, format!("K: [{MATRIX}]\nD: {distortion}")).unwrap();
        Lens::import(file.path(), None, model)
            .map(|lens| lens.model)
            .map_err(|error| error.to_string())
    };
    for ambiguous in
        ["[[0], [0], [-0.002], [0.0002]]", "[-0.03, 0.005, 0, 0]", "[0.1, -0.2, 0.001, 0]"]
    {
        assert!(import(ambiguous, None).unwrap_err().contains("may be a fisheye's"), "{ambiguous}");
        assert_eq!(Lens::load(file.path()).unwrap().model, LensModel::Pinhole);
        for model in [LensModel::Fisheye, LensModel::Pinhole] {
            assert_eq!(import(ambiguous, Some(model)), Ok(model));
        }
    }
    for ordinary in ["[-0.18, 0.04, 0.001, 0]", "[0, 0, 0, 0]", "[-0.03, 0.005, 0, 0, 0]"] {
        assert_eq!(import(ordinary, None), Ok(LensModel::Pinhole));
    }
}
