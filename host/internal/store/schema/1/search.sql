-- One index serves every project, so that the schema does not grow with them.
-- A shelf is a set of texts with tokens and statistics of its own.
CREATE TABLE search_shelves (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    project INTEGER NOT NULL, -- 0: none; no foreign key, since memory may outlive its project
    label   TEXT NOT NULL,    -- the project's id, to know it by afterwards
    kind    TEXT NOT NULL,
    name    TEXT NOT NULL,
    texts   INTEGER NOT NULL DEFAULT 0,
    words   INTEGER NOT NULL DEFAULT 0,
    changes INTEGER NOT NULL DEFAULT 0, -- rises whenever texts come or go
    UNIQUE (project, kind, name)
) STRICT;

CREATE TABLE search_texts (
    id    INTEGER PRIMARY KEY AUTOINCREMENT,
    shelf INTEGER NOT NULL REFERENCES search_shelves,
    entry INTEGER NOT NULL, -- its rowid in search_tokens
    title TEXT NOT NULL,
    body  TEXT NOT NULL
) STRICT;
CREATE INDEX search_texts_by_shelf ON search_texts (shelf, id);

-- Without secure-delete, FTS5 only covers a deleted row until some later merge.
CREATE VIRTUAL TABLE search_tokens USING fts5 (tokens, tokenize = ascii, detail = none, columnsize = 0);
INSERT INTO search_tokens (search_tokens, rank) VALUES ('secure-delete', 1);

-- FTS5 can only count a token's rows by reading them all.
CREATE TABLE search_counts (
    token TEXT PRIMARY KEY,
    texts INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE search_vectors (
    text   INTEGER PRIMARY KEY REFERENCES search_texts ON DELETE CASCADE,
    model  TEXT NOT NULL,
    vector BLOB NOT NULL -- little-endian float32, of length 1
) STRICT;
