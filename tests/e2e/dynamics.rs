//! Tests `botfield calibrate dynamics`, which fits a profile of the robots' motion to recorded
//! driving.

use serde_json::{Value, json};

use crate::support::TestFolder;

#[track_caller]
fn assert_near(value: &Value, expected: f64, tolerance: f64) {
    assert!(
        (value.as_f64().unwrap() - expected).abs() <= tolerance,
        "{value} is not near {expected}"
    );
}

/// The profile that the simulator plays with, and that the fit must recover.
const TRUE_PROFILE: &str = "command: { delay: 0.06, loss: 0 }\nmotor: { lag: 0.11, dead_band: 0.07 }\ncamera: { delay: 0.04, loss: 0.1 }\n\
    robot: { top_speed: 0.42, wheelbase: 0.15 }\nobstacle: { floor_friction: 0.6 }";

#[test]
fn a_simulated_match_gives_back_its_profile() {
    let folder = TestFolder::new();
    folder.write("hall.yaml", TRUE_PROFILE).write_classic_rules("gun: { damage: 0 }");
    folder.run_json("sim random random --profile hall.yaml --config classic.yaml --replay m.mcap");
    let fitted =
        folder.run_json("calibrate dynamics --log m.mcap --profile typical --out found.yaml");
    for (key, truth, tolerance) in [
        ("delay_s", 0.1, 0.004),
        ("lag_s", 0.11, 0.004),
        ("top_speed", 0.42, 0.006),
        ("wheelbase", 0.15, 0.002),
    ] {
        assert_near(&fitted[key], truth, tolerance);
    }
    for (key, truth, tolerance) in [
        ("motor.dead_band", 0.07, 0.005),
        ("camera.loss", 0.1, 0.02),
        ("camera.delay", 0.04, 0.004),
        ("camera.position_noise", 0.001, 0.0001),
    ] {
        assert_near(&fitted["values"][key][0], truth, tolerance);
    }
    assert_eq!(folder.run_json("sim hunter idle --profile found.yaml")["winner"], 0);
    assert!(String::from_utf8(folder.read("found.html")).unwrap().contains("<svg"));
}

#[test]
fn the_rig_is_measured_and_a_match_on_it_makes_the_profile_surer_and_its_ghosts_keep_up() {
    let folder = TestFolder::new();
    // The seed is fixed because on some rigs the match disagrees with the first fit, which rightly
    // raises the uncertainty.
    let first = folder.run_json("calibrate dynamics --virtual --seed 4 --out hall.yaml");
    assert_eq!((&first["warnings"], first["robots"].as_array().unwrap().len()), (&json!([]), 2));
    folder.write_classic_rules("").run_json(
        "arena random random --virtual --unpaced --config classic.yaml --duration 20 --profile hall.yaml --replay m.mcap",
    );
    let second = folder.run_json("calibrate dynamics --log m.mcap --out hall.yaml");
    for key in ["top_speed", "wheelbase", "lag_s"] {
        assert_near(
            &second[key],
            first[key].as_f64().unwrap(),
            first[key].as_f64().unwrap() * 0.03,
        );
    }
    let uncertainty = |fit: &Value| fit["values"]["robot.wheelbase"][1].as_f64().unwrap();
    assert!(uncertainty(&second) < uncertainty(&first), "{second}");
    let measured = folder.read("hall.yaml");
    folder.write("copy.mcap", folder.read("m.mcap"));
    folder.assert_refuses(
        "calibrate dynamics --log copy.mcap --out hall.yaml",
        &["would count it twice"],
    );
    folder.run_json("sim random random --duration 20 --profile hall.yaml --replay sim.mcap");
    for out in ["hall.yaml", "new.yaml"] {
        let words = "would measure the simulator, and the profile to add to is of the virtual rig";
        folder.assert_refuses(&format!("calibrate dynamics --log sim.mcap --out {out}"), &[words]);
    }
    folder.write("real.yaml", "robot: { top_speed: 0.4 }\nuncertainty: { robot.top_speed: 0.01 }");
    folder
        .assert_refuses("calibrate dynamics --log m.mcap --out real.yaml", &["is of real robots"]);
    assert_eq!(folder.read("hall.yaml"), measured);

    let divergences = |flags: &str| {
        folder.run_json(&format!("replay m.mcap --ghost{flags}"))["ghost"]["partings"]
            .as_array()
            .unwrap()
            .len()
    };
    assert!(
        divergences("") * 3 < divergences(" --profile ideal"),
        "{} and {}",
        divergences(""),
        divergences(" --profile ideal")
    );
}

