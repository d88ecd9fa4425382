//! The true physical parameters of the rig (the virtual hardware). Most are drawn from a seed, and
//! the arena can't read any.

use botfield_core::{DifferentialDrive, Drive, Random, Setup};

/// The parameters that differ from one rig to another.
#[derive(Debug, Clone)]
pub struct RigParameters {
    pub camera: CameraParameters,
    /// The parameters of each driven body.
    pub robots: Vec<RobotParameters>,
    /// The match's setup, with the bodies' true tyres, masses and friction.
    pub(super) setup: Setup,
}

#[derive(Debug, Clone, Copy)]
pub struct CameraParameters {
    /// The seconds from the middle row's exposure until the frame is delivered.
    pub delay: f64,
    /// The most seconds by which one frame's delay differs from that.
    pub jitter: f64,
    /// The seconds from the first row's exposure to the last's.
    pub rolling_shutter: f64,
}

#[derive(Debug, Clone, Copy)]
pub struct RobotParameters {
    pub link_parameters: LinkParameters,
    pub wheels: DifferentialDrive,
    pub(super) motors: [MotorParameters; 2],
    /// The charged battery's voltage with no load.
    pub(super) volts: f64,
    /// The voltage drop while one motor stalls at full power.
    pub(super) stall_sag: f64,
    /// The volts that the battery loses for good in each second of such a stall.
    pub(super) stall_drain: f64,
}

#[derive(Debug, Clone, Copy)]
pub struct LinkParameters {
    /// The mean delay of a packet to the robot, in seconds.
    pub delay: f64,
    /// The standard deviation of that delay, in seconds.
    pub jitter: f64,
    /// The probability that a wireless packet is lost, in each direction.
    pub loss: f64,
}

/// A DC motor. Each friction is expressed as the steady wheel speed that it takes away, in m/s.
#[derive(Debug, Clone, Copy)]
pub(super) struct MotorParameters {
    /// The speed for each volt without friction, in m/s.
    pub gain: f64,
    /// The friction while the wheel turns.
    pub friction: f64,
    /// The higher friction that must be overcome to start.
    pub static_friction: f64,
    /// The time constant of the current, in seconds.
    pub electrical_lag: f64,
    /// The time constant of the motor's share of the robot's mass, in seconds.
    pub mechanical_lag: f64,
    /// The time constant of the rotor and wheel alone, as when the tyre spins, in seconds.
    pub rotor_lag: f64,
}

/// The time constant in seconds with which a tyre brings the robot to its tread's speed.
pub(super) const TYRE_LAG: f64 = 0.012;
/// The physics time step in seconds. It is much finer than a tick, as real motors have no ticks.
pub(super) const PHYSICS_STEP: f64 = 0.002;
/// The camera's exposure time in seconds. Another setting changes the brightness, but not the blur.
pub(super) const EXPOSURE_TIME: f64 = 0.004;

/// The voltage at which a motor reaches its drawn speed.
const NOMINAL_VOLTS: f64 = 8.0;
/// The inertia of a rotor and its wheel, as a fraction of that of the mass that they drive.
const ROTOR_INERTIA_FRACTION: f64 = 0.3;

impl RigParameters {
    /// Draws each value around the one that `setup` states, as built robots vary around their
    /// design.
    pub fn random(setup: &Setup, seed: u64) -> Self {
        let mut random = Random::new(seed, "rig");
        let mut uniform = |low: f64, high: f64| random.between(low, high);
        let camera = CameraParameters {
            delay: uniform(0.035, 0.065),
            jitter: uniform(0.0, 0.006),
            rolling_shutter: uniform(0.008, 0.016),
        };
        // The robots are of one make, and stand on one floor.
        let link_parameters = LinkParameters {
            delay: uniform(0.015, 0.035),
            jitter: uniform(0.0, 0.004),
            loss: uniform(0.0, 0.02),
        };
        let speed_factor = uniform(1.0, 1.2);
        let wheelbase_factor = uniform(0.94, 1.1);
        let traction_factor = uniform(0.6, 1.0);
        let typical_friction_fraction = uniform(0.05, 0.11);
        let electrical_lag = uniform(0.008, 0.018);
        let mechanical_lag = uniform(0.04, 0.075);
        let mass_factor = uniform(0.9, 1.4);
        let floor_friction_factor = uniform(0.9, 1.6);
        // Balls have a stream of their own, so that they change nothing else of a seed's rig.
        let mut ball_random = Random::new(seed, "rig's balls");
        let rolling_resistance_factor = ball_random.between(0.7, 1.4);
        let restitution_factor = ball_random.between(0.8, 1.2);
        let mut setup = setup.clone();
        let mut robots = Vec::new();
        for body in &mut setup.bodies {
            match &mut body.drive {
                Drive::Kinematic { .. }
                | Drive::Swimming { .. }
                | Drive::Afloat
                | Drive::Scripted(_) => {}
                Drive::Passive { floor_friction } => {
                    *floor_friction *= floor_friction_factor;
                    body.mass *= mass_factor;
                }
                Drive::Rolling(rolling) => {
                    rolling.rolling_resistance *= rolling_resistance_factor;
                    rolling.restitution = (rolling.restitution * restitution_factor).min(1.0);
                }
                Drive::Differential(wheels) => {
                    let motors = [(); 2].map(|()| {
                        let frictionless_speed =
                            wheels.top_speed * speed_factor * uniform(1.02, 1.14);
                        let friction_fraction = typical_friction_fraction * uniform(0.8, 1.2);
                        let mechanical_lag = mechanical_lag * uniform(0.9, 1.1);
                        MotorParameters {
                            gain: frictionless_speed / NOMINAL_VOLTS,
                            friction: frictionless_speed * friction_fraction,
                            static_friction: frictionless_speed
                                * friction_fraction
                                * uniform(1.15, 1.45),
                            electrical_lag,
                            mechanical_lag,
                            rotor_lag: mechanical_lag * ROTOR_INERTIA_FRACTION,
                        }
                    });
                    // The physics multiplies its controls by `top_speed`. The rig's controls are
                    // already wheel speeds in m/s, so that factor is 1.
                    *wheels = DifferentialDrive {
                        wheelbase: wheels.wheelbase * wheelbase_factor * uniform(0.99, 1.01),
                        top_speed: 1.0,
                        traction: wheels.traction * traction_factor,
                    };
                    robots.push(RobotParameters {
                        link_parameters: LinkParameters {
                            delay: link_parameters.delay + uniform(-0.003, 0.003),
                            ..link_parameters
                        },
                        wheels: *wheels,
                        motors,
                        volts: uniform(7.6, 8.3),
                        stall_sag: uniform(0.1, 0.3),
                        stall_drain: uniform(0.004, 0.01),
                    });
                }
            }
        }
        Self { camera, robots, setup }
    }
}
