//! The collision probe: it rams every wall of a map in the simulator, to find where a robot gets
//! through. `docs/researcher/probe.md` describes its files and its messages.
//!
//! Distances that scale with the robot are given in *robot radii*: multiples of the radius of the
//! circle around it.

mod client;
mod dispatcher;
mod exterior;
mod free_space;
mod gaps;
mod hole_detector;
mod lattice;
mod manoeuvres;
mod map_spec;
mod message;
mod message_stream;
mod picture;
mod plan;
mod progress;
mod rammer;
mod replay_game;
mod report;
mod result_file;
mod server;
mod session;
mod targets;
mod world;

pub use client::run_client;
pub use map_spec::MapSpec;
pub use plan::{Border, PlanOptions, ProbePlan};
pub use progress::Resume;
pub use replay_game::RamReplay;
pub use report::MapReport;
pub use server::{ProbeServer, ServerOptions};
