//! Extracts intrinsics from the keys and values that other calibration tools write.

use std::collections::BTreeMap;

use botfield_core::files::Document;
use botfield_core::{Invalid, require_within};
use serde_yaml::Value;

use super::keys::{
    DISTORTION, HEIGHT, IGNORED_GROUPS, LENS_FORMAT_HINT, MATRIX, MODEL, SIZE, WIDTH,
};
use crate::{Lens, LensModel};

/// The largest plausible p1 or p2. No sensor is more askew than this.
const MAX_TANGENTIAL: f64 = 0.02;
/// The k1 of an orthographic fisheye. No other kind squeezes the edge of its picture as much.
const LEAST_FISHEYE_K1: f64 = -1.0 / 6.0;
/// The longest side of a picture, in pixels.
const MAX_SIDE: f64 = 16384.0;
/// A skew below this fraction of fx moves no pixel by more than half of one, so it is ignored.
const MAX_RELATIVE_SKEW: f64 = 5e-4;
/// A model that holds only to this many radians from the optical axis describes no real lens.
const MIN_VALID_ANGLE: f64 = 0.02;
/// A principal point this far from the middle, as a fraction of the picture, is implausible.
const FAR_OFF_CENTRE: f64 = 0.25;
/// A principal point within this fraction of the picture from the middle is usual.
const NEAR_CENTRE: f64 = 0.1;
/// The range of fx, fy, cx and cy. Smaller values are fractions of the picture, and not pixels.
const PLAUSIBLE_PIXELS: std::ops::Range<f64> = 2.0..1e6;

/// How to choose the distortion model of a file that names none.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ModelFallback {
    /// Use the model that the user gave.
    Given(LensModel),
    /// Refuse coefficients that could belong to either model.
    RefuseIfAmbiguous,
    /// Assume a pinhole where that is plausible. Field calibration checks it later.
    AssumePinhole,
}

/// A file's values at any depth, by their keys without underscores, each with its whole path.
#[derive(Default)]
pub(super) struct LensEntries<'a>(BTreeMap<String, Vec<(String, &'a Value)>>);

impl<'a> LensEntries<'a> {
    pub fn of(values: &'a serde_yaml::Mapping) -> Self {
        let mut entries = Self::default();
        let mut groups = vec![(String::new(), values)];
        while let Some((path, group)) = groups.pop() {
            for (key, value) in group.iter().filter_map(|(key, value)| Some((key.as_str()?, value)))
            {
                // A mapping with `data` is a matrix, as OpenCV and ROS write it, and so is one
                // value.
                match value.as_mapping() {
                    Some(_) if IGNORED_GROUPS.contains(&key.replace('_', "").as_str()) => {}
                    Some(inner) if !inner.contains_key("data") => {
                        groups.push((format!("{path}{key}."), inner))
                    }
                    _ => entries
                        .0
                        .entry(key.replace('_', ""))
                        .or_default()
                        .push((format!("{path}{key}"), value)),
                }
            }
        }
        entries
    }

    /// Returns the path and the value of the first of `names` that the file uses.
    fn find(&self, names: &[&str]) -> Result<Option<(&str, &Value)>, Invalid> {
        match names.iter().find_map(|name| self.0.get(*name)).map(Vec::as_slice) {
            Some([(first, a), (second, b), ..]) if a != b => {
                let cause = format!("`{first}` says otherwise, as if the file held two lenses");
                Err(Invalid::new(second, cause, "keep one camera to a file"))
            }
            found => Ok(found.map(|found| (found[0].0.as_str(), found[0].1))),
        }
    }

    fn numbers(&self, names: &[&str]) -> Result<Option<(&str, Vec<f64>)>, Invalid> {
        let read = |(key, value)| {
            Ok((
                key,
                Document::numbers(value)
                    .map_err(|invalid| Invalid::new(key, invalid.cause, invalid.fix))?,
            ))
        };
        self.find(names)?.map(read).transpose()
    }

