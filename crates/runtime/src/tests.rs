//! Whole matches through the loop, in the simulator.

use botfield_control::Profile;
use botfield_core::{Edge, Game, Match, MatchSnapshot, Observer, Playable, Report};
use botfield_games::duel::{Action, DEFINITION, Duel, UnitAction};
use botfield_sim::Simulator;

use super::*;
use crate::strategy::StrategySpec;

struct Watch<F>(F);

impl<F: FnMut(&MatchSnapshot<'_, Duel>)> Observer<Duel> for Watch<F> {
    fn stepped(&mut self, moment: &MatchSnapshot<'_, Duel>) {
        self.0(moment);
    }
}

fn watch(
    names: &[&str],
    yaml: &str,
    profile: Profile,
    seed: u64,
    look: impl FnMut(&MatchSnapshot<'_, Duel>),
) -> Report {
    let game = DEFINITION.with_settings(names.len(), yaml).unwrap();
    let runner = MatchRunner::simulated("duel", game, profile, seed).unwrap();
    let entrants = names
        .iter()
        .map(|name| StrategySpec::find(name.as_ref(), false).unwrap().entrant("duel").unwrap())
        .collect();
    runner.wait_limit(0.0).run(entrants, &mut [&mut Watch(look)]).unwrap()
}

fn typical() -> Profile {
    Profile::typical().unwrap()
}

/// The share of seeds on which the first strategy kills the second.
fn kills(names: [&str; 2], profile: Profile, seeds: u32) -> f64 {
    let reports = (0..seeds).map(|seed| watch(&names, "", profile.clone(), seed.into(), |_| {}));
    reports.filter(|report| report.winner == Some(0) && report.reason == "kill").count() as f64
        / f64::from(seeds)
}

#[test]
fn hunter_kills_idle_on_every_one_of_a_thousand_seeds() {
    for profile in [typical(), Profile::ideal()] {
        assert_eq!(kills(["hunter", "idle"], profile, 1000), 1.0);
    }
}

#[test]
fn no_serious_strategy_reverses_a_motor_much_over_once_a_second() {
    let projected = include_str!("../../../resources/games/duel-projected.yaml");
    for (name, rules) in
        [("hunter", ""), ("dodger", ""), ("ambusher", ""), ("scavenger", projected)]
    {
        for profile in [typical(), Profile::ideal()] {
            let (mut reversals, mut seconds) = (0, 0.0);
            for (seed, rival) in (0..60).zip(["hunter", "dodger", "idle"].into_iter().cycle()) {
                let mut last = [0.0; 2];
                let report = watch(&[name, rival], rules, profile.clone(), seed, |moment| {
                    for (last, now) in last.iter_mut().zip(moment.commands[0].controls) {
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
        let share = kills([name, "random"], typical(), 50);
        assert!(share >= 0.9, "{name}: {share}");
        for rival in serious.into_iter().filter(|rival| *rival != name) {
            let share = kills([name, rival], typical(), 100);
            assert!(share >= 0.1, "{name} against {rival}: {share}");
        }
    }
}

#[test]
fn one_seed_gives_one_digest_and_another_seed_another() {
    let digest = |seed| watch(&["hunter", "random"], "", typical(), seed, |_| {}).digest;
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

/// How far `naive` swings past an enemy that starts `angle` to its right, in degrees.
fn overshoot(profile: Profile, angle: f64, seed: u64) -> f64 {
    let yaml = format!(
        "duration: 2\nobstacles: {{ count: 0 }}\nstarts: {{ units: [{{ x: 0.5, y: 0.5, angle: {angle} }}, {{ x: 1.5, y: 0.5 }}] }}"
    );
    let mut farthest: f64 = 0.0;
    watch(&["naive", "idle"], &yaml, profile, seed, |moment| {
        farthest = farthest.max(-moment.sensed.bodies[0].raw.angle)
    });
    farthest.to_degrees()
}

#[test]
fn naive_overshoots_its_aim_by_over_20_degrees_by_default_and_under_5_when_ideal() {
    for (seed, angle) in [(1, 0.5), (2, 1.57), (3, 3.0)] {
        let (unkind, ideal) =
            (overshoot(typical(), angle, seed), overshoot(Profile::ideal(), angle, seed));
        assert!(
            unkind > 20.0 && ideal < 5.0,
            "from {angle}: {unkind}° by default, {ideal}° when ideal"
        );
        println!("from {angle}: {unkind:.1}° by default, {ideal:.1}° when ideal");
    }
}

#[test]
fn no_robot_drives_off_a_field_without_walls() {
    let yaml =
        "duration: 60\ngun: { damage: 0 }\nfield: { open_edges: [left, right, top, bottom] }";
    let mut closest = f64::INFINITY;
    for seed in 0..30 {
        watch(&["random", "idle"], yaml, typical(), seed, |moment| {
            let clearance = |edge: &Edge| {
                edge.clearance(moment.setup.size, moment.sensed.bodies[0].raw.position())
            };
            closest = Edge::ALL.iter().map(clearance).fold(closest, f64::min);
        });
    }
    assert!((0.06..0.1).contains(&closest), "a robot's centre came within {closest} m of an edge");
}

#[test]
fn four_teams_of_four_fight_to_an_end() {
    let yaml = "units_per_team: 4\nfield: { width: 3, height: 2 }";
    let report = watch(&["hunter", "dodger", "ambusher", "idle"], yaml, typical(), 1, |_| {});
    assert_eq!((report.reason.as_str(), report.teams[3].score), ("kill", 0));
}

#[test]
fn each_of_three_teams_wins_its_share() {
    let winners: Vec<_> =
        (0..300).map(|seed| watch(&["hunter"; 3], "", typical(), seed, |_| {}).winner).collect();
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
    let places =
        (0..400).map(|_| duel.step(&actions).map(|()| duel.sensed().bodies[0].raw.x).unwrap());
    let farthest = places.fold(0.0, f64::max);
    assert!((1.89..1.94).contains(&farthest), "{farthest}");
}

#[test]
fn scavenger_dodges_shots_gathers_pickups_and_so_beats_dodger_and_hunter() {
    let rules = include_str!("../../../resources/games/duel-projected.yaml");
    let against = |name, rival| {
        let (mut wins, mut shots, mut hits, mut shielded) = (0, 0, 0, 0);
        for seed in 0..200 {
            let (mut at_it, mut had_an_effect, mut view) =
                (Default::default(), false, Default::default());
            let report = watch(&[name, rival], rules, typical(), seed, |moment| {
                moment.game.view(0, moment.sensed, &mut view);
                had_an_effect |= view.units[0].shield + view.units[0].fast_reload > 0.0;
                at_it = moment.game.shooting(1);
            });
            (wins, shielded) =
                (wins + u32::from(report.winner == Some(0)), shielded + u32::from(had_an_effect));
            (shots, hits) = (shots + at_it.shots, hits + at_it.hits);
        }
        println!(
            "{name} beats {rival} in {wins} of 200, is hit by {hits} of {shots}, and gets an effect in {shielded}"
        );
        (wins, hits as f64 / shots as f64, shielded)
    };
    let (scavenger, dodger) = (against("scavenger", "hunter"), against("dodger", "hunter"));
    assert!(scavenger.0 > 120 && scavenger.1 < dodger.1 - 0.1 && scavenger.2 > dodger.2 * 3 / 2);
    assert!(against("scavenger", "dodger").0 > 120);
}

#[test]
fn an_environment_that_reports_no_bodies_is_an_error() {
    let made = Match::new(Duel::standard().unwrap(), crate::replay::Playback::default(), 1);
    let error = made.err().unwrap().to_string();
    assert!(error.starts_with("a step reports 0 bodies, and the match has "), "{error}");
}
