//! The contest's API routes by which a team submits a strategy.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use botfield_core::Error;
use botfield_core::files::source_text;
use botfield_runtime::strategy::{Language, Sources};
use serde_json::json;

use super::MAX_UPLOAD_KIB;
use super::request::ApiRequest;
use super::response::{ApiError, ApiResult, json_response};
use super::team::MAX_WAITING;
use crate::store::{Submission, WAITING};

/// The most submissions that a team may make.
const MAX_SUBMISSIONS: usize = 300;

/// The path of the route that takes a folder.
pub(super) const FOLDER_PATH: &str = "/submit-folder/{part}";
/// The size limit of that route's body, in KiB. An archive often holds much besides the source.
pub(super) const MAX_FOLDER_UPLOAD_KIB: usize = 8 << 10;

/// Takes one source file, a folder as one text, or a small zip archive.
pub(super) fn submit(request: &ApiRequest<'_>) -> ApiResult {
    let file = Language::plain_file_name(&request.path_param);
    if file.to_lowercase().ends_with(".zip") {
        return submit_folder(request);
    }
    let unknown = || {
        Error::input(format!("`{file}` is not a strategy's source"))
            .hint("submit one .py, .cpp or .rs file, a folder, or a .zip of a folder")
    };
    let language = Language::of(file.as_ref()).ok_or_else(unknown)?;
    let text = source_text(&file, &request.body, language.comments())?;
    store(request, &file, &Sources::from_text(language, &file, &text)?)
}

/// Takes a folder, as a zip archive or as a JSON object of each file's path and bytes in Base64.
pub(super) fn submit_folder(request: &ApiRequest<'_>) -> ApiResult {
    let name = request.path_param.as_str();
    let sources = if name.to_lowercase().ends_with(".zip") {
        Sources::from_zip(name.rsplit_once('.').map_or(name, |(stem, _)| stem), &request.body)?
    } else {
        let decode = |(path, text): (String, String)| {
            let damaged = |_| Error::input("the request is not valid: a file is not in Base64");
            BASE64.decode(text).map(|bytes| (path, bytes)).map_err(damaged)
        };
        let files: BTreeMap<String, String> = request.json()?;
        Sources::from_files(name, files.into_iter().map(decode).collect::<Result<_, _>>()?)?
    };
    if sources.to_text().len() > MAX_UPLOAD_KIB * 1024 {
        let error =
            Error::input(format!("its source files are over the limit of {MAX_UPLOAD_KIB} KiB"));
        return Err(error.hint("is it the right folder?").into());
    }
    store(request, &sources.file_name(), &sources)
}

/// Queues a submission, which the team's list will call `file`.
fn store(request: &ApiRequest<'_>, file: &str, sources: &Sources) -> ApiResult {
    request.contest.builder.check(sources.language).map_err(|_| {
        Error::input(format!("this server can't run .{} files", sources.language.extension()))
            .hint("tell the organiser, whose terminal says why")
    })?;
    let source = sources.to_text();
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
        Ok((request.db.add_submission(request.team_id(), key, file, &source)?, WAITING.into()))
    })?;
    json_response(json!({ "id": id, "status": status }))
}
