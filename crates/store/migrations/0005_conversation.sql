-- A thread's first comment has its own id as `thread_id`, and holds whether the thread is resolved.
CREATE TABLE comments (
    site_id BIGINT NOT NULL,
    id TEXT PRIMARY KEY,
    change_set_id TEXT NOT NULL,
    thread_id TEXT NOT NULL,
    author TEXT NOT NULL,
    item TEXT,
    path TEXT,
    field_id TEXT,
    text TEXT NOT NULL,
    round BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    resolved_by TEXT,
    resolved_at BIGINT
);
CREATE INDEX comments_by_change_set ON comments (change_set_id, created_at);

-- Each write to a set that has been submitted, with the operation that it replaced. Undoing them
-- gives the set as it was. With neither version, the set had no operation on the item.
CREATE TABLE amendments (
    site_id BIGINT NOT NULL,
    change_set_id TEXT NOT NULL,
    edits BIGINT NOT NULL,
    item TEXT NOT NULL,
    round BIGINT NOT NULL,
    author TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    base_version BIGINT,
    proposed_version BIGINT,
    note TEXT,
    had_failed BOOLEAN NOT NULL,
    PRIMARY KEY (change_set_id, edits, item)
);

-- How far a set had been edited when a person looked at it.
CREATE TABLE looks (
    site_id BIGINT NOT NULL,
    person_id TEXT NOT NULL,
    change_set_id TEXT NOT NULL,
    round BIGINT NOT NULL,
    edits BIGINT NOT NULL,
    earlier_edits BIGINT NOT NULL,
    settled_edits BIGINT NOT NULL,
    unasked TEXT NOT NULL,
    PRIMARY KEY (person_id, change_set_id)
);

CREATE TABLE viewed_items (
    site_id BIGINT NOT NULL,
    person_id TEXT NOT NULL,
    change_set_id TEXT NOT NULL,
    item TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    PRIMARY KEY (person_id, change_set_id, item)
);

-- What a job has yet to tell someone. `content` is JSON.
CREATE TABLE notices (
    site_id BIGINT NOT NULL,
    id TEXT PRIMARY KEY,
    job_id TEXT NOT NULL,
    content TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX notices_by_job ON notices (job_id, created_at);

CREATE TABLE notice_choices (
    site_id BIGINT NOT NULL,
    person_id TEXT PRIMARY KEY,
    paces TEXT NOT NULL,
    zone TEXT NOT NULL
);

-- It has a row while the site's servers send mail, so that every other process queues it too.
CREATE TABLE mail_senders (
    site_id BIGINT NOT NULL,
    address TEXT PRIMARY KEY
);

-- Each is a fact and somebody who has been told that it is stale, until it is fresh again.
CREATE TABLE stale_facts (
    site_id BIGINT NOT NULL,
    id TEXT PRIMARY KEY
);

-- Null is JSON.
ALTER TABLE webhooks ADD COLUMN format TEXT;

-- From here on, `change_sets.details` may have `round`, `unrecorded_rounds` and `standing`, and a
-- job may be of the kinds `mail`, `chat` and `stale_facts`.
