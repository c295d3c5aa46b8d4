CREATE TABLE members (
    id          INTEGER PRIMARY KEY AUTOINCREMENT, -- never reused, so a new member inherits no heartbeat
    project     INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    alias       TEXT NOT NULL,
    folded      TEXT NOT NULL, -- the alias as it is compared
    profile     TEXT NOT NULL,
    coordinator INTEGER NOT NULL,
    provider    TEXT NOT NULL,
    model       TEXT NOT NULL,
    tools       TEXT NOT NULL, -- JSON: a list, or null for the profile's
    UNIQUE (project, folded)
) STRICT;
CREATE UNIQUE INDEX one_coordinator ON members (project) WHERE coordinator;

-- One-to-one chats. A row counts only while the chat is in the member's project.
CREATE TABLE direct_chats (
    chat   TEXT PRIMARY KEY REFERENCES chats ON DELETE CASCADE,
    member INTEGER NOT NULL REFERENCES members ON DELETE CASCADE
) STRICT, WITHOUT ROWID;
CREATE INDEX direct_chats_by_member ON direct_chats (member);
