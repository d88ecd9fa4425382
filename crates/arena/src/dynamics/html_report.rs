//! Renders the HTML report of `botfield calibrate dynamics`: each robot's identified values, and
//! plots of measured against predicted motion.
//!
//! The values are those of the bare robot, before the trim that corrects its motor powers in a
//! match.

use std::fmt::Write;

use botfield_core::Vec2;
use botfield_core::paint::escape_markup;

use super::measurement::{DynamicsMeasurement, IdentifiedRobot, capitalised};
use super::summary::{DynamicsSummary, errors_mm, short_unit};
use super::validation::{Prediction, VelocityTrace};

/// The tag that marks a report as botfield's. A file without it must not be overwritten.
pub const GENERATOR: &str = r#"<meta name="generator" content="botfield">"#;
/// The three curves, in the order of a prediction's paths.
const CURVES: [Curve; 3] = [
    Curve { class: "measured", label: "measured" },
    Curve { class: "fitted", label: "predicted" },
    Curve { class: "ideal", label: "with no delay, lag or dead band" },
];
/// The most plots of paths from above in a section.
const MAX_PATH_PLOTS: usize = 12;
/// The most plots of velocity over time in a section.
const MAX_VELOCITY_PLOTS: usize = 3;

/// A curve's CSS class, and its text in the legend.
struct Curve {
    class: &'static str,
    label: &'static str,
}

/// Renders the report as one self-contained HTML document.
pub fn render_report(measurement: &DynamicsMeasurement, summary: &DynamicsSummary) -> String {
    let mut html = format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n{GENERATOR}\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<link rel=\"icon\" href=\"data:,\">\n\
         <title>botfield: measured dynamics</title>\n<style>{}</style>\n<h1>Measured dynamics</h1>\n",
        include_str!("../../../../resources/web/dynamics.css")
    );
    summary
        .accuracy_sentences()
        .iter()
        .for_each(|line| _ = writeln!(html, "<p>{}</p>", escape_markup(line)));
    summary.warnings.iter().for_each(|line| {
        _ = writeln!(html, "<p class=\"warning\">Warning: {}</p>", escape_markup(line))
    });
    html += &table(summary.rows());
    html.extend(measurement.robots.iter().map(robot_section));
    if !measurement.pushes.is_empty() {
        // A push has only the first two curves: measured and predicted.
        let tiles = measurement.pushes.iter().take(MAX_PATH_PLOTS).map(|paths| path_plot(paths));
        _ = writeln!(
            html,
            "<h2>Pushed obstacles</h2>{}<div class=\"tiles\">{}</div>",
            legend(&CURVES[..2]),
            tiles.collect::<String>()
        );
    }
    html + "</html>\n"
}

fn robot_section(identified: &IdentifiedRobot) -> String {
    let rows = identified.fit.robot.values().map(|(key, quantity, estimate)| {
        (
            key,
            estimate.map_or("not determined".into(), |estimate| {
                format!("{estimate} {}", short_unit(quantity))
            }),
        )
    });
    let mut html = format!(
        "<h2>{}, before any trim</h2>\n{}",
        escape_markup(&capitalised(&identified.display_name())),
        table(rows)
    );
    let [Some(error), Some(ideal)] = errors_mm(std::slice::from_ref(identified)) else {
        return html;
    };
    _ = writeln!(
        html,
        "<p>All that follows is driving that the fit didn't use. Predictions miss by {error} mm RMS, against {ideal} mm.</p>{}",
        legend(&CURVES)
    );
    let mut traces: Vec<&VelocityTrace> =
        identified.validation.traces.iter().filter(|trace| trace.len() > 1).collect();
    traces.sort_by_key(|trace| std::cmp::Reverse(trace.len()));
    for (channel, heading) in
        ["Speed, in metres a second", "Rate of turn, in radians a second"].iter().enumerate()
    {
        let strips: String = traces
            .iter()
            .take(MAX_VELOCITY_PLOTS)
            .map(|trace| velocity_plot(trace, channel))
            .collect();
        _ = writeln!(html, "<h3>{heading}</h3><div class=\"strips\">{strips}</div>");
    }
    let predictions = &identified.validation.predictions;
    let fitted_error = |prediction: &Prediction| prediction.end_errors()[0];
    let worst = predictions.iter().max_by(|a, b| fitted_error(a).total_cmp(&fitted_error(b)));
    let shown =
        predictions.iter().step_by(predictions.len().div_ceil(MAX_PATH_PLOTS - 1)).chain(worst);
    let tiles = shown.map(|prediction| {
        path_plot(
            &prediction
                .paths
                .each_ref()
                .map(|path| path.iter().map(|pose| pose.position()).collect()),
        )
    });
    _ = writeln!(
        html,
        "<h3>One second from above, at even intervals. The last is the worst of all</h3><div class=\"tiles\">{}</div>",
        tiles.collect::<String>()
    );
    html
}

