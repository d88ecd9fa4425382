//! The contest's API routes for teams: submitting, challenging, and fetching results.
//!
//! One submission of each team *counts*: it plays on the ladder, which is the ranking of all teams.
//! During a *freeze*, teams see the ladder as it was when the freeze began. A *challenge* is a
//! simulated match that a team asks for, and a *practice* is one on the arena. A *sample* is a
//! built-in strategy. In a path, `{part}` stands for an id or a file's name.

use axum::http::StatusCode;
use botfield_core::{Error, Result};
use botfield_runtime::strategy::Language;
use serde::Deserialize;
use serde_json::{Value, json};

use super::request::ApiRequest;
use super::response::{ApiError, ApiResult, ResponseBody, json_response};
use super::route::Route;
use crate::settings::Phase;
use crate::store::{
    HELD, MatchKind, MatchRecord, MatchSpec, MatchState, Participant, Submission, WAITING,
};

/// The log that a waiting submission shows while the server has an error of its own.
const DELAYED_NOTICE: &str =
    "The server has trouble of its own, and keeps trying. Tell the organiser.";
/// The log of a submission whose trial the game's referee has spoiled.
const HELD_NOTICE: &str = "The game's referee failed during the trial, which is no fault of yours. \
    Tell the organiser. The server keeps this submission, and tries it again once the referee is mended.";
/// The most submissions that a team may have waiting, and likewise the most challenges.
pub(super) const MAX_WAITING: usize = 5;
const MAX_WAITING_PRACTICES: usize = 1;
/// A random seed is below this, so that it is short enough to type.
const RANDOM_SEED_LIMIT: u32 = 1_000_000;

pub(super) const ROUTES: &[Route] = &[
    Route::get("", overview),
    Route::get("/ladder", ladder),
    Route::post("/submit/{part}", super::submit::submit),
    Route::post(super::submit::FOLDER_PATH, super::submit::submit_folder),
    Route::get("/submissions/{part}", submission),
    Route::post("/submissions/{part}/pick", pick),
    Route::costly_get("/submissions/{part}/program", |request| {
        let is_muted = false;
        program(request, request.own_submission(request.id())?.id, is_muted)
    }),
    Route::costly_get("/submissions/{part}/source", |request| {
        let sources = request.db.sources(&request.own_submission(request.id())?)?;
        let bytes = if sources.is_folder() { sources.to_zip()? } else { sources.to_text().into() };
        Ok(ResponseBody::File(bytes.into()))
    }),
    Route::costly_get("/rivals/{part}/program", |request| rivals_program(request, request.id())),
    Route::costly_get("/shared/{part}/program", shared_program),
    Route::post("/challenges", challenge),
    Route::get("/matches/{part}", super::repeat::match_details),
    Route::post("/matches/{part}/again", play_again),
    Route::post("/matches/{part}/cancel", cancel),
    Route::costly_get("/matches/{part}/replay", |request| request.replay_file()),
    Route::post("/matches/{part}/watch", |request| request.replay_page_url()),
];

