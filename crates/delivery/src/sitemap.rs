//! `/sitemap.xml`, as sitemaps.org defines it: one file, or an index of several.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderMap, Uri};
use fluentcms_core::entry::{Entry, Fallback};
use fluentcms_core::interrupt::checkpoint;
use fluentcms_core::locale::Locale;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault};
use quick_xml::escape::escape;

use crate::body::{Body, Pieces};
use crate::memory::{Key, Reader, Validity};
use crate::reading::{LARGEST, Reading};
use crate::reply::Reply;
use crate::{Delivery, DeliveryResult, Parameters, Source};

/// The protocol's limits for one file, with room for its first and last lines.
const ADDRESSES: usize = 50_000;
const BYTES: usize = 50_000_000;
const XML: &str = "application/xml; charset=utf-8";
const PARAMETERS: [&str; 6] = ["page", "revision", "change_set", "at", "locale", "fallback"];
const ALTERNATES: &str = " xmlns:xhtml=\"http://www.w3.org/1999/xhtml\"";

struct Sitemap {
    /// There is always one.
    pages: Vec<Body>,
    index: Option<Body>,
}

pub async fn sitemap<S: Source>(
    State(delivery): State<Arc<Delivery<S>>>,
    uri: Uri,
    headers: HeaderMap,
) -> Reply {
    let parameters = Parameters::read_ignoring_unknown(&uri, &PARAMETERS)?;
    let page = parameters.number("page", 1..=LARGEST)?;
    let reading = Reading::of(&delivery.source, &headers, &parameters).await?;
    let reader = reading.reader();
    if let Some(pages) = delivery.sitemap_pages.get(&reading.site.serial())
        && page > Some(pages)
    {
        return Ok(reading.answer(&headers, Err(past_the_end(pages))));
    }
    let shared = delivery.clone();
    let write = move |site: &Snapshot| {
        let sitemap = Sitemap::of(site);
        shared
            .sitemap_pages
            .insert(site.serial(), sitemap.pages.len());
        // Whoever reads an index reads its pages next.
        if sitemap.index.is_some() {
            for (index, body) in sitemap.pages.iter().enumerate() {
                let body = Pieces::from(body.clone()).join(reader.encoding)?;
                let validity = Validity::In(site.serial());
                shared
                    .memory
                    .keep(key(reader, Some(index + 1)), site, body, validity);
            }
        }
        Ok(sitemap.file(page)?.into())
    };
    let key = key(reader, page);
    let body = delivery.recall_document(key, &reading.site, write).await;
    Ok(reading.answer(&headers, body))
}

fn key(reader: Reader, page: Option<usize>) -> Key {
    let address = format!("/sitemap.xml?page={}", page.unwrap_or(0));
    Key::Reply(reader, address.into())
}

impl Sitemap {
    fn of(site: &Snapshot) -> Self {
        let origin = site.settings().site_url().unwrap_or(site.public_url());
        let entries = site
            .collections()
            .flat_map(|collection| collection.entries());
        let namespaces = if site.locales().is_empty() {
            ""
        } else {
            ALTERNATES
        };
        let mut pages = Vec::new();
        let mut lines = String::new();
        let mut count = 0;
        for line in entries.flat_map(|entry| lines_for(site, origin, entry)) {
            checkpoint();
            if count == ADDRESSES || lines.len() + line.len() > BYTES {
                pages.push(document("urlset", namespaces, &lines));
                lines.clear();
                count = 0;
            }
            lines += &line;
            count += 1;
        }
        pages.push(document("urlset", namespaces, &lines));
        let index = (pages.len() > 1).then(|| index(site, pages.len()));
        Self { pages, index }
    }

    fn file(&self, page: Option<usize>) -> DeliveryResult<Body> {
        let found = match page {
            Some(page) => self.pages.get(page - 1),
            None => self.index.as_ref().or(self.pages.first()),
        };
        found.cloned().ok_or_else(|| past_the_end(self.pages.len()))
    }
}

fn past_the_end(pages: usize) -> Vec<Fault> {
    let message = format!("The sitemap ends with page {pages}.");
    Fault::of(Code::RouteNotFound, message).at("page").into()
}

