//! Tests how a fish swims in each gear, how its tail beats, and the noise on its pose.
//!
//! `swim(ticks, &[(fish, [speed, turn])])` commands a fish's gears, which are levels from 0 to 14.
//! Turn gear 0 is hard left, 7 is straight and 14 is hard right. A tick is 0.1 s.

use super::*;

/// Each speed gear's speed, in millimetres a second.
const SPEEDS: [f64; 15] =
    [0., 10., 35., 67., 98., 112., 135., 154., 175., 227., 273., 291., 298., 294., 307.];
/// Each turn gear's rate of turn, in radians a second clockwise.
const TURN_RATES: [f64; 15] = [
    -0.394, -0.297, -0.244, -0.192, -0.137, -0.087, -0.052, 0.0, 0.052, 0.087, 0.137, 0.192, 0.244,
    0.297, 0.349,
];
/// Each speed gear's tail frequency, in hertz.
const TAIL_FREQUENCIES: [f64; 15] =
    [0., 0.375, 0.5, 0.625, 0.75, 0.875, 1., 1.125, 1.5, 1.625, 1.75, 1.875, 2., 2.125, 2.125];

/// Starts a match in a pool so large that fish 0 meets nothing.
fn open_water(settings: &str) -> TestMatch {
    let pool = "pool: { width: 20, height: 20 }\nfish: [{ x: 4, y: 6 }]\nduration: 9000";
    TestMatch::new("fish-polo", TWO_TEAMS, &format!("{pool}\n{settings}"))
}

/// Returns the speed of fish 0, in metres a second.
fn speed(sim: &TestMatch) -> f64 {
    Vec2::from(sim.state(0).velocity).length()
}

/// Swims fish 0 in these gears, and returns its joint angles after each tick, in degrees.
fn record_tail(sim: &mut TestMatch, ticks: u32, gears: [u8; 2]) -> Vec<JointAngles> {
    (0..ticks)
        .map(|_| sim.swim(1, &[(0, gears)]).inner.sensed().joints[0].map(f64::to_degrees))
        .collect()
}

#[test]
fn each_pair_of_gears_gives_its_speed_and_turn_rate_with_no_sideslip() {
    for (speed, turn) in (1..15).flat_map(|speed| (0..15).map(move |turn| (speed, turn))) {
        let mut sim = open_water("");
        let from = sim.swim(20, &[(0, [speed, turn])]).state(0).pose;
        let to = sim.swim(1, &[(0, [speed, turn])]).state(0).pose;
        let displacement = to.position() - from.position();
        // The factors convert one tick's motion to millimetres a second, and radians a second.
        assert_near(displacement.length() * 1e4, SPEEDS[usize::from(speed)], 1e-6);
        assert_near(wrap_angle(from.angle - to.angle) * 10.0, TURN_RATES[usize::from(turn)], 1e-9);
        assert_near(from.interpolate(to, 0.5).heading().perp_dot(displacement), 0.0, 1e-9);
    }
}

#[test]
fn a_fish_cannot_turn_below_two_millimetres_a_second() {
    let mut sim = open_water("");
    assert_eq!(sim.swim(30, &[(0, [0, 0])]).state(0).pose, Pose::new(4.0, 6.0, 0.0));
    let slow =
        |speed| format!("gears: {{ speed: [0, {speed}, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1] }}");
    let spins = [0.0019, 0.0021]
        .map(|speed| open_water(&slow(speed)).swim(30, &[(0, [1, 0])]).state(0).spin);
    assert_eq!(spins, [0.0, 0.394]);
}

#[test]
fn speed_and_turn_rise_and_fall_in_the_times_of_their_gears() {
    let mut sim = open_water("");
    // By default a change of gear takes 1 s, so 5 ticks go half of the way.
    assert_near(speed(sim.swim(5, &[(0, [14, 0])])), 0.1535, 1e-9);
    assert_near(sim.state(0).spin, 0.197, 1e-9);
    assert_near(speed(sim.swim(5, &[(0, [14, 0])])), 0.307, 1e-9);
    assert_near(speed(sim.swim(5, &[(0, [3, 5])])), (0.307 + 0.067) / 2.0, 1e-9);
    assert_near(sim.state(0).spin, (0.394 + 0.087) / 2.0, 1e-9);
    assert_near(speed(sim.swim(5, &[(0, [3, 5])])), 0.067, 1e-9);
    // The turn to the left ends after 0.087 / 0.394 s, and that to the right grows for the rest.
    assert_near(sim.swim(5, &[(0, [3, 14])]).state(0).spin, -0.349 * (0.5 - 0.087 / 0.394), 1e-9);

    let times = |time| format!("[{}]", [time; 15].join(", "));
    let mut sim =
        open_water(&format!("gears: {{ speed_rise: {}, speed_fall: {} }}", times("2"), times("4")));
    assert_near(speed(sim.swim(10, &[(0, [14, 7])])), 0.1535, 1e-9);
    assert_near(speed(sim.swim(10, &[(0, [14, 7])]).wait(10)), 0.307 * 0.75, 1e-9);
}

