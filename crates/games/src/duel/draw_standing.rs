//! Draws how a duel stands: who holds the zone, each team's health, and the clock. Unnamed factors
//! are relative sizes or opacities, which were chosen by eye.

use std::f64::consts::TAU;

use botfield_core::Layer::{Caption, Overlay};
use botfield_core::{Figure, Game, Scene, Vec2, clock_text, team_colour, team_label};

use super::Duel;
use crate::drawing::{DARK, LIGHT, disc, ring_gauge};

/// The number of dashes in the outline of the zone's next place.
const DASHES: u32 = 12;

/// Draws the zone in its holder's colour, with a rim that runs down until it moves, and a dashed
/// outline where it goes next.
pub(super) fn draw_zone(duel: &Duel, scene: &mut Scene) {
    if !duel.settings.has_zone() {
        return;
    }
    let zone = &duel.zone;
    let radius = duel.settings.zone.radius;
    let pitch = TAU / f64::from(DASHES);
    for dash in 0..DASHES {
        let arc = Figure::Arc {
            centre: zone.next_centre.to_array(),
            radius,
            from: pitch * f64::from(dash),
            sweep: pitch / 2.0,
            width: radius * 0.025,
        };
        scene.add(Overlay, LIGHT.faded(0.45), arc);
    }
    let (colour, opacity) = zone.holder.map_or((LIGHT, 0.1), |team| (team_colour(team), 0.3));
    let time_left = duel.seconds_until(zone.move_tick) / duel.settings.zone.period;
    scene.add(Overlay, colour.faded(opacity), disc(zone.centre, radius));
    scene.add(Overlay, colour.faded(0.5), Figure::ring(zone.centre, radius, radius * 0.02));
    scene.add(Overlay, colour, ring_gauge(zone.centre, radius, time_left.min(1.0), radius * 0.06));
}

/// Draws the clock, and beside it a bar of each team's health. The teams alternate between left and
/// right, and their bars grow outwards from the clock, so that the longest is plain at a glance.
pub(super) fn draw_scoreboard(duel: &Duel, scene: &mut Scene) {
    let height = scene.size.width.max(scene.size.height) * 0.028;
    let clock = Vec2::new(scene.size.width / 2.0, scene.size.height - height * 0.9);
    let full = f64::from(duel.settings.robot.health) * f64::from(duel.settings.units_per_team);
    for team in 0..duel.seats.len() {
        let outwards = if team % 2 == 0 { Vec2::NEG_X } else { Vec2::X };
        let row = clock - Vec2::Y * height * 1.4 * (team / 2) as f64;
        let at = |distance: f64| row + outwards * distance * scene.size.width;
        let score = duel.score(team);
        let [label, start, end] = [0.085, 0.13, 0.44].map(at);
        let colour = team_colour(team);
        scene.add(Caption, DARK.faded(0.6), Figure::line(start, end, height * 0.45));
        if score > 0 {
            let level = start.lerp(end, score as f64 / full);
            scene.add(Caption, colour, Figure::line(start, level, height * 0.3));
        }
        scene.label(Caption, colour, label, height * 0.75, score.to_string());
        let name = start.midpoint(end) - Vec2::Y * height * 0.65;
        scene.label(Caption, colour, name, height * 0.55, team_label(team));
    }
    scene.label(Caption, LIGHT, clock, height, clock_text(duel.seconds_left()));
}