impl ApiRequest<'_> {
    /// Returns the caller's team. These routes all need a team's token, so the fallback is unused.
    pub(super) fn team_id(&self) -> i64 {
        self.team.unwrap_or(0)
    }

    fn own_submission(&self, id: i64) -> Result<Submission, ApiError> {
        self.db
            .submission(id)?
            .filter(|submission| submission.team == self.team_id())
            .ok_or_else(|| ApiError::not_found("submission of yours"))
    }

    fn passed_submission(&self, id: i64) -> Result<i64, ApiError> {
        let refusal = || {
            Error::input(format!("submission {id} has not passed")).hint("name one that has").into()
        };
        self.own_submission(id)?.has_passed().then_some(id).ok_or_else(refusal)
    }

    /// Returns the submission that counts for a team. During a freeze, a rival's is the one that
    /// counted when the freeze began.
    fn counting_submission(&self, id: i64) -> Result<i64, ApiError> {
        let as_of = self.db.frozen_at()?.filter(|_| id != self.team_id());
        let team = self
            .db
            .teams(as_of)?
            .into_iter()
            .find(|team| team.id == id)
            .ok_or_else(|| ApiError::not_found("team"))?;
        let no_submission =
            Error::input(format!("`{}` has no submission on the ladder", team.name));
        let fix = if id == self.team_id() {
            "submit one that passes first"
        } else {
            "try again once it has"
        };
        Ok(team.submission.ok_or(no_submission.hint(fix))?)
    }

    /// Finds a team's counting submission by the team's name, or else a built-in strategy. With
    /// `is_sample` it finds the built-in one, even if a team has the same name.
    pub(super) fn find_rival(&self, name: &str, is_sample: bool) -> Result<Participant, ApiError> {
        let samples = self.contest.snapshot().game.samples.clone();
        let sample_name = name.trim().to_lowercase();
        match self.db.team_named(name) {
            Ok(team) if !is_sample => {
                Ok(Participant::Submission(self.counting_submission(team.id)?))
            }
            _ if samples.contains(&sample_name.as_str()) => Ok(Participant::Sample(sample_name)),
            found => Err(found
                .err()
                .unwrap_or(Error::input("there is no such sample"))
                .hint(format!("the samples are: {}", samples.join(", ")))
                .into()),
        }
    }

    pub(super) fn require_open(&self) -> Result<()> {
        let (cause, fix) = match self.db.phase()? {
            Phase::Open => return Ok(()),
            Phase::Early => ("the contest hasn't opened yet", "its page shows when it does"),
            Phase::Closed if self.db.is_in_finals()? => {
                ("the finals have begun", "challenges still work")
            }
            Phase::Closed => ("the contest has closed", "only the organiser can extend it"),
        };
        Err(Error::input(cause).hint(fix))
    }

    /// Describes the ladder matches that the team's submission has forfeited, if any. This reveals
    /// nothing about a rival, so it is shown during a freeze too.
    fn forfeits(&self, submission: Option<i64>) -> Result<Option<Value>> {
        let snapshot = self.contest.snapshot();
        let row = snapshot
            .live
            .rows
            .iter()
            .find(|row| row.team == self.team_id() && row.submission == submission);
        let Some((row, last_forfeit)) = row.and_then(|row| Some((row, row.last_forfeit?))) else {
            return Ok(None);
        };
        let team_report = self.db.record(last_forfeit)?.and_then(|record| {
            let seat = record.teams.iter().position(|team| *team == self.team)?;
            record.report?.teams.into_iter().nth(seat)
        });
        let played = row.wins + row.draws + row.losses;
        Ok(team_report.map(|report| {
            json!({
                "count": row.forfeits,
                "played": played,
                "verdict": report.verdict,
                "detail": report.detail,
                "tick": report.tick,
                "log": report.log,
            })
        }))
    }

    /// Adds a challenge or a practice match for this team to the store.
    fn queue_match(&self, kind: MatchKind, participants: [Participant; 2], seed: u32) -> ApiResult {
        let id = self.transaction(|| {
            let waiting = self
                .db
                .waiting_matches()?
                .iter()
                .filter(|record| record.spec.owner == self.team && record.spec.kind == kind)
                .count();
            let limit =
                if kind == MatchKind::Practice { MAX_WAITING_PRACTICES } else { MAX_WAITING };
            if waiting >= limit {
                return Err(ApiError::too_many_requests(
                    "your team has as many of these waiting as it may",
                ));
            }
            Ok(self.db.add_match(&MatchSpec {
                kind,
                // The edition is the version number of the contest's rules.
                edition: self.db.settings()?.edition,
                participants,
                round: 0,
                seed,
                owner: self.team,
            })?)
        })?;
        json_response(json!({ "id": id, "state": MatchState::Waiting }))
    }
}

fn overview(request: &ApiRequest<'_>) -> ApiResult {
    let team = request.db.team(request.team_id())?.ok_or_else(|| ApiError::not_found("team"))?;
    let matches: Vec<Value> = request
        .db
        .matches_requested_by(team.id)?
        .iter()
        .map(|record| record.to_json(request.team))
        .collect();
    let practice = request
        .db
        .waiting_matches()?
        .into_iter()
        .filter(|record| record.spec.kind == MatchKind::Practice);
    let place = practice
        .zip(1..)
        .find(|(record, _)| record.spec.owner == request.team)
        .map(|(_, place): (_, usize)| place);
    let snapshot = request.contest.snapshot();
    let is_shared = request.db.settings()?.share_rivals;
    // During a freeze the team's own row may be out of date, so only rivals are listed. The team
    // downloads its own programs from its list of submissions.
    let rivals = snapshot.public().rows.iter().filter(|row| row.team != team.id);
    let downloadable =
        Vec::from_iter(rivals.filter(|row| is_shared && row.is_compiled).map(|row| row.team));
    json_response(json!({
        "id": team.id,
        "name": team.name,
        "counts": team.submission,
        "submissions": request.db.submissions_of(team.id)?,
        "matches": matches,
        "place_in_practice_queue": place,
        "downloadable_teams": downloadable,
        "forfeits": request.forfeits(team.submission)?,
    }))
}

