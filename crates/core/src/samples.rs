//! Sample fields, bodies and assertions that the tests of several crates share.

use super::{Actuation, Body, DifferentialDrive, Drive, Pose, Setup, Shape, Size};

/// The length of a tick in the sample setups, in seconds.
pub const TICK: f64 = 0.02;
/// The wheels of the sample robot.
pub const WHEELS: DifferentialDrive =
    DifferentialDrive { wheelbase: 0.13, top_speed: 0.5, traction: 0.8 };

/// Returns a round robot with a radius of 9 cm, which starts at this pose.
pub fn robot(x: f64, y: f64, angle: f64) -> Body {
    let mass = 0.6;
    Body::new(
        Shape::Circle { radius: 0.09 },
        mass,
        Drive::Differential(WHEELS),
        Pose::new(x, y, angle),
    )
}

/// Returns a round obstacle with a radius of 6 cm, which can be pushed.
pub fn obstacle(x: f64, y: f64) -> Body {
    let drive = Drive::Passive { floor_friction: 0.4 };
    let mass = 0.15;
    Body::new(Shape::Circle { radius: 0.06 }, mass, drive, Pose::new(x, y, 0.0))
}

/// The radius of the sample ball, in metres.
pub const BALL_RADIUS: f64 = 0.0213;

/// Returns a golf ball.
pub fn ball(x: f64, y: f64) -> Body {
    Body::golf_ball(Pose::new(x, y, 0.0))
}

/// Returns a walled field of 2 × 1 m with these bodies. Its speed limits are too high to matter.
pub fn field(bodies: &[Body]) -> Setup {
    let size = Size { width: 2.0, height: 1.0 };
    Setup {
        seed: 1,
        tick: TICK,
        size,
        walls: size.walls(&[]),
        speed_cap: 10.0,
        bump_speed: 10.0,
        bodies: bodies.to_vec(),
        ..Setup::default()
    }
}

/// Returns a command for the two motors, with the LEDs off.
pub fn motors(left: f64, right: f64) -> Actuation {
    Actuation { controls: [left, right], leds: 0 }
}

/// Panics unless `value` is within `tolerance` of `expected`.
#[track_caller]
pub fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!(
        (value - expected).abs() <= tolerance,
        "{value} is not within {tolerance} of {expected}"
    );
}

/// The folder with a sample of each file that users store, in the first version of its format.
pub const FORMATS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/formats/1");
