//! Tests how a site's field and obstacles reach students through the profile.

use serde_json::Value;

use crate::support::TestFolder;

/// A site with two obstacles and no camera. Its driver states a timeout of 0.6 s.
const SITE: &str = "version: 1
field: { width: 1.6, height: 1.2 }
speed_cap: 0.3
robots:
  - { name: red, link: 'python:driver.py', pose: 'python:driver.py' }
  - { name: blue, link: 'python:driver.py', pose: 'python:driver.py' }
obstacles:
  - { radius: 0.05, pose: 'python:driver.py' }
  - { radius: 0.07, pose: 'python:driver.py' }
";
/// Its bodies stand still, and it leaves a file behind if it connects to one.
const DRIVER: &str = "class Robot:
    timeout = 0.6
    def __init__(self, name, options):
        open('connected', 'w').close()
    def drive(self, left, right):
        pass
    def pose(self):
        return None
";
/// A strategy that fails at once, with the field and the obstacles that it sees as its message.
const REPORTER: &str = "def move(world):
    raise SystemError(f'sees {world.width} {[it.radius for it in world.obstacles]}')
";

/// Writes `site.yaml` with its driver, and the strategy `reporter.py`.
pub fn write_site(folder: &TestFolder) {
    folder.write("site.yaml", SITE).write("driver.py", DRIVER).write("reporter.py", REPORTER);
}

/// Checks the field's width and the obstacles' radii that a strategy sees in `sim` with `flags`.
#[track_caller]
pub fn assert_practises_on(folder: &TestFolder, flags: &str, expected: &str) {
    let result = folder.run_json(format!("sim reporter.py idle {flags}").trim_end());
    assert!(result.to_string().contains(&format!("sees {expected}")), "{result}");
}

#[test]
fn a_changed_site_is_reported_and_reaches_the_profile_without_driving() {
    let folder = TestFolder::new();
    write_site(&folder);
    folder.write("hall.yaml", "motor: { lag: 0.123 }\nuncertainty: { motor.lag: 0.01 }");
    assert_practises_on(&folder, "--profile hall.yaml", "2.0 [0.1, 0.1, 0.1, 0.1]");
    let refresh = "calibrate profile --site site.yaml --out hall.yaml";
    folder.run_json(refresh);
    assert!(!folder.path("connected").exists());
    assert_practises_on(&folder, "--profile hall.yaml", "1.6 [0.05, 0.07]");
    let text = String::from_utf8(folder.read("hall.yaml")).unwrap();
    assert!(text.contains("lag: 0.123") && text.contains("timeout: 0.6"), "{text}");

    folder.edit("site.yaml", "radius: 0.07", "radius: 0.09");
    let arena = folder.run("arena idle idle --site site.yaml --profile hall.yaml --wait 0.01");
    arena.assert_stderr_has("the profile differs from the site in: obstacles\n");
    arena.assert_stderr_has(refresh);
    assert_eq!(folder.run_json(refresh)["changed"], "obstacles");
    assert_eq!(folder.run_json(refresh)["changed"], Value::Null);
    assert_practises_on(&folder, "--profile hall.yaml", "1.6 [0.05, 0.09]");
    folder.assert_refuses("calibrate profile --site site.yaml --out site.yaml", &["not a profile"]);
}

#[test]
fn a_profiles_site_overrides_the_settings_and_says_so() {
    let folder = TestFolder::new();
    write_site(&folder);
    folder.write("hall.yaml", "site: { width: 1.6, height: 1.2, obstacle_radii: [0.05] }");
    folder.write("rules.yaml", "field: { width: 3, height: 1.2 }\nobstacles: { count: 6 }");
    let flags = "--profile hall.yaml --config rules.yaml";
    assert_practises_on(&folder, flags, "1.6 [0.05]");
    let output = folder.run(&format!("sim idle idle --duration 0.1 {flags}"));
    output.assert_stderr_has("these settings: field.width, obstacles.count.");

    for (site, expected) in [
        ("width: 0.2, height: 0.2", "a field of 0.2 × 0.2 m with 0 obstacles"),
        ("width: 1600, height: 1", "site.width: 1600 is out of range"),
        ("width: 2, height: 1, obstacle_radii: [50]", "site.obstacle_radii[0]: 50 is out of range"),
    ] {
        folder.write("hall.yaml", format!("site: {{ {site} }}"));
        folder.assert_refuses("sim idle idle --profile hall.yaml", &[expected]);
    }
}
