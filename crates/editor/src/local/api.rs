//! The routes of the editor for a file on this computer. They answer as a contest's do for a team.

use std::sync::{Arc, MutexGuard, PoisonError};

use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Path};
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::routing::{any, get};
use botfield_core::Error;
use botfield_viewer::{REPLAY_HTML, html_page, tokens_match};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Shared;
use super::file::{DraftFile, MAX_MIB};
use crate::{
    Draft, DraftListing, EditorState, Rival, RunRequest, Runs, Save, editor_routes,
    page_with_editor, revision_of, sdk_sources,
};

const PAGE: &str = include_str!("../../../../resources/web/editor/local.html");
/// A request may be larger than the file in it, since JSON escapes some characters.
const MAX_BODY_BYTES: usize = (4 * MAX_MIB as usize) << 20;
/// The editor has one user, whose runs all belong to this team.
const ONLY_TEAM: i64 = 0;

/// An error, with the HTTP status that it is sent with.
struct Refusal(StatusCode, Error);

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self(StatusCode::BAD_REQUEST, error)
    }
}

pub(super) fn router(shared: &Arc<Shared>) -> Router {
    let [for_api, for_replays] = [shared.clone(), shared.clone()];
    let api = async move |method: Method, Path(path): Path<String>, headers: HeaderMap, body| {
        let answer =
            for_api.check_token(&headers).and_then(|()| for_api.answer(&method, &path, &body));
        let (status, json) = match answer {
            Ok(json) => (StatusCode::OK, json),
            Err(Refusal(status, error)) => (status, json!({ "error": error.to_string() })),
        };
        let headers =
            [(header::CONTENT_TYPE, "application/json"), (header::CACHE_CONTROL, "no-store")];
        (status, headers, json.to_string())
    };
    let replay_data = async move |Path((id, path)): Path<(String, String)>| {
        for_replays.runs.replay_data(&id, &path).ok_or(StatusCode::NOT_FOUND)
    };
    editor_routes()
        .route("/", page_with_editor(PAGE))
        .route("/api/{*path}", any(api).layer(DefaultBodyLimit::max(MAX_BODY_BYTES)))
        .route("/runs/{id}/", html_page(REPLAY_HTML))
        .route("/runs/{id}/{*path}", get(replay_data))
}

fn parse<T: DeserializeOwned>(body: &Bytes) -> Result<T, Error> {
    serde_json::from_slice(body)
        .map_err(|error| Error::input(format!("the request is not valid: {error}")))
}

impl Shared {
    fn file(&self) -> MutexGuard<'_, DraftFile> {
        self.file.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn check_token(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        let given = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
        let given = given.and_then(|value| value.strip_prefix("Bearer ")).unwrap_or_default();
        let error = Error::input("this is not the editor's address")
            .hint("open the one that `botfield edit` has printed last");
        tokens_match(given, &self.token).then_some(()).ok_or(Refusal(StatusCode::FORBIDDEN, error))
    }

    fn answer(&self, method: &Method, path: &str, body: &Bytes) -> Result<Value, Refusal> {
        let not_found = |error| Refusal(StatusCode::NOT_FOUND, error);
        let find_run = |id| self.runs.find(id).ok_or_else(|| not_found(Runs::<Rival>::unknown()));
        let parts: Vec<&str> = path.split('/').collect();
        Ok(match (method.as_str(), &parts[..]) {
            ("GET", ["editor"]) => json!(self.state()),
            ("GET", ["sdk", file]) => sdk_sources(file)?,
            ("GET", ["drafts", file]) if *file == self.name => {
                json!(Draft::saved(self.file().read()?))
            }
            ("POST", ["drafts", file]) if *file == self.name => {
                let save: Save = parse(body)?;
                let revision = revision_of(&save.source);
                self.file().save(save)?.map_err(|error| Refusal(StatusCode::CONFLICT, error))?;
                json!({ "revision": revision })
            }
            ("GET", ["drafts", file, "history"]) if *file == self.name => {
                json!(Vec::from_iter(self.file().history.iter().rev()))
            }
            ("GET", ["versions", id]) => {
                let file = self.file();
                let version = file.history.iter().find(|version| version.id.to_string() == *id);
                let missing = || not_found(Error::input("there is no such version"));
                json!({ "source": version.ok_or_else(missing)?.source })
            }
            ("POST", ["runs"]) => self.add_run(parse(body)?)?,
            ("GET", ["runs", id]) => find_run(id)?.to_json(),
            ("POST", ["runs", id, "cancel"]) => {
                self.runs.cancel(&*find_run(id)?);
                json!({})
            }
            _ => return Err(not_found(Error::input("the editor has no such route"))),
        })
    }

    fn state(&self) -> EditorState {
        // Another editor may have removed the file for a moment, to save it.
        let revision = self.file().read().map(|source| revision_of(&source)).unwrap_or_default();
        EditorState {
            owner: self.owner.clone(),
            family: self.game.family,
            drafts: vec![DraftListing { file: self.name.clone(), revision }],
            rivals: self.game.rivals.clone(),
            seed: self.game.seed,
        }
    }

    fn add_run(&self, request: RunRequest) -> Result<Value, Refusal> {
        let rival = Rival { rival: request.rival.clone(), is_sample: request.is_sample };
        let rivals = &self.game.rivals;
        if !rivals.is_empty() && !rivals.contains(&rival) {
            let error = Error::input("there is no such rival");
            return Err(error.hint("name its file after yours in `botfield edit`").into());
        }
        if self.file().read()? != request.source {
            let error = Error::input("the file differs from what this page shows");
            return Err(Refusal(StatusCode::CONFLICT, error.hint("save it, and run it again")));
        }
        let busy = Error::input("too many runs are waiting").hint("wait a little, and try again");
        let run = self.runs.add(ONLY_TEAM, request, rival)?;
        Ok(json!({ "id": run.ok_or(Refusal(StatusCode::TOO_MANY_REQUESTS, busy))?.id }))
    }
}
