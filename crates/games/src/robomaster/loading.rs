//! Reads the files of a map and of a robot into the settings.

use std::path::{Path, PathBuf};

use botfield_core::files::{Document, decode_bitmap, find_named, folder_of, read_bitmap};
use botfield_core::{Error, Invalid, Result, require_within};
use image::RgbImage;
use serde::Deserialize;

use super::grid::{Grid, MAX_PIXELS};
use super::settings::{Bitmap, Settings};
use super::{palette, ros_map, unit_name};

/// A name, a picture, and its width in metres.
type Stock = (&'static str, &'static [u8], f64);

const MAPS: &[Stock] = &[
    ("stock", include_bytes!("../../../../resources/maps/stock.png"), 12.0),
    ("table", include_bytes!("../../../../resources/maps/table.png"), 2.0),
];
const ROBOTS: &[Stock] = &[("stock", include_bytes!("../../../../resources/maps/robot.png"), 0.5)];

/// A `map.yaml` or a `robot.yaml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Described {
    path: String,
    real_width: f64,
    real_height: f64,
}

/// A grid, with its width and perhaps its height in metres.
type Loaded = (Grid, f64, Option<f64>);

pub(super) fn load(
    settings: &mut Settings,
    folder: Option<&Path>,
    map: Option<&Path>,
) -> Result<()> {
    let named = |bitmap: &Bitmap, stock: &[Stock]| {
        let Some(name) = bitmap.path.as_deref().filter(|_| bitmap.cells.is_none()) else {
            return Ok(None);
        };
        match folder {
            _ if stock.iter().any(|(known, ..)| known.eq_ignore_ascii_case(name)) => {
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
        map.map_or_else(|| named(&settings.map, MAPS), |map| Ok(Some(map.into())))?;
    let mut robot_file: Option<PathBuf> = named(&settings.robot, ROBOTS)?;
    if let Some(file) = &map_file {
        let is_given =
            |unit| settings.auto_spawns || settings.spawns.contains_key(&unit_name(unit));
        let width = MAPS[usize::from(settings.wheels.is_some())].2;
        let loaded = read(file, (MAPS, width), &|picture| palette::map(picture, is_given))?;
        if map.is_some() && settings.map.cells.is_some() {
            settings.map = Bitmap::default();
        }
        settings.map.fill(loaded);
        let beside = file.with_file_name("robot.yaml");
        let is_of_a_set =
            file.file_name().is_some_and(|name| name.eq_ignore_ascii_case("map.yaml"));
        if is_of_a_set && robot_file == Some("stock".into()) && beside.is_file() {
            robot_file = Some(beside);
        }
    }
    if let Some(file) = &robot_file {
        settings
            .robot
            .fill(read(file, (ROBOTS, ROBOTS[0].2), &|picture| Ok(palette::robot(picture)))?);
    }
    (settings.map.path, settings.robot.path, settings.field) = (None, None, None);
    Ok(())
}

impl Bitmap {
    /// A size that the settings give holds, and with only a width or a height the shape is kept.
    fn fill(&mut self, (grid, width, height): Loaded) {
        let height = height.unwrap_or(width * grid.height as f64 / grid.width as f64);
        let given = self
            .real_width
            .map(|given| given / width)
            .or(self.real_height.map(|given| given / height));
        let scale = given.unwrap_or(1.0);
        self.real_width.get_or_insert(width * scale);
        self.real_height.get_or_insert(height * scale);
        self.cells = Some(grid.to_text());
    }
}

/// `width` is that of a bare bitmap.
fn read(
    file: &Path,
    (stock, width): (&[Stock], f64),
    letters: &dyn Fn(&RgbImage) -> Result<Grid>,
) -> Result<Loaded> {
    if let Some((_, bytes, width)) =
        stock.iter().find(|(name, ..)| file.as_os_str().eq_ignore_ascii_case(name))
    {
        return Ok((letters(&decode_bitmap(bytes, MAX_PIXELS)?)?, *width, None));
    }
    let painted = |file: &Path| {
        letters(&read_bitmap(file, MAX_PIXELS)?).map_err(|error| error.about(file.display()))
    };
    match file.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "yaml" | "yml" => {}
        "pgm" => {
            return Err(Error::input("a ROS map's picture doesn't tell its scale")
                .about(file.display())
                .hint("name its .yaml file"));
        }
        _ => return Ok((painted(file)?, width, None)),
    }
    let document = Document::read(file)?;
    let check = |checked: Result<(), Invalid>| checked.map_err(|invalid| document.blame(invalid));
    if !document.has("image") {
        let Described { path, real_width, real_height } = document.decode()?;
        check(require_within("real_width", real_width, 0.02..=50.0, "metres"))?;
        check(require_within("real_height", real_height, 0.02..=50.0, "metres"))?;
        return Ok((painted(&find_named(folder_of(file), &path))?, real_width, Some(real_height)));
    }
    let (grid, width) = ros_map::read(&document, folder_of(file))?;
    Ok((grid, width, None))
}
