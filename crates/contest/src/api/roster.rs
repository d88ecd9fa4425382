//! What the organiser may do to the teams.

use botfield_core::{Error, Result};
use serde::Deserialize;
use serde_json::json;

use super::Verb::{Get, Post};
use super::{Answer, Call, Refusal, Route, reply, team};
use crate::{cards, checked_names, is_same_name};

pub(super) const ROUTES: &[Route] = &[
    (Post, "", add),
    (Post, "/{part}/token", reissue_token),
    (Post, "/{part}/rename", rename),
    (Post, "/{part}/remove", |call| set_removed(call, true)),
    (Post, "/{part}/restore", |call| set_removed(call, false)),
    (Get, "/{part}/ladder", |call| {
        team::matches_behind(call, &call.contest.boards().live, call.id())
    }),
];

fn with_card(call: &Call<'_>, name: String, token: String) -> Answer {
    let card = cards(&call.db.settings()?, &[(name.clone(), token.clone())]);
    reply(json!({ "name": name, "token": token, "card": card }))
}

/// The name that the request gives, if no team but `own` has it.
fn free_name(call: &Call<'_>, own: Option<i64>) -> Result<String> {
    #[derive(Deserialize)]
    struct Named {
        name: String,
    }
    let Named { name } = call.json()?;
    if call
        .db
        .removed_teams()?
        .iter()
        .any(|team| Some(team.id) != own && is_same_name(&team.name, &name))
    {
        let error = Error::input(format!("a team that was removed is called `{}`", name.trim()));
        return Err(error.hint("restore that one, or rename it"));
    }
    let others = call.db.teams(None)?.into_iter().filter(|team| Some(team.id) != own);
    let names: Vec<String> = others.map(|team| team.name).chain([name]).collect();
    Ok(checked_names(&names)?.pop().unwrap_or_default())
}

fn add(call: &Call<'_>) -> Answer {
    let (name, token) = call.db.atomically(|| {
        let name = free_name(call, None)?;
        call.db.add_team(&name).map(|token| (name, token))
    })?;
    with_card(call, name, token)
}

fn reissue_token(call: &Call<'_>) -> Answer {
    let team = call.db.team(call.id())?.ok_or_else(|| Refusal::missing("team"))?;
    with_card(call, team.name, call.db.reissue_token(Some(team.id))?)
}

fn rename(call: &Call<'_>) -> Answer {
    call.change(|| {
        let name = free_name(call, Some(call.id()))?;
        if !call.db.rename_team(call.id(), &name)? {
            return Err(Refusal::missing("team"));
        }
        reply(json!({ "id": call.id(), "name": name }))
    })
}

fn set_removed(call: &Call<'_>, is_removed: bool) -> Answer {
    call.change(|| {
        call.require_no_finals("the teams")?;
        if !call.db.set_removed(call.id(), is_removed)? {
            return Err(Refusal::missing("team"));
        }
        checked_names(&Vec::from_iter(call.db.teams(None)?.into_iter().map(|team| team.name)))?;
        reply(json!({ "id": call.id(), "is_removed": is_removed }))
    })
}
