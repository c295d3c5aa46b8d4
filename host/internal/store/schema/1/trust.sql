-- The approved settings of a project, by hash; '*' approves whatever it holds.
CREATE TABLE approvals (
    project INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    hash    TEXT NOT NULL,
    PRIMARY KEY (project, hash)
) STRICT, WITHOUT ROWID;
