//! The contest's API routes for a team's editor: its drafts, their history, and runs.
//!
//! A *run* is a simulated match of a draft. Neither a draft nor a run counts on the ladder.

use std::sync::Arc;

use axum::http::StatusCode;
use botfield_core::{Error, Result};
use botfield_editor::{
    Draft, DraftListing, EditorState, Rival, Run, RunRequest, Runs, Save, revision_of, sdk_sources,
};
use botfield_runtime::strategy::Language;
use serde_json::json;

use super::request::ApiRequest;
use super::response::{ApiError, ApiResult, json_response};
use super::route::Route;
use crate::store::{Participant, STARTER_DRAFTS};

/// The seed that a page offers first, which is also the default of `botfield sim`.
const FIRST_SEED: u64 = 1;

pub(super) const ROUTES: &[Route] = &[
    Route::get("/editor", state),
    Route::get("/sdk/{part}", |request| json_response(sdk_sources(&request.path_param)?)),
    Route::get("/drafts/{part}", draft),
    Route::autosave("/drafts/{part}", save),
    Route::get("/drafts/{part}/history", |request| {
        json_response(json!(request.db.draft_history(request.team_id(), &request.path_param)?))
    }),
    Route::get("/versions/{part}", |request| {
        let source = request.db.draft_version(request.team_id(), request.id())?;
        json_response(json!({ "source": source.ok_or_else(|| ApiError::not_found("version"))? }))
    }),
    Route::post("/runs", add_run),
    Route::get("/runs/{part}", |request| {
        let mut run = request.own_run()?.to_json();
        run["is_match_called"] = request.contest.match_slot.is_busy().into();
        json_response(run)
    }),
    Route::post("/runs/{part}/cancel", |request| {
        request.contest.runs.cancel(&*request.own_run()?);
        json_response(json!({}))
    }),
];

impl ApiRequest<'_> {
    fn own_run(&self) -> Result<Arc<Run<Participant>>, ApiError> {
        let run = self.contest.runs.find(&self.path_param);
        run.filter(|run| run.team == self.team_id())
            .ok_or_else(|| ApiError::new(StatusCode::NOT_FOUND, Runs::<Participant>::unknown()))
    }

    /// Returns the language of a draft, and fails unless `file` is fit to be a draft's name.
    fn draft_language(&self, file: &str) -> Result<Language> {
        let plain = Language::plain_file_name(file);
        let language = Language::of(file.as_ref()).filter(|_| plain == file).ok_or_else(|| {
            Error::input(format!("`{file:.80}` can't be a draft's name"))
                .hint("use up to 50 letters, digits and underscores, and then .py, .cpp or .rs")
        })?;
        self.contest.builder.check(language).map(|()| language).map_err(|_| {
            Error::input(format!("this server can't run .{} files", language.extension()))
                .hint("tell the organiser, whose terminal says why")
        })
    }
}

fn state(request: &ApiRequest<'_>) -> ApiResult {
    let ApiRequest { contest, db, .. } = request;
    let team = request.team_id();
    let snapshot = contest.snapshot();
    let mut drafts = db.drafts_of(team)?;
    // Each language's starter is offered until it has been saved.
    for file in STARTER_DRAFTS {
        if request.draft_language(file).is_ok() && drafts.iter().all(|it| it.file != file) {
            drafts.push(DraftListing { file: file.into(), revision: String::new() });
        }
    }
    let samples = snapshot.game.samples.iter();
    let samples = samples.map(|name| Rival { rival: (*name).into(), is_sample: true });
    let teams = snapshot.public().rows.iter().filter(|row| row.submission.is_some());
    let mut teams: Vec<Rival> =
        teams.map(|row| Rival { rival: row.name.clone(), is_sample: false }).collect();
    teams.sort_by_key(|team| team.rival.to_lowercase());
    json_response(json!(EditorState {
        owner: format!("team {team} of {}", db.settings()?.name),
        family: snapshot.game.starter.family,
        drafts,
        rivals: samples.chain(teams).collect(),
        seed: FIRST_SEED,
    }))
}

fn draft(request: &ApiRequest<'_>) -> ApiResult {
    let file = &request.path_param;
    if let Some(source) = request.db.draft(request.team_id(), file)? {
        return json_response(json!(Draft::saved(source)));
    }
    let language = request.draft_language(file)?;
    let snapshot = request.contest.snapshot();
    snapshot.game.require_referee()?;
    let starter = &snapshot.game.starter;
    let source = starter.source(language, starter.name)?;
    json_response(json!(Draft { source, revision: String::new() }))
}

fn save(request: &ApiRequest<'_>) -> ApiResult {
    request.draft_language(&request.path_param)?;
    let save: Save = request.json()?;
    let revision = revision_of(&save.source);
    let saved = request.db.save_draft(request.team_id(), &request.path_param, save)?;
    saved.map_err(|conflict| ApiError::new(StatusCode::CONFLICT, conflict))?;
    json_response(json!({ "revision": revision }))
}

fn add_run(request: &ApiRequest<'_>) -> ApiResult {
    let run: RunRequest = request.json()?;
    request.draft_language(&run.file)?;
    if run.seat > 1 {
        return Err(Error::input("a match has two seats").hint("give 0 or 1 as `seat`").into());
    }
    request.contest.snapshot().game.require_referee()?;
    let rival = request.find_rival(&run.rival, run.is_sample)?;
    let run = request.contest.runs.add(request.team_id(), run, rival)?;
    let busy = || ApiError::too_many_requests("your team has as many runs waiting as it may");
    json_response(json!({ "id": run.ok_or_else(busy)?.id }))
}
