//! The contest's API routes for the organiser: settings, rulings, live matches, finals and exports.
//!
//! The ladder is the ranking from simulated matches between all teams, and its best teams play the
//! finals. To *call* a match is to start it live, on the arena or on screen. A *practice* is a
//! match on the arena that a team asked for. In a path, `{part}` stands for an id or a name.

use std::collections::HashMap;

use botfield_core::{Error, Result};
use botfield_runtime::strategy::printable;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::request::ApiRequest;
use super::response::{ApiError, ApiResult, ResponseBody, json_response};
use super::route::Route;
use crate::finals::{Finalist, Finals, FinalsFormat, FinalsPlan, MAX_ENTRANTS, Venue};
use crate::mutex::locked;
use crate::store::{DueMatch, MatchKind, MatchRecord, MatchState};
use crate::{Export, Rules, Settings};

pub(super) const ROUTES: &[Route] = &[
    Route::get("", overview),
    Route::post("/settings", change_settings),
    Route::post("/site", |request| {
        request.contest.adopt_site()?;
        json_response(json!(request.db.settings()?))
    }),
    Route::post("/retry", |request| {
        request.contest.retry_referee()?;
        json_response(json!({}))
    }),
    Route::get("/matches/{part}", |request| json_response(request.named_match()?.to_json(None))),
    Route::post("/matches/{part}/overrule", overrule),
    Route::post("/matches/{part}/spoil", discard_result),
    Route::post("/matches/{part}/call", call_practice),
    Route::post("/matches/{part}/cancel", cancel_practice),
    Route::get("/matches/{part}/replay", |request| request.replay_file()),
    Route::post("/matches/{part}/watch", |request| request.replay_page_url()),
    Route::post("/finals/preview", preview_finals),
    Route::post("/finals", begin_finals),
    Route::post("/finals/call", call_final),
    Route::post("/finals/cancel", cancel_finals),
    Route::post("/stop", stop_called_match),
    Route::get("/export/{part}", |request| {
        Ok(ResponseBody::File(
            Export::read(&request.contest.store)?.file(&request.path_param)?.into(),
        ))
    }),
];
/// How many teams play the finals, unless the request says otherwise.
const DEFAULT_FINALISTS: usize = 8;
const MAX_REASON_CHARS: usize = 200;

fn overview(ApiRequest { contest, db, .. }: &ApiRequest<'_>) -> ApiResult {
    let settings = db.settings()?;
    let snapshot = contest.snapshot();
    let to_json_list = |records: Vec<MatchRecord>| {
        records.iter().map(|record| record.to_json(None)).collect::<Vec<_>>()
    };
    let (mut practice, challenges): (Vec<_>, Vec<_>) = db
        .waiting_matches()?
        .into_iter()
        .partition(|record| record.spec.kind == MatchKind::Practice);
    let called = contest.match_slot.called();
    // The practice that is being played no longer waits.
    practice.retain(|record| called.as_ref().is_none_or(|called| called.id != Some(record.id)));
    let (_, finals_matches) = Finals::with_matches(db)?;
    json_response(json!({
        "settings": settings,
        "site_differences": contest.site_differences(&settings.rules)?,
        "standings": snapshot.live.rows,
        "enforced": contest.builder.describe_limits(settings.compile_time),
        "waiting": { "submissions": db.waiting_submissions()?.len(), "challenges": challenges.len(), "ladder": snapshot.live.due.len() },
        "practice": to_json_list(practice),
        "finals_matches": to_json_list(finals_matches),
        "removed": db.removed_teams()?,
        "trouble": snapshot.game.referee_error.as_ref().map(Error::to_string).or(contest.recent_error()),
        "referee_errors": db.referee_errors()?,
        "operators_token": called.and_then(|called| called.operators_token),
        "outcome": *locked(&contest.match_slot.outcome),
    }))
}

