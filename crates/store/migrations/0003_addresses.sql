-- Only ever added to. A path's newest row at or before a revision says where it leads there: to the first
-- of `holders` that is live. That is a JSON list of items.
CREATE TABLE former_paths (
    site_id BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    path TEXT NOT NULL,
    holders TEXT NOT NULL,
    PRIMARY KEY (revision, path, site_id)
);

-- JSON: the key that an entry is moved from or replaced by, or the version with which it was last live.
ALTER TABLE operations ADD COLUMN note TEXT;
CREATE INDEX noted_operations ON operations (item) WHERE note IS NOT NULL;

CREATE INDEX deleted_items ON publications (item) WHERE version IS NULL;

-- From here on, an item may be `settings/site`, a component or a redirect, and `is_schema` holds for the first two.
-- A field may have a label, a group or a component, and `change_sets.details` may have `until`, `is_ending` and
-- `ended_after`. A value may be `{"entry": …}`.
