//! Checks the hits that the referee awards against the true poses of the simulator and of the rig
//! (the virtual hardware). `BOTFIELD_HIT_MATCHES` multiplies the matches that each strategy plays.

use std::collections::VecDeque;

use botfield_control::Profile;
use botfield_core::samples::TICK;
use botfield_core::{Game, IEnvironment, Match, Playable, Pose, Status, Vec2};
use botfield_games::duel::{Action, CLASSIC, Duel, UnitAction};
use botfield_sim::Simulator;

use super::faulty_camera::CameraMode;
use super::harness::{
    DuelBuilder, TICKS_PER_SECOND, duel, idle_for, rendered_duel, run_count, wait_for,
};
use super::players::ManualPlayers;

const SHOOTERS: [&str; 8] =
    ["random", "naive", "hunter", "dodger", "ambusher", "scavenger", "flick", "sweep"];
const ENDLESS: &str = "robot: { health: 1000000 }\nduration: 600\n";
const ROBOT_RADIUS: f64 = 0.09;
const OBSTACLE_RADIUS: f64 = 0.06;
/// A shot is followed for a little more than the field's diagonal.
const MAX_RANGE_MM: u32 = 2300;
/// The ticks in which a flying shot covers that range.
const MAX_FLIGHT_TICKS: usize = 80;
/// The standard duel has two robots and four obstacles.
const BODY_COUNT: usize = 6;
/// The settings for shots that hit at once, which is the default, and for shots that take time.
const BEAMS_AND_FLYING_SHOTS: [&str; 2] = ["", "gun: { shot_speed: 1.5 }"];

/// The referee's decisions, compared with the ground truth.
#[derive(Debug, Clone, Copy, Default)]
struct HitCounts {
    awarded: u32,
    /// The awarded hits that truly missed by over 1 cm.
    false_hits: u32,
    /// The shots that truly passed at least 2 cm inside the target.
    clear_shots: u32,
    /// The clear shots that weren't awarded.
    denied_shots: u32,
}

impl HitCounts {
    /// Whether under 2% of awarded hits are false, and at most 5% of clear shots are denied.
    fn is_accurate(self) -> bool {
        self.false_hits * 50 < self.awarded.max(1) && self.denied_shots * 20 <= self.clear_shots
    }

    fn add(&mut self, other: Self) {
        self.awarded += other.awarded;
        self.false_hits += other.false_hits;
        self.clear_shots += other.clear_shots;
        self.denied_shots += other.denied_shots;
    }
}

/// Whether the first robot's shot hits the second, if that is larger by `margin` and the obstacles
/// are smaller by it. `truth` has every body's pose in each tick since the shot left. A `speed` of
/// 0 means a beam. The shot advances a millimetre at a time, with none of the referee's geometry.
fn truly_hits(speed: f64, truth: &[Vec<Pose>], margin: f64) -> bool {
    let from = truth[0][0];
    let heading = Vec2::from_angle(truth[0][0].angle);
    for metres in (0..MAX_RANGE_MM).map(|millimetres| f64::from(millimetres) / 1000.0) {
        let point = from.position() + heading * (ROBOT_RADIUS + metres);
        let poses = &truth[if speed > 0.0 { (metres / speed / TICK) as usize } else { 0 }];
        let is_within = |pose: &Pose, radius: f64| pose.position().distance(point) < radius;
        if is_within(&poses[1], ROBOT_RADIUS + margin) {
            return true;
        } else if poses[2..].iter().any(|pose| is_within(pose, OBSTACLE_RADIUS - margin)) {
            return false;
        }
    }
    false
}

/// Plays the strategy `name` against a rival, and counts how its shots were judged. `poses_at`
/// gives the true poses at a moment within the last step.
fn play<E: IEnvironment>(
    mut duel: Match<Duel, E>,
    name: &str,
    seconds: f64,
    mut poses_at: impl FnMut(&mut E, f64) -> Vec<Pose>,
) -> HitCounts {
    let rival = ["dodger", "hunter", "idle"][duel.setup().seed as usize % 3];
    let mut players = ManualPlayers::new([name, rival], &duel);
    let delay = Profile::typical().unwrap().discretised(TICK).command.delay;
    let mut shot_times = VecDeque::new();
    let mut truth = Vec::new();
    let mut shots = Vec::new();
    for _ in 0..(seconds * TICKS_PER_SECOND) as u32 {
        assert_eq!(duel.sensed().status, Status::Ready, "{name}, seed {}", duel.setup().seed);
        // A shot leaves when its tick's commands take effect.
        shot_times.push_back(duel.sensed().time + delay);
        // A shot is judged only once the camera's delayed pictures have caught up with it.
        let waiting = duel.game().unjudged_shots();
        let hits = duel.game().shot_statistics(0).hits;
        players.step(&mut duel);
        let now = duel.sensed().time;
        let due = shot_times.pop_front_if(|time| *time <= now);
        let poses = poses_at(duel.environment_mut(), due.unwrap_or(now));
        truth.extend(due.map(|_| poses));
        let still_waiting = duel.game().unjudged_shots();
        let judged = waiting
            .into_iter()
            .filter(|shot @ (shooter, _)| *shooter == 0 && !still_waiting.contains(shot));
        shots.extend(
            judged.map(|(_, tick)| (tick as usize, duel.game().shot_statistics(0).hits > hits)),
        );
    }
    let mut counts = HitCounts::default();
    let rules = serde_json::to_value(duel.game().settings()).unwrap();
    let speed = rules["gun"]["shot_speed"].as_f64().unwrap();
    let flight_ticks = if speed > 0.0 { MAX_FLIGHT_TICKS } else { 0 };
    for (tick, is_awarded) in
        shots.into_iter().filter(|(tick, _)| tick + flight_ticks < truth.len())
    {
        let [is_near, is_clear] =
            [0.01, -0.02].map(|margin| truly_hits(speed, &truth[tick..], margin));
        counts.add(HitCounts {
            awarded: is_awarded.into(),
            false_hits: (is_awarded && !is_near).into(),
            clear_shots: is_clear.into(),
            denied_shots: (is_clear && !is_awarded).into(),
        });
    }
    counts
}

