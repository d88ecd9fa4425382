//! The ball checks of `botfield doctor`: whether each ball is seen, what colour it has in the
//! pictures, and what else could be taken for it.
//!
//! The site is the arena's setup, as its site file describes it.

use botfield_arena::site::{Ball, BallColour, Site};
use botfield_core::{Findings, Severity, Vec2};

use crate::balls::{ColourModel, SCALE_RANGE, outline_of};
use crate::{BallDetector, CameraModel, Frame, Pixel, SeenBall};

/// The radius under which a ball can't be told from a patch, in pixels.
const MIN_RADIUS_PIXELS: f64 = 7.0;
/// The most things that one finding lists.
const MAX_LISTED: usize = 4;
/// Two cameras see the same thing if they place it within this many of its radii.
const SAME_PLACE_RADII: f64 = 1.5;
/// Colour within this many radii of a ball or a patch is taken to be part of it.
const SAME_PATCH_RADII: f64 = 2.5;

/// One camera's picture, in which balls are looked for.
pub struct BallView<'a> {
    /// The camera's name in the site file.
    pub camera: &'a str,
    /// A frame in colour.
    pub frame: &'a Frame,
    /// The camera's calibration, if it has one. Without it, sizes can't be checked.
    pub model: Option<CameraModel>,
}

/// Something round in one view.
struct RoundThing<'a> {
    view: &'a BallView<'a>,
    seen: SeenBall,
    /// Where it is on the field, and its radius, in metres, if the camera is calibrated.
    on_field: Option<(Vec2, f64)>,
}

impl RoundThing<'_> {
    fn has_size_of(&self, ball: &Ball) -> bool {
        self.on_field.is_none_or(|(_, radius)| SCALE_RANGE.contains(&(radius / ball.radius)))
    }

    fn describe(&self) -> String {
        self.view.describe(self.seen.centre)
    }

    /// Returns the entry of the site file that would describe it, if it is `ball`.
    fn site_line(&self, ball: &Ball) -> Option<String> {
        let radius = match self.on_field {
            Some((_, radius)) if !self.has_size_of(ball) => format!("{radius:.3}"),
            _ => ball.radius.to_string(),
        };
        Some(format!("- {{ radius: {radius}, colour: {} }}", self.seen.colour?.to_yaml()))
    }
}

impl BallView<'_> {
    fn describe(&self, pixel: Pixel) -> String {
        match self.model.and_then(|model| model.back_project(pixel, 0.0)) {
            Some(place) => format!("({:.2}, {:.2}) m", place.x, place.y),
            None => {
                format!("pixel ({:.0}, {:.0}) of camera \"{}\"", pixel.0.x, pixel.0.y, self.camera)
            }
        }
    }
}

