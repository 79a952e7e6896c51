-- The earlier write that this one takes back.
ALTER TABLE writes ADD COLUMN undoes TEXT;
CREATE INDEX writes_undoing ON writes (undoes) WHERE undoes IS NOT NULL;