/// Changes the settings that the request's body names, and leaves the others.
fn change_settings(request: &ApiRequest<'_>) -> ApiResult {
    let invalid = |error| Error::input(format!("a setting is not valid: {error}"));
    let mut changes: Map<String, Value> = request.json()?;
    // Checking the rules may run a referee, which mustn't keep the store's other writers waiting.
    let rules = changes.remove("rules").map(|requested| {
        let requested = Rules::deserialize(requested).map_err(invalid)?;
        let old = request.db.settings()?.rules;
        let new = old.changed_to(requested, request.contest.is_confined())?;
        // Rules that begin a new ladder anyway get the arena's site.
        let keeps_ladder = new == old || request.db.is_in_finals()?;
        if keeps_ladder { Ok(new) } else { request.contest.rules_at_site(new) }
    });
    let rules = rules.transpose()?;
    let settings = request.db.transaction(|| {
        let old = request.db.settings()?;
        let mut merged = json!(old);
        changes.into_iter().for_each(|(key, value)| merged[key] = value);
        let mut new = Settings::deserialize(merged).map_err(invalid)?;
        // The request can't set these two. The edition is the rules' version number, and the salt
        // is the secret behind the matches' seeds.
        new.edition = old.edition;
        new.salt = old.salt;
        new.check()?;
        rules.map_or(Ok(()), |rules| request.db.change_rules(&mut new, rules))?;
        if new.matches != old.matches {
            request.require_no_finals("the rules")?;
        }
        if [new.opens, new.freezes, new.closes] != [old.opens, old.freezes, old.closes] {
            request.require_no_finals("the times")?;
        }
        request.db.change_times(&old, &mut new)?;
        request.db.set_settings(&new).map(|()| new)
    })?;
    json_response(json!(settings))
}

/// Returns the id of the match that the path names, if it counts and its result may be changed.
fn counted_match(request: &ApiRequest<'_>) -> Result<i64, ApiError> {
    let record = request.named_match()?;
    // A match has an owner if a team asked for it, and such a match never counts.
    if record.state != MatchState::Played || record.spec.owner.is_some() {
        let error = Error::input("this match doesn't count");
        return Err(error.hint("name one of the ladder or the finals").into());
    } else if record.spec.kind == MatchKind::Ladder {
        request.require_no_finals("the ladder")?;
    }
    Ok(record.id)
}

fn overrule(request: &ApiRequest<'_>) -> ApiResult {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Ruling {
        /// The winning seat (side 0 or 1), or null for a draw. The key is required.
        #[serde(deserialize_with = "Option::deserialize")]
        winner: Option<u8>,
        reason: String,
    }
    let id = counted_match(request)?;
    let Ruling { winner, reason } = request.json()?;
    if winner > Some(1) {
        let [first, second] = request.named_match()?.names;
        return Err(Error::input("the winner is neither of the match's two seats")
            .hint(format!("give 0 for {first}, 1 for {second}, or null for a draw"))
            .into());
    } else if !(1..=MAX_REASON_CHARS).contains(&reason.trim().chars().count()) {
        return Err(Error::input("a ruling needs its reason")
            .hint("give one of up to 200 letters, which the teams will see")
            .into());
    }
    request.db.overrule(id, winner, &printable(reason.trim()))?;
    json_response(request.named_match()?.to_json(None))
}

/// Discards a match's result, so that it is played again.
fn discard_result(request: &ApiRequest<'_>) -> ApiResult {
    request.db.change_state(counted_match(request)?, MatchState::Played, MatchState::Spoiled)?;
    json_response(request.named_match()?.to_json(None))
}

fn waiting_practice(request: &ApiRequest<'_>) -> Result<MatchRecord, ApiError> {
    Some(request.named_match()?)
        .filter(|record| {
            record.spec.kind == MatchKind::Practice && record.state == MatchState::Waiting
        })
        .ok_or_else(|| ApiError::not_found("practice that waits"))
}

fn call_practice(request: &ApiRequest<'_>) -> ApiResult {
    let MatchRecord { id, spec, .. } = waiting_practice(request)?;
    let is_on_arena = true;
    request.contest.call_match(Some(id), spec, is_on_arena)?;
    json_response(json!(request.contest.match_slot.called()))
}

fn cancel_practice(request: &ApiRequest<'_>) -> ApiResult {
    let id = waiting_practice(request)?.id;
    if request.contest.match_slot.called().is_some_and(|called| called.id == Some(id)) {
        request.contest.match_slot.stop();
    }
    request.db.change_state(id, MatchState::Waiting, MatchState::Cancelled)?;
    json_response(request.named_match()?.to_json(None))
}