#[test]
fn no_other_file_is_replaced_and_a_log_with_no_driving_writes_none() {
    let folder = TestFolder::new();
    let rows: String =
        (0..200).map(|row| format!("{},1,1,0,0,0\n", f64::from(row) / 20.0)).collect();
    folder
        .write("still.csv", format!("time,x,y,angle,left,right\n{rows}"))
        .write("notes.html", "mine");
    folder.assert_refuses(
        "calibrate dynamics --log still.csv --out p.yaml",
        &["still.csv: the robot is never driven"],
    );
    folder.assert_refuses(
        "calibrate dynamics --log still.csv --out still.csv",
        &["still.csv exists and is not a profile"],
    );
    folder.assert_refuses(
        "calibrate dynamics --log still.csv --out notes.yaml",
        &["notes.html exists"],
    );
    folder
        .assert_refuses("calibrate dynamics --log notes.html --out p.yaml", &["it has no header"]);
    assert!(!folder.path("p.yaml").exists());
}

const DRIVE_LOG: &str = include_str!("../formats/1/drive.csv");

/// Returns the sample drive log with a new header, and with each column multiplied by its factor.
fn rescaled_log(header: &str, factors: [f64; 6]) -> String {
    let rows = DRIVE_LOG.lines().skip(1).map(|row| {
        let cells = row.split(',').zip(factors);
        let cells = cells.map(|(cell, factor)| {
            cell.parse().map_or(String::new(), |n: f64| (n * factor).to_string())
        });
        cells.collect::<Vec<_>>().join(",") + "\n"
    });
    format!("{header}\n{}", rows.collect::<String>())
}

#[test]
fn a_log_is_read_under_the_usual_headers_and_in_the_units_that_they_state() {
    let degrees = 1_f64.to_degrees();
    for (header, factors, flags) in [
        ("t,x,y,theta,left_vel,right_vel", [1.0; 6], ""),
        ("timestamp,x,y,yaw,left,right", [1.0; 6], ""),
        ("time (s),x (m),y (m),angle (rad),left,right", [1.0; 6], ""),
        (
            "Time [ms],x (cm),y_mm,theta (deg),left speed,right (%)",
            [1e3, 100.0, 1e3, degrees, 1.0, 100.0],
            "",
        ),
        ("time,x,y,Winkel,left,right", [1.0; 6], " --column angle=winkel"),
    ] {
        let fit = TestFolder::new()
            .write("log.csv", rescaled_log(header, factors))
            .run_json(&format!("calibrate dynamics --log log.csv --out p.yaml{flags}"));
        assert_near(&fit["top_speed"], 0.5, 0.005);
        assert_near(&fit["wheelbase"], 0.14, 0.002);
    }
    let folder = TestFolder::new();
    folder.run_json("sim random random --duration 10 --replay m.mcap");
    folder.run_json("replay m.mcap --export match.csv");
    folder
        .write(
            "deg.csv",
            rescaled_log("time,x,y,angle,left,right", [1.0, 1.0, 1.0, degrees, 1.0, 1.0]),
        )
        .write("odd.csv", rescaled_log("time,x,y,Winkel,left,right", [1.0; 6]));
    for (file, words) in
        [("deg", "look like degrees"), ("odd", "--column angle=HEADER"), ("match", "several poses")]
    {
        folder
            .assert_refuses(&format!("calibrate dynamics --log {file}.csv --out p.yaml"), &[words]);
    }
}

#[test]
fn every_profile_that_is_replaced_is_kept_and_no_log_counts_twice() {
    let folder = TestFolder::new();
    let mut profiles = Vec::new();
    for stretch in [1.0, 1.1, 1.2] {
        folder.write(
            "log.csv",
            rescaled_log("time,x,y,angle,left,right", [1.0, stretch, stretch, 1.0, 1.0, 1.0]),
        );
        folder.run_json("calibrate dynamics --log log.csv --out hall.yaml");
        profiles.push(folder.read("hall.yaml"));
    }
    assert_eq!(
        profiles,
        ["hall.old.yaml", "hall.old-2.yaml", "hall.yaml"].map(|name| folder.read(name))
    );
    let saved_again =
        String::from_utf8(folder.read("log.csv")).unwrap().replace(',', ";").replace('\n', "\r\n");
    folder.write("again.csv", saved_again);
    folder.assert_refuses(
        "calibrate dynamics --log again.csv --profile hall.yaml --out hall.yaml",
        &["count it twice"],
    );
}
