//! Drives the collision probe's simulated robot to a target, which is a point on a wall, and rams
//! it to see whether it gets through. A place where it does is a *hole*.
//!
//! Some rams push a loose obstacle ahead. A robot radius is that of the circle around the robot.

use botfield_control::Profile;
use botfield_core::{
    Actuation, IEnvironment, Placement, Pose, Random, Result, Sensed, Touched, Vec2,
};
use botfield_sim::Simulator;

use super::free_space::FreeSpace;
use super::hole_detector::{Hole, HoleDetector, HoleKind};
use super::manoeuvres::{Attempt, Manoeuvre, Ram, head_on};
use super::targets::Target;
use super::world::{OBSTACLE, PARKED, ROBOT};

/// The robot is stuck if a waypoint takes as long as driving this many robot radii.
const WAYPOINT_TIMEOUT_RADII: f64 = 15.0;
/// A waypoint is reached within this many robot radii.
const WAYPOINT_TOLERANCE_RADII: f64 = 0.7;
/// The speed between targets, as a fraction of full speed.
const TRAVEL_SPEED: f64 = 0.7;
/// How much of full speed is given up for each radian of heading error.
const SLOWDOWN_PER_RADIAN: f64 = 2.0;
/// How far past a gap a body may be when its escape is detected, in robot radii.
const MAX_RADII_PAST_GAP: f64 = 3.0;

/// The robot's state just after a tick.
#[derive(Debug, Clone, Copy)]
pub(super) struct TickSample {
    /// The controls that it was given for the tick.
    pub controls: [f64; 2],
    pub position: Vec2,
    /// Whether the robot or the obstacle touched a wall.
    pub touches: bool,
    /// Whether the robot has sunk into a wall.
    pub overlaps: bool,
}

pub(super) enum TravelOutcome {
    Arrived,
    Stuck,
    FoundHole(Hole),
}

/// A simulator with the probe's robot in it.
pub(super) struct Rammer {
    pub free_space: FreeSpace,
    /// The ticks since the robot was last teleported, or began to travel.
    pub samples: Vec<TickSample>,
    pub pose: Pose,
    simulator: Simulator,
    sensed: Sensed,
    commands: Vec<Actuation>,
    detectors: Vec<HoleDetector>,
}

impl Rammer {
    pub fn new(free_space: FreeSpace) -> Result<Self> {
        let setup = &free_space.world.setup;
        let mut simulator = Simulator::new(Profile::ideal());
        simulator.initialize(setup)?;
        let commands = vec![Actuation::default(); setup.bodies.len()];
        let pose = Pose::at(free_space.world.starts.first().copied().unwrap_or_default(), 0.0);
        let mut rammer = Self {
            free_space,
            samples: Vec::new(),
            pose,
            simulator,
            sensed: Sensed::default(),
            commands,
            detectors: Vec::new(),
        };
        rammer.teleport(pose, None);
        Ok(rammer)
    }

    /// Places the robot and the obstacle, and starts a new recording. Without a pose, the obstacle
    /// is parked off the map.
    pub fn teleport(&mut self, robot: Pose, obstacle: Option<Pose>) {
        let placements = [(ROBOT, robot), (OBSTACLE, obstacle.unwrap_or(PARKED))]
            .map(|(body, pose)| Placement { body, pose });
        self.simulator.place(&placements[..self.commands.len()]);
        self.detectors.clear();
        self.detectors.extend(
            [Some(robot), obstacle]
                .into_iter()
                .flatten()
                .enumerate()
                .map(|(body, pose)| HoleDetector::new(body, pose)),
        );
        self.samples.clear();
        self.pose = robot;
    }

    /// Steps the simulator with a speed and a turn, and returns a hole if a body got through.
    fn step(&mut self, motion: [f64; 2]) -> Result<Option<Hole>> {
        let controls = self.free_space.world.controls(motion);
        self.commands[ROBOT].controls = controls;
        self.simulator.step(&self.commands, &mut self.sensed)?;
        let Sensed { bodies, joints: tails, contacts, .. } = &self.sensed;
        let tail = tails.first().copied().unwrap_or_default();
        let hole = self
            .detectors
            .iter_mut()
            .zip(bodies)
            .find_map(|(detector, body)| detector.update(&self.free_space, body.pose, tail));
        let touches = contacts.iter().any(|contact| matches!(contact.with, Touched::Wall(_)));
        self.pose = bodies[ROBOT].pose;
        self.samples.push(TickSample {
            controls,
            position: self.pose.position(),
            touches,
            overlaps: self.detectors[ROBOT].overlaps,
        });
        Ok(hole)
    }

    /// Returns where the robot stands before and after it rams a target, if there is room.
    pub fn approach_pose(&self, target: Target) -> Option<Pose> {
        head_on(&Attempt { free_space: &self.free_space, target, fraction: 0.0, side: 1.0 })
            .map(|ram| ram.robot)
    }