/// Returns the finals that the request describes, and whether they may begin while the ladder is
/// unfinished.
fn requested_plan(request: &ApiRequest<'_>) -> Result<(FinalsPlan, bool)> {
    #[derive(Deserialize, Default)]
    #[serde(default, deny_unknown_fields)]
    struct FinalsRequest {
        /// How many of the ladder's best teams take part.
        top: Option<usize>,
        format: FinalsFormat,
        venue: Venue,
        unfinished: bool,
    }
    let FinalsRequest { top, format, venue, unfinished } = request.json()?;
    let snapshot = request.contest.refresh_snapshot()?;
    let top = top.unwrap_or(DEFAULT_FINALISTS);
    let entrants = snapshot.live.rows.iter().filter_map(|row| {
        Some(Finalist { team: row.team, name: row.name.clone(), submission: row.submission? })
    });
    let entrants: Vec<Finalist> = entrants.take(top).collect();
    if !(2..=MAX_ENTRANTS).contains(&top) {
        return Err(Error::input(format!("finals take 2 to {MAX_ENTRANTS} teams"))
            .hint("give another number"));
    } else if entrants.len() < 2 {
        return Err(Error::input("finals need two teams with a submission that has passed")
            .hint("wait for those"));
    } else if venue == Venue::Arena {
        request.contest.require_arena()?;
    }
    Ok((
        FinalsPlan {
            number: request.db.next_finals_number()?,
            format,
            venue,
            entrants,
            match_seconds: venue.match_seconds(snapshot.game.seconds),
        },
        unfinished,
    ))
}

/// Responds with the bracket that the requested finals would begin with.
fn preview_finals(request: &ApiRequest<'_>) -> ApiResult {
    let (plan, _) = requested_plan(request)?;
    let no_results = HashMap::new();
    json_response(json!(Finals::new(plan, &no_results)))
}

/// Begins the finals, which closes submissions and shows the standings again if they were frozen.
fn begin_finals(request: &ApiRequest<'_>) -> ApiResult {
    request.db.transaction(|| {
        let (plan, takes_unfinished) = requested_plan(request)?;
        let submissions = request.db.waiting_submissions()?.len();
        let matches = request.contest.snapshot().live.due.len();
        let held = (request.db.held_submissions()?, request.contest.snapshot().live.held);
        if request.db.is_in_finals()? {
            return Err(Error::input("the finals have begun already").hint("call them off first"));
        } else if held != (0, 0) && !takes_unfinished {
            let error = Error::input(format!("the referee's errors hold back {} submissions and {} matches", held.0, held.1));
            return Err(error.hint("replace the referee, or take the ladder unfinished, which may misplace their teams"));
        } else if submissions + matches > 0 && !takes_unfinished {
            let error = Error::input(format!("the ladder isn't finished: {submissions} submissions and {matches} matches are left"));
            return Err(error.hint("close the contest and wait for them. Taken unfinished, it may misplace a team that has just submitted"));
        }
        request.db.begin_finals(&plan)
    })?;
    json_response(json!(Finals::read(&request.db)?))
}

/// Starts the next match of the finals.
fn call_final(request: &ApiRequest<'_>) -> ApiResult {
    let finals = Finals::read(&request.db)?.filter(|finals| finals.plan.venue != Venue::Sim);
    let finals = finals.ok_or_else(|| {
        Error::input("there are no finals with matches to call")
            .hint("begin them on the arena, or as a show")
    })?;
    let next = finals.due(&request.db.settings()?).into_iter().next();
    let DueMatch { spec, .. } =
        next.ok_or_else(|| Error::input("the finals are over").hint("export the results"))?;
    request.contest.call_match(None, spec, finals.plan.venue == Venue::Arena)?;
    json_response(json!(request.contest.match_slot.called()))
}

fn cancel_finals(request: &ApiRequest<'_>) -> ApiResult {
    request.db.cancel_finals()?;
    // A running match with no id is a final, since a final is stored only once it has ended.
    if request.contest.match_slot.called().is_some_and(|called| called.id.is_none()) {
        request.contest.match_slot.stop();
    }
    json_response(json!({}))
}

fn stop_called_match(request: &ApiRequest<'_>) -> ApiResult {
    request.contest.match_slot.stop();
    json_response(json!({}))
}
