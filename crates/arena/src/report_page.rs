//! The parts that botfield's self-contained pages of plots share: their frame, text and paths.

use std::path::Path;

use botfield_core::files::check_writable;
use botfield_core::paint::escape_markup;
use botfield_core::{Error, Result, Vec2};

/// The tag that marks a page as botfield's. A file without it must not be overwritten.
const GENERATOR: &str = r#"<meta name="generator" content="botfield">"#;
/// What closes a page that [`page_start`] has begun.
pub const PAGE_END: &str = "</html>\n";

/// A curve's style and name.
pub struct Curve {
    /// The CSS class, from `resources/web/report.css`.
    pub class: &'static str,
    /// The text in the legend.
    pub label: &'static str,
}

impl Curve {
    /// What the camera saw.
    pub const MEASURED: Self = Self { class: "measured", label: "measured" };
    /// What the model makes of the same commands.
    pub const PREDICTED: Self = Self { class: "fitted", label: "predicted" };
}

/// Fails if a page can't be written to `path`, or would replace a file of another kind. `fix` is
/// the hint for the latter.
pub fn check_page_target(path: &Path, fix: &str) -> Result<()> {
    check_writable(path)?;
    if std::fs::read(path).is_ok_and(|bytes| !String::from_utf8_lossy(&bytes).contains(GENERATOR)) {
        let path = path.display();
        let cause =
            format!("{path} exists and is not a page of botfield's, so it won't be replaced");
        return Err(Error::input(cause).hint(fix));
    }
    Ok(())
}

/// Returns a page's head, with its styles, and its heading.
pub fn page_start(title: &str) -> String {
    let title = escape_markup(title);
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n{GENERATOR}\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<link rel=\"icon\" href=\"data:,\">\n\
         <title>botfield: {}</title>\n<style>{}</style>\n<h1>{title}</h1>\n",
        title.to_lowercase(),
        concat!(
            include_str!("../../../resources/web/tokens.css"),
            include_str!("../../../resources/web/report.css")
        )
    )
}

/// Returns plain text as a paragraph.
pub fn paragraph(text: &str) -> String {
    format!("<p>{}</p>\n", escape_markup(text))
}

/// Returns plain text as a paragraph that stands out.
pub fn warning(text: &str) -> String {
    format!("<p class=\"warning\">{}</p>\n", escape_markup(text))
}

/// Returns a line that names each curve beside a sample of it.
pub fn legend(curves: &[Curve]) -> String {
    let entry = |Curve { class, label }: &Curve| {
        format!(
            "<span><svg width=\"36\" height=\"14\">{}</svg>{label}</span> ",
            svg_line(class, [Vec2::new(4.0, 7.0), Vec2::new(32.0, 7.0)])
        )
    };
    format!("<p>{}</p>", curves.iter().map(entry).collect::<String>())
}

/// Returns an SVG line through `points`, in the style of a CSS class.
pub fn svg_line(class: &str, points: impl IntoIterator<Item = Vec2>) -> String {
    let points: Vec<String> =
        points.into_iter().map(|point| format!("{:.1} {:.1}", point.x, point.y)).collect();
    format!("<path class=\"{class}\" d=\"M{}\"/>", points.join("L"))
}

/// Plots a path for each of `curves` from above, with a scale bar of 5 cm. The caption is the
/// distance between the ends of the first two.
pub fn path_plot(paths: &[Vec<Vec2>], curves: &[Curve]) -> String {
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
        .zip(curves)
        .map(|(path, Curve { class, .. })| svg_line(class, path.iter().map(to_svg)))
        .collect();
    let end_error_mm =
        paths[0].last().zip(paths[1].last()).map_or(0.0, |(a, b)| a.distance(*b) * 1000.0);
    format!(
        "<figure><svg viewBox=\"0 0 180 180\">{bar}<text x=\"8\" y=\"169\">5 cm</text>{curves}</svg><figcaption>Missed by {end_error_mm:.1} mm</figcaption></figure>\n"
    )
}
