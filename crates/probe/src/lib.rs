//! The collision probe: it rams every wall of a map in the simulator, to find where a robot gets
//! through. `docs/researcher/probe.md` describes its files and its messages.

mod agent;
mod board;
mod chart;
mod course;
mod lattice;
mod message;
mod necks;
mod outside;
mod picture;
mod plan;
mod progress;
mod rammer;
mod rams;
mod report;
mod results;
mod server;
mod session;
mod targets;
mod trial;
mod watch;
mod wire;

pub use agent::run_client;
pub use course::Ground;
pub use plan::{Border, Plan, Wishes};
pub use progress::Resume;
pub use report::MapReport;
pub use server::{Server, Terms};
pub use trial::Trial;
