//! What a team may do.

use axum::http::StatusCode;
use botfield_core::files::source_text;
use botfield_core::{Error, Result};
use botfield_runtime::strategy::Language;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Verb::{Fetch, Get, Post};
use super::{Answer, Call, Refusal, Reply, Route, reply};
use crate::ladder::Ladder;
use crate::settings::Phase;
use crate::store::{Fixture, Kind, Record, Side, State, Submission, WAITING};

const HELD_UP: &str = "The server has trouble of its own, and keeps trying. Tell the organiser.";
const MAX_SUBMISSIONS: usize = 300;
/// Of a team's submissions, and again of its challenges.
const MAX_WAITING: usize = 5;

pub(super) const ROUTES: &[Route] = &[
    (Get, "", overview),
    (Get, "/ladder", ladder),
    (Post, "/submit/{part}", submit),
    (Get, "/submissions/{part}", submission),
    (Post, "/submissions/{part}/pick", pick),
    (Fetch, "/submissions/{part}/program", |call| {
        program(call, call.own_submission(call.id())?.id, false)
    }),
    (Fetch, "/rivals/{part}/program", rivals_program),
    (Post, "/challenges", challenge),
    (Get, "/matches/{part}", |call| reply(call.record()?.to_json(call.team))),
    (Post, "/matches/{part}/again", again),
    (Post, "/matches/{part}/cancel", cancel),
    (Fetch, "/matches/{part}/replay", |call| call.replay()),
    (Post, "/matches/{part}/watch", |call| call.watch()),
];

/// A team sees the finals, the matches that it asked for, and its part of the standings that it sees.
pub(super) fn may_see(call: &Call<'_>, record: &Record) -> bool {
    match record.fixture.kind {
        Kind::Final => true,
        Kind::Challenge | Kind::Practice => record.fixture.owner == call.team,
        Kind::Ladder => {
            let shown = call.contest.boards().public().submissions();
            record.teams.contains(&call.team)
                && record
                    .fixture
                    .sides
                    .iter()
                    .all(|side| matches!(side, Side::Submission(id) if shown.contains(id)))
        }
    }
}

impl Call<'_> {
    fn me(&self) -> i64 {
        self.team.unwrap_or(0)
    }

    fn own_submission(&self, id: i64) -> Result<Submission, Refusal> {
        self.db
            .submission(id)?
            .filter(|submission| submission.team == self.me())
            .ok_or_else(|| Refusal::missing("submission of yours"))
    }

    fn passed_submission(&self, id: i64) -> Result<i64, Refusal> {
        let refusal = || {
            Error::input(format!("submission {id} has not passed")).hint("name one that has").into()
        };
        self.own_submission(id)?.has_passed().then_some(id).ok_or_else(refusal)
    }

    /// A team's submission that counts. A rival's is that of the freeze, like all else of it.
    fn strategy_of(&self, id: i64) -> Result<i64, Refusal> {
        let last = self.db.frozen_at()?.filter(|_| id != self.me());
        let team = self
            .db
            .teams(last)?
            .into_iter()
            .find(|team| team.id == id)
            .ok_or_else(|| Refusal::missing("team"))?;
        let lacking = Error::input(format!("`{}` has no submission on the ladder", team.name));
        let fix =
            if id == self.me() { "submit one that passes first" } else { "try again once it has" };
        Ok(team.submission.ok_or(lacking.hint(fix))?)
    }

    fn require_open(&self) -> Result<()> {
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

    /// How the submission that counts is failing on the ladder, if it is. That tells nothing of a
    /// rival, so it holds in a freeze too.
    fn forfeits(&self, submission: Option<i64>) -> Result<Option<Value>> {
        let boards = self.contest.boards();
        let row = boards
            .live
            .rows
            .iter()
            .find(|row| row.team == self.me() && row.submission == submission);
        let Some((row, last)) = row.and_then(|row| Some((row, row.last_forfeit?))) else {
            return Ok(None);
        };
        let own = self.db.record(last)?.and_then(|record| {
            let seat = record.teams.iter().position(|team| *team == self.team)?;
            record.report?.teams.into_iter().nth(seat)
        });
        let played = row.wins + row.draws + row.losses;
        Ok(own.map(|own| json!({
            "count": row.forfeits, "played": played, "verdict": own.verdict, "detail": own.detail, "tick": own.tick, "log": own.log,
        })))
    }

    fn queue(&self, kind: Kind, sides: [Side; 2], seed: u32) -> Answer {
        let id = self.change(|| {
            let waiting = self
                .db
                .waiting_matches()?
                .iter()
                .filter(|record| record.fixture.owner == self.team && record.fixture.kind == kind)
                .count();
            if waiting >= if kind == Kind::Practice { 1 } else { MAX_WAITING } {
                return Err(Refusal::too_many("your team has as many of these waiting as it may"));
            }
            Ok(self.db.add_match(&Fixture {
                kind,
                edition: self.db.settings()?.edition,
                sides,
                round: 0,
                seed,
                owner: self.team,
            })?)
        })?;
        reply(json!({ "id": id, "state": State::Waiting }))
    }
}

