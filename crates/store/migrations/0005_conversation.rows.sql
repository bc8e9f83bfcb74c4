-- The audit log has a set's submits, but not what the set held at each. A set that has not been
-- reopened since still holds what its last one had.
UPDATE change_sets SET details = (
    SELECT '{"round":' || CAST(COUNT(*) AS TEXT) || ',"unrecorded_rounds":'
        || CAST(COUNT(*) - CASE WHEN change_sets.state = 'open' THEN 0 ELSE 1 END AS TEXT) || ','
    FROM audit_events
    WHERE audit_events.change_set_id = change_sets.id AND event || '' = 'change_set.submitted'
) || SUBSTR(details, 2)
WHERE id IN (SELECT change_set_id FROM audit_events WHERE event = 'change_set.submitted');
