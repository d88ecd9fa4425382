//! What a script asks of a lab, and how that is merged with a profile and a site.

use std::net::SocketAddr;
use std::path::PathBuf;

use botfield_arena::site::Site;
use botfield_control::Profile;
use botfield_core::{Edge, Error, Game, Physical, Pose, Result, RobotValues, Size, require_within};
use botfield_games::duel::Duel;
use botfield_games::lab::{Avoidance, Lab, Obstacle, Settings};
use serde::{Deserialize, Deserializer};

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
    pub obstacles: Vec<Obstacle>,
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
        let profile =
            Profile::built_in_or_load(self.profile.as_deref().unwrap_or(preset.as_ref()))?;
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

    pub(super) fn settings(&self, profile: &Profile, site: Option<&Site>) -> Result<Settings> {
        let starts = self.starts.clone().unwrap_or_default();
        let defaults = Settings::default();
        let mut settings = Settings {
            robots: (self.robots.or(self.starts.as_ref().map(Vec::len)))
                .unwrap_or(site.map_or(DEFAULT_ROBOTS, |site| site.robots.len())),
            starts,
            obstacles: self.obstacles.clone(),
            avoidance: self.avoidance,
            margin: self.margin.unwrap_or(defaults.margin),
            delay: profile.delay(),
            lag: profile.motor.lag,
            ..defaults
        };
        if site.is_some() || profile.rig_seed.is_some() {
            Lab::adapt(&mut settings, &standard_robot()?);
        }
        Lab::adapt(&mut settings, &profile.physical());
        settings.field = self.field.unwrap_or(settings.field);
        match site {
            Some(site) => self.adapt_to_site(&mut settings, site, profile)?,
            None => {
                settings.robot.radius = self.robot_radius.unwrap_or(settings.robot.radius);
                check_obstacles(&settings)?;
            }
        }
        let max_speed = self.max_speed.unwrap_or(DEFAULT_MAX_SPEED);
        if max_speed < settings.max_speed() {
            settings.speed_cap = Some(max_speed);
        }
        Ok(settings)
    }

    /// Applies the site's values. A script can only make the field smaller, and the robots larger.
    fn adapt_to_site(&self, settings: &mut Settings, site: &Site, profile: &Profile) -> Result<()> {
        if settings.robots > site.robots.len() {
            let cause = format!(
                "the lab needs {} robots, and the site lists {}",
                settings.robots,
                site.robots.len()
            );
            return Err(Error::input(cause)
                .hint("ask for fewer with `robots` or --robots, or add them to the site file"));
        } else if !self.obstacles.is_empty() {
            let error = Error::input("obstacles: a site has its own");
            return Err(error.hint("list them in the site file, and leave them out here"));
        }
        Lab::adapt(settings, &profile.without_measured_values(site.physical()));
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
