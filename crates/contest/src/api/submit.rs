//! The contest's API routes by which a team submits a strategy.

use botfield_core::Error;
use botfield_core::files::source_text;
use botfield_runtime::strategy::Language;
use serde_json::json;

use super::request::ApiRequest;
use super::response::{ApiError, ApiResult, json_response};
use super::team::MAX_WAITING;
use crate::store::{Submission, WAITING};

/// The most submissions that a team may make.
const MAX_SUBMISSIONS: usize = 300;

pub(super) fn submit(request: &ApiRequest<'_>) -> ApiResult {
    let file = Language::plain_file_name(&request.path_param);
    let unknown = || {
        Error::input(format!("`{file}` is not a strategy's source"))
            .hint("submit one .py, .cpp or .rs file")
    };
    let language = Language::of(file.as_ref()).ok_or_else(unknown)?;
    request.contest.builder.check(language).map_err(|_| {
        Error::input(format!("this server can't run .{} files", language.extension()))
            .hint("tell the organiser, whose terminal says why")
    })?;
    let source = source_text(&file, &request.body, language.comments())?;
    let key = request.idempotency_key.as_deref();
    let (id, status) = request.transaction(|| {
        // A retry gets the submission that its first attempt stored.
        if let Some(Submission { id, status, .. }) =
            request.db.submission_with_key(request.team_id(), key)?
        {
            return Ok((id, status));
        }
        request.require_open()?;
        let earlier = request.db.submissions_of(request.team_id())?;
        if earlier.len() >= MAX_SUBMISSIONS {
            return Err(Error::input(format!("a team may submit {MAX_SUBMISSIONS} times"))
                .hint("you can still pick any of them")
                .into());
        } else if earlier.iter().filter(|submission| submission.status == WAITING).count()
            >= MAX_WAITING
        {
            return Err(ApiError::too_many_requests("your earlier submissions are still waiting"));
        }
        Ok((request.db.add_submission(request.team_id(), key, &file, &source)?, WAITING.into()))
    })?;
    json_response(json!({ "id": id, "status": status }))
}
