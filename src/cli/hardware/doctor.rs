//! `botfield doctor`: checks a site's cameras, markers, balls and links, or plans where to hang a
//! camera.
//!
//! A site is one installation, as its site file describes it. Its anchors are markers at measured
//! places.

use std::path::{Path, PathBuf};

use botfield_arena::site::{Dictionary, Resolution, Site, parse_pair};
use botfield_core::{Error, Findings, Invalid, Result, Severity, Size, require_within};
use botfield_vision::calibrate::{BallView, CameraCheck, Mounting, check_balls};
use botfield_vision::{Lens, SiteCameras};

use crate::cli::output::Output;
use crate::cli::robots;
use crate::cli::value_parsers::parse_number;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true).args(["site", "field"]))]
pub(in crate::cli) struct Arguments {
    /// Check this site's cameras, markers, balls and links
    #[arg(long, value_name = "FILE")]
    site: Option<PathBuf>,
    /// Plan for a field of this size in metres, such as 2x1
    #[arg(long, value_name = "WxH", value_parser = parse_field_size, requires = "view")]
    field: Option<Size>,
    /// The camera's diagonal angle of view in degrees, as its maker states it
    #[arg(long, value_name = "DEGREES", value_parser = parse_number, conflicts_with = "site")]
    view: Option<f64>,
    /// The camera's resolution
    #[arg(long, value_name = "WxH", default_value = "1920x1080", conflicts_with = "site")]
    resolution: Resolution,
    /// How high the robots carry their markers, in metres
    #[arg(long, value_name = "M", value_parser = parse_number, default_value = "0.1", conflicts_with = "site")]
    marker_height: f64,
    /// The family of markers
    #[arg(long, value_name = "NAME", default_value_t = Dictionary::DEFAULT, conflicts_with = "site")]
    dictionary: Dictionary,
}

fn parse_field_size(text: &str) -> Result<Size, &'static str> {
    parse_pair(text)
        .map(|(width, height)| Size { width, height })
        .ok_or("write it like 2x1.5, in metres")
}

pub(super) fn run(arguments: Arguments, output: Output) -> Result<()> {
    let Some((field, view)) = arguments.field.zip(arguments.view) else {
        let findings = check_site(&arguments.site.unwrap_or_default())?;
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
    // A cell is one square of a marker's pattern.
    let cells_per_side = arguments.dictionary.cells();
    output
        .print(&Mounting::recommend(
            field,
            arguments.resolution,
            view.to_radians(),
            cells_per_side,
            arguments.marker_height,
        ))
        .map(drop)
}

/// Checks each camera, that every marker and ball is seen, each robot's link, and the field's
/// calibration.
fn check_site(site_file: &Path) -> Result<Findings> {
    let site = Site::load(site_file)?;
    let mut findings = Findings::default();
    let mut camera_checks = Vec::new();
    let calibration = SiteCameras::of(&site, site_file).calibration().map(|(cameras, _)| cameras);
    let describe = |error: &Error| error.lines().join("\n");
    // All cameras stay open, as in a match, to reveal a USB bus that can't carry them all.
    let mut sources = Vec::new();
    for (index, camera) in site.cameras.iter().enumerate() {
        let calibrated = calibration.as_ref().ok().map(|cameras| &cameras[index]);
        let lens =
            camera.lens_file.as_deref().map(Lens::load).transpose().unwrap_or_else(|error| {
                findings.add(
                    Severity::Warning,
                    describe(
                        &camera.name_in_error(
                            error.hint("`botfield calibrate lens` writes a lens file"),
                        ),
                    ),
                );
                None
            });
        let source = SiteCameras::of(&site, site_file).open(camera, lens);
        let check = source.and_then(|mut source| {
            let check = CameraCheck::capture(&site, camera, source.as_mut());
            sources.push(source);
            check.map_err(|error| camera.name_in_error(error))
        });
        match check {
            Ok(check) => {
                for finding in check.report(lens, calibrated).findings {
                    findings.add(
                        finding.severity,
                        format!("camera \"{}\": {}", camera.name, finding.text),
                    );
                }
                camera_checks.push((check, camera, calibrated));
            }
            Err(error) => findings.add(Severity::Failed, describe(&error)),
        }
    }
    let ids =
        site.anchors.iter().map(|anchor| anchor.id).chain(site.markers().map(|marker| marker.id));
    let unseen: Vec<String> = ids
        .filter(|id| !camera_checks.iter().any(|(check, ..)| check.sees(*id)))
        .map(|id| id.to_string())
        .collect();
    if !camera_checks.is_empty() {
        let advice =
            format!("no camera sees marker {}\nput it on the field, uncovered", unseen.join(", "));
        findings.pass_or_warn(unseen.is_empty(), "every marker is seen", &advice);
    }
    let views = camera_checks.iter().map(|(check, camera, calibrated)| BallView {
        camera: &camera.name,
        frame: check.last_frame(),
        model: calibrated.map(|calibrated| calibrated.model()),
    });
    check_balls(&site, &views.collect::<Vec<_>>(), &mut findings);
    robots::check_links(&site, site_file, &mut findings)?;
    if let Err(error) = calibration
        && !site.cameras.is_empty()
    {
        findings.add(Severity::Warning, describe(&error));
    }
    Ok(findings)
}
