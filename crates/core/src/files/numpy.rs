//! Reads small arrays from NumPy's `.npy` and `.npz` files. Pickled arrays are never opened.
//!
//! Other tools store a camera's calibration in such files.

use std::io::{self, Cursor, Read};
use std::path::Path;

use npyz::{DType, NpyFile, Order, TypeChar};

use crate::{Error, Result};

/// Arrays with more elements than this are skipped.
const MAX_NUMBERS: u64 = 16;
/// The most bytes that are read of one array. A small one takes a few hundred, with its header.
const MAX_BYTES: u64 = 4096;
/// The longest string that is read, in characters.
const MAX_TEXT_LENGTH: u64 = 100;
/// The first bytes of an `.npy` file.
const NPY_MAGIC: &[u8] = b"\x93NUMPY";
/// The first bytes of a zip archive, which is what an `.npz` file is.
const ZIP_MAGIC: &[u8] = b"PK\x03\x04";

/// A small array of numbers, or a single string, from a NumPy file.
pub struct Array {
    /// The array's name in an `.npz` archive, or the stem of an `.npy` file's name.
    pub name: String,
    /// The length of each axis, leaving out those of length 1.
    pub shape: Vec<u64>,
    /// The elements, in row-major order.
    pub numbers: Vec<f64>,
    /// The text, if the array is a single string. It then has no numbers.
    pub text: Option<String>,
}

/// Parses `bytes`, the contents of the file `path`. Returns `None` if it is not a NumPy file.
pub fn read_arrays(path: &Path, bytes: &[u8]) -> Result<Option<Vec<Array>>> {
    let arrays = if bytes.starts_with(NPY_MAGIC) {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        read_npy(&name, bytes).map(Vec::from_iter)
    } else if bytes.starts_with(ZIP_MAGIC) {
        read_npz(bytes)
    } else {
        return Ok(None);
    };
    arrays.map(Some).map_err(|error| {
        let error = Error::input(format!("it is no file of NumPy's that can be read ({error})"));
        error.with_subject(path.display()).hint("save it again with numpy.savez")
    })
}

fn read_npz(bytes: &[u8]) -> io::Result<Vec<Array>> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
    let mut arrays = Vec::new();
    for index in 0..archive.len() {
        let file = archive.by_index(index)?;
        let Some(name) = file.name()?.strip_suffix(".npy").map(String::from) else { continue };
        let mut start = Vec::new();
        file.take(MAX_BYTES).read_to_end(&mut start)?;
        arrays.extend(read_npy(&name, &start)?);
    }
    Ok(arrays)
}

/// Parses one array. Returns `None` if it is too large or of an unsupported type.
fn read_npy(name: &str, bytes: &[u8]) -> io::Result<Option<Array>> {
    let file = NpyFile::new(&bytes[..bytes.len().min(MAX_BYTES as usize)])?;
    let shape: Vec<u64> = file.shape().iter().copied().filter(|length| *length != 1).collect();
    let DType::Plain(kind) = file.dtype() else { return Ok(None) };
    let order = file.order();
    let numbers: Vec<f64> = match (kind.type_char(), kind.size_field()) {
        _ if file.len() > MAX_NUMBERS => return Ok(None),
        (TypeChar::Float, 8) => file.into_vec()?,
        (TypeChar::Float, 4) => file.into_vec::<f32>()?.into_iter().map(f64::from).collect(),
        (TypeChar::Int, 4) => file.into_vec::<i32>()?.into_iter().map(f64::from).collect(),
        (TypeChar::Int, 8) => file.into_vec::<i64>()?.into_iter().map(|n| n as f64).collect(),
        (TypeChar::Uint, 2) => file.into_vec::<u16>()?.into_iter().map(f64::from).collect(),
        (TypeChar::Uint, 4) => file.into_vec::<u32>()?.into_iter().map(f64::from).collect(),
        (TypeChar::UnicodeStr, ..=MAX_TEXT_LENGTH) if shape.is_empty() => {
            let text = file.into_vec()?.pop();
            return Ok(Some(Array { name: name.into(), shape, numbers: Vec::new(), text }));
        }
        _ => return Ok(None),
    };
    let numbers = match shape[..] {
        // Fortran order is column-major, so the elements are reordered.
        [rows, columns] if order == Order::Fortran => {
            let at = |index: u64| numbers[(index % columns * rows + index / columns) as usize];
            (0..rows * columns).map(at).collect()
        }
        _ => numbers,
    };
    Ok(Some(Array { name: name.into(), shape, numbers, text: None }))
}
