-- From here on, an entry's values may have keys such as `ID@fr`, a field may be `localized`, the settings may have `locales`
-- and a `url` by locale, a rule `scope.locales`, an agent's policy `locales`, and an import a `locale`. A finding's path may
-- have `@fr`, and a former path may end with `#fr`. No table changes.
SELECT 1;
