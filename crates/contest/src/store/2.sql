-- A removed team keeps all that it had, and can be restored.
ALTER TABLE teams ADD COLUMN is_removed INTEGER NOT NULL DEFAULT 0;

-- The submission that counted when the finals began. It counts until they are called off.
ALTER TABLE teams ADD COLUMN in_finals INTEGER REFERENCES submissions;
UPDATE teams SET in_finals = coalesce(
    (SELECT entrant.value ->> 'submission' FROM facts, json_each(facts.value, '$.entrants') AS entrant
     WHERE facts.name = 'finals' AND entrant.value ->> 'team' = teams.id),
    (SELECT submission FROM picks WHERE team = teams.id ORDER BY time DESC, id DESC LIMIT 1)
);

-- A client that sends a submission again sends the same key, so that it is stored once.
ALTER TABLE submissions ADD COLUMN idempotency_key TEXT;

-- Submissions and picks are ordered by one counter, the fact `sequence`, since a clock can be put back.
-- A submission that passes is picked at its own place. The fact `freeze` is the last place that the frozen
-- standings show, and `closed` says that the closing time has come.
ALTER TABLE submissions ADD COLUMN sequence INTEGER NOT NULL DEFAULT 0;
ALTER TABLE picks ADD COLUMN sequence INTEGER NOT NULL DEFAULT 0;
UPDATE submissions SET sequence = time;
UPDATE picks SET sequence = time;
DROP INDEX picks_of_a_team;
CREATE INDEX picks_of_a_team ON picks (team, sequence);
INSERT INTO facts SELECT 'sequence', max(time) FROM (
    SELECT time FROM submissions UNION ALL SELECT time FROM picks UNION ALL SELECT (unixepoch() + 1) * 1000
);
INSERT INTO facts SELECT 'freeze', value ->> 'freezes' FROM facts WHERE name = 'settings'
    AND value ->> 'freezes' <= (SELECT CAST(value AS INTEGER) FROM facts WHERE name = 'sequence');

-- A bit for each seat whose strategy failed.
ALTER TABLE matches ADD COLUMN forfeits INTEGER NOT NULL DEFAULT 0;
UPDATE matches SET forfeits = coalesce(report ->> '$.teams[0].verdict' != 'ok', 0)
    + 2 * coalesce(report ->> '$.teams[1].verdict' != 'ok', 0);
DROP INDEX matches_with_winners;
CREATE INDEX matches_with_winners ON matches (kind, edition, first, second, round, winner, forfeits, owner)
    WHERE state = 'played' AND owner IS NULL;

-- The ladder has played `typical` where no profile was given.
UPDATE facts SET value = json_set(value, '$.rules.profile', 'typical')
    WHERE name = 'settings' AND trim(value ->> '$.rules.profile', char(9, 10, 13, 32)) = '';
