//! Tests of the rules that the classic duel lacks: the zone, the damage's curves, the tie-break and
//! walls. A hit takes up to 10, and the zone drains 2 a second and moves every 4 s.

use botfield_core::{ObservationKind, Vec2};

use super::*;

/// Keeps the zone out of a test of the gun.
const NO_ZONE: &str = "zone: { period: 0 }\n";

impl Fixture {
    fn standard(teams: usize, yaml: &str) -> Self {
        Self::of(DEFINITION.with_settings(teams, yaml).unwrap())
    }

    fn put(&mut self, unit: usize, x: f64, y: f64) {
        self.sensed.bodies[unit] = BodyState::at_rest(Pose::new(x, y, PI));
    }

    fn zone(&self) -> ZoneView {
        let mut view = View::default();
        self.duel.view(0, &self.sensed, &mut view);
        view.zone
    }
}

#[test]
fn damage_grows_with_the_square_of_the_charge_and_falls_toward_the_rim() {
    // The beam runs along y = 0.5, and a robot's radius is 0.09 m.
    for (ticks, y, health) in [(100, 0.5, 90), (50, 0.5, 98), (100, 0.545, 93), (100, 0.589, 100)] {
        let mut fixture = Fixture::standard(2, &format!("{FACE_TO_FACE}{NO_ZONE}"));
        fixture.put(1, 1.7, y);
        fixture.play(ticks, &[CHARGE]);
        fixture.play(1, &[FIRE]);
        assert_eq!(fixture.health(), [100, health], "{ticks} ticks at {y}");
        assert_eq!(fixture.duel.stats(0)["hits"], 1);
    }
}

#[test]
fn a_hit_from_the_side_or_from_behind_does_half_the_damage() {
    // At 60° from the front, the damage is halfway between the front's 10 and the side's 5.
    for (degrees, health) in [(0.0, 90), (60.0, 93), (-90.0, 95), (180.0, 95)] {
        let mut fixture = Fixture::standard(2, &format!("{FACE_TO_FACE}{NO_ZONE}"));
        fixture.sensed.bodies[1].pose.angle = PI + f64::to_radians(degrees);
        fixture.play(101, &[CHARGE]);
        assert_eq!(fixture.health(), [100, health], "{degrees}°");
    }
}

#[test]
fn fractions_of_damage_add_up_so_rounding_gains_nothing() {
    let mut fixture = Fixture::standard(2, &format!("{FACE_TO_FACE}{NO_ZONE}"));
    // Each shot does 10 × 0.25², which is 0.625 and would round up.
    for _ in 0..8 {
        fixture.play(25, &[CHARGE]);
        fixture.play(51, &[FIRE]);
    }
    assert_eq!(fixture.health(), [100, 95]);
    let totals = [("cover_seconds", 0), ("damage", 5), ("hits", 8), ("shots", 8)];
    assert_eq!(fixture.duel.stats(0), totals.map(|(name, total)| (name.into(), total)).into());
}

#[test]
fn an_obstacle_hides_a_robot_behind_it_from_every_line_of_fire() {
    let yaml = "obstacles: { count: 1 }\nzone: { period: 0 }\n\
        starts: { units: [{ x: 0.1, y: 0.5 }, { x: 1.9, y: 0.5 }], obstacles: [{ x: 1.7, y: 0.5 }] }";
    for step in -12..=12 {
        let mut fixture = Fixture::standard(2, yaml);
        fixture.sensed.bodies[0].pose.angle = f64::from(step) * 0.005;
        fixture.play(101, &[CHARGE]);
        assert_eq!(fixture.duel.stats(0)["hits"], 0);
    }
}

#[test]
fn the_first_team_in_the_zone_drains_all_others_until_it_leaves() {
    let mut fixture = Fixture::standard(3, "obstacles: { count: 0 }");
    fixture.put(1, 1.201, 0.5);
    fixture.play(25, &[]);
    assert_eq!((fixture.zone().holder, fixture.health()), (None, vec![100; 3]));
    fixture.put(1, 1.199, 0.5);
    fixture.play(25, &[]);
    // A later robot doesn't take the zone, even at its centre.
    fixture.put(2, 1.0, 0.5);
    fixture.play(25, &[]);
    assert_eq!((fixture.zone().holder, fixture.health()), (Some(1), vec![98, 100, 98]));
    fixture.put(1, 1.201, 0.5);
    fixture.play(50, &[]);
    assert_eq!((fixture.zone().holder, fixture.health()), (Some(2), vec![96, 98, 98]));
    assert_eq!(fixture.duel.stats(2)["damage"], 0, "only shots count as damage");
}

