-- The audit chain. An administration entry has no run, and sequence 0.
-- An erased one has no payload, and in place of its salt the digest of both.
CREATE TABLE entries (
    position {position} PRIMARY KEY,
    run TEXT,
    sequence BIGINT NOT NULL,
    at BIGINT NOT NULL,
    salt {bytes} NOT NULL,
    digest {bytes} NOT NULL,
    previous {bytes} NOT NULL,
    hash {bytes} NOT NULL,
    payload TEXT
);
CREATE UNIQUE INDEX entries_of_run ON entries (run, sequence);

-- A run has a lease exactly while it is running. Its status is 'erased' once its entries are.
CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    conversation TEXT NOT NULL,
    ordinal BIGINT NOT NULL,
    user_name TEXT NOT NULL,
    agent TEXT NOT NULL,
    started BIGINT NOT NULL,
    updated BIGINT NOT NULL,
    status TEXT NOT NULL,
    model TEXT,
    sequence BIGINT NOT NULL,
    epoch BIGINT NOT NULL DEFAULT 0,
    node TEXT,
    lease BIGINT,
    interrupted BIGINT NOT NULL DEFAULT 0,
    idempotency_key {bytes},
    idempotency_body {bytes},
    workload TEXT
) {clustered};
CREATE UNIQUE INDEX runs_of_conversation ON runs (conversation, ordinal);
CREATE UNIQUE INDEX runs_by_key ON runs (idempotency_key) WHERE idempotency_key IS NOT NULL;
CREATE INDEX runs_of_user ON runs (user_name, id);
CREATE INDEX runs_of_workload ON runs (workload) WHERE workload IS NOT NULL;
CREATE INDEX runs_leased ON runs (lease) WHERE lease IS NOT NULL;

CREATE TABLE spending (
    day TEXT NOT NULL,
    user_name TEXT NOT NULL,
    agent TEXT NOT NULL,
    runs BIGINT NOT NULL,
    input BIGINT NOT NULL,
    cached BIGINT NOT NULL,
    output BIGINT NOT NULL,
    -- In billionths.
    cost BIGINT NOT NULL,
    PRIMARY KEY (day, user_name, agent)
) {clustered};

CREATE TABLE conversations (
    id TEXT PRIMARY KEY,
    user_name TEXT NOT NULL,
    agent TEXT NOT NULL,
    title TEXT NOT NULL,
    model TEXT NOT NULL DEFAULT '',
    created BIGINT NOT NULL,
    updated BIGINT NOT NULL
) {clustered};
CREATE INDEX conversations_of_user ON conversations (user_name, updated);

-- An approval has an expiry exactly while it is open.
CREATE TABLE approvals (
    id TEXT PRIMARY KEY,
    run TEXT NOT NULL,
    requested BIGINT NOT NULL,
    expires BIGINT,
    anyone BIGINT NOT NULL
) {clustered};
CREATE INDEX approvals_by_age ON approvals (requested) WHERE expires IS NOT NULL;
CREATE INDEX approvals_for_anyone ON approvals (requested) WHERE expires IS NOT NULL AND anyone = 1;
CREATE INDEX approvals_by_expiry ON approvals (expires) WHERE expires IS NOT NULL;

-- The people whom an open approval names, and whether it is shown to each.
CREATE TABLE inbox (
    approval TEXT NOT NULL,
    user_name TEXT NOT NULL,
    shown BIGINT NOT NULL,
    run TEXT NOT NULL,
    requested BIGINT NOT NULL,
    PRIMARY KEY (approval, user_name)
) {clustered};
CREATE INDEX inbox_of_user ON inbox (user_name, requested) WHERE shown = 1;

CREATE TABLE writes (
    call_id TEXT NOT NULL,
    call_row BIGINT NOT NULL,
    id TEXT NOT NULL UNIQUE,
    run TEXT NOT NULL,
    at BIGINT NOT NULL,
    status TEXT NOT NULL,
    target {bytes} NOT NULL,
    effect {bytes} NOT NULL,
    PRIMARY KEY (call_id, call_row)
) {clustered};
CREATE INDEX writes_by_effect ON writes (effect, at);
CREATE INDEX writes_unsettled ON writes (target) WHERE status = 'unknown';

-- The runs that wrote to a record, by the digest of its key, its number or its header's number.
CREATE TABLE documents (
    document {bytes} NOT NULL,
    run TEXT NOT NULL,
    PRIMARY KEY (document, run)
) {clustered};

-- The runs in which a call or a write has had an outcome other than 'ok'.
CREATE TABLE outcomes (status TEXT NOT NULL, run TEXT NOT NULL, PRIMARY KEY (status, run)) {clustered};

CREATE TABLE configurations (
    version {position} PRIMARY KEY,
    author TEXT NOT NULL,
    at BIGINT NOT NULL,
    difference {bytes} NOT NULL,
    body {bytes} NOT NULL
);

CREATE TABLE prefixes (digest TEXT PRIMARY KEY, body TEXT NOT NULL);

CREATE TABLE files (
    id TEXT PRIMARY KEY,
    user_name TEXT NOT NULL,
    at BIGINT NOT NULL,
    name {bytes} NOT NULL,
    digest {bytes} NOT NULL,
    content {bytes} NOT NULL
);

-- The text and tables that an upload was found to hold.
CREATE TABLE readings (file TEXT PRIMARY KEY, content {bytes} NOT NULL);

CREATE TABLE tokens (
    digest {bytes} PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    holder TEXT NOT NULL,
    label TEXT NOT NULL,
    scopes TEXT NOT NULL,
    created BIGINT NOT NULL
) {clustered};

CREATE TABLE secrets (name TEXT PRIMARY KEY, nonce {bytes} NOT NULL, sealed {bytes} NOT NULL);

CREATE TABLE workloads (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    user_name TEXT NOT NULL,
    idempotency_key {bytes} UNIQUE,
    body {bytes} NOT NULL
);

-- Outside the audit chain, so that their user can erase them. Each has its call's id.
CREATE TABLE memories (
    user_name TEXT NOT NULL,
    agent TEXT NOT NULL,
    id TEXT NOT NULL,
    at BIGINT NOT NULL,
    note TEXT NOT NULL,
    PRIMARY KEY (user_name, agent, id)
);

CREATE TABLE sessions (
    digest {bytes} PRIMARY KEY,
    user_name TEXT NOT NULL,
    method TEXT NOT NULL,
    started BIGINT NOT NULL,
    expires BIGINT NOT NULL
) {clustered};

-- A link with no user makes the first administrator. A used one stays until it expires.
CREATE TABLE links (digest {bytes} PRIMARY KEY, user_name TEXT, expires BIGINT NOT NULL, used BIGINT);

CREATE TABLE passwords (
    user_name TEXT PRIMARY KEY,
    rounds BIGINT NOT NULL,
    salt {bytes} NOT NULL,
    hash {bytes} NOT NULL
);

-- By the digest of the name that was typed, which may be a password in the wrong field.
CREATE TABLE attempts (name {bytes} PRIMARY KEY, made BIGINT NOT NULL, expires BIGINT NOT NULL);
