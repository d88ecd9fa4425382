//! The contest database's queries for submissions, and for which of them count.
//!
//! A team's newest *pick* names the submission that counts for it. Submissions and picks are
//! ordered by a sequence number. A *verdict* is the outcome of building and trying a submission,
//! and a *package* is its runnable form.

use botfield_core::{Error, Result, Verdict};
use botfield_runtime::strategy::{Language, Package, Sources};
use serde::Serialize;

use super::Db;
use crate::settings::{Time, now};

/// The status of a submission that hasn't been judged.
pub(crate) const WAITING: &str = "waiting";
/// The status of a submission whose trial the game's referee has spoiled. It is judged again later.
pub(crate) const HELD: &str = "held";

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Submission {
    pub id: i64,
    #[serde(skip)]
    pub team: i64,
    pub time: Time,
    /// The name of the source file.
    pub file: String,
    /// [`WAITING`], [`HELD`] or a verdict.
    pub status: String,
}

impl Submission {
    pub(crate) fn has_passed(&self) -> bool {
        self.status == Verdict::Ok.to_string()
    }

    pub(crate) fn language(&self) -> Language {
        Language::of(self.file.as_ref()).unwrap_or(Language::Python)
    }
}

impl Db<'_> {
    fn submissions(
        &self,
        condition: &str,
        values: impl rusqlite::Params,
    ) -> Result<Vec<Submission>> {
        let sql = format!(
            "SELECT id, team, time, file, status FROM submissions WHERE {condition} ORDER BY id"
        );
        self.query_all(&sql, values, |row| {
            Ok(Submission {
                id: row.get(0)?,
                team: row.get(1)?,
                time: row.get(2)?,
                file: row.get(3)?,
                status: row.get(4)?,
            })
        })
    }

    pub(crate) fn submission(&self, id: i64) -> Result<Option<Submission>> {
        Ok(self.submissions("id = ?", [id])?.pop())
    }

    pub(crate) fn submissions_of(&self, team: i64) -> Result<Vec<Submission>> {
        self.submissions("team = ?", [team])
    }

    pub(crate) fn has_submissions(&self) -> Result<bool> {
        Ok(!self.submissions("id = (SELECT min(id) FROM submissions)", [])?.is_empty())
    }

    pub(crate) fn waiting_submissions(&self) -> Result<Vec<Submission>> {
        self.submissions("status = 'waiting'", [])
    }

    /// Returns the submission that a team sent with this idempotency key, if any. A client repeats
    /// the key when it retries a request.
    pub(crate) fn submission_with_key(
        &self,
        team: i64,
        key: Option<&str>,
    ) -> Result<Option<Submission>> {
        Ok(self.submissions("team = ? AND idempotency_key = ?", (team, key))?.pop())
    }

    pub(crate) fn add_submission(
        &self,
        team: i64,
        key: Option<&str>,
        file: &str,
        source: &str,
    ) -> Result<i64> {
        let sql = "INSERT INTO submissions (team, time, sequence, idempotency_key, file, status)
                   VALUES (?, ?, ?, ?, ?, 'waiting')";
        self.execute(sql, (team, now(), self.next_sequence()?, key, file))?;
        let id = self.with_connection(|connection| Ok(connection.last_insert_rowid()))?;
        self.execute("INSERT INTO contents (submission, source) VALUES (?, ?)", (id, source))
            .map(|_| id)
    }

    pub(crate) fn source(&self, submission: i64) -> Result<String> {
        Ok(self
            .query_one("SELECT source FROM contents WHERE submission = ?", [submission], |row| {
                row.get(0)
            })?
            .unwrap_or_default())
    }

    /// Returns a submission's file, or its folder's files.
    pub(crate) fn sources(&self, submission: &Submission) -> Result<Sources> {
        Sources::from_text(submission.language(), &submission.file, &self.source(submission.id)?)
    }

    pub(crate) fn log(&self, submission: i64) -> Result<String> {
        Ok(self
            .query_one("SELECT log FROM contents WHERE submission = ?", [submission], |row| {
                row.get(0)
            })?
            .unwrap_or_default())
    }

    /// Returns the package of a submission that has passed, named after its team.
    pub(crate) fn package(&self, submission: i64) -> Result<Package> {
        let sql =
            "SELECT package, name FROM contents JOIN submissions ON submissions.id = submission
                   JOIN teams ON teams.id = team WHERE submission = ? AND package IS NOT NULL";
        let found =
            self.query_one(sql, [submission], |row| Ok((row.get::<_, Vec<u8>>(0)?, row.get(1)?)))?;
        let (bytes, name) = found.ok_or_else(|| {
            Error::input(format!("submission {submission} has not passed"))
                .hint("name one that has")
        })?;
        let mut package = Package::from_bytes(&bytes)?;
        package.name = name;
        Ok(package)
    }

    /// Saves a submission's verdict. One that has passed comes with its `package`, and counts from
    /// when it was submitted.
    pub(crate) fn save_verdict(
        &self,
        submission: &Submission,
        verdict: Verdict,
        log: &str,
        package: Option<&Package>,
    ) -> Result<()> {
        let id = submission.id;
        self.transaction(|| {
            self.execute(
                "UPDATE submissions SET status = ? WHERE id = ?",
                (verdict.to_string(), id),
            )?;
            self.execute(
                "UPDATE contents SET log = ?, package = ? WHERE submission = ?",
                (log, package.map(Package::to_bytes), id),
            )?;
            let sql = "INSERT INTO picks (team, time, sequence, submission)
                       SELECT team, time, sequence, id FROM submissions WHERE id = ?";
            package.map_or(Ok(()), |_| self.execute(sql, [id]).map(drop))
        })
    }

    /// Makes a submission the one that counts for its team, from now on.
    pub(crate) fn pick(&self, team: i64, submission: i64) -> Result<()> {
        let sql = "INSERT INTO picks (team, time, sequence, submission) VALUES (?, ?, ?, ?)";
        self.execute(sql, (team, now(), self.next_sequence()?, submission)).map(drop)
    }
}
