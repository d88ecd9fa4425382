//! Tests the scoring of `fish-grab` and `fish-holes`, and the change from one period to the next.
//!
//! In `fish-grab`, bodies 0 to 3 are the fish, 4 to 12 the balls, and 13 and 14 the moving bars.
//! Body 8 is the ball that is worth 3.
//!
//! In `fish-grab`, a team scores the balls in its pocket, which is a U-shaped enclosure. In
//! `fish-holes`, a team pushes one ball through three gaps and into a goal, which makes four
//! stages. A period is a half, or one team's turn.
//!
//! Poses are `[x, y, angle]` in metres and radians, and a tick is 0.1 s.

use super::*;

#[test]
fn grab_begins_with_nine_balls_and_a_bar_in_each_pocket() {
    let mut sim = TestMatch::new("fish-grab", TWO_TEAMS, "");
    assert_eq!(
        sim.view().balls.iter().map(|ball| ball.worth).collect::<Vec<_>>(),
        [1, 1, 1, 1, 3, 1, 1, 1, 1]
    );
    assert!(
        sim.is_at(0, [0.96, 1.135])
            && sim.is_at(3, [2.04, 1.135])
            && sim.is_at(4, [1.38, 0.88])
            && sim.is_at(8, [1.5, 1.0])
    );
    assert!(sim.is_at(13, [0.387, 1.409]) && sim.is_at(14, [2.613, 0.591]));
    assert!(sim.wait(102).is_at(13, [0.387, 0.593]) && sim.is_at(14, [2.613, 1.407]));
    assert!(sim.wait(102).is_at(13, [0.387, 1.409]));
}

#[test]
fn grab_counts_what_lies_wholly_in_a_pocket_now_and_keeps_the_first_halfs_count() {
    let mut sim = TestMatch::new("fish-grab", TWO_TEAMS, "duration: 4");
    assert_eq!(sim.place(8, [0.404, 0.7, 0.0]).wait(1).view().scores, [0, 0]);
    assert_eq!(
        sim.place(8, [0.407, 0.7, 0.0])
            .place(4, [0.45, 0.56, 0.0])
            .place(5, [2.55, 1.2, 0.0])
            .wait(1)
            .view()
            .scores,
        [4, 1]
    );
    assert_eq!(sim.view().values.get("BallsInLeftPocket"), Some(2.0));
    assert_eq!(sim.place(8, [0.2, 0.7, 0.0]).wait(1).view().scores, [1, 1]);
    assert!(
        sim.wait(18).is_at(4, [1.38, 0.88])
            && sim.view().scores == [1, 1]
            && sim.view().target.x > 2.5
    );
    assert_eq!(
        sim.wait(25).place(8, [2.55, 1.2, 0.0]).wait(1).result(),
        Some((Some(0), "sudden-death"))
    );
    assert_eq!(sim.view().scores, [4, 1]);
}

/// Completes a stage of `fish-holes`. The fish in `touching` touch the ball at the right end of the
/// pool, and the ball is then placed just short of the stage's line, and just past it.
fn complete_stage(sim: &mut TestMatch, stage_index: usize, touching: &[usize]) {
    let ball = sim.inner.game().fish.len();
    for fish in touching {
        // The fish swims straight (turn level 7) into the ball at top speed (level 14), and is then
        // moved out of the way.
        sim.place(ball, [2.6, 1.0, 0.0])
            .place(*fish, [2.6, 0.831, FRAC_PI_2])
            .swim(3, &[(*fish, [14, 7])]);
        sim.place(*fish, [1.1 + 0.14 * (*fish % 2) as f64, 1.0, FRAC_PI_2]);
    }
    let [x, y] = [[2.041, 1.8], [1.366, 0.2], [0.691, 1.8], [0.091, 1.0]][stage_index];
    // `ExecutingTaskNo` is the current stage, counted from 1.
    let reported_stage =
        sim.place(ball, [x + 0.002, y, 0.0]).wait(1).view().values.get("ExecutingTaskNo");
    assert_eq!(reported_stage, Some(stage_index as f64 + 1.0));
    sim.place(ball, [x, y, 0.0]).wait(1);
}

