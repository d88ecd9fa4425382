//! The contest's database, which is one SQLite file. A change is on the disk before it is
//! acknowledged.

mod drafts;
mod json;
mod matches;
mod recorded_matches;
mod referee_errors;
mod rule_changes;
mod submissions;
mod teams;
#[cfg(test)]
pub(super) mod tests;
mod timeline;

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use botfield_core::files::{make_folder, unwritable};
use botfield_core::{Error, Result};
pub(super) use drafts::STARTER_DRAFTS;
use json::to_json;
pub(super) use matches::{DueMatch, MatchKind, MatchRecord, MatchSpec, MatchState, Participant};
pub use recorded_matches::{RecordedMatch, RecordedMatches};
pub(super) use referee_errors::Spoiled;
use rusqlite::{Connection, ErrorCode, OpenFlags, Params, Row};
use serde::Serialize;
use serde::de::DeserializeOwned;
pub(super) use submissions::{HELD, Submission, WAITING};
pub(super) use timeline::Sequence;

use crate::mutex::locked;
use crate::settings::Settings;

const DATABASE_FILE: &str = "contest.db";
/// The file that a running server keeps locked.
pub(super) const LOCK_FILE: &str = "lock";
/// The migration at index `n` takes the schema from version `n` to `n + 1`. Never edit one.
const MIGRATIONS: &[&str] =
    &[include_str!("1.sql"), include_str!("2.sql"), include_str!("3.sql"), include_str!("4.sql")];
const MAX_IDLE_CONNECTIONS: usize = 16;

/// A contest's database, with a pool of connections to it.
pub struct Store {
    path: PathBuf,
    idle_connections: Mutex<Vec<Connection>>,
}

/// One thread's connection to the store, which goes back to the pool when it is dropped. Readers
/// never wait for a writer.
pub struct Db<'a> {
    store: &'a Store,
    connection: Option<Connection>,
}

/// Turns an SQLite error  into one that tells the organiser what to do.
fn explain_error(error: rusqlite::Error) -> Error {
    match error.sqlite_error_code() {
        Some(ErrorCode::DiskFull) => Error::failure("the contest's disk is full, so this was not saved")
            .hint("the organiser must free some space on it. All that was saved before is safe"),
        Some(ErrorCode::SystemIoFailure | ErrorCode::CannotOpen | ErrorCode::ReadOnly) => {
            Error::failure(format!("the contest's store can't be used: {error}"))
                .hint("the organiser must check that its disk has space, and that they may write to its folder")
        }
        Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => {
            Error::input(format!("{DATABASE_FILE} is damaged: {error}")).hint("go on from a backup")
        }
        _ => Error::failure(format!("the contest's store: {error}")),
    }
}

/// Creates `folder`, readable only by its owner, and has `fill` write the database in it. The
/// database appears whole or not at all.
fn fill_new_folder<T>(folder: &Path, fill: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    if folder.exists() && !folder.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
        return Err(Error::input(format!(
            "{} exists and is not an empty folder",
            folder.display()
        ))
        .hint("name a new one"));
    }
    let failed = |error| unwritable(folder, &error);
    // The folder is filled in place, not swapped for a finished one, since it may be a mount point
    // or the working folder.
    make_folder(folder)?;
    // Only the owner may read the folder, which holds the teams' source code.
    #[cfg(unix)]
    let _ = std::fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let draft = tempfile::NamedTempFile::new_in(folder).map_err(failed)?;
    let filled = fill(draft.path())?;
    draft.as_file().sync_all().map_err(failed)?;
    draft.persist(folder.join(DATABASE_FILE)).map_err(|error| failed(error.error))?;
    Ok(filled)
}

impl Store {
    /// Creates a contest in a new or empty folder. Returns the organiser's token, and each team's
    /// name and token.
    pub fn create(
        folder: &Path,
        settings: &Settings,
        teams: &[String],
    ) -> Result<(String, Vec<(String, String)>)> {
        fill_new_folder(folder, |path| {
            let store = Self { path: path.into(), idle_connections: Mutex::default() };
            let db = store.db()?;
            db.migrate(MIGRATIONS)?;
            db.transaction(|| {
                db.set_settings(settings)?;
                let teams = teams.iter().map(|name| Ok((name.clone(), db.add_team(name)?)));
                let organiser_token = db.reissue_token(None)?;
                Ok((organiser_token, teams.collect::<Result<_>>()?))
            })
        })
    }

    /// Opens the contest in `folder`, and migrates it to the current schema.
    pub fn open(folder: &Path) -> Result<Self> {
        let store = Self::find(folder)?;
        let db = store.db()?;
        let is_served = || {
            File::open(folder.join(LOCK_FILE))
                .is_ok_and(|lock| matches!(lock.try_lock(), Err(TryLockError::WouldBlock)))
        };
        // A running older server would go on writing in the old schema.
        if db.version()? < MIGRATIONS.len() && is_served() {
            let error =
                Error::failure(format!("an older botfield is serving {}", folder.display()));
            return Err(error.hint("end that server first, or use its botfield"));
        }
        db.migrate(MIGRATIONS)?;
        db.migrate_rules()?;
        db.query_one("PRAGMA journal_mode = WAL", [], |_| Ok(()))?;
        drop(db);
        Ok(store)
    }

