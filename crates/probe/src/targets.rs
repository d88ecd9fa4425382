//! The places to ram: along each wall that a robot can get to, and in each gap that leads out.

use std::collections::BTreeSet;
use std::f64::consts::TAU;

use botfield_core::{Shape, Vec2, Wall, direction};
use serde::{Deserialize, Serialize};

use super::chart::Chart;

pub(super) const MOST_TARGETS: usize = 200_000;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Target {
    #[serde(rename = "TarID")]
    pub id: u32,
    #[serde(rename = "Pos")]
    pub position: [f64; 3],
    #[serde(rename = "Dir")]
    pub direction: [f64; 3],
}

impl Target {
    pub fn point(&self) -> Vec2 {
        Vec2::new(self.position[0], self.position[1])
    }

    /// Into the wall.
    pub fn way(&self) -> Vec2 {
        Vec2::new(self.direction[0], self.direction[1]).normalize_or(Vec2::X)
    }
}

/// Points on its outline, each with the direction into it.
fn outline(wall: &Wall, spacing: f64) -> Vec<(Vec2, Vec2)> {
    let shares = |metres: f64| {
        let count = (metres / spacing).round().max(1.0);
        (0..count as u32).map(move |index| (f64::from(index) + 0.5) / count)
    };
    let (centre, heading) = (wall.pose.position(), wall.pose.heading());
    match wall.shape {
        Shape::Circle { radius } => shares(TAU * radius)
            .map(|share| direction(TAU * share))
            .map(|out| (centre + out * radius, -out))
            .collect(),
        Shape::Rectangle { length, width } => {
            let faces = [
                (heading, length, width),
                (-heading, length, width),
                (heading.perp(), width, length),
                (-heading.perp(), width, length),
            ];
            let face = |(out, deep, long): (Vec2, f64, f64)| {
                shares(long).map(move |share| {
                    (centre + out * deep / 2.0 + out.perp() * long * (share - 0.5), -out)
                })
            };
            faces.into_iter().flat_map(face).collect()
        }
    }
}

/// It stops at one more than [`MOST_TARGETS`].
pub(super) fn targets(chart: &Chart, spacing: f64) -> Vec<Target> {
    let (course, mut taken) = (&chart.course, BTreeSet::new());
    let is_approached = |point: Vec2, way: Vec2, reaches: f64| {
        let backs = (0..=(8.0 * reaches) as u32)
            .map(|step| course.half_width() + course.reach() * f64::from(step) / 8.0);
        let mut stands = backs.map(|metres| point - way * (metres + 0.001));
        stands.any(|stand| {
            chart.is_reached(stand) && chart.survey.first_wall(stand, point - way * 0.001).is_none()
        })
    };
    // An edge with no wall is rammed too.
    let edges = course.setup.size.walls(&[]);
    let on_walls = course.setup.walls.iter().chain(&edges).flat_map(|wall| outline(wall, spacing));
    let on_walls =
        on_walls.filter(|(point, way)| is_approached(*point, *way, 1.0)).filter(|(point, way)| {
            // The steps of a slanted wall in a bitmap are closer together than targets need be.
            let [x, y] = (*point / (0.7 * spacing) + 0.001).floor().to_array();
            taken.insert([x, y, way.x.round(), way.y.round()].map(|part| part as i64))
        });
    let exits =
        chart.necks.iter().flat_map(|neck| [(neck.middle, neck.way), (neck.middle, -neck.way)]);
    let exits = exits.filter(|(point, way)| {
        chart.way_out(*point, *way).is_some() && is_approached(*point, *way, 4.0)
    });
    let flat = |Vec2 { x, y, .. }: Vec2| [x, y, 0.0].map(|value| (value * 1e6).round() / 1e6 + 0.0);
    let all = exits.chain(on_walls).take(MOST_TARGETS + 1).zip(0..);
    all.map(|((point, way), id)| Target { id, position: flat(point), direction: flat(way) })
        .collect()
}
