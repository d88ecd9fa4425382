//! Tests of loading RoboMaster's maps from bitmaps and ROS files, and of the errors for maps that
//! can't be played.
//!
//! Robots 0 to 2 are red's infantry, hero and sentry, and 3 to 5 are blue's. A spawn is where one
//! starts. Each cell of a loaded map has a label: `.` is free, `#` is an obstacle, `c` is the
//! central (scoring) zone, and `r` and `b` are the teams' reload zones. `cells` in the settings is
//! run-length text, in which `2*3.1#` is two rows of three free cells and an obstacle.

use std::path::Path;

use botfield_core::Vec2;
use image::{Rgba, RgbaImage};

use super::*;

/// The number of strategies in these matches, one for each team.
const SEATS: usize = 2;
/// The colour of each robot's spawn pixel, by id.
const SPAWN_COLOURS: [[u8; 3]; 6] =
    [[255, 0, 0], [255, 160, 160], [255, 176, 176], [0, 0, 255], [160, 160, 255], [176, 176, 255]];

/// Returns a map of 60 × 40 pixels with a wall, the three zones, and spawns in columns 5 and 54.
fn sample_map() -> RgbaImage {
    let mut picture = RgbaImage::from_fn(60, 40, |x, y| match (x, y) {
        (15, 0..10) => Rgba([0, 0, 0, 255]),
        (25..35, 15..25) => Rgba([0, 255, 0, 255]),
        (0..10, 25..40) => Rgba([255, 255, 0, 255]),
        (50..60, 0..5) => Rgba([0, 255, 255, 255]),
        _ => Rgba([255; 4]),
    });
    for (id, [red, green, blue]) in (0..).zip(SPAWN_COLOURS) {
        picture.put_pixel(5 + 49 * (id / 3), 10 + 10 * (id % 3), Rgba([red, green, blue, 255]));
    }
    picture
}

fn load(map: &Path) -> Result<RoboMaster> {
    DEFINITION.create(SEATS, SettingsSources { map: Some(map), ..SettingsSources::default() })
}

fn load_picture(picture: &RgbaImage, name: &str) -> Result<RoboMaster> {
    let folder = tempfile::tempdir().unwrap();
    picture.save(folder.path().join(name)).unwrap();
    load(&folder.path().join(name))
}

#[test]
fn a_bitmap_loads_alike_as_png_or_bmp_with_alpha_or_with_colours_that_are_a_little_off() {
    let clean = load_picture(&sample_map(), "a.png").unwrap();
    let field = &clean.field;
    assert_eq!(
        (field.size.width, field.size.height, field.occupancy.grid.width),
        (12.0, 8.0, 1200)
    );
    assert!(field.spawns[4].position().distance(Vec2::new(10.9, 3.9)) < 1e-9);
    let labels = [(3.1, 7.0), (6.0, 4.0), (1.1, 1.9), (11.0, 7.5), (1.1, 5.9)]
        .map(|position| field.occupancy.at(position.into()));
    assert_eq!(&labels, b"#crb.", "a spawn in a zone leaves no hole in it");

    let recoloured = |change: fn(u32, [u8; 4]) -> [u8; 4]| {
        RgbaImage::from_fn(60, 40, |x, y| Rgba(change(x + y, sample_map().get_pixel(x, y).0)))
    };
    let transparent = recoloured(|_, pixel| if pixel == [255; 4] { [0; 4] } else { pixel });
    let no_alpha = recoloured(|_, [red, green, blue, _]| [red, green, blue, 0]);
    let slightly_off =
        recoloured(|diagonal, pixel| {
            pixel.map(|level| {
                if diagonal % 2 == 0 { level.saturating_sub(6) } else { level.saturating_add(6) }
            })
        });
    let antialiased = recoloured(|diagonal, pixel| {
        if pixel == [255; 4] && diagonal % 7 == 0 { [180, 180, 180, 255] } else { pixel }
    });
    for (picture, name) in [
        (sample_map(), "a.BMP"),
        (transparent, "b.png"),
        (no_alpha, "c.bmp"),
        (slightly_off, "d.png"),
        (antialiased, "e.png"),
    ] {
        assert_eq!(
            load_picture(&picture, name).unwrap().settings.map.cells,
            clean.settings.map.cells,
            "{name}"
        );
    }
}

