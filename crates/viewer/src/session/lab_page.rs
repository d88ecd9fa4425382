//! Serves the live page of a lab, in which a script commands the robots and no strategy plays.

use std::net::SocketAddr;

use botfield_core::{OperatorControls, Result};
use botfield_runtime::replay::ReplayHeader;

use super::announcement::print_urls_and_open_browser;
use crate::live::{KeyboardControls, LivePage, OperatorConsole, SimulatorConsole};

/// What a lab's page controls.
pub enum LabControls {
    /// The pause button and the dragging of bodies, in the simulator.
    Simulator(OperatorControls),
    /// The operator's page of an arena.
    Arena(OperatorConsole),
}

/// Serves the pages at `address` or at the default one, and prints their URLs. If `watch` is set,
/// it also opens a browser. The caller must tell the page of each step.
pub fn serve_lab_page(
    address: Option<SocketAddr>,
    header: &ReplayHeader,
    controls: LabControls,
    watch: bool,
) -> Result<LivePage> {
    let (console, simulator_console) = match controls {
        LabControls::Arena(console) => (Some(console), None),
        LabControls::Simulator(operator_controls) => {
            (None, Some(SimulatorConsole::new(operator_controls)?))
        }
    };
    let keyboards = KeyboardControls {
        keyboards: Vec::new(),
        has_fog: false,
        spectator_token: None,
        keys_help: "",
    };
    let mut page =
        LivePage::serve(address, header, console.clone(), simulator_console, keyboards.clone())?;
    // A script has no rival from whom its drawings must be kept.
    page.shows_drawings = true;
    print_urls_and_open_browser(&page, &keyboards, console.as_ref(), watch);
    Ok(page)
}
