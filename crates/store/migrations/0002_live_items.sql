-- The newest publication of each item that is live, so that loading a site does not read its history.
CREATE TABLE live_items (
    site_id BIGINT NOT NULL,
    item TEXT NOT NULL,
    version BIGINT NOT NULL,
    provenance TEXT NOT NULL,
    PRIMARY KEY (item, site_id)
);
INSERT INTO live_items (site_id, item, version, provenance)
SELECT site_id, item, version, provenance FROM (
    SELECT site_id, item, version, provenance,
        ROW_NUMBER() OVER (PARTITION BY item, site_id ORDER BY revision DESC) AS age
    FROM publications
) aged WHERE age = 1 AND version IS NOT NULL;

-- A process of the release before would publish without keeping `live_items`. With this it cannot.
ALTER TABLE sites RENAME COLUMN revision TO live_revision;

-- Each write and check counts an agent's sets. With these columns it does not read their rows.
DROP INDEX change_sets_by_initiator;
CREATE INDEX change_sets_by_initiator ON change_sets (initiator_id, created_at, state, site_id);

-- JSON, in the form that the job's kind gives it.
ALTER TABLE jobs RENAME COLUMN status TO payload;

ALTER TABLE webhooks ADD COLUMN disabled_at BIGINT;
-- Its receiver has asked not to be sent to before this.
ALTER TABLE webhooks ADD COLUMN paused_until BIGINT;

-- From here on, a decision in `change_sets.details` may have `lapsed`, a check report has `revision`,
-- and `secrets` holds agents' replaced keys.
