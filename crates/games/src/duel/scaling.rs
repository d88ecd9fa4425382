//! Scales the duel's defaults to robots that are much smaller or slower than the standard one, and to
//! a crowded field.
//!
//! A slow robot can dodge a shot, or reach a pickup, only if the whole game slows down with it.
//! Each factor is rounded coarsely, so that calibrating the robots seldom changes the rules.

use serde_json::{Value, json};

use super::Settings;

/// A robot counts as small or slow under this fraction of the standard radius, or of the standard
/// speed in radii a second. Hobby robots of the standard kind differ by less, and
/// all play by the same rules.
const THRESHOLD: f64 = 0.6;
/// A field with fewer square metres than this for each obstacle is crowded.
const CROWDED_AREA: f64 = 0.4;
/// The obstacles' radius on a crowded field, in metres. They hide less, but robots can get past.
const CROWDED_RADIUS: f64 = 0.06;

/// Returns as YAML the defaults that suit `actual`, or `None` if `defaults` do.
pub(super) fn scaled_defaults(defaults: &Settings, actual: &Settings) -> Option<String> {
    let mut scaled = scaled_for_robot(defaults, actual);
    let area = actual.field.width * actual.field.height;
    if area < CROWDED_AREA * f64::from(actual.obstacles.count) {
        let radius = defaults.obstacles.radius.min(CROWDED_RADIUS);
        scaled.get_or_insert(json!({}))["obstacles"] = json!({ "radius": radius });
    }
    scaled.map(|scaled| format!("{scaled:#}"))
}

fn scaled_for_robot(defaults: &Settings, actual: &Settings) -> Option<Value> {
    let size_ratio = actual.robot.radius / defaults.robot.radius;
    // To dodge, a robot must drive its own radius, so that is what its speed is measured in.
    let speed_ratio = actual.robot.top_speed / defaults.robot.top_speed / size_ratio;
    // Values that are out of range are reported later, by their own keys.
    if !(size_ratio > 0.0 && speed_ratio > 0.0) || size_ratio.min(speed_ratio) >= THRESHOLD {
        return None;
    }
    let length = if size_ratio < THRESHOLD { (size_ratio * 10.0).ceil() / 10.0 } else { 1.0 };
    let time = ((2.0 / speed_ratio).round() / 2.0).clamp(1.0, 10.0);
    let rounded = |value: f64| (value * 1e3).round() / 1e3;
    let Settings { duration, robot, gun, zone, pickups, .. } = defaults;
    let shot_speed =
        if gun.shot_speed == 0.0 { 0.0 } else { (gun.shot_speed * length / time).max(0.1) };
    Some(json!({
        "duration": duration * time,
        "robot": {
            "wheel_diameter": rounded(robot.wheel_diameter * length),
            "gauge_gap": rounded(robot.gauge_gap * length),
        },
        "gun": {
            "reload": gun.reload * time,
            "full_charge": gun.full_charge * time,
            "shot_speed": rounded(shot_speed),
        },
        "zone": {
            "period": zone.period * time,
            "radius": rounded(zone.radius * length),
            "drain": rounded(zone.drain / time),
        },
        "pickups": {
            "period": pickups.period * time,
            "lifetime": pickups.lifetime * time,
            "effect": pickups.effect * time,
            "radius": rounded(pickups.radius * length).max(0.005),
        },
    }))
}