#[test]
fn a_free_zone_goes_to_the_nearest_robot_and_in_a_tie_to_none() {
    for (x, holder) in [(1.09, Some(1)), (1.11, Some(0)), (1.1, None)] {
        let mut fixture = Fixture::standard(2, FACE_TO_FACE);
        fixture.put(0, 0.9, 0.5);
        fixture.put(1, x, 0.5);
        fixture.play(1, &[]);
        assert_eq!(fixture.zone().holder, holder);
    }
}

#[test]
fn the_zone_can_kill_and_a_dead_robot_holds_nothing() {
    let mut fixture = Fixture::standard(3, "robot: { health: 2 }\nobstacles: { count: 0 }");
    fixture.put(0, 1.0, 0.5);
    fixture.duel.forfeit(0);
    fixture.play(50, &[]);
    assert_eq!(fixture.health(), [0, 2, 2]);
    fixture.put(2, 1.18, 0.5);
    fixture.play(50, &[]);
    assert_eq!(fixture.duel.outcome(), Some(Outcome::new(Some(2), "kill")));
}

const WALLS: &str = "walls: [{ x: 1, y: 0.5, length: 0.6, width: 0.1, angle: 1.5708 }]\n";

#[test]
fn the_zone_moves_on_time_to_the_place_that_it_announced_clear_of_walls() {
    let mut fixture = Fixture::standard(2, &format!("{WALLS}robot: {{ health: 9999 }}"));
    for _ in 0..25 {
        let zone = fixture.zone();
        let is_at_wall = (zone.x - 1.0).abs() < 0.14 && (zone.y - 0.5).abs() < 0.3;
        assert!(!is_at_wall && (0.2..=1.8).contains(&zone.x) && (0.2..=0.8).contains(&zone.y));
        assert!(zone.position().distance(zone.next.position()) >= 0.6 && zone.time_left == 4.0);
        fixture.play(199, &[]);
        assert_eq!(fixture.zone().position(), zone.position());
        fixture.play(1, &[]);
        assert_eq!(fixture.zone().position(), zone.next.position());
    }
}

#[test]
fn listed_places_are_visited_in_turn() {
    let mut fixture =
        Fixture::standard(2, "zone: { places: [{ x: 0.5, y: 0.2 }, { x: 1.5, y: 0.8 }] }");
    // The seed is 1, and picks the first place.
    for x in [1.5, 0.5, 1.5] {
        assert_eq!((fixture.zone().x, fixture.zone().next.x), (x, 2.0 - x));
        fixture.play(200, &[]);
    }
}

#[test]
fn a_wall_stops_a_beam_and_no_start_touches_it() {
    let mut fixture = Fixture::standard(2, &format!("{FACE_TO_FACE}{NO_ZONE}{WALLS}"));
    fixture.play(101, &[CHARGE]);
    assert_eq!(fixture.health(), [100, 100]);
    assert_near(fixture.duel.units[0].last_impact.unwrap().end.x, 0.95, 1e-4);
    let mut duel = DEFINITION.with_settings(2, WALLS).unwrap();
    for body in (0..50).flat_map(|seed| duel.reset(seed).unwrap().bodies) {
        let outside = (body.start.position() - Vec2::new(1.0, 0.5)).abs() - Vec2::new(0.05, 0.3);
        assert!(outside.max(Vec2::ZERO).length() > body.shape.bounding_radius());
    }
}

#[test]
fn a_level_match_goes_to_the_team_whose_shots_dealt_more() {
    // Team 0 takes 10 with a shot, and team 1 as much by holding the zone for 5 s.
    let zone = "zone: { places: [{ x: 1.7, y: 0.5 }] }\nduration: 5\n";
    for (setting, winner) in [("true", Some(0)), ("false", None)] {
        let mut fixture =
            Fixture::standard(2, &format!("{FACE_TO_FACE}{zone}tie_break: {setting}"));
        fixture.play(250, &[CHARGE]);
        assert_eq!(fixture.health(), [90, 90]);
        assert_eq!(fixture.duel.outcome(), Some(Outcome::new(winner, "time")));
    }
    // Both die in one tick, but team 1's hit only glances.
    let mut fixture =
        Fixture::standard(2, &format!("{FACE_TO_FACE}{NO_ZONE}robot: {{ health: 5 }}"));
    fixture.sensed.bodies[1].pose.angle += 0.03;
    fixture.play(101, &[CHARGE, UnitAction { id: 1, ..CHARGE }]);
    assert_eq!(fixture.health(), [0, 0]);
    assert_eq!(fixture.duel.outcome(), Some(Outcome::new(Some(0), "kill")));
}

