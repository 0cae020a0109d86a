import type { Migration } from './migration.ts';

export const format1: Migration = {
  tables: `CREATE TABLE installation (id TEXT NOT NULL) STRICT;
   INSERT INTO installation VALUES (lower(hex(randomblob(8))));

   CREATE TABLE computers (
     id TEXT PRIMARY KEY,
     name TEXT NOT NULL UNIQUE,
     persistent INTEGER NOT NULL,
     wanted TEXT NOT NULL,
     idle_timeout_seconds INTEGER,
     created_at TEXT NOT NULL
   ) STRICT;

   CREATE TABLE keys (
     id TEXT PRIMARY KEY,
     hash TEXT NOT NULL UNIQUE,
     name TEXT NOT NULL,
     created_at TEXT NOT NULL,
     expires_at TEXT
   ) STRICT;

   CREATE TABLE computer_tokens (
     hash TEXT PRIMARY KEY,
     computer_id TEXT NOT NULL REFERENCES computers (id) ON DELETE CASCADE
   ) STRICT;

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
   CREATE INDEX artifacts_by_computer ON artifacts (computer_id, created_at);

   CREATE TABLE pine_claims (
     computer_id TEXT PRIMARY KEY,
     revision INTEGER NOT NULL,
     key_generation INTEGER NOT NULL,
     snapshot TEXT
   ) STRICT;

   CREATE TABLE pine_sandboxes (
     id TEXT PRIMARY KEY,
     computer_id TEXT NOT NULL UNIQUE,
     token_hash TEXT NOT NULL UNIQUE REFERENCES computer_tokens (hash) ON DELETE CASCADE,
     create_id TEXT,
     metadata TEXT NOT NULL,
     created_at TEXT NOT NULL
   ) STRICT;`,
};