    fn number(&self, names: &[&str]) -> Result<Option<f64>, Invalid> {
        match self.numbers(names)? {
            Some((key, numbers)) if numbers.len() != 1 => {
                Err(Invalid::new(key, "this is not one number", "write one"))
            }
            found => Ok(found.map(|(_, numbers)| numbers[0])),
        }
    }

    /// Returns the lens that the entries describe, or says what is missing or implausible.
    pub fn lens(&self, fallback: ModelFallback) -> Result<Lens, Invalid> {
        // Kalibr names a projection model as well as a distortion model. These have no OpenCV form.
        if let Some((key, Value::String(name))) = self.find(&["cameramodel"])?
            && ["omni", "ds", "eucm"].contains(&name.as_str())
        {
            return Err(unsupported_model_error(key, name));
        }
        let [fx, fy, cx, cy] = self.projection()?;
        let (width, height) = self.size()?;
        if width > 0 && !((0.0..width.into()).contains(&cx) && (0.0..height.into()).contains(&cy)) {
            let cause = format!(
                "the lens's centre, ({cx:.0}, {cy:.0}), is outside its picture of {width}×{height}"
            );
            return Err(Invalid::new("", cause, "check the size, and that the width comes first"));
        }
        let off_centre = |across: u32, down: u32| {
            (cx / f64::from(across) - 0.5).hypot(cy / f64::from(down) - 0.5)
        };
        // NumPy's `shape` gives the height first.
        if off_centre(width, height) > FAR_OFF_CENTRE && off_centre(height, width) < NEAR_CENTRE {
            let cause = format!(
                "the lens's centre, ({cx:.0}, {cy:.0}), suits a picture of {height}×{width}, and not of {width}×{height}"
            );
            return Err(Invalid::new("", cause, "give the width first"));
        }
        let (model, distortion) = self.distortion(fallback)?;
        let covered_radius = self.number(&["coveredradius"])?;
        covered_radius.map_or(Ok(()), |pixels| {
            require_within("covered_radius", pixels, 1.0..=MAX_SIDE, "pixels")
        })?;
        let lens = Lens { width, height, fx, fy, cx, cy, model, distortion, covered_radius };
        if (Lens { covered_radius: None, ..lens }).max_angle() < MIN_VALID_ANGLE {
            return Err(Invalid::new(
                "",
                "its distortion is that of no real lens",
                "calibrate the lens again",
            ));
        }
        Ok(lens)
    }

    /// Whether MATLAB wrote the file. It counts pixels from 1, and gives a picture's height first.
    /// Only MATLAB combines `radialdistortion`, spelt with no underscore, with one of these names
    /// for the matrix and with no key for the width.
    fn is_matlab_file(&self) -> bool {
        let mut found = self.0.get("radialdistortion").into_iter().flatten();
        let has = |name: &&str| self.0.contains_key(*name);
        found.any(|(path, _)| path.ends_with("radialdistortion"))
            && ["k", "intrinsicmatrix", "focallength"].iter().any(has)
            && !WIDTH.iter().any(has)
    }

    /// Whether mrcal wrote the file. It lists fx, fy, cx, cy and the coefficients under one key.
    fn is_mrcal_file(&self) -> bool {
        self.0.contains_key("imagersize")
    }

    /// Returns the numbers of several keys, concatenated.
    fn concatenated_numbers(&self, names: &[&str]) -> Result<Vec<f64>, Invalid> {
        let lists = names.iter().map(|name| Ok(self.numbers(&[name])?.unwrap_or_default().1));
        Ok(lists.collect::<Result<Vec<_>, Invalid>>()?.concat())
    }

