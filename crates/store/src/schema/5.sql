-- From this version of the configuration on, the name is a new user's.
CREATE TABLE tenures (name TEXT NOT NULL, version BIGINT NOT NULL, PRIMARY KEY (name, version));

-- An open approval is listed for one user, or with '' for whoever turns out to have a part in it.
-- At `announce_at`, it is worked out again who must be told of it.
DROP TABLE inbox;
DROP INDEX approvals_for_anyone;
ALTER TABLE approvals DROP COLUMN anyone;
ALTER TABLE approvals ADD COLUMN only_for TEXT NOT NULL DEFAULT '';
ALTER TABLE approvals ADD COLUMN announce_at BIGINT;
CREATE INDEX approvals_by_reader ON approvals (only_for, requested) WHERE expires IS NOT NULL;
CREATE INDEX approvals_to_announce ON approvals (announce_at) WHERE announce_at IS NOT NULL;

-- A notice that has been sent stays for as long as its approval is open, so that none comes twice.
CREATE TABLE outbox (
    approval TEXT NOT NULL,
    destination TEXT NOT NULL,
    notice TEXT NOT NULL,
    at BIGINT NOT NULL,
    is_sent BIGINT NOT NULL,
    PRIMARY KEY (approval, destination, notice)
) {clustered};
CREATE INDEX outbox_unsent ON outbox (destination, at) WHERE is_sent = 0;

-- Nothing is sent to it before `free_at`: a node is at it, its service has a limit, or it has failed.
CREATE TABLE destinations (
    destination TEXT PRIMARY KEY,
    free_at BIGINT NOT NULL,
    failures BIGINT NOT NULL,
    error TEXT
);
