//! Tests of the duel's rules, starting layouts and settings. They run without physics.
//!
//! A unit is one robot, and a pickup is a power-up on the floor. Under the classic rules, which
//! most tests here use, a tick is 0.02 s, the field is 2 × 1 m, and a robot has a radius of 0.09 m
//! and 100 health. A gun charges fully in 100 ticks, fires by itself in the 101st for 40 damage,
//! and reloads for 50.

mod default_rules;
mod rivals;

use std::f64::consts::PI;

use botfield_core::samples::assert_near;
use botfield_core::{Actuation, BodyState, wrap_angle};

use super::*;

/// Settings for two units that aim at each other, with nothing between them.
const FACE_TO_FACE: &str = "starts: { units: [{ x: 0.3, y: 0.5, angle: 0 }, { x: 1.7, y: 0.5, angle: 3.14159 }] }\nobstacles: { count: 0 }\n";
/// Makes unit 0 charge its gun.
const CHARGE: UnitAction =
    UnitAction { id: 0, left: 0.0, right: 0.0, start_charging: true, fire: false };
/// Makes unit 0 fire.
const FIRE: UnitAction = UnitAction { start_charging: false, fire: true, ..CHARGE };

/// A duel without physics, whose bodies stay at their starts.
struct Fixture {
    duel: Duel,
    sensed: Sensed,
    orders: Orders,
}

impl Fixture {
    fn new(teams: usize, yaml: &str) -> Self {
        Self::of(CLASSIC.with_settings(teams, yaml).unwrap())
    }

    fn of(mut duel: Duel) -> Self {
        let bodies =
            duel.reset(1).unwrap().bodies.iter().map(|b| BodyState::at_rest(b.start)).collect();
        Self { duel, sensed: Sensed { bodies, ..Sensed::default() }, orders: Orders::default() }
    }

    /// Creates a face-to-face duel in which `unit` just touches a pickup.
    fn with_pickup(kind: PickupKind, unit: usize) -> Self {
        let mut fixture = Self::new(2, &format!("{FACE_TO_FACE}pickups: {{ period: 600 }}"));
        // The robot's and the pickup's radii add up to 0.13 m.
        let position = fixture.sensed.bodies[unit].pose.position() + botfield_core::Vec2::Y * 0.129;
        fixture.duel.pickups.push(Pickup { kind, position, expiry_tick: 9 });
        fixture
    }

    /// Plays `ticks` ticks, in each of which every team sends all of `unit_actions`.
    fn play(&mut self, ticks: u32, unit_actions: &[UnitAction]) {
        let actions = vec![Action { units: unit_actions.to_vec() }; self.duel.seats.len()];
        for _ in 0..ticks {
            self.orders.commands = vec![Actuation::default(); self.sensed.bodies.len()];
            self.duel.act(&actions, &self.sensed, &mut self.orders);
            self.duel.judge(&self.sensed, &mut self.orders);
        }
    }

    fn health(&self) -> Vec<i32> {
        self.duel.units.iter().map(|unit| unit.health).collect()
    }

    /// Returns the ticks that unit 0's gun has charged, or minus the ticks of reload left.
    fn charge(&self) -> i32 {
        self.duel.units[0].gun.signed_charge()
    }
}

#[test]
fn half_a_charge_deals_half_the_damage() {
    let mut fixture = Fixture::new(2, FACE_TO_FACE);
    fixture.play(50, &[CHARGE]);
    assert_eq!(fixture.charge(), 50);
    fixture.play(1, &[FIRE]);
    assert_eq!(fixture.health(), [100, 80]);
}

#[test]
fn a_full_gun_fires_by_itself_then_reloads_for_a_second_and_cannot_charge_meanwhile() {
    let mut fixture = Fixture::new(2, FACE_TO_FACE);
    fixture.play(100, &[CHARGE]);
    assert_eq!(fixture.health(), [100, 100]);
    fixture.play(1, &[]);
    assert_eq!((fixture.health(), fixture.charge()), (vec![100, 60], -50));
    fixture.play(50, &[CHARGE]);
    assert_eq!(fixture.charge(), 0);
}

