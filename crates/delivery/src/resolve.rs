//! What is at a path: the one request that a front end needs for a page.

use std::sync::Arc;

use axum::extract::{Request, State};
use fluentcms_core::address::Resolved;
use fluentcms_core::entry::Entry;
use fluentcms_core::fault::clip;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault};
use serde_json::{Map, Value, json};

use crate::body::Body;
use crate::extent::Extent;
use crate::reading::{Language, Reading};
use crate::reply::Reply;
use crate::{Delivery, DeliveryResult, Parameters, Source};

const PARAMETERS: [&str; 8] = [
    "path",
    "depth",
    "fields",
    "revision",
    "change_set",
    "at",
    "locale",
    "fallback",
];

pub async fn resolve<S: Source>(
    State(delivery): State<Arc<Delivery<S>>>,
    request: Request,
) -> Reply {
    let (request, _) = request.into_parts();
    let parameters = Parameters::read(&request.uri, &PARAMETERS)?;
    let mut reading = Reading::of(&delivery.source, &request.headers, &parameters).await?;
    let body = answer(&delivery, &mut reading, &parameters).await;
    Ok(reading.answer(&request.headers, body))
}

async fn answer<S: Source>(
    delivery: &Delivery<S>,
    reading: &mut Reading<S>,
    parameters: &Parameters<'_>,
) -> DeliveryResult<Body> {
    let Some(path) = parameters.text("path") else {
        let message = "Add `path`: a path of the site, such as /blog/hello.";
        return Err(Fault::of(Code::ArgumentMissing, message).at("path").into());
    };
    let page = match at_path(&reading.site, path, &Language::read(parameters)?) {
        Some(AtPath::Page(page)) => page,
        Some(AtPath::Redirect(reply)) => {
            return delivery
                .join(Body::json(&reply).into(), reading.encoding)
                .await;
        }
        None => return Err(nothing_at(path).into()),
    };
    reading.site = page.site;
    let extent = Extent::read_for_pages(&reading.site, parameters)?;
    let mut end = String::new();
    for (name, member) in &page.locales {
        end += &format!(",\"{name}\":{member}");
    }
    let pieces = delivery.rendered(reading, &[page.entry], &extent).await?;
    let pieces = pieces.between("{\"entry\":", end + "}");
    delivery.join(pieces, reading.encoding).await
}

pub enum AtPath {
    Page(Page),
    /// The whole reply.
    Redirect(Value),
}

pub struct Page {
    /// In the locale that the path names, unless the reader has named one.
    pub site: Arc<Snapshot>,
    pub entry: Arc<Entry>,
    /// `locale` and `alternates`, on a site that has locales.
    pub locales: Map<String, Value>,
}

pub fn at_path(site: &Arc<Snapshot>, path: &str, language: &Language) -> Option<AtPath> {
    let (entry, locale) = match site.resolve(path)? {
        Resolved::Entry(entry, locale) => (entry.clone(), locale),
        Resolved::Redirect { to, status } => {
            return Some(AtPath::Redirect(
                json!({"redirect": {"to": to, "status": status}}),
            ));
        }
        _ => return None,
    };
    let is_named_by_path =
        site.named_locale().is_none() && locale.is_some_and(|locale| !locale.is_base());
    let site = if is_named_by_path {
        site.seen_in(locale, language.purpose())
    } else {
        site.clone()
    };
    if !site.shows(&entry) {
        return None;
    }
    let mut locales = Map::new();
    if let Some(locale) = locale {
        locales.insert("locale".to_owned(), locale.code().into());
        locales.insert("alternates".to_owned(), site.alternates(&entry).into());
    }
    Some(AtPath::Page(Page {
        site,
        entry,
        locales,
    }))
}

fn nothing_at(path: &str) -> Fault {
    let message = format!("There is nothing at `{}`.", clip(path, 200));
    Fault::of(Code::PathNotFound, message).at("path")
}
