//! Measures the dynamics of a site's robots by driving them in the arena.
//!
//! A site is one physical installation, as its site file describes it. A profile is the file of an
//! arena's delays, noise and motor response. A setup lists the field and the bodies (robots and
//! obstacles) that an environment runs.

use std::ops::RangeInclusive;
use std::sync::atomic::AtomicBool;

use botfield_control::{Estimate, Profile, Quantity};
use botfield_core::{
    Body, DEFAULT_COMMAND_TIMEOUT, Error, MotorInput, OperatorControls, Physical, Pose, Result,
    Setup, Shape,
};

use super::experiment::Experiment;
use super::measurement::DynamicsMeasurement;
use crate::site::{Robot, Site};
use crate::site_limits::apply_command_timeouts;
use crate::{Arena, Hardware, StatusLog};

/// Where a ball is taken to be until it is seen. It is then in no robot's way.
const OFF_THE_FIELD: Pose = Pose::new(-1.0, -1.0, 0.0);
/// The coefficients of friction that felt, wood and plastic have on a floor.
const PLAUSIBLE_FLOOR_FRICTION: RangeInclusive<f64> = 0.3..=0.8;

/// The options of [`measure_site`].
pub struct MeasurementOptions<'a> {
    /// The names of the robots to measure. If empty, every robot that has a link is measured.
    pub robots: &'a [String],
    /// Seeds the random manoeuvres.
    pub seed: u64,
    /// The seconds to wait for the arena to become ready.
    pub wait_limit: f64,
    /// Interrupts the experiment and stops the robots when set.
    pub stop: &'a AtomicBool,
    /// Receives the operator's controls before any robot moves, for the emergency stop.
    pub on_controls: &'a dyn Fn(OperatorControls),
    /// Builds a game's setup from physical values and a seed. Its first robot and first obstacle
    /// supply the values, such as masses, that the site and the profile leave open.
    pub default_setup: fn(&[Physical], u64) -> Result<Setup>,
}

/// Drives each chosen robot in turn, and identifies its dynamics.
///
/// Returns the measurement, the profile `earlier` updated with it, and the longest time in seconds
/// that any robot drove.
pub fn measure_site(
    mut site: Site,
    hardware: Hardware,
    mut earlier: Profile,
    options: &MeasurementOptions<'_>,
) -> Result<(DynamicsMeasurement, Profile, f64)> {
    let count = sort_chosen_robots_first(&mut site, options.robots)?;
    // The site may have changed since the earlier profile was measured.
    earlier.site = None;
    // The fitted values are valid only with these.
    let site_values = site.physical();
    earlier.robot.radius = site.chassis.radius.or(earlier.robot.radius);
    earlier.robot.mass = site.chassis.mass.or(earlier.robot.mass);
    earlier.ball.radius = site_values.ball.radius.or(earlier.ball.radius);
    earlier.low_battery = Some(site.low_battery_of(&site.robots[0].name));
    let mut setup = build_setup(&site, &earlier, count, options)?;
    apply_command_timeouts(&site, &hardware.drivers, &mut setup)?;
    let timeout = setup.command_timeout;
    if timeout.is_finite() {
        earlier.command.timeout = Some(timeout).filter(|_| timeout > DEFAULT_COMMAND_TIMEOUT);
    }
    // Without its list of robots, the profile corrects no motor powers, so the bare robots are
    // measured.
    let mut untrimmed = earlier.clone();
    untrimmed.robots.clear();
    // The arena would otherwise imitate this dead band on a robot that has none.
    if hardware.drivers.iter().any(|driver| driver.spec().input == MotorInput::Speed) {
        untrimmed.motor.dead_band = 0.0;
    }
    let mut arena = Arena::new(site, untrimmed, hardware);
    arena.has_loose_obstacles = true;
    arena.is_being_measured = true;
    (options.on_controls)(arena.operator_controls.clone());
    let mut status_log = StatusLog::default();
    let obstacle_mass = setup.bodies.iter().find(|body| body.is_obstacle()).map(|body| body.mass);
    let experiment = Experiment {
        environment: &mut arena,
        setup,
        wait_limit: options.wait_limit,
        stop: options.stop,
        on_step: &mut |sensed| status_log.announce(sensed, "Driving."),
    };
    let (recorder, seconds) = experiment.run(&earlier)?;
    let measurement = DynamicsMeasurement::from_recording(&recorder)?;
    let replaces_earlier_values = true;
    let mut profile = measurement.profile(&earlier, replaces_earlier_values)?;
    if let (None, Some(assumed)) = (earlier.obstacle.mass, obstacle_mass) {
        infer_obstacle_mass(&mut profile, assumed);
    }
    // Students simulate with the profile, and don't get the site file. A rig is laid out anew for
    // each game, so it has no field of its own.
    if profile.rig_seed.is_none() {
        profile = profile.at_site(&site_values).with_command_timeout(timeout);
    }
    Ok((measurement, profile, seconds))
}

