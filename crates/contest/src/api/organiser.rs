//! What the organiser may do.

use std::collections::HashMap;

use botfield_core::{Error, Result};
use botfield_runtime::strategy::printable;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Verb::{Get, Post};
use super::{Answer, Call, Refusal, Reply, Route, reply};
use crate::finals::{Entrant, Finals, Format, MAX_ENTRANTS, Plan, Venue};
use crate::store::{Kind, Record, State};
use crate::{Export, Settings, locked};

pub(super) const ROUTES: &[Route] = &[
    (Get, "", overview),
    (Post, "/settings", change_settings),
    (Post, "/matches/{part}/overrule", overrule),
    (Post, "/matches/{part}/spoil", spoil),
    (Post, "/matches/{part}/call", call_practice),
    (Post, "/matches/{part}/cancel", cancel_practice),
    (Get, "/matches/{part}/replay", |call| call.replay()),
    (Post, "/matches/{part}/watch", |call| call.watch()),
    (Post, "/finals/preview", |call| reply(json!(Finals::new(plan(call)?.0, &HashMap::new())))),
    (Post, "/finals", begin_finals),
    (Post, "/finals/call", call_final),
    (Post, "/finals/cancel", cancel_finals),
    (Post, "/stop", stop),
    (Get, "/export/{part}", |call| {
        Ok(Reply::File(Export::read(&call.contest.store)?.file(&call.part)?.into()))
    }),
];

fn overview(Call { contest, db, .. }: &Call<'_>) -> Answer {
    let (settings, boards) = (db.settings()?, contest.boards());
    let listed = |records: Vec<Record>| {
        records.iter().map(|record| record.to_json(None)).collect::<Vec<_>>()
    };
    let (mut practice, challenges): (Vec<_>, Vec<_>) =
        db.waiting_matches()?.into_iter().partition(|record| record.fixture.kind == Kind::Practice);
    let called = contest.stage.called();
    practice.retain(|record| called.as_ref().is_none_or(|called| called.id != Some(record.id)));
    let (_, finals_matches) = Finals::with_matches(db)?;
    reply(json!({
        "settings": settings, "standings": boards.live.rows, "enforced": contest.workshop.promises(settings.compile_time),
        "waiting": { "submissions": db.waiting_submissions()?.len(), "challenges": challenges.len(), "ladder": boards.live.due.len() },
        "practice": listed(practice), "finals_matches": listed(finals_matches), "removed": db.removed_teams()?, "trouble": contest.recent_trouble(),
        "operators_token": called.and_then(|called| called.operators_token), "outcome": *locked(&contest.stage.outcome),
    }))
}

/// Takes only the keys that change.
fn change_settings(call: &Call<'_>) -> Answer {
    let changes: Map<String, Value> = call.json()?;
    let settings = call.db.atomically(|| {
        let old = call.db.settings()?;
        let mut merged = json!(old);
        changes.into_iter().for_each(|(key, value)| merged[key] = value);
        let mut new = Settings::deserialize(merged)
            .map_err(|error| Error::input(format!("a setting is not valid: {error}")))?;
        if new.rules != old.rules {
            new.rules = new.rules.resolved()?;
        }
        (new.edition, new.salt) = (old.edition + i64::from(new.rules != old.rules), old.salt);
        new.check()?;
        if new.rules != old.rules || new.matches != old.matches {
            call.require_no_finals("the rules")?;
        }
        if [new.opens, new.freezes, new.closes] != [old.opens, old.freezes, old.closes] {
            call.require_no_finals("the times")?;
        }
        call.db.change_times(&old, &mut new)?;
        call.db.set_settings(&new).map(|()| new)
    })?;
    reply(json!(settings))
}

fn counted_match(call: &Call<'_>) -> Result<i64, Refusal> {
    let record = call.record()?;
    if record.state != State::Played || record.fixture.owner.is_some() {
        let error = Error::input("this match doesn't count");
        return Err(error.hint("name one of the ladder or the finals").into());
    } else if record.fixture.kind == Kind::Ladder {
        call.require_no_finals("the ladder")?;
    }
    Ok(record.id)
}

fn overrule(call: &Call<'_>) -> Answer {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Ruling {
        /// A seat, or null for a draw. It can't be left out.
        #[serde(deserialize_with = "Option::deserialize")]
        winner: Option<u8>,
        reason: String,
    }
    let (id, Ruling { winner, reason }) = (counted_match(call)?, call.json()?);
    if winner > Some(1) {
        return Err(Error::input("a match has seats 0 and 1")
            .hint("give one of them as the winner, or null for a draw")
            .into());
    } else if !(1..=200).contains(&reason.trim().chars().count()) {
        return Err(Error::input("a ruling needs its reason")
            .hint("give one of up to 200 letters, which the teams will see")
            .into());
    }
    call.db.overrule(id, winner, &printable(reason.trim()))?;
    reply(call.record()?.to_json(None))
}

