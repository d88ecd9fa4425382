//! The shapes on a field, and whether they block a straight line. The Python and C++ SDKs do the
//! same arithmetic in the same order, so all three give the same match.

use std::f64::consts::TAU;

use crate::{Pose, Wall};

/// An x and a y, in metres.
pub type Point = (f64, f64);

/// A box, called the core, grown by a radius. A disc's core is a point.
#[derive(Debug, Clone, Copy)]
pub struct Shape {
    pub centre: Point,
    pub radius: f64,
    pub half_length: f64,
    pub half_width: f64,
    pub cos: f64,
    pub sin: f64,
}

impl Shape {
    pub fn disc(centre: Point, radius: f64) -> Self {
        Self { centre, radius, half_length: 0.0, half_width: 0.0, cos: 1.0, sin: 0.0 }
    }

    pub fn rectangle(pose: Pose, length: f64, width: f64) -> Self {
        Self {
            centre: (pose.x, pose.y),
            radius: 0.0,
            half_length: length / 2.0,
            half_width: width / 2.0,
            cos: pose.angle.cos(),
            sin: pose.angle.sin(),
        }
    }

    pub fn of_wall(wall: &Wall) -> Self {
        if wall.is_round {
            Self::disc((wall.x, wall.y), wall.length / 2.0)
        } else {
            Self::rectangle(wall.pose, wall.length, wall.width)
        }
    }

    /// Returns the point at these distances from the centre, along the length and across it.
    pub fn at(&self, along: f64, across: f64) -> Point {
        let (x, y) = self.centre;
        (x + along * self.cos - across * self.sin, y + along * self.sin + across * self.cos)
    }

    /// Returns the parts of a vector along the length and across it.
    fn in_own_axes(&self, x: f64, y: f64) -> (f64, f64) {
        (x * self.cos + y * self.sin, y * self.cos - x * self.sin)
    }

    pub fn nearest_in_core(&self, (x, y): Point) -> Point {
        let (along, across) = self.in_own_axes(x - self.centre.0, y - self.centre.1);
        self.at(
            along.min(self.half_length).max(-self.half_length),
            across.min(self.half_width).max(-self.half_width),
        )
    }

    /// Returns how far a point is from the shape. Inside, that is 0 or less.
    pub fn gap(&self, point: Point) -> f64 {
        distance(self.nearest_in_core(point), point) - self.radius
    }

    /// Returns whether the line from `start` to `end` meets it, or passes within `clearance`.
    pub fn blocks(&self, start: Point, end: Point, clearance: f64) -> bool {
        let Self { centre, half_length, half_width, .. } = *self;
        let reach = self.radius + clearance;
        // This is the line in the shape's own frame: its middle, and half of its extent.
        let (middle_x, middle_y) = self
            .in_own_axes((start.0 + end.0) / 2.0 - centre.0, (start.1 + end.1) / 2.0 - centre.1);
        let (half_x, half_y) = self.in_own_axes((end.0 - start.0) / 2.0, (end.1 - start.1) / 2.0);
        let apart_x = middle_x.abs() - half_x.abs() - half_length;
        let apart_y = middle_y.abs() - half_y.abs() - half_width;
        if apart_x > reach || apart_y > reach {
            return false;
        }
        // With the line's own normal, those are all the axes that can separate it from the core.
        let length = (half_x * half_x + half_y * half_y).sqrt();
        let apart = (half_x * middle_y - half_y * middle_x).abs()
            - (half_length * half_y.abs() + half_width * half_x.abs());
        if apart > reach * length {
            return false;
        }
        if apart_x <= 0.0 && apart_y <= 0.0 && apart <= 0.0 {
            return true;
        }
        // They don't cross, so they come nearest at an end of the line or at a corner of the core.
        for x in [middle_x - half_length, middle_x + half_length] {
            for y in [middle_y - half_width, middle_y + half_width] {
                let along = (x * half_x + y * half_y) / (length * length);
                let along = if length > 0.0 { along.clamp(-1.0, 1.0) } else { 0.0 };
                if distance((along * half_x, along * half_y), (x, y)) < reach {
                    return true;
                }
            }
        }
        self.gap(start) < clearance || self.gap(end) < clearance
    }
}

pub fn distance(a: Point, b: Point) -> f64 {
    let (x, y) = (b.0 - a.0, b.1 - a.1);
    (x * x + y * y).sqrt()
}

/// Returns the turn, from -π to π, that makes something at `start` face `end`.
pub fn turn_toward(start: Point, angle: f64, end: Point) -> f64 {
    let turn = (end.1 - start.1).atan2(end.0 - start.0) - angle;
    turn - TAU * (turn / TAU + 0.5).floor()
}
