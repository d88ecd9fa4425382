//! Tests that play whole duels through the match runner, in the simulator.
//!
//! The strategies are built in. `idle` stands still, `random` drives at random, and `naive` aims
//! with no allowance for delay. The serious ones, which play to win, are `hunter`, `dodger`,
//! `ambusher`, `scavenger` and `veteran`. A profile holds an arena's delays, noise and motor
//! response: the ideal one has no delay or noise. A body's `raw` pose is the measured one, with no
//! prediction.

use botfield_control::Profile;
use botfield_core::{Edge, Game, Match, MatchSnapshot, Observer, Playable, Report};
use botfield_games::duel::{Action, CLASSIC_RULES, DEFINITION, Duel, UnitAction};
use botfield_sim::Simulator;

use super::*;
use crate::strategy::StrategySpec;

/// The YAML that changes no setting.
const DEFAULT_SETTINGS: &str = "";
/// The settings of the duel with flying shots and pickups, which a projector shows on the floor.
const PROJECTED_SETTINGS: &str = include_str!("../../../resources/games/duel-projected.yaml");

/// An observer that calls a function after each step.
struct StepCallback<F>(F);

impl<F: FnMut(&MatchSnapshot<'_, Duel>)> Observer<Duel> for StepCallback<F> {
    fn stepped(&mut self, snapshot: &MatchSnapshot<'_, Duel>) {
        self.0(snapshot);
    }
}

