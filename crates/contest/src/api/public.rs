//! What anyone on the network may read.

use axum::http::StatusCode;
use botfield_core::Error;
use serde_json::json;

use super::Verb::Get;
use super::{Answer, Call, Refusal, Reply, Route, reply};
use crate::settings::now;

pub(super) const ROUTES: &[Route] =
    &[(Get, "/contest", overview), (Get, "/rules", rules), (Get, "/downloads/{part}", download)];

fn overview(Call { contest, db, .. }: &Call<'_>) -> Answer {
    let (settings, boards, now) = (db.settings()?, contest.boards(), now());
    reply(json!({
        "name": settings.name, "game": settings.rules.game, "url": settings.url, "now": now, "phase": db.phase()?,
        "opens": settings.opens, "closes": settings.closes, "freezes": settings.freezes, "is_frozen": db.frozen_at()?.is_some(),
        "share_rivals": settings.share_rivals, "has_arena": contest.require_arena().is_ok(), "samples": boards.game.samples,
        "standings": boards.public().rows, "matches_left": boards.public().due.len(),
        "finals": boards.finals, "called": contest.stage.called(), "downloads": contest.downloads.offers(),
    }))
}

fn rules(call: &Call<'_>) -> Answer {
    let settings = call.db.settings()?;
    reply(
        json!({ "name": settings.name, "version": env!("CARGO_PKG_VERSION"), "rules": settings.rules }),
    )
}

fn download(call: &Call<'_>) -> Answer {
    let missing = Error::input("there is no such download").hint("the contest's page lists them");
    let file = call.contest.downloads.fetch(&call.part)?;
    file.map(Reply::File).ok_or(Refusal(StatusCode::NOT_FOUND, missing))
}
