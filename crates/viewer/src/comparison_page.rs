//! Renders the page of `botfield compare`: results and paths on the floor, against the simulator's.

use std::fmt::Write;

use botfield_arena::report_page::{
    Curve, PAGE_END, legend, page_start, paragraph, path_plot, svg_line, warning,
};
use botfield_core::Vec2;
use botfield_core::paint::escape_markup;
use botfield_runtime::comparison::{
    Agreement, BodyErrors, BodyKind, Comparison, MatchSummary, PairingResult, PathErrors,
    share_interval,
};

const PATH_CURVES: [Curve; 2] = [Curve::MEASURED, Curve::PREDICTED];
const RESULT_CURVES: [Curve; 2] =
    [Curve { label: "floor", ..Curve::MEASURED }, Curve { label: "simulator", ..Curve::PREDICTED }];
const ERROR_CURVES: [Curve; 3] = [
    Curve { label: "moving freely", ..Curve::PREDICTED },
    Curve { class: "contact", label: "in contacts" },
    Curve { class: "limit", label: "a well-fitted robot, driving freely" },
];
/// The error in free driving that a well-fitted robot stays within, in millimetres.
const WELL_FITTED_MM: f64 = 10.0;
/// The most plots of one body's paths of one kind.
const MAX_PATH_PLOTS: usize = 6;

/// Renders a comparison as one self-contained HTML document.
pub fn render_comparison(comparison: &Comparison) -> String {
    let Comparison { results, paths, matches, advice, left_out, notes } = comparison;
    let mut html = page_start("Floor against simulator");
    html += "<h2>What to measure again</h2>\n";
    for (index, advice) in advice.iter().enumerate() {
        html += &paragraph(&advice.text);
        let command = comparison.command_after(index);
        html.extend(command.map(|command| format!("<pre>{}</pre>\n", escape_markup(command))));
    }

    html += "<h2>Results</h2>\n";
    html += &verdict_paragraph(results.verdict, &results.sentences());
    if !results.pairings.is_empty() {
        html +=
            "<h3>How often the simulator's likeliest outcome came about, with 95% intervals</h3>";
        html += &legend(&RESULT_CURVES);
        html += &grid("strips", results.pairings.iter().map(pairing_plot));
    }
    html.extend(left_out.iter().map(|entry| warning(&format!("Left out: {entry}"))));
    html.extend(notes.iter().map(|note| paragraph(note)));

    html += "<h2>Paths</h2>\n";
    html += &verdict_paragraph(paths.verdict, &paths.sentences());
    html += &table(paths.table());
    let moved: Vec<&BodyErrors> =
        paths.bodies.iter().filter(|body| body.free.0.len() + body.contact.0.len() > 0).collect();
    html += "<h3>The error in each match, in millimetres RMS</h3>";
    html += &legend(&ERROR_CURVES);
    html += &grid("strips", moved.iter().map(|body| error_plot(body, matches)));
    html += &table(match_table(&paths.bodies, matches));
    for body in moved {
        _ = writeln!(html, "<h2>One second of {}, from above</h2>", escape_markup(&body.title()));
        html += &legend(&PATH_CURVES);
        html += &path_plots("Moving freely", &body.free);
        html += &path_plots("In contacts", &body.contact);
    }
    html + PAGE_END
}

fn verdict_paragraph(verdict: Agreement, sentences: &[String]) -> String {
    let text = sentences.join(" ");
    if verdict == Agreement::Disagree { warning(&text) } else { paragraph(&text) }
}

fn grid(class: &str, figures: impl Iterator<Item = String>) -> String {
    format!("<div class=\"{class}\">{}</div>\n", figures.collect::<String>())
}

/// Returns a table whose first row is its header.
fn table(rows: Vec<Vec<String>>) -> String {
    let rows = rows.iter().enumerate().map(|(index, row)| {
        let tag = if index == 0 { "th" } else { "td" };
        let cells = row.iter().map(|cell| format!("<{tag}>{}</{tag}>", escape_markup(cell)));
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    });
    format!("<div class=\"figures\"><table>{}</table></div>\n", rows.collect::<String>())
}

fn label(at: Vec2, anchor: &str, text: &str) -> String {
    let text = escape_markup(text);
    format!("<text x=\"{:.0}\" y=\"{:.0}\" text-anchor=\"{anchor}\">{text}</text>", at.x, at.y)
}

/// Plots the favourite's share of a pairing's matches, on the floor and in the simulator.
fn pairing_plot(pairing: &PairingResult) -> String {
    // The layout, in SVG units.
    const LEFT: f64 = 20.0;
    const WIDTH: f64 = 280.0;
    const ROWS_Y: [f64; 2] = [20.0, 44.0];
    const AXIS_Y: [f64; 2] = [6.0, 58.0];
    const SCALE_Y: f64 = 72.0;
    const COUNT_X: f64 = 372.0;
    let at = |share: f64, y: f64| Vec2::new(LEFT + WIDTH * share, y);
    let mut svg = String::new();
    for share in [0.0, 0.5, 1.0] {
        svg += &svg_line("axis", AXIS_Y.map(|y| at(share, y)));
        svg += &label(at(share, SCALE_Y), "middle", &format!("{:.0}%", share * 100.0));
    }
    let rows = [&pairing.floor, &pairing.simulator].into_iter().zip(RESULT_CURVES).zip(ROWS_Y);
    for ((counts, Curve { class, .. }), y) in rows {
        let total: usize = counts.iter().sum();
        let count = counts[pairing.favourite];
        svg += &svg_line(
            &format!("{class} interval"),
            share_interval(count, total).map(|it| at(it, y)),
        );
        svg += &svg_line(&format!("{class} dot"), [at(count as f64 / total as f64, y); 2]);
        svg += &label(Vec2::new(COUNT_X, y + 4.0), "end", &format!("{count} of {total}"));
    }
    let caption = escape_markup(&format!("{}: {}", pairing.title(), pairing.favourite_text()));
    let flag = if pairing.differs { " <span class=\"warning\">(differs)</span>" } else { "" };
    format!(
        "<figure><svg viewBox=\"0 0 380 80\">{svg}</svg><figcaption>{caption}{flag}</figcaption></figure>\n"
    )
}