    /// Finds the database in `folder`, without migrating it.
    fn find(folder: &Path) -> Result<Self> {
        let store = Self { path: folder.join(DATABASE_FILE), idle_connections: Mutex::default() };
        if !store.path.metadata().is_ok_and(|file| file.len() > 0) {
            let error =
                Error::input(format!("{} holds no contest that you may read", folder.display()));
            return Err(error.hint("`botfield contest init FOLDER --teams a,b` makes one"));
        }
        Ok(store)
    }

    /// Takes a connection from the pool, or opens a new one.
    pub fn db(&self) -> Result<Db<'_>> {
        let connect = || {
            let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            let connection = Connection::open_with_flags(&self.path, flags)?;
            connection.busy_timeout(Duration::from_secs(30))?;
            connection.set_prepared_statement_cache_capacity(64);
            connection.execute_batch("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON")?;
            Ok(connection)
        };
        let pooled = locked(&self.idle_connections).pop();
        Ok(Db {
            store: self,
            connection: Some(pooled.map_or_else(connect, Ok).map_err(explain_error)?),
        })
    }

    /// Copies a consistent snapshot of a contest into a new folder, which can be served. Neither
    /// the original nor the copy is migrated, so an older botfield can still open the backup.
    pub fn back_up(contest: &Path, folder: &Path) -> Result<()> {
        let store = Self::find(contest)?;
        store.db()?.version()?;
        let failed = |error: Error| {
            Error::failure(format!("no backup was made: {}", error.lines()[0]))
                .hint(format!("check that {} has space", folder.display()))
        };
        fill_new_folder(folder, |path| {
            store.db()?.execute("VACUUM INTO ?", [path.to_string_lossy()]).map(drop).map_err(failed)
        })
    }
}

impl Db<'_> {
    fn with_connection<T>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T> {
        self.connection
            .as_ref()
            .map_or(Err(rusqlite::Error::InvalidQuery), work)
            .map_err(explain_error)
    }

    /// Executes a statement, and returns how many rows it changed.
    fn execute(&self, sql: &str, values: impl Params) -> Result<usize> {
        self.with_connection(|connection| connection.prepare_cached(sql)?.execute(values))
    }

    fn query_all<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        self.with_connection(|connection| {
            connection.prepare_cached(sql)?.query_map(values, read)?.collect()
        })
    }

    fn query_one<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.query_all(sql, values, read)?.pop())
    }

    /// Runs `work` in a transaction that excludes other writers, and rolls it back on an error.
    pub(super) fn transaction<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.execute("BEGIN IMMEDIATE", [])?;
        let done = work().and_then(|done| self.execute("COMMIT", []).map(|_| done));
        done.inspect_err(|_| _ = self.execute("ROLLBACK", []))
    }

    fn version(&self) -> Result<usize> {
        Ok(self.query_one("PRAGMA user_version", [], |row| row.get::<_, u32>(0))?.unwrap_or(0)
            as usize)
    }

    /// Returns the schema's version, and fails if it is newer than `migrations` lead to.
    fn readable_version(&self, migrations: &[&str]) -> Result<usize> {
        let found = self.version()?;
        if found > migrations.len() {
            let cause = format!(
                "the contest has format version {found}, and this botfield reads {}",
                migrations.len()
            );
            return Err(Error::input(cause).hint("install a newer botfield"));
        }
        Ok(found)
    }

    fn migrate(&self, migrations: &[&str]) -> Result<()> {
        if self.readable_version(migrations)? == migrations.len() {
            return Ok(());
        }
        self.transaction(|| {
            let steps = migrations[self.version()?..].concat();
            self.with_connection(|connection| {
                connection
                    .execute_batch(&format!("{steps}\nPRAGMA user_version = {}", migrations.len()))
            })
        })
    }

    /// Reads a value from `facts`, the table of named JSON values.
    pub(super) fn fact<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let text = self.query_one("SELECT value FROM facts WHERE name = ?", [name], |row| {
            row.get::<_, String>(0)
        })?;
        let fact = text.map_or(Ok(None), |text| serde_json::from_str(&text));
        fact.map_err(|error| Error::failure(format!("the contest's {name} can't be read: {error}")))
    }

    pub(super) fn set_fact(&self, name: &str, value: &impl Serialize) -> Result<()> {
        self.execute("REPLACE INTO facts VALUES (?, ?)", [name, &to_json(value)]).map(drop)
    }

    /// Reads the contest's settings.
    pub fn settings(&self) -> Result<Settings> {
        self.fact("settings")?.ok_or_else(|| {
            Error::failure("the contest has no settings").hint("go on from a backup")
        })
    }

    pub(super) fn set_settings(&self, settings: &Settings) -> Result<()> {
        self.set_fact("settings", settings)
    }
}

impl Drop for Db<'_> {
    fn drop(&mut self) {
        let mut idle_connections = locked(&self.store.idle_connections);
        if idle_connections.len() < MAX_IDLE_CONNECTIONS {
            // A connection that is still inside a transaction is closed, not reused.
            idle_connections.extend(self.connection.take().filter(Connection::is_autocommit));
        }
    }
}