    /// Returns fx, fy, cx and cy, in pixels.
    fn projection(&self) -> Result<[f64; 4], Invalid> {
        let fix = LENS_FORMAT_HINT;
        let (key, mut numbers) = match self.numbers(MATRIX)? {
            Some(matrix) => matrix,
            None if self.is_matlab_file() => {
                ("", self.concatenated_numbers(&["focallength", "principalpoint"])?)
            }
            None => ("", self.single_numbers(&["fx", "fy", "cx", "cy"])?),
        };
        if self.is_mrcal_file() {
            numbers.truncate(4);
        }
        let projection = match numbers[..] {
            [] if key.is_empty() => {
                return Err(Invalid::new(
                    "",
                    "it holds no camera matrix, so it is no lens file",
                    fix,
                ));
            }
            [fx, skew, cx, 0.0, fy, cy, 0.0, 0.0, 1.0] if skew.abs() < MAX_RELATIVE_SKEW * fx => {
                [fx, fy, cx, cy]
            }
            // Before 2022, MATLAB's matrix was transposed.
            [fx, 0.0, 0.0, skew, fy, 0.0, cx, cy, 1.0]
                if self.is_matlab_file() && skew.abs() < MAX_RELATIVE_SKEW * fx =>
            {
                [fx, fy, cx, cy]
            }
            [fx, fy, cx, cy] => [fx, fy, cx, cy],
            // Zeros fail the check below.
            _ => [0.0; 4],
        };
        if projection.iter().all(|pixels| PLAUSIBLE_PIXELS.contains(pixels)) {
            let [fx, fy, cx, cy] = projection;
            let first_pixel = f64::from(self.is_matlab_file());
            return Ok([fx, fy, cx - first_pixel, cy - first_pixel]);
        }
        Err(Invalid::new(key, "this is not a camera matrix", fix))
    }

    /// Returns the values of `names`, up to the first that is missing.
    fn single_numbers(&self, names: &[&str]) -> Result<Vec<f64>, Invalid> {
        names.iter().map_while(|name| self.number(&[name]).transpose()).collect()
    }

    fn size(&self) -> Result<(u32, u32), Invalid> {
        let (key, mut sides) = match self.numbers(SIZE)? {
            Some(size) => size,
            None => {
                ("", [self.number(WIDTH)?, self.number(HEIGHT)?].into_iter().flatten().collect())
            }
        };
        if self.is_matlab_file() {
            sides.reverse();
        }
        let is_side = |side: f64| side.fract() == 0.0 && (1.0..=MAX_SIDE).contains(&side);
        match sides[..] {
            [] | [0.0, 0.0] => Ok((0, 0)),
            [width, height] if is_side(width) && is_side(height) => {
                Ok((width as u32, height as u32))
            }
            _ => {
                let fix = format!(
                    "give `image_width` and `image_height` in whole pixels, up to {MAX_SIDE}"
                );
                Err(Invalid::new(key, "the picture's size makes no sense", fix))
            }
        }
    }

    fn model(&self) -> Result<Option<LensModel>, Invalid> {
        let Some((key, name)) = self.find(MODEL)? else {
            if self.is_matlab_file() {
                return Ok(Some(LensModel::Pinhole));
            }
            let is_fisheye = self.number(&["fisheyemodel"])?.map(|flag| flag != 0.0);
            return Ok(is_fisheye.map(|is_fisheye| {
                if is_fisheye { LensModel::Fisheye } else { LensModel::Pinhole }
            }));
        };
        let name = name.as_str().unwrap_or_default();
        let word = name.trim().to_lowercase().replace(['_', '-', ' '], "");
        match word.trim_start_matches("lensmodel") {
            "plumbbob" | "rationalpolynomial" | "pinhole" | "radtan" | "radialtangential"
            | "opencv" | "opencv4" | "opencv5" | "opencv8" | "opencv12" | "none" => {
                Ok(Some(LensModel::Pinhole))
            }
            "equidistant" | "equi" | "fisheye" | "opencvfisheye" | "kannalabrandt"
            | "kannalabrandt8" => Ok(Some(LensModel::Fisheye)),
            // A plain `model` may well be the camera's make.
            unknown
                if unknown.is_empty() || !(key.contains("distortion") || key.contains("lens")) =>
            {
                Ok(None)
            }
            _ => Err(unsupported_model_error(key, name)),
        }
    }

