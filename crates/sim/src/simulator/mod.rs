//! The environment in software: physics, behind a link and a camera that are as unkind as the
//! profile says.

#[cfg(test)]
mod tests;

use botfield_control::{Estimator, PoseMeasurement, Profile};
use botfield_core::{
    Actuation, Body, BodyState, Drive, Error, IEnvironment, Placement, Pose, Result, Sensed, Setup,
    Status, require_within,
};

use crate::camera::Camera;
use crate::physics::Physics;
use crate::radio::Radio;

/// The simulator. It is always ready, and a step neither allocates nor does I/O.
#[derive(Debug, Clone)]
pub struct Simulator {
    profile: Profile,
    /// What the estimator takes it to be, if that is wrong.
    belief: Option<Profile>,
    hides_nothing: bool,
    tick: f64,
    steps: u64,
    bodies: usize,
    most_contacts: usize,
    physics: Physics,
    radio: Radio,
    camera: Camera,
    estimator: Estimator,
}

impl Simulator {
    /// A simulator that acts out `profile`.
    pub fn new(profile: Profile) -> Self {
        Self {
            profile,
            hides_nothing: false,
            belief: None,
            tick: 0.0,
            steps: 0,
            bodies: 0,
            most_contacts: 0,
            physics: Physics::default(),
            radio: Radio::default(),
            camera: Camera::default(),
            estimator: Estimator::default(),
        }
    }

    /// An arena that is as `truth` says, its robots and obstacles included, and is played under `belief`.
    pub fn mistaken(truth: Profile, belief: Profile) -> Self {
        Self { belief: Some(belief), ..Self::new(truth) }
    }

    /// Where a body really is, for tests to judge by.
    pub fn true_pose(&self, body: usize) -> Pose {
        self.physics.pose(body)
    }

    fn now(&self) -> f64 {
        self.steps as f64 * self.tick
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

/// Refuses what the physics can't step.
fn check(setup: &Setup) -> Result<()> {
    require_within("tick", setup.tick, 0.0001..=1.0, "seconds")?;
    let is_sound = |Body { shape, mass, start, .. }: &Body| {
        let numbers = [shape.reach(), start.x, start.y, start.angle];
        *mass > 0.0 && shape.reach() > 0.0 && numbers.iter().all(|number| number.is_finite())
    };
    if let Some(body) = setup.bodies.iter().position(|body| !is_sound(body)) {
        return Err(Error::input(format!("body {body} can't be simulated"))
            .hint("give it a mass and a size above 0, and a start of finite numbers"));
    }
    let kinematic =
        setup.bodies.iter().filter(|body| matches!(body.drive, Drive::Kinematic { .. }));
    if ![0, setup.bodies.len()].contains(&kinematic.count()) {
        return Err(Error::input("kinematic bodies can't meet those that push")
            .hint("make every body kinematic, or none"));
    }
    let swims = |body: &Body| {
        matches!(body.drive, Drive::Swimming { .. } | Drive::Afloat | Drive::Scripted(_))
    };
    if setup.bodies.iter().any(|body| swims(body) != setup.pool.is_some()) {
        return Err(Error::input("bodies in water can't meet those on a floor")
            .hint("give a pool only fish, and bodies that float or follow a script"));
    }
    setup.pool.iter().try_for_each(|pool| pool.gears.check())?;
    Ok(())
}

impl IEnvironment for Simulator {
    fn initialize(&mut self, setup: &Setup) -> Result<()> {
        check(setup)?;
        let profile = &self.profile.stepped(setup.tick);
        let belief = self.belief.as_ref().map(|belief| belief.stepped(setup.tick));
        let real = belief.as_ref().map(|_| profile.physical().applied_to(setup));
        // No camera films a pool: its game adds noise to what strategies see, and judges the truth.
        self.hides_nothing = self.profile.hides_nothing() || setup.pool.is_some();
        (self.tick, self.steps, self.bodies) = (setup.tick, 0, setup.bodies.len());
        self.most_contacts = Physics::most_contacts(setup);
        self.physics = Physics::new(real.as_ref().unwrap_or(setup), profile.motor.lag);
        (self.radio, self.camera) = (Radio::new(setup, profile), Camera::new(setup, profile));
        self.estimator = Estimator::new(setup, belief.as_ref().unwrap_or(profile), 0.0);
        Ok(())
    }

    fn place(&mut self, placements: &[Placement]) {
        for &Placement { body, pose } in placements {
            self.physics.place(body, pose);
            self.camera.note_jump(body, pose);
            self.estimator.restart(PoseMeasurement { body, pose, time: self.now() });
        }
    }

    fn step(&mut self, commands: &[Actuation], sensed: &mut Sensed) -> Result<()> {
        if commands.len() != self.bodies {
            let cause = format!("{} commands for {} bodies", commands.len(), self.bodies);
            return Err(Error::input(cause)
                .hint("give one for each body of the setup that it was initialized with"));
        }
        self.radio.transmit(commands, &mut self.physics);
        self.physics.step(self.tick);
        self.steps += 1;
        let now = self.now();
        if self.hides_nothing {
            sensed.bodies.clear();
            sensed.bodies.extend((0..commands.len()).map(|body| self.true_state(body)));
        } else {
            self.estimator.advance(commands, now);
            self.camera.watch(&self.physics, now);
            while let Some(sighting) = self.camera.next_arrival(now) {
                self.estimator.observe(sighting);
            }
            self.estimator.report(now, &mut sensed.bodies);
        }
        sensed.joints.clear();
        sensed.joints.extend(self.physics.tails());
        sensed.contacts.clear();
        sensed.contacts.reserve(self.most_contacts);
        sensed.contacts.extend(self.physics.contacts());
        (sensed.status, sensed.time) = (Status::Ready, now);
        sensed.is_provisional = !self.hides_nothing;
        Ok(())
    }

    fn request_smoothed(&mut self) {
        self.estimator.request_smoothed();
    }

    fn take_smoothed(&mut self, poses: &mut Vec<Option<Pose>>) {
        self.estimator.take_smoothed(poses);
    }
}
