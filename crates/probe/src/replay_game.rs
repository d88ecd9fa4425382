//! One ram as a game of its own, so that it has a replay like any match.

use std::path::Path;
use std::time::Duration;

use botfield_control::Profile;
use botfield_core::{
    Briefing, Colour, Digest, Fault, Figure, Game, Invalid, JointAngles, Layer, Orders, Outcome,
    Pose, Report, Result, Scene, Seat, Sensed, Setup, Strategy, Vec2,
};
use botfield_runtime::strategy::Entrant;
use botfield_runtime::{MatchRunner, ReplayTarget};
use botfield_sim::swimmer_body;
use botfield_sim::swimmer_body::spine;
use serde::{Deserialize, Serialize};

use super::course::{Course, Ground, OBSTACLE, PARKED, ROBOT};
use super::picture::{CONTACT, HOLE, REACHED, floor_and_walls};
use super::rammer::Rammer;
use super::rams::Ram;
use super::watch::{Breach, Hole};

/// Seconds for which the robot stands before it sets off, and after it has got through.
const STILL: f64 = 0.5;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Settings {
    ground: Ground,
    robot: Pose,
    obstacle: Option<Pose>,
    ticks: u32,
    breach: Breach,
    hole: [f64; 2],
}

/// Its view is the robot's pose, and its action the robot's two controls.
pub struct Trial {
    settings: Settings,
    setup: Setup,
    seats: [Seat; 1],
    trail: Vec<Vec2>,
    tail: Option<JointAngles>,
}

struct Script(std::vec::IntoIter<[f64; 2]>);

impl Strategy<Trial> for Script {
    fn start(&mut self, _: &Briefing<'_, Trial>) -> Result<(), Fault> {
        Ok(())
    }

    fn decide(&mut self, _: &Pose, action: &mut [f64; 2], _: Duration) -> Result<bool, Fault> {
        *action = self.0.next().unwrap_or_default();
        Ok(true)
    }
}

impl Trial {
    /// What its replays call the game.
    pub const NAME: &str = "probe";

    fn on(course: &Course, settings: Settings) -> Self {
        let mut setup = course.setup.clone();
        setup.bodies[ROBOT].start = settings.robot;
        setup
            .bodies
            .iter_mut()
            .skip(OBSTACLE)
            .for_each(|body| body.start = settings.obstacle.unwrap_or(PARKED));
        Self {
            settings,
            setup,
            seats: [Seat { team: 0, units: vec![ROBOT] }],
            trail: Vec::new(),
            tail: None,
        }
    }

    /// Plays the ram that `rammer` has just made again, into a replay.
    pub(super) fn record(
        ground: &Ground,
        rammer: &Rammer,
        (ram, hole): (&Ram, Hole),
        path: &Path,
    ) -> Result<()> {
        let course = &rammer.chart.course;
        let still = std::iter::repeat_n([0.0; 2], (STILL / course.setup.tick) as usize);
        let controls: Vec<_> = still
            .clone()
            .chain(rammer.steps.iter().map(|step| step.controls))
            .chain(still)
            .collect();
        let (ticks, Hole { breach, place, .. }) = (controls.len() as u32, hole);
        let settings = Settings {
            ground: ground.clone(),
            robot: ram.robot,
            obstacle: ram.obstacle,
            ticks,
            breach,
            hole: place.to_array(),
        };
        let mut runner =
            MatchRunner::simulated(Self::NAME, Self::on(course, settings), Profile::ideal(), 1)?;
        let entrant =
            Entrant { name: "The probe".into(), strategy: Box::new(Script(controls.into_iter())) };
        runner.record(ReplayTarget::File(path), vec![entrant], &mut [])?.both().map(drop)
    }

    fn ticks_left(&self) -> u32 {
        self.settings.ticks.saturating_sub(self.trail.len() as u32)
    }
}

impl Game for Trial {
    type Settings = Settings;
    type View = Pose;
    type Action = [f64; 2];

    fn set_duration(_: &mut Settings, _: f64) {}

    fn new(settings: Settings, seats: usize) -> Result<Self, Invalid> {
        if seats != 1 {
            return Err(Invalid::new(
                "seats",
                format!("there are {seats}, and not 1"),
                "probe the map again",
            ));
        }
        let course = Course::new(&settings.ground)
            .map_err(|error| Invalid::new("", error.to_string(), "probe the map again"))?;
        Ok(Self::on(&course, settings))
    }

    fn settings(&self) -> &Settings {
        &self.settings
    }

    fn seats(&self) -> &[Seat] {
        &self.seats
    }

    fn reset(&mut self, _: u64) -> Result<Setup> {
        self.trail.clear();
        self.tail = self.setup.pool.as_ref().map(|_| JointAngles::default());
        Ok(self.setup.clone())
    }

    fn view(&self, _: usize, sensed: &Sensed, view: &mut Pose) {
        *view = sensed.bodies[ROBOT].pose;
    }

    fn act(&mut self, actions: &[[f64; 2]], _: &Sensed, orders: &mut Orders) {
        orders.commands[ROBOT].controls = actions[0];
    }

    fn judge(&mut self, sensed: &Sensed, _: &mut Orders) {
        self.trail.push(sensed.bodies[ROBOT].pose.position());
        self.tail = sensed.joints.first().copied();
    }

    fn forfeit(&mut self, _: usize) {}

    fn outcome(&self) -> Option<Outcome> {
        let reason = if self.settings.breach == Breach::Leaving {
            Report::LEAVING
        } else {
            Report::CROSSING
        };
        (self.ticks_left() == 0).then_some(Outcome { winner: Some(0), reason })
    }

    fn seconds_left(&self) -> f64 {
        f64::from(self.ticks_left()) * self.setup.tick
    }

    fn score(&self, _: usize) -> i64 {
        0
    }

    fn colour(&self, _: usize) -> Colour {
        CONTACT
    }

    fn hash(&self, _: &mut Digest) {}

    fn draw(&self, poses: &[Pose], scene: &mut Scene) {
        floor_and_walls(&self.setup, scene);
        let (pose, reach) = (poses[ROBOT], self.setup.bodies[ROBOT].reach());
        let mut add = |colour, figure| scene.add(Layer::Overlay, colour, figure);
        add(HOLE, Figure::ring(self.settings.hole.into(), 1.5 * reach, reach / 10.0));
        self.trail
            .windows(2)
            .for_each(|leg| add(REACHED, Figure::line(leg[0], leg[1], reach / 8.0)));
        for (body, pose) in
            self.setup.bodies.iter().zip(poses).filter(|(body, _)| body.start != PARKED)
        {
            add(
                if body.is_driven() { CONTACT.faded(0.8) } else { REACHED },
                Figure::solid(body.shape, *pose),
            );
        }
        for ((hinge, way), [length, width, _]) in
            self.tail.into_iter().flat_map(|tail| spine(pose, tail)).zip(swimmer_body::TAIL)
        {
            add(CONTACT, Figure::line(hinge, hinge + way * length, 2.0 * width));
        }
        add(
            HOLE,
            Figure::line(
                pose.position(),
                pose.position() + pose.heading() * reach / 3.0,
                reach / 10.0,
            ),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_replay_that_names_no_seat_is_refused() {
        let ground =
            Ground { game: "duel".into(), settings: ().into(), has_fence: true, start: None };
        let (robot, breach) = (Pose::default(), Breach::Leaving);
        let settings = Settings { ground, robot, obstacle: None, ticks: 1, breach, hole: [0.0; 2] };
        assert_eq!(Trial::new(settings, 0).err().unwrap().cause, "there are 0, and not 1");
    }
}
