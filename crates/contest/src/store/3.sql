-- Each row is a match or a submission's trial that the game's referee has spoiled. That isn't tried
-- again while the row stays. Such a submission has the status `held`.
CREATE TABLE referee_errors (
    id INTEGER PRIMARY KEY,
    match INTEGER REFERENCES matches,
    submission INTEGER REFERENCES submissions,
    error TEXT NOT NULL
);