#[test]
fn a_learner_sees_the_zone_in_a_vector_of_the_classic_length() {
    let zone = "zone: { places: [{ x: 0.3, y: 0.9 }, { x: 0.4, y: 0.5 }] }";
    let mut fixture = Fixture::standard(2, &format!("{FACE_TO_FACE}{zone}"));
    fixture.play(50, &[]);
    let encoder = |duel: &Duel| duel.observation_encoder(ObservationKind::Vector).unwrap();
    let (length, _) = encoder(&Fixture::new(2, FACE_TO_FACE).duel).shape();
    assert_eq!(encoder(&fixture.duel).shape(), (length, 0));
    let (mut view, mut numbers) = (View::default(), vec![0.0; length]);
    fixture.duel.view(0, &fixture.sensed, &mut view);
    encoder(&fixture.duel).observe(&view, 0, &mut numbers, &mut []);
    // Lengths are fractions of the field's diagonal.
    let [near, far] = [0.1, 0.4].map(|metres| metres / 5.0_f64.sqrt());
    let expected = [1.0, near, 0.0, 0.75, 1.0, 0.0, 0.0, 0.0, 0.0, near, far, 0.0, far];
    for (number, expected) in numbers[length - expected.len()..].iter().zip(expected) {
        assert_near(f64::from(*number), expected, 1e-6);
    }
}

#[test]
fn the_zone_follows_a_slow_robot_and_obstacles_a_crowded_field() {
    let settings = |yaml: &str| DEFINITION.with_settings(2, yaml).unwrap().settings;
    let slow = settings("robot: { top_speed: 0.2 }").zone;
    assert_eq!([slow.period, slow.drain, slow.radius], [10.0, 0.8, 0.2]);
    for (yaml, radius) in [
        ("obstacles: { count: 5 }", 0.1),
        ("obstacles: { count: 12 }", 0.06),
        ("field: { width: 1, height: 0.7 }", 0.06),
        ("obstacles: { count: 6, radius: 0.08 }", 0.08),
    ] {
        assert_eq!(settings(yaml).obstacles.radius, radius, "{yaml}");
    }
    let mut crowd = DEFINITION.with_settings(4, "units_per_team: 3").unwrap();
    assert!((0..10).all(|seed| crowd.reset(seed).is_ok()));
}

#[test]
fn the_first_releases_whole_file_keeps_its_rules_and_a_partial_one_follows_the_defaults() {
    let whole = include_str!("../../../../../tests/formats/1/duel.yaml");
    let settings = |yaml: &str| DEFINITION.with_settings(2, yaml).unwrap().settings;
    assert_eq!(settings(whole), CLASSIC.with_settings(2, "").unwrap().settings);
    assert!(settings(&whole.replace("tick: 0.02", "")).has_zone());
    assert!(settings(&format!("{whole}\ntie_break: true")).has_zone());
}

#[test]
fn a_bad_wall_or_zone_is_named() {
    for (yaml, expected) in [
        ("walls: [{ x: 100, y: 50, length: 1, width: 1 }]", "walls[0]: (100, 50) is off the field"),
        ("walls: [{ x: 1, y: 0.5, length: 0, width: 1 }]", "walls[0].length: 0 is out of range"),
        ("zone: { places: [{ x: 1, y: 2 }] }", "zone.places[0]: (1, 2) is off the field"),
        ("zone: { period: -4 }", "zone.period: -4 is out of range"),
        ("gun: { rim_damage: 2 }", "gun.rim_damage: 2 is out of range"),
    ] {
        let message = DEFINITION.with_settings(2, yaml).unwrap_err().to_string();
        assert!(message.starts_with(&format!("settings.yaml:1: {expected}")), "{message}");
    }
}