/// Plays a duel between built-in strategies, with the settings in `yaml`.
fn play_duel(
    names: &[&str],
    yaml: &str,
    profile: Profile,
    seed: u64,
    on_step: impl FnMut(&MatchSnapshot<'_, Duel>),
) -> Report {
    let game = DEFINITION.with_settings(names.len(), yaml).unwrap();
    let runner = MatchRunner::simulated("duel", game, profile, seed).unwrap();
    let entrants = names
        .iter()
        .map(|name| {
            StrategySpec::find_without_debugging(name.as_ref()).unwrap().entrant("duel").unwrap()
        })
        .collect();
    // The simulator is ready at once, so any wait is an error.
    runner.wait_limit(0.0).run(entrants, &mut [&mut StepCallback(on_step)]).unwrap()
}

fn typical_profile() -> Profile {
    Profile::typical().unwrap()
}

/// Returns the fraction of seeds on which the first strategy kills the second, under the classic
/// rules.
fn kill_rate(names: [&str; 2], profile: Profile, seeds: u32) -> f64 {
    let reports = (0..seeds)
        .map(|seed| play_duel(&names, CLASSIC_RULES, profile.clone(), seed.into(), |_| {}));
    reports.filter(|report| report.winner == Some(0) && report.reason == "kill").count() as f64
        / f64::from(seeds)
}

#[test]
fn in_the_classic_duel_hunter_kills_idle_on_every_one_of_a_thousand_seeds() {
    for profile in [typical_profile(), Profile::ideal()] {
        assert_eq!(kill_rate(["hunter", "idle"], profile, 1000), 1.0);
    }
}

#[test]
fn no_serious_strategy_reverses_a_motor_much_over_once_a_second() {
    for (name, rules) in [
        ("hunter", DEFAULT_SETTINGS),
        ("dodger", DEFAULT_SETTINGS),
        ("ambusher", DEFAULT_SETTINGS),
        ("scavenger", PROJECTED_SETTINGS),
        ("veteran", DEFAULT_SETTINGS),
    ] {
        for profile in [typical_profile(), Profile::ideal()] {
            let mut reversals = 0;
            let mut seconds = 0.0;
            for (seed, rival) in (0..6).zip(["hunter", "dodger", "idle"].into_iter().cycle()) {
                // This holds each of the two motors' last command that wasn't zero.
                let mut last = [0.0; 2];
                let report = play_duel(&[name, rival], rules, profile.clone(), seed, |snapshot| {
                    for (last, now) in last.iter_mut().zip(snapshot.commands[0].controls) {
                        reversals += u32::from(now * *last < 0.0);
                        *last = if now == 0.0 { *last } else { now };
                    }
                });
                seconds += report.seconds;
            }
            let rate = f64::from(reversals) / 2.0 / seconds;
            println!("{name} reverses each motor {rate:.2} times a second");
            assert!(rate < 1.5, "{name}: {rate}");
        }
    }
}

#[test]
fn in_the_classic_duel_every_serious_strategy_kills_random_and_sometimes_each_other() {
    let serious = ["hunter", "dodger", "ambusher"];
    for name in serious {
        let rate = kill_rate([name, "random"], typical_profile(), 50);
        assert!(rate >= 0.9, "{name}: {rate}");
        for rival in serious.into_iter().filter(|rival| *rival != name) {
            let rate = kill_rate([name, rival], typical_profile(), 100);
            assert!(rate >= 0.1, "{name} against {rival}: {rate}");
        }
    }
}

/// A digest is a hash of every tick's state in a match.
#[test]
fn one_seed_gives_one_digest_and_another_seed_another() {
    let digest = |seed| {
        play_duel(&["hunter", "random"], DEFAULT_SETTINGS, typical_profile(), seed, |_| {}).digest
    };
    assert_eq!(digest(5), digest(5));
    assert_ne!(digest(5), digest(6));
}

#[test]
fn a_reset_match_repeats_a_fresh_one_and_can_move_between_threads() {
    let seed = 3;
    let mut duel =
        Match::new(Duel::standard().unwrap(), Simulator::new(typical_profile()), seed).unwrap();
    let digest = |duel: &mut Match<Duel, Simulator>| {
        (0..100).for_each(|_| duel.step(&[Default::default(), Default::default()]).unwrap());
        duel.digest().to_string()
    };
    let fresh = digest(&mut duel);
    duel.reset(seed).unwrap();
    assert_eq!(std::thread::spawn(move || digest(&mut duel)).join().unwrap(), fresh);
}

/// Returns how far `naive` turns past an enemy that starts `angle` radians to its right, in
/// degrees.
fn overshoot(profile: Profile, angle: f64, seed: u64) -> f64 {
    let yaml = format!(
        "duration: 2\nobstacles: {{ count: 0 }}\nstarts: {{ units: [{{ x: 0.5, y: 0.5, angle: {angle} }}, {{ x: 1.5, y: 0.5 }}] }}"
    );
    let mut farthest: f64 = 0.0;
    play_duel(&["naive", "idle"], &yaml, profile, seed, |snapshot| {
        // The enemy is at angle 0, so a negative angle is past it.
        farthest = farthest.max(-snapshot.sensed.bodies[0].raw.angle)
    });
    farthest.to_degrees()
}

#[test]
fn naive_overshoots_its_aim_by_over_20_degrees_by_default_and_under_5_when_ideal() {
    for (seed, angle) in [(1, 0.5), (2, 1.57), (3, 3.0)] {
        let realistic = overshoot(typical_profile(), angle, seed);
        let ideal = overshoot(Profile::ideal(), angle, seed);
        assert!(
            realistic > 20.0 && ideal < 5.0,
            "from {angle}: {realistic}° by default, {ideal}° when ideal"
        );
        println!("from {angle}: {realistic:.1}° by default, {ideal:.1}° when ideal");
    }
}

#[test]
fn no_robot_drives_off_a_field_without_walls() {
    let yaml = "duration: 60\ngun: { damage: 0 }\nzone: { drain: 0 }\nfield: { open_edges: [left, right, top, bottom] }";
    let mut closest = f64::INFINITY;
    for seed in 0..30 {
        play_duel(&["random", "idle"], yaml, typical_profile(), seed, |snapshot| {
            let clearance = |edge: &Edge| {
                edge.clearance(snapshot.setup.size, snapshot.sensed.bodies[0].raw.position())
            };
            closest = Edge::ALL.iter().map(clearance).fold(closest, f64::min);
        });
    }
    // Motor commands are limited near an open edge. The robot must come close, and stay inside.
    assert!((0.06..0.1).contains(&closest), "a robot's centre came within {closest} m of an edge");
}

#[test]
fn four_teams_of_four_fight_to_an_end() {
    let yaml = "units_per_team: 4\nrobot: { health: 20 }\nfield: { width: 3, height: 2 }";
    let report =
        play_duel(&["hunter", "dodger", "ambusher", "idle"], yaml, typical_profile(), 1, |_| {});
    assert_eq!((report.reason.as_str(), report.teams[3].score), ("kill", 0));
}

#[test]
fn each_of_three_equal_teams_wins_about_a_third() {
    let winners: Vec<_> = (0..300)
        .map(|seed| {
            play_duel(&["dodger"; 3], "robot: { health: 20 }", typical_profile(), seed, |_| {})
                .winner
        })
        .collect();
    for team in 0..3 {
        let wins = winners.iter().filter(|winner| **winner == Some(team)).count();
        // A third is 100 wins, with a standard deviation of about 8.
        assert!((72..125).contains(&wins), "team {team} won {wins}");
    }
}

#[test]
fn a_fast_robot_with_sluggish_motors_stops_before_an_open_edge() {
    let yaml = "field: { open_edges: [right] }\nobstacles: { count: 0 }\nrobot: { top_speed: 1.5, speed_cap: 1.5 }\n\
        starts: { units: [{ x: 0.2, y: 0.3 }, { x: 0.2, y: 0.8 }] }";
    let mut sluggish = typical_profile();
    sluggish.motor.lag = 0.3;
    let mut duel =
        Match::new(DEFINITION.with_settings(2, yaml).unwrap(), Simulator::new(sluggish), 1)
            .unwrap();
    let mut actions = [Action::default(), Action::default()];
    actions[0].units.push(UnitAction::drive(0, [1.0, 1.0]));
    let positions =
        (0..400).map(|_| duel.step(&actions).map(|()| duel.sensed().bodies[0].raw.x).unwrap());
    let farthest = positions.fold(0.0, f64::max);
    // The open edge is at x = 2 m. Within 7 cm of it, the safe command is in the motors' dead band.
    assert!((1.84..1.94).contains(&farthest), "{farthest}");
}

#[test]
fn scavenger_dodges_shots_gathers_pickups_and_so_beats_dodger_and_hunter() {
    struct Score {
        wins: u32,
        /// The fraction of the rival's shots that hit.
        hit_rate: f64,
        matches_with_pickup: u32,
    }
    // With no zone to drive to, only dodging and pickups tell the strategies apart.
    let rules = "gun: { shot_speed: 1.5, damage: 40, charge_exponent: 1, rim_damage: 1, side_damage: 1 }\n\
        robot: { health: 150 }\npickups: { period: 5, health: 25 }\n\
        zone: { period: 0 }\nobstacles: { radius: 0.06 }";
    let against = |name, rival| {
        let mut wins = 0;
        let mut shots = 0;
        let mut hits = 0;
        let mut matches_with_pickup = 0;
        for seed in 0..200 {
            let mut rival_shots = Default::default();
            let mut had_a_pickup = false;
            // The tested strategy is team 0, and its rival is team 1.
            let mut view = Default::default();
            let report = play_duel(&[name, rival], rules, typical_profile(), seed, |snapshot| {
                snapshot.game.view(0, snapshot.sensed, &mut view);
                had_a_pickup |= view.units[0].shield + view.units[0].fast_reload > 0.0;
                rival_shots = snapshot.game.shot_statistics(1);
            });
            wins += u32::from(report.winner == Some(0));
            matches_with_pickup += u32::from(had_a_pickup);
            shots += rival_shots.shots;
            hits += rival_shots.hits;
        }
        println!(
            "{name} beats {rival} in {wins} of 200, is hit by {hits} of {shots}, and gets an effect in {matches_with_pickup}"
        );
        Score { wins, hit_rate: hits as f64 / shots as f64, matches_with_pickup }
    };
    let scavenger = against("scavenger", "hunter");
    let dodger = against("dodger", "hunter");
    assert!(scavenger.wins > 120);
    assert!(scavenger.hit_rate < dodger.hit_rate - 0.1);
    assert!(scavenger.matches_with_pickup > dodger.matches_with_pickup * 3 / 2);
    assert!(against("scavenger", "dodger").wins > 120);
}

#[test]
fn an_environment_that_reports_no_bodies_is_an_error() {
    let created = Match::new(Duel::standard().unwrap(), crate::replay::Playback::default(), 1);
    let error = created.err().unwrap().to_string();
    assert!(error.starts_with("a step reports 0 bodies, and the match has "), "{error}");
}
