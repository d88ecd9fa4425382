use super::*;

const FAR_FISH: &str = "fish: [{ x: 0.6, y: 1.8 }]";
const BALL: usize = 2;
const BAR: usize = 3;

fn with_bar(ball: &str, bars: &str) -> Bout {
    Bout::new("fish-polo", 2, &format!("{FAR_FISH}\nballs: [{{ {ball} }}]\nmoving: [{bars}]"))
}

#[test]
fn a_moving_obstacle_reverses_on_time_and_nothing_pushes_it() {
    let bar = "{ x: 1, y: 1.8, length: 0.1, width: 0.1, vx: 0.05, spin: 0.1, reverse_every: 40 }";
    let mut bout = with_bar("x: 1.5, y: 1", bar);
    let pose = bout.swim(40, &[(0, [14, 7])]).state(BAR).pose;
    assert!(bout.is_at(BAR, [1.2, 1.8]) && (pose.angle - 0.4).abs() < 1e-9);
    assert!(bout.state(0).pose.y != 1.8, "the fish ran into it");
    bout.put(0, [0.6, 1.0, 0.0]).wait(10);
    let seen = bout.view().moving[0];
    assert_eq!(
        [seen.motion.vx, seen.motion.spin, seen.reverses_in].map(|value| (value * 1e6).round()),
        [-5e4, -1e5, 3e6]
    );
    assert!(bout.wait(30).is_at(BAR, [1.0, 1.8]) && bout.wait(20).is_at(BAR, [1.1, 1.8]));
}

#[test]
fn it_stalls_before_it_crushes_a_ball_and_then_keeps_to_its_timetable() {
    let bar = "{ x: 1.5, y: 0.4, length: 0.4, width: 0.04, vy: -0.1, reverse_every: 37 }";
    let mut bout = with_bar("x: 1.5, y: 0.2", bar);
    assert_near(bout.wait(37).state(BAR).pose.y, 0.136, 0.01);
    assert_near(bout.state(BALL).pose.y, 0.058, 0.001);
    assert!(bout.state(BAR).pose.y > 0.135);
    assert!(bout.wait(17).is_at(BAR, [1.5, 0.2]) && bout.wait(20).is_at(BAR, [1.5, 0.4]));
}

#[test]
fn a_v_carries_a_ball_and_stalls_as_one() {
    let mut bout = Bout::new("fish-polo", 2, "rules: { players: 5 }");
    let (ball, arms) = (10, [11, 12]);
    bout.put(ball, [1.6, 0.6, 0.0]).wait(220);
    assert!(
        bout.state(ball).pose.position().distance(Vec2::new(3.01 + 0.078 / 0.644, 0.525)) < 0.02
    );

    let v = "{ x: 1.5, y: 0.4, length: 0.2, width: 0.04, vy: -0.1, reverse_every: 37 }, { x: 1.8, y: 0.4, length: 0.2, width: 0.04, joined: true }";
    let mut joined = with_bar("x: 1.5, y: 0.2", v);
    assert!(
        joined.wait(36).state(BAR).pose.y == joined.state(BAR + 1).pose.y
            && joined.state(BAR).pose.y > 0.135
    );
    assert_eq!(bout.state(arms[0]).pose.x, bout.state(arms[1]).pose.x);
}

#[test]
fn it_returns_to_its_start_at_a_goal_at_half_time_and_on_a_restart() {
    let bar = "{ x: 1, y: 0.3, length: 0.1, width: 0.1, vx: 0.1, reverse_every: 100 }]\nduration: 10\nobstacles: [";
    let mut bout = with_bar("x: 1.5, y: 1", bar);
    assert!(bout.wait(20).put(BALL, [2.92, 1.0, 0.0]).wait(1).is_at(BAR, [1.21, 0.3]));
    assert!(bout.wait(1).is_at(BAR, [1.01, 0.3]) && bout.wait(28).is_at(BAR, [1.29, 0.3]));
    assert!(bout.wait(5).is_at(BAR, [1.05, 0.3]));
    assert_near(bout.view().moving[0].reverses_in, 9.5, 1e-9);
    bout.0.reset(2).unwrap();
    assert!(bout.wait(3).is_at(BAR, [1.03, 0.3]));
}
