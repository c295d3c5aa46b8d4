-- Folders that a project's agents may read and never change.
CREATE TABLE read_only_folders (
    project INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    dir     TEXT NOT NULL, -- absolute, with links resolved
    PRIMARY KEY (project, dir)
) STRICT, WITHOUT ROWID;
