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
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_128;

use crate::reading::{LARGEST, Reading, collection, decoded};
use crate::reply::{Body, JSON, Reply};
use crate::{Delivery, Outcome, Parameters, Source};

pub async fn one<S: Source>(
    State(delivery): State<Arc<Delivery<S>>>,
    path: Result<Path<(String, String)>, PathRejection>,
    request: Request,
) -> Reply {
    let ((slug, key), (request, _)) = (decoded(path)?, request.into_parts());
    let parameters =
        Parameters::read(&request.uri, &["depth", "fields", "revision", "change_set"])?;
    let mut reading = Reading::of(&delivery.source, &request.headers, &parameters).await?;
    let body = async {
        let form = Form::read(&reading.site, &slug, &parameters)?;
        let entry = reading.site.known_entry(&slug, &key)?.clone();
        if form.is_usual(&reading) {
            let rendered = reading.site.rendered(&entry)?;
            return Ok(Body {
                hash: rendered.hash,
                bytes: Bytes::from_owner(Shared(rendered)),
                content_type: JSON,
            });
        }
        Ok(Body::json(
            &Box::pin(form.render(&delivery.source, &mut reading, &[entry])).await?[0],
        ))
    }
    .await;
    reading.answer(&request.headers, body)
}

pub async fn list<S: Source>(
    State(delivery): State<Arc<Delivery<S>>>,
    path: Result<Path<String>, PathRejection>,
    request: Request,
) -> Reply {
    let (slug, (request, _)) = (decoded(path)?, request.into_parts());
    let known = [
        "filter",
        "sort",
        "limit",
        "cursor",
        "offset",
        "depth",
        "fields",
        "revision",
        "change_set",
    ];
    let parameters = Parameters::read(&request.uri, &known)?;
    let mut reading = Reading::of(&delivery.source, &request.headers, &parameters).await?;
    let body = async {
        let (form, asked, site) = (
            Form::read(&reading.site, &slug, &parameters)?,
            Asked::read(slug, &parameters)?,
            reading.site.clone(),
        );
        let query = asked.query(&reading.site)?;
        let listed = match query.is_quick() {
            true => asked.list(&query)?,
            false => {
                delivery
                    .slowly(move || asked.list(&asked.query(&site)?))
                    .await?
            }
        };
        if form.is_usual(&reading) {
            return Ok(listed.joined(&reading.site)?);
        }
        let mut body =
            json!({"items": null, "total": listed.total, "next_cursor": listed.next_cursor});
        body["items"] =
            Box::pin(form.render(&delivery.source, &mut reading, &listed.entries)).await?;
        Ok(Body::json(&body))
    }
    .await;
    reading.answer(&request.headers, body)
}

struct Shared(Arc<Rendered>);

impl AsRef<[u8]> for Shared {
    fn as_ref(&self) -> &[u8] {
        &self.0.json
    }
}

/// How much of each entry is wanted.
struct Form<'a> {
    depth: usize,
    fields: Option<Vec<&'a str>>,
}

impl<'a> Form<'a> {
    fn read(site: &Snapshot, slug: &str, parameters: &'a Parameters) -> Result<Self, Fault> {
        let public = collection(site, slug)?
            .content_type
            .fields
            .iter()
            .filter(|field| !field.private)
            .map(|field| field.name.as_str());
        let fields: Option<Vec<&str>> = parameters
            .text("fields")
            .map(|names| names.split(',').map(str::trim).collect());
        if let Some(unknown) = fields
            .iter()
            .flatten()
            .find(|name| public.clone().all(|known| known != **name))
        {
            let message = format!(
                "There is no public field `{}`. {}",
                clip(unknown, 80),
                suggest(unknown, public)
            );
            return Err(Fault::of(Code::FieldUnknown, message).at("fields"));
        }
        Ok(Self {
            depth: parameters.number("depth", 0..=3)?.unwrap_or(1),
            fields,
        })
    }

    /// Only this form is remembered.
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

struct Asked {
    slug: String,
    filter: Value,
    sort: String,
    cursor: Option<String>,
    offset: usize,
    limit: usize,
}

struct Listed {
    entries: Vec<Arc<Entry>>,
    total: usize,
    next_cursor: Option<String>,
}

impl Asked {
    fn read(slug: String, parameters: &Parameters) -> Result<Self, Fault> {
        let (cursor, offset) = (
            parameters.text("cursor").map(str::to_owned),
            parameters.number("offset", 0..=LARGEST)?,
        );
        if cursor.is_some() && offset.is_some() {
            return Err(Fault::of(
                Code::ArgumentInvalid,
                "Give `cursor` or `offset`, not both.",
            )
            .at("offset"));
        }
        let (sort, limit) = (
            parameters.text("sort").unwrap_or_default().to_owned(),
            parameters.number("limit", 1..=200)?,
        );
        Ok(Self {
            slug,
            filter: parameters.filter()?,
            sort,
            cursor,
            offset: offset.unwrap_or(0),
            limit: limit.unwrap_or(25),
        })
    }

    fn query<'a>(&self, site: &'a Snapshot) -> Outcome<Query<'a>> {
        Query::read(
            site,
            collection(site, &self.slug)?,
            &self.filter,
            &self.sort,
        )
    }

    fn list(&self, query: &Query) -> Outcome<Listed> {
        let page = query.page(Window {
            cursor: self.cursor.as_deref(),
            offset: self.offset,
            limit: self.limit,
        })?;
        let next_cursor = page
            .entries
            .last()
            .filter(|_| page.has_more)
            .map(|last| cursor::encode(query.place_after(last)));
        Ok(Listed {
            entries: page.entries,
            total: page.total,
            next_cursor,
        })
    }
}

impl Listed {
    /// The reply, from the bytes that each entry remembers.
    fn joined(&self, site: &Snapshot) -> Result<Body, Fault> {
        let (mut parts, mut size) = (Vec::with_capacity(self.entries.len()), 0);
        for entry in &self.entries {
            let rendered = site.rendered(entry)?;
            size += rendered.json.len() + 1;
            if size > REPLY_BYTES {
                return Err(Fault::of(
                    Code::LimitExceeded,
                    "With its references resolved this is over 16 MB. Ask for a lower `depth` or `limit`.",
                ));
            }
            parts.push(rendered);
        }
        let (start, end) = (
            b"{\"items\":[",
            format!(
                "],\"total\":{},\"next_cursor\":{}}}",
                self.total,
                json!(self.next_cursor)
            ),
        );
        let (mut bytes, mut hashes) = (
            Vec::with_capacity(start.len() + size + end.len()),
            Vec::with_capacity(16 * parts.len() + end.len()),
        );
        bytes.extend_from_slice(start);
        for (index, part) in parts.iter().enumerate() {
            bytes.extend((index > 0).then_some(b','));
            bytes.extend_from_slice(&part.json);
            hashes.extend_from_slice(&part.hash.to_le_bytes());
        }
        bytes.extend_from_slice(end.as_bytes());
        hashes.extend_from_slice(end.as_bytes());
        Ok(Body {
            bytes: bytes.into(),
            hash: xxh3_128(&hashes),
            content_type: JSON,
        })
    }
}
