-- A run's place in the queue for writing. `ended` is where the audit chain stood when it gave the
-- place up, and until then the largest number there is.
CREATE TABLE turns (ticket {position} PRIMARY KEY, run TEXT NOT NULL, ended BIGINT NOT NULL);
CREATE INDEX turns_by_end ON turns (ended);

-- What a turn is for: part of the digest of each name that the gate gave.
CREATE TABLE turn_names (ticket BIGINT NOT NULL, name BIGINT NOT NULL, PRIMARY KEY (ticket, name)) {clustered};

-- The calls that are waiting out an outage.
CREATE TABLE postponements (call_id TEXT PRIMARY KEY, run TEXT NOT NULL, retry_at BIGINT NOT NULL);

-- The document whose total a write raises, and by how much, which is NULL where it is not known.
ALTER TABLE writes ADD COLUMN total_of {bytes};
ALTER TABLE writes ADD COLUMN growth TEXT;
CREATE INDEX writes_in_doubt ON writes (total_of) WHERE status = 'unknown';

-- The effect that the agent proposed, where a person edited it.
ALTER TABLE writes ADD COLUMN proposed_effect {bytes};
CREATE INDEX writes_by_proposed_effect ON writes (proposed_effect, at) WHERE proposed_effect IS NOT NULL;

-- The earlier write that this one takes back.
ALTER TABLE writes ADD COLUMN undoes TEXT;
CREATE INDEX writes_undoing ON writes (undoes) WHERE undoes IS NOT NULL;
