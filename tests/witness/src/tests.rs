//! The short part of the benchmark, on arenas of its own. `./dev test` installs MuJoCo and runs it.

use crate::duel::DuelResult;
use crate::shots::Shooting;
use crate::tournament::SimulatorKind;
use crate::tournament_report::Standings;
use crate::{
    Calibration, DynamicsReport, Floor, Target, Tournament, create_log_target, dynamics_targets,
};

const BRAKING_ARENA: u64 = 201;
const COASTING_ARENA: u64 = 202;

fn assert_met(targets: &[Target]) {
    targets.iter().for_each(|target| println!("{target}"));
    assert!(targets.iter().all(|target| target.is_met));
}

/// Checks an arena's calibration, and who wins between clearly unequal strategies.
fn assert_simulator_agrees(arena: u64) {
    let arenas = [Calibration::measure(arena, Floor::Walled, None).unwrap()];
    // Ghosts part too seldom to be counted in a few matches.
    let duels = 0;
    let report = DynamicsReport::measure(&arenas[0], duels, None).unwrap();
    println!("{report}");
    let mut targets = dynamics_targets(&[report]);

    let strategies = &["veteran", "raw-veteran"];
    let tournament = Tournament { strategies, arenas: &arenas, matches: 4 };
    let kept = tempfile::tempdir().unwrap();
    let on_witness = tournament.on_witness(kept.path()).unwrap();
    assert_eq!(tournament.on_witness(kept.path()).unwrap(), on_witness);
    let fitted = tournament.in_simulator(SimulatorKind::Fitted, 0).unwrap();
    for (place, played) in [("on the witness", on_witness), ("in the fitted simulator", fitted)] {
        let won = Standings::new(strategies.len(), &played).win_shares[0];
        targets.push(Target::at_least(format!("% that {} wins {place}", strategies[0]), won, 75.0));
    }
    assert_met(&targets);
}

#[test]
#[ignore = "needs MuJoCo"]
fn on_mujoco_the_fitted_simulator_agrees_with_braking_drivers() {
    assert_simulator_agrees(BRAKING_ARENA);
}

#[test]
#[ignore = "needs MuJoCo"]
fn on_mujoco_the_fitted_simulator_agrees_with_coasting_drivers() {
    assert_simulator_agrees(COASTING_ARENA);
}

#[test]
#[ignore = "needs MuJoCo"]
fn on_mujoco_a_robot_that_slows_in_turns_is_predicted() {
    assert_met(&[create_log_target(BRAKING_ARENA).unwrap()]);
}

#[test]
fn standings_follow_a_strategy_through_both_seats_and_count_a_draw_as_half() {
    let shooting = [Shooting { shots: 4, hits: 3 }, Shooting { shots: 1, hits: 0 }];
    let played = [([0, 1], Some(0)), ([1, 0], None), ([2, 0], Some(1)), ([1, 2], Some(1))]
        .map(|(seats, winner)| (seats, DuelResult { winner, shooting, pauses: Vec::new() }));
    let standings = Standings::new(3, &played);
    assert_eq!(standings.win_rates, [75.0, 100.0, 0.0]);
    assert_eq!(standings.win_shares, [250.0 / 3.0, 50.0 / 3.0, 50.0]);
    assert_eq!(standings.hit_rates, [50.0, 600.0 / 9.0, 60.0]);
}