#[test]
fn a_flying_shot_takes_its_time_and_can_be_dodged() {
    for (sidestep, health) in [(0.08, 80), (0.1, 100)] {
        let mut fixture = Fixture::new(2, &format!("{FACE_TO_FACE}gun: {{ shot_speed: 1.5 }}"));
        fixture.play(50, &[CHARGE]);
        fixture.play(1, &[FIRE]);
        // From rim to rim it is 1.22 m, which is 40.7 ticks.
        fixture.play(39, &[]);
        let mut view = View::default();
        fixture.duel.view(1, &fixture.sensed, &mut view);
        assert_eq!(
            (fixture.health(), view.shots[0].vx, view.shots[0].damage),
            (vec![100, 100], 1.5, 20)
        );
        // The shot left the rim at x = 0.39, and has flown 40 ticks of 0.03 m.
        assert_near(view.shots[0].x, 0.39 + 1.2, 1e-9);
        fixture.sensed.bodies[1].pose.y += sidestep;
        fixture.play(20, &[]);
        assert_eq!((fixture.health()[1], fixture.duel.flying_shots.len()), (health, 0));
    }
}

#[test]
fn a_projector_draws_a_shot_where_it_will_be_and_never_through_a_robot() {
    let mut fixture = Fixture::new(2, &format!("{FACE_TO_FACE}gun: {{ shot_speed: 1.5 }}"));
    fixture.play(50, &[CHARGE]);
    fixture.play(1, &[FIRE]);
    fixture.play(39, &[]);
    let poses: Vec<_> = fixture.sensed.bodies.iter().map(|body| body.pose).collect();
    // The shot is at x = 1.59, and the target's rim at 1.61. The lines that begin between x = 1 and
    // 1.5 are the shot's trail.
    for (seconds_ahead, tip_x) in [(0.0, 1.59), (0.01, 1.605), (0.1, 1.61)] {
        let mut scene = Scene::default();
        fixture.duel.draw_ahead(&poses, seconds_ahead, &mut scene);
        let tips = scene.marks.iter().filter_map(|mark| match mark.figure {
            botfield_core::Figure::Line { from, to, .. } if from[0] > 1.0 && from[0] < 1.5 => {
                (to[1] == 0.5).then_some(to[0])
            }
            _ => None,
        });
        assert_near(tips.reduce(f64::min).unwrap(), tip_x, 1e-6);
    }
}

#[test]
fn a_collected_pickup_is_an_event_of_its_collector() {
    let mut fixture = Fixture::with_pickup(PickupKind::Shield, 0);
    fixture.play(1, &[]);
    let poses: Vec<_> = fixture.sensed.bodies.iter().map(|body| body.pose).collect();
    let events = fixture.duel.events(None, &poses);
    let told: Vec<_> = events.iter().map(|event| (event.kind, event.team, event.serial)).collect();
    assert_eq!(told, [(botfield_core::EventKind::Pickup, Some(0), 1)]);
}

#[test]
fn a_health_pickup_restores_health_up_to_the_full_amount() {
    for (before, after) in [(50, 75), (90, 100), (0, 0)] {
        let mut fixture = Fixture::with_pickup(PickupKind::Health, 0);
        fixture.duel.units[0].health = before;
        fixture.play(1, &[]);
        assert_eq!(
            (fixture.health()[0], fixture.duel.pickups.len()),
            (after, usize::from(before == 0))
        );
    }
}

#[test]
fn a_shield_stops_one_shot_within_ten_seconds() {
    for (idle_ticks, health) in [(1, [100, 60]), (400, [100, 60]), (401, [60, 20])] {
        let mut fixture = Fixture::with_pickup(PickupKind::Shield, 1);
        fixture.play(idle_ticks, &[]);
        for expected in health {
            fixture.play(151, &[CHARGE]);
            assert_eq!(fixture.health()[1], expected, "after {idle_ticks} ticks");
        }
    }
}