#[test]
fn a_bitmap_with_a_palette_loads() {
    let picture = sample_map();
    let mut palette = Vec::new();
    let mut index_of = |Rgba([red, green, blue, _]): Rgba<u8>| {
        let entry = [blue, green, red, 0];
        palette.iter().position(|known| *known == entry).unwrap_or_else(|| {
            palette.push(entry);
            palette.len() - 1
        }) as u8
    };
    let rows: Vec<u8> = (0..40)
        .rev()
        .flat_map(|y| (0..60).map(move |x| (x, y)))
        .map(|(x, y)| index_of(*picture.get_pixel(x, y)))
        .collect();
    // This writes an 8-bit BMP by hand. Its headers take 54 bytes, and its pixels 2400.
    let start = 54 + 4 * palette.len() as u32;
    // The fields are the file's size, a reserved 0, the pixels' offset, the info header's size, the
    // width, the height, 1 plane of 8 bits, no compression, the pixels' size, two resolutions, the
    // number of colours, and a final 0.
    let header =
        [start + 2400, 0, start, 40, 60, 40, 1 | 8 << 16, 0, 2400, 0, 0, palette.len() as u32, 0];
    let file = tempfile::Builder::new().suffix(".bmp").tempfile().unwrap();
    std::fs::write(
        &file,
        [b"BM", header.map(u32::to_le_bytes).as_flattened(), palette.as_flattened(), &rows]
            .concat(),
    )
    .unwrap();
    assert_eq!(
        load(file.path()).unwrap().settings.map.cells,
        load_picture(&picture, "a.png").unwrap().settings.map.cells
    );
}

#[test]
fn a_missing_or_doubled_spawn_is_named_with_its_pixel() {
    let error_with_pixel = |x, y, colour| {
        let mut picture = sample_map();
        picture.put_pixel(x, y, Rgba(colour));
        load_picture(&picture, "a.png").unwrap_err().to_string()
    };
    let doubled = error_with_pixel(7, 3, [160, 160, 255, 255]);
    assert!(
        doubled
            .contains("a.png: the spawn of blue hero (#A0A0FF) is on 2 pixels: (7, 3), (54, 20)"),
        "{doubled}"
    );
    let missing = error_with_pixel(5, 30, [255, 205, 205, 255]);
    assert!(
        missing.contains("the spawn of red sentry (#FFB0B0) is missing")
            && missing.contains("#FFCDCD, on pixel (5, 30)"),
        "{missing}"
    );
}

/// rm_simple_simulator is another RoboMaster simulator, whose file formats this game accepts.
#[test]
fn the_files_of_rm_simple_simulator_load_unchanged() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("resources");
    std::fs::create_dir(&folder).unwrap();
    sample_map().save(folder.join("Map.bmp")).unwrap();
    RgbaImage::from_fn(4, 2, |x, _| Rgba([0, if x == 3 { 255 } else { 0 }, 0, 255]))
        .save(folder.join("robot.bmp"))
        .unwrap();
    // The files are in the GBK encoding, with Chinese comments, as a Windows editor saves them.
    let write = |name: &str, text: &str| {
        let (bytes, ..) = encoding_rs::GBK.encode(text);
        std::fs::write(folder.join(name), bytes).unwrap()
    };
    write(
        "map.yaml",
        "# 地图\r\npath: \"./resources/map.bmp\"  # 路径\r\nreal_width: 6\r\nreal_height: 4 # 米\r\n",
    );
    write("robot.yaml", "path: resources\\robot.bmp\nreal_width: 0.6\nreal_height: 0.3\n");
    write("params.yaml", "resolution: 50 # 分辨率\nhero_hp: 250\nattack_accuracy_20m: 0.0\n");
    let map = folder.join("map.yaml");
    let config = folder.join("params.yaml");
    let game = DEFINITION
        .create(
            SEATS,
            SettingsSources {
                map: Some(&map),
                config: Some(&config),
                ..SettingsSources::default()
            },
        )
        .unwrap();
    assert_eq!((game.field.occupancy.grid.width, game.units[1].health), (300, 250));
    assert_eq!(
        (game.field.shape, &game.field.sprite.cells[..]),
        // In the robot's picture, `a` labels the pixels that take the team's colour.
        (botfield_core::Shape::Rectangle { length: 0.6, width: 0.3 }, &b"###a###a"[..])
    );

    // Standalone settings hold the contents of the files, so they work after those are deleted.
    let standalone = DEFINITION.standalone_config(Some(&config), Some(&map)).unwrap();
    drop(root);
    let again = DEFINITION.with_settings(SEATS, &standalone).unwrap();
    assert_eq!(serde_json::json!(again.settings), serde_json::json!(game.settings));
    assert!(
        DEFINITION
            .with_settings(SEATS, "map: { path: a.png }")
            .unwrap_err()
            .to_string()
            .contains("can't name one")
    );
}