fn ladder(request: &ApiRequest<'_>) -> ApiResult {
    request.ladder_matches_of(request.contest.snapshot().public(), request.team_id())
}

fn submission(request: &ApiRequest<'_>) -> ApiResult {
    let Submission { id, status, .. } = request.own_submission(request.id())?;
    let is_delayed = status == WAITING && request.contest.recent_error().is_some();
    let log = match status.as_str() {
        HELD => HELD_NOTICE.into(),
        _ if is_delayed => DELAYED_NOTICE.into(),
        _ => request.db.log(id)?,
    };
    json_response(json!({ "id": id, "status": status, "log": log }))
}

/// Makes one of the team's passed submissions the one that counts.
fn pick(request: &ApiRequest<'_>) -> ApiResult {
    let id = request.passed_submission(request.id())?;
    request.db.transaction(|| {
        request.require_open().and_then(|()| request.db.pick(request.team_id(), id))
    })?;
    json_response(json!({ "counts": id }))
}

/// Responds with a compiled submission's package. With `is_muted`, what it prints and draws is
/// hidden from whoever plays it.
fn program(request: &ApiRequest<'_>, submission: i64, is_muted: bool) -> ApiResult {
    let mut package = request.db.package(submission)?;
    if package.language == Language::Python {
        let error = Error::input("a Python strategy is its source, so it never leaves the server");
        return Err(ApiError::new(
            StatusCode::FORBIDDEN,
            error.hint("challenge it on the server instead"),
        ));
    }
    package.is_muted = is_muted;
    Ok(ResponseBody::File(package.to_bytes().into()))
}

/// Responds with one submission's program, for as long as that is the one that its team shares.
fn shared_program(request: &ApiRequest<'_>) -> ApiResult {
    let team = request.db.submission(request.id())?.map(|submission| submission.team);
    let team = team.filter(|team| request.counting_submission(*team).ok() == Some(request.id()));
    let gone = Error::input("this program is not on the ladder any more")
        .hint("only the submission that counts for a rival is shared");
    rivals_program(request, team.ok_or(ApiError::new(StatusCode::NOT_FOUND, gone))?)
}

fn rivals_program(request: &ApiRequest<'_>, team: i64) -> ApiResult {
    let is_rival = team != request.team_id();
    if is_rival && !request.db.settings()?.share_rivals {
        let error = Error::input("the organiser doesn't share rivals' strategies");
        return Err(ApiError::new(
            StatusCode::FORBIDDEN,
            error.hint("challenge it on the server instead"),
        ));
    }
    program(request, request.counting_submission(team)?, is_rival)
}

fn challenge(request: &ApiRequest<'_>) -> ApiResult {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Challenge {
        /// The name of a team, or else of a built-in strategy.
        rival: String,
        /// Chooses the built-in strategy even if a team has the same name.
        #[serde(default)]
        is_sample: bool,
        submission: Option<i64>,
        seed: Option<u32>,
        #[serde(default)]
        on_arena: bool,
    }
    let Challenge { rival, is_sample, submission, seed, on_arena } = request.json()?;
    let own_submission = submission.map_or_else(
        || request.counting_submission(request.team_id()),
        |id| request.passed_submission(id),
    )?;
    let rival = request.find_rival(&rival, is_sample)?;
    if on_arena {
        request.contest.require_arena()?;
    }
    let seed = seed.unwrap_or_else(|| getrandom::u32().unwrap_or(1) % RANDOM_SEED_LIMIT);
    request.queue_match(
        if on_arena { MatchKind::Practice } else { MatchKind::Challenge },
        [Participant::Submission(own_submission), rival],
        seed,
    )
}

/// Queues a match again as a simulated challenge with the same seed, to get a replay of it.
fn play_again(request: &ApiRequest<'_>) -> ApiResult {
    let MatchRecord { spec, teams, .. } = request.named_match()?;
    if !teams.contains(&request.team) {
        return Err(ApiError::not_found("match of yours"));
    }
    request.queue_match(MatchKind::Challenge, spec.participants, spec.seed)
}

fn cancel(request: &ApiRequest<'_>) -> ApiResult {
    let record = request.named_match()?;
    // A match that the organiser has started live can't be cancelled.
    let is_called =
        request.contest.match_slot.called().is_some_and(|called| called.id == Some(record.id));
    if record.spec.owner != request.team
        || is_called
        || !request.db.change_state(record.id, MatchState::Waiting, MatchState::Cancelled)?
    {
        return Err(Error::input("this match isn't waiting")
            .hint("only one that you asked for can be cancelled, before it is played")
            .into());
    }
    json_response(json!({ "id": record.id, "state": MatchState::Cancelled }))
}