    /// Returns the key and the distortion coefficients in OpenCV's order, if the file lists them.
    fn coefficients(&self) -> Result<Option<(&str, Vec<f64>)>, Invalid> {
        if self.is_mrcal_file() {
            return Ok(self
                .numbers(MATRIX)?
                .map(|(key, all)| (key, all.into_iter().skip(4).collect())));
        } else if !self.is_matlab_file() {
            return self.numbers(DISTORTION);
        }
        let mut radial = self.concatenated_numbers(&["radialdistortion"])?;
        let mut tangential = self.concatenated_numbers(&["tangentialdistortion"])?;
        tangential.resize(tangential.len().max(2), 0.0);
        radial.resize(radial.len().max(3), 0.0);
        Ok(Some(("radialdistortion", [&radial[..2], &tangential, &radial[2..]].concat())))
    }

    fn distortion(&self, fallback: ModelFallback) -> Result<(LensModel, [f64; 14]), Invalid> {
        let model = self.model()?.or(if let ModelFallback::Given(model) = fallback {
            Some(model)
        } else {
            None
        });
        let is_fisheye = model == Some(LensModel::Fisheye);
        let ambiguous = |key: &str| {
            let fix = "add `distortion_model: equidistant` if cv2.fisheye made them, or else `plumb_bob`; or import it with --model fisheye or --model pinhole";
            Invalid::new(key, "these 4 numbers may be a fisheye's or an ordinary lens's", fix)
        };
        let (key, given) = match self.coefficients()? {
            Some(list) => list,
            None => {
                let names: &[&str] = if is_fisheye {
                    &["k1", "k2", "k3", "k4"]
                } else {
                    &["k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6"]
                };
                let numbers: Vec<_> =
                    names.iter().map(|name| self.number(&[name])).collect::<Result<_, _>>()?;
                if numbers[0].is_none() {
                    let fix = "add `distortion: [k1, k2, p1, p2, k3]`, or `distortion: []` for a lens that has none";
                    return Err(Invalid::new("", "it doesn't give the lens's distortion", fix));
                }
                // With k4 but no p1, they may be a fisheye's k1 to k4.
                if model.is_none() && numbers[2].is_none() && numbers[5].is_some() {
                    return Err(ambiguous("k4"));
                }
                ("", numbers.into_iter().map(|number| number.unwrap_or(0.0)).collect())
            }
        };
        let wrong_count =
            |fix| Err(Invalid::new(key, format!("it has {} numbers", given.len()), fix));
        match given[..] {
            [_, _, _, _] | [_, _, _, _, 0.0] if is_fisheye => {}
            _ if is_fisheye => return wrong_count("give a fisheye's 4: k1, k2, k3, k4"),
            [_, _, p1, p2] if model.is_none() && p1.abs().max(p2.abs()) > MAX_TANGENTIAL => {
                return Err(ambiguous(key));
            }
            [k1, _, _, _]
                if model.is_none()
                    && fallback == ModelFallback::RefuseIfAmbiguous
                    && k1 >= LEAST_FISHEYE_K1
                    && given != [0.0; 4] =>
            {
                return Err(ambiguous(key));
            }
            _ if [0, 4, 5, 8, 12, 14].contains(&given.len()) => {}
            _ => {
                return wrong_count(
                    "give 4, 5, 8, 12 or 14, in OpenCV's order: k1, k2, p1, p2, k3 and so on",
                );
            }
        }
        let distortion = std::array::from_fn(|index| given.get(index).copied().unwrap_or(0.0));
        Ok((model.unwrap_or(LensModel::Pinhole), distortion))
    }
}

fn unsupported_model_error(key: &str, model: &str) -> Invalid {
    let fix = "calibrate the lens as a pinhole with plumb_bob, rational_polynomial or equidistant distortion";
    Invalid::new(key, format!("`{model:.40}` is not supported"), fix)
}
