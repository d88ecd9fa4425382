//! Checks botfield's simulator against rapier2d, on pushes that both can model.

use botfield::{
    Actuation, Body, DifferentialDrive, Drive, IEnvironment, Pose, Profile, Rolling, Sensed, Setup,
    Shape, Simulator, Wall,
};
use rapier2d::prelude::{RigidBodyType, Vector};

use crate::rapier_scene;

/// The robot's speed, in metres per second.
const SPEED: f64 = 0.25;
const SECONDS: f64 = 2.0;
const FLOOR_FRICTION: f64 = 0.4;
/// The obstacles' radius, in metres.
const OBSTACLE_RADIUS: f64 = 0.06;

/// Sets up a very heavy robot that drives along y = 0 into obstacles at these positions.
fn setup(obstacles: &[[f64; 2]], wall_at_y: Option<f64>) -> Setup {
    let wheels = Drive::Differential(DifferentialDrive {
        wheelbase: 0.13,
        top_speed: SPEED,
        traction: 10.0,
    });
    let obstacle = |[x, y]: &[f64; 2]| {
        Body::new(
            Shape::Circle { radius: OBSTACLE_RADIUS },
            0.15,
            Drive::Passive { floor_friction: FLOOR_FRICTION },
            Pose::new(*x, *y, 0.0),
        )
    };
    let robot = Body::new(Shape::Circle { radius: 0.09 }, 50.0, wheels, Pose::default());
    let mut setup = Setup { bodies: vec![robot], ..Setup::default() };
    setup.bodies.extend(obstacles.iter().map(obstacle));
    setup.walls.extend(wall_at_y.map(|y| Wall {
        is_projected: false,
        pose: Pose::new(0.0, y + 0.05, 0.0),
        shape: Shape::Rectangle { length: 4.0, width: 0.1 },
    }));
    setup
}

/// Returns each body's final position in botfield's simulator.
fn simulate_in_botfield(setup: &Setup) -> Vec<[f64; 2]> {
    let mut simulator = Simulator::new(Profile::ideal());
    let mut sensed = Sensed::default();
    simulator.initialize(setup).unwrap();
    let mut commands = vec![Actuation::default(); setup.bodies.len()];
    commands[0].controls = [1.0, 1.0];
    (0..(SECONDS / setup.tick) as u32)
        .for_each(|_| simulator.step(&commands, &mut sensed).unwrap());
    sensed.bodies.iter().map(|body| [body.pose.x, body.pose.y]).collect()
}

/// Returns each body's final position in rapier2d. It takes far shorter steps, and floor friction
/// is applied as an impulse before each.
fn simulate_in_rapier(setup: &Setup) -> Vec<[f64; 2]> {
    const STEP: f32 = 0.0005;
    let (mut world, bodies) = rapier_scene::build(setup, STEP);
    // Rapier's default tolerances suit bodies of about a metre. With them it would reuse a
    // contact's normal over several centimetres.
    world.integration_parameters.length_unit = 0.01;
    world.integration_parameters.normalized_max_linear_velocity = f32::MAX;
    world.bodies[bodies[0]].set_body_type(RigidBodyType::KinematicVelocityBased, true);
    world.bodies[bodies[0]].set_linvel(Vector::new(SPEED as f32, 0.0), true);
    let speed_loss = FLOOR_FRICTION as f32 * 9.81 * STEP;
    // Sliding and spinning share the friction, which acts at the disc's radius of gyration.
    let gyration = OBSTACLE_RADIUS as f32 / std::f32::consts::SQRT_2;
    for _ in 0..(SECONDS as f32 / STEP).round() as u32 {
        for obstacle in &bodies[1..] {
            let body = &mut world.bodies[*obstacle];
            let slip = body.linvel().length().hypot(body.angvel() * gyration);
            let kept = (1.0 - speed_loss / slip).max(0.0);
            body.set_linvel(body.linvel() * kept, true);
            body.set_angvel(body.angvel() * kept, true);
        }
        world.step();
    }
    bodies.iter().map(|body| world.bodies[*body].translation().to_array().map(f64::from)).collect()
}

/// At the duel's tick the robot travels 5 mm a step, and the results may differ by two such steps.
#[test]
fn simple_pushes_agree_with_rapier_and_more_closely_the_shorter_the_tick() {
    let pushes = [
        ("head on", setup(&[[0.25, 0.0]], None)),
        ("a row of two", setup(&[[0.2, 0.0], [0.4, 0.0]], None)),
        ("off centre", setup(&[[0.2, 0.06]], None)),
        ("a glancing blow", setup(&[[0.2, -0.12]], None)),
        ("along a wall", setup(&[[0.2, 0.045]], Some(0.12))),
    ];
    for (push, mut setup) in pushes {
        let theirs = simulate_in_rapier(&setup);
        for (tick, tolerance) in [(0.02, 0.01), (0.001, 0.001)] {
            setup.tick = tick;
            for ((body, [x, y]), [their_x, their_y]) in
                setup.bodies.iter().zip(simulate_in_botfield(&setup)).zip(&theirs)
            {
                let distance = (x - their_x).hypot(y - their_y);
                println!("{push}, with a tick of {tick} s: {:.1} mm", distance * 1000.0);
                assert!(
                    (x - body.start.x).hypot(y - body.start.y) > 0.025,
                    "{push}: a body wasn't moved"
                );
                assert!(
                    distance < tolerance,
                    "{push}: ({x}, {y}), and rapier has ({their_x}, {their_y})"
                );
            }
        }
    }
}

/// Returns the ball's final position in rapier2d, which takes far shorter steps. The robot, which is
/// the first body, keeps its speed.
fn roll_in_rapier(setup: &Setup, rolling: Rolling) -> [f64; 2] {
    const STEP: f32 = 0.0001;
    let (mut world, bodies) = rapier_scene::build(setup, STEP);
    world.integration_parameters.length_unit = 0.01;
    world.integration_parameters.normalized_max_linear_velocity = f32::MAX;
    for (_, collider) in world.colliders.iter_mut() {
        collider.set_friction(0.0);
        collider.set_restitution(rolling.restitution as f32);
    }
    world.bodies[bodies[0]].set_body_type(RigidBodyType::KinematicVelocityBased, true);
    world.bodies[bodies[0]].set_linvel(Vector::new(SPEED as f32, 0.0), true);
    let speed_loss = rolling.deceleration() as f32 * STEP;
    for _ in 0..(SECONDS as f32 / STEP).round() as u32 {
        let ball = &mut world.bodies[bodies[1]];
        ball.set_linvel(ball.linvel() - ball.linvel().clamp_length_max(speed_loss), true);
        world.step();
    }
    world.bodies[bodies[1]].translation().to_array().map(f64::from)
}

#[test]
fn a_kicked_ball_agrees_with_rapier() {
    let rolling = Rolling { rolling_resistance: 0.01, restitution: 0.7 };
    for (y, wall_at_y) in [(0.0, None), (-0.04, None), (0.06, Some(0.2))] {
        let mut setup = setup(&[], wall_at_y);
        let ball = Body::golf_ball(Pose::new(0.2, y, 0.0));
        setup.bodies.push(Body { drive: Drive::Rolling(rolling), ..ball });
        let [ours, theirs] = [simulate_in_botfield(&setup)[1], roll_in_rapier(&setup, rolling)];
        let distance = (ours[0] - theirs[0]).hypot(ours[1] - theirs[1]);
        println!("a ball {y} m off centre: {:.1} mm", distance * 1000.0);
        assert!(ours[0] > 0.5 && distance < 0.005, "{ours:?}, and rapier has {theirs:?}");
    }
}
