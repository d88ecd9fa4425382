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
use crate::report_page::{
    Curve, PAGE_END, legend, page_start, paragraph, path_plot, svg_line, warning,
};

/// The three curves, in the order of a prediction's paths.
const CURVES: [Curve; 3] = [
    Curve::MEASURED,
    Curve::PREDICTED,
    Curve { class: "ideal", label: "with no delay, lag or dead band" },
];
/// The most plots of paths from above in a section.
const MAX_PATH_PLOTS: usize = 12;
/// The most plots of velocity over time in a section.
const MAX_VELOCITY_PLOTS: usize = 3;

/// Renders the report as one self-contained HTML document.
pub fn render_report(measurement: &DynamicsMeasurement, summary: &DynamicsSummary) -> String {
    let mut html = page_start("Measured dynamics");
    html.extend(summary.accuracy_sentences().iter().map(|line| paragraph(line)));
    html.extend(summary.warnings.iter().map(|line| warning(&format!("Warning: {line}"))));
    html += &table(summary.rows());
    html.extend(measurement.robots.iter().map(robot_section));
    if !measurement.pushes.is_empty() {
        // A push has only the first two curves: measured and predicted.
        let tiles =
            measurement.pushes.iter().take(MAX_PATH_PLOTS).map(|paths| path_plot(paths, &CURVES));
        _ = writeln!(
            html,
            "<h2>Pushed obstacles</h2>{}<div class=\"tiles\">{}</div>",
            legend(&CURVES[..2]),
            tiles.collect::<String>()
        );
    }
    html + PAGE_END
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
            &CURVES,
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
