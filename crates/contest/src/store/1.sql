-- Times are milliseconds since 1970, and tokens are SHA-256 hashes.

-- As JSON: the settings, the organiser's token and the finals' plan.
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE teams (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, token BLOB NOT NULL UNIQUE);

CREATE TABLE submissions (
    id INTEGER PRIMARY KEY,
    team INTEGER NOT NULL REFERENCES teams,
    time INTEGER NOT NULL,
    file TEXT NOT NULL,
    -- `waiting`, or a verdict.
    status TEXT NOT NULL
);
CREATE INDEX submissions_of_a_team ON submissions (team);
CREATE INDEX submissions_waiting ON submissions (id) WHERE status = 'waiting';

CREATE TABLE contents (
    submission INTEGER PRIMARY KEY REFERENCES submissions,
    log TEXT NOT NULL DEFAULT '',
    source TEXT NOT NULL,
    package BLOB
);

-- A team's newest row names the submission that counts. One that passes adds a row, at its own time.
CREATE TABLE picks (
    id INTEGER PRIMARY KEY,
    team INTEGER NOT NULL REFERENCES teams,
    time INTEGER NOT NULL,
    submission INTEGER NOT NULL REFERENCES submissions
);
CREATE INDEX picks_of_a_team ON picks (team, time);

CREATE TABLE matches (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    -- Of the rules, or for a final the finals' number.
    edition INTEGER NOT NULL,
    -- A submission, or the name of a built-in strategy.
    first NOT NULL,
    second NOT NULL,
    round INTEGER NOT NULL,
    seed INTEGER NOT NULL,
    -- The team that asked for it. A match that counts has none.
    owner INTEGER REFERENCES teams,
    state TEXT NOT NULL,
    time INTEGER NOT NULL,
    -- The seat that it counts for, after any ruling.
    winner INTEGER,
    ruling TEXT,
    report TEXT
);
CREATE UNIQUE INDEX matches_count_once ON matches (kind, edition, first, second, round)
    WHERE state = 'played' AND owner IS NULL;
-- The standings read this alone: the rows that count lie scattered over a big table.
CREATE INDEX matches_with_winners ON matches (kind, edition, first, second, round, winner, owner)
    WHERE state = 'played' AND owner IS NULL;
CREATE INDEX matches_of_an_owner ON matches (owner) WHERE owner IS NOT NULL;
CREATE INDEX matches_waiting ON matches (id) WHERE state = 'waiting';
CREATE INDEX matches_of_finals ON matches (edition) WHERE kind = 'final';

CREATE TABLE replays (id INTEGER PRIMARY KEY REFERENCES matches, bytes BLOB NOT NULL);