#[test]
fn a_shield_that_is_collected_while_a_hit_waits_to_be_judged_does_not_stop_it() {
    let mut fixture = Fixture::with_pickup(PickupKind::Shield, 1);
    let pickup = fixture.duel.pickups.remove(0);
    // Provisional poses are predictions, so the hit waits until smoothed (confirmed) poses arrive.
    fixture.sensed.poses_are_predicted = true;
    fixture.play(101, &[CHARGE]);
    fixture.duel.pickups.push(pickup);
    fixture.play(5, &[]);
    assert_eq!(fixture.health(), [100, 100]);
    fixture.sensed.smoothed = fixture.sensed.bodies.iter().map(|body| Some(body.pose)).collect();
    fixture.play(1, &[]);
    assert!(
        fixture.health() == [100, 60] && fixture.duel.units[1].shield_until > fixture.duel.tick
    );
}

#[test]
fn a_faster_reload_takes_a_fifth_of_the_time_for_ten_seconds() {
    for (idle_ticks, charge) in [(1, -10), (500, -50)] {
        let mut fixture = Fixture::with_pickup(PickupKind::Reload, 0);
        fixture.play(idle_ticks, &[]);
        fixture.play(101, &[CHARGE]);
        // A negative charge counts the ticks of reload that are left.
        assert_eq!(fixture.charge(), charge);
    }
}

#[test]
fn pickups_spawn_in_opposite_pairs_away_from_robots_and_expire() {
    let mut fixture = Fixture::new(2, "pickups: { period: 5 }");
    let mut kinds = Vec::new();
    for round in 1..=20 {
        fixture.play(250, &[]);
        let [.., first, second] = fixture.duel.pickups[..] else {
            panic!("no pair in round {round}")
        };
        assert_eq!((fixture.duel.pickups.len(), first.kind), (2 * round.min(3), second.kind));
        assert!((first.position + second.position).distance([2.0, 1.0].into()) < 1e-12);
        // A pickup keeps three radii from the two robots, and doesn't touch an obstacle.
        let distances =
            fixture.sensed.bodies.iter().map(|body| body.pose.position().distance(first.position));
        assert!(
            distances
                .enumerate()
                .all(|(body, distance)| distance > if body < 2 { 0.27 } else { 0.1 })
        );
        kinds.push(first.kind);
    }
    assert!(PickupKind::ALL.iter().all(|kind| kinds.contains(kind)));
}

#[test]
fn an_idle_gun_does_not_fire() {
    let mut fixture = Fixture::new(2, FACE_TO_FACE);
    fixture.play(10, &[FIRE]);
    assert_eq!((fixture.health(), fixture.charge()), (vec![100, 100], 0));
}

#[test]
fn the_beam_stops_at_the_first_thing_in_its_way() {
    // The beam runs along y = 0.5, and an obstacle's radius is 0.06 m. Each text is the obstacle's
    // x and y.
    for (obstacle, health) in
        [("1.0, y: 0.559", 100), ("1.0, y: 0.561", 60), ("1.9, y: 0.5", 60), ("0.1, y: 0.5", 60)]
    {
        let yaml = FACE_TO_FACE
            .replace("count: 0", "count: 1")
            .replace("] }", &format!("], obstacles: [{{ x: {obstacle} }}] }}"));
        let mut fixture = Fixture::new(2, &yaml);
        fixture.play(101, &[CHARGE]);
        assert_eq!(fixture.health(), [100, health], "obstacle at {obstacle}");
    }
}

#[test]
fn a_missed_beam_ends_on_the_wall() {
    let mut fixture = Fixture::new(2, &FACE_TO_FACE.replace("1.7, y: 0.5", "1.7, y: 0.6"));
    fixture.play(101, &[CHARGE]);
    assert_eq!(fixture.health(), [100, 100]);
    assert_near(fixture.duel.units[0].last_impact.unwrap().end.x, 2.0, 1e-9);
}

#[test]
fn shots_of_one_tick_kill_each_other_and_that_is_a_draw() {
    let mut fixture = Fixture::new(2, &format!("{FACE_TO_FACE}robot: {{ health: 40 }}"));
    fixture.play(101, &[CHARGE, UnitAction { id: 1, ..CHARGE }]);
    assert_eq!(fixture.duel.outcome(), Some(Outcome { winner: None, reason: "kill" }));
}

