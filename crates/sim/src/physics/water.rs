//! What bodies in water add to a step: their own motion, jointed shapes, and restitution.

use botfield_core::{Contact, Drive, Gears, JointAngles, Pose, Script, Setup, Touched, Vec2};

use super::body::RigidBody;
use super::contact::Constraint;
use super::hull::Hull;
use super::query::{Gap, Placed};
use super::swimmer::Swimmer;

/// From each speed up, by how much water slows a ball. In metres and seconds.
const DRAG: [(f64, f64); 4] = [(0.1, 0.25), (0.05, 0.1), (0.025, 0.025), (0.0, 0.00625)];
/// Metres from the nose at which a fish has no bounce left.
const SOFT_FROM: f64 = 0.3;

#[derive(Debug, Clone)]
pub(super) struct Water {
    gears: Gears,
    /// By body.
    motors: Vec<Motor>,
    /// Fixed obstacles are the walls from this one on.
    first_obstacle: usize,
}

#[derive(Debug, Clone)]
enum Motor {
    None,
    Fish(Box<(Swimmer, Hull)>),
    Scripted(Carriage),
}

/// A scripted body on its way. One that was held up waits for its timetable to come back to it.
#[derive(Debug, Clone, Default)]
struct Carriage {
    script: Script,
    cycles: u32,
    /// Seconds of travel from its start.
    progress: f64,
    /// From -1 to 1, in this cycle.
    pace: f64,
}

impl Carriage {
    fn begin_cycle(&mut self, seconds: f64) {
        let period = self.script.period.max(1);
        self.cycles = (self.cycles + 1) % (2 * period);
        let due = f64::from(self.cycles.min(2 * period - self.cycles)) * seconds;
        self.pace = ((due - self.progress) / seconds).clamp(-1.0, 1.0);
    }
}

impl Motor {
    fn new(drive: Drive, pose: Pose) -> Self {
        match drive {
            Drive::Swimming { .. } => {
                Self::Fish(Box::new((Swimmer::facing(pose.angle), Hull::default())))
            }
            Drive::Scripted(script) => Self::Scripted(Carriage { script, ..Carriage::default() }),
            _ => Self::None,
        }
    }
}

/// A ball's velocity after `seconds` in water.
pub(super) fn dragged(velocity: Vec2, seconds: f64) -> Vec2 {
    let speed = velocity.length();
    let slowing = DRAG.iter().find(|(from, _)| speed >= *from).map_or(0.0, |(_, slowing)| *slowing);
    velocity - velocity.clamp_length_max(slowing * seconds)
}

impl Water {
    pub fn new(setup: &Setup) -> Option<Self> {
        let pool = setup.pool.as_ref()?;
        let motors = setup.bodies.iter().map(|body| Motor::new(body.drive, body.start)).collect();
        Some(Self { gears: pool.gears.clone(), motors, first_obstacle: pool.own_walls })
    }

    pub fn place(&mut self, body: usize, pose: Pose) {
        match &mut self.motors[body] {
            Motor::Fish(fish) => fish.0 = Swimmer::facing(pose.angle),
            Motor::Scripted(carriage) => (carriage.cycles, carriage.progress) = (0, 0.0),
            Motor::None => {}
        }
    }

    /// By body, up to the last fish.
    pub fn tails(&self) -> impl Iterator<Item = JointAngles> {
        let last = self.motors.iter().rposition(|motor| matches!(motor, Motor::Fish(_)));
        self.motors[..last.map_or(0, |last| last + 1)].iter().map(|motor| match motor {
            Motor::Fish(fish) => fish.0.tail,
            _ => JointAngles::default(),
        })
    }

    pub fn begin_cycle(&mut self, bodies: &mut [RigidBody], seconds: f64) {
        for (motor, body) in self.motors.iter_mut().zip(bodies) {
            match motor {
                Motor::Fish(fish) => fish.0.begin_cycle(body, &self.gears, seconds),
                Motor::Scripted(carriage) if body.controls[0] > 0.0 => {
                    carriage.begin_cycle(seconds)
                }
                Motor::Scripted(carriage) => carriage.pace = 0.0,
                Motor::None => {}
            }
        }
    }

    /// Shapes each fish, and lets all that had stalled try again.
    pub fn begin_slice(&mut self, bodies: &mut [RigidBody]) {
        for (motor, body) in self.motors.iter_mut().zip(bodies) {
            body.is_stalled = false;
            match motor {
                Motor::Fish(fish) => {
                    fish.1.reshape(body.pose(), fish.0.tail, fish.0.tail_rates);
                    body.swing_bound = fish.1.swing_bound;
                }
                Motor::Scripted(Carriage { script, pace, .. }) => {
                    (body.velocity, body.spin) =
                        (Vec2::from(script.velocity) * *pace, script.spin * *pace);
                }
                Motor::None => {}
            }
        }
    }

