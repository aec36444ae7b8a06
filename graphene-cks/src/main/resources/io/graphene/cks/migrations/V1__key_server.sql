-- One schema serves SQLite and PostgreSQL. Every column is a number or text and is never null, so a
-- backup from either restores into either. Bytes are in base64, times in milliseconds since 1970.

-- One row. Each change updates it first, which puts the changes of all replicas in one order.
CREATE TABLE state (
  schema_version BIGINT NOT NULL,
  era BIGINT NOT NULL,
  changes BIGINT NOT NULL
);
INSERT INTO state VALUES (1, 1, 0);

-- Private keys are encrypted under the master key. A retired root's signing keys are erased.
CREATE TABLE roots (
  generation BIGINT PRIMARY KEY,
  document TEXT NOT NULL,
  signing_keys TEXT NOT NULL,
  sealing_secret TEXT NOT NULL
);

CREATE TABLE members (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL,
  role TEXT NOT NULL,
  state TEXT NOT NULL,
  issued BIGINT NOT NULL,
  token TEXT NOT NULL,
  predecessor TEXT NOT NULL,
  successor TEXT NOT NULL,
  retire_at BIGINT NOT NULL,
  record TEXT NOT NULL
);
CREATE INDEX members_by_name ON members (name, id);
CREATE INDEX members_to_retire ON members (retire_at) WHERE retire_at > 0;

CREATE TABLE sealing_keys (
  name TEXT NOT NULL,
  epoch BIGINT NOT NULL,
  document TEXT NOT NULL,
  secret TEXT NOT NULL,
  PRIMARY KEY (name, epoch)
);

CREATE TABLE tokens (
  hash TEXT PRIMARY KEY,
  name TEXT NOT NULL,
  expires BIGINT NOT NULL,
  uses_left BIGINT NOT NULL
);
CREATE INDEX tokens_by_name ON tokens (name);

CREATE TABLE feed (
  number BIGINT PRIMARY KEY,
  entry TEXT NOT NULL
);

CREATE TABLE audit (
  number BIGINT PRIMARY KEY,
  time BIGINT NOT NULL,
  actor TEXT NOT NULL,
  action TEXT NOT NULL,
  detail TEXT NOT NULL
);
