-- From this format on, an episode's status may also be 'unfinished'.

-- The names that users have given to agents. They are no part of any id.
CREATE TABLE labels (
  agent TEXT PRIMARY KEY, -- record.Group.AgentKey
  label TEXT NOT NULL
) STRICT;

-- What a route needs, beside the calls, to reopen a resumable episode.
CREATE TABLE resumable_states (
  id    TEXT PRIMARY KEY REFERENCES resumable (id),
  state BLOB NOT NULL
) STRICT;

-- One row.
CREATE TABLE status (
  revision  INTEGER NOT NULL, -- rises when episodes are removed or agents labelled
  needs_wal INTEGER NOT NULL  -- see checkpoint
) STRICT;
INSERT INTO status VALUES (0, 0);
