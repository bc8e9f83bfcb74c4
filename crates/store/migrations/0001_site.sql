-- One text for both databases. Times are microseconds since 1970; JSON is stored as text.
-- `site_id` comes last in each key, where it cannot mislead a query planner while there is one site.

CREATE TABLE sites (
    id BIGINT PRIMARY KEY,
    revision BIGINT NOT NULL,
    demo BOOLEAN NOT NULL,
    audit_count BIGINT NOT NULL,
    audit_head TEXT NOT NULL
);
INSERT INTO sites (id, revision, demo, audit_count, audit_head) VALUES (1, 0, FALSE, 0, '');

CREATE TABLE people (
    site_id BIGINT NOT NULL,
    id TEXT PRIMARY KEY,
    email TEXT NOT NULL,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    password_hash TEXT,
    disabled_at BIGINT,
    created_at BIGINT NOT NULL,
    UNIQUE (email, site_id)
);

-- Sessions, sign-in links and read tokens. `holder` is a person's id, or a token's name.
CREATE TABLE secrets (
    site_id BIGINT NOT NULL,
    hash TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    holder TEXT NOT NULL,
    expires_at BIGINT,
    created_at BIGINT NOT NULL
);

CREATE TABLE agents (
    site_id BIGINT NOT NULL,
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    key_hash TEXT NOT NULL UNIQUE,
    policy TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    revoked_at BIGINT,
    created_at BIGINT NOT NULL,
    UNIQUE (name, site_id)
);

CREATE TABLE change_sets (
    site_id BIGINT NOT NULL,
    id TEXT PRIMARY KEY,
    number BIGINT NOT NULL,
    state TEXT NOT NULL,
    initiator_id TEXT NOT NULL,
    open_session TEXT,
    created_at BIGINT NOT NULL,
    details TEXT NOT NULL,
    UNIQUE (number, site_id)
);
CREATE INDEX change_sets_by_state ON change_sets (state, number);
CREATE INDEX change_sets_by_initiator ON change_sets (initiator_id, created_at);
CREATE UNIQUE INDEX change_sets_by_session ON change_sets (open_session, initiator_id) WHERE open_session IS NOT NULL;

CREATE TABLE versions (
    site_id BIGINT NOT NULL,
    item TEXT NOT NULL,
    number BIGINT NOT NULL,
    change_set_id TEXT NOT NULL,
    author TEXT NOT NULL,
    doc TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (item, number, site_id)
);

CREATE TABLE operations (
    site_id BIGINT NOT NULL,
    change_set_id TEXT NOT NULL,
    item TEXT NOT NULL,
    is_schema BOOLEAN NOT NULL,
    position BIGINT NOT NULL,
    base_version BIGINT,
    proposed_version BIGINT,
    ai_involved BOOLEAN NOT NULL,
    PRIMARY KEY (change_set_id, item)
);
CREATE INDEX schema_operations ON operations (change_set_id) WHERE is_schema;

-- Only ever added to. An item's newest row at or before a revision is its state there; a null version is a delete.
CREATE TABLE publications (
    site_id BIGINT NOT NULL,
    item TEXT NOT NULL,
    revision BIGINT NOT NULL,
    version BIGINT,
    previous_version BIGINT,
    change_set_id TEXT NOT NULL,
    provenance TEXT NOT NULL,
    PRIMARY KEY (item, revision, site_id)
);
CREATE INDEX publications_by_revision ON publications (revision);

CREATE TABLE check_reports (
    site_id BIGINT NOT NULL,
    change_set_id TEXT PRIMARY KEY,
    report TEXT NOT NULL
);

CREATE TABLE jobs (
    site_id BIGINT NOT NULL,
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    change_set_id TEXT NOT NULL,
    edits BIGINT NOT NULL,
    attempts BIGINT NOT NULL,
    -- When it is next free to be taken; null once it is finished.
    due_at BIGINT,
    status TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX jobs_due ON jobs (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX jobs_by_kind ON jobs (created_at) WHERE kind = 'webhook';
CREATE INDEX jobs_pending ON jobs (change_set_id) WHERE due_at IS NOT NULL;

-- A file that waits for its import job, and is removed when that ends.
CREATE TABLE import_files (
    site_id BIGINT NOT NULL,
    job_id TEXT PRIMARY KEY,
    request TEXT NOT NULL,
    content TEXT NOT NULL
);

CREATE TABLE audit_events (
    site_id BIGINT NOT NULL,
    number BIGINT NOT NULL,
    happened_at BIGINT NOT NULL,
    event TEXT NOT NULL,
    security BOOLEAN NOT NULL,
    actor TEXT NOT NULL,
    change_set_id TEXT,
    item TEXT,
    details TEXT NOT NULL,
    hash TEXT NOT NULL,
    PRIMARY KEY (number, site_id)
);
CREATE INDEX audit_events_by_change_set ON audit_events (change_set_id, number);

CREATE TABLE tool_calls (
    site_id BIGINT NOT NULL,
    called_at BIGINT NOT NULL,
    tool TEXT NOT NULL,
    actor TEXT NOT NULL,
    error_codes TEXT NOT NULL,
    duration_micros BIGINT NOT NULL
);
CREATE INDEX tool_calls_by_time ON tool_calls (called_at);

-- Written before the request is sent, with an estimate of its tokens, and completed when it ends.
CREATE TABLE model_calls (
    site_id BIGINT NOT NULL,
    id TEXT PRIMARY KEY,
    called_at BIGINT NOT NULL,
    purpose TEXT NOT NULL,
    model TEXT NOT NULL,
    actor_id TEXT NOT NULL,
    actor TEXT NOT NULL,
    change_set_id TEXT,
    rule_key TEXT,
    instructions TEXT NOT NULL,
    prompt TEXT NOT NULL,
    reply TEXT NOT NULL,
    tokens BIGINT NOT NULL,
    outcome TEXT NOT NULL,
    duration_micros BIGINT NOT NULL
);
CREATE INDEX model_calls_by_time ON model_calls (called_at);
CREATE INDEX model_calls_by_actor ON model_calls (actor_id, called_at);

CREATE TABLE model_rulings (
    site_id BIGINT NOT NULL,
    question_id TEXT NOT NULL,
    model_call_id TEXT NOT NULL,
    ruling TEXT NOT NULL,
    PRIMARY KEY (question_id, site_id)
);

CREATE TABLE media_files (
    site_id BIGINT NOT NULL,
    sha256 TEXT PRIMARY KEY,
    content_type TEXT NOT NULL,
    size BIGINT NOT NULL
);

CREATE TABLE webhooks (
    site_id BIGINT NOT NULL,
    id TEXT PRIMARY KEY,
    url TEXT NOT NULL,
    events TEXT NOT NULL,
    secret TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
