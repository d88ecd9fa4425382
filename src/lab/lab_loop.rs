//! The loop that steps a lab whenever its script asks, and keeps the pages and the replay up to date.
//!
//! On an arena in real time it also steps while the script doesn't ask. The links, the tracking and
//! the operator's page then stay alive, and a pause of the script is never taken for an overload.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use botfield_arena::StatusLog;
use botfield_core::{
    Clock, Error, IEnvironment, LoopRate, Match, Notebook, Observer, OperatorControls, Pose,
    Report, Result, Status, WallClock,
};
use botfield_games::lab::{Action, Lab, TICK};
use botfield_runtime::{
    ACTION_LIFETIME, PAUSED_POLL_INTERVAL, Pacing, ReplayRecorder, snapshot_of, stop_robots,
};
use botfield_viewer::LivePage;
use tracing::info;

use super::Reading;
use super::worker::{Mailbox, Message, Request};

/// How often the page of a simulated lab is updated while its script is idle.
const IDLE_PAGE_INTERVAL: Duration = Duration::from_millis(200);

/// A lab in one environment, with all that watches it.
pub(super) struct LabLoop<E> {
    r#match: Match<Lab, E>,
    pacing: Pacing,
    /// How long the environment may stay unready while no operator can help, in seconds.
    wait_limit: f64,
    controls: OperatorControls,
    /// Reads a body's true pose, in an environment that knows it.
    pub true_pose: Option<fn(&E, usize) -> Pose>,
    pub page: Option<LivePage>,
    pub recorder: Option<ReplayRecorder<Lab>>,
    status_log: StatusLog,
    /// The script's request that has yet to be carried out.
    pending: Option<Request>,
    /// The last action and when it was played, for as long as it is repeated.
    held: Option<(Action, f64)>,
    /// The last request's drawings, which stay on the page until the next.
    drawings: Notebook,
    /// When the environment was last ready, or `None` if it never was.
    ready_at: Option<f64>,
}

impl<E: IEnvironment> LabLoop<E> {
    pub fn new(
        r#match: Match<Lab, E>,
        pacing: Pacing,
        wait_limit: f64,
        controls: OperatorControls,
    ) -> Self {
        Self {
            r#match,
            pacing,
            wait_limit,
            controls,
            true_pose: None,
            page: None,
            recorder: None,
            status_log: StatusLog::default(),
            pending: None,
            held: None,
            drawings: Notebook::default(),
            ready_at: None,
        }
    }

