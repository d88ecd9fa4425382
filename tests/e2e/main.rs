//! End-to-end tests of the `botfield` command. They form one binary, with a module for each area,
//! because each test binary is linked separately.

#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod compare;
#[cfg(target_os = "linux")]
mod contest;
mod crate_dependencies;
mod debugging;
mod duel;
mod exports;
mod fish;
mod folders;
mod formats;
mod general_view;

mod helpers;
mod league;
mod learning;
mod library;
mod mistakes;
mod named_games;
mod overwriting;
mod parameters;
mod physics;
#[cfg(target_os = "linux")]
mod platform_quirks;
mod probe;
#[path = "../../benches/rapier_scene.rs"]
mod rapier_scene;
mod referee;
mod remote;
mod replay;
mod robomaster;
mod robot_kinds;
mod robustness;
mod sdks;
mod sim;
mod site_in_profile;
mod statistics;
mod stock_games;
mod strategies;
mod support;
#[cfg(target_os = "linux")]
mod verdicts;

#[cfg(feature = "vision")]
mod ball_tracking;
#[cfg(feature = "vision")]
mod calibration;
#[cfg(feature = "vision")]
mod dynamics;
#[cfg(feature = "vision")]
mod fake_camera;
#[cfg(feature = "vision")]
mod fake_robot;
#[cfg(feature = "vision")]
mod fake_site;
#[cfg(feature = "vision")]
mod lens_files;
#[cfg(feature = "vision")]
mod markers;
#[cfg(feature = "vision")]
mod recordings;
#[cfg(feature = "vision")]
mod reference;
#[cfg(feature = "vision")]
mod rig;
#[cfg(all(feature = "vision", target_os = "linux"))]
mod robots;
#[cfg(all(feature = "vision", unix))]
mod setting_up;
#[cfg(feature = "vision")]
mod site;
#[cfg(feature = "vision")]
#[path = "../../benches/stock_opencv.rs"]
#[allow(dead_code, reason = "the benchmark uses the rest of it")]
mod stock_opencv;
#[cfg(all(feature = "vision", target_os = "linux"))]
mod uno;
#[cfg(all(feature = "vision", target_os = "linux"))]
mod v4l2_camera;
