//! The strategy `scripted`, which tells from the general view what kind of game it is in.

use std::time::Duration;

use botfield_core::{Briefing, Fault, Strategy, Vec2};

use super::driver::{Chassis, Driver, StallRecovery};
use super::football::Football;
use super::sumo;
use crate::refereed::{Action, Refereed, UnitAction, View, ZoneView};
use crate::steering::{MOTOR_RESPONSE, ReversalLimiter};

/// Plays football if there is a ball and each team has a `goal`, and sumo if there is a `ring`.
/// In any other game it drives at what looks most important.
#[derive(Default)]
pub(super) struct Scripted {
    chassis: Chassis,
    members: Vec<Member>,
    football: Football,
}

/// What is remembered for one robot.
#[derive(Default)]
struct Member {
    id: usize,
    recovery: StallRecovery,
    limiter: ReversalLimiter,
}

impl Strategy<Refereed> for Scripted {
    fn start(&mut self, briefing: &Briefing<'_, Refereed>) -> Result<(), Fault> {
        *self = Self {
            chassis: Chassis::new(briefing),
            members: briefing.units.iter().map(|&id| Member { id, ..Member::default() }).collect(),
            football: Football::default(),
        };
        Ok(())
    }

    fn decide(&mut self, view: &View, action: &mut Action, _: Duration) -> Result<bool, Fault> {
        action.units.clear();
        let pitch = self.football.read_pitch(view);
        let ring = view.zones.iter().find(|zone| zone.name == "ring");
        for Member { id, recovery, limiter } in &mut self.members {
            let Some(driver) = Driver::new(&self.chassis, view, *id) else { continue };
            let motors = match (&pitch, ring) {
                _ if driver.me.limit == 0.0 => [0.0; 2],
                (Some(pitch), _) => recovery.apply(&driver, pitch.play(&driver)),
                (None, Some(ring)) => sumo::play(&driver, ring),
                (None, None) => recovery.apply(&driver, chase(&driver)),
            };
            let motors = limiter.limit(motors, MOTOR_RESPONSE, view.time);
            action.units.push(UnitAction::drive(*id, motors));
        }
        Ok(true)
    }
}

/// Drives at the nearest ball, or else into the nearest zone, or else at the nearest rival.
fn chase(driver: &Driver<'_>) -> [f64; 2] {
    let View { balls, zones, team, .. } = driver.view;
    let is_rivals_goal =
        |zone: &ZoneView| zone.name == "goal" && zone.team.is_some_and(|owner| owner != *team);
    let zones = zones.iter().filter(|zone| !is_rivals_goal(zone));
    if let Some(ball) = driver.nearest(balls.iter().map(|ball| ball.position())) {
        driver.ram(ball)
    } else if let Some(zone) = driver.nearest(zones.map(|zone| Vec2::new(zone.x, zone.y))) {
        driver.enter(zone)
    } else if let Some(rival) = driver.nearest_rival() {
        driver.ram(rival.body.position())
    } else {
        [0.0; 2]
    }
}
