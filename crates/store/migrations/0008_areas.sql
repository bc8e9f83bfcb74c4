-- The types and locales in which a person may write and approve, as JSON. Null is everywhere.
ALTER TABLE people ADD COLUMN area TEXT;

-- From this format on, a set also stores the types and locales that it changes, and an approval
-- the area for which it counts.
