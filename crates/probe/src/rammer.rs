//! Drives the robot through the simulator: to a target, and into it.

use botfield_control::Profile;
use botfield_core::{
    Actuation, IEnvironment, Placement, Pose, Random, Result, Sensed, Touched, Vec2,
};
use botfield_sim::Simulator;

use super::chart::Chart;
use super::course::{OBSTACLE, PARKED, ROBOT};
use super::rams::{Aim, Ram, Way, head_on};
use super::targets::Target;
use super::watch::{Breach, Hole, Watch};

/// The robot just after a tick.
#[derive(Debug, Clone, Copy)]
pub(super) struct Step {
    pub controls: [f64; 2],
    pub place: Vec2,
    pub touches: bool,
    pub overlaps: bool,
}

pub(super) enum Journey {
    Arrived,
    Stuck,
    Fell(Hole),
}

pub(super) struct Rammer {
    pub chart: Chart,
    /// Since the robot was last put somewhere, or set out.
    pub steps: Vec<Step>,
    pub pose: Pose,
    simulator: Simulator,
    sensed: Sensed,
    commands: Vec<Actuation>,
    watches: Vec<Watch>,
}

impl Rammer {
    pub fn new(chart: Chart) -> Result<Self> {
        let (setup, mut simulator) = (&chart.course.setup, Simulator::new(Profile::ideal()));
        simulator.initialize(setup)?;
        let commands = vec![Actuation::default(); setup.bodies.len()];
        let pose = Pose::at(chart.course.starts.first().copied().unwrap_or_default(), 0.0);
        let mut rammer = Self {
            chart,
            steps: Vec::new(),
            pose,
            simulator,
            sensed: Sensed::default(),
            commands,
            watches: Vec::new(),
        };
        rammer.put(pose, None);
        Ok(rammer)
    }

    pub fn put(&mut self, robot: Pose, obstacle: Option<Pose>) {
        let placements = [(ROBOT, robot), (OBSTACLE, obstacle.unwrap_or(PARKED))]
            .map(|(body, pose)| Placement { body, pose });
        self.simulator.place(&placements[..self.commands.len()]);
        self.watches.clear();
        self.watches.extend(
            [Some(robot), obstacle]
                .into_iter()
                .flatten()
                .enumerate()
                .map(|(body, pose)| Watch::new(body, pose)),
        );
        self.steps.clear();
        self.pose = robot;
    }

    fn tick(&mut self, motion: [f64; 2]) -> Result<Option<Hole>> {
        let controls = self.chart.course.controls(motion);
        self.commands[ROBOT].controls = controls;
        self.simulator.step(&self.commands, &mut self.sensed)?;
        let Sensed { bodies, joints: tails, contacts, .. } = &self.sensed;
        let tail = tails.first().copied().unwrap_or_default();
        let hole = self
            .watches
            .iter_mut()
            .zip(bodies)
            .find_map(|(watch, body)| watch.follow(&self.chart, body.pose, tail));
        let touches = contacts.iter().any(|contact| matches!(contact.with, Touched::Wall(_)));
        self.pose = bodies[ROBOT].pose;
        self.steps.push(Step {
            controls,
            place: self.pose.position(),
            touches,
            overlaps: self.watches[ROBOT].overlaps,
        });
        Ok(hole)
    }

    /// Where the robot stands before it rams a target, and afterwards.
    pub fn stand(&self, target: Target) -> Option<Pose> {
        head_on(&Aim { chart: &self.chart, target, share: 0.0, side: 1.0 }).map(|ram| ram.robot)
    }

