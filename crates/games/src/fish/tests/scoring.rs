use super::*;

#[test]
fn grab_begins_with_nine_balls_and_a_bar_in_each_pocket() {
    let mut bout = Bout::new("fish-grab", 2, "");
    assert_eq!(
        bout.view().balls.iter().map(|ball| ball.worth).collect::<Vec<_>>(),
        [1, 1, 1, 1, 3, 1, 1, 1, 1]
    );
    assert!(
        bout.is_at(0, [0.96, 1.135])
            && bout.is_at(3, [2.04, 1.135])
            && bout.is_at(4, [1.38, 0.88])
            && bout.is_at(8, [1.5, 1.0])
    );
    assert!(bout.is_at(13, [0.387, 1.409]) && bout.is_at(14, [2.613, 0.591]));
    assert!(bout.wait(102).is_at(13, [0.387, 0.593]) && bout.is_at(14, [2.613, 1.407]));
    assert!(bout.wait(102).is_at(13, [0.387, 1.409]));
}

#[test]
fn grab_counts_what_lies_wholly_in_a_pocket_now_and_keeps_the_first_halfs_count() {
    let mut bout = Bout::new("fish-grab", 2, "duration: 4");
    assert_eq!(bout.put(8, [0.404, 0.7, 0.0]).wait(1).view().scores, [0, 0]);
    assert_eq!(
        bout.put(8, [0.407, 0.7, 0.0])
            .put(4, [0.45, 0.56, 0.0])
            .put(5, [2.55, 1.2, 0.0])
            .wait(1)
            .view()
            .scores,
        [4, 1]
    );
    assert_eq!(bout.view().values.get("BallsInLeftPocket"), Some(2.0));
    assert_eq!(bout.put(8, [0.2, 0.7, 0.0]).wait(1).view().scores, [1, 1]);
    assert!(
        bout.wait(18).is_at(4, [1.38, 0.88])
            && bout.view().scores == [1, 1]
            && bout.view().target.x > 2.5
    );
    assert_eq!(
        bout.wait(25).put(8, [2.55, 1.2, 0.0]).wait(1).ended(),
        Some((Some(0), "sudden-death"))
    );
    assert_eq!(bout.view().scores, [4, 1]);
}

/// Lets these fish touch the ball in the right end, and puts it where a stage has just ended.
fn stage(bout: &mut Bout, number: usize, helpers: &[usize]) {
    let ball = bout.0.game().athletes.len();
    for fish in helpers {
        bout.put(ball, [2.6, 1.0, 0.0])
            .put(*fish, [2.6, 0.831, FRAC_PI_2])
            .swim(3, &[(*fish, [14, 7])]);
        bout.put(*fish, [1.1 + 0.14 * (*fish % 2) as f64, 1.0, FRAC_PI_2]);
    }
    let [x, y] = [[2.041, 1.8], [1.366, 0.2], [0.691, 1.8], [0.091, 1.0]][number];
    let before = bout.put(ball, [x + 0.002, y, 0.0]).wait(1).view().values.get("ExecutingTaskNo");
    assert_eq!(before, Some(number as f64 + 1.0));
    bout.put(ball, [x, y, 0.0]).wait(1);
}

#[test]
fn a_stage_of_holes_scores_only_if_both_fish_touched_the_ball_during_it() {
    let mut bout = Bout::new("fish-holes", 1, "");
    assert!(
        bout.is_at(0, [0.495, 1.28]) && bout.is_at(1, [0.495, 1.73]) && bout.is_at(2, [2.65, 1.0])
    );
    for (number, (helpers, score)) in
        [(&[0, 1][..], 1), (&[1], 1), (&[0], 1), (&[1, 0], 2)].into_iter().enumerate()
    {
        assert_eq!(bout.ended(), None);
        stage(&mut bout, number, helpers);
        assert_eq!(bout.view().scores[0], score);
    }
    let flag = |fish, stage| {
        bout.view().values.get(&format!("IsCollidedBallAndFish{fish}AtStage{stage}")).unwrap()
    };
    assert_eq!(
        [1, 2, 3, 4].map(|stage| [flag(0, stage), flag(1, stage)]),
        [[1.0, 1.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]]
    );
    assert_eq!(bout.ended(), Some((Some(0), "finish")));
    assert_eq!(Bout::new("fish-holes", 1, "duration: 5").wait(50).ended(), Some((None, "time")));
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
        Bout::new("fish-holes", 1, "balls: [{ x: 2.942, y: 1 }]").wait(5).is_at(2, [2.942, 1.0])
    );
}

#[test]
fn two_teams_take_turns_at_holes_and_the_time_left_breaks_a_tie() {
    let result = |delays: [u32; 2], second: &[usize]| {
        let mut bout = Bout::new("fish-holes", 2, "duration: 30");
        assert_eq!(
            [0, 1].map(|team| (
                bout.0.view(team).fish.len(),
                bout.0.view(team).own().all(|fish| fish.waiting > 0.0)
            )),
            [(2, false), (4, true)]
        );
        bout.wait(delays[0]);
        (0..4).for_each(|number| stage(&mut bout, number, &[0, 1]));
        assert!(
            bout.wait(1).is_at(2, [0.495, 1.28])
                && bout.is_at(4, [2.65, 1.0])
                && bout.ended().is_none()
        );
        bout.wait(delays[1]);
        (0..4).for_each(|number| stage(&mut bout, number, second));
        bout.ended().unwrap()
    };
    assert_eq!(result([2, 0], &[2, 3]), (Some(1), "speed"));
    assert_eq!(result([1, 0], &[2, 3]), (None, "time"));
    assert_eq!(result([100, 0], &[2]), (Some(0), "score"));
}

#[test]
fn a_ball_at_a_pockets_wall_counts_in_every_tick_under_a_noisy_profile() {
    let simulator = Simulator::new(Profile::typical().unwrap());
    let mut bout = Bout(Match::new(game("fish-grab", 2, "").unwrap(), simulator, 1).unwrap());
    bout.put(8, [0.4635, 0.6, 0.0]);
    assert!((0..30).all(|_| bout.wait(1).view().scores == [3, 0]));
}

#[test]
fn the_first_view_of_a_half_has_the_new_starts_and_a_drag_respects_them() {
    let mut bout = Bout::new("fish-polo", 2, "duration: 2");
    let view = bout.put(0, [1.0, 0.3, 0.0]).put(3, [2.0, 0.3, 0.0]).wait(10).view();
    assert!(view.fish[0].motion.pose.x == 2.52 && (view.target.x - 0.075).abs() < 1e-9);
    assert!(!botfield_sim::drag(
        &mut bout.0,
        Placement { body: 6, pose: Pose::new(2.52, 1.0, 0.0) }
    ));

    let mut turns = Bout::new("fish-holes", 2, "duration: 1");
    assert!(!botfield_sim::drag(
        &mut turns.wait(10).0,
        Placement { body: 0, pose: Pose::new(1.1, 1.0, FRAC_PI_2) }
    ));
}
