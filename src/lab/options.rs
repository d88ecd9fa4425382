//! What a script asks of a lab, and how that is merged with a profile and a site.

use std::net::SocketAddr;
use std::path::PathBuf;

use botfield_arena::site::Site;
use botfield_control::Profile;
use botfield_core::{Edge, Error, Game, Physical, Pose, Result, RobotValues, Size, require_within};
use botfield_games::duel::Duel;
use botfield_games::lab::{Avoidance, Lab, Obstacle, Robot, Settings, start_poses};
use serde::{Deserialize, Deserializer};

use crate::site_profile::{refresh_hint, warn_if_stale};

/// The number of robots, if neither the script nor a site gives one.
const DEFAULT_ROBOTS: usize = 4;
/// The speed to which faster robots are held unless the script says otherwise, in metres a second.
const DEFAULT_MAX_SPEED: f64 = 0.3;

/// The arguments of Python's `Lab`, which `docs/researcher/lab.md` describes.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct LabOptions {
    pub robots: Option<usize>,
    pub seed: u64,
    pub site: Option<PathBuf>,
    pub r#virtual: bool,
    pub unpaced: bool,
    pub field: Option<Size>,
    pub robot_radius: Option<f64>,
    pub max_speed: Option<f64>,
    pub profile: Option<PathBuf>,
    pub starts: Option<Vec<Pose>>,
    pub drive_to_starts: bool,
    pub obstacles: Option<Vec<Obstacle>>,
    pub avoidance: Avoidance,
    pub margin: Option<f64>,
    pub watch: bool,
    #[serde(deserialize_with = "listen_address")]
    pub listen: Option<SocketAddr>,
    pub replay: Option<PathBuf>,
    pub wait: f64,
}

/// A lab whose files have been read and whose settings have been checked.
pub(super) struct LabConfig {
    pub options: LabOptions,
    pub profile: Profile,
    pub site: Option<Site>,
    pub game: Lab,
}

impl LabOptions {
    /// Reads the profile and the site, and checks everything that needs no hardware.
    pub fn load(self) -> Result<LabConfig> {
        self.check()?;
        let site = self.site.as_deref().map(Site::load).transpose()?;
        let preset = site.as_ref().and_then(Site::preset).unwrap_or("typical");
        let given = Profile::built_in_or_load(self.profile.as_deref().unwrap_or(preset.as_ref()))?;
        let profile = given.clone().at_site(&site.as_ref().map(Site::physical).unwrap_or_default());
        warn_if_stale(
            &given,
            &profile,
            &refresh_hint(self.site.as_deref(), self.profile.as_deref()),
        );
        let game = Lab::new(self.settings(&profile, site.as_ref())?, 1)?;
        Ok(LabConfig { options: self, profile, site, game })
    }

    fn check(&self) -> Result<()> {
        let refuse = |cause: &str, fix: &str| Err(Error::input(cause).hint(fix));
        if self.site.is_some() && self.r#virtual {
            return refuse("a lab is on a site or on the virtual rig, not both", "leave one out");
        } else if self.unpaced && self.site.is_some() {
            return refuse("a site runs in real time", "leave out `unpaced`");
        } else if self.unpaced && (self.watch || self.listen.is_some()) {
            return refuse(
                "an unpaced lab has no page",
                "leave out `unpaced`, or `watch` and `listen`",
            );
        } else if self.starts.as_ref().is_some_and(Vec::is_empty) {
            return refuse("starts: there are none", "give one for each robot, or leave them out");
        }
        if let Some(speed) = self.max_speed {
            require_within("max_speed", speed, RobotValues::TOP_SPEED, "metres a second")?;
        }
        if let Some(radius) = self.robot_radius {
            require_within("robot_radius", radius, RobotValues::RADIUS, "metres")?;
        }
        Ok(require_within("wait", self.wait, 0.0..=86_400.0, "seconds")?)
    }

    /// Merges the script's options with a profile, which already has the values of any `site`.
    pub(super) fn settings(&self, profile: &Profile, site: Option<&Site>) -> Result<Settings> {
        let starts = self.starts.clone().unwrap_or_default();
        let defaults = Settings::default();
        let mut settings = Settings {
            robots: (self.robots.or(self.starts.as_ref().map(Vec::len)))
                .unwrap_or(site.map_or(DEFAULT_ROBOTS, |site| site.robots.len())),
            starts,
            avoidance: self.avoidance,
            margin: self.margin.unwrap_or(defaults.margin),
            delay: profile.delay(),
            lag: profile.motor.lag,
            ..defaults
        };
        if profile.site.is_some() || profile.rig_seed.is_some() {
            Lab::adapt(&mut settings, &standard_robot()?);
        }
        Lab::adapt(&mut settings, &profile.physical());
        settings.field = self.field.unwrap_or(settings.field);
        match site {
            Some(site) => self.adapt_to_site(&mut settings, site)?,
            None => {
                settings.robot.radius = self.robot_radius.unwrap_or(settings.robot.radius);
                settings.obstacles = match &self.obstacles {
                    Some(obstacles) => obstacles.clone(),
                    None => scattered_obstacles(&settings, self.seed)?,
                };
                check_obstacles(&settings)?;
            }
        }
        let max_speed = self.max_speed.unwrap_or(DEFAULT_MAX_SPEED);
        if max_speed < settings.max_speed() {
            settings.speed_cap = Some(max_speed);
        }
        Ok(settings)
    }

    /// Holds the script to the site. It can only make the field smaller, and the robots larger.
    fn adapt_to_site(&self, settings: &mut Settings, site: &Site) -> Result<()> {
        if settings.robots > site.robots.len() {
            let cause = format!(
                "the lab needs {} robots, and the site lists {}",
                settings.robots,
                site.robots.len()
            );
            return Err(Error::input(cause)
                .hint("ask for fewer with `robots` or --robots, or add them to the site file"));
        } else if self.obstacles.as_ref().is_some_and(|obstacles| !obstacles.is_empty()) {
            let error = Error::input("obstacles: a site has its own");
            return Err(error.hint("list them in the site file, and leave them out here"));
        }
        let real = site.size();
        settings.field = self.field.unwrap_or(real);
        if settings.field.width > real.width || settings.field.height > real.height {
            let cause = format!("field: the site's is only {} × {} m", real.width, real.height);
            return Err(Error::input(cause).hint("ask for a smaller one, or leave it out"));
        }
        settings.robot.wheelbase = Some(settings.robot.wheelbase());
        settings.robot.radius = settings.robot.radius.max(self.robot_radius.unwrap_or(0.0));
        Ok(())
    }
}

