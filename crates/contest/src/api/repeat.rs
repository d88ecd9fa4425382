//! Tells a team how to repeat one of the contest's matches on its own computer.
//!
//! A seat is a side in a match. A *sample* is a built-in strategy.

use botfield_core::{Result, Verdict};
use botfield_runtime::strategy::Package;
use serde::Serialize;
use serde_json::json;

use super::request::ApiRequest;
use super::response::{ApiResult, json_response};
use crate::finals::Venue;
use crate::store::{MatchKind, MatchRecord, MatchState, Participant};

/// The sample that takes the seat of a program which the team may not have. Every game has it.
const STAND_IN: &str = "idle";

/// How to play a match again with `botfield sim`, on a computer that has joined the contest.
#[derive(Default, Serialize)]
struct RepeatInstructions {
    /// It holds no text that a team has chosen, so any shell takes it as it is.
    command: String,
    /// The files that the command names.
    files: Vec<NeededFile>,
    /// Why the command may play another match. With none, it gives the same digest.
    differences: Vec<String>,
}

#[derive(Serialize)]
struct NeededFile {
    name: String,
    /// The route under `/api/team` that returns it.
    route: String,
}

/// Responds with the match that the path names, and once it is played, with how to repeat it.
pub(super) fn match_details(request: &ApiRequest<'_>) -> ApiResult {
    let record = request.named_match()?;
    let mut details = record.to_json(request.team);
    let is_played = matches!(record.state, MatchState::Played | MatchState::Void);
    details["repeat"] = json!(is_played.then(|| instructions(request, &record)).transpose()?);
    json_response(details)
}

fn instructions(request: &ApiRequest<'_>, record: &MatchRecord) -> Result<RepeatInstructions> {
    let mut repeat = RepeatInstructions::default();
    let mut strategies = Vec::new();
    for (participant, name) in record.spec.participants.iter().zip(&record.names) {
        strategies.push(match participant {
            Participant::Sample(sample) => sample.clone(),
            Participant::Submission(id) => match file_of(request, *id)? {
                Some(file) => {
                    // A zip file is unpacked into a folder of its name.
                    let strategy = file.name.trim_end_matches(".zip").to_owned();
                    repeat.files.retain(|known| known.name != file.name);
                    repeat.files.push(file);
                    strategy
                }
                None => {
                    repeat.differences.push(format!(
                        "Only the server has the program that played for {name}, so `{STAND_IN}` \
                         takes its seat, and just the start is the same."
                    ));
                    STAND_IN.into()
                }
            },
        });
    }
    repeat.command = format!(
        "botfield sim {} --game {} --seed {}",
        strategies.join(" "),
        request.db.settings()?.rules.game,
        record.spec.seed
    );
    repeat.differences.extend(changed_conditions(request, record)?.map(String::from));
    let mut teams = record.report.iter().flat_map(|report| &report.teams);
    if teams.any(|team| matches!(team.verdict, Verdict::Timeout | Verdict::Memory)) {
        let difference = "A strategy ran out of time or memory, which depends on the computer.";
        repeat.differences.push(difference.into());
    }
    Ok(repeat)
}

/// Returns the file that plays as a submission did, if the team may download one.
fn file_of(request: &ApiRequest<'_>, id: i64) -> Result<Option<NeededFile>> {
    let Some(submission) = request.db.submission(id)? else { return Ok(None) };
    if Some(submission.team) == request.team {
        let is_folder = request.db.sources(&submission)?.is_folder();
        let extension = if is_folder { "zip" } else { submission.language().extension() };
        return Ok(Some(NeededFile {
            name: format!("submission_{id}.{extension}"),
            route: format!("/submissions/{id}/source"),
        }));
    }
    // Of a rival's programs, only the one in the public standings is ever shared.
    let snapshot = request.contest.snapshot();
    let mut rows = snapshot.public().rows.iter();
    let is_shared = request.db.settings()?.share_rivals
        && rows.any(|row| row.submission == Some(id) && row.is_compiled);
    Ok(is_shared.then(|| NeededFile {
        name: format!("submission_{id}.{}", Package::EXTENSION),
        route: format!("/shared/{id}/program"),
    }))
}

/// Says why the simulator, under today's rules, may not play as the match was played.
fn changed_conditions(
    request: &ApiRequest<'_>,
    MatchRecord { spec, .. }: &MatchRecord,
) -> Result<Option<&'static str>> {
    const ON_ARENA: &str = "It was played on the arena, which the simulator only imitates.";
    let snapshot = request.contest.snapshot();
    // A final's edition is the serial number of its finals. Any other is the rules' version.
    let plan = snapshot.finals.as_ref().map(|finals| &finals.plan);
    let plan = plan.filter(|plan| plan.number == spec.edition);
    Ok(match (spec.kind, plan) {
        (MatchKind::Practice, _) => Some(ON_ARENA),
        (MatchKind::Final, Some(plan)) if plan.venue == Venue::Arena => Some(ON_ARENA),
        (MatchKind::Final, None) => {
            Some("Its finals were called off, and may have had other rules or the arena.")
        }
        (MatchKind::Ladder | MatchKind::Challenge, _)
            if spec.edition != request.db.settings()?.edition =>
        {
            Some("The contest's rules have changed since it was played.")
        }
        _ => request
            .db
            .has_referee_changed_in_finals()?
            .then_some("The referee was replaced during the finals, perhaps after this match."),
    })
}