    pub fn travel(&mut self, goal: Vec2) -> Result<Journey> {
        let (reach, beat) = (self.chart.course.reach(), self.chart.course.beat());
        self.steps.clear();
        // A fish is put down with a straight tail, which may then lie in a wall and drag it through.
        if !self.chart.has_room(ROBOT, self.pose) {
            return Ok(Journey::Stuck);
        }
        let Some(route) = self.chart.route(self.pose.position(), goal) else {
            return Ok(Journey::Stuck);
        };
        for point in route {
            let mut patience = 15.0 * beat;
            while self.pose.position().distance(point) > reach * 0.7 {
                let error = self.pose.turn_toward(point);
                patience -= 1.0;
                if patience < 0.0 {
                    return Ok(Journey::Stuck);
                }
                let motion = [(0.7 - 2.0 * error.abs()).max(0.0), error.clamp(-1.0, 1.0)];
                if let Some(hole) = self.tick(motion)? {
                    return Ok(Journey::Fell(self.at_its_gap(hole)));
                }
            }
        }
        Ok(Journey::Arrived)
    }

    /// One of `tries`, which always goes the same way. None if there is no room for it.
    pub fn ram(
        &mut self,
        (name, lay_out): Way,
        target: Target,
        (number, tries): (u32, u32),
    ) -> Result<Option<(Ram, Option<Hole>)>> {
        let mut random = Random::new(u64::from(target.id) << 32 | u64::from(number), name);
        let share = (f64::from(number) + random.between(0.0, 1.0)) / f64::from(tries);
        let side = if (number ^ target.id) & 1 == 0 { 1.0 } else { -1.0 };
        let Some(ram) = lay_out(&Aim { chart: &self.chart, target, share, side }) else {
            return Ok(None);
        };
        self.put(ram.robot, ram.obstacle);
        let hole = self.play(&ram, &mut random)?.map(|hole| self.at_its_gap(hole));
        Ok(Some((ram, hole)))
    }

    fn play(&mut self, ram: &Ram, random: &mut Random) -> Result<Option<Hole>> {
        let (beat, reach) = (self.chart.course.beat(), self.chart.course.reach());
        for _ in 0..(beat * (2.0 * ram.metres / reach + 2.0)) as u32 {
            if self.pose.position().distance(ram.robot.position()) > ram.metres {
                return Ok(None);
            }
            if let Some(hole) = self.tick([ram.speed, 0.0])? {
                return Ok(Some(hole));
            }
            if self.steps.last().is_some_and(|step| step.touches) {
                break;
            }
        }
        for _ in 0..(2.0 * ram.beats) as u32 {
            let [speed, turn] = (ram.press)(random);
            for _ in 0..(beat / 2.0).ceil() as u32 {
                if let Some(hole) = self.tick([speed * ram.signs[0], turn * ram.signs[1]])? {
                    return Ok(Some(hole));
                }
            }
        }
        Ok(None)
    }

    /// A robot has left only some way past the gap that let it out.
    fn at_its_gap(&self, hole: Hole) -> Hole {
        let reach = self.chart.course.reach();
        let passed = self.chart.necks.iter().map(|neck| (neck, hole.place - neck.middle)).filter(
            |(neck, offset)| {
                neck.way.perp_dot(*offset).abs() < neck.width / 2.0 + reach
                    && neck.way.dot(*offset).abs() < 3.0 * reach
            },
        );
        let exits = passed.filter(|(neck, _)| {
            [neck.way, -neck.way].iter().any(|way| self.chart.way_out(neck.middle, *way).is_some())
        });
        // What stands outside makes necks too.
        let gap = exits.min_by(|a, b| {
            let [a_is_out, b_is_out] = [a, b].map(|(neck, _)| self.chart.has_left(neck.middle));
            a_is_out.cmp(&b_is_out).then(a.1.length().total_cmp(&b.1.length()))
        });
        // With no gap, its centre has slipped through a crack between the pixels of a wall.
        let sunk = self.steps.iter().rev().find(|step| step.overlaps);
        match (hole.breach, gap, sunk) {
            (Breach::Leaving, Some((neck, _)), _) => Hole { place: neck.middle, ..hole },
            (Breach::Leaving, None, Some(step)) if hole.body == ROBOT => {
                Hole { breach: Breach::Crossing, place: step.place, ..hole }
            }
            _ => hole,
        }
    }
}
