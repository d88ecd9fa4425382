//! `botfield probe plan`: chooses the points to test along a map's walls, and saves them in a file.
//!
//! The points are called targets, and the file a collision file. The probe later rams each target
//! with a simulated robot, to find holes in the walls.

use std::fmt;
use std::path::PathBuf;

use botfield_core::files::make_folder;
use botfield_core::{Error, GameDefinition, Playable, Result, SettingsSources};
use botfield_games::{GameVisitor, with_game};
use botfield_probe::{Border, MapSpec, PlanOptions, ProbePlan};
use serde::Serialize;
use tracing::info;

use crate::cli::game_lookup::DEFAULT_GAME;

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The game whose map and robot to use [default: robomaster with --map, and else duel]
    #[arg(long)]
    game: Option<String>,
    /// RoboMaster's map: a PNG or BMP, a map.yaml, or a ROS map's YAML
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// A YAML file with the game's settings that differ from the defaults
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Where the robot starts, in metres from the lower left corner [default: at the spawns]
    #[arg(long, value_name = "X,Y", value_parser = parse_position, allow_hyphen_values = true)]
    start: Option<[f64; 2]>,
    /// Whether the map's edge is a wall
    #[arg(long, default_value = "auto", ignore_case = true)]
    edge: Border,
    /// Metres between targets
    #[arg(long, value_name = "M", default_value = "0.1", value_parser = parse_spacing, allow_negative_numbers = true)]
    spacing: f64,
    /// How often each way of ramming is tried at each target
    #[arg(long, value_name = "N", default_value_t = 24, value_parser = clap::value_parser!(u32).range(1..=1000))]
    tries: u32,
    /// What to call the map and its files [default: as the map's file, the settings' or the game]
    #[arg(long, value_parser = parse_map_name)]
    name: Option<String>,
    /// The folder to write into
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
}

/// Parses `X,Y`, in metres.
fn parse_position(text: &str) -> Result<[f64; 2], String> {
    let number =
        |text: &str| text.trim().parse().ok().filter(|metres: &f64| metres.abs() <= 1000.0);
    let position = text.split_once(',').and_then(|(x, y)| Some([number(x)?, number(y)?]));
    position.ok_or_else(|| "give two numbers of metres, such as 1.5,2".into())
}

/// Parses the distance between targets, in metres.
fn parse_spacing(text: &str) -> Result<f64, String> {
    let metres =
        text.replace(',', ".").parse().ok().filter(|metres| (0.005..=10.0).contains(metres));
    metres.ok_or_else(|| "give a number of metres, from 0.005 to 10".into())
}

/// Checks that a map's name can be used as part of a file name.
pub(super) fn parse_map_name(text: &str) -> Result<String, String> {
    let is_plain =
        !text.is_empty() && !text.contains(['/', '\\', ':']) && !text.contains(char::is_control);
    if is_plain { Ok(text.into()) } else { Err("give a map's name, with no folder".into()) }
}

#[derive(Serialize)]
pub(super) struct PlanSummary {
    pub map: String,
    #[serde(rename = "targets")]
    target_count: usize,
    file: PathBuf,
}

impl fmt::Display for PlanSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} targets, in {}", self.map, self.target_count, self.file.display())
    }
}

impl Arguments {
    /// Plans the targets, and saves them as a collision file in the `--out` folder.
    pub(super) fn write_plan(&self) -> Result<(PlanSummary, ProbePlan)> {
        let game = self.game.as_deref().unwrap_or(if self.map.is_some() {
            "robomaster"
        } else {
            DEFAULT_GAME
        });
        let map_spec = with_game(game, self)?;
        let stem = self
            .map
            .as_ref()
            .or(self.config.as_ref())
            .and_then(|file| parse_map_name(file.file_stem()?.to_str()?).ok());
        let map = self.name.clone().or(stem).unwrap_or_else(|| map_spec.game.clone());
        let plan = ProbePlan::new(
            map_spec,
            &PlanOptions { border: self.edge, spacing: self.spacing, tries: self.tries },
        )?;
        let file = ProbePlan::file(&self.out, &map);
        make_folder(&self.out)?;
        plan.save(&file)?.iter().for_each(|backup_notice| info!("{backup_notice}"));
        Ok((PlanSummary { map, target_count: plan.target_count(), file }, plan))
    }
}

/// Describes the chosen game's map, so that a client on any machine can build it again.
impl GameVisitor for &Arguments {
    type Output = MapSpec;

    fn run<G: Playable>(self, definition: GameDefinition<G>) -> Result<MapSpec> {
        let config = self.config.as_deref();
        let map = self.map.as_deref();
        let create = |forced_settings| {
            definition.create(
                2,
                SettingsSources {
                    config,
                    map,
                    forced: forced_settings,
                    ..SettingsSources::default()
                },
            )
        };
        let takes_a_map = G::FILE_KEYS.contains(&"map");
        // With `--start` the probe needs no spawn points, so a map that lacks them is accepted.
        let game = create("").or_else(|error| match (create("auto_spawns: true"), self.start) {
            (Ok(game), Some(_)) => Ok(game),
            (Ok(_), None) => Err(error.hint("or give --start X,Y, a free place on the map")),
            (Err(other), Some(_)) if takes_a_map => Err(other),
            (Err(_), _) => Err(error),
        })?;
        let settings = serde_json::to_value(game.settings())
            .map_err(|error| Error::failure(error.to_string()))?;
        // The fence is the walls that the game adds along the edge of its field.
        Ok(MapSpec { game: definition.name.into(), settings, has_fence: true, start: self.start })
    }
}