/// Returns a body's errors in one match, if it took part.
fn errors_in<'a>(played: &'a MatchSummary, body: &BodyErrors) -> Option<&'a BodyErrors> {
    played.paths.bodies.iter().find(|it| it.kind == body.kind && it.name == body.name)
}

/// Plots a body's errors, with a pair of bars for each match.
fn error_plot(body: &BodyErrors, matches: &[MatchSummary]) -> String {
    // The layout, in SVG units.
    const LEFT: f64 = 36.0;
    const WIDTH: f64 = 336.0;
    const BASE_Y: f64 = 128.0;
    const HEIGHT: f64 = 116.0;
    const MAX_BAR_WIDTH: f64 = 14.0;
    const MAX_NUMBERS: usize = 12;
    let errors_mm = |played| {
        errors_in(played, body).map_or([None; 2], |it| [it.free.error_mm(), it.contact.error_mm()])
    };
    let errors: Vec<[Option<f64>; 2]> = matches.iter().map(errors_mm).collect();
    let largest = errors.iter().flatten().flatten().fold(2.0 * WELL_FITTED_MM, |a, b| b.max(a));
    let top = (largest / (2.0 * WELL_FITTED_MM)).ceil() * 2.0 * WELL_FITTED_MM;
    let at = |x: f64, error: f64| Vec2::new(LEFT + x, BASE_Y - HEIGHT * error / top);
    let mut svg = String::new();
    for level in [0.0, top / 2.0, top] {
        svg += &svg_line("axis", [at(0.0, level), at(WIDTH, level)]);
        svg += &label(at(-5.0, level) + Vec2::new(0.0, 4.0), "end", &format!("{level:.0}"));
    }
    let slot = WIDTH / matches.len() as f64;
    let bar_width = (slot / 3.0).min(MAX_BAR_WIDTH);
    for (index, pair) in errors.iter().enumerate() {
        let middle = slot * (index as f64 + 0.5);
        for ((error, Curve { class, .. }), side) in pair.iter().zip(ERROR_CURVES).zip([-0.5, 0.5]) {
            let Some(error) = error else { continue };
            let bar = svg_line(
                &format!("{class} bar"),
                [0.0, *error].map(|it| at(middle + side * bar_width, it)),
            );
            _ = write!(svg, "<g style=\"--bar:{bar_width:.1}px\">{bar}</g>");
        }
        if index.is_multiple_of(matches.len().div_ceil(MAX_NUMBERS)) {
            svg +=
                &label(at(middle, 0.0) + Vec2::new(0.0, 15.0), "middle", &(index + 1).to_string());
        }
    }
    if body.kind == BodyKind::Robot {
        svg += &svg_line("limit", [at(0.0, WELL_FITTED_MM), at(WIDTH, WELL_FITTED_MM)]);
    }
    let caption = escape_markup(&body.title());
    format!(
        "<figure><svg viewBox=\"0 0 380 150\">{svg}</svg><figcaption>{caption}</figcaption></figure>\n"
    )
}

/// Returns a row for each match, with each robot's and the ball's error in free motion.
fn match_table(bodies: &[BodyErrors], matches: &[MatchSummary]) -> Vec<Vec<String>> {
    let free_moving = || bodies.iter().filter(|body| body.kind != BodyKind::Obstacles);
    let mut header =
        ["", "replay", "teams", "winner", "partings a minute"].map(String::from).to_vec();
    header.extend(free_moving().map(|body| format!("{}, freely", body.title())));
    let rows = matches.iter().enumerate().map(|(index, played)| {
        let winner = played.winner.and_then(|team| played.teams.get(team).cloned());
        let partings = played.paths.partings_per_minute.map(|rate| format!("{rate:.1}"));
        let errors =
            free_moving().map(|body| errors_in(played, body).map(|it| it.free.to_string()));
        let known = [(index + 1).to_string(), played.name.clone(), played.teams.join(" v ")];
        let rest = [winner, partings].into_iter().chain(errors);
        known.into_iter().chain(rest.map(|cell| cell.unwrap_or_else(|| "-".into()))).collect()
    });
    std::iter::once(header).chain(rows).collect()
}

/// Plots predictions that are spread evenly from the best to the worst.
fn path_plots(heading: &str, errors: &PathErrors) -> String {
    let mut predictions: Vec<_> = errors.0.iter().collect();
    predictions.sort_by(|a, b| a.error().total_cmp(&b.error()));
    let Some(worst) = predictions.len().checked_sub(1) else { return String::new() };
    let count = predictions.len().min(MAX_PATH_PLOTS);
    let tiles = (0..count).map(|index| {
        let prediction = predictions[index * worst / (count - 1).max(1)];
        path_plot(&[prediction.measured.clone(), prediction.predicted.clone()], &PATH_CURVES)
    });
    format!("<h3>{heading}, from the best second to the worst</h3>{}", grid("tiles", tiles))
}
