//! The contest server's API routes that need no token: the overview, the rules and the downloads.

use axum::http::StatusCode;
use botfield_core::Error;
use serde_json::json;

use super::request::ApiRequest;
use super::response::{ApiError, ApiResult, ResponseBody, json_response};
use super::route::Route;
use crate::settings::now;

pub(super) const ROUTES: &[Route] = &[
    Route::get("/contest", overview),
    Route::get("/rules", rules),
    // `{part}` stands for the file's name.
    Route::get("/downloads/{part}", download),
];

fn overview(ApiRequest { contest, db, .. }: &ApiRequest<'_>) -> ApiResult {
    let settings = db.settings()?;
    let snapshot = contest.snapshot();
    let now = now();
    json_response(json!({
        "name": settings.name,
        "game": settings.rules.game,
        "url": settings.url,
        "now": now,
        "phase": db.phase()?,
        "opens": settings.opens,
        "closes": settings.closes,
        "freezes": settings.freezes,
        // Frozen standings hide the effect of later submissions until the finals.
        "is_frozen": db.frozen_at()?.is_some(),
        // Whether teams may download each other's compiled strategies.
        "share_rivals": settings.share_rivals,
        "has_arena": contest.require_arena().is_ok(),
        // The names of the game's built-in strategies.
        "samples": snapshot.game.samples,
        "standings": snapshot.public().rows,
        "matches_left": snapshot.public().due.len(),
        "finals": snapshot.finals,
        // The match that the organiser has started live, if one is running.
        "called": contest.match_slot.called(),
        "downloads": contest.downloads.list(),
    }))
}

fn rules(request: &ApiRequest<'_>) -> ApiResult {
    let settings = request.db.settings()?;
    json_response(
        json!({ "name": settings.name, "version": env!("CARGO_PKG_VERSION"), "rules": settings.rules }),
    )
}

fn download(request: &ApiRequest<'_>) -> ApiResult {
    let missing = Error::input("there is no such download").hint("the contest's page lists them");
    let file = request.contest.downloads.fetch(&request.path_param)?;
    file.map(ResponseBody::File).ok_or(ApiError::new(StatusCode::NOT_FOUND, missing))
}