fn overview(call: &Call<'_>) -> Answer {
    let team = call.db.team(call.me())?.ok_or_else(|| Refusal::missing("team"))?;
    let matches: Vec<Value> = call
        .db
        .matches_asked_for_by(team.id)?
        .iter()
        .map(|record| record.to_json(call.team))
        .collect();
    let practice = call
        .db
        .waiting_matches()?
        .into_iter()
        .filter(|record| record.fixture.kind == Kind::Practice);
    let place = practice
        .zip(1..)
        .find(|(record, _)| record.fixture.owner == call.team)
        .map(|(_, place): (_, usize)| place);
    let (boards, is_shared) = (call.contest.boards(), call.db.settings()?.share_rivals);
    // In a freeze the team's own row may be outdated. It downloads from its submissions instead.
    let rivals = boards.public().rows.iter().filter(|row| row.team != team.id);
    let downloadable =
        Vec::from_iter(rivals.filter(|row| is_shared && row.is_compiled).map(|row| row.team));
    reply(json!({
        "id": team.id, "name": team.name, "counts": team.submission, "submissions": call.db.submissions_of(team.id)?,
        "matches": matches, "place_in_practice_queue": place, "downloadable_teams": downloadable,
        "forfeits": call.forfeits(team.submission)?,
    }))
}

/// The matches behind one team's row of some standings.
pub(super) fn matches_behind(call: &Call<'_>, ladder: &Ladder, team: i64) -> Answer {
    let own = Vec::from_iter(
        ladder.rows.iter().find(|row| row.team == team).and_then(|row| row.submission),
    );
    let (all, settings) = (ladder.submissions(), call.db.settings()?);
    let mut records = [
        call.db.ladder_matches(&settings, &own, &all)?,
        call.db.ladder_matches(&settings, &all, &own)?,
    ]
    .concat();
    records.sort_by_key(|record| -record.id);
    reply(
        json!({ "matches": records.iter().take(1000).map(|record| record.to_json(call.team)).collect::<Vec<_>>() }),
    )
}

fn ladder(call: &Call<'_>) -> Answer {
    matches_behind(call, call.contest.boards().public(), call.me())
}

fn submit(call: &Call<'_>) -> Answer {
    let file = Language::plain_file_name(&call.part);
    let unknown = || {
        Error::input(format!("`{file}` is not a strategy's source"))
            .hint("submit one .py, .cpp or .rs file")
    };
    let language = Language::of(file.as_ref()).ok_or_else(unknown)?;
    call.contest.workshop.check(language).map_err(|_| {
        Error::input(format!("this server can't run .{} files", language.extension()))
            .hint("tell the organiser, whose terminal says why")
    })?;
    let source = source_text(&file, &call.body, language.comments())?;
    let key = call.idempotency_key.as_deref();
    let (id, status) = call.change(|| {
        // Only the answer to an earlier attempt was lost.
        if let Some(Submission { id, status, .. }) = call.db.submission_with(call.me(), key)? {
            return Ok((id, status));
        }
        call.require_open()?;
        let earlier = call.db.submissions_of(call.me())?;
        if earlier.len() >= MAX_SUBMISSIONS {
            return Err(Error::input(format!("a team may submit {MAX_SUBMISSIONS} times"))
                .hint("you can still pick any of them")
                .into());
        } else if earlier.iter().filter(|submission| submission.status == WAITING).count()
            >= MAX_WAITING
        {
            return Err(Refusal::too_many("your earlier submissions are still waiting"));
        }
        Ok((call.db.add_submission(call.me(), key, &file, &source)?, WAITING.into()))
    })?;
    reply(json!({ "id": id, "status": status }))
}

