//! One entry, and lists of them.

use std::sync::Arc;

use axum::extract::rejection::PathRejection;
use axum::extract::{Path, Request, State};
use bytes::Bytes;
use fluentcms_core::entry::Entry;
use fluentcms_core::fault::{clip, suggest};
use fluentcms_core::links::{REPLY_BYTES, Rendered, Resolver};
use fluentcms_core::query::{Query, Window};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault, cursor};
use serde_json::Value;

use crate::reading::{LARGEST, Reading, collection, decoded};
use crate::reply::{Body, Envelope, JSON, Reply};
use crate::{Delivery, DeliveryResult, Parameters, Source};

const ENTRY_PARAMETERS: [&str; 7] = [
    "depth",
    "fields",
    "revision",
    "change_set",
    "at",
    "locale",
    "fallback",
];
const LIST_PARAMETERS: [&str; 12] = [
    "filter",
    "sort",
    "limit",
    "cursor",
    "offset",
    "depth",
    "fields",
    "revision",
    "change_set",
    "at",
    "locale",
    "fallback",
];

pub async fn one<S: Source>(
    State(delivery): State<Arc<Delivery<S>>>,
    path: Result<Path<(String, String)>, PathRejection>,
    request: Request,
) -> Reply {
    let (slug, key) = decoded(path)?;
    let (request, _) = request.into_parts();
    let parameters = Parameters::read(&request.uri, &ENTRY_PARAMETERS)?;
    let mut reading = Reading::of(&delivery.source, &request.headers, &parameters).await?;
    let body = entry_body(&delivery.source, &mut reading, &slug, &key, &parameters).await;
    reading.answer(&request.headers, body)
}

async fn entry_body<S: Source>(
    source: &S,
    reading: &mut Reading<S>,
    slug: &str,
    key: &str,
    parameters: &Parameters<'_>,
) -> DeliveryResult<Body> {
    let extent = Extent::read(&reading.site, slug, parameters)?;
    let entry = reading.site.known_entry(slug, key)?.clone();
    body_of(source, reading, entry, extent).await
}

pub async fn body_of<S: Source>(
    source: &S,
    reading: &mut Reading<S>,
    entry: Arc<Entry>,
    extent: Extent<'_>,
) -> DeliveryResult<Body> {
    if extent.is_usual(reading) {
        let rendered = reading.site.rendered(&entry)?;
        return Ok(Body {
            hash: rendered.hash,
            bytes: Bytes::from_owner(Shared(rendered)),
            content_type: JSON,
        });
    }
    let entries = Box::pin(extent.render(source, reading, &[entry])).await?;
    Ok(Body::json(&entries[0]))
}

pub async fn list<S: Source>(
    State(delivery): State<Arc<Delivery<S>>>,
    path: Result<Path<String>, PathRejection>,
    request: Request,
) -> Reply {
    let slug = decoded(path)?;
    let (request, _) = request.into_parts();
    let parameters = Parameters::read(&request.uri, &LIST_PARAMETERS)?;
    let mut reading = Reading::of(&delivery.source, &request.headers, &parameters).await?;
    let body = list_body(&delivery, &mut reading, slug, &parameters).await;
    reading.answer(&request.headers, body)
}

async fn list_body<S: Source>(
    delivery: &Delivery<S>,
    reading: &mut Reading<S>,
    slug: String,
    parameters: &Parameters<'_>,
) -> DeliveryResult<Body> {
    let extent = Extent::read(&reading.site, &slug, parameters)?;
    let selection = Selection::read(slug, parameters)?;
    let query = selection.query(&reading.site)?;
    let Selected { entries, envelope } = if query.is_quick() {
        selection.run(&query)?
    } else {
        let site = reading.site.clone();
        let work = move || selection.run(&selection.query(&site)?);
        delivery.slowly(work).await?
    };
    if extent.is_usual(reading) {
        return Ok(envelope.of_rendered(&remembered(&reading.site, &entries)?));
    }
    let items = Box::pin(extent.render(&delivery.source, reading, &entries)).await?;
    Ok(envelope.of_values(&items))
}