/// Settings for two teams of two in a line, all facing right. One full shot kills.
const IN_A_ROW: &str = "units_per_team: 2\nobstacles: { count: 0 }\nrobot: { health: 40 }\n\
    starts: { units: [{ x: 0.2, y: 0.5 }, { x: 0.6, y: 0.5 }, { x: 1.0, y: 0.5 }, { x: 1.4, y: 0.5 }] }\n";

#[test]
fn a_team_mate_blocks_the_beam_and_is_hurt_only_with_friendly_fire() {
    for (setting, health) in [("false", 40), ("true", 0)] {
        let mut fixture =
            Fixture::new(2, &format!("{IN_A_ROW}gun: {{ friendly_fire: {setting} }}"));
        fixture.play(101, &[CHARGE]);
        assert_eq!(fixture.health(), [40, health, 40, 40]);
    }
}

#[test]
fn a_dead_unit_stops_and_stays_as_an_obstacle() {
    let mut fixture = Fixture::new(2, IN_A_ROW);
    fixture.play(300, &[UnitAction { id: 1, ..CHARGE }, UnitAction::drive(2, [1.0, 1.0])]);
    assert_eq!(fixture.health(), [40, 40, 0, 40]);
    assert_eq!(fixture.orders.commands[2].controls, [0.0, 0.0]);
    assert_eq!(fixture.duel.outcome(), None);
}

#[test]
fn a_team_cannot_drive_another_teams_unit() {
    let Fixture { mut duel, sensed, mut orders } = Fixture::new(2, FACE_TO_FACE);
    orders.commands = vec![Actuation::default(); 2];
    let units = [0, 1, 99].map(|id| UnitAction::drive(id, [0.5, 1.0])).to_vec();
    duel.act(&[Action { units }, Action::default()], &sensed, &mut orders);
    assert_eq!(
        [orders.commands[0].controls, orders.commands[1].controls],
        [[0.5, 1.0], [0.0, 0.0]]
    );
}

#[test]
fn when_time_is_up_the_most_health_wins_and_equal_health_draws() {
    for (unit_actions, winner) in [(&[CHARGE][..], Some(0)), (&[], None)] {
        let mut fixture = Fixture::new(2, &format!("{FACE_TO_FACE}duration: 3"));
        fixture.play(149, unit_actions);
        assert_eq!(fixture.duel.outcome(), None);
        fixture.play(1, unit_actions);
        assert_eq!(fixture.duel.outcome(), Some(Outcome { winner, reason: "time" }));
    }
}

#[test]
fn a_team_that_forfeits_is_out_and_the_last_one_wins() {
    let mut fixture = Fixture::new(3, "");
    fixture.duel.forfeit(0);
    assert_eq!(fixture.duel.outcome(), None);
    fixture.duel.forfeit(2);
    assert_eq!(fixture.duel.outcome(), Some(Outcome { winner: Some(1), reason: "forfeit" }));
}

#[test]
fn leds_show_the_team_the_charge_and_hits() {
    let mut fixture = Fixture::new(2, FACE_TO_FACE);
    let leds =
        |fixture: &Fixture| [fixture.orders.commands[0].leds, fixture.orders.commands[1].leds];
    fixture.play(50, &[CHARGE]);
    // From the top, three bits are the team counted from 1, one shows a hit, and four are a bar of
    // the charge.
    assert_eq!(leds(&fixture), [0b0010_0011, 0b0100_0000]);
    fixture.play(1, &[FIRE]);
    assert_eq!(leds(&fixture), [0b0010_0000, 0b0101_0000]);
    fixture.play(25, &[]);
    assert_eq!(leds(&fixture)[1], 0b0100_0000);
}

