//! Wraps one ram as a [`Game`], so that it can be recorded and replayed like a match.
//!
//! A *ram* is one run of the collision probe's robot at a wall. It is recorded if it found a hole,
//! through which the robot or an obstacle that it pushed got out. The game has one seat, or player.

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
use botfield_sim::swimmer_body::tail_kinematics;
use serde::{Deserialize, Serialize};

use super::hole_detector::{Hole, HoleKind};
use super::manoeuvres::Ram;
use super::map_spec::MapSpec;
use super::picture::{self, draw_floor_and_walls};
use super::rammer::Rammer;
use super::world::{OBSTACLE, PARKED, ProbeWorld, ROBOT};

/// How long the robot stands still before it sets off, and again after it has got through.
const PAUSE_SECONDS: f64 = 0.5;
/// The ideal simulator has no noise, so the seed doesn't matter.
const SEED: u64 = 1;

// A replay uses the same palette as the report's picture.
const ROBOT_COLOUR: Colour = picture::CONTACT;
const TRAIL_COLOUR: Colour = picture::REACHED;
const OBSTACLE_COLOUR: Colour = picture::REACHED;
const HOLE_COLOUR: Colour = picture::HOLE;
const HEADING_COLOUR: Colour = picture::HOLE;

/// What a replay stores about the ram: the map, the starting poses, and the hole that it found.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RamSettings {
    #[serde(rename = "ground")]
    map_spec: MapSpec,
    robot: Pose,
    obstacle: Option<Pose>,
    ticks: u32,
    #[serde(rename = "breach")]
    kind: HoleKind,
    #[serde(rename = "hole")]
    hole_position: [f64; 2],
}

/// A game that replays one ram. Its view is the robot's pose, and its action is the robot's two
/// controls.
pub struct RamReplay {
    settings: RamSettings,
    setup: Setup,
    seats: [Seat; 1],
    /// The robot's position after each tick so far.
    trail: Vec<Vec2>,
    /// The tail's joint angles, if the robot is a fish.
    tail: Option<JointAngles>,
}

/// A strategy that repeats the controls of a ram, tick by tick.
struct RecordedControls(std::vec::IntoIter<[f64; 2]>);

impl Strategy<RamReplay> for RecordedControls {
    fn start(&mut self, _: &Briefing<'_, RamReplay>) -> Result<(), Fault> {
        Ok(())
    }

    fn decide(&mut self, _: &Pose, action: &mut [f64; 2], _: Duration) -> Result<bool, Fault> {
        *action = self.0.next().unwrap_or_default();
        Ok(true)
    }
}

impl RamReplay {
    /// The game's name in its replay files.
    pub const NAME: &str = "probe";

    fn in_world(world: &ProbeWorld, settings: RamSettings) -> Self {
        let mut setup = world.setup.clone();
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

    /// Repeats the ram that `rammer` has just made, and saves it as a replay at `path`.
    pub(super) fn record(
        map_spec: &MapSpec,
        rammer: &Rammer,
        ram: &Ram,
        hole: Hole,
        path: &Path,
    ) -> Result<()> {
        let world = &rammer.free_space.world;
        let pause = std::iter::repeat_n([0.0; 2], (PAUSE_SECONDS / world.setup.tick) as usize);
        let controls: Vec<_> = pause
            .clone()
            .chain(rammer.samples.iter().map(|sample| sample.controls))
            .chain(pause)
            .collect();
        let ticks = controls.len() as u32;
        let Hole { kind, position, .. } = hole;
        let settings = RamSettings {
            map_spec: map_spec.clone(),
            robot: ram.robot,
            obstacle: ram.obstacle,
            ticks,
            kind,
            hole_position: position.to_array(),
        };
        let mut runner = MatchRunner::simulated(
            Self::NAME,
            Self::in_world(world, settings),
            Profile::ideal(),
            SEED,
        )?;
        let entrant = Entrant {
            name: "The probe".into(),
            strategy: Box::new(RecordedControls(controls.into_iter())),
        };
        runner.record(ReplayTarget::File(path), vec![entrant], &mut [])?.into_result().map(drop)
    }

    fn ticks_left(&self) -> u32 {
        self.settings.ticks.saturating_sub(self.trail.len() as u32)
    }
}

impl Game for RamReplay {
    type Settings = RamSettings;
    type View = Pose;
    type Action = [f64; 2];

    fn set_duration(_: &mut RamSettings, _: f64) {}

    fn new(settings: RamSettings, seats: usize) -> Result<Self, Invalid> {
        if seats != 1 {
            return Err(Invalid::new(
                "seats",
                format!("there are {seats}, and not 1"),
                "probe the map again",
            ));
        }
        let world = ProbeWorld::new(&settings.map_spec)
            .map_err(|error| Invalid::new("", error.to_string(), "probe the map again"))?;
        Ok(Self::in_world(&world, settings))
    }

    fn settings(&self) -> &RamSettings {
        &self.settings
    }

    fn seats(&self) -> &[Seat] {
        &self.seats
    }

    fn reset(&mut self, _: u64) -> Result<Setup> {
        self.trail.clear();
        // Only a game of robot fish has a pool.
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
        let reason = if self.settings.kind == HoleKind::Leaving {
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
        ROBOT_COLOUR
    }

    fn hash(&self, _: &mut Digest) {}

    fn draw(&self, poses: &[Pose], scene: &mut Scene) {
        draw_floor_and_walls(&self.setup, scene);
        let pose = poses[ROBOT];
        let robot_radius = self.setup.bodies[ROBOT].bounding_radius();
        let mut add = |colour, figure| scene.add(Layer::Overlay, colour, figure);
        // A ring marks the hole, and a line follows the robot's trail.
        add(
            HOLE_COLOUR,
            Figure::ring(
                self.settings.hole_position.into(),
                1.5 * robot_radius,
                robot_radius / 10.0,
            ),
        );
        self.trail.windows(2).for_each(|segment| {
            add(TRAIL_COLOUR, Figure::line(segment[0], segment[1], robot_radius / 8.0))
        });
        // An obstacle that this ram doesn't use is parked off the map, and isn't drawn.
        for (body, pose) in
            self.setup.bodies.iter().zip(poses).filter(|(body, _)| body.start != PARKED)
        {
            add(
                if body.is_driven() { ROBOT_COLOUR.faded(0.8) } else { OBSTACLE_COLOUR },
                Figure::solid(body.shape, *pose),
            );
        }
        for (
            (hinge, heading),
            swimmer_body::TailSegment { length, front_half_width: half_width, .. },
        ) in self
            .tail
            .into_iter()
            .flat_map(|tail| tail_kinematics(pose, tail))
            .zip(swimmer_body::TAIL_SEGMENTS)
        {
            add(ROBOT_COLOUR, Figure::line(hinge, hinge + heading * length, 2.0 * half_width));
        }
        // A short line shows the robot's heading.
        add(
            HEADING_COLOUR,
            Figure::line(
                pose.position(),
                pose.position() + pose.heading() * robot_radius / 3.0,
                robot_radius / 10.0,
            ),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_replay_that_names_no_seat_is_refused() {
        let map_spec =
            MapSpec { game: "duel".into(), settings: ().into(), has_fence: true, start: None };
        let robot = Pose::default();
        let kind = HoleKind::Leaving;
        let settings = RamSettings {
            map_spec,
            robot,
            obstacle: None,
            ticks: 1,
            kind,
            hole_position: [0.0; 2],
        };
        assert_eq!(RamReplay::new(settings, 0).err().unwrap().cause, "there are 0, and not 1");
    }
}
