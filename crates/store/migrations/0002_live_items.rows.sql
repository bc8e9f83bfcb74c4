UPDATE jobs SET payload = '{}' WHERE kind = 'checks';

-- An address holds no control characters, so these two are all that JSON needs escaped.
UPDATE jobs SET payload = '{"scheduled_by":"' || REPLACE(REPLACE(payload, '\', '\\'), '"', '\"') || '"}'
WHERE kind = 'schedule';