    /// Drives to `goal` along a planned route.
    pub fn travel(&mut self, goal: Vec2) -> Result<TravelOutcome> {
        let robot_radius = self.free_space.world.robot_radius();
        let ticks_per_radius = self.free_space.world.ticks_per_radius();
        self.samples.clear();
        // A robot fish is placed with a straight tail. If that lies in a wall, the physics may pull
        // the fish through, which would look like a hole.
        if !self.free_space.body_fits(ROBOT, self.pose) {
            return Ok(TravelOutcome::Stuck);
        }
        let Some(route) = self.free_space.route(self.pose.position(), goal) else {
            return Ok(TravelOutcome::Stuck);
        };
        for point in route {
            let mut ticks_left = WAYPOINT_TIMEOUT_RADII * ticks_per_radius;
            while self.pose.position().distance(point) > robot_radius * WAYPOINT_TOLERANCE_RADII {
                let heading_error = self.pose.turn_toward(point);
                ticks_left -= 1.0;
                if ticks_left < 0.0 {
                    return Ok(TravelOutcome::Stuck);
                }
                let motion = [
                    (TRAVEL_SPEED - SLOWDOWN_PER_RADIAN * heading_error.abs()).max(0.0),
                    heading_error.clamp(-1.0, 1.0),
                ];
                if let Some(hole) = self.step(motion)? {
                    return Ok(TravelOutcome::FoundHole(self.locate_at_gap(hole)));
                }
            }
        }
        Ok(TravelOutcome::Arrived)
    }

    /// Runs attempt `number` out of `tries`, which goes the same way every time. Returns the ram
    /// and any hole that it found, or `None` if there is no room for it.
    pub fn ram(
        &mut self,
        manoeuvre: Manoeuvre,
        target: Target,
        number: u32,
        tries: u32,
    ) -> Result<Option<(Ram, Option<Hole>)>> {
        let mut random =
            Random::new(u64::from(target.id) << 32 | u64::from(number), manoeuvre.name);
        // The fraction, from 0 to 1, varies the run's length and angle. The side alternates.
        let fraction = (f64::from(number) + random.between(0.0, 1.0)) / f64::from(tries);
        let side = if (number ^ target.id) & 1 == 0 { 1.0 } else { -1.0 };
        let Some(ram) =
            (manoeuvre.plan)(&Attempt { free_space: &self.free_space, target, fraction, side })
        else {
            return Ok(None);
        };
        self.teleport(ram.robot, ram.obstacle);
        let hole = self.run_and_press(&ram, &mut random)?.map(|hole| self.locate_at_gap(hole));
        Ok(Some((ram, hole)))
    }

    fn run_and_press(&mut self, ram: &Ram, random: &mut Random) -> Result<Option<Hole>> {
        let ticks_per_radius = self.free_space.world.ticks_per_radius();
        let robot_radius = self.free_space.world.robot_radius();
        // The run at the wall may take twice as long as at full speed, plus the time for two radii.
        for _ in 0..(ticks_per_radius * (2.0 * ram.max_distance / robot_radius + 2.0)) as u32 {
            if self.pose.position().distance(ram.robot.position()) > ram.max_distance {
                return Ok(None);
            }
            if let Some(hole) = self.step([ram.speed, 0.0])? {
                return Ok(Some(hole));
            }
            if self.samples.last().is_some_and(|sample| sample.touches) {
                break;
            }
        }
        // The robot then presses on the wall. `press_time` is in units of `ticks_per_radius`, and
        // the motion changes at random twice in each.
        for _ in 0..(2.0 * ram.press_time) as u32 {
            let [speed, turn] = (ram.press)(random);
            for _ in 0..(ticks_per_radius / 2.0).ceil() as u32 {
                if let Some(hole) = self.step([speed * ram.signs[0], turn * ram.signs[1]])? {
                    return Ok(Some(hole));
                }
            }
        }
        Ok(None)
    }

    /// Moves a hole to the gap that let the body out, since leaving is only detected some way past
    /// it.
    fn locate_at_gap(&self, hole: Hole) -> Hole {
        let robot_radius = self.free_space.world.robot_radius();
        let passed =
            self.free_space.gaps.iter().map(|gap| (gap, hole.position - gap.centre)).filter(
                |(gap, offset)| {
                    gap.heading.perp_dot(*offset).abs() < gap.width / 2.0 + robot_radius
                        && gap.heading.dot(*offset).abs() < MAX_RADII_PAST_GAP * robot_radius
                },
            );
        let exits = passed.filter(|(gap, _)| {
            [gap.heading, -gap.heading]
                .iter()
                .any(|heading| self.free_space.distance_to_exit(gap.centre, *heading).is_some())
        });
        // Objects outside the wall form gaps too, so a gap that is not outside is preferred.
        let exit = exits.min_by(|(a, a_offset), (b, b_offset)| {
            let [a_is_out, b_is_out] = [a, b].map(|gap| self.free_space.is_outside(gap.centre));
            a_is_out.cmp(&b_is_out).then(a_offset.length().total_cmp(&b_offset.length()))
        });
        // If there is no gap, the robot's centre has slipped through a crack between the pixels of
        // a wall that was drawn as a bitmap.
        let overlapping = self.samples.iter().rev().find(|sample| sample.overlaps);
        match (hole.kind, exit, overlapping) {
            (HoleKind::Leaving, Some((gap, _)), _) => Hole { position: gap.centre, ..hole },
            (HoleKind::Leaving, None, Some(sample)) if hole.body == ROBOT => {
                Hole { kind: HoleKind::Crossing, position: sample.position, ..hole }
            }
            _ => hole,
        }
    }
}
