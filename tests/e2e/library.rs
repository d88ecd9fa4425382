//! Tests botfield as a Rust library, used as a training program would use it.

use botfield::duel::{Action, Duel, UnitAction};
use botfield::{Actuation, Body, Game, IEnvironment, Match, Pose, Profile, Sensed, Simulator};

#[test]
fn a_simulated_tick_never_allocates() {
    let typical = || Profile::typical().unwrap();
    for (game, profile) in [
        (Duel::standard(), Profile::ideal()),
        (Duel::standard(), typical()),
        (Duel::projected(), typical()),
    ] {
        let mut duel = Match::new(game.unwrap(), Simulator::new(profile), 2).unwrap();
        let mut actions = [Action::default(), Action::default()];
        for (id, action) in actions.iter_mut().enumerate() {
            action.units.push(UnitAction::drive(id, [1.0, 0.8]));
            action.units[0].start_charging = true;
        }
        let mut contacts = 0;
        let allocations = allocation_counter::measure(|| {
            for _ in 0..3000 {
                duel.step(&actions).unwrap();
                contacts += duel.sensed().contacts.len();
            }
        });
        assert!(contacts > 100 && duel.ticks() > 500);
        assert_eq!(allocations.count_total, 0);
    }
}

#[test]
fn a_tick_with_a_ball_never_allocates_either() {
    let mut setup = Duel::standard().unwrap().reset(2).unwrap();
    let ball = setup.bodies.len();
    let robot = setup.bodies[0].start;
    setup.bodies.push(Body::golf_ball(Pose::at(robot.position() + robot.heading() * 0.12, 0.0)));
    let mut simulator = Simulator::new(Profile::typical().unwrap());
    let mut commands = vec![Actuation::default(); setup.bodies.len()];
    let mut sensed = Sensed::default();
    simulator.initialize(&setup).unwrap();
    simulator.step(&commands, &mut sensed).unwrap();
    let mut kicks = 0;
    let allocations = allocation_counter::measure(|| {
        for _ in 0..1500 {
            for (command, robot) in commands.iter_mut().zip(&sensed.bodies[..2]) {
                let turn = robot.pose.turn_toward(sensed.bodies[ball].pose.position());
                command.controls = [0.7 - turn, 0.7 + turn].map(|power| power.clamp(-1.0, 1.0));
            }
            simulator.step(&commands, &mut sensed).unwrap();
            kicks += sensed
                .contacts
                .iter()
                .filter(|contact| contact.with == botfield::Touched::Body(ball))
                .count();
        }
    });
    assert!(kicks > 10);
    assert_eq!(allocations.count_total, 0);
}

#[test]
fn too_few_actions_are_an_error() {
    let mut duel =
        Match::new(Duel::standard().unwrap(), Simulator::new(Profile::ideal()), 2).unwrap();
    assert!(duel.step(&[]).unwrap_err().is_bad_input());
}
