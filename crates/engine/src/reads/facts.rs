//! Where facts are used, and which of them need attention.

use fluentcms_core::entry::{Entry, Fact};
use fluentcms_core::item::ItemId;
use fluentcms_core::links::Via;
use fluentcms_core::rules::Rule;
use fluentcms_core::schema::Field;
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
    /// The entries that use this one. With `field`, those that show that field: by name, or with the whole entry.
    pub fn where_used(&self, slug: &str, key: &str, field: Option<&str>) -> Result<Vec<Usage<'_>>> {
        let used = self.entry(slug, key)?;
        let field = field.map(|name| self.field(slug, name)).transpose()?;
        let shows_field = |named: &Option<String>| {
            field.is_none_or(|field| {
                named
                    .as_ref()
                    .map_or(!field.private, |name| *name == field.name)
            })
        };
        let holders = self
            .site
            .referrers(&used.id)
            .filter_map(|(id, _)| self.site.entry(id));
        let usages = holders.map(|holder| {
            let links = holder
                .links
                .iter()
                .filter(|link| link.target == used.id && shows_field(&link.field));
            Usage {
                item: ItemId::Entry(holder.id.clone()),
                content_type: &holder.id.content_type,
                key: &holder.id.key,
                uses: links
                    .map(|link| Use {
                        path: &link.path,
                        field: link.field.as_deref(),
                        via: link.via,
                    })
                    .collect(),
            }
        });
        Ok(usages.filter(|usage| !usage.uses.is_empty()).collect())
    }

    /// Whether a staleness rule asks for the fact to have been verified more recently.
    fn is_overdue(&self, entry: &Entry, field: &Field, now: Timestamp) -> bool {
        let age = entry
            .fact(field)
            .and_then(Fact::verified)
            .map(|verified| now.duration_since(verified));
        let covers = |rule: &Rule| {
            rule.covers(&entry.id.content_type)
                && (rule.fields().is_empty() || rule.fields().contains(&field.name))
        };
        let mut limits = self
            .site
            .rules()
            .filter(|(rule, _)| covers(rule))
            .filter_map(|(rule, _)| rule.check()?.max_age());
        limits.any(|limit| age.is_none_or(|age| age > limit))
    }

    pub fn facts(&self, status: FactStatus, slug: Option<&str>) -> Result<Vec<ListedFact<'_>>> {
        let collections = match slug {
            Some(slug) => vec![self.collection(slug)?],
            None => self.collections().collect(),
        };
        let (mut listed, now) = (Vec::new(), now());
        for entry in collections
            .into_iter()
            .filter(|each| each.content_type.entity)
            .flat_map(|each| each.entries())
        {
            for field in &entry.content_type.fields {
                let (Some(value), fact) = (entry.values.get(&field.name), entry.fact(field)) else {
                    continue;
                };
                let matches = match status {
                    FactStatus::Stale => {
                        fact.is_some_and(|fact| fact.has_expired(now))
                            || self.is_overdue(entry, field, now)
                    }
                    FactStatus::Unsourced => fact.is_none_or(|fact| fact.source.is_none()),
                };
                if matches {
                    listed.push(ListedFact {
                        content_type: &entry.id.content_type,
                        key: &entry.id.key,
                        field: &field.name,
                        value,
                        fact,
                    });
                }
            }
        }
        Ok(listed)
    }
}
