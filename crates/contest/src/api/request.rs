//! What an API handler is given: the request, who sent it, and a connection to the store.
//!
//! The store is the contest's database. The ladder is the ranking from simulated matches between
//! all teams. Challenges and practices are matches that a team asks for, which don't count.

use std::sync::Arc;

use axum::body::Bytes;
use botfield_core::Error;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::response::{ApiError, ApiResult, ResponseBody, json_response};
use crate::finals::Finals;
use crate::ladder::Ladder;
use crate::server::Contest;
use crate::store::{Db, MatchKind, MatchRecord, Participant};

/// The most ladder matches that one response lists.
const MAX_LISTED_MATCHES: usize = 1000;

/// An authenticated request, as a handler gets it.
pub(super) struct ApiRequest<'a> {
    pub contest: &'a Arc<Contest>,
    pub db: Db<'a>,
    /// The team that sent it, or `None` on a public route or one of the organiser's.
    pub team: Option<i64>,
    /// The value of the path's `{part}` parameter, or empty if it has none.
    pub path_param: String,
    /// The `Idempotency-Key` header, which a client repeats when it retries a request.
    pub idempotency_key: Option<String>,
    pub body: Bytes,
}

impl ApiRequest<'_> {
    /// Parses the path's parameter as an id. Returns 0, which matches nothing, if it isn't one.
    pub fn id(&self) -> i64 {
        self.path_param.parse().unwrap_or(0)
    }

    /// Parses the body as JSON. An empty body counts as `{}`.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T, Error> {
        let body: &[u8] = if self.body.is_empty() { b"{}" } else { &self.body };
        serde_json::from_slice(body)
            .map_err(|error| Error::input(format!("the request is not valid: {error}")))
    }

    /// Returns the match that the path names, if the caller may see it.
    pub fn named_match(&self) -> Result<MatchRecord, ApiError> {
        let record = self
            .db
            .record(self.id())?
            .filter(|record| self.team.is_none() || self.team_may_see(record));
        let record = record.ok_or_else(|| ApiError::not_found("match"))?;
        let finals =
            if record.spec.kind == MatchKind::Final { Finals::read(&self.db)? } else { None };
        // A final that is no longer in the bracket is shown as void.
        Ok(record.void_unless_in(finals.as_ref()))
    }

    /// Returns whether the team may see a match. It sees the finals, the matches that it requested,
    /// and its own ladder matches between submissions in the public standings.
    fn team_may_see(&self, record: &MatchRecord) -> bool {
        match record.spec.kind {
            MatchKind::Final => true,
            MatchKind::Challenge | MatchKind::Practice => record.spec.owner == self.team,
            MatchKind::Ladder => {
                let shown = self.contest.snapshot().public().submissions();
                record.teams.contains(&self.team)
                    && record.spec.participants.iter().all(
                        |side| matches!(side, Participant::Submission(id) if shown.contains(id)),
                    )
            }
        }
    }

    /// Responds with the newest matches that a team's row in `ladder` is based on.
    pub fn ladder_matches_of(&self, ladder: &Ladder, team: i64) -> ApiResult {
        let teams_submission = Vec::from_iter(
            ladder.rows.iter().find(|row| row.team == team).and_then(|row| row.submission),
        );
        let all_submissions = ladder.submissions();
        let settings = self.db.settings()?;
        // The team may have played on either side.
        let mut records = [
            self.db.ladder_matches(&settings, &teams_submission, &all_submissions)?,
            self.db.ladder_matches(&settings, &all_submissions, &teams_submission)?,
        ]
        .concat();
        records.sort_by_key(|record| -record.id);
        let newest =
            records.iter().take(MAX_LISTED_MATCHES).map(|record| record.to_json(self.team));
        json_response(json!({ "matches": newest.collect::<Vec<_>>() }))
    }

    /// Runs `work` in one transaction, which is rolled back on any error.
    pub fn transaction<T>(
        &self,
        work: impl FnOnce() -> Result<T, ApiError>,
    ) -> Result<T, ApiError> {
        let mut status = None;
        let done = self.db.transaction(|| {
            work().map_err(|refusal| {
                status = Some(refusal.status);
                refusal.error
            })
        });
        done.map_err(|error| match status {
            Some(status) => ApiError::new(status, error),
            None => error.into(),
        })
    }

    /// Fails during the finals, naming `what` as the thing that can't change. The finals were
    /// seeded from the ladder, so nothing that decides it may change.
    pub fn require_no_finals(&self, what: &str) -> Result<(), Error> {
        let refusal = Error::input(format!("{what} can't change during the finals"));
        if self.db.is_in_finals()? {
            Err(refusal.hint("call the finals off first"))
        } else {
            Ok(())
        }
    }

    /// Responds with the replay file of the match that the path names.
    pub fn replay_file(&self) -> ApiResult {
        Ok(ResponseBody::File(self.contest.replay_file(&self.named_match()?, self.team)?.into()))
    }

    /// Responds with the URL of a page that plays the replay of the match that the path names.
    pub fn replay_page_url(&self) -> ApiResult {
        let page_key = self.contest.create_replay_page(&self.named_match()?, self.team)?;
        json_response(json!({ "url": format!("/watch/{page_key}/") }))
    }
}
