PRAGMA user_version = 1;

CREATE TABLE installation (id TEXT NOT NULL) STRICT;
INSERT INTO installation VALUES ('4f327bfa3dc2b69f');

CREATE TABLE computers (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  persistent INTEGER NOT NULL,
  wanted TEXT NOT NULL,
  idle_timeout_seconds INTEGER,
  created_at TEXT NOT NULL
) STRICT;
INSERT INTO computers VALUES ('0190a1b2-c3d4-7e5f-8a6b-7c8d9e0f1a2b', 'work', 1, 'running', 3600, '2026-12-25T19:00:43.288Z');

CREATE TABLE keys (
  id TEXT PRIMARY KEY,
  hash TEXT NOT NULL UNIQUE,
  name TEXT NOT NULL,
  created_at TEXT NOT NULL,
  expires_at TEXT
) STRICT;
INSERT INTO keys VALUES ('key-fb113c5e4595', 'fb113c5e459580da67c0c79df7d2625e7ad75f179f317f9ebec98a207881dcc0', 'tests', '2026-12-25T19:00:43.268Z', NULL);

CREATE TABLE computer_tokens (
  hash TEXT PRIMARY KEY,
  computer_id TEXT NOT NULL REFERENCES computers (id) ON DELETE CASCADE
) STRICT;
INSERT INTO computer_tokens VALUES ('4ae7e5aed66f22b1d992ce8a82fe516520250aace3ee86fb10ecbfc97df4cbc4', '0190a1b2-c3d4-7e5f-8a6b-7c8d9e0f1a2b');

CREATE TABLE artifacts (
  id TEXT PRIMARY KEY,
  computer_id TEXT NOT NULL REFERENCES computers (id) ON DELETE CASCADE,
  session_id TEXT NOT NULL,
  session_name TEXT NOT NULL,
  turn_id TEXT,
  filename TEXT NOT NULL,
  content_type TEXT NOT NULL,
  size INTEGER NOT NULL,
  sha256 TEXT NOT NULL,
  created_by TEXT NOT NULL,
  created_at TEXT NOT NULL
) STRICT;
INSERT INTO artifacts VALUES ('art_1b28fcbe843d1cc8c462e792', '0190a1b2-c3d4-7e5f-8a6b-7c8d9e0f1a2b', 'd02823d7-dde3-4dd5-a0cf-aa1c369e7afa', 'notes', NULL, 'report.txt', 'text/plain', 7, '331d26d6d8f862e46ba900811be8a7a1e4dbaa229b14c99becfd5e5151490d95', 'upload', '2026-12-25T19:00:44.361Z');

CREATE INDEX artifacts_by_computer ON artifacts (computer_id, created_at);

CREATE TABLE pine_claims (
  computer_id TEXT PRIMARY KEY,
  revision INTEGER NOT NULL,
  key_generation INTEGER NOT NULL,
  snapshot TEXT
) STRICT;
INSERT INTO pine_claims VALUES ('0190a1b2-c3d4-7e5f-8a6b-7c8d9e0f1a2b', 1, 1, NULL);

CREATE TABLE pine_sandboxes (
  id TEXT PRIMARY KEY,
  computer_id TEXT NOT NULL UNIQUE,
  token_hash TEXT NOT NULL UNIQUE REFERENCES computer_tokens (hash) ON DELETE CASCADE,
  create_id TEXT,
  metadata TEXT NOT NULL,
  created_at TEXT NOT NULL
) STRICT;
INSERT INTO pine_sandboxes VALUES ('sb-one', '0190a1b2-c3d4-7e5f-8a6b-7c8d9e0f1a2b', '4ae7e5aed66f22b1d992ce8a82fe516520250aace3ee86fb10ecbfc97df4cbc4', NULL, '{"run":"test"}', '2026-12-25T19:00:43.282Z');
