//! All the ways to look at a match: pages, the projector, exports and Rerun.

mod admission;
mod animation;
mod controls;
mod corners;
mod live;
mod operator;
mod pause_log;
mod projection;
mod projector_page;
mod replay_page;
#[cfg_attr(not(feature = "rerun"), path = "no_rerun_logger.rs")]
mod rerun_logger;
pub mod review;
mod scoreboard;
mod server;
pub mod session;
mod simulator_console;
mod spreadsheet;
mod terminal;
mod update;
mod viewers;

pub(crate) use animation::Animation;
pub(crate) use controls::{Keyboard, KeyboardControls};
pub use corners::CornersPage;
pub(crate) use live::LivePage;
pub use operator::OperatorConsole;
pub use projection::{Projection, ProjectorGeometry};
pub use projector_page::ProjectorPage;
pub use replay_page::{REPLAY_HTML, ReplayPage, ReplaySite};
pub(crate) use rerun_logger::RerunLogger;
pub use server::{WebServer, file, page};
pub(crate) use simulator_console::SimulatorConsole;
pub(crate) use spreadsheet::Spreadsheet;
pub use spreadsheet::as_text;
pub use terminal::open_browser;