    /// Stops the scripted bodies that have stalled, and those that are joined to them.
    pub fn hold_stalled(&self, bodies: &mut [RigidBody]) {
        let carriages = self.motors.iter().enumerate().filter_map(|(index, motor)| match motor {
            Motor::Scripted(carriage) => Some((index, carriage.script.group)),
            _ => None,
        });
        for (index, group) in carriages.clone() {
            if carriages.clone().any(|(other, theirs)| theirs == group && bodies[other].is_stalled)
            {
                bodies[index].halt();
            }
        }
    }

    pub fn advance(&mut self, bodies: &[RigidBody], seconds: f64) {
        for (motor, _) in self.motors.iter_mut().zip(bodies).filter(|(_, body)| !body.is_stalled) {
            match motor {
                Motor::Fish(fish) => fish.0.swing(seconds),
                Motor::Scripted(carriage) => carriage.progress += carriage.pace * seconds,
                Motor::None => {}
            }
        }
    }

    fn hull(&self, body: usize) -> Option<&Hull> {
        if let Motor::Fish(fish) = &self.motors[body] { Some(&fish.1) } else { None }
    }

    /// Adds a constraint for each place where a pair is within `margin`.
    pub fn constrain(
        &self,
        pair: Contact,
        (bodies, walls): (&[RigidBody], &[Placed]),
        (margin, seconds): (f64, f64),
        constraints: &mut Vec<Constraint>,
    ) {
        let (other, is_obstacle) = match pair.with {
            Touched::Body(other) => (Some(other), bodies[other].inverse_mass == 0.0),
            Touched::Wall(wall) => (None, wall >= self.first_obstacle),
        };
        let is_fixed = [Some(pair.body), other]
            .map(|side| side.is_none_or(|side| bodies[side].inverse_mass == 0.0));
        if is_fixed == [true; 2] {
            return;
        }
        let hulls = [self.hull(pair.body), other.and_then(|other| self.hull(other))];
        let mut add = |gap: Gap, swings| {
            let from_nose =
                [0, 1].map(|side| hulls[side].map(|hull| hull.nose.distance(gap.points[side])));
            let restitution = match from_nose {
                [Some(a), Some(b)] => 0.05 * (1.0 - (a + b) / (2.0 * SOFT_FROM)),
                [Some(metres), None] | [None, Some(metres)] => {
                    (if is_fixed == [false; 2] { 0.05 } else { 0.03 }) * (1.0 - metres / SOFT_FROM)
                }
                _ if is_fixed == [false; 2] => 0.05,
                _ if is_obstacle || is_fixed[0] => 0.1,
                _ => 0.01,
            };
            let constraint = Constraint::new(pair, gap, bodies, seconds);
            constraints.push(constraint.in_water(restitution.max(0.0), swings, bodies));
        };
        let theirs = || match pair.with {
            Touched::Body(other) => bodies[other].placed(),
            Touched::Wall(wall) => walls[wall],
        };
        let sides = [Side::of(hulls[0], || bodies[pair.body].placed()), Side::of(hulls[1], theirs)];
        gaps(sides, margin, &mut add);
    }
}

/// One of two shapes that may meet.
pub(super) enum Side<'a> {
    Fish(&'a Hull),
    Plain(Placed),
}

impl<'a> Side<'a> {
    pub fn of(hull: Option<&'a Hull>, otherwise: impl FnOnce() -> Placed) -> Self {
        hull.map_or_else(|| Self::Plain(otherwise()), Self::Fish)
    }
}

pub(super) fn gaps(sides: [Side<'_>; 2], margin: f64, found: super::hull::Found<'_>) {
    match sides {
        [Side::Fish(a), Side::Fish(b)] => a.gaps_to(b, margin, found),
        [Side::Fish(a), Side::Plain(b)] => a.gaps_to_shape(&b, margin, found),
        [Side::Plain(a), Side::Fish(b)] => {
            b.gaps_to_shape(&a, margin, &mut |gap, [b, a]| found(gap.reversed(), [a, b]));
        }
        [Side::Plain(a), Side::Plain(b)] => {
            a.gap_to(&b, margin).into_iter().for_each(|gap| found(gap, [0.0; 2]))
        }
    }
}