fn submission(call: &Call<'_>) -> Answer {
    let Submission { id, status, .. } = call.own_submission(call.id())?;
    let is_held_up = status == WAITING && call.contest.recent_trouble().is_some();
    let log = if is_held_up { HELD_UP.into() } else { call.db.log(id)? };
    reply(json!({ "id": id, "status": status, "log": log }))
}

fn pick(call: &Call<'_>) -> Answer {
    let id = call.passed_submission(call.id())?;
    call.db.atomically(|| call.require_open().and_then(|()| call.db.pick(call.me(), id)))?;
    reply(json!({ "counts": id }))
}

fn program(call: &Call<'_>, submission: i64, is_muted: bool) -> Answer {
    let mut package = call.db.package(submission)?;
    if package.language == Language::Python {
        let error = Error::input("a Python strategy is its source, so it never leaves the server");
        return Err(Refusal(
            StatusCode::FORBIDDEN,
            error.hint("challenge it on the server instead"),
        ));
    }
    package.is_muted = is_muted;
    Ok(Reply::File(package.to_bytes().into()))
}

fn rivals_program(call: &Call<'_>) -> Answer {
    let is_rival = call.id() != call.me();
    if is_rival && !call.db.settings()?.share_rivals {
        let error = Error::input("the organiser doesn't share rivals' strategies");
        return Err(Refusal(
            StatusCode::FORBIDDEN,
            error.hint("challenge it on the server instead"),
        ));
    }
    program(call, call.strategy_of(call.id())?, is_rival)
}

fn challenge(call: &Call<'_>) -> Answer {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Challenge {
        /// A team, or else a built-in strategy.
        rival: String,
        /// For a built-in one that has a team's name.
        #[serde(default)]
        is_sample: bool,
        submission: Option<i64>,
        seed: Option<u32>,
        #[serde(default)]
        on_arena: bool,
    }
    let Challenge { rival, is_sample, submission, seed, on_arena } = call.json()?;
    let own =
        submission.map_or_else(|| call.strategy_of(call.me()), |id| call.passed_submission(id))?;
    let (samples, word) = (call.contest.boards().game.samples.clone(), rival.trim().to_lowercase());
    let rival = match call.db.team_called(&rival) {
        Ok(team) if !is_sample => Side::Submission(call.strategy_of(team.id)?),
        _ if samples.contains(&word.as_str()) => Side::Sample(word),
        found => {
            return Err(found
                .err()
                .unwrap_or(Error::input("there is no such sample"))
                .hint(format!("the samples are: {}", samples.join(", ")))
                .into());
        }
    };
    if on_arena {
        call.contest.require_arena()?;
    }
    let seed = seed.unwrap_or_else(|| getrandom::u32().unwrap_or(1) % 1_000_000);
    call.queue(
        if on_arena { Kind::Practice } else { Kind::Challenge },
        [Side::Submission(own), rival],
        seed,
    )
}

/// The same strategies on the same seed, in the simulator, for a replay.
fn again(call: &Call<'_>) -> Answer {
    let Record { fixture, teams, .. } = call.record()?;
    if !teams.contains(&call.team) {
        return Err(Refusal::missing("match of yours"));
    }
    call.queue(Kind::Challenge, fixture.sides, fixture.seed)
}

fn cancel(call: &Call<'_>) -> Answer {
    let record = call.record()?;
    let is_called = call.contest.stage.called().is_some_and(|called| called.id == Some(record.id));
    if record.fixture.owner != call.team
        || is_called
        || !call.db.change_state(record.id, State::Waiting, State::Cancelled)?
    {
        return Err(Error::input("this match isn't waiting")
            .hint("only one that you asked for can be cancelled, before it is played")
            .into());
    }
    reply(json!({ "id": record.id, "state": State::Cancelled }))
}
