//! Opens a lens file of any format as keys and values, or says what it is and how to convert it.
//!
//! A lens file holds a camera's intrinsics. NumPy's `.npy` files hold one array each, so they come
//! in pairs: one half is the camera matrix, and the other the distortion coefficients.

use std::path::{Path, PathBuf};

use botfield_core::files::{Array, Document, folder_of, is_same_file, read_arrays, read_bytes};
use botfield_core::{Error, Result};
use serde_yaml::{Mapping, Value};

use super::keys::{DISTORTION, LENS_FORMAT_HINT, MATRIX};

/// The largest lens file, in MiB. PhotonVision's is large, since it holds every corner that it saw.
const MAX_MIB: u64 = 64;

/// Reads a lens file as a document. `second` is the other half of a pair of `.npy` files.
pub(super) fn open(path: &Path, second: Option<&Path>) -> Result<Document> {
    let name = path.display().to_string();
    let bytes = read_bytes(path, MAX_MIB)?;
    if let Some((kind, fix)) = unreadable_kind(path, &bytes) {
        return Err(Error::input(format!("this is {kind}")).with_subject(name).hint(fix));
    }
    let Some(mut arrays) = read_arrays(path, &bytes)? else {
        if second.is_some() {
            return Err(
                Error::input("only NumPy's .npy files come in pairs").hint("import one file")
            );
        }
        return Document::parse_foreign(&name, &bytes)
            .map_err(|error| error.hint(format!("or {LENS_FORMAT_HINT}")));
    };
    if let Some(second) = second {
        arrays.extend(load_arrays(second)?);
    } else if let ([only], true) = (&arrays[..], is_npy(path)) {
        arrays.extend(find_other_half(path, only)?);
    }
    Document::from_values(&name, to_keyed_values(arrays, &name)?)
}

/// Recognises a format that botfield can't read, and returns its description and how to convert it.
fn unreadable_kind(path: &Path, bytes: &[u8]) -> Option<(&'static str, &'static str)> {
    let contains_text = |text: &str| memchr::memmem::find(bytes, text.as_bytes()).is_some();
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    // A pickle begins with 0x80 and its protocol's number. NumPy pickles arrays of type `|O`.
    Some(
        if matches!(bytes, [0x80, 2..=5, ..])
            || (is_npy(path) && contains_text("'descr': '|O'"))
            || ["p", "pkl", "pickle"].contains(&extension.as_str())
        {
            (
                "a Python pickle, which could run any code when it is opened",
                "if you trust it, load it in Python and run: numpy.savez(\"lens.npz\", mtx=matrix, dist=coefficients)",
            )
        } else if contains_text("!!python/object") {
            (
                "YAML with pickled NumPy arrays in it, which could run any code when it is opened",
                "write it again with plain lists, as in: yaml.dump({\"mtx\": mtx.tolist(), \"dist\": dist.tolist()}, file)",
            )
        } else if bytes.starts_with(b"MATLAB ") {
            (
                "a MAT-file, whose objects only MATLAB can open",
                "load it there and run: writelines(jsonencode(toStruct(cameraParams)), \"lens.json\")",
            )
        } else if contains_text("mappingCoefficients") || contains_text("MappingCoefficients") {
            (
                "MATLAB's fisheye model, which isn't OpenCV's",
                "run `botfield calibrate lens` on the same photos",
            )
        } else if contains_text("libCalib::") {
            (
                "a file of calib.io's Calibrator",
                "for its OpenCV model, write a YAML file with its `cx`, `cy`, `k1`, `k2`, `p1`, `p2` and `k3`, its f as `fx`, and f times ar as `fy`",
            )
        } else if contains_text("<projection>") && contains_text("<calibration>") {
            ("a file of Agisoft Metashape", "export the calibration from there in OpenCV's format")
        } else if bytes.starts_with(b"# Camera list") {
            (
                "COLMAP's list of cameras",
                "for its OPENCV model, write the parameters into a YAML file as `fx`, `fy`, `cx`, `cy`, `k1`, `k2`, `p1` and `p2`, with 0.5 taken off cx and cy",
            )
        } else {
            return None;
        },
    )
}

fn is_npy(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npy"))
}

fn load_arrays(path: &Path) -> Result<Vec<Array>> {
    let error = || {
        Error::input("this is no file of NumPy's")
            .with_subject(path.display())
            .hint("name a .npy file")
    };
    read_arrays(path, &read_bytes(path, MAX_MIB)?)?.ok_or_else(error)
}

/// Returns the keys that an array of this shape may have, if it can be a part of a lens.
fn possible_keys(array: &Array) -> Option<&'static [&'static str]> {
    match (&array.shape[..], &array.numbers[..]) {
        ([3, 3], [.., 0.0, _, _, 0.0, 0.0, 1.0]) => Some(MATRIX),
        ([4 | 5 | 8 | 12 | 14], _) => Some(DISTORTION),
        _ => None,
    }
}

/// Finds the one `.npy` file beside `path` that holds what `half` lacks.
fn find_other_half(path: &Path, half: &Array) -> Result<Option<Array>> {
    let Some(keys) = possible_keys(half) else { return Ok(None) };
    let files =
        folder_of(path).read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<PathBuf> =
        files.filter(|file| is_npy(file) && !is_same_file(file, path)).collect();
    files.sort();
    let arrays = files
        .iter()
        .filter_map(|file| load_arrays(file).ok()?.pop())
        .filter(|array| possible_keys(array).is_some());
    let (same_halves, mut other_halves): (Vec<_>, Vec<_>) =
        arrays.partition(|array| possible_keys(array) == Some(keys));
    if other_halves.len() == 1 && same_halves.is_empty() {
        return Ok(other_halves.pop());
    }
    let names: Vec<String> = same_halves
        .iter()
        .chain(&other_halves)
        .map(|array| format!("{}.npy", array.name))
        .collect();
    let cause = if names.is_empty() {
        "this is half of a lens, and its other half isn't beside it".into()
    } else {
        format!("this is half of a lens, and these lie beside it: {}", names.join(", "))
    };
    Err(Error::input(cause)
        .with_subject(path.display())
        .hint("name both: `calibrate lens --import MATRIX.npy DISTORTION.npy`"))
}

/// Turns arrays into keys and values. One with a name such as `arr_0` is identified by its shape.
fn to_keyed_values(arrays: Vec<Array>, file: &str) -> Result<Value> {
    let mut values = Mapping::new();
    for names in [MATRIX, DISTORTION] {
        let is_named =
            |array: &Array| names.contains(&array.name.to_lowercase().replace('_', "").as_str());
        let fitting: Vec<&Array> =
            arrays.iter().filter(|array| possible_keys(array) == Some(names)).collect();
        match fitting[..] {
            _ if arrays.iter().any(is_named) => {}
            [] => {}
            [only] => _ = values.insert(names[0].into(), only.numbers.clone().into()),
            [a, b, ..] => {
                let error =
                    Error::input(format!("both `{}` and `{}` may be the lens's", a.name, b.name));
                return Err(error.with_subject(file).hint(
                    "save the right ones: numpy.savez(\"lens.npz\", mtx=matrix, dist=coefficients)",
                ));
            }
        }
    }
    values.extend(arrays.into_iter().map(|array| {
        (array.name.into(), array.text.map_or_else(|| array.numbers.into(), Value::from))
    }));
    Ok(Value::Mapping(values))
}