/// Reads `listen`, with an error that shows what an address looks like.
fn listen_address<'de, D: Deserializer<'de>>(json: D) -> Result<Option<SocketAddr>, D::Error> {
    let parse = |text: String| {
        text.parse().map_err(|_| {
            let message = format!("listen: `{text}` isn't an address such as 127.0.0.1:8390");
            serde::de::Error::custom(message)
        })
    };
    Option::<String>::deserialize(json)?.map(parse).transpose()
}

/// Returns the duel's robot. A site has that one unless it gives a `chassis`, and so has the rig on
/// which a profile is measured.
fn standard_robot() -> Result<Physical> {
    let body = Duel::standard()?.reset(0)?.bodies[0];
    let wheels = body.wheels();
    let robot = RobotValues {
        radius: Some(body.bounding_radius()),
        wheelbase: wheels.map(|wheels| wheels.wheelbase),
        top_speed: wheels.map(|wheels| wheels.top_speed),
        mass: Some(body.mass),
        traction: wheels.map(|wheels| wheels.traction),
    };
    Ok(Physical { robot, ..Physical::default() })
}

/// Returns the obstacles of a profile's site at random places, clear of the robots' starts.
fn scattered_obstacles(settings: &Settings, seed: u64) -> Result<Vec<Obstacle>> {
    let radii = || settings.obstacles.iter().map(|obstacle| obstacle.radius);
    let Some(largest) = radii().reduce(f64::max) else { return Ok(Vec::new()) };
    // They are laid out as robots of the largest one's size would be.
    let as_robots = Settings {
        robots: settings.obstacles.len(),
        robot: Robot { radius: largest, ..settings.robot },
        starts: Vec::new(),
        ..settings.clone()
    };
    let at = |pose: &Pose, radius| Obstacle { x: pose.x, y: pose.y, radius };
    let taken: Vec<_> =
        settings.starts.iter().map(|start| at(start, settings.robot.radius)).collect();
    let places = start_poses(&as_robots, &taken, seed).map_err(|_| {
        Error::input("the field has no room for the obstacles of the profile's site")
            .hint("place them with `obstacles`, or give `obstacles=[]` for none")
    })?;
    Ok(places.iter().zip(radii()).map(|(place, radius)| at(place, radius)).collect())
}

/// Checks that simulated obstacles neither overlap a wall nor each other, which would move them.
fn check_obstacles(Settings { obstacles, field, .. }: &Settings) -> Result<()> {
    for (index, obstacle) in obstacles.iter().enumerate() {
        let overlaps = |other: &Obstacle| {
            other.centre().distance(obstacle.centre()) < other.radius + obstacle.radius
        };
        if !Edge::all_clear(*field, obstacle.centre(), obstacle.radius) {
            let cause = format!("obstacle {index} isn't wholly on the field");
            return Err(Error::input(cause).hint("move it, or make it smaller"));
        } else if let Some(other) = obstacles[..index].iter().position(overlaps) {
            let cause = format!("obstacle {index} overlaps obstacle {other}");
            return Err(Error::input(cause).hint("move them apart"));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn settings_with(obstacles: Value) -> Settings {
        let options = json!({
            "seed": 3, "virtual": false, "unpaced": false, "drive_to_starts": true,
            "avoidance": "steer", "watch": false, "listen": null, "wait": 1,
            "starts": [{ "x": 0.4, "y": 0.6, "angle": 0 }], "obstacles": obstacles,
        });
        let profile = Profile::ideal().at_site(&Physical {
            size: Some(Size { width: 1.6, height: 1.2 }),
            obstacle_radii: Some(vec![0.05, 0.2]),
            speed_cap: Some(0.1),
            ..Physical::default()
        });
        LabOptions::deserialize(options).unwrap().settings(&profile, None).unwrap()
    }

    #[test]
    fn a_simulated_lab_has_the_field_and_the_obstacles_of_its_profiles_site() {
        let settings = settings_with(Value::Null);
        let radii: Vec<f64> = settings.obstacles.iter().map(|obstacle| obstacle.radius).collect();
        assert_eq!((settings.field.width, settings.speed_cap), (1.6, Some(0.1)));
        assert_eq!(radii, [0.05, 0.2]);
        // This fails unless the start is clear of the obstacles.
        Lab::new(settings, 1).unwrap();
        assert!(settings_with(json!([])).obstacles.is_empty());
    }
}