fn table(rows: impl IntoIterator<Item = (&'static str, String)>) -> String {
    let rows = rows
        .into_iter()
        .map(|(key, text)| format!("<tr><th>{key}</th><td>{}</td></tr>\n", escape_markup(&text)));
    format!("<table>{}</table>\n", rows.collect::<String>())
}

fn legend(curves: &[Curve]) -> String {
    let entry = |Curve { class, label }: &Curve| {
        format!(
            "<span><svg width=\"36\" height=\"14\">{}</svg>{label}</span> ",
            svg_line(class, [Vec2::new(4.0, 7.0), Vec2::new(32.0, 7.0)])
        )
    };
    format!("<p>{}</p>", curves.iter().map(entry).collect::<String>())
}

fn svg_line(class: &str, points: impl IntoIterator<Item = Vec2>) -> String {
    let points: Vec<String> =
        points.into_iter().map(|point| format!("{:.1} {:.1}", point.x, point.y)).collect();
    format!("<path class=\"{class}\" d=\"M{}\"/>", points.join("L"))
}

/// Plots the speed (channel 0) or the turn rate (channel 1) over time.
fn velocity_plot(trace: &VelocityTrace, channel: usize) -> String {
    // The plot's area, in SVG units.
    const LEFT: f64 = 42.0;
    const WIDTH: f64 = 330.0;
    const ZERO_Y: f64 = 75.0;
    const HALF_HEIGHT: f64 = 65.0;
    // The least value at the top of the axis.
    const MIN_PEAK: f64 = 0.01;
    let (from, _) = trace[0];
    let (to, _) = trace[trace.len() - 1];
    let peak = trace
        .iter()
        .flat_map(|(_, rates)| rates)
        .map(|rate| rate[channel].abs())
        .fold(MIN_PEAK, f64::max);
    let to_svg = |time: f64, value: f64| {
        Vec2::new(LEFT + WIDTH * (time - from) / (to - from), ZERO_Y - HALF_HEIGHT * value / peak)
    };
    let mut svg = String::new();
    for level in [peak, 0.0, -peak] {
        svg += &svg_line("axis", [to_svg(from, level), to_svg(to, level)]);
        _ = write!(
            svg,
            "<text x=\"37\" y=\"{:.0}\" text-anchor=\"end\">{level:.2}</text>",
            to_svg(from, level).y + 4.0
        );
    }
    for (curve, Curve { class, .. }) in CURVES.iter().enumerate() {
        svg += &svg_line(
            class,
            trace.iter().map(|(time, rates)| to_svg(*time, rates[curve][channel])),
        );
    }
    format!(
        "<figure><svg viewBox=\"0 0 380 150\">{svg}</svg><figcaption>From {from:.1} to {to:.1} s</figcaption></figure>\n"
    )
}

/// Plots paths from above, in the order of [`CURVES`], with a scale bar of 5 cm.
fn path_plot(paths: &[Vec<Vec2>]) -> String {
    // The layout, in SVG units.
    const CENTRE: f64 = 90.0;
    const SIDE: f64 = 140.0;
    const BAR_X: f64 = 8.0;
    const BAR_Y: f64 = 174.0;
    const BAR_METRES: f64 = 0.05;
    const MIN_SIDE_METRES: f64 = 0.15;
    let (low, high) =
        paths.iter().flatten().fold((Vec2::INFINITY, Vec2::NEG_INFINITY), |(low, high), point| {
            (low.min(*point), high.max(*point))
        });
    let scale = SIDE / (high - low).max_element().max(MIN_SIDE_METRES);
    let to_svg = |point: &Vec2| {
        Vec2::splat(CENTRE) + (*point - (low + high) / 2.0) * Vec2::new(scale, -scale)
    };
    let bar = svg_line("axis", [BAR_X, BAR_X + BAR_METRES * scale].map(|x| Vec2::new(x, BAR_Y)));
    let curves: String = paths
        .iter()
        .zip(CURVES)
        .map(|(path, Curve { class, .. })| svg_line(class, path.iter().map(to_svg)))
        .collect();
    let end_error_mm =
        paths[0].last().zip(paths[1].last()).map_or(0.0, |(a, b)| a.distance(*b) * 1000.0);
    format!(
        "<figure><svg viewBox=\"0 0 180 180\">{bar}<text x=\"8\" y=\"169\">5 cm</text>{curves}</svg><figcaption>Missed by {end_error_mm:.1} mm</figcaption></figure>\n"
    )
}
