-- Everything about an episode but its instance and repeat.
CREATE TABLE groups (
  id         INTEGER PRIMARY KEY,
  key        TEXT NOT NULL UNIQUE,
  definition TEXT NOT NULL, -- JSON
  prompt     TEXT NOT NULL
) STRICT;

-- Summaries sit apart from transcripts, so that a report never reads one.
CREATE TABLE episodes (
  seq      INTEGER PRIMARY KEY AUTOINCREMENT, -- rises with each write
  id       TEXT NOT NULL UNIQUE,
  group_id INTEGER NOT NULL REFERENCES groups,
  seed     INTEGER NOT NULL,
  file     TEXT NOT NULL,
  repeat   INTEGER NOT NULL,
  status   TEXT NOT NULL,
  ending   TEXT NOT NULL,
  detail   TEXT NOT NULL,
  scores   TEXT NOT NULL, -- JSON, as are the next three
  measures TEXT NOT NULL,
  traits   TEXT NOT NULL,
  meta     TEXT NOT NULL
) STRICT;
CREATE INDEX episodes_in_order ON episodes (group_id, seed, file, repeat);

CREATE TABLE transcripts (
  seq     INTEGER PRIMARY KEY REFERENCES episodes ON DELETE CASCADE,
  content BLOB NOT NULL -- JSON, compressed with zstd
) STRICT;

CREATE TABLE audits (
  seq     INTEGER PRIMARY KEY REFERENCES episodes ON DELETE CASCADE,
  summary TEXT NOT NULL, -- JSON
  steps   BLOB NOT NULL  -- JSON, compressed with zstd
) STRICT;

-- The order in which audits were written, for a Feed to follow.
CREATE TABLE audit_order (
  n   INTEGER PRIMARY KEY AUTOINCREMENT,
  seq INTEGER NOT NULL UNIQUE
) STRICT;
CREATE TRIGGER audit_written AFTER INSERT ON audits BEGIN
  DELETE FROM audit_order WHERE seq = new.seq;
  INSERT INTO audit_order (seq) VALUES (new.seq);
END;

CREATE TABLE files (
  digest  TEXT PRIMARY KEY,
  content BLOB NOT NULL -- compressed with zstd
) STRICT;

-- The episodes of `luca mcp`, from which a restart resumes.
CREATE TABLE resumable (
  name TEXT PRIMARY KEY, -- a digest of what the command line asked for
  id   TEXT NOT NULL UNIQUE,
  seed INTEGER NOT NULL
) STRICT;

CREATE TABLE resumable_calls (
  id        TEXT NOT NULL REFERENCES resumable (id),
  n         INTEGER NOT NULL,
  tool      TEXT NOT NULL,
  arguments BLOB, -- as sent
  PRIMARY KEY (id, n)
) STRICT;

-- A model's paid replies, from which an unfinished episode resumes.
CREATE TABLE turns (
  episode   TEXT NOT NULL,
  group_key TEXT NOT NULL,
  seed      INTEGER NOT NULL,
  file      TEXT NOT NULL,
  repeat    INTEGER NOT NULL,
  usage     TEXT NOT NULL, -- JSON
  content   BLOB NOT NULL  -- JSON, compressed with zstd
) STRICT;
CREATE INDEX turns_in_order ON turns (episode);
CREATE TRIGGER episode_finished AFTER INSERT ON episodes WHEN new.status != 'error' BEGIN
  DELETE FROM turns WHERE episode = new.id;
END;
