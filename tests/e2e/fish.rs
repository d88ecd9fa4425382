//! Tests the robotic fish games through the command: each language's SDK, replays, leagues and
//! errors.

use serde_json::json;

use crate::support::TestFolder;

#[test]
fn one_seed_gives_one_match_of_each_mission_which_its_replay_repeats() {
    let folder = TestFolder::new();
    let missions = [
        ("scripted random --game fish-polo", "05258bbc8fc230b8"),
        ("scripted scripted --game fish-grab", "19e72d7cdbf17016"),
        ("scripted --game fish-holes", "1e139ed8ab282320"),
    ];
    let digests = missions.map(|(mission, _)| {
        let result = folder.run_json(&format!("sim {mission} --duration 90 --replay m.mcap"));
        assert_eq!(folder.run_json("replay m.mcap --verify --export end.png"), result);
        result["digest"].clone()
    });
    assert_eq!(digests, missions.map(|(_, digest)| json!(digest)));
}

#[test]
fn the_three_starters_play_alike_and_only_fish() {
    let folder = TestFolder::new();
    let results =
        [("python", "py"), ("cpp", "cpp"), ("rust", "rs")].map(|(language, extension)| {
            folder.run(&format!("new {language} --game fish-holes")).assert_exit_code(0);
            let wrong_game = folder.run_json(&format!("sim mine.{extension} idle --game duel"));
            assert!(
                wrong_game["teams"][0].to_string().contains("written for `fish`"),
                "{wrong_game}"
            );
            [
                "idle mine.? --game fish-polo --duration 200",
                "mine.? idle --game fish-grab --duration 20",
                "idle mine.? --duration 10",
            ]
            .map(|arguments| folder.run_json(&format!("sim {}", arguments.replace('?', extension))))
        });
    assert!(results[0] == results[1] && results[1] == results[2], "{results:#?}");
    assert_eq!(results[0][0]["winner"], 1);
    let checked = folder.run_json("check mine.cpp --game fish-polo");
    assert!(
        checked["findings"].as_array().unwrap().iter().all(|finding| finding["grade"] == "ok"),
        "{checked}"
    );
}

#[test]
fn every_sdk_reads_the_same_world_and_is_told_of_a_gear_out_of_range() {
    let folder = TestFolder::new();
    folder.write("rules.yaml", "noise: { position: 0, angle: 0 }\nobstacles: [{ x: 1.2, y: 1, radius: 0.05 }]\n\
        balls: [{ x: 2.6, y: 1, worth: 4 }]\nmoving: [{ x: 1.8, y: 1, length: 0.2, width: 0.05, vy: 0.25, reverse_every: 30 }]");
    folder.write("a.py", r#"
def move(w):
    post, bar = w.walls[8], w.moving[0]
    if w.tick == 2:
        print(w.mission, int(post.is_round), *(f"{v:g}" for v in (post.length, bar.y, bar.vy, bar.reverses_in, w.balls[0].worth,
            w.target.x, w.values["ExecutingTaskNo"], w.mine[1].speed, w.mine[1].turn, w.mine[0].turn)))
    w.mine[1].swim(15, 2)
"#);
    folder.write("a.cpp", r#"
#include <cstdio>
#include "Common/Fish.h"
namespace Client::Strategy { struct Player { void Move(GameWorld::Pool::IWorld* w) {
    const auto post = w->Rules().Walls[8]; const auto bar = w->Moving()[0];
    if (w->Tick() == 2) std::printf("%s %d %g %g %g %g %d %g %g %d %d %d\n", w->Rules().Mission.c_str(), post.IsRound, post.Length, bar.Y, bar.VY,
        bar.ReversesIn, w->Balls()[0].Worth, w->Target().X, w->Value("ExecutingTaskNo"), w->Mine()[1].Speed, w->Mine()[1].Turn, w->Mine()[0].Turn);
    w->Swim(w->Mine()[1], 15, 2);
} }; }
"#);
    folder.write("a.rs", r#"
use botfield_strategy::fish::{Strategy, World};
#[derive(Default)]
pub struct Player;
impl Strategy for Player { fn play(&mut self, w: &mut World) {
    let (post, bar, mine) = (w.rules.walls[8], w.moving[0], w.mine());
    if w.tick == 2 { println!("{} {} {} {:.2} {:.2} {:.1} {} {} {} {} {} {}", w.rules.mission, u8::from(post.is_round), post.length, bar.y, bar.vy,
        bar.reverses_in, w.balls[0].worth, w.target.x, w.value("ExecutingTaskNo").unwrap(), mine[1].speed, mine[1].turn, mine[0].turn); }
    w.swim(mine[1], 15, 2);
} }
"#);
    for file in ["a.py", "a.cpp", "a.rs"] {
        let output = folder
            .run(&format!("sim {file} --game fish-holes --config rules.yaml --duration 1"))
            .assert_exit_code(0);
        output.assert_stderr_has("fish-holes 1 0.1 1.05 0.25 2.8 4 0.075 1 14 2 7");
        output.assert_stderr_has("a gear is out of range or no whole number, so the nearest is used: give whole numbers from 0 to 14");
    }
}

#[test]
fn a_league_ranks_teams_at_a_mission_for_one() {
    let table = TestFolder::new().run_json("league idle scripted --game fish-holes --matches 2");
    assert_eq!(
        (&table["standings"][0]["name"], &table["standings"][0]["wins"]),
        (&json!("scripted"), &json!(2))
    );
}

#[test]
fn what_needs_a_floor_says_that_fish_are_only_simulated() {
    let folder = TestFolder::new();
    folder.assert_refuses(
        "check scripted --game fish-grab --profile typical",
        &["`fish-grab` is only simulated"],
    );
    if cfg!(feature = "vision") {
        folder.assert_refuses(
            "arena idle idle --game fish-polo --virtual",
            &["only simulated", "botfield sim"],
        );
    }
    folder.write("rules.yaml", "duration: 5\nballs: [{ x: 0.5, y: 1 }]");
    folder.assert_refuses(
        "sim idle idle --game fish-polo --config rules.yaml",
        &["rules.yaml:2", "overlaps"],
    );
}
