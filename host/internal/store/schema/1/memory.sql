-- A fact's text is in search_texts, and its scope is its shelf's.
CREATE TABLE memory_facts (
    id         INTEGER PRIMARY KEY REFERENCES search_texts ON DELETE CASCADE,
    digest     BLOB NOT NULL UNIQUE, -- of the shelf and the text, so that nothing is remembered twice
    source     TEXT NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;

-- The switches that are off: an agent's, or with '' the global one.
CREATE TABLE memory_off (agent TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
