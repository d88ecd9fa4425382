//! Tests that play whole duels through the match runner, in the simulator.

use botfield_control::Profile;
use botfield_core::{Edge, Game, Match, MatchSnapshot, Observer, Playable, Report};
use botfield_games::duel::{Action, DEFINITION, Duel, UnitAction};
use botfield_sim::Simulator;

use super::*;
use crate::strategy::StrategySpec;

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
        .map(|name| StrategySpec::find(name.as_ref(), false).unwrap().entrant("duel").unwrap())
        .collect();
    runner.wait_limit(0.0).run(entrants, &mut [&mut StepCallback(on_step)]).unwrap()
}

fn typical() -> Profile {
    Profile::typical().unwrap()
}

/// Returns the fraction of seeds on which the first strategy kills the second.
fn kill_rate(names: [&str; 2], profile: Profile, seeds: u32) -> f64 {
    let reports =
        (0..seeds).map(|seed| play_duel(&names, "", profile.clone(), seed.into(), |_| {}));
    reports.filter(|report| report.winner == Some(0) && report.reason == "kill").count() as f64
        / f64::from(seeds)
}

#[test]
fn hunter_kills_idle_on_every_one_of_a_thousand_seeds() {
    for profile in [typical(), Profile::ideal()] {
        assert_eq!(kill_rate(["hunter", "idle"], profile, 1000), 1.0);
    }
}

#[test]
fn no_serious_strategy_reverses_a_motor_much_over_once_a_second() {
    let projected = include_str!("../../../resources/games/duel-projected.yaml");
    for (name, rules) in
        [("hunter", ""), ("dodger", ""), ("ambusher", ""), ("scavenger", projected)]
    {
        for profile in [typical(), Profile::ideal()] {
            let mut reversals = 0;
            let mut seconds = 0.0;
            for (seed, rival) in (0..60).zip(["hunter", "dodger", "idle"].into_iter().cycle()) {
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
fn every_serious_strategy_kills_random_and_sometimes_each_other() {
    let serious = ["hunter", "dodger", "ambusher"];
    for name in serious {
        let share = kill_rate([name, "random"], typical(), 50);
        assert!(share >= 0.9, "{name}: {share}");
        for rival in serious.into_iter().filter(|rival| *rival != name) {
            let share = kill_rate([name, rival], typical(), 100);
            assert!(share >= 0.1, "{name} against {rival}: {share}");
        }
    }
}

#[test]
fn one_seed_gives_one_digest_and_another_seed_another() {
    let digest = |seed| play_duel(&["hunter", "random"], "", typical(), seed, |_| {}).digest;
    assert_eq!(digest(5), digest(5));
    assert_ne!(digest(5), digest(6));
}

#[test]
fn a_reset_match_repeats_a_fresh_one_and_can_move_between_threads() {
    let mut duel = Match::new(Duel::standard().unwrap(), Simulator::new(typical()), 3).unwrap();
    let digest = |duel: &mut Match<Duel, Simulator>| {
        (0..100).for_each(|_| duel.step(&[Default::default(), Default::default()]).unwrap());
        duel.digest().to_string()
    };
    let fresh = digest(&mut duel);
    duel.reset(3).unwrap();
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
        farthest = farthest.max(-snapshot.sensed.bodies[0].raw.angle)
    });
    farthest.to_degrees()
}

#[test]
fn naive_overshoots_its_aim_by_over_20_degrees_by_default_and_under_5_when_ideal() {
    for (seed, angle) in [(1, 0.5), (2, 1.57), (3, 3.0)] {
        let realistic = overshoot(typical(), angle, seed);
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
    let yaml =
        "duration: 60\ngun: { damage: 0 }\nfield: { open_edges: [left, right, top, bottom] }";
    let mut closest = f64::INFINITY;
    for seed in 0..30 {
        play_duel(&["random", "idle"], yaml, typical(), seed, |snapshot| {
            let clearance = |edge: &Edge| {
                edge.clearance(snapshot.setup.size, snapshot.sensed.bodies[0].raw.position())
            };
            closest = Edge::ALL.iter().map(clearance).fold(closest, f64::min);
        });
    }
    assert!((0.06..0.1).contains(&closest), "a robot's centre came within {closest} m of an edge");
}

#[test]
fn four_teams_of_four_fight_to_an_end() {
    let yaml = "units_per_team: 4\nfield: { width: 3, height: 2 }";
    let report = play_duel(&["hunter", "dodger", "ambusher", "idle"], yaml, typical(), 1, |_| {});
    assert_eq!((report.reason.as_str(), report.teams[3].score), ("kill", 0));
}

#[test]
fn each_of_three_teams_wins_its_share() {
    let winners: Vec<_> = (0..300)
        .map(|seed| play_duel(&["hunter"; 3], "", typical(), seed, |_| {}).winner)
        .collect();
    for team in 0..3 {
        let wins = winners.iter().filter(|winner| **winner == Some(team)).count();
        assert!((72..125).contains(&wins), "team {team} won {wins}");
    }
}

#[test]
fn a_fast_robot_with_sluggish_motors_stops_before_an_open_edge() {
    let yaml = "field: { open_edges: [right] }\nobstacles: { count: 0 }\nrobot: { top_speed: 1.5, speed_cap: 1.5 }\n\
        starts: { units: [{ x: 0.2, y: 0.3 }, { x: 0.2, y: 0.8 }] }";
    let mut sluggish = typical();
    sluggish.motor.lag = 0.3;
    let mut duel =
        Match::new(DEFINITION.with_settings(2, yaml).unwrap(), Simulator::new(sluggish), 1)
            .unwrap();
    let mut actions = [Action::default(), Action::default()];
    actions[0].units.push(UnitAction::drive(0, [1.0, 1.0]));
    let positions =
        (0..400).map(|_| duel.step(&actions).map(|()| duel.sensed().bodies[0].raw.x).unwrap());
    let farthest = positions.fold(0.0, f64::max);
    assert!((1.89..1.94).contains(&farthest), "{farthest}");
}

#[test]
fn scavenger_dodges_shots_gathers_pickups_and_so_beats_dodger_and_hunter() {
    let rules = include_str!("../../../resources/games/duel-projected.yaml");
    struct Score {
        wins: u32,
        /// The fraction of the rival's shots that hit.
        hit_rate: f64,
        matches_with_pickup: u32,
    }
    let against = |name, rival| {
        let mut wins = 0;
        let mut shots = 0;
        let mut hits = 0;
        let mut matches_with_pickup = 0;
        for seed in 0..200 {
            let mut rival_shots = Default::default();
            let mut had_an_effect = false;
            let mut view = Default::default();
            let report = play_duel(&[name, rival], rules, typical(), seed, |snapshot| {
                snapshot.game.view(0, snapshot.sensed, &mut view);
                had_an_effect |= view.units[0].shield + view.units[0].fast_reload > 0.0;
                rival_shots = snapshot.game.shot_statistics(1);
            });
            wins += u32::from(report.winner == Some(0));
            matches_with_pickup += u32::from(had_an_effect);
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
    let made = Match::new(Duel::standard().unwrap(), crate::replay::Playback::default(), 1);
    let error = made.err().unwrap().to_string();
    assert!(error.starts_with("a step reports 0 bodies, and the match has "), "{error}");
}