/// Adds the findings on each ball that the cameras of `site` track.
pub fn check_balls(site: &Site, views: &[BallView<'_>], findings: &mut Findings) {
    if site.filmed_balls().next().is_none() || views.is_empty() {
        return;
    }
    let grey: Vec<_> = views.iter().filter(|view| BallDetector::is_grey(view.frame)).collect();
    for BallView { camera, .. } in &grey {
        let fix = "use a colour camera, and check that its saturation isn't set to 0";
        findings.add(
            Severity::Failed,
            format!(
                "camera \"{camera}\": its picture has no colour, so it can't see a ball\n{fix}"
            ),
        );
    }
    if grey.len() == views.len() {
        return;
    }
    let mut checked: Vec<u32> = Vec::new();
    for (ball, colour) in site.filmed_balls() {
        if checked.contains(&ball.id) {
            continue;
        }
        let model = ColourModel::new(colour);
        let alike = site.filmed_balls().filter(|(other, other_colour)| {
            model.accepts(*other_colour) && SCALE_RANGE.contains(&(other.radius / ball.radius))
        });
        let ids: Vec<u32> = alike.map(|(other, _)| other.id).collect();
        let numbers = super::comma_separated(ids.iter().map(|id| site.ball_number(*id) as u32));
        let subject =
            format!("{} {numbers} ({colour})", if ids.len() > 1 { "balls" } else { "ball" });
        check_kind(site, views, (ball, colour), (&subject, ids.len()), findings);
        checked.extend(ids);
    }
}

/// Checks the `count` balls that look like `ball`, which findings call `subject`.
fn check_kind(
    site: &Site,
    views: &[BallView<'_>],
    (ball, colour): (&Ball, BallColour),
    (subject, count): (&str, usize),
    findings: &mut Findings,
) {
    let mut found = round_things(site, views, ball, &[colour]);
    found.retain(|thing| thing.has_size_of(ball));
    let Some(first) = found.first() else {
        let mut others = round_things(site, views, ball, &Vec::from_iter(BallColour::named()));
        others.sort_by_key(|thing| !thing.has_size_of(ball));
        let lines = others.iter().take(MAX_LISTED).filter_map(|thing| {
            Some(format!(
                "\nif it is the round thing at {}, write: {}",
                thing.describe(),
                thing.site_line(ball)?
            ))
        });
        let lines: String = lines.collect();
        let advice = "put it on the field, well lit and clear of the robots";
        return findings
            .add(Severity::Warning, format!("{subject}: no camera sees it\n{advice}{lines}"));
    };
    let places =
        found.iter().take(MAX_LISTED).map(RoundThing::describe).collect::<Vec<_>>().join(", ");
    // Cameras that aren't calibrated may each see the same ball.
    let in_one_view =
        |view: &BallView<'_>| found.iter().filter(|thing| std::ptr::eq(thing.view, view)).count();
    let least = if first.on_field.is_some() {
        found.len()
    } else {
        views.iter().map(in_one_view).max().unwrap_or(0)
    };
    if least > count {
        let fix = "take away or cover what is no ball, or roll the ball before a match to show which it is";
        findings.add(
            Severity::Warning,
            format!("{subject}: {least} things look like it, at {places}\n{fix}"),
        );
    } else if found.len() < count {
        let text = format!("{subject}: only {} of the {count} is seen, at {places}", found.len());
        findings.add(Severity::Warning, format!("{text}\nput them all on the field, apart"));
    } else {
        let line = first.site_line(ball).filter(|_| !colour.is_measured());
        let advice =
            line.map(|line| format!("\nits measured colour rules out more patches: {line}"));
        findings.add(
            Severity::Ok,
            format!("{subject}: seen at {places}{}", advice.unwrap_or_default()),
        );
    }
    if first.seen.radius < MIN_RADIUS_PIXELS {
        let text = format!(
            "it spans only {:.0} pixels, and should span {:.0}",
            2.0 * first.seen.radius,
            2.0 * MIN_RADIUS_PIXELS
        );
        let fix = "use a larger ball, lower the camera, or raise its `resolution`";
        findings.add(Severity::Warning, format!("{subject}: {text}\n{fix}"));
    }
    let patches = patches(site, views, colour, &found);
    if !patches.is_empty() {
        let fix =
            "they are told from the ball by their shape, but it may be lost while it touches one";
        let places = patches[..patches.len().min(MAX_LISTED)].join(", ");
        findings.add(
            Severity::Warning,
            format!("{subject}: there are patches of its colour, as at {places}\n{fix}"),
        );
    }
}

/// Returns the round things of any of `colours` that aren't known to be off the field.
fn round_things<'a>(
    site: &Site,
    views: &'a [BallView<'a>],
    ball: &Ball,
    colours: &[BallColour],
) -> Vec<RoundThing<'a>> {
    let mut things: Vec<RoundThing<'a>> = Vec::new();
    for view in views {
        for seen in colours.iter().flat_map(|colour| BallDetector::new(*colour).detect(view.frame))
        {
            let on_field = view.model.and_then(|model| {
                let place = model.back_project(seen.centre, ball.radius)?;
                Some((
                    place,
                    ball.radius * seen.radius / outline_of(&model, place, ball.radius).radius(),
                ))
            });
            let is_known = things.iter().any(|thing| match thing.on_field.zip(on_field) {
                Some(((known, _), (place, radius))) => {
                    known.distance(place) < SAME_PLACE_RADII * radius
                }
                None => {
                    std::ptr::eq(thing.view, view)
                        && thing.seen.centre.0.distance(seen.centre.0) < seen.radius
                }
            });
            if !is_known && is_on_field(site, view, seen.centre) {
                things.push(RoundThing { view, seen, on_field });
            }
        }
    }
    things
}

/// Returns where the field has patches of `colour` other than the round things that were `found`.
fn patches(
    site: &Site,
    views: &[BallView<'_>],
    colour: BallColour,
    found: &[RoundThing<'_>],
) -> Vec<String> {
    let detector = BallDetector::new(colour);
    let Some(radius) = found.first().map(|thing| thing.seen.radius) else { return Vec::new() };
    let in_view = |view: &BallView<'_>| {
        let balls = BallDetector::new(colour).detect(view.frame).into_iter();
        let balls = balls.filter(|seen| SCALE_RANGE.contains(&(seen.radius / radius)));
        let mut listed: Vec<Vec2> = balls.map(|seen| seen.centre.0).collect();
        let mut places = Vec::new();
        for blob in detector.blobs(view.frame, radius, &[]) {
            let is_new =
                listed.iter().all(|at| at.distance(blob.centre) > SAME_PATCH_RADII * radius);
            if is_new && !blob.is_overexposed && is_on_field(site, view, Pixel(blob.centre)) {
                listed.push(blob.centre);
                places.push(view.describe(Pixel(blob.centre)));
            }
        }
        places
    };
    views.iter().flat_map(in_view).collect()
}

fn is_on_field(site: &Site, view: &BallView<'_>, pixel: Pixel) -> bool {
    /// A ball against a wall seems this many metres further out than it is, at most.
    const PARALLAX: f64 = 0.03;
    let size = Vec2::new(site.field.width, site.field.height);
    view.model.is_none_or(|model| {
        model
            .back_project(pixel, 0.0)
            .is_some_and(|place| (-place).max(place - size).max_element() < PARALLAX)
    })
}