/// One for each of the entry's paths, or for that of the locale which the reader names.
fn lines_for(site: &Snapshot, origin: &str, entry: &Entry) -> Vec<String> {
    if !entry.is_listed() {
        return Vec::new();
    }
    let origin = escape(origin);
    let mut details = match entry.published.provenance.published_at {
        Some(at) => format!("<lastmod>{at:.0}</lastmod>"),
        None => String::new(),
    };
    // A path that locales share is the first one's, as it is to `resolve`.
    let alternates = site.alternates(entry);
    let mut pages: Vec<(&str, &str)> = Vec::new();
    let mut links = Vec::new();
    let language = |code: &str| site.locales().find(code).map(Locale::language);
    for (code, path) in &alternates {
        let Some(path) = path.as_str() else { continue };
        match pages.iter().find(|(_, known)| *known == path) {
            None => pages.push((code, path)),
            // A French page serves `fr-CA` too, but not `de`.
            Some((owner, _)) if language(owner) == language(code) => {}
            Some(_) => continue,
        }
        links.push((code.as_str(), path));
    }
    if pages.len() > 1 {
        links.extend(entry.url().map(|path| ("x-default", path)));
        for (code, path) in links {
            details += &format!(
                "<xhtml:link rel=\"alternate\" hreflang=\"{code}\" href=\"{origin}{path}\"/>"
            );
        }
    }
    let mut paths: Vec<&str> = pages.iter().map(|(_, path)| *path).collect();
    if site.named_locale().is_some() || site.locales().is_empty() {
        paths = site
            .url(entry)
            .filter(|_| site.shows(entry))
            .into_iter()
            .collect();
    }
    let lines = paths
        .iter()
        .map(|path| format!("<url><loc>{origin}{path}</loc>{details}</url>\n"));
    lines.collect()
}

fn index(site: &Snapshot, pages: usize) -> Body {
    let mut reader = String::new();
    if let Some(locale) = site.named_locale() {
        reader = format!("&locale={}", locale.code());
    }
    if site.fallback() == Fallback::None && !site.locales().is_empty() {
        reader += "&fallback=none";
    }
    let mut lines = String::new();
    for page in 1..=pages {
        let address = format!("{}/sitemap.xml?page={page}{reader}", site.public_url());
        lines += &format!("<sitemap><loc>{}</loc></sitemap>\n", escape(&address));
    }
    document("sitemapindex", "", &lines)
}

fn document(root: &str, namespaces: &str, lines: &str) -> Body {
    let text = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
         <{root} xmlns=\"http://www.sitemaps.org/schemas/sitemap/0.9\"{namespaces}>\n{lines}</{root}>\n"
    );
    Body::new(text, XML)
}

#[cfg(test)]
mod tests {
    use fluentcms_core::entry::EntryDoc;
    use fluentcms_core::field_types::FieldTypes;
    use fluentcms_core::item::{Doc, EntryId, ItemId, Published};
    use fluentcms_core::schema::ContentType;
    use fluentcms_core::settings;
    use serde_json::json;

    use super::*;

    fn site_with_pages(count: usize) -> Snapshot {
        let stored = json!({"definition": {"fields": []}});
        let page = ContentType::from_stored("page", stored, &FieldTypes::default());
        let mut settings = EntryDoc::default();
        settings
            .values
            .insert("types.page.url".into(), "/{key}".into());
        let mut docs = vec![
            (ItemId::Schema("page".into()), Doc::Schema(Arc::new(page))),
            (settings::item(), Doc::Entry(Arc::new(settings))),
        ];
        for number in 0..count {
            let id = EntryId::new("page", &number.to_string());
            docs.push((ItemId::Entry(id), Doc::Entry(Arc::default())));
        }
        let updates = docs
            .into_iter()
            .map(|(item, doc)| (item, Some(Published::draft(doc))));
        Snapshot::empty("https://cms.example.com").with(1, updates.collect())
    }

    #[test]
    fn past_fifty_thousand_addresses_it_is_an_index() {
        let sitemap = Sitemap::of(&site_with_pages(ADDRESSES + 1));
        let text = |page| String::from_utf8(sitemap.file(page).unwrap().bytes.to_vec()).unwrap();
        let index = text(None);
        assert_eq!(index.matches("<sitemap>").count(), 2);
        assert!(index.contains("<loc>https://cms.example.com/sitemap.xml?page=2</loc>"));
        assert_eq!(text(Some(1)).matches("<url>").count(), ADDRESSES);
        assert_eq!(text(Some(2)).matches("<url>").count(), 1);
        assert!(sitemap.file(Some(3)).is_err());
    }
}
