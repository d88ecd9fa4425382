//! Sets up a session's seats, pages and recording, and plays its match until no restart is wanted.

use std::sync::atomic::Ordering;

use botfield_core::paint::Mesh;
use botfield_core::{
    Error, Game, IEnvironment, Notebook, Observer, Playable, Report, Result, Status,
};
use botfield_runtime::replay::{EnvironmentKind, SavedReplay};
use botfield_runtime::{Lineup, MatchRunner, Pacing, Recorded, ReplayTarget, snapshot_of};
use tracing::info;

use super::rematch::Rematch;
use super::rerun_observer::RerunObserver;
use super::{ContestServer, MatchSession, SessionEnvironment, SessionResult, seats};
use crate::live::{KeyboardControls, LivePage};
use crate::robot_roster::RobotRoster;
use crate::strategy_log::show_log;

impl MatchSession<'_> {
    /// Plays the match, and again for as long as it is restarted or `rematch` is taken up.
    pub(super) fn play_repeatedly<G: Playable, E: IEnvironment>(
        &self,
        mut lineup: Lineup<G>,
        session_environment: SessionEnvironment<E>,
        extra_observers: &mut [&mut dyn Observer<G>],
        rematch: Option<Rematch<'_>>,
    ) -> Result<SessionResult> {
        let SessionEnvironment {
            mode, pacing, operator_console: console, simulator_console, ..
        } = session_environment;
        if pacing == Pacing::Unpaced && lineup.has_keyboard() {
            return Err(
                Error::input("`keyboard` needs a match in real time").hint("leave out --unpaced")
            );
        }
        // A match is repeatable if the same command would play it again exactly. It isn't if the
        // wall clock drives it (`Pacing::Live`), or if its players are outside this program.
        let is_repeatable = pacing != Pacing::Live && !lineup.has_keyboard_or_remote();
        let is_real_time = pacing != Pacing::Unpaced;
        let simulator_controls = simulator_console
            .as_ref()
            .map(|simulator_console| simulator_console.operator_controls.clone());
        let arena_controls = console.as_ref().map(|console| console.operator_controls.clone());
        if let Some(server) = self.contest {
            server.take_controls(arena_controls.clone().unwrap_or_default());
        }
        let cameras = console.as_ref().map(|console| console.cameras.clone()).unwrap_or_default();
        let open_rerun =
            |target| RerunObserver::open(target, is_real_time, is_repeatable, cameras.clone());
        let mut rerun = self.rerun.map(open_rerun).transpose()?;
        let controls = KeyboardControls {
            keyboards: seats::keyboards(&lineup)?,
            keys_help: G::KEYS,
            has_fog: lineup.game.has_fog(),
            spectator_token: seats::spectator_token(&lineup)?,
        };
        let fill_seats = |lineup: &Lineup<G>| {
            seats::entrants(lineup, &controls.keyboards, self.accept, self.stop)
        };
        let mut entrants = fill_seats(&lineup)?;
        let names: Vec<String> = entrants.iter().map(|entrant| entrant.name.clone()).collect();
        let mut header = lineup.header(mode, self.seed)?;
        header.seats.clone_from(&names);
        header.colours = self.contest.map(ContestServer::colours).unwrap_or_default();
        let team_names = header.team_names(&lineup.game);
        header.rig_seed = session_environment.rig_seed;
        header.repeatable = Some(is_repeatable);
        let serve = || {
            LivePage::serve(
                self.listen,
                &header,
                console.clone(),
                simulator_console.clone(),
                controls.clone(),
            )
        };
        let mut page = is_real_time.then(serve).transpose()?;
        if let Some(page) = &mut page {
            self.announce_pages(page, mode, &controls, console.as_ref());
        }
        let game = G::new(lineup.game.settings().clone(), entrants.len())?;
        // Notes are a strategy's drawings and plots. A contest limits them, to protect its disk.
        let mut runner = MatchRunner::new(game, session_environment.environment, header)?
            .pacing(pacing)
            .wait_limit(session_environment.wait_limit)
            .stop_on(self.stop)
            .operated_by(simulator_controls.clone())
            .limiting_notes(self.contest.is_some());
        if let Some(console) = console.as_ref().filter(|_| session_environment.records_video) {
            // The mesh says where the field lies in the camera's picture.
            runner = runner.recording_video(cameras, Mesh::clone(&console.mesh));
        }

        // A contest's match is recorded in memory, so that a full disk can't lose its replay.
        let target = if self.contest.is_some() { ReplayTarget::Memory } else { self.replay.into() };
        let operator = simulator_controls.or(arena_controls);
        let mut seed = self.seed;
        let (report, saved, was_shown) = loop {
            let mut failures = simulator_console.as_ref().map(|it| it.begin_match(seed, &names));
            let mut log_printer = StrategyLogPrinter { seat_names: &names };
            let mut roster = RobotRoster::default();
            let mut observers: Vec<&mut dyn Observer<G>> =
                if self.contest.is_some() { Vec::new() } else { vec![&mut log_printer] };
            observers.extend(
                extra_observers.iter_mut().map(|observer| &mut **observer as &mut dyn Observer<G>),
            );
            observers.extend(failures.as_mut().map(|list| list as &mut dyn Observer<G>));
            observers.extend(page.as_mut().map(|page| page as &mut dyn Observer<G>));
            observers.extend(rerun.as_mut().map(|rerun| rerun as &mut dyn Observer<G>));
            if mode != EnvironmentKind::Sim {
                observers.push(&mut roster);
            }
            observers.iter_mut().for_each(|observer| observer.named(&team_names));
            runner.identify_strategies(lineup.specs.iter().map(|spec| spec.identity()).collect());
            let Recorded { report, saved } = runner.record(target, entrants, &mut observers)?;
            let saved = saved.map(|saved| saved.and_then(|saved| self.report_saved_replay(saved)));

            let is_interrupted = report.as_ref().is_ok_and(|it| it.reason == Report::INTERRUPTED);
            let is_restarted = is_interrupted
                && !self.stop.load(Ordering::Relaxed)
                && operator.as_ref().is_some_and(|operator| operator.restart.is_pressed());
            match (&rematch, &mut page, &report) {
                _ if is_restarted => {}
                (Some(rematch), Some(page), Ok(result)) if !is_interrupted => {
                    (rematch.show_result)(result);
                    if saved.is_err() || !rematch.offer(result, self.stop) {
                        // The result is sent again, now as the last update and with no offer.
                        rematch.console.can_play_again.release();
                        page.ended(&snapshot_of(runner.state(), None), result);
                        break (report, saved, true);
                    }
                }
                _ => break (report, saved, false),
            }
            if let (Some(server), Ok(report), Ok(Some(replay))) = (self.contest, report, saved) {
                server.restarted(report, &replay);
            }
            operator.iter().for_each(|operator| operator.restart.release());
            if simulator_console.as_ref().is_some_and(|it| it.wants_new_seed.set(false)) {
                seed = seed.wrapping_add(1);
                info!("The match is restarted, with --seed {seed}.");
            } else {
                info!("The match is restarted.");
            }
            (session_environment.before_restart)();
            // This picks up any changes to the strategies' source files.
            lineup.rebuild();
            entrants = fill_seats(&lineup)?;
            runner.reset(seed)?;
        };
        let (replay, saved) =
            saved.map_or_else(|error| (None, Err(error)), |replay| (replay, Ok(())));
        let saved = saved.and(rerun.map_or(Ok(()), RerunObserver::finish));
        let report = report?;
        let exit_status = match &runner.state().sensed().status {
            _ if report.reason != Report::INTERRUPTED => saved,
            Status::CloseRequested(reason) => saved.and(Err(Error::failure(reason))),
            _ if mode == EnvironmentKind::Sim => {
                saved.and(Err(Error::failure("the match was interrupted")))
            }
            _ => saved
                .and(Err(Error::failure("the match was interrupted, and the robots are stopped"))),
        };
        Ok(SessionResult { report, replay, exit_status, was_shown })
    }

    /// Prints where a replay was saved, or returns its bytes if it was recorded in memory.
    fn report_saved_replay(&self, saved: SavedReplay) -> Option<Vec<u8>> {
        if let (Some(path), SavedReplay::File(backup)) = (self.replay, &saved) {
            backup.iter().for_each(|backup| info!("{backup}"));
            info!("Replay: {}", path.display());
        }
        saved.into_bytes()
    }
}

/// Shows what strategies print, under their names.
struct StrategyLogPrinter<'a> {
    seat_names: &'a [String],
}

impl<G: Game> Observer<G> for StrategyLogPrinter<'_> {
    fn noted(&mut self, seat: usize, _: u64, notebook: &Notebook) {
        show_log(&self.seat_names[seat], &notebook.log);
    }
}
