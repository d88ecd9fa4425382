//! Finds a short way for one unit (robot) around walls and bodies, by A* on a visibility graph.
//!
//! Bodies can be pushed, so a way through one is only costly. The search allocates nothing, since
//! it runs in every tick of a training run.

use std::f64::consts::FRAC_1_SQRT_2;

use botfield_core::Vec2;

use super::unit_controller::UnitController;

/// The most points of the graph. In a crowd, the corners that come last are left out.
const MAX_NODES: usize = 160;
/// The directions from a round body to the corners of the octagon around it.
const OCTAGON: [Vec2; 8] = [
    Vec2::X,
    Vec2::new(FRAC_1_SQRT_2, FRAC_1_SQRT_2),
    Vec2::Y,
    Vec2::new(-FRAC_1_SQRT_2, FRAC_1_SQRT_2),
    Vec2::NEG_X,
    Vec2::new(-FRAC_1_SQRT_2, -FRAC_1_SQRT_2),
    Vec2::NEG_Y,
    Vec2::new(FRAC_1_SQRT_2, -FRAC_1_SQRT_2),
];
/// How far a body's corners lie from its centre, in multiples of the distance at contact.
const BODY_CORNER_GAP: f64 = 1.12;
/// How far a wall's corners lie outside it, in the unit's radii.
const WALL_CORNER_GAP: f64 = 1.4;
/// The metres of detour that are worth one metre less of overlap with a body.
const PUSH_COST: f64 = 6.0;
/// How many times as costly a body beside an inner wall is, since it may not give way.
const JAMMED_FACTOR: f64 = 10.0;
/// The metres that a leg through a wall counts as. It is finite, so that some way is always found.
const WALL_COST: f64 = 1000.0;
/// The gap that a way keeps between the unit's centre and a wall's own corner, in its radii.
const CORNER_GAP: f64 = 1.2;
/// The metres of detour that are worth one metre more of that gap.
const CORNER_COST: f64 = 30.0;
/// A wall's corner within this many of the unit's radii counts as passed.
const WALL_PASSED_DISTANCE: f64 = 0.3;
/// A body's corner within this many of the unit's radii counts as passed.
const PASSED_DISTANCE: f64 = 1.1;
/// The cost of a first leg at right angles to the unit's heading, in its radii. It also keeps the
/// unit from wavering between two equal ways.
const TURN_COST: f64 = 1.5;

#[derive(Clone, Copy)]
struct Node {
    point: Vec2,
    /// The cost of the best way here so far, in metres.
    cost: f64,
    /// Where the first leg of that way ends.
    first_waypoint: Vec2,
    is_expanded: bool,
}

impl UnitController<'_> {
    /// Returns the point to head for on the best way to `goal`.
    pub fn next_waypoint(&self, goal: Vec2) -> Vec2 {
        if self.blockage(self.position, goal) == 0.0 {
            return goal;
        }
        let unreached =
            Node { point: goal, cost: f64::INFINITY, first_waypoint: goal, is_expanded: false };
        let mut nodes = [unreached; MAX_NODES];
        let corners = nodes[1..].iter_mut().zip(self.corners());
        let count = 1 + corners.map(|(node, corner)| node.point = corner).count();
        let nodes = &mut nodes[..count];
        for node in nodes.iter_mut() {
            let leg = node.point - self.position;
            let turn = 1.0 - self.heading.dot(leg.normalize_or_zero()).abs();
            node.cost = leg.length()
                + self.blockage(self.position, node.point)
                + turn * TURN_COST * self.me.body.radius;
            node.first_waypoint = node.point;
        }
        loop {
            let open = nodes.iter().enumerate().filter(|(_, node)| !node.is_expanded);
            let estimates =
                open.map(|(index, node)| (index, node.cost + node.point.distance(goal)));
            // The goal is node 0, and the search ends when it is the most promising.
            let Some((index @ 1.., _)) = estimates.min_by(|(_, a), (_, b)| a.total_cmp(b)) else {
                return nodes[0].first_waypoint;
            };
            nodes[index].is_expanded = true;
            let from = nodes[index];
            for node in nodes.iter_mut().filter(|node| !node.is_expanded) {
                let least = from.cost + from.point.distance(node.point);
                if least < node.cost {
                    let cost = least + self.blockage(from.point, node.point);
                    if cost < node.cost {
                        (node.cost, node.first_waypoint) = (cost, from.first_waypoint);
                    }
                }
            }
        }
    }

    /// Returns the metres of detour that what lies between two points is worth, or 0 for a free way.
    pub fn blockage(&self, from: Vec2, to: Vec2) -> f64 {
        let radius = self.me.body.radius;
        let leg = to - from;
        let length_squared = leg.length_squared();
        // This is by how many metres the leg passes nearer to `centre` than `contact`.
        let overlap = |centre: Vec2, contact: f64| {
            let offset = centre - from;
            let along = leg.dot(offset);
            // What lies behind the start is no hindrance, however near it is.
            if along <= 0.0 {
                return 0.0;
            }
            let gap_squared = offset.distance_squared(leg * (along / length_squared).min(1.0));
            if gap_squared < contact * contact { contact - gap_squared.sqrt() } else { 0.0 }
        };
        let bodies = self.other_bodies().map(|body| {
            let metres = overlap(body.position(), radius + body.radius);
            let is_jammed = metres > 0.0
                && !self.rules.is_clear_of_walls(body.position(), body.radius + radius);
            if is_jammed { metres * JAMMED_FACTOR } else { metres }
        });
        let mut cost = bodies.sum::<f64>() * PUSH_COST;
        for wall in &self.rules.walls {
            if Self::crosses(wall.grown_by(0.0), from, to) {
                return WALL_COST;
            }
            let overlaps = wall.corners(0.0).map(|corner| overlap(corner, radius * CORNER_GAP));
            cost += overlaps.iter().sum::<f64>() * CORNER_COST;
        }
        cost
    }

    /// Returns the points around walls and bodies at which a way may bend.
    fn corners(&self) -> impl Iterator<Item = Vec2> {
        let radius = self.me.body.radius;
        let is_ahead =
            move |corner: &Vec2, radii: f64| corner.distance(self.position) > radii * radius;
        let of_walls =
            self.rules.walls.iter().flat_map(move |wall| wall.corners(radius * WALL_CORNER_GAP));
        let of_bodies = self.other_bodies().flat_map(move |body| {
            OCTAGON.map(|way| body.position() + way * (body.radius + radius) * BODY_CORNER_GAP)
        });
        // A unit that cuts a body's corner only nudges it, but at a wall it would stick.
        let of_walls = of_walls.filter(move |corner| is_ahead(corner, WALL_PASSED_DISTANCE));
        let of_bodies = of_bodies.filter(move |corner| is_ahead(corner, PASSED_DISTANCE));
        of_walls.chain(of_bodies).filter(|corner| self.fits_on_field_at(*corner))
    }
}
