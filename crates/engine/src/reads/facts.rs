//! Where facts are used, and which of them need attention.

use fluentcms_core::entry::{Entry, Fact};
use fluentcms_core::interrupt::checkpoint;
use fluentcms_core::item::{EntryId, ItemId, normal_key};
use fluentcms_core::links::{Link, Via};
use fluentcms_core::locale::Locale;
use fluentcms_core::rules::Rule;
use fluentcms_core::schema::Field;
use fluentcms_core::settings::TypeSettings;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;

use crate::{Result, View, now};

#[derive(Serialize)]
pub struct Usage<'a> {
    pub item: ItemId,
    #[serde(rename = "type")]
    pub content_type: &'a str,
    pub key: &'a str,
    pub uses: Vec<Use<'a>>,
}

#[derive(Serialize)]
pub struct Use<'a> {
    pub path: &'a str,
    pub field: Option<&'a str>,
    pub via: Via,
}

impl View {
    /// The codes of the locales whose values hold these uses of an entry, on a site that has any.
    pub fn locales_using(&self, usage: &Usage, slug: &str, key: &str) -> Vec<&str> {
        let used = EntryId::new(slug, &normal_key(key));
        let Some(holder) = usage.item.entry().and_then(|id| self.site.entry(id)) else {
            return Vec::new();
        };
        let links = holder.links.iter().filter(|link| link.target == used);
        let mut codes: Vec<&str> = links
            .flat_map(|link| holder.locales_of(link))
            .map(Locale::code)
            .collect();
        codes.sort_unstable();
        codes.dedup();
        codes
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FactStatus {
    Stale,
    Unsourced,
}

#[derive(Serialize)]
pub struct ListedFact<'a> {
    #[serde(rename = "type")]
    pub content_type: &'a str,
    pub key: &'a str,
    pub field: &'a str,
    pub value: &'a Value,
    pub fact: Option<&'a Fact>,
}

impl View {
    /// The entries that use this one. With `field`, those that show that field: by name, or with
    /// the whole entry.
    pub fn where_used(&self, slug: &str, key: &str, field: Option<&str>) -> Result<Vec<Usage<'_>>> {
        let used = self.entry(slug, key)?;
        let field = match field {
            Some(name) => Some(self.field(slug, name)?),
            None => None,
        };
        let settings = self.site.settings().of_type(slug);
        let mut usages = Vec::new();
        for (id, _) in self.site.referrers(&used.id) {
            let Some(holder) = self.site.entry(id) else {
                continue;
            };
            let mut uses = Vec::new();
            for link in &holder.links {
                if link.target == used.id && field.is_none_or(|field| shows(link, field, settings))
                {
                    uses.push(Use {
                        path: &link.path,
                        field: link.field.as_deref(),
                        via: link.via,
                    });
                }
            }
            if !uses.is_empty() {
                usages.push(Usage {
                    item: ItemId::Entry(holder.id.clone()),
                    content_type: &holder.id.content_type,
                    key: &holder.id.key,
                    uses,
                });
            }
        }
        if field.is_none() {
            usages.extend(
                self.site
                    .redirects_to(&used.id)
                    .into_iter()
                    .map(|entry| redirect_usage(entry)),
            );
        }
        Ok(usages)
    }

    /// Whether a staleness rule asks for the fact to have been verified more recently.
    fn is_overdue(&self, entry: &Entry, field: &Field, now: Timestamp) -> bool {
        let age = entry
            .fact(field)
            .and_then(Fact::verified)
            .map(|verified| now.duration_since(verified));
        for (rule, _) in self.site.rules() {
            if covers(rule, entry, field)
                && let Some(check) = rule.check()
                && let Some(limit) = check.max_age()
                && age.is_none_or(|age| age > limit)
            {
                return true;
            }
        }
        false
    }

    fn has_status(&self, entry: &Entry, field: &Field, status: FactStatus, now: Timestamp) -> bool {
        let fact = entry.fact(field);
        match status {
            FactStatus::Stale => {
                fact.is_some_and(|fact| fact.has_expired(now)) || self.is_overdue(entry, field, now)
            }
            FactStatus::Unsourced => fact.is_none_or(|fact| fact.source.is_none()),
        }
    }

    pub fn facts(&self, status: FactStatus, slug: Option<&str>) -> Result<Vec<ListedFact<'_>>> {
        let collections = match slug {
            Some(slug) => vec![self.collection(slug)?],
            None => self.collections().collect(),
        };
        let entities = collections
            .into_iter()
            .filter(|collection| collection.content_type.entity)
            .flat_map(|collection| collection.entries());
        let now = now();
        let mut listed = Vec::new();
        for entry in entities {
            checkpoint();
            for field in &entry.content_type.fields {
                if let Some(value) = entry.values.get(&field.name)
                    && self.has_status(entry, field, status, now)
                {
                    listed.push(ListedFact {
                        content_type: &entry.id.content_type,
                        key: &entry.id.key,
                        field: &field.name,
                        value,
                        fact: entry.fact(field),
                    });
                }
            }
        }
        Ok(listed)
    }
}

fn redirect_usage(redirect: &Entry) -> Usage<'_> {
    Usage {
        item: ItemId::Entry(redirect.id.clone()),
        content_type: &redirect.id.content_type,
        key: &redirect.id.key,
        uses: vec![Use {
            path: "to",
            field: None,
            via: Via::Reference,
        }],
    }
}

/// A reference to a whole entry shows all but its private fields, and a link those in its path.
fn shows(link: &Link, field: &Field, settings: &TypeSettings) -> bool {
    match &link.field {
        None if link.is_in_prose() => {
            let mut in_path = settings.patterns().flat_map(|pattern| pattern.fields());
            in_path.any(|name| name == field.name)
        }
        Some(name) => *name == field.name,
        None => !field.private,
    }
}

fn covers(rule: &Rule, entry: &Entry, field: &Field) -> bool {
    rule.covers(&entry.id.content_type)
        && (rule.fields().is_empty() || rule.fields().contains(&field.name))
}
