-- Single sign-on and second factors.

-- At most one row. `domains` is a JSON list.
CREATE TABLE sign_in_rules (
    site_id BIGINT PRIMARY KEY,
    sso_required BOOLEAN NOT NULL,
    domains TEXT NOT NULL,
    join_as TEXT NOT NULL,
    factor_required_of TEXT NOT NULL
);

-- Who a person is to a provider. `address` is what that called them then, and is only shown.
-- `is_by_password` says that their password vouched for the link, and not a verified address.
CREATE TABLE identities (
    site_id BIGINT NOT NULL,
    person_id TEXT NOT NULL,
    issuer TEXT NOT NULL,
    subject TEXT NOT NULL,
    address TEXT,
    is_by_password BOOLEAN NOT NULL,
    linked_at BIGINT NOT NULL,
    PRIMARY KEY (person_id, issuer),
    UNIQUE (issuer, subject, site_id)
);

-- `last_step` is the period of the latest code that was taken. `recovery_hashes` is a JSON list.
CREATE TABLE second_factors (
    site_id BIGINT NOT NULL,
    person_id TEXT PRIMARY KEY,
    secret TEXT NOT NULL,
    last_step BIGINT NOT NULL,
    recovery_hashes TEXT NOT NULL,
    failures BIGINT NOT NULL,
    paused_until BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);

-- Sign-ins that wait for the provider or for a code. `hash` is of what only the browser holds.
CREATE TABLE unfinished_sign_ins (
    site_id BIGINT NOT NULL,
    hash TEXT PRIMARY KEY,
    person_id TEXT,
    content TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX unfinished_sign_ins_by_end ON unfinished_sign_ins (expires_at);
