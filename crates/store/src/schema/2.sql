-- `memory` is Argon2's, in KiB, and `rounds` are then its passes.
ALTER TABLE passwords ADD COLUMN scheme TEXT NOT NULL DEFAULT 'pbkdf2-sha256';
ALTER TABLE passwords ADD COLUMN memory BIGINT NOT NULL DEFAULT 0;