/// A push shows only the product of an obstacle's mass and its friction. If the `assumed` mass makes
/// the friction implausible, the mass is what was wrong. That decides how far an obstacle slides on.
fn infer_obstacle_mass(profile: &mut Profile, assumed: f64) {
    let Some(Estimate { value, deviation }) = profile.estimate(Quantity::FloorFriction) else {
        return;
    };
    let friction = value.clamp(*PLAUSIBLE_FLOOR_FRICTION.start(), *PLAUSIBLE_FLOOR_FRICTION.end());
    if friction != value {
        let ratio = value / friction;
        profile.set(Quantity::ObstacleMass, (assumed * ratio * 1e3).round() / 1e3);
        profile.set_estimate(Quantity::FloorFriction, Estimate::new(friction, deviation / ratio));
    }
}

/// Moves the chosen robots to the front of the site's list, from which the arena assigns them to
/// bodies. Returns their number.
fn sort_chosen_robots_first(site: &mut Site, names: &[String]) -> Result<usize> {
    let named = names.iter().map(|name| site.robot(name).cloned()).collect::<Result<Vec<_>>>()?;
    site.require_a_link()?;
    let is_chosen =
        |robot: &Robot| if names.is_empty() { robot.link.is_some() } else { named.contains(robot) };
    site.robots.sort_by_key(|robot| !is_chosen(robot));
    Ok(site.robots.iter().filter(|robot| is_chosen(robot)).count())
}