    /// Serves the script until it closes the lab or something fails. Either way, the robots are
    /// then stopped and the replay is completed.
    pub fn run(mut self, messages: &Receiver<Message>, mailbox: &Mailbox) -> Result<()> {
        self.notify_observers(None);
        let served = self.serve(messages, mailbox);
        let stopped = stop_robots(&mut self.r#match);
        let mut report = self.r#match.report(&[super::SEAT_NAME.into()], &[None]);
        if matches!(served, Ok(true)) {
            report.reason = Report::FINISHED.into();
        }
        self.controls.restart.release();
        let snapshot = snapshot_of(&self.r#match, None);
        observers(&mut self.page, &mut self.recorder)
            .for_each(|observer| observer.ended(&snapshot, &report));
        let saved = self.recorder.map(ReplayRecorder::finish).transpose().map(|saved| {
            saved.and_then(|saved| saved.into_backup()).iter().for_each(|backup| info!("{backup}"));
        });
        served.and(stopped).and(saved)
    }

    /// Returns whether the script finished, as opposed to failing or being interrupted.
    fn serve(&mut self, messages: &Receiver<Message>, mailbox: &Mailbox) -> Result<bool> {
        let began = self.r#match.sensed().time;
        let mut clock = WallClock::start();
        let mut loop_rate = LoopRate::new(TICK, clock.now());
        loop {
            match messages.recv_timeout(self.patience()) {
                Ok(Message::Request(request)) => self.pending = Some(request),
                Ok(Message::Stop) => (self.pending, self.held) = (None, None),
                Ok(Message::Close { is_finished }) => return Ok(is_finished),
                Err(RecvTimeoutError::Disconnected) => return Ok(false),
                Err(RecvTimeoutError::Timeout) => {}
            }
            self.check_environment(began)?;
            let is_ready = self.r#match.sensed().status == Status::Ready;
            let mut answered = None;
            if self.is_paused_simulation() {
                self.let_operator_drag();
            } else if let Some(request) = self.pending.take_if(|_| is_ready) {
                answered = Some(request.id);
                self.carry_out(request)?;
                if self.pacing == Pacing::Watched {
                    loop_rate.wait(&mut clock);
                }
            } else if self.pending.is_some() || self.pacing == Pacing::Live {
                self.step_unasked(is_ready)?;
            } else if self.pacing == Pacing::Watched {
                // The page's pause button must follow a click even while the script is idle.
                self.let_operator_drag();
            }
            mailbox.post(answered, Reading::of(&mut self.r#match, self.true_pose));
        }
    }

    /// Returns how long to wait for the script before the next turn of the loop.
    fn patience(&self) -> Duration {
        match self.pacing {
            _ if self.is_paused_simulation() => PAUSED_POLL_INTERVAL,
            _ if self.pending.is_some() => Duration::ZERO,
            Pacing::Live if self.held.is_some() => Duration::from_secs_f64(TICK / 2.0),
            Pacing::Live => Duration::ZERO,
            Pacing::Watched => IDLE_PAGE_INTERVAL,
            Pacing::Unpaced => Duration::MAX,
        }
    }

    fn is_paused_simulation(&self) -> bool {
        self.pacing == Pacing::Watched && self.controls.pause.is_pressed()
    }

    /// Fails if the environment can't go on, or has been unready for too long.
    fn check_environment(&mut self, began: f64) -> Result<()> {
        let sensed = self.r#match.sensed();
        let is_overdue = sensed.time - self.ready_at.unwrap_or(began) > self.wait_limit;
        match &sensed.status {
            _ if self.controls.restart.is_pressed() => {
                Err(Error::failure("Restart was pressed on the lab's page, which closes the lab")
                    .hint("run the script again"))
            }
            Status::CloseRequested(reason) => Err(Error::failure(reason)),
            Status::Waiting(lines) if is_overdue => Err(Error::not_ready(self.wait_limit, lines)),
            // In real time, an operator may take any time to clear a fault.
            Status::Paused(lines) if is_overdue && self.pacing == Pacing::Unpaced => {
                Err(Error::not_ready(self.wait_limit, lines))
            }
            Status::Ready => {
                self.ready_at = Some(sensed.time);
                Ok(())
            }
            Status::Waiting(_) | Status::Paused(_) => Ok(()),
        }
    }

    fn carry_out(&mut self, Request { action, notebook, .. }: Request) -> Result<()> {
        let Some(action) = action else { return Ok(()) };
        if let Some(recorder) = self.recorder.as_mut().filter(|_| !notebook.notes.is_empty()) {
            recorder.noted(0, self.r#match.ticks(), &notebook);
        }
        self.drawings = notebook;
        self.play(&action)?;
        self.held = Some((action, self.r#match.sensed().time));
        Ok(())
    }

    /// Repeats a late script's last action for a moment, and after that keeps the robots stopped.
    fn step_unasked(&mut self, is_ready: bool) -> Result<()> {
        let now = self.r#match.sensed().time;
        self.held = self.held.take().filter(|(_, time)| is_ready && now - time < ACTION_LIFETIME);
        if let Some((action, _)) = self.held.clone() {
            return self.play(&action);
        }
        self.r#match.wait()?;
        self.notify_observers(None);
        Ok(())
    }

    fn play(&mut self, action: &Action) -> Result<()> {
        let actions = std::slice::from_ref(action);
        self.r#match.step(actions)?;
        self.notify_observers(Some(actions));
        Ok(())
    }

    /// Moves the body that was dragged on the page, if any, and updates the page.
    fn let_operator_drag(&mut self) {
        let dragged = botfield_sim::apply_operator_drag(&mut self.r#match, &self.controls);
        let dragged = dragged.and_then(Result::ok);
        let snapshot = snapshot_of(&self.r#match, None);
        observers(&mut self.page, &mut self.recorder)
            .for_each(|observer| observer.paused(&snapshot, dragged));
    }

    fn notify_observers(&mut self, actions: Option<&[Action]>) {
        let snapshot = snapshot_of(&self.r#match, actions);
        if let Some(page) = &mut self.page {
            Observer::<Lab>::noted(page, 0, snapshot.ticks, &self.drawings);
        }
        observers(&mut self.page, &mut self.recorder)
            .for_each(|observer| observer.stepped(&snapshot));
        // The simulator is always ready, so it has nothing to announce.
        if self.true_pose.is_none() {
            self.status_log.announce(snapshot.sensed, "The lab is ready.");
        }
    }
}

fn observers<'a>(
    page: &'a mut Option<LivePage>,
    recorder: &'a mut Option<ReplayRecorder<Lab>>,
) -> impl Iterator<Item = &'a mut dyn Observer<Lab>> {
    let page = page.as_mut().map(|page| page as &mut dyn Observer<Lab>);
    page.into_iter().chain(recorder.as_mut().map(|recorder| recorder as &mut dyn Observer<Lab>))
}
