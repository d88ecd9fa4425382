//! Says where a match's pages are, and opens a browser on them.

use std::time::Duration;

use botfield_runtime::replay::EnvironmentKind;
use tracing::info;

use super::MatchSession;
use crate::browser::open_browser;
use crate::live::{KeyboardControls, LivePage, OperatorConsole};

/// How long a contest's simulated match waits for a page to show it.
const CONTEST_VIEWER_WAIT: Duration = Duration::from_secs(3);
/// How long it then waits for the hall to introduce the teams. An arena has its countdown for that.
const INTRODUCTION: Duration = Duration::from_secs(5);
/// How long a match waits for a browser that has just been opened.
const BROWSER_WAIT: Duration = Duration::from_secs(5);

impl MatchSession<'_> {
    /// Tells the user or the contest where the pages are, and gives a viewer a moment to connect.
    pub(super) fn announce_pages(
        &self,
        page: &mut LivePage,
        mode: EnvironmentKind,
        controls: &KeyboardControls,
        console: Option<&OperatorConsole>,
    ) {
        let Some(server) = self.contest else {
            return print_urls_and_open_browser(page, controls, console, self.watch);
        };
        server.serving(page.port(), console.map(|console| console.token.clone()));
        page.shows_drawings = false;
        page.wait_for_viewer(if mode == EnvironmentKind::Sim {
            CONTEST_VIEWER_WAIT
        } else {
            Duration::ZERO
        });
        if mode == EnvironmentKind::Sim {
            page.wait_while_watched(INTRODUCTION, self.stop);
        }
    }
}

/// Prints the URL of each page. It opens the first keyboard player's page, or else the live page if
/// `watch` is set.
pub(super) fn print_urls_and_open_browser(
    page: &LivePage,
    controls: &KeyboardControls,
    console: Option<&OperatorConsole>,
    watch: bool,
) {
    let url = page.url();
    let watch_url = page.spectator_url("");
    info!("Watch at {watch_url}");
    if let Some(OperatorConsole { token, projector, .. }) = console {
        info!("Operate at {url}operator#{token}");
        projector.iter().for_each(|_| info!("Project {}", page.spectator_url("projector")));
    }
    let console_url = page.simulator_console_url().inspect(|url| info!("Operate at {url}"));
    let player_urls: Vec<String> =
        controls.keyboards.iter().map(|keyboard| format!("{url}#{}", keyboard.token)).collect();
    player_urls.iter().for_each(|url| info!("Play at {url} (the match waits for you)"));
    if player_urls
        .into_iter()
        .next()
        .or(watch.then_some(console_url.unwrap_or(watch_url)))
        .is_some_and(|url| open_browser(&url))
    {
        page.wait_for_viewer(BROWSER_WAIT);
    }
}
