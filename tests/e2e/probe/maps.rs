//! Tests which gaps and thin walls the collision probe finds in maps, and that it passes sound
//! maps.

use image::{Rgb, RgbImage};
use serde_json::{Value, json};

use super::{list, number};
use crate::support::TestFolder;

/// The resolution of the test maps.
const PIXELS_PER_METRE: f64 = 100.0;
const BLACK: [u8; 3] = [0; 3];
const WHITE: [u8; 3] = [255; 3];

/// Returns the flags for a quick probe. With `BOTFIELD_PROBE_FULL` set, the command's defaults
/// apply, which take ten times as long.
fn effort_flags() -> &'static str {
    if std::env::var_os("BOTFIELD_PROBE_FULL").is_some() {
        "--reset"
    } else {
        "--reset --tries 3 --spacing 0.2"
    }
}

/// A map's picture, in which black is wall and white is floor.
#[derive(Clone)]
struct Map(RgbImage);

impl Map {
    /// Creates a map with an outer wall that is `inset` from its edge. All lengths are in metres.
    fn walled([width, height]: [f64; 2], inset: f64, thickness: f64) -> Self {
        let mut map = Self(RgbImage::from_pixel(
            (width * PIXELS_PER_METRE).round() as u32,
            (height * PIXELS_PER_METRE).round() as u32,
            Rgb(WHITE),
        ));
        for (margin, colour) in [(inset, BLACK), (inset + thickness, WHITE)] {
            map.fill([margin, margin, width - 2.0 * margin, height - 2.0 * margin], colour);
        }
        map
    }

    /// Paints a rectangle, given as its left, bottom, width and height in metres.
    fn fill(&mut self, area: [f64; 4], colour: [u8; 3]) -> &mut Self {
        let [left, bottom, width, height] =
            area.map(|metres| (metres * PIXELS_PER_METRE).round() as u32);
        let top = self.0.height() - 1;
        for (x, y) in
            (left..left + width).flat_map(|x| (bottom..bottom + height).map(move |y| (x, y)))
        {
            self.0.put_pixel(x, top - y, Rgb(colour));
        }
        self
    }

    /// Probes the map as a RoboMaster field with this `collision` setting, and returns the report.
    fn probe(&self, folder: &TestFolder, collision: &str, flags: &str) -> Value {
        self.0.save(folder.path("hall.png")).unwrap();
        let width = f64::from(self.0.width()) / PIXELS_PER_METRE;
        folder.write(
            "hall.yaml",
            format!("collision: {collision}\nmap: {{ path: hall.png, real_width: {width} }}"),
        );
        folder.run_json(&format!(
            "probe run --game robomaster --config hall.yaml --out out {} {flags}",
            effort_flags()
        ))
    }
}

/// A fault that was drawn into a map, and that the probe must report as a hole.
#[derive(Debug)]
struct PlantedFault {
    kind: &'static str,
    /// Its centre, in metres.
    position: [f64; 2],
    /// How far from there the hole may be reported, in metres.
    tolerance: f64,
}

/// The faults are sized for a robot that is 0.4 m wide and moves 0.1 m in a tick.
#[test]
fn every_planted_fault_of_fifty_maps_is_found_and_none_once_they_are_mended() {
    let folder = TestFolder::new();
    for seed in 0..50 {
        let mut draws = (0..).map(|draw: u64| {
            xxhash_rust::xxh64::xxh64(&draw.to_le_bytes(), seed) as f64 / u64::MAX as f64
        });
        let mut between = |low: f64, high: f64| {
            ((low + (high - low) * draws.next().unwrap()) * 100.0).round() / 100.0
        };
        let [width, height] = [between(7.0, 9.0), between(4.6, 5.4)];
        let thickness = between(0.12, 0.3);
        let inset = between(-0.4, 0.5).max(0.0);
        let wall_inner_edge = inset + thickness;
        let divider_x = between(4.2, 4.8);
        let mut mended = Map::walled([width, height], inset, thickness);
        mended.fill([divider_x, wall_inner_edge, 0.3, height - 2.0 * wall_inner_edge], BLACK);
        mended.fill(
            [between(2.0, 2.5), between(2.0, 2.2), between(0.6, 0.9), between(0.6, 0.8)],
            BLACK,
        );

        let mut faulty = mended.clone();
        let gap_width = between(0.41, 0.5);
        let gap_start = between(wall_inner_edge, 3.2);
        let gap = match seed % 3 {
            0 => [inset, gap_start, thickness, gap_width],
            1 => [gap_start, inset, gap_width, thickness],
            _ => [gap_start, height - wall_inner_edge, gap_width, thickness],
        };
        faulty.fill(gap, WHITE);
        let mut planted = vec![PlantedFault {
            kind: "leaving",
            position: [gap[0] + gap[2] / 2.0, gap[1] + gap[3] / 2.0],
            tolerance: 0.4,
        }];
        let collision = ["corners", "hull"][usize::from(seed % 5 == 0)];
        let thin_start = between(1.2, 2.4);
        let thin_thickness = between(0.01, 0.06);
        // This thins a stretch of the dividing wall. A robot can tunnel through it if only its
        // corners collide.
        faulty.fill([divider_x + thin_thickness, thin_start, 0.3 - thin_thickness, 1.0], WHITE);
        planted.extend((collision == "corners").then_some(PlantedFault {
            kind: "crossing",
            position: [divider_x, thin_start + 0.5],
            tolerance: 0.6,
        }));

        let report = faulty.probe(&folder, collision, "--start 1.4,2.4");
        let is_report_of =
            |hole: &Value, PlantedFault { kind, position: [x, y], tolerance }: &PlantedFault| {
                hole["kind"] == *kind
                    && (number(&hole["x"]) - x).hypot(number(&hole["y"]) - y) < *tolerance
            };
        let holes = list(&report, "holes");
        assert!(
            planted.iter().all(|fault| holes.iter().any(|hole| is_report_of(hole, fault))),
            "{seed}: {planted:?} {report}"
        );
        assert!(
            holes.iter().all(|hole| planted.iter().any(|fault| is_report_of(hole, fault))),
            "{seed}: {planted:?} {report}"
        );
        assert_eq!(
            mended.probe(&folder, collision, "--start 1.4,2.4")["holes"],
            json!([]),
            "{seed}"
        );
    }
}

