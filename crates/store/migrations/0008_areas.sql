-- The types and locales in which a person may write and approve, as JSON. Null is everywhere.
ALTER TABLE people ADD COLUMN area TEXT;
