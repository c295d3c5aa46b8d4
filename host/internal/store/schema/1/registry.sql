-- Renames that a change has begun and not committed. The transaction that commits
-- the change empties the table; whoever finds a row otherwise renames it back.
CREATE TABLE moves (source TEXT NOT NULL, target TEXT NOT NULL) STRICT;

-- The birth of the folder that holds this database. In a copy of the home it differs.
CREATE TABLE home (born TEXT NOT NULL) STRICT;
INSERT INTO home VALUES ('');

-- Folders under projects/ whose project was deleted and that were left in place.
CREATE TABLE dismissed_folders (dir TEXT PRIMARY KEY) STRICT;

-- The secrets of a project whose folder has no place for them, as .env text.
CREATE TABLE kept_secrets (
    project INTEGER PRIMARY KEY REFERENCES projects ON DELETE CASCADE,
    env     BLOB NOT NULL
) STRICT;
