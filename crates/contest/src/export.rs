//! The results, for spreadsheets and for programs. They hold no token, source or log.

use botfield_core::{Error, Result};
use botfield_viewer::as_text;
use serde_json::{Value, json};

use super::Store;
use super::finals::Finals;
use super::ladder::Ladder;
use super::store::{Record, State};

pub struct Export {
    name: String,
    ladder: Ladder,
    finals: Option<Finals>,
    /// Those behind the standings, and the finals'.
    matches: Vec<Record>,
}

impl Export {
    pub const FILES: [&str; 3] = ["standings.csv", "matches.csv", "results.json"];

    pub fn read(store: &Store) -> Result<Self> {
        let db = store.db()?;
        let settings = db.settings()?;
        let (ladder, (finals, of_finals)) =
            (Ladder::read(&db, &settings, None)?, Finals::with_matches(&db)?);
        let mut matches =
            db.ladder_matches(&settings, &ladder.submissions(), &ladder.submissions())?;
        matches.extend(of_finals);
        matches.sort_by_key(|record| record.id);
        Ok(Self { name: settings.name, ladder, finals, matches })
    }

    /// One of [`Self::FILES`].
    pub fn file(&self, name: &str) -> Result<Vec<u8>> {
        match name {
            "standings.csv" => table(
                "place,team,ladder_rank,rating,margin,wins,draws,losses,submission",
                self.places(),
            ),
            "matches.csv" => {
                let row = |found: Value| {
                    let (report, time) = (
                        &found["report"],
                        jiff::Timestamp::from_millisecond(found["time"].as_i64().unwrap_or(0)).ok(),
                    );
                    let winner =
                        found["winner"].as_u64().map(|seat| &found["names"][seat as usize]);
                    let [first, second] = [0, 1].map(|seat| &report["teams"][seat]);
                    json!([
                        found["id"],
                        found["kind"],
                        found["state"],
                        time.map(|time| time.to_string()),
                        found["seed"],
                        found["names"][0],
                        found["names"][1],
                        winner,
                        first["score"],
                        second["score"],
                        first["verdict"],
                        second["verdict"],
                        report["reason"],
                        report["seconds"],
                        found["ruling"]
                    ])
                };
                let header = "match,kind,state,time,seed,first,second,winner,first_score,second_score,first_verdict,second_verdict,reason,seconds,ruling";
                let counted = self.matches.iter().filter(|record| record.state == State::Played);
                table(header, counted.map(|record| row(record.to_json(None))))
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

    /// The finalists in their order once there is a champion, and then the rest in the ladder's.
    fn places(&self) -> impl Iterator<Item = Value> {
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

/// Each row is a JSON array. The mark at the start tells Excel that it is UTF-8.
fn table(header: &str, rows: impl Iterator<Item = Value>) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(format!("\u{feff}{header}\n").into_bytes());
    for row in rows {
        let cells = row.as_array().into_iter().flatten().map(|cell| match cell {
            Value::String(text) => as_text(text),
            Value::Null => String::new(),
            other => other.to_string(),
        });
        writer.write_record(cells).map_err(|error| Error::failure(error.to_string()))?;
    }
    writer.into_inner().map_err(|error| Error::failure(error.to_string()))
}
