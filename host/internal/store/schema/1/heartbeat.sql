CREATE TABLE heartbeats (
    member       INTEGER PRIMARY KEY REFERENCES members ON DELETE CASCADE,
    goal         TEXT NOT NULL,
    surface      TEXT NOT NULL,
    schedule     TEXT NOT NULL,
    zone         TEXT NOT NULL,
    runs_per_day INTEGER NOT NULL,
    chat         TEXT REFERENCES chats ON DELETE SET NULL,
    self_config  INTEGER NOT NULL,
    next_at      INTEGER -- NULL: disabled
) STRICT;
CREATE INDEX heartbeats_by_time ON heartbeats (next_at) WHERE next_at IS NOT NULL;
CREATE INDEX heartbeats_by_chat ON heartbeats (chat) WHERE chat IS NOT NULL;

-- Has its one row while all heartbeats are paused.
CREATE TABLE heartbeats_paused (paused INTEGER PRIMARY KEY) STRICT;

CREATE TABLE heartbeat_runs (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    project     INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    member      INTEGER REFERENCES members ON DELETE SET NULL, -- reports outlive their member
    alias       TEXT NOT NULL,
    goal        TEXT NOT NULL,
    surface     TEXT NOT NULL,
    manual      INTEGER NOT NULL,
    started_at  INTEGER NOT NULL,
    finished_at INTEGER,
    report      TEXT NOT NULL DEFAULT '',
    failed      INTEGER NOT NULL DEFAULT 0,
    surfaced    INTEGER NOT NULL DEFAULT 0,
    posted_to   TEXT
) STRICT;
CREATE INDEX heartbeat_runs_by_project ON heartbeat_runs (project);
CREATE INDEX heartbeat_runs_by_member ON heartbeat_runs (member, started_at);
CREATE INDEX heartbeat_runs_by_post ON heartbeat_runs (posted_to, finished_at) WHERE posted_to IS NOT NULL;

-- A chat with no row takes no reports.
CREATE TABLE heartbeat_posting (
    chat      TEXT PRIMARY KEY REFERENCES chats ON DELETE CASCADE,
    allowed   INTEGER NOT NULL,
    daily_cap INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
