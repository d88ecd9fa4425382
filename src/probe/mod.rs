//! The collision probe: it rams every wall of a map in the simulator, to find where a robot gets
//! through. `docs/probe.md` describes its files and its messages.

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

pub(crate) use agent::run_client;
pub(crate) use course::Ground;
pub(crate) use plan::{Border, Plan, Wishes};
pub(crate) use progress::Resume;
pub(crate) use report::MapReport;
pub(crate) use server::{Server, Terms};
pub(crate) use trial::Trial;
