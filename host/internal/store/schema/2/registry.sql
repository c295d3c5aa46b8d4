-- The birth of a project's folder whoever made it, if that lasts.
ALTER TABLE projects ADD COLUMN born TEXT NOT NULL DEFAULT '';

-- The birth of the folder that holds this database. In a copy of the home it differs.
CREATE TABLE home (born TEXT NOT NULL) STRICT;
INSERT INTO home VALUES ('');
