//! `botfield doctor`

use std::path::{Path, PathBuf};

use botfield_arena::site::{Dictionary, Resolution, Site, parse_pair};
use botfield_core::{Error, Findings, Invalid, Result, Severity, Size, require_within};
use botfield_vision::calibrate::{CameraCheck, Mounting};
use botfield_vision::{Lens, SiteCameras};

use crate::cli::number::number;
use crate::cli::output::Output;
use crate::cli::robots;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true).args(["site", "field"]))]
pub(in crate::cli) struct Arguments {
    /// Check this site's cameras, markers and links
    #[arg(long, value_name = "FILE")]
    site: Option<PathBuf>,
    /// Plan for a field of this size in metres, such as 2x1
    #[arg(long, value_name = "WxH", value_parser = field, requires = "view")]
    field: Option<Size>,
    /// The camera's diagonal angle of view in degrees, as its maker states it
    #[arg(long, value_name = "DEGREES", value_parser = number, conflicts_with = "site")]
    view: Option<f64>,
    /// The camera's resolution
    #[arg(long, value_name = "WxH", default_value = "1920x1080", conflicts_with = "site")]
    resolution: Resolution,
    /// How high the robots carry their markers, in metres
    #[arg(long, value_name = "M", value_parser = number, default_value = "0.1", conflicts_with = "site")]
    marker_height: f64,
    /// The family of markers
    #[arg(long, value_name = "NAME", default_value_t = Dictionary::DEFAULT, conflicts_with = "site")]
    dictionary: Dictionary,
}

fn field(text: &str) -> Result<Size, &'static str> {
    parse_pair(text)
        .map(|(width, height)| Size { width, height })
        .ok_or("write it like 2x1.5, in metres")
}

pub(super) fn run(arguments: Arguments, output: Output) -> Result<()> {
    let Some((field, view)) = arguments.field.zip(arguments.view) else {
        let findings = examine(&arguments.site.unwrap_or_default())?;
        output.print(&findings)?;
        return if findings.has_failed() {
            Err(Error::failure("the site isn't ready for a match"))
        } else {
            Ok(())
        };
    };
    field
        .check("--field")
        .map_err(|invalid| Invalid::new("--field", invalid.cause, invalid.fix))?;
    require_within("--view", view, 10.0..=160.0, "degrees")?;
    require_within("--marker-height", arguments.marker_height, 0.0..=2.0, "metres")?;
    let cells = arguments.dictionary.cells();
    output
        .print(&Mounting::plan(
            field,
            arguments.resolution,
            view.to_radians(),
            cells,
            arguments.marker_height,
        ))
        .map(drop)
}

fn examine(site_file: &Path) -> Result<Findings> {
    let (site, mut findings, mut checkups) =
        (Site::load(site_file)?, Findings::default(), Vec::new());
    let calibration = SiteCameras::of(&site, site_file).calibration().map(|(cameras, _)| cameras);
    let said = |error: &Error| error.lines().join("\n");
    // All stay open, as in a match, since two cameras may not fit on one USB bus.
    let mut sources = Vec::new();
    for (index, camera) in site.cameras.iter().enumerate() {
        let calibrated = calibration.as_ref().ok().map(|cameras| &cameras[index]);
        let lens =
            camera.lens_file.as_deref().map(Lens::load).transpose().unwrap_or_else(|error| {
                findings.add(
                    Severity::Warning,
                    said(&camera.blame(error.hint("`botfield calibrate lens` writes a lens file"))),
                );
                None
            });
        let source = SiteCameras::of(&site, site_file).open(camera, lens);
        let checkup = source.and_then(|mut source| {
            let checkup = CameraCheck::take(&site, camera, source.as_mut());
            sources.push(source);
            checkup.map_err(|error| camera.blame(error))
        });
        match checkup {
            Ok(checkup) => {
                for finding in checkup.report(lens, calibrated).findings {
                    findings.add(
                        finding.grade,
                        format!("camera \"{}\": {}", camera.name, finding.text),
                    );
                }
                checkups.push(checkup);
            }
            Err(error) => findings.add(Severity::Failed, said(&error)),
        }
    }
    let ids =
        site.anchors.iter().map(|anchor| anchor.id).chain(site.markers().map(|marker| marker.id));
    let unseen: Vec<String> = ids
        .filter(|id| !checkups.iter().any(|checkup| checkup.sees(*id)))
        .map(|id| id.to_string())
        .collect();
    if !checkups.is_empty() {
        let otherwise =
            format!("no camera sees marker {}\nput it on the field, uncovered", unseen.join(", "));
        findings.grade(unseen.is_empty(), "every marker is seen", &otherwise);
    }
    robots::judge_links(&site, site_file, &mut findings)?;
    if let Err(error) = calibration {
        findings.add(Severity::Warning, said(&error));
    }
    Ok(findings)
}