#[test]
fn every_stock_map_passes() {
    let folder = TestFolder::new();
    folder.write("five.yaml", "rules: { players: 5 }");
    let effort = effort_flags().replace("--tries 3 --spacing 0.2", "--tries 6");
    for game in botfield::learn::games()
        .into_iter()
        .chain(["fish-polo --config five.yaml"])
        .filter(|game| *game != "duel-projected")
    {
        let report =
            folder.run_json(&format!("probe run --game {game} --out out --fail-on-holes {effort}"));
        assert_eq!(
            (&report["unreachable"], &report["suspicious"]),
            (&json!([]), &json!(0)),
            "{game}"
        );
        assert!(number(&report["targets"]) >= 20.0, "{report}");
    }
}

#[test]
#[ignore = "needs BOTFIELD_REFERENCE"]
fn other_peoples_maps_pass() {
    let folder = TestFolder::new();
    let reference = std::env::var("BOTFIELD_REFERENCE").unwrap();
    for name in ["map", "rmul_2024", "rmul_2025"] {
        let mut command =
            folder.command(&format!("probe run --out out --json {} --map", effort_flags()));
        let report = TestFolder::spawn(command.arg(format!("{reference}/data/maps/{name}.yaml")))
            .finish()
            .assert_exit_code(0)
            .json();
        assert_eq!(
            (&report["holes"], &report["edge_is_a_wall"]),
            (&json!([]), &json!(false)),
            "{name}"
        );
    }
}

#[test]
fn a_hole_has_a_replay_that_shows_it_and_can_fail_the_command() {
    let folder = TestFolder::new();
    let mut map = Map::walled([6.0, 4.0], 0.0, 0.1);
    let mended = map.clone();
    let report =
        map.fill([2.0, 0.0, 0.45, 0.1], WHITE).probe(&folder, "hull", "--clients 1 --start 3,2");
    let [hole] = list(&report, "holes") else { panic!("{report}") };
    assert_eq!(
        (&hole["x"], &hole["y"], &hole["way"]),
        (&json!(2.225), &json!(0.05), &json!("head on"))
    );
    assert!(number(&report["suspicious"]) > 0.0);
    assert_eq!(image::load_from_memory(&folder.read("out/hall.report.png")).unwrap().width(), 1600);

    let replay = hole["replay"].as_str().unwrap();
    assert_eq!(
        folder.run_json(&format!("replay {replay} --verify --export fall.csv"))["reason"],
        "leaving"
    );
    let mut table = csv::Reader::from_path(folder.path("fall.csv")).unwrap();
    let column = table.headers().unwrap().iter().position(|name| name == "y").unwrap();
    let heights: Vec<f64> =
        table.records().map(|row| row.unwrap()[column].parse().unwrap()).collect();
    assert!(heights[0] > 0.3 && heights[heights.len() - 1] < 0.0, "{heights:?}");

    let again = format!(
        "probe run --game robomaster --config hall.yaml --out out --fail-on-holes --clients 3 --start 3,2 {}",
        effort_flags()
    );
    let failed = folder.run(&again).assert_exit_code(1);
    assert!(
        failed.stdout.contains("At (2.23, 0.05) the robot leaves the map"),
        "{}",
        failed.stdout
    );
    assert_eq!(map.probe(&folder, "hull", "--edge wall --start 3,2")["holes"], json!([]));
    assert_eq!(mended.probe(&folder, "hull", "--fail-on-holes --start 3,2")["holes"], json!([]));
    assert!(!folder.path(replay).exists());
}

