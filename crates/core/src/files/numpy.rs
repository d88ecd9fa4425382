//! The small arrays of numbers in NumPy's `.npy` and `.npz` files. Pickled ones are never opened.

use std::io::{self, Cursor, Read};
use std::path::Path;

use npyz::{DType, NpyFile, Order, TypeChar};

use crate::{Error, Result};

/// Larger arrays are passed over.
const MAX_NUMBERS: u64 = 16;
/// With its header, such an array takes a few hundred bytes.
const MAX_BYTES: u64 = 4096;

pub struct Array {
    pub name: String,
    /// Without the axes of length 1.
    pub shape: Vec<u64>,
    /// Row by row.
    pub numbers: Vec<f64>,
    /// In place of numbers, if it is one string.
    pub text: Option<String>,
}

/// None if the file `path`, which holds `bytes`, is not NumPy's.
pub fn read_arrays(path: &Path, bytes: &[u8]) -> Result<Option<Vec<Array>>> {
    let arrays = if bytes.starts_with(b"\x93NUMPY") {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        array(&name, bytes).map(Vec::from_iter)
    } else if bytes.starts_with(b"PK\x03\x04") {
        archive(bytes)
    } else {
        return Ok(None);
    };
    arrays.map(Some).map_err(|error| {
        let error = Error::input(format!("it is no file of NumPy's that can be read ({error})"));
        error.about(path.display()).hint("save it again with numpy.savez")
    })
}

fn archive(bytes: &[u8]) -> io::Result<Vec<Array>> {
    let (mut archive, mut arrays) = (zip::ZipArchive::new(Cursor::new(bytes))?, Vec::new());
    for index in 0..archive.len() {
        let file = archive.by_index(index)?;
        let Some(name) = file.name()?.strip_suffix(".npy").map(String::from) else { continue };
        let mut start = Vec::new();
        file.take(MAX_BYTES).read_to_end(&mut start)?;
        arrays.extend(array(&name, &start)?);
    }
    Ok(arrays)
}

fn array(name: &str, bytes: &[u8]) -> io::Result<Option<Array>> {
    let file = NpyFile::new(&bytes[..bytes.len().min(MAX_BYTES as usize)])?;
    let shape: Vec<u64> = file.shape().iter().copied().filter(|length| *length != 1).collect();
    let (DType::Plain(kind), order) = (file.dtype(), file.order()) else { return Ok(None) };
    let numbers: Vec<f64> = match (kind.type_char(), kind.size_field()) {
        _ if file.len() > MAX_NUMBERS => return Ok(None),
        (TypeChar::Float, 8) => file.into_vec()?,
        (TypeChar::Float, 4) => file.into_vec::<f32>()?.into_iter().map(f64::from).collect(),
        (TypeChar::Int, 4) => file.into_vec::<i32>()?.into_iter().map(f64::from).collect(),
        (TypeChar::Int, 8) => file.into_vec::<i64>()?.into_iter().map(|n| n as f64).collect(),
        (TypeChar::Uint, 2) => file.into_vec::<u16>()?.into_iter().map(f64::from).collect(),
        (TypeChar::Uint, 4) => file.into_vec::<u32>()?.into_iter().map(f64::from).collect(),
        (TypeChar::UnicodeStr, ..=100) if shape.is_empty() => {
            let text = file.into_vec()?.pop();
            return Ok(Some(Array { name: name.into(), shape, numbers: Vec::new(), text }));
        }
        _ => return Ok(None),
    };
    let numbers = match shape[..] {
        [rows, columns] if order == Order::Fortran => {
            let at = |index: u64| numbers[(index % columns * rows + index / columns) as usize];
            (0..rows * columns).map(at).collect()
        }
        _ => numbers,
    };
    Ok(Some(Array { name: name.into(), shape, numbers, text: None }))
}
