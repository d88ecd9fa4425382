//! `botfield calibrate dynamics`

pub(in crate::cli::hardware) mod drive;
mod replay;

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::calibrate::{GENERATOR, Measurement, Summary, page};
use crate::cli::hardware::wiring::{self, Wired};
use crate::cli::interrupt;
use crate::cli::lineup::seconds;
use crate::cli::output::{Output, note};
use crate::files::{check_writable, unwritable, write_whole};
use crate::motion::Profile;
use crate::replay::is_replay;
use crate::site::Site;
use crate::world::{Error, Result};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("from").required(true).args(["site", "virtual", "log"]))]
pub(in crate::cli) struct Arguments {
    /// Drive this site's robots, one after the other. Run `calibrate field` on it first
    #[arg(long, value_name = "FILE")]
    site: Option<PathBuf>,
    /// Drive the virtual rig's, as fast as it goes
    #[arg(long)]
    r#virtual: bool,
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
    /// Draws the pattern, and the virtual rig
    #[arg(long, value_name = "N", default_value_t = 1, conflicts_with = "log")]
    seed: u64,
    /// Give up if the arena isn't ready within this many seconds
    #[arg(long, value_name = "S", default_value = "60", value_parser = seconds, conflicts_with = "log")]
    wait: f64,
}

#[derive(Serialize)]
struct Written {
    #[serde(flatten)]
    summary: Summary,
    file: String,
    page: String,
}

pub(super) fn run(arguments: Arguments, output: Output) -> Result<()> {
    let (out, page_file) = (&arguments.out, arguments.out.with_extension("html"));
    let replaced = refuse_to_replace_other_files(out, &page_file)?;
    let earlier = arguments.profile.as_deref().map(Profile::named).transpose()?;
    // Match after match goes into one file.
    let is_added_to =
        |old: &&Profile| !old.robots.is_empty() && arguments.log.as_deref().is_some_and(is_replay);
    let earlier = earlier.or(replaced.as_ref().filter(is_added_to).cloned());
    let lost = replaced.filter(|old| Some(old) != earlier.as_ref());
    let (measurement, profile, warnings) = match &arguments.log {
        Some(log) => arguments
            .fit(log, earlier)
            .map(|(measured, profile)| (measured, profile, Vec::new()))?,
        None => arguments.drive(earlier.map_or_else(Profile::typical, Ok)?)?,
    };
    let mut summary = Summary::new(&measurement, &profile);
    if !summary.has_dynamics() {
        return Err(Error::input("this driving can't determine the delay, the lag, the top speed or the wheelbase")
            .hint("drive for ten seconds or more, with sudden changes between several speeds and rates of turn"));
    }
    summary.warnings.extend(warnings);
    if lost.is_some_and(|old| old != profile) {
        let kept = out.with_extension("old.yaml");
        std::fs::copy(out, &kept).map_err(|error| unwritable(&kept, &error))?;
        note(format_args!("The profile that this replaces is kept as {}.", kept.display()));
    }
    write_whole(out, profile.to_yaml()?.as_bytes())?;
    write_whole(&page_file, page(&measurement, &summary).as_bytes())?;
    let [file, page] = [out, &page_file].map(|path| path.display().to_string());
    output.print(&Written { summary, file, page }).map(drop)
}

impl Arguments {
    fn fit(&self, log: &Path, earlier: Option<Profile>) -> Result<(Measurement, Profile)> {
        let (measurement, earlier) = match (is_replay(log), &self.robot[..]) {
            (true, []) => replay::measure(log, earlier)?,
            (false, [] | [_]) => {
                let measurement =
                    Measurement::of_drive_log(log, self.robot.first().map(String::as_str))?;
                (measurement, earlier.map_or_else(Profile::typical, Ok)?)
            }
            (true, _) => {
                return Err(Error::input("a replay names its own robots").hint("leave out --robot"));
            }
            (false, _) => {
                return Err(Error::input("a drive log is of one robot").hint("give --robot once"));
            }
        };
        let profile = measurement.profile(&earlier, false)?;
        Ok((measurement, profile))
    }

    fn drive(&self, mut earlier: Profile) -> Result<(Measurement, Profile, Vec<String>)> {
        let stop = interrupt::catch()?;
        let Wired { site, hardware, .. } = match &self.site {
            Some(file) => wiring::real(Site::load(file)?, file, earlier.camera.delay)?,
            None if self.robot.is_empty() => {
                let rig = *earlier.rig.get_or_insert(self.seed);
                wiring::unpaced(drive::virtual_rig(rig)?)?
            }
            None => {
                return Err(Error::input("no hand can take a virtual robot off the field")
                    .hint("leave out --robot"));
            }
        };
        let chassis = site.chassis;
        let stated = [
            ("wheelbase", chassis.wheelbase),
            ("top_speed", chassis.top_speed),
            ("traction", chassis.traction),
        ];
        let warnings = stated.iter().filter(|(_, value)| value.is_some()).map(|(key, _)| {
            format!("the site's chassis.{key} takes the place of the measured value on the arena: remove it from the site file")
        });
        let plan = drive::Plan {
            robots: &self.robot,
            seed: self.seed,
            wait_limit: self.wait,
            stop,
            is_attended: self.site.is_some(),
        };
        let (measurement, profile, seconds) = drive::measure(site, hardware, earlier, &plan)?;
        note(format_args!("No robot drove for more than {seconds:.0} s."));
        Ok((measurement, profile, warnings.collect()))
    }
}

/// Returns the profile that is at `out` now.
fn refuse_to_replace_other_files(out: &Path, page: &Path) -> Result<Option<Profile>> {
    let refuse = |path: &Path, kind: &str| {
        Error::input(format!(
            "{} exists and is not {kind}, so it won't be replaced",
            path.display()
        ))
        .hint("give --out a new name, such as hall.yaml")
    };
    if out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("html")) {
        return Err(Error::input("--out names the profile, and the page goes beside it")
            .hint("name a .yaml file"));
    }
    [out, page].into_iter().try_for_each(check_writable)?;
    if std::fs::read(page).is_ok_and(|bytes| !String::from_utf8_lossy(&bytes).contains(GENERATOR)) {
        return Err(refuse(page, "a page of botfield's"));
    }
    out.exists().then(|| Profile::load(out).map_err(|_| refuse(out, "a profile"))).transpose()
}

impl fmt::Display for Written {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}Plots: {}\nPlay with: --profile {}", self.summary, self.page, self.file)
    }
}
