//! Fuzz tests: a damaged file or a strategy's damaged reply must never cause a panic, either when
//! it is read or when what was read is used.
//!
//! The samples are in `tests/formats/1`. A profile holds an arena's delays and motors, a site file
//! describes an installation, a package is a compiled strategy, and a collision file lists the
//! points at which `botfield probe` rams a map's walls.

use std::path::Path;

use botfield_contest::{read_teams, validate_team_names};
use botfield_control::Profile;
use botfield_core::files::fuzz;
use botfield_core::{Game, GameDefinition, Match, Playable, Result, SettingsSources};
use botfield_games::duel::{self, Duel};
use botfield_games::fish::Fish;
use botfield_games::robomaster::RoboMaster;
use botfield_games::{GameVisitor, with_game};
use botfield_probe::ProbePlan;
use botfield_runtime::replay::ReplayReader;
use botfield_runtime::strategy::{Package, decode_action};
use botfield_runtime::{StopAt, replay_recorded};
use botfield_sim::Simulator;

/// Steps a match five times and draws it, so that the values that were read get used.
fn play_briefly<G: Game>(game: G, profile: Profile) -> Result<()> {
    let mut r#match = Match::new(game, Simulator::new(profile), 1)?;
    (0..5).try_for_each(|_| r#match.step(&[G::Action::default(), G::Action::default()]))?;
    r#match.scene();
    Ok(())
}

/// Creates a game from these settings, and plays it briefly.
struct PlayWithSettings<'a>(SettingsSources<'a>);

impl GameVisitor for PlayWithSettings<'_> {
    type Output = ();

    fn run<G: Playable>(self, definition: GameDefinition<G>) -> Result<()> {
        play_briefly(definition.create(2, self.0)?, Profile::typical()?)
    }
}

#[test]
fn damaged_settings_cause_no_panic() {
    for (file, game) in
        [("duel.yaml", "duel"), ("robomaster.yaml", "robomaster"), ("fish.yaml", "fish-polo")]
    {
        fuzz::file(file, |path| {
            with_game(
                game,
                PlayWithSettings(SettingsSources {
                    config: Some(path),
                    ..SettingsSources::default()
                }),
            )
        });
    }
}

#[test]
fn damaged_maps_cause_no_panic() {
    for (file, map) in
        [("map.yaml", "map.yaml"), ("map.png", "map.yaml"), ("hall.yaml", "hall.yaml")]
    {
        fuzz::file(file, |path| {
            let map = path.with_file_name(map);
            let sources = SettingsSources {
                map: Some(&map),
                forced: "auto_spawns: true",
                ..SettingsSources::default()
            };
            with_game("robomaster", PlayWithSettings(sources))
        });
    }
}

#[test]
fn damaged_profiles_cause_no_panic() {
    fuzz::file("profile.yaml", |path| {
        let profile = Profile::load(path)?;
        let sources =
            SettingsSources { measured: &[profile.physical()], ..SettingsSources::default() };
        play_briefly(duel::DEFINITION.create(2, sources)?, profile)
    });
}

#[test]
fn damaged_teams_packages_and_collision_files_cause_no_panic() {
    fuzz::file("teams.csv", |path| validate_team_names(&read_teams(path, None, None)?));
    fuzz::file("rival.bot", |path| Package::from_bytes(&std::fs::read(path).unwrap()));
    fuzz::file("duel.collision.json", ProbePlan::load);
}

