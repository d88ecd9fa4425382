//! Tests `calibrate lens --import` on one lens, saved in the formats of many other tools.

use serde_json::json;

use crate::support::TestFolder;

#[test]
fn every_tools_file_gives_the_same_lens() {
    let folder = TestFolder::with_fixtures("lenses");
    let echo = folder.read("ros-echo.yaml");
    let photon = String::from_utf8(folder.read("photon.json")).unwrap();
    let extras = format!(
        r#"{{"calobjectSize": {{"width": 8, "height": 8}}, "lensmodel": "LENSMODEL_OPENCV", "observations": [{}0], "#,
        "0.25, ".repeat(300_000)
    );
    folder
        .write("echoes.yaml", echo.repeat(3))
        .write("whole.json", photon.replacen('{', &extras, 1));
    let mrcal = String::from_utf8(folder.read("mrcal.cameramodel")).unwrap();
    let camel_case = r#"{"imageWidth": 1280, "imageHeight": 720, "K": [910, 912, 642, 355], "radialDistortion": [], "D": [-0.18, 0.04, 0.001, -0.002, 0]}"#;
    folder
        .write(
            "whole.cameramodel",
            mrcal.replace('}', "    'optimization_inputs': b'P)h{3}`@',\n}"),
        )
        .write("not-matlab.json", camel_case);
    for (files, k3, width) in [
        ("calib.npz", 0.01, 0),
        ("unnamed.npz", 0.01, 0),
        ("calibration_matrix.npy", 0.01, 0),
        ("distortion_coefficients.npy", 0.01, 0),
        ("distortion_coefficients.npy calibration_matrix.npy", 0.01, 0),
        ("euroc.yaml", 0.0, 1280),
        ("matlab-new.json", 0.0, 1280),
        ("matlab-old.json", 0.0, 1280),
        ("mrcal.cameramodel", 0.01, 1280),
        ("whole.cameramodel", 0.01, 1280),
        ("not-matlab.json", 0.0, 1280),
        ("photon.json", 0.01, 1280),
        ("whole.json", 0.01, 1280),
        ("ros-echo.yaml", 0.01, 1280),
        ("echoes.yaml", 0.01, 1280),
    ] {
        let lens = folder.run_json(&format!("calibrate lens --import {files} --out top.yaml"));
        assert_eq!(
            json!(["fx", "fy", "cx", "cy", "distortion", "width", "height"].map(|key| &lens[key])),
            json!([
                910.0,
                912.0,
                642.0,
                355.0,
                [-0.18, 0.04, 0.001, -0.002, k3],
                width,
                width * 9 / 16
            ]),
            "{files}"
        );
    }
}

#[test]
fn numpys_strings_and_unsigned_numbers_count_too() {
    let lens = TestFolder::with_fixtures("lenses")
        .run_json("calibrate lens --import fisheye.npz --out top.yaml");
    assert_eq!((&lens["model"], &lens["width"]), (&json!("fisheye"), &json!(1280)));
}

#[test]
fn any_other_file_is_named_with_a_way_to_convert_it() {
    let folder = TestFolder::with_fixtures("lenses");
    let kalibr = "cam0:\n  camera_model: omni\n  intrinsics: [1.7, 910, 912, 642, 355]\n  distortion_model: radtan";
    folder
        .write("lens.mat", b"MATLAB 5.0 MAT-file\0\0")
        .write("omni.yaml", kalibr)
        .write("shape.yaml", "K: [910, 912, 642, 355]\nD: []\nimage_size: [720, 1280]")
        .write("matrix.txt", "910 0 642\n0 912 355\n0 0 1")
        .write("cut.npz", &folder.read("calib.npz")[..300])
        .write("right_matrix.npy", folder.read("calibration_matrix.npy"));
    for (file, words) in [
        ("calibration.pkl", ["a Python pickle", "numpy.savez"]),
        ("pyyaml-numpy.yaml", ["pickled NumPy arrays", "tolist()"]),
        ("calibio.json", ["calib.io", "f times ar as `fy`"]),
        ("dict.npy", ["a Python pickle", "numpy.savez"]),
        ("shape.yaml", ["suits a picture of 1280×720", "the width first"]),
        ("lens.mat", ["MAT-file", "jsonencode"]),
        ("omni.yaml", ["`omni` is not supported", "as a pinhole"]),
        ("matrix.txt", ["matrix.txt", "camera_matrix: [fx"]),
        ("cut.npz", ["no file of NumPy's", "numpy.savez"]),
        ("calibration_matrix.npy", ["right_matrix.npy", "name both"]),
    ] {
        folder.assert_refuses(&format!("calibrate lens --import {file} --out top.yaml"), &words);
    }
}
