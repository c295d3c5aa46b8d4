CREATE TABLE knowledge_collections (
    name TEXT PRIMARY KEY,
    dir  TEXT NOT NULL -- relative if inside the home
) STRICT, WITHOUT ROWID;

CREATE TABLE knowledge_project_grants (
    project    INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    collection TEXT NOT NULL REFERENCES knowledge_collections ON DELETE CASCADE,
    PRIMARY KEY (project, collection)
) STRICT, WITHOUT ROWID;

CREATE TABLE knowledge_profile_grants (
    profile    TEXT NOT NULL,
    collection TEXT NOT NULL REFERENCES knowledge_collections ON DELETE CASCADE,
    PRIMARY KEY (profile, collection)
) STRICT, WITHOUT ROWID;

CREATE TABLE knowledge_files (
    id          INTEGER PRIMARY KEY,
    shelf       INTEGER NOT NULL REFERENCES search_shelves ON DELETE CASCADE,
    key         TEXT NOT NULL, -- a digest of the real path, which may hold a secret
    path        TEXT NOT NULL, -- masked
    stamp       TEXT NOT NULL, -- what stat said; '' if that proves nothing
    digest      TEXT NOT NULL, -- of the masked text
    diagnostics TEXT NOT NULL, -- JSON; '' for none
    UNIQUE (shelf, key)
) STRICT;

CREATE TABLE knowledge_passages (
    id      INTEGER PRIMARY KEY REFERENCES search_texts ON DELETE CASCADE,
    file    INTEGER NOT NULL REFERENCES knowledge_files ON DELETE CASCADE,
    start   INTEGER NOT NULL, -- in bytes of the masked text
    line    INTEGER NOT NULL,
    heading TEXT NOT NULL
) STRICT;
CREATE INDEX knowledge_passages_by_file ON knowledge_passages (file, start);
