//! The colours and figures that all games use to draw their scenes. Lengths are in metres.

use std::f64::consts::{FRAC_PI_2, TAU};

use botfield_core::{Colour, Figure, Game, Layer, Scene, Vec2, clock_text, team_label};

/// The near-black for text and details on a light background.
pub(super) const DARK: Colour = Colour::rgb(0x0b0e14);
/// The white for text and details on a dark background.
pub(super) const LIGHT: Colour = Colour::rgb(0xffffff);

/// Returns a filled circle.
pub(super) fn disc(centre: Vec2, radius: f64) -> Figure {
    Figure::Disc { centre: centre.to_array(), radius }
}

/// Returns a line of text whose letters are `height` tall.
pub(super) fn text_figure(centre: Vec2, height: f64, text: impl Into<String>) -> Figure {
    Figure::Text { centre: centre.to_array(), height, text: text.into() }
}

/// Returns an arc that shows a `fraction` from 0 to 1. It runs clockwise from the top of its
/// circle.
pub(super) fn ring_gauge(centre: Vec2, radius: f64, fraction: f64, width: f64) -> Figure {
    let sweep = TAU * fraction;
    Figure::Arc { centre: centre.to_array(), radius, from: FRAC_PI_2 - sweep, sweep, width }
}

/// Writes each team's score and name along the top of the field, with the clock between them. The
/// leader's score is underlined.
pub(super) fn add_scoreboard(game: &impl Game, scene: &mut Scene) {
    // These are fractions of the field's width. A column has room for the longest name.
    const SCORE_HEIGHT: f64 = 0.026;
    const NAME_HEIGHT: f64 = 0.016;
    const COLUMN_WIDTH: f64 = 0.17;
    let width = scene.size.width;
    let height = width * SCORE_HEIGHT;
    let team_count = game.seats().iter().map(|seat| seat.team + 1).max().unwrap_or(0);
    let mut columns: Vec<Option<usize>> = (0..team_count).map(Some).collect();
    columns.insert(team_count.div_ceil(2), None);
    for (index, column) in columns.into_iter().enumerate() {
        let offset = (index as f64 - team_count as f64 / 2.0) * COLUMN_WIDTH;
        let centre = Vec2::new(width * (0.5 + offset), scene.size.height - height);
        let Some(team) = column else {
            scene.label(Layer::Caption, LIGHT, centre, height, clock_text(game.seconds_left()));
            continue;
        };
        let colour = game.colour(team);
        let score = game.score(team);
        scene.label(Layer::Caption, colour, centre, height, score.to_string());
        let name_centre = centre - Vec2::Y * height * 1.35;
        scene.label(Layer::Caption, colour, name_centre, width * NAME_HEIGHT, team_label(team));
        if team_count > 1 && (0..team_count).all(|other| other == team || game.score(other) < score)
        {
            let below = centre - Vec2::Y * height * 0.75;
            let half = Vec2::X * height * 0.9;
            scene.add(
                Layer::Caption,
                colour,
                Figure::line(below - half, below + half, height * 0.15),
            );
        }
    }
}
