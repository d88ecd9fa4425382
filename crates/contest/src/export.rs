//! Exports a contest's results as CSV and JSON. They hold no token, source code or log. The
//! source code is exported apart, and only on request.
//!
//! The ladder is the ranking from simulated matches between all teams, and its best teams play the
//! finals. A seat is a side in a match, 0 or 1. A rating's `margin` is its margin of error.

use botfield_core::{Error, Result};
use botfield_viewer::escape_csv_formula;
use serde_json::{Value, json};

use super::Store;
use super::finals::Finals;
use super::ladder::Ladder;
use super::store::{MatchRecord, MatchState};

/// A contest's results, read from its database and ready to be written as files.
pub struct Export {
    name: String,
    ladder: Ladder,
    finals: Option<Finals>,
    /// The matches that the standings are based on, and those of the finals.
    matches: Vec<MatchRecord>,
}

impl Export {
    /// The names of the files that can be exported.
    pub const FILES: [&str; 3] = ["standings.csv", "matches.csv", "results.json"];

    /// Reads the current results.
    pub fn read(store: &Store) -> Result<Self> {
        let db = store.db()?;
        let settings = db.settings()?;
        let ladder = Ladder::current(&db, &settings)?;
        let (finals, finals_matches) = Finals::with_matches(&db)?;
        // The two lists are the submissions to look for in the first seat and in the second.
        let mut matches =
            db.ladder_matches(&settings, &ladder.submissions(), &ladder.submissions())?;
        matches.extend(finals_matches);
        matches.sort_by_key(|record| record.id);
        Ok(Self { name: settings.name, ladder, finals, matches })
    }

    /// Returns the relative path and the text of each source file of each team's counting
    /// submission. Every submission gets a folder, named for its team and its number.
    pub fn sources(store: &Store) -> Result<Vec<(String, String)>> {
        let db = store.db()?;
        let mut files = Vec::new();
        for team in db.teams(None)? {
            let Some(id) = team.submission else { continue };
            let Some(submission) = db.submission(id)? else { continue };
            let sources = db.sources(&submission)?;
            let name = team.name.replace(|letter: char| !letter.is_alphanumeric(), "_");
            files.extend(
                sources.files().map(|(path, text)| (format!("{name}-{id}/{path}"), text.into())),
            );
        }
        Ok(files)
    }

    /// Returns the contents of one of [`Self::FILES`].
    pub fn file(&self, name: &str) -> Result<Vec<u8>> {
        match name {
            "standings.csv" => to_csv(
                "place,team,ladder_rank,rating,margin,wins,draws,losses,submission",
                self.standings_rows(),
            ),
            "matches.csv" => {
                let row = |record: Value| {
                    let report = &record["report"];
                    let time =
                        jiff::Timestamp::from_millisecond(record["time"].as_i64().unwrap_or(0))
                            .ok();
                    let winner =
                        record["winner"].as_u64().map(|seat| &record["names"][seat as usize]);
                    let [first, second] = [0, 1].map(|seat| &report["teams"][seat]);
                    json!([
                        record["id"],
                        record["kind"],
                        record["state"],
                        time.map(|time| time.to_string()),
                        record["seed"],
                        record["names"][0],
                        record["names"][1],
                        winner,
                        first["score"],
                        second["score"],
                        first["verdict"],
                        second["verdict"],
                        report["reason"],
                        report["seconds"],
                        record["ruling"]
                    ])
                };
                let header = "match,kind,state,time,seed,first,second,winner,first_score,second_score,first_verdict,second_verdict,reason,seconds,ruling";
                let counted =
                    self.matches.iter().filter(|record| record.state == MatchState::Played);
                to_csv(header, counted.map(|record| row(record.to_json(None))))
            }
            "results.json" => {
                let champion = self
                    .finals
                    .as_ref()
                    .and_then(|finals| Some(&finals.plan.entrants[finals.bracket.champion?].name));
                let matches: Vec<Value> =
                    self.matches.iter().map(|record| record.to_json(None)).collect();
                let all = json!({ "name": self.name, "champion": champion, "standings": self.ladder.rows, "finals": self.finals, "matches": matches });
                Ok(format!("{all:#}\n").into())
            }
            _ => Err(Error::input(format!("there is no export called `{name}`"))
                .hint(format!("there are: {}", Self::FILES.join(", ")))),
        }
    }

    /// Returns the rows of `standings.csv`. Once there is a champion the finalists come first, in
    /// the finals' order. The rest are in the ladder's order.
    fn standings_rows(&self) -> impl Iterator<Item = Value> {
        let finals = self.finals.iter().filter(|finals| finals.bracket.champion.is_some());
        let finalists: Vec<i64> = finals
            .flat_map(|finals| {
                finals.bracket.table.iter().map(|place| finals.plan.entrants[place.entrant].team)
            })
            .collect();
        let mut rows: Vec<_> = self.ladder.rows.iter().collect();
        rows.sort_by_key(|row| {
            finalists.iter().position(|team| *team == row.team).unwrap_or(usize::MAX)
        });
        rows.into_iter().zip(1..).map(|(row, place): (_, usize)| {
            let [rating, margin] =
                [row.rating, row.margin].map(|value| value.map(|value| value as i64));
            json!([
                row.rank.map(|_| place),
                row.name,
                row.rank,
                rating,
                margin,
                row.wins,
                row.draws,
                row.losses,
                row.submission
            ])
        })
    }
}

/// Writes rows, each a JSON array, as CSV. The byte order mark tells Excel that it is UTF-8.
fn to_csv(header: &str, rows: impl Iterator<Item = Value>) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(format!("\u{feff}{header}\n").into_bytes());
    for row in rows {
        let cells = row.as_array().into_iter().flatten().map(|cell| match cell {
            Value::String(text) => escape_csv_formula(text),
            Value::Null => String::new(),
            other => other.to_string(),
        });
        writer.write_record(cells).map_err(|error| Error::failure(error.to_string()))?;
    }
    writer.into_inner().map_err(|error| Error::failure(error.to_string()))
}
