-- A connection is an agent with a sponsor. `client` is JSON.
ALTER TABLE agents ADD COLUMN sponsor_id TEXT;
ALTER TABLE agents ADD COLUMN client TEXT;

-- From here on, `change_sets.details` may have `sponsor`.
ALTER TABLE change_sets ADD COLUMN sponsor_id TEXT;
CREATE INDEX change_sets_by_sponsor ON change_sets (sponsor_id, created_at) WHERE sponsor_id IS NOT NULL;

-- Who may connect, and the most that they get, as JSON. With no row, the defaults hold.
CREATE TABLE connection_rules (
    site_id BIGINT PRIMARY KEY,
    rules TEXT NOT NULL
);

-- Clients that registered themselves. `is_used` says that it has had tokens.
CREATE TABLE oauth_clients (
    site_id BIGINT NOT NULL,
    id TEXT PRIMARY KEY,
    metadata TEXT NOT NULL,
    secret_hash TEXT,
    is_used BOOLEAN NOT NULL,
    expires_at BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);

-- Once a code is exchanged, `agent_id` names the connection that it made.
CREATE TABLE oauth_codes (
    site_id BIGINT NOT NULL,
    hash TEXT PRIMARY KEY,
    person_id TEXT NOT NULL,
    consent TEXT NOT NULL,
    agent_id TEXT,
    expires_at BIGINT NOT NULL
);

-- A family is the tokens that descend from one code, and has that code's hash.
CREATE TABLE oauth_tokens (
    site_id BIGINT NOT NULL,
    hash TEXT PRIMARY KEY,
    is_refresh BOOLEAN NOT NULL,
    agent_id TEXT NOT NULL,
    family TEXT NOT NULL,
    is_revoked BOOLEAN NOT NULL,
    rotated_at BIGINT,
    expires_at BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX oauth_tokens_by_agent ON oauth_tokens (agent_id, created_at);
CREATE INDEX oauth_tokens_by_expiry ON oauth_tokens (expires_at);
