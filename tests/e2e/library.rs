//! Tests botfield as a Rust library, used as a training program would use it.

use botfield::duel::{Action, Duel, UnitAction};
use botfield::{Match, Profile, Simulator};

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
fn too_few_actions_are_an_error() {
    let mut duel =
        Match::new(Duel::standard().unwrap(), Simulator::new(Profile::ideal()), 2).unwrap();
    assert!(duel.step(&[]).unwrap_err().is_bad_input());
}
