-- What the desk remembers for people. None of it is content, versioned or audited.

CREATE TABLE current_drafts (
    site_id BIGINT NOT NULL,
    person_id TEXT PRIMARY KEY,
    change_set_id TEXT NOT NULL
);

-- What was typed into a form and not saved. Once it is saved or given up, `content` is null.
CREATE TABLE autosaves (
    site_id BIGINT NOT NULL,
    person_id TEXT NOT NULL,
    form TEXT NOT NULL,
    page_id TEXT NOT NULL,
    title TEXT NOT NULL,
    content TEXT,
    saved_at BIGINT NOT NULL,
    PRIMARY KEY (person_id, form, site_id)
);

-- `outcome` is null while the form is acted on. It is sealed with its sender's session.
CREATE TABLE sent_forms (
    site_id BIGINT NOT NULL,
    id TEXT PRIMARY KEY,
    outcome TEXT,
    sent_at BIGINT NOT NULL
);

-- For filtering the logs.
CREATE INDEX audit_events_by_event ON audit_events (event, number);
CREATE INDEX audit_events_by_actor ON audit_events (actor, number);
CREATE INDEX audit_events_by_item ON audit_events (item, number) WHERE item IS NOT NULL;
CREATE INDEX audit_events_by_time ON audit_events (happened_at, number, site_id);
CREATE INDEX tool_calls_by_tool ON tool_calls (tool, called_at);
CREATE INDEX tool_calls_by_actor ON tool_calls (actor, called_at);
CREATE INDEX refused_tool_calls ON tool_calls (called_at) WHERE error_codes <> '[]';