fn spoil(call: &Call<'_>) -> Answer {
    call.db.change_state(counted_match(call)?, State::Played, State::Spoiled)?;
    reply(call.record()?.to_json(None))
}

fn waiting_practice(call: &Call<'_>) -> Result<Record, Refusal> {
    Some(call.record()?)
        .filter(|record| record.fixture.kind == Kind::Practice && record.state == State::Waiting)
        .ok_or_else(|| Refusal::missing("practice that waits"))
}

fn call_practice(call: &Call<'_>) -> Answer {
    let Record { id, fixture, .. } = waiting_practice(call)?;
    call.contest.call(Some(id), fixture, true)?;
    reply(json!(call.contest.stage.called()))
}

fn cancel_practice(call: &Call<'_>) -> Answer {
    let id = waiting_practice(call)?.id;
    if call.contest.stage.called().is_some_and(|called| called.id == Some(id)) {
        call.contest.stage.stop();
    }
    call.db.change_state(id, State::Waiting, State::Cancelled)?;
    reply(call.record()?.to_json(None))
}

/// The finals that the request describes, and whether it takes the ladder unfinished.
fn plan(call: &Call<'_>) -> Result<(Plan, bool)> {
    #[derive(Deserialize, Default)]
    #[serde(default, deny_unknown_fields)]
    struct Wish {
        top: Option<usize>,
        format: Format,
        venue: Venue,
        unfinished: bool,
    }
    let (Wish { top, format, venue, unfinished }, boards) =
        (call.json()?, call.contest.read_boards()?);
    let top = top.unwrap_or(8);
    let entrants = boards.live.rows.iter().filter_map(|row| {
        Some(Entrant { team: row.team, name: row.name.clone(), submission: row.submission? })
    });
    let entrants: Vec<Entrant> = entrants.take(top).collect();
    if !(2..=MAX_ENTRANTS).contains(&top) {
        return Err(Error::input(format!("finals take 2 to {MAX_ENTRANTS} teams"))
            .hint("give another number"));
    } else if entrants.len() < 2 {
        return Err(Error::input("finals need two teams with a submission that has passed")
            .hint("wait for those"));
    } else if venue == Venue::Arena {
        call.contest.require_arena()?;
    }
    Ok((
        Plan {
            number: call.db.next_finals()?,
            format,
            venue,
            entrants,
            match_seconds: venue.match_seconds(boards.game.seconds),
        },
        unfinished,
    ))
}

/// It closes the contest, and shows everyone the whole ladder.
fn begin_finals(call: &Call<'_>) -> Answer {
    call.db.atomically(|| {
        let (plan, takes_unfinished) = plan(call)?;
        let (submissions, matches) = (call.db.waiting_submissions()?.len(), call.contest.boards().live.due.len());
        if call.db.is_in_finals()? {
            return Err(Error::input("the finals have begun already").hint("call them off first"));
        } else if submissions + matches > 0 && !takes_unfinished {
            let error = Error::input(format!("the ladder isn't finished: {submissions} submissions and {matches} matches are left"));
            return Err(error.hint("close the contest and wait for them. Taken unfinished, it may misplace a team that has just submitted"));
        }
        call.db.begin_finals(&plan)
    })?;
    reply(json!(Finals::read(&call.db)?))
}

fn call_final(call: &Call<'_>) -> Answer {
    let finals = Finals::read(&call.db)?.filter(|finals| finals.plan.venue != Venue::Sim);
    let finals = finals.ok_or_else(|| {
        Error::input("there are no finals with matches to call")
            .hint("begin them on the arena, or as a show")
    })?;
    let next = finals.due(&call.db.settings()?).into_iter().next();
    let (fixture, _) =
        next.ok_or_else(|| Error::input("the finals are over").hint("export the results"))?;
    call.contest.call(None, fixture, finals.plan.venue == Venue::Arena)?;
    reply(json!(call.contest.stage.called()))
}

fn cancel_finals(call: &Call<'_>) -> Answer {
    call.db.call_finals_off()?;
    if call.contest.stage.called().is_some_and(|called| called.id.is_none()) {
        call.contest.stage.stop();
    }
    reply(json!({}))
}

fn stop(call: &Call<'_>) -> Answer {
    call.contest.stage.stop();
    reply(json!({}))
}
