//! The locales that a rule is limited to, and those in which it is run.

use std::collections::HashSet;
use std::ops::Deref;

use serde_json::{Value, json};

use super::apply::{Outcome, VersionedRule};
use super::edits::between_sides;
use super::{Definition, Rule, invalid};
use crate::Fault;
use crate::check_types::{CheckTypes, Edit};
use crate::entry::{Entry, Fallback};
use crate::fault::top_field;
use crate::finding::Finding;
use crate::locale::{Locale, LocaleSet, MOST_LOCALES, Slot, normal_code};
use crate::proposal::{Kind, Proposal, field_changes};

impl Rule {
    /// The codes in its `scope.locales`; none for a rule that holds in all.
    pub fn locales(&self) -> &[String] {
        &self.locales
    }

    pub(super) fn covers_locale(&self, locale: Option<&Locale>) -> bool {
        self.locales.is_empty()
            || locale.is_some_and(|locale| self.locales.iter().any(|code| code == locale.code()))
    }

    /// Its definition with `scope.locales`, as it is stored and as a client sends it.
    pub fn to_json(&self) -> Value {
        let mut json = json!(self.definition);
        if !self.locales.is_empty() {
            json["scope"]["locales"] = json!(self.locales);
        }
        json
    }

    pub(crate) fn decode(
        key: &str,
        mut stored: Value,
        check_types: &CheckTypes,
    ) -> serde_json::Result<Self> {
        let locales = take_from(&mut stored).unwrap_or_default();
        let rule = Self::from_stored(key, serde_json::from_value(stored)?, check_types);
        Ok(Self { locales, ..rule })
    }

    /// A rule with this key and these locales, and another definition.
    pub fn redefined(&self, definition: Definition, check_types: &CheckTypes) -> Self {
        Self {
            locales: self.locales.clone(),
            ..Self::from_stored(&self.key, definition, check_types)
        }
    }
}

/// Takes `scope.locales` out of a rule as a client sends it.
pub(super) fn take_from(rule: &mut Value) -> Result<Vec<String>, Fault> {
    let scope = rule.get_mut("scope").and_then(Value::as_object_mut);
    let given = match scope.and_then(|scope| scope.shift_remove("locales")) {
        None | Some(Value::Null) => Vec::new(),
        Some(Value::Array(codes)) => codes,
        Some(only) => vec![only],
    };
    let codes: Option<Vec<String>> = given
        .iter()
        .map(|code| normal_code(code.as_str()?))
        .collect();
    codes
        .filter(|codes| codes.len() <= MOST_LOCALES)
        .ok_or_else(|| {
            let message =
                "`rule.scope.locales` must be a list of locales' codes, such as [\"fr\"].";
            invalid("scope.locales", message)
        })
}

/// How some rules read an entry.
#[derive(Clone, Copy)]
pub(super) struct Reading<'a> {
    locale: Option<&'a Locale>,
    fallback: Fallback,
}

/// An entry as it is, or a copy in another locale.
pub(super) enum Read<'a> {
    Base(&'a Entry),
    Translated(Box<Entry>),
}

impl Deref for Read<'_> {
    type Target = Entry;

    fn deref(&self) -> &Entry {
        match self {
            Self::Base(entry) => entry,
            Self::Translated(entry) => entry,
        }
    }
}

impl Reading<'_> {
    pub fn of<'e>(&self, entry: &'e Entry) -> Read<'e> {
        match self.locale.filter(|locale| !locale.is_base()) {
            Some(locale) => Read::Translated(Box::new(entry.in_locale(locale, self.fallback))),
            None => Read::Base(entry),
        }
    }

    /// A rule for every locale reads the page as it is delivered, wherever it has words of its own.
    /// One for some locales reads just their own values, so that it never judges a fallback.
    fn suits(&self, rule: &Rule, entry: &Entry) -> bool {
        let is_limited = !rule.locales.is_empty();
        let Some(locale) = self.locale else {
            return !is_limited && self.fallback == Fallback::Used;
        };
        let takes_fallbacks = self.fallback == Fallback::Used;
        let is_read_there = (is_limited || locale.is_base()) && entry.exists_in(locale);
        rule.covers_locale(self.locale)
            && is_limited != takes_fallbacks
            && (is_read_there || entry.is_written_in(locale))
    }

    /// Whether the finding is in a value that is another locale's, and is judged there.
    fn is_about_fallback(&self, entry: &Entry, finding: &Finding) -> bool {
        self.fallback == Fallback::Used && self.holds_own(entry, finding) == Some(false)
    }

    /// `None` unless the finding is in a localised field that has a value.
    fn holds_own(&self, entry: &Entry, finding: &Finding) -> Option<bool> {
        let field = entry
            .content_type
            .field(top_field(finding.path.as_ref()?))?;
        let origin = entry
            .origin(field, self.locale?)
            .filter(|_| field.is_localized())?;
        Some(origin.code() == self.locale?.code())
    }
}