#[test]
fn random_starts_have_point_symmetry_and_never_overlap() {
    for (teams, per_team, obstacles) in [(2, 1, 4), (2, 4, 5), (4, 1, 4), (4, 2, 2)] {
        let yaml = format!("units_per_team: {per_team}\nobstacles: {{ count: {obstacles} }}");
        let mut duel = DEFINITION.with_settings(teams, &yaml).unwrap();
        for seed in 0..50 {
            let bodies = duel.reset(seed).unwrap().bodies;
            for (index, body) in bodies.iter().enumerate() {
                let Pose { x, y, angle } = body.start;
                let is_mirror_image =
                    |other: &Pose| (other.x + x - 2.0).abs() + (other.y + y - 1.0).abs() < 1e-9;
                let mirror_body =
                    bodies.iter().position(|other| is_mirror_image(&other.start)).unwrap();
                if body.is_driven() {
                    // Teams 0 and 1 mirror each other, and so do 2 and 3.
                    assert_eq!(mirror_body / per_team, (index / per_team) ^ 1);
                    assert_near(
                        wrap_angle(bodies[mirror_body].start.angle - angle).abs(),
                        PI,
                        1e-9,
                    );
                }
                for other in &bodies[..index] {
                    let distance = other.start.position().distance(body.start.position());
                    assert!(
                        distance >= other.shape.bounding_radius() + body.shape.bounding_radius()
                    );
                }
            }
        }
    }
}

/// A profile holds an arena's measured dynamics, and a site file describes its installation.
#[test]
fn the_site_wins_over_the_profile_which_wins_over_the_default() {
    let (mut profile, mut site) = (Physical::default(), Physical::default());
    (profile.robot.top_speed, profile.robot.radius) = (Some(0.3), Some(0.07));
    (site.robot.radius, site.obstacle_radii) = (Some(0.08), Some(vec![0.05]));
    site.speed_cap = Some(2.0);
    let duel = DEFINITION
        .create(2, SettingsSources { measured: &[profile, site], ..SettingsSources::default() })
        .unwrap();
    let robot = duel.settings.robot;
    assert_eq!(robot.speed_cap, 0.6, "a site can only lower the cap");
    assert_eq!((robot.radius, robot.top_speed, robot.mass), (0.08, 0.3, 0.6));
    let radii: Vec<f64> =
        duel.setup.bodies.iter().map(|body| body.shape.bounding_radius()).collect();
    assert_eq!(radii, [0.08, 0.08, 0.05]);
}

#[test]
fn an_error_names_the_bad_setting() {
    let cases = [
        ("robot:\n  radius: 90", "settings.yaml:2: robot.radius: 90 is out of range"),
        (
            "gun:\n  relaod: 1",
            "settings.yaml:2: gun.relaod: there is no such key\n  did you mean `reload`?",
        ),
        ("teams: 3", "settings.yaml:1: teams: 3 teams, but 2 strategies were given"),
        (
            "field: { open_edges: [rigth] }",
            "settings.yaml:1: field.open_edges[0]: `rigth` is not a choice",
        ),
        ("starts: { units: [{ x: 1, y: 0.5 }] }", "settings.yaml:1: starts.units: 1 are listed"),
        (
            "starts:\n  units:\n  - { x: 1, y: 0.5 }\n  - { x: 1.1, y: 0.5 }",
            "settings.yaml:4: starts.units[1]: at (1.1, 0.5)",
        ),
        ("obstacles: { count: 64, radius: 0.2 }", "the robots and obstacles don't fit"),
    ];
    for (yaml, expected) in cases {
        let message = DEFINITION.with_settings(2, yaml).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn defaults_follow_a_slow_or_small_robot_and_what_the_user_sets_stays() {
    let settings = |yaml: &str| PROJECTED.with_settings(2, yaml).unwrap().settings;
    let timing = |yaml: &str| {
        let Settings { duration, gun, pickups, .. } = settings(yaml);
        [duration, gun.full_charge, gun.shot_speed, pickups.radius]
    };
    assert_eq!(timing("robot: { top_speed: 0.31 }"), [120.0, 2.0, 1.5, 0.04]);
    assert_eq!(timing("robot: { top_speed: 0.2 }"), [300.0, 5.0, 0.6, 0.04]);
    assert_eq!(timing("robot: { top_speed: 0.1, radius: 0.018 }"), [120.0, 2.0, 0.3, 0.008]);
    let own = "robot: { top_speed: 0.2 }\nduration: 120\ngun: { shot_speed: 1.5 }";
    assert_eq!(timing(own), [120.0, 5.0, 1.5, 0.04]);
}
