//! Loads the map and the robot's bitmap that RoboMaster's settings name, and stores their cells in
//! the settings. The settings are then self-contained, so a replay or a contest needs no other
//! file.
//!
//! A cell holds a label, such as free, solid, or the spawn (starting position) of a unit (robot).
//! `stock` is the default map or robot, and `table` is the small map for real, wheeled robots.

use std::path::{Path, PathBuf};

use botfield_core::files::{Document, decode_bitmap, find_named, folder_of, read_bitmap};
use botfield_core::{Error, Invalid, Result, require_within};
use image::RgbImage;
use serde::Deserialize;

use super::label_grid::{LabelGrid, MAX_PIXELS};
use super::roster::unit_name;
use super::settings::{Bitmap, Settings};
use super::{palette, ros_map};

/// A bitmap that is compiled into the program.
struct BuiltInBitmap {
    name: &'static str,
    png: &'static [u8],
    /// The width that it stands for, in metres.
    width: f64,
}

const STOCK_MAP: BuiltInBitmap = BuiltInBitmap {
    name: "stock",
    png: include_bytes!("../../../../resources/maps/stock.png"),
    width: 12.0,
};
const TABLE_MAP: BuiltInBitmap = BuiltInBitmap {
    name: "table",
    png: include_bytes!("../../../../resources/maps/table.png"),
    width: 2.0,
};
const STOCK_ROBOT: BuiltInBitmap = BuiltInBitmap {
    name: "stock",
    png: include_bytes!("../../../../resources/maps/robot.png"),
    width: 0.5,
};
const MAPS: &[BuiltInBitmap] = &[STOCK_MAP, TABLE_MAP];
const ROBOTS: &[BuiltInBitmap] = &[STOCK_ROBOT];

/// The contents of a `map.yaml` or a `robot.yaml`: an image's path, and its size in metres.
#[derive(Deserialize)]
// `expecting` gives the name by which error messages call this file.
#[serde(deny_unknown_fields, expecting = "struct Described")]
struct BitmapFile {
    path: String,
    real_width: f64,
    real_height: f64,
}

/// A bitmap's labels, with the size that its file gives it.
struct LoadedBitmap {
    grid: LabelGrid,
    /// The width, in metres.
    width: f64,
    /// The height in metres, or `None` if the pixels are square.
    height: Option<f64>,
}

/// Loads the map and the robot's bitmap. Paths are resolved from `folder`, and without one only
/// built-in names are allowed. `map` is the path from `--map`, which overrides the settings.
pub(super) fn load(
    settings: &mut Settings,
    folder: Option<&Path>,
    map: Option<&Path>,
) -> Result<()> {
    let resolve_path = |bitmap: &Bitmap, built_ins: &[BuiltInBitmap]| {
        let Some(name) = bitmap.path.as_deref().filter(|_| bitmap.cells.is_none()) else {
            return Ok(None);
        };
        match folder {
            _ if built_ins.iter().any(|known| known.name.eq_ignore_ascii_case(name)) => {
                Ok(Some(name.into()))
            }
            Some(folder) => Ok(Some(find_named(folder, name))),
            None => {
                Err(Error::input(format!("`{name}` is a file, and these settings can't name one"))
                    .hint("give it with --map, or in a settings file"))
            }
        }
    };
    let map_file: Option<PathBuf> =
        map.map_or_else(|| resolve_path(&settings.map, MAPS), |map| Ok(Some(map.into())))?;
    let mut robot_file: Option<PathBuf> = resolve_path(&settings.robot, ROBOTS)?;
    if let Some(file) = &map_file {
        let is_spawn_optional =
            |unit| settings.auto_spawns || settings.spawns.contains_key(&unit_name(unit));
        let width = if settings.wheels.is_some() { TABLE_MAP.width } else { STOCK_MAP.width };
        let loaded = read_source(file, MAPS, width, &|picture| {
            palette::label_map(picture, is_spawn_optional)
        })?;
        // `--map` replaces a map that is written into the settings, and so its size too.
        if map.is_some() && settings.map.cells.is_some() {
            settings.map = Bitmap::default();
        }
        settings.map.store(loaded);
        // A `robot.yaml` beside a `map.yaml` replaces the stock robot.
        let beside = file.with_file_name("robot.yaml");
        let is_map_yaml =
            file.file_name().is_some_and(|name| name.eq_ignore_ascii_case("map.yaml"));
        if is_map_yaml && robot_file == Some("stock".into()) && beside.is_file() {
            robot_file = Some(beside);
        }
    }
    if let Some(file) = &robot_file {
        settings.robot.store(read_source(file, ROBOTS, STOCK_ROBOT.width, &|picture| {
            Ok(palette::label_robot(picture))
        })?);
    }
    settings.map.path = None;
    settings.robot.path = None;
    // Any battlefield that was built from the old map is out of date.
    settings.field = None;
    Ok(())
}

impl Bitmap {
    /// Stores a loaded bitmap. A size in the settings overrides the file's. If they give only the
    /// width or the height, the aspect ratio is kept.
    fn store(&mut self, LoadedBitmap { grid, width, height }: LoadedBitmap) {
        let height = height.unwrap_or(width * grid.height as f64 / grid.width as f64);
        let given_scale = self
            .real_width
            .map(|given| given / width)
            .or(self.real_height.map(|given| given / height));
        let scale = given_scale.unwrap_or(1.0);
        self.real_width.get_or_insert(width * scale);
        self.real_height.get_or_insert(height * scale);
        self.cells = Some(grid.to_text());
    }
}

/// Reads a built-in bitmap, an image, a `map.yaml` or `robot.yaml`, or a ROS map. A plain image has
/// no scale, so it gets `default_width`, in metres.
fn read_source(
    file: &Path,
    built_ins: &[BuiltInBitmap],
    default_width: f64,
    label_pixels: &dyn Fn(&RgbImage) -> Result<LabelGrid>,
) -> Result<LoadedBitmap> {
    if let Some(known) =
        built_ins.iter().find(|known| file.as_os_str().eq_ignore_ascii_case(known.name))
    {
        let grid = label_pixels(&decode_bitmap(known.png, MAX_PIXELS)?)?;
        return Ok(LoadedBitmap { grid, width: known.width, height: None });
    }
    let read_image = |file: &Path| {
        label_pixels(&read_bitmap(file, MAX_PIXELS)?)
            .map_err(|error| error.with_subject(file.display()))
    };
    match file.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "yaml" | "yml" => {}
        "pgm" => {
            return Err(Error::input("a ROS map's picture doesn't tell its scale")
                .with_subject(file.display())
                .hint("name its .yaml file"));
        }
        _ => {
            return Ok(LoadedBitmap {
                grid: read_image(file)?,
                width: default_width,
                height: None,
            });
        }
    }
    let document = Document::read(file)?;
    let check =
        |checked: Result<(), Invalid>| checked.map_err(|invalid| document.error_for(invalid));
    // Only a ROS map has the key `image`.
    if !document.has("image") {
        let BitmapFile { path, real_width, real_height } = document.decode()?;
        check(require_within("real_width", real_width, 0.02..=50.0, "metres"))?;
        check(require_within("real_height", real_height, 0.02..=50.0, "metres"))?;
        let grid = read_image(&find_named(folder_of(file), &path))?;
        return Ok(LoadedBitmap { grid, width: real_width, height: Some(real_height) });
    }
    let (grid, width) = ros_map::read(&document, folder_of(file))?;
    Ok(LoadedBitmap { grid, width, height: None })
}
