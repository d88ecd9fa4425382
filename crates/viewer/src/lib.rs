//! Shows matches to people: on web pages, on a projector, in exported files and in the Rerun
//! visualiser.
//!
//! There are two entry points. [`session`] plays a match and serves its live pages. [`review`]
//! plays a replay again, to check it, export it or show it. The pages' HTML and scripts are in
//! `resources/web`.

mod browser;
mod comparison_page;
mod csv_writer;
mod event_tracker;
mod live;
mod places;
mod projector;
mod replay_page;
mod replay_site;
#[cfg_attr(not(feature = "rerun"), path = "rerun_logger_stub.rs")]
mod rerun_logger;
pub mod review;
mod robot_roster;
mod scoreboard;
pub mod session;
mod strategy_log;
mod web;

pub use browser::open_browser;
pub use comparison_page::render_comparison;
pub use csv_writer::escape_csv_formula;
pub use live::{LivePage, OperatorConsole};
pub use projector::{CornersPage, ProjectorGeometry, ProjectorPage, ProjectorRenderer};
pub use replay_page::ReplayPageBuilder;
pub use replay_site::{REPLAY_HTML, ReplaySite};
pub use web::{WebServer, html_page, static_file, tokens_match};
