-- The files that a team edits in its page. None is a submission until the team submits it.
CREATE TABLE drafts (
    id INTEGER PRIMARY KEY,
    team INTEGER NOT NULL REFERENCES teams,
    file TEXT NOT NULL,
    time INTEGER NOT NULL,
    -- A hash of the source.
    revision TEXT NOT NULL,
    source TEXT NOT NULL,
    UNIQUE (team, file)
);

-- A draft's history. Its last version needn't be the draft, since a save that conflicts is kept too.
CREATE TABLE draft_versions (
    id INTEGER PRIMARY KEY,
    draft INTEGER NOT NULL REFERENCES drafts,
    -- When its first and its last save arrived.
    began INTEGER NOT NULL,
    time INTEGER NOT NULL,
    -- A random id of the page that saved it.
    editor TEXT NOT NULL,
    label TEXT NOT NULL,
    -- The source's size, which is read far more often than the source.
    bytes INTEGER NOT NULL,
    source TEXT NOT NULL
);
CREATE INDEX versions_of_a_draft ON draft_versions (draft, id, bytes);