/// Feeds a game damaged replies, both as JSON and as binary frames. It holds the JSON fields of
/// one unit's valid action.
struct FuzzReplies(&'static str);

impl GameVisitor for FuzzReplies {
    type Output = ();

    fn run<G: Playable>(self, definition: GameDefinition<G>) -> Result<()> {
        let game = definition.create(2, SettingsSources::default())?;
        let mut r#match = Match::new(game, Simulator::new(Profile::typical()?), 1)?;
        let json = format!(r#"{{"tick": 1, "action": {{"units": [{{"id": 0, {}}}]}}}}"#, self.0);
        // The same test runs on a binary reply, whose integers are little-endian 32-bit words.
        let words = |words: [i32; 3]| words.map(i32::to_le_bytes).concat();
        let frame = [
            // The length, which is not read here, the kind of frame (a reply) and one unit.
            words([0, 4, 1]),
            // The rest of the header, and that unit's controls.
            vec![0; 36 + G::CONTROL_BYTES],
            // The tick, one debug drawing, and its kind (text).
            words([1, 1, 3]),
            // Arbitrary bytes for the drawing's colour, position and text.
            vec![7; 84],
        ]
        .concat();
        for (sample, is_json) in [(json.as_bytes(), true), (&frame, false)] {
            fuzz::bytes(sample, |message| {
                let Some(action) = decode_action::<G>(message, is_json) else { return false };
                r#match.reset(1).unwrap();
                r#match.step(&[action, G::Action::default()]).unwrap();
                true
            });
        }
        Ok(())
    }
}

#[test]
fn damaged_replies_cause_no_panic() {
    with_game("duel", FuzzReplies(r#""left": 0.5, "right": 1, "fire": true"#)).unwrap();
    with_game("robomaster", FuzzReplies(r#""velocity": 0.5, "rotation": 1"#)).unwrap();
    with_game("fish-polo", FuzzReplies(r#""speed": 5, "turn": 7"#)).unwrap();
    with_game("sumo", FuzzReplies(r#""left": 0.5, "right": 1, "actions": [1, -0.5]"#)).unwrap();
}

/// Fuzzes the first messages of a sample replay. A checksum would reject damage to the file's
/// bytes, so the messages are damaged first and then written to a new file.
fn fuzz_replay<G: Game>(name: &str) {
    let stored = std::fs::read(Path::new("tests/formats/1").join(name)).unwrap();
    let messages = mcap::MessageStream::new(&stored).unwrap().take(8).flatten();
    let line = |message: mcap::Message<'_>| {
        [message.channel.topic.as_bytes(), b" ", &message.data, b"\n"].concat()
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    fuzz::bytes(&messages.flat_map(line).collect::<Vec<_>>(), |lines| {
        let options = mcap::WriteOptions::new().compression(None);
        let mut writer = options.create(std::io::Cursor::new(Vec::new())).unwrap();
        let lines = String::from_utf8_lossy(lines);
        for (topic, data) in lines.lines().filter_map(|line| line.split_once(' ')) {
            let channel_id = writer.add_channel(0, topic, "json", &Default::default()).unwrap();
            let header = mcap::records::MessageHeader {
                channel_id,
                sequence: 0,
                log_time: 0,
                publish_time: 0,
            };
            writer.write_to_known_channel(&header, data.as_bytes()).unwrap();
        }
        writer.finish().unwrap();
        std::fs::write(&file, writer.into_inner().into_inner()).unwrap();
        let replayed = ReplayReader::open(file.path())
            .and_then(|mut reader| replay_recorded::<G>(&mut reader, &mut StopAt(f64::INFINITY)));
        replayed.map(|replayed| replayed.r#match.scene()).is_ok()
    });
}

#[test]
fn damaged_replays_cause_no_panic() {
    fuzz::file("duel.mcap", |path| {
        replay_recorded::<Duel>(&mut ReplayReader::open(path)?, &mut StopAt(0.1))
    });
    fuzz_replay::<Duel>("duel.mcap");
    fuzz_replay::<RoboMaster>("robomaster.mcap");
    fuzz_replay::<Fish>("fish.mcap");
}

#[cfg(feature = "vision")]
mod arena_files {
    use botfield_arena::dynamics::DynamicsMeasurement;
    use botfield_arena::site::Site;
    use botfield_drivers::firmware::KeyFile;
    use botfield_vision::{FieldCalibration, Lens, PoseTracker, ProjectorCalibration, SearchMode};

    use super::*;

    #[test]
    fn damaged_sites_and_calibrations_cause_no_panic() {
        for name in ["site.yaml", "site.calibration.yaml", "site.projector.yaml", "site.key"] {
            fuzz::file(name, |path| {
                let file = path.with_file_name("site.yaml");
                let site = Site::load(&file)?;
                KeyFile::beside(&file).load()?;
                ProjectorCalibration::load(&site, &file)?;
                PoseTracker::for_each_camera(
                    &site,
                    &FieldCalibration::load(&site, &file)?,
                    SearchMode::Inline,
                )
            });
        }
    }

    #[test]
    fn damaged_lens_files_cause_no_panic() {
        for name in ["top.yaml", "lens.xml", "lens.ini"] {
            fuzz::file(name, Lens::load);
        }
    }

    #[test]
    fn undamaged_samples_load_with_the_expected_values() {
        let folder = Path::new("tests/formats/1");
        for name in ["lens.xml", "lens.ini"] {
            let Lens { width, fx, cy, distortion, .. } = Lens::load(&folder.join(name)).unwrap();
            assert_eq!((width, fx, cy, distortion[0]), (600, 600.0, 249.5, -0.18));
        }
        let file = folder.join("site.yaml");
        assert_eq!(KeyFile::beside(&file).load().unwrap().unwrap().0, [0xab; 16]);
        let ProjectorCalibration { corners, radial_distortion, delay, .. } =
            ProjectorCalibration::load(&Site::load(&file).unwrap(), &file).unwrap().unwrap();
        assert_eq!((corners[2], radial_distortion, delay), ([0.85, 0.9], 0.02, 0.08));
    }

    #[test]
    fn damaged_drive_logs_cause_no_panic() {
        fuzz::file("drive.csv", |path| DynamicsMeasurement::from_drive_log(path, None, &[]));
    }
}
