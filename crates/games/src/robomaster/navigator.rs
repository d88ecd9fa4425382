//! Drives a robot down a flow, around the other robots.

use std::f64::consts::TAU;

use botfield_core::{Pose, Random, Vec2, direction, wrap_angle};

use super::field::Field;
use super::settings::Settings;
use super::ways::{Flow, Ways};

const HEADINGS: u32 = 32;
/// In robots' reaches: how far it looks ahead, and the distance from another at which it begins to give way.
const LOOK_AHEAD: f64 = 0.9;
const BERTH: f64 = 2.5;
/// The share of its top speed, or of its top spin, under which it is taken to be stuck.
const CRAWL: f64 = 0.08;
/// Seconds over which that is judged.
const PATIENCE: f64 = 0.6;

#[derive(Debug, Clone, Default)]
pub(super) struct Navigator {
    /// Where it was when its progress was last judged, and the seconds since.
    checked: (Pose, f64),
    /// What it does to get free, and for how many more seconds.
    wriggle: ([f64; 2], f64),
    /// The least cost that it has had lately, and the seconds since.
    best: (f64, f64),
    /// The side on which it goes around robots that bar its way, and for how many more seconds.
    detour: (f64, f64),
}

/// The rotation that turns a robot by `angle`, as fast as a late camera allows.
pub(super) fn rotation_for(angle: f64) -> f64 {
    (2.0 * angle).clamp(-1.0, 1.0)
}

impl Navigator {
    /// 1 for the left and -1 for the right once it has come no nearer for a while, and otherwise 0.
    fn side_to_pass_on(
        &mut self,
        rules: &Settings,
        ways: &Ways,
        cost: f64,
        random: &mut Random,
    ) -> f64 {
        let a_while = 2.0 * ways.reach / rules.max_speed + 0.5 * TAU / rules.max_turn_rate;
        // A cost that leaps up is that of a new goal.
        let is_news = !(-0.2 * ways.reach..3.0 * ways.reach).contains(&(cost - self.best.0));
        self.best = if is_news || self.detour.1 > 0.0 {
            (cost, 0.0)
        } else {
            (self.best.0, self.best.1 + rules.tick)
        };
        if self.best.1 > a_while {
            self.detour =
                (if random.chance(0.5) { 1.0 } else { -1.0 }, a_while * random.between(0.5, 1.2));
        }
        self.detour.1 -= rules.tick;
        if self.detour.1 > 0.0 { self.detour.0 } else { 0.0 }
    }

    /// The velocity and the rotation for one tick.
    pub fn steer(
        &mut self,
        (rules, field): (&Settings, &Field),
        pose: Pose,
        flow: &Flow,
        others: impl Iterator<Item = Vec2> + Clone,
        random: &mut Random,
    ) -> [f64; 2] {
        let (ways, costs, place) = (&field.ways, flow.costs(&field.ways), pose.position());
        if self.wriggle.1 > 0.0 {
            self.wriggle.1 -= rules.tick;
            return self.wriggle.0;
        }
        self.checked.1 += rules.tick;
        if self.checked.1 >= PATIENCE {
            let (before, _) = std::mem::replace(&mut self.checked, (pose, 0.0));
            let driven = before.position().distance(place) / rules.max_speed;
            let turned = wrap_angle(pose.angle - before.angle).abs() / rules.max_turn_rate;
            if driven.max(turned) < CRAWL * PATIENCE {
                let velocity = if random.chance(0.7) { -0.5 } else { 0.5 };
                let rotation = if random.chance(0.5) { 0.0 } else { random.between(-0.6, 0.6) };
                self.wriggle = ([velocity, rotation], random.between(0.2, 0.5));
            }
        }
        let sideways = (flow.goal - place).normalize_or_zero().perp()
            * self.side_to_pass_on(rules, ways, costs[ways.node(place)], random);
        let ahead = (LOOK_AHEAD * ways.reach).min(flow.goal.distance(place).max(ways.step));
        let cost = |turn: f64| {
            let point = place + direction(pose.angle + turn) * ahead;
            let crowding: f64 = others
                .clone()
                .map(|other| (BERTH * ways.reach - other.distance(point)).max(0.0))
                .sum();
            costs[ways.node(point)] + 6.0 * crowding - 3.0 * sideways.dot(point - place)
                + 0.12 * ways.reach * turn.abs()
        };
        let turns =
            (0..HEADINGS).map(|index| wrap_angle(f64::from(index) * TAU / f64::from(HEADINGS)));
        let turn = turns
            .map(|turn| (turn, cost(turn)))
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map_or(0.0, |(turn, _)| turn);
        [(1.0 - (turn / 0.9).powi(2)).max(0.0), rotation_for(turn)]
    }
}