fn play_in_simulator(name: &str, settings: &str, seed: u64) -> HitCounts {
    let game = CLASSIC.with_settings(2, settings).unwrap();
    let duel = Match::new(game, Simulator::new(Profile::typical().unwrap()), seed).unwrap();
    let mut before: Vec<Pose> = duel.setup().bodies.iter().map(|body| body.start).collect();
    play(duel, name, 40.0, |simulator, time| {
        let tick_fraction = (time / TICK).fract();
        let blend = |(body, before): (usize, &mut Pose)| {
            std::mem::replace(before, simulator.true_pose(body)).interpolate(*before, tick_fraction)
        };
        before.iter_mut().enumerate().map(blend).collect()
    })
}

fn play_on_rig(build: DuelBuilder, name: &str, settings: &str, seed: u64) -> HitCounts {
    let (game, world) = build(settings, seed);
    let mut duel = world.start_match(game, seed);
    let plant = world.state.borrow().plant.clone();
    wait_for(&mut duel, 4.0, |status| *status == Status::Ready);
    play(duel, name, 15.0, |_, time| {
        (0..BODY_COUNT).map(|body| plant.lock().pose_at(body, time)).collect()
    })
}

/// Checks that every strategy's counts are accurate, and returns their sum.
fn assert_accurate(
    matches: u64,
    guns: &[&str],
    play: fn(&str, &str, u64) -> HitCounts,
) -> HitCounts {
    let mut all = HitCounts::default();
    let mut inaccurate = Vec::new();
    for (gun, name) in guns.iter().flat_map(|gun| SHOOTERS.map(|name| (gun, name))) {
        let mut counts = HitCounts::default();
        (0..matches).for_each(|seed| counts.add(play(name, &format!("{ENDLESS}{gun}"), seed)));
        println!("{name} {gun}: {counts:?}");
        inaccurate.extend((!counts.is_accurate()).then_some((name, gun)));
        all.add(counts);
    }
    assert!(inaccurate.is_empty(), "{inaccurate:?}");
    all
}

#[test]
fn awarded_hits_are_true_in_the_simulator() {
    let all = assert_accurate(
        30 * run_count("BOTFIELD_HIT_MATCHES", 1),
        &BEAMS_AND_FLYING_SHOTS,
        play_in_simulator,
    );
    assert!(all.awarded > 3000 && all.clear_shots > 2500, "{all:?}");
}

#[test]
fn awarded_hits_are_true_on_the_rig() {
    let matches = 3 * run_count("BOTFIELD_HIT_MATCHES", 1);
    let all = assert_accurate(matches, &BEAMS_AND_FLYING_SHOTS, |name, gun, seed| {
        play_on_rig(duel, name, gun, seed)
    });
    assert!(all.awarded > 100 && all.clear_shots > 70, "{all:?}");
}

#[test]
fn a_shot_that_no_picture_shows_does_nothing() {
    let facing =
        "obstacles: { count: 0 }\nstarts: { units: [{ x: 0.5, y: 0.5 }, { x: 1, y: 0.5 }] }";
    for (mode, hits) in [(CameraMode::Working, 1), (CameraMode::Frozen, 0), (CameraMode::Silent, 0)]
    {
        let (game, world) = duel(facing, 1);
        let mut host = world.start_match(game, 1);
        wait_for(&mut host, 4.0, |status| *status == Status::Ready);
        for tick in 0..100 {
            world.state.borrow_mut().camera.mode =
                if tick < 45 { CameraMode::Working } else { mode };
            let drive = UnitAction::drive(0, [0.4; 2]);
            let gun = UnitAction { start_charging: true, fire: tick == 50, ..drive };
            host.step(&[Action { units: vec![gun] }, Action::default()]).unwrap();
        }
        world.state.borrow_mut().camera.mode = CameraMode::Working;
        assert_eq!(idle_for(&mut host, 5.0), Status::Ready);
        let shooting = host.game().shot_statistics(0);
        assert_eq!((shooting.shots, shooting.hits), (1, hits), "{mode:?}");
    }
}

#[test]
fn awarded_hits_are_true_through_pixels() {
    let matches = run_count("BOTFIELD_HIT_MATCHES", 1);
    let all = assert_accurate(
        matches,
        &BEAMS_AND_FLYING_SHOTS[..matches.min(2) as usize],
        |name, gun, seed| play_on_rig(rendered_duel, name, gun, seed),
    );
    assert!(all.awarded > 10 && all.clear_shots > 10, "{all:?}");
}