/// Builds a setup of the site's field and bodies, with defaults from `options.default_setup`.
fn build_setup(
    site: &Site,
    earlier: &Profile,
    robots: usize,
    options: &MeasurementOptions<'_>,
) -> Result<Setup> {
    // `default_setup` would fail if its start poses didn't fit on this field. They aren't used, so
    // it isn't told the field's size or the obstacles, which are set below.
    let site_values = Physical {
        obstacle_radii: None,
        size: None,
        ..earlier.without_measured_values(site.physical())
    };
    let mut setup = (options.default_setup)(&[earlier.physical(), site_values], options.seed)?;
    let robot = setup.bodies.iter().copied().find(|body| body.is_driven());
    let obstacle = setup.bodies.iter().copied().find(|body| body.is_obstacle());
    let (robot, obstacle) = robot
        .zip(obstacle)
        .ok_or_else(|| Error::failure("the template lacks a robot or an obstacle"))?;
    let obstacles = site
        .obstacles
        .iter()
        .map(|listed| Body { shape: Shape::Circle { radius: listed.radius }, ..obstacle });
    let balls = site.balls.iter().map(|listed| Body {
        shape: Shape::Circle { radius: listed.radius },
        ..Body::golf_ball(OFF_THE_FIELD)
    });
    setup.bodies = std::iter::repeat_n(robot, robots).chain(obstacles).chain(balls).collect();
    setup.size = site.size();
    setup.walls = setup.size.walls(&setup.open_edges);
    Ok(Physical { ball: earlier.ball, ..Physical::default() }.applied_to(&setup))
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::rc::Rc;

    use botfield_core::samples::{field, obstacle, robot};
    use botfield_core::{
        Actuation, Clock, DriverStatus, Pose, PoseSource, RobotDriver, RobotSpec, Size, TrackedPose,
    };

    use super::*;

    /// The speed at full command, in metres a second.
    const TOP_SPEED: f64 = 0.4;

    /// A robot on a full battery, with a timeout of 0.4 s.
    #[derive(Default)]
    struct Plant {
        time: f64,
        pose: Pose,
        wheels: [f64; 2],
        command: [f64; 2],
    }

    #[derive(Clone)]
    struct Shared(Rc<RefCell<Plant>>, MotorInput);

    impl Clock for Shared {
        fn now(&self) -> f64 {
            self.0.borrow().time
        }

        fn wait_until(&mut self, end: f64) {
            let Plant { time, pose, wheels, command } = &mut *self.0.borrow_mut();
            let step = (end - *time).max(0.0) / 20.0;
            for _ in 0..20 {
                *time += step;
                *wheels =
                    [0, 1].map(|i| wheels[i] + (command[i] * TOP_SPEED - wheels[i]) * step / 0.08);
                let position =
                    pose.position() + pose.heading() * (wheels[0] + wheels[1]) / 2.0 * step;
                *pose = Pose::at(position, pose.angle + (wheels[1] - wheels[0]) / 0.13 * step);
            }
        }
    }

    impl RobotDriver for Shared {
        fn name(&self) -> &str {
            "red"
        }

        fn spec(&self) -> RobotSpec {
            RobotSpec::new(self.1, 0.4)
        }

        fn send(&mut self, command: Actuation, _: f64) {
            self.0.borrow_mut().command = command.controls;
        }

        fn status(&self, _: f64) -> DriverStatus {
            DriverStatus { volts: Some(8.0), ..DriverStatus::default() }
        }
    }

    impl PoseSource for Shared {
        fn poll(&mut self, time: f64) -> Vec<TrackedPose> {
            vec![TrackedPose { id: 0, pose: self.0.borrow().pose, time }]
        }
    }

    fn measure(input: MotorInput) -> Profile {
        let plant = Plant { pose: Pose::new(1.0, 0.5, 0.0), ..Plant::default() };
        let shared = Box::new(Shared(Rc::new(RefCell::new(plant)), input));
        let hardware =
            Hardware { clock: shared.clone(), drivers: vec![shared.clone()], poses: shared };
        let mut site = Site::without_cameras(Size { width: 2.0, height: 1.0 }, &[("red", 0)]);
        site.robots[0].link = "serial:COM1".to_owned().try_into().ok();
        let options = MeasurementOptions {
            robots: &[],
            seed: 1,
            wait_limit: 60.0,
            stop: &AtomicBool::new(false),
            on_controls: &drop,
            default_setup: |_, _| Ok(field(&[robot(1.0, 0.5, 0.0), obstacle(0.2, 0.2)])),
        };
        measure_site(site, hardware, Profile::typical().unwrap(), &options).unwrap().1
    }

    #[test]
    fn an_obstacle_that_is_too_easily_pushed_is_light_and_not_slippery() {
        let mut profile = Profile::ideal();
        profile.set_estimate(Quantity::FloorFriction, Estimate::new(0.1, 0.01));
        infer_obstacle_mass(&mut profile, 0.15);
        assert_eq!(
            (profile.obstacle.mass, profile.obstacle.floor_friction),
            (Some(0.05), Some(0.3))
        );
    }

    #[test]
    fn only_a_robot_that_takes_power_is_derated_for_its_battery() {
        // The battery may fall from 8 V to 7 V.
        for (input, fraction) in [(MotorInput::Speed, 1.0), (MotorInput::Power, 7.0 / 8.0)] {
            let profile = measure(input);
            let top_speed = profile.robot.top_speed.unwrap();
            assert!((top_speed - TOP_SPEED * fraction).abs() < 0.005, "{top_speed} for {input:?}");
            assert_eq!(profile.command.timeout, Some(0.4));
            let site = profile.site.unwrap();
            assert_eq!((site.width, site.obstacle_radii, site.crawl), (2.0, vec![], false));
        }
    }
}
