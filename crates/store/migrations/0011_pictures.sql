-- From here on, a version of a file may have `focus` and `private`. An earlier release would serve a private file. No table
-- changes.
SELECT 1;
