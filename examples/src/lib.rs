//! A game, a robot driver and a pose source, written as they would be outside botfield.
//!
//! `cargo run -p botfield-examples --bin race -- sim straight idle --game race` runs the game as
//! part of the command. `--bin own_robots` plays it through the arena, on fake robots.

pub mod driver;
pub mod fake_world;
pub mod pose_source;
pub mod race;
