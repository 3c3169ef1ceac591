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

-- One row each, on a page of its own. A mark ahead of the clock says that the
-- file was parted from its write-ahead log: see checkpoint.
CREATE TABLE wal_clock (tick INTEGER NOT NULL) STRICT;
CREATE TABLE wal_mark (tick INTEGER NOT NULL) STRICT;
INSERT INTO wal_clock VALUES (0);
INSERT INTO wal_mark VALUES (0);

-- One row.
CREATE TABLE status (
  revision INTEGER NOT NULL -- rises when episodes are removed or agents labelled
) STRICT;
INSERT INTO status VALUES (0);