#[test]
fn the_tail_beats_at_its_gears_frequency_bends_with_the_turn_and_lags_toward_its_tip() {
    for gear in 1..15 {
        let tails = record_tail(&mut open_water(""), 850, [gear, 0]).split_off(50);
        // In a hard left turn the first joint swings around about -12 degrees, and rises through
        // that angle once a beat. After 50 ticks to settle, the other 800 are 80 seconds.
        let rises = tails.windows(2).filter(|pair| pair[0][0] < -12.0 && pair[1][0] >= -12.0);
        assert_near(rises.count() as f64, 80.0 * TAIL_FREQUENCIES[usize::from(gear)], 1.0);
    }
    let tails = record_tail(&mut open_water(""), 850, [1, 14]).split_off(50);
    // Each joint has a swing and a full bend, in degrees. Turn gear 14 gives 0.9 of the full bend.
    for (joint, (swing, bend)) in [(14.0, 12.0), (16.0, 24.0), (16.0, 29.0)].into_iter().enumerate()
    {
        let angles = tails.iter().map(|tail| tail[joint]);
        assert_near(angles.clone().sum::<f64>() / 800.0, 0.9 * bend, 0.01);
        assert_near(angles.fold(0.0, f64::max), 0.9 * bend + swing, 0.1);
    }
    let peak_after = |joint: usize, start: usize| {
        (start..).find(|i| tails[*i][joint] > tails[i - 1][joint].max(tails[i + 1][joint])).unwrap()
    };
    // The second and third joints peak some ticks after the first.
    let first = peak_after(0, 1);
    assert!(
        (2..6).contains(&(peak_after(1, first) - first))
            && (6..10).contains(&(peak_after(2, first) - first))
    );
}

#[test]
fn the_tail_never_jumps_at_a_change_of_gear_and_comes_to_rest_straight() {
    let (mut sim, mut random) = (open_water("tick: 0.01"), Random::new(1, "gears"));
    let mut tails = vec![JointAngles::default(); 2];
    for _ in 0..300 {
        let [speed, turn, ticks] = [15, 15, 60].map(|count| random.bits() % count);
        sim.place(1, [16.0, 16.0, 0.0]);
        tails.extend(record_tail(&mut sim, ticks as u32 + 1, [speed as u8, turn as u8]));
    }
    // The fastest beat alone moves the last joint at up to 214 degrees a second, and 2,852 degrees
    // a second squared. The limits below are about half as much again, and the factors convert from
    // ticks of 0.01 s.
    for samples in tails.windows(3) {
        let [a, b, c] = [samples[0][2], samples[1][2], samples[2][2]];
        assert!(
            (c - b).abs() * 1e2 < 300.0 && (c - 2.0 * b + a).abs() * 1e4 < 4500.0,
            "{samples:?}"
        );
    }
    assert!(tails.iter().any(|tail| tail[2] > 35.0) && tails.iter().any(|tail| tail[2] < -35.0));
    assert!(record_tail(&mut sim, 400, [0, 7])[399].iter().all(|angle| angle.abs() < 1e-6));
}

#[test]
fn strategies_see_uniform_noise_and_the_rules_see_none() {
    let mut noisy =
        TestMatch::with_profile(Fish::standard("fish-polo").unwrap(), Profile::ideal(), SEED);
    let mut seen = || noisy.wait(1).view().fish[0].motion.pose;
    // Fish 0 rests at (0.48, 1). Each error is a fraction of the largest that the default noise
    // allows, which is 0.03 m and 5.002 degrees.
    let errors: Vec<_> = (0..2000)
        .map(|_| seen())
        .map(|pose| {
            [(pose.x - 0.48) / 0.03, (pose.y - 1.0) / 0.03, pose.angle.to_degrees() / 5.002]
        })
        .collect();
    for axis in 0..3 {
        let sizes = errors.iter().map(|error| error[axis].abs());
        assert!((0.99..=1.0).contains(&sizes.clone().fold(0.0, f64::max)));
        assert_near(sizes.sum::<f64>() / 2000.0, 0.5, 0.02);
        assert_near(errors.iter().map(|error| error[axis]).sum::<f64>() / 2000.0, 0.0, 0.04);
    }
    assert!(noisy.is_at(0, [0.48, 1.0]));
}

#[test]
fn a_profile_with_delays_leaves_a_gears_speed_unchanged() {
    let game = create_game("fish-polo", TWO_TEAMS, "").unwrap();
    // The typical profile adds a real camera's delays, and `raw` is the pose that it measures.
    // Speed gear 1 covers 0.1 m in the 100 ticks.
    let mut delayed = TestMatch::with_profile(game, Profile::typical().unwrap(), SEED);
    let from = delayed.swim(30, &[(1, [1, 7])]).state(1).raw.x;
    assert_near(delayed.swim(100, &[(1, [1, 7])]).state(1).raw.x - from, 0.1, 0.006);
}
