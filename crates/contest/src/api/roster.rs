//! The contest's API routes with which the organiser adds, renames and removes teams.
//!
//! In a path, `{part}` stands for the team's id. A team's token is its password, and is handed out
//! on a printed card.

use botfield_core::{Error, Result};
use serde::Deserialize;
use serde_json::json;

use super::request::ApiRequest;
use super::response::{ApiError, ApiResult, json_response};
use super::route::Route;
use crate::{cards, is_same_name, validate_team_names};

pub(super) const ROUTES: &[Route] = &[
    Route::post("", add),
    Route::post("/{part}/token", reissue_token),
    Route::post("/{part}/rename", rename),
    Route::post("/{part}/remove", remove),
    Route::post("/{part}/restore", restore),
    // The matches that the team's current rank is based on.
    Route::get("/{part}/ladder", |request| {
        request.ladder_matches_of(&request.contest.snapshot().live, request.id())
    }),
];

/// Responds with a team's name, its token, and its printable card.
fn respond_with_card(request: &ApiRequest<'_>, name: String, token: String) -> ApiResult {
    let id = request.db.team_named(&name)?.id;
    let card = cards(&request.db.settings()?, [(id, &(name.clone(), token.clone()))]);
    json_response(json!({ "name": name, "token": token, "card": card }))
}

/// Returns the name in the request's body. Fails if it is invalid, or if a team other than
/// `renamed_team` has it.
fn requested_unused_name(request: &ApiRequest<'_>, renamed_team: Option<i64>) -> Result<String> {
    #[derive(Deserialize)]
    struct Named {
        name: String,
    }
    let Named { name } = request.json()?;
    if request
        .db
        .removed_teams()?
        .iter()
        .any(|team| Some(team.id) != renamed_team && is_same_name(&team.name, &name))
    {
        let error = Error::input(format!("a team that was removed is called `{}`", name.trim()));
        return Err(error.hint("restore that one, or rename it"));
    }
    // The new name is validated as the last of the whole list, and comes back with tidy spacing.
    let others =
        request.db.current_teams()?.into_iter().filter(|team| Some(team.id) != renamed_team);
    let names: Vec<String> = others.map(|team| team.name).chain([name]).collect();
    Ok(validate_team_names(&names)?.pop().unwrap_or_default())
}

fn add(request: &ApiRequest<'_>) -> ApiResult {
    let (name, token) = request.db.transaction(|| {
        let name = requested_unused_name(request, None)?;
        request.db.add_team(&name).map(|token| (name, token))
    })?;
    respond_with_card(request, name, token)
}

fn reissue_token(request: &ApiRequest<'_>) -> ApiResult {
    let team = request.db.team(request.id())?.ok_or_else(|| ApiError::not_found("team"))?;
    respond_with_card(request, team.name, request.db.reissue_token(Some(team.id))?)
}

fn rename(request: &ApiRequest<'_>) -> ApiResult {
    request.transaction(|| {
        let name = requested_unused_name(request, Some(request.id()))?;
        if !request.db.rename_team(request.id(), &name)? {
            return Err(ApiError::not_found("team"));
        }
        json_response(json!({ "id": request.id(), "name": name }))
    })
}

fn remove(request: &ApiRequest<'_>) -> ApiResult {
    set_removed(request, true)
}

fn restore(request: &ApiRequest<'_>) -> ApiResult {
    set_removed(request, false)
}

fn set_removed(request: &ApiRequest<'_>, is_removed: bool) -> ApiResult {
    request.transaction(|| {
        request.require_no_finals("the teams")?;
        if !request.db.set_removed(request.id(), is_removed)? {
            return Err(ApiError::not_found("team"));
        }
        // This fails, and so undoes the change, if it leaves no team or too many.
        validate_team_names(&Vec::from_iter(
            request.db.current_teams()?.into_iter().map(|team| team.name),
        ))?;
        json_response(json!({ "id": request.id(), "is_removed": is_removed }))
    })
}
