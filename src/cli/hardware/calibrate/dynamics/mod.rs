//! `botfield calibrate dynamics`: identifies the robots' dynamics, and writes a simulator profile.
//!
//! The data come from driving the robots now, from a CSV drive log, or from a match's replay.
//!
//! A profile holds delays, noise and motor response. The robots belong to a site (a real
//! installation), or to the rig (the virtual hardware). To trim a robot is to correct its commands
//! for its own motors.

mod replay;

use std::fmt;
use std::path::{Path, PathBuf};

use botfield_arena::dynamics::{
    DynamicsMeasurement, DynamicsSummary, MeasurementOptions, measure_site, render_report,
};
use botfield_arena::report_page::check_page_target;
use botfield_arena::site::Site;
use botfield_control::{Origin, Profile};
use botfield_core::files::{check_writable, write_with_backup};
use botfield_core::{Error, Result};
use botfield_games::duel::large_field_setup;
use botfield_runtime::replay::is_replay;
pub(crate) use replay::RecordedSetup;
use serde::Serialize;
use tracing::info;

use crate::cli::game_lookup::FindGame;
use crate::cli::output::Output;
use crate::cli::value_parsers::parse_seconds;
use crate::cli::{emergency_stop, interrupt};
use crate::equipment::Equipment;

const NEW_NAME_FIX: &str = "give --out a new name, such as hall.yaml";

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("from").required(true).args(["site", "virtual", "log"]))]
pub(in crate::cli) struct Arguments {
    /// Drive this site's robots, one after the other. If it has cameras, run `calibrate field` on it first
    #[arg(long, value_name = "FILE")]
    site: Option<PathBuf>,
    /// Drive the virtual rig's robots, as fast as it goes
    #[arg(long)]
    r#virtual: bool,
    /// Put a golf ball on the virtual rig, and measure that too. A site's ball is always measured
    #[arg(long, conflicts_with_all = ["site", "log"])]
    ball: bool,
    /// Fit a drive log or a match's replay instead
    #[arg(long, value_name = "CSV|REPLAY")]
    log: Option<PathBuf>,
    /// The profile to write. The page of plots goes beside it
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// An earlier profile to add to [default: for a replay, the measured one at --out, or else the match's]
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    /// Drive only this robot. With a CSV: the robot that drove, so that the arena can trim it
    #[arg(long, value_name = "NAME")]
    robot: Vec<String>,
    /// With a CSV: the header of a column that has another name, such as angle=Winkel
    #[arg(long, value_name = "NAME=HEADER", requires = "log", value_parser = parse_column_mapping)]
    column: Vec<(String, String)>,
    /// The seed for the driving pattern and the virtual rig
    #[arg(long, value_name = "N", default_value_t = 1, conflicts_with = "log")]
    seed: u64,
    /// Give up if the arena isn't ready within this many seconds
    #[arg(long, value_name = "S", default_value = "60", value_parser = parse_seconds, conflicts_with = "log")]
    wait: f64,
}

/// Parses `NAME=HEADER` into the column's standard name and its header in the file.
fn parse_column_mapping(text: &str) -> Result<(String, String), String> {
    let (name, header) = text
        .split_once('=')
        .ok_or("write the column's name, `=` and its header, as in angle=Winkel")?;
    Ok((name.into(), header.into()))
}

/// The fitted values, and the files that were written.
#[derive(Serialize)]
struct DynamicsFiles {
    #[serde(flatten)]
    summary: DynamicsSummary,
    /// The path of the profile.
    file: String,
    /// The path of the page of plots.
    page: String,
}

pub(super) fn run(
    arguments: Arguments,
    find_game: FindGame<'_, dyn RecordedSetup>,
    output: Output,
) -> Result<()> {
    let out = &arguments.out;
    let page_file = out.with_extension("html");
    let existing = check_outputs(out, &page_file)?;
    let earlier = arguments.profile.as_deref().map(Profile::built_in_or_load).transpose()?;
    // A replay adds to the measured profile at `--out`, so that many matches can refine one file.
    let should_extend =
        |old: &Profile| old.origin().is_some() && arguments.log.as_deref().is_some_and(is_replay);
    let earlier = earlier.or(existing.filter(should_extend));
    let (measurement, profile) = match &arguments.log {
        Some(log) => arguments.fit_log(log, earlier, find_game)?,
        None => arguments.drive_and_fit(earlier)?,
    };
    let summary = DynamicsSummary::new(&measurement, &profile);
    if !summary.has_dynamics() {
        return Err(Error::input("this driving can't determine the delay, the lag, the top speed or the wheelbase")
            .hint("drive for ten seconds or more, with sudden changes between several speeds and rates of turn"));
    }
    write_with_backup(out, profile.to_yaml()?.as_bytes())?
        .iter()
        .for_each(|backup_notice| info!("{backup_notice}"));
    write_with_backup(&page_file, render_report(&measurement, &summary).as_bytes())?
        .iter()
        .for_each(|backup_notice| info!("{backup_notice}"));
    let [file, page] = [out, &page_file].map(|path| path.display().to_string());
    output.print(&DynamicsFiles { summary, file, page }).map(drop)
}

