-- From here on, an agent's policy may have `built_in`, and `standing` in `change_sets.details` may have `askers`, `request`
-- and `is_helped`. A job may be of kind `run` or `timer`, a notice of kind `answered`, and an import's sender
-- may have `run`.

-- What a person asks of an agent. `subject` is JSON. `is_unread` says that its asker has not seen the answer.
CREATE TABLE requests (
    site_id BIGINT NOT NULL,
    id TEXT PRIMARY KEY,
    number BIGINT NOT NULL,
    status TEXT NOT NULL,
    asker_id TEXT NOT NULL,
    text TEXT NOT NULL,
    subject TEXT NOT NULL,
    draft_id TEXT,
    addressee_id TEXT,
    taker_id TEXT,
    reply TEXT,
    change_set_id TEXT,
    is_unread BOOLEAN NOT NULL,
    created_at BIGINT NOT NULL,
    changed_at BIGINT NOT NULL
);
CREATE INDEX requests_by_number ON requests (number);
CREATE INDEX requests_by_asker ON requests (asker_id, is_unread);
CREATE INDEX requests_by_draft ON requests (draft_id);
CREATE INDEX requests_by_taker ON requests (taker_id, status);

-- `definition` is JSON.
CREATE TABLE tasks (
    site_id BIGINT NOT NULL,
    id TEXT PRIMARY KEY,
    agent_id TEXT NOT NULL,
    definition TEXT NOT NULL,
    created_at BIGINT NOT NULL
);

-- What each task has proposed. A row outlives its operation if a reviewer leaves that out.
CREATE TABLE task_proposals (
    site_id BIGINT NOT NULL,
    task_id TEXT NOT NULL,
    item TEXT NOT NULL,
    change_set_id TEXT NOT NULL,
    base_version BIGINT,
    proposed_version BIGINT,
    PRIMARY KEY (task_id, item, change_set_id)
);

-- `details` is JSON.
CREATE TABLE runs (
    site_id BIGINT NOT NULL,
    id TEXT PRIMARY KEY,
    state TEXT NOT NULL,
    task_id TEXT,
    request_id TEXT,
    change_set_id TEXT,
    details TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX runs_by_time ON runs (created_at);
CREATE INDEX runs_by_task ON runs (task_id, created_at);
CREATE INDEX runs_by_request ON runs (request_id);
CREATE INDEX runs_by_set ON runs (change_set_id);

-- What was said and called in a run. `content` is JSON.
CREATE TABLE run_steps (
    site_id BIGINT NOT NULL,
    run_id TEXT NOT NULL,
    number BIGINT NOT NULL,
    content TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (run_id, number)
);