/// The bytes that each entry remembers.
fn remembered(site: &Snapshot, entries: &[Arc<Entry>]) -> Result<Vec<Arc<Rendered>>, Fault> {
    let mut items = Vec::with_capacity(entries.len());
    let mut size = 0;
    for entry in entries {
        let rendered = site.rendered(entry)?;
        size += rendered.json.len() + 1;
        if size > REPLY_BYTES {
            let message = "With its references resolved this is over 16 MB. Ask for a lower \
                           `depth` or `limit`.";
            return Err(Fault::of(Code::LimitExceeded, message));
        }
        items.push(rendered);
    }
    Ok(items)
}

struct Shared(Arc<Rendered>);

impl AsRef<[u8]> for Shared {
    fn as_ref(&self) -> &[u8] {
        &self.0.json
    }
}

/// How much of each entry is wanted.
pub struct Extent<'a> {
    depth: usize,
    fields: Option<Vec<&'a str>>,
}

impl<'a> Extent<'a> {
    pub fn read(site: &Snapshot, slug: &str, parameters: &'a Parameters) -> Result<Self, Fault> {
        let public = collection(site, slug)?
            .content_type
            .fields
            .iter()
            .filter(|field| !field.private)
            .map(|field| field.name.as_str());
        let fields: Option<Vec<&str>> = parameters
            .text("fields")
            .map(|names| names.split(',').map(str::trim).collect());
        for name in fields.iter().flatten() {
            if public.clone().all(|known| known != *name) {
                let advice = suggest(name, public);
                let message = format!("There is no public field `{}`. {advice}", clip(name, 80));
                return Err(Fault::of(Code::FieldUnknown, message).at("fields"));
            }
        }
        Ok(Self {
            depth: parameters.number("depth", 0..=3)?.unwrap_or(1),
            fields,
        })
    }

    /// Only the usual extent is remembered.
    fn is_usual(&self, reading: &Reading<impl Source>) -> bool {
        self.depth == 1 && self.fields.is_none() && !reading.has_token
    }

    async fn render<S: Source>(
        &self,
        source: &S,
        reading: &mut Reading<S>,
        entries: &[Arc<Entry>],
    ) -> Result<Value, Fault> {
        if reading.has_token {
            reading.attribute(source, entries, self.depth).await;
        }
        let mut resolver = Resolver::new(&reading.site).with(reading);
        let is_wanted = |name: &str| {
            self.fields
                .as_ref()
                .is_none_or(|fields| fields.contains(&name))
        };
        entries
            .iter()
            .map(|entry| resolver.part_of(entry, self.depth, &is_wanted))
            .collect()
    }
}

/// Which entries a list is asked for.
struct Selection {
    slug: String,
    filter: Value,
    sort: String,
    cursor: Option<String>,
    offset: usize,
    limit: usize,
}

struct Selected {
    entries: Vec<Arc<Entry>>,
    envelope: Envelope,
}

impl Selection {
    fn read(slug: String, parameters: &Parameters) -> Result<Self, Fault> {
        let cursor = parameters.text("cursor").map(str::to_owned);
        let offset = parameters.number("offset", 0..=LARGEST)?;
        if cursor.is_some() && offset.is_some() {
            let message = "Give `cursor` or `offset`, not both.";
            return Err(Fault::of(Code::ArgumentInvalid, message).at("offset"));
        }
        let limit = parameters.number("limit", 1..=200)?;
        Ok(Self {
            slug,
            filter: parameters.filter()?,
            sort: parameters.text("sort").unwrap_or_default().to_owned(),
            cursor,
            offset: offset.unwrap_or(0),
            limit: limit.unwrap_or(25),
        })
    }

    fn query<'a>(&self, site: &'a Snapshot) -> DeliveryResult<Query<'a>> {
        let collection = collection(site, &self.slug)?;
        Query::read(site, collection, &self.filter, &self.sort)
    }

    fn run(&self, query: &Query) -> DeliveryResult<Selected> {
        let found = query.page(Window {
            cursor: self.cursor.as_deref(),
            offset: self.offset,
            limit: self.limit,
        })?;
        let next_cursor = match found.entries.last() {
            Some(last) if found.has_more => Some(cursor::encode(query.place_after(last))),
            _ => None,
        };
        Ok(Selected {
            entries: found.entries,
            envelope: Envelope {
                total: found.total,
                next_cursor,
            },
        })
    }
}
