//! The simulated environment. Commands pass through a latency model to the physics, and poses come
//! back through a sensor model and the same estimator that a real arena uses.
//!
//! A [`Profile`] gives the delays, noise and motor response to simulate. A pool is a field of
//! water, for robot fish.

#[cfg(test)]
mod ball_tests;
#[cfg(test)]
mod tests;

use botfield_control::{Estimator, PoseMeasurement, Profile};
use botfield_core::{
    Actuation, BallValues, Body, BodyState, Drive, Error, IEnvironment, Placement, Pose, Result,
    Sensed, Setup, Shape, Status, require_within,
};

use crate::command_latency::CommandLatencyModel;
use crate::physics::Physics;
use crate::sensor_model::SensorModel;

/// The simulator. It is always ready, and a step neither allocates nor does I/O.
#[derive(Debug, Clone)]
pub struct Simulator {
    /// The latency, noise and motor response that are simulated.
    profile: Profile,
    /// The profile that the estimator assumes, or `None` if it knows the true one.
    assumed_profile: Option<Profile>,
    /// Whether true states are reported, bypassing the sensor model and the estimator.
    reports_ground_truth: bool,
    /// The length of a tick, in seconds.
    tick: f64,
    step_count: u64,
    body_count: usize,
    max_contacts: usize,
    placements_stop_play: bool,
    /// The placements to make once play has stopped.
    waiting_placements: Vec<Placement>,
    physics: Physics,
    command_latency: CommandLatencyModel,
    sensor_model: SensorModel,
    estimator: Estimator,
}

impl Simulator {
    /// Creates a simulator with the latency, noise and motor response of `profile`.
    pub fn new(profile: Profile) -> Self {
        Self {
            profile,
            reports_ground_truth: false,
            assumed_profile: None,
            tick: 0.0,
            step_count: 0,
            body_count: 0,
            max_contacts: 0,
            placements_stop_play: false,
            waiting_placements: Vec::new(),
            physics: Physics::default(),
            command_latency: CommandLatencyModel::default(),
            sensor_model: SensorModel::default(),
            estimator: Estimator::default(),
        }
    }

    /// Creates a simulator with a model mismatch, for testing robustness. The link, the camera, the
    /// robots and the obstacles behave as `truth` says, while the estimator assumes
    /// `assumed_profile`.
    pub fn with_model_mismatch(truth: Profile, assumed_profile: Profile) -> Self {
        Self { assumed_profile: Some(assumed_profile), ..Self::new(truth) }
    }

    /// Returns a body's ground-truth pose, with no latency or noise.
    pub fn true_pose(&self, body: usize) -> Pose {
        self.physics.pose(body)
    }

    /// Returns the simulated time, in seconds.
    fn now(&self) -> f64 {
        self.step_count as f64 * self.tick
    }

    /// Lets one tick pass in the physics, the cameras and the estimator.
    #[inline]
    fn advance(&mut self, commands: &[Actuation]) {
        self.command_latency.transmit(commands, &mut self.physics);
        self.physics.step(self.tick);
        self.step_count += 1;
        if !self.reports_ground_truth {
            let now = self.now();
            self.estimator.advance(commands, now);
            self.sensor_model.capture(&self.physics, now);
            while let Some(measurement) = self.sensor_model.pop_arrived(now) {
                self.estimator.observe(measurement);
            }
        }
    }

    fn place_at_once(&mut self, placements: &[Placement]) {
        for &Placement { body, pose } in placements {
            self.physics.place(body, pose);
            self.sensor_model.place(body, pose);
            self.estimator.restart(PoseMeasurement { body, pose, time: self.now() });
        }
    }

    /// Lets time pass with every robot stopped, until nothing moves and the cameras have seen that.
    fn settle(&mut self) {
        /// A body that is slower than this counts as at rest, in metres a second.
        const REST_SPEED: f64 = 0.002;
        const REST_SECONDS: f64 = 0.5;
        const LONGEST_SECONDS: f64 = 20.0;
        let stops = vec![Actuation::default(); self.body_count];
        let began = self.now();
        let mut moved_at = began;
        while self.now() - moved_at < REST_SECONDS && self.now() - began < LONGEST_SECONDS {
            self.advance(&stops);
            if (0..self.body_count).any(|body| self.physics.velocity(body).0.length() > REST_SPEED)
            {
                moved_at = self.now();
            }
        }
    }

    fn true_state(&self, body: usize) -> BodyState {
        let (velocity, spin) = self.physics.velocity(body);
        BodyState {
            velocity: velocity.to_array(),
            spin,
            motors: self.profile.motor.into(),
            ..BodyState::at_rest(self.physics.pose(body))
        }
    }
}