/// The locales in which a set can make any page read differently: all of them, unless it holds
/// only translations.
pub(super) fn locales_reached(proposal: &Proposal) -> LocaleSet {
    let mut written = HashSet::new();
    for effect in &proposal.effects {
        if effect.kind != Kind::Update || effect.item.plain_entry().is_none() {
            return LocaleSet::ALL;
        }
        for key in effect.changed_fields() {
            match Slot::parse(&key).tag {
                Some(tag) => written.insert(tag.to_owned()),
                None => return LocaleSet::ALL,
            };
        }
    }
    let locales = proposal.after.locales();
    let mut reached = LocaleSet::default();
    for locale in locales.all() {
        if locales
            .chain(locale)
            .any(|read| written.contains(read.code()))
        {
            reached.add(LocaleSet::of(locale));
        }
    }
    reached
}

/// Gives `check` each reading of the entry in these locales with its rules, and gathers what it
/// finds. What locales share is told once.
pub(super) fn in_each_locale(
    rules: &[VersionedRule],
    entry: &Entry,
    locales: LocaleSet,
    check: &mut dyn FnMut(&[VersionedRule], Reading) -> Outcome,
) -> Outcome {
    let mut outcome = Outcome::default();
    let mut told = HashSet::new();
    for locale in entry.locales().each() {
        if locale.is_some_and(|locale| !locales.has(locale)) {
            continue;
        }
        let mut fresh = Vec::new();
        for fallback in [Fallback::Used, Fallback::None] {
            let reading = Reading { locale, fallback };
            let mut own_rules = rules.to_vec();
            own_rules.retain(|versioned| reading.suits(versioned.rule, entry));
            if own_rules.is_empty() {
                continue;
            }
            let found = check(&own_rules, reading);
            outcome.questions.extend(found.questions);
            for finding in found.findings {
                let is_own = reading.holds_own(entry, &finding) == Some(true);
                let is_told = fallback == Fallback::Used && !is_own && told.contains(&finding);
                if !is_told && !reading.is_about_fallback(entry, &finding) {
                    fresh.push(finding);
                }
            }
        }
        for finding in fresh {
            told.insert(finding.clone());
            outcome
                .findings
                .push(finding.in_locale(locale.and_then(Locale::tag)));
        }
    }
    outcome
}

/// Gives `answer` the operation once for each locale that it changes, with that locale's own values.
pub(super) fn in_each_changed_locale(edit: &Edit, answer: &mut dyn FnMut(&Edit)) {
    let Some(entry) = edit.after.or(edit.before) else {
        return answer(edit);
    };
    let mut changed = Vec::new();
    if !entry.locales().others().is_empty() {
        let changes = field_changes(edit.before, edit.after);
        changed.extend(changes.iter().filter_map(|change| change.locale));
        changed.dedup();
    }
    let comes_or_goes = edit.before.is_none() || edit.after.is_none();
    let is_in_base = entry
        .locales()
        .base()
        .is_some_and(|base| entry.exists_in(base));
    if changed.is_empty() || !edit.fields.is_empty() || (comes_or_goes && is_in_base) {
        answer(edit);
    }
    for locale in changed {
        let [before, after] = [edit.before, edit.after]
            .map(|side| side.map(|entry| entry.in_locale(locale, Fallback::None)));
        answer(&between_sides(edit, before.as_ref(), after.as_ref()));
    }
}
