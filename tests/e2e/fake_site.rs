//! A fake site for tests: its files, and drawn pictures of its field as an overhead camera sees it.
//! It shares no code with the virtual rig, so that the two can't share a mistake.

use botfield_firmware_core::Key;
use image::{GrayImage, Luma};

use crate::support::TestFolder;

const PIXELS_PER_METRE: f64 = 500.0;
/// The top left pixel of a marker that is centred on the field's origin.
const ORIGIN_LEFT: f64 = 32.0;
const ORIGIN_TOP: f64 = 432.0;

/// The id and the 16 data cells, row by row, of each `4x4_50` marker that the site uses.
const PATTERNS: [(u32, u16); 6] =
    [(0, 0xb532), (1, 0x0f9a), (2, 0x332d), (3, 0x9946), (10, 0xf991), (11, 0x11a7)];

/// A marker that lies upright on the field.
#[derive(Clone, Copy)]
pub struct PlacedMarker {
    /// Its id in `4x4_50`.
    pub id: u32,
    /// The x of its centre, in metres.
    pub x: f64,
    /// The y of its centre, in metres.
    pub y: f64,
}

/// The fixed markers from which the camera is calibrated.
pub const ANCHORS: [PlacedMarker; 4] = [
    PlacedMarker { id: 0, x: 0.1, y: 0.1 },
    PlacedMarker { id: 1, x: 0.9, y: 0.1 },
    PlacedMarker { id: 2, x: 0.1, y: 0.7 },
    PlacedMarker { id: 3, x: 0.9, y: 0.7 },
];
/// The markers of the robots "red" and "blue", at their starts.
pub const ROBOTS: [PlacedMarker; 2] =
    [PlacedMarker { id: 10, x: 0.3, y: 0.4 }, PlacedMarker { id: 11, x: 0.7, y: 0.5 }];
/// Links to serial ports that don't exist, for tests that need no robot to answer.
pub const ABSENT_PORTS: [&str; 2] = ["serial:red", "serial:blue"];
/// The key in `site.key`, from which each robot's WiFi key is derived.
pub const SITE_KEY: Key = Key([0xab; 16]);
/// A strategy that always drives its left motor at 0.5 and its right at -0.25.
pub const STEADY_DRIVER: &str = "def move(world):\n    world.me.drive(0.5, -0.25)\n";

/// Draws the 1 × 0.8 m field at 500 pixels per metre, with its anchors and these robots' markers.
/// Each marker is 72 mm wide.
pub fn draw_field(robots: &[PlacedMarker]) -> GrayImage {
    let mut picture = GrayImage::from_pixel(600, 500, Luma([200]));
    for PlacedMarker { id, x, y } in ANCHORS.iter().chain(robots) {
        let (_, bits) = PATTERNS.iter().find(|(known, _)| known == id).unwrap();
        let left = (ORIGIN_LEFT + x * PIXELS_PER_METRE).round() as u32;
        let top = (ORIGIN_TOP - y * PIXELS_PER_METRE).round() as u32;
        // A marker is 6 cells of 6 pixels wide. Its outer cells are the black border.
        for (across, down) in (0..36).flat_map(|across| (0..36).map(move |down| (across, down))) {
            let column = across / 6;
            let row = down / 6;
            let is_white = (1..5).contains(&column)
                && (1..5).contains(&row)
                && bits >> (20 - row * 4 - column) & 1 == 1;
            picture.put_pixel(left + across, top + down, Luma([if is_white { 200 } else { 30 }]));
        }
    }
    image::imageops::blur(&picture, 0.7)
}

/// Encodes a picture as a JPEG.
pub fn encode_jpeg(picture: &GrayImage) -> Vec<u8> {
    let mut jpeg = Vec::new();
    let (width, height) = picture.dimensions();
    jpeg_encoder::Encoder::new(&mut jpeg, 90)
        .encode(picture, width as u16, height as u16, jpeg_encoder::ColorType::Luma)
        .unwrap();
    jpeg
}

/// Encodes pictures as the contents of an `.mjpeg` file.
pub fn encode_mjpeg(pictures: impl IntoIterator<Item = GrayImage>) -> Vec<u8> {
    pictures.into_iter().flat_map(|picture| encode_jpeg(&picture)).collect()
}

/// Creates a folder with `site.yaml`, its lens and key, the picture `table.png`, and a `rules.yaml`
/// whose starts are where the robots stand. `source` is the camera's source, and `links` are the
/// addresses of red and blue.
pub fn create_site(source: &str, links: [&str; 2]) -> TestFolder {
    let anchors = ANCHORS
        .map(|PlacedMarker { id, x, y }| {
            format!("  - {{ id: {id}, size: 0.072, x: {x}, y: {y} }}\n")
        })
        .concat();
    let robot = |name, id, link| {
        format!(
            "  - {{ name: {name}, marker: {{ id: {id}, size: 0.072, height: 0 }}, link: '{link}' }}\n"
        )
    };
    let robots = robot("red", 10, links[0]) + &robot("blue", 11, links[1]);
    let folder = TestFolder::new();
    folder.write(
        "site.yaml",
        format!("version: 1\nfield: {{ width: 1, height: 0.8 }}\ndictionary: 4x4_50\nanchors:\n{anchors}robots:\n{robots}cameras:\n  - {{ name: top, source: '{source}', lens: top.yaml }}\n"),
    );
    folder.write(
        "top.yaml",
        "image_width: 600\nimage_height: 500\ncamera_matrix: { data: [600, 0, 299.5, 0, 600, 249.5, 0, 0, 1] }\ndistortion_coefficients: { data: [0, 0, 0, 0, 0] }\n",
    );
    folder.write("rules.yaml", "limits: { any_move: 600 }\nstarts: { units: [{ x: 0.3, y: 0.4, angle: 1.57 }, { x: 0.7, y: 0.5, angle: 1.57 }] }");
    folder.write("site.key", format!("key: {}", "ab".repeat(16)));
    draw_field(&ROBOTS).save(folder.path("table.png")).unwrap();
    folder
}

/// Does the same as [`create_site`], and then runs `calibrate field`.
pub fn calibrated_site(source: &str, links: [&str; 2]) -> TestFolder {
    let folder = create_site(source, links);
    folder.run_json("calibrate field --site site.yaml");
    folder
}