/// Returns an error if the physics can't simulate `setup`.
fn validate_setup(setup: &Setup) -> Result<()> {
    require_within("tick", setup.tick, 0.0001..=1.0, "seconds")?;
    let is_valid = |Body { shape, mass, start, .. }: &Body| {
        let numbers = [shape.bounding_radius(), start.x, start.y, start.angle];
        *mass > 0.0
            && shape.bounding_radius() > 0.0
            && numbers.iter().all(|number| number.is_finite())
    };
    if let Some(body) = setup.bodies.iter().position(|body| !is_valid(body)) {
        return Err(Error::input(format!("body {body} can't be simulated"))
            .hint("give it a mass and a size above 0, and a start of finite numbers"));
    }
    for (index, body) in setup.bodies.iter().enumerate() {
        let Some(rolling) = body.rolling() else { continue };
        if !matches!(body.shape, Shape::Circle { .. }) {
            return Err(Error::input(format!("body {index} rolls, but isn't round"))
                .hint("give a ball the shape of a circle"));
        }
        let values = BallValues {
            rolling_resistance: Some(rolling.rolling_resistance),
            restitution: Some(rolling.restitution),
            ..BallValues::default()
        };
        values.check(&format!("bodies[{index}]"))?;
    }
    // A kinematic body moves exactly as commanded. Its solver can't also handle bodies that push.
    let kinematic =
        setup.bodies.iter().filter(|body| matches!(body.drive, Drive::Kinematic { .. }));
    if ![0, setup.bodies.len()].contains(&kinematic.count()) {
        return Err(Error::input("kinematic bodies can't meet those that push")
            .hint("make every body kinematic, or none"));
    }
    // Likewise, the whole field is either water or floor.
    let needs_water = |body: &Body| {
        matches!(body.drive, Drive::Swimming { .. } | Drive::Afloat | Drive::Scripted(_))
    };
    if setup.bodies.iter().any(|body| needs_water(body) != setup.pool.is_some()) {
        return Err(Error::input("bodies in water can't meet those on a floor")
            .hint("give a pool only fish, and bodies that float or follow a script"));
    }
    // The gears are the tables of a fish's speeds and rates of turn.
    setup.pool.iter().try_for_each(|pool| pool.gears.check())?;
    Ok(())
}

impl IEnvironment for Simulator {
    fn restrict(&self, setup: &mut Setup) -> Result<()> {
        self.profile.restrict(setup);
        Ok(())
    }

    fn initialize(&mut self, setup: &Setup) -> Result<()> {
        validate_setup(setup)?;
        let profile = &self.profile.discretised(setup.tick);
        let assumed_profile = self
            .assumed_profile
            .as_ref()
            .map(|assumed_profile| assumed_profile.discretised(setup.tick));
        // Under a model mismatch, the bodies get the true wheels, masses and friction.
        let true_setup = assumed_profile.as_ref().map(|_| profile.physical().applied_to(setup));
        // A pool has no sensor model. Its game scores by the true poses, and adds its own noise to
        // what strategies see.
        self.reports_ground_truth = self.profile.is_exact_and_instant() || setup.pool.is_some();
        self.tick = setup.tick;
        self.step_count = 0;
        self.placements_stop_play = setup.placements_stop_play;
        self.waiting_placements.clear();
        self.body_count = setup.bodies.len();
        self.max_contacts = Physics::max_contacts(setup);
        self.physics = Physics::with_profile(true_setup.as_ref().unwrap_or(setup), profile);
        self.command_latency = CommandLatencyModel::new(setup, profile);
        self.sensor_model = SensorModel::new(setup, profile);
        let start_time = 0.0;
        self.estimator =
            Estimator::new(setup, assumed_profile.as_ref().unwrap_or(profile), start_time);
        Ok(())
    }

    fn place(&mut self, placements: &[Placement]) {
        if self.placements_stop_play {
            self.waiting_placements.extend(placements);
        } else {
            self.place_at_once(placements);
        }
    }

    fn step(&mut self, commands: &[Actuation], sensed: &mut Sensed) -> Result<()> {
        if commands.len() != self.body_count {
            let cause = format!("{} commands for {} bodies", commands.len(), self.body_count);
            return Err(Error::input(cause)
                .hint("give one for each body of the setup that it was initialized with"));
        }
        if !self.waiting_placements.is_empty() {
            self.settle();
            let placements = std::mem::take(&mut self.waiting_placements);
            self.place_at_once(&placements);
        }
        self.advance(commands);
        let now = self.now();
        if self.reports_ground_truth {
            sensed.bodies.clear();
            sensed.bodies.extend((0..commands.len()).map(|body| self.true_state(body)));
        } else {
            self.estimator.report(now, &mut sensed.bodies);
        }
        sensed.joints.clear();
        sensed.joints.extend(self.physics.joint_angles());
        sensed.contacts.clear();
        sensed.contacts.reserve(self.max_contacts);
        sensed.contacts.extend(self.physics.contacts());
        sensed.status = Status::Ready;
        sensed.time = now;
        // The estimator's poses are predictions. A game can ask for smoothed ones, which also use
        // later measurements.
        sensed.poses_are_predicted = !self.reports_ground_truth;
        Ok(())
    }

    fn request_smoothed(&mut self) {
        self.estimator.request_smoothed();
    }

    fn take_smoothed(&mut self, poses: &mut Vec<Option<Pose>>) {
        self.estimator.take_smoothed(poses);
    }
}