#[test]
fn a_crack_is_only_suspicious_and_an_open_edge_is_a_hole() {
    let folder = TestFolder::new();
    let report = Map::walled([6.0, 4.0], 0.3, 0.05).fill([2.0, 0.3, 0.39, 0.05], WHITE).probe(
        &folder,
        "hull",
        "--start 3,2",
    );
    assert!(list(&report, "holes").is_empty() && number(&report["suspicious"]) > 0.0, "{report}");

    folder.write("open.yaml", "field: { open_edges: [left] }");
    let report =
        folder.run_json(&format!("probe run --config open.yaml --out out {}", effort_flags()));
    assert!(
        !list(&report, "holes").is_empty()
            && list(&report, "holes").iter().all(|hole| number(&hole["x"]).abs() < 0.02),
        "{report}"
    );
}

#[test]
fn a_gap_is_found_where_it_is_if_it_is_wide_or_if_specks_lie_outside() {
    let folder = TestFolder::new();
    let bare = Map::walled([11.0, 8.0], 1.5, 0.1);
    let start = "--start 5,4";
    let mut speckled = bare.clone();
    for x in 1..10 {
        speckled.fill([x.into(), 0.5, 0.05, 0.05], BLACK);
    }
    assert_eq!(speckled.probe(&folder, "hull", start)["holes"], json!([]));
    for (mut map, width) in [(speckled, 0.5), (bare, 2.6)] {
        let report = map.fill([4.0, 1.5, width, 0.1], WHITE).probe(&folder, "hull", start);
        let is_at_the_gap = |hole: &Value| {
            (4.0..4.0 + width).contains(&number(&hole["x"]))
                && (number(&hole["y"]) - 1.55).abs() < 0.4
        };
        let holes = list(&report, "holes");
        assert!(!holes.is_empty() && holes.iter().all(is_at_the_gap), "{report}");
        assert_eq!(report["unreachable"], json!([]));
    }
}

#[test]
fn a_gap_in_a_ros_map_is_found_though_the_game_spawns_robots_outside_it() {
    let folder = TestFolder::new();
    let mut map = Map::walled([12.0, 9.0], 2.0, 0.1);
    map.fill([5.0, 2.0, 0.9, 0.1], WHITE).0.save(folder.path("scan.png")).unwrap();
    folder.write("scan.yaml", "image: scan.png\nresolution: 0.01");
    let report =
        folder.run_json(&format!("probe run --map scan.yaml --out out {}", effort_flags()));
    let [hole] = list(&report, "holes") else { panic!("{report}") };
    assert_eq!((&hole["x"], &hole["y"]), (&json!(5.45), &json!(2.05)));
}

#[test]
fn a_run_that_has_ended_is_done_afresh() {
    let folder = TestFolder::new();
    for _ in 0..2 {
        let output = folder.run("probe run --tries 1 --out out").assert_exit_code(0);
        assert!(!output.stderr.contains("done before"), "{}", output.stderr);
    }
}

#[test]
fn spawns_and_zones_behind_a_door_are_out_of_reach_only_if_it_is_narrower_than_a_robot() {
    let folder = TestFolder::new();
    for (door, expected) in
        [(0.39, &["the spawn of blue_sentry", "blue's reload zone"][..]), (0.41, &[])]
    {
        let mut map = Map::walled([8.0, 5.0], 0.0, 0.1);
        map.fill([6.0, 0.0, 0.6, 5.0], BLACK).fill([6.0, 2.03, 0.6, door], WHITE);
        map.fill([7.0, 4.0, 0.8, 0.8], [0, 255, 255])
            .fill([7.3, 1.0, 0.01, 0.01], [0xb0, 0xb0, 255]);
        let spawns =
            [[255, 0, 0], [255, 0xa0, 0xa0], [255, 0xb0, 0xb0], [0, 0, 255], [0xa0, 0xa0, 255]];
        spawns
            .into_iter()
            .zip(1..)
            .for_each(|(colour, x)| _ = map.fill([x.into(), 1.0, 0.01, 0.01], colour));
        let report = map.probe(&folder, "hull", "--clients 1");
        assert_eq!(
            list(&report, "unreachable")
                .iter()
                .map(|place| place["name"].as_str().unwrap())
                .collect::<Vec<_>>(),
            expected
        );
    }
}

#[test]
fn mistakes_name_their_fix() {
    let folder = TestFolder::new();
    folder.assert_refuses(
        "probe run --game robomaster --start 40,1 --out out",
        &["no room for a robot at (40, 1)", "12.00 × 8.00 m"],
    );
    folder.assert_refuses("probe run --start 1 --out out", &["two numbers"]);
    folder.assert_refuses("probe run --clients 0 --out out", &["--listen"]);
    folder.assert_refuses("probe serve --data . --out out", &["no collision file", "probe plan"]);
    Map::walled([6.0, 4.0], 0.0, 0.1).0.save(folder.path("bare.png")).unwrap();
    folder.assert_refuses("probe run --map bare.png --out out", &["is missing", "--start X,Y"]);
    folder.assert_refuses("probe plan --out bare.png", &["a file is in the way", "another folder"]);
    folder.run_json("probe plan --out .");
    folder.assert_refuses(
        "probe serve hall --data . --out out",
        &["for `hall`", "its maps are: duel"],
    );
    folder.write("duel.collision.json", "{\"version\": 1}");
    folder.assert_refuses(
        "probe serve --data . --out out",
        &["duel.collision.json", "no collision file"],
    );
}
