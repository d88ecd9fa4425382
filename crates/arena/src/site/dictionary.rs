//! The marker dictionaries: the ArUco and AprilTag families that botfield can detect.
//!
//! A marker is a square grid of black and white cells, inside a black border one cell wide.

use std::fmt;
use std::str::FromStr;

use serde::Deserialize;

/// Each dictionary's name and number of markers, in the order of OpenCV's constants.
const OPENCV: [(&str, u32); 22] = [
    ("4x4_50", 50),
    ("4x4_100", 100),
    ("4x4_250", 250),
    ("4x4_1000", 1000),
    ("5x5_50", 50),
    ("5x5_100", 100),
    ("5x5_250", 250),
    ("5x5_1000", 1000),
    ("6x6_50", 50),
    ("6x6_100", 100),
    ("6x6_250", 250),
    ("6x6_1000", 1000),
    ("7x7_50", 50),
    ("7x7_100", 100),
    ("7x7_250", 250),
    ("7x7_1000", 1000),
    ("aruco_original", 1024),
    ("apriltag_16h5", 30),
    ("apriltag_25h9", 35),
    ("apriltag_36h10", 2320),
    ("apriltag_36h11", 587),
    ("aruco_mip_36h12", 250),
];

// The indices in `OPENCV` of the families that need special handling.
const ARUCO_ORIGINAL: usize = 16;
const APRILTAG_16H5: usize = 17;
const APRILTAG_25H9: usize = 18;
const APRILTAG_36H10: usize = 19;
const APRILTAG_36H11: usize = 20;
const ARUCO_MIP_36H12: usize = 21;

/// AprilTag's own names, each with OpenCV's constant for the same tags.
const APRILTAG: [(&str, usize); 4] = [
    ("tag16h5", APRILTAG_16H5),
    ("tag25h9", APRILTAG_25H9),
    ("tag36h10", APRILTAG_36H10),
    ("tag36h11", APRILTAG_36H11),
];

/// The name prefixes of AprilTag 3's newer layouts, which have cells outside their border.
const UNSUPPORTED_LAYOUTS: [&str; 3] = ["tagstandard", "tagcircle", "tagcustom"];

/// A family of markers. It is parsed from a name such as `4x4_50` or `tag36h11`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Dictionary {
    /// OpenCV's constant for the family, which is also its index in [`OPENCV`].
    constant: usize,
    /// Whether OpenCV takes these markers' top for their bottom. OpenCV draws every AprilTag turned
    /// by 180° from AprilTag's own images.
    pub is_upside_down_in_opencv: bool,
}

impl Dictionary {
    /// The dictionary `4x4_50`.
    pub const DEFAULT: Self = Self { constant: 0, is_upside_down_in_opencv: false };

    fn all_with_names() -> impl Iterator<Item = (&'static str, Self)> {
        let opencv = (OPENCV.into_iter().zip(0..))
            .map(|((name, _), constant)| (name, Self { constant, ..Self::DEFAULT }));
        opencv.chain(
            APRILTAG
                .map(|(name, constant)| (name, Self { constant, is_upside_down_in_opencv: true })),
        )
    }

    /// Returns the number of markers. Their ids count from 0.
    pub fn marker_count(self) -> u32 {
        let (_, count) = OPENCV[self.constant];
        count
    }

    /// Returns the number of cells along a marker's side, including its black border.
    pub fn cells(self) -> usize {
        match self.constant {
            // These are 4x4 to 7x7, with four families of each size. The border adds two cells.
            family @ ..ARUCO_ORIGINAL => 6 + family / 4,
            APRILTAG_16H5 => 6,
            ARUCO_ORIGINAL | APRILTAG_25H9 => 7,
            _ => 8,
        }
    }

    /// Returns the value of OpenCV's `DICT_*` constant for this family.
    pub fn opencv_constant(self) -> i32 {
        self.constant as i32
    }

    /// Returns the major and minor version of the first OpenCV that has this family, or `None` if
    /// every supported version does.
    pub fn first_opencv(self) -> Option<(i32, i32)> {
        (self.constant == ARUCO_MIP_36H12).then_some((4, 8))
    }
}

impl FromStr for Dictionary {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name = text.to_lowercase().replace('×', "x").replace(['-', ' '], "_");
        let known =
            Self::all_with_names().find(|(known, _)| *known == name.trim_start_matches("dict_"));
        known.map(|(_, dictionary)| dictionary).ok_or_else(|| {
            if UNSUPPORTED_LAYOUTS.iter().any(|layout| name.starts_with(layout)) {
                return format!(
                    "`{text}` has cells outside its border, which botfield can't read\n  print tags of tag36h11"
                );
            }
            let names: Vec<&str> = Self::all_with_names().map(|(name, _)| name).collect();
            format!("there is no dictionary `{text}`\n  use one of: {}", names.join(", "))
        })
    }
}

impl TryFrom<String> for Dictionary {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for Dictionary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, _) =
            Self::all_with_names().find(|(_, known)| known == self).ok_or(fmt::Error)?;
        f.write_str(name)
    }
}