impl Arguments {
    /// Fits a replay or a CSV drive log. Returns the measurement, and `earlier` updated with it.
    fn fit_log(
        &self,
        log: &Path,
        earlier: Option<Profile>,
        find_game: FindGame<'_, dyn RecordedSetup>,
    ) -> Result<(DynamicsMeasurement, Profile)> {
        let (measurement, earlier) = match (is_replay(log), &self.robot[..]) {
            (true, []) => replay::measure(log, earlier, find_game)?,
            (false, [] | [_]) => {
                let earlier =
                    earlier.map_or_else(Profile::typical, Ok)?.with_origin(Origin::RealRobots)?;
                let robot = self.robot.first().map(String::as_str);
                (DynamicsMeasurement::from_drive_log(log, robot, &self.column)?, earlier)
            }
            (true, _) => {
                return Err(Error::input("a replay names its own robots").hint("leave out --robot"));
            }
            (false, _) => {
                return Err(Error::input("a drive log is of one robot").hint("give --robot once"));
            }
        };
        if earlier.logs.contains(&measurement.fingerprint()) {
            let error =
                Error::input("the profile holds this driving already, and would count it twice");
            return Err(error
                .with_subject(log.display())
                .hint("to fit it alone, give `--profile typical` and a new --out"));
        }
        // A log's values are averaged with the earlier ones.
        let replaces_earlier = false;
        let mut profile = measurement.profile(&earlier, replaces_earlier)?;
        profile.logs.push(measurement.fingerprint());
        Ok((measurement, profile))
    }

    /// Drives the robots and fits their motion. Returns the measurement, and `earlier` updated
    /// with it.
    fn drive_and_fit(&self, earlier: Option<Profile>) -> Result<(DynamicsMeasurement, Profile)> {
        let site = self.site.as_deref().map(Site::load).transpose()?;
        let preset = site.as_ref().and_then(Site::preset).unwrap_or("typical");
        let earlier = earlier.map_or_else(|| Profile::built_in_or_load(preset.as_ref()), Ok)?;
        let stop = interrupt::install_handler()?;
        let rig_seed = earlier.rig_seed.unwrap_or(self.seed);
        // One profile must not mix measurements of different rigs, or of a rig and real robots.
        let earlier = earlier.with_origin(if self.r#virtual {
            Origin::Rig(rig_seed)
        } else {
            Origin::RealRobots
        })?;
        let equipment = match site.zip(self.site.as_deref()) {
            Some((site, file)) => Equipment::of_site(site, file, earlier.camera.delay)?,
            None if self.robot.is_empty() => calibration_rig(rig_seed, self.ball)?,
            None => {
                return Err(Error::input("no hand can take a virtual robot off the field")
                    .hint("leave out --robot"));
            }
        };
        let options = MeasurementOptions {
            robots: &self.robot,
            seed: self.seed,
            wait_limit: self.wait,
            stop,
            on_controls: &|controls| {
                if self.site.is_some() {
                    let is_used_by_debugger = false;
                    emergency_stop::listen_at_terminal(
                        is_used_by_debugger,
                        "Ctrl-C",
                        emergency_stop::line_handler(controls),
                    );
                }
            },
            // This setup supplies any values that the site and the profile leave open.
            default_setup: large_field_setup,
        };
        let (site, hardware) = equipment.into_hardware();
        let (measurement, profile, seconds) = measure_site(site, hardware, earlier, &options)?;
        info!("No robot drove for more than {seconds:.0} s.");
        Ok((measurement, profile))
    }
}

/// Starts the virtual rig for `seed`, laid out for measuring.
#[cfg(feature = "vision")]
fn calibration_rig(seed: u64, has_ball: bool) -> Result<Equipment> {
    use botfield_core::{Body, Pose};

    let mut setup = botfield_games::duel::calibration_setup(seed)?;
    let middle = Pose::new(setup.size.width / 2.0, setup.size.height / 2.0, 0.0);
    setup.bodies.extend(has_ball.then(|| Body::golf_ball(middle)));
    let rig = botfield_rig::Rig::new(&setup, seed)?;
    Equipment::of_rig(rig, crate::equipment::RigPacing::Unpaced)
}

#[cfg(not(feature = "vision"))]
fn calibration_rig(_: u64, _: bool) -> Result<Equipment> {
    Err(crate::equipment::missing_vision())
}

/// Fails if writing the profile or the page would replace a file of another kind. Returns the
/// profile that is at `out` now, if there is one.
fn check_outputs(out: &Path, page: &Path) -> Result<Option<Profile>> {
    if out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("html")) {
        return Err(Error::input("--out names the profile, and the page goes beside it")
            .hint("name a .yaml file"));
    }
    check_writable(out)?;
    check_page_target(page, NEW_NAME_FIX)?;
    existing_profile(out)
}

/// Returns the profile that is at `out`, if any. Fails if a file of another kind is there.
pub(super) fn existing_profile(out: &Path) -> Result<Option<Profile>> {
    let refuse = |_| {
        let out = out.display();
        Error::input(format!("{out} exists and is not a profile, so it won't be replaced"))
            .hint(NEW_NAME_FIX)
    };
    out.exists().then(|| Profile::load(out).map_err(refuse)).transpose()
}

impl fmt::Display for DynamicsFiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}Plots: {}\nPlay with: --profile {}", self.summary, self.page, self.file)
    }
}