#[test]
fn a_ros_map_gets_fair_spawns_and_zones_unless_the_settings_give_them() {
    let folder = tempfile::tempdir().unwrap();
    // The map is a room (254) with one inner wall (0), surrounded by unknown cells (205).
    let shade = |x, y| match (x, y) {
        (70..73, 20..90) => 0,
        (20..220, 20..140) => 254,
        _ => 205,
    };
    let pixels: Vec<u8> = (0..160).flat_map(|y| (0..240).map(move |x| shade(x, y))).collect();
    std::fs::write(
        folder.path().join("m.pgm"),
        [b"P5\n# a comment\n240 160\n255\n", &pixels[..]].concat(),
    )
    .unwrap();
    let map = folder.path().join("m.yaml");
    let config = folder.path().join("c.yaml");
    std::fs::write(&map, "image: m.pgm\nresolution: 0.05\norigin: [-1, -2, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196").unwrap();
    let game = load(&map).unwrap();
    let field = &game.field;
    assert_eq!(
        [(0.5, 4.0), (3.55, 5.0), (3.55, 2.0)]
            .map(|position| field.occupancy.at(position.into()) == b'#'),
        [true, true, false]
    );
    let inside = field
        .nav_grid
        .nodes()
        .filter(|node| field.occupancy.at(field.nav_grid.point(*node)) == b'c');
    // A spawn's depth is its path length from the central zone. Fair spawns are equally deep.
    let depths = field.nav_grid.distances(inside, field.nav_grid.robot_radius);
    let depth = |id: usize| depths[field.nav_grid.node(field.spawns[id].position())];
    assert!(
        (0..3).all(|id| depth(id) > 1.0 && (depth(id) - depth(id + 3)).abs() < 0.1),
        "{:?}",
        field.spawns
    );
    assert!(field.spawns[0].position().distance(field.spawns[3].position()) > 6.0);
    assert_eq!([0, 3].map(|id| field.occupancy.at(field.spawns[id].position())), *b"rb");

    let load_with = |yaml: &str| {
        std::fs::write(&config, yaml).unwrap();
        DEFINITION.create(
            SEATS,
            SettingsSources {
                map: Some(&map),
                config: Some(&config),
                ..SettingsSources::default()
            },
        )
    };
    let given = load_with("spawns: { Blue-Hero: { x: 9, y: 2 } }\nzones: { center: { x: 8, y: 5, width: 1, height: 2 } }").unwrap().field;
    assert_eq!(
        (given.spawns[4].position(), given.zones[0][0].pose.position()),
        (Vec2::new(9.0, 2.0), Vec2::new(8.0, 5.0))
    );
    for (yaml, words) in [
        ("spawns: { red_hero: { x: 3.55, y: 5 } }", "red_hero, at (3.55, 5.00), is in an obstacle"),
        (
            "spawns: { red_hero: { x: 30, y: 5 } }",
            "c.yaml:1: spawns.red_hero.x: 30 is out of range",
        ),
        ("spawns: { red_heor: { x: 3, y: 5 } }", "did you mean `red_hero`"),
        ("robot: { real_width: 4 }", "no room for six robots"),
    ] {
        let message = load_with(yaml).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_map_whose_gaps_are_too_narrow_for_the_robots_is_refused() {
    // A wall crosses the table from x = 0.5 to 0.52, with a door around y = 0.5.
    let with_a_door = |centimetres: usize, radius: f64| {
        let side = (100 - centimetres) / 2;
        let cells = format!("{side}*50.2#148./{centimetres}*90.20c90./{side}*50.2#148.");
        let spawns = (0..6).map(|id| {
            format!(
                "{}: {{ x: {}, y: {} }}",
                unit_name(id),
                [0.2, 1.8][id / 3],
                0.2 + 0.3 * (id % 3) as f64
            )
        });
        let yaml = format!(
            "map: {{ real_width: 2, real_height: 1, cells: {cells} }}\nspawns: {{ {} }}",
            spawns.collect::<Vec<_>>().join(", ")
        );
        let mut measured = Physical::default();
        measured.robot.radius = Some(radius);
        let config = botfield_core::files::Document::parse("c.yaml", &yaml).unwrap();
        TABLE
            .create_from(
                Some(config),
                SEATS,
                SettingsSources { measured: &[measured], ..SettingsSources::default() },
            )
            .map(drop)
            .map_err(|error| error.to_string())
    };
    assert_eq!([with_a_door(24, 0.09), with_a_door(18, 0.06)], [Ok(()), Ok(())]);
    let message = with_a_door(18, 0.09).unwrap_err();
    assert!(
        message.contains("too narrow")
            && message.contains("m wide at (0.5")
            && message.contains("need 0.210 m"),
        "{message}"
    );
}

#[test]
fn a_spawn_that_leaves_no_room_for_its_robot_moves_to_the_nearest_that_does() {
    let position = TestMatch::new(WALLED_MAP, &[(0, [4.9, 5.0, 0.0])], "").unit(0).pose.position();
    assert!((4.6..4.68).contains(&position.x) && (position.y - 5.0).abs() < 0.1, "{position}");
}

#[test]
fn obstacles_or_a_zone_in_too_many_pieces_are_refused() {
    for (label, what) in [('#', "obstacles"), ('c', "pixels of the central zone")] {
        let rows = [format!("{label}.").repeat(100), format!(".{label}").repeat(100)].join("/");
        let cells = vec![rows; 50].join("/");
        let yaml =
            format!("resolution: 10\nmap: {{ real_width: 20, real_height: 10, cells: '{cells}' }}");
        let message = DEFINITION.with_settings(SEATS, &yaml).map(drop).unwrap_err().to_string();
        assert!(message.contains(&format!("{what} take 10000 boxes")), "{message}");
    }
}

#[test]
fn unknown_cells_of_a_ros_map_are_obstacles_in_every_mode() {
    let grey = |level| Rgba([level, level, level, 255]);
    for (keys, free, unknown) in [
        ("free_thresh: 0.25\nmode: trinary", grey(254), grey(205)),
        ("free_thresh: 0.25\nnegate: 1", grey(1), grey(50)),
        ("mode: raw", grey(0), grey(255)),
        ("mode: scale", grey(255), Rgba([255, 255, 255, 0])),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let is_room = |x, y| (40..200).contains(&x) && (30..130).contains(&y);
        let picture =
            RgbaImage::from_fn(240, 160, |x, y| if is_room(x, y) { free } else { unknown });
        picture.save(folder.path().join("m.png")).unwrap();
        let map = folder.path().join("m.yaml");
        std::fs::write(&map, format!("image: m.png\nresolution: 0.05\n{keys}")).unwrap();
        let field = load(&map).unwrap().field;
        let is_solid =
            [(0.5, 4.0), (4.0, 4.0)].map(|position| field.occupancy.at(position.into()) == b'#');
        assert_eq!(is_solid, [true, false], "{keys}");
    }
}
