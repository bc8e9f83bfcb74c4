-- From here on, an agent's policy may have `downloads`, and an import's job the options for keys of several columns, for
-- grouped rows, and for what its file left out.

-- Hashes of what an export said, kept beside the set that it became.
CREATE TABLE move_marks (
    site_id BIGINT NOT NULL,
    source TEXT NOT NULL,
    number BIGINT NOT NULL,
    change_set_id TEXT NOT NULL,
    marks TEXT NOT NULL,
    PRIMARY KEY (source, number)
);

-- The files that were downloaded for an export, so that none is fetched twice.
CREATE TABLE downloads (
    site_id BIGINT NOT NULL,
    url_hash TEXT PRIMARY KEY,
    file TEXT NOT NULL
);
