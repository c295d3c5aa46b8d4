-- One index for each filter of package activity. Each ends in the row id, seq, so
-- a page is one range of it. This file's name sorts after store.sql, which has the table.
CREATE INDEX activity_by_event ON activity (project, event);
CREATE INDEX activity_by_kind ON activity (project, actor_kind);
CREATE INDEX activity_by_kind_and_event ON activity (project, actor_kind, event);
CREATE INDEX activity_by_actor ON activity (project, actor);
CREATE INDEX activity_by_actor_and_event ON activity (project, actor, event);
CREATE INDEX activity_by_chat ON activity (project, chat);
