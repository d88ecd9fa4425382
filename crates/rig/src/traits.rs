//! What makes one rig differ from another. It is drawn from a seed, and only tests may read it.

use botfield_core::{DifferentialDrive, Drive, Random, Setup};

#[derive(Debug, Clone)]
pub struct Traits {
    pub camera: CameraTraits,
    /// One for each driven body.
    pub robots: Vec<RobotTraits>,
    /// The match's, with the tyres, masses and friction that the bodies really have.
    pub(super) setup: Setup,
}

#[derive(Debug, Clone, Copy)]
pub struct CameraTraits {
    /// Seconds from the middle row's exposure until the picture leaves the camera, and the most
    /// that a picture adds to that or takes from it.
    pub delay: f64,
    pub jitter: f64,
    /// Seconds from the first row's exposure to the last's.
    pub rolling_shutter: f64,
}

#[derive(Debug, Clone, Copy)]
pub struct RobotTraits {
    pub radio: RadioTraits,
    pub wheels: DifferentialDrive,
    pub(super) motors: [MotorTraits; 2],
    /// With no load, at first.
    pub(super) volts: f64,
    /// Volts that are lost while one motor stalls at full power, and for good in each second of that.
    pub(super) sag: f64,
    pub(super) drain: f64,
}

#[derive(Debug, Clone, Copy)]
pub struct RadioTraits {
    /// Seconds, and their standard deviation.
    pub delay: f64,
    pub jitter: f64,
    /// Each way.
    pub loss: f64,
}

/// A force is given as the speed that it takes from the wheel, in metres a second.
#[derive(Debug, Clone, Copy)]
pub(super) struct MotorTraits {
    /// Metres a second for each volt, with no friction.
    pub gain: f64,
    pub friction: f64,
    /// What it takes to start, which is more.
    pub static_friction: f64,
    /// Time constants: of its current, and of its share of the robot's mass.
    pub electrical: f64,
    pub mechanical: f64,
    /// That of its own rotor and wheel, which is all that is left when the tyre spins.
    pub rotor: f64,
}

/// Seconds in which a tyre brings the robot to its own speed. Until then it slips.
pub(super) const TYRE_LAG: f64 = 0.012;

impl Traits {
    /// Each value lies around the one that `setup` states, as a built robot's lies around its plan's.
    pub fn draw(setup: &Setup, seed: u64) -> Self {
        let mut random = Random::new(seed, "rig");
        let mut draw = |low: f64, high: f64| random.between(low, high);
        let camera = CameraTraits {
            delay: draw(0.035, 0.065),
            jitter: draw(0.0, 0.006),
            rolling_shutter: draw(0.008, 0.016),
        };
        // The robots are of one make, and stand on one floor.
        let radio = RadioTraits {
            delay: draw(0.015, 0.035),
            jitter: draw(0.0, 0.004),
            loss: draw(0.0, 0.02),
        };
        let (speed, wheelbase, traction) = (draw(1.0, 1.2), draw(0.94, 1.1), draw(0.6, 1.0));
        let (friction, electrical, mechanical) =
            (draw(0.05, 0.11), draw(0.008, 0.018), draw(0.04, 0.075));
        let (weight, roughness) = (draw(0.9, 1.4), draw(0.9, 1.6));
        let (mut setup, mut robots) = (setup.clone(), Vec::new());
        for body in &mut setup.bodies {
            match &mut body.drive {
                Drive::Kinematic { .. }
                | Drive::Swimming { .. }
                | Drive::Afloat
                | Drive::Scripted(_) => {}
                Drive::Passive { floor_friction } => {
                    (*floor_friction, body.mass) =
                        (*floor_friction * roughness, body.mass * weight);
                }
                Drive::Differential(wheels) => {
                    let motors = [(); 2].map(|()| {
                        let (free, friction) = (
                            wheels.top_speed * speed * draw(1.02, 1.14),
                            friction * draw(0.8, 1.2),
                        );
                        let mechanical = mechanical * draw(0.9, 1.1);
                        MotorTraits {
                            gain: free / 8.0,
                            friction: free * friction,
                            static_friction: free * friction * draw(1.15, 1.45),
                            electrical,
                            mechanical,
                            rotor: mechanical * 0.3,
                        }
                    });
                    // The physics is told the wheels' speeds in metres a second.
                    *wheels = DifferentialDrive {
                        wheelbase: wheels.wheelbase * wheelbase * draw(0.99, 1.01),
                        top_speed: 1.0,
                        traction: wheels.traction * traction,
                    };
                    robots.push(RobotTraits {
                        radio: RadioTraits { delay: radio.delay + draw(-0.003, 0.003), ..radio },
                        wheels: *wheels,
                        motors,
                        volts: draw(7.6, 8.3),
                        sag: draw(0.1, 0.3),
                        drain: draw(0.004, 0.01),
                    });
                }
            }
        }
        Self { camera, robots, setup }
    }
}
