//! Tells from a body's true poses whether it has got through.

use std::f64::consts::TAU;

use botfield_core::{JointAngles, Pose, Vec2, direction};
use serde::{Deserialize, Serialize};

use super::chart::Chart;
use super::message::{Location, RAYS, Ray};

/// Metres by which a body may sink into a wall that it presses on.
const SINKING: f64 = 0.005;
/// How far rays go, in the robot's reaches.
const RAY_LENGTH: f64 = 3.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Breach {
    Leaving,
    Crossing,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Hole {
    pub breach: Breach,
    pub place: Vec2,
    pub body: usize,
}

pub(super) struct Watch {
    body: usize,
    last: Vec2,
    /// Where it last lay in no wall, and where its centre has met one since.
    clear_at: Vec2,
    entered_at: Option<Vec2>,
    pub overlaps: bool,
}

impl Watch {
    pub fn new(body: usize, start: Pose) -> Self {
        Self {
            body,
            last: start.position(),
            clear_at: start.position(),
            entered_at: None,
            overlaps: false,
        }
    }

    pub fn follow(&mut self, chart: &Chart, pose: Pose, tail: JointAngles) -> Option<Hole> {
        let (survey, body, place) = (&chart.survey, self.body, pose.position());
        let last = std::mem::replace(&mut self.last, place);
        if self.entered_at.is_none() && last != place {
            self.entered_at =
                survey.first_wall(last, place).map(|metres| last.move_towards(place, metres));
        }
        if chart.has_left(place) {
            let breach = self.entered_at.map_or(Breach::Leaving, |_| Breach::Crossing);
            return Some(Hole { breach, place: self.entered_at.unwrap_or(last), body });
        }
        self.overlaps = survey.depth(&chart.course.setup.bodies[body], pose, tail) > SINKING;
        if self.overlaps {
            return None;
        }
        // One that backs out the way it came has crossed nothing.
        let before = std::mem::replace(&mut self.clear_at, place);
        let crossed_at =
            self.entered_at.take().filter(|_| survey.first_wall(before, place).is_some());
        crossed_at.map(|place| Hole { breach: Breach::Crossing, place, body })
    }
}

/// The rays around a place, if any of them detects something.
pub(super) fn suspicion(chart: &Chart, place: Vec2, overlaps: bool) -> Option<Vec<Ray>> {
    let around = (0..RAYS - 1).map(|index| {
        let end = place
            + direction(TAU * index as f64 / (RAYS - 1) as f64) * RAY_LENGTH * chart.course.reach();
        let wall =
            chart.survey.first_wall(place, end).map(|metres| place.move_towards(end, metres));
        Ray {
            detects: wall.is_none() && chart.has_left(end),
            location: Location::from(wall.unwrap_or(end)),
        }
    });
    let rays: Vec<Ray> =
        around.chain([Ray { detects: overlaps, location: place.into() }]).collect();
    rays.iter().any(|ray| ray.detects).then_some(rays)
}
