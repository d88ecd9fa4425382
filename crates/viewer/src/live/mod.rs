//! The pages that show a match while it is played, for spectators, keyboard players and the
//! operator.

mod failure_list;
mod keyboard;
mod match_summary;
mod operator_page;
mod page;
mod pause_log;
mod simulator_console;

pub(crate) use keyboard::{KeyboardControls, KeyboardSeat};
pub use operator_page::OperatorConsole;
pub use page::LivePage;
pub(crate) use simulator_console::SimulatorConsole;
