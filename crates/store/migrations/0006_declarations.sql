-- From here on, `standing` in `change_sets.details` may have `model`, `task`, `rewrites` and `reshapings`. An import may
-- have `existing_only`, and its job `skipped_keys`. A routing rule may use `risk`, `warnings` and `facts`, and any expression
-- `round`, `split`, `join` and `replace`. No table changes.
SELECT 1;
