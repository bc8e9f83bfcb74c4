//! Makes a rewrite safe to send twice. Raising a price by a tenth is not by itself.
//!
//! A set remembers its rewrites by a hash of their arguments. When one comes again, an entry whose
//! values are still those that it gave is left alone.

use std::collections::HashMap;

use fluentcms_core::entry::EntryDoc;
use fluentcms_core::item::ItemId;
use fluentcms_core::locale::{Locale, Slot};
use fluentcms_core::schema::ContentType;
use serde_json::{Value, json};

use super::super::draft::Draft;
use crate::Result;
use crate::standing::short_hash;

const REMEMBERED: usize = 100;

#[derive(Clone, Debug)]
pub(crate) struct PastRewrite {
    pub hash: String,
    /// In microseconds. Its versions have the same time.
    pub at: i64,
}

/// What earlier runs of one rewrite stored.
#[derive(Default)]
pub(super) struct EarlierRuns {
    results: HashMap<ItemId, Vec<EntryDoc>>,
    /// The one that they wrote, unless that is the base.
    locale: Option<Locale>,
}

impl EarlierRuns {
    /// Whether one of them left these fields of the entry as they stand.
    pub fn gave(
        &self,
        item: &ItemId,
        standing: &EntryDoc,
        content_type: &ContentType,
        names: &[String],
    ) -> bool {
        let mut results = self.results.get(item).into_iter().flatten();
        results.any(|result| {
            let mut fields = names.iter().filter_map(|name| content_type.field(name));
            fields.all(|field| {
                let key = match &self.locale {
                    Some(locale) if field.is_localized() => Slot::key(field, locale),
                    _ => field.id.clone(),
                };
                result.values.get(&key) == standing.values.get(&key)
            })
        })
    }
}

impl Draft {
    /// Also notes this run, which is stored with the set if it changes anything.
    pub(super) async fn earlier_runs(&mut self, arguments: &Value) -> Result<EarlierRuns> {
        let locale = self.writing.target().cloned();
        let hash = match &locale {
            Some(locale) => short_hash(&json!([arguments, locale.code()])),
            None => short_hash(arguments),
        };
        let mut results: HashMap<ItemId, Vec<EntryDoc>> = HashMap::new();
        let rewrites = &mut self.set.standing.rewrites;
        for past in rewrites.iter().filter(|past| past.hash == hash) {
            for row in self
                .writer
                .tx
                .versions_written_at(&self.set.id, past.at)
                .await?
            {
                if let item @ ItemId::Entry(_) = row.item.parse()? {
                    let doc = serde_json::from_str(&row.doc)?;
                    results.entry(item).or_default().push(doc);
                }
            }
        }
        if rewrites.len() == REMEMBERED {
            rewrites.remove(0);
        }
        let at = self.writer.now.as_microsecond();
        rewrites.push(PastRewrite { hash, at });
        Ok(EarlierRuns { results, locale })
    }
}
