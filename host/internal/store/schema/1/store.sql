-- Times are Unix milliseconds. The files of one version run in name order in
-- one transaction, so a file may refer to another's tables but not fill them.

CREATE TABLE generation (value INTEGER NOT NULL) STRICT;
INSERT INTO generation VALUES (1);

CREATE TABLE projects (
    key         INTEGER PRIMARY KEY AUTOINCREMENT, -- never reused
    uid         TEXT NOT NULL UNIQUE DEFAULT ('p_' || lower(hex(randomblob(6)))),
    id          TEXT NOT NULL UNIQUE,              -- what people type; free again after a delete
    alias       TEXT UNIQUE,                       -- a committed apx_id
    dir         TEXT UNIQUE,                       -- relative if inside the home, so the home can move
    made        TEXT NOT NULL DEFAULT '',          -- the birth of the folder, if the host made it
    born        TEXT NOT NULL DEFAULT '',          -- its birth whoever made it, if that lasts
    title       TEXT NOT NULL DEFAULT '',          -- shown when the folder gives none
    work_dir    TEXT NOT NULL DEFAULT '',          -- where new chats work
    created_at  INTEGER NOT NULL DEFAULT 0,
    accessed_at INTEGER NOT NULL DEFAULT 0
) STRICT;
INSERT INTO projects (key, id, title) VALUES (1, 'default', 'Default');

CREATE TABLE chats (
    id         TEXT PRIMARY KEY,
    project    INTEGER REFERENCES projects ON DELETE SET NULL, -- NULL: no project
    profile    TEXT NOT NULL DEFAULT '',
    preset     TEXT NOT NULL DEFAULT '',
    work_dir   TEXT NOT NULL DEFAULT '',
    inherited  INTEGER NOT NULL DEFAULT 0, -- work_dir is the project's choice, not the chat's
    created_at INTEGER NOT NULL DEFAULT 0,
    updated_at INTEGER NOT NULL DEFAULT 0
) STRICT, WITHOUT ROWID;
CREATE INDEX chats_by_project ON chats (project, id);

-- Where a profile's chats work when neither they nor their project have a folder.
CREATE TABLE profile_folders (profile TEXT PRIMARY KEY COLLATE NOCASE, dir TEXT NOT NULL) STRICT, WITHOUT ROWID;

CREATE TABLE activity (
    seq        INTEGER PRIMARY KEY AUTOINCREMENT,
    project    INTEGER REFERENCES projects ON DELETE CASCADE, -- NULL: no project
    at         INTEGER NOT NULL,
    actor_kind TEXT NOT NULL CHECK (actor_kind IN ('user', 'agent', 'client', 'system')),
    actor      TEXT NOT NULL,
    event      TEXT NOT NULL,
    chat       TEXT NOT NULL,
    detail     TEXT NOT NULL
) STRICT;
CREATE INDEX activity_by_project ON activity (project, seq);

CREATE TRIGGER activity_is_not_edited BEFORE UPDATE ON activity
BEGIN SELECT RAISE(ABORT, 'activity is append-only'); END;

CREATE TRIGGER activity_goes_only_with_its_project BEFORE DELETE ON activity
WHEN OLD.project IS NULL OR EXISTS (SELECT 1 FROM projects WHERE key = OLD.project)
BEGIN SELECT RAISE(ABORT, 'activity is append-only'); END;