#[test]
fn a_stage_of_holes_scores_only_if_both_fish_touched_the_ball_during_it() {
    let mut sim = TestMatch::new("fish-holes", ONE_TEAM, "");
    assert!(
        sim.is_at(0, [0.495, 1.28]) && sim.is_at(1, [0.495, 1.73]) && sim.is_at(2, [2.65, 1.0])
    );
    for (stage_index, (touching, score)) in
        [(&[0, 1][..], 1), (&[1], 1), (&[0], 1), (&[1, 0], 2)].into_iter().enumerate()
    {
        assert_eq!(sim.result(), None);
        complete_stage(&mut sim, stage_index, touching);
        assert_eq!(sim.view().scores[0], score);
    }
    let flag = |fish, stage| {
        sim.view().values.get(&format!("IsCollidedBallAndFish{fish}AtStage{stage}")).unwrap()
    };
    assert_eq!(
        [1, 2, 3, 4].map(|stage| [flag(0, stage), flag(1, stage)]),
        [[1.0, 1.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]]
    );
    assert_eq!(sim.result(), Some((Some(0), "finish")));
    assert_eq!(
        TestMatch::new("fish-holes", ONE_TEAM, "duration: 5").wait(50).result(),
        Some((None, "time"))
    );
}

#[test]
fn the_walls_of_holes_leave_gaps_at_the_top_the_bottom_and_the_top() {
    let game = Fish::standard("fish-holes").unwrap();
    for (wall, [x, y]) in game.layout.obstacles.iter().zip([[2.175, 0.8], [1.5, 1.2], [0.825, 0.8]])
    {
        assert!(wall.pose.position().distance(Vec2::new(x, y)) < 1e-9);
        assert_eq!(wall.shape, Shape::Rectangle { length: 0.15, width: 1.6 });
    }
    assert!(
        TestMatch::new("fish-holes", ONE_TEAM, "balls: [{ x: 2.942, y: 1 }]")
            .wait(5)
            .is_at(2, [2.942, 1.0])
    );
}

#[test]
fn two_teams_take_turns_at_holes_and_the_time_left_breaks_a_tie() {
    let play_turns = |delays: [u32; 2], second_team_touching: &[usize]| {
        let mut sim = TestMatch::new("fish-holes", TWO_TEAMS, "duration: 30");
        assert_eq!(
            // In the first turn, team 0 sees its two fish. Team 1 sees those and its own, which
            // wait.
            [0, 1].map(|team| (
                sim.inner.view(team).fish.len(),
                sim.inner.view(team).own_fish().all(|fish| fish.waiting > 0.0)
            )),
            [(2, false), (4, true)]
        );
        sim.wait(delays[0]);
        (0..4).for_each(|stage_index| complete_stage(&mut sim, stage_index, &[0, 1]));
        assert!(
            sim.wait(1).is_at(2, [0.495, 1.28])
                && sim.is_at(4, [2.65, 1.0])
                && sim.result().is_none()
        );
        sim.wait(delays[1]);
        (0..4).for_each(|stage_index| complete_stage(&mut sim, stage_index, second_team_touching));
        sim.result().unwrap()
    };
    // Each team first idles for its delay, in ticks. The change of turns costs the second team one
    // tick too.
    assert_eq!(play_turns([2, 0], &[2, 3]), (Some(1), "speed"));
    assert_eq!(play_turns([1, 0], &[2, 3]), (None, "time"));
    assert_eq!(play_turns([100, 0], &[2]), (Some(0), "score"));
}

#[test]
fn a_ball_at_a_pockets_wall_counts_in_every_tick_under_a_noisy_profile() {
    // The typical profile gives the simulator a real camera's delays and noise.
    let game = create_game("fish-grab", TWO_TEAMS, "").unwrap();
    let mut sim = TestMatch::with_profile(game, Profile::typical().unwrap(), SEED);
    sim.place(8, [0.4635, 0.6, 0.0]);
    assert!((0..30).all(|_| sim.wait(1).view().scores == [3, 0]));
}

#[test]
fn the_first_view_of_a_half_has_the_new_starts_and_no_body_can_be_dragged_onto_them() {
    let mut sim = TestMatch::new("fish-polo", TWO_TEAMS, "duration: 2");
    let view = sim.place(0, [1.0, 0.3, 0.0]).place(3, [2.0, 0.3, 0.0]).wait(10).view();
    assert!(view.fish[0].motion.pose.x == 2.52 && (view.target.x - 0.075).abs() < 1e-9);
    // Dragging is a user's move of a body in the viewer. It is refused if the spot is taken.
    assert!(!botfield_sim::drag(
        &mut sim.inner,
        Placement { body: 6, pose: Pose::new(2.52, 1.0, 0.0) }
    ));

    let mut turns = TestMatch::new("fish-holes", TWO_TEAMS, "duration: 1");
    assert!(!botfield_sim::drag(
        &mut turns.wait(10).inner,
        Placement { body: 0, pose: Pose::new(1.1, 1.0, FRAC_PI_2) }
    ));
}
